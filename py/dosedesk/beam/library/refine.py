"""The operation that proposes the next runs after a fit, and says whether they are worth it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.beam.assumptions import list_unconfirmed_metadata
from dosedesk.beam.fit_result import FittedParameter
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.forward_model.optimal_design import (
    MIN_GAIN_PER_RUN,
    IntervalForecast,
    RunPlan,
    compute_expected_width,
    create_limiting_library,
    create_run_plan,
    generate_candidate_points,
    is_another_run_useful,
    select_optimal_runs,
)
from dosedesk.beam.forward_model.parameters import (
    denormalise_parameters,
    has_zero_lower_bound,
    normalise_parameters,
)
from dosedesk.beam.likelihood.estimator import solve_request
from dosedesk.beam.likelihood.parameter_summary import (
    estimate_beam,
)
from dosedesk.beam.likelihood.solver import Solution
from dosedesk.beam.selection import FitRequest
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.numerics.polynomial_basis import build_linear_terms, evaluate_terms
from dosedesk.numerics.quasi_random import generate_halton_points
from dosedesk.operation import ProgressGenerator, operation, scale_progress
from dosedesk.result import Result

_REGION_SAMPLE_COUNT = 400
# The following lengths are fractions of a parameter's range.
_MIN_EXTENSION, _MAX_EXTENSION = 0.25, 1.0
# Runs that lie closer together than this would show nothing of how the curves change.
_MIN_REGION_HALF_WIDTH = 0.15
# An interval wider than this is no evidence that the beam lies beyond an edge that it touches.
_MAX_EDGE_INTERVAL = 0.5
# The beam should lie inside the new runs, and its extrapolated position is approximate.
_OVERSHOOT = 1.5


@dataclass(frozen=True)
class RefineRequest(ValidatedRecord):
    """A fit to improve.

    Attributes
    ----------
    fit
        The scans and the library.
    runs
        The number of runs to propose.
    """

    fit: FitRequest
    runs: Annotated[int, Quantity("Runs", "", 1, 50)] = 5


@dataclass(frozen=True)
class Refinement(Result):
    """The next batch of runs, and what it would gain.

    Attributes
    ----------
    plan
        The runs, which `write_campaign` adds to an existing campaign.
    extends
        The parameters in which they go beyond the library's range.
    forecasts
        The interval of each determined parameter, with and without them.
    is_complete
        Whether to stop: a further run would narrow no interval by as much as 2%.
    summary
        That recommendation, with its reason.
    warnings
        Metadata that the scans do not confirm, and the parameters that have no forecast.
    """

    plan: RunPlan
    extends: tuple[str, ...]
    forecasts: tuple[IntervalForecast, ...]
    is_complete: bool
    summary: str
    warnings: tuple[str, ...]


@operation
def refine(request: RefineRequest) -> ProgressGenerator[Refinement]:
    """Propose runs near the fitted beam, and forecast how much they would narrow its intervals.

    Examples
    --------
    >>> scans = dosedesk.read_scans(dosedesk.build_beam_example().files)
    >>> len(dosedesk.refine_library(fit={"scans": scans}, runs=4).plan.runs)
    4
    """
    library = load_library(request.fit.library)
    screened, solution, findings = yield from scale_progress(
        solve_request(request.fit, library), 0.0, 0.45
    )
    estimate = estimate_beam(solution)
    low, high = _find_region(solution, estimate.point, list(estimate.parameters.values()))
    is_extended = (low < 0) | (high > 1)
    if not is_extended.any() and findings.verdict == "poor-fit":
        raise InputError(f"More runs would not help. {findings.summary}", "fit.scans")
    unconfirmed = list_unconfirmed_metadata(screened, request.fit.scans, library.about)
    warnings = [f"These runs rest on assumed metadata. {advice}" for advice in unconfirmed]
    steps = _select_points(library, low, high, is_extended, request.runs)
    points = yield from scale_progress(steps, 0.45, 0.55)
    plan = create_run_plan(library.parameters, denormalise_parameters(library.parameters, points))
    if extends := tuple(library.parameters[axis].name for axis in np.flatnonzero(is_extended)):
        summary = (
            f"Simulate these runs: the fit lies at the library's edge in {' and '.join(extends)}, "
            "and they extend it. Its intervals cannot be forecast until then."
        )
        return Refinement(plan, extends, (), False, summary, tuple(warnings))

    limiting_steps = solve_request(request.fit, create_limiting_library(library))
    _, limiting_solution, _ = yield from scale_progress(limiting_steps, 0.55, 1.0)
    limits = estimate_beam(limiting_solution).parameters
    run_count, forecasts = len(library.run_values), []
    for name, result in estimate.parameters.items():
        if limits[name].status == "undetermined":
            warnings.append(f"{result.label} is undetermined, so it has no forecast.")
            continue
        current = _compute_width(result)
        limit = min(_compute_width(limits[name]), current)
        expected = compute_expected_width(current, limit, run_count, len(points))
        forecasts.append(
            IntervalForecast(name, result.label, result.unit, current, expected, limit)
        )
    is_complete = not is_another_run_useful(forecasts, run_count)
    summary = _format_recommendation(forecasts, len(points), is_complete)
    return Refinement(plan, (), tuple(forecasts), is_complete, summary, tuple(warnings))


def _format_recommendation(
    forecasts: Sequence[IntervalForecast], added_count: int, is_complete: bool
) -> str:
    if not forecasts:
        return "These scans determine no parameter. Add scans, or histories per run, before runs."
    best = min(forecasts, key=lambda forecast: forecast.expected_width / forecast.current_width)
    gain = 1 - best.expected_width / best.current_width
    amount = f"up to {gain:.0%} ({best.label})" if gain >= 0.01 else "under 1%"
    effect = f"Adding {added_count} would narrow the 95% intervals by {amount}."
    if is_complete:
        return (
            f"Stop here: a further run gains less than {MIN_GAIN_PER_RUN:.0%} in every interval. "
            f"{effect} More scans, or naming the detector, may gain more."
        )
    return (
        f"More runs would still help. {effect} Stop now if the intervals are narrow enough for you."
    )


def _compute_width(parameter: FittedParameter) -> float:
    low, high = parameter.interval95 or parameter.range
    return high - low


def _select_points(
    library: Library, low: Floats, high: Floats, is_extended: Booleans, run_count: int
) -> ProgressGenerator[Floats]:
    """Select the best runs between `low` and `high`, for a polynomial refitted to all runs."""
    fractions = generate_candidate_points(low.size, run_count)
    candidates = np.unique((low + (high - low) * fractions).round(2), axis=0)
    region = low + (high - low) * generate_halton_points(_REGION_SAMPLE_COUNT, low.size)
    completed = normalise_parameters(library.parameters, library.run_values)
    extended_terms = build_linear_terms(low.size)[1:][is_extended]
    all_terms = np.vstack([library.basis.terms, 2 * extended_terms, 3 * extended_terms])
    terms = np.unique(all_terms, axis=0)
    start, end = np.minimum(candidates.min(axis=0), 0), np.maximum(candidates.max(axis=0), 1)
    candidate_design, completed_design, region_design = (
        evaluate_terms((points - start) / (end - start), terms)
        for points in (candidates, completed, region)
    )
    moments = region_design.T @ region_design / len(region_design)
    selected = yield from select_optimal_runs(
        terms, candidate_design, completed_design, moments, min(run_count, len(candidates))
    )
    return np.asarray(candidates[selected])


def _find_region(
    solution: Solution, point: Floats, fitted: Sequence[FittedParameter]
) -> tuple[Floats, Floats]:
    """Return the corners of the intervals, extended past each edge that the fit lies on."""
    parameters = solution.problem.library.parameters
    intervals = np.array([result.interval95 for result in fitted])
    low, high = normalise_parameters(parameters, intervals.T)
    is_at_edge = np.array([result.status == "at-edge" for result in fitted])
    is_at_edge &= high - low < _MAX_EDGE_INTERVAL
    low = np.minimum(low, (point - _MIN_REGION_HALF_WIDTH).clip(min=0))
    high = np.maximum(high, (point + _MIN_REGION_HALF_WIDTH).clip(max=1))
    extension = _OVERSHOOT * abs(solution.unbounded_point - point) + high - low
    extension = extension.clip(_MIN_EXTENSION, _MAX_EXTENSION)
    is_low_edge = is_at_edge & (point < 0.5) & ~has_zero_lower_bound(parameters)
    high = np.where(is_at_edge & (point > 0.5), 1 + extension, high)
    low = np.where(is_low_edge, -extension, low)
    # A parameter that is positive throughout the library is not taken below zero.
    zero = [-p.low / p.span if p.low >= 0 else -np.inf for p in parameters]
    return np.maximum(low, zero), high
