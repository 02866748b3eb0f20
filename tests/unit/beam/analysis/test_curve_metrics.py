"""Curve metrics against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri

from dosedesk.beam.analysis.curve_comparison import compare_curves
from dosedesk.beam.analysis.curve_metrics import measure_scan
from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.analysis.protocols.registry import PROTOCOLS
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from tests.support.analytic_beams import (
    BUILD_UP_PER_MM,
    PENUMBRA_MM,
    compute_attenuation_per_mm,
    compute_cone,
    compute_wedge,
    create_depth_dose,
    create_electron_depth_dose,
    create_profile,
)

ATTENUATION_PER_MM = compute_attenuation_per_mm(100)
DMAX_MM = np.log(BUILD_UP_PER_MM / ATTENUATION_PER_MM) / (BUILD_UP_PER_MM - ATTENUATION_PER_MM)


def trim_scan(scan, low_mm, high_mm):
    kept = (low_mm <= scan.position_mm) & (scan.position_mm <= high_mm)
    return replace(scan, position_mm=scan.position_mm[kept], dose=scan.dose[kept])


def add_noise(scan, sd, seed):
    noise = np.random.default_rng(seed).normal(0, sd, scan.dose.size)
    return replace(scan, dose=scan.dose * (1 + noise))


def assert_edges(values, width_mm, centre_mm=0.0):
    assert values["field_width_mm"] == pytest.approx(width_mm, abs=0.25)
    assert values["centre_mm"] == pytest.approx(centre_mm, abs=0.15)
    penumbras_mm = [values["penumbra_left_mm"], values["penumbra_right_mm"]]
    assert penumbras_mm == pytest.approx([PENUMBRA_MM] * 2, abs=0.15)


def test_photon_depth_metrics_match_closed_forms():
    values = measure_scan(create_depth_dose()).values
    maximum = np.exp(-ATTENUATION_PER_MM * DMAX_MM) - np.exp(-BUILD_UP_PER_MM * DMAX_MM)
    ratio = np.exp(-100 * ATTENUATION_PER_MM)
    assert values["dmax_mm"] == pytest.approx(DMAX_MM, abs=0.1)
    assert values["pdd10_percent"] == pytest.approx(100 * ratio / maximum, abs=0.02)
    assert values["pdd20_10"] == pytest.approx(ratio)
    assert values["tpr20_10"] == pytest.approx(1.2661 * ratio - 0.0595)


def test_dmax_resists_noise():
    scans = (add_noise(create_depth_dose(), 0.002, seed) for seed in range(30))
    errors_mm = [measure_scan(scan).values["dmax_mm"] - DMAX_MM for scan in scans]
    assert np.sqrt(np.mean(np.square(errors_mm))) < 0.5


@pytest.mark.parametrize("changes", [{"ssd_mm": 900}, {"ssd_mm": None}, {"field_mm": (200, 200)}])
def test_tpr_needs_reference_conditions(changes):
    assert "SSD of 1000 mm" in measure_scan(create_depth_dose(**changes)).reasons["tpr20_10"]


@pytest.mark.parametrize(
    ("depth_mm", "expected"),
    [
        (np.arange(30.0, 300), {"pdd20_10", "tpr20_10"}),
        (np.arange(0.0, 150), {"dmax_mm", "pdd10_percent"}),
        (np.arange(0.0, 10), set()),
        (np.arange(2.5, 300, 5), {"pdd10_percent", "pdd20_10", "tpr20_10"}),
    ],
)
def test_depth_dose_gives_only_metrics_within_its_range(depth_mm, expected):
    assert measure_scan(create_depth_dose(depth_mm=depth_mm)).values.keys() == expected


def test_noise_on_a_falling_curve_is_no_maximum():
    scan = create_depth_dose(depth_mm=np.arange(30.0, 300))
    scan.dose[1] = scan.dose[0] * 1.002
    assert "does not pass the maximum" in measure_scan(scan).reasons["pdd10_percent"]


@pytest.mark.parametrize(("radiation", "source"), [("electron", "metadata"), (None, "shape")])
def test_electron_ranges_match_closed_forms(radiation, source):
    metrics = measure_scan(create_electron_depth_dose(50, 7, 0.03, radiation=radiation))
    assert (metrics.beam_type, metrics.beam_type_source) == ("electron", source)
    scores = {percent: ndtri((percent / 100 - 0.03) / 0.97) for percent in (90, 80, 50)}
    for percent, score in scores.items():
        assert metrics.values[f"r{percent}_mm"] == pytest.approx(50 - 7 * score, abs=0.02)
    slope = 0.97 * np.exp(-(scores[50] ** 2) / 2) / (7 * np.sqrt(2 * np.pi))
    assert metrics.values["rp_mm"] == pytest.approx(50 - 7 * scores[50] + 0.47 / slope, abs=0.1)
    assert "pdd20_10" in metrics.inapplicable


@pytest.mark.parametrize(("i50_mm", "expected_mm"), [(50, 50.85), (120, 123.38)])
def test_ionisation_converts_r50_and_withholds_other_ranges(i50_mm, expected_mm):
    metrics = measure_scan(create_electron_depth_dose(i50_mm, tail=0, ionisation=True))
    assert metrics.values["r50_mm"] == pytest.approx(expected_mm, abs=0.01)
    assert "ionisation" in metrics.reasons["r80_mm"]


def test_practical_range_needs_the_tail():
    assert "tail" in measure_scan(trim_scan(create_electron_depth_dose(), 0, 58)).reasons["rp_mm"]


def test_bragg_peak_gets_no_electron_energy():
    metrics = measure_scan(create_electron_depth_dose(150, 1.5, 0))
    assert metrics.beam_type == "proton"
    assert "e0_mev" in metrics.inapplicable


@pytest.mark.parametrize("step_mm", [0.5, 1, 2])
@pytest.mark.parametrize("side_mm", [100, 300])
@pytest.mark.parametrize(
    ("beam_type", "fluence", "metadata"),
    [
        ("flattened", np.ones_like, {}),
        ("FFF", compute_cone, {}),
        ("FFF", compute_cone, {"filter": "FFF"}),
        ("wedged", lambda x: compute_wedge(x / 2), {}),
        ("wedged", lambda x: compute_wedge(x / 2), {"wedge": True}),
    ],
)
def test_profile_edges_match_closed_forms(beam_type, fluence, metadata, side_mm, step_mm):
    scan = create_profile(side_mm, step_mm=step_mm, centre_mm=0.7, fluence=fluence, **metadata)
    metrics = measure_scan(scan)
    assert metrics.beam_type == beam_type
    assert metrics.beam_type_source == ("metadata" if metadata else "shape")
    assert_edges(metrics.values, 1.1 * side_mm, 0.7)


def test_inflection_edges_resist_noise():
    scan = create_profile(300, step_mm=0.2, fluence=compute_cone, filter="FFF")
    for seed in range(20):
        values = measure_scan(add_noise(scan, 0.005, seed)).values
        assert values["field_width_mm"] == pytest.approx(330, abs=0.5)


@pytest.mark.parametrize(("side_mm", "radius_mm"), [(60, 0.3 * 66), (300, 0.4 * 330)])
def test_unflatness_matches_the_cone(side_mm, radius_mm):
    metrics = measure_scan(create_profile(side_mm, fluence=compute_cone, filter="FFF"))
    assert metrics.values["unflatness"] == pytest.approx(1 / compute_cone(radius_mm), abs=0.002)
    assert "FFF" in metrics.reasons["flatness_percent"]


def test_peak_position_follows_a_displaced_cone():
    scan = create_profile(300, fluence=lambda x: 1 - abs(x - 3) / 300, filter="FFF")
    assert measure_scan(scan).values["peak_position_mm"] == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("dip_mm", [20, 0])
def test_dip_in_the_field_is_no_edge(dip_mm):
    scan = create_profile(fluence=lambda x: 1 - 0.55 * np.exp(-(((x - dip_mm) / 2) ** 2)))
    values = measure_scan(scan).values
    assert_edges(values, 110)
    assert values["flatness_percent"] == pytest.approx(100 * 0.55 / 1.45, abs=0.01)


@pytest.mark.parametrize("offset_mm", [(110, 0), (0, 0)])
def test_off_axis_profile_is_measured_about_its_own_centre(offset_mm):
    scan = create_profile(centre_mm=121, step_mm=2, collimator_offset_mm=offset_mm)
    assert_edges(measure_scan(scan).values, 110, 121)


@pytest.mark.parametrize(
    ("protocol", "side_mm", "flatness", "symmetry"),
    [
        ("tg-45", 200, 100 * 2e-4 * 80, 200 * 2e-4 * 80),
        ("elekta", 200, 100 * 1.016 / 0.984, 100 * 1.016 / 0.984),
        ("iec-60976", 70, 100 * 1.005 / 0.995, 100 * 1.005 / 0.995),
        ("iec-60976", 200, 100 * 1.016 / 0.984, 100 * 1.016 / 0.984),
        ("iec-60976", 400, 100 * 1.034 / 0.966, 100 * 1.034 / 0.966),
    ],
)
def test_protocol_matches_a_linear_tilt(protocol, side_mm, flatness, symmetry):
    scan = create_profile(side_mm, 0, sigma_mm=1.0, step_mm=0.5, fluence=lambda x: 1 + 2e-4 * x)
    values = measure_scan(scan, protocol).values
    assert values["flatness_percent"] == pytest.approx(flatness, abs=0.01)
    assert values["symmetry_percent"] == pytest.approx(symmetry, abs=0.01)


def test_iec_flatness_needs_a_50_mm_field():
    assert "50 mm" in measure_scan(create_profile(30), "iec-60976").reasons["flatness_percent"]


@pytest.mark.parametrize(
    ("low_mm", "high_mm", "expected"),
    [
        (0, 80, {"penumbra_right_mm"}),
        (-30, 30, set()),
        (20, 80, set()),
        (-56, 56, {"field_width_mm", "centre_mm", "flatness_percent", "symmetry_percent"}),
    ],
)
def test_profile_gives_only_metrics_within_its_range(low_mm, high_mm, expected):
    assert measure_scan(trim_scan(create_profile(), low_mm, high_mm)).values.keys() == expected


def test_cone_without_edges_gives_no_width():
    scan = trim_scan(create_profile(400, fluence=compute_cone, filter="FFF"), -200, 200)
    assert measure_scan(scan).values == {}


def test_beam_type_of_the_user_overrides_metadata():
    metrics = measure_scan(create_profile(filter="FF"), beam_type="FFF")
    assert (metrics.beam_type_source, metrics.values["unflatness"]) == (
        "user",
        pytest.approx(1, 1e-4),
    )


def test_positions_of_unknown_unit_give_no_metric():
    metrics = measure_scan(create_profile(unit_known=False))
    assert (metrics.values, "unit" in metrics.reasons["field_width_mm"]) == ({}, True)


@given(st.floats(-20, 20), st.floats(1e-15, 1e15), st.sampled_from([np.ones_like, compute_cone]))
def test_profile_metrics_follow_shift_scale_and_mirror(shift_mm, scale, fluence):
    scan = create_profile(200, fluence=lambda x: fluence(x) * (1 + 1e-4 * x))
    moved = replace(
        scan, position_mm=shift_mm - scan.position_mm[::-1], dose=scale * scan.dose[::-1]
    )
    original, actual = measure_scan(scan).values, measure_scan(moved).values
    assert actual["centre_mm"] == pytest.approx(shift_mm - original["centre_mm"], abs=1e-6)
    assert actual["penumbra_left_mm"] == pytest.approx(original["penumbra_right_mm"])
    assert actual["symmetry_percent"] == pytest.approx(original["symmetry_percent"])


@given(
    st.lists(st.tuples(st.floats(0.01, 60), st.floats(-1, 1)), min_size=3, max_size=25),
    st.floats(-200, 10),
    st.sampled_from(["depth", "crossplane", "diagonal"]),
    st.sampled_from([None, "flattened", "FFF", "wedged", "electron"]),
    st.sampled_from(list(PROTOCOLS)),
)
def test_any_curve_gives_a_finite_value_or_a_reason(samples, start_mm, axis, beam_type, protocol):
    steps_mm, dose = np.array(samples).T
    dose = dose.round(3)
    dose[len(dose) // 2] = 0.5
    scan = Scan(start_mm + steps_mm.cumsum(), dose, axis)
    metrics = measure_scan(scan, protocol, beam_type)
    names = [metric.name for metric in PROTOCOLS[protocol].list_descriptions(axis == "depth")]
    assert sorted([*metrics.values, *metrics.reasons]) == sorted(names)
    assert np.isfinite(list(metrics.values.values())).all()


def test_compare_curves_reports_a_three_percent_difference():
    scan = trim_scan(create_profile(), -30, 30)
    curve = Polyline(scan.position_mm, scan.dose)
    result = compare_curves(curve, curve.scale_dose(1.03), GammaCriteria(), scan=scan)
    assert result.difference_percent == pytest.approx(3, abs=0.001)
    assert (result.summary.points, result.summary.pass_percent) == (61, 0)
    assert result.summary.maximum == pytest.approx(1.5)
    assert all("edge" in metric.reason for metric in result.figures)


def test_compare_curves_gives_no_calculated_dmax_in_coarse_voxels():
    scan = create_depth_dose()
    curve = Polyline(scan.position_mm, scan.dose)
    result = compare_curves(curve, curve, GammaCriteria(), scan=scan, voxel_mm=5, as_scanned=curve)
    dmax, pdd10, *_ = result.figures
    assert (dmax.measured, dmax.calculated) == (measure_scan(scan).values["dmax_mm"], None)
    assert pdd10.difference == 0
