"""From runs to a library: one path for the built-in library and for a user's."""

from collections.abc import Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.forward_model.cross_validation import CrossValidation, cross_validate
from dosedesk.beam.forward_model.library import CurveModel, Library, LibraryMetadata
from dosedesk.beam.forward_model.parameters import (
    Parameter,
    has_zero_lower_bound,
    normalise_parameters,
)
from dosedesk.beam.forward_model.regression import fit_regression
from dosedesk.beam.forward_model.resampling import CurveStack
from dosedesk.beam.forward_model.voxel_noise import estimate_voxel_noise
from dosedesk.checks import InputError
from dosedesk.numerics.polynomial_basis import (
    build_linear_terms,
    compute_residuals,
    evaluate_terms,
    select_basis,
)
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# The tails are most of the voxels and hold little information, so term selection excludes them.
_TAIL_DOSE = 0.1


def train_library(
    about: LibraryMetadata,
    parameters: Sequence[Parameter],
    values: Floats,
    stacks: Sequence[CurveStack],
) -> ProgressGenerator[tuple[Library, CrossValidation]]:
    """Fit the forward model and its noise. `values` is (runs, parameters), ordered as `stacks`."""
    points = normalise_parameters(parameters, values)
    _validate_independence(points)
    dose = np.hstack([stack.dose for stack in stacks])
    mean = dose.mean(axis=0)
    dose -= mean
    steps = select_basis(points, dose[:, mean > _TAIL_DOSE], has_zero_lower_bound(parameters))
    basis = yield from scale_progress(steps, 0.0, 0.2)

    yield Progress(0.2, "Estimating the noise")
    design = basis(points)
    boundaries = np.cumsum([stack.position_mm.size for stack in stacks])[:-1]
    noise = estimate_voxel_noise(
        [(stack.geometry, stack.position_mm) for stack in stacks],
        np.split(mean, boundaries),
        np.split(compute_residuals(design, dose)[0], boundaries, axis=1),
        len(points) - len(basis.terms),
    )
    yield Progress(0.25, "Fitting the model")
    gram = noise.compute_gram_matrix(dose)
    yield Progress(0.27, "Fitting the model")
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    if not eigenvalues[-1] > 1:
        raise InputError("Every run has the same curves; check the file names.", "runs")
    is_nonzero = eigenvalues > 1e-12 * eigenvalues[-1]
    norms, eigenvectors = np.sqrt(eigenvalues[is_nonzero]), eigenvectors[:, is_nonzero]
    whitened_runs, pseudoinverse = eigenvectors * norms, (eigenvectors / norms).T
    model = fit_regression(design, whitened_runs, mean.size)
    coefficients = model.coefficients @ pseudoinverse @ dose
    coefficients[0] += mean

    inflation = compute_variance_inflation(len(basis.terms), len(points))
    validation = yield from scale_progress(
        cross_validate(points, basis, whitened_runs, mean.size, inflation), 0.3, 1.0
    )
    noise_terms = noise.white_sd, noise.ray_sd, model.factors @ pseudoinverse @ dose
    columns = (coefficients, *(np.sqrt(inflation) * term for term in noise_terms))
    parts = zip(*(np.split(column, boundaries, axis=-1) for column in columns), strict=True)
    curves = tuple(
        CurveModel(stack.geometry, stack.position_mm, *part)
        for stack, part in zip(stacks, parts, strict=True)
    )
    accuracies = tuple(validation.compute_accuracy(i, p.span) for i, p in enumerate(parameters))
    return Library(about, tuple(parameters), accuracies, values, basis, curves), validation


def compute_variance_inflation(term_count: int, run_count: float) -> float:
    """Return the variance of a new run about the model, in units of one run's variance."""
    return 1 + term_count / run_count


def _validate_independence(points: Floats) -> None:
    design = evaluate_terms(points, build_linear_terms(points.shape[1]))
    if np.linalg.matrix_rank(design, tol=1e-3) < design.shape[1]:
        raise InputError(
            "Some parameters are collinear in these runs, so their effects cannot be separated. "
            "Add runs that vary them independently, or remove a column that is not a parameter.",
            "runs",
        )
