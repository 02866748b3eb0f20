"""The fitted parameters, their intervals and statuses, and the recommended settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.fit_result import BeamSetting, FittedParameter, Status, TradeOff, count_decimals
from dosedesk.beam.forward_model.chi_squared import (
    find_broad_axes,
    widen_intervals,
)
from dosedesk.beam.forward_model.library import CurveModel, Library
from dosedesk.beam.forward_model.parameters import Parameter, denormalise_parameters
from dosedesk.beam.likelihood.observation import compute_fit_mask, compute_penumbra_mask
from dosedesk.beam.likelihood.problem import compute_feature_gradient
from dosedesk.beam.likelihood.solver import Solution
from dosedesk.checks import InputError

# A posterior whose mean is closer to an edge than this peaks within one standard deviation of it.
_AT_EDGE_SD_COUNT = 1.62
# A broad posterior can do that from afar, so its best value must also be this near, in ranges.
_AT_EDGE_DISTANCE = 0.15
_UNIFORM_VARIANCE = 1 / 12
# Of the prior's standard deviation, for a parameter that the Fisher information hardly constrains.
_MAX_RELATIVE_SD, _MAX_DEPTH_DOSE_RELATIVE_SD = 0.75, 0.25
_TRADE_OFF_SAMPLE_COUNT = 400
_BLUR_RIDGE = 0.05

# The effective error per voxel of a real scan, whose neighbouring voxels are correlated.
_VOXEL_SD = 0.01
_DEPTH_TOLERANCE_MM = 5.0
_MIN_COVERED_FRACTION = 0.45


@dataclass(frozen=True)
class BeamEstimate:
    """The beam that a solution gives.

    Attributes
    ----------
    point
        The best fit in the unit cube, with `undetermined_axes` at their posterior means.
    widenings
        The factor by which each parameter's posterior is widened.
    parameters
        Each parameter's value, 95% interval and status, by name.
    """

    point: Floats
    undetermined_axes: list[int]
    widenings: Floats
    parameters: dict[str, FittedParameter]


def estimate_beam(solution: Solution) -> BeamEstimate:
    """Return each parameter's best value, 95% interval and status."""
    library, posterior = solution.problem.library, solution.posterior
    undetermined_axes = _find_undetermined_axes(solution)
    point = solution.chi_squared.estimate_point(posterior, undetermined_axes)
    recommendations = _recommend_scans(solution)
    sd_counts = np.minimum(posterior.mean, 1 - posterior.mean) / np.maximum(posterior.sd, 1e-12)
    distances = np.minimum(point, 1 - point)
    is_at_edge = (distances <= 0) | (
        (distances < _AT_EDGE_DISTANCE) & (sd_counts < _AT_EDGE_SD_COUNT)
    )
    summaries, widenings = {}, _compute_widenings(solution)
    for axis, parameter in enumerate(library.parameters):
        interval = np.array(posterior.compute_interval95(axis))
        interval = widen_intervals(interval, point[axis], widenings[axis])
        status: Status = "determined"
        label, note = parameter.label or parameter.name, ""
        if axis in undetermined_axes:
            status, interval = "undetermined", np.array([0.0, 1.0])
            is_determinable = library.accuracies[axis].determinable
            note = _describe_undetermined(label, is_determinable, recommendations[axis])
        elif is_at_edge[axis]:
            status, is_high = "at-edge", bool(point[axis] > 0.5)
            interval[int(is_high)] = float(is_high)
            note = _describe_edge(parameter, is_high)
        elif interval[1] == 1 or (interval[0] == 0 and parameter.low):
            note = f"The library's edge cuts off the interval of {label}."
        low, high = (_denormalise_value(parameter, end) for end in interval)
        summaries[parameter.name] = FittedParameter(
            label,
            parameter.unit,
            _denormalise_value(parameter, point[axis]),
            (low, high),
            status,
            (parameter.low, parameter.high),
            count_decimals((high - low) / 2),
            note,
        )
    return BeamEstimate(point, undetermined_axes, widenings, summaries)


