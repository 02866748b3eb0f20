"""Solve an experiment: its doses, its response, and the exposure that reaches its target."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dosedesk.cell.dose_result import Solution
from dosedesk.cell.geometries.definition import Layout
from dosedesk.cell.response_fields import ResponseFields
from dosedesk.cell.scenario_fields import build_cell_scenario, describe_untimed_decays
from dosedesk.checks import InputError
from dosedesk.dosimetry.dose_model import DoseModel, Outcome, build_dose_model
from dosedesk.dosimetry.geometry.suspension import Suspension
from dosedesk.dosimetry.response.inverse_problem import get_max_scale, solve_exposure_scale
from dosedesk.operation import ProgressGenerator, scale_progress


class SolvedExperiment(NamedTuple):
    """`solution` is `None` if the request has no target."""

    layout: Layout
    model: DoseModel
    solution: Solution | None


def solve_experiment(request: ResponseFields) -> ProgressGenerator[SolvedExperiment]:
    """Solve `request`, whose exposure must be complete."""
    scenario, layout = yield from scale_progress(build_cell_scenario(request), 0, 0.1)
    if request.target_tcp and not layout.geometry.cell_count:
        raise InputError("This is missing; target_tcp requires the number of cells.", "cells")
    steps = build_dose_model(scenario, request.response_parameters, target_tcp=request.target_tcp)
    model = yield from scale_progress(steps, 0.1, 1)
    return SolvedExperiment(layout, model, _solve_target(request, model))


def fill_target_activity[Request: ResponseFields](
    request: Request,
) -> ProgressGenerator[tuple[Request, list[str]]]:
    """If the exposure lacks its activity, return `request` with the one that reaches the target.

    The warning states that activity; it is a unit one if none reaches the target.
    """
    if not request.target_names or (exposure := request.complete_exposure()) == request.exposure:
        return request, []
    solution = (yield from solve_experiment(replace(request, exposure=exposure))).solution
    scale = (solution and solution.scale) or 1.0
    is_in_medium = exposure.activity_bq_per_cell == request.exposure.activity_bq_per_cell
    unit = "kBq/mL" if is_in_medium else "Bq per cell"
    try:
        exposure = exposure.replace_activity(scale, is_in_medium)
    except InputError as error:
        message = f"The target requires an activity beyond the limit. {error.message}"
        raise InputError(message, request.target_names[0]) from None
    suffix = ", which reaches the target" if solution and solution.is_reachable else ""
    warning = f"No activity is given, so the results are for {scale:.4g} {unit}{suffix}."
    return replace(request, exposure=exposure), [warning]


def _solve_target(request: ResponseFields, model: DoseModel) -> Solution | None:
    """Find the exposure at which `model` reaches the target of `request`, if it has one."""
    dose_gy, reference_scale = model.doses.total_gy, model.reference_scale
    if request.target_dose_gy:
        scale = request.target_dose_gy / dose_gy if dose_gy else None
    elif not (request.target_survival or request.target_tcp):
        return None
    elif not model.has_survival:
        field = "z0_gy" if model.doses.alpha_gy and not request.z0_gy else "lq_alpha_per_gy"
        reason = (
            "alphas give a dose" if field == "z0_gy" else "electrons give over a tenth of the dose"
        )
        raise InputError(f"This is missing; {reason}, so the target requires {field}.", field)
    elif request.target_survival:
        target = -float(np.log(request.target_survival))
        scale = solve_exposure_scale(
            lambda x: -model.compute_log_survival(x), target, reference_scale
        )
    else:
        scale = solve_exposure_scale(model.compute_tcp, request.target_tcp or 0.0, reference_scale)
    outcome = Outcome()
    if model.has_survival:
        outcome = model.compute_outcome(scale or get_max_scale(reference_scale))

    def scale_amount(amount: float | None) -> float | None:
        return amount * scale if amount and scale else None

    amounts = model.scenario.amounts
    return Solution(
        is_reachable=scale is not None,
        scale=scale,
        decays_per_cell=scale_amount(amounts.decays_per_cell),
        activity_bq_per_cell=scale_amount(amounts.activity_bq_per_cell),
        medium_kbq_per_ml=scale_amount(amounts.medium_kbq_per_ml),
        dose_gy=scale_amount(dose_gy),
        survival=outcome.survival,
        tcp=outcome.tcp,
    )


def list_response_warnings(
    request: ResponseFields, model: DoseModel, solution: Solution | None
) -> list[str]:
    """List what the exposure and the response of `request` leave out or assume."""
    doses, warnings = model.doses, []
    has_electron_response = request.response_parameters.has_electron_response
    if not (request.exposure.is_given or solution):
        warnings.append("No exposure is given, so the results are for one decay per cell.")
    if request.z0_gy and not has_electron_response and doses.electron_gy > 0.01 * doses.total_gy:
        percent = 100 * doses.electron_gy / doses.total_gy
        consequence = (
            "are not counted in survival"
            if model.has_survival
            else "survival requires their α and β"
        )
        warnings.append(f"Electrons give {percent:.0f}% of the dose, and {consequence}.")
    if has_electron_response and doses.alpha_gy and not request.z0_gy:
        warnings.append("Alphas give a dose, and survival requires their z0.")
    if model.lea_catcheside_factor and request.exposure.untimed_decays_per_cell:
        warnings.append(describe_untimed_decays(model.scenario))
    if solution and not solution.is_reachable:
        best = (
            f"tumour control is {solution.tcp:.3g}"
            if request.target_tcp
            else f"surviving fraction is {solution.survival or 0:.3g}"
        )
        reason = (
            "the dose is 0"
            if request.target_dose_gy
            else f"some cells get no dose that acts; the best attainable {best}"
        )
        warnings.append(f"No exposure reaches the target, because {reason}.")
    geometry = model.scenario.geometry
    if isinstance(geometry, Suspension) and (geometry.cell_count or 0) > 1 and model.has_survival:
        warnings.append(
            "Tumour control is for isolated cells, which give each other no dose. "
            "For a tumour, use the geometry spheroid."
        )
    return warnings
