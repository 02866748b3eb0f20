"""What fits to an assay share: their result, and the analysis of their residuals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.response.assay_likelihood import AssayData, ColonyCounts, Linearisation
from dosedesk.numerics.distributions import compute_chi_squared_tail, compute_student_t_quantile

type AssayVerdict = Literal["good", "poor-fit", "too-steep", "no-kill"]
type Interval = tuple[float | None, float | None]
# From parameters (models, k) and amounts (n,) to the logarithm of survival (models, n).
type SurvivalFunction = Callable[[Floats, Floats], Floats]

# The significance level at which scatter or curvature makes a poor fit.
_POOR_FIT_SIGNIFICANCE = 0.01
# The level at which counts are treated as over-dispersed, per dish or per dose.
_DISPERSION_SIGNIFICANCE = 0.15
_MIN_LOG_RESIDUAL = 0.02
# Errors of dilution do not explain mean counts that deviate more than this from the model.
_MAX_DOSE_CV = 0.25
_NORMAL_QUANTILE = 1.96


@dataclass(frozen=True)
class Regression:
    """A model fitted to one series.

    Attributes
    ----------
    parameters
        (k,), at the maximum of the likelihood.
    boundary
        (points, k), on the contour whose extent is the 95% profile interval of any function of
        the parameters.
    dispersion
        The variance of the residuals over the Poisson or stated variance, if there is one.
    """

    verdict: AssayVerdict
    parameters: Floats
    boundary: Floats
    dispersion: float | None
    warnings: tuple[str, ...]

    @property
    def has_estimate(self) -> bool:
        return self.verdict in ("good", "poor-fit")


class ResidualAnalysis(NamedTuple):
    """`deviance_threshold` bounds a 95% interval. `misfit` says how the model fails, if it does."""

    deviance_threshold: float
    dispersion: float | None
    misfit: str | None


class _Scatter(NamedTuple):
    """`dose_cv` is the RMS relative deviation of the doses' mean counts, beyond their noise."""

    variance: float
    degrees_of_freedom: int
    dose_cv: float


def analyse_residuals(
    data: AssayData, log_survival: Floats, parameter_count: int
) -> ResidualAnalysis:
    """Estimate the scatter of `data` about `log_survival` (levels,), and test the model's fit."""
    problem = data.linearise_residuals(log_survival)
    variance, freedom, dose_cv = _estimate_variance(data, problem, parameter_count)
    threshold = compute_student_t_quantile(0.975, freedom) ** 2 * variance
    misfit = None
    if _has_curvature(data, problem, parameter_count):
        misfit = "the data's shape: they have a shoulder or a tail that the model lacks"
    if not data.has_known_variance:
        return ResidualAnalysis(threshold, None, misfit)
    tail = compute_chi_squared_tail(variance * freedom, freedom)
    if isinstance(data, ColonyCounts):
        # Widening for chance excesses too would make Poisson data's intervals cover 98%.
        threshold *= tail < _DISPERSION_SIGNIFICANCE
        if dose_cv > _MAX_DOSE_CV and not misfit:
            misfit = f"the mean counts, which deviate from the curve by {dose_cv:.0%}"
    elif tail < _POOR_FIT_SIGNIFICANCE:
        misfit = "the data within their stated errors"
    return ResidualAnalysis(max(threshold, _NORMAL_QUANTILE**2), variance, misfit)


def _estimate_variance(data: AssayData, problem: Linearisation, parameter_count: int) -> _Scatter:
    """Estimate the residual variance (Pearson's dispersion), per dish or else per dose."""
    residuals, root_weights, intercepts = problem
    fitted_count = parameter_count + intercepts.shape[1]
    total, freedom = float(residuals @ residuals), max(len(residuals) - fitted_count, 1)
    # The dishes of one dose share a dilution and an activity, whose errors do not average out.
    between, group_count = 0.0, 0
    for is_member in intercepts.T:
        weights = data.sum_by_level(is_member * root_weights**2)
        sums = data.sum_by_level(is_member * root_weights * residuals)
        between += float(np.sum(sums[weights > 0] ** 2 / weights[weights > 0]))
        group_count += int(np.count_nonzero(weights))
    if (between_freedom := group_count - fitted_count) > 0:
        within_variance = max((total - between) / max(freedom - between_freedom, 1), 1)
        if (
            compute_chi_squared_tail(between / within_variance, between_freedom)
            < _DISPERSION_SIGNIFICANCE
        ):
            excess = between - between_freedom * within_variance
            dose_cv = math.sqrt(excess / float(root_weights @ root_weights))
            return _Scatter(between / between_freedom, between_freedom, dose_cv)
    return _Scatter(total / freedom, freedom, 0.0)


def _has_curvature(data: AssayData, problem: Linearisation, parameter_count: int) -> bool:
    """Return whether the next power of the amount explains a significant part of the residuals."""
    residuals, root_weights, intercepts = problem
    powers = (data.amounts / data.amounts.max())[:, None] ** np.arange(1, parameter_count + 2)
    design = root_weights[:, None] * np.hstack([intercepts, powers])
    if (
        len(residuals) < design.shape[1] + 2
        or np.count_nonzero(data.levels) <= parameter_count
        or np.all(abs(residuals) < _MIN_LOG_RESIDUAL * root_weights)
    ):
        return False
    basis, _ = np.linalg.qr(design)
    projections = residuals @ basis
    remainder = problem._replace(residuals=residuals - basis @ projections)
    variance, freedom, _ = _estimate_variance(data, remainder, parameter_count + 1)
    threshold = compute_student_t_quantile(1 - _POOR_FIT_SIGNIFICANCE / 2, freedom) ** 2 * variance
    squared_term = float(projections[-1] ** 2)
    if isinstance(data, ColonyCounts):  # Counts scatter at least as Poisson's law predicts.
        is_significant = compute_chi_squared_tail(squared_term, 1) < _POOR_FIT_SIGNIFICANCE
        return is_significant and squared_term > threshold
    return squared_term > threshold