def _find_undetermined_axes(solution: Solution) -> list[int]:
    """Return the parameters that the library or the scans do not determine.

    A residual that pushes a parameter against an edge narrows its posterior without measuring it.
    So the scans' Fisher information must constrain the parameter too. Depth doses alone measure
    one parameter well; they show others mostly in the build-up, where the model is least reliable.
    """
    library, posterior = solution.problem.library, solution.posterior
    jacobian = compute_feature_gradient(library.basis, posterior.mean) @ solution.chi_squared.design
    precision = np.eye(len(jacobian)) + _UNIFORM_VARIANCE * jacobian @ jacobian.T
    relative_sd = np.sqrt(np.linalg.inv(precision).diagonal())
    max_sd = np.full(relative_sd.size, _MAX_RELATIVE_SD)
    if not any(observation.is_profile for observation in solution.problem.observations):
        max_sd[relative_sd > relative_sd.min()] = _MAX_DEPTH_DOSE_RELATIVE_SD
    broad_axes = find_broad_axes(posterior)
    return [
        axis
        for axis, accuracy in enumerate(library.accuracies)
        if axis in broad_axes or relative_sd[axis] > max_sd[axis] or not accuracy.determinable
    ]


def compute_library_widenings(solution: Solution) -> Floats:
    """Return the library's widening factors, reduced where larger errors dominate its noise."""
    library, sd = solution.problem.library, np.maximum(solution.posterior.sd, 1e-12)
    maxima = np.array([each.widening if each.determinable else 1.0 for each in library.accuracies])
    spans = np.array([parameter.span for parameter in library.parameters])
    errors = np.array([each.rms_error for each in library.accuracies]) / spans
    return np.asarray(np.sqrt(1 + (maxima**2 - 1) * np.minimum(errors / maxima / sd, 1)))


def _compute_widenings(solution: Solution) -> Floats:
    """Return the factor by which each parameter's posterior is widened.

    It includes a floor for errors of the penumbra that mimic a parameter and so leave no residual.
    """
    problem, sd = solution.problem, np.maximum(solution.posterior.sd, 1e-12)
    variance_ratios = compute_library_widenings(solution) ** 2
    pairs = zip(problem.observations, problem.is_measured, strict=True)
    if any(
        each.is_profile and (is_measured or each.match.is_transferred)
        for each, is_measured in pairs
    ):
        name = "voxel_spot_floor_mm2" if problem.has_voxel_artefacts else "spot_floor_mm2"
        floor_sd = problem.allowances[name] * _compute_blur_direction(problem.library)
        variance_ratios += (floor_sd / sd) ** 2
    return np.asarray(np.sqrt(variance_ratios))


def resolve_held_axes(library: Library, hold: Mapping[str, float]) -> dict[int, float]:
    """Return the coordinate in the unit cube of each parameter that the settings hold."""
    names = [parameter.name for parameter in library.parameters]
    held = {axis: 0.5 for axis, each in enumerate(library.accuracies) if not each.determinable}
    for name, value in hold.items():
        if name not in names:
            message = f"{name} is no parameter; the library has {', '.join(names)}."
            raise InputError(message, f"hold.{name}")
        parameter = library.parameters[names.index(name)]
        if not parameter.low <= value <= parameter.high:
            raise InputError(
                f"{parameter.label} is held at {parameter.format_value(value)}; it must be from "
                f"{parameter.low:g} to {parameter.format_value(parameter.high)}.",
                f"hold.{name}",
            )
        held[names.index(name)] = (value - parameter.low) / parameter.span
    return held


def list_settings(
    library: Library, estimate: BeamEstimate, point: Floats, held: Mapping[int, float]
) -> tuple[BeamSetting, ...]:
    """Return a setting at `point` for each parameter that is held or that the scans determine."""
    if len(estimate.undetermined_axes) == point.size:
        return ()
    settings = []
    for axis, parameter in enumerate(library.parameters):
        if axis in held or axis not in estimate.undetermined_axes:
            name, summary = parameter.name, estimate.parameters[parameter.name]
            value = _denormalise_value(parameter, point[axis])
            decimals = max(summary.decimals, count_decimals(parameter.span / 10))
            settings.append(
                BeamSetting(name, summary.label, summary.unit, value, decimals, axis in held)
            )
    return tuple(settings)


