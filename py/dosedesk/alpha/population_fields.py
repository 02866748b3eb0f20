"""The request fields of many cells: their random uptake, and their packing in a spheroid."""

from dataclasses import dataclass
from typing import Annotated, Literal

from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.dosimetry.geometry.uptake import Uptake
from dosedesk.dosimetry.solvers.dispatch import SEED

type ActivityBasis = Literal["labelled-cells", "all-cells"]

ACTIVITY_BASIS_LABELS: dict[ActivityBasis, str] = {
    "labelled-cells": "Labelled cells",
    "all-cells": "All cells",
}
SPHEROID_RADIUS = Quantity("Spheroid radius", "µm", 0, 20_000, low_excluded=True)
_PENETRATION = Quantity("Penetration depth", "µm", 0, 1e6, low_excluded=True)


@dataclass(frozen=True, kw_only=True)
class UptakeFields(ValidatedRecord):
    """Uptake: how the activity varies at random between cells.

    Attributes
    ----------
    labelled_fraction
        The fraction of the cells within the activity's reach that are labelled.
    uptake_spread
        The SD of the logarithm of a labelled cell's activity.
    activity_basis
        Whether the exposure is the mean over labelled cells or, as in MIRDcell, over all cells.
    seed
        The seed of the sampled labellings. It changes results only within their standard errors.
    """

    labelled_fraction: Annotated[float, Quantity("Labelled fraction", "", 0, 1)] = 1.0
    uptake_spread: Annotated[float, Quantity("Log-normal spread of uptake", "", 0, 4)] = 0.0
    activity_basis: ActivityBasis = "labelled-cells"
    seed: Annotated[int, SEED] = 1

    def build_uptake(self) -> Uptake:
        is_mean_of_all_cells = self.activity_basis == "all-cells"
        return Uptake(self.labelled_fraction, self.uptake_spread, self.seed, is_mean_of_all_cells)


@dataclass(frozen=True, kw_only=True)
class PackingFields(ValidatedRecord):
    """Spheroid: its packing, and a step in its uptake.

    Attributes
    ----------
    packing_fraction
        The fraction of the volume that cells fill. By default they touch.
    penetration_um
        The depth below the surface within which cells can be labelled.
    """

    packing_fraction: Annotated[float, Quantity("Packing fraction", "", 0.01, 1)] | None = None
    penetration_um: Annotated[float, _PENETRATION] | None = None


def reject_size_spread(size_spread: float, geometry: str) -> None:
    if size_spread:
        raise InputError(f"The geometry {geometry} requires cells of one size.", "size_spread")
