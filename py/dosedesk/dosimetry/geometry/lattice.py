"""Cells on the sites of a rectangular grid, within a radius of its centre."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import numpy as np

from dosedesk.arrays import Booleans, Codes, Floats, Integers
from dosedesk.dosimetry.geometry.arrangement import CellSet, NeighbourSum
from dosedesk.dosimetry.particles.protocol import ParticleModel
from dosedesk.dosimetry.solvers.cross_dose.convolution import GridConvolution, SymmetricConvolution
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# Beyond this many grid steps, the random part of the activities averages out of a long-range sum.
_RANDOM_SUM_STEPS = 12


class LatticeCells(CellSet):
    """One cell at the centre, and all others whose centres lie within `radius_um`.

    A site's squared distance is `step_um`² times the sum of `axis_weights` times its squared
    indices. It holds a cell if that sum is a multiple of `modulus`. The activities must depend on
    the radius alone, so that a sum over them needs only one orthant of the grid.
    """

    def __init__(
        self, radius_um: float, step_um: float, axis_weights: tuple[int, ...], modulus: int
    ) -> None:
        self.step_um, self._axis_weights, self._modulus = step_um, axis_weights, modulus
        self._max_square = int((radius_um / step_um) ** 2 * (1 + 1e-9))
        squares = self._compute_orthant_squares(self._max_square)
        self._is_orthant_occupied = (squares <= self._max_square) & (squares % modulus == 0)
        mirror = np.ix_(*(abs(np.arange(1 - size, size)) for size in squares.shape))
        self.is_occupied: Booleans = self._is_orthant_occupied[mirror]
        flat_indices = np.arange(squares.size, dtype=np.int32).reshape(squares.shape)
        self._orthant_indices = flat_indices[mirror][self.is_occupied]
        self.squares = squares.ravel()[self._orthant_indices]
        self.activities = np.ones(len(self.squares))

    @property
    def radii_um(self) -> Floats:
        """Each cell's distance from the centre. It is not stored, to save memory."""
        return np.asarray(self.step_um * np.sqrt(self.squares, dtype=np.float64))

    def get_centres_um(self) -> Floats:
        offsets = np.argwhere(self.is_occupied) - np.array(self.is_occupied.shape) // 2
        return np.asarray(offsets * (self.step_um * np.sqrt(self._axis_weights)))

    def average_equivalent_cells(self, values: Floats) -> Floats:
        """Average each row of `values` (rows, cells) over the cells that a symmetry exchanges."""
        shape, weights = self._is_orthant_occupied.shape, self._axis_weights
        # Reflections lead to one site of the orthant, and permutations of like axes to its least.
        sites = np.arange(math.prod(shape)).reshape(shape)
        images = (
            sites.transpose(axes)
            for axes in itertools.permutations(range(len(shape)))
            if tuple(weights[axis] for axis in axes) == weights
        )
        orbits = reduce(np.minimum, images).ravel()[self._orthant_indices]
        counts = np.maximum(np.bincount(orbits), 1)
        return np.array([(np.bincount(orbits, row) / counts)[orbits] for row in values])

    def sum_cross_scores(self, particles: Sequence[ParticleModel]) -> ProgressGenerator[Floats]:
        sums = np.zeros((sum(particle.score_count for particle in particles), self.cell_count))
        row = 0
        for particle in particles:
            rows = sums[row : (row := row + particle.score_count)]
            evaluate = particle.compute_cross_scores
            yield from self._sum_pairs(evaluate, particle.reach_um, self.activities, rows)
        return sums

    def build_neighbour_sum(
        self, particles: Sequence[ParticleModel], rows: Integers, range_factor: float
    ) -> NeighbourSum:
        kernels: list[Floats] = []
        for particle in particles:
            reach_um = particle.reach_um
            if particle.is_long_range:
                reach_um = min(reach_um, range_factor * _RANDOM_SUM_STEPS * self.step_um)
            kernels += self._tabulate_kernels(particle.compute_cross_scores, reach_um)
        return GridConvolution(self.is_occupied, [kernels[row] for row in rows]).convolve_values

    def _sum_pairs(
        self, evaluate: Callable[[Floats], Floats], reach_um: float, weights: Floats, sums: Floats
    ) -> ProgressGenerator[None]:
        """Fill `sums` (scores, cells) with the sum over other cells of `weights` × `evaluate`."""
        if reach_um < self.step_um:
            return
        orthant = np.zeros(self._is_orthant_occupied.shape)
        orthant.ravel()[self._orthant_indices] = weights
        convolution = SymmetricConvolution(orthant)
        for row, kernel in enumerate(self._tabulate_kernels(evaluate, reach_um)):
            span = row / len(sums), (row + 1) / len(sums)
            yield Progress(span[0], "Summing over cells")
            orthant_sums = yield from scale_progress(convolution.convolve_kernel(kernel), *span)
            sums[row] = orthant_sums.ravel()[self._orthant_indices]

    def _tabulate_kernels(
        self, evaluate: Callable[[Floats], Floats], reach_um: float
    ) -> Iterator[Floats]:
        """Yield each score on one orthant of offsets; it is 0 for the cell itself."""
        max_square = min(int((reach_um / self.step_um) ** 2), 4 * self._max_square)
        squares = self._compute_orthant_squares(max_square)
        np.minimum(squares, max_square + 1, out=squares)
        is_used = np.zeros(max_square + 2, dtype=bool)
        is_used[squares] = True
        used = np.flatnonzero(is_used[: -1 : self._modulus])[1:] * self._modulus
        table = np.zeros(max_square + 2)
        for scores in evaluate(self.step_um * np.sqrt(used)):
            table[used] = scores
            yield table[squares]

    def _compute_orthant_squares(self, max_square: int) -> Codes:
        """Compute the squared distance of each site in the orthant that holds `max_square`."""
        lines = (
            weight * np.arange(math.isqrt(max_square // weight) + 1, dtype=np.int32) ** 2
            for weight in self._axis_weights
        )
        return reduce(np.add.outer, lines)
