"""The Lea-Catcheside factor against its closed forms."""

import math

import numpy as np
import pytest

from dosedesk.dosimetry.kinetics.activity_curve import build_exponential_curve
from dosedesk.dosimetry.kinetics.time_activity import TimeCourse, integrate_time_course
from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.dosimetry.response.dose_rate import (
    compute_lea_catcheside_factor,
)


@pytest.mark.parametrize("half_life_h", [0.01, 0.76, 10.6, 159.5])
def test_factor_of_complete_decay_matches_closed_form(half_life_h):
    course = TimeCourse(cells=build_exponential_curve(1, half_life_h, 40 * half_life_h))
    history = integrate_time_course(build_chain(electron_kev=100), course)
    factor = compute_lea_catcheside_factor(history.edges_h, history.cells.interval_decays[0], 1.5)
    assert factor == pytest.approx(1.5 / (1.5 + half_life_h), rel=5e-4)


@pytest.mark.parametrize("duration_h", [1e-3, 2, 500])
def test_factor_of_constant_rate_matches_closed_form(duration_h):
    exponent = math.log(2) / 1.5 * duration_h
    factor = compute_lea_catcheside_factor(np.linspace(0, duration_h, 8), np.ones(7), 1.5)
    assert factor == pytest.approx(2 * (exponent + math.expm1(-exponent)) / exponent**2)


def test_factor_of_two_acute_fractions_follows_their_interval():
    edges_h = np.array([0, 1e-9, 3, 3 + 1e-9])
    assert compute_lea_catcheside_factor(edges_h, np.array([1, 0, 1.0]), 1.5) == pytest.approx(
        0.625
    )
