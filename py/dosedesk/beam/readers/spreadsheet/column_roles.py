"""Which plain columns hold positions and which hold doses: detected, or set by the user."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.header_parsing import find_mm_per_unit
from dosedesk.beam.readers.raw_curve import TableLayout, has_depth_dose_shape
from dosedesk.beam.readers.spreadsheet.table_detection import (
    DOSE_TITLE,
    create_unknown_format_error,
    is_position_title,
)
from dosedesk.beam.readers.text_source import Source
from dosedesk.tables.column_letters import format_column_letters

# Whole words only: "Uncollimated" is no uncertainty, and "Diffuser" no difference.
_AUXILIARY_TITLE = re.compile(
    r"(?<![a-z])(sd|std(ev|dev)?|ref(erence)?|err(ors?)?|unc(ert\w*)?|sigma|diff(erences?)?|gamma"
    r"|time(stamp)?|index|notes?|comments?)(?![a-z])"
)
_COORDINATE_TITLES = (r"x|cross\w*", r"y|in.?(plane|line)", r"z|depth")
# With fewer points, a dose column could ascend in equal steps by chance.
_MIN_POINTS_FOR_SHAPE = 8
_MAX_LISTED_TITLES = 6


def pair_columns(
    source: Source, titles: Sequence[str], values: Mapping[int, Floats]
) -> dict[int, list[int]]:
    """Return the dose columns of each position column, among the numeric columns in `values`."""
    columns = list(values)
    user_positions = _parse_columns(source, "position_columns", columns)
    user_doses = _parse_columns(source, "dose_columns", columns)
    positions = user_positions or [
        column for column in _detect_positions(source, titles, values) if column not in user_doses
    ]
    doses = [
        column
        for column in user_doses or columns
        if column not in positions
        and (user_doses or not _AUXILIARY_TITLE.search(titles[column].lower()))
    ]
    if len(positions) == 1 and not user_doses and positions[0] != columns[-1]:
        # To the left of the positions there may be a row number, or the dose.
        doses = [c for c in doses if c > positions[0] or DOSE_TITLE.search(titles[c].lower())]
    pairs: dict[int, list[int]] = {column: [] for column in positions}
    has_doses_first = (
        bool(positions and doses) and doses[0] < positions[0] and doses[-1] < positions[-1]
    )
    for column in doses if positions else ():
        if has_doses_first:
            pairs[min(c for c in positions if c > column)].append(column)
        else:
            pairs[max((c for c in positions if c < column), default=positions[0])].append(column)
    return pairs


def _detect_positions(
    source: Source, titles: Sequence[str], values: Mapping[int, Floats]
) -> list[int]:
    first, *others = values
    positions = [column for column in values if is_position_title(titles[column])]
    if first not in positions and (len(positions) == 1 or [*values][-1] in positions):
        return positions
    if first not in positions and not _is_first_column_position(titles, values):
        names = ", ".join(filter(None, titles))
        raise create_unknown_format_error(
            source, f"Its columns are {names:.120}. If it does, set position_columns."
        )
    # Curves side by side each have their own positions, whatever those are titled.
    untitled = [
        column
        for previous, column in zip(values, others[:-1], strict=False)
        if previous != first
        and not DOSE_TITLE.search(titles[column].lower())
        and _is_coordinate(values[column])
    ]
    return sorted({first, *positions, *untitled})


def _is_first_column_position(titles: Sequence[str], values: Mapping[int, Floats]) -> bool:
    """Whether the first column holds positions, although its title does not say so."""
    first, *others = values
    title = titles[first].lower()
    has_dose_title = any(DOSE_TITLE.search(titles[column].lower()) for column in others)
    if not title or "depth" in title or (has_dose_title and find_mm_per_unit(title)):
        return True
    if not others or not _is_coordinate(values[first]):
        return False
    is_filled = ~np.isnan(values[first] + values[others[0]])
    position, dose = values[first][is_filled], values[others[0]][is_filled]
    is_profile = position.size > 0 and position.min() < 0 < position.max()
    has_two_tails = is_profile and max(dose[0], dose[-1]) < dose.max() / 2
    return has_two_tails or has_depth_dose_shape(position, dose)


def _is_coordinate(column: Floats) -> bool:
    """Whether a column is monotonic, and either spans zero or has equal steps, as no dose does."""
    values = column[~np.isnan(column)]
    if values.size < _MIN_POINTS_FOR_SHAPE:
        return False
    steps = np.diff(values)
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    spans_zero = values.min() < -0.1 * values.max() < 0
    return bool(spans_zero or np.ptp(steps) < 0.01 * abs(steps[0]))


def find_coordinate_columns(
    titles: Sequence[str], values: Mapping[int, Floats]
) -> list[int] | None:
    """Return the crossplane, inplane, depth and dose columns of a table that has all four."""
    coordinates = [
        next((c for c in values if re.match(rf"({title})(?![a-z])", titles[c].lower())), -1)
        for title in _COORDINATE_TITLES
    ]
    others = [column for column in values if column not in coordinates]
    if (
        all(column >= 0 and is_position_title(titles[column]) for column in coordinates)
        and others
        and max(coordinates) - min(coordinates) == 2
    ):
        return [*coordinates, min((c for c in others if c > max(coordinates)), default=others[-1])]
    columns = list(values)
    is_constant = (np.nanmin(values[c]) == np.nanmax(values[c]) for c in columns[:3])
    return columns if len(columns) == 4 and not any(titles) and any(is_constant) else None


def describe_layout(
    source: Source,
    titles: Sequence[str],
    position_units: Mapping[int, str | None],
    dose_columns: Sequence[int],
    numeric_columns: Iterable[int],
) -> TableLayout:
    """Return the layout of a table whose position columns have the units `position_units`."""

    def describe_columns(columns: Sequence[int]) -> str:
        names = [f"{titles[column]:.40}" for column in columns if titles[column]]
        ellipsis = ", …" if len(names) > _MAX_LISTED_TITLES else ""
        listing = f" ({', '.join(names[:_MAX_LISTED_TITLES])}{ellipsis})" if names else ""
        return f"column{'s' if columns[1:] else ''} {_format_columns(columns)}{listing}"

    positions = sorted(position_units)
    units = " and ".join(
        dict.fromkeys(unit or "an unstated unit" for unit in position_units.values())
    )
    parts = [f"Positions are read in {units} from {describe_columns(positions)}"]
    if dose_columns:
        parts.append(f"doses from {describe_columns(dose_columns)}")
    if ignored := sorted({*numeric_columns} - {*positions, *dose_columns}):
        parts.append(f"ignored: {describe_columns(ignored)}")
    prefix = f"Sheet {source.sheet}: " if source.sheet else ""
    return TableLayout(
        source.sheet,
        _format_columns(positions),
        _format_columns(dose_columns),
        _format_columns(ignored),
        f"{prefix}{'; '.join(parts)}.",
    )


def _format_columns(columns: Iterable[int]) -> str:
    """Return column indices as spreadsheet letters and ranges.

    >>> _format_columns([0, 2, 3, 4, 26])
    'A/C-E/AA'
    """
    ranges: list[list[int]] = []
    for column in sorted(columns):
        if ranges and ranges[-1][-1] == column - 1:
            ranges[-1][1:] = [column]
        else:
            ranges.append([column])
    return "/".join("-".join(map(format_column_letters, bounds)) for bounds in ranges)


def _parse_columns(source: Source, key: str, numeric_columns: Sequence[int]) -> list[int]:
    """Parse the setting `key`, the inverse of `_format_columns`."""
    text = getattr(source.settings, key) or ""
    columns_by_letters = {format_column_letters(column): column for column in numeric_columns}
    columns: set[int] = set()
    for item in filter(None, re.split(r"[/,;\s]+", re.sub(r"\s*[-:–]\s*", "-", text.upper()))):
        bounds = [columns_by_letters.get(letters, -1) for letters in item.split("-")]
        if min(bounds) < 0:
            raise source.create_error(
                f"{key} is {text!r:.40}; the columns of numbers are "
                f"{_format_columns(numeric_columns):.200}."
            )
        columns |= {column for column in numeric_columns if min(bounds) <= column <= max(bounds)}
    return sorted(columns)
