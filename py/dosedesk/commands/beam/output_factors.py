"""Compare measured output factors with simulated ones."""

import argparse

from dosedesk.beam.compare_output_factors import OutputFactorRequest
from dosedesk.beam.scan_paths import expand_paths
from dosedesk.commands import _console
from dosedesk.commands.beam._inputs import (
    add_set_flag,
    parse_settings,
    prepend_read_warnings,
    read_scan_files,
)
from dosedesk.files import File

_FLAGS = {
    "reference_field_mm": "the field whose output factor is 1, in mm",
    "depth_mm": "the depth of the measurements",
    "tolerance_percent": "the largest difference that passes",
}
_COLUMNS = {
    "measured": ("Measured", ".4f"),
    "simulated": ("Simulated", ".4f"),
    "simulated_sd": ("Simulated SD", ".4f"),
    "difference_percent": ("Difference (%)", "+z.2f"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        metavar="TABLE",
        help="CSV or a workbook with the columns field_mm, measured and optionally simulated",
    )
    parser.add_argument(
        "--simulated",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="3-D doses per history, one per field",
    )
    add_set_flag(parser)
    _console.add_field_flags(parser, OutputFactorRequest, **_FLAGS)
    _console.add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    paths = expand_paths(arguments.simulated)
    scan_sets = [read_scan_files(paths, parse_settings(arguments.set, paths))] if paths else []
    request = {
        "table": File.read(arguments.table),
        "simulated": [scan for scan_set in scan_sets for scan in scan_set.scans],
    } | _console.collect_arguments(arguments, *_FLAGS)
    result = _console.run_operation("beam.compare_output_factors", request)
    if arguments.json:
        _console.print_json(prepend_read_warnings(result, *scan_sets))
        return 0
    factors = result["factors"]
    keys = [key for key in _COLUMNS if any(factor[key] is not None for factor in factors)]
    rows = [
        [
            factor["label"],
            *("" if factor[key] is None else format(factor[key], _COLUMNS[key][1]) for key in keys),
            {True: "pass", False: "FAIL"}.get(factor["passed"], ""),
        ]
        for factor in factors
    ]
    _console.print_rows([["Field", *(_COLUMNS[key][0] for key in keys), "Result"], *rows])
    print(result["summary"], result["method"], sep="\n")
    return 0
