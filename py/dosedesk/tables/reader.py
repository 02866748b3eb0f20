"""Read a table with named columns from delimited text or a workbook."""

from collections.abc import Collection
from dataclasses import replace

from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.tables import delimiters
from dosedesk.tables.decoding import read_text
from dosedesk.tables.delimited_text import split_text
from dosedesk.tables.header_detection import (
    TitlePredicate,
    find_header_row,
    match_column_keys,
    select_sheet,
)
from dosedesk.tables.table import Table
from dosedesk.tables.table_builder import TableBuilder
from dosedesk.tables.workbook import is_workbook, read_workbook


def read_table(
    file: File,
    required: Collection[str] = (),
    known: Collection[str] = (),
    *,
    sheet: str | None = None,
) -> Table:
    """Read a table whose columns have fixed keys.

    Parameters
    ----------
    file
        Delimited text or a workbook. Blank rows, and rows above the header, are skipped.
    required, known
        The keys of the required and the optional columns, which identify the header row.
    sheet
        The sheet of a workbook; by default the only visible one with such columns.

    Examples
    --------
    >>> table = read_table(File("a", b"My cells\\n\\nDose (Gy);Note\\n0,5;low\\n"), ["dose_gy"])
    >>> table.parse_numbers("dose_gy").tolist(), table.get_text("note"), list(table.line_numbers)
    ([0.5], ['low'], [4])
    """
    table = load_table(file, match_column_keys({*required, *known}), sheet)
    table.raise_row_errors(table.row_errors)
    if missing := [key for key in required if key not in table]:
        raise InputError(
            f"{table.name} has no column {' or '.join(missing)}; "
            f"its columns are {', '.join(table.header):.200}."
        )
    if not table.line_numbers:
        raise InputError(f"{table.name} has a header but no rows.")
    return table


def load_table(file: File, is_known_title: TitlePredicate, sheet: str | None = None) -> Table:
    """Read a table without checking its columns or its `row_errors`."""
    if not is_workbook(file):
        if sheet is not None:
            raise InputError(f"{file.name} is text, so it has no sheet {sheet!r}.", "sheet")
        builder, blocks = split_text(file.name, read_text(file), is_known_title)
        for block in blocks:
            builder.add_block(block)
        return builder.build_table()
    sheets = read_workbook(file)
    sheet = select_sheet(file.name, sheets, is_known_title, sheet)
    rows = sheets[sheet]
    header_row = find_header_row(file.name, rows[: delimiters.HEAD_LINE_COUNT], is_known_title)
    builder = TableBuilder(file.name, rows[header_row], "")
    builder.add_rows(enumerate(rows[header_row + 1 :], header_row + 2))
    return replace(builder.build_table(), sheet=sheet, sheets=tuple(sheets))
