"""IBA's text export, versions 6 to 8: for each scan, keys and values, then a table of points."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.header_parsing import (
    Header,
    compute_field_from_jaws,
    describe_setup,
    find_field_size,
    find_length_mm,
    find_mm_per_unit,
    find_numbers,
    parse_angle_deg,
    parse_axis,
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

_POINTS = re.compile(r'(?m)^[ \t"]*points *\[([cm]m)\]')
_NOT_A_ROW = re.compile(r'(?m)^[ \t;,"]*(?:[^-+\d\s;,."]|\d+[-/.]\w+[-/.]\d+ +\d+:)')
_ORPHAN_ROWS = re.compile(r"(?m)(?:^[ \t]*[-+]?\d[-+\d \t;,.]*\n){3}")
_COORDINATES = ("crossline", "inline", "depth")
_MAX_REFERENCE_DRIFT = 0.01
# Larger values are uninitialised memory, such as 68 cm.
_MAX_DETECTOR_RADIUS_MM = 10
_DATE_LINE = re.compile(r"(?m)^[ \t]*(\d+[-/.]\w+[-/.]\d+ +\d+:[\d:]+(?: [AP]M)?)")
_DOSE_TITLE = r"(?:normali[sz]ed|current) field|relative \w+|\w+"
# A key ends at a colon or a separator. Version 6 has no colon after some keys, and a tab may
# have become spaces. Brackets hold the unit, and may hold commas.
_KEY_AND_VALUE = re.compile(
    r"\s*(?P<key>(?:ssd, *sad|sad, *ssd|radiation device|energy|gantry(?: angle)?"
    r"|collimator(?: angle| rotation)?)(?=[\s:;,])|[^:\t;,(\[]+)"
    r"(?P<brackets>(?: *(?:\([^)]*\)|\[[^\]]*\]))*)[\s:;,]*(?P<value>.*)",
    re.IGNORECASE,
)


def read_source(source: Source) -> Iterator[RawCurve | SkippedCurve]:
    start = 0
    for points in _POINTS.finditer(source.lower_text):
        data_start = source.find_first_row(points.end())
        next_text = _NOT_A_ROW.search(source.text, data_start)
        end = next_text.start() if next_text else len(source.text)
        title_text = source.lower_text[points.end() : data_start]
        separator = next((mark for mark in "\t;," if mark in title_text), "\t")
        titles = _split_titles(title_text, separator)
        if not {*_COORDINATES} < {*titles}:
            line_number = source.get_line_number(points.end())
            raise source.create_truncation_error(f"line {line_number} lacks the column titles")
        if orphan := _ORPHAN_ROWS.search(source.text, start, points.start()):
            line_number = source.get_line_number(orphan.start())
            raise source.create_error("These points have no line Points [mm] above.", line_number)
        header = _parse_header(source.text[start : points.start()], separator)
        rows = source.parse_rows(data_start, end, range(len(titles)), separators=separator)
        source.check_count(len(rows), header.parse_number("number of points"), "points")
        dose, warning = _select_dose(
            dict(zip(titles, rows.T, strict=True)), source.settings.use_ratio
        )
        points_mm = rows[:, [*map(titles.index, _COORDINATES)]] * (find_mm_per_unit(points[1]) or 1)
        metadata = _parse_metadata(header)
        has_jaws = "collimator_offset_mm" in metadata
        curve = build_curve_from_points(points_mm, dose, metadata, has_ambiguous_sides=not has_jaws)
        yield replace(curve, warning=warning) if isinstance(curve, RawCurve) else curve
        start = end
    if not start or re.search(r"rad\w* device|measurement time|clinic:", source.lower_text[start:]):
        raise source.create_truncation_error("a scan's header is followed by no points")
    if source.find_first_row(start) < len(source.text):
        raise source.create_error("A row of points is damaged.", source.get_line_number(start))


def _select_dose(columns: dict[str, Floats], use_ratio: bool | None) -> tuple[Floats, str]:
    """Return the dose among `columns`, by title, and a warning or an empty string."""
    # A signal that was not recorded is all zero. The order of the columns has no effect.
    titles = sorted((title for title in columns if title not in _COORDINATES), key=_rank_signal)
    dose = next((columns[title] for title in titles if columns[title].any()), columns[titles[0]])
    ratio = columns.get("ratio")
    if ratio is None or not ratio.any():
        return (
            dose,
            "It has no column Ratio with values; use_ratio is ignored." if use_ratio else "",
        )
    if use_ratio:
        return ratio, ""
    if (
        use_ratio is None
        and (drift := _compute_reference_drift(dose, ratio)) > _MAX_REFERENCE_DRIFT
    ):
        return ratio, (
            f"The reference signal drifts by {drift:.1%}, so the column Ratio was read, which is "
            "corrected for it. If the reference detector was at fault, set use_ratio to no."
        )
    return dose, ""


def _rank_signal(title: str) -> int:
    return {"ratio": 1, "current field": 2}.get(title, 0)


def _compute_reference_drift(field: Floats, ratio: Floats) -> float:
    """Return the relative range of the reference signal, averaged over fifths of the scan."""
    # Low doses have too few printed digits.
    is_precise = (field > 0.3 * field.max()) & (ratio > 0) & (field > 0)
    reference = field[is_precise] / ratio[is_precise]
    if reference.size < 10:
        return 0.0
    means = [part.mean() for part in np.array_split(reference, 5)]
    return float(np.ptp(means) / reference.mean())


def _split_titles(text: str, separator: str) -> list[str]:
    if separator not in text:
        return re.findall(_DOSE_TITLE, text)
    titles = (title.strip(' :"') for title in re.split(f"[{separator}\n]", text))
    return [*filter(None, titles)]


def _parse_header(text: str, separator: str) -> Header:
    """Version 6 states units in its keys. They are moved to the values, as in later versions."""
    # Version 7 has its date on a line without a key.
    pairs = [("date", date) for date in _DATE_LINE.findall(text)]
    for line in text.replace('"', "").split("\n"):
        if match := _KEY_AND_VALUE.match(line[:1000]):
            unit = re.search(r"\[([cm]m)", match["brackets"].lower())
            key = re.sub(r", *", ", ", match["key"])
            pairs.append(
                (key, f"{match['value'].replace(separator, ' ')} {unit[1] if unit else ''}")
            )
    return Header(pairs)


def _parse_metadata(header: Header) -> ScanMetadata:
    sides_mm = find_field_size(header.get_text("field size"))
    ssd_mm, sad_mm = _parse_distances_mm(header)
    scan_type = header.get_text("scan type", "curvetype")
    metadata: ScanMetadata = {
        "axis": "diagonal" if parse_axis(scan_type) == "diagonal" else None,
        # The size is inline × crossline.
        "field_mm": sides_mm[::-1] if sides_mm else None,
        "ssd_mm": ssd_mm,
        "sad_mm": sad_mm,
        "collimator_deg": parse_angle_deg(
            header.get_text("collimator angle", "collimator rotation", "collimator")
        ),
        "machine": header.get_text("radiation device", "rad device") or None,
        "date": header.get_text("measurement time", "date") or None,
        **parse_beam_metadata(
            header.get_text("energy", "radiation type and energy"),
            header.get_text("radiation type"),
            f"{header.get_text('measurement comment')} {header.get_text('setup comment')}",
        ),
    }
    if "wedge" in header.values:
        metadata |= parse_wedge_metadata(header.get_text("wedge") or "none")
    detector = header.get_text("field detector", "detector type")
    metadata |= parse_detector_metadata(re.split("(?i) offset", detector)[0])
    radius_mm = find_length_mm(detector.lower().partition("radius")[2])
    if radius_mm and 0 < radius_mm <= _MAX_DETECTOR_RADIUS_MM:
        metadata["detector_radius_mm"] = radius_mm
    jaws = [header.get_text(f"field position {axis}") for axis in ("crossline", "inline")]
    if len(edges := find_numbers(" ".join(jaws))) == 4 and (scale := find_mm_per_unit(jaws[0])):
        metadata |= compute_field_from_jaws(*(edge * scale for edge in edges))
    notes = describe_setup(
        header.get_text("measurement medium", "medium"),
        header.get_text("gantry angle", "gantry"),
        header.get_text("quantity"),
    )
    if (applicator := header.get_text("applicator")).lower() not in ("", "no applicator"):
        notes.append(f"The file states the applicator as {applicator}.")
    return add_notes(metadata, *notes)


def _parse_distances_mm(header: Header) -> tuple[float | None, float | None]:
    """Return the SSD and the source-axis distance, which version 6 pairs in either order."""
    texts = {key: header.get_text(key) for key in ("ssd", "sad")}
    for key in ("ssd, sad", "sad, ssd"):
        *values, unit = header.get_text(key).split() or [""]
        texts |= {
            name: f"{value} {unit}" for name, value in zip(key.split(", "), values, strict=False)
        }
    return find_length_mm(texts["ssd"]) or None, find_length_mm(texts["sad"]) or None
