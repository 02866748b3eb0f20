import json
from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.compare import CompareRequest, ScanAdjustment, compare
from dosedesk.beam.curves.detectors import get_detector
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.selection import ScanChoice
from tests.support.analytic_beams import (
    compute_cone,
    compute_wedge,
    create_electron_depth_dose,
    create_profile,
)
from tests.support.dose_writers import compute_phantom_dose, write_dosxyz
from tests.support.scan_writers import compute_depth_dose, compute_profile, write_mcc

X_MM, Z_MM = np.arange(-90, 90.1, 0.25), np.arange(0, 300.1, 0.25)
PROFILE = Scan(X_MM, compute_profile(X_MM), "crossplane", (100, 100), 1000, 50, file="tank")
DEPTH = Scan(Z_MM, compute_depth_dose(Z_MM), "depth", (100, 100), 1000, file="tank")


def run_comparison(measured, simulated, **options):
    return compare(CompareRequest(tuple(measured), tuple(simulated), **options))


@pytest.mark.parametrize("normalise", ["maximum", "depth-100", "least-squares"])
def test_compare_ignores_the_dose_scale(normalise):
    simulated = [replace(scan, dose=scan.dose * 3e-16) for scan in (DEPTH, PROFILE)]
    result = run_comparison([PROFILE, DEPTH], simulated, normalise=normalise)
    assert [(pair.measured, pair.simulated) for pair in result.pairs] == [(0, 1), (1, 0)]
    assert result.summary.maximum < 1e-9


def test_compare_keeps_absolute_doses_on_request():
    (pair,) = run_comparison(
        [DEPTH], [replace(DEPTH, dose=DEPTH.dose * 1.05)], normalise="none"
    ).pairs
    assert pair.agreement.difference_percent.max() == pytest.approx(5)


def test_compare_fails_a_shift_until_it_is_centred():
    shifted = replace(PROFILE, position_mm=X_MM + 3)
    assert run_comparison([shifted], [PROFILE]).summary.maximum == pytest.approx(1.5, abs=0.02)
    centred = run_comparison([shifted], [PROFILE], centre=True)
    assert centred.pairs[0].shift_mm == pytest.approx(-3)
    assert centred.summary.pass_percent == 100


def test_compare_averages_the_measurement_over_voxels():
    centres_mm = np.arange(-87.5, 90, 5)
    within_mm = centres_mm[:, None] + np.linspace(-2.495, 2.495, 500)
    voxels = replace(
        PROFILE,
        position_mm=centres_mm,
        dose=compute_profile(within_mm).mean(axis=1),
        voxel_mm=(5, 5, 5),
    )
    strict = GammaCriteria(0.2, 0.2)
    assert run_comparison([PROFILE], [voxels], criteria=strict).summary.pass_percent == 100
    assert (
        run_comparison([PROFILE], [replace(voxels, voxel_mm=None)], criteria=strict).summary.maximum
        > 1
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"field_mm": (100, 120)}, "field size"),
        ({"field_mm": None}, "tank: The file does not state its field size"),
        ({"axis": "diagonal"}, "crossplane scan"),
        ({"depth_mm": 55}, "within 1 mm"),
        ({"ssd_mm": 900}, "SSD is 1000 mm, and its simulation's 900"),
        ({"energy_mv": 10}, "energy"),
        ({"filter": "FFF"}, "filter"),
        ({"scan_offset_mm": (0, 20)}, "off the beam axis"),
        ({"position_mm": X_MM + 500}, "hardly overlaps"),
    ],
)
def test_compare_lists_unmatched_scans_with_the_reason(changes, reason):
    measured = replace(PROFILE, energy_mv=6, filter="FF")
    result = run_comparison([measured], [replace(measured, **changes)])
    assert (result.pairs, result.summary.pass_percent) == ((), None)
    assert reason in result.unmatched[0].reason


def test_compare_prefers_the_same_axis_in_each_file():
    inplane = replace(PROFILE, axis="inplane")
    result = run_comparison([PROFILE], [inplane, PROFILE, replace(inplane, file="second")])
    assert [pair.simulated for pair in result.pairs] == [1, 2]
    assert "inplane" in result.pairs[1].notes[0]


def test_compare_command_extracts_the_measured_depths(command, tmp_path):
    (tmp_path / "tank.mcc").write_text(write_mcc(SCAN_DEPTH="51.00"), "ascii")
    (tmp_path / "run.3ddose").write_text(write_dosxyz(compute_phantom_dose()), "ascii")
    argv = ["beam", "compare", tmp_path / "tank.mcc", "--simulated", tmp_path / "run.3ddose"]
    rejection = command(*argv)
    assert rejection.status == 2
    assert "field_mm=" in rejection.stderr
    argv += ["--set", "run.3ddose:field_mm=100x120"]
    result = json.loads(command(*argv, "--json").stdout)
    assert len(result["pairs"]) == 3
    assert result["summary"]["pass_percent"] > 98
    assert "PDD20/10" in command(*argv).stdout
    adjusted = command(*argv, "--trim", "tank.mcc#1:20:", "--shift", "tank.mcc#2:1.5").stdout
    assert "trimmed to 20 to" in adjusted
    assert "shifted by +1.5 mm" in adjusted


