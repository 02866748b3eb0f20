"""A curve as a format reader parses it, before it is sorted and validated as a `Scan`."""

from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.scan import MIN_POINTS, Axis, DetectorKind, Filter, Radiation, Scan
from dosedesk.beam.readers.text_source import MAX_MAGNITUDE
from dosedesk.checks import InputError

MAX_SCANS = 20_000
# A coordinate that varies by less than this fraction of the scan's length is only jitter.
_MAX_JITTER_FRACTION = 0.05
_MAX_JITTER_MM = 0.5


class ScanMetadata(TypedDict, total=False):
    """The keyword arguments of `Scan` that a file can state."""

    axis: Axis | None
    field_mm: tuple[float, float] | None
    ssd_mm: float | None
    sad_mm: float | None
    depth_mm: float | None
    radiation: Radiation | None
    energy_mv: float | None
    filter: Filter | None
    wedge: bool | None
    wedge_deg: float | None
    blocked: bool
    ionisation: bool
    collimator_deg: float | None
    machine: str | None
    date: str | None
    detector: str | None
    detector_kind: DetectorKind | None
    detector_radius_mm: float | None
    scan_offset_mm: tuple[float, float]
    collimator_offset_mm: tuple[float, float]
    simulated: bool
    voxel_mm: tuple[float, float, float] | None
    voxel_widths_mm: Floats | None
    dose_sd: Floats | None
    histories: float | None
    per_history_factor: float | None
    unit_known: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class RawCurve:
    """Points in the file's order.

    Attributes
    ----------
    needs_field_unit
        Whether the file states the field size without a unit.
    has_ambiguous_sides
        Whether the format leaves open which side of `field_mm` is crossplane.
    warning
        A sentence to report with the file.
    """

    position_mm: Floats
    dose: Floats
    metadata: ScanMetadata
    needs_field_unit: bool = False
    has_ambiguous_sides: bool = False
    warning: str = ""

    def build_scan(self, file: str, index: int) -> Scan:
        """Return the scan, with positions ascending and doses at one position averaged."""
        if max(abs(self.position_mm).max(initial=0), abs(self.dose).max(initial=0)) > MAX_MAGNITUDE:
            raise InputError("It holds a number too large to be a position or a dose.")
        position_mm, dose = self.position_mm.round(6) + 0.0, self.dose
        metadata = self.metadata.copy()
        if not (position_mm[1:] > position_mm[:-1]).all():
            position_mm, groups = np.unique(position_mm, return_inverse=True)
            counts = np.bincount(groups)
            dose = np.bincount(groups, dose) / counts
            deviations = abs(self.dose - dose[groups])
            if (deviations > 0.05 * dose.max()).mean() > 0.2:
                raise InputError(
                    "Its positions repeat with quite different doses, as if it were several scans."
                )
            if (dose_sd := metadata.get("dose_sd")) is not None:
                metadata["dose_sd"] = np.sqrt(np.bincount(groups, dose_sd**2)) / counts
            if (widths_mm := metadata.get("voxel_widths_mm")) is not None:
                metadata["voxel_widths_mm"] = np.bincount(groups, widths_mm) / counts
            if counts.max() > 1:
                metadata = add_notes(metadata, "Doses at repeated positions are averaged.")
        if metadata.get("axis") == "depth":
            metadata["depth_mm"] = None
        return Scan(position_mm, np.array(dose), file=file, index=index, **metadata)


@dataclass(frozen=True)
class SkippedCurve:
    """A part of a file that is no depth dose or profile. `reason` is a sentence."""

    reason: str


@dataclass(frozen=True)
class TableLayout:
    """The columns that were read from plain columns or one sheet, for the user to confirm.

    Attributes
    ----------
    sheet
        Empty for a text file.
    position_columns, dose_columns
        As spreadsheet letters, in the form of the `ScanSettings` of these names.
    ignored_columns
        The other columns of numbers.
    summary
        The same as a sentence, with the units and the titles.
    """

    sheet: str
    position_columns: str
    dose_columns: str
    ignored_columns: str
    summary: str


def add_notes(metadata: ScanMetadata, *notes: str) -> ScanMetadata:
    """Return a copy of `metadata` with `notes` appended."""
    return metadata | {"notes": (*metadata.get("notes", ()), *notes)}


