"""Finds the scan that breaks a trend with field size or depth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.findings.records import Finding, MeasuredScan, create_finding
from dosedesk.beam.analysis.metric_definition import PHOTON_TYPES, MetricDescription
from dosedesk.beam.curves.grouping import group_items

_MAX_Z_SCORE = 4.0
_TIED_Z_FRACTION = 0.98
# While a metric rises as it should, any smooth trend is accepted, typical of a linac or not.
_RISING_PRIOR_WIDENING = 10.0
_MIN_SLOPE_FRACTION = 0.25
_SCATTER_SCALE_MM = 100.0
_MIN_TREND_FIELD_MM = 25.0  # Smaller fields lack lateral equilibrium, and depend on the detector.
_MAX_WIDTH_ERROR_MM, _MAX_WIDTH_ERROR_FRACTION = 3.0, 0.02
_WIDTH_SD_MM, _WIDTH_SD_FRACTION = 0.25, 0.0015


@dataclass(frozen=True)
class _TrendPrior:
    """A metric is a cubic in x plus noise, with a free constant and normal coefficients."""

    noise_sd: float
    slope: float
    slope_sd: float
    curvature_sd: float
    is_rising: bool = False


# Against x = f / (f + 100 mm), for the equivalent square f. From 4 to 25 MV the slope of PDD(10)
# falls from 25 to about 0, as electron contamination of large fields raises the maximum.
_FIELD_TRENDS = {
    "pdd10_percent": _TrendPrior(
        noise_sd=0.25, slope=19.0, slope_sd=4.0, curvature_sd=8.0, is_rising=True
    ),
    "pdd20_10": _TrendPrior(
        noise_sd=0.0025, slope=0.17, slope_sd=0.04, curvature_sd=0.08, is_rising=True
    ),
    "dmax_mm": _TrendPrior(noise_sd=0.7, slope=-5.0, slope_sd=10.0, curvature_sd=30.0),
    "r50_mm": _TrendPrior(noise_sd=0.35, slope=0.0, slope_sd=1.0, curvature_sd=1.0),
}
_HIGH_ENERGY_PDD10_PERCENT = 72.0
_HIGH_ENERGY_PDD10_TREND = _TrendPrior(noise_sd=0.25, slope=7.0, slope_sd=7.0, curvature_sd=25.0)


def check_field_trends(
    members: Sequence[MeasuredScan], descriptions: dict[str, MetricDescription]
) -> Iterator[Finding]:
    """Check the depth doses of one beam against their trend with field size."""
    curves = [m for m in members if m.scan.axis == "depth" and not m.scan.needs and m.is_centred]
    reported: set[MeasuredScan] = set()
    for name, prior in _FIELD_TRENDS.items():
        group = [m for m in curves if m not in reported and _has_field_trend(m, name)]
        side_mm = np.array([member.geometry.equivalent_square_mm for member in group])
        if len(set(side_mm.tolist())) < 2:
            continue
        values = np.array([member.metrics.values[name] for member in group])
        if name == "pdd10_percent" and np.median(values) > _HIGH_ENERGY_PDD10_PERCENT:
            prior = _HIGH_ENERGY_PDD10_TREND
        description = descriptions[name]
        for indices, expected in _find_outliers(
            side_mm / (side_mm + _SCATTER_SCALE_MM), values, prior
        ):
            suspects = [group[index] for index in indices]
            reported.update(suspects)
            actual = " and ".join(description.format_value(values[index]) for index in indices)
            if len(indices) == 1:
                trend = f"the other field sizes give {description.format_value(expected)}"
            else:
                trend = "that does not fit their field sizes"
            yield create_finding("trend", suspects, f"{description.label} is {actual}; {trend}.")


def check_widths(members: Sequence[MeasuredScan]) -> Iterator[Finding]:
    """Check the profiles of one beam against its divergence, and against their stated fields."""
    profiles = [member for member in members if _has_geometric_width(member)]
    groups = group_items(profiles, lambda m: (m.scan.field_mm, m.scan.axis, m.scan.scan_offset_mm))
    for group in groups.values():
        widths_mm = np.array([member.metrics.values["field_width_mm"] for member in group])
        nominal_mm = np.array([2 * member.geometry.edge_mm for member in group])
        depths_m = np.array([member.scan.depth_mm for member in group]) / 1000
        has_ssd = group[0].scan.ssd_mm is not None
        # Each is tested against its stated field first, which also settles which of two is wrong.
        limits_mm = np.maximum(_MAX_WIDTH_ERROR_MM, _MAX_WIDTH_ERROR_FRACTION * nominal_mm)
        is_wrong = abs(widths_mm - nominal_mm) > limits_mm + (0 if has_ssd else 0.2 * nominal_mm)
        wrong = [group[index] for index in np.flatnonzero(is_wrong)]
        if len(wrong) == len(group) > 1:
            yield _report_width(wrong, widths_mm[0], nominal_mm[0])
            continue
        for index in np.flatnonzero(is_wrong):
            yield _report_width([group[index]], widths_mm[index], nominal_mm[index])
        kept = np.flatnonzero(~is_wrong)
        if len(set(depths_m[kept].tolist())) < 2:
            continue
        noise_sd = _WIDTH_SD_FRACTION + _WIDTH_SD_MM / float(widths_mm.mean())
        prior = _TrendPrior(noise_sd, 0.0, 0.02 if has_ssd else 0.15, 0.05)
        log_ratios = np.log(widths_mm / nominal_mm)
        for indices, expected in _find_outliers(depths_m[kept], log_ratios[kept], prior):
            first = kept[indices[0]]
            yield create_finding(
                "trend",
                [group[kept[index]] for index in indices],
                f"the width is {widths_mm[first]:.1f} mm; the beam's divergence from the other "
                f"depths gives {nominal_mm[first] * math.exp(expected):.1f} mm.",
            )


def _has_field_trend(member: MeasuredScan, name: str) -> bool:
    values, side_mm = member.metrics.values, member.geometry.equivalent_square_mm
    if name not in values or member.scan.blocked:
        return False
    if member.metrics.beam_type in PHOTON_TYPES:
        return side_mm >= _MIN_TREND_FIELD_MM
    # An electron field keeps its range while it is wider than about twice R50.
    return name == "r50_mm" and side_mm >= 2 * values[name]


def _has_geometric_width(member: MeasuredScan) -> bool:
    """Electron cut-outs, blocks and the corners of diagonals leave the stated field."""
    scan = member.scan
    return (
        "field_width_mm" in member.metrics.values
        and member.metrics.beam_type in PHOTON_TYPES
        and not (scan.needs or scan.blocked or scan.axis == "diagonal")
    )


def _report_width(members: list[MeasuredScan], width_mm: float, nominal_mm: float) -> Finding:
    subject = "the width" if len(members) == 1 else "the width of the first"
    return create_finding(
        "width",
        members,
        f"{subject} is {width_mm:.1f} mm; the stated field size, SSD and depth give "
        f"{nominal_mm:.1f} mm.",
    )


def _find_outliers(
    x: Floats, values: Floats, prior: _TrendPrior
) -> Iterator[tuple[list[int], float]]:
    """Yield the indices of each outlier, worst first, and the value that the others predict.

    Each point is tested against a Bayesian cubic through all the others. Points that are equally
    suspect, as two always are, come together.
    """
    offset = x - x.mean()
    basis, deviations = np.vander(offset, 4), values - prior.slope * offset
    kept = np.arange(x.size)
    while kept.size >= 2:
        coefficient_sds = np.array(
            [2 * prior.curvature_sd, prior.curvature_sd, prior.slope_sd, np.inf]
        )
        if prior.is_rising and _is_rising(x[kept], values[kept], prior):
            coefficient_sds *= _RISING_PRIOR_WIDENING
        design, precision = basis[kept], np.diag((prior.noise_sd / coefficient_sds) ** 2)
        projection = np.linalg.solve(design.T @ design + precision, design.T)
        residuals = deviations[kept] - design @ (projection @ deviations[kept])
        leverage = (design * projection.T).sum(axis=1)
        z_scores = abs(residuals) / (prior.noise_sd * np.sqrt(1 - leverage))
        worst = int(z_scores.argmax())
        if z_scores[worst] <= _MAX_Z_SCORE:
            return
        is_suspect = z_scores >= _TIED_Z_FRACTION * z_scores[worst]
        if kept.size > 3:
            is_suspect = np.arange(kept.size) == worst
        first = int(is_suspect.argmax())
        expected = values[kept[first]] - residuals[first] / (1 - leverage[first])
        yield kept[is_suspect].tolist(), float(expected)
        kept = kept[~is_suspect]


def _is_rising(x: Floats, values: Floats, prior: _TrendPrior) -> bool:
    """Test that no value lies below one at a lower `x`, nor stalls where the others rise."""
    order = x.argsort()
    has_slope = np.ptp(values) > 0.5 * prior.slope * np.ptp(x)
    excess = values[order] - _MIN_SLOPE_FRACTION * prior.slope * has_slope * x[order]
    return bool((np.maximum.accumulate(excess) - excess).max() <= 1.5 * prior.noise_sd)
