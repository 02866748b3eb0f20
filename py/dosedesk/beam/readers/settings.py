"""The metadata and reading options that a user supplies for a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal

from dosedesk.beam.curves.field_size import FieldSize, format_field_size, split_number_list
from dosedesk.beam.curves.scan import (
    Axis,
    Depth,
    Energy,
    Filter,
    Histories,
    Radiation,
    Sad,
    Scan,
    Ssd,
)
from dosedesk.checks import InputError, Quantity, TextFormat, ValidatedRecord

MAX_DEPTHS = 100
DIRECTION_NOTE = "The file does not state the profile's direction; it is taken as crossplane."


def _parse_yes_no(text: str) -> bool:
    if (word := text.strip().lower()) not in ("yes", "no"):
        raise InputError(f"The value is {text!r:.40}; it must be yes or no.")
    return word == "yes"


type YesNo = Annotated[bool, TextFormat(_parse_yes_no)]
type Unit = Literal["mm", "cm"]
type Direction = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
type Centre = Annotated[float, Quantity("Centre", "mm", -1e5, 1e5)]

# The settings that are also fields of `Scan`. The others control how a whole file is read.
METADATA_KEYS = (
    *("axis", "field_mm", "depth_mm", "ssd_mm", "sad_mm", "energy_mv", "radiation", "filter"),
    *("wedge", "blocked", "ionisation", "detector", "histories"),
)


@dataclass(frozen=True)
class ScanSettings(ValidatedRecord):
    """Metadata and reading options for one file's scans.

    Attributes
    ----------
    file
        The file's name.
    scan
        A scan's `index`. Metadata for one scan override the file; metadata for the whole file
        (`None`) only fill in what it does not state.
    unit, field_unit
        Of positions, and of field sizes in column titles, where the file states none.
    axis, field_mm, depth_mm, ssd_mm, sad_mm, energy_mv, radiation, filter, detector
        As in `Scan`.
    wedge, blocked, ionisation, histories
        As in `Scan`.
    depth_axis, surface_mm, centre_mm
        Of a 3-D dose, in its own coordinates: the beam's direction, where it enters the water,
        and where its axis lies (crossplane, inplane).
    depths_mm, diagonals
        The profiles to extract from a 3-D dose.
    sheet
        The name of the one sheet to read from a workbook.
    position_columns, dose_columns
        Of plain columns, as spreadsheet letters such as `A/C` or `B-F`.
    position_unit
        Of plain columns. Unlike `unit`, it overrides the unit found in their titles or captions.
    tally
        The number of the MCNP mesh tally to read.
    sparse
        Whether voxels that a TOPAS CSV file omits hold no dose, rather than being truncated.
    use_ratio
        Whether to read the column Ratio of IBA text, which is divided by the reference detector's
        signal, rather than the column Normalized field, which is not.
    """

    file: str
    scan: Annotated[int, Quantity("Scan", low=0)] | None = None
    unit: Unit | None = None
    field_unit: Unit | None = None
    axis: Axis | None = None
    field_mm: FieldSize | None = None
    depth_mm: Depth | None = None
    ssd_mm: Ssd | None = None
    energy_mv: Energy | None = None
    radiation: Radiation | None = None
    filter: Filter | None = None
    detector: str | None = None
    depth_axis: Direction | None = None
    surface_mm: Annotated[float, Quantity("Surface", "mm", -1e5, 1e5)] | None = None
    centre_mm: Annotated[tuple[Centre, Centre], TextFormat(split_number_list)] | None = None
    depths_mm: Annotated[tuple[Depth, ...], TextFormat(split_number_list)] | None = None
    diagonals: YesNo | None = None
    sad_mm: Sad | None = None
    wedge: YesNo | None = None
    blocked: YesNo | None = None
    ionisation: YesNo | None = None
    histories: Histories | None = None
    sheet: str | None = None
    position_columns: str | None = None
    dose_columns: str | None = None
    position_unit: Unit | None = None
    tally: Annotated[int, Quantity("Tally", low=0)] | None = None
    sparse: YesNo | None = None
    use_ratio: YesNo | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (count := len(self.depths_mm or ())) > MAX_DEPTHS:
            raise InputError(f"There are {count} depths; the limit is {MAX_DEPTHS}.", "depths_mm")
        if self.scan is not None:
            for key in sorted(self.get_values().keys() - {*METADATA_KEYS}):
                raise InputError(f"{key} applies to a whole file, not to one scan.", key)

    def get_values(self) -> dict[str, Any]:
        """Return the settings that are not `None`, by key."""
        return {key: value for key in SETTING_KEYS if (value := getattr(self, key)) is not None}


SETTING_KEYS = tuple(field.name for field in fields(ScanSettings)[2:])


def merge_settings(settings: Iterable[ScanSettings], file: str, scan: int | None) -> ScanSettings:
    """Combine the `settings` for a file, or for one of its scans. Later ones take precedence."""
    values: dict[str, Any] = {}
    for entry in settings:
        if (entry.file, entry.scan) == (file, scan):
            values |= entry.get_values()
    return ScanSettings(file, scan, **values)


def apply_settings(
    scans: Sequence[Scan], settings: Sequence[ScanSettings]
) -> tuple[list[Scan], list[str]]:
    """Return one file's updated `scans`, and a warning for each setting that had no effect."""
    if not settings:
        return list(scans), []
    file = scans[0].file
    file_values = merge_settings(settings, file, None).get_values()
    defaults = {key: value for key, value in file_values.items() if key in METADATA_KEYS}
    overridden_indices = {entry.scan for entry in settings if entry.scan is not None}
    updated_scans = []
    for scan in scans:
        changes = {key: value for key, value in defaults.items() if not _is_stated(scan, key)}
        if scan.index in overridden_indices:
            changes |= merge_settings(settings, file, scan.index).get_values()
        updated_scans.append(_update_metadata(scan, changes) if changes else scan)
    warnings = [
        f"{key} is not applied, because the file states another value. "
        "To override the file, set it for one scan."
        for key, value in defaults.items()
        if all(_is_stated(scan, key) and getattr(scan, key) != value for scan in scans)
    ]
    absent_indices = sorted(overridden_indices - {scan.index for scan in scans})
    warnings += [f"There is no scan {index + 1} to set." for index in absent_indices]
    return updated_scans, warnings


def _is_stated(scan: Scan, key: str) -> bool:
    value = getattr(scan, key)
    return bool(value) if key in ("blocked", "ionisation") else value is not None


def _update_metadata(scan: Scan, changes: dict[str, Any]) -> Scan:
    notes = list(scan.notes)
    axis = changes.get("axis", scan.axis)
    if axis == "depth":
        changes["depth_mm"] = None
    elif axis is None and changes.get("depth_mm", scan.depth_mm) is not None:
        changes["axis"] = "crossplane"
        notes.append(DIRECTION_NOTE)
    if changes.get("detector", scan.detector) != scan.detector:
        changes |= {"detector_kind": None, "detector_radius_mm": None}
    if changes.get("wedge") is False:
        changes["wedge_deg"] = None
    for key in METADATA_KEYS:
        stated = getattr(scan, key)
        if _is_stated(scan, key) and changes.get(key) not in (None, stated):
            stated_text = format_field_size(stated) if key == "field_mm" else stated
            notes.append(f"{key} was overridden; the file states {stated_text}.")
    return replace(scan, **changes, notes=tuple(notes))
