"""The figures of docs/library.md: `python -m tests.benchmarks.library_studies`."""

from dataclasses import replace
from functools import cache

import numpy as np

from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.optimal_design import (
    compute_expected_width,
    create_limiting_library,
)
from dosedesk.beam.forward_model.parameters import DEFAULT_PARAMETERS
from dosedesk.beam.library.build import BuildRequest, LibraryRun, build
from dosedesk.training.beam import evaluation
from dosedesk.training.beam.deepbeam_dataset import load_test_runs, load_training_runs
from tools.project import SHARED

PLAN_COUNT, LIBRARY_COUNT = 8, 100
DETERMINED_AXES = [0, 2, 3]


@cache
def build_planned_library(run_count, seed):
    """Each plan selects from its own random half of the 300 runs."""
    runs = load_training_runs(SHARED)
    half = np.sort(np.random.default_rng(seed).permutation(300)[:150])
    selected = evaluation.select_planned_runs(replace(runs, values=runs.values[half]), run_count)
    return load_library(evaluation.build_library_file(runs, half[selected].tolist()))


def measure_library(library):
    """Return the RMS errors, median widths and coverages for the test cases with tank errors."""
    trials = evaluation.fit_known_beams(library, load_test_runs(SHARED), range(15), seed=1)
    widths = np.median(trials.high - trials.low, axis=0)
    return np.array([trials.rms_error, widths, trials.coverage])[:, DETERMINED_AXES]


def print_run_count_study():
    first_batches = [build_planned_library(10, seed) for seed in range(PLAN_COUNT)]
    widths = [
        list(
            zip(measure_library(b)[1], measure_library(create_limiting_library(b))[1], strict=True)
        )
        for b in first_batches
    ]
    for run_count in (10, 15, 20, 30, 300):
        libraries = [
            build_planned_library(run_count, s) for s in range(PLAN_COUNT * (run_count < 300))
        ]
        errors, actual, coverage = np.stack(
            list(map(measure_library, libraries or [load_library(None)])), 1
        )
        forecasts = [
            [
                compute_expected_width(now, min(limit, now), 10, run_count - 10)
                for now, limit in plan
            ]
            for plan in widths
        ]
        print(run_count, "runs: median RMS error", np.median(errors, 0), "worst", errors.max(0))
        print(
            "  width",
            actual.mean(0),
            "forecast",
            np.mean(forecasts, 0),
            "coverage",
            coverage.mean(),
        )


def print_mislabelling_study():
    runs, generator = load_training_runs(SHARED), np.random.default_rng(0)
    outcomes = {"none": [], "swap": [], "value": []}
    for _ in range(LIBRARY_COUNT):
        indices = generator.permutation(300)[: generator.integers(15, 46)].tolist()
        correct = [LibraryRun(str(i), tuple(runs.values[i]), runs.get_scans(i, 3)) for i in indices]
        first, second, *others = correct
        axis, values = generator.choice(DETERMINED_AXES), list(first.values)
        values[axis] = generator.choice(np.setdiff1d(runs.values[:, axis], values[axis]))
        swapped = replace(first, scans=second.scans), replace(second, scans=first.scans)
        for name, pair, expected in (
            ("none", (first, second), {run.label for run in correct}),
            ("swap", swapped, {first.label, second.label}),
            ("value", (replace(first, values=tuple(values)), second), {first.label}),
        ):
            checks = build(BuildRequest(DEFAULT_PARAMETERS, (*pair, *others))).checks
            outcomes[name].append(any(c.suspect and c.label in expected for c in checks))
    print("Flagged, by the kind of error:", {name: np.mean(v) for name, v in outcomes.items()})


if __name__ == "__main__":
    np.set_printoptions(precision=4, suppress=True)
    print_mislabelling_study()
    print_run_count_study()
