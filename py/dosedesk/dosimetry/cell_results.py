"""The results for individual cells, as a radial profile, a map and a table."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.dose_model import DoseModel
from dosedesk.dosimetry.geometry.arrangement import MapCells
from dosedesk.dosimetry.geometry.lattice import LatticeCells

MAX_MAP_PIXELS = 128
_MAX_SHELL_COUNT = 40


class CellResults(NamedTuple):
    """Expectations for each cell. `survival` is `None` if the model has none."""

    self_dose_gy: Floats
    cross_dose_gy: Floats
    medium_dose_gy: Floats
    unhit_fraction: Floats
    survival: Floats | None

    @staticmethod
    def from_model(model: DoseModel) -> CellResults:
        """Collect the results of a model whose geometry is a `CellSet`."""
        doses = model.target_doses
        own_gy = doses.own.sum(axis=0) * doses.activities
        cross_gy, medium_gy = doses.cross.sum(axis=0), doses.medium.sum(axis=0)
        medium_gy = np.broadcast_to(medium_gy, own_gy.shape)
        survival = model.survival if model.has_survival else None
        return CellResults(own_gy, cross_gy, medium_gy, model.unhit_fractions, survival)

    @property
    def dose_gy(self) -> Floats:
        return self.self_dose_gy + self.cross_dose_gy + self.medium_dose_gy


@dataclass(frozen=True)
class RadialProfile:
    """Means over the cells of concentric shells.

    Attributes
    ----------
    radius_um, cells
        Each shell's mean distance from the centre, and its number of cells.
    self_dose_gy, cross_dose_gy, medium_dose_gy
        The dose from a cell's own decays, from other cells and from the medium.
    unhit_fraction, survival
        The fractions of cells with no alpha hit, and that survive.
    """

    radius_um: Floats
    cells: Floats
    self_dose_gy: Floats
    cross_dose_gy: Floats
    medium_dose_gy: Floats
    unhit_fraction: Floats
    survival: Floats | None


@dataclass(frozen=True)
class DoseMap:
    """Means over the cells of each pixel, in a layer or in the central plane of a volume.

    Attributes
    ----------
    x_um, y_um
        The centres of the columns and of the rows.
    dose_gy, survival
        Row by row, with no value where there is no cell.
    """

    x_um: Floats
    y_um: Floats
    dose_gy: Floats
    survival: Floats | None


def compute_radial_profile(geometry: LatticeCells, results: CellResults) -> RadialProfile:
    """Average `results` in shells that are at least one grid step thick."""
    radii_um = geometry.radii_um
    thickness_um = max(geometry.step_um, float(radii_um.max()) / _MAX_SHELL_COUNT)
    shell_indices = (radii_um / thickness_um + 0.5).astype(np.intp)
    counts = np.bincount(shell_indices).astype(np.float64)
    is_occupied = counts > 0

    def average_shells(values: Floats) -> Floats:
        return np.asarray(np.bincount(shell_indices, values)[is_occupied] / counts[is_occupied])

    return RadialProfile(
        average_shells(radii_um),
        counts[is_occupied],
        average_shells(results.self_dose_gy),
        average_shells(results.cross_dose_gy),
        average_shells(results.medium_dose_gy),
        average_shells(results.unhit_fraction),
        None if results.survival is None else average_shells(results.survival),
    )


def compute_dose_map(
    cells: MapCells, results: CellResults, max_pixels: int = MAX_MAP_PIXELS
) -> DoseMap:
    """Average `results` on at most `max_pixels` square pixels along each axis."""
    offsets_um = np.array(cells.coordinates_um, order="F")
    origin_um = offsets_um.min(axis=0)
    offsets_um -= origin_um
    # Whole multiples of the pixel size keep the same number of lattice sites in every pixel.
    merged_count = math.ceil((float(offsets_um.max()) / cells.pixel_um + 1.001) / max_pixels)
    pixel_um = merged_count * cells.pixel_um
    columns, rows = (offsets_um / pixel_um + 1e-6).astype(np.intp).T
    width, height = int(columns.max()) + 1, int(rows.max()) + 1
    pixel_indices = rows * width + columns
    counts = np.bincount(pixel_indices, minlength=width * height)

    def average_pixels(values: Floats) -> Floats:
        sums = np.bincount(pixel_indices, values[cells.indices], len(counts))
        return np.asarray(sums / np.where(counts, counts, np.nan))

    # The axes pass through the mean position of the cells within their pixels.
    mean_indices = np.array([columns.mean(), rows.mean()])
    start_um = origin_um + offsets_um.mean(axis=0) - pixel_um * mean_indices
    return DoseMap(
        start_um[0] + pixel_um * np.arange(width),
        start_um[1] + pixel_um * np.arange(height),
        average_pixels(results.dose_gy),
        None if results.survival is None else average_pixels(results.survival),
    )
