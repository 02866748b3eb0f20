"""Fit α ≥ 0 and β ≥ 0 to an assay by maximum likelihood, with profile intervals."""

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.response.assay_likelihood import AssayData
from dosedesk.dosimetry.response.assay_regression import (
    AssayVerdict,
    Regression,
    SurvivalFunction,
    analyse_residuals,
)
from dosedesk.operation import Progress, ProgressGenerator

_MAX_ITERATIONS = 50
_STEP_LENGTHS = 0.5 ** np.arange(0, 12, 2)
_FINITE_DIFFERENCE_STEP = 1e-6
_CONVERGENCE_TOLERANCE = 1e-8
_RAY_COUNT, _RAY_ITERATIONS, _RAY_TOLERANCE = 48, 8, 2e-3
# No assay resolves log survival this low, so a parameter that reaches it is unbounded.
_MAX_LOG_KILL = 1e4


def fit_linear_quadratic_model(
    data: AssayData, compute_log_survival: SurvivalFunction, units: Floats
) -> ProgressGenerator[Regression]:
    """Fit (α, β), the parameters of `compute_log_survival`.

    `units` holds the α and the β that each lower log survival by about 1 at the highest amount.
    """
    exposed_count = np.count_nonzero(data.amounts)
    if np.count_nonzero(data.levels) < 2 or exposed_count < 3:
        raise InputError("α and β need at least 3 points, at 2 or more exposures above 0.")

    def predict_log_survival(points: Floats) -> Floats:
        return compute_log_survival(points * units, data.levels)

    point = np.array([1.0, 0.0])
    for _ in range(_MAX_ITERATIONS):
        design, residuals = _linearise_model(data, predict_log_survival(_build_stencil(point)))
        target = _solve_non_negative(design, residuals + design @ point).clip(max=_MAX_LOG_KILL)
        candidates = np.vstack([point, point + _STEP_LENGTHS[:, None] * (target - point)])
        previous, point = (
            point,
            candidates[data.compute_deviance(predict_log_survival(candidates)).argmin()],
        )
        if abs(point - previous).max() < _CONVERGENCE_TOLERANCE:
            break
    log_survival = predict_log_survival(point[None])
    analysis = analyse_residuals(data, log_survival[0], 2)
    min_deviance, threshold = data.compute_deviance(log_survival)[0], analysis.deviance_threshold

    # In whitened coordinates the contour is nearly a circle, and √deviance is nearly linear.
    _, singular_values, axes = np.linalg.svd(design, full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, _RAY_COUNT, endpoint=False)
    circle = np.sqrt(threshold) * np.column_stack([np.cos(angles), np.sin(angles)])
    offsets = (circle / singular_values.clip(1e-12)) @ axes
    for iteration in range(_RAY_ITERATIONS + 1):
        boundary = (point + offsets).clip(0, _MAX_LOG_KILL)
        excess = data.compute_deviance(predict_log_survival(boundary)) - min_deviance
        if np.allclose(excess, threshold, rtol=_RAY_TOLERANCE):
            break
        offsets *= np.sqrt(threshold / excess.clip(1e-300)).clip(0.1, 3)[:, None]
        yield Progress(iteration / _RAY_ITERATIONS, "Profiling α and β")
    boundary = np.vstack([point, boundary[excess < 1.05 * threshold]])

    has_survivors = bool(data.survival[data.amounts > 0].any())
    verdict, warnings = _assess_fit(point, analysis.misfit, has_survivors)
    return Regression(verdict, point * units, boundary * units, analysis.dispersion, warnings)


def _build_stencil(point: Floats) -> Floats:
    return np.vstack([point, point + _FINITE_DIFFERENCE_STEP * np.eye(2)])


def _linearise_model(data: AssayData, stencil: Floats) -> tuple[Floats, Floats]:
    """Return the Gauss-Newton design (points, 2) and residuals, with intercepts projected out."""
    residuals, root_weights, intercepts = data.linearise_residuals(stencil[0])
    slopes = (stencil[1:] - stencil[0]).T / _FINITE_DIFFERENCE_STEP
    design = root_weights[:, None] * slopes[data.level_indices]
    basis = root_weights[:, None] * intercepts
    basis /= np.linalg.norm(basis, axis=0)  # Batches are disjoint, so the columns are orthogonal.
    return design - basis @ (basis.T @ design), residuals


def _solve_non_negative(design: Floats, values: Floats) -> Floats:
    """Solve least squares for two coefficients ≥ 0, by trying each active set."""
    solutions = [
        np.linalg.lstsq(design * is_free, values)[0].clip(0) * is_free
        for is_free in np.array([[1, 1], [1, 0], [0, 1]])
    ]
    squares = [float(np.sum((design @ solution - values) ** 2)) for solution in solutions]
    return np.asarray(solutions[squares.index(min(squares))], np.float64)


def _assess_fit(
    point: Floats, misfit: str | None, has_survivors: bool
) -> tuple[AssayVerdict, tuple[str, ...]]:
    if point.max() < _FINITE_DIFFERENCE_STEP:
        return "no-kill", ("No α and β explain the data: survival does not fall.",)
    if point.max() > _MAX_LOG_KILL / 2 or not has_survivors:
        return "too-steep", (
            "No α and β explain the data: survival falls too fast to resolve, or faster than this "
            "scenario allows. Check the doses, the labelled fraction and the uptake.",
        )
    if misfit:
        return "poor-fit", (f"No α and β explain {misfit}. This is the best fit.",)
    return "good", ()
