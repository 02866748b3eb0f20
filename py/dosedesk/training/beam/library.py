"""Builds the built-in library from DeepBeam's 300 runs, and measures it for its card."""

from pathlib import Path

import numpy as np

from dosedesk import __version__
from dosedesk.beam.forward_model.file_format import BUILT_IN_LIBRARY_NAME, load_library
from dosedesk.beam.forward_model.library import Library, describe_library
from dosedesk.beam.forward_model.parameters import DEFAULT_PARAMETERS
from dosedesk.training.beam.deepbeam_dataset import Runs, load_test_runs, load_training_runs
from dosedesk.training.beam.evaluation import (
    FitTrials,
    build_library_file,
    compute_interpolation_errors_percent,
    fit_known_beams,
    remove_depth,
    select_planned_runs,
)
from dosedesk.training.card_writer import write_card
from dosedesk.verification.reference_check import Card, CardChart, CardSeries, CardTable

SEED = 0
FOLDS = 10
ERROR_SAMPLE_COUNT = 8
BUDGETS = (10, 15, 20, 30, 45, 60, 100)
# Energy FWHM cannot be determined, so the tables leave it out.
_REPORTED_AXES = (0, 2, 3)
_TITLES = tuple(
    f"{DEFAULT_PARAMETERS[axis].label}, {DEFAULT_PARAMETERS[axis].unit}" for axis in _REPORTED_AXES
)


def train_model(output_directory: Path, data_directory: Path) -> None:
    runs, tests = load_training_runs(data_directory), load_test_runs(data_directory)
    file = build_library_file(runs, range(len(runs.names)))
    (output_directory / BUILT_IN_LIBRARY_NAME).write_bytes(file.content)
    library = load_library(file)

    cases = range(len(tests.names))
    tested = fit_known_beams(library, tests, cases)
    perturbed = FitTrials.from_parts(
        fit_known_beams(library, tests, cases, seed) for seed in range(ERROR_SAMPLE_COUNT)
    )
    validated, validated_perturbed = _cross_validate(runs)
    accuracy = {
        "Test cases, clean": tested,
        "Test cases, tank errors": perturbed,
        "Cross-validation, clean": validated,
        "Cross-validation, tank errors": validated_perturbed,
    }
    budget_table, budget_chart = _evaluate_budgets(runs, tests, tested)
    card = Card(
        title="Beam library: likelihood fit",
        version=__version__,
        facts=_collect_properties(library),
        tables=(
            CardTable(
                "RMS error for set-up 3, and the coverage of the 95% intervals",
                ("Scans", "Fits", *_TITLES, "Coverage", "Verdict good"),
                tuple(
                    (
                        name,
                        str(len(t.truth)),
                        *_format_errors(t),
                        _format_coverage(t),
                        f"{t.is_good.mean():.1%}",
                    )
                    for name, t in accuracy.items()
                ),
            ),
            _tabulate_divergence_errors(validated),
            budget_table,
            _tabulate_depth_errors(library, tests),
        ),
        charts=(*(_build_parity_chart(axis, tested, validated) for axis in range(4)), budget_chart),
    )
    write_card(output_directory, "beam_library", card)


def _cross_validate(runs: Runs) -> tuple[FitTrials, FitTrials]:
    """Each fold's library is built from scratch, its terms and its widening too."""
    fold = np.random.default_rng(SEED).permutation(len(runs.names)) % FOLDS
    clean, perturbed = [], []
    for held_out_fold in range(FOLDS):
        library = load_library(
            build_library_file(runs, np.flatnonzero(fold != held_out_fold).tolist())
        )
        held_out = np.flatnonzero(fold == held_out_fold).tolist()
        clean.append(fit_known_beams(library, runs, held_out))
        perturbed.append(fit_known_beams(library, runs, held_out, SEED))
    return FitTrials.from_parts(clean), FitTrials.from_parts(perturbed)


def _tabulate_divergence_errors(validated: FitTrials) -> CardTable:
    """Near zero, divergence hardly changes the curves."""
    truth, squares = validated.truth[:, 3], (validated.fitted - validated.truth)[:, 3] ** 2
    rows = ((f"{v:g}", f"{squares[truth == v].mean() ** 0.5:#.2g}") for v in np.unique(truth))
    title = "Cross-validation, clean: the error of divergence depends on its value"
    return CardTable(title, ("True divergence, °", "RMS error, °"), tuple(rows))


