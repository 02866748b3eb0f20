"""Read a clonogenic assay: surviving fractions or raw colony counts, in one or more series."""

from dataclasses import dataclass

from dosedesk.alpha.assay_columns import infer_assay_columns, is_assay_title
from dosedesk.alpha.assay_parser import MAX_POINTS, AssayParser, AssaySeries
from dosedesk.alpha.assay_units import AmountName
from dosedesk.checks import InputError
from dosedesk.tables.column_mapping import (
    ColumnReading,
    TableFields,
    TableReading,
    create_column_error,
    describe_table,
    load_titled_table,
    raise_open_question,
)
from dosedesk.tables.table import Table

MAX_SERIES = 12
MAX_COLUMNS = 200


@dataclass(frozen=True)
class Assay:
    """The series of a table, whose amounts are in the unit that `amount` names."""

    amount: AmountName
    series: tuple[AssaySeries, ...]
    layout: TableReading


def load_assay_table(
    fields: TableFields, *, prefer_counts: bool = True
) -> tuple[Table, list[ColumnReading]]:
    """Return the table of `fields` and the reading of each column, without parsing its numbers."""
    table = load_titled_table(fields, is_assay_title)
    if len(table) > 2 * MAX_POINTS or len(table.header) > MAX_COLUMNS:
        raise InputError(
            f"{table.name} has {len(table):,} rows and {len(table.header):,} columns; "
            f"an assay may have {MAX_POINTS:,} points and {MAX_COLUMNS} columns."
        )
    return table, infer_assay_columns(table, fields.columns, prefer_counts=prefer_counts)


def read_assay(fields: TableFields, *, prefer_counts: bool = True) -> Assay:
    """Read the assay in `fields.file`.

    Parameters
    ----------
    fields
        The file, and the user's choice of sheet and columns.
    prefer_counts
        Whether a table with both survival and raw counts is read by its counts.

    Raises
    ------
    InputError
        For an invalid cell, a missing control, or an ambiguous column (field `columns`).
    """
    table, readings = load_assay_table(fields, prefer_counts=prefer_counts)
    table.raise_row_errors(table.row_errors)
    raise_open_question(table, readings)
    layout = describe_table(fields.file, table, readings)
    parser = AssayParser(table, readings)
    unit, amounts = parser.parse_amounts()
    row_groups = parser.group_rows(amounts)
    column_groups = list(dict.fromkeys(readings[index].series for index in parser.responses))
    if (series_count := len(row_groups) * len(column_groups)) > MAX_SERIES:
        requirement = f"at most {MAX_SERIES} series, not {series_count}"
        raise create_column_error(table, requirement)
    series = [
        parser.parse_series(", ".join(filter(None, (name, group))), group, amounts, is_member)
        for name, is_member in row_groups.items()
        for group in column_groups
    ]
    return Assay(unit.name, tuple(series), layout)


def select_series(assay: Assay, name: str, field: str) -> AssaySeries:
    """Return the series called `name`, or raise `InputError` for the request's `field`."""
    for series in assay.series:
        if series.name.casefold() == name.strip().casefold():
            return series
    names = "; ".join(series.name or "one without a name" for series in assay.series)
    raise InputError(f"{assay.layout.file} has no series {name!r}; its series are {names}.", field)
