"""Beta, positron, conversion and Auger electron spectra, computed with Geant4 from ENSDF."""

from functools import cache
from typing import Literal, NamedTuple, cast

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import Quantity
from dosedesk.dosimetry import data
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain

type ElectronKind = Literal["beta", "positron", "discrete"]

ELECTRON_ENERGY = Quantity("Electron energy", "keV", 0.1, 5000)

_BINS_PER_DECADE = 25
# The energy per decay of these spectra is lower than ICRP 107's by this many percent.
_ENERGY_DEFICITS_PERCENT = {"Th-227": 37}


class ElectronSpectrum(NamedTuple):
    """Electrons per decay, at each energy bin's mean. `discrete` is conversion and Auger."""

    kind: ElectronKind
    energies_kev: Floats
    yields: Floats


def get_electron_spectra(name: str, electron_kev: float | None = None) -> list[ElectronSpectrum]:
    """Return the spectra of one decay of a nuclide alone, or one electron of `electron_kev`."""
    if electron_kev:
        return [ElectronSpectrum("discrete", np.array([electron_kev]), np.ones(1))]
    return [
        ElectronSpectrum(
            cast(ElectronKind, row["kind"]),
            np.array(row["energies_kev"].split(), dtype=float),
            np.array(row["yields_per_decay"].split(), dtype=float),
        )
        for row in _load_rows().get(name, ())
    ]


def sum_electron_spectra(chain: DecayChain) -> list[ElectronSpectrum]:
    """Sum the spectra of each kind over the nodes of `chain`, per parent decay."""
    pieces: dict[ElectronKind, list[Floats]] = {}
    for nuclide, decay_probability, *_ in chain.nodes:
        spectra = get_electron_spectra(nuclide.name, nuclide.electron_energy_kev)
        for kind, energies_kev, yields in spectra:
            if decay_probability and yields.size:
                piece = np.stack([energies_kev, decay_probability * yields])
                pieces.setdefault(kind, []).append(piece)
    spectra = []
    for kind, kind_pieces in sorted(pieces.items()):
        energies_kev, yields = np.hstack(kind_pieces)
        bin_numbers = np.floor(_BINS_PER_DECADE * np.log10(energies_kev))
        _, bin_index = np.unique(bin_numbers, return_inverse=True)
        bin_yields = np.bincount(bin_index, yields).astype(float)
        mean_kev = np.bincount(bin_index, yields * energies_kev) / bin_yields
        spectra.append(ElectronSpectrum(kind, mean_kev, bin_yields))
    return spectra


def list_electron_warnings(chain: DecayChain) -> list[str]:
    """List a warning for each significant member of `chain` with missing or deficient spectra."""
    warnings = []
    nuclides = {node.nuclide.name: node.nuclide for node in chain.nodes}
    for name, decays in chain.sum_by_nuclide(chain.decay_probabilities).items():
        if decays < 1e-3 or not nuclides[name].branches:
            continue
        if name not in _load_rows():
            warnings.append(f"{name} has no electron data: the electron dose omits its electrons.")
        elif name in _ENERGY_DEFICITS_PERCENT:
            warnings.append(
                f"The electron energy per decay of {name} itself is "
                f"{_ENERGY_DEFICITS_PERCENT[name]}% below ICRP 107's."
            )
    return warnings


@cache
def _load_rows() -> dict[str, list[dict[str, str]]]:
    rows: dict[str, list[dict[str, str]]] = {}
    for row in data.read_rows("electron_emissions"):
        rows.setdefault(row["nuclide"], []).append(row)
    return rows
