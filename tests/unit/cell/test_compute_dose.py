import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dosedesk import api
from dosedesk.cell.scenario_fields import ScenarioFields, build_cell_scenario
from dosedesk.dosimetry.survival_table import build_survival_table
from dosedesk.operation import run_to_completion
from dosedesk.serialisation import deserialise_record
from tests.support.dose_cases import (
    ALPHAS,
    CELL,
    CENTRES_UM,
    ELECTRONS,
    GEOMETRIES,
    LQ,
    MIXED,
    MONOLAYER,
    SPHEROID,
    compute_dose,
    for_each_geometry,
    scale_exposure,
)
from tests.support.reference_cells import format_positions
from tests.support.table_writers import create_text_file


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"size_spread": 0.2},
        {"exposure": {"decays_per_cell": 5, "medium_kbq_per_ml": 50, "incubation_h": 2}},
    ],
)
def test_suspension_equals_alpha_survival(changes):
    request = ALPHAS | {"nuclide": "Ac-225", "cells": 10} | changes
    expected, result = api.call("alpha.survival", request)["at_exposure"], compute_dose(request)
    assert result["alpha_dose_gy"] == pytest.approx(expected["dose_gy"])
    for key in ("survival", "tcp", "unhit_fraction", "decays_per_cell"):
        assert result[key] == pytest.approx(expected[key]), key


def test_spheroid_equals_alpha_spheroid():
    request = ALPHAS | {"spheroid_radius_um": 60, "penetration_um": 30, "uptake_spread": 0.5}
    expected, result = (
        api.call("alpha.spheroid", request),
        compute_dose(request, geometry="spheroid"),
    )
    assert result["alpha_dose_gy"] == pytest.approx(expected["mean_dose_gy"])
    assert (result["survival"], result["tcp"]) == pytest.approx(
        (expected["survival"], expected["tcp"])
    )


@for_each_geometry
def test_dose_parts_sum_to_the_total_and_the_curve_passes_through_it(geometry):
    medium = {} if "positions" in geometry else {"medium_kbq_per_ml": 100, "incubation_h": 1}
    result = compute_dose(MIXED | geometry, exposure=MIXED["exposure"] | medium)
    by_origin = [result[f"{name}_dose_gy"] for name in ("self", "cross", "medium")]
    assert result["dose_gy"] == pytest.approx(sum(by_origin))
    assert result["dose_gy"] == pytest.approx(result["alpha_dose_gy"] + result["electron_dose_gy"])
    assert [value > 0 for value in by_origin] == [True, "geometry" in geometry, bool(medium)]
    curve = result["curve"]
    log_survival = np.interp(result["dose_gy"], curve["dose_gy"], np.log(curve["survival"]))
    assert log_survival == pytest.approx(math.log(result["survival"]), rel=0.002)
    assert curve["tcp"][-1] > 0.98


def test_monolayer_counts_the_cells_of_its_well_and_accepts_a_density():
    by_spacing = compute_dose(ALPHAS | MONOLAYER)
    by_density = compute_dose(
        ALPHAS, geometry="monolayer", cells_per_cm2=2e8 / 3**0.5 / 16**2, cells=10
    )
    assert by_spacing["cells"] == round(math.pi * 7800**2 / (16**2 * 3**0.5 / 2))
    assert by_density["dose_gy"] == pytest.approx(by_spacing["dose_gy"])
    assert by_density["tcp"] == pytest.approx((1 - by_density["survival"]) ** 10)


@for_each_geometry
def test_replating_ends_the_cross_dose_and_the_medium(geometry):
    medium = {} if "positions" in geometry else {"medium_kbq_per_ml": 100, "incubation_h": 24}
    exposure = ELECTRONS["exposure"] | medium
    whole = compute_dose(ELECTRONS | geometry, exposure=exposure)
    short = compute_dose(ELECTRONS | geometry, exposure=exposure | {"exposure_h": 4})
    replated = compute_dose(ELECTRONS | geometry, exposure=exposure | {"replate_h": 4})
    assert replated["self_dose_gy"] == pytest.approx(whole["self_dose_gy"])
    for key in ("cross_dose_gy", "medium_dose_gy"):
        assert replated[key] == pytest.approx(short[key])


def test_replating_at_once_gives_the_suspension():
    exposure = MIXED["exposure"] | {"replate_h": 0}
    result = compute_dose(MIXED | SPHEROID, exposure=exposure, uptake_spread=0)
    assert result["survival"] == pytest.approx(compute_dose(MIXED)["survival"])


