"""The paper's refinement (its Equation 8): the parameters whose curves lie nearest the scans.

A profile's components are orthonormal, so the distance between two of its curves is the distance
between their scores, plus a constant. Scores are interpolated linearly along each parameter. That
leaves kinks between the grid's cells, where a local search can stall, so every cell is searched
unless a lower bound rules it out.
"""

from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.numerics.levenberg_marquardt import minimise_squares
from dosedesk.numerics.quasi_random import generate_halton_points

MAX_CELLS = 64  # If more are not ruled out, those whose samples fit best.
_SAMPLES_PER_CELL = 16
_DAMPINGS = 10.0 ** np.arange(-8, 5, 3)
_CONVERGENCE_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class ScoreGrid:
    """PCA scores, (*levels, scores), at each combination of the parameters' ascending `levels`."""

    levels: tuple[Floats, ...]
    scores: Floats

    def interpolate_scores(self, values: Floats) -> Floats:
        """Return the scores at one point, or at the grid's nearest edge."""
        indices = np.array(
            [np.interp(v, x, np.arange(x.size)) for v, x in zip(values, self.levels, strict=True)]
        )
        cell = np.minimum(indices.astype(np.int64), self._count_cells() - 1)
        corners = self._get_corner_scores(cell[None])
        return np.asarray(_interpolate_corners(corners, (indices - cell)[None, None])[0, 0])

    def find_nearest_parameters(self, scores: Floats, weights: Floats) -> Floats:
        """Return the parameters that minimise the sum of `weights` × (interpolated − `scores`)²."""
        cells = np.indices(self._count_cells().tolist(), np.int64).reshape(len(self.levels), -1).T
        residuals = (self._get_corner_scores(cells) - scores) * np.sqrt(weights / weights.max())
        kept = _select_cells(residuals)
        fractions, cost = minimise_squares(
            partial(_interpolate_corners, residuals[kept]),
            np.full((kept.size, len(self.levels)), 0.5),
            (0.0, 1.0),
            _DAMPINGS,
            _CONVERGENCE_TOLERANCE,
        )
        indices = (cells[kept] + fractions)[cost.argmin()]
        return np.array(
            [np.interp(p, np.arange(x.size), x) for p, x in zip(indices, self.levels, strict=True)]
        )

    def _count_cells(self) -> Integers:
        return np.array([level.size - 1 for level in self.levels], np.int64)

    def _get_corner_scores(self, cells: Integers) -> Floats:
        """Return the scores (cells, corners, scores) of cells, each given by its lowest corner."""
        nodes = cells[:, None] + _get_corner_offsets(len(self.levels))
        return np.asarray(self.scores[tuple(np.moveaxis(nodes, -1, 0))])


def _select_cells(residuals: Floats) -> Integers:
    """Return the cells that may hold the minimum, from `residuals` (cells, corners, scores).

    A cell's residuals lie in the convex hull of its corners'. So their norm is at least the
    corners' least projection on any unit vector, which is best taken from near the cell's minimum.
    """
    dimensions = residuals.shape[1].bit_length() - 1
    fractions = generate_halton_points(_SAMPLES_PER_CELL, dimensions)
    samples = _interpolate_corners(residuals, fractions[None])
    norms = np.sqrt(np.einsum("ijk,ijk->ij", samples, samples))
    projections = (residuals @ samples.mT).min(axis=1) / np.maximum(norms, 1e-300)
    is_possible = projections.max(axis=1) <= norms.min() * (1 + 1e-9)
    order = norms.min(axis=1).argsort()
    return np.asarray(order[is_possible[order]][:MAX_CELLS])


@cache
def _get_corner_offsets(dimensions: int) -> Integers:
    return np.array(list(product((0, 1), repeat=dimensions)), np.int64)


def _interpolate_corners(corners: Floats, fractions: Floats) -> Floats:
    """Interpolate `corners` (cells, corners, scores) at `fractions` (cells, points, dimensions)."""
    fractions = fractions[..., None, :]
    is_upper = _get_corner_offsets(fractions.shape[-1])
    return np.asarray(np.where(is_upper, fractions, 1 - fractions).prod(axis=-1) @ corners)
