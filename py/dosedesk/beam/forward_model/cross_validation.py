"""Cross-validation: each run is fitted by a library that was built without it."""

from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.beam.forward_model.chi_squared import (
    UNDETERMINED_SD_RATIO,
    ChiSquaredFunction,
    find_broad_axes,
    widen_intervals,
)
from dosedesk.beam.forward_model.library import ParameterAccuracy
from dosedesk.beam.forward_model.regression import fit_regression, whiten_rows
from dosedesk.numerics.importance_sampling import sample_posterior
from dosedesk.numerics.polynomial_basis import PolynomialBasis, compute_residuals
from dosedesk.operation import Progress, ProgressGenerator

# With more runs than this, several are left out at a time.
MAX_FOLDS = 40
_WIDENINGS = np.arange(1.0, 4.01, 0.05)
_COVERAGE = 0.95
# In libraries of 15 to 45 of DeepBeam's runs, about one in 20 has a correct run above this.
_SUSPECT_CHI_SQUARED = 50.0
# Wrong runs inflate the estimated noise, so a run with a large error has a lower threshold.
_OUTLIER_CHI_SQUARED = 10.0
_OUTLIER_FRACTION_OF_RANGE = 0.4
_OUTLIER_TIMES_UPPER_QUARTILE = 3.0


@dataclass(frozen=True)
class CrossValidation:
    """In the unit cube, with one row per run.

    `delta_chi_squared` is the χ² of the run's stated values above that of its best fit.
    """

    stated: Floats
    fitted: Floats
    intervals: Floats
    delta_chi_squared: Floats

    @property
    def is_suspect(self) -> Booleans:
        axes = _find_testable_axes(self.stated, self.fitted)
        noise_scale = max(float(np.median(self.delta_chi_squared)) / max(len(axes), 1), 1.0)
        error = abs(self.fitted - self.stated)[:, axes]
        error_limit = _OUTLIER_TIMES_UPPER_QUARTILE * np.percentile(error, 75, axis=0)
        is_outlier = (error > np.maximum(error_limit, _OUTLIER_FRACTION_OF_RANGE)).any(axis=1)
        threshold = np.where(is_outlier, _OUTLIER_CHI_SQUARED, _SUSPECT_CHI_SQUARED * noise_scale)
        return self.delta_chi_squared > threshold

    def compute_accuracy(self, axis: int, span: float) -> ParameterAccuracy:
        stated, fitted = self.stated[:, axis], self.fitted[:, axis]
        rms_error = float(np.sqrt(np.mean((fitted - stated) ** 2)))
        # A further run is one of n + 1, so with few runs all of them must be covered.
        required = min(_COVERAGE * (1 + 1 / stated.size), 1.0)
        sufficient = (w for w in _WIDENINGS if self._compute_coverage(axis, w) >= required)
        widening = round(float(next(sufficient, _WIDENINGS[-1])), 2)
        is_determinable = bool(rms_error < UNDETERMINED_SD_RATIO * stated.std())
        return ParameterAccuracy(rms_error * span, is_determinable, widening)

    def _compute_coverage(self, axis: int, widening: float) -> float:
        low, high = widen_intervals(self.intervals[:, axis], self.fitted[:, axis], widening).T
        return float(np.mean((low <= self.stated[:, axis]) & (self.stated[:, axis] <= high)))


def cross_validate(
    points: Floats, basis: PolynomialBasis, runs: Floats, voxel_count: int, inflation: float
) -> ProgressGenerator[CrossValidation]:
    """Fit each run with a regression on the others.

    Parameters
    ----------
    points
        (runs, parameters), in the unit cube.
    runs, voxel_count
        As `fit_regression` takes them.
    inflation
        The variance of a prediction's residual, in units of one run's variance.
    """
    run_count, parameter_count = points.shape
    design = basis(points)
    fitted, intervals = np.empty_like(points), np.empty((run_count, parameter_count, 2))
    functions, minima = {}, np.empty(run_count)
    fold_count = min(run_count, MAX_FOLDS)
    for fold in range(fold_count):
        is_held_out = np.arange(run_count) % fold_count == fold
        model = fit_regression(design[~is_held_out], runs[~is_held_out], voxel_count)
        for run in np.flatnonzero(is_held_out).tolist():
            yield Progress(fold / fold_count, "Cross-validating")
            residual = runs[run] - design[run] @ model.coefficients
            white = whiten_rows(np.vstack([model.coefficients, residual]), model.factors)
            gram = white @ white.T / inflation
            functions[run] = function = ChiSquaredFunction.from_gram_matrix(
                basis, gram, design[run]
            )
            posterior = sample_posterior(function, parameter_count)
            fitted[run] = function.estimate_point(posterior, find_broad_axes(posterior))
            intervals[run] = [posterior.compute_interval95(axis) for axis in range(parameter_count)]
            minima[run] = posterior.cost.min()
    axes, stated_costs = _find_testable_axes(points, fitted), np.empty(run_count)
    for run, function in functions.items():
        yield Progress(1.0, "Cross-validating")
        held = {axis: float(points[run, axis]) for axis in axes}
        point = function.find_minimum(points[run], held)
        stated_costs[run] = function.evaluate_point(point)
    # A run with high leverage is predicted worse, which is no evidence against its label.
    _, leverage = compute_residuals(design, points)
    delta_chi_squared = (stated_costs - minima) * inflation * (1 - leverage)
    return CrossValidation(points, fitted, intervals, delta_chi_squared)


def _find_testable_axes(stated: Floats, fitted: Floats) -> list[int]:
    """Return the parameters that most runs recover. The curves cannot contradict the others."""
    typical_error = np.percentile(abs(fitted - stated), 68, axis=0)
    is_testable = typical_error < UNDETERMINED_SD_RATIO * stated.std(axis=0)
    return [int(axis) for axis in np.flatnonzero(is_testable)]
