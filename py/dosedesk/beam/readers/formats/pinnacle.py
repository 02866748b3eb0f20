"""Pinnacle's full ASCII: energy and SSD, jaws, a wedge, then counted curves. Lengths are in cm."""

import re
from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    compute_field_from_jaws,
    find_numbers,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import RawCurve, ScanMetadata
from dosedesk.beam.readers.text_source import Source

_CURVE = re.compile(r"(?m)^[ \t]*(depthdose|xprofile|yprofile)(.*)\n\s*(\d{1,9})[ \t;]*$")
_WEDGE = re.compile(r"(?mi)^[ \t]*wedgename(.*)")


def read_source(source: Source) -> Iterator[RawCurve]:
    if not (curves := list(_CURVE.finditer(source.lower_text))):
        raise source.create_truncation_error("it ends before its first curve")
    head = source.text[source.lower_text.find("pinndoseprofile") : curves[0].start()]
    numbers = find_numbers(_WEDGE.sub("", head))
    if len(numbers) < 7:
        evidence = "its header lacks the energy, SSD, jaws or number of curves"
        raise source.create_truncation_error(evidence)
    energy_mv, ssd_cm, left_cm, right_cm, top_cm, bottom_cm = numbers[:6]
    source.check_count(len(curves), numbers[-1], "curves")
    wedge = _WEDGE.search(head)
    metadata: ScanMetadata = {
        "energy_mv": energy_mv or None,
        "ssd_mm": round(ssd_cm * 10, 6) or None,
        **compute_field_from_jaws(-10 * left_cm, 10 * right_cm, -10 * top_cm, 10 * bottom_cm),
        **parse_wedge_metadata((wedge[1].strip(' \t"') if wedge else "") or "none"),
    }
    ends = [curve.start() for curve in curves[1:]] + [len(source.text)]
    for number, (curve, end) in enumerate(zip(curves, ends, strict=True), 1):
        rows = source.parse_rows(curve.end(), end, (0, 1))
        source.check_count(len(rows), int(curve[3]), f"points of curve {number}")
        geometry = _parse_geometry(curve[1], find_numbers(curve[2]))
        yield RawCurve(rows[:, 0] * 10, rows[:, 1], metadata | geometry)


def _parse_geometry(curve_type: str, numbers_cm: list[float]) -> ScanMetadata:
    """A depth dose states its two offsets, and a profile its depth and its offset."""
    first_mm, second_mm = (round(10 * number, 6) for number in [*numbers_cm, 0.0, 0.0][:2])
    if curve_type == "depthdose":
        return {"axis": "depth", "scan_offset_mm": (first_mm, second_mm)}
    depth_mm = first_mm if numbers_cm else None
    if curve_type == "xprofile":
        return {"axis": "crossplane", "depth_mm": depth_mm, "scan_offset_mm": (0.0, second_mm)}
    return {"axis": "inplane", "depth_mm": depth_mm, "scan_offset_mm": (second_mm, 0.0)}
