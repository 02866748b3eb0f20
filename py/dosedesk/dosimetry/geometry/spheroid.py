"""A ball of round cells on a cubic lattice, with medium around it."""

import math
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.arrangement import MAX_CELLS, MapCells
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.lattice import LatticeCells
from dosedesk.dosimetry.geometry.source_regions import PACKING
from dosedesk.dosimetry.particles.protocol import ParticleModel
from dosedesk.operation import Progress, ProgressGenerator

_RADII_PER_STEP = 256


class RadialUptake(NamedTuple):
    """The relative uptake against position in a spheroid: the product of these factors.

    Attributes
    ----------
    penetration_um
        The depth below the surface beyond which there is no uptake.
    uptake_length_um
        The depth over which uptake falls by a factor of e.
    cold_core_radius_um
        The radius within which there is no uptake.
    table
        Ascending radii in µm and the uptake at each; linear between them, constant beyond.
    """

    penetration_um: float = math.inf
    uptake_length_um: float = math.inf
    cold_core_radius_um: float = 0.0
    table: tuple[Floats, Floats] | None = None

    def compute_activities(self, radii_um: Floats, spheroid_radius_um: float) -> Floats:
        """Compute the activity at `radii_um`, with a mean of 1 over the cells that it reaches."""
        min_radius_um = max(spheroid_radius_um - self.penetration_um, self.cold_core_radius_um)
        activities = np.exp((radii_um - radii_um.max()) / self.uptake_length_um)
        activities *= radii_um >= min_radius_um * (1 - 1e-9)
        if self.table:
            activities *= np.interp(radii_um, *self.table)
        reached_count = np.count_nonzero(activities)
        return activities * (reached_count / activities.sum()) if reached_count else activities


class SpheroidLattice(LatticeCells):
    """The medium starts at the smallest sphere that encloses every cell.

    Cells touch, unless `packing_fraction` is below that of their lattice.
    """

    def __init__(
        self, radius_um: float, cell: Cell, packing_fraction: float | None, uptake: RadialUptake
    ) -> None:
        if not cell.is_round:
            raise InputError("The geometry spheroid requires round cells.", "cell_axes_um")
        if (packing_fraction or 0) > round(PACKING[cell.lattice], 4):
            raise InputError(
                f"Packing fraction is {packing_fraction:g}; it must be at most "
                f"{PACKING['simple-cubic']:.4f}, or {PACKING['face-centred-cubic']:.4f} on the "
                "face-centred lattice.",
                "packing_fraction",
            )
        packing_fraction = min(packing_fraction or 1, PACKING[cell.lattice])
        cell_radius_um = cell.membrane_axes_um[0]
        max_radius_um = cell_radius_um * math.cbrt(MAX_CELLS / packing_fraction)
        if radius_um > max_radius_um:
            raise InputError(
                f"Spheroid radius is {radius_um:g} µm; it must be at most "
                f"{math.floor(max_radius_um)} µm, which holds {MAX_CELLS:,} of these cells.",
                "spheroid_radius_um",
            )
        # The face-centred lattice fills alternate sites of a finer grid.
        modulus = 1 if cell.lattice == "simple-cubic" else 2
        step_um = math.cbrt(cell.volume_um3 / (packing_fraction * modulus))
        super().__init__(radius_um, step_um, (1, 1, 1), modulus)
        self.activities = uptake.compute_activities(self.radii_um, radius_um)
        self.spacing_um = step_um * math.sqrt(modulus)
        self.boundary_um = step_um * math.sqrt(self.squares.max()) + cell_radius_um

    def compute_medium_scores(self, particle: ParticleModel) -> ProgressGenerator[Floats]:
        radii_um = self.step_um * np.sqrt(np.arange(self.squares.max() + 1))
        blocks = []
        for first in range(0, len(radii_um), _RADII_PER_STEP):
            yield Progress(first / len(radii_um), "Summing over the medium")
            block_um = radii_um[first : first + _RADII_PER_STEP]
            blocks.append(particle.compute_exterior_scores(block_um, self.boundary_um))
        scores: Floats = np.hstack(blocks).take(self.squares, axis=1)
        return scores

    def select_map_cells(self) -> MapCells:
        half_width = len(self.is_occupied) // 2
        offsets = np.argwhere(self.is_occupied[half_width])[:, ::-1] - half_width
        first = np.count_nonzero(self.is_occupied[:half_width])
        indices = np.arange(first, first + len(offsets), dtype=np.int64)
        return MapCells(indices, self.step_um * offsets, self.step_um * self._modulus)
