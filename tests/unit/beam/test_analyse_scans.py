import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.analyse_scans import AnalyseRequest, analyse_scans
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.beam.selection import ScanChoice
from dosedesk.checks import InputError
from tests.support.analytic_beams import (
    compute_cone,
    create_commissioning_set,
    create_depth_dose,
    create_electron_depth_dose,
    create_profile,
)

SCANS = tuple(create_commissioning_set())
DEPTH_INDEX, PROFILE_INDEX = 2, 16  # The 100 mm field; its profile at 100 mm.


def replace_curve(index, source, scans=SCANS):
    """Return `scans` with the curve of `source` under the metadata of the scan at `index`."""
    changed = replace(scans[index], position_mm=source.position_mm, dose=source.dose)
    return (*scans[:index], changed, *scans[index + 1 :])


def list_named_scans(scans, **options):
    return {finding.scans for finding in analyse_scans(AnalyseRequest(scans, **options)).findings}


@pytest.mark.parametrize("seed", range(5))
def test_analyse_scans_accepts_noisy_sets_of_several_beams(seed):
    generator = np.random.default_rng(seed)
    scans = (*SCANS, *SCANS, *create_commissioning_set(10), *create_commissioning_set(6, 900))
    noisy = (replace(s, dose=s.dose * generator.normal(1, 0.0015, s.dose.size)) for s in scans)
    assert list_named_scans(tuple(noisy)) == set()


@pytest.mark.parametrize(
    ("index", "source", "kind", "text"),
    [
        (DEPTH_INDEX, create_depth_dose(200), "trend", "PDD(10)"),
        (DEPTH_INDEX, create_depth_dose(energy_mv=8), "trend", "PDD(10)"),
        (DEPTH_INDEX, create_depth_dose(150), "trend", "PDD(10)"),
        (0, create_depth_dose(100), "trend", "PDD(10)"),
        (5, create_depth_dose(100), "trend", "PDD(10)"),
        (DEPTH_INDEX, create_electron_depth_dose(), "beam-type", "Electron"),
        (PROFILE_INDEX, create_profile(100, 50), "width", "105.0 mm"),
        (PROFILE_INDEX, create_profile(102), "trend", "divergence"),
        (PROFILE_INDEX, create_profile(centre_mm=3), "centre", "3.0 mm"),
        (PROFILE_INDEX, create_profile(fluence=lambda x: 1 + 5e-4 * x), "symmetry", "4.4%"),
        (PROFILE_INDEX, create_profile(fluence=lambda x: 1 + 15e-4 * x), "beam-type", "tilted"),
        (PROFILE_INDEX, create_profile(fluence=compute_cone), "beam-type", "FFF"),
        (PROFILE_INDEX, create_profile(fluence=lambda x: 1 - 0.1 * (x == 9)), "discontinuity", "9"),
    ],
)
def test_analyse_scans_names_the_one_faulty_scan(index, source, kind, text):
    scans = replace_curve(index, source)
    if kind == "beam-type" and index == DEPTH_INDEX:
        scans = tuple(replace(scan, radiation="photon") for scan in scans)
    findings = analyse_scans(AnalyseRequest(scans)).findings
    assert {finding.scans for finding in findings} == {(index,)}
    (message,) = (finding.message for finding in findings if finding.kind == kind)
    assert text in message
    assert f"6mv.csv, scan {index + 1}" in message


@pytest.mark.parametrize("power", [0.01, 0.5, 1])
@pytest.mark.parametrize("sides_mm", [(40, 100, 400), (30, 50, 100, 150, 200, 300, 400)])
def test_analyse_scans_accepts_any_smooth_rise(sides_mm, power):
    fractions = np.power(sides_mm, power) - sides_mm[0] ** power
    attenuations = 0.006 - 0.0018 * fractions / fractions[-1]
    depth_mm = SCANS[0].position_mm
    scans = tuple(
        create_depth_dose(side_mm, dose=np.exp(-mu * depth_mm) - np.exp(-0.28 * depth_mm))
        for side_mm, mu in zip(sides_mm, attenuations, strict=True)
    )
    assert list_named_scans(scans) == set()


def test_analyse_scans_names_both_of_two_swapped_fields():
    scans = replace_curve(4, SCANS[1], replace_curve(1, SCANS[4]))
    assert list_named_scans(scans) == {(1,), (4,)}


@pytest.mark.parametrize("index", range(3))
def test_analyse_scans_includes_the_faulty_one_of_three_fields(index):
    scans = replace_curve(index, create_depth_dose(energy_mv=12 if index < 2 else 4), SCANS[0:5:2])
    assert list_named_scans(scans) == {(index,)}


def test_analyse_scans_names_both_when_two_scans_conflict():
    assert list_named_scans(replace_curve(1, SCANS[0], (SCANS[2], SCANS[5]))) == {(0, 1)}


