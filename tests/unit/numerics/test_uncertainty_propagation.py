"""Propagation of ranges, against closed forms."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dosedesk.numerics.uncertainty_propagation import InputRange, propagate_ranges
from dosedesk.operation import run_to_completion


def propagate_inputs(function, *ranges):
    def evaluate_function(point):
        yield from ()
        return [function(*point)]

    return run_to_completion(propagate_ranges(evaluate_function, ranges, seed=1))


def test_sum_of_two_uniform_inputs_has_a_triangular_interval():
    result = propagate_inputs(lambda a, b: a + b, InputRange(0, -1, 1), InputRange(0.5, -1, 1))
    half_width = 2 * (1 - math.sqrt(0.05))
    assert result.interval95[:, 0] == pytest.approx([-half_width, half_width], rel=0.015)
    assert (result.at_low[:, 0].tolist(), result.at_high[:, 0].tolist()) == ([-0.5, -1], [1.5, 1])


def test_variance_fractions_leave_out_an_interaction():
    # The variances of a, 2b and 3ab are 1/3, 4/3 and 1.
    ranges = InputRange(0, -1, 1), InputRange(0, -1, 1), InputRange(0, -1, 1)
    result = propagate_inputs(lambda a, b, unused: a + 2 * b + 3 * a * b, *ranges)
    assert result.variance_fractions[:, 0] == pytest.approx([1 / 8, 4 / 8, 0], abs=0.015)
    assert result.max_error[0] < 1e-12


def test_normal_input_keeps_its_interval():
    result = propagate_inputs(lambda a: a, InputRange(0, -1, 1, is_normal=True))
    assert result.interval95[:, 0] == pytest.approx([-1, 1], abs=0.005)


def test_max_error_reveals_a_function_that_is_not_smooth():
    assert propagate_inputs(lambda a: math.sin(40 * a), InputRange(0, -1, 1)).max_error[0] > 0.3


@settings(max_examples=20, derandomize=True, deadline=None)
@given(low=st.floats(1e-3, 1e3), ratio=st.floats(1.01, 100), exponent=st.floats(0.1, 4))
def test_power_law_has_the_percentiles_of_its_input(low, ratio, exponent):
    result = propagate_inputs(lambda x: exponent * math.log(x), InputRange(low, low, low * ratio))
    expected = [exponent * math.log(low + p * low * (ratio - 1)) for p in (0.025, 0.975)]
    assert result.interval95[:, 0] == pytest.approx(expected, abs=0.005)
