"""Electron point kernels in water: Geant4's monoenergetic kernels, folded with a spectrum."""

from functools import cache, lru_cache

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry import data
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.nuclear.electron_emissions import get_electron_spectra
from dosedesk.dosimetry.particles.point_kernel import PointKernel

# From 1 nm to 32 mm, in steps of 2%.
_RADII_UM = np.append(0.0, np.logspace(-3, 4.5, 901))
# The tables end at 99.9% of the energy. The remainder is deposited within 5% of that radius.
_TAIL_RADIUS_RATIO = 1.05


def build_point_kernel(chain: DecayChain) -> PointKernel:
    """Build the kernel of all electrons per parent decay, weighted by each node's decays.

    Bremsstrahlung is excluded. Every kernel has the same radii, and results are linear in it.

    >>> from dosedesk.dosimetry.nuclear.decay_chain import build_chain
    >>> round(build_point_kernel(build_chain(nuclide="Lu-177")).energy_mev, 3)
    0.149
    """
    enclosed_mev = np.zeros(len(_RADII_UM))
    for nuclide, decay_probability, *_ in chain.nodes:
        if decay_probability:
            kernel_mev = _fold_spectra(nuclide.name, nuclide.electron_energy_kev)
            enclosed_mev += decay_probability * kernel_mev
    return PointKernel(_RADII_UM, enclosed_mev)


@lru_cache(maxsize=128)
def _fold_spectra(name: str, electron_kev: float | None) -> Floats:
    """Sum the monoenergetic kernels, whose quantile radii are interpolated in log-log."""
    log_energies, collision_fractions, quantiles, log_radii = _load_kernel_table()
    enclosed_mev = np.zeros(len(_RADII_UM))
    for _, energies_kev, yields in get_electron_spectra(name, electron_kev):
        log_energy = np.log(energies_kev)
        collision_fraction = np.interp(log_energy, log_energies, collision_fractions)
        deposits_mev = yields * energies_kev / 1000 * collision_fraction
        columns = [np.interp(log_energy, log_energies, column) for column in log_radii.T]
        radii_um = np.column_stack([np.zeros(len(yields)), *np.exp(columns)])
        for deposit_mev, quantile_radii_um in zip(deposits_mev, radii_um, strict=True):
            enclosed_mev += deposit_mev * np.interp(_RADII_UM, quantile_radii_um, quantiles)
    return enclosed_mev


@cache
def _load_kernel_table() -> tuple[Floats, Floats, Floats, Floats]:
    """Load log energies, collision fractions, quantiles from 0 to 1, and their log radii from 1."""
    rows = data.read_rows("electron_point_kernels")
    table = np.array([list(row.values()) for row in rows], dtype=float)
    quantiles = [float(title.split("_")[1]) for title in list(rows[0])[2:]]
    radii_um = np.column_stack([table[:, 2:], _TAIL_RADIUS_RATIO * table[:, -1]])
    return np.log(table[:, 0]), table[:, 1], np.array([0, *quantiles, 1]), np.log(radii_um)
