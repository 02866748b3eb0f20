"""What a result reports about a table of cell positions."""

from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Booleans, Floats

_PREVIEW_HALF_SIZE_UM = (240, 100, 5)
_MAX_PREVIEW_CELLS = 1000


@dataclass(frozen=True)
class PositionsPreview:
    """The cells in a window at the middle of the table, for a drawing.

    Attributes
    ----------
    x_um, y_um
        Their centres, from the middle of the window.
    is_labelled
        Whether each has any activity.
    height_um
        The window's height. It is wide enough for any landscape drawing.
    """

    x_um: Floats
    y_um: Floats
    is_labelled: Booleans
    height_um: float


@dataclass(frozen=True)
class PositionsSummary:
    """What was read from a table of cell positions.

    Attributes
    ----------
    name, sha256
        The file's name and checksum.
    titles
        All column titles.
    position_columns, um_per_unit
        The titles that were read as x, y and optionally z, and the scale of each.
    activity_column
        The title that was read as activity. Without one, all cells have the same activity.
    extent_um
        The size of the cells' bounding box along each axis.
    preview
        A sample of the cells.
    """

    name: str
    sha256: str
    titles: tuple[str, ...]
    position_columns: tuple[str, ...]
    um_per_unit: tuple[float, ...]
    activity_column: str | None
    extent_um: tuple[float, ...]
    preview: PositionsPreview


def select_preview(centres_um: Floats, relative_activity: Floats) -> PositionsPreview:
    """Select the cells around the one nearest to the mean of `centres_um` (cells, 2 or 3)."""
    sample_um = centres_um[:: len(centres_um) // 5000 + 1]
    distances_um = np.abs(sample_um - sample_um.mean(axis=0)).sum(axis=1)
    middle_um = sample_um[distances_um.argmin()]
    is_inside = np.ones(len(centres_um), dtype=bool)
    for column, middle, half_size in zip(
        centres_um.T, middle_um, _PREVIEW_HALF_SIZE_UM, strict=False
    ):
        is_inside &= np.abs(column - middle) <= half_size
    indices = np.flatnonzero(is_inside)[:_MAX_PREVIEW_CELLS]
    x_um, y_um = (centres_um[indices, :2] - middle_um[:2]).T
    return PositionsPreview(
        x_um, y_um, relative_activity[indices] > 0, 2 * _PREVIEW_HALF_SIZE_UM[1]
    )
