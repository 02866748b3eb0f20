"""Monotone cubic interpolation (PCHIP, after Fritsch and Butland), which NumPy lacks."""

from collections.abc import Callable

import numpy as np

from dosedesk.arrays import Floats


def build_pchip(known_x: Floats, known_y: Floats) -> Callable[[Floats], Floats]:
    """Build an interpolant without overshoot along the last axis of `known_y`.

    The end slopes are those of the end intervals.
    """
    step = np.diff(known_x)
    secant = np.diff(known_y) / step
    left, right = secant[..., :-1], secant[..., 1:]
    before, after = 2 * step[1:] + step[:-1], step[1:] + 2 * step[:-1]
    divisor = np.where(left * right > 0, before * right + after * left, np.inf)
    inner = (before + after) * left * right / divisor
    slope = np.concatenate([secant[..., :1], inner, secant[..., -1:]], axis=-1)
    table = np.array([known_y[..., :-1], secant, slope[..., :-1] - secant, slope[..., 1:] - secant])

    def interpolate_values(x: Floats) -> Floats:
        k = np.searchsorted(known_x[1:-1], x)
        t = (x - known_x[k]) / step[k]
        start, mean_slope, start_excess, end_excess = table[..., k]
        curvature_term = (1 - t) * ((1 - t) * start_excess - t * end_excess)
        y: Floats = start + t * step[k] * (mean_slope + curvature_term)
        return y

    return interpolate_values
