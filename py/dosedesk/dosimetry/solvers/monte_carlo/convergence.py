"""Randomly shifted low-discrepancy points, and the loop that averages a score over them.

The points are a rank-1 lattice rule that can be doubled without wasting any. Each of `SHIFT_COUNT`
independent random shifts gives an unbiased estimate, and their spread gives the standard error.
"""

import math
import random
from collections.abc import Callable, Iterator

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.operation import Progress, ProgressGenerator

SHIFT_COUNT = 32
# Point k of N is k·(1, a, a², …)/N. This a came from a search for the least worst-case error in
# two, three and six dimensions at every N from 2^8 to 2^20.
KOROBOV_MULTIPLIER = 234377
MIN_POINTS = 1 << 9
MAX_POINTS = 1 << 20
# Points per shift in one block, whose arrays then stay in the processor's cache.
BLOCK_POINTS = 1 << 8


class ShiftedLattice:
    """A Korobov lattice rule in the unit cube, with `shift_count` random shifts."""

    def __init__(self, dimensions: int, seed: int, shift_count: int = SHIFT_COUNT) -> None:
        # The standard generator gives the same numbers in every version, and is fast to import.
        generator = random.Random(seed)
        offsets = [generator.random() for _ in range(dimensions * shift_count)]
        self._offsets = np.reshape(offsets, (shift_count, dimensions, 1)).swapaxes(0, 1)
        powers = [pow(KOROBOV_MULTIPLIER, power, MAX_POINTS) for power in range(dimensions)]
        self._steps = np.array(powers, dtype=np.int64)[:, None, None]

    def generate_points(self, size: int, first: int, stop: int, stride: int = 1) -> Floats:
        """Return points `first:stop:stride` of a rule of `size`: (dimensions, shifts × points)."""
        numerators = self._steps * np.arange(first, stop, stride, dtype=np.int64) & (size - 1)
        shifted: Floats = np.ascontiguousarray(self._offsets) + numerators / size
        # The tent transform makes any score periodic, which gives the rule its convergence rate.
        shifted -= np.rint(shifted)
        np.abs(shifted, out=shifted)
        shifted *= 2
        return shifted.reshape(len(shifted), -1)

    def generate_new_blocks(self, size: int) -> Iterator[Floats]:
        """Yield the points that the rule of `size` adds to the one before it."""
        first, stride = (0, 1) if size == MIN_POINTS else (1, 2)
        span = BLOCK_POINTS * stride
        return (self.generate_points(size, k, k + span, stride) for k in range(first, size, span))


def integrate_to_precision(
    compute_scores: Callable[[Floats], Floats],
    compute_relative_error: Callable[[Floats], float],
    dimensions: int,
    seed: int,
    precision: float,
    blocks_per_step: int,
) -> ProgressGenerator[tuple[Floats, int]]:
    """Double the points until the relative error is at most `precision`, or there are no more.

    Parameters
    ----------
    compute_scores : points (dimensions, n) -> scores (tallies, n)
    compute_relative_error : means (tallies, SHIFT_COUNT) -> a relative standard error

    Returns
    -------
    The means (tallies, SHIFT_COUNT), and the number of points used.
    """
    lattice = ShiftedLattice(dimensions, seed)
    sums, block_count, fraction = np.zeros((1, SHIFT_COUNT)), 0, 0.0
    size = expected_size = MIN_POINTS
    while True:
        for points in lattice.generate_new_blocks(size):
            sums = sums + compute_scores(points).reshape(-1, SHIFT_COUNT, BLOCK_POINTS).sum(axis=2)
            block_count += 1
            if block_count % blocks_per_step == 0:
                fraction = max(fraction, 0.99 * block_count * BLOCK_POINTS / expected_size)
                yield Progress(fraction, "Following alphas")
        error_ratio = compute_relative_error(sums / size) / precision
        if error_ratio <= 1 or size == MAX_POINTS:
            return sums / size, size * SHIFT_COUNT
        # The error falls about as 1/size.
        expected_size = size << math.ceil(math.log2(min(error_ratio, MAX_POINTS / size)))
        size *= 2


def compute_mean_and_error(estimates: Floats) -> tuple[float, float]:
    """Return the mean of one estimate per shift, and its standard error."""
    return float(estimates.mean()), float(estimates.std(ddof=1)) / math.sqrt(len(estimates))


def compute_ratio_and_error(numerators: Floats, denominators: Floats) -> tuple[float, float]:
    """Return the ratio of two means over shifts, and its standard error to first order."""
    scale = float(denominators.mean())
    ratio = float(numerators.mean()) / scale
    return ratio, compute_mean_and_error(numerators - ratio * denominators)[1] / scale
