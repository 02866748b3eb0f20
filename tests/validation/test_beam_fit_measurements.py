"""The fit on real scans: DeepBeam's measured sets, and other clinics' published files."""

import json
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from dosedesk.beam.fit import fit
from dosedesk.beam.likelihood.model_discrepancy import load_allowances
from dosedesk.beam.likelihood.solver import solve_problem
from dosedesk.beam.readers.read import read_scans
from dosedesk.beam.selection import FitRequest
from dosedesk.files import File
from dosedesk.operation import run_to_completion
from dosedesk.resources import read_resource
from dosedesk.training.beam.allowances import calibrate_allowances, load_problem
from dosedesk.training.beam.measured_sets import MEASURED_SETS

PARAMETER_NAMES = ("energy_mev", "spot_fwhm_cm", "divergence_deg")


def read_files(directory, pattern):
    paths = sorted(directory.glob(pattern))
    return tuple(scan for path in paths for scan in read_scans(File.read(path)))


@cache
def fit_set(data_directory, name, **options):
    return fit(FitRequest(MEASURED_SETS[name].read_scans(data_directory), **options))


def is_within_interval(result, other, name):
    low, high = other.parameters[name].interval95
    return low <= result.parameters[name].value <= high


@pytest.mark.parametrize("name", MEASURED_SETS)
def test_fit_uses_every_scan_in_range(shared, name):
    result, scans = fit_set(shared, name), MEASURED_SETS[name].read_scans(shared)
    is_usable = [
        scan.energy_mv in (6, None) and scan.filter != "FFF" and 30 <= scan.field_mm[0] <= 300
        for scan in scans
    ]
    assert result.verdict == "good"
    assert [use.used for use in result.uses] == is_usable
    assert all(use.reason for use in result.uses if not use.used)
    assert 0.3 < result.chi_squared < 2


@pytest.mark.parametrize("name", ["diode", "may", "december"])
def test_fit_does_not_depend_on_build_up_penumbra_or_tails(shared, name):
    whole, core = fit_set(shared, name), fit_set(shared, name, core_only=True)
    assert whole.gamma.pass_percent >= 95
    determined = [each for each in PARAMETER_NAMES if core.parameters[each].status == "determined"]
    assert "energy_mev" in determined
    assert all(is_within_interval(whole, core, each) for each in determined)


@pytest.mark.parametrize("name", PARAMETER_NAMES)
def test_fit_agrees_for_one_machine_seven_months_apart(shared, name):
    may, december = fit_set(shared, "may"), fit_set(shared, "december")
    assert is_within_interval(may, december, name)
    assert is_within_interval(december, may, name)
    assert may.parameters[name].status == december.parameters[name].status == "determined"


def test_diode_spot_interval_overlaps_chamber_interval(shared):
    diode, chamber = (fit_set(shared, n).parameters["spot_fwhm_cm"] for n in ("diode", "december"))
    assert diode.status == "determined"
    assert diode.interval95[1] > chamber.interval95[0]


def test_disjoint_subsets_agree_within_intervals(shared):
    scans = MEASURED_SETS["iba_table"].read_scans(shared)
    subsets = [(30, 100, 300), (40, 60), (50, 70, 200)]
    results = [
        fit(FitRequest(tuple(scan for scan in scans if scan.field_mm[0] in sides_mm)))
        for sides_mm in subsets
    ]
    assert {result.verdict for result in results} == {"good"}
    for first, second in combinations(results, 2):
        for name in PARAMETER_NAMES:
            assert is_within_interval(first, second, name) or is_within_interval(
                second, first, name
            )


def test_calibration_reproduces_shipped_allowances(shared):
    actual = calibrate_allowances([load_problem(name, shared) for name in MEASURED_SETS])
    assert actual == pytest.approx(load_allowances(), rel=0.1)


