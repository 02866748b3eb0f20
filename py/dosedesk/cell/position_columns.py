"""Which columns of a table of cells hold the coordinates and the activity, and in what unit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dosedesk.checks import InputError
from dosedesk.tables.table import Table, normalise_column_key

UM_PER_UNIT = {"nm": 1e-3, "µm": 1.0, "mm": 1e3, "cm": 1e4}
_UNIT_KEYS = {
    **{normalise_column_key(unit): unit for unit in UM_PER_UNIT},
    **dict.fromkeys(("micron", "microns", "micrometre", "micrometres", "micrometers"), "µm"),
    **dict.fromkeys(("px", "pixel", "pixels", "index", "slice"), "px"),
}
# QuPath's "µm" after a round trip through another encoding.
_GARBLED_MICROMETRE = re.compile(r"(?:Â[µμ]|¬µ|\ufffd|\?)m\b")
# CellProfiler measures in pixels and names no unit. Its database export prefixes the object's name.
_CELLPROFILER_KEY = re.compile(r"(?P<group>(?:\w+_)?(?:location|areashape)_center)_(?P<axis>[xyz])")
_GENERAL_KEY = re.compile(
    r"(?:(?:cell|nucleus|nuclei)_?)?(?:(?:centroid|centre|center|position|pos)_?)?(?P<axis>[xyz])"
    rf"(?:_(?:centroid|centre|center|position))?(?:_?(?P<unit>{'|'.join(_UNIT_KEYS)}))?"
)
#: Titles by which the header row is recognised below a title or a comment.
KNOWN_KEYS = (
    "relative_activity",
    *(
        template.format(axis)
        for template in ("{}", "{}_um", "centroid_{}_um", "centroid_{}_px", "location_center_{}")
        for axis in "xyz"
    ),
)


class Column(NamedTuple):
    """A column's title as written. `unit` is in `UM_PER_UNIT`, or `px`, or empty if unstated."""

    title: str
    unit: str = ""

    @property
    def key(self) -> str:
        return normalise_column_key(self.title)


def find_coordinate_columns(table: Table, titles: Sequence[str] = ()) -> list[Column]:
    """Return the x, y and, if there is one, z column: those in `titles`, or else by convention.

    Raises
    ------
    InputError
        If x or y is missing, or several columns are equally likely.
    """
    if titles:
        if len(titles) not in (2, 3) or len(set(titles)) < len(titles):
            message = f"position_columns is {', '.join(titles)}; it must name x, y and perhaps z."
            raise InputError(message, "position_columns")
        chosen_titles = [find_title(table, title, "position_columns") for title in titles]
        return [Column(title, _parse_title(title)[1]) for title in chosen_titles]
    columns = []
    for axis in "xyz":
        candidates = [title for title in table.header if _parse_title(title)[0] == axis]
        best_rank = max(map(_rank_title, candidates), default=None)
        best_titles = [title for title in candidates if _rank_title(title) == best_rank]
        if len(best_titles) > 1:
            raise InputError(
                f"{table.name} has several columns for {axis}: {', '.join(best_titles):.200}. "
                "Name the coordinate columns, or export one kind of object.",
                "position_columns",
            )
        if not best_titles and axis != "z":
            raise InputError(
                f"{table.name} has no column {axis}_um, Centroid {axis.upper()} µm or "
                f"Location_Center_{axis.upper()}; its columns are {', '.join(table.header):.200}.",
                "position_columns",
            )
        columns += [Column(title, _parse_title(title)[1]) for title in best_titles]
    return columns


def find_activity_column(table: Table, title: str | None) -> Column | None:
    """Return the column named `title`, or else the one whose title says that it is an activity."""
    if title:
        return Column(find_title(table, title, "activity_column"))
    columns = [Column(title) for title in table.header]
    candidates = [column for column in columns if column.key == "relative_activity"] or [
        column for column in columns if re.search("activity|uptake", column.key)
    ]
    if len(candidates) > 1:
        titles = ", ".join(column.title for column in candidates)
        message = f"{table.name} has several activity columns: {titles:.200}. Name one."
        raise InputError(message, "activity_column")
    return next(iter(candidates), None)


def describe_unread_columns(
    table: Table, axes: Sequence[Column], activity: Column | None
) -> list[str]:
    """Return a warning for a column that may hold z, or the activity, and is not read as that."""
    unread = [Column(title) for title in table.header if title not in dict(axes)]
    depths = [column for column in unread if re.search("(^|_)(z|depth)(_|$)", column.key)]
    intensities = [column for column in unread if re.search("intensity|_mean$", column.key)]
    warnings = []
    if depths and len(axes) == 2:
        warnings.append(f"{depths[0].title} is not read as z, so the cells are a monolayer.")
    if intensities and not activity:
        warnings.append(
            "All cells have the same activity. To follow a measurement such as "
            f"{intensities[0].title}, name it as the activity column."
        )
    return warnings


def find_title(table: Table, title: str, field: str) -> str:
    """Return the table's spelling of `title`, which the user gave in `field`."""
    for candidate in table.header:
        if normalise_column_key(candidate) == normalise_column_key(title):
            return candidate
    titles = ", ".join(table.header)
    raise InputError(f"{table.name} has no column {title!r}; its columns are {titles:.400}.", field)


def _parse_title(title: str) -> tuple[str, str]:
    """Return the axis and the unit that `title` states. Either may be empty."""
    key = normalise_column_key(_GARBLED_MICROMETRE.sub("um", title))
    if match := _CELLPROFILER_KEY.fullmatch(key):
        return match["axis"], "px"
    if match := _GENERAL_KEY.fullmatch(key):
        return match["axis"], _UNIT_KEYS.get(match["unit"], "")
    return "", _UNIT_KEYS.get(key.rpartition("_")[2], "")


def _rank_title(title: str) -> tuple[bool, bool, bool]:
    """Prefer a physical unit, then the nucleus, which is the target, then a location."""
    key = normalise_column_key(title)
    return _parse_title(title)[1] in UM_PER_UNIT, "nucle" in key, "areashape" not in key
