"""The likelihood fit, from a request to its result."""

from collections.abc import Iterator
from dataclasses import replace

from dosedesk import __version__
from dosedesk.beam.analysis.curve_comparison import GammaSummary
from dosedesk.beam.curves.detectors import UNKNOWN
from dosedesk.beam.fit_result import FitResult, Verdict, assess_fitted_scans
from dosedesk.beam.fit_warnings import apply_guards, describe_offsets, withhold_estimates
from dosedesk.beam.forward_model.file_format import BUILT_IN_LIBRARY_NAME, load_library
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.likelihood import parameter_summary
from dosedesk.beam.likelihood.assessment import assess_fit, is_clearly_consistent
from dosedesk.beam.likelihood.fitted_curves import compare_fitted_scans
from dosedesk.beam.likelihood.problem import NuisanceEstimate, Problem
from dosedesk.beam.likelihood.scan_matching import list_uses, match_scans
from dosedesk.beam.likelihood.solver import Solution
from dosedesk.beam.screening import ScanFindings, ScreenedScans
from dosedesk.beam.selection import METHOD_LABELS, FitRequest, check_used_count
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# The χ² that held values may cost without a warning.
_MAX_HELD_DELTA_CHI_SQUARED = 12.0


def solve_request(
    request: FitRequest, library: Library
) -> ProgressGenerator[tuple[ScreenedScans, Solution, ScanFindings]]:
    """Select the scans, fit them, and exclude any that prove to be mislabelled."""
    screened, problem = yield from scale_progress(match_scans(request, library), 0.0, 0.1)
    check_used_count(screened.list_uses(request))
    solution, findings = yield from scale_progress(assess_fit(problem), 0.1, 1.0)
    return screened.exclude_scans(findings.excluded, is_mislabelled=True), solution, findings


def find_scan_errors(request: FitRequest) -> ProgressGenerator[ScanFindings]:
    """Return the outliers and offsets that a fit with the built-in library finds.

    The paper's methods have no error model, and rely on these. A user's model gets none, since the
    built-in library does not describe its beam.
    """
    if request.model or request.library:
        return ScanFindings()
    request, library = replace(request, exact_setup=False, core_only=False), load_library(None)
    screened, problem = yield from scale_progress(match_scans(request, library), 0.0, 0.1)
    if not screened.scans:  # The method itself says why it has no usable scans.
        return ScanFindings()
    check_used_count(screened.list_uses(request))
    if (yield from scale_progress(is_clearly_consistent(problem), 0.1, 0.4)):
        return ScanFindings()
    return (yield from scale_progress(assess_fit(problem), 0.4, 1.0))[1]


def fit_by_likelihood(
    request: FitRequest, library: Library | None = None
) -> ProgressGenerator[FitResult]:
    """Fit `request` with `library`, or else with the request's own or the built-in library."""
    library = library or load_library(request.library)
    held = parameter_summary.resolve_held_axes(library, request.hold)
    screened, solution, findings = yield from scale_progress(
        solve_request(request, library), 0.0, 0.8
    )
    yield Progress(0.8, "Computing the intervals")
    problem, estimate = solution.problem, parameter_summary.estimate_beam(solution)
    point, nuisance = estimate.point, solution.linearised.estimate_nuisance(estimate.point)
    undetermined = {axis: float(point[axis]) for axis in estimate.undetermined_axes}
    held_point = solution.chi_squared.find_minimum(point, undetermined | held)
    steps = compare_fitted_scans(problem, nuisance, request.gamma)
    curves = yield from scale_progress(steps, 0.8, 0.95)
    acceptance = yield from scale_progress(assess_fitted_scans(request, curves), 0.95, 1.0)
    warnings = [*library.warnings, *_list_nuisance_warnings(problem, nuisance, findings.verdict)]
    held_cost = solution.compute_delta_chi_squared(held_point, point)
    if request.hold and held_cost > _MAX_HELD_DELTA_CHI_SQUARED:
        warnings.append("The held values fit the scans clearly worse than the fitted ones.")
    result = FitResult(
        heading=library.about.heading,
        method="likelihood",
        method_label=METHOD_LABELS["likelihood"],
        verdict=findings.verdict,
        summary=findings.summary,
        parameters=estimate.parameters,
        settings=parameter_summary.list_settings(library, estimate, held_point, held),
        trade_offs=parameter_summary.sample_trade_offs(solution, estimate.widenings),
        uses=tuple(list_uses(request, screened, problem)),
        curves=tuple(curves),
        gamma_criteria=str(request.gamma),
        gamma=GammaSummary.from_indices(curve.agreement.gamma for curve in curves),
        acceptance=acceptance,
        chi_squared=solution.compute_reduced_chi_squared(point),
        warnings=tuple(warnings),
        versions={
            "DoseDesk": __version__,
            "Library": request.library.name if request.library else BUILT_IN_LIBRARY_NAME,
            "Library SHA-256": library.sha256,
        },
    )
    if findings.verdict != "good":
        result = withhold_estimates(result, findings.verdict, findings.summary)
    return apply_guards(result, request, screened, library.about, findings.disagreeing)


def _list_nuisance_warnings(
    problem: Problem, nuisance: NuisanceEstimate, verdict: Verdict
) -> Iterator[str]:
    if UNKNOWN in nuisance.blurs_mm2:
        sigma_mm = nuisance.blurs_mm2[UNKNOWN] ** 0.5
        yield (
            f"The detector is unknown, so its blur was fitted too (σ about {sigma_mm:.1f} mm), "
            "which widens the intervals. Name the detector to narrow them."
        )
    if problem.is_all_measured:
        yield (
            "The curves differ from the library by more than a simulation would, so they get the "
            "allowances of a measurement. If they are one, name its detector."
        )
    if nuisance.offsets.any() and verdict != "poor-fit":
        yield (
            f"{describe_offsets(nuisance.offsets.tolist())} It was fitted too, which widens the "
            "intervals."
        )
