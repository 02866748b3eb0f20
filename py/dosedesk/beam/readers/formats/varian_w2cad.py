"""Varian's W2CAD, as tanks write it ($STOM) and as Eclipse does ($STOD). Lengths are in mm."""

import re
from collections.abc import Iterator

from dosedesk.beam.curves.scan import Axis
from dosedesk.beam.readers.header_parsing import (
    Header,
    find_field_size,
    find_numbers,
    parse_beam_metadata,
    parse_detector_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import (
    RawCurve,
    ScanMetadata,
    SkippedCurve,
    add_notes,
    build_curve_by_shape,
    build_curve_from_points,
)
from dosedesk.beam.readers.settings import DIRECTION_NOTE
from dosedesk.beam.readers.text_source import Source

_KEY = re.compile(r"(?m)^[ \t]*[%#][ \t]*([a-zA-Z][a-zA-Z ]{0,30}:|[a-zA-Z]+)(.*)")
_ROW = re.compile(r"(?m)^[ \t]*<")
_OPEN_TYPES = ("OPD", "OPP", "DPR")
_WEDGED_TYPES = ("WDD", "WDP", "WLP")


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    markers = ("$STOD", "$ENOD") if "$stod" in source.lower_text else ("$STOM", "$ENOM")
    scan_count = 0
    for scan_count, (start, end) in enumerate(source.find_blocks(*markers), 1):
        first_row = _ROW.search(source.text, start, end)
        data_start = first_row.start() if first_row else end
        header = parse_header(source.text[start:data_start])
        first_cells = source.text[data_start:end].partition(">")[0].strip(" <").split()
        column_count = 4 if len(first_cells) > 3 else 2
        rows = source.parse_rows(data_start, end, range(column_count), separators="<>")
        stated_count = header.parse_number("pnts", "number of points")
        source.check_count(len(rows), stated_count, f"points of scan {scan_count}")
        metadata = parse_metadata(header)
        if column_count == 4:
            if header.get_text("type").upper() == "DPR" or header.get_text("axis").upper() == "D":
                metadata["axis"] = "diagonal"
            metadata["depth_mm"] = next(iter(find_numbers(header.get_text("dpth"))), None)
            yield build_curve_from_points(rows[:, :3], rows[:, 3], metadata)
        else:
            metadata |= _parse_two_column_geometry(header, source.settings.axis)
            yield build_curve_by_shape(rows[:, 0], rows[:, 1], metadata)
    if stated_scan_count := re.search(r"\$nums\s+(\d{1,9})", source.lower_text):
        source.check_count(scan_count, int(stated_scan_count[1]), "scans")


def parse_header(text: str) -> Header:
    return Header((key.rstrip(":"), value) for key, value in _KEY.findall(text))


def parse_metadata(header: Header) -> ScanMetadata:
    """Parse what a W2CAD header states about the beam, the field and the detector."""
    scan_type = header.get_text("type").upper()
    metadata: ScanMetadata = {
        "field_mm": find_field_size(header.get_text("flsz", "field size"), 1.0),
        "ssd_mm": header.parse_nonzero("ssd") or header.parse_nonzero("spd", scale=10),
        "blocked": scan_type.startswith("BLD") or "BLOCKED" in scan_type,
        "machine": header.get_text("machine") or None,
        "date": header.get_text("date") or None,
        **parse_beam_metadata(
            header.get_text("energy"), header.get_text("bmty", "beam"), header.get_text("comment")
        ),
        **parse_detector_metadata(header.get_text("detector"), header.get_text("dety")),
    }
    if scan_type.startswith(_WEDGED_TYPES) or header.parse_nonzero("wdgl"):
        metadata |= parse_wedge_metadata("wedge", header.parse_number("wdgl"))
    elif scan_type in _OPEN_TYPES:
        metadata["wedge"] = False
    return metadata


def _parse_two_column_geometry(header: Header, requested_axis: Axis | None) -> ScanMetadata:
    """This dialect names its curve in words, and states a profile's depth last."""
    words = " ".join(header.get_text(key) for key in ("title", "axis legend", "curve")).lower()
    metadata: ScanMetadata = {"wedge": True} if "wedge" in words else {}
    depth_mm = next(reversed(find_numbers(header.get_text("depth", "dpth"))), None)
    if "diagonal" in words:
        return metadata | {"axis": "diagonal", "depth_mm": depth_mm}
    if "profile" in words or "offaxis" in words:
        metadata |= {"axis": requested_axis or "crossplane", "depth_mm": depth_mm}
        return metadata if requested_axis else add_notes(metadata, DIRECTION_NOTE)
    return metadata | {"axis": "depth" if "depth" in words else requested_axis}
