"""Find a table's header row, separator and sheet."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from dosedesk.checks import InputError
from dosedesk.tables.delimiters import HEAD_LINE_COUNT, SEPARATORS, find_separator, split_line
from dosedesk.tables.table import normalise_column_key

type TitlePredicate = Callable[[str], bool]
type Rows = Sequence[Sequence[str]]


def match_column_keys(keys: Collection[str]) -> TitlePredicate:
    """Return a predicate for the titles whose column key is one of `keys`."""
    return lambda title: normalise_column_key(title) in keys


def find_header_row(name: str, rows: Rows, is_known_title: TitlePredicate) -> int:
    """Return the index of the row with most known titles, or else the first as wide as the data."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    frequencies = Counter(filter(None, widths))
    if not frequencies:
        raise InputError(f"{name} is empty.")
    data_width = max(frequencies, key=lambda width: (frequencies[width], width))
    scores = [
        (_count_known_titles(row, is_known_title), width >= data_width)
        for row, width in zip(rows, widths, strict=True)
    ]
    return scores.index(max(scores))


def select_separator(lines: list[str], is_known_title: TitlePredicate) -> str:
    """Return the separator that yields most known titles; in a tie, the most frequent one."""
    head = "\n".join(lines)
    lines_with_letters = list(filter(re.compile(r"[^\W\d_]").search, lines))
    # Separators that do not occur all give the same cells, so only the first is tested.
    candidates: dict[str, str] = {}
    for separator in (find_separator(lines), *SEPARATORS[:-1]):
        candidates.setdefault(separator if separator in head else "", separator)

    def count_titles(separator: str) -> int:
        rows = [split_line(line, separator) for line in lines_with_letters]
        return _count_best_row(rows, is_known_title)

    return max(candidates.values(), key=count_titles)


def select_sheet(
    name: str, sheets: Mapping[str, Rows], is_known_title: TitlePredicate, sheet: str | None
) -> str:
    """Return the requested `sheet`, or else the only one that has known titles.

    Raises `InputError` for the field `sheet` if it is absent, or if several sheets qualify.
    """
    if sheet is not None:
        if sheet not in sheets:
            message = f"{name} has no visible sheet {sheet!r}; its sheets are {', '.join(sheets)}."
            raise InputError(message, "sheet")
        return sheet
    scores = {
        title: _count_best_row(rows[:HEAD_LINE_COUNT], is_known_title)
        for title, rows in sheets.items()
        if rows
    }
    if not scores:
        raise InputError(f"{name} is empty.")
    # One known title may be a word in a sheet of notes; two make a table.
    threshold = min(max(scores.values()), 2)
    candidates = [title for title, score in scores.items() if score >= threshold]
    if threshold and len(candidates) > 1:
        message = f"{name} has a table on each of the sheets {', '.join(candidates)}; select one."
        raise InputError(message, "sheet")
    return candidates[0]


def _count_known_titles(row: Sequence[str], is_known_title: TitlePredicate) -> int:
    return sum(map(is_known_title, {cell for cell in row if cell and not cell[0].isdigit()}))


def _count_best_row(rows: Rows, is_known_title: TitlePredicate) -> int:
    return max((_count_known_titles(row, is_known_title) for row in rows), default=0)
