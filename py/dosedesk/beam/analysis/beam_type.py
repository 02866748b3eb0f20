"""The type of a scan's beam, from its metadata or from the shape of its curve."""

import math
from typing import Literal

from dosedesk.beam.analysis.depth_shape import DepthShape
from dosedesk.beam.analysis.metric_definition import (
    PARTICLE_TYPES,
    BeamType,
    MetricUnavailableError,
)
from dosedesk.beam.analysis.profile_shape import ProfileShape, compute_nominal_centre_mm
from dosedesk.beam.curves.scan import Scan

# `default` is a flattened beam that neither the metadata nor the shape confirms.
type BeamTypeSource = Literal["user", "metadata", "shape", "default"]

# R80 / R50 is under 0.52 for photons of any energy, and 0.7 to 0.9 for electrons.
_MIN_ELECTRON_RANGE_RATIO, _MIN_PROTON_RANGE_RATIO = 0.62, 0.96
# Of the logarithm of dose: a 10° wedge at 6 MV. A steering error gives far less.
_MIN_WEDGE_GRADIENT_PER_MM = 0.0009
_MIN_WEDGE_LOG_RATIO = 0.03
_PENUMBRA_MARGIN_MM = 20.0
_MIN_CONE_RADIUS_MM = 20.0
# The fall from the axis that scatter alone gives a flattened beam at 300 mm depth, with a margin.
_MAX_FLATTENED_FALL, _MAX_FLATTENED_FALL_PER_MM = 0.035, 0.0006


def select_beam_type(
    scan: Scan, shape_type: BeamType | None, requested: BeamType | None
) -> tuple[BeamType, BeamTypeSource]:
    """Return the `requested` type, else the metadata's, else `shape_type` where they allow it."""
    if requested:
        return requested, "user"
    if scan.radiation == "electron" or scan.radiation == "proton":
        return scan.radiation, "metadata"
    if scan.wedge or scan.wedge_deg:
        return "wedged", "metadata"
    if shape_type == "wedged" and scan.wedge is None:
        return "wedged", "shape"
    if scan.filter:
        return "FFF" if scan.filter == "FFF" else "flattened", "metadata"
    if (
        not shape_type
        or shape_type == "wedged"
        or (shape_type in PARTICLE_TYPES and scan.radiation)
    ):
        return "flattened", "default"
    return shape_type, "shape"


def classify_depth_dose(shape: DepthShape) -> BeamType | None:
    """Return the particle that a steep fall-off shows. Photon beam types look alike in depth."""
    try:
        r80_mm, r50_mm = shape.find_range_mm(0.8), shape.find_range_mm(0.5)
    except MetricUnavailableError:
        return None
    if r80_mm > _MIN_PROTON_RANGE_RATIO * r50_mm:
        return "proton"
    return "electron" if r80_mm > _MIN_ELECTRON_RANGE_RATIO * r50_mm else None


def classify_profile(shape: ProfileShape) -> BeamType | None:
    """Return the photon beam type that a profile shows, or `None` if it is too narrow or short."""
    left, right = (finder.steepest_sample for finder in shape.finders.values())
    if left and right:
        centre_mm = (left.position_mm + right.position_mm) / 2
    else:
        centre_mm = compute_nominal_centre_mm(shape.scan)
    edge = left or right
    if edge is None:
        return None
    half_width_mm = abs(edge.position_mm - centre_mm)
    if left and right and half_width_mm >= 15 and _is_wedged(shape, centre_mm, half_width_mm):
        return "wedged"
    radius_mm = min(0.6 * half_width_mm, half_width_mm - _PENUMBRA_MARGIN_MM)
    doses = [shape.get_dose(centre_mm + offset_mm) for offset_mm in (-radius_mm, radius_mm)]
    doses = [dose for dose in doses if dose > 0]
    central_dose = shape.get_dose(centre_mm)
    if radius_mm < _MIN_CONE_RADIUS_MM or not doses or not central_dose > 0:
        return None
    fall = 1 - max(doses) / central_dose
    is_cone = fall > _MAX_FLATTENED_FALL + _MAX_FLATTENED_FALL_PER_MM * radius_mm
    return "FFF" if is_cone else "flattened"


def _is_wedged(shape: ProfileShape, centre_mm: float, half_width_mm: float) -> bool:
    """Test for a slope of one sign at two distances from the centre, which a dip does not give."""
    signs = set()
    for radius_mm in (0.35 * half_width_mm, 0.55 * half_width_mm):
        left, right = shape.get_dose(centre_mm - radius_mm), shape.get_dose(centre_mm + radius_mm)
        if not (left > 0 and right > 0):
            return False
        log_ratio = math.log(left / right)
        if abs(log_ratio) < max(_MIN_WEDGE_LOG_RATIO, _MIN_WEDGE_GRADIENT_PER_MM * 2 * radius_mm):
            return False
        signs.add(log_ratio > 0)
    return len(signs) == 1
