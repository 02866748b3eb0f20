"""The position of a curve in its beam."""

import math
from dataclasses import dataclass
from typing import Annotated

from dosedesk.beam.curves.scan import Axis, Scan, format_curve_label
from dosedesk.checks import Quantity, ValidatedRecord

DEFAULT_SAD_MM = 1000.0
DEFAULT_SSD_MM = 1000.0


@dataclass(frozen=True)
class CurveGeometry(ValidatedRecord):
    """The line of a depth dose or profile, in a centred field.

    Attributes
    ----------
    axis
        The direction of the line.
    field_mm
        (crossplane, inplane), at `DEFAULT_SAD_MM` from the source.
    ssd_mm
        From the source to the surface.
    depth_mm
        Of a profile; `None` for a depth dose.
    """

    axis: Axis
    field_mm: tuple[float, float]
    ssd_mm: Annotated[float, Quantity("SSD", "mm", 0, low_excluded=True)]
    depth_mm: float | None

    @staticmethod
    def from_scan(scan: Scan) -> CurveGeometry:
        """Return the geometry of a scan whose `needs` is empty. An unstated SSD is the default."""
        assert scan.axis is not None
        return CurveGeometry(
            scan.axis,
            get_standard_field_mm(scan),
            scan.ssd_mm or DEFAULT_SSD_MM,
            None if scan.axis == "depth" else scan.depth_mm,
        )

    @property
    def label(self) -> str:
        return format_curve_label(self.axis, self.field_mm, self.depth_mm)

    @property
    def magnification(self) -> float:
        """From the isocentre to a profile's depth, or to the surface for a depth dose."""
        return (self.ssd_mm + (self.depth_mm or 0.0)) / DEFAULT_SAD_MM

    @property
    def side_mm(self) -> float:
        """The field's extent along the curve, at the isocentre. A diagonal runs at 45°."""
        if self.axis == "diagonal":
            return math.sqrt(2) * min(self.field_mm)
        return self.field_mm[self.axis == "inplane"]

    @property
    def edge_mm(self) -> float:
        """The position at which a profile crosses the field's geometric edge."""
        return self.side_mm / 2 * self.magnification

    @property
    def equivalent_square_mm(self) -> float:
        return compute_equivalent_square_mm(self.field_mm)


def compute_equivalent_square_mm(field_mm: tuple[float, float]) -> float:
    """Return the side of the square with the same ratio of area to perimeter."""
    return 2 * math.prod(field_mm) / sum(field_mm)


def compute_magnification(scan: Scan, default_ssd_mm: float = DEFAULT_SSD_MM) -> float:
    """Return the ratio of a length at the depth of `scan` to that at its own isocentre."""
    distance_mm = (scan.ssd_mm or default_ssd_mm) + (scan.depth_mm or 0.0)
    return distance_mm / (scan.sad_mm or DEFAULT_SAD_MM)


def get_standard_field_mm(scan: Scan) -> tuple[float, float]:
    """Return the stated field size of `scan`, projected to `DEFAULT_SAD_MM` from the source."""
    assert scan.field_mm is not None
    scale = DEFAULT_SAD_MM / (scan.sad_mm or DEFAULT_SAD_MM)
    return scan.field_mm[0] * scale, scan.field_mm[1] * scale
