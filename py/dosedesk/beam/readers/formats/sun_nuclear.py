"""Sun Nuclear's .snctxt. Lengths are in cm, and most metadata follow the dose table."""

import re
from collections.abc import Iterator

from dosedesk.beam.readers.header_parsing import (
    Header,
    compute_field_from_jaws,
    describe_setup,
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

# Only lines that start with a letter: the tables have thousands of rows.
_PAIR = re.compile(r'(?m)^"?([A-Za-z][^\t;\n"]*)"?[\t;]"?([^\t;\n"]*)')


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    scan_count = 0
    for scan_count, (start, end) in enumerate(source.find_blocks("BEGIN SCAN", "END SCAN"), 1):
        header = Header(_PAIR.findall(source.text, start, end))
        tables = list(source.find_blocks("BEGIN DOSE TABLE", "END DOSE TABLE", start, end))
        if not tables:
            raise source.create_truncation_error(f"scan {scan_count} has no DOSE TABLE")
        scan_type = header.get_text("summary scan type", "scan type")
        if re.search(r"tpr|tmr", scan_type.lower()):
            yield SkippedCurve(f"It is of type {scan_type}, no depth dose or profile.")
            continue
        table_start, table_end = tables[-1]
        data_start = source.find_first_row(table_start, table_end)
        rows = source.parse_rows(data_start, table_end, range(4))
        mm_per_unit = 1 if "x (mm)" in source.lower_text[table_start:data_start] else 10
        metadata = _parse_metadata(header)
        if len(tables) > 1:
            note = f"Of its {len(tables)} processing steps, the last is read."
            metadata = add_notes(metadata, note)
        yield build_curve_from_points(rows[:, :3] * mm_per_unit, rows[:, 3], metadata)
    stated_count = Header(_PAIR.findall(source.text[:2000])).parse_number("file scan count")
    source.check_count(scan_count, stated_count, "scans")


def _parse_metadata(header: Header) -> ScanMetadata:
    width_mm, height_mm = (
        header.parse_nonzero(f"summary fieldsize {side} (cm)", f"field size {side} (cm)", scale=10)
        for side in "xy"
    )
    shape = header.get_text("field shape").lower()
    metadata: ScanMetadata = {
        "blocked": shape.startswith(("circ", "irreg")),
        "field_mm": (width_mm, height_mm) if width_mm and height_mm else None,
        "ssd_mm": header.parse_nonzero("source to surface distance (cm)", scale=10),
        "collimator_deg": parse_angle_deg(header.get_text("collimator angle (degrees)")),
        "machine": header.get_text("delivery system") or None,
        "date": header.get_text("scan date") or None,
        "filter": "FF" if header.get_text("rate type").upper() == "FF" else None,
        **parse_beam_metadata(
            header.get_text("summary energy (mv/mev)", "energy (mv / mev)"),
            header.get_text("summary beam type", "beam type"),
            f"{header.get_text('rate type')} {header.get_text('summary comments')}",
        ),
        **parse_wedge_metadata(
            header.get_text("summary wedge type", "wedge type"),
            header.parse_number("summary wedge angle (degrees)", "wedge angle (degrees)"),
        ),
        **parse_detector_metadata(header.get_text("field detector model #")),
    }
    # Each jaw's position is its distance from the axis. They are stale if the MLC sets the field.
    x1, x2, y1, y2 = (
        header.parse_number(f"collimator position jaws {jaw} (cm)", scale=10) or 0.0
        for jaw in ("x1", "x2", "y1", "y2")
    )
    jaw_field = compute_field_from_jaws(-x1, x2, -y1, y2)
    if metadata["field_mm"] in (None, jaw_field.get("field_mm")):
        metadata |= jaw_field
    notes = describe_setup(
        header.get_text("scan medium"), header.get_text("gantry angle (degrees)")
    )
    if shape and not shape.startswith(("square", "rect")):
        notes.append(f"The field's shape is {shape}.")
    return add_notes(metadata, *notes)
