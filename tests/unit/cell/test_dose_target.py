"""The exposure that reaches a target."""

import pytest

from dosedesk.checks import InputError
from tests.support.dose_cases import (
    ALPHAS,
    ELECTRONS,
    LQ,
    MIXED,
    MONOLAYER,
    SPHEROID,
    compute_dose,
    for_each_geometry,
    scale_exposure,
)


@for_each_geometry
@pytest.mark.parametrize(
    "request_fields",
    [ALPHAS, ELECTRONS, MIXED | {"uptake_spread": 0.8}],
    ids=["alphas", "electrons", "mixed"],
)
def test_inverse_problem_reproduces_each_target(geometry, request_fields):
    request = request_fields | geometry | {"include_curves": False}
    for key, target in (("dose_gy", 3.0), ("survival", 0.01), ("tcp", 0.9)):
        solution = compute_dose(request | {f"target_{key}": target})["solution"]
        result = compute_dose(scale_exposure(request, solution["scale"]))
        assert solution["is_reachable"]
        assert (result[key], solution[key]) == pytest.approx((target, target), rel=1e-3)
        assert solution["decays_per_cell"] == pytest.approx(result["decays_per_cell"])


@pytest.mark.parametrize("request_fields", [ALPHAS, ELECTRONS])
def test_inverse_problem_gives_the_best_attainable_with_unlabelled_cells(request_fields):
    result = compute_dose(request_fields, labelled_fraction=0.9, cells=20, target_survival=0.05)
    solution = result["solution"]
    assert (solution["is_reachable"], solution["scale"]) == (False, None)
    assert (solution["survival"], solution["tcp"]) == pytest.approx((0.1, 0.9**20))
    assert "best attainable surviving fraction is 0.1" in result["warnings"][0]


@pytest.mark.parametrize(
    ("changes", "times", "amount"),
    [
        (MONOLAYER, {"exposure_h": 24}, "activity_bq_per_cell"),
        (SPHEROID | {"uptake_spread": 0.5}, {"residence_h": 5}, "activity_bq_per_cell"),
        ({"source": "medium", "cells": 100}, {"incubation_h": 2}, "medium_kbq_per_ml"),
    ],
)
def test_target_with_times_alone_gives_the_results_at_its_activity(changes, times, amount):
    request = ALPHAS | changes | {"target_tcp": 0.9}
    expected = compute_dose(request, exposure=times | {amount: 0.01})["solution"]
    result = compute_dose(request, exposure=times)
    assert result["solution"][amount] == pytest.approx(expected[amount], rel=0.02)
    assert (result["tcp"], result["solution"]["scale"]) == pytest.approx((0.9, 1), rel=0.01)
    assert "which reaches the target" in result["warnings"][0]
    with pytest.raises(InputError, match=f"requires {amount}"):
        compute_dose(ALPHAS | changes, exposure=times)


def test_monolayer_survival_floor_is_the_probability_of_no_labelled_neighbour():
    # Alphas of 3 MeV reach the six nearest neighbours alone.
    request = ALPHAS | MONOLAYER | {"nuclide": None, "energy_mev": 3, "cell_spacing_um": 20}
    solution = compute_dose(request, labelled_fraction=0.4, target_tcp=0.5)["solution"]
    assert solution["survival"] == pytest.approx(0.6**7)


def test_cold_core_beyond_the_alpha_range_cannot_be_controlled():
    request = ALPHAS | SPHEROID | {"spheroid_radius_um": 150, "cold_core_radius_um": 110}
    result = compute_dose(request, target_tcp=0.5)
    assert (result["solution"]["is_reachable"], result["solution"]["tcp"]) == (
        False,
        pytest.approx(0, abs=1e-12),
    )
    assert result["profile"]["survival"][0] == 1
    assert compute_dose(request | LQ, nuclide="Lu-177", target_tcp=0.5)["solution"]["is_reachable"]
