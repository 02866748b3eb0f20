"""Field sides and scan directions, from the collimator's frame to the tank's."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from dosedesk.beam.curves.curve_geometry import compute_magnification
from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.plausibility import find_width_bounds_mm

_ANGLE_TOLERANCE_DEG = 2.0
_USUAL_SSDS_MM = (900.0, 1000.0)
# The reduction in the sum of squared log width ratios that justifies another side order.
_MIN_COST_REDUCTION = 0.03**2


def orient_fields(scans: Sequence[Scan], ambiguous_indices: Collection[int]) -> list[Scan]:
    """Apply the collimator angle to one file's `scans`.

    A quarter turn exchanges the field's sides. Users and programs differ on whether they have
    done so already, and some formats do not define the order of the sides (`ambiguous_indices`).
    In both cases the widths of the profiles of that field decide, where they can.
    """
    groups = group_items(
        (s for s in scans if s.index in ambiguous_indices or _count_quarter_turns(s) % 2),
        lambda scan: (scan.field_mm, scan.collimator_deg),
    )
    contradicted_indices = {
        scan.index for group in groups.values() if _has_other_order(group) for scan in group
    }
    return [
        _apply_oblique_angle(_orient_sides(scan, scan.index in contradicted_indices))
        for scan in scans
    ]


def _count_quarter_turns(scan: Scan) -> int:
    """Return the collimator angle in quarter turns, or 0 if it is oblique."""
    return 0 if _is_oblique(scan) else round((scan.collimator_deg or 0) / 90) % 4


def _is_oblique(scan: Scan) -> bool:
    return abs(math.remainder(scan.collimator_deg or 0, 90)) > _ANGLE_TOLERANCE_DEG


def _has_other_order(group: Sequence[Scan]) -> bool:
    """Whether the profiles of one field contradict the side order that its metadata imply."""
    sides_mm = group[0].field_mm
    if sides_mm is None or sides_mm[0] == sides_mm[1] or _is_oblique(group[0]):
        return False
    first_mm, second_mm = sides_mm[::-1] if _count_quarter_turns(group[0]) % 2 else sides_mm
    widths = [(scan, sum(bounds) / 2) for scan in group if (bounds := find_width_bounds_mm(scan))]

    def compute_cost(sides_mm: tuple[float, float], default_ssd_mm: float) -> float:
        return sum(
            math.log(
                width_mm
                / compute_magnification(scan, default_ssd_mm)
                / sides_mm[scan.axis == "inplane"]
            )
            ** 2
            for scan, width_mm in widths
        )

    implied_cost, other_cost = (
        min(compute_cost(order, ssd_mm) for ssd_mm in _USUAL_SSDS_MM)
        for order in ((first_mm, second_mm), (second_mm, first_mm))
    )
    return other_cost < implied_cost - _MIN_COST_REDUCTION


def _orient_sides(scan: Scan, is_contradicted: bool) -> Scan:
    quarter_turns = _count_quarter_turns(scan)
    if scan.field_mm is None or not (quarter_turns or is_contradicted):
        return scan
    (width_mm, height_mm), (x_mm, y_mm) = scan.field_mm, scan.collimator_offset_mm
    if is_contradicted and quarter_turns % 2:
        note = "The profile widths show that the stated field already allows for the collimator."
        return replace(scan, notes=(*scan.notes, note))
    notes = scan.notes
    for _ in range(quarter_turns):
        x_mm, y_mm = -y_mm + 0.0, x_mm
    if width_mm != height_mm and (is_contradicted or quarter_turns % 2):
        width_mm, height_mm = height_mm, width_mm
        cause = (
            "to agree with the profile widths"
            if is_contradicted
            else f"for the collimator angle of {scan.collimator_deg:g}°"
        )
        notes = (*notes, f"The field's sides are exchanged {cause}.")
    return replace(
        scan, field_mm=(width_mm, height_mm), collimator_offset_mm=(x_mm, y_mm), notes=notes
    )


def _apply_oblique_angle(scan: Scan) -> Scan:
    """Along a tank axis, an oblique collimator gives a diagonal of the field, and conversely."""
    if not _is_oblique(scan) or scan.axis in ("depth", None):
        return scan
    assert scan.collimator_deg is not None
    prefix = f"The collimator is at {scan.collimator_deg:g}°, so this {scan.axis} scan"
    if scan.axis != "diagonal":
        note = f"{prefix} crosses the field diagonally."
        return replace(scan, axis="diagonal", notes=(*scan.notes, note))
    is_square = scan.field_mm is not None and scan.field_mm[0] == scan.field_mm[1]
    if is_square and abs(scan.collimator_deg % 90 - 45) <= _ANGLE_TOLERANCE_DEG:
        note = f"{prefix} is parallel to a side of the field; it is taken as crossplane."
        return replace(scan, axis="crossplane", notes=(*scan.notes, note))
    return replace(scan, notes=(*scan.notes, f"{prefix} may not pass through the field's corners."))
