"""Where the data, the titles and the captions lie in a sheet of plain columns."""

import re
from collections.abc import Iterable
from itertools import accumulate, groupby

from dosedesk.beam.curves.scan import MIN_POINTS
from dosedesk.beam.readers.header_parsing import NUMBER, find_mm_per_unit
from dosedesk.beam.readers.spreadsheet.sheet import Sheet, is_number
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError

_POSITION_TITLE = re.compile(
    r"\W*(?:(?:depth|tiefe|profondeur|pos|dist|coord|off.?axis|oad|lateral|radi|cross|in.?(?:pl|li)"
    r"|diag|[xyz][\W_]?(?:ax|pos|coord))\D*|[xyzdr]?[\W_]*(?:[cm]m)?\W*)"
)
DOSE_TITLE = re.compile(r"dos|pdd|profil|%|signal|value|reading|oar|ratio")
_LABEL_TITLE = re.compile(r"\W*(field|fs|ssd|energy|depth|scan|curve|beam|type|direction)(?![a-z])")
_MIN_UNTITLED_ROWS = 8
# A spreadsheet error, such as #DIV/0!, is a damaged value and not a comment.
_COMMENT = re.compile(r"#(?![A-Z/0]{3,}[!?]?$)")
_UNIT_CELL = re.compile(r"\W*[cm]m\W*", re.IGNORECASE)


def is_position_title(title: str) -> bool:
    """Whether `title` names a coordinate, such as `Depth (cm)` or `x`."""
    words = title.lower()
    has_word = bool(re.search(r"\w", words))
    return has_word and bool(_POSITION_TITLE.fullmatch(words)) and not DOSE_TITLE.search(words)


def create_unknown_format_error(source: Source, detail: str = "") -> InputError:
    return InputError(
        f"{source.name} is in no scan format that DoseDesk knows, and seems to hold no columns of "
        f"position and dose. {detail}".strip()
    )


def find_data_block(sheet: Sheet) -> tuple[Sheet, int, int]:
    """Return `sheet` without comments and footers, and its first row and column of data."""
    rows = sheet.rows
    # In `Key = 1 2 3`, the numbers are a header's values and not a row of data.
    number_counts = [
        0 if "=" in row else sum(bool(is_number(cell)) for cell in row) for row in rows[:300]
    ]
    first_columns = sorted(
        next(column for column, cell in enumerate(row) if is_number(cell))
        for row, count in zip(rows, number_counts, strict=False)
        if count > 1
    )
    if len(first_columns) < MIN_POINTS:
        raise create_unknown_format_error(sheet.source)
    first_column = first_columns[MIN_POINTS - 1]
    is_data = [bool(is_number(row[first_column])) and not _COMMENT.match(row[0]) for row in rows]
    starts = (i for i, count in enumerate(number_counts) if count > 1 and all(is_data[i : i + 2]))
    if (start := next(starts, None)) is None:
        raise create_unknown_format_error(sheet.source)
    # A damaged first row of data must not be taken for the titles.
    if start > 1 and number_counts[start - 1] and is_position_title(rows[start - 2][first_column]):
        start -= not _UNIT_CELL.fullmatch(rows[start - 1][first_column])
    end = 1 + max(
        index
        for index in range(start, len(rows))
        if is_data[index] or (not rows[index][first_column] and any(map(is_number, rows[index])))
    )
    indices = [
        index
        for index in range(end)
        if index < start
        or is_data[index]
        or not (_COMMENT.match(rows[index][0]) or rows[index] in rows[:start])
    ]
    interruptions = [index for index in indices if index > start and not is_data[index]]
    # Without titles, a few rows of numbers between texts are the header of an unknown format.
    has_titles = any(is_position_title(cell) for row in rows[:start][-2:] for cell in row)
    if interruptions and not has_titles and interruptions[0] - start < _MIN_UNTITLED_ROWS:
        raise create_unknown_format_error(sheet.source)
    for index in interruptions:
        if any(is_position_title(row[first_column]) for row in rows[index : index + 5]):
            message = "A second table starts here. Put tables side by side, or one on each sheet."
            raise sheet.source.create_error(message, sheet.line_numbers[index])
    return sheet.select_rows(indices), start, first_column


