"""PCA/SVR, its refinement and the CNN for the DeepBeam paper's three set-ups, with their cards."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dosedesk import __version__
from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam import cnn
from dosedesk.beam.deepbeam.file_format import format_built_in_name, write_model
from dosedesk.beam.deepbeam.model import ModelParameter, PaperMethod, PaperModel
from dosedesk.beam.deepbeam.pca import Profile
from dosedesk.operation import run_to_completion
from dosedesk.training.beam import deepbeam_dataset
from dosedesk.training.beam.deepbeam_dataset import ABOUT
from dosedesk.training.beam.model import (
    TrainingSet,
    compute_default_epochs,
    compute_rms_errors,
    fit_model,
)
from dosedesk.training.card_writer import write_card
from dosedesk.verification.reference_check import Card, CardChart, CardSeries, CardTable

SEED = 0
EPOCHS = compute_default_epochs(300)

_COMMON_PROPERTIES = {
    "For": ABOUT.heading,
    "Data": "300 PRIMO simulations of DeepBeam (github.com/taborzbislaw/DeepBeam, MIT licence, "
    "© 2020 taborzbislaw). Its 15 test cases took no part in training.",
    "Domain": "Energy 5.6-6.4 MeV, energy FWHM 0-1 MeV, spot FWHM 0-0.4 cm, divergence 0-3°; "
    "SSD 1000 mm. Energy FWHM cannot be determined, and is held at 0.5 MeV.",
    "Seed": str(SEED),
    "Errors": "On simulated curves. Positioning errors and the detector's size add to them.",
}
_METHOD_NAMES = {"svr": "PCA/SVR", "refined": "Refined", "cnn": "CNN"}


@dataclass(frozen=True)
class _SetupResult:
    """One set-up's model, with its predictions for the training runs and for the test cases."""

    model: PaperModel
    cross_validated: Floats
    tested: dict[PaperMethod, Floats]


def build_training_set(runs: deepbeam_dataset.Runs, setup: int) -> TrainingSet:
    """Return the curves of one of the paper's set-ups."""
    scans = [runs.get_scans(run, setup) for run in range(len(runs.names))]
    profiles = tuple(map(Profile.from_scan, scans[0]))
    doses = tuple(np.array([scan.dose for scan in column]) for column in zip(*scans, strict=True))
    return TrainingSet(deepbeam_dataset.PARAMETER_NAMES, runs.values, profiles, doses)


def train_model(output_directory: Path, data_directory: Path) -> None:
    runs, cases = (
        deepbeam_dataset.load_training_runs(data_directory),
        deepbeam_dataset.load_test_runs(data_directory),
    )
    results = []
    for setup in deepbeam_dataset.SETUPS:
        data = build_training_set(runs, setup)
        model, predicted = run_to_completion(
            fit_model(f"Set-up {setup}", ABOUT, data, EPOCHS, SEED)
        )
        (output_directory / format_built_in_name(setup)).write_bytes(write_model(model))
        curves = model.normalise_doses(build_training_set(cases, setup).doses)
        tested = {method: model.predict_parameters(curves, method) for method in model.methods}
        results.append(_SetupResult(model, predicted, tested))
    write_card(output_directory, "beam_svr", _build_svr_card(results, runs.values, cases.values))
    write_card(output_directory, "beam_cnn", _build_cnn_card(results, cases.values))


def _build_svr_card(results: list[_SetupResult], training_truth: Floats, truth: Floats) -> Card:
    method = (
        "Three principal components per profile, then one SVR per parameter, with C, epsilon and "
        "gamma chosen by five-fold cross-validation. The refinement is the paper's Equation 8."
    )
    parameters = results[0].model.parameters
    folds = [(f"{result.model.name}, PCA/SVR", result.cross_validated) for result in results]
    return Card(
        title="Beam: the paper's PCA/SVR and its refinement",
        version=__version__,
        facts={"Method": method, **_COMMON_PROPERTIES},
        tables=(
            _build_test_table(results, ("svr", "refined"), truth),
            _build_error_table(
                "RMS error in five-fold cross-validation", parameters, folds, training_truth
            ),
            _build_variance_table([result.model for result in results]),
        ),
        charts=_build_parity_charts(results, "svr", truth),
    )


def _build_cnn_card(results: list[_SetupResult], truth: Floats) -> Card:
    counts = [
        f"{result.model.network.weights.size:,}" for result in results if result.model.network
    ]
    method = (
        f"The paper's network, with at most {cnn.MAX_FILTERS} filters per layer. Adam for "
        f"{EPOCHS} epochs on 80% of the runs, each perturbed along the runs' quadratic "
        "trend, and some given set-up errors and noise; the other 20% choose the best epoch."
    )
    return Card(
        title="Beam: the paper's CNN",
        version=__version__,
        facts={
            "Method": method,
            "Weights in set-ups 1, 2 and 3": "; ".join(counts),
            **_COMMON_PROPERTIES,
        },
        tables=(_build_test_table(results, ("cnn",), truth),),
        charts=_build_parity_charts(results, "cnn", truth),
    )


def _build_test_table(
    results: list[_SetupResult], methods: tuple[PaperMethod, ...], truth: Floats
) -> CardTable:
    rows = [
        (f"{result.model.name}, {_METHOD_NAMES[method]}", result.tested[method])
        for method in methods
        for result in results
    ]
    return _build_error_table(
        "RMS error on the 15 test cases", results[0].model.parameters, rows, truth
    )


def _build_error_table(
    title: str,
    parameters: tuple[ModelParameter, ...],
    rows: list[tuple[str, Floats]],
    truth: Floats,
) -> CardTable:
    is_determined = [parameter.determined for parameter in parameters]
    return CardTable(
        title,
        ("Model", *(f"{p.label}, {p.unit}" for p in parameters if p.determined)),
        tuple(
            (
                name,
                *(f"{error:#.2g}" for error in compute_rms_errors(predicted, truth)[is_determined]),
            )
            for name, predicted in rows
        ),
    )


def _build_variance_table(models: list[PaperModel]) -> CardTable:
    return CardTable(
        "Variance explained by each principal component",
        ("Model", "Profile", "Range", "First", "Second", "Third", "Together"),
        tuple(
            (
                *(model.name, profile.label, profile.extent),
                *(f"{part:.1%}" for part in (*pca.explained, pca.explained.sum())),
            )
            for model in models
            for profile, pca in zip(model.profiles, model.components, strict=True)
        ),
    )


def _build_parity_charts(
    results: list[_SetupResult], method: PaperMethod, truth: Floats
) -> tuple[CardChart, ...]:
    return tuple(
        CardChart(
            f"{parameter.label}: {_METHOD_NAMES[method]} on the 15 test cases",
            "parity",
            f"True, {parameter.unit}",
            f"Predicted, {parameter.unit}",
            tuple(
                CardSeries(
                    result.model.name,
                    tuple(truth[:, column]),
                    tuple(result.tested[method][:, column]),
                )
                for result in results
            ),
        )
        for column, parameter in enumerate(results[0].model.parameters)
        if parameter.determined or method == "svr"
    )
