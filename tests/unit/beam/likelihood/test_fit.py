"""Verdicts, refusals and reports, with the built-in library."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk import api
from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.curves.detectors import DETECTORS, get_detector, identify_detector
from dosedesk.beam.fit import fit
from dosedesk.beam.methods import methods
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.beam.review import review
from dosedesk.beam.selection import FitRequest, ScanChoice
from dosedesk.checks import InputError
from dosedesk.operation import run_to_completion
from dosedesk.serialisation import serialise_record
from dosedesk.verification.beam_cases import run_beam_checks

INTERIOR_POINT = (0.5, 0.5, 0.4, 0.6)


@pytest.fixture
def scan_file(clinac, tmp_path):
    path = tmp_path / "scans.csv"
    path.write_text(format_scan_table(clinac(*INTERIOR_POINT)), encoding="utf-8")
    return path


def test_example_is_labelled_synthetic_and_recovered():
    example = api.call("beam.example", {})
    scans = api.call("beam.scans", {"files": example["files"]})["scans"]
    result = api.call("beam.fit", {"scans": scans})
    assert result["verdict"] == "good"
    assert result["heading"] == "PRIMO's model of a Clinac 2300C/D at 6 MV"
    assert any("synthetic" in warning for warning in result["warnings"])
    for name, parameter in result["parameters"].items():
        assert parameter["interval95"][0] <= example["truth"][name] <= parameter["interval95"][1]
    assert result["parameters"]["energy_fwhm_mev"]["status"] == "undetermined"


def test_self_check_passes_for_all_methods():
    checks = [
        c
        for group in serialise_record(run_to_completion(run_beam_checks()))["groups"]
        for c in group["checks"]
    ]
    assert {"PCA/SVR", "CNN"} < {check["case"] for check in checks}
    assert [check for check in checks if not check["passed"]] == []


@pytest.mark.parametrize("detector", ["library", "unknown"])
@pytest.mark.parametrize(
    ("point", "name", "expected_message"),
    [
        ((1.8, 0.5, 0.4, 0.6), "energy_mev", "above 6.4 MeV"),
        ((-0.8, 0.5, 0.4, 0.6), "energy_mev", "below 5.6 MeV"),
        ((0.5, 0.5, 1.3, 0.6), "spot_fwhm_cm", "above 0.4 cm"),
        ((0.5, 0.5, 0.4, 1.4), "divergence_deg", "above 3°"),
    ],
)
def test_fit_reports_beam_outside_library(clinac, point, name, expected_message, detector):
    result = fit(FitRequest(clinac(*point), detector=detector))
    assert (result.verdict, result.settings) == ("outside-library", ())
    assert result.parameters[name].status == "at-edge"
    assert expected_message in result.summary
    assert "determined" not in {parameter.status for parameter in result.parameters.values()}


def test_fit_reports_beam_at_edge(clinac):
    result = fit(FitRequest(clinac(0, 0.5, 0, 0.6)))
    assert result.verdict == "good"
    assert result.parameters["energy_mev"].interval95[0] == 5.6
    assert [p.status for p in result.parameters.values()].count("at-edge") == 2


DISTORTIONS = {
    "an unstated wedge": lambda s: (
        {"dose": s.dose * np.exp(s.position_mm / 400)} if s.depth_mm else {}
    ),
    "no filter": lambda s: (
        {"dose": s.dose * np.exp(-abs(s.position_mm) / 250)} if s.depth_mm else {}
    ),
    "18 MV": lambda s: {} if s.depth_mm else {"dose": s.dose * np.exp(s.position_mm / 700)},
    "swapped depths": lambda s: {"depth_mm": 114 - s.depth_mm} if s.depth_mm else {},
    "a constant": lambda s: {"dose": np.ones_like(s.dose)},
    "noise": lambda s: {"dose": np.random.default_rng(0).random(s.dose.size)},
}


@pytest.mark.parametrize("detector", ["library", "unknown"])
@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_fit_rejects_unexplained_scans(clinac, distortion, detector):
    scans = tuple(
        replace(scan, **DISTORTIONS[distortion](scan)) for scan in clinac(*INTERIOR_POINT)
    )
    lenient = GammaCriteria(dose_percent=50, distance_mm=50)
    result = fit(FitRequest(scans, detector=detector, gamma=lenient))
    assert (result.verdict, result.settings) == ("poor-fit", ())
    assert "determined" not in {parameter.status for parameter in result.parameters.values()}


@pytest.mark.parametrize("method", ["likelihood", "svr"])
@pytest.mark.parametrize(
    ("metadata", "expected_message"),
    [
        ({"radiation": "electron"}, "electron"),
        ({"energy_mv": 10.0}, "10 MV; the model is for 6 MV"),
        ({"filter": "FFF"}, "FFF"),
        ({"wedge": True}, "wedged"),
        ({"blocked": True}, "blocked"),
        ({"ssd_mm": 700.0}, "700 mm; the model is for 1000 mm"),
        ({"collimator_offset_mm": (0.0, -110.0)}, "off the beam axis"),
        ({"field_mm": None}, "field size"),
        ({"unit_known": False}, "unit"),
    ],
)
def test_fit_refuses_scans_of_other_beams(clinac, metadata, expected_message, method):
    scans = tuple(replace(scan, **metadata) for scan in clinac(*INTERIOR_POINT))
    with pytest.raises(InputError, match=expected_message):
        fit(FitRequest(scans, method=method))


def test_fit_lists_unused_scans_with_reasons(clinac):
    scans = clinac(*INTERIOR_POINT)
    profile = scans[1]
    unusable = {
        "library has 30 × 30": replace(profile, field_mm=(400.0, 400.0)),
        "14, 50, 100, 200 and 300 mm": replace(profile, depth_mm=350.0),
        "duplicate": replace(profile, file="copy.csv"),
        "covers under 3": replace(profile, position_mm=profile.position_mm / 20),
        "inside the field": replace(
            profile, position_mm=profile.position_mm[:20], dose=profile.dose[:20], depth_mm=50.0
        ),
        "by choice": replace(profile, dose=profile.dose**2),
    }
    request = FitRequest((*scans, *unusable.values()), (ScanChoice(11, use=False),))
    result = fit(request)
    assert result.uses == review(request).uses
    for use, expected_message in zip(result.uses[6:], unusable, strict=True):
        assert not use.used
        assert expected_message in use.reason
    assert result.parameters == fit(FitRequest(scans)).parameters
    assert any("5 of 12 scans cannot be used" in warning for warning in result.warnings)


def test_fit_warns_of_assumed_metadata(clinac):
    scans = tuple(
        replace(s, energy_mv=None, filter=None, ssd_mm=None) for s in clinac(*INTERIOR_POINT)
    )
    assert any("energy 6 MV, filter FF, SSD 1000 mm" in w for w in fit(FitRequest(scans)).warnings)


def test_review_requests_detector_and_missing_scans(clinac):
    result = review(FitRequest((replace(clinac(*INTERIOR_POINT)[1], detector=None),)))
    assert (result.can_fit, result.needs_detector, len(result.missing)) == (True, True, 2)
    assert not review(FitRequest(())).can_fit


def test_settings_refit_energy_for_held_spread(clinac):
    default, wide = (
        fit(FitRequest(clinac(*INTERIOR_POINT), hold=h)) for h in ({}, {"energy_fwhm_mev": 1})
    )
    assert (default.settings[1].value, default.settings[1].held) == (0.5, True)
    assert default.settings[0].value == pytest.approx(6.0, abs=0.002)
    assert wide.settings[0].value < 5.98
    assert wide.parameters == default.parameters
    assert default.trade_offs[0].correlation < -0.3


def test_fitted_curve_has_no_dmax(clinac):
    figures = fit(FitRequest(clinac(*INTERIOR_POINT), detector="diode")).curves[0].agreement.figures
    dmax, pdd10 = figures[:2]
    assert (dmax.name, dmax.calculated) == ("dmax_mm", None)
    assert 66.1 < pdd10.calculated < 67.4


def test_methods_agree_and_report_refusals(clinac):
    compared = methods(FitRequest(clinac(*INTERIOR_POINT))).methods
    assert [m.parameters["spot_fwhm_cm"].value for m in compared] == pytest.approx(
        [0.16] * 4, abs=0.03
    )
    refusals = [
        method.refusal for method in methods(FitRequest(clinac(*INTERIOR_POINT)[:1])).methods
    ]
    assert refusals[0] is None
    assert all("set-ups" in refusal for refusal in refusals[1:])


@pytest.mark.parametrize(
    ("metadata", "name"),
    [
        ({"detector": "PTW 23343 Markus"}, "markus"),
        ({"detector": "Advanced Markus"}, "advanced-markus"),
        ({"detector": "PTW 31021 Semiflex 3D"}, "semiflex-3d"),
        ({"detector": "CC 04 Photons"}, "cc04"),
        ({"detector": "Edge Detector"}, "small-diode"),
        ({"detector": "fotonowa", "detector_kind": "diode"}, "diode"),
        ({"detector": "ours", "detector_kind": "chamber"}, "unknown"),
        ({"detector": "ours", "detector_radius_mm": 2.0}, "stated"),
        ({"detector": None, "voxel_mm": (5.0, 5.0, 5.0)}, "library"),
        ({"detector": None, "voxel_mm": (2.0, 5.0, 5.0)}, "voxel"),
    ],
)
def test_fit_identifies_detector_from_metadata(clinac, metadata, name):
    assert identify_detector(replace(clinac(*INTERIOR_POINT)[1], **metadata), 5.0).name == name


def test_detector_names_are_accepted():
    assert [get_detector(detector.name) for detector in DETECTORS] == list(DETECTORS)


def test_command_prints_json(command, scan_file):
    flags = "--skip", "scans.csv#2", "--trim", f"{scan_file}#1:20:", "--weight", "scans.csv#3:0,5"
    outcome = command("beam", "fit", scan_file, "--exact-setup", "--json", *flags)
    result = json.loads(outcome.stdout)
    assert (outcome.status, result["verdict"]) == (0, "good")
    assert result["parameters"]["divergence_deg"]["value"] == pytest.approx(1.8, abs=0.02)
    assert [use["used"] for use in result["uses"]] == [True, False, True, True, True, True]
    assert min(result["curves"][0]["agreement"]["position_mm"]) >= 20
    assert all(warning in outcome.stderr for warning in result["warnings"])


@pytest.mark.parametrize("method", ["likelihood", "refined", "all"])
def test_command_prints_heading(command, scan_file, method):
    text = command("beam", "fit", scan_file, "--method", method).stdout
    assert text.startswith("For PRIMO's model of a Clinac 2300C/D at 6 MV")
    assert "Focal spot FWHM, cm" in text


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        (["--detector", "thermometer"], "must be one of semiflex-3d"),
        (["--hold", "energy_fwhm_mev=2"], "from 0 to 1 MeV"),
        (["--hold", "colour=2"], "no parameter"),
        (["--trim", "scans.csv:50:10"], "scans.csv, scan 1) is 50 to 10 mm; it must rise"),
        (["--trim", "scans.csv"], "SCAN:FROM:TO"),
        (["--weight", "scans.csv:-1"], "Weight is -1"),
        (["--skip", "other.csv"], "not among the scans"),
        (["--skip", "scans.csv"], "No scan can be used"),
        (["--dose-percent", "nan"], "Dose criterion"),
        (["--model", "mine.npz", "--method", "likelihood"], "takes --library"),
        (["--library", "absent.npz"], "cannot be read"),
    ],
)
def test_command_rejects_invalid_flags(command, scan_file, flags, expected_message):
    outcome = command("beam", "fit", scan_file, *flags)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert expected_message in outcome.stderr


@pytest.mark.parametrize(("machine", "is_named"), [("2300_4", False), ("Clinac iX", True)])
def test_review_warns_of_other_machine(clinac, machine, is_named):
    scans = tuple(replace(scan, machine=machine) for scan in clinac(*INTERIOR_POINT))
    assert any(machine in warning for warning in review(FitRequest(scans)).warnings) == is_named


@given(st.integers(0, 2**31), st.sampled_from(["library", "unknown", "farmer"]), st.booleans())
def test_fit_returns_finite_result_for_fragments(clinac, seed, detector, exact):
    random, scans = np.random.default_rng(seed), []
    for index in random.integers(0, 6, random.integers(1, 4)):
        scan = clinac(*random.random(4))[index]
        ends_mm = random.choice(scan.position_mm, 2, replace=False)
        position_mm = np.unique(random.uniform(*np.sort(ends_mm), random.choice([3, 8, 40, 900])))
        dose = (
            np.interp(position_mm, scan.position_mm, scan.dose)
            + random.choice([0, 0, -0.9]) * scan.dose.min()
        )
        dose *= random.lognormal(0, random.choice([0, 0.003, 0.3]), dose.size)
        depth_mm = scan.depth_mm and float(random.choice([scan.depth_mm, random.uniform(8, 305)]))
        scans.append(replace(scan, position_mm=position_mm, dose=dose, depth_mm=depth_mm))
    request = FitRequest(tuple(scans), detector=detector, exact_setup=exact)
    if not review(request).can_fit:
        with pytest.raises(InputError, match="No scan can be used"):
            fit(request)
        return
    for parameter in fit(request).parameters.values():
        low, high = parameter.interval95
        assert parameter.range[0] <= low <= parameter.value <= high <= parameter.range[1]


def test_command_prints_each_warning_of_all_methods_once(command, scan_file):
    assert command("beam", "fit", scan_file, "--method", "all").stderr.count("synthetic") == 1
