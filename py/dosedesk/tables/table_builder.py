"""Build a `Table` from blocks of rows."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple

from dosedesk.checks import InputError
from dosedesk.tables import delimiters
from dosedesk.tables.table import Table, normalise_column_key
from dosedesk.tables.text_column import TextColumn

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 40_000_000
CELLS_PER_BLOCK = 50_000


class RowBlock(NamedTuple):
    """Consecutive rows: unquoted `text` that is not split yet, or else numbered `rows` of cells."""

    first_line: int
    text: str = ""
    rows: Sequence[tuple[int, list[str]]] = ()


def check_table_size(name: str, row_count: int, column_count: int) -> None:
    """Raise `InputError` if the table `name` exceeds a size limit."""
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS or row_count * column_count > MAX_CELLS:
        limit = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        raise InputError(f"{name} is larger than the limit of {limit} per table.")


class TableBuilder:
    """Accumulates data rows in blocks, skipping blank rows, comments and repeated headers."""

    def __init__(self, name: str, header: list[str], separator: str) -> None:
        check_table_size(name, 0, len(header))
        self.name, self.header, self.separator = name, header, separator
        self._clear_rows()

    def _clear_rows(self) -> None:
        self.columns = [TextColumn() for _ in self.header]
        self.line_numbers = array("i")
        self.row_errors: dict[int, str] = {}

    def add_block(self, block: RowBlock) -> None:
        if block.text:
            self._add_unquoted_text(block.text, block.first_line)
        else:
            self.add_rows(block.rows)

    def parse_block(self, block: RowBlock) -> Table:
        """Return the table of `block` alone. Raise for a row with more cells than titles."""
        self._clear_rows()
        self.add_block(block)
        table = self.build_table()
        table.raise_row_errors(table.row_errors)
        return table

    def _add_unquoted_text(self, text: str, first_line: int) -> None:
        columns = delimiters.split_columns(text, self.separator, len(self.header))
        first_cells = set(map(str.strip, set(columns[0]))) if columns else set()
        if not columns or "#" in text or first_cells & {"", self.header[0].strip()}:
            self.add_rows(delimiters.split_rows(text, self.separator, self.name, first_line))
            return
        self.line_numbers.extend(range(first_line, first_line + len(columns[0])))
        for column, cells in zip(self.columns, columns, strict=True):
            column.append_block(cells)

    def add_rows(self, rows: Iterable[tuple[int, list[str]]]) -> None:
        """Append `rows`, each a line number and its cells."""
        width = len(self.header)
        for block in batched(rows, CELLS_PER_BLOCK // width, strict=False):
            cells: list[str] = []
            for line_number, row in block:
                content = "".join(row).strip()
                is_comment = content.startswith("#") and content == row[0].strip()
                if content and not is_comment and row != self.header:
                    cells += row if len(row) == width else self._resize_row(row)
                    self.line_numbers.append(line_number)
            for index, column in enumerate(self.columns):
                column.append_block(cells[index::width])

    def build_table(self) -> Table:
        """Return the table, without empty columns or a row that repeats the titles' units."""
        check_table_size(self.name, len(self.line_numbers), 0)
        pairs = [
            (title.strip(), column)
            for title, column in zip(self.header, self.columns, strict=True)
            if title.strip() or any(map(str.strip, column))
        ]
        titles, columns = zip(*pairs, strict=True)
        table = Table(
            self.name,
            titles,
            columns,
            self.line_numbers,
            self.separator,
            row_errors=self.row_errors,
        )
        has_unit_row = len(table) and all(_is_unit_of(title, cells[0]) for title, cells in pairs)
        return table.drop_first_row() if has_unit_row else table

    def _resize_row(self, row: list[str]) -> list[str]:
        width = len(self.header)
        if not "".join(row[width:]).strip():
            return (row + [""] * width)[:width]
        self.row_errors[len(self.line_numbers)] = (
            f"There are {len(row)} cells under {width} titles. "
            "Quote cells that hold the separator, such as numbers with a decimal comma."
        )
        # The separator itself could turn the surplus into a number with a decimal comma.
        return [*row[: width - 1], " | ".join(row[width - 1 :])]


def _is_unit_of(title: str, cell: str) -> bool:
    """Return whether `cell` is blank or repeats the unit in `title`. Another unit is an error."""
    unit = normalise_column_key(cell)
    is_repeated = unit and not unit.isdigit() and normalise_column_key(title).endswith(f"_{unit}")
    return bool(is_repeated) or not cell.strip(" -")
