"""The geometry `suspension`."""

from dataclasses import dataclass

from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.cell.geometries.shared_fields import CellCountFields, WellFields
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.suspension import Suspension


@dataclass(frozen=True, kw_only=True)
class SuspensionFields(WellFields, CellCountFields):
    """Isolated cells, with medium all round or above a dish."""


def build_layout(fields: SuspensionFields, cell: Cell) -> Layout:
    if cell.is_on_dish:
        return Layout(Suspension(fields.cells, fields.build_well(cell)), well=fields)
    return Layout(Suspension(fields.cells))


GEOMETRY = GeometryDefinition("Suspension", SuspensionFields, build_layout, has_size_spread=True)
