"""Alphas slowing down continuously in water at 1 g/cm³, by NIST ASTAR's CSDA range."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry import data
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV
from dosedesk.numerics.interpolation import build_pchip

_UM_PER_G_CM2 = 1e4
# The first and last energy of the ASTAR table.
_TABLE_LIMITS_MEV = 0.001, 17.5
# Energy against range is tabulated at even steps, since indexing is far faster than searching.
_STEPS_PER_UM = 64
_MAX_RANGE_UM = 160


def compute_range_um(energy_mev: Floats) -> Floats:
    """Return the CSDA range, interpolated by PCHIP in log-log.

    >>> compute_range_um(np.array([5.0])).round(3)
    array([37.593])
    """
    return np.exp(_load_log_range_curve()(np.log(energy_mev)))


def compute_max_range_um(chain: DecayChain) -> float:
    """Return the range of the most energetic alpha of `chain`; 0 if it has none."""
    return float(compute_range_um(chain.get_alpha_lines().energies_mev).max(initial=0))


def build_range_sampler(energies_mev: Floats, yields: Floats) -> Callable[[Floats], Floats]:
    """Return a map from uniform numbers to ranges that selects each line by its yield."""
    order = np.argsort(energies_mev, kind="stable")
    ranges_um, bounds = compute_range_um(energies_mev[order]), np.cumsum(yields[order])
    if len(order) == 1:
        return lambda _: ranges_um
    return lambda uniform: ranges_um[np.searchsorted(bounds[:-1], uniform * bounds[-1])]


def compute_energy_mev(residual_um: Floats) -> Floats:
    """Return the energy at a residual range; zero where `residual_um` is negative."""
    energies, increments = _build_energy_table()
    values = _compute_doubled_positive_part(residual_um)
    values *= _STEPS_PER_UM / 2
    index = values.astype(np.intp)
    values -= index
    values *= increments[index]
    values += energies[index]
    return values


def compute_deposit_mev(full_range_um: Floats, entry_um: Floats, exit_um: Floats) -> Floats:
    """Return the energy lost between two distances along a track. `entry_um` may be negative."""
    deposit = compute_energy_mev(full_range_um - _compute_doubled_positive_part(entry_um) / 2)
    deposit -= compute_energy_mev(full_range_um - exit_um)
    return deposit


def compute_gy_per_mev[Value: (float, Floats)](radius_cubed_um3: Value) -> Value:
    """Return the specific energy per MeV in an ellipsoid with this product of semi-axes."""
    return GY_UM3_PER_MEV / (4 / 3 * math.pi * radius_cubed_um3)


def _compute_doubled_positive_part(values: Floats) -> Floats:
    """Return 2 max(`values`, 0). In the browser, `np.maximum` takes five times as long."""
    doubled = np.abs(values)
    doubled += values
    return doubled


@cache
def _load_log_range_curve() -> Callable[[Floats], Floats]:
    table = np.array([list(map(float, row.values())) for row in data.read_rows("astar_water")])
    return build_pchip(np.log(table[:, 0]), np.log(table[:, 1] * _UM_PER_G_CM2))


@cache
def _build_energy_table() -> tuple[Floats, Floats]:
    dense_mev = np.geomspace(*_TABLE_LIMITS_MEV, 4096)
    steps_um = np.arange(_MAX_RANGE_UM * _STEPS_PER_UM) / _STEPS_PER_UM
    energies = np.interp(
        steps_um, np.append(0.0, compute_range_um(dense_mev)), np.append(0.0, dense_mev)
    )
    return energies, np.diff(energies)