def build_curve_from_points(
    points_mm: Floats, dose: Floats, metadata: ScanMetadata, *, has_ambiguous_sides: bool = False
) -> RawCurve | SkippedCurve:
    """Return the curve through `points_mm`, whose columns are crossplane, inplane and depth.

    The coordinates determine the axis and the depth. Those in `metadata` are used only where a
    program writes a diagonal along one coordinate, or a profile with no depth coordinate.
    """
    if len(dose) < MIN_POINTS:
        return SkippedCurve(f"It has {len(dose)} points; a scan needs at least {MIN_POINTS}.")
    if abs(points_mm).max() > 1e6:
        return SkippedCurve("A position lies more than a kilometre from the beam.")
    range_mm = np.ptp(points_mm, axis=0)
    is_moving = range_mm > _MAX_JITTER_FRACTION * range_mm.max()
    median_mm = np.sort(points_mm, axis=0)[len(dose) // 2].round(6) + 0.0
    offset_mm = np.where(is_moving | (abs(median_mm) <= _MAX_JITTER_MM), 0.0, median_mm)
    axis: Axis
    match is_moving.tolist():
        case [False, False, True]:
            axis, position_mm = "depth", points_mm[:, 2]
        case [True, False, False]:
            axis, position_mm = "crossplane", points_mm[:, 0]
        case [False, True, False]:
            axis, position_mm = "inplane", points_mm[:, 1]
        case [True, True, False] if (diagonal := _project_on_line(points_mm[:, :2])) is not None:
            axis, (position_mm, offset_mm) = "diagonal", diagonal
        case _:
            return SkippedCurve("Its points lie on no horizontal or vertical straight line.")
    if axis != "depth" and metadata.get("axis") == "diagonal":
        axis = "diagonal"
    geometry: ScanMetadata = {
        "axis": axis,
        "depth_mm": float(median_mm[2]) or metadata.get("depth_mm") or 0.0,
        "scan_offset_mm": (float(offset_mm[0]), float(offset_mm[1])),
    }
    curve = RawCurve(
        position_mm, dose, metadata | geometry, has_ambiguous_sides=has_ambiguous_sides
    )
    return make_depths_positive(curve)


def _project_on_line(points_mm: Floats) -> tuple[Floats, Floats] | None:
    """Return distances along a straight line from its point nearest the axis, and that point."""
    crossplane_mm = points_mm[:, 0]
    chord_mm = points_mm[crossplane_mm.argmax()] - points_mm[crossplane_mm.argmin()]
    length_mm = np.hypot(*chord_mm)
    tangent = chord_mm / length_mm
    normal = np.array([-tangent[1], tangent[0]])
    distances_mm = (points_mm * normal).sum(axis=1)
    if np.ptp(distances_mm) > _MAX_JITTER_FRACTION * length_mm:
        return None
    offset_mm = distances_mm.mean() if abs(distances_mm.mean()) > _MAX_JITTER_MM else 0.0
    return (points_mm * tangent).sum(axis=1), (offset_mm * normal).round(1) + 0.0


def has_depth_dose_shape(position: Floats, dose: Floats) -> bool:
    """Whether a curve starts near zero, builds up at once, and falls from an early peak.

    Depths may be negative.
    """
    if len(dose) < MIN_POINTS or not dose.max() > 0 or not (length := np.ptp(position)) > 0:
        return False
    depth = -position if _is_mostly_negative(position) else position
    order = depth.argsort()
    fraction, level = (depth[order] - depth.min()) / length, dose[order] / dose.max()
    return bool(
        abs(depth.min()) < 0.1 * length
        and level[0] < 0.93
        and level[-1] < 0.9
        and fraction[(level > 0.5).argmax()] < 0.05
        and fraction[level.argmax()] < 0.35
    )


def build_curve_by_shape(position: Floats, dose: Floats, metadata: ScanMetadata) -> RawCurve:
    """Return a curve whose file may not state its axis. A depth dose is known by its shape."""
    if not metadata.get("axis") and has_depth_dose_shape(position, dose):
        note = "It is taken as a depth dose from its shape."
        metadata = add_notes(metadata | {"axis": "depth"}, note)
    return make_depths_positive(RawCurve(position, dose, metadata))


def make_depths_positive(curve: RawCurve) -> RawCurve:
    """Negate the depths of a depth dose from a program whose depth axis points upwards."""
    if curve.metadata.get("axis") != "depth" or not _is_mostly_negative(curve.position_mm):
        return curve
    note = "Its depths are negative in the file, and are counted downwards here."
    return replace(curve, position_mm=-curve.position_mm, metadata=add_notes(curve.metadata, note))


def _is_mostly_negative(position: Floats) -> bool:
    return bool(-position.min(initial=0) > 10 * position.max(initial=0))