def test_compare_applies_the_selection_of_a_fit():
    damaged = replace(DEPTH, dose=np.where(Z_MM > 200, 0.5, 1) * DEPTH.dose)
    assert run_comparison([damaged], [DEPTH]).summary.pass_percent < 70
    choices = (ScanChoice(0, to_mm=200), ScanChoice(1, use=False), ScanChoice(2, from_mm=500))
    result = run_comparison([damaged, PROFILE, PROFILE], [DEPTH, PROFILE], choices=choices)
    (pair,) = result.pairs
    assert pair.steps == ("The measurement is trimmed to 0 to 200 mm.",)
    assert result.summary.pass_percent == 100
    assert [entry.measured for entry in result.unmatched] == [2]


def test_compare_uses_the_widths_of_uneven_voxels():
    edges_mm = np.array([-90.0, -70, -60, -56, -54, -52, -50, -30, 0, 30, 50, 52, 54, 56, 60, 90])
    widths_mm, centres_mm = np.diff(edges_mm), (edges_mm[1:] + edges_mm[:-1]) / 2
    within_mm = centres_mm[:, None] + widths_mm[:, None] * np.linspace(-0.4995, 0.4995, 1000)
    voxels = replace(
        PROFILE,
        position_mm=centres_mm,
        dose=compute_profile(within_mm).mean(axis=1),
        voxel_mm=(4, 4, 4),
        voxel_widths_mm=widths_mm,
    )
    (pair,) = run_comparison([PROFILE], [voxels]).pairs
    assert abs(pair.agreement.difference_percent).max() < 0.1
    assert "2 to 30 mm voxels" in pair.steps[0]


def test_compare_mirrors_then_shifts_and_lists_each_step():
    simulated = create_profile(fluence=compute_wedge)
    measured = create_profile(centre_mm=4, fluence=lambda x: compute_wedge(-x))
    assert run_comparison([measured], [simulated]).summary.pass_percent < 30
    adjustment = ScanAdjustment(0, mirror=True, shift_mm=4)
    (pair,) = run_comparison([measured], [simulated], adjustments=(adjustment,)).pairs
    assert pair.agreement.summary.maximum < 1e-6
    assert [step.split()[3] for step in pair.steps] == ["mirrored", "shifted"]


def test_compare_centres_an_fff_profile_by_its_edges():
    simulated = create_profile(400, fluence=compute_cone)
    measured = create_profile(400, centre_mm=3, fluence=lambda x: compute_cone(x - 5))
    (pair,) = run_comparison([measured], [simulated], centre=True).pairs
    assert pair.shift_mm == pytest.approx(-3, abs=0.05)


def test_compare_renormalises_at_the_requested_position():
    simulated = replace(DEPTH, dose=DEPTH.dose * (1 + Z_MM / 2000))
    adjustments = (ScanAdjustment(0, normalise_at_mm=200),)
    (pair,) = run_comparison([DEPTH], [simulated], adjustments=adjustments).pairs
    assert pair.agreement.difference_percent[Z_MM == 200] == pytest.approx(0, abs=1e-3)
    assert "agree at 200 mm" in pair.steps[0]


@pytest.mark.parametrize("step_mm", [0.25, 2.0])
def test_compare_blur_adds_the_variance_of_the_detector(step_mm):
    sigma_mm = np.sqrt(2.5**2 + get_detector("cc13").blur_mm2)
    measured = create_profile(step_mm=step_mm, sigma_mm=sigma_mm, detector="CC13")
    simulated = create_profile(step_mm=step_mm, sigma_mm=2.5)
    (sharp,), (blurred,) = (
        run_comparison([measured], [simulated], blur=b).pairs for b in (False, True)
    )
    assert abs(sharp.agreement.difference_percent).max() > 6
    assert abs(blurred.agreement.difference_percent).max() < 0.1
    assert "σ = 2.25 mm" in blurred.steps[0]


@pytest.mark.parametrize("normalise", ["least-squares", "none"])
def test_compare_rejects_a_measurement_without_dose_in_the_voxels(normalise):
    position_mm = np.arange(-20.0, 21)
    measured = replace(PROFILE, position_mm=position_mm, dose=1.0 * (position_mm == -20))
    voxels = replace(PROFILE, position_mm=position_mm[10:], dose=np.ones(31), voxel_mm=(1, 1, 1))
    (unmatched,) = run_comparison([measured], [voxels], normalise=normalise).unmatched
    assert "no dose above zero" in unmatched.reason


def test_compare_does_not_blur_by_an_unknown_detector():
    (pair,) = run_comparison([PROFILE], [PROFILE], blur=True).pairs
    assert (pair.agreement.summary.maximum, "not known" in pair.steps[0]) == (0, True)


def test_compare_converts_r50_of_the_ionisation_curve_only():
    simulated = create_electron_depth_dose(tail=0)
    (pair,) = run_comparison([replace(simulated, ionisation=True)], [simulated]).pairs
    r50 = next(metric for metric in pair.agreement.figures if metric.name == "r50_mm")
    assert (r50.measured, r50.calculated) == pytest.approx((50.85, 50), abs=0.01)
    assert "ionisation" in pair.notes[0]


def test_compare_names_the_energy_before_the_field_size():
    measured = replace(PROFILE, energy_mv=10, field_mm=(50, 50))
    (entry,) = run_comparison([measured], [replace(PROFILE, energy_mv=6)]).unmatched
    assert "10 MV" in entry.reason
