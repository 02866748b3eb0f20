"""The tolerances of each region of a curve, by acceptance protocol."""

from dataclasses import dataclass
from typing import Literal

from dosedesk.beam.curves.scan import Scan

type ToleranceProtocol = Literal["venselaar", "mppg-5a", "mppg-5b"]
type Region = Literal["build_up", "beyond_dmax", "fall_off", "in_field", "penumbra", "tails"]

TOLERANCE_PROTOCOL_LABELS: dict[ToleranceProtocol, str] = {
    "venselaar": "Venselaar et al. 2001",
    "mppg-5a": "AAPM MPPG 5.a",
    "mppg-5b": "AAPM MPPG 5.b",
}
REGION_LABELS: dict[Region, str] = {
    "build_up": "Build-up",
    "beyond_dmax": "Beyond dmax",
    "fall_off": "Distal fall-off",
    "in_field": "In field",
    "penumbra": "Penumbra",
    "tails": "Tails",
}
COMPLEXITY_LABELS = ("Open, centred fields", "Wedged or off-axis fields", "Wedged, off-axis fields")
_MIN_OFF_AXIS_MM = 3.0


@dataclass(frozen=True)
class Tolerance:
    """A point passes if it meets any limit that is not `None`.

    `local_percent` is of the measured dose at the point. `global_percent` is of the dose at the
    field's centre, or of a depth dose's maximum. `distance_mm` is the distance to agreement.
    """

    local_percent: float | None = None
    global_percent: float | None = None
    distance_mm: float | None = None

    def __str__(self) -> str:
        limits = (
            (self.distance_mm, " mm"),
            (self.local_percent, "% local"),
            (self.global_percent, "% global"),
        )
        return " or ".join(f"{limit:g}{unit}" for limit, unit in limits if limit)


@dataclass(frozen=True)
class ToleranceTable:
    """`tail_extent_mm` is how far beyond the edge tails are tested; `width` is local."""

    regions: dict[Region, Tolerance]
    width: Tolerance | None = None
    tail_extent_mm: float = float("inf")


def count_complexity(scan: Scan) -> int:
    """Return the index into `COMPLEXITY_LABELS` for the field of `scan`."""
    is_off_axis = max(map(abs, scan.collimator_offset_mm)) > _MIN_OFF_AXIS_MM
    return bool(scan.wedge or scan.wedge_deg) + is_off_axis


def get_tolerance_table(protocol: ToleranceProtocol, complexity: int) -> ToleranceTable:
    """Return the tolerances for a field of this `complexity`, as `count_complexity` gives it."""
    if protocol == "venselaar":
        gradient = Tolerance(15, distance_mm=3) if complexity else Tolerance(10, distance_mm=2)
        return ToleranceTable(
            {
                "build_up": gradient,
                "beyond_dmax": Tolerance((2, 3, 4)[complexity]),
                "fall_off": gradient,
                "in_field": Tolerance((3, 3, 4)[complexity]),
                "penumbra": gradient,
                "tails": Tolerance((30, 40, 50)[complexity], (3, 4, 5)[complexity]),
            },
            width=Tolerance(1, distance_mm=2),
        )
    high_dose_percent = 5 if complexity == 2 else 2
    # The shoulder and the foot of a penumbra are too flat for a distance alone.
    gradient = Tolerance(None, high_dose_percent, 3 if protocol == "mppg-5a" else 2)
    return ToleranceTable(
        {
            "build_up": gradient,
            "beyond_dmax": Tolerance(high_dose_percent),
            "fall_off": gradient,
            "in_field": Tolerance(high_dose_percent),
            "penumbra": gradient,
            "tails": Tolerance(global_percent=3),
        },
        tail_extent_mm=50.0,
    )
