"""Decay counts against a stiff ODE solver that follows the atoms of every chain member."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from dosedesk.dosimetry.kinetics.activity_curve import (
    build_exponential_curve,
    build_phase_curve,
    interpolate_points,
)
from dosedesk.dosimetry.kinetics.time_activity import TimeCourse, integrate_time_course
from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.dosimetry.nuclear.nuclides import load_nuclides


def get_half_life_h(chain):
    return chain.parent.half_life_s / 3600


def solve_reference(chain, activity, breaks_h, *, clearance=0.0, dilution=0.0, wash_h=None):
    """Return decays per node in one cell, and of the daughters that one initial cell releases."""
    count = len(chain.nodes)
    rates = np.array([math.log(2) * 3600 / node.nuclide.half_life_s for node in chain.nodes])
    rates[0] = 1.0  # The parent's row holds its activity.
    formed = np.zeros((count, count))
    for index, node in enumerate(chain.nodes[1:], 1):
        formed[index, node.parent_index] = node.branching_fraction * (not node.is_terminal)
    retained = np.array([node.retained_fraction for node in chain.nodes])

    def compute_derivative(time_h, state):
        atoms, escaped = state[:count], state[count : 2 * count]
        in_cell, in_medium = rates * atoms, rates * escaped
        in_cell[0] = activity(time_h) * math.exp(-dilution * time_h)
        produced = formed @ in_cell
        change = retained * produced - in_cell - (clearance + dilution) * atoms
        released = ((1 - retained) * produced + clearance * atoms) * math.exp(dilution * time_h)
        change[0] = 0
        return np.concatenate(
            [change, released + formed @ in_medium - in_medium, in_cell, in_medium]
        )

    state = np.zeros(4 * count)
    for start_h, end_h in pairwise(breaks_h):
        if start_h == wash_h:
            state[count : 2 * count] = 0
        span_h = start_h + 1e-11, end_h - 1e-11
        state = solve_ivp(compute_derivative, span_h, state, "BDF", rtol=1e-7, atol=1e-13).y[:, -1]
    return 3600 * state[2 * count : 3 * count], 3600 * state[3 * count :]


@pytest.mark.parametrize("nuclide", ["Pb-212", "Ac-225", "Th-227"])
def test_measured_points_match_ode_solver(nuclide):
    chain = build_chain(nuclide=nuclide)
    curve = interpolate_points(np.array([0, 1, 4, 4, 24, 30.0]), np.array([0, 2, 5, 3, 1, 0.0]))

    def get_activity(time_h):
        if time_h < 4:
            return 2 * time_h if time_h < 1 else 2 * 2.5 ** ((time_h - 1) / 3)
        return 3 * 3 ** (-(time_h - 4) / 20) if time_h < 24 else (30 - time_h) / 6

    history = integrate_time_course(chain, TimeCourse(cells=curve, replate_h=4))
    expected, _ = solve_reference(chain, get_activity, [0, 1, 4, 24, 30])
    assert history.cells.decays == pytest.approx(expected, rel=1e-5)
    expected, _ = solve_reference(chain, get_activity, [0, 1, 4])
    assert history.cells.decays_before_replating == pytest.approx(expected, rel=1e-5)


def test_phases_division_and_escaped_daughters_match_ode_solver():
    chain = build_chain(nuclide="Ra-224", retain={"Rn-220": 0.4, "Bi-212": 0.7})
    half_life_h = get_half_life_h(chain)
    cells = build_phase_curve(
        2.0,
        wash_h=3,
        end_h=72,
        uptake_half_time_h=1,
        washed_off_fraction=0.25,
        efflux_half_time_h=5,
        plateau_fraction=0.4,
    ).scale_activity(1.0, math.log(2) / half_life_h)

    def get_activity(time_h):
        uptake, efflux = 2 * (1 - 2**-time_h) / 0.875, 1.5 * (0.4 + 0.6 * 2 ** ((3 - time_h) / 5))
        return (uptake if time_h < 3 else efflux) * 2 ** (-time_h / half_life_h)

    options = {"biological_half_life_h": 50, "doubling_time_h": 30}
    medium = build_exponential_curve(1e-12, half_life_h, 3)
    course = TimeCourse(cells=cells, medium=medium, cells_per_ml=1e5, **options)
    history = integrate_time_course(chain, course)
    in_cell, escaped = solve_reference(
        chain,
        get_activity,
        [0, 3, 72],
        clearance=math.log(2) / 50,
        dilution=math.log(2) / 30,
        wash_h=3,
    )
    assert history.cells.decays == pytest.approx(in_cell, rel=1e-5)
    assert history.medium.decays[1:] == pytest.approx(1e5 * escaped[1:], rel=1e-5)
    assert not history.warnings


def test_escaped_daughters_are_reported_lost_without_a_volume():
    chain = build_chain(nuclide="Ac-225", retain={"Bi-213": 0.5})
    history = integrate_time_course(chain, TimeCourse(cells=build_exponential_curve(1, 238, 24)))
    assert "escape" in history.warnings[0]
    assert not history.medium.decays.any()


def test_stock_age_equals_an_earlier_start():
    chain = build_chain(nuclide="Ra-224")
    half_life_h = get_half_life_h(chain)

    def count_decays(activity, duration_h, age_h):
        medium = build_exponential_curve(activity, half_life_h, duration_h)
        return integrate_time_course(
            chain, TimeCourse(medium=medium, stock_age_h=age_h)
        ).medium.decays

    initial = 2 ** (24 / half_life_h)
    expected = count_decays(initial, 26, 0) - count_decays(initial, 24, 0)
    assert count_decays(1, 2, 24) == pytest.approx(expected, rel=1e-9)


def test_medium_ignores_retention():
    course = TimeCourse(medium=build_exponential_curve(1000, 238, 24))
    retained, escaping = (
        integrate_time_course(build_chain(nuclide="Ac-225", retain=retain), course).medium.decays
        for retain in ({}, {"Fr-221": 0})
    )
    assert escaping.tolist() == retained.tolist()
    assert retained[1] == pytest.approx(retained[0], rel=1e-3)


def test_medium_steps_add_stock_and_remove_daughters():
    chain = build_chain(nuclide="Pb-212")
    half_life_h = get_half_life_h(chain)
    dose = build_exponential_curve(1, half_life_h, 1)
    repeated = dose.add_curve(build_exponential_curve(1, half_life_h, 3, start_h=2))
    once, twice = (
        integrate_time_course(chain, TimeCourse(medium=curve)).medium.decays
        for curve in (dose, repeated)
    )
    assert twice == pytest.approx(2 * once)


def test_stock_age_is_limited_where_a_daughter_outlives_the_parent():
    chain = build_chain(nuclide="Bi-213")
    medium = build_exponential_curve(1, get_half_life_h(chain), 1)
    history = integrate_time_course(chain, TimeCourse(medium=medium))
    assert chain.sum_by_nuclide(history.medium.decays)["Pb-209"] < 2 * history.medium.parent_decays
    assert "3 half-lives of Bi-213" in history.warnings[0]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(sorted(load_nuclides())), st.floats(-3, 6))
def test_daughter_decays_never_exceed_their_branching(nuclide, log_duration_h):
    chain = build_chain(nuclide=nuclide)
    curve = build_exponential_curve(1, get_half_life_h(chain), 10**log_duration_h)
    history = integrate_time_course(chain, TimeCourse(cells=curve, medium=curve))
    mean_life_s = chain.parent.half_life_s / math.log(2)
    expected = -mean_life_s * math.expm1(-3600 * 10**log_duration_h / mean_life_s)
    assert history.cells.parent_decays == pytest.approx(expected, rel=1e-9)
    assert (history.cells.decays / expected <= chain.decay_probabilities + 1e-9).all()
    assert np.isfinite(history.medium.decays).all()
