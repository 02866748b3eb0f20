"""A text as a sheet of cells, for formats that have a spreadsheet's layout."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import batched, islice

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.header_parsing import NUMBER
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import ProgressGenerator
from dosedesk.tables.delimiters import HEAD_LINE_COUNT, find_separator, get_head_lines, split_rows
from dosedesk.tables.number_parsing import detect_decimal_mark, parse_column

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 250_000, 2000, 5_000_000
_CELLS_PER_STEP = 50_000

is_number = re.compile(rf"−?{NUMBER}\d?(?: ?%)?").fullmatch


@dataclass(frozen=True)
class Sheet:
    """The rows that are not blank, padded to one width, with their line numbers."""

    source: Source
    rows: list[list[str]]
    line_numbers: list[int]
    separator: str

    @staticmethod
    def from_source(source: Source) -> ProgressGenerator[Sheet]:
        """Split the text at its most frequent separator. Raises beyond the size limits."""
        separator = find_separator(get_head_lines(source.text))
        line_count = source.text.count("\n") + 1
        separators_per_line = source.text.count(separator.strip(" ") or "\n") // line_count
        _check_size(source, line_count, separators_per_line)
        rows_per_step = _CELLS_PER_STEP // (separators_per_line + 1)
        rows: dict[int, list[str]] = {}
        for line_number, row in split_rows(source.text, separator, source.name):
            if any(cells := [*map(str.strip, row)]):
                rows[line_number] = cells
            if line_number % rows_per_step == 0:
                yield source.report_progress(0)
        if not rows:
            raise source.create_error("It is empty.")
        width = max(map(len, rows.values()))
        _check_size(source, len(rows), width)
        for row in rows.values():
            row.extend([""] * (width - len(row)))
        return Sheet(source, list(rows.values()), list(rows), separator)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def select_rows(self, indices: Sequence[int]) -> Sheet:
        rows = [self.rows[index] for index in indices]
        return replace(self, rows=rows, line_numbers=[self.line_numbers[i] for i in indices])

    def drop_heading(self, start_row: int) -> Sheet:
        """Return the rows from `start_row` on."""
        return replace(self, rows=self.rows[start_row:], line_numbers=self.line_numbers[start_row:])

    def find_label(self, prefix: str) -> tuple[int, int] | None:
        """Return the row and column of the first cell that starts with the lower-case `prefix`."""
        for row, cells in enumerate(self.rows[:HEAD_LINE_COUNT]):
            for column, cell in enumerate(cells):
                if cell.lower().startswith(prefix):
                    return row, column
        return None

    def find_numeric_columns(self, position_column: int) -> list[int]:
        """Return the other columns whose first cells are mostly numbers."""

        def is_numeric(column: int) -> bool:
            cells = list(islice((row[column] for row in self.rows if row[column]), 20))
            return 2 * sum(bool(is_number(cell)) for cell in cells) > len(cells)

        return [c for c in range(self.width) if c != position_column and is_numeric(c)]

    def parse_columns(self, columns: Iterable[int]) -> ProgressGenerator[list[Floats]]:
        """Parse `columns`, with NaN for a blank cell."""
        texts = [[row[column].rstrip("% ") for row in self.rows] for column in columns]
        decimal_mark = detect_decimal_mark(texts, self.separator)
        results = []
        for batch in batched(texts, 1 + _CELLS_PER_STEP // (len(self.rows) + 1), strict=False):
            yield self.source.report_progress(0)
            results += [parse_column(cells, decimal_mark, "A value") for cells in batch]
        for row, message in sorted(error for _, errors in results for error in errors.items()):
            raise self.source.create_error(message, self.line_numbers[row])
        return [values for values, _ in results]

    def select_points(
        self, position: Floats, dose: Floats, mm_per_unit: float
    ) -> tuple[Floats, Floats]:
        """Return the positions in mm and the doses of the rows that have a dose."""
        has_dose = ~np.isnan(dose)
        for row in np.flatnonzero(has_dose & ~(abs(position) < 1e9)):
            raise self.source.create_error("A dose has no usable position.", self.line_numbers[row])
        return position[has_dose] * mm_per_unit, dose[has_dose]


def _check_size(source: Source, row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS or row_count * column_count > MAX_CELLS:
        limit = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        raise source.create_error(
            f"It is in no known format, or a table beyond the limit of {limit}."
        )
