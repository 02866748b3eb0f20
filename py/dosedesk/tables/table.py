"""A table of text cells under named columns, and their conversion to numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dosedesk.arrays import Codes, Floats
from dosedesk.checks import InputError, Quantity
from dosedesk.tables.number_parsing import detect_decimal_mark, parse_column, parse_number
from dosedesk.tables.text_column import TextColumn


def normalise_column_key(title: str) -> str:
    """Return the key of a column: its `title` without letter case and punctuation.

    >>> normalise_column_key(" Nucleus radius (µm)")
    'nucleus_radius_um'
    """
    return "_".join(re.findall(r"[^\W_]+", title.casefold().replace("\u03bc", "u")))


@dataclass(frozen=True)
class Table:
    """Columns of text under their titles. Methods take a column's key or its index.

    Attributes
    ----------
    name
        The file's name, for messages.
    header, columns
        The titles and cells, as written.
    line_numbers
        The line of the file, or the row of the sheet, that each row came from.
    separator
        Empty for a workbook.
    sheet, sheets
        The sheet that was read, and all visible sheets of a workbook.
    row_errors
        A message for each row index that has more cells than titles.
    """

    name: str
    header: tuple[str, ...]
    columns: tuple[TextColumn, ...]
    line_numbers: Sequence[int]
    separator: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    row_errors: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.line_numbers)

    def __contains__(self, key: str) -> bool:
        return key in self.keys

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(normalise_column_key, self.header))

    @cached_property
    def decimal_mark(self) -> str:
        """A point, a comma, or empty if the cells use both."""
        if not any(column.has_substring(",") for column in self.columns):
            return "."
        blocks = (block for column in self.columns for block in column.iterate_blocks())
        return detect_decimal_mark(blocks, self.separator)

    def get_text(self, key: str | int) -> list[str]:
        """Return a column's stripped cells; all are empty if there is no such column."""
        codes, values = self.factorise_column(key)
        cells: list[str] = np.array(values, dtype=object)[codes].tolist()
        return cells

    def factorise_column(self, key: str | int) -> tuple[Codes, list[str]]:
        """Return each row's index into the distinct stripped cells, and those in file order."""
        indices: dict[str, int] = {}
        codes = np.zeros(len(self), np.int32)
        start = 0
        for cells in self._get_column(key).iterate_blocks():
            distinct = dict.fromkeys(cells)
            code_by_cell = {c: indices.setdefault(c.strip(), len(indices)) for c in distinct}
            coded_cells = cells if len(distinct) > 1 else cells[:1]
            codes[start : start + len(cells)] = list(map(code_by_cell.__getitem__, coded_cells))
            start += len(cells)
        return codes, list(indices) or [""]

    def parse_numbers(
        self, key: str | int, quantity: Quantity | None = None, *, optional: bool = False
    ) -> Floats:
        """Return a column's numbers, NaN for an `optional` blank. Raise for an invalid cell."""
        values, errors = self.try_parse_numbers(key, quantity, optional=optional)
        self.raise_row_errors(errors)
        return values

    def try_parse_numbers(
        self, key: str | int, quantity: Quantity | None = None, *, optional: bool = False
    ) -> tuple[Floats, dict[int, str]]:
        """Return a column's numbers, NaN if blank or invalid, and a message per invalid row.

        If every cell has a percent sign, the numbers are as displayed: `58%` is 58.
        """
        label = quantity.label if quantity else str(key)
        is_percent = self.has_percent_cells(key)
        values, start = np.full(len(self), np.nan), 0
        errors: dict[int, str] = {}
        for block in self._get_column(key).iterate_blocks():
            cells = [cell.rstrip().removesuffix("%") for cell in block] if is_percent else block
            values[start : start + len(cells)], messages = parse_column(
                cells, self.decimal_mark, label
            )
            errors |= {start + row: message for row, message in messages.items()}
            start += len(cells)
        is_missing = np.isnan(values)
        if not optional:
            message = f"{label} is empty; it must be a number."
            errors = dict.fromkeys(np.flatnonzero(is_missing).tolist(), message) | errors
        if quantity:
            rejected = np.flatnonzero(~is_missing & ~quantity.is_within_limits(values))
            errors |= {row: quantity.format_range_error(values[row]) for row in rejected.tolist()}
            values[rejected] = np.nan
        return values, errors

    def has_percent_cells(self, key: str | int) -> bool:
        """Return whether a column has cells, and each that is not blank ends in a percent sign."""
        column = self._get_column(key)
        cells = filter(None, map(str.strip, column))
        return column.has_substring("%") and all(cell.endswith("%") for cell in cells)

    def parse_number(self, cell: str, label: str) -> float:
        """Parse the text of one cell with the table's decimal mark."""
        return parse_number(cell, label, self.decimal_mark)

    def create_row_error(self, row: int, message: str) -> InputError:
        """Return an error that names the file and the line of the zero-based `row`."""
        return InputError(f"{self.name}, line {self.line_numbers[row]}: {message}")

    def raise_row_errors(self, errors: Mapping[int, str]) -> None:
        """Raise the first of `errors` by row index, if any, with the number of others."""
        if errors:
            row, other_count = min(errors), len(errors) - 1
            suffix = f" {other_count:,} more {'rows are' if other_count > 1 else 'row is'} invalid."
            raise self.create_row_error(row, errors[row] + (suffix if other_count else ""))

    def drop_first_row(self) -> Table:
        """Return the table without its first row."""
        columns = tuple(TextColumn() for _ in self.columns)
        for source, target in zip(self.columns, columns, strict=True):
            for index, cells in enumerate(source.iterate_blocks()):
                target.append_block(cells if index else cells[1:])
        errors = {row - 1: message for row, message in self.row_errors.items() if row}
        return replace(self, columns=columns, line_numbers=self.line_numbers[1:], row_errors=errors)

    def _get_column(self, key: str | int) -> TextColumn:
        if isinstance(key, int):
            return self.columns[key]
        if self.keys.count(key) > 1:
            raise InputError(f"{self.name} has more than one column {key}; keep one.")
        return self.columns[self.keys.index(key)] if key in self else TextColumn()
