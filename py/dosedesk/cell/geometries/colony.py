"""The geometry `colony`."""

from dataclasses import dataclass
from typing import Annotated

from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.cell.geometries.shared_fields import SPACING_FIELDS, LayerFields
from dosedesk.checks import Quantity
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.colony import Colony


@dataclass(frozen=True, kw_only=True)
class ColonyFields(LayerFields):
    """Monolayer and colony: a disc of a hexagonal layer, at the centre of a well.

    Attributes
    ----------
    colony_radius_um
        The radius within which the cells' centres lie.
    """

    colony_radius_um: Annotated[float, Quantity("Colony radius", "µm", 0, 1e5, True)] | None = None


def build_layout(fields: ColonyFields, cell: Cell) -> Layout:
    spacing_um = fields.compute_spacing_um(cell)
    colony = Colony(fields.colony_radius_um or 0.0, spacing_um, fields.build_well(cell))
    return Layout(colony, spacing_um, fields)


GEOMETRY = GeometryDefinition(
    "Colony", ColonyFields, build_layout, (SPACING_FIELDS, ("colony_radius_um",))
)
