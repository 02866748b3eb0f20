"""An experiment's results as a function of its uncertain inputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from dosedesk.cell.assay_fields import AssayFields, AssayRequest
from dosedesk.cell.assay_result import SeriesFit
from dosedesk.cell.experiment import list_response_warnings, solve_experiment
from dosedesk.cell.fit_assay import fit_assay
from dosedesk.cell.input_ranges import replace_inputs
from dosedesk.cell.response_fields import ResponseFields
from dosedesk.cell.scenario_fields import ScenarioFields
from dosedesk.checks import InputError
from dosedesk.dosimetry.nuclear.nuclides import find_nuclide
from dosedesk.operation import ProgressGenerator, scale_progress
from dosedesk.tables.column_mapping import TableReading

#: The input that moves z0 within the assay's own interval: −1 and 1 are its ends.
ASSAY_SCATTER = "assay_scatter"
_MIN_LOG_KILL = 1e-30


class Outputs(NamedTuple):
    """Logarithms, in which the results are smooth; ln(−ln S) for survival. NaN if absent."""

    dose_gy: float
    survival: float
    z0_gy: float
    target_scale: float


class UncertaintyModel:
    """Solves `request`, and refits `assay`, with some inputs changed.

    Attributes
    ----------
    warnings, assay_reading
        Those of the unchanged request, once it has been solved.
    """

    def __init__(self, request: ResponseFields, assay: AssayFields | None) -> None:
        self.request, self._assay = request, assay
        self._fits: dict[tuple[tuple[str, float], ...], SeriesFit] = {}
        self.warnings: list[str] = []
        self.assay_reading: TableReading | None = None

    def compute_outputs(self, changes: Mapping[str, float]) -> ProgressGenerator[Outputs]:
        """Return the results with the inputs in `changes` at those values."""
        try:
            return (yield from self._compute_outputs(changes))
        except InputError as error:
            if not changes:
                raise
            values = ", ".join(f"{name}={value:.4g}" for name, value in changes.items())
            raise InputError(f"Narrow the ranges. At {values}: {error.message}", "ranges") from None

    def fit_z0(self, changes: Mapping[str, float]) -> ProgressGenerator[SeriesFit]:
        """Return the fit to the assay, which has z0 and both ends of its interval."""
        key = tuple(changes.items())
        if key not in self._fits:
            self._fits[key] = yield from self._fit_assay(changes)
        return self._fits[key]

    def _compute_outputs(self, changes: Mapping[str, float]) -> ProgressGenerator[Outputs]:
        scenario_changes = {name: changes[name] for name in changes if name != ASSAY_SCATTER}
        request = replace_inputs(self.request, scenario_changes)
        log_z0 = math.nan
        if self._assay:
            fit = yield from scale_progress(self.fit_z0(scenario_changes), 0, 0.5)
            log_z0 = _interpolate_log_z0(fit, changes.get(ASSAY_SCATTER, 0.0))
            request = replace(request, z0_gy=math.exp(log_z0))
        _, model, solution = yield from scale_progress(solve_experiment(request), 0.5, 1)
        if not model.doses.total_gy:
            raise InputError("The dose is 0, so it has no relative uncertainty.")
        if not changes:
            self.warnings += (
                *list_response_warnings(request, model, solution),
                *model.scenario.warnings,
            )
        factor = changes.get("activity_factor", 1.0)
        log_kill = math.nan
        if model.has_survival:
            log_survival = model.compute_log_survival(np.array([factor]))
            log_kill = math.log(max(-float(log_survival[0]), _MIN_LOG_KILL))
        log_scale = math.log(solution.scale / factor) if solution and solution.scale else math.nan
        return Outputs(math.log(factor * model.doses.total_gy), log_kill, log_z0, log_scale)

    def _fit_assay(self, changes: Mapping[str, float]) -> ProgressGenerator[SeriesFit]:
        assert self._assay
        request = replace_inputs(self.request, changes)
        factor = self._assay.amount_factor * changes.get("activity_factor", 1.0)
        assay = replace(self._assay, model="z0", amount_factor=factor)
        result = yield from fit_assay.run_steps(
            AssayRequest(
                **{field.name: getattr(request, field.name) for field in fields(ScenarioFields)},
                **{field.name: getattr(assay, field.name) for field in fields(AssayFields)},
                lq_alpha_per_gy=request.lq_alpha_per_gy,
                lq_beta_per_gy2=request.lq_beta_per_gy2,
                repair_half_time_h=request.repair_half_time_h,
            )
        )
        fit = _select_fit(result.series, request.nuclide)
        if fit.z0_gy is None or None in fit.interval95_gy:
            message = (
                f"The assay does not bound z0: its verdict is {fit.verdict}. Fit it to see why."
            )
            raise InputError(message, "assay")
        if not changes:
            self.warnings += result.warnings
            self.assay_reading = result.table
            if result.amount == "dose_gy":
                self.warnings.append(
                    "The assay is against dose, so only activity_factor changes its doses. "
                    "Against activity, z0 would also carry the uncertainty of the dose per decay."
                )
        return fit


def _select_fit(fits: Sequence[SeriesFit], nuclide: str | None) -> SeriesFit:
    """Return the only series that has the z0 model, or the only one with the request's nuclide."""
    candidates = [fit for fit in fits if fit.model == "z0"]
    if len(candidates) > 1 and nuclide:
        candidates = [fit for fit in candidates if fit.radiation == find_nuclide(nuclide).name]
    if len(candidates) != 1:
        names = ", ".join(fit.name for fit in fits)
        message = f"The assay has the series {names}; name the one that gives z0."
        raise InputError(message, "assay.series")
    return candidates[0]


def _interpolate_log_z0(fit: SeriesFit, scatter: float) -> float:
    """Evaluate the parabola through ln z0 at 0, and the ends of its interval at −1 and 1."""
    low, best, high = (
        math.log(value or 1) for value in (fit.interval95_gy[0], fit.z0_gy, fit.interval95_gy[1])
    )
    return best + scatter * (high - low) / 2 + scatter**2 * ((high + low) / 2 - best)
