"""How well a calculated curve agrees with a measured one: gamma, dose difference and metrics."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.curve_metrics import (
    ScanMetrics,
    get_peak_voxel_mm,
    measure_curve,
)
from dosedesk.beam.analysis.gamma import GammaCriteria, compute_gamma
from dosedesk.beam.analysis.metric_definition import BeamType
from dosedesk.beam.analysis.protocols.registry import DEFAULT_PROTOCOL, PROTOCOLS, ProtocolName
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan

MAX_PASSING_RATIO = 1 + 1e-9  # A point exactly at its tolerance passes, despite rounding.


@dataclass(frozen=True)
class MetricComparison:
    """One metric of two curves.

    Attributes
    ----------
    name, label, unit, definition, decimals
        The metric's key, and how to display it.
    measured, calculated
        `None` where the curve cannot give it.
    difference
        Calculated − measured.
    reason
        Why a value is `None`; empty if neither is.
    """

    name: str
    label: str
    unit: str
    definition: str
    measured: float | None
    calculated: float | None
    difference: float | None
    decimals: int
    reason: str


@dataclass(frozen=True)
class GammaSummary:
    """Gamma over the points above the threshold.

    Attributes
    ----------
    points
        Their number. The other fields are `None` if it is 0.
    pass_percent, mean, maximum
        The percentage with a gamma of at most 1, and the mean and largest gamma.
    """

    points: int
    pass_percent: float | None
    mean: float | None
    maximum: float | None

    @staticmethod
    def from_indices(indices: Iterable[Floats]) -> GammaSummary:
        """Pool the gamma indices of any number of curves."""
        gamma = np.concatenate([np.empty(0), *indices])
        gamma = gamma[np.isfinite(gamma)]
        if not gamma.size:
            return GammaSummary(0, None, None, None)
        pass_percent = 100 * float((gamma <= MAX_PASSING_RATIO).mean())
        return GammaSummary(gamma.size, pass_percent, float(gamma.mean()), float(gamma.max()))


@dataclass(frozen=True)
class CurveComparison:
    """Two curves at the measured positions. An array holds NaN (null) where it has no value.

    Attributes
    ----------
    position_mm, measured, calculated, gamma
        One value per point.
    difference_percent
        Calculated − measured, in percent of the measured maximum.
    summary
        Of `gamma`.
    figures
        The metrics that apply to the beam type.
    beam_type
        That of the measurement, which decides the metrics of both curves.
    """

    position_mm: Floats
    measured: Floats
    calculated: Floats
    difference_percent: Floats
    gamma: Floats
    summary: GammaSummary
    figures: tuple[MetricComparison, ...]
    beam_type: BeamType


def compare_curves(
    measured: Polyline,
    calculated: Polyline,
    criteria: GammaCriteria,
    *,
    scan: Scan,
    voxel_mm: float = 0.0,
    as_scanned: Polyline | None = None,
    protocol: ProtocolName = DEFAULT_PROTOCOL,
    is_calculated_ionisation: bool = False,
) -> CurveComparison:
    """Compare two curves that already have the same normalisation and resolution.

    Parameters
    ----------
    scan
        The metadata of both curves.
    voxel_mm
        Their resolution. Coarse voxels give no dmax.
    as_scanned
        The measurement before it was averaged over voxels, which gives the measured dmax.
    is_calculated_ionisation
        `Scan.ionisation` for `calculated`.
    """
    calculated_dose = calculated.interpolate_dose(measured.position_mm)
    gamma = compute_gamma(measured, calculated, criteria)
    measured_metrics = measure_curve(measured, scan, protocol, voxel_mm=voxel_mm)
    beam_type = measured_metrics.beam_type
    if as_scanned and scan.axis == "depth":
        scanned = measure_curve(as_scanned, scan, protocol, beam_type, get_peak_voxel_mm(scan))
        for name in scanned.values.keys() & {"dmax_mm", "r100_mm"}:
            measured_metrics.values[name] = scanned.values[name]
            measured_metrics.reasons.pop(name, None)
    if scan.ionisation != is_calculated_ionisation:
        scan = replace(scan, ionisation=is_calculated_ionisation)
    calculated_metrics = measure_curve(calculated, scan, protocol, beam_type, voxel_mm)
    return CurveComparison(
        position_mm=measured.position_mm,
        measured=measured.dose,
        calculated=calculated_dose,
        difference_percent=100 * (calculated_dose - measured.dose) / measured.dose.max(),
        gamma=gamma,
        summary=GammaSummary.from_indices([gamma]),
        figures=_compare_metrics(measured_metrics, calculated_metrics, scan, protocol),
        beam_type=beam_type,
    )


def _compare_metrics(
    measured: ScanMetrics, calculated: ScanMetrics, scan: Scan, protocol: ProtocolName
) -> tuple[MetricComparison, ...]:
    comparisons, inapplicable = [], measured.inapplicable
    for metric in PROTOCOLS[protocol].list_descriptions(scan.axis == "depth"):
        if metric.name in inapplicable:
            continue
        reason = measured.reasons.get(metric.name) or calculated.reasons.get(metric.name, "")
        first, second = measured.values.get(metric.name), calculated.values.get(metric.name)
        difference = None if first is None or second is None else second - first
        comparisons.append(
            MetricComparison(
                name=metric.name,
                label=metric.label,
                unit=metric.unit,
                definition=metric.definition,
                measured=first,
                calculated=second,
                difference=difference,
                decimals=metric.decimals,
                reason=reason,
            )
        )
    return tuple(comparisons)
