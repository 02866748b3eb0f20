"""The distribution of specific energy over cells of continuously distributed sizes.

It is computed for a few sizes. Adding those directly would give one false peak for each, so their
quantiles are interpolated to many sizes in between.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.numerics.interpolation import build_pchip

_INTERPOLATED_SIZE_COUNT = 401
_PROBABILITIES = np.sin(np.linspace(2e-4, np.pi / 2 - 2e-4, 384)) ** 2


class CumulativeDistribution(NamedTuple):
    """The mass up to each of the ascending `z_gy`; linear between them, and not normalised."""

    z_gy: Floats
    mass: Floats

    @property
    def total(self) -> float:
        return float(self.mass[-1])

    def compute_quantiles(self, probabilities: Floats) -> Floats:
        """Compute the z in Gy below which each of `probabilities` of the total mass lies."""
        return np.asarray(np.interp(self.total * probabilities, self.mass, self.z_gy))

    def compute_density(self, edges_gy: Floats) -> Floats:
        """Compute the mean mass per Gy between consecutive `edges_gy`."""
        return np.diff(np.interp(edges_gy, self.z_gy, self.mass)) / np.diff(edges_gy)


def mix_sizes(
    distributions: Sequence[CumulativeDistribution], scores: Floats, weights: Floats
) -> CumulativeDistribution:
    """Mix the distributions of the sizes with these normal `scores` and quadrature `weights`."""
    if len(distributions) == 1:
        return distributions[0]
    totals = np.array([distribution.total for distribution in distributions])
    # Alphas may not reach the nucleus of the largest cells.
    is_hit = totals > 0
    quantiles_gy = np.array(
        [one.compute_quantiles(_PROBABILITIES) for one in distributions if one.total > 0]
    )
    fine_scores = np.linspace(scores[0], scores[is_hit][-1], _INTERPOLATED_SIZE_COUNT)

    def interpolate_logarithm(values: Floats) -> Floats:
        return np.exp(build_pchip(scores[is_hit], np.log(values))(fine_scores))

    fine_quantiles_gy = np.sort(interpolate_logarithm(quantiles_gy.T).T)
    fine_weights = np.exp(-(fine_scores**2) / 2) * interpolate_logarithm(totals[is_hit])
    fine_weights *= weights @ totals / fine_weights.sum()
    max_gy = float(fine_quantiles_gy.max())
    z_gy = np.append(0.0, np.geomspace(1e-6 * max_gy, max_gy, 8192))
    mass = np.zeros(len(z_gy))
    for weight, row_gy in zip(fine_weights, fine_quantiles_gy, strict=True):
        mass += weight * np.interp(z_gy, row_gy, _PROBABILITIES, left=0)
    return CumulativeDistribution(z_gy, mass)
