"""What Sun Nuclear's software copies to the clipboard: metadata, then columns of cm and dose."""

import re
from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    NUMBER,
    Header,
    find_field_size,
    find_length_mm,
    parse_axis,
    parse_beam_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import RawCurve, ScanMetadata
from dosedesk.beam.readers.spreadsheet.sheet import Sheet, is_number
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress


def read_source(source: Source) -> Iterator[Progress | RawCurve]:
    sheet = yield from Sheet.from_source(source)
    # One column, in any position, holds the metadata's keys and then the positions.
    key_row, key_column = sheet.find_label("delivery system") or (0, 0)
    data_rows = (index for index, row in enumerate(sheet.rows) if is_number(row[key_column]))
    start = next(data_rows, len(sheet.rows))
    body = sheet.drop_heading(start)
    columns = body.find_numeric_columns(key_column)
    position_cm, *doses = yield from body.parse_columns([key_column, *columns])
    # Metadata that the scans share are stated in one column only.
    shared_column = next((column for column in columns if sheet.rows[key_row][column]), None)
    for column, dose in zip(columns, doses, strict=True):
        fallback_column = column if shared_column is None else shared_column
        header = Header(
            (row[key_column], row[column] or row[fallback_column]) for row in sheet.rows[:start]
        )
        yield RawCurve(*body.select_points(position_cm, dose, 10), _parse_metadata(header))


def _parse_metadata(header: Header) -> ScanMetadata:
    # Where scans share a header, each column's title states what distinguishes it.
    title = header.get_text("").partition(":")[0].lower()
    title_field_mm = find_field_size(title) if "x" in title else None
    title_depth_mm = find_length_mm(title) if re.fullmatch(rf"{NUMBER} ?cm ?", title) else None
    metadata: ScanMetadata = {
        "axis": parse_axis(header.get_text("scan type")),
        "field_mm": title_field_mm or find_field_size(header.get_text("field")),
        "depth_mm": title_depth_mm or header.parse_number("depth", scale=10),
        "machine": header.get_text("delivery system") or None,
        **parse_beam_metadata(header.get_text("energy"), "", header.get_text("comments")),
        **parse_wedge_metadata(header.get_text("wedge")),
    }
    if "at angle" in header.get_text("scan type").lower():
        note = "It is a profile at an unstated angle, and is taken as a diagonal."
        metadata |= {"axis": "diagonal", "notes": (note,)}
    return metadata
