"""The metrics of a beam's scans against field size and depth, for plotting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dosedesk.beam.analysis.findings.records import MeasuredScan
from dosedesk.beam.analysis.metric_definition import MetricDescription
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.field_size import format_field_size
from dosedesk.beam.curves.grouping import group_items

_MIN_AXIS_SPAN, _MIN_RATIO_AXIS_SPAN = 3.0, 0.03  # The first is in mm or %.
_DEPTH_DOSE_METRICS = ("pdd10_percent", "pdd20_10", "dmax_mm", "r50_mm")
_DERIVED_LABELS = {
    "width_error_mm": ("Width − nominal", "mm"),
    "mean_penumbra_mm": ("Mean penumbra", "mm"),
}
_PROFILE_METRICS = ("centre_mm", "symmetry_percent", "flatness_percent", "unflatness")


@dataclass(frozen=True)
class TrendSeries:
    """The points of one series, in ascending `x`.

    Attributes
    ----------
    name
        For the legend.
    scans, x, y
        Each point's scan index and coordinates.
    """

    name: str
    scans: tuple[int, ...]
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class Trend:
    """One plot.

    Attributes
    ----------
    beam
        The label of the beam whose scans it shows.
    title, x_label, y_label
        For display; the labels carry their units.
    y_range
        For the axis: wide enough that noise does not look like a trend.
    series
        One for all depth doses, or one per field and direction for profiles.
    """

    beam: str
    title: str
    x_label: str
    y_label: str
    y_range: tuple[float, float]
    series: tuple[TrendSeries, ...]


def list_trends(
    members: Sequence[MeasuredScan], descriptions: dict[str, MetricDescription]
) -> Iterator[Trend]:
    """Yield each trend of one beam that has points at two or more field sizes or depths."""
    complete = [member for member in members if not member.scan.needs]
    depth_doses = [member for member in complete if member.scan.axis == "depth"]
    profiles = group_items(
        (member for member in complete if member.scan.axis != "depth"),
        lambda member: (member.geometry.field_mm, member.geometry.axis),
    )
    has_several_axes = len({axis for _, axis in profiles}) > 1
    profile_groups = {
        f"{format_field_size(field_mm)} {axis * has_several_axes}".rstrip(): profiles[
            field_mm, axis
        ]
        for field_mm, axis in sorted(profiles)
    }
    labels = {
        name: (item.label, item.unit) for name, item in descriptions.items()
    } | _DERIVED_LABELS
    for name in (*_DEPTH_DOSE_METRICS, *_DERIVED_LABELS, *_PROFILE_METRICS):
        (label, unit), is_depth_dose = labels[name], name in _DEPTH_DOSE_METRICS
        groups = {label: depth_doses} if is_depth_dose else profile_groups
        series = [
            item for key, group in groups.items() if (item := _build_series(key, group, name))
        ]
        if len({x for item in series for x in item.x}) > 1:
            yield Trend(
                beam=members[0].beam,
                title=f"{label} against {'field size' if is_depth_dose else 'depth'}",
                x_label="Equivalent square (mm)" if is_depth_dose else "Depth (mm)",
                y_label=f"{label} ({unit})" if unit else label,
                y_range=_compute_axis_range([y for item in series for y in item.y], unit),
                series=tuple(series),
            )


def _compute_axis_range(values: Sequence[float], unit: str) -> tuple[float, float]:
    low, high = min(values), max(values)
    span = max(1.15 * (high - low), _MIN_AXIS_SPAN if unit else _MIN_RATIO_AXIS_SPAN)
    start = (low + high - span) / 2
    start = max(start, -0.03 * span) if low >= 0 and unit == "%" else start
    return start, start + span


def _build_series(name: str, group: Sequence[MeasuredScan], metric: str) -> TrendSeries | None:
    points = sorted(
        (_get_abscissa_mm(member.geometry), member.index, y)
        for member in group
        if (y := _get_metric_value(member, metric)) is not None
    )
    if not points:
        return None
    x, scans, y_values = zip(*points, strict=True)
    return TrendSeries(name, scans, x, y_values)


def _get_abscissa_mm(geometry: CurveGeometry) -> float:
    return geometry.equivalent_square_mm if geometry.depth_mm is None else geometry.depth_mm


def _get_metric_value(member: MeasuredScan, name: str) -> float | None:
    """Return a protocol's metric or one of `_DERIVED_LABELS`; `None` if the scan gives none."""
    values = member.metrics.values
    match name, values:
        case "width_error_mm", {"field_width_mm": width_mm} if member.scan.axis != "diagonal":
            return width_mm - 2 * member.geometry.edge_mm
        case "mean_penumbra_mm", {"penumbra_left_mm": left_mm, "penumbra_right_mm": right_mm}:
            return (left_mm + right_mm) / 2
    return values.get(name)
