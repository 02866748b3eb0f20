"""The one test of whether a scan is of the same beam and line as a simulated or modelled curve.

Each `find_*_mismatch` returns the reason as a sentence, or `None` for a match. Metadata that either
side does not state match anything.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from dosedesk.beam.curves.curve_geometry import CurveGeometry, get_standard_field_mm
from dosedesk.beam.curves.scan import Axis, Filter, Radiation, Scan, get_energy_unit
from dosedesk.checks import InputError

_ROUNDING_MM = 1e-6
_METADATA_LABELS = {
    "unit": "the unit of its positions",
    "axis": "its direction",
    "field_mm": "its field size",
    "depth_mm": "its depth",
}


@dataclass(frozen=True)
class MatchTolerances:
    """The largest differences that still match. `offset_mm` is from the beam axis."""

    field_mm: float = 1.0
    ssd_mm: float = 5.0
    depth_mm: float = 2.0  # Clinics scan at a dmax of 15 or 16 mm; the built-in models have 14.
    offset_mm: float = 3.0
    energy_fraction: float = 0.008


MODEL_TOLERANCES = MatchTolerances()
# A simulation is compared without rescaling, and may state the energy of its primary electrons.
SIMULATION_TOLERANCES = MatchTolerances(ssd_mm=2.0, depth_mm=1.0, energy_fraction=0.1)


class BeamQuality(Protocol):
    """A scan, or the metadata of a library or model."""

    @property
    def radiation(self) -> Radiation | None: ...
    @property
    def energy_mv(self) -> float | None: ...
    @property
    def filter(self) -> Filter | None: ...


def format_list(items: Iterable[str]) -> str:
    """Join distinct items as `a, b and c`."""
    *rest, last = dict.fromkeys(items)
    return f"{', '.join(rest)} and {last}" if rest else last


def find_missing_metadata(scan: Scan) -> str | None:
    """Name the metadata without which `scan` matches nothing."""
    if not scan.needs:
        return None
    return f"The file does not state {format_list(_METADATA_LABELS[n] for n in scan.needs)}."


def find_quality_mismatch(
    scan: Scan, beam: BeamQuality, tolerances: MatchTolerances, subject: str
) -> str | None:
    """Compare radiation, energy and filter. `subject` names `beam` in the reason."""
    if scan.radiation and beam.radiation and scan.radiation != beam.radiation:
        return f"Its beam is {scan.radiation}; {subject} is for {beam.radiation}s."
    energy_ratio = scan.energy_mv / beam.energy_mv if scan.energy_mv and beam.energy_mv else 1.0
    if abs(energy_ratio - 1) > tolerances.energy_fraction:
        unit = get_energy_unit(scan.radiation or beam.radiation)
        return (
            f"Its energy is {scan.energy_mv:g} {unit}; {subject} is for {beam.energy_mv:g} {unit}."
        )
    if scan.filter and beam.filter and scan.filter != beam.filter:
        return f"Its filter is {scan.filter}; {subject} is for {beam.filter}."
    return None


def find_model_mismatch(
    scan: Scan, beam: BeamQuality, tolerances: MatchTolerances = MODEL_TOLERANCES
) -> str | None:
    """Test that `scan` is a fully described dose in an open, centred field of `beam`."""
    if reason := find_quality_mismatch(scan, beam, tolerances, "the model"):
        return reason
    if scan.wedge or scan.wedge_deg or scan.blocked:
        modifier = "blocked" if scan.blocked else "wedged"
        return f"It is of a {modifier} field; the model is for open fields."
    offset_mm = max(map(abs, _get_offsets_mm(scan)))
    if offset_mm > tolerances.offset_mm:
        return f"It or its field lies {offset_mm:g} mm off the beam axis; the model's are centred."
    return find_missing_metadata(scan)


def is_centred(scan: Scan, tolerances: MatchTolerances = MODEL_TOLERANCES) -> bool:
    """Test that both the line of `scan` and its field are centred on the beam axis."""
    return _is_close(_get_offsets_mm(scan), (0, 0, 0, 0), tolerances.offset_mm)


def has_ssd(scan: Scan, ssd_mm: float, tolerances: MatchTolerances = MODEL_TOLERANCES) -> bool:
    return scan.ssd_mm is None or _is_close([scan.ssd_mm], [ssd_mm], tolerances.ssd_mm)


def has_field(
    scan: Scan, geometry: CurveGeometry, tolerances: MatchTolerances = MODEL_TOLERANCES
) -> bool:
    return _is_close(get_standard_field_mm(scan), geometry.field_mm, tolerances.field_mm)


def has_depth(
    scan: Scan, geometry: CurveGeometry, tolerances: MatchTolerances = MODEL_TOLERANCES
) -> bool:
    return _get_depth_gap_mm(scan, geometry.depth_mm) <= tolerances.depth_mm + _ROUNDING_MM


def has_equivalent_axis(
    scan: Scan, axis: Axis, tolerances: MatchTolerances = MODEL_TOLERANCES
) -> bool:
    """Test for `axis`, or for the perpendicular profile of a square, open, centred field."""
    if {scan.axis, axis} != {"crossplane", "inplane"} or scan.field_mm is None:
        return scan.axis == axis
    return (
        _is_close(scan.field_mm, scan.field_mm[::-1], tolerances.field_mm)
        and _is_close(scan.collimator_offset_mm, (0, 0), tolerances.offset_mm)
        and not (scan.wedge or scan.blocked)
    )


def has_geometry(
    scan: Scan, geometry: CurveGeometry, tolerances: MatchTolerances = MODEL_TOLERANCES
) -> bool:
    """Test field, SSD, depth and centring, but not the direction."""
    return (
        not scan.needs
        and has_field(scan, geometry, tolerances)
        and has_ssd(scan, geometry.ssd_mm, tolerances)
        and has_depth(scan, geometry, tolerances)
        and is_centred(scan, tolerances)
    )


def find_matching_scans(
    scan: Scan,
    candidates: Sequence[Scan],
    tolerances: MatchTolerances = SIMULATION_TOLERANCES,
    noun: str = "simulation",
) -> list[tuple[int, list[str]]]:
    """Find the best match for `scan` in each file of `candidates`.

    Parameters
    ----------
    candidates
        Grouped by `Scan.file`. The same axis ranks first, then the nearest depth, then the
        longest overlap.
    noun
        What a candidate is called in reasons and notes.

    Returns
    -------
    One `(index, notes)` pair per matching file, the best match first. `notes` lists the
    differences that are within `tolerances`.

    Raises
    ------
    InputError
        If `scan` is incomplete or no candidate matches. The message gives the first criterion that
        the closest candidate fails.
    """
    if reason := find_missing_metadata(scan):
        raise InputError(reason)
    best_by_file: dict[str, tuple[bool, float, float, int]] = {}
    closest = (-2, f"There is no {noun}.")
    for index, candidate in enumerate(candidates):
        if mismatch := _find_scan_mismatch(scan, candidate, tolerances, noun):
            closest = max(closest, mismatch, key=lambda entry: entry[0])
            continue
        ends_mm = scan.position_mm[[0, -1]]
        covered_mm = ends_mm.clip(candidate.position_mm[0], candidate.position_mm[-1])
        depth_gap_mm = _get_depth_gap_mm(scan, candidate.depth_mm)
        rank = candidate.axis != scan.axis, depth_gap_mm, covered_mm[0] - covered_mm[1], index
        best_by_file[candidate.file] = min(best_by_file.get(candidate.file, rank), rank)
    if not best_by_file:
        raise InputError(closest[1])
    return [
        (index, _list_differences(scan, candidates[index], noun))
        for *_, index in sorted(best_by_file.values())
    ]


def _find_scan_mismatch(
    scan: Scan, candidate: Scan, tolerances: MatchTolerances, noun: str
) -> tuple[int, str] | None:
    """Return a rank, higher for a closer candidate, and the first criterion that it fails."""
    if reason := find_quality_mismatch(scan, candidate, tolerances, f"the {noun}"):
        return -1, reason
    if reason := find_missing_metadata(candidate):
        return 1, f"{candidate.file}: {reason}"
    if not _is_close(
        get_standard_field_mm(scan), get_standard_field_mm(candidate), tolerances.field_mm
    ):
        return 0, f"No {noun} has its field size."
    assert candidate.axis is not None
    if not has_equivalent_axis(scan, candidate.axis, tolerances):
        return 2, f"No {noun} of its field has a {scan.axis} scan."
    if _get_depth_gap_mm(scan, candidate.depth_mm) > tolerances.depth_mm + _ROUNDING_MM:
        return 3, f"No {noun} of its field lies within {tolerances.depth_mm:g} mm of its depth."
    if not _is_close(_get_offsets_mm(scan), _get_offsets_mm(candidate), tolerances.offset_mm):
        return 4, f"It or its field lies off the beam axis, and its {noun} does not match that."
    if candidate.ssd_mm and not has_ssd(scan, candidate.ssd_mm, tolerances):
        return 5, f"Its SSD is {scan.ssd_mm:g} mm, and its {noun}'s {candidate.ssd_mm:g} mm."
    for name in ("wedge", "wedge_deg"):
        values = getattr(scan, name), getattr(candidate, name)
        if None not in values and values[0] != values[1]:
            return 5, f"Its wedge is not that of its {noun}."
    return None


def _list_differences(scan: Scan, candidate: Scan, noun: str) -> list[str]:
    notes = []
    if candidate.axis != scan.axis:
        notes.append(f"The {noun}'s profile is {candidate.axis}; the field is square.")
    if _get_depth_gap_mm(scan, candidate.depth_mm) > 0.05:
        notes.append(f"The {noun}'s profile lies at {candidate.depth_mm:g} mm.")
    if not _is_close(_get_offsets_mm(scan), _get_offsets_mm(candidate), 1.0):
        notes.append(f"Its offset from the beam axis differs from the {noun}'s by over 1 mm.")
    if scan.ionisation != candidate.ionisation:
        notes.append("One of the two is ionisation and the other dose; neither is converted.")
    if scan.blocked != candidate.blocked:
        notes.append("Only one of the two is marked as a blocked field.")
    if not (scan.ssd_mm and candidate.ssd_mm):
        notes.append("One of the two gives no SSD; both are taken to have the same.")
    return notes


def _get_offsets_mm(scan: Scan) -> tuple[float, ...]:
    return (*scan.scan_offset_mm, *scan.collimator_offset_mm)


def _get_depth_gap_mm(scan: Scan, depth_mm: float | None) -> float:
    return 0.0 if scan.depth_mm is None or depth_mm is None else abs(scan.depth_mm - depth_mm)


def _is_close(first: Sequence[float], second: Sequence[float], tolerance_mm: float) -> bool:
    return all(
        abs(a - b) <= tolerance_mm + _ROUNDING_MM for a, b in zip(first, second, strict=True)
    )
