"""IEC 60976: dose ratios over the flattened area."""

import math

from dosedesk.beam.analysis.metric_definition import MetricUnavailableError
from dosedesk.beam.analysis.profile_shape import ProfileShape
from dosedesk.beam.analysis.protocols.profile_metrics import (
    EDGE_METRICS,
    SLOPE_METRICS,
    define_ratio_metrics,
)

_MIN_SIDE_MM = 48.0  # A 50 mm field, less the tolerance of its jaws.
_AREA = (
    "the flattened area, which ends inside each edge by 10% of the field's side, but by 10 to "
    "30 mm; on a diagonal by twice that. Electron beams are given the same area."
)


def _compute_flattened_half_width_mm(shape: ProfileShape) -> float:
    is_diagonal = shape.scan.axis == "diagonal"
    side_mm = shape.width_mm / math.sqrt(2) if is_diagonal else shape.width_mm
    if side_mm < _MIN_SIDE_MM:
        raise MetricUnavailableError("IEC 60976 has no flattened area in a field under 50 mm.")
    margin_mm = min(max(0.1 * side_mm, 10.0), 30.0)
    return shape.width_mm / 2 - margin_mm * (2 if is_diagonal else 1)


PROFILE_METRICS = (
    *EDGE_METRICS,
    *define_ratio_metrics(_AREA, _compute_flattened_half_width_mm),
    *SLOPE_METRICS,
)
