"""From the scores at the mean activity to populations whose cells' activities are random."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.geometry.arrangement import CellSet, NeighbourSum, RepresentativeCell
from dosedesk.dosimetry.geometry.lattice import LatticeCells
from dosedesk.dosimetry.geometry.uptake import Uptake
from dosedesk.dosimetry.response.population import Contributions, IndependentPopulation
from dosedesk.dosimetry.solvers.scores import ELECTRON_DOSE, Scores
from dosedesk.operation import Progress, ProgressGenerator

# At measured positions, the labellings of a batch share the search for pairs.
_LATTICE_CELLS_PER_BATCH, _CELLS_PER_BATCH = 50_000, 250_000
_MAX_BATCH_SIZE = 128
# For few cells, a matrix of all pairs is faster than any sum that exploits their arrangement.
_MAX_MATRIX_CELLS = 400
# Shells whose distances differ by less than this fraction are merged.
_SHELL_RESOLUTION = 0.02


class LabellingSampler:
    """Samples the score `rows` of a `CellSet`. The first row must be the electron dose."""

    def __init__(self, geometry: CellSet, uptake: Uptake, scores: Scores, rows: Integers) -> None:
        self.geometry, self._uptake, self._rows = geometry, uptake, rows
        self._particles, self._own = scores.particles, scores.own[rows]
        self._medium = [scores.medium[row] for row in rows]
        self._factor = uptake.compute_activity_factor(geometry.activities)
        self._has_cross = scores.cross.any(axis=1)[rows]
        self._cross = scores.cross
        self._sum_cross: NeighbourSum | None = None
        self.is_random, self.cell_count, self.batch_size = uptake.is_random, geometry.cell_count, 1
        if uptake.is_random:
            # Labellings sum their own cross scores, apart from those of distant electrons.
            self._cross = scores.cross[: int(self._has_cross[0])].copy()
            self._generator = np.random.default_rng(uptake.seed)
            is_lattice = isinstance(geometry, LatticeCells)
            batch_cells = _LATTICE_CELLS_PER_BATCH if is_lattice else _CELLS_PER_BATCH
            self.batch_size = min(max(batch_cells // self.cell_count, 1), _MAX_BATCH_SIZE)

    def sample_batch(self) -> ProgressGenerator[list[Floats]]:
        """Sample the scores (`batch_size`, cells) of each row for the next labellings."""
        yield Progress(0.0, "Sampling labellings")
        activities = np.tile(self._factor * self.geometry.activities, (self.batch_size, 1))
        cross_rows: Iterator[Floats] = iter(())
        if self.is_random:
            shape = self.batch_size, int(np.count_nonzero(activities[0] > 0))
            factors = self._uptake.sample_activities(self._generator, *shape)
            activities[activities > 0] *= factors.ravel()
            del factors
            if self._has_cross.any():
                self._sum_cross = self._sum_cross or (yield from self._build_cross_sum())
                cross_rows = iter((yield from self._sum_cross(activities)))
        else:
            activities *= self._uptake.labelled_fraction
            factor = self._factor * self._uptake.labelled_fraction
            cross_rows = (factor * self._cross[row, None] for row in self._rows[self._has_cross])
        totals = []
        for has_cross, own, medium in zip(self._has_cross, self._own, self._medium, strict=True):
            total = next(cross_rows) if has_cross else np.zeros(activities.shape)
            total += own * activities
            total += medium
            totals.append(total)
        return totals

    def _build_cross_sum(self) -> ProgressGenerator[NeighbourSum]:
        """Build the sum over other cells: near ones as sampled, and distant ones at their mean."""
        # In a layer, the SD of the dose from beyond a radius falls as the inverse of that radius.
        range_factor = max(self._uptake.coefficient_of_variation / 2, 1.0)
        rows = self._rows[self._has_cross]
        sum_near = self.geometry.build_neighbour_sum(self._particles, rows, range_factor)
        if self.cell_count <= _MAX_MATRIX_CELLS:
            sum_near = partial(_multiply_matrices, (yield from sum_near(np.eye(self.cell_count))))
        if not self._has_cross[0]:
            return sum_near
        near_gy = (yield from sum_near(self.geometry.activities[None]))[0, 0]
        distant_gy = np.maximum(self._cross[ELECTRON_DOSE] - near_gy, 0.0)
        distant_gy *= self._factor * self._uptake.labelled_fraction

        def sum_cross(activities: Floats) -> ProgressGenerator[Floats]:
            sums = yield from sum_near(activities)
            sums[0] += distant_gy
            return sums

        return sum_cross


def _multiply_matrices(matrices: Floats, activities: Floats) -> ProgressGenerator[Floats]:
    yield Progress(0.0, "Sampling labellings")
    return np.asarray(activities @ matrices)


def build_independent_populations(
    geometry: RepresentativeCell, uptake: Uptake, scores: Scores, rows: Integers
) -> list[IndependentPopulation]:
    """Build a population for each of `rows`, with that score as its lethal events."""
    factor = uptake.compute_activity_factor(geometry.activities)
    activities, probabilities = uptake.compute_quadrature()
    fixed = scores.medium
    neighbour_scores, neighbour_counts = np.zeros((len(fixed), 0)), np.zeros(0)
    if uptake.is_random:
        neighbour_scores, neighbour_counts = _merge_shells(geometry, scores)
        neighbour_scores *= factor
    else:
        fixed = fixed + factor * uptake.labelled_fraction * scores.cross
    states = (factor * scores.own[..., None] * activities + fixed[..., None]).reshape(
        len(fixed), -1
    )
    weights = np.outer(scores.weights, probabilities).ravel()
    return [
        IndependentPopulation(
            Contributions(states[row], states[ELECTRON_DOSE], weights),
            Contributions(neighbour_scores[row], neighbour_scores[ELECTRON_DOSE], neighbour_counts),
            uptake,
            geometry.cell_count or 1.0,
        )
        for row in rows
    ]


def _merge_shells(geometry: RepresentativeCell, scores: Scores) -> tuple[Floats, Floats]:
    """Return the mean scores (rows, shells) of a neighbour in each merged shell, and the counts."""
    distances_um, counts = geometry.get_shells(max(one.reach_um for one in scores.particles))
    shell_scores = np.vstack([one.compute_cross_scores(distances_um) for one in scores.particles])
    if not counts.size:
        return shell_scores, counts
    # Shells without alphas stay apart, since they decide whether a cell can escape every hit.
    has_alphas = shell_scores[ELECTRON_DOSE + 1] > 0
    resolution = np.where(has_alphas, _SHELL_RESOLUTION, 10 * _SHELL_RESOLUTION)
    keys = 2 * np.floor(np.log(distances_um) / resolution) + has_alphas
    starts = np.flatnonzero(np.diff(keys, prepend=math.nan) != 0)
    merged_counts = np.add.reduceat(counts, starts)
    return np.add.reduceat(shell_scores * counts, starts, axis=1) / merged_counts, merged_counts
