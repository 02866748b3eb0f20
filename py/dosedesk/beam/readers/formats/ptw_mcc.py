"""PTW's .mcc: Mephysto, tbaScan and BeamScan. Lengths are in mm."""

import re
from collections.abc import Iterator

from dosedesk.beam.curves.scan import Axis
from dosedesk.beam.readers.header_parsing import (
    Header,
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
    make_depths_positive,
)
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError

_AXES: dict[str, Axis] = {
    "PDD": "depth",
    "DDC": "depth",
    "CROSSPLANE_PROFILE": "crossplane",
    "INPLANE_PROFILE": "inplane",
}
# Positions are reported from left to right and from gun to target, as most tanks are set up.
_REVERSED_DIRECTIONS = {"crossplane": "RIGHT_LEFT", "inplane": "TARGET_GUN", "depth": "DOWN_UP"}
_ARRAY = re.compile(r"ARRAY|STARCHECK|OCTAVIUS|SEVEN29|LA48|QUICKCHECK|QC6")
_PROCESSING = {"SMOOTH": "smoothed", "SYMMETR": "symmetrised", "CENTER": "centred"}


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    previous_end = 0
    for start, end in source.find_blocks("BEGIN_DATA", "END_DATA"):
        header = Header.from_lines(source.text[previous_end:start], "=")
        previous_end = end
        _reject_array(source, header, source.text[start:end])
        curve_type = header.get_text("scan_curvetype").upper()
        if curve_type not in _AXES:
            yield SkippedCurve(
                f"It is of type {curve_type or 'unstated'}, no depth dose or profile."
            )
            continue
        # A third column is the reference chamber, for which the second is already corrected.
        rows = source.parse_rows(start, end, (0, 1), comment="'")
        axis = _rotate_axis(header, _AXES[curve_type])
        metadata = _parse_metadata(header, axis)
        tank_axis = _AXES[curve_type] if axis == "diagonal" else axis
        if axis != "depth" and _get_sign(header, tank_axis) < 0:
            note = f"Its positions are mirrored, as its axis is {_REVERSED_DIRECTIONS[tank_axis]}."
            yield RawCurve(-rows[:, 0], rows[:, 1], add_notes(metadata, note))
        else:
            yield make_depths_positive(RawCurve(rows[:, 0], rows[:, 1], metadata))
    # Files are sometimes concatenated.
    last_start = max(previous_end, source.lower_text.rfind("begin_scan"))
    if source.lower_text.find("end_scan_data", last_start) < 0:
        raise source.create_truncation_error("it does not end with END_SCAN_DATA")
    if source.lower_text.count("end_data") > source.lower_text.count("begin_data"):
        raise source.create_truncation_error("an END_DATA has no BEGIN_DATA")


def _reject_array(source: Source, header: Header, data: str) -> None:
    devices = (header.get_text(key) for key in ("scan_device", "detector", "electrometer"))
    device = next((name for name in devices if _ARRAY.search(name.upper())), None)
    if device or re.search(r"\d[ \t]+#\d", data[:200]):
        raise InputError(
            f"{source.name} is a measurement by a PTW detector array"
            f"{f' ({device})' if device else ''}, not a water-tank scan."
        )


def _get_sign(header: Header, axis: str) -> int:
    return -1 if header.get_text(f"{axis}_axis_dir").upper() == _REVERSED_DIRECTIONS[axis] else 1


def _parse_offset_mm(header: Header, key_prefix: str, axis: str) -> float:
    return _get_sign(header, axis) * (header.parse_number(f"{key_prefix}_{axis}") or 0) + 0.0


def _rotate_axis(header: Header, axis: Axis) -> Axis:
    """A diagonal has the curve type of a profile; only two other keys identify it."""
    if axis == "depth":
        return axis
    angle_deg = round(header.parse_number("scan_angle") or 0) % 180
    if header.get_text("scan_diagonal").upper().startswith(("FIRST", "SECOND")) or angle_deg % 90:
        return "diagonal"
    if angle_deg:
        return "crossplane" if axis == "inplane" else "inplane"
    return axis


def _parse_metadata(header: Header, axis: Axis) -> ScanMetadata:
    # The offset along the scan is already in its positions.
    stated_axis = _AXES[header.get_text("scan_curvetype").upper()]
    x_mm, y_mm = (
        0.0 if side == stated_axis else _parse_offset_mm(header, "scan_offaxis", side)
        for side in ("crossplane", "inplane")
    )
    width_mm, height_mm = map(header.parse_nonzero, ("field_crossplane", "field_inplane"))
    depth_mm = header.parse_number("scan_depth")
    shape = header.get_text("field_type").lower()
    comments = " ".join(header.get_text(key) for key in ("filter", "comment", "linac"))
    metadata: ScanMetadata = {
        "axis": axis,
        "field_mm": (width_mm, height_mm) if width_mm and height_mm else None,
        "ssd_mm": header.parse_nonzero("ssd"),
        "sad_mm": header.parse_nonzero("isocenter"),
        "depth_mm": abs(depth_mm) if depth_mm and _get_sign(header, "depth") < 0 else depth_mm,
        "collimator_deg": parse_angle_deg(header.get_text("coll_angle")),
        "blocked": header.get_text("block") == "1" or shape in ("irregular", "circular"),
        "machine": header.get_text("linac") or None,
        "date": header.get_text("meas_date") or None,
        "detector_radius_mm": header.parse_nonzero("detector_radius"),
        "scan_offset_mm": (x_mm, y_mm),
        "collimator_offset_mm": (
            _parse_offset_mm(header, "coll_offset", "crossplane"),
            _parse_offset_mm(header, "coll_offset", "inplane"),
        ),
        **parse_beam_metadata(header.get_text("energy"), header.get_text("modality"), comments),
        **parse_wedge_metadata(header.get_text("wedge"), header.parse_number("wedge_angle")),
        **parse_detector_metadata(
            header.get_text("detector_name", "detector_type", "detector"),
            header.get_text("detector"),
        ),
    }
    if header.get_text("filter").upper() == "FF":
        metadata["filter"] = "FF"
    notes = describe_setup(header.get_text("meas_medium"), header.get_text("gantry"))
    corrections = header.get_text("corrections").upper()
    if steps := [step for key, step in _PROCESSING.items() if key in corrections]:
        notes.append(f"The scanning software has already {' and '.join(steps)} this scan.")
    if shape not in ("", "rectangular", "square"):
        notes.append(f"The field's shape is {shape}.")
    return add_notes(metadata, *notes)
