"""The fit on DeepBeam's simulations (github.com/taborzbislaw/DeepBeam), whose beams are known."""

from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.likelihood.estimator import fit_by_likelihood
from dosedesk.beam.selection import FitRequest
from dosedesk.operation import run_to_completion
from dosedesk.training.beam.deepbeam_dataset import load_test_runs, load_training_runs
from dosedesk.training.beam.evaluation import (
    FitTrials,
    build_library_file,
    compute_interpolation_errors_percent,
    fit_known_beams,
    select_planned_runs,
)

DETERMINABLE_AXES = [0, 2, 3]


def test_built_in_library_matches_rebuild(shared):
    rebuilt, shipped = (
        load_library(build_library_file(load_training_runs(shared), range(300))),
        load_library(None),
    )
    assert np.array_equal(rebuilt.basis.terms, shipped.basis.terms)
    for actual, expected in zip(rebuilt.curves, shipped.curves, strict=True):
        assert actual.coefficients == pytest.approx(expected.coefficients, abs=1e-6)


def test_fit_accuracy_on_clean_test_cases(shared):
    trials = fit_known_beams(load_library(None), load_test_runs(shared), range(15))
    assert trials.is_good.all()
    assert (trials.rms_error[[0, 2]] < [0.025, 0.0035]).all()
    assert trials.rms_error[3] < 0.095


def test_fit_accuracy_with_tank_errors(shared):
    trials = FitTrials.from_parts(
        fit_known_beams(load_library(None), load_test_runs(shared), range(15), s) for s in (11, 12)
    )
    assert (trials.rms_error[DETERMINABLE_AXES] < [0.034, 0.009, 0.13]).all()


@pytest.mark.parametrize("seed", [None, 7], ids=["clean", "tank errors"])
def test_intervals_cover_unseen_runs(shared, seed):
    runs = load_training_runs(shared)
    order = np.random.default_rng(3).permutation(300).tolist()
    trials = fit_known_beams(
        load_library(build_library_file(runs, order[60:])), runs, order[:60], seed
    )
    assert 0.9 <= trials.coverage[DETERMINABLE_AXES].mean() <= 0.99
    assert trials.is_good.mean() > 0.95


def test_thirty_planned_runs_suffice(shared):
    runs = load_training_runs(shared)
    chosen = select_planned_runs(runs, 30)
    library = load_library(build_library_file(runs, chosen))
    assert (
        fit_known_beams(library, load_test_runs(shared), range(15)).rms_error[DETERMINABLE_AXES]
        < [0.04, 0.007, 0.15]
    ).all()
    unused = sorted({*range(300)} - {*chosen})[::7]
    assert (fit_known_beams(library, runs, unused).coverage >= 0.9).all()


def test_omitted_depth_is_interpolated_within_one_percent():
    assert compute_interpolation_errors_percent(load_library(None), 50.0)[0] < 1


def fit_test_cases(shared, transform, library=None, **options):
    """Return the verdicts, and whether each determinable parameter's interval covers the truth."""
    runs, verdicts, covered = load_test_runs(shared), [], []
    for index in range(0, 15, 2):
        request = FitRequest(tuple(transform(runs, index)), **options)
        result = run_to_completion(fit_by_likelihood(request, library))
        low, high = np.array([each.interval95 for each in result.parameters.values()]).T
        verdicts.append(result.verdict)
        covered.append((low <= runs.values[index]) & (runs.values[index] <= high))
    return set(verdicts), np.array(covered)[:, DETERMINABLE_AXES]


@pytest.mark.parametrize("offset", [0.0, -0.01, 0.02])
@pytest.mark.parametrize("detector", ["unknown", "library"])
def test_intervals_cover_truth_with_electrometer_offset(shared, detector, offset):
    def add_offset(runs, index):
        return (replace(s, dose=s.dose + offset * s.dose.max()) for s in runs.get_scans(index, 3))

    verdicts, covered = fit_test_cases(shared, add_offset, detector=detector)
    assert verdicts == {"good"}
    assert covered[:, 0].all()


def test_intervals_cover_truth_for_field_omitted_from_library(shared):
    library = load_library(None)
    curves = tuple(curve for curve in library.curves if curve.geometry.field_mm[0] != 100)
    verdicts, covered = fit_test_cases(
        shared,
        lambda runs, index: (scan for scan in runs.get_scans(index) if scan.field_mm[0] == 100),
        replace(library, curves=curves),
        detector="library",
    )
    assert verdicts == {"good"}
    assert covered.mean() >= 0.9
