"""The verdict of a fit, with the scans that disagree identified and their influence tested."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.beam.analysis.gamma import GammaCriteria, compute_gamma
from dosedesk.beam.fit_result import Verdict
from dosedesk.beam.likelihood.fitted_curves import compute_curve_pair
from dosedesk.beam.likelihood.observation import Observation
from dosedesk.beam.likelihood.parameter_summary import (
    compute_library_widenings,
    estimate_beam,
)
from dosedesk.beam.likelihood.problem import NuisanceEstimate, Problem
from dosedesk.beam.likelihood.solver import Solution, iterate_linearisation, solve_problem
from dosedesk.beam.screening import ScanFindings
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# More outliers than this fraction of the scans are evidence against the model.
_MAX_OUTLIER_FRACTION = 0.25
_MAX_ROUND_COUNT = 3
# An outlier distorts the fit of the others, so each round omits only the most severe.
_MIN_RELATIVE_SEVERITY = 0.4
_MIN_CONTROL_SIZE_RATIO = 0.6
# Screening applies this fraction of each limit, and allows a beam this many ranges outside.
_SCREENING_FRACTION, _MAX_SCREENED_OVERSHOOT = 0.5, 0.5
_GOOD_SUMMARY = "A beam in the library explains the scans, within their errors and the model's."

# The χ² that leaving the library must gain. A beam on an edge gains it once in 200 fits.
_MIN_OUTSIDE_DELTA_CHI_SQUARED = 6.6
_MAX_CHI_SQUARED, _MAX_SCAN_CHI_SQUARED = 3.0, 6.0
# The χ² of the shared errors: a constant, and a part for each of their basis functions.
_MAX_SHARED_CHI_SQUARED = 35.0, 1.0
_MIN_PASS_PERCENT, _GROSS_PASS_PERCENT, _MIN_OUTSIDE_PASS_PERCENT = 90.0, 60.0, 40.0
_MAX_SHIFT_MM, _MAX_WIDTH_ERROR_MM = 10.0, 6.0
_MAX_OFFSET = 0.05
_DOSE_PERCENT, _NOISE_COVERAGE_FACTOR = 2.0, 2.0


@dataclass(frozen=True)
class _Disagreement:
    """How one scan differs from the fitted beam.

    Attributes
    ----------
    severity
        Its χ² per degree of freedom or, since the shared errors can absorb a smooth difference,
        half the percentage of its points that fail gamma, whichever is larger.
    is_gross
        Whether it is too far off to be a scan of the stated beam and geometry.
    description
        A predicate, such as `passes gamma at only 84% of its points`.
    """

    severity: float
    is_gross: bool
    description: str


type _Disagreements = dict[Observation, _Disagreement]


def assess_fit(problem: Problem) -> ProgressGenerator[tuple[Solution, ScanFindings]]:
    """Solve `problem` without any scan that proves mislabelled, and decide the verdict.

    A minority of scans may disagree, provided that each has a control: a similar scan that agrees.
    Otherwise omitting them could hide the only evidence of a wrong beam.
    """
    full = reference = yield from scale_progress(solve_problem(problem), 0.0, 0.7)
    outliers: _Disagreements = {}
    for round_index in range(_MAX_ROUND_COUNT + 1):
        start = 0.7 + 0.05 * round_index
        disagreements = yield from scale_progress(_find_disagreements(reference), start, start)
        if not disagreements:
            break
        threshold = _MIN_RELATIVE_SEVERITY * max(each.severity for each in disagreements.values())
        if round_index == _MAX_ROUND_COUNT - 1:
            threshold = 0.0
        outliers |= {key: each for key, each in disagreements.items() if each.severity >= threshold}
        if round_index == _MAX_ROUND_COUNT or not _is_omissible(problem.observations, outliers):
            return full, _reject_fit(full, outliers)
        steps = solve_problem(problem.omit_scans(outliers))
        reference = yield from scale_progress(steps, start, start + 0.05)

    bounds = _describe_exceeded_bounds(reference)
    if not _is_explained(reference) or (bounds and not _is_near_library(reference)):
        return full, _reject_fit(full, outliers)
    gross = {key: each for key, each in outliers.items() if each.is_gross}
    mild = {key: each for key, each in outliers.items() if not each.is_gross}
    solution = full if mild else reference
    if mild and gross:
        solution = yield from scale_progress(solve_problem(problem.omit_scans(gross)), 0.9, 1.0)

    verdict: Verdict = "good"
    summary = _GOOD_SUMMARY
    if bounds:
        verdict = "outside-library"
        summary = (
            f"The beam lies outside the library: the scans require {bounds}. Do not use these "
            "values; extend the library in that direction."
        )
    elif mild and (label := _find_displaced_parameter(solution, reference)):
        others = f" and {len(mild) - 1} more that disagree" * (len(mild) > 1)
        verdict = "poor-fit"
        summary = (
            f"The {_describe_worst(mild)}. Omitting it{others} moves {label} outside its interval. "
            "Do not use these values; correct or deselect it."
        )
    excluded = _describe_scans(gross, ", unlike the other scans. Check its metadata")
    indices = (observation.choice.scan for observation in solution.problem.observations)
    offsets = dict(zip(indices, solution.unbounded_nuisance.offsets.tolist(), strict=True))
    return solution, ScanFindings(excluded, _describe_scans(mild), offsets, verdict, summary)


def is_clearly_consistent(problem: Problem) -> ProgressGenerator[bool]:
    """Return whether one linearisation passes every test of `assess_fit` by a wide margin.

    Further iterations only refine the set-ups and the blur, so `assess_fit` would then find no
    outlier, no offset and no poor fit either.
    """
    solution = yield from scale_progress(iterate_linearisation(problem, 1), 0.0, 0.8)
    nuisance, point = solution.unbounded_nuisance, solution.unbounded_point
    # The evidence for an offset depends on the beam's gradients, which differ from the centre's.
    moved = solution.linearised.move_to_point(solution.local_point)
    moved_nuisance = Solution(problem, moved, solution.local_point).unbounded_nuisance
    if (
        max(nuisance.offset_significance, moved_nuisance.offset_significance) > _SCREENING_FRACTION
        or abs(point - point.clip(0, 1)).max() > _MAX_SCREENED_OVERSHOOT
        or not _is_explained(solution, _SCREENING_FRACTION)
    ):
        return False
    steps = _compare_scans(problem, nuisance, _SCREENING_FRACTION)
    return not (yield from scale_progress(steps, 0.8, 1.0))


def _is_omissible(observations: Sequence[Observation], outliers: Collection[Observation]) -> bool:
    def has_control(outlier: Observation) -> bool:
        min_side_mm = outlier.is_profile * _MIN_CONTROL_SIZE_RATIO * outlier.curve.geometry.side_mm
        return any(
            other.is_profile == outlier.is_profile and other.curve.geometry.side_mm >= min_side_mm
            for other in observations
            if other not in outliers
        )

    is_minority = len(outliers) <= _MAX_OUTLIER_FRACTION * len(observations)
    return is_minority and all(map(has_control, outliers))


def _reject_fit(solution: Solution, outliers: _Disagreements) -> ScanFindings:
    if outliers:
        worst = _describe_worst(outliers)
    else:
        nuisance = solution.linearised.estimate_nuisance(solution.bounded_point)
        index = int(nuisance.scan_chi_squared.argmax())
        worst = f"{solution.problem.observations[index].source_scan.full_label} fits worst"
    summary = (
        f"No beam in the library explains these scans: the {worst}. Do not use these values. "
        "Check the machine and energy, and each scan's field, depth, SSD and symmetry."
    )
    return ScanFindings(disagreeing=_describe_scans(outliers), verdict="poor-fit", summary=summary)


def _describe_worst(outliers: _Disagreements) -> str:
    worst = max(outliers, key=lambda observation: outliers[observation].severity)
    return f"{worst.source_scan.full_label} {outliers[worst].description}"


def _describe_scans(outliers: _Disagreements, suffix: str = "") -> dict[int, str]:
    return {key.choice.scan: f"It {each.description}{suffix}." for key, each in outliers.items()}


def _find_displaced_parameter(first: Solution, second: Solution) -> str:
    """Return the label of a parameter whose value in either fit is outside the other's interval."""
    summaries = (estimate_beam(each).parameters.values() for each in (first, second))
    for pair in zip(*summaries, strict=True):
        for parameter, other in (pair, pair[::-1]):
            low, high = other.interval95 or other.range
            if parameter.status != "undetermined" and not low <= parameter.value <= high:
                return str(parameter.label)
    return ""