def test_calibration_generalises_to_omitted_machine(shared):
    problems = {name: load_problem(name, shared) for name in MEASURED_SETS}
    omitted = problems.pop("may"), problems.pop("december")
    allowances = calibrate_allowances(list(problems.values()))
    for problem in omitted:
        solution = run_to_completion(solve_problem(replace(problem, allowances=allowances)))
        assert 0.3 < solution.compute_reduced_chi_squared(solution.unbounded_point) < 2
    card = json.loads(read_resource("dosedesk.models", "beam_allowances.card.json"))
    assert all(0.3 < float(row[2]) < 2 for row in card["tables"][0]["rows"])


def test_fit_counts_exported_copies_once(shared):
    directory = shared / "beam" / "DeepBeam" / "Measured" / "Method3"
    copies = []
    for scan in read_files(directory, "*.dat"):
        side_mm, depth_mm = (300.0 if "30x30" in scan.file else 100.0), None
        if scan.axis != "depth":
            depth_mm = 14.0 if "14mm" in scan.file else 100.0
        axis = scan.axis or "crossplane"
        copies.append(replace(scan, axis=axis, field_mm=(side_mm, side_mm), depth_mm=depth_mm))
    result = fit(FitRequest((*copies, *read_files(directory, "*.mcc"))))
    assert [use.used for use in result.uses] == [False] * 11 + [True] * 11
    assert result.parameters == fit_set(shared, "december").parameters


def test_fit_rejects_elekta(shared):
    scans = read_files(shared / "scans" / "mcc", "synergy_6x_beamscan.mcc")
    assert fit(FitRequest(scans)).verdict != "good"
    assert fit(FitRequest(scans[:3])).verdict != "good"


@pytest.mark.parametrize("ssd_mm", [800.0, 900.0, 1000.0, 1100.0])
@pytest.mark.parametrize(("energy_mv", "filter_name"), [(6, "FFF"), (10, None), (10, "FFF")])
def test_fit_rejects_depth_doses_of_other_beams(shared, energy_mv, filter_name, ssd_mm):
    scans = [
        replace(scan, energy_mv=None, filter=None, ssd_mm=ssd_mm)
        for scan in read_files(shared / "scans" / "iba_table", "pdds*.csv")
        if (scan.energy_mv, scan.filter) == (energy_mv, filter_name)
    ]
    for subset in (scans, [scan for scan in scans if scan.field_mm[0] == 100]):
        assert fit(FitRequest(tuple(subset))).verdict != "good"


@pytest.mark.parametrize("ssd_mm", [800.0, 900.0, 1100.0])
def test_fit_rejects_fff_depth_dose_moved_to_other_ssd(shared, ssd_mm):
    """Mayneord's factor moves the real curves, which then claim to be of a flattened 6 MV beam."""
    scans = [
        replace(
            scan,
            dose=scan.dose * np.square((1000 + scan.position_mm) / (ssd_mm + scan.position_mm)),
            filter="FF",
            ssd_mm=ssd_mm,
        )
        for scan in read_files(shared / "scans" / "iba_table", "pdds*.csv")
        if (scan.energy_mv, scan.filter) == (6, "FFF")
    ]
    assert fit(FitRequest(tuple(scans))).verdict != "good"


def test_fit_rejects_fff_profiles_at_ssd_900(shared):
    scans = read_files(shared / "scans" / "mcc", "truebeam_10fff_30x30.mcc")
    relabelled = tuple(replace(scan, energy_mv=6.0, filter=None) for scan in scans)
    assert fit(FitRequest(relabelled)).verdict == "poor-fit"


@pytest.mark.parametrize(
    ("name", "verdict", "truth"),
    [
        ("beam_depth100_as_50.csv", "good", {"spot_fwhm_cm": 0.15}),
        ("beam_offset1pct.csv", "good", {"energy_mev": 5.9}),
        ("beam_ssd900_unstated.csv", "unconfirmed", {"energy_mev": 6.2}),
        ("profiles_only_no_energy.csv", "unconfirmed", {}),
    ],
)
def test_fit_handles_faulty_test_cases(shared, name, verdict, truth):
    result = fit(FitRequest(read_files(shared / "faults" / "fit", name)))
    assert result.verdict == verdict
    for parameter_name, expected in truth.items():
        low, high = result.parameters[parameter_name].interval95
        assert low <= expected <= high
