"""Assumed metadata, duplicates, outliers and offsets, with scans drawn from the built-in model."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dosedesk.beam.curves.duplicates import find_duplicates
from dosedesk.beam.curves.width_check import measure_width_mm
from dosedesk.beam.fit import fit
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.synthetic_scans import (
    add_measurement_errors,
    select_typical_curves,
    synthesise_scans,
)
from dosedesk.beam.likelihood import estimator
from dosedesk.beam.review import review
from dosedesk.beam.selection import FitRequest, ScanChoice
from dosedesk.operation import run_to_completion

POINT = (0.375, 0.5, 0.375, 0.6)
TRUTH = {"energy_mev": 5.9, "spot_fwhm_cm": 0.15, "divergence_deg": 1.8}
METHODS = ["likelihood", "svr", "refined", "cnn"]


@pytest.fixture
def scans(clinac):
    return update_scans(add_measurement_errors(clinac(*POINT), seed=0), file="tank.mcc")


@pytest.fixture(scope="module")
def full_set():
    library = load_library(None)
    scans = add_measurement_errors(synthesise_scans(library, np.array(POINT), library.curves), 0)
    return update_scans(scans, file="tank.mcc", detector="unknown")


def update_scans(scans, **metadata):
    return tuple(replace(scan, **metadata) for scan in scans)


def update_scan(scans, index, **changes):
    return (*scans[:index], replace(scans[index], **changes), *scans[index + 1 :])


def is_covered(result):
    intervals = {name: result.parameters[name].interval95 for name in TRUTH}
    return all(low <= TRUTH[name] <= high for name, (low, high) in intervals.items())


@pytest.mark.parametrize(
    ("indices", "metadata", "key"),
    [
        ((1, 2, 4, 5), {"energy_mv": None}, "energy_mv"),
        ((0, 3), {"ssd_mm": None}, "ssd_mm"),
    ],
)
def test_fit_is_unconfirmed_without_evidence(scans, indices, metadata, key):
    subset = tuple(scans[index] for index in indices)
    result = fit(FitRequest(update_scans(subset, **metadata)))
    assert (result.verdict, result.settings) == ("unconfirmed", ())
    assert {parameter.status for parameter in result.parameters.values()} == {"undetermined"}
    assert key in result.summary
    assert "tank.mcc" in result.summary
    assert fit(FitRequest(subset)).verdict == "good"


def test_fit_is_unconfirmed_if_only_small_field_shows_filter(full_set):
    result = fit(FitRequest(update_scans(full_set[1:3], filter=None)))
    assert result.verdict == "unconfirmed"
    assert "filter" in result.summary


def test_build_up_alone_does_not_confirm_energy(scans):
    request = FitRequest(update_scans(scans[:3], energy_mv=None), (ScanChoice(0, to_mm=40),))
    assert fit(request).verdict == "unconfirmed"


@pytest.mark.parametrize("method", METHODS)
def test_curves_confirm_unstated_metadata(scans, method):
    unstated = update_scans(scans, energy_mv=None, filter=None, ssd_mm=None)
    assert fit(FitRequest(unstated, method=method)).verdict == "good"


@pytest.mark.parametrize("method", METHODS)
def test_depth_dose_of_another_file_confirms_nothing_among_several_beams(scans, method):
    separated = tuple(
        scan if scan.axis == "depth" else replace(scan, file="profiles.asc", energy_mv=None)
        for scan in scans
    )
    other_beam = replace(scans[0], file="10mv.mcc", energy_mv=10.0)
    result = fit(FitRequest((*separated, other_beam), method=method))
    assert (result.verdict, result.settings) == ("unconfirmed", ())
    assert "profiles.asc" in result.summary
    assert "10 MV" in result.uses[-1].reason


def test_fit_suggests_ssd_that_widths_imply(scans):
    moved = tuple(
        replace(scan, position_mm=scan.position_mm * (900 + depth) / (1000 + depth))
        if (depth := scan.depth_mm)
        else scan
        for scan in update_scans(scans, ssd_mm=None)
    )
    result = fit(FitRequest(moved))
    assert result.verdict == "unconfirmed"
    assert "about 900 mm" in result.summary


def test_fit_excludes_mislabelled_depth(scans):
    result = fit(FitRequest(update_scan(scans, 2, depth_mm=50.0)))
    assert (result.verdict, result.uses[2].used) == ("good", False)
    assert any("tank.mcc, scan 3" in warning for warning in result.warnings)
    assert result.parameters == fit(FitRequest(scans, (ScanChoice(2, use=False),))).parameters


def test_fit_excludes_mislabelled_depth_dose(full_set):
    result = fit(FitRequest(update_scan(full_set, 0, field_mm=(300.0, 300.0))))
    assert (result.verdict, result.uses[0].used) == ("good", False)
    assert is_covered(result)


@pytest.mark.parametrize("method", METHODS)
def test_fit_counts_duplicates_once(scans, method):
    copies = [update_scans(scans, file=f"copy{index}.mcc") for index in range(3)]
    single = fit(FitRequest(scans, method=method))
    repeated = fit(FitRequest(sum(copies, scans), method=method))
    assert repeated.parameters == single.parameters
    assert [use.used for use in repeated.uses] == [True] * 6 + [False] * 18
    assert "duplicate" in repeated.uses[6].reason


@settings(max_examples=20)
@given(st.integers(0, 5), st.floats(-6, 6), st.booleans(), st.integers(0, 20), st.integers(1, 99))
def test_duplicates_are_found_in_any_layout(clinac, index, exponent, is_mirrored, cut, seed):
    original, repeat = (add_measurement_errors(clinac(*POINT), each)[index] for each in (0, seed))
    position_mm, dose = original.position_mm[cut:], original.dose[cut:].round(1) * 10**exponent
    if is_mirrored and original.depth_mm:
        position_mm, dose = -position_mm[::-1], dose[::-1]
    copy = replace(original, position_mm=position_mm, dose=dose, file="copy", energy_mv=None)
    assert find_duplicates({0: copy, 1: repeat, 2: original}, max_count=3) == {0: 2}


@given(st.floats(15, 150), st.floats(-5, 5), st.floats(0, 0.003))
def test_width_is_measured_with_or_without_flattening(clinac, half_width_mm, shift_mm, slope):
    position_mm = np.arange(-200.0, 201)
    distance_mm = abs(position_mm - shift_mm)
    dose = 0.02 + (1 - slope * distance_mm) / (1 + np.exp((distance_mm - half_width_mm) / 1.5))
    scan = replace(clinac(*POINT)[1], position_mm=position_mm, dose=dose)
    assert measure_width_mm(scan) == pytest.approx(2 * half_width_mm, abs=0.6)


def test_fit_names_and_keeps_harmless_outlier(full_set):
    profile = full_set[15]
    bump = 1 + 0.04 * (abs(profile.position_mm - 60) < 30)
    result = fit(FitRequest(update_scan(full_set, 15, dose=profile.dose * bump)))
    assert 70 < result.curves[15].agreement.summary.pass_percent < 90
    assert (result.verdict, result.uses[15].used) == ("good", True)
    assert any("scan 16) disagrees" in warning for warning in result.warnings)


def test_fit_rejects_influential_outlier(scans):
    profile = scans[4]
    horns = 1 + 0.05 * (profile.position_mm / 150) ** 2
    result = fit(FitRequest(update_scan(scans, 4, dose=profile.dose * horns), detector="library"))
    assert result.verdict != "good" or is_covered(result)
    assert any("tank.mcc, scan" in warning for warning in result.warnings)


def test_fit_does_not_discard_only_evidence_of_wrong_beam(full_set):
    wide = replace(
        full_set[13], dose=full_set[13].dose * np.exp(-abs(full_set[13].position_mm) / 300)
    )
    result = fit(FitRequest((*full_set[:6], wide)))
    assert (result.verdict, result.uses[6].used) == ("poor-fit", True)
    assert "tank.mcc, scan 14" in result.summary


@pytest.mark.parametrize("method", METHODS)
def test_fit_corrects_electrometer_offset(scans, method):
    raised = tuple(replace(scan, dose=scan.dose + 0.01 * scan.dose.max()) for scan in scans)
    clean, result = (fit(FitRequest(each, method=method)) for each in (scans, raised))
    energies_mev = [each.parameters["energy_mev"].value for each in (clean, result)]
    assert energies_mev[1] == pytest.approx(energies_mev[0], abs=0.06)
    assert any("offset" in warning for warning in result.warnings)
    assert not any("offset" in warning for warning in clean.warnings)


@pytest.mark.parametrize("detector", ["library", "unknown"])
def test_depth_doses_give_no_spot_setting(clinac, detector):
    library = load_library(None)
    curves = [curve for curve in library.curves if curve.geometry.depth_mm is None]
    scans = synthesise_scans(library, np.array([0.98, 0.5, 0.05, 1.0]), curves)
    result = fit(FitRequest(tuple(scans), detector=detector))
    assert result.parameters["spot_fwhm_cm"].status == "undetermined"
    assert "spot_fwhm_cm" not in [setting.name for setting in result.settings]
    assert result.settings[0].name == "energy_mev"


def test_review_needs_no_detector_for_library_run(toy, toy_library):
    exported = update_scans(toy.simulate_scans((10.3, 1.6, 1.5), seed=0), voxel_mm=None)
    result = review(FitRequest(exported, library=toy_library.file))
    assert not result.needs_detector
    assert review(
        FitRequest(toy.measure_scans((10.3, 1.6, 1.5)), library=toy_library.file)
    ).needs_detector


def test_result_has_acceptance_matrix(scans):
    acceptance = fit(FitRequest(scans)).acceptance
    assert acceptance.columns == ("Depth dose", "14 mm", "100 mm")
    assert [row.label for row in acceptance.rows] == ["100 × 100 mm", "300 × 300 mm"]
    assert acceptance.passed


@settings(max_examples=25)
@given(st.integers(0, 2**31), st.sampled_from(["library", "unknown", "diode"]), st.booleans())
def test_screening_passes_only_scans_in_which_a_full_fit_finds_nothing(seed, detector, is_offset):
    library, random = load_library(None), np.random.default_rng(seed)
    exact = synthesise_scans(library, random.uniform(0, 1.2, 4), select_typical_curves(library))
    scans, size = add_measurement_errors(exact, seed), random.uniform(-1, 1)
    for index, scan in enumerate(scans):
        if is_offset:
            scans[index] = replace(scan, dose=scan.dose + 0.006 * size * scan.dose.max())
        elif index == seed % len(scans):
            scans[index] = replace(scan, dose=scan.dose * (1 + size * scan.position_mm / 3000))
    request = FitRequest(tuple(scans), detector=detector)
    actual = run_to_completion(estimator.find_scan_errors(request))
    expected = run_to_completion(estimator.solve_request(request, library))[2]
    assert (actual.excluded, actual.disagreeing) == (expected.excluded, expected.disagreeing)
    assert (actual.verdict == "poor-fit") == (expected.verdict == "poor-fit")
    assert any(actual.offsets.values()) == any(expected.offsets.values())
