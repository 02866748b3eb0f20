"""IBA's RFA-300 ASCII dump (OmniPro, myQA Accept). Lengths are in mm; X is inline."""

import re
from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    Header,
    describe_setup,
    find_field_size,
    parse_angle_deg,
    parse_beam_metadata,
    parse_detector_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import (
    RawCurve,
    ScanMetadata,
    SkippedCurve,
    add_notes,
    build_curve_from_points,
)
from dosedesk.beam.readers.text_source import Source

_LABEL = re.compile(r"(?m)^[ \t]*%(\w+)([^#\n]*)")
_COMMENT = re.compile(r"(?m)^[ \t]*!(.*)")
_ROW = re.compile(r"(?m)^[ \t]*=")


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    start = scan_count = 0
    while (end := source.lower_text.find(":eom", start)) >= 0:
        scan_count += 1
        first_row = _ROW.search(source.text, start, end)
        data_start = first_row.start() if first_row else end
        header = Header(_LABEL.findall(source.text, start, data_start))
        comments = " ".join(_COMMENT.findall(source.text, start, data_start))
        rows = source.parse_rows(data_start, end, (1, 0, 2, 3), separators="=")
        source.check_count(len(rows), header.parse_number("pts"), f"points of scan {scan_count}")
        if (scan_type := header.get_text("scn").upper()) in ("DPT", "PRO", "DIA", "UDF", ""):
            # The labels for direction and depth are often wrong; the coordinates are not.
            metadata = _parse_metadata(header, comments)
            yield build_curve_from_points(
                rows[:, :3], rows[:, 3], metadata, has_ambiguous_sides=True
            )
        else:
            yield SkippedCurve(f"It is of type {scan_type}, no depth dose or profile.")
        start = end + len(":eom")
    if not scan_count or _LABEL.search(source.text, start) or _ROW.search(source.text, start):
        raise source.create_truncation_error(f"scan {scan_count + 1} has no :EOM")
    if stated_count := re.search(r":msr\s+(\d{1,9})", source.lower_text):
        source.check_count(scan_count, int(stated_count[1]), "scans")


def _parse_metadata(header: Header, comments: str) -> ScanMetadata:
    radiation, _, energy = header.get_text("bmt").partition(" ")
    sides_mm = find_field_size(header.get_text("fsz"), 1.0)
    metadata: ScanMetadata = {
        "axis": "diagonal" if header.get_text("scn").upper() == "DIA" else None,
        "field_mm": sides_mm[::-1] if sides_mm else None,
        "ssd_mm": header.parse_nonzero("ssd"),
        "collimator_deg": parse_angle_deg(header.get_text("cpo", "cp0")),
        "date": header.get_text("dat") or None,
        **parse_beam_metadata(energy, radiation, comments),
        **parse_wedge_metadata("", header.parse_number("weg")),
        **parse_detector_metadata("", header.get_text("fld")),
    }
    return add_notes(metadata, *describe_setup(gantry=header.get_text("gpo", "gp0")))