def test_lea_catcheside_factor_is_that_of_two_constant_dose_rates():
    exposure = {"activity_bq_per_cell": 0.1, "exposure_h": 20, "replate_h": 4}
    result = compute_dose(
        CELL | LQ | MONOLAYER, electron_kev=200, exposure=exposure, repair_half_time_h=2
    )
    times_h = (np.arange(2000) + 0.5) / 100
    rates = result["self_dose_gy"] / 20 + result["cross_dose_gy"] / 4 * (times_h < 4)
    expected = rates @ 0.5 ** (abs(times_h[:, None] - times_h) / 2) @ rates / rates.sum() ** 2
    assert result["lea_catcheside_factor"] == pytest.approx(expected, rel=1e-4)
    dose_gy = result["dose_gy"]
    assert -math.log(result["survival"]) == pytest.approx(
        0.3 * dose_gy + 0.05 * expected * dose_gy**2, rel=1e-4
    )


def test_lea_catcheside_factor_without_a_time_course_is_that_of_an_exponential():
    result = compute_dose(ELECTRONS, exposure={"activity_bq_per_cell": 0.1, "residence_h": 10})
    assert result["lea_catcheside_factor"] == pytest.approx(
        0.1 / (0.1 + math.log(2) / 1.5), rel=0.002
    )
    assert "mean life of 10 h" in result["warnings"][0]


def test_survival_is_the_product_of_the_alpha_and_electron_responses():
    result = compute_dose(MIXED)
    alone = api.call(
        "alpha.survival", {key: value for key, value in MIXED.items() if key not in LQ}
    )
    dose_gy = result["electron_dose_gy"]
    exponent = 0.3 * dose_gy + 0.05 * result["lea_catcheside_factor"] * dose_gy**2
    assert result["survival"] == pytest.approx(
        alone["at_exposure"]["survival"] * math.exp(-exponent)
    )


@pytest.mark.parametrize(
    ("changes", "expected_warning"),
    [
        ({"nuclide": "Lu-177"}, "Electrons give 100% of the dose"),
        (
            {
                "nuclide": "Pb-212",
                "geometry": "spheroid",
                "spheroid_radius_um": 60,
                "retain": {"Bi-212": 0.05},
            },
            "α and β",
        ),
        ({"z0_gy": None, **LQ}, "requires their z0"),
    ],
)
def test_survival_is_absent_if_the_response_does_not_cover_the_dose(changes, expected_warning):
    result = compute_dose(ALPHAS | changes)
    assert result["survival"] is result["tcp"] is result["curve"]["survival"] is None
    assert expected_warning in " ".join(result["warnings"])


def test_log_normal_suspension_matches_sampled_cells():
    exponent = -math.log(compute_dose(ALPHAS)["survival"])
    activities = np.random.default_rng(0).lognormal(-0.32, 0.8, 1_000_000)
    expected = 0.4 + 0.6 * np.exp(-exponent * activities).mean()
    assert compute_dose(ALPHAS, uptake_spread=0.8, labelled_fraction=0.6)[
        "survival"
    ] == pytest.approx(expected, rel=1e-3)


def test_percent_uptake_is_shared_by_all_cells():
    exposure = {
        "uptake_percent": 5,
        "exposure_h": 4,
        "medium_kbq_per_ml": 10,
        "incubation_h": 1,
        "medium_volume_ml": 1,
        "cell_count": 1e5,
    }
    expected_gy = compute_dose(ALPHAS, exposure=exposure)["dose_gy"]
    assert compute_dose(ALPHAS, exposure=exposure, labelled_fraction=0.5)[
        "dose_gy"
    ] == pytest.approx(expected_gy)


@pytest.mark.parametrize(
    ("changes", "expected_warnings"),
    [
        ({}, []),
        ({"cell_count": 1e5}, ["100,000 cells, but this spacing fills the well with 862,122"]),
        ({"incubation_h": 24}, ["stays until 24 h, but the exposure time is 4 h"]),
    ],
)
def test_inconsistent_exposure_gives_a_warning(changes, expected_warnings):
    well = {"medium_kbq_per_ml": 10, "incubation_h": 1, "medium_volume_ml": 1, "cell_count": 8e5}
    exposure = well | {"uptake_percent": 5, "exposure_h": 4} | changes
    warnings = compute_dose(ALPHAS | MONOLAYER, exposure=exposure)["warnings"]
    assert all(text in warning for text, warning in zip(expected_warnings, warnings, strict=True))


