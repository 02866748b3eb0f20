"""Closed forms of survival and tumour control."""

import math

import numpy as np

from dosedesk.arrays import Floats

CURVE_POINTS = 61
MIN_KILL_PROBABILITY = 1e-300
_MIN_LOG = -300.0


def compute_two_moment_t1(z1_gy: Floats | float, z1sq_gy2: Floats | float, z0_gy: float) -> Floats:
    """Estimate ⟨exp(−z1/z0)⟩ from two cumulants. It may exceed 1 if ⟨z1⟩ is well above z0.

    The paper's Equation 5 prints a minus before the variance, where the expansion gives a plus.
    """
    exponent = (z1sq_gy2 - z1_gy**2) / (2 * z0_gy**2) - z1_gy / z0_gy
    return np.asarray(np.exp(np.minimum(exponent, 700)))


def compute_log_kill_probability(log_survival: Floats) -> Floats:
    """Compute ln(1 − S) from ln S. It is finite for S = 1."""
    return np.log(MIN_KILL_PROBABILITY - np.expm1(log_survival))


def compute_log_mean(logs: Floats, weights: Floats) -> Floats:
    """Compute the logarithm of the weighted mean of exp(`logs`) along the last axis."""
    largest = logs.max(axis=-1)
    differences = logs - largest[..., None]
    # An exponential that underflows is slow.
    differences[differences < _MIN_LOG] = _MIN_LOG
    return np.asarray(largest + np.log(np.exp(differences) @ weights))


def compute_independent_tcp(survival: Floats, cell_count: float) -> Floats:
    """Compute the probability that none of `cell_count` independent cells survives."""
    log_killed = np.log1p(-survival * (survival < 1))
    return np.where(survival < 1, np.exp(cell_count * log_killed), 0.0)


def round_axis_limit(value: float) -> float:
    """Round `value` up to a number that `CURVE_POINTS` divide into round steps."""
    decade = 10.0 ** math.floor(math.log10(value))
    return next(step * decade for step in (1.2, 1.5, 3, 6, 9, 12) if step * decade >= value)
