"""The dose and the response of a scenario, reusable at any multiple of its exposure."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.doses import Doses, MeanDoses
from dosedesk.dosimetry.geometry.arrangement import CellSet
from dosedesk.dosimetry.geometry.lattice import LatticeCells
from dosedesk.dosimetry.response.dose_rate import compute_protraction_factor
from dosedesk.dosimetry.response.inverse_problem import solve_exposure_scale
from dosedesk.dosimetry.response.labellings import LabellingSampler, build_independent_populations
from dosedesk.dosimetry.response.population import ElectronResponse, Population, SampledPopulation
from dosedesk.dosimetry.response.survival_model import CURVE_POINTS
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers.scores import (
    ELECTRON_DOSE,
    HIT_EVENTS,
    LETHAL_EVENTS,
    compute_scores,
)
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

DEFAULT_REPAIR_HALF_TIME_H = 1.5
# Above this fraction of the dose, survival that ignores the electrons would mislead.
MAX_UNCOUNTED_DOSE_FRACTION = 0.1
MAX_TCP_ERROR = 0.01

# The first sample holds this many cells in all, within these limits on the number of labellings.
_MIN_SAMPLED_CELLS, _MIN_LABELLINGS, _MAX_INITIAL_LABELLINGS = 200_000, 8, 512
# On a lattice, a smaller one suffices if it gives TCP this error, and survival this relative error.
_PILOT_CELLS, _PILOT_LABELLINGS, _PILOT_TCP_ERROR, _PILOT_SURVIVAL_ERROR = 50_000, 4, 0.001, 0.01
# Sampling then continues until tumour control has this standard error, or up to this many cells.
_TARGET_TCP_ERROR, _MAX_SAMPLED_CELLS = 0.009, 100_000_000
# TCP has rare outliers if its SD between labellings exceeds this where its mean is one half.
_MAX_REGULAR_TCP_SD = 0.1
# With more expected survivors than this, even a rare labelling is not controlled.
_MAX_CONTROLLABLE_SURVIVORS = 50
_EXACT_GROUP_RESOLUTION, _SAMPLED_GROUP_RESOLUTION = 0.002, 0.02
_MAX_CURVE_EXTENSION = 64
_CELLS_PER_SLAB = 1 << 16


class ResponseParameters(NamedTuple):
    """z0 for alphas, and the linear-quadratic model for electrons; `None` where it is unknown."""

    z0_gy: float | None = None
    lq_alpha_per_gy: float | None = None
    lq_beta_per_gy2: float | None = None
    repair_half_time_h: float = DEFAULT_REPAIR_HALF_TIME_H

    @property
    def has_electron_response(self) -> bool:
        return self.lq_alpha_per_gy is not None or self.lq_beta_per_gy2 is not None


class Outcome(NamedTuple):
    """Expectations over labellings. Errors and the SD are `None` if nothing was sampled."""

    survival: float | None = None
    survival_se: float | None = None
    tcp: float | None = None
    tcp_se: float | None = None
    tcp_sd: float | None = None


@dataclass(frozen=True, kw_only=True)
class DoseModel:
    """A solved scenario. A scale multiplies its whole exposure.

    Attributes
    ----------
    doses, target_doses
        At scale 1: the means, and the values for each target.
    has_survival
        Whether the response parameters cover the radiation that gives the dose.
    survival, unhit_fractions
        At scale 1: the expectation for each cell of a `CellSet`, and otherwise one mean.
    """

    scenario: Scenario
    doses: MeanDoses
    target_doses: Doses
    has_survival: bool
    lea_catcheside_factor: float | None
    response: ElectronResponse
    population: Population
    survival: Floats
    unhit_fractions: Floats

    @property
    def reference_scale(self) -> float:
        """The scale that gives a mean dose of 1 Gy."""
        return 1 / (self.doses.total_gy or 1)

    def compute_log_survival(self, scales: Floats) -> Floats:
        """Compute the logarithm of the expected surviving fraction at each of `scales`."""
        return self.population.compute_log_survival(scales, self.response)

    def compute_tcp(self, scales: Floats) -> Floats:
        """Compute the tumour control probability at each of `scales`, averaged over labellings."""
        return np.asarray(self.population.compute_tcp(scales, self.response).mean(axis=1))

    def compute_outcome(self, scale: float = 1.0) -> Outcome:
        """Compute survival and tumour control, with their sampling errors."""
        scales, population = np.array([scale]), self.population
        survival = math.exp(self.compute_log_survival(scales)[0])
        tcp_values = population.compute_tcp(scales, self.response)[0]
        tcp = float(tcp_values.mean()) if self.scenario.geometry.cell_count else None
        if not isinstance(population, SampledPopulation) or len(tcp_values) == 1:
            return Outcome(survival, tcp=tcp)
        root_count, tcp_sd = math.sqrt(len(tcp_values)), float(tcp_values.std(ddof=1))
        survival_sd = float(population.compute_labelling_survival(scale, self.response).std(ddof=1))
        tcp_se = tcp_sd / root_count
        survivor_count = survival * (self.scenario.geometry.cell_count or 1)
        if survivor_count < _MAX_CONTROLLABLE_SURVIVORS and self._has_outlying_labellings:
            # The sample may lack every labelling with an unhit patch, so allow for one more.
            tcp_se = math.hypot(tcp_se, 1 / (len(tcp_values) + 1))
        return Outcome(survival, survival_sd / root_count, tcp, tcp_se, tcp_sd)

    @cached_property
    def _has_outlying_labellings(self) -> bool:
        """Whether a few cells of each labelling decide its TCP, as they do with sparse uptake."""
        scale = solve_exposure_scale(self.compute_tcp, 0.5, self.reference_scale)
        if scale is None:
            return True
        tcp_values = self.population.compute_tcp(np.array([scale]), self.response)
        return bool(tcp_values.std(ddof=1) > _MAX_REGULAR_TCP_SD)

    def describe_limits(self, outcome: Outcome) -> list[str]:
        """Return warnings about the labelling and the accuracy of `outcome`."""
        geometry, uptake = self.scenario.geometry, self.scenario.uptake
        warnings = []
        if self.scenario.cross_terms and not (
            uptake.labelled_fraction and geometry.activities.any()
        ):
            warnings.append("No cell is labelled.")
        if self.has_survival and (outcome.tcp_se or 0) > MAX_TCP_ERROR:
            warnings.append(
                f"At the sampling limit, the TCP has a standard error of {outcome.tcp_se:.2g}."
            )
        is_layer = not isinstance(geometry, CellSet) and self.doses.cross_gy > 0
        if self.has_survival and is_layer and uptake.labelled_fraction < 1:
            warnings.append(
                "Tumour control treats the cells as independent. Unlabelled patches survive "
                "together, so it is a lower bound."
            )
        return warnings

    def choose_curve_scales(self, min_end_scale: float = 1.0) -> Floats:
        """Choose even scales from 0 that include `min_end_scale` and, if possible, control."""
        end_scale, cell_count = min_end_scale, self.scenario.geometry.cell_count or 1
        probe_scale = 1e-3 * self.reference_scale
        slope = -float(self.compute_log_survival(np.array([probe_scale]))[0]) / probe_scale
        if self.has_survival and slope > 1e-9 * self.doses.total_gy:
            exponent = math.log(max(1000, 100 * cell_count))
            curvature = self.response.effective_beta_per_gy2 * self.doses.electron_gy**2
            # This scale would suffice if all cells were alike; uneven doses need more.
            uniform_scale = 2 * exponent / (slope + math.sqrt(slope**2 + 4 * curvature * exponent))
            scales = uniform_scale * np.geomspace(1, _MAX_CURVE_EXTENSION, 19)
            is_enough = self.compute_log_survival(scales) <= -0.999 * exponent
            fallback_scale = 2.5 * uniform_scale
            end_scale = max(end_scale, scales[is_enough][0] if is_enough.any() else fallback_scale)
        return np.linspace(0, end_scale, CURVE_POINTS)


def build_dose_model(
    scenario: Scenario,
    parameters: ResponseParameters,
    *,
    include_electrons: bool = True,
    target_tcp: float | None = None,
) -> ProgressGenerator[DoseModel]:
    """Solve `scenario`.

    Parameters
    ----------
    include_electrons
        If false, the model has the dose of the alphas alone.
    target_tcp
        If given, labellings are also sampled until this tumour control is accurate.
    """
    geometry, uptake = scenario.geometry, scenario.uptake
    z0_values_gy = [parameters.z0_gy or math.inf]
    end_fraction = 0.1 if uptake.is_random else 0.9
    steps = compute_scores(scenario, z0_values_gy, include_electrons)
    scores = yield from scale_progress(steps, 0, end_fraction)
    target_doses = Doses.from_scores(scenario, scores)
    doses = target_doses.compute_means()
    factor = None
    if parameters.lq_beta_per_gy2 and doses.electron_gy:
        factor = compute_protraction_factor(
            scenario, doses.electron_parts_gy, parameters.repair_half_time_h
        )
    response = ElectronResponse(
        parameters.lq_alpha_per_gy or 0.0, (parameters.lq_beta_per_gy2 or 0.0) * (factor or 0.0)
    )
    covers_alphas = bool(parameters.z0_gy) or (
        parameters.has_electron_response and not doses.alpha_gy
    )
    is_mostly_alphas = doses.electron_gy <= MAX_UNCOUNTED_DOSE_FRACTION * doses.total_gy

    def assemble_model(population: Population, survival: Floats, unhit: Floats) -> DoseModel:
        return DoseModel(
            scenario=scenario,
            doses=doses,
            target_doses=target_doses,
            has_survival=covers_alphas and (parameters.has_electron_response or is_mostly_alphas),
            lea_catcheside_factor=factor,
            response=response,
            population=population,
            survival=survival,
            unhit_fractions=unhit,
        )

    if isinstance(geometry, CellSet):
        rows = np.array([ELECTRON_DOSE, HIT_EVENTS, LETHAL_EVENTS], dtype=np.int64)
        sampler = LabellingSampler(geometry, uptake, scores, rows)
        del scores  # The sampler keeps only the rows that it uses.
        sampling = _sample_labellings(sampler, response, assemble_model, target_tcp)
        return (yield from scale_progress(sampling, end_fraction, 1))
    rows = np.array([HIT_EVENTS, LETHAL_EVENTS], dtype=np.int64)
    hits, population = build_independent_populations(geometry, uptake, scores, rows)
    return assemble_model(
        population,
        np.exp(population.compute_log_survival(np.ones(1), response)),
        np.exp(hits.compute_log_survival(np.ones(1), ElectronResponse())),
    )


def _sample_labellings(
    sampler: LabellingSampler,
    response: ElectronResponse,
    assemble_model: Callable[[Population, Floats, Floats], DoseModel],
    target_tcp: float | None,
) -> ProgressGenerator[DoseModel]:
    """Sample labellings until tumour control is accurate; one suffices if uptake is not random."""
    cell_count = sampler.cell_count
    resolution = _SAMPLED_GROUP_RESOLUTION if sampler.is_random else _EXACT_GROUP_RESOLUTION
    initial_count = required_count = 1
    lattice = sampler.geometry if isinstance(sampler.geometry, LatticeCells) else None
    if sampler.is_random:
        initial_count = required_count = min(
            max(_MIN_SAMPLED_CELLS // cell_count, _MIN_LABELLINGS), _MAX_INITIAL_LABELLINGS
        )
        if lattice:
            required_count = min(max(_PILOT_CELLS // cell_count, _PILOT_LABELLINGS), initial_count)
    batches: list[SampledPopulation] = []
    survival_sums, unhit_sums = sums = np.zeros((2, cell_count))
    while True:
        while (count := len(batches) * sampler.batch_size) < required_count:
            span = count / required_count, min((count + sampler.batch_size) / required_count, 1)
            doses_gy, hit_events, lethal_events = yield from scale_progress(
                sampler.sample_batch(), *span
            )
            for first in range(0, cell_count, _CELLS_PER_SLAB):
                cells = slice(first, first + _CELLS_PER_SLAB)
                exponents = response.compute_exponents(
                    lethal_events[:, cells], doses_gy[:, cells], 1
                )
                survival_sums[cells] += np.exp(-exponents).sum(axis=0)
                unhit_sums[cells] += np.exp(-hit_events[:, cells]).sum(axis=0)
            del hit_events
            yield Progress(span[1], "Computing survival")
            # The slope of the linear-quadratic curve at a typical dose groups the cells.
            slope_per_gy = response.alpha_per_gy + 5 * response.effective_beta_per_gy2
            batches.append(
                SampledPopulation.from_cells(lethal_events, doses_gy, slope_per_gy, resolution)
            )
            del doses_gy, lethal_events
            yield Progress(span[1], "Computing survival")
        means = lattice.average_equivalent_cells(sums) if lattice and sampler.is_random else sums
        model = assemble_model(SampledPopulation.concatenate_batches(batches), *means / count)
        if not (sampler.is_random and model.has_survival):
            return model
        solution = target_tcp and solve_exposure_scale(
            model.compute_tcp, target_tcp, model.reference_scale
        )
        scales = (1.0, solution) if solution else (1.0,)
        outcomes = [model.compute_outcome(scale) for scale in scales]
        error = max(outcome.tcp_se or 0 for outcome in outcomes)
        survival, survival_se = outcomes[0].survival or 0, outcomes[0].survival_se or 0
        if count < initial_count and (
            error > _PILOT_TCP_ERROR or survival_se > _PILOT_SURVIVAL_ERROR * survival
        ):
            required_count = initial_count
            continue
        max_count = _MAX_SAMPLED_CELLS // cell_count
        if error <= _TARGET_TCP_ERROR or count >= max_count:
            return model
        required_count = min(
            math.ceil(1.1 * count * (error / _TARGET_TCP_ERROR) ** 2), 4 * count, max_count
        )
