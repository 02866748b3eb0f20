"""The geometry `positions`."""

from dataclasses import dataclass

from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.cell.positions_reader import PositionsFormat, load_positions
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.positions import MeasuredPositions
from dosedesk.files import File
from dosedesk.operation import ProgressGenerator


@dataclass(frozen=True, kw_only=True)
class PositionsFields(PositionsFormat):
    """Positions: cells at the centres that a table lists, without medium.

    Attributes
    ----------
    positions
        A table of `x_um`, `y_um`, and optionally `z_um` and `relative_activity`.
    """

    positions: File | None = None


def build_layout(fields: PositionsFields, cell: Cell) -> ProgressGenerator[Layout]:
    assert fields.positions
    table = yield from load_positions(fields.positions, fields)
    geometry = MeasuredPositions(table.centres_um, table.relative_activity, table.row_numbers, cell)
    return Layout(geometry, positions=table.summary, warnings=table.warnings)


GEOMETRY = GeometryDefinition(
    "Imported cells", PositionsFields, build_layout, (("positions",),), has_medium=False
)
