"""The table of activity against time, for the cells and the medium."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.kinetics.time_activity import MeasuredPoints
from dosedesk.files import File
from dosedesk.tables.reader import read_table
from dosedesk.tables.table import Table

MAX_ROWS = 500

type _Role = Literal["time", "cells", "percent", "medium"]

_QUANTITIES: dict[_Role, Quantity] = {
    "time": Quantity("Time", "h", 0, 1e6),
    "cells": Quantity("Activity per cell", "Bq", 0, 1e4),
    "percent": Quantity("Uptake", "%", 0, 100),
    "medium": Quantity("Activity in the medium", "kBq/mL", 0, 1e9),
}
# Keys have no case. Unless a title says otherwise, "mbq" is mBq per cell but MBq per mL.
_COLUMNS: dict[str, tuple[_Role, float]] = {
    **{
        f"{name}_{unit}": ("time", factor)
        for name in ("time", "t")
        for units, factor in (("h hr hours", 1), ("min minutes", 1 / 60), ("d days", 24))
        for unit in units.split()
    },
    **{
        f"{name}{unit}_{per}cell": ("cells", factor)
        for name in ("activity_", "uptake_", "cells_", "cell_activity_", "")
        for unit, factor in (("bq", 1), ("mbq", 1e-3), ("ubq", 1e-6))
        for per in ("per_", "")
    },
    **{
        f"{name}{unit}_{per}ml": ("medium", factor)
        for name in ("medium_", "medium_activity_", "")
        for unit, factor in (("bq", 1e-3), ("kbq", 1), ("mbq", 1e3))
        for per in ("per_", "")
    },
    **dict.fromkeys(("uptake_percent", "percent_of_added_activity"), ("percent", 1)),
}
_REPLICATE_SUFFIX = re.compile(r"_(?:rep|replicate|well|dish)_?\d+$")
# Such as "% per 10^6 cells", "%AA/mg protein" or "% of control".
_NORMALISED_PERCENTAGE = (
    r"(?i)(?:/|per[ _])\W*(?:\d|million|mio|[mµμu]?g\b|cell)"
    r"|(?:%|percent)[ _]of[ _](?:control|initial|max|peak|bound)"
)


class TimeCourseTable(NamedTuple):
    """The points of each column that has any: in Bq per cell, percent and kBq/mL."""

    cells: MeasuredPoints | None = None
    percent: MeasuredPoints | None = None
    medium: MeasuredPoints | None = None
    warnings: tuple[str, ...] = ()
    is_titled_corrected: bool = False


def read_time_course(file: File) -> TimeCourseTable:
    """Read `time_h` with `activity_bq_per_cell` or `uptake_percent`, and/or `medium_kbq_per_ml`.

    A blank cell is a time at which that column was not measured. Titles may name other units.

    Raises
    ------
    InputError
        For a negative or decreasing time, or an activity column in an unknown unit. The message
        names the line or the column.
    """
    table = read_table(file, known=_COLUMNS)
    if len(table) > MAX_ROWS:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MAX_ROWS}.")
    columns, warnings = _read_columns(table)
    if "time" not in columns or len(columns) == 1 or {"cells", "percent"} <= columns.keys():
        raise InputError(
            f"{table.name} needs the column time_h, with medium_kbq_per_ml and/or one of "
            "activity_bq_per_cell and uptake_percent, each with values; its columns are "
            f"{', '.join(table.header):.200}."
        )
    times_h = columns.pop("time")
    table.raise_row_errors(
        {
            row + 1: f"Time is {times_h[row + 1]:g} h, after {times_h[row]:g} h; "
            "the times must be sorted in increasing order."
            for row in np.flatnonzero(np.diff(times_h) < 0).tolist()
        }
    )
    points = {role: _select_points(table, times_h, values) for role, values in columns.items()}
    if max(np.count_nonzero(np.diff(column.times_h) == 0) for column in points.values()) > 2:
        warnings.append(f"{table.name}: each repeated time is read as a step, not as a replicate.")
    is_titled_corrected = any(re.search("(^|_)corr(ected)?(_|$)", key) for key in table.keys)
    cells, percent, medium = points.get("cells"), points.get("percent"), points.get("medium")
    return TimeCourseTable(cells, percent, medium, tuple(warnings), is_titled_corrected)


def _read_columns(table: Table) -> tuple[dict[_Role, Floats], list[str]]:
    """Read each role that has values, in its unit, with a warning where replicates are averaged."""
    columns: dict[_Role, dict[int, Floats]] = defaultdict(dict)
    for index in range(len(table.header)):
        if not (meaning := _identify_column(table, index)):
            continue
        role, factor = meaning
        quantity = _QUANTITIES[role]
        unchecked = Quantity(quantity.label)
        values = factor * table.parse_numbers(index, unchecked, optional=role != "time")
        is_blank = np.isnan(values)
        invalid_rows = np.flatnonzero(~is_blank & ~quantity.is_within_limits(values)).tolist()
        table.raise_row_errors(
            {row: quantity.format_range_error(values[row]) for row in invalid_rows}
        )
        if not is_blank.all():
            columns[role][index] = values
    warnings = []
    for role, indices in columns.items():
        if len(indices) > 1:
            titles = ", ".join(table.header[index] for index in indices)
            stems = {_REPLICATE_SUFFIX.subn("", table.keys[index]) for index in indices}
            if role == "time" or len(stems) > 1 or not stems.pop()[1]:
                raise InputError(
                    f"{table.name}: the columns {titles:.200} give the same quantity; keep one, or "
                    "end the titles of replicates in rep1, rep2 and so on."
                )
            warnings.append(f"{table.name}: the mean of the replicates {titles:.200} is used.")
    return {role: _average_replicates([*each.values()]) for role, each in columns.items()}, warnings


def _average_replicates(columns: list[Floats]) -> Floats:
    """Return each row's mean over the columns that have a value; NaN if none has."""
    values = np.array(columns)
    counts = np.isfinite(values).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(counts, counts, np.nan))