def _find_disagreements(solution: Solution) -> ProgressGenerator[_Disagreements]:
    """Return the observations that differ from the best unbounded beam.

    A gross outlier can drag that beam and the offsets so far that the other scans fit worse than it
    does. So any that are gross against the best bounded beam, without offsets, take precedence.
    """
    disagreements = yield from _compare_scans(solution.problem, solution.unbounded_nuisance)
    if not disagreements:
        return {}
    nuisance = solution.linearised.estimate_nuisance(solution.bounded_point)
    nuisance = replace(nuisance, offsets=np.zeros_like(nuisance.offsets))
    bounded = yield from _compare_scans(solution.problem, nuisance)
    return {key: each for key, each in bounded.items() if each.is_gross} or disagreements


def _compare_scans(
    problem: Problem, nuisance: NuisanceEstimate, fraction: float = 1.0
) -> ProgressGenerator[_Disagreements]:
    """Return the observations that exceed `fraction` of a limit."""
    disagreements = {}
    for index, (shift_mm, *edges_mm) in enumerate(nuisance.setups.tolist()):
        yield Progress(index / len(nuisance.setups), "Checking the scans")
        chi_squared = float(nuisance.scan_chi_squared[index] * problem.weights[index])
        pass_percent, worst_mm = _compute_pass_rate(problem, index, nuisance)
        width_mm, location = 2 * sum(edges_mm), f"most near {worst_mm:z.0f} mm"
        is_gross = pass_percent < _GROSS_PASS_PERCENT
        if 100 - pass_percent > fraction * (100 - _MIN_PASS_PERCENT):
            text = (
                f"passes 2%/2 mm at only {pass_percent:.0f}% of its points, and differs {location}"
            )
        elif max(abs(shift_mm) / _MAX_SHIFT_MM, abs(width_mm) / _MAX_WIDTH_ERROR_MM) > fraction:
            text = f"is off by {shift_mm:+z.1f} mm in position and {width_mm:+z.1f} mm in width"
            chi_squared, is_gross = max(chi_squared, _MAX_SCAN_CHI_SQUARED), True
        elif chi_squared > fraction * _MAX_SCAN_CHI_SQUARED:
            text = f"has a χ² of {chi_squared:.1f} per degree of freedom, and differs {location}"
        else:
            continue
        severity = max(chi_squared, (100 - pass_percent) / 2)
        disagreements[problem.observations[index]] = _Disagreement(severity, is_gross, text)
    return disagreements


