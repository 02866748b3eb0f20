from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.file_format import load_built_in_model
from dosedesk.beam.deepbeam.prediction import estimate_parameters
from dosedesk.beam.readers.read import read_scans
from dosedesk.checks import InputError
from dosedesk.files import File

BEAM = np.array([5.93, 0.5, 0.17, 2.2])
METHODS = ["svr", "refined", "cnn"]


def create_setup_scans(setup, beam=BEAM):
    model = load_built_in_model(setup)
    return [
        Scan(p.position_mm, dose, p.axes[0], p.field_mm, 1000.0, p.depth_mm)
        for p, dose in zip(model.profiles, model.reconstruct_curves(beam), strict=True)
    ]


def estimate_values(*arguments):
    return np.array(list(estimate_parameters(*arguments).values.values()))


def trim_scan(scan, keep):
    return replace(scan, position_mm=scan.position_mm[keep], dose=scan.dose[keep])


@pytest.mark.parametrize("setup", [1, 2, 3])
@pytest.mark.parametrize("method", METHODS)
def test_estimate_recovers_the_beam_from_each_setup(setup, method):
    result = estimate_parameters(create_setup_scans(setup), method)
    assert (result.model.name, result.verdict, result.unused) == (f"Set-up {setup}", "good", {})
    limits = [3 * parameter.rms_error for parameter in result.model.parameters]
    np.testing.assert_array_less(abs(list(result.values.values()) - BEAM), np.maximum(limits, 0.03))
    assert result.statuses["energy_fwhm_mev"] == "undetermined"
    assert result.warnings == (
        "Energy FWHM cannot be determined from these curves; it is held at 0.5 MeV.",
    )


@given(st.lists(st.floats(-12, 6), min_size=7, max_size=7), st.sampled_from(METHODS))
def test_estimate_ignores_the_scale_of_each_scan(exponents, method):
    scans = create_setup_scans(3)
    scans.append(replace(create_setup_scans(3, BEAM * 1.03)[4], axis="inplane"))
    scaled = [replace(s, dose=s.dose * 10**e) for s, e in zip(scans, exponents, strict=True)]
    np.testing.assert_allclose(
        estimate_values(scaled, method), estimate_values(scans, method), atol=1e-5
    )


def test_estimate_scales_fitted_curves_to_each_scan():
    scans = [
        replace(scan, dose=scan.dose * 10.0**index)
        for index, scan in enumerate(create_setup_scans(3))
    ]
    curves = estimate_parameters(scans, "refined").curves
    for index, scan in enumerate(scans):
        np.testing.assert_allclose(curves[index].dose, scan.dose, atol=2e-3 * scan.dose.max())


def test_refinement_follows_the_most_weighted_profile():
    scans = create_setup_scans(2)
    scans[1] = create_setup_scans(2, np.array([5.93, 0.5, 0.35, 2.2]))[1]
    spots = [estimate_values(scans, "refined", [1, weight, 1, 1])[2] for weight in (1e-3, 1, 1e3)]
    assert spots[0] < spots[1] < spots[2]
    np.testing.assert_allclose(spots[::2], [0.17, 0.35], atol=0.01)


def test_estimate_falls_back_to_a_smaller_setup():
    scans = create_setup_scans(3)
    result = estimate_parameters([scans[0], *scans[2:]], "svr")
    assert result.model.name == "Set-up 2"
    assert result.unused == {2: "It is not among the curves of Set-up 2."}


def test_estimate_rescales_a_slightly_deeper_profile():
    scans = create_setup_scans(3)
    expected = estimate_values(scans, "svr")
    scans[4] = replace(scans[4], depth_mm=16.0, position_mm=scans[4].position_mm * 1016 / 1014)
    np.testing.assert_allclose(estimate_values(scans, "svr"), expected, atol=1e-9)


def test_estimate_mirrors_a_half_profile():
    scans = create_setup_scans(3)
    scans[4] = trim_scan(scans[4], scans[4].position_mm >= 0)
    result = estimate_parameters(scans, "refined")
    assert "mirror image" in result.warnings[-1]
    np.testing.assert_allclose(list(result.values.values()), BEAM, atol=0.05)