def _identify_column(table: Table, index: int) -> tuple[_Role, float] | None:
    """Return a column's role and the factor to that role's unit, or `None` if it is unrelated."""
    title, key = table.header[index], _REPLICATE_SUFFIX.sub("", table.keys[index])
    if re.search(r"(^|_)(sd|se|sem|std|error|cv)(_|$)", key):
        return None
    has_percent_sign = "%" in title or table.has_percent_cells(index)
    if has_percent_sign and "medium" not in key and re.search("uptake|added|^[ai]a$", key):
        if re.search(_NORMALISED_PERCENTAGE, title):
            raise InputError(
                f"{table.name}: the column {title!r:.60} is normalised; uptake_percent must be "
                "the percentage of the added activity that is in all the cells of the well."
            )
        return "percent", 1.0
    if key not in _COLUMNS:
        if re.search("bq|ci(_|$)|[cd]pm|medium|activity|uptake", key):
            raise InputError(
                f"{table.name}: the unit of the column {title!r:.60} is not known; use "
                "activity_bq_per_cell, uptake_percent or medium_kbq_per_ml."
            )
        return None
    role, factor = _COLUMNS[key]
    if role == "cells" and "MBq" in title:
        return role, 1e6
    return role, 1e-6 if role == "medium" and "mBq" in title else factor


def _select_points(table: Table, times_h: Floats, values: Floats) -> MeasuredPoints:
    rows = np.flatnonzero(~np.isnan(values))
    for row in rows[2:][times_h[rows[2:]] == times_h[rows[:-2]]].tolist():
        raise table.create_row_error(
            row,
            f"Time {times_h[row]:g} h occurs three times. A repeated time is a step; "
            "give the mean of replicates.",
        )
    return MeasuredPoints(times_h[rows], values[rows])
