"""Compute single-hit moments and S values for a user's table of cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.alpha.case_reader import load_case_table, parse_cases
from dosedesk.alpha.method_fields import MethodFields
from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.source_regions import Lattice
from dosedesk.dosimetry.solvers import batch
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress
from dosedesk.result import Result
from dosedesk.tables.column_mapping import ColumnReading, TableFields, TableReading, describe_table
from dosedesk.tables.csv_writer import format_csv_blocks
from dosedesk.tables.table import Table
from dosedesk.tables.text_column import TextColumn

PREVIEW_ROW_COUNT = 50
MAX_LISTED_ERRORS = 100
CSV_DIGITS = 6

type _Column = tuple[str, Sequence[str] | Floats]


@dataclass(frozen=True, kw_only=True)
class TableRequest(MethodFields, TableFields):
    """Cases: a table with source, energy_mev or nuclide, nucleus_radius_um and cell_radius_um.

    Other columns pass through.

    Attributes
    ----------
    lattice
        The lattice of the cluster sources, unless a column of that name gives it.
    """

    lattice: Lattice = "simple-cubic"


@dataclass(frozen=True)
class CaseTable(Result):
    """The user's table, with results.

    Attributes
    ----------
    csv
        The input's columns, then the results, then `error` if any row has one.
    preview
        The header and first rows of `csv`.
    row_count, error_count
        The number of rows, and of those without a result.
    errors
        The first errors, each with its line.
    sha256
        The checksum of the file.
    table
        The sheet, columns and units that were read.
    warnings
        The assumptions of the rows.
    """

    csv: str
    preview: tuple[tuple[str, ...], ...]
    row_count: int
    error_count: int
    errors: tuple[str, ...]
    sha256: str
    table: TableReading
    warnings: tuple[str, ...]


@operation
def table(request: TableRequest) -> ProgressGenerator[CaseTable]:
    """Compute single-hit moments and S values for each row of a table of cases.

    Examples
    --------
    >>> dosedesk.compute_moment_table("cases.csv").to_pandas()["z1_gy"].round(3).tolist()
    [0.073, 0.212, 0.131]
    """
    # The input and result columns are freed before the join, which holds the output twice.
    summary, csv_blocks = yield from _solve_table(request)
    return replace(summary, csv="".join(csv_blocks))


def _solve_table(request: TableRequest) -> ProgressGenerator[tuple[CaseTable, list[str]]]:
    """Return the result without its `csv`, and the blocks of that text."""
    cells, readings = load_case_table(request)
    batch.check_case_count(len(cells), request.method)
    yield Progress(0, "Reading the cases")
    cases, errors = yield from parse_cases(cells, readings, request.lattice)
    result = yield from scale_progress(
        batch.solve_cases(cases, errors, request.method, request.seed, request.precision), 0, 0.9
    )
    del cases  # About 26 bytes per row, which the output needs.
    titles, columns = zip(*_list_inputs(cells, readings), *_list_results(result), strict=True)
    preview = zip(*(_format_preview(column[:PREVIEW_ROW_COUNT]) for column in columns), strict=True)
    listed_rows = sorted(result.errors)[:MAX_LISTED_ERRORS]
    layout = describe_table(request.file, cells, readings)
    steps = format_csv_blocks(titles, columns, CSV_DIGITS, released=cells.columns)
    csv_blocks = yield from scale_progress(steps, 0.9, 1)
    summary = CaseTable(
        csv="",
        preview=(titles, *preview),
        row_count=len(cells),
        error_count=len(result.errors),
        errors=tuple(
            cells.create_row_error(row, result.errors[row]).message for row in listed_rows
        ),
        sha256=layout.sha256,
        table=layout,
        warnings=result.warnings,
    )
    return summary, csv_blocks


def _list_inputs(cells: Table, readings: Sequence[ColumnReading]) -> Iterator[_Column]:
    """Yield the user's columns, except earlier results. Numeric inputs get decimal points."""
    for index, (reading, column) in enumerate(zip(readings, cells.columns, strict=True)):
        key, title = cells.keys[index], reading.title
        if reading.role == "result":
            continue
        if reading.unit and column.has_substring(","):
            values, _ = cells.try_parse_numbers(index, optional=True)
            column = _replace_numbers(column, values)
        if key in ("method", "error", *batch.RESULT_KEYS):
            title = f"{title} (input)"
        yield key if key == reading.role else title, column


def _replace_numbers(column: TextColumn, values: Floats) -> TextColumn:
    result, numbers = TextColumn(), iter(values)
    for block in column.iterate_blocks():
        pairs = zip(block, numbers, strict=False)
        result.append_block([cell if np.isnan(value) else f"{value:.12g}" for cell, value in pairs])
    return result


def _list_results(result: batch.BatchResult) -> Iterator[_Column]:
    columns = list(result.columns.items())
    yield from columns[: len(batch.MOMENT_KEYS)]
    yield "method", result.methods
    yield from columns[len(batch.MOMENT_KEYS) :]
    if result.errors:
        yield "error", [result.errors.get(row, "") for row in range(len(result.methods))]


def _format_preview(column: Sequence[str] | Floats) -> Sequence[str]:
    if isinstance(column, np.ndarray):
        return ["" if np.isnan(value) else f"{value:.4g}" for value in column.tolist()]
    return column
