"""IBA's wide table: one column per scan, under rows of metadata, on a shared grid of positions."""

from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    Header,
    find_field_size,
    find_length_mm,
    find_mm_per_unit,
    parse_angle_deg,
    parse_axis,
    parse_beam_metadata,
    parse_detector_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import RawCurve, ScanMetadata
from dosedesk.beam.readers.spreadsheet.sheet import Sheet
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress


def read_source(source: Source) -> Iterator[Progress | RawCurve]:
    sheet = yield from Sheet.from_source(source)
    # One column, in any position, holds the metadata's keys and then the positions.
    title_row, key_column = sheet.find_label("coordinate") or (0, 0)
    if not (mm_per_unit := find_mm_per_unit(sheet.rows[title_row][key_column])):
        raise source.create_error("This IBA table has no row Coordinate [mm].")
    body = sheet.drop_heading(title_row + 1)
    columns = body.find_numeric_columns(key_column)
    position, *doses = yield from body.parse_columns([key_column, *columns])
    for column, dose in zip(columns, doses, strict=True):
        header = Header(
            (row[key_column].rstrip(":"), row[column]) for row in sheet.rows[:title_row]
        )
        if header.get_text("scan type"):
            points = body.select_points(position, dose, mm_per_unit)
            yield RawCurve(*points, _parse_metadata(header), has_ambiguous_sides=True)


def _parse_metadata(header: Header) -> ScanMetadata:
    sides_mm = find_field_size(header.get_text("fieldsize", "field size"))
    return {
        "axis": parse_axis(header.get_text("scan type")),
        "field_mm": sides_mm[::-1] if sides_mm else None,
        "ssd_mm": find_length_mm(header.get_text("ssd")) or None,
        "depth_mm": find_length_mm(header.get_text("depth")),
        "collimator_deg": parse_angle_deg(header.get_text("collimator angle", "collimator")),
        "machine": header.get_text("radiation device") or None,
        **parse_beam_metadata(header.get_text("energy"), header.get_text("radiation type")),
        **parse_wedge_metadata(header.get_text("wedge")),
        **parse_detector_metadata(header.get_text("field detector", "detector")),
    }
