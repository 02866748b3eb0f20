"""Results as labelled text, or as JSON."""

import argparse
import math
from collections.abc import Mapping
from functools import reduce
from typing import Any

from dosedesk.commands import _console

# The label, key path and unit of a value, and the key path of its standard error if it has one.
type Line = tuple[str, str, str] | tuple[str, str, str, str]
# The title and key path of a column.
type Column = tuple[str, str]

MOMENT_LINES: tuple[Line, ...] = (
    ("⟨z1⟩", "z1_gy", "Gy", "z1_se_gy"),
    ("⟨z1²⟩", "z1sq_gy2", "Gy²", "z1sq_se_gy2"),
    ("S value", "s_value_gy_per_decay", "Gy/decay", "s_value_se_gy_per_decay"),
    ("⟨z1⟩, parent only", "parent_only_z1_gy", "Gy"),
    ("S value, parent only", "parent_only_s_value_gy_per_decay", "Gy/decay"),
    ("Alphas per decay", "alphas_per_decay", ""),
    ("Maximum range", "range_um", "µm"),
    ("Method", "method", ""),
    ("Accuracy", "accuracy", ""),
)
_SOLUTION_LINES: tuple[Line, ...] = (
    ("Multiple of the exposure", "scale", ""),
    ("Decays per cell", "decays_per_cell", ""),
    ("Activity per cell", "activity_bq_per_cell", "Bq"),
    ("Activity in the medium", "medium_kbq_per_ml", "kBq/mL"),
    ("Mean dose to the nucleus", "dose_gy", "Gy"),
    ("Surviving fraction", "survival", ""),
    ("Tumour control probability", "tcp", ""),
)
DENSITY_COLUMNS: tuple[Column, ...] = (("z (Gy)", "z_gy"), ("Density (1/Gy)", "density_per_gy"))


def print_alpha_result(
    result: Mapping[str, Any],
    arguments: argparse.Namespace,
    lines: tuple[Line, ...],
    columns: tuple[Column, ...] = (),
) -> int:
    """Print JSON without the absent values, or the text report. Return the exit status."""
    if arguments.json:
        _console.print_json(_drop_absent_values(result))
        return 0
    print_lines(result, lines)
    print_columns(result, columns, has_gap=bool(lines))
    if arguments.nuclide:
        print("\nAlphas only: betas and photons are not counted. `cell dose` counts electrons.")
    return 0


def print_solution(solution: Mapping[str, Any] | None) -> None:
    if solution:
        print(
            "\nAt the target" if solution["is_reachable"] else "\nUnreachable; the best attainable"
        )
        print_lines(solution, _SOLUTION_LINES)


def print_lines(result: Mapping[str, Any], lines: tuple[Line, ...]) -> None:
    """Print a label and a value for each of `lines` that `result` has."""
    rows = []
    for label, path, unit, *error_path in lines:
        if (value := _get_value(result, path)) is not None:
            error = _get_value(result, error_path[0]) if error_path else None
            rows.append((label, f"{format_value(value, error)} {unit}"))
    if rows:
        _console.print_rows(rows)


def print_columns(
    result: Mapping[str, Any], columns: tuple[Column, ...], has_gap: bool = True
) -> None:
    """Print a table of those of `columns` that `result` has."""
    present = [(title, values) for title, path in columns if (values := _get_value(result, path))]
    if present:
        print(end="\n" * has_gap)
        _console.print_rows(
            zip(*([title, *map(format_value, values)] for title, values in present), strict=True)
        )


def format_value(value: object, error: float | None = None) -> str:
    """Format a value to four digits, and its standard error to the same decimal place.

    >>> format_value(0.00617003612, 5.6e-10), format_value(0.65432, 0.0041), format_value(33371.0)
    ('0.006170 ± <0.000001', '0.6543 ± 0.0041', '33,371')
    """
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "-" if value is None else str(value)
    if not error:
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"
    if not 1e-4 <= abs(value) < 1000:
        return f"{value:.4g} ± {error:.2g}"
    decimals = 3 - math.floor(math.log10(abs(value)))
    bound = "<" * (error < 10**-decimals / 2)
    return f"{value:.{decimals}f} ± {bound}{max(error, 10**-decimals):.{decimals}f}"


def _get_value(result: Mapping[str, Any], path: str) -> Any:
    return reduce(lambda value, key: value and value[key], path.split("."), result)


def _drop_absent_values(result: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _drop_absent_values(value) if isinstance(value, dict) else value
        for key, value in result.items()
        if value is not None
    }
