"""What a geometry's module declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from dosedesk.cell.geometries.shared_fields import WellFields
from dosedesk.cell.positions_summary import PositionsSummary
from dosedesk.checks import ValidatedRecord
from dosedesk.dosimetry.geometry.arrangement import Geometry
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.operation import ProgressGenerator


class Layout(NamedTuple):
    """A geometry, and what a result reports about it; `None` where that does not apply."""

    geometry: Geometry
    spacing_um: float | None = None
    well: WellFields | None = None
    positions: PositionsSummary | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class GeometryDefinition[Fields: ValidatedRecord]:
    """The `GEOMETRY` of a geometry's module.

    Attributes
    ----------
    label
        Its name for display.
    fields_type
        Its own dataclass of request fields, each with a default. Every cell request inherits them.
    build_layout
        Converts those fields. A slow conversion is a generator of `Progress`.
    required_fields
        Groups of alternative fields. Exactly one field of each group must be set.
    has_medium, has_size_spread
        Whether it accepts activity in the medium, and cells of different sizes.
    """

    label: str
    fields_type: type[Fields]
    build_layout: Callable[[Fields, Cell], Layout | ProgressGenerator[Layout]]
    required_fields: tuple[tuple[str, ...], ...] = ()
    has_medium: bool = True
    has_size_spread: bool = False