@pytest.mark.parametrize(
    "change",
    [
        {"depth_mm": 50.0},
        {"depth_mm": None},
        {"field_mm": (300.0, 100.0)},
        {"axis": "diagonal"},
        {"ssd_mm": 900.0},
        {"scan_offset_mm": (0.0, 40.0)},
        {"unit_known": False},
    ],
)
def test_estimate_names_a_missing_profile(change):
    scans = create_setup_scans(2)
    scans[3] = replace(scans[3], **change)
    with pytest.raises(InputError, match="set-up 2, also needs the 300 × 300 mm profile at 100 mm"):
        estimate_parameters(scans, "svr")


def test_estimate_rejects_a_short_scan():
    scans = create_setup_scans(2)
    short = trim_scan(scans[0], scans[0].position_mm < 250)
    assert "the model needs 3 to 300 mm" in estimate_parameters([*scans, short], "svr").unused[4]
    with pytest.raises(InputError, match="falls short"):
        estimate_parameters([short, *scans[1:]], "svr")


@pytest.mark.parametrize("method", METHODS)
def test_verdict_is_poor_fit_for_an_unflattened_profile(method):
    scans = create_setup_scans(2)
    scans[2] = replace(scans[2], dose=scans[2].dose * (1 - abs(scans[2].position_mm) / 400))
    result = estimate_parameters(scans, method)
    assert result.verdict == "poor-fit"
    assert "300 × 300 mm profile at 14 mm" in result.warnings[0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("energy_mev", [4.8, 5.3, 6.7, 7.5])
def test_verdict_is_not_good_beyond_the_energy_range(method, energy_mev):
    softest, hardest = (create_setup_scans(3, np.array([edge, 0.5, 0.2, 2])) for edge in (5.6, 6.4))
    fraction = (energy_mev - 5.6) / 0.8
    scans = [
        replace(soft, dose=soft.dose + fraction * (hard.dose - soft.dose))
        for soft, hard in zip(softest, hardest, strict=True)
    ]
    result = estimate_parameters(scans, method)
    assert result.verdict != "good"
    assert result.statuses["energy_mev"] == "at-edge"


@pytest.mark.parametrize(("shift_mm", "is_poor"), [(1.5, False), (6.0, True)])
def test_verdict_is_poor_fit_only_for_a_large_shift(shift_mm, is_poor):
    scans = create_setup_scans(3)
    position_mm = scans[1].position_mm
    scans[1] = replace(scans[1], dose=np.interp(position_mm - shift_mm, position_mm, scans[1].dose))
    assert (estimate_parameters(scans, "refined").verdict == "poor-fit") == is_poor


def read_measured_scans(shared, pattern):
    paths = sorted((shared / "beam" / "DeepBeam" / "Measured").glob(pattern))
    return [scan for path in paths for scan in read_scans(File.read(path))]


# The authors' results after refinement: energy, energy FWHM (held), spot and divergence.
@pytest.mark.parametrize(
    ("pattern", "published", "at_edge"),
    [
        ("Method1/*.dat", (5.86, 0.5, 0.000, 2.44), "spot_fwhm_cm"),
        ("Method2/*.mcc", (5.60, 0.5, 0.248, 2.39), "energy_mev"),
        ("Method3/*.mcc", (5.60, 0.5, 0.238, 2.41), "energy_mev"),
    ],
)
def test_refinement_reproduces_the_published_results(pattern, published, at_edge, shared):
    result = estimate_parameters(read_measured_scans(shared, pattern), "refined")
    assert result.model.name == f"Set-up {pattern[6]}"
    errors = abs(np.array(list(result.values.values())) - published)
    np.testing.assert_array_less(errors, (0.05, 1e-9, 0.02, 0.1))
    assert (result.statuses[at_edge], result.verdict) == ("at-edge", "outside-library")
    assert any("rests on the edge" in warning for warning in result.warnings)


def test_svr_extrapolates_energy_but_clips_a_negative_width(shared):
    result = estimate_parameters(read_measured_scans(shared, "Method1/*.dat"), "svr")
    assert result.values["energy_mev"] < 5.6
    assert result.values["spot_fwhm_cm"] == 0
    assert result.verdict == "outside-library"


def test_cnn_warns_when_the_other_methods_disagree(shared):
    result = estimate_parameters(read_measured_scans(shared, "Method3/*.mcc"), "cnn")
    assert "Initial energy: the methods disagree" in result.warnings[0]
