"""The single-hit moments of a scenario, by the integral, the surrogate or the Monte Carlo."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from dosedesk import __version__
from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.source_regions import CELL_BOUND
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.scenario import Scenario, SourceTerm
from dosedesk.dosimetry.solvers import dispatch
from dosedesk.dosimetry.solvers.dispatch import Method
from dosedesk.operation import Progress, ProgressGenerator, scale_progress
from dosedesk.result import Result

_SIZES_PER_STEP = 7


@dataclass(frozen=True, kw_only=True)
class Moments(Result):
    """The moments of the specific energy of one hit, and the S value.

    Attributes
    ----------
    z1_gy, z1sq_gy2
        ⟨z1⟩ and ⟨z1²⟩.
    method
        The method that was used.
    z1_se_gy, z1sq_se_gy2, s_value_se_gy_per_decay
        Standard errors, from the Monte Carlo.
    s_value_gy_per_decay
        The dose to the nucleus per parent decay, for sources in the cell itself.
    parent_only_z1_gy, parent_only_s_value_gy_per_decay
        The values if every daughter escaped from the cell, for a nuclide that has daughters.
    alphas_per_decay
        The alphas that are counted per parent decay.
    range_um
        The range of the most energetic alpha.
    seed, points
        The Monte Carlo's seed and number of sample points.
    accuracy
        The numerical error of the method.
    version
        The software version.
    warnings
        Assumptions and limits that affect this result.
    """

    z1_gy: float
    z1sq_gy2: float
    method: Method
    z1_se_gy: float | None
    z1sq_se_gy2: float | None
    s_value_gy_per_decay: float | None
    s_value_se_gy_per_decay: float | None
    parent_only_z1_gy: float | None
    parent_only_s_value_gy_per_decay: float | None
    alphas_per_decay: float
    range_um: float
    seed: int | None
    points: int | None
    accuracy: str
    version: str
    warnings: tuple[str, ...]


class _HitSums(NamedTuple):
    """The sums of 1, z and z² over a cell's hits. `errors` are of ⟨z1⟩, ⟨z1²⟩ and the dose."""

    sums: Floats
    method: Method
    errors: tuple[float, float, float] | None = None
    points: int | None = None


def compute_moments(
    scenario: Scenario, method: Method, seed: int, precision: float
) -> ProgressGenerator[Moments]:
    """Compute ⟨z1⟩ and ⟨z1²⟩. Lines, daughters, sources and cell sizes combine by their hits."""
    has_daughters = scenario.has_alpha_daughters
    steps = _sum_hits(scenario, method, seed, precision)
    result = yield from scale_progress(steps, 0, 0.5 if has_daughters else 1)
    hit_count, dose_gy, squares_gy2 = result.sums.tolist()
    parent_hit_count = parent_dose_gy = 0.0
    parent_scenario = scenario.drop_daughters()
    reaching = tuple(term for term in parent_scenario.source_terms if _can_hit(scenario, term))
    if has_daughters and reaching:
        steps = _sum_hits(replace(scenario, source_terms=reaching), method, seed, precision)
        parent_result = yield from scale_progress(steps, 0.5, 1)
        parent_hit_count, parent_dose_gy, _ = parent_result.sums.tolist()

    def convert_to_s_value(dose_gy: float) -> float | None:
        is_cell_bound = all(term.source in CELL_BOUND for term in scenario.source_terms)
        return dose_gy / (scenario.amounts.decays_per_cell or 1) if is_cell_bound else None

    chain = scenario.source_terms[0].chain
    return Moments(
        z1_gy=dose_gy / hit_count,
        z1sq_gy2=squares_gy2 / hit_count,
        method=result.method,
        z1_se_gy=result.errors[0] if result.errors else None,
        z1sq_se_gy2=result.errors[1] if result.errors else None,
        s_value_gy_per_decay=convert_to_s_value(dose_gy),
        s_value_se_gy_per_decay=convert_to_s_value(result.errors[2]) if result.errors else None,
        parent_only_z1_gy=parent_dose_gy / parent_hit_count if parent_hit_count else None,
        parent_only_s_value_gy_per_decay=convert_to_s_value(parent_dose_gy)
        if has_daughters
        else None,
        alphas_per_decay=float(chain.compute_alpha_spectrum()[1].sum()),
        range_um=alpha.compute_max_range_um(chain),
        seed=seed if result.errors else None,
        points=result.points,
        accuracy=_describe_accuracy(result, seed),
        version=__version__,
        warnings=(*_collect_warnings(result, method, precision), *scenario.warnings),
    )


