"""Fit z0, with an interval, to survival data of isolated cells."""

import argparse

from dosedesk.alpha.assay_columns import ASSAY_ROLES
from dosedesk.alpha.fit_z0 import Z0Request
from dosedesk.commands import _console, _table
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import Line, format_value, print_alpha_result

_LINES: tuple[Line, ...] = (
    ("Verdict", "verdict", ""),
    ("z0", "z0_gy", "Gy"),
    ("95% interval", "interval", "Gy"),
    ("D0", "d0_gy", "Gy"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    amounts = "dose_gy, decays_per_cell, activity_bq_per_cell or medium_kbq_per_ml"
    parser.add_argument("file", metavar="FILE", help=f"survival, against {amounts}")
    _table.add_table_flags(parser, ASSAY_ROLES)
    _console.add_json_flag(parser)
    add_request_flags(parser, Z0Request, "assay.csv", *CASE_EXAMPLE)


def run_command(arguments: argparse.Namespace) -> int:
    table = _table.read_table_fields(arguments.file, arguments.sheet, arguments.column)
    with _table.suggest_table_flags():
        result = _console.run_operation("alpha.fit_z0", read_request(arguments, Z0Request) | table)
    if not arguments.json:
        _table.print_table_layout(result["table"])
        low_gy, high_gy = result["interval95_gy"]
        interval = f"{format_value(low_gy or 0)} to {format_value(high_gy or '∞')}"
        result["interval"] = interval if result["z0_gy"] else None
    return print_alpha_result(result, arguments, _LINES)