def test_analyse_scans_names_a_curve_saved_under_two_fields():
    assert list_named_scans(replace_curve(5, SCANS[4])) == {(4, 5)}


def test_analyse_scans_names_the_odd_repeat():
    horned = create_profile(fluence=lambda x: 1 + 0.05 * (x / 44) ** 2)
    assert list_named_scans((create_profile(), horned, create_profile())) == {(1,)}
    assert list_named_scans((create_profile(), horned)) == {(0, 1)}


def test_analyse_scans_reports_a_wrong_ssd_once_per_field():
    scans = tuple(replace(scan, ssd_mm=900) for scan in SCANS[14:18])
    assert list_named_scans(scans) == {(0, 1, 2, 3)}


def test_analyse_scans_compares_with_the_baseline():
    scans = (*replace_curve(PROFILE_INDEX, create_profile(102.5)), create_profile(70, energy_mv=6))
    baseline = (*create_commissioning_set(10), *SCANS)
    result = analyse_scans(AnalyseRequest(scans, baseline=baseline))
    comparison = result.scans[PROFILE_INDEX].baseline
    assert (comparison.scan, comparison.exceeded) == (
        len(SCANS) + PROFILE_INDEX,
        ("field_width_mm",),
    )
    assert comparison.differences["field_width_mm"] == pytest.approx(2.75, abs=0.01)
    assert [f.scans for f in result.findings if f.kind == "baseline"] == [(PROFILE_INDEX,)]
    assert "field size" in result.scans[-1].baseline.note
    assert result.warnings == ("1 of 31 scans have no baseline scan.",)


def test_analyse_scans_applies_the_selection():
    choices = (ScanChoice(0, use=False), ScanChoice(1, to_mm=150), ScanChoice(2, from_mm=900))
    result = analyse_scans(AnalyseRequest(SCANS[:3], choices=choices))
    (scan,) = result.scans
    assert (scan.scan, scan.metrics["pdd20_10"]) == (1, None)
    assert "omits 200 mm" in scan.reasons["pdd20_10"]
    assert "scan 3" in result.warnings[0]


def test_analyse_scans_plots_each_beam_apart():
    result = analyse_scans(AnalyseRequest((*SCANS, *create_commissioning_set(10))))
    six, ten = (trend for trend in result.trends if trend.title.startswith("PDD(10)"))
    assert (six.beam, six.series[0].x) == ("6 MV, SSD 1000 mm", (30, 50, 100, 150, 200, 300))
    assert (np.diff(six.series[0].y) > 0).all()
    assert min(np.subtract(ten.series[0].y, six.series[0].y)) > 0


def test_analyse_scans_plots_each_direction_apart():
    scans = [s for s in SCANS if s.field_mm == (100, 100) and s.axis == "crossplane"]
    result = analyse_scans(AnalyseRequest((*scans, *(replace(s, axis="inplane") for s in scans))))
    assert [(series.name, series.x) for series in result.trends[0].series] == [
        (f"100 × 100 mm {axis}", (15, 50, 100, 200)) for axis in ("crossplane", "inplane")
    ]


@pytest.mark.parametrize(
    ("options", "field"),
    [({"scans": ()}, "scans"), ({"scans": SCANS, "choices": (ScanChoice(99),)}, "choices.0.scan")],
)
def test_analyse_request_rejects_bad_input(options, field):
    with pytest.raises(InputError) as error:
        AnalyseRequest(**options)
    assert error.value.field == field


def test_analyse_command_prints_text_json_and_csv(command, tmp_path):
    current, baseline = tmp_path / "now.csv", tmp_path / "then.csv"
    current.write_text(format_scan_table(replace_curve(DEPTH_INDEX, create_depth_dose(200))))
    baseline.write_text(format_scan_table(SCANS))
    argv = ["beam", "analyse", current, "--protocol", "iec-60976", "--baseline", baseline]
    result = json.loads(command(*argv, "--json").stdout)
    profile = result["scans"][PROFILE_INDEX]
    expected = ["100 × 100 mm crossplane at 100 mm", "crossplane", [100, 100], 100, "flattened"]
    assert [profile[k] for k in ("label", "axis", "field_mm", "depth_mm", "beam_type")] == expected
    assert profile["metrics"]["flatness_percent"] == pytest.approx(100, abs=0.01)
    assert profile["metrics"]["unflatness"] is None
    assert {finding["kind"] for finding in result["findings"]} == {"trend", "baseline"}
    assert "now.csv, scan 3): PDD(10) is" in command(*argv).stdout
    rows = list(csv.DictReader(command(*argv, "--csv").stdout.splitlines()))
    assert float(rows[DEPTH_INDEX]["pdd10_percent_change"]) > 2
    assert rows[0]["protocol"] == "iec-60976"
