"""Trains PCA/SVR and the CNN on one choice of profiles: the paper's set-ups, or a user's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam.model import ModelParameter, PaperModel
from dosedesk.beam.deepbeam.pca import Profile, normalise_doses
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.parameters import infer_parameter
from dosedesk.checks import InputError
from dosedesk.operation import ProgressGenerator, scale_progress
from dosedesk.training.beam.svr import fit_components, fit_grid, fit_regressor
lazy from dosedesk.training.beam.cnn import fit_network  # Only the CNN needs PyTorch.

MIN_RUNS = 10
_SVR_TIME_FRACTION = 0.15  # Of the time, when the CNN is trained too.


@dataclass(frozen=True)
class TrainingSet:
    """`values` is (runs, `names`), and `doses` holds each profile's (runs, samples)."""

    names: tuple[str, ...]
    values: Floats
    profiles: tuple[Profile, ...]
    doses: tuple[Floats, ...]

    def __post_init__(self) -> None:
        if (run_count := len(self.values)) < MIN_RUNS:
            raise InputError(f"There are {run_count} runs; training needs at least {MIN_RUNS}.")
        spans = np.ptp(self.values, axis=0)
        offsets = (self.values - self.values[0]) / np.where(spans, spans, 1)
        if np.linalg.matrix_rank(offsets, tol=1e-6) < len(self.names):
            raise InputError(
                f"Each of {', '.join(self.names)} must vary among the runs, independently of "
                "the others."
            )


def compute_default_epochs(run_count: int) -> int:
    """Return the paper's 300, or fewer where many runs make each epoch long."""
    return min(300, 48_000 // run_count)


def fit_model(
    name: str, about: LibraryMetadata, data: TrainingSet, epochs: int, seed: int
) -> ProgressGenerator[tuple[PaperModel, Floats]]:
    """Return the model and its SVR's cross-validated predictions. 0 `epochs` omits the CNN."""
    references = tuple(dose.mean(axis=0) for dose in data.doses)
    curves = normalise_doses(data.profiles, references, data.doses)
    for profile, curve in zip(data.profiles, curves, strict=True):
        if np.ptp(curve, axis=0).max() < 1e-9 * curve.max():
            raise InputError(f"The {profile.label} is the same in all runs; check their files.")
    components = tuple(map(fit_components, curves))
    scores = np.hstack(
        [pca.compute_scores(curve) for pca, curve in zip(components, curves, strict=True)]
    )
    svr_fraction = _SVR_TIME_FRACTION if epochs else 1.0
    regressor, predicted = yield from scale_progress(
        fit_regressor(scores, data.values, seed), 0, svr_fraction
    )
    parameters = _assess_parameters(data.names, data.values, predicted)
    model = PaperModel(
        name=name,
        about=about,
        parameters=parameters,
        profiles=data.profiles,
        references=references,
        components=components,
        regressor=regressor,
        grid=fit_grid(scores, data.values, parameters),
        network=None,
    )
    if epochs:
        # On a parameter that the curves do not determine, the network would overfit.
        steps = fit_network(model, curves, data.values[:, model.determined], epochs, seed)
        model = replace(model, network=(yield from scale_progress(steps, svr_fraction, 1)))
    return model, predicted


def compute_rms_errors(predicted: Floats, truth: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean((predicted - truth) ** 2, axis=0)))


def _assess_parameters(
    names: Sequence[str], values: Floats, predicted: Floats
) -> tuple[ModelParameter, ...]:
    # The best of many SVRs can explain a few runs by chance, so those must be explained better.
    min_r_squared = 0.5 + 4 / len(values)
    parameters = []
    for name, column, error in zip(
        names, values.T, compute_rms_errors(predicted, values), strict=True
    ):
        parameter = infer_parameter(name, float(column.min()), float(column.max()))
        determined = bool(1 - error**2 / column.var() >= min_r_squared)
        parameters.append(
            ModelParameter(**vars(parameter), determined=determined, rms_error=float(error))
        )
    if not any(parameter.determined for parameter in parameters):
        raise InputError(
            f"These curves determine none of {', '.join(names)} in cross-validation. Check that "
            "each row names its own run's files, or add runs or profiles."
        )
    return tuple(parameters)
