"""The geometry `spheroid`."""

import math
from dataclasses import dataclass
from typing import Annotated

from dosedesk.alpha.population_fields import SPHEROID_RADIUS, PackingFields
from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.cell.radial_uptake_reader import read_radial_uptake
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.spheroid import RadialUptake, SpheroidLattice
from dosedesk.files import File

_UPTAKE_LENGTH = Quantity("Uptake length (1/e)", "µm", 0.1, 1e6)
_COLD_CORE_RADIUS = Quantity("Cold core radius", "µm", 0, 20_000)


@dataclass(frozen=True, kw_only=True)
class SpheroidFields(PackingFields):
    """Spheroid: a ball of round cells, whose uptake may vary with depth.

    Attributes
    ----------
    spheroid_radius_um
        The radius within which the cells' centres lie.
    uptake_length_um
        The depth in a spheroid over which uptake falls by a factor of e.
    radial_uptake
        A table of `relative_activity` against `radius_um` or `depth_um` in a spheroid.
    cold_core_radius_um
        The radius within which a spheroid's cells are unlabelled.
    """

    spheroid_radius_um: Annotated[float, SPHEROID_RADIUS] | None = None
    uptake_length_um: Annotated[float, _UPTAKE_LENGTH] | None = None
    radial_uptake: File | None = None
    cold_core_radius_um: Annotated[float, _COLD_CORE_RADIUS] | None = None


def build_layout(fields: SpheroidFields, cell: Cell) -> Layout:
    radius_um, core_um = fields.spheroid_radius_um or 0.0, fields.cold_core_radius_um or 0.0
    if cell.is_on_dish:
        message = "A spheroid has medium all round; medium='above' does not apply."
        raise InputError(message, "medium")
    if fields.radial_uptake and fields.uptake_length_um:
        message = "radial_uptake and uptake_length_um are both set; set only one."
        raise InputError(message, "uptake_length_um")
    if core_um >= radius_um:
        raise InputError(
            f"Cold core radius is {core_um:g} µm; it must be below the spheroid's radius of "
            f"{radius_um:g} µm.",
            "cold_core_radius_um",
        )
    uptake = RadialUptake(
        fields.penetration_um or math.inf,
        fields.uptake_length_um or math.inf,
        core_um,
        read_radial_uptake(fields.radial_uptake, radius_um) if fields.radial_uptake else None,
    )
    lattice = SpheroidLattice(radius_um, cell, fields.packing_fraction, uptake)
    return Layout(lattice, lattice.spacing_um)


GEOMETRY = GeometryDefinition("Spheroid", SpheroidFields, build_layout, (("spheroid_radius_um",),))
