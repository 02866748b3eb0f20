"""DoseDesk's own table: one row per point, with its scan's metadata repeated on each row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.curves.field_size import parse_field_size
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.header_parsing import (
    parse_axis,
    parse_beam_metadata,
    parse_detector_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import MAX_SCANS, RawCurve, ScanMetadata
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError, Quantity
from dosedesk.operation import Progress
from dosedesk.tables.csv_writer import format_csv
from dosedesk.tables.delimited_text import parse_text_blocks
from dosedesk.tables.table import Table

_POSITION = Quantity("Position", low=-1e4, high=1e4)
_POINT_KEYS = ("position_mm", "dose", "dose_sd", "voxel_widths_mm")
_STANDARD_KEYS = ("field_mm", "ssd_mm", "axis", "depth_mm")
_METADATA_KEYS = (
    *_STANDARD_KEYS,
    *("energy_mv", "radiation", "filter", "wedge", "machine", "detector", "voxel_mm"),
    *("scan_offset_mm", "collimator_offset_mm", "sad_mm", "blocked", "ionisation"),
    *("histories", "per_history_factor"),
)
_KEYS = ("scan", *_METADATA_KEYS, *_POINT_KEYS)


@dataclass
class _ScanRows:
    """The rows of one scan so far, as arrays by point key, and where the first was."""

    metadata: ScanMetadata
    cells: dict[str, str]
    line_number: int
    chunks: list[dict[str, Floats]] = field(default_factory=list)


def read_source(source: Source) -> Iterator[Progress | RawCurve]:
    line_count = source.text.count("\n")
    scans: dict[str, _ScanRows] = {}
    for table in parse_text_blocks(source.name, source.text, (*_KEYS, *map(_get_cm_key, _KEYS))):
        _group_rows(source, table, scans)
        if len(scans) > MAX_SCANS:
            break
        yield Progress(
            max(table.line_numbers[-1:], default=0) / (line_count + 1), f"Reading {source.name}"
        )
    groups = list(scans.values())
    for index, group in enumerate(groups):
        position_mm, dose, dose_sd, widths_mm = (
            np.concatenate([chunk.get(key, [np.nan]) for chunk in group.chunks])
            for key in _POINT_KEYS
        )
        group.chunks.clear()
        # Otherwise metadata that were typed once, such as the energy, would be lost.
        if dose.size == 1 < len(groups):
            neighbour = groups[index + 1 if index + 1 < len(groups) else index - 1]
            keys = [key for key, cell in group.cells.items() if cell != neighbour.cells[key]]
            raise source.create_error(
                f"No other row has this row's {' and '.join(keys)}. "
                "Repeat a scan's metadata on each of its rows.",
                group.line_number,
            )
        optional_arrays: ScanMetadata = {
            "dose_sd": None if np.isnan(dose_sd).any() else dose_sd,
            "voxel_widths_mm": None if np.isnan(widths_mm).any() else widths_mm,
        }
        yield RawCurve(position_mm, dose, group.metadata | optional_arrays)


def _get_cm_key(key: str) -> str:
    return key.replace("_mm", "_cm")


def _group_rows(source: Source, table: Table, scans: dict[str, _ScanRows]) -> None:
    """Append the rows of `table` to their `scans`."""
    column_keys = {key: key if key in table else _get_cm_key(key) for key in _KEYS}
    scales = {key: 1 if column_keys[key] == key else 10 for key in _KEYS}
    for key in _POINT_KEYS[:2]:
        if column_keys[key] not in table:
            raise source.create_error(f"A scan table needs a column {key}.")
    points = {}
    for index, key in enumerate(_POINT_KEYS):
        if column_keys[key] in table:
            quantity = _POSITION if key == "position_mm" else None
            values = table.parse_numbers(column_keys[key], quantity, optional=index > 1)
            points[key] = scales[key] * values
    keys = [key for key in ("scan", *_METADATA_KEYS) if column_keys[key] in table]
    for texts, rows in _group_equal_rows(table, [column_keys[key] for key in keys]):
        cells = dict.fromkeys(_KEYS, "") | dict(zip(keys, texts, strict=True))
        try:
            metadata = _parse_metadata(cells, table, scales)
        except InputError as error:
            raise table.create_row_error(rows[0], error.message) from None
        # 100 and 100.0 are one field, so scans are identified by values, not by their spelling.
        new_scan = _ScanRows(metadata, cells, table.line_numbers[rows[0]])
        chunk = {key: values[rows] for key, values in points.items()}
        scans.setdefault(f"{cells['scan']} {metadata}", new_scan).chunks.append(chunk)


def _group_equal_rows(table: Table, keys: list[str]) -> Iterator[tuple[list[str], Integers]]:
    """Yield each combination of cells under `keys`, in file order, with its row indices."""
    if not len(table):
        return
    columns = [table.factorise_column(key) for key in keys]
    codes = np.array([np.zeros(len(table), np.int64), *(codes for codes, _ in columns)])
    order = np.lexsort(codes)
    is_boundary = np.diff(codes[:, order]).any(axis=0)
    groups = np.split(order, np.flatnonzero(is_boundary) + 1)
    for rows in sorted(groups, key=lambda rows: rows[0]):
        yield [texts[column_codes[rows[0]]] for column_codes, texts in columns], rows


def _parse_metadata(cells: dict[str, str], table: Table, scales: dict[str, int]) -> ScanMetadata:
    def parse_numbers(key: str, count: int) -> list[float]:
        """Parse one number for all sides, or one per side with x between them."""
        parts = re.split("[x×*]", cells[key].lstrip("'").lower())
        if len(parts) not in (1, count):
            raise InputError(f"{key} is {cells[key]!r:.40}; it must be a number.")
        numbers = [table.parse_number(part, key) for part in parts] * (count // len(parts))
        return [round(number * scales[key], 6) for number in numbers]

    def parse_optional(key: str) -> float | None:
        return parse_numbers(key, 1)[0] if cells[key] else None

    def parse_offset(key: str) -> tuple[float, float]:
        x_mm, y_mm = parse_numbers(key, 2) if cells[key] else (0.0, 0.0)
        return x_mm, y_mm

    def parse_flag(key: str) -> bool:
        if (word := cells[key].lower()) not in ("", "yes", "no", "true", "false", "1", "0"):
            raise InputError(f"{key} is {cells[key]!r:.40}; it must be yes or no.")
        return word in ("yes", "true", "1")

    axis = parse_axis(cells["axis"])
    if cells["axis"] and not axis:
        accepted = "depth, crossplane, inplane or diagonal"
        raise InputError(f"axis is {cells['axis']!r:.40}; it must be {accepted}.")
    field_size, factor = cells["field_mm"].lstrip("'"), cells["per_history_factor"]
    metadata: ScanMetadata = {
        "axis": axis,
        "field_mm": parse_field_size(field_size, scales["field_mm"]) if field_size else None,
        "ssd_mm": parse_optional("ssd_mm"),
        "sad_mm": parse_optional("sad_mm"),
        "depth_mm": None if axis == "depth" else parse_optional("depth_mm"),
        "machine": cells["machine"] or None,
        "filter": "FF" if cells["filter"].upper() == "FF" else None,
        "scan_offset_mm": parse_offset("scan_offset_mm"),
        "collimator_offset_mm": parse_offset("collimator_offset_mm"),
        "blocked": parse_flag("blocked"),
        "ionisation": parse_flag("ionisation"),
        "histories": parse_optional("histories"),
        "per_history_factor": table.parse_number(factor, "per_history_factor") if factor else None,
        **parse_beam_metadata(cells["energy_mv"], cells["radiation"], cells["filter"]),
        **parse_wedge_metadata(cells["wedge"]),
        **parse_detector_metadata(cells["detector"]),
    }
    if cells["voxel_mm"]:
        dx_mm, dy_mm, dz_mm = parse_numbers("voxel_mm", 3)
        metadata |= {"voxel_mm": (dx_mm, dy_mm, dz_mm), "simulated": True}
    return metadata


def format_scan_table(scans: Sequence[Scan]) -> str:
    """Return `scans` as CSV: the six standard columns, and any other that has a value."""
    if unitless := next((scan for scan in scans if not scan.unit_known), None):
        raise InputError(f"{unitless.file} does not give the unit of its positions; set it first.")
    cells = {key: [_format_cell(scan, key) for scan in scans] for key in _METADATA_KEYS}
    if len(set(zip(*cells.values(), strict=True))) < len(scans):
        cells["scan"] = [str(index + 1) for index in range(len(scans))]
    scan_indices = [index for index, scan in enumerate(scans) for _ in range(scan.dose.size)]
    columns: dict[str, list[str] | Floats] = {
        key: [cells[key][index] for index in scan_indices] for key in _STANDARD_KEYS
    }
    for key in _POINT_KEYS:
        arrays = [getattr(scan, key) for scan in scans]
        if key in _POINT_KEYS[:2] or any(array is not None for array in arrays):
            filled = (
                scan.dose * np.nan if array is None else array
                for scan, array in zip(scans, arrays, strict=True)
            )
            columns[key] = np.concatenate([[], *filled])
    for key, texts in cells.items():
        if key not in columns and any(texts):
            columns[key] = [texts[index] for index in scan_indices]
    return format_csv(list(columns), list(columns.values()))


def _format_cell(scan: Scan, key: str) -> str:
    match value := getattr(scan, key):
        case None | (0, 0):
            return ""
        case bool() if key == "wedge":
            return f"{scan.wedge_deg or 'yes'}" if value else "no"
        case bool():
            return "yes" if value else ""
        case tuple():
            return "x".join(f"{side:.10g}" for side in (value if len({*value}) > 1 else value[:1]))
        case str():
            return value
    return f"{value:.10g}"
