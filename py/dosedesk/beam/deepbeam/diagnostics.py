"""The verdict on a model's estimate, and the status of each parameter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam.model import ModelParameter, PaperMethod, PaperModel
from dosedesk.beam.fit_result import Status, Verdict

# RMS difference of one curve from the model's best curve, over that curve's maximum.
_MAX_RMS_PERCENT = 3.0
_MAX_SHIFT_MM = 2.0  # Samples are 1 mm apart.
_MARGIN_RMS_ERRORS = 2.0  # By which an estimate may exceed the runs' range.


@dataclass(frozen=True)
class EstimateDiagnostics:
    """By parameter name. The SVR and the CNN can give `values` beyond the runs' range."""

    values: dict[str, float]
    statuses: dict[str, Status]
    verdict: Verdict
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _ParameterAssessment:
    value: float
    status: Status
    is_outside: bool = False
    warning: str = ""


def assess_estimate(
    model: PaperModel, curves: Sequence[Floats], method: PaperMethod, weights: Floats
) -> EstimateDiagnostics:
    """Apply `method` to one beam's normalised curves.

    A regression returns values for any input, and a CNN stays near its training values. So
    the refinement and the SVR also run, to show whether the library holds such a beam.
    """
    cases = [curve[None] for curve in curves]
    methods: tuple[PaperMethod, ...] = (method, "refined", "svr")
    predictions = {
        name: model.predict_parameters(cases, name, weights)[0].tolist() for name in set(methods)
    }
    assessments = {
        parameter.name: _assess_parameter(parameter, *(predictions[name][i] for name in methods))
        for i, parameter in enumerate(model.parameters)
    }
    fit_warnings = _list_poorly_fitted_curves(model, curves, np.array(predictions["refined"]))
    is_outside = any(assessment.is_outside for assessment in assessments.values())
    return EstimateDiagnostics(
        values={name: assessment.value for name, assessment in assessments.items()},
        statuses={name: assessment.status for name, assessment in assessments.items()},
        verdict="poor-fit" if fit_warnings else "outside-library" if is_outside else "good",
        warnings=(
            *fit_warnings,
            *(assessment.warning for assessment in assessments.values() if assessment.warning),
        ),
    )


def _assess_parameter(
    parameter: ModelParameter, value: float, refined: float, svr: float
) -> _ParameterAssessment:
    def format_number(number: float) -> str:
        return f"{number:.3g} {parameter.unit}".rstrip()

    def is_beyond_margin(number: float) -> bool:
        return not parameter.low - margin <= number <= parameter.high + margin

    margin = _MARGIN_RMS_ERRORS * parameter.rms_error
    label, edges = parameter.label, (parameter.low, parameter.high)
    if not parameter.determined:
        held = f"it is held at {format_number(parameter.middle)}"
        warning = f"{label} cannot be determined from these curves; {held}."
        return _ParameterAssessment(parameter.middle, "undetermined", warning=warning)

    is_svr_outside = refined in edges and is_beyond_margin(svr)
    is_outside = is_beyond_margin(value) or is_svr_outside
    if parameter.low >= 0:
        value = max(value, 0.0)  # A regression can overshoot to a negative width.
    edge = (
        f"the edge of the library ({parameter.low:g} to {parameter.format_value(parameter.high)})"
    )
    unbounded = f"Without bounds, the SVR gives {format_number(svr)}."
    if value in edges:
        warning = f"{label} rests on {edge}, so the best value may lie beyond it. {unbounded}"
    elif not parameter.low < value < parameter.high:
        warning = (
            f"{label} is {format_number(value)}, beyond {edge}: no simulation supports that value."
        )
    elif not is_svr_outside:
        return _ParameterAssessment(value, "determined")
    elif abs(value - refined) <= margin:
        warning = f"{label} is near {edge}, and probably lies beyond it. {unbounded}"
    else:
        warning = f"{label}: the methods disagree. The refinement rests on {edge}. {unbounded}"
        return _ParameterAssessment(value, "determined", warning=warning)
    return _ParameterAssessment(value, "at-edge", is_outside, warning)


def _list_poorly_fitted_curves(
    model: PaperModel, curves: Sequence[Floats], best_values: Floats
) -> list[str]:
    rows = zip(model.profiles, curves, model.reconstruct_curves(best_values), strict=True)
    percents = [
        (_compute_residual_percent(curve, best), profile.label) for profile, curve, best in rows
    ]
    return [
        f"No beam in the library explains the {label}: the best differs by {percent:.1f}% RMS, "
        f"and {_MAX_RMS_PERCENT:g}% is the limit."
        for percent, label in sorted(percents, reverse=True)
        if percent > _MAX_RMS_PERCENT
    ]


def _compute_residual_percent(curve: Floats, best: Floats) -> float:
    """Return the RMS difference, after removing a shift of up to `_MAX_SHIFT_MM`."""
    difference, slope = curve - best, np.gradient(best)
    shift_mm = np.clip(difference @ slope / (slope @ slope), -_MAX_SHIFT_MM, _MAX_SHIFT_MM)
    return float(100 * np.sqrt(np.mean((difference - shift_mm * slope) ** 2)) / best.max())
