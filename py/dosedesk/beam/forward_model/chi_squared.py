"""χ² as a function of the beam parameters in the unit cube, and the estimates that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.numerics.importance_sampling import Posterior
from dosedesk.numerics.levenberg_marquardt import minimise_squares
from dosedesk.numerics.polynomial_basis import PolynomialBasis
from dosedesk.numerics.quasi_random import generate_halton_points

_INITIAL_SAMPLE_COUNT = 256
_BATCH_SIZE = 1024  # Small enough for the temporary arrays to stay in the cache.
_DAMPINGS = 10.0 ** np.arange(-2, 7)
_CONVERGENCE_TOLERANCE = 1e-4

# A parameter is undetermined if its error exceeds this fraction of its prior standard deviation.
UNDETERMINED_SD_RATIO = 0.7


@dataclass(frozen=True)
class ChiSquaredFunction:
    """χ² = |target − basis(point) @ design|² + offset, where `design` is (terms, dimensions)."""

    basis: PolynomialBasis
    design: Floats
    target: Floats
    offset: float

    @staticmethod
    def from_gram_matrix(
        basis: PolynomialBasis, gram: Floats, reference: Floats
    ) -> ChiSquaredFunction:
        """Reduce a whitened least-squares problem to at most one dimension per term.

        Parameters
        ----------
        gram
            (terms + 1, terms + 1): the inner products of the terms' curves and, last, a residual.
        reference
            (terms,): the value of `basis` at which that residual was computed.
        """
        eigenvalues, eigenvectors = np.linalg.eigh(gram[:-1, :-1])
        is_nonzero = eigenvalues > 1e-12 * max(eigenvalues[-1], 1.0)
        norms, eigenvectors = np.sqrt(eigenvalues[is_nonzero]), eigenvectors[:, is_nonzero]
        design, projection = eigenvectors * norms, gram[-1, :-1] @ eigenvectors / norms
        offset = max(float(gram[-1, -1] - projection @ projection), 0.0)
        return ChiSquaredFunction(basis, design, projection + reference @ design, offset)

    def __call__(self, points: Floats) -> Floats:
        """Return χ² (n,) at `points` (n, parameters)."""
        starts = range(0, len(points), _BATCH_SIZE)
        batches = (self._compute_residuals(points[i : i + _BATCH_SIZE]) for i in starts)
        return np.concatenate([np.einsum("ij,ij->j", each, each) for each in batches]) + self.offset

    def evaluate_point(self, point: Floats) -> float:
        return float(self(point[None])[0])

    def scale_variance(self, factor: float) -> ChiSquaredFunction:
        """Return χ² for variances that are `factor` times larger."""
        scale = np.sqrt(factor)
        return ChiSquaredFunction(
            self.basis, self.design / scale, self.target / scale, self.offset / factor
        )

    def find_minimum(
        self,
        start: Floats | None = None,
        held: Mapping[int, float] | None = None,
        reach: tuple[Floats | float, Floats | float] = (0.0, 0.0),
    ) -> Floats:
        """Return the minimiser in the unit cube.

        Parameters
        ----------
        start
            (parameters,). By default, the best of a set of points that fill the cube.
        held
            The fixed coordinate of some axes.
        reach
            How far the search extends below 0 and above 1, on each axis.
        """
        count = self.basis.knees.size
        low, high = np.zeros(count) - reach[0], np.ones(count) + reach[1]
        for axis, value in (held or {}).items():
            low[axis] = high[axis] = value
        if start is None:
            samples = generate_halton_points(_INITIAL_SAMPLE_COUNT, count)
            start = samples[self(samples).argmin()]
        points, _ = minimise_squares(
            lambda batch: self._compute_residuals(batch[0]).T[None],
            start[None],
            (low, high),
            _DAMPINGS,
            _CONVERGENCE_TOLERANCE,
        )
        return np.asarray(points[0])

    def estimate_point(self, posterior: Posterior, undetermined_axes: Sequence[int]) -> Floats:
        """Return the best fit with `undetermined_axes` at their posterior means, not at a mode."""
        mean = posterior.mean
        return self.find_minimum(mean, {axis: float(mean[axis]) for axis in undetermined_axes})

    def _compute_residuals(self, points: Floats) -> Floats:
        """Return predicted − target: (dimensions, points)."""
        residuals: Floats = self.design.T @ self.basis(points).T
        residuals -= self.target[:, None]
        return residuals


def find_broad_axes(posterior: Posterior) -> list[int]:
    """Return the axes on which `posterior` is hardly narrower than the uniform prior."""
    return np.flatnonzero(posterior.sd * np.sqrt(12) > UNDETERMINED_SD_RATIO).tolist()


def widen_intervals(intervals: Floats, values: Floats | float, widening: float) -> Floats:
    """Scale `intervals` (..., 2) about their midpoints, to contain `values` and lie in [0, 1]."""
    midpoints, half_widths = intervals.mean(axis=-1), widening * np.ptp(intervals, axis=-1) / 2
    ends = np.minimum(midpoints - half_widths, values), np.maximum(midpoints + half_widths, values)
    return np.asarray(np.clip(np.stack(ends, axis=-1), 0, 1))
