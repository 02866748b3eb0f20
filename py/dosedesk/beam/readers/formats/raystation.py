"""Measured curves as RayStation and IBA's COMPASS import them. Lengths are in mm."""

import re
from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    Header,
    compute_field_from_jaws,
    find_numbers,
    parse_axis,
    parse_beam_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import RawCurve, ScanMetadata
from dosedesk.beam.readers.text_source import Source

_END = re.compile(r'(?m)^[ \t"]*end\b')


def read_source(source: Source) -> Iterator[RawCurve]:
    separator = next((mark for mark in ";\t" if mark in source.text), ",")
    start = 0
    for end in _END.finditer(source.lower_text):
        data_start = source.find_first_row(start, end.start())
        header_text = re.sub(f'[{separator}"]', " ", source.text[start:data_start])
        rows = source.parse_rows(data_start, end.start(), (0, 1), separators=separator)
        yield RawCurve(rows[:, 0], rows[:, 1], _parse_metadata(Header.from_lines(header_text, ":")))
        start = end.end()
    if ":" in source.text[start:]:
        raise source.create_truncation_error("its last curve has no End")


def _parse_metadata(header: Header) -> ScanMetadata:
    axis = parse_axis(header.get_text("curvetype"))
    metadata: ScanMetadata = {
        "axis": axis,
        "ssd_mm": header.parse_nonzero("ssd[mm]"),
        **parse_beam_metadata(
            header.get_text("energy[mv]", "energy[mev]"),
            header.get_text("radiationtype"),
            header.get_text("fluencemode"),
        ),
        **parse_wedge_metadata("", header.parse_number("wedgeangle[deg]")),
    }
    if len(corners_mm := find_numbers(header.get_text("fieldsize[mm]"))) == 4:
        metadata |= compute_field_from_jaws(*corners_mm[::2], *corners_mm[1::2])
    if len(start_mm := find_numbers(header.get_text("startpoint[mm]"))) == 3:
        x_mm = start_mm[0] if axis in ("depth", "inplane") else 0.0
        y_mm = start_mm[1] if axis in ("depth", "crossplane") else 0.0
        metadata |= {"depth_mm": start_mm[2], "scan_offset_mm": (x_mm, y_mm)}
    return metadata
