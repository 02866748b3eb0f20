"""Find the primary electron beam that makes a Monte Carlo model match water-tank scans."""

import argparse
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.selection import METHOD_LABELS
from dosedesk.checks import InputError
from dosedesk.commands._console import (
    add_field_flags,
    add_json_flag,
    collect_arguments,
    print_json,
    print_rows,
    print_warnings,
    run_operation,
)
from dosedesk.commands.beam._acceptance import (
    GAMMA_FLAGS,
    add_acceptance_flags,
    collect_acceptance,
    print_acceptance,
)
from dosedesk.commands.beam._fitting import add_fit_flags, build_fit_request, read_fit_scans
from dosedesk.commands.beam._inputs import prepend_read_warnings
from dosedesk.files import File

_MAX_LISTED_SCAN_COUNT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_fit_flags(parser)
    parser.add_argument(
        "--method",
        choices=[*METHOD_LABELS, "all"],
        help="default: likelihood, or refined with --model; `all` compares the four",
    )
    parser.add_argument("--model", metavar="FILE", help="your own model, from `beam train`")
    parser.add_argument(
        "--hold",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="hold a parameter in the recommended settings, such as energy_fwhm_mev=0.3",
    )
    add_field_flags(parser, GammaCriteria, **GAMMA_FLAGS)
    add_acceptance_flags(parser)
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    if arguments.model and arguments.method == "likelihood":
        raise InputError("--model serves svr, refined and cnn; the likelihood takes --library.")
    scan_set = read_fit_scans(arguments)
    request = build_fit_request(arguments, scan_set.scans) | {
        "hold": dict(flag.partition("=")[::2] for flag in arguments.hold),
        "gamma": collect_arguments(arguments, *GAMMA_FLAGS),
        "acceptance": collect_acceptance(arguments),
        "model": File.read(arguments.model) if arguments.model else None,
    }
    if arguments.method == "all":
        result, print_text = run_operation("beam.methods", request), _print_methods
    else:
        method = arguments.method or ("refined" if arguments.model else "likelihood")
        result, print_text = run_operation("beam.fit", request | {"method": method}), _print_fit
    (print_json if arguments.json else print_text)(prepend_read_warnings(result, scan_set))
    return 0


def _print_fit(result: Mapping[str, Any]) -> None:
    print(f"For {result['heading']}. Method: {result['method_label']}.")
    print(f"Verdict: {result['verdict']}. {result['summary']}\n")
    _print_parameters(result)
    print()
    header = ("Scan", "File", "Shift, mm", "Width error, mm", "Gamma pass rate")
    _print_used_columns([header, *map(_format_scan_row, result["curves"])])
    _print_unused_scans(result["uses"])
    pass_rate = _format_pass_rate(result["gamma"])
    print(f"\nGamma ({result['gamma_criteria']}): {pass_rate} of points pass.")
    if result["chi_squared"] is not None:
        print(f"χ² per degree of freedom: {result['chi_squared']:.2f}.")
    print()
    print_acceptance(result["acceptance"])
    print("", *result["limits"], sep="\n")


def _print_parameters(result: Mapping[str, Any]) -> None:
    settings = {
        setting["name"]: f"{setting['value']:.{setting['decimals']}f}{' (held)' * setting['held']}"
        for setting in result["settings"]
    }
    rows = [("Parameter", "Value", "95% interval", "Status", "Setting")]
    for name, parameter in result["parameters"].items():
        ends = (f"{end:.{parameter['decimals']}f}" for end in parameter["interval95"] or ())
        cells = _format_title(parameter), _format_value(parameter), " to ".join(ends) or "-"
        rows.append((*cells, parameter["status"], settings.get(name, "-")))
    _print_used_columns(rows)


def _print_used_columns(rows: Sequence[Sequence[str]]) -> None:
    """Print a table without the columns that hold only dashes."""
    columns = [column for column in zip(*rows, strict=True) if set(column[1:]) != {"-"}]
    print_rows(zip(*columns, strict=True))


def _print_unused_scans(uses: list[dict[str, Any]]) -> None:
    """Print one line per reason, since a directory may hold hundreds of scans of other beams."""
    names_by_reason: dict[str, list[str]] = {}
    for use in uses:
        if not use["used"]:
            names_by_reason.setdefault(use["reason"], []).append(f"{use['label']}, {use['file']}")
    for reason, names in names_by_reason.items():
        is_long = len(names) > _MAX_LISTED_SCAN_COUNT
        listed = f"{names[0]} and {len(names) - 1} more" if is_long else "; ".join(names)
        print(f"Not used: {listed}. {reason}")


def _print_methods(result: Mapping[str, Any]) -> None:
    fitted = [method for method in result["methods"] if not method["refusal"]]
    # A verdict other than good is a method's first warning, and is printed below the table.
    warnings = (m["warnings"][m["verdict"] != "good" :] for m in fitted)
    print_warnings(dict.fromkeys(chain.from_iterable(warnings)))
    for heading in dict.fromkeys(method["heading"] for method in fitted):
        group = [method for method in fitted if method["heading"] == heading]
        rows = [
            ["Method", *map(_format_title, group[0]["parameters"].values()), "Gamma", "Verdict"]
        ]
        for method in group:
            values = [
                _format_value(parameter) + "*" * (parameter["status"] == "at-edge")
                for parameter in method["parameters"].values()
            ]
            pass_rate = _format_pass_rate(method["gamma"])
            rows.append([method["label"], *values, pass_rate, method["verdict"]])
        print(f"For {heading}. * marks a value at or beyond the library's edge.")
        print_rows(rows)
    for method in result["methods"]:
        if method["refusal"] or method["verdict"] != "good":
            print(f"{method['label']}: {method['refusal'] or method['warnings'][0]}")
    print(f"\n{result['note']}")


def _format_scan_row(curve: Mapping[str, Any]) -> tuple[str, ...]:
    errors_mm = curve["shift_mm"], curve["width_error_mm"]
    cells = ("-" if error_mm is None else f"{error_mm:+z.1f}" for error_mm in errors_mm)
    return curve["label"], curve["file"], *cells, _format_pass_rate(curve["agreement"]["summary"])


def _format_title(parameter: Mapping[str, Any]) -> str:
    return ", ".join(filter(None, (parameter["label"], parameter["unit"])))


def _format_value(parameter: Mapping[str, Any]) -> str:
    is_known = parameter["status"] != "undetermined"
    return f"{parameter['value']:.{parameter['decimals']}f}" if is_known else "-"


def _format_pass_rate(summary: Mapping[str, Any]) -> str:
    return "-" if summary["pass_percent"] is None else f"{summary['pass_percent']:.1f}%"
