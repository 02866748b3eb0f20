"""A 3-D dose in its file's own coordinates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.settings import Direction
from dosedesk.checks import InputError

MAX_VOXELS = 100_000_000
MAX_VOXELS_PER_AXIS = 100_000

# Of any real type, so that a file's single precision is not copied to double.
type Voxels = np.ndarray[tuple[Any, ...], np.dtype[Any]]


@dataclass(frozen=True)
class DoseGrid:
    """Arrays indexed (x, y, z), between ascending `edges_mm`.

    Attributes
    ----------
    dose_sd, relative_sd
        The standard deviation of each dose, absolute or as a fraction. At most one is given.
    default_direction
        The beam's direction in most files of this format.
    origin
        `surface` if the coordinates normally start where the beam axis enters the water, `axis` if
        they start somewhere on that axis, and `arbitrary` if the file has none of its own.
    histories, per_history_factor, notes
        As in `Scan`.
    """

    dose: Voxels
    edges_mm: Sequence[Floats]
    dose_sd: Voxels | None = None
    relative_sd: Voxels | None = None
    default_direction: Direction = "+z"
    origin: Literal["surface", "axis", "arbitrary"] = "arbitrary"
    histories: float | None = None
    per_history_factor: float | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def compute_centres_mm(self, axis: int) -> Floats:
        edges_mm = self.edges_mm[axis]
        return (edges_mm[1:] + edges_mm[:-1]) / 2


def count_voxels(file_name: str, shape: Sequence[int]) -> int:
    """Return the number of voxels. Raises beyond the limits, before anything is allocated."""
    count = math.prod(shape)
    if min(shape) < 1 or count > MAX_VOXELS or max(shape) > MAX_VOXELS_PER_AXIS:
        raise InputError(
            f"{file_name} has {' × '.join(map(str, shape)):.60} voxels; from 1 to {MAX_VOXELS:,} "
            f"are read, and up to {MAX_VOXELS_PER_AXIS:,} along an axis."
        )
    return count


def compute_centred_edges_mm(shape: Sequence[int], sizes_mm: Sequence[float]) -> list[Floats]:
    """Return the edges of a uniform grid whose centre is the origin."""
    return [
        size_mm * (np.arange(count + 1) - count / 2)
        for count, size_mm in zip(shape, sizes_mm, strict=True)
    ]


def reshape_x_fastest(values: Voxels, shape: Sequence[int]) -> Voxels:
    """Return a view, indexed (x, y, z), of flat `values` in which x varies fastest."""
    return values.reshape(shape, order="F")


def align_with_axes(
    voxels: Voxels, directions: Floats, distances_mm: Sequence[Floats], origin_mm: Sequence[float]
) -> tuple[Voxels, list[Floats]]:
    """Reorder an image so that its indices ascend along x, y and z.

    Parameters
    ----------
    directions
        (3, 3). Row i is the unit vector along index i of `voxels`.
    distances_mm
        For each index, the voxel edges as distances from `origin_mm` along its direction.

    Returns
    -------
    A view of `voxels`, and its edges in x, y and z.
    """
    axes = abs(directions).argmax(axis=1).tolist()
    if abs(directions).max(axis=1).min() < 0.9999 or len(set(axes)) < 3:
        raise InputError("Its grid is oblique to the x, y and z axes; export an aligned one.")
    edges_mm = {}
    for index, axis in enumerate(axes):
        edges_mm[axis] = origin_mm[axis] + np.sign(directions[index, axis]) * distances_mm[index]
        if edges_mm[axis][0] > edges_mm[axis][-1]:
            voxels, edges_mm[axis] = np.flip(voxels, index), edges_mm[axis][::-1]
    return np.moveaxis(voxels, range(3), axes), [edges_mm[axis] for axis in range(3)]
