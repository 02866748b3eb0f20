"""Intervals for dose, survival and z0 from ranges of the inputs, and which input matters most."""

import argparse
from collections.abc import Mapping
from typing import Any

from dosedesk.alpha.assay_columns import ASSAY_ROLES
from dosedesk.cell.compute_uncertainty import UncertaintyRequest
from dosedesk.checks import InputError
from dosedesk.commands import _console, _table
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import format_value

_RANGE_SYNTAX = "INPUT=LOW:HIGH"
_OUTPUT_LABELS = {
    "dose_gy": "Mean dose to the nucleus (Gy)",
    "survival": "Surviving fraction",
    "z0_gy": "z0 (Gy)",
    "target_scale": "Multiple of the exposure for the target",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    description = (
        "an input's lowest and highest value; repeatable. INPUT is a numeric flag such as "
        "nucleus_radius_um, retain.DAUGHTER, activity_factor, nucleus_size_factor or "
        "cell_size_factor"
    )
    parser.add_argument(
        "--range", metavar=_RANGE_SYNTAX, action="append", default=[], help=description
    )
    parser.add_argument(
        "--assay", metavar="FILE", help="an assay to fit z0 to, in place of --z0-gy"
    )
    parser.add_argument("--series", help="the assay's series, if it has several")
    _table.add_table_flags(parser, ASSAY_ROLES)
    _console.add_json_flag(parser)
    example = "--decays-per-cell 20 --range nucleus_radius_um=3.5:4.5"
    add_request_flags(parser, UncertaintyRequest, *CASE_EXAMPLE, example)


def run_command(arguments: argparse.Namespace) -> int:
    request = read_request(arguments, UncertaintyRequest)
    request["ranges"] = _parse_ranges(arguments.range)
    if arguments.assay:
        table = _table.read_table_fields(arguments.assay, arguments.sheet, arguments.column)
        request["assay"] = table | {"series": arguments.series}
    with _table.suggest_table_flags():
        result = _console.run_operation("cell.compute_uncertainty", request)
    if arguments.json:
        _console.print_json(result)
        return 0
    if result["assay"]:
        _table.print_table_layout(result["assay"])
    for key, label in _OUTPUT_LABELS.items():
        if result[key]:
            _print_output(label, result[key], result["inputs"])
    print("Each input is taken as uniform over its range, and independent of the others.")
    return 0


def _parse_ranges(texts: list[str]) -> dict[str, list[str]]:
    ranges = {}
    for text in texts:
        name, _, ends = text.partition("=")
        if not name.startswith("retain."):
            name = name.strip().replace("-", "_")
        if ends.count(":") != 1 or name in ranges:
            raise InputError(f"--range is {text!r}; it must be {_RANGE_SYNTAX}, once per input.")
        ranges[name] = ends.split(":")
    return ranges


def _print_output(label: str, output: Mapping[str, Any], inputs: list[Mapping[str, Any]]) -> None:
    """Print the interval, and the inputs in order of their effect."""
    low, high = output["interval95"]
    print(f"{label}: {format_value(output['value'])}, 95% interval {low:.3g} to {high:.3g}")
    effects = zip(
        output["variance_fractions"], output["at_low"], output["at_high"], inputs, strict=True
    )
    rows = [
        [
            f"  {item['label']}",
            f"{item['low']:.3g} to {item['high']:.3g} {item['unit']}",
            format_value(at_low),
            format_value(at_high),
            f"{fraction:.0%}",
        ]
        for fraction, at_low, at_high, item in sorted(effects, key=lambda effect: -effect[0])
    ]
    _console.print_rows([["  Input", "Range", "At lowest", "At highest", "Variance"], *rows])
    print()
