from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.analysis.acceptance import AcceptanceCriteria
from dosedesk.beam.compare import CompareRequest, compare
from tests.support.analytic_beams import (
    compute_cone,
    create_commissioning_set,
    create_depth_dose,
    create_electron_depth_dose,
    create_profile,
)

PROFILE, DEPTH_DOSE = create_profile(), create_depth_dose()


def assess_pair(measured, simulated, tolerances="venselaar"):
    acceptance = AcceptanceCriteria(tolerances)
    request = CompareRequest((measured,), (simulated,), normalise="none", acceptance=acceptance)
    (curve,) = compare(request).acceptance.curves
    return curve


def get_region(curve, name):
    return next(region for region in curve.regions if region.name == name)


def scale_range(scan, factor, low_mm, high_mm):
    is_changed = (low_mm <= scan.position_mm) & (scan.position_mm <= high_mm)
    return replace(scan, dose=np.where(is_changed, factor, 1) * scan.dose)


@pytest.mark.parametrize(
    ("tolerances", "factor", "expected"),
    [("venselaar", 1.029, True), ("venselaar", 1.031, False), ("mppg-5a", 1.021, False)],
)
def test_in_field_tolerance_is_local(tolerances, factor, expected):
    scan = create_profile(300, fluence=compute_cone)
    region = get_region(
        assess_pair(scan, scale_range(scan, factor, 100, 140), tolerances), "in_field"
    )
    assert region.passed is expected
    assert region.worst_deviation == pytest.approx(100 * (factor - 1))
    assert 100 <= region.worst_position_mm <= 140


def test_deep_error_fails_locally_where_global_gamma_passes():
    curve = assess_pair(DEPTH_DOSE, scale_range(DEPTH_DOSE, 1.025, 200, 300))
    assert (curve.failures, curve.gamma_pass_percent) == (("Beyond dmax",), 100)


def test_confidence_limit_is_the_mean_for_a_uniform_error():
    region = get_region(
        assess_pair(DEPTH_DOSE, scale_range(DEPTH_DOSE, 0.985, 0, 300)), "beyond_dmax"
    )
    assert region.confidence_limit_percent == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("tolerances", "expected"), [("venselaar", False), ("mppg-5a", True), ("mppg-5b", False)]
)
def test_penumbra_tolerance_is_a_distance(tolerances, expected):
    region = get_region(assess_pair(PROFILE, create_profile(centre_mm=2.5), tolerances), "penumbra")
    assert region.passed is expected
    assert (region.worst_deviation, region.worst_unit) == (pytest.approx(2.5, abs=0.1), "mm")


def test_wedged_field_gets_the_complex_tolerances():
    measured, simulated = (create_profile(centre_mm=mm, wedge=True) for mm in (0, 2.5))
    assert get_region(assess_pair(measured, simulated), "penumbra").passed


@pytest.mark.parametrize(("background", "expected"), [(0.029, True), (0.031, False)])
def test_tail_tolerance_is_relative_to_the_axis(background, expected):
    simulated = replace(PROFILE, dose=PROFILE.dose + background * (abs(PROFILE.position_mm) > 58))
    assert get_region(assess_pair(PROFILE, simulated, "mppg-5a"), "tails").passed is expected


def test_field_width_fails_although_each_edge_passes():
    assert assess_pair(PROFILE, create_profile(102.5, field_mm=(100, 100))).failures == (
        "Field width",
    )


@pytest.mark.parametrize(("r50_mm", "expected"), [(51.5, True), (53, False)])
def test_electron_fall_off_tolerance_is_a_distance(r50_mm, expected):
    curve = assess_pair(create_electron_depth_dose(50), create_electron_depth_dose(r50_mm))
    assert get_region(curve, "fall_off").passed is expected


def test_matrix_marks_only_the_failing_field_and_depth():
    simulated = create_commissioning_set()
    measured = [*simulated[:16], scale_range(simulated[16], 1.06, 20, 45), *simulated[17:-1]]
    acceptance = compare(CompareRequest(tuple(measured), tuple(simulated))).acceptance
    assert acceptance.columns == ("Depth dose", "15 mm", "50 mm", "100 mm", "200 mm")
    failing = [
        (row.label, column, cell.failures)
        for row in acceptance.rows
        for column, cell in zip(acceptance.columns, row.cells, strict=True)
        if cell and cell.failures
    ]
    assert failing == [("100 × 100 mm", "100 mm", ("In field", "Gamma"))]
    assert acceptance.rows[-1].cells[-1] is None
    assert (acceptance.passed, acceptance.summary[:8]) == (False, "28 of 29")


def test_matrix_separates_beams_and_simulations():
    measured = (create_depth_dose(energy_mv=10), DEPTH_DOSE)
    simulated = tuple(replace(scan, file=name) for scan in measured for name in "ab")
    rows = compare(CompareRequest(measured, simulated)).acceptance.rows
    expected = [f"100 × 100 mm, {energy} MV, {name}" for energy in (6, 10) for name in "ab"]
    assert [row.label for row in rows] == expected


def test_acceptance_of_no_curves_is_no_pass():
    assert not compare(CompareRequest((PROFILE,), (DEPTH_DOSE,))).acceptance.passed