def split_heading(sheet: Sheet, start: int, first_column: int) -> tuple[list[str], list[str], str]:
    """Return each column's title, each column's own caption, and the text that all share."""
    heading = sheet.rows[:start]
    titles = [""] * sheet.width
    if heading and sheet.separator == " ":
        # Between spaces, a unit in brackets is a cell of its own.
        words = re.findall(r"[^\s#]+(?: [(\[][^)\]]*[)\]])?", " ".join(heading[-1]))
        if len(words) == sum(map(bool, sheet.rows[start])):
            titles = words + titles[len(words) :]
            heading = heading[:-1]
    while heading and sheet.separator != " " and any(heading[-1][first_column + 1 :]):
        titles = [
            _join_titles(sheet.source, *pair) for pair in zip(heading[-1], titles, strict=True)
        ]
        heading = heading[:-1]
        if not _UNIT_CELL.fullmatch(titles[first_column]):
            break
    column_captions, shared_lines = [""] * sheet.width, []
    for row in heading:
        if sheet.separator != " " and (captions := _split_caption_row(row)):
            pairs = zip(column_captions, captions, strict=True)
            column_captions = [f"{upper}{lower}\n" for upper, lower in pairs]
        else:
            shared_lines.append(" ".join(filter(None, row)))
    return titles, column_captions, "\n".join(shared_lines)


def _join_titles(source: Source, upper: str, lower: str) -> str:
    """Join a title and the cell below it, which may hold or repeat its unit."""
    scales = find_mm_per_unit(upper), find_mm_per_unit(lower)
    if not (all(scales) and _UNIT_CELL.fullmatch(lower)):
        return f"{upper} {lower}".strip("# ")
    if scales[0] != scales[1]:
        raise source.create_error(
            f"Its column {upper!r:.40} has the unit {lower:.9} below it; keep one unit."
        )
    return upper.strip("# ")


def _split_caption_row(row: list[str]) -> list[str] | None:
    """Return a caption per column from a row such as `Field, 5x5 cm, 10x10 cm`, else `None`.

    An empty cell continues the one to its left, as merged cells do.
    """
    label = "" if re.search(r"\d", row[0]) else row[0]
    cells = ["", *row[1:]] if label else row
    patterns = [re.sub(rf"{NUMBER}|\s|fff", "", cell.lower()) for cell in cells if cell]
    if len(patterns) < 2 or not all(re.search(r"\d", cell) for cell in cells if cell):
        return None
    if len(set(patterns)) > 1 and not label:
        return None
    filled_cells: Iterable[str] = accumulate(cells, lambda left, cell: cell or left)
    return [f"{label} {cell}".strip() if cell else "" for cell in filled_cells]


def split_long_table(body: Sheet, titles: list[str]) -> tuple[list[int], dict[str, list[int]]]:
    """Return the columns that identify a row's scan, and each scan's row indices by its caption."""

    def is_label_column(column: int) -> bool:
        cells = [row[column] for row in body.rows]
        return all(cells) and MIN_POINTS * sum(1 for _ in groupby(cells)) <= len(cells)

    label_columns = [
        column
        for column, title in enumerate(titles)
        if _LABEL_TITLE.match(title.lower()) and is_label_column(column)
    ]
    groups: dict[str, list[int]] = {}
    runs = groupby(
        range(len(body.rows)), lambda index: [body.rows[index][c] for c in label_columns]
    )
    for cells, indices in runs:
        caption = "".join(
            f"{titles[c]} {cell}\n" for c, cell in zip(label_columns, cells, strict=True)
        )
        groups.setdefault(caption, []).extend(indices)
    return label_columns, groups