def _sum_hits(
    scenario: Scenario, method: Method, seed: int, precision: float
) -> ProgressGenerator[_HitSums]:
    if method == "monte-carlo" or not scenario.has_integral_solution:
        from dosedesk.dosimetry.solvers.monte_carlo.estimator import estimate_hit_sums

        estimate = yield from estimate_hit_sums(scenario, seed, precision)
        return _HitSums(estimate.sums, "monte-carlo", estimate.errors, estimate.points)
    return (yield from _integrate_hits(scenario, method))


def _integrate_hits(scenario: Scenario, method: Method) -> ProgressGenerator[_HitSums]:
    """Use the surrogate only if its domain holds every line, source and size."""
    sizes = [
        (weight, cell.nucleus_axes_um[0], cell.membrane_axes_um[0])
        for weight, cell in scenario.cell_sizes
    ]
    total = np.zeros(3)
    for first, term in product(range(0, len(sizes), _SIZES_PER_STEP), scenario.source_terms):
        weights, nucleus_um, cell_um = np.transpose(sizes[first : first + _SIZES_PER_STEP])
        energies_mev, yields = term.chain.compute_alpha_spectrum()
        sums, is_predicted = dispatch.compute_row_sums(
            term.source,
            scenario.cell.lattice,
            (np.tile(energies_mev, (len(weights), 1)), yields),
            nucleus_um,
            cell_um,
            try_surrogate=method == "surrogate",
        )
        if method == "surrogate" and not is_predicted.all():
            return (yield from _integrate_hits(scenario, "integral"))
        total += term.decays * (sums @ weights)
        if len(sizes) > _SIZES_PER_STEP:
            yield Progress(first / len(sizes), "Summing hits")
    return _HitSums(total, method)


def _can_hit(scenario: Scenario, term: SourceTerm) -> bool:
    """Whether `term` has alphas that reach the nucleus."""
    gap_um = np.subtract(scenario.cell.membrane_axes_um, scenario.cell.nucleus_axes_um).min()
    min_range_um = gap_um if term.source in ("surface", "medium") else 0.0
    return bool(alpha.compute_max_range_um(term.chain) > min_range_um)


def _describe_accuracy(result: _HitSums, seed: int) -> str:
    """Describe the method's numerical error. That of the physical model, about 1%, adds to it."""
    if result.method == "monte-carlo":
        return f"± is one standard error, from {result.points:,} points with seed {seed}."
    if result.method == "integral":
        return "Within 0.05% for ⟨z1⟩ and 0.1% for ⟨z1²⟩."
    from dosedesk.dosimetry.solvers import surrogate

    return f"Model {surrogate.get_version()}, within 0.7% for ⟨z1⟩ and 1.4% for ⟨z1²⟩ at worst."


def _collect_warnings(result: _HitSums, requested_method: Method, precision: float) -> list[str]:
    warnings = []
    if requested_method == "surrogate" and result.method == "integral":
        warnings.append(dispatch.format_domain_warning("This case is"))
    elif requested_method == "surrogate" and result.method == "monte-carlo":
        warnings.append("The surrogate covers round cells in suspension, so Monte Carlo was used.")
    if result.errors:
        z1_se_gy, _, dose_se_gy = result.errors
        relative_error = max(z1_se_gy * result.sums[0], dose_se_gy) / result.sums[1]
        if relative_error > precision * (1 + 1e-9):
            warnings.append(
                f"The run ended at its limit, with a precision of {relative_error:.2g}."
            )
    return warnings
