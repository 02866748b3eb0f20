"""Checks the stated or assumed geometry of a set of scans against the widths of its profiles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import DEFAULT_SAD_MM, CurveGeometry
from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.scan import Scan

# The edge lies midway between the doses at this distance on either side of it.
_PENUMBRA_HALF_WIDTH_MM = 10.0
_MAX_EDGE_DOSE_RATIO = 0.6
# Absolute and relative tolerances of a width: alone, and against its field's other profiles.
_TOLERANCE, _PEER_TOLERANCE = (3.0, 0.005), (2.0, 0.003)
_MAX_JAW_ERROR_MM = 3.0
_MIN_PEER_COUNT = 3
# The two definitions of the field size must differ by this much for a width to decide.
_MIN_DEFINITION_DIFFERENCE_MM = 2.5


@dataclass(frozen=True)
class WidthCheck:
    """A profile's measured width beside that of its stated geometry."""

    measured_mm: float
    expected_mm: float
    is_consistent: bool


def measure_width_mm(scan: Scan) -> float | None:
    """Return the distance between a profile's edges, flattened or not; `None` without both."""
    if scan.axis not in ("crossplane", "inplane"):
        return None
    left_mm = _find_edge_mm(-scan.position_mm[::-1], scan.dose[::-1])
    right_mm = _find_edge_mm(scan.position_mm, scan.dose)
    return None if left_mm is None or right_mm is None else left_mm + right_mm


def resolve_field_definitions(
    scans: Mapping[int, Scan],
    geometries: Mapping[int, CurveGeometry],
    widths_mm: Mapping[int, float],
) -> tuple[dict[int, CurveGeometry], set[int]]:
    """Convert field sizes that the widths show to be defined at the surface.

    The profiles of a scan's own file at its SSD decide; without any, all profiles at that SSD do.

    Returns
    -------
    The geometries with field sizes at the isocentre, and the keys that no profile decides.
    """
    votes: dict[tuple[int, str | None], list[bool]] = {}
    for key, width_mm in widths_mm.items():
        geometry = geometries[key]
        isocentre_mm, surface_mm = 2 * geometry.edge_mm, 2 * define_at_surface(geometry).edge_mm
        if abs(surface_mm - isocentre_mm) >= _MIN_DEFINITION_DIFFERENCE_MM:
            is_surface = abs(width_mm - surface_mm) < abs(width_mm - isocentre_mm)
            for file in (scans[key].file, None):
                votes.setdefault((round(geometry.ssd_mm), file), []).append(is_surface)
    resolved, undecided = dict(geometries), set()
    for key, geometry in geometries.items():
        ssd_mm = round(geometry.ssd_mm)
        own_votes = votes.get((ssd_mm, scans[key].file), [])
        # A single profile that outvotes the rest of the set is more probably mislabelled.
        deciding = own_votes if len(own_votes) > 1 else votes.get((ssd_mm, None), [])
        if not deciding and ssd_mm != DEFAULT_SAD_MM:
            undecided.add(key)
        elif scans[key].ssd_mm and 2 * sum(deciding) > len(deciding):
            resolved[key] = define_at_surface(geometry)
    return resolved, undecided


def define_at_surface(geometry: CurveGeometry) -> CurveGeometry:
    """Return the geometry that `geometry` means if its field size is that at the surface."""
    scale = DEFAULT_SAD_MM / geometry.ssd_mm
    return replace(geometry, field_mm=(geometry.field_mm[0] * scale, geometry.field_mm[1] * scale))


def check_widths(
    geometries: Mapping[int, CurveGeometry], widths_mm: Mapping[int, float]
) -> dict[int, WidthCheck]:
    """Compare each width with its geometry, allowing for a jaw error that its field shares."""
    errors_mm = {key: width_mm - 2 * geometries[key].edge_mm for key, width_mm in widths_mm.items()}
    peers = group_items(widths_mm, lambda key: (geometries[key].field_mm, geometries[key].axis))
    checks = {}
    for key, width_mm in widths_mm.items():
        peers_mm = [
            errors_mm[peer] for peer in peers[geometries[key].field_mm, geometries[key].axis]
        ]
        has_peers = len(peers_mm) >= _MIN_PEER_COUNT
        absolute_mm, relative = _PEER_TOLERANCE if has_peers else _TOLERANCE
        jaw_error_mm = has_peers * min(max(median(peers_mm), -_MAX_JAW_ERROR_MM), _MAX_JAW_ERROR_MM)
        deviation_mm = min(abs(errors_mm[key]), abs(errors_mm[key] - jaw_error_mm))
        is_consistent = deviation_mm <= absolute_mm + relative * width_mm
        checks[key] = WidthCheck(width_mm, width_mm - errors_mm[key], is_consistent)
    return checks


def _find_edge_mm(position_mm: Floats, dose: Floats) -> float | None:
    """Return the position of the last edge, by iterating on the level that defines it."""
    level, edge_mm = 0.4 * float(dose.max()), 0.0
    for _ in range(3):
        index = int(np.flatnonzero(dose >= level)[-1])
        if index == dose.size - 1:
            return None
        fraction = (dose[index] - level) / (dose[index] - dose[index + 1])
        edge_mm = float(
            position_mm[index] + fraction * (position_mm[index + 1] - position_mm[index])
        )
        around_mm = edge_mm + np.array([-1, 1]) * _PENUMBRA_HALF_WIDTH_MM
        inside, outside = np.interp(around_mm, position_mm, dose)
        level = float(inside + outside) / 2
    is_complete = position_mm[-1] >= edge_mm + _PENUMBRA_HALF_WIDTH_MM / 2
    return (
        edge_mm if is_complete and edge_mm > 0 and outside < _MAX_EDGE_DOSE_RATIO * inside else None
    )
