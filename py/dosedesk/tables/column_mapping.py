"""Which sheet, columns and units of a table are read, and the user's changes to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from dosedesk.checks import InputError, ValidatedRecord
from dosedesk.files import File
from dosedesk.tables.header_detection import TitlePredicate
from dosedesk.tables.reader import load_table
from dosedesk.tables.table import Table, normalise_column_key

IGNORE = "ignore"
_EXAMPLE_COUNT = 3
_UNIT = r"(?i)%|percent|fraction|gy\b|bq|decays|\b[mk]ev\b|\b[uµμmn]m\b"


@dataclass(frozen=True)
class ColumnChoice(ValidatedRecord):
    """How to read a column, in place of what its title suggests.

    Attributes
    ----------
    title
        The column's title; `column 3` is the third column.
    role
        What the column holds, such as `survival`, or `ignore`.
    unit
        The unit of its numbers; by default the one in its title.
    series
        The series that a column of survival or colonies belongs to.
    """

    title: str
    role: str
    unit: str | None = None
    series: str | None = None


@dataclass(frozen=True, kw_only=True)
class TableFields(ValidatedRecord):
    """A user's table.

    Attributes
    ----------
    file
        Delimited text or a workbook.
    sheet
        The sheet of a workbook; by default the only visible one that holds such a table.
    columns
        Roles and units that replace those inferred from the titles.
    """

    file: File
    sheet: str | None = None
    columns: tuple[ColumnChoice, ...] = ()


@dataclass(frozen=True)
class ColumnRole:
    """A role that a column can have.

    Attributes
    ----------
    name, label
        The role in a `ColumnChoice`, and for display.
    units
        The usual units, if the role has any.
    has_series
        Whether such a column can belong to one series.
    """

    name: str
    label: str
    units: tuple[str, ...] = ()
    has_series: bool = False


@dataclass(frozen=True)
class ColumnReading:
    """How one column is read.

    Attributes
    ----------
    title, role, unit, series
        As in `ColumnChoice`.
    examples
        Its first cells.
    question
        Why the user must choose the role or unit, if it is ambiguous.
    """

    title: str
    role: str = IGNORE
    unit: str | None = None
    series: str | None = None
    examples: tuple[str, ...] = ()
    question: str | None = None


@dataclass(frozen=True)
class TableReading:
    """What was read from a table.

    Attributes
    ----------
    file, sha256
        The file's name and checksum.
    sheet, sheets
        The sheet that was read, and all visible sheets of a workbook.
    first_line, row_count
        The line of the first data row, and the number of data rows.
    columns
        Every column, in the file's order.
    """

    file: str
    sha256: str
    sheet: str | None
    sheets: tuple[str, ...]
    first_line: int
    row_count: int
    columns: tuple[ColumnReading, ...]


def load_titled_table(fields: TableFields, is_known_title: TitlePredicate) -> Table:
    """Read the table of `fields`. A row of units joins the titles, and each column has a title."""
    chosen_keys = {normalise_column_key(choice.title) for choice in fields.columns} - {""}
    table = load_table(
        fields.file,
        lambda title: is_known_title(title) or normalise_column_key(title) in chosen_keys,
        fields.sheet,
    )
    titles = list(table.header)
    if len(table) and _is_unit_row(first_row := [column[0].strip() for column in table.columns]):
        titles = list(map(_append_unit, titles, first_row, strict=True))
        table = table.drop_first_row()
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows.")
    header = tuple(title or f"column {number}" for number, title in enumerate(titles, 1))
    return replace(table, header=header)


def match_choices(
    table: Table, choices: Sequence[ColumnChoice], roles: Sequence[ColumnRole]
) -> dict[int, ColumnChoice]:
    """Return the choices by column index. Raise `InputError` for an unknown title or role."""
    role_names = [role.name for role in roles]
    matches: dict[int, ColumnChoice] = {}
    for choice in choices:
        if choice.role not in role_names:
            raise InputError(
                f"The role of column {choice.title!r} is {choice.role!r}; "
                f"it must be one of {', '.join(role_names)}.",
                "columns",
            )
        matches |= dict.fromkeys(_find_columns(table, choice.title), choice)
    return matches


def describe_table(file: File, table: Table, readings: Sequence[ColumnReading]) -> TableReading:
    """Return the layout of `table`, with the first cells of each column."""
    columns = []
    for reading, column in zip(readings, table.columns, strict=True):
        cells = filter(None, map(str.strip, column[:100]))
        examples = tuple(cell[:40] for cell in islice(cells, _EXAMPLE_COUNT))
        columns.append(replace(reading, examples=examples))
    first_line = table.line_numbers[0]
    return TableReading(
        file.name,
        file.compute_sha256(),
        table.sheet,
        table.sheets,
        first_line,
        len(table),
        tuple(columns),
    )


def raise_open_question(table: Table, readings: Sequence[ColumnReading]) -> None:
    """Raise `InputError` for the first column whose role or unit is ambiguous."""
    for reading in readings:
        if reading.question:
            message = f"{table.name}, column {reading.title!r}: {reading.question}"
            raise InputError(message, "columns")


def create_column_error(table: Table, requirement: str) -> InputError:
    """Return the error for a table whose columns do not meet `requirement`."""
    titles = ", ".join(table.header)
    return InputError(
        f"{table.name} needs {requirement}; its columns are {titles:.200}.", "columns"
    )


def _find_columns(table: Table, title: str) -> list[int]:
    key = normalise_column_key(title)
    numbered_keys = [f"column_{index + 1}" for index in range(len(table.header))]
    for names, name in ((table.header, title), (table.keys, key), (numbered_keys, key)):
        if indices := [index for index, candidate in enumerate(names) if candidate == name]:
            return indices
    raise create_column_error(table, f"the chosen column {title!r}")


def _is_unit_row(cells: list[str]) -> bool:
    is_data = re.compile(r"(?!10\s*[\^⁻-]|1e-?\d\s)[-+]?[.,]?\d").match
    return not any(map(is_data, cells)) and any(re.search(_UNIT, cell) for cell in cells)


def _append_unit(title: str, cell: str) -> str:
    unit = cell.strip("()[] -")
    return title if not unit or unit in title else f"{title} ({unit})".strip()
