"""Cells at measured positions, each with its own relative activity."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dosedesk.arrays import Floats, Integers
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.arrangement import CellSet, MapCells, NeighbourSum
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.particles.protocol import ParticleModel
from dosedesk.dosimetry.solvers.cross_dose.cell_list import CellList
from dosedesk.dosimetry.solvers.cross_dose.close_pairs import find_close_pair
from dosedesk.dosimetry.solvers.cross_dose.particle_mesh import find_min_mesh_step_um, sum_on_mesh
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

MAX_PAIRS = 2e10
# Within this extent, single precision resolves distances to 0.02 µm.
MAX_EXTENT_UM = 300_000

_TABLE_BINS, _TABLE_NODES = 1 << 14, 384
# Long-range scores are summed pair by pair within this many mesh steps and cell radii, at least.
_NEAR_MESH_STEPS, _NEAR_CELL_RADII = 4, 12
# With random uptake, that radius grows to hold this many cells, within these two limits.
_RANDOM_NEIGHBOURS, _MAX_RANDOM_PAIRS, _MAX_RANDOM_RADIUS_UM = 130, 2e7, 1000.0


class MeasuredPositions(CellSet):
    """Cells without medium, at `centres_um` (cells, 2 or 3). Two coordinates give a monolayer.

    `activities` have a mean of 1. `row_numbers` identify the cells in messages.

    Raises
    ------
    InputError
        If the extent is too large, or flat cells are not in one layer. `sum_cross_scores` raises it
        if two nuclei overlap.
    """

    def __init__(
        self, centres_um: Floats, activities: Floats, row_numbers: NDArray[np.int32], cell: Cell
    ) -> None:
        self._centres_um, self.activities, self.row_numbers = centres_um, activities, row_numbers
        self._cell_radius_um = max(cell.membrane_axes_um)
        is_layer = centres_um.shape[1] == 2 or not np.ptp(centres_um[:, 2])
        self._points_um = centres_um[:, :2] if is_layer else centres_um
        if (extent_um := float(np.ptp(centres_um, axis=0).max())) > MAX_EXTENT_UM:
            raise InputError(
                f"The positions span {extent_um / 1000:.4g} mm; the limit is "
                f"{MAX_EXTENT_UM // 1000} mm. Check the unit of the coordinates.",
                "positions",
            )
        if not (is_layer or cell.is_round):
            message = "The positions have several z values, so the cells must be round."
            raise InputError(message, "cell_axes_um")
        # Elongated nuclei have unknown orientations, so only their narrowest approach is certain.
        self._min_distance_um = 2 * min(cell.nucleus_axes_um[:2])

    def _check_overlap(self) -> ProgressGenerator[None]:
        pair = yield from find_close_pair(self._points_um, self._min_distance_um * (1 - 1e-9))
        if pair:
            first, second = sorted(self.row_numbers[list(pair)].tolist())
            distance_um = math.dist(*self._centres_um[list(pair)])
            raise InputError(
                f"The nuclei of rows {first} and {second} overlap: their centres are "
                f"{distance_um:.3g} µm apart, less than the nucleus's diameter of "
                f"{self._min_distance_um:g} µm. Check the unit of the coordinates, remove "
                "duplicate detections, or give a smaller nucleus radius.",
                "positions",
            )

    def get_centres_um(self) -> Floats:
        return self._centres_um

    def sum_cross_scores(self, particles: Sequence[ParticleModel]) -> ProgressGenerator[Floats]:
        """Sum near pairs one by one, and the smooth remainder of a long range on a mesh."""
        yield from self._check_overlap()
        cell_list = self._build_cell_list(particles)
        yield Progress(0.0, "Summing over cells")
        near_um = cell_list.radius_um
        table = self._tabulate_scores(particles, near_um)
        distant = [particle for particle in particles if particle.reach_um > near_um]
        first_rows = np.cumsum([0, *(particle.score_count for particle in particles)])
        rows = [int(first_rows[particles.index(particle)]) for particle in distant]
        kernels = [partial(_evaluate_smooth_part, particle, near_um) for particle in distant]
        distances_um = _get_bin_centres_um(near_um)
        for row, evaluate in zip(rows, kernels, strict=True):
            table[row] -= evaluate(distances_um) * (distances_um > self._min_distance_um / 2)
        yield Progress(0.0, "Summing over cells")
        near_sums = cell_list.sum_pairs(table, self.activities[None])
        sums = (yield from scale_progress(near_sums, 0, 0.9))[:, 0]
        for row, evaluate, particle in zip(rows, kernels, distant, strict=True):
            min_step_um = find_min_mesh_step_um(self._points_um, particle.reach_um)
            step_um = max(min_step_um, near_um / (2 * _NEAR_MESH_STEPS))
            steps = sum_on_mesh(
                self._points_um, self.activities, evaluate, particle.reach_um, step_um
            )
            sums[row] += yield from scale_progress(steps, 0.9, 1)
        return np.maximum(sums, 0.0, out=sums)

    def build_neighbour_sum(
        self, particles: Sequence[ParticleModel], rows: Integers, range_factor: float
    ) -> NeighbourSum:
        cell_list = self._build_cell_list(particles)
        neighbour_count = _RANDOM_NEIGHBOURS * range_factor ** self._points_um.shape[1]
        pair_count = min(neighbour_count * self.cell_count, _MAX_RANDOM_PAIRS)
        end_um = min(max(particle.reach_um for particle in particles), _MAX_RANDOM_RADIUS_UM)
        while cell_list.radius_um < end_um and cell_list.count_candidates() < pair_count:
            cell_list = CellList(self._points_um, 1.3 * cell_list.radius_um)
        return partial(
            cell_list.sum_pairs, self._tabulate_scores(particles, cell_list.radius_um)[rows]
        )

    def compute_medium_scores(self, particle: ParticleModel) -> ProgressGenerator[Floats]:
        yield from ()
        return np.zeros((particle.score_count, 1))

    def select_map_cells(self) -> MapCells:
        pixel_um = 3 * self._cell_radius_um
        indices = np.arange(self.cell_count, dtype=np.int64)
        if self._points_um.shape[1] == 3:
            heights_um = self._points_um[:, 2]
            median_um = np.partition(heights_um, self.cell_count // 2)[self.cell_count // 2]
            indices = indices[abs(heights_um - median_um) <= pixel_um / 2]
        return MapCells(indices, self._points_um[indices, :2], pixel_um)

    def _build_cell_list(self, particles: Sequence[ParticleModel]) -> CellList:
        near_um = 2 * self._min_distance_um
        for particle in particles:
            limit_um = math.inf
            if particle.is_long_range and particle.reach_um:
                mesh_step_um = find_min_mesh_step_um(self._points_um, particle.reach_um)
                limit_um = max(
                    _NEAR_MESH_STEPS * mesh_step_um, _NEAR_CELL_RADII * self._cell_radius_um
                )
            near_um = max(near_um, min(particle.reach_um, limit_um))
        cell_list = CellList(self._points_um, near_um)
        if (pair_count := cell_list.count_candidates()) > MAX_PAIRS:
            raise InputError(
                f"The positions have about {pair_count:.1e} pairs of cells within "
                f"{near_um:.0f} µm; the limit is {MAX_PAIRS:.0e}. Divide the table into regions.",
                "positions",
            )
        return cell_list

    def _tabulate_scores(self, particles: Sequence[ParticleModel], near_um: float) -> Floats:
        """Tabulate every score (scores, bins); it is 0 where only the cell itself can be."""
        distances_um = _get_bin_centres_um(near_um)
        rows = []
        for particle in particles:
            end_um = max(min(particle.reach_um, near_um), 1.01 * self._min_distance_um)
            nodes_um = np.geomspace(self._min_distance_um, end_um, _TABLE_NODES)
            for scores in particle.compute_cross_scores(nodes_um):
                flattened = np.interp(distances_um, nodes_um, scores * nodes_um**2, right=0)
                rows.append(flattened / distances_um**2)
        return np.array(rows) * (distances_um > self._min_distance_um / 2)


def _get_bin_centres_um(near_um: float) -> Floats:
    return (np.arange(_TABLE_BINS) + 0.5) * (near_um / _TABLE_BINS)


def _evaluate_smooth_part(particle: ParticleModel, near_um: float, distances_um: Floats) -> Floats:
    """Evaluate the dose beyond `near_um`, continued inwards by a parabola of the same slope."""
    inner, edge, outer = particle.compute_cross_scores(near_um * np.array([0.9, 1, 1.1]))[0]
    slope = (outer - inner) / 0.2
    values = edge + slope / 2 * ((distances_um / near_um) ** 2 - 1)
    is_far = distances_um > near_um
    values[is_far] = particle.compute_cross_scores(distances_um[is_far])[0]
    return np.asarray(values)
