"""S values for every source and target region of a cell, by radiation type."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from dosedesk.cell.compute_s_values import SValueRequest
from dosedesk.checks import InputError
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import (
    CASE_EXAMPLE,
    add_request_flags,
    format_flag,
    read_request,
)
from dosedesk.files import File

_PARTS = ("alpha", "electron", "total", "recoil")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    description = "a table of emitters and cells, in place of their flags; prints CSV"
    parser.add_argument("--table", metavar="FILE", help=description)
    _console.add_json_flag(parser)
    add_request_flags(parser, SValueRequest, "--nuclide Lu-177", CASE_EXAMPLE[1])


def run_command(arguments: argparse.Namespace) -> int:
    request = read_request(arguments, SValueRequest)
    if arguments.table:
        if flags := ", ".join(map(format_flag, request)):
            raise InputError(f"--table is given with {flags}; its rows hold the inputs.")
        return _run_table(arguments)
    result = _console.run_operation("cell.compute_s_values", request)
    if arguments.json:
        _console.print_json(result)
        return 0
    _print_s_values("Self S values", result["s_values"])
    _print_s_values("Cross S values", result["cross_s_values"])
    print("Recoil is outside the total. Photons are not counted.")
    return 0


def _run_table(arguments: argparse.Namespace) -> int:
    result = _console.run_operation(
        "cell.compute_s_value_table", {"file": File.read(arguments.table)}
    )
    if arguments.json:
        _console.print_json(result)
    else:
        sys.stdout.write(result["csv"])
    if errors := result["errors"]:
        raise InputError(
            f"{errors[0]} Rows without a result: {len(errors):,}; see the column error."
        )
    return 0


def _print_s_values(title: str, rows: Sequence[Mapping[str, Any]]) -> None:
    if not rows:
        return
    header = [name.capitalize() for name in ("source", "target", *_PARTS)]
    lines = [header]
    for row in rows:
        values = (row[f"{part}_gy_per_decay"] for part in _PARTS)
        lines.append(
            [row["source"], row["target"], *(f"{value:.3e}" if value else "0" for value in values)]
        )
    print(f"{title} (Gy/decay)")
    _console.print_rows(lines)
    print()
