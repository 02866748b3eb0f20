"""The request fields that several geometries have: a cell count, a well and a layer's spacing."""

import math
from dataclasses import dataclass
from typing import Annotated

from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.monolayer import convert_density_to_spacing_um
from dosedesk.dosimetry.particles.protocol import Well

SPACING_FIELDS = "cell_spacing_um", "cells_per_cm2"
_UM_PER_MM = 1e3


@dataclass(frozen=True, kw_only=True)
class CellCountFields(ValidatedRecord):
    """Geometry: the size of a population of identical cells.

    Attributes
    ----------
    cells
        The number of cells for tumour control, in a suspension or a monolayer. By default a
        monolayer fills its well.
    """

    cells: Annotated[float, Quantity("Number of cells", "", 1, 1e13)] | None = None


@dataclass(frozen=True, kw_only=True)
class WellFields(ValidatedRecord):
    """Geometry: the well of cells on a dish.

    Attributes
    ----------
    well_diameter_mm, medium_depth_mm
        The well of cells on a dish. The default is a 24-well plate with 0.5 mL.
    """

    well_diameter_mm: Annotated[float, Quantity("Well diameter", "mm", 0.05, 300)] = 15.6
    medium_depth_mm: Annotated[float, Quantity("Medium depth", "mm", 0.001, 100)] = 2.6

    def build_well(self, cell: Cell) -> Well:
        height_mm = 2 * cell.membrane_axes_um[2] / _UM_PER_MM
        if self.medium_depth_mm < height_mm:
            raise InputError(
                f"Medium depth is {self.medium_depth_mm:g} mm; it must be at least the cell's "
                f"height of {height_mm:g} mm.",
                "medium_depth_mm",
            )
        return Well(self.medium_depth_mm * _UM_PER_MM, self.well_diameter_mm * _UM_PER_MM / 2)


@dataclass(frozen=True, kw_only=True)
class LayerFields(WellFields):
    """Monolayer and colony: a hexagonal layer of cells in a well.

    Attributes
    ----------
    cell_spacing_um, cells_per_cm2
        The centre spacing or the density of a monolayer or a colony.
    """

    cell_spacing_um: Annotated[float, Quantity("Cell spacing", "µm", 1, 1e4)] | None = None
    cells_per_cm2: Annotated[float, Quantity("Cell density", "cells/cm²", 1, 1e8)] | None = None

    def compute_spacing_um(self, cell: Cell) -> float:
        """Return the spacing, unless cells would overlap. Elongated ones are compared by area."""
        density = self.cells_per_cm2
        spacing_um = self.cell_spacing_um or convert_density_to_spacing_um(density or 1)
        mean_radius_um = math.sqrt(math.prod(cell.membrane_axes_um[:2]))
        min_spacing_um = 2 * max(mean_radius_um, *cell.nucleus_axes_um[:2])
        if spacing_um >= min_spacing_um * (1 - 1e-4):
            return spacing_um
        if density:
            max_density = math.floor(density * (spacing_um / min_spacing_um) ** 2)
            raise InputError(
                f"Cell density is {density:,.0f} cells/cm²; it must be at most {max_density:,}, "
                "or cells of this size overlap.",
                "cells_per_cm2",
            )
        raise InputError(
            f"Cell spacing is {spacing_um:g} µm; it must be at least the cell's diameter of "
            f"{min_spacing_um:.4g} µm, or the cells overlap.",
            "cell_spacing_um",
        )
