"""Checks of one scan against its own metadata."""

from collections.abc import Iterator

import numpy as np

from dosedesk.beam.analysis.findings.records import (
    Finding,
    FindingKind,
    MeasuredScan,
    create_finding,
)
from dosedesk.beam.analysis.metric_definition import BEAM_TYPE_LABELS, PHOTON_TYPES
from dosedesk.beam.analysis.profile_shape import compute_nominal_centre_mm

MAX_CENTRE_ERROR_MM = 2.0
MAX_ASYMMETRY_PERCENT = 3.0
_MIN_SYMMETRY_WIDTH_MM = 45.0  # In a narrower field the central 80% reaches into the penumbra.
_REFERENCE_DEPTH_MM = 100.0
_ASYMMETRY_PERCENT_PER_MM = 0.015
# A flattened field this large is unmistakable; a small FFF field is nearly flat too.
_MIN_FLATTENED_WIDTH_MM = 150.0
_NEIGHBOUR_DISTANCE_MM = 6.0
_EDGE_MARGIN_MM = 25.0
_BUILD_UP_END_MM = 50.0
_MAX_PROFILE_STEP, _MAX_DEPTH_STEP = 0.03, 0.02


def check_scan(member: MeasuredScan) -> Iterator[Finding]:
    """Return the findings on one scan. A discontinuity is not also reported as asymmetry."""
    checks: dict[FindingKind, str | None] = {
        "beam-type": _check_beam_type(member),
        "centre": _check_centre(member),
        "discontinuity": (discontinuity := _check_continuity(member)),
        "symmetry": None if discontinuity else _check_symmetry(member),
    }
    return (create_finding(kind, [member], text) for kind, text in checks.items() if text)


def _check_beam_type(member: MeasuredScan) -> str | None:
    stated, shown = member.metrics.beam_type, member.metrics.shape_type
    if shown is None or shown == stated or member.metrics.beam_type_source == "user":
        return None
    if member.scan.axis == "depth":
        is_conflict = stated in PHOTON_TYPES
    elif shown == "flattened":
        width_mm = member.metrics.values.get("field_width_mm", 0.0)
        is_conflict = stated == "FFF" and width_mm >= _MIN_FLATTENED_WIDTH_MM
    else:
        is_conflict = stated == "flattened" and member.is_centred and not member.scan.blocked
    if not is_conflict:
        return None
    return (
        f"its shape suggests the beam type {BEAM_TYPE_LABELS[shown]}, but its metadata give "
        f"{BEAM_TYPE_LABELS[stated]}."
    )


def _check_centre(member: MeasuredScan) -> str | None:
    scan, centre_mm = member.scan, member.metrics.values.get("centre_mm")
    if centre_mm is None or scan.blocked or (scan.axis == "diagonal" and not member.is_centred):
        return None
    expected_mm = compute_nominal_centre_mm(scan)
    # Files give a field's offset at the isocentre or in the scan's plane, and do not say which.
    stated_mm = scan.collimator_offset_mm[scan.axis == "inplane"]
    if min(abs(centre_mm - expected_mm), abs(centre_mm - stated_mm)) <= MAX_CENTRE_ERROR_MM:
        return None
    return f"its centre is at {centre_mm:.1f} mm; {expected_mm:z.1f} mm is expected."


def _check_symmetry(member: MeasuredScan) -> str | None:
    values, scan = member.metrics.values, member.scan
    if "symmetry_percent" not in values or values["field_width_mm"] < _MIN_SYMMETRY_WIDTH_MM:
        return None
    if scan.simulated or scan.blocked or not member.is_centred:
        return None
    symmetry_percent = values["symmetry_percent"]
    # Protocols that give a ratio start from 100%.
    asymmetry_percent = symmetry_percent - 100 * (symmetry_percent >= 100)
    # Below the reference depth, scatter from the tank's walls and a tilted arm add asymmetry.
    extra_depth_mm = max((scan.depth_mm or 0.0) - _REFERENCE_DEPTH_MM, 0.0)
    limit_percent = MAX_ASYMMETRY_PERCENT + _ASYMMETRY_PERCENT_PER_MM * extra_depth_mm
    if asymmetry_percent <= limit_percent:
        return None
    return f"its sides differ by up to {asymmetry_percent:.1f}%; the limit is {limit_percent:.1f}%."


def _check_continuity(member: MeasuredScan) -> str | None:
    """Look for a spike, dip or step where the curve should be nearly straight."""
    scan, values = member.scan, member.metrics.values
    if scan.simulated or scan.blocked or member.metrics.beam_type not in PHOTON_TYPES:
        return None
    if scan.axis == "depth" and scan.unit_known:
        low_mm = max(_BUILD_UP_END_MM, scan.position_mm[0] + _NEIGHBOUR_DISTANCE_MM)
        high_mm, limit = scan.position_mm[-1] - _NEIGHBOUR_DISTANCE_MM, _MAX_DEPTH_STEP
    elif "field_width_mm" in values:
        half_width_mm = values["field_width_mm"] / 2
        half_width_mm = min(half_width_mm - _EDGE_MARGIN_MM, 0.8 * half_width_mm)
        low_mm, high_mm = values["centre_mm"] - half_width_mm, values["centre_mm"] + half_width_mm
        limit = _MAX_PROFILE_STEP
    else:
        return None
    start, end = scan.position_mm.searchsorted((low_mm, high_mm)).tolist()
    if end - start < 3:
        return None
    position_mm, dose = scan.position_mm[start:end], scan.dose[start:end]
    before = np.interp(position_mm - _NEIGHBOUR_DISTANCE_MM, scan.position_mm, scan.dose)
    after = np.interp(position_mm + _NEIGHBOUR_DISTANCE_MM, scan.position_mm, scan.dose)
    expected = np.maximum((before + after) / 2, 0.1 * scan.dose.max())
    deviation = (dose - (before + after) / 2) / expected
    worst = int(abs(deviation).argmax())
    # On a noisy curve the largest of many deviations is no event.
    if abs(deviation[worst]) <= limit or abs(deviation[worst]) <= 8 * np.median(abs(deviation)):
        return None
    return f"its dose at {position_mm[worst]:g} mm is {deviation[worst]:+.0%} from its neighbours'."
