"""A scenario's survival for any z0, α and β at little cost, for fits."""

import math
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.dose_model import DEFAULT_REPAIR_HALF_TIME_H
from dosedesk.dosimetry.doses import Doses, MeanDoses
from dosedesk.dosimetry.geometry.arrangement import CellSet
from dosedesk.dosimetry.response.dose_rate import compute_protraction_factor
from dosedesk.dosimetry.response.labellings import LabellingSampler, build_independent_populations
from dosedesk.dosimetry.response.population import ElectronResponse, Population, SampledPopulation
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers.scores import ELECTRON_DOSE, LETHAL_EVENTS, Scores, compute_scores
from dosedesk.numerics.quadrature import evaluate_lagrange_basis
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

_Z0_NODES_GY = np.logspace(-3, 3, 25)
_MAX_SCORES_PER_PASS = 6_000_000
_MIN_SAMPLED_CELLS = 200_000
_GROUP_RESOLUTION = 0.01
# Cells are grouped once, by their survival for this α.
_TYPICAL_ALPHA_PER_GY = 0.4


@dataclass(frozen=True)
class SurvivalTable:
    """The populations of one scenario at `_Z0_NODES_GY`; a single one if it has no alphas."""

    doses: MeanDoses
    lea_catcheside_factor: float
    populations: tuple[Population, ...]

    def compute_log_survival(
        self, scales: Floats, z0_gy: Floats, alpha_per_gy: float = 0.0, beta_per_gy2: float = 0.0
    ) -> Floats:
        """Compute ln S, (z0, scales), for values of `z0_gy` from 0.001 to 1000 Gy.

        ln(−ln S) is interpolated by local cubics in ln z0, to about 0.03% of ln S.
        """
        response = ElectronResponse(alpha_per_gy, beta_per_gy2 * self.lea_catcheside_factor)
        if len(self.populations) == 1:
            return np.tile(
                self.populations[0].compute_log_survival(scales, response), (len(z0_gy), 1)
            )
        node_count = len(_Z0_NODES_GY)
        positions = np.interp(np.log(z0_gy), np.log(_Z0_NODES_GY), np.arange(node_count))
        first_nodes = (positions.astype(np.intp) - 1).clip(0, node_count - 4)
        nodes = first_nodes[:, None] + np.arange(4)
        exponents = np.ones((node_count, len(scales)))
        for node in set(nodes.ravel().tolist()):
            exponents[node] = -self.populations[node].compute_log_survival(scales, response)
        basis = evaluate_lagrange_basis(np.arange(4.0), positions - first_nodes)
        # The offset exceeds the rounding of ln S near 0, which would otherwise be interpolated.
        logs = np.log(np.maximum(exponents, 0.0) + 1e-12)
        return np.minimum(1e-12 - np.exp((basis[..., None] * logs[nodes]).sum(axis=1)), 0.0)


def build_survival_table(
    scenario: Scenario, repair_half_time_h: float = DEFAULT_REPAIR_HALF_TIME_H
) -> ProgressGenerator[SurvivalTable]:
    """Solve `scenario` for the whole range of z0, in passes that bound the memory."""
    has_alphas = any(term.chain.has_alphas() for term in scenario.source_terms)
    z0_values_gy = _Z0_NODES_GY.tolist() if has_alphas else [math.inf]
    pass_size = max(_MAX_SCORES_PER_PASS // len(scenario.geometry.activities) - LETHAL_EVENTS, 2)
    populations: list[Population] = []
    for first in range(0, len(z0_values_gy), pass_size):
        pass_values_gy = z0_values_gy[first : first + pass_size]
        start, middle, end = (first + np.linspace(0, len(pass_values_gy), 3)) / len(z0_values_gy)
        scores = yield from scale_progress(compute_scores(scenario, pass_values_gy), start, middle)
        populations += yield from scale_progress(_build_populations(scenario, scores), middle, end)
    doses = Doses.from_scores(scenario, scores).compute_means()
    factor = compute_protraction_factor(scenario, doses.electron_parts_gy, repair_half_time_h)
    return SurvivalTable(doses, factor, tuple(populations))


def _build_populations(scenario: Scenario, scores: Scores) -> ProgressGenerator[list[Population]]:
    """Build the population of each z0. Only mean survival is needed, so labellings are pooled."""
    geometry, rows = scenario.geometry, np.arange(LETHAL_EVENTS, len(scores.own), dtype=np.int64)
    if not isinstance(geometry, CellSet):
        return [*build_independent_populations(geometry, scenario.uptake, scores, rows)]
    sampler = LabellingSampler(geometry, scenario.uptake, scores, np.append(ELECTRON_DOSE, rows))
    batch_count = 1
    if sampler.is_random:
        batch_count = math.ceil(_MIN_SAMPLED_CELLS / (sampler.batch_size * geometry.cell_count))
    batches = []
    for index in range(batch_count):
        span = index / batch_count, (index + 1) / batch_count
        batches.append((yield from scale_progress(sampler.sample_batch(), *span)))
    doses_gy, *lethal_rows = np.concatenate(batches, axis=1).reshape(len(rows) + 1, 1, -1)
    populations: list[Population] = []
    for lethal_events in lethal_rows:
        yield Progress(1.0, "Grouping cells")
        populations.append(
            SampledPopulation.from_cells(
                lethal_events, doses_gy, _TYPICAL_ALPHA_PER_GY, _GROUP_RESOLUTION
            )
        )
    return populations
