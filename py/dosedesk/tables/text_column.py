"""Compact storage for a column of text cells."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import overload

_DELIMITER = "\0"  # `read_text` rejects it, and XML cannot hold it.


class TextColumn(Sequence[str]):
    """Cells stored as one string per block of rows: a `str` per cell would cost 50 bytes more.

    >>> column = TextColumn(["a", "b"])
    >>> column.append_block(["c", "c"])
    >>> list(column), column[-1], column[1:3]
    (['a', 'b', 'c', 'c'], 'c', ['b', 'c'])
    """

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self._blocks: list[str] = []
        self._offsets = [0]
        self._cached_block: tuple[int, list[str]] = (-1, [])
        self.append_block(list(cells))

    def append_block(self, cells: list[str]) -> None:
        """Append `cells`. A block of equal cells is stored as one cell."""
        if cells:
            is_constant = cells[0] == cells[-1] and cells.count(cells[0]) == len(cells)
            self._blocks.append(cells[0] if is_constant else _DELIMITER.join(cells))
            self._offsets.append(len(self) + len(cells))

    def iterate_blocks(self) -> Iterator[list[str]]:
        """Yield the cells, one block at a time."""
        return map(self._unpack_block, range(len(self._blocks)))

    def release_rows(self, stop: int) -> None:
        """Free the blocks that end at or before the row `stop`. Their cells become empty."""
        block_count = bisect_right(self._offsets, stop) - 1
        self._blocks[:block_count] = [""] * block_count

    def has_substring(self, text: str) -> bool:
        return any(text in block for block in self._blocks)

    def __len__(self) -> int:
        return self._offsets[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.iterate_blocks())

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return self._get_rows(range(len(self))[index])
        row = range(len(self))[index]
        block = bisect_right(self._offsets, row) - 1
        return self._get_block(block)[row - self._offsets[block]]

    def _get_rows(self, rows: range) -> list[str]:
        if rows.step != 1:
            return [self[row] for row in rows]
        first_block = bisect_right(self._offsets, rows.start) - 1
        blocks = range(first_block, bisect_right(self._offsets, rows.stop - 1))
        cells: list[str] = []
        for block in blocks:
            offset = self._offsets[block]
            cells += self._get_block(block)[max(rows.start - offset, 0) : rows.stop - offset]
        return cells

    def _get_block(self, block: int) -> list[str]:
        if self._cached_block[0] != block:
            self._cached_block = block, self._unpack_block(block)
        return self._cached_block[1]

    def _unpack_block(self, block: int) -> list[str]:
        cells = self._blocks[block].split(_DELIMITER)
        row_count = self._offsets[block + 1] - self._offsets[block]
        return cells * row_count if len(cells) == 1 else cells
