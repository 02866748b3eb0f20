"""Output factors from a table or from simulated doses per history."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.beam.curves.field_size import FIELD_SIDE, format_field_size, parse_field_size
from dosedesk.beam.curves.matching import is_centred
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.checks import InputError, Quantity
from dosedesk.files import File
from dosedesk.tables.reader import read_table
from dosedesk.tables.table import Table

MAX_FIELD_COUNT = 1000
_OUTPUT = Quantity("Output", low=0, low_excluded=True)
_MEASURED_KEYS = ("measured", "output_factor", "output", "of", "scp", "reading")
_SIMULATED_KEYS = ("simulated", "calculated")
_FIELD_KEYS = {"field_mm": 1.0, "field_size_mm": 1.0, "field_cm": 10.0, "field_size_cm": 10.0}
_SIDE_KEYS = {("x_mm", "y_mm"): 1.0, ("x_cm", "y_cm"): 10.0}
_AVERAGING_HALF_WIDTH_MM = 5.0
_MAX_REPEAT_RATIO = 1.02

type FieldKey = tuple[float, float]


@dataclass(frozen=True)
class Output:
    """A dose or reading in any unit that a set shares, with its relative standard deviation."""

    value: float
    relative_sd: float | None = None


def read_output_table(file: File) -> tuple[dict[FieldKey, Output], dict[FieldKey, Output]]:
    """Return the measured and the simulated outputs of a table, by field. Repeats are averaged."""
    side_keys = [key for pair in _SIDE_KEYS for key in pair]
    table = read_table(file, known=(*_FIELD_KEYS, *side_keys, *_MEASURED_KEYS, *_SIMULATED_KEYS))
    if len(table) > MAX_FIELD_COUNT:
        raise InputError(f"{file.name} has {len(table):,} rows; the limit is {MAX_FIELD_COUNT:,}.")
    fields = _parse_fields(table)
    measured = _parse_outputs(table, fields, _MEASURED_KEYS)
    if not measured:
        raise InputError(f"{file.name} has no values in a column named measured or output_factor.")
    return measured, _parse_outputs(table, fields, _SIMULATED_KEYS)


def extract_simulated_outputs(
    scans: Sequence[Scan], depth_mm: float
) -> tuple[dict[FieldKey, Output], list[str]]:
    """Return the dose per history at `depth_mm` on the axis by field, and a note per scan omitted.

    Raises `InputError` if the depth doses are of several beams, or if a field has several.
    """
    outputs: dict[FieldKey, Output] = {}
    sources: dict[FieldKey, Scan] = {}
    notes = []
    for scan in scans:
        if scan.axis != "depth" or scan.needs or scan.field_mm is None:
            continue
        if not scan.per_history_factor:
            notes.append(f"{scan.file} has relative dose, so it gives no output factor.")
        elif not is_centred(scan):
            notes.append(f"{scan.full_label} is off the beam axis, so it gives no output factor.")
        elif (output := _average_axial_dose(scan, depth_mm, scan.per_history_factor)) is None:
            notes.append(f"{scan.file} has no dose around {depth_mm:g} mm depth.")
        elif scan.field_mm in outputs:
            raise InputError(
                f"{sources[scan.field_mm].file} and {scan.file} are both of a "
                f"{format_field_size(scan.field_mm)} field; keep one.",
                "simulated",
            )
        else:
            outputs[scan.field_mm], sources[scan.field_mm] = output, scan
    beams = {(scan.energy_label, scan.modifier_label, scan.ssd_mm) for scan in sources.values()}
    if len(beams) > 1:
        raise InputError(
            "The simulations differ in energy, wedge or SSD; keep one beam.", "simulated"
        )
    return outputs, list(dict.fromkeys(notes))


def _average_axial_dose(scan: Scan, depth_mm: float, per_history_factor: float) -> Output | None:
    low_mm, high_mm = depth_mm - _AVERAGING_HALF_WIDTH_MM, depth_mm + _AVERAGING_HALF_WIDTH_MM
    curve = Polyline(scan.position_mm, scan.dose)
    dose = float(curve.average_dose(np.array([low_mm]), np.array([high_mm]))[0])
    if not dose > 0:
        return None
    relative_sd = None
    if scan.dose_sd is not None:
        # Voxels on one ray are correlated, so their mean is taken to be no better than one.
        relative_sd = float(np.interp(depth_mm, scan.position_mm, scan.dose_sd)) / dose
    return Output(dose * per_history_factor, relative_sd)


def _parse_fields(table: Table) -> list[FieldKey]:
    for (x_key, y_key), mm_per_unit in _SIDE_KEYS.items():
        if x_key in table and y_key in table:
            x_mm, y_mm = (
                np.round(mm_per_unit * table.parse_numbers(key, FIELD_SIDE), 6).tolist()
                for key in (x_key, y_key)
            )
            return list(zip(x_mm, y_mm, strict=True))
    key = next((key for key in _FIELD_KEYS if key in table), None)
    if key is None:
        raise InputError(f"{table.name} needs a column field_mm or field_cm, or x_mm and y_mm.")
    fields = []
    for row, text in enumerate(table.get_text(key)):
        try:
            fields.append(parse_field_size(text, _FIELD_KEYS[key]))
        except InputError as error:
            raise table.create_row_error(row, error.message) from None
    return fields


def _parse_outputs(
    table: Table, fields: Sequence[FieldKey], keys: Sequence[str]
) -> dict[FieldKey, Output]:
    present = [key for key in keys if key in table]
    if len(present) > 1:
        raise InputError(f"{table.name} has the columns {' and '.join(present)}; keep one.")
    readings: dict[FieldKey, list[float]] = {}
    for key in present:
        values = table.parse_numbers(key, _OUTPUT, optional=True).tolist()
        for field_mm, value in zip(fields, values, strict=True):
            if not math.isnan(value):
                readings.setdefault(field_mm, []).append(value)
    for field_mm, values in readings.items():
        if max(values) > _MAX_REPEAT_RATIO * min(values):
            raise InputError(
                f"{table.name} gives {format_field_size(field_mm)} both {min(values):g} and "
                f"{max(values):g}. Repeats must agree within 2%; give one beam per table."
            )
    return {field_mm: Output(sum(values) / len(values)) for field_mm, values in readings.items()}
