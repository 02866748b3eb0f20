"""The flags and the text output of gamma, metrics and the acceptance matrix."""

import argparse
from typing import Any

from dosedesk.beam.analysis.acceptance import AcceptanceCriteria
from dosedesk.commands._console import add_field_flags, collect_arguments, print_rows

GAMMA_FLAGS = {
    "dose_percent": "gamma's dose difference",
    "distance_mm": "gamma's distance to agreement",
    "normalisation": "whether the dose difference is of the maximum or of each point",
    "threshold_percent": "gamma omits points below this part of the maximum",
}
PROTOCOL_HELP = "the definitions of flatness and symmetry"
_FLAGS = {
    "tolerances": "the protocol that gives each region's tolerance",
    "min_pass_percent": "the points that must pass in each region and for gamma",
}


def add_acceptance_flags(parser: argparse.ArgumentParser) -> None:
    add_field_flags(parser, AcceptanceCriteria, **_FLAGS)


def collect_acceptance(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the request's `acceptance`."""
    return collect_arguments(arguments, *_FLAGS)


def print_acceptance(acceptance: dict[str, Any]) -> None:
    """Print the matrix, each region that fails, and the criteria."""
    print(f"Acceptance for {'; '.join(acceptance['beams'])}")
    print(acceptance["summary"], "Percentages are the lowest gamma pass rates.")
    rows = [[row["label"], *map(_format_cell, row["cells"])] for row in acceptance["rows"]]
    print_rows([["Field", *acceptance["columns"]], *rows])
    for curve in acceptance["curves"]:
        for region in curve["regions"]:
            if not region["passed"]:
                print(f"{curve['label']} ({curve['file']}): {_format_region(region)}")
    print(*acceptance["criteria"], sep="\n")


def format_metric_title(metric: dict[str, Any]) -> str:
    return f"{metric['label']} ({metric['unit']})" if metric["unit"] else str(metric["label"])


def _format_cell(cell: dict[str, Any] | None) -> str:
    if cell is None:
        return ""
    percent = cell["gamma_pass_percent"]
    outcome = "FAIL" if cell["failures"] else "pass"
    return outcome if percent is None else f"{outcome} {percent:.1f}%"


def _format_region(region: dict[str, Any]) -> str:
    unit, position_mm = region["worst_unit"], region["worst_position_mm"]
    worst = f"{region['worst_deviation']:.1f}{' ' * (unit == 'mm')}{unit}"
    if position_mm is None:
        return f"{region['label'].lower()} differs by {worst}; the limit is {region['tolerance']}."
    return (
        f"{region['label'].lower()} has {region['pass_percent']:.0f}% of points within "
        f"{region['tolerance']}; the worst is {worst} at {position_mm:.1f} mm."
    )
