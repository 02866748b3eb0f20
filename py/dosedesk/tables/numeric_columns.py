"""A few numeric columns of a long table, without splitting its other columns into cells."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dosedesk.arrays import Floats
from dosedesk.checks import InputError, Quantity
from dosedesk.files import File
from dosedesk.tables.decoding import read_text
from dosedesk.tables.delimited_text import split_text
from dosedesk.tables.header_detection import match_column_keys
from dosedesk.tables.reader import read_table
from dosedesk.tables.table import Table
from dosedesk.tables.table_builder import RowBlock
from dosedesk.tables.workbook import is_workbook


class NumericBlock(NamedTuple):
    """Consecutive rows: `numbers` is (rows, numeric columns), and `texts` has a list per column."""

    numbers: Floats
    texts: list[list[str]]
    line_numbers: NDArray[np.int32]


class NumericColumnReader:
    """A single pass over `file`, whose header is the row that has most of `known_keys`.

    Attributes
    ----------
    head
        The first block of rows, or all rows of a workbook.
    line_count
        The number of lines, for progress.
    """

    def __init__(self, file: File, known_keys: Collection[str]) -> None:
        self._blocks: Iterator[RowBlock] = iter(())
        if is_workbook(file):
            self.head = read_table(file, known=known_keys)
            self.line_count = self.head.line_numbers[-1]
            return
        text = read_text(file)
        self._builder, self._blocks = split_text(file.name, text, match_column_keys(known_keys))
        head = next(filter(len, map(self._builder.parse_block, self._blocks)), None)
        if head is None:
            raise InputError(f"{file.name} has a header but no rows.")
        self.head, self.line_count = head, text.count("\n") + 1

    def read_blocks(
        self, quantities: Mapping[str, Quantity], text_keys: Collection[str] = ()
    ) -> Iterator[NumericBlock]:
        """Yield the numeric columns in `quantities` and the text columns in `text_keys`.

        Raises
        ------
        InputError
            For the first cell that is empty, not a number, or outside its `Quantity`.
        """
        yield _extract_block(self.head, quantities, text_keys)
        for block in self._blocks:
            if parsed := _parse_regular_rows(block, self.head, quantities, text_keys):
                yield parsed
            elif table := self._builder.parse_block(block):
                yield _extract_block(table, quantities, text_keys)


def _extract_block(
    table: Table, quantities: Mapping[str, Quantity], text_keys: Collection[str]
) -> NumericBlock:
    columns = [table.parse_numbers(key, quantity) for key, quantity in quantities.items()]
    texts = [table.get_text(key) for key in text_keys]
    return NumericBlock(np.column_stack(columns), texts, np.array(table.line_numbers, np.int32))


def _parse_regular_rows(
    block: RowBlock,
    head: Table,
    quantities: Mapping[str, Quantity],
    text_keys: Collection[str],
) -> NumericBlock | None:
    """Parse with NumPy's reader, or return `None` if any row needs the general reader."""
    line_number, rows = block.first_line, block.text
    separator, decimal_mark = head.separator, head.decimal_mark
    if separator == " " or not decimal_mark or not rows.strip() or "#" in rows:
        return None
    lines = rows.split("\n")
    # NumPy ignores surplus cells, which would hide a row whose columns are shifted.
    if rows.count(separator) != len(lines) * (len(head.keys) - 1):
        return None
    numeric_lines = lines
    if decimal_mark == ",":
        # A point in such a table may group thousands, so it must not parse as a decimal mark.
        numeric_lines = rows.replace(".", "?").replace(",", ".").split("\n")
    try:
        indices = [head.keys.index(key) for key in quantities]
        numbers = np.loadtxt(numeric_lines, delimiter=separator, usecols=indices, ndmin=2)
        texts = [
            [line.split(separator, index + 1)[index].strip() for line in lines]
            for index in map(head.keys.index, text_keys)
        ]
    except ValueError, IndexError:
        return None
    columns = zip(quantities.values(), numbers.T, strict=True)
    if len(numbers) != len(lines) or not all(
        q.is_within_limits(column).all() for q, column in columns
    ):
        return None
    line_numbers = np.arange(line_number, line_number + len(lines), dtype=np.int32)
    return NumericBlock(numbers, texts, line_numbers)
