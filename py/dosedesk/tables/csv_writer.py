"""Write CSV in which a spreadsheet reads numbers as numbers, and text as text."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dosedesk.operation import Progress, ProgressGenerator, run_to_completion
from dosedesk.tables.text_column import TextColumn

_ROWS_PER_BLOCK = 1000  # Small enough to fit the memory that released input rows leave.
_ROWS_PER_PROGRESS = 10_000
_QUOTED_CHARACTERS = ',"\n\r;\t'
_FORMULA_PREFIXES = "=+-@"
_FORMULA = r"\s*(?![+-]?[\d.,]+(?:[eE][+-]?\d+)?\s*\Z)[=+\-@]"

type Column = Sequence[str] | NDArray[np.generic]


def format_csv(header: Sequence[str], columns: Sequence[Column], digits: int = 12) -> str:
    """Format `columns` of text or numbers as CSV, to `digits` digits. NaN is an empty cell.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> print(format_csv(["note", "dose_gy"], [["=A1", "a, b"], np.array([0.5, np.nan])]), end="")
    note,dose_gy
    '=A1,0.5
    "a, b",
    """
    return "".join(run_to_completion(format_csv_blocks(header, columns, digits)))


def format_csv_blocks(
    header: Sequence[str],
    columns: Sequence[Column],
    digits: int,
    released: Sequence[TextColumn] = (),
) -> ProgressGenerator[list[str]]:
    """Return the text of `format_csv` in blocks, so that `columns` can be freed before the join.

    Extending one string instead would take up to three times its size in WebAssembly, whose
    allocator moves it as it grows. The rows of `released` are freed once they are written.
    """
    blocks, row_count = [",".join(_escape_cells(header)) + "\n"], max(map(len, columns), default=0)
    for start in range(0, row_count, _ROWS_PER_BLOCK):
        if start % _ROWS_PER_PROGRESS == 0:
            yield Progress(start / row_count, "Writing the table")
        cells = [
            _format_cells(column[start : start + _ROWS_PER_BLOCK], digits) for column in columns
        ]
        blocks.append("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")
        for column in released:
            column.release_rows(start + _ROWS_PER_BLOCK)
    return blocks


def _format_cells(values: Column, digits: int) -> Sequence[str]:
    if not isinstance(values, np.ndarray):
        return _escape_cells(values)
    if values.dtype.kind != "f":
        return _escape_cells(list(map(str, values.tolist())))
    text = (f"%.{digits}g\n" * len(values)) % tuple(values.tolist())
    return text.replace("nan", "").split("\n")[:-1]


def _escape_cells(cells: Sequence[str]) -> Sequence[str]:
    joined = "".join(cells)
    if not any(character in joined for character in _QUOTED_CHARACTERS + _FORMULA_PREFIXES):
        return cells
    is_formula = re.compile(_FORMULA).match
    needs_quotes = re.compile(f"[{_QUOTED_CHARACTERS}]").search
    replacements = {}
    for cell in set(cells):
        escaped = "'" + cell if is_formula(cell) else cell
        if needs_quotes(escaped):
            escaped = '"' + escaped.replace('"', '""') + '"'
        if escaped is not cell:
            replacements[cell] = escaped
    return list(map(replacements.get, cells, cells, strict=True)) if replacements else cells