def _is_explained(solution: Solution, fraction: float = 1.0) -> bool:
    """Return whether some beam fits the set as a whole, within `fraction` of each limit."""
    nuisance = solution.unbounded_nuisance
    constant, per_function = _MAX_SHARED_CHI_SQUARED
    ratios = (
        solution.compute_reduced_chi_squared(solution.unbounded_point) / _MAX_CHI_SQUARED,
        nuisance.shared_chi_squared / (constant + per_function * nuisance.shared_count),
        abs(nuisance.offsets).max() / _MAX_OFFSET,
    )
    return all(ratio < fraction for ratio in ratios)


def _is_near_library(solution: Solution) -> bool:
    """Return whether the library's closest beam is near enough to extrapolate from."""
    nuisance = solution.linearised.estimate_nuisance(solution.bounded_point)
    indices = range(len(nuisance.setups))
    rates = [_compute_pass_rate(solution.problem, index, nuisance)[0] for index in indices]
    return float(np.mean(rates)) > _MIN_OUTSIDE_PASS_PERCENT


def _describe_exceeded_bounds(solution: Solution) -> str:
    """Return the bounds that the scans reject, such as `Initial energy above 6.4 MeV`, if any."""
    point, parameters = solution.unbounded_point, solution.problem.library.parameters
    overshoot = abs(point - point.clip(0, 1))
    if not overshoot.any():
        return ""
    widening = compute_library_widenings(solution)[overshoot.argmax()]
    gain = solution.compute_delta_chi_squared(solution.bounded_point, point)
    if gain <= _MIN_OUTSIDE_DELTA_CHI_SQUARED * widening**2:
        return ""
    bounds = []
    for axis in (-overshoot).argsort().tolist():
        parameter = parameters[axis]
        if overshoot[axis] > 0.3 * overshoot.max():
            side, bound = ("above", parameter.high) if point[axis] > 1 else ("below", parameter.low)
            bounds.append(f"{parameter.label} {side} {parameter.format_value(bound)}")
    return " and ".join(bounds)


def _compute_pass_rate(
    problem: Problem, index: int, nuisance: NuisanceEstimate
) -> tuple[float, float]:
    """Return the percentage that passes 2%/2 mm, and the position of the worst point.

    The dose criterion grows with the statistical noise of a simulated scan or of its library.
    """
    observation = problem.observations[index]
    measured, fitted = compute_curve_pair(problem, index, nuisance)
    curve, voxels = observation.curve, observation.voxels
    run_sd = np.hypot(curve.white_sd, curve.ray_sd)[voxels]
    noise_sd = np.maximum(run_sd, observation.stated_sd)[curve.coefficients[0, voxels].argmax()]
    dose_percent = min(float(np.hypot(_DOSE_PERCENT, 100 * _NOISE_COVERAGE_FACTOR * noise_sd)), 20)
    gamma = abs(measured.dose - fitted.dose) / dose_percent
    if gamma.max() > 1:
        gamma = compute_gamma(measured, fitted, GammaCriteria(dose_percent=dose_percent))
    fitted_mm = observation.compute_position_mm(nuisance.setups[index])[observation.fit_mask]
    is_outside = (measured.position_mm < fitted_mm.min()) | (measured.position_mm > fitted_mm.max())
    gamma[is_outside] = np.nan
    evaluated = gamma[np.isfinite(gamma)]
    worst_mm = float(measured.position_mm[np.fmax(gamma, 0).argmax()])
    return 100 * float(np.mean(evaluated <= 1)) if evaluated.size else 100.0, worst_mm
