"""The electrons of a scenario as a `ParticleModel`."""

from collections.abc import Iterable

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.source_regions import Source
from dosedesk.dosimetry.particles.electron import build_point_kernel
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV, PointKernel
from dosedesk.dosimetry.particles.protocol import ParticleModel, Well
from dosedesk.dosimetry.scenario import SourceTerm
from dosedesk.dosimetry.solvers.electron_dose import compute_cross_s_values, compute_medium_s_value
from dosedesk.dosimetry.solvers.self_s_values import SourceRegion, compute_self_s_values
from dosedesk.numerics.quadrature import build_gauss_rule

# The medium displaced by a cell is a source in the whole of that cell.
_REGIONS: dict[Source, SourceRegion] = {
    "nucleus": "nucleus",
    "cytoplasm": "cytoplasm",
    "surface": "surface",
    "medium": "cell",
}
_NUCLEUS_SLICE_COUNT = 12


class ElectronModel(ParticleModel):
    """Scores the dose alone."""

    score_count = 1
    is_long_range = True

    def __init__(
        self, source_terms: Iterable[SourceTerm], cross_terms: Iterable[SourceTerm], cell: Cell
    ) -> None:
        self._cell, self._axes_um = cell, (cell.nucleus_axes_um, cell.membrane_axes_um)
        self._kernels, self._cross_kernels = map(_build_kernels, (source_terms, cross_terms))
        extent_um = sum(map(max, self._axes_um))
        self.reach_um = max((one.range_um + extent_um for one in self._kernels.values()), default=0)
        self.has_medium = "cell" in self._kernels

    def compute_self_scores(self) -> Floats:
        dose_gy = sum(
            compute_self_s_values(kernel, *self._axes_um)[region, "nucleus"]
            for region, kernel in self._kernels.items()
            if region != "cell"
        )
        return np.array([dose_gy], dtype=float)

    def compute_cross_scores(self, distances_um: Floats) -> Floats:
        doses_gy = np.zeros((1, len(distances_um)))
        for region, kernel in self._cross_kernels.items() if distances_um.size else ():
            doses_gy += compute_cross_s_values(kernel, region, *self._axes_um, distances_um)
        return doses_gy

    def compute_displaced_scores(self, distances_um: Floats) -> Floats:
        s_values = compute_cross_s_values(
            self._kernels["cell"], "cell", *self._axes_um, distances_um
        )
        return self._cell.volume_um3 * s_values[None]

    def compute_medium_scores(self, well: Well | None) -> Floats:
        return np.array(
            [compute_medium_s_value(self._kernels["cell"], *self._axes_um, *well or ())]
        )

    def compute_exterior_scores(self, radii_um: Floats, boundary_um: float) -> Floats:
        # By the shell theorem, the mean over the nucleus is one over its plane slices.
        nodes, weights = build_gauss_rule(_NUCLEUS_SLICE_COUNT)
        offsets = 2 * nodes - 1
        centres_um = np.maximum(radii_um, 1e-3)[:, None]
        slices_um = centres_um + self._cell.nucleus_axes_um[0] * offsets
        doses_gy = _compute_exterior_dose_gy(self._kernels["cell"], abs(slices_um), boundary_um)
        slice_weights = 1.5 * (1 - offsets**2) * weights
        means_gy = (doses_gy * slices_um / centres_um) @ slice_weights
        return np.asarray(np.maximum(means_gy, 0.0)[None])


def _build_kernels(terms: Iterable[SourceTerm]) -> dict[SourceRegion, PointKernel]:
    """Build the kernel of all the decays of each term that emits electrons."""
    kernels = {
        _REGIONS[source]: build_point_kernel(
            chain.replace_probabilities(decays * chain.decay_probabilities)
        )
        for source, chain, decays in terms
    }
    return {region: kernel for region, kernel in kernels.items() if kernel.energy_mev}


def _compute_exterior_dose_gy(kernel: PointKernel, radii_um: Floats, boundary_um: float) -> Floats:
    """Compute the dose at `radii_um` from uniform decays outside a sphere.

    It is the mean over directions of the energy deposited beyond the distance to the sphere.
    """
    nodes, weights = build_gauss_rule(32)
    # Near the surface the distance changes fastest between the outward and tangent directions.
    cosines = np.append(nodes**2, -(nodes**2))
    direction_weights = np.tile(nodes * weights, 2)
    along_um = radii_um[..., None] * cosines
    distances_um = (
        np.sqrt(along_um**2 + np.maximum(boundary_um**2 - radii_um**2, 0)[..., None]) - along_um
    )
    beyond_mev = kernel.energy_mev - kernel.compute_enclosed_mev(distances_um)
    return np.asarray(GY_UM3_PER_MEV * (beyond_mev @ direction_weights))
