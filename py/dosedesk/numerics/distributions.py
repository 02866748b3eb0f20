"""Tails of Student's t and of χ², for whole degrees of freedom. The browser has no SciPy."""

import math
from functools import cache

import numpy as np

#: Of a normal distribution: its SD over its median absolute deviation.
SD_PER_MEDIAN_DEVIATION = 1.4826


@cache
def compute_student_t_quantile(probability: float, degrees_of_freedom: int) -> float:
    """For a probability above one half.

    >>> round(compute_student_t_quantile(0.975, 4), 3)
    2.776
    """
    # With t = √degrees_of_freedom · tan(angle), the density of the angle is a power of its cosine.
    edges = np.linspace(0, math.pi / 2, 20_001)
    cumulative = np.append(
        0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees_of_freedom - 1))
    )
    angle = np.interp((2 * probability - 1) * cumulative[-1], cumulative, edges)
    return math.sqrt(degrees_of_freedom) * math.tan(angle)


def compute_chi_squared_tail(value: float, degrees_of_freedom: int) -> float:
    """Return the probability of a χ² above `value`."""
    half = max(value / 2, 1e-300)
    orders = (degrees_of_freedom / 2 - step for step in range(1, degrees_of_freedom // 2 + 1))
    terms = (math.exp(order * math.log(half) - half - math.lgamma(order + 1)) for order in orders)
    return math.fsum(terms) + degrees_of_freedom % 2 * math.erfc(math.sqrt(half))
