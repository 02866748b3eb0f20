"""Rows copied out of an .mcc file: position in mm, reading and reference, with no header."""

import re
from collections.abc import Iterator

import numpy as np

from dosedesk.beam.curves.field_size import MM_PER_UNIT
from dosedesk.beam.readers.raw_curve import RawCurve, ScanMetadata, build_curve_by_shape
from dosedesk.beam.readers.text_source import Source


def read_source(source: Source) -> Iterator[RawCurve]:
    end = source.find_footer()
    lines = source.text[:end].replace('"', "").strip().split("\n")
    last_row = lines[-1].split()
    cell_counts = [len(line.split()) for line in lines[:20] if line.strip()]
    column_count = max(int(np.median(cell_counts)), 2)
    if len(last_row) < column_count or not re.search(r"[eE][-+]\d\d$", last_row[-1]):
        raise source.create_truncation_error(f"its last row is {' '.join(last_row)!r:.60}")
    # With every column parsed, a missing reading is an error, and not replaced by the reference.
    rows = source.parse_rows(0, end, range(column_count), comment="'")
    metadata: ScanMetadata = {"axis": source.settings.axis}
    if source.settings.unit is None:
        metadata["notes"] = ("The rows are in PTW's layout, so positions are taken as mm.",)
    position_mm = rows[:, 0] * MM_PER_UNIT[source.settings.unit or "mm"]
    yield build_curve_by_shape(position_mm, rows[:, 1], metadata)
