"""Cubic splines, for where straight lines between samples would widen a penumbra."""

from collections.abc import Callable

import numpy as np

from dosedesk.arrays import Floats

# Each sweep at least halves the error of the slopes.
_SWEEPS = 12


def fit_spline(knots: Floats, values: Floats) -> Callable[[Floats], Floats]:
    """Return the natural cubic spline through `values` (..., knots), constant beyond its ends.

    >>> knots = np.linspace(0, np.pi, 7)
    >>> fit_spline(knots, np.sin(knots))(np.array([1.3])).round(3), np.sin(1.3).round(3)
    (array([0.963]), np.float64(0.964))
    """
    steps = np.diff(knots)
    chords = np.diff(values) / steps
    slopes = _solve_slopes(steps, chords)

    def evaluate_spline(x: Floats) -> Floats:
        left = knots[1:-1].searchsorted(x)
        t, chord = ((x - knots[left]) / steps[left]).clip(0, 1), chords[..., left]
        bulge = (1 - t) * (slopes[..., left] - chord) + t * (chord - slopes[..., left + 1])
        return np.asarray(values[..., left] + t * steps[left] * (chord + (1 - t) * bulge))

    return evaluate_spline


def _solve_slopes(steps: Floats, chords: Floats) -> Floats:
    """By Jacobi's iteration, since NumPy has no tridiagonal solver."""
    before = np.concatenate([[0.0], steps[1:] / (steps[1:] + steps[:-1]), [1.0]])
    knots = np.arange(before.size)
    previous, following = np.maximum(knots - 1, 0), np.minimum(knots + 1, steps.size)
    mean = before * chords[..., previous] + (1 - before) * chords[..., following - 1]
    slopes = mean
    for _ in range(_SWEEPS):
        neighbours = before * slopes[..., previous] + (1 - before) * slopes[..., following]
        slopes = (3 * mean - neighbours) / 2
    return np.asarray(slopes)