def test_alphas_that_miss_the_nucleus_leave_the_electron_dose():
    result = compute_dose(MIXED, nuclide="Tb-149", nucleus_radius_um=2, cell_radius_um=40)
    assert result["alpha_dose_gy"] == 0
    assert compute_dose(ALPHAS, nuclide=None, energy_mev=1, cell_radius_um=20)["survival"] == 1


@pytest.mark.parametrize("column", ["radius_um", "depth_um", "Depth (µm)"])
def test_radial_table_of_an_exponential_equals_the_exponential(column):
    depths_um = np.linspace(0, 80, 161)
    positions_um = 80 - depths_um if column == "radius_um" else depths_um
    rows = "".join(
        f"{position},{7 * math.exp(-depth / 25)}\n"
        for position, depth in zip(positions_um, depths_um, strict=True)
    )
    request = ALPHAS | SPHEROID | {"spheroid_radius_um": 80}
    expected = compute_dose(request, uptake_length_um=25)
    result = compute_dose(
        request, radial_uptake=create_text_file(f"{column},relative_activity\n{rows}")
    )
    assert result["profile"]["cross_dose_gy"] == pytest.approx(
        expected["profile"]["cross_dose_gy"], rel=1e-4
    )
    assert result["self_dose_gy"] == pytest.approx(compute_dose(request)["self_dose_gy"])


@settings(max_examples=10)
@given(st.floats(0, 2 * math.pi), st.floats(-1e5, 1e5), st.booleans())
def test_positions_are_invariant_under_rigid_motion(angle, shift_um, has_z):
    rotation = [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    moved_um = CENTRES_UM[::-1] @ rotation + shift_um
    if has_z:
        moved_um = np.column_stack([0 * moved_um[:, 0], moved_um])
    expected = compute_dose(MIXED | GEOMETRIES["positions"])
    result = compute_dose(MIXED, geometry="positions", positions=format_positions(moved_um))
    assert (result["dose_gy"], result["survival"]) == pytest.approx(
        (expected["dose_gy"], expected["survival"]), rel=5e-4
    )


@pytest.mark.parametrize("geometry", [GEOMETRIES["colony"], GEOMETRIES["positions"], SPHEROID])
def test_dose_map_and_cell_table_agree_with_the_means(geometry):
    result = compute_dose(MIXED | geometry, include_cell_table=True)
    table = np.genfromtxt(result["cell_table_csv"].splitlines(), delimiter=",", names=True)
    assert len(table) == result["cells"]
    for key in ("dose_gy", "self_dose_gy", "electron_dose_gy", "survival"):
        assert table[key].mean() == pytest.approx(result[key], rel=1e-4)
    dose_map = result["dose_map"]
    doses_gy = np.array(dose_map["dose_gy"], float).reshape(
        len(dose_map["y_um"]), len(dose_map["x_um"])
    )
    assert (
        table["dose_gy"].min() * 0.9999
        <= np.nanmin(doses_gy)
        < np.nanmax(doses_gy)
        <= table["dose_gy"].max() * 1.0001
    )


@for_each_geometry
@pytest.mark.parametrize("uptake_spread", [0, 0.8])
def test_survival_table_matches_the_direct_calculation(geometry, uptake_spread):
    fields = (
        {key: value for key, value in MIXED.items() if key not in (*LQ, "z0_gy")}
        | geometry
        | {"uptake_spread": uptake_spread}
    )
    scenario, _ = run_to_completion(build_cell_scenario(deserialise_record(ScenarioFields, fields)))
    table = run_to_completion(build_survival_table(scenario))
    z0_values_gy = np.array([0.002, 0.43, 800])
    logs = table.compute_log_survival(np.array([0.0, 3.0]), z0_values_gy, 0.3, 0.05)
    expected = [
        math.log(compute_dose(scale_exposure(fields | LQ, 3), z0_gy=z0_gy)["survival"])
        for z0_gy in z0_values_gy
    ]
    assert logs[:, 0] == pytest.approx(0, abs=1e-9)
    assert logs[:, 1] == pytest.approx(expected, rel=0.01 if uptake_spread else 1e-3)
