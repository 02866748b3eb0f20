"""The operation that gives cellular S values in the MIRD form, and the emission spectrum."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from dosedesk import __version__
from dosedesk.arrays import Floats
from dosedesk.cell.emitter_fields import SValueCase
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.nuclear.electron_emissions import sum_electron_spectra
from dosedesk.dosimetry.solvers.s_values import ChainKernels, list_s_value_warnings
from dosedesk.dosimetry.solvers.self_s_values import SourceRegion, TargetRegion
from dosedesk.operation import operation
from dosedesk.result import Result

type EmissionKind = Literal["alpha", "beta", "positron", "discrete"]

EMISSION_KIND_LABELS: dict[EmissionKind, str] = {
    "alpha": "Alpha",
    "beta": "Beta",
    "positron": "Positron",
    "discrete": "Conversion and Auger",
}
REGION_LABELS: dict[SourceRegion, str] = {
    "nucleus": "Nucleus",
    "cytoplasm": "Cytoplasm",
    "surface": "Cell surface",
    "cell": "Whole cell",
}
_NEIGHBOUR_DISTANCE = Quantity("Neighbour distance", "µm", 1, 1e5)


@dataclass(frozen=True, kw_only=True)
class SValueRequest(SValueCase):
    """Cross S values: an emitter in a cell, and optionally a neighbouring cell.

    Attributes
    ----------
    neighbour_distance_um
        The centre distance of a second cell, for cross S values. Flat cells lie side by side in
        the plane of their first two semi-axes.
    """

    neighbour_distance_um: Annotated[float, _NEIGHBOUR_DISTANCE] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _, cell_axes_um = self.semi_axes_um
        width_um = 2 * max(cell_axes_um[:2])
        if (distance_um := self.neighbour_distance_um or math.inf) < width_um:
            raise InputError(
                f"Neighbour distance is {distance_um:g} µm; it must be at least the cell's width, "
                f"{width_um:g} µm.",
                "neighbour_distance_um",
            )


@dataclass(frozen=True)
class SValue:
    """The mean absorbed dose to a target region per parent decay in a source region.

    Attributes
    ----------
    source, target
        The regions. Activity is uniform in the source's volume, or in the surface's area.
    alpha_gy_per_decay, electron_gy_per_decay
        The dose by radiation type, the retained daughters' included.
    total_gy_per_decay
        Their sum.
    recoil_gy_per_decay
        The dose from recoil nuclei, which is outside the total.
    """

    source: SourceRegion
    target: TargetRegion
    alpha_gy_per_decay: float
    electron_gy_per_decay: float
    total_gy_per_decay: float
    recoil_gy_per_decay: float


@dataclass(frozen=True)
class EmissionSpectrum:
    """The particles of one kind per parent decay.

    Attributes
    ----------
    kind
        `discrete` is conversion and Auger electrons.
    energy_kev, yield_per_decay
        Alpha lines, or the mean energy and the electrons of each bin, at 25 bins per decade.
    energy_kev_per_decay
        The energy that they carry.
    """

    kind: EmissionKind
    energy_kev: Floats
    yield_per_decay: Floats
    energy_kev_per_decay: float


@dataclass(frozen=True)
class CellSValues(Result):
    """S values in water. Photons are not counted.

    Attributes
    ----------
    s_values
        One row for each source and target region of one cell.
    cross_s_values
        With `neighbour_distance_um`: one row for each source, with the other nucleus as target.
    spectra
        The emissions of the parent and its retained daughters.
    decays_by_nuclide
        The decays of each chain member that are counted per parent decay.
    version
        The software version.
    warnings
        Assumptions and missing data that affect this emitter.
    """

    s_values: tuple[SValue, ...]
    cross_s_values: tuple[SValue, ...]
    spectra: tuple[EmissionSpectrum, ...]
    decays_by_nuclide: dict[str, float]
    version: str
    warnings: tuple[str, ...]


@operation
def compute_s_values(request: SValueRequest) -> CellSValues:
    """Compute the S values of every source and target region, by radiation type.

    Examples
    --------
    >>> result = dosedesk.compute_s_values(nuclide="Lu-177", nucleus_radius_um=4, cell_radius_um=5)
    >>> result.to_pandas().shape
    (12, 6)
    """
    chain = request.build_chain()
    kernels = ChainKernels.from_chain(chain)
    self_s_values = kernels.compute_self_s_values(*request.semi_axes_um)
    cross_rows = []
    if distance_um := request.neighbour_distance_um:
        for source in dict.fromkeys(source for source, _ in self_s_values):
            parts = kernels.compute_cross_s_values(source, *request.semi_axes_um, distance_um)
            cross_rows.append(SValue(source, "nucleus", *parts, sum(parts), 0.0))
    decays = chain.sum_by_nuclide(chain.decay_probabilities) if request.nuclide else {}
    return CellSValues(
        tuple(
            SValue(source, target, alpha_gy, electron_gy, alpha_gy + electron_gy, recoil_gy)
            for (source, target), (alpha_gy, electron_gy, recoil_gy) in self_s_values.items()
        ),
        tuple(cross_rows),
        _list_spectra(chain),
        {name: count for name, count in decays.items() if count},
        __version__,
        tuple(list_s_value_warnings(chain)),
    )


def _list_spectra(chain: DecayChain) -> tuple[EmissionSpectrum, ...]:
    energies_mev, yields = chain.compute_alpha_spectrum()
    energies_kev, line_index = np.unique(1000 * energies_mev, return_inverse=True)
    alpha_yields = np.bincount(line_index, yields).astype(float)
    alphas = EmissionSpectrum(
        "alpha", energies_kev, alpha_yields, float(energies_kev @ alpha_yields)
    )
    electrons = (
        EmissionSpectrum(*spectrum, float(spectrum.energies_kev @ spectrum.yields))
        for spectrum in sum_electron_spectra(chain)
    )
    return tuple(spectrum for spectrum in (alphas, *electrons) if spectrum.energy_kev.size)
