"""Checks for a truncated file, and for a scan that contradicts its metadata."""

import re
from collections.abc import Sequence

from dosedesk.beam.curves.curve_geometry import DEFAULT_SAD_MM, compute_magnification
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.text_source import Source

# A simulated profile below this fraction of its file's maximum lies beyond the electron range.
_MIN_PROFILE_LEVEL = 0.1


def check_last_line(source: Source) -> None:
    """Reject a text that ends within a row, where the preceding rows all have one layout."""
    *rows, last_row = source.text[-20_000:].split("\n")[-7:]
    layouts = {_get_row_layout(row) for row in rows}
    if len(rows) < 6 or len(layouts) > 1 or not re.match(r"\s*([-+]?\d|[-+]$)", last_row):
        return
    cell_count, decimal_count = _get_row_layout(last_row)
    expected_cell_count, expected_decimal_count = layouts.pop()
    has_fixed_decimals = expected_decimal_count > 2 or any(row.endswith("0") for row in rows)
    if cell_count < expected_cell_count or (
        has_fixed_decimals
        and cell_count == expected_cell_count
        and decimal_count < expected_decimal_count
    ):
        raise source.create_truncation_error(f"its last row is {last_row.strip()[-40:]!r}")


def _get_row_layout(row: str) -> tuple[int, int]:
    """Return the number of cells, and of characters after the last decimal point."""
    cells = re.split(r" *[\t;,] *| +", row.strip(" "))
    return len(cells), len(cells[-1].partition(".")[2])


def warn_of_partial_scan(scans: Sequence[Scan]) -> list[str]:
    """For a format with no end marker, return a warning if the last scan ends in mid-curve."""
    scan = scans[-1]
    first_level, last_level = scan.dose[[0, -1]] / scan.dose.max()
    if scan.axis == "depth":
        start_mm = min(other.position_mm[0] for other in scans if other.axis == "depth")
        is_partial = last_level > 0.6 or start_mm > 0.1 * scan.position_mm[-1]
    else:
        is_partial = max(first_level, last_level) > 0.6 and min(first_level, last_level) < 0.3
    warning = (
        f"Scan {scan.index + 1} covers only part of the curve. This format has no end marker, so "
        "check that the file is not truncated."
    )
    return [warning] if is_partial and not scan.blocked else []


def find_width_bounds_mm(scan: Scan) -> tuple[float, float] | None:
    """Return bounds on the half-maximum width of a crossplane or inplane profile with two edges."""
    if scan.axis not in ("crossplane", "inplane") or not scan.unit_known:
        return None
    first, last = (scan.dose > 0.5 * scan.dose.max()).nonzero()[0][[0, -1]]
    if first == 0 or last == scan.dose.size - 1:
        return None
    position_mm = scan.position_mm
    return position_mm[last] - position_mm[first], position_mm[last + 1] - position_mm[first - 1]


def warn_of_wrong_widths(scans: Sequence[Scan]) -> list[str]:
    """Return one warning for all of a file's scans whose width contradicts their field size."""
    min_dose = _MIN_PROFILE_LEVEL * max(scan.dose.max() for scan in scans)
    warnings = [
        warning
        for scan in scans
        if (not scan.simulated or scan.dose.max() > min_dose) and (warning := _check_width(scan))
    ]
    if len(warnings) > 1:
        return [f"{warnings[0]} The same holds for {len(warnings) - 1} more."]
    return warnings


def _check_width(scan: Scan) -> str | None:
    if scan.field_mm is None or scan.depth_mm is None or scan.wedge or scan.blocked:
        return None
    if not (bounds_mm := find_width_bounds_mm(scan)):
        return None
    magnification = compute_magnification(scan, scan.sad_mm or DEFAULT_SAD_MM)
    expected_mm = scan.field_mm[scan.axis == "inplane"] * magnification
    # An unflattened beam falls to half well inside a large field.
    min_ratio = 0.8 if scan.filter == "FF" or expected_mm < 250 else 0.5
    if bounds_mm[0] < 1.2 * expected_mm + 3 and bounds_mm[1] > min_ratio * expected_mm - 3:
        return None
    return (
        f"Scan {scan.index + 1} is about {sum(bounds_mm) / 2:.0f} mm wide, but its field "
        f"would be {expected_mm:.0f} mm wide at that depth. Check the field size and the units."
    )