def _evaluate_budgets(runs: Runs, tests: Runs, with_all: FitTrials) -> tuple[CardTable, CardChart]:
    rows, errors = [], []
    for count in BUDGETS:
        selected = select_planned_runs(runs, count)
        library = load_library(build_library_file(runs, selected))
        tested = fit_known_beams(library, tests, range(len(tests.names)))
        unused = fit_known_beams(library, runs, sorted({*range(len(runs.names))} - {*selected}))
        rows.append(
            (
                str(count),
                *_format_errors(tested),
                " / ".join(_format_errors(unused)),
                _format_coverage(unused),
            )
        )
        errors.append(tested.rms_error)
    counts = (*BUDGETS, len(runs.names))
    rows.append((str(counts[-1]), *_format_errors(with_all), "", ""))
    percent = 100 * np.array([*errors, with_all.rms_error]) / [p.span for p in DEFAULT_PARAMETERS]
    title = "Libraries of fewer runs, chosen by the planner: RMS error on the clean test cases"
    header = ("Runs", *_TITLES, "RMS error on the unused runs", "Coverage of the unused runs")
    series = (
        CardSeries(DEFAULT_PARAMETERS[a].label, counts, tuple(percent[:, a]))
        for a in _REPORTED_AXES
    )
    chart = CardChart("Error against runs", "lines", "Runs", "RMS error, % of range", (*series,))
    return CardTable(title, header, tuple(rows)), chart


def _tabulate_depth_errors(library: Library, tests: Runs) -> CardTable:
    rows = []
    for depth_mm in (50.0, 100.0, 200.0):
        rms, largest = compute_interpolation_errors_percent(library, depth_mm)
        cost: tuple[str, ...] = ("not in set-up 3", "", "", "")
        if depth_mm == 100:
            tested = fit_known_beams(
                remove_depth(library, depth_mm), tests, range(len(tests.names))
            )
            cost = (*_format_errors(tested), _format_coverage(tested))
        rows.append((f"{depth_mm:g}", f"{rms:.2f}", f"{largest:.1f}", *cost))
    return CardTable(
        "One depth left out and interpolated: error of its profiles, and of the clean test cases",
        ("Depth, mm", "Profile RMS, %", "Largest, %", *_TITLES, "Coverage"),
        tuple(rows),
    )


def _collect_properties(library: Library) -> dict[str, str]:
    description = describe_library(library)
    return {
        "For": description.heading,
        "Data": f"{description.runs} runs. {library.about.notes}",
        "Curves": "Fields of 30, 100 and 300 mm at SSD 1000 mm, in 5 mm voxels: depth doses, and "
        "profiles at 14, 50, 100, 200 and 300 mm",
        "Domain": "; ".join(
            f"{p.label} {p.low:g} to {p.format_value(p.high)}" for p in library.parameters
        ),
        "Terms": ", ".join(description.terms),
        "Not determinable": ", ".join(
            p.label
            for p, accuracy in zip(library.parameters, library.accuracies, strict=True)
            if not accuracy.determinable
        ),
        "Tank errors": "For each scan, a shift of SD 0.5 mm, a half-width error of SD 0.3 mm, and "
        "noise of 0.2% of its maximum at each point",
        "Seed": f"{SEED}, for the {FOLDS} folds and the tank errors; the library itself needs none",
        "SHA-256": library.sha256,
    }


def _format_errors(trials: FitTrials) -> tuple[str, ...]:
    return tuple(f"{trials.rms_error[axis]:#.2g}" for axis in _REPORTED_AXES)


def _format_coverage(trials: FitTrials) -> str:
    return " / ".join(f"{trials.coverage[axis]:.0%}" for axis in _REPORTED_AXES)


def _build_parity_chart(axis: int, tested: FitTrials, validated: FitTrials) -> CardChart:
    parameter = DEFAULT_PARAMETERS[axis]
    series = tuple(
        CardSeries(name, tuple(trials.truth[:, axis]), tuple(trials.fitted[:, axis]))
        for name, trials in (("Cross-validation", validated), ("Test cases", tested))
    )
    labels = f"True, {parameter.unit}", f"Fitted, {parameter.unit}"
    return CardChart(parameter.label, "parity", *labels, series)
