"""Recompute the reference cases on this computer. The exit status is 1 if any fails."""

import argparse

from dosedesk.commands._console import add_json_flag, print_json, print_rows, run_operation

_HEADER = ("Case", "Quantity", "DoseDesk", "Reference", "Tolerance", "Unit", "Result")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    record = run_operation("selfcheck", {})
    checks = [check for group in record["groups"] for check in group["checks"]]
    failure_count = sum(not check["passed"] for check in checks)
    if arguments.json:
        print_json(record)
        return int(failure_count > 0)
    print_rows(record["versions"].items())
    for group in record["groups"]:
        print(f"\n{group['title']}\n{group['basis']}")
        rows = [
            (
                *(check["case"], check["quantity"]),
                *(_format_number(check[name]) for name in ("value", "reference")),
                *(f"{check['tolerance']:.2g}", check["unit"]),
                "pass" if check["passed"] else "FAIL",
            )
            for check in group["checks"]
        ]
        print_rows([_HEADER, *rows])
    verdict = "FAIL" if failure_count else "PASS"
    print(f"\n{verdict}: {len(checks) - failure_count} of {len(checks)} checks pass.")
    return int(failure_count > 0)


def _format_number(value: float | None) -> str:
    return "not finite" if value is None else f"{value:.5g}"
