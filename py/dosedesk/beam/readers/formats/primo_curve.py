"""PRIMO's measured curve: comments, then x, y, z and dose on each line, in cm."""

from collections.abc import Iterator

from dosedesk.beam.curves.field_size import MM_PER_UNIT
from dosedesk.beam.readers.formats.varian_w2cad import parse_header, parse_metadata
from dosedesk.beam.readers.raw_curve import (
    RawCurve,
    SkippedCurve,
    add_notes,
    build_curve_from_points,
)
from dosedesk.beam.readers.text_source import Source


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    # The comments are a W2CAD header, whose lengths are still in mm.
    start = source.find_first_row()
    header = parse_header(source.text[:start])
    rows = source.parse_rows(start, source.find_footer(), range(4))
    source.check_count(len(rows), header.parse_number("pnts"), "points")
    metadata = parse_metadata(header)
    if source.settings.unit is None:
        note = "The rows are in PRIMO's layout, so positions are taken as cm."
        metadata = add_notes(metadata, note)
    points_mm = rows[:, :3] * MM_PER_UNIT[source.settings.unit or "cm"]
    yield build_curve_from_points(points_mm, rows[:, 3], metadata)
