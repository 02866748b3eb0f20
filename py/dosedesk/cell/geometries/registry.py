"""The geometries, and the request fields of all of them.

To add one, write `NAME.py` here with a `GEOMETRY`, and add its name to `_NAMES`.
"""

from collections.abc import Generator
from dataclasses import dataclass, fields, make_dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from dosedesk.alpha.request_fields import require_one_field
from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.checks import InputError, ValidatedRecord
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.operation import ProgressGenerator

_NAMES = (
    "suspension",
    "monolayer",
    "colony",
    "spheroid",
    "positions",
)
GEOMETRIES: dict[str, GeometryDefinition[Any]] = {
    name: import_module(f"{__package__}.{name}").GEOMETRY for name in _NAMES
}

if TYPE_CHECKING:
    # To the type checker, a geometry's fields exist only in its own module.
    type GeometryName = str
    _AllFields = ValidatedRecord
else:
    GeometryName = Literal[_NAMES]
    _bases = tuple(definition.fields_type for definition in reversed(GEOMETRIES.values()))
    _AllFields = make_dataclass("_AllFields", (), bases=_bases, frozen=True)


def _list_geometry_fields(name: str) -> list[str]:
    """Return the names of the request fields that apply to the geometry `name`."""
    return [field.name for field in fields(GEOMETRIES[name].fields_type)]


@dataclass(frozen=True, kw_only=True)
class GeometryFields(_AllFields):
    """Geometry: how the cells are arranged.

    Attributes
    ----------
    geometry
        The arrangement of the cells. Setting an input of another geometry is an error.
    """

    geometry: GeometryName = "suspension"

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in fields(GeometryFields):
            if not (value := getattr(self, field.name)) or value == field.default:
                continue
            owners = [name for name in GEOMETRIES if field.name in _list_geometry_fields(name)]
            if owners and self.geometry not in owners:
                raise InputError(
                    f"{field.name} applies to the geometry {' or '.join(owners)}, but "
                    f"geometry={self.geometry!r}.",
                    field.name,
                )
        for alternatives in GEOMETRIES[self.geometry].required_fields:
            require_one_field(self, *alternatives)

    def build_layout(self, cell: Cell) -> ProgressGenerator[Layout]:
        outcome = GEOMETRIES[self.geometry].build_layout(self, cell)
        return (yield from outcome) if isinstance(outcome, Generator) else outcome