def sample_trade_offs(solution: Solution, widenings: Floats) -> tuple[TradeOff, ...]:
    """Return posterior samples for each pair of parameters."""
    library, posterior = solution.problem.library, solution.posterior
    samples = posterior.draw_points(_TRADE_OFF_SAMPLE_COUNT)
    widened = abs(posterior.mean + (samples - posterior.mean) * widenings)
    values = denormalise_parameters(library.parameters, np.clip(1 - abs(1 - widened), 0, 1))
    sd = np.maximum(posterior.sd, 1e-12)
    correlation = posterior.covariance / np.outer(sd, sd)
    return tuple(
        TradeOff(x.name, y.name, values[:, i], values[:, j], float(correlation[i, j]))
        for (i, x), (j, y) in combinations(enumerate(library.parameters), 2)
    )


@lru_cache(maxsize=2)
def _compute_blur_direction(library: Library) -> Floats:
    """Return the change of the parameters, in the unit cube, that best mimics 1 mm² of blur."""
    count = len(library.parameters)
    gradient = compute_feature_gradient(library.basis, np.full(count, 0.5))
    normal_matrix, projection = np.zeros((count, count)), np.zeros(count)
    for curve in library.curves:
        mask = compute_penumbra_mask(curve)
        blur = np.pad(np.diff(curve.coefficients[0], 2), 1) / (2 * curve.width_mm**2)
        jacobian = gradient @ curve.coefficients[:, mask]
        normal_matrix += jacobian @ jacobian.T
        projection += jacobian @ blur[mask]
    ridge = _BLUR_RIDGE * normal_matrix.trace() + 1e-3
    return np.asarray(np.linalg.solve(normal_matrix + ridge * np.eye(count), projection))


def _denormalise_value(parameter: Parameter, fraction: float) -> float:
    """Exact at both ends of the range."""
    return float((1 - fraction) * parameter.low + fraction * parameter.high)


def _describe_undetermined(label: str, is_determinable: bool, recommendation: str | None) -> str:
    if is_determinable:
        advice = (
            f" The scan that would help most is the {recommendation}." if recommendation else ""
        )
        return f"{label} cannot be determined from these scans, and gets no setting.{advice}"
    advice = f" The {recommendation} would help most, but not enough." if recommendation else ""
    return (
        f"{label} cannot be determined, even from all of the library's curves; the other "
        f"intervals allow for any value of it.{advice}"
    )


def _describe_edge(parameter: Parameter, is_high: bool) -> str:
    label = parameter.label or parameter.name
    if not is_high and parameter.low == 0:
        return f"{label} is at the library's edge: it cannot be distinguished from zero."
    bound, side = (parameter.high, "higher") if is_high else (parameter.low, "lower")
    return f"{label} is at the library's edge, {parameter.format_value(bound)}; it may be {side}."


def _recommend_scans(solution: Solution) -> list[str | None]:
    """Return, for each parameter, the label of a library curve that the scans do not cover."""
    library, posterior = solution.problem.library, solution.posterior
    covered = [
        each.curve.geometry
        for each in solution.problem.observations
        if each.fit_mask.sum() > _MIN_COVERED_FRACTION * compute_fit_mask(each.curve, False).sum()
    ]
    candidates = [
        curve
        for curve in library.curves
        if not any(_is_equivalent(curve.geometry, geometry) for geometry in covered)
    ]
    parameter_count = len(library.parameters)
    if not candidates:
        return [None] * parameter_count
    gradient = compute_feature_gradient(library.basis, posterior.mean)
    precision = np.linalg.inv(posterior.covariance + 1e-12 * np.eye(parameter_count))
    information = np.array([_compute_information(curve, gradient) for curve in candidates])
    variances = np.linalg.inv(precision + information).diagonal(axis1=1, axis2=2)
    return [candidates[index].geometry.label for index in variances.argmin(axis=0)]


def _is_equivalent(first: CurveGeometry, second: CurveGeometry) -> bool:
    gap_mm = abs((first.depth_mm or 0) - (second.depth_mm or 0))
    is_same_line = (first.axis, first.field_mm) == (second.axis, second.field_mm)
    return is_same_line and gap_mm < _DEPTH_TOLERANCE_MM


def _compute_information(curve: CurveModel, feature_gradient: Floats) -> Floats:
    """Return the Fisher information of one scan of `curve` with a free scale."""
    mask = compute_fit_mask(curve, core_only=curve.geometry.depth_mm is None)
    dose, jacobian = curve.coefficients[0, mask], feature_gradient @ curve.coefficients[:, mask]
    jacobian -= np.outer(jacobian @ dose, dose) / max(float(dose @ dose), 1e-12)
    return np.asarray(jacobian @ jacobian.T / _VOXEL_SD**2)
