"""The Lea-Catcheside factor of a scenario's mean electron dose rate."""

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.kinetics.activity_curve import LN_2, integrate_exponential
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles.electron import build_point_kernel
from dosedesk.dosimetry.scenario import Scenario

# Chain members are weighted by the energy that they deposit within this distance of other cells.
_TYPICAL_EXTENT_UM = 500.0


def compute_protraction_factor(
    scenario: Scenario, doses_gy: tuple[float, float, float], repair_half_time_h: float
) -> float:
    """Compute G for the mean electron doses from the cell itself, other cells and the medium.

    Each follows the decays of its compartment. Decays in cells that have no time course follow an
    exponential with `Scenario.untimed_mean_life_h`, and are acute if that is 0.
    """
    self_gy, cross_gy, medium_gy = doses_gy
    history, chain = scenario.history, scenario.source_terms[0].chain
    mean_life_h = max(scenario.untimed_mean_life_h, 1e-9)
    edges_h = history.edges_h if history else np.zeros(1)
    is_untimed = not (history and history.cells.parent_decays)
    untimed_edges_h = -mean_life_h * np.log1p(-(np.linspace(0, 1, 400) ** 0.5) * (1 - 1e-6))
    common_edges_h = np.union1d(edges_h, untimed_edges_h) if is_untimed else edges_h
    cumulative_gy = is_untimed * (self_gy + cross_gy) * -np.expm1(-common_edges_h / mean_life_h)
    if history:
        near_mev, far_mev = _compute_node_energies_mev(chain, max(scenario.cell.membrane_axes_um))
        for dose_gy, rates in (
            (self_gy, near_mev @ history.cells.interval_decays),
            (cross_gy, far_mev @ history.cells.interval_decays * history.is_before_replating),
            (medium_gy, far_mev @ history.medium.interval_decays * history.is_before_replating),
        ):
            if total := rates.sum():
                fractions = np.append(0.0, np.cumsum(rates)) / total
                cumulative_gy += dose_gy * np.interp(common_edges_h, edges_h, fractions)
    return compute_lea_catcheside_factor(common_edges_h, np.diff(cumulative_gy), repair_half_time_h)


def compute_lea_catcheside_factor(
    edges_h: Floats, interval_doses_gy: Floats, repair_half_time_h: float
) -> float:
    """Compute G, the fraction of the quadratic term that remains after repair.

    G = (2 / D²) ∫ dt Ḋ(t) ∫₀ᵗ ds Ḋ(s) exp(−μ (t − s)), with μ = ln 2 / `repair_half_time_h`.
    The integral is exact for a dose rate that is constant within each interval.

    Parameters
    ----------
    edges_h
        Shape (n + 1,): the increasing limits of the intervals.
    interval_doses_gy
        Shape (n,): the dose delivered in each interval. Its scale does not matter.

    Examples
    --------
    >>> round(compute_lea_catcheside_factor(np.array([0.0, 24.0]), np.array([2.0]), 1.5), 4)
    0.1641
    """
    total_gy = float(interval_doses_gy.sum())
    if total_gy <= 0:
        return 1.0
    fractions = interval_doses_gy / total_gy
    exponents = np.diff(edges_h) * LN_2 / repair_half_time_h
    mean_unrepaired, first_moments = integrate_exponential(exponents)
    factor = 2 * float(fractions**2 @ (mean_unrepaired - first_moments))
    unrepaired = 0.0
    weighted_fractions, decays = fractions * mean_unrepaired, np.exp(-exponents)
    for weighted, decay in zip(weighted_fractions.tolist(), decays.tolist(), strict=True):
        factor += 2 * unrepaired * weighted
        unrepaired = unrepaired * decay + weighted
    return factor


def _compute_node_energies_mev(chain: DecayChain, cell_radius_um: float) -> tuple[Floats, Floats]:
    """Compute each node's energy per decay that is deposited in the cell, and around it."""
    radii_um = np.array([cell_radius_um, _TYPICAL_EXTENT_UM])
    kernels = (
        build_point_kernel(chain.replace_probabilities(row)) for row in np.eye(len(chain.nodes))
    )
    near_mev, total_mev = np.transpose(
        [kernel.compute_enclosed_mev(radii_um) for kernel in kernels]
    )
    # The small term keeps a weight for electrons that cross a membrane but not a whole cell.
    return near_mev, total_mev - near_mev * (1 - 1e-6)
