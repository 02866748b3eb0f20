"""Fit z0, or α and β, to colony counts or survival in any geometry, with the RBE."""

import argparse
from collections.abc import Mapping
from typing import Any

from dosedesk.alpha.assay_columns import ASSAY_ROLES
from dosedesk.cell.assay_fields import AssayRequest
from dosedesk.commands import _console, _table
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import format_value, print_solution

# The label and key of each row, and the key of its interval.
_ROWS = (
    ("Radiation", "radiation", None),
    ("Verdict", "verdict", None),
    ("z0 (Gy)", "z0_gy", "interval95_gy"),
    ("α (1/Gy)", "lq_alpha_per_gy", "lq_alpha_interval95_per_gy"),
    ("β (1/Gy²)", "lq_beta_per_gy2", "lq_beta_interval95_per_gy2"),
    ("D37 (Gy)", "d37_gy", "d37_interval95_gy"),
    ("D10 (Gy)", "d10_gy", "d10_interval95_gy"),
    ("RBE at 37%", "rbe_37", "rbe_37_interval95"),
    ("RBE at 10%", "rbe_10", "rbe_10_interval95"),
    ("Plating efficiency", "plating_efficiency", None),
    ("Dispersion", "dispersion", None),
    ("Lea-Catcheside factor", "lea_catcheside_factor", None),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    description = "survival, or cells_seeded and colonies, against a dose or an activity"
    parser.add_argument("file", metavar="FILE", help=description)
    _table.add_table_flags(parser, ASSAY_ROLES)
    parser.add_argument("--reference", metavar="FILE", help="an X-ray assay against dose, for RBE")
    _table.add_table_flags(parser, ASSAY_ROLES, "reference-")
    _console.add_json_flag(parser)
    add_request_flags(parser, AssayRequest, "colonies.csv --exposure-h 168", *CASE_EXAMPLE)


def run_command(arguments: argparse.Namespace) -> int:
    request = read_request(arguments, AssayRequest)
    request |= _table.read_table_fields(arguments.file, arguments.sheet, arguments.column)
    if arguments.reference:
        request["reference"] = _table.read_table_fields(
            arguments.reference, arguments.reference_sheet, arguments.reference_column
        )
    with _table.suggest_table_flags():
        result = _console.run_operation("cell.fit_assay", request)
    if arguments.json:
        _console.print_json(result)
        return 0
    for layout in filter(None, (result["table"], result["reference_table"])):
        _table.print_table_layout(layout)
    fits = result["series"]
    names = [(fit["name"] or "Assay") + " (reference)" * fit["is_reference"] for fit in fits]
    rows = [
        [label, *(_format_estimate(fit, key, interval_key) for fit in fits)]
        for label, key, interval_key in _ROWS
        if any(fit[key] is not None for fit in fits)
    ]
    _console.print_rows([["Series", *names], *rows])
    # The scale refers to an exposure whose amount may be arbitrary.
    print_solution(result["solution"] and result["solution"] | {"scale": None})
    print("\nIntervals are 95%, from the assay's scatter alone. Photons are not counted.")
    return 0


def _format_estimate(fit: Mapping[str, Any], key: str, interval_key: str | None) -> str:
    if fit[key] is None or not (interval_key and fit["data_amount"]):
        return format_value(fit[key])
    low, high = fit[interval_key]
    return f"{fit[key]:.4g} ({low or 0:.3g} to {'∞' if high is None else format(high, '.3g')})"
