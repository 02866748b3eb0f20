"""The geometry `monolayer`."""

from dataclasses import dataclass

from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.cell.geometries.shared_fields import SPACING_FIELDS, CellCountFields, LayerFields
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.monolayer import Monolayer, count_layer_cells


@dataclass(frozen=True, kw_only=True)
class MonolayerFields(LayerFields, CellCountFields):
    """A hexagonal layer that fills a well."""


def build_layout(fields: MonolayerFields, cell: Cell) -> Layout:
    spacing_um, well = fields.compute_spacing_um(cell), fields.build_well(cell)
    cell_count = fields.cells or max(round(count_layer_cells(spacing_um, well.radius_um)), 1)
    return Layout(Monolayer(spacing_um, well, cell_count), spacing_um, fields)


GEOMETRY = GeometryDefinition("Monolayer", MonolayerFields, build_layout, (SPACING_FIELDS,))
