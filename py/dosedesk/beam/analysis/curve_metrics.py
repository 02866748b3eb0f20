"""The metrics of one curve. Fit, Compare and Analyse all take them from here."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dosedesk.beam.analysis.beam_type import (
    BeamTypeSource,
    classify_depth_dose,
    classify_profile,
    select_beam_type,
)
from dosedesk.beam.analysis.depth_shape import DepthShape
from dosedesk.beam.analysis.metric_definition import (
    BEAM_TYPE_LABELS,
    BeamType,
    Metric,
    MetricUnavailableError,
)
from dosedesk.beam.analysis.profile_shape import ProfileShape
from dosedesk.beam.analysis.protocols.registry import DEFAULT_PROTOCOL, PROTOCOLS, ProtocolName
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan

_NOT_APPLICABLE_REASONS = {
    beam_type: f"It does not apply to {label if label.isupper() else label.lower()} beams."
    for beam_type, label in BEAM_TYPE_LABELS.items()
}


@dataclass(frozen=True)
class ScanMetrics:
    """Each metric of a curve has an entry in either `values` or `reasons`.

    `shape_type` is the beam type that the curve alone shows, if it shows one.
    """

    beam_type: BeamType
    beam_type_source: BeamTypeSource
    shape_type: BeamType | None = None
    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)

    @property
    def inapplicable(self) -> tuple[str, ...]:
        """The names of the metrics that do not apply to `beam_type`."""
        not_applicable = _NOT_APPLICABLE_REASONS[self.beam_type]
        return tuple(name for name, reason in self.reasons.items() if reason == not_applicable)


def measure_scan(
    scan: Scan, protocol: ProtocolName = DEFAULT_PROTOCOL, beam_type: BeamType | None = None
) -> ScanMetrics:
    """Return the metrics of `scan`. A `beam_type` overrides its metadata and its shape."""
    curve = Polyline(scan.position_mm, scan.dose)
    return measure_curve(curve, scan, protocol, beam_type, get_peak_voxel_mm(scan))


def measure_curve(
    curve: Polyline,
    scan: Scan,
    protocol: ProtocolName = DEFAULT_PROTOCOL,
    beam_type: BeamType | None = None,
    voxel_mm: float = 0.0,
) -> ScanMetrics:
    """Return the metrics of `curve`, which has the metadata of `scan`.

    Parameters
    ----------
    beam_type
        By default from the metadata, else from the curve's shape.
    voxel_mm
        The width over which a depth dose is averaged at its maximum.

    Examples
    --------
    >>> import numpy as np
    >>> position_mm = np.arange(-60.0, 61)
    >>> scan = Scan(position_mm, np.clip(55 - abs(position_mm), 0, 10), "crossplane")
    >>> values = measure_scan(scan).values
    >>> values["field_width_mm"], values["penumbra_left_mm"]
    (100.0, 6.0)
    """
    table = PROTOCOLS[protocol]
    if not scan.unit_known or scan.axis is None:
        missing = "its direction" if scan.unit_known else "the unit of its positions"
        names = (metric.name for metric in table.list_descriptions(scan.axis == "depth"))
        reasons = dict.fromkeys(names, f"The file does not state {missing}.")
        return ScanMetrics(*select_beam_type(scan, None, beam_type), reasons=reasons)
    if scan.axis == "depth":
        depth_shape = DepthShape(curve, scan, voxel_mm)
        shape_type = classify_depth_dose(depth_shape)
        return _evaluate_metrics(table.depth_metrics, depth_shape, shape_type, beam_type)
    profile_shape = ProfileShape(curve, scan)
    shape_type = classify_profile(profile_shape)
    return _evaluate_metrics(table.profile_metrics, profile_shape, shape_type, beam_type)


def get_peak_voxel_mm(scan: Scan) -> float:
    """Return the width along `scan` of the voxel with the highest dose; 0 without voxels."""
    if scan.voxel_widths_mm is not None:
        return float(scan.voxel_widths_mm[scan.dose.argmax()])
    return scan.voxel_length_mm


def _evaluate_metrics[Shape: (DepthShape, ProfileShape)](
    metrics: Iterable[Metric[Shape]],
    shape: Shape,
    shape_type: BeamType | None,
    requested: BeamType | None,
) -> ScanMetrics:
    result = ScanMetrics(*select_beam_type(shape.scan, shape_type, requested), shape_type)
    shape.beam_type = result.beam_type
    for metric in metrics:
        name = metric.description.name
        if result.beam_type not in metric.beam_types:
            result.reasons[name] = _NOT_APPLICABLE_REASONS[result.beam_type]
            continue
        try:
            result.values[name] = metric.compute(shape)
        except MetricUnavailableError as error:
            result.reasons[name] = error.args[0]
    return result
