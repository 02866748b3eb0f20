"""The posterior over the unit cube, by adaptive importance sampling.

The points are fixed, not random, so the result is the same on every computer and changes smoothly
with the scans. They are drawn in logits, where the cube has no boundary to waste them on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.numerics.quasi_random import generate_halton_points

_INITIAL_SAMPLE_COUNT = 768
_SAMPLE_COUNT = 4096
_MAX_ROUNDS = 40
_MIN_EFFECTIVE_FRACTION = 0.07
_POWERS = 0.5 ** np.arange(40.0)
# Arithmetic on subnormal numbers is slow, so negligible weights are kept above them.
_MIN_LOG_WEIGHT = -200.0
_LOGISTIC_SD = np.pi / np.sqrt(3)
_PROPOSAL_INFLATION = 1.25
_LEVELS = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class Posterior:
    """Weighted points: `points` is (n, parameters), and `weights` sum to 1."""

    points: Floats
    weights: Floats
    cost: Floats

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.weights @ self.points)

    @cached_property
    def covariance(self) -> Floats:
        return _compute_moments(self.points, self.weights)[1]

    @cached_property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def best(self) -> Floats:
        return np.asarray(self.points[self.cost.argmin()])

    def compute_interval95(self, axis: int) -> tuple[float, float]:
        """Return the shortest 95% interval, extended to a boundary that it nearly touches."""
        order = self.points[:, axis].argsort()
        weights = self.weights[order]
        quantiles = np.interp(_LEVELS, weights.cumsum() - weights / 2, self.points[order, axis])
        starts, ends = quantiles[:11], quantiles[-11:]
        first = int((ends - starts)[1:-1].argmin()) + 1
        low, high = float(starts[first]), float(ends[first])
        # Beside a boundary, excluding less than 2.5% is no evidence against the boundary.
        boundary_margin = 0.1 * (high - low)
        return 0.0 if low < boundary_margin else low, 1.0 if high > 1 - boundary_margin else high

    def draw_points(self, count: int) -> Floats:
        """Return `count` points of equal weight."""
        levels = (np.arange(count) + 0.5) / count
        return np.asarray(self.points[np.searchsorted(self.weights.cumsum(), levels)])


def sample_posterior(cost: Callable[[Floats], Floats], dimensions: int) -> Posterior:
    """Sample for a uniform prior. `cost` is χ², from points (n, dimensions) to (n,)."""
    centre, cholesky_factor = np.zeros(dimensions), np.eye(dimensions)
    converged_round_count = 0
    for _ in range(_MAX_ROUNDS):
        logits, _, _, log_weights = _sample_proposal(
            cost, centre, cholesky_factor, _INITIAL_SAMPLE_COUNT
        )
        weights, power = _temper_weights(log_weights)
        centre, covariance = _compute_moments(logits, weights)
        converged_round_count += power > 0.3
        inflation = _PROPOSAL_INFLATION if converged_round_count else 1.0
        cholesky_factor = np.linalg.cholesky(
            covariance + 0.01 * cholesky_factor @ cholesky_factor.T
        ) * (inflation / _LOGISTIC_SD)
        if converged_round_count == 3:
            break
    _, points, costs, log_weights = _sample_proposal(cost, centre, cholesky_factor, _SAMPLE_COUNT)
    weights = np.exp(np.maximum(log_weights, _MIN_LOG_WEIGHT))
    return Posterior(points, weights / weights.sum(), costs)


def _sample_proposal(
    cost: Callable[[Floats], Floats], centre: Floats, cholesky_factor: Floats, count: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the logits and points (count, dimensions), their costs and their log weights."""
    standard_logits, density = _generate_logistic_points(count, centre.size)
    logits = (cholesky_factor @ standard_logits + centre[:, None]).clip(-30, 30)
    points = 1 / (1 + np.exp(-logits))
    costs = cost(points.T)
    log_weights = np.log((points * (1 - points)).prod(axis=0) / density) - costs / 2
    return logits.T, points.T, costs, log_weights - log_weights.max()


@cache
def _generate_logistic_points(count: int, dimensions: int) -> tuple[Floats, Floats]:
    """Return standard logistic points (dimensions, count), and the density at each."""
    uniform = np.ascontiguousarray(generate_halton_points(count, dimensions).T)
    return np.log(uniform / (1 - uniform)), (uniform * (1 - uniform)).prod(axis=0)


def _temper_weights(log_weights: Floats) -> tuple[Floats, float]:
    """Raise the weights to the highest power, up to 1, that keeps enough effective samples."""
    for power in _POWERS:
        weights = np.exp(np.maximum(power * log_weights, _MIN_LOG_WEIGHT))
        total = weights.sum()
        if weights @ weights * _MIN_EFFECTIVE_FRACTION * weights.size < total**2:
            break
    return weights / total, float(power)


def _compute_moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    mean = weights @ points
    centred = points - mean
    return mean, (centred.T * weights) @ centred
