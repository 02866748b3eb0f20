"""Cell centres and activities from a plain table, or a QuPath or CellProfiler export."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from dosedesk.arrays import Floats
from dosedesk.cell.position_columns import (
    KNOWN_KEYS,
    UM_PER_UNIT,
    Column,
    describe_unread_columns,
    find_activity_column,
    find_coordinate_columns,
)
from dosedesk.cell.positions_summary import PositionsSummary, select_preview
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.tables.numeric_columns import NumericColumnReader

_MAX_COORDINATE = 1e9
# Coordinates in different images or frames have different origins.
_IMAGE_KEYS = ("imagenumber", "image_number", "image")
# QuPath lists spots inside a cell as further rows.
_OBJECT_TYPE_KEY = "object_type"


@dataclass(frozen=True, kw_only=True)
class PositionsFormat(ValidatedRecord):
    """Positions: how to read their table, where its titles do not say.

    Attributes
    ----------
    pixel_size_um
        Scale of coordinates that are in pixels, or have no unit.
    slice_spacing_um
        Scale of a z coordinate that is a slice index, or has no unit.
    position_columns
        Titles of the x, y and optionally z columns. By default they are recognised.
    activity_column
        Title of a column that is proportional to each cell's activity, such as an intensity.
    image
        The image to read, by its name or number, if the table has several.
    """

    pixel_size_um: Annotated[float, Quantity("Pixel size", "µm", 0, 1e4, True)] | None = None
    slice_spacing_um: Annotated[float, Quantity("Slice spacing", "µm", 0, 1e4, True)] | None = None
    position_columns: tuple[str, ...] = ()
    activity_column: str | None = None
    image: str | None = None


@dataclass(frozen=True)
class CellPositions:
    """`centres_um` is (n, 2) or (n, 3). `relative_activity` has a mean of 1. Both are read-only."""

    centres_um: Floats
    relative_activity: Floats
    row_numbers: NDArray[np.int32]
    summary: PositionsSummary
    warnings: tuple[str, ...]


# The page sends the same file again at each keystroke.
_last_result: dict[tuple[object, ...], CellPositions] = {}


def load_positions(file: File, options: PositionsFormat) -> ProgressGenerator[CellPositions]:
    """Read cell centres and relative activities.

    Parameters
    ----------
    file
        A text table or a workbook with one row per cell.
    options
        Scales and column titles that the table does not state.

    Returns
    -------
    The cells in the table's order. If z is absent or constant, the centres have two coordinates.

    Raises
    ------
    InputError
        Naming the column whose unit has no scale, or the line of an unusable value.
    """
    checksum = file.compute_sha256()
    settings = (getattr(options, name) for name in PositionsFormat.__dataclass_fields__)
    cache_key = (file.name, checksum, *settings)
    if cache_key not in _last_result:
        _last_result.clear()
        positions = yield from _parse_positions(file, checksum, options)
        _last_result.clear()
        _last_result[cache_key] = positions
    return _last_result[cache_key]


def _parse_positions(
    file: File, checksum: str, options: PositionsFormat
) -> ProgressGenerator[CellPositions]:
    reader = NumericColumnReader(file, KNOWN_KEYS)
    axes = find_coordinate_columns(reader.head, options.position_columns)
    activity = find_activity_column(reader.head, options.activity_column)
    # Checked before the long read. Whether z needs a scale depends on its values.
    scales = [_get_scale(file.name, axis, "pixel_size_um", options) for axis in axes[:2]]
    quantities = {
        axis.key: Quantity(axis.title, "", -_MAX_COORDINATE, _MAX_COORDINATE) for axis in axes
    }
    if activity:
        if activity.key in quantities:
            raise InputError(f"{activity.title} is a coordinate column.", "activity_column")
        quantities[activity.key] = Quantity(activity.title, "", 0, 1e30)
    numbers, row_numbers, warnings = yield from _read_cell_rows(reader, quantities, options.image)

    if len(axes) == 3 and np.ptp(numbers[:, 2]) > 0:
        scales.append(_get_scale(file.name, axes[2], "slice_spacing_um", options))
    # Column-major order makes reductions over the cells faster.
    centres_um = np.multiply(numbers[:, : len(scales)], scales, order="F")
    relative_activity = np.ones(len(numbers))
    if activity:
        if not numbers[:, -1].any():
            raise InputError(f"{file.name}: every value of {activity.title} is 0.", "positions")
        relative_activity = numbers[:, -1] / numbers[:, -1].mean()
    for array in (centres_um, relative_activity):
        array.flags.writeable = False
    if options.pixel_size_um and all(axis.unit in UM_PER_UNIT for axis in axes[:2]):
        warnings.append(f"The pixel size is not used: {axes[0].title} states its own unit.")
    warnings += describe_unread_columns(reader.head, axes, activity)
    summary = PositionsSummary(
        name=file.name,
        sha256=checksum,
        titles=reader.head.header,
        position_columns=tuple(axis.title for axis in axes[: len(scales)]),
        um_per_unit=tuple(scales),
        activity_column=activity.title if activity else None,
        extent_um=tuple(float(np.ptp(column)) for column in centres_um.T),
        preview=select_preview(centres_um, relative_activity),
    )
    return CellPositions(centres_um, relative_activity, row_numbers, summary, tuple(warnings))


def _get_scale(file_name: str, axis: Column, field: str, options: PositionsFormat) -> float:
    """Return µm per unit of `axis`: from its title, or else from the option named `field`."""
    scale: float | None = UM_PER_UNIT.get(axis.unit) or getattr(options, field)
    if scale is None:
        problem = "is in pixels" if axis.unit else "states no unit"
        remedy = "the pixel size" if field == "pixel_size_um" else "the slice spacing"
        alternative = "" if axis.unit else ", which is 1 if the column is in µm"
        raise InputError(
            f"{file_name}: column {axis.title} {problem}; give {remedy} in µm{alternative}.", field
        )
    return scale


def _read_cell_rows(
    reader: NumericColumnReader, quantities: dict[str, Quantity], image: str | None
) -> ProgressGenerator[tuple[Floats, NDArray[np.int32], list[str]]]:
    """Return the numbers and line numbers of one image's cells, with warnings about other rows."""
    head = reader.head
    image_key = next((key for key in _IMAGE_KEYS if key in head), None)
    codes = {key: _CategoryCodes() for key in (image_key, _OBJECT_TYPE_KEY) if key and key in head}
    number_blocks, line_blocks = [], []
    for block in reader.read_blocks(quantities, codes.keys()):
        number_blocks.append(block.numbers)
        line_blocks.append(block.line_numbers)
        for column_codes, texts in zip(codes.values(), block.texts, strict=True):
            column_codes.append_texts(texts)
        yield Progress(int(block.line_numbers[-1]) / reader.line_count, "Reading cell positions")
    numbers, line_numbers = np.concatenate(number_blocks), np.concatenate(line_blocks)

    is_selected = np.ones(len(numbers), dtype=bool)
    images = list(codes[image_key].categories) if image_key else []
    if image_key and image in images:
        is_selected = codes[image_key].select_rows(image or "")
    elif image or len(images) > 1:
        listed = f"has the images {', '.join(images):.300}" if images else "has no image column"
        chosen = f"there is no image {image!r}" if image else "choose one"
        raise InputError(f"{head.name} {listed}; {chosen}.", "image")
    warnings = []
    if (types := codes.get(_OBJECT_TYPE_KEY)) and "Cell" in types.categories:
        is_cell = is_selected & types.select_rows("Cell")
        if is_cell.any() and (other_count := int(is_selected.sum() - is_cell.sum())):
            warnings.append(f"Rows whose object type is not Cell are left out: {other_count:,}.")
            is_selected = is_cell
    if is_selected.all():
        return numbers, line_numbers, warnings
    return numbers[is_selected], line_numbers[is_selected], warnings


class _CategoryCodes:
    """A text column of few distinct values, held as one integer per row."""

    def __init__(self) -> None:
        self.categories: dict[str, int] = {}
        self._blocks: list[NDArray[np.int32]] = []

    def append_texts(self, texts: Sequence[str]) -> None:
        for text in dict.fromkeys(texts):
            self.categories.setdefault(text, len(self.categories))
        self._blocks.append(np.fromiter(map(self.categories.get, texts), np.int32, len(texts)))

    def select_rows(self, category: str) -> NDArray[np.bool]:
        """Return the mask of the rows that hold `category`."""
        return np.asarray(np.concatenate(self._blocks) == self.categories[category])
