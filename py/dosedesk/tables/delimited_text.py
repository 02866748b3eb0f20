"""Split delimited text into its header and blocks of rows."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import batched, chain

from dosedesk.tables import delimiters
from dosedesk.tables.header_detection import (
    TitlePredicate,
    find_header_row,
    match_column_keys,
    select_separator,
)
from dosedesk.tables.table import Table
from dosedesk.tables.table_builder import CELLS_PER_BLOCK, RowBlock, TableBuilder, check_table_size


def split_text(
    name: str, text: str, is_known_title: TitlePredicate
) -> tuple[TableBuilder, Iterator[RowBlock]]:
    """Return a builder for the row with most known titles, and the blocks of rows below it."""
    line_count = text.count("\n")
    check_table_size(name, line_count - delimiters.HEAD_LINE_COUNT, 0)
    is_known_title = cache(is_known_title)
    head = delimiters.get_head_lines(text)
    separator = select_separator(head, is_known_title)
    head_rows = [delimiters.split_line(line, separator) for line in head]
    header_row = find_header_row(name, head_rows, is_known_title)
    check_table_size(name, line_count - delimiters.HEAD_LINE_COUNT, len(head_rows[header_row]))
    start = sum(len(line) + 1 for line in head[:header_row])
    body_start = start + len(head[header_row]) + 1
    header = head_rows[header_row]
    if text.find('"', start) >= 0:
        rows = delimiters.split_rows(text, separator, name, header_row + 1, start)
        header = next(rows)[1]
        if text.find('"', body_start) >= 0:
            builder = TableBuilder(name, header, separator)
            batches = batched(rows, CELLS_PER_BLOCK // len(header), strict=False)
            return builder, (RowBlock(batch[0][0], rows=batch) for batch in batches)

    def generate_blocks(line_number: int) -> Iterator[RowBlock]:
        for block in delimiters.split_blocks(text, body_start):
            yield RowBlock(line_number, block.removesuffix("\n"))
            line_number += block.count("\n")

    return TableBuilder(name, header, separator), generate_blocks(header_row + 2)


def parse_text_blocks(name: str, text: str, known: Collection[str]) -> Iterator[Table]:
    """Yield decoded `text` as one table per block of rows, to bound memory use.

    Its header row has some of the `known` column keys.
    """
    builder, blocks = split_text(name, text, match_column_keys(known))
    # The final, empty block gives a table even if there are no rows.
    return map(builder.parse_block, chain(blocks, [RowBlock(0)]))
