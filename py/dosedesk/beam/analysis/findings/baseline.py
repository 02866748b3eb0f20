"""Compares scans with those of an earlier set."""

from collections.abc import Sequence
from dataclasses import dataclass

from dosedesk.beam.analysis.curve_metrics import measure_scan
from dosedesk.beam.analysis.findings.records import Finding, MeasuredScan, create_finding
from dosedesk.beam.analysis.findings.set_checks import is_beyond_tolerance
from dosedesk.beam.analysis.metric_definition import MetricDescription
from dosedesk.beam.analysis.protocols.registry import ProtocolName
from dosedesk.beam.curves.matching import MatchTolerances, find_matching_scans
from dosedesk.beam.curves.scan import Scan
from dosedesk.checks import InputError

_TOLERANCES = MatchTolerances(ssd_mm=2.0, depth_mm=1.0)


@dataclass(frozen=True)
class BaselineComparison:
    """A scan against the baseline scan of the same beam and geometry.

    Attributes
    ----------
    scan
        The index of the baseline scan; `None` if there is none.
    note
        The baseline scan's label and file, or why there is none.
    metrics
        The baseline's values, for the metrics that both scans give.
    differences
        The scan's value minus the baseline's.
    exceeded
        The names of the metrics whose difference exceeds their tolerance.
    """

    scan: int | None
    note: str
    metrics: dict[str, float]
    differences: dict[str, float]
    exceeded: tuple[str, ...]


def compare_with_baseline(
    member: MeasuredScan,
    baseline: Sequence[Scan],
    protocol: ProtocolName,
    descriptions: dict[str, MetricDescription],
) -> tuple[BaselineComparison, Finding | None]:
    """Compare `member` with its match in `baseline`; a change beyond tolerance is a finding."""
    try:
        (index, _), *_ = find_matching_scans(member.scan, baseline, _TOLERANCES, "baseline scan")
    except InputError as error:
        return BaselineComparison(None, error.message, {}, {}, ()), None
    reference = baseline[index]
    if (reference.axis, reference.blocked) != (member.scan.axis, member.scan.blocked):
        note = "No baseline scan of its field has its direction and block."
        return BaselineComparison(None, note, {}, {}, ()), None
    values = member.metrics.values
    reference_values = measure_scan(reference, protocol, member.metrics.beam_type).values
    shared = {name: value for name, value in reference_values.items() if name in values}
    exceeded = [n for n in shared if is_beyond_tolerance(member, descriptions[n], shared[n])]
    differences = {name: values[name] - value for name, value in shared.items()}
    comparison = BaselineComparison(
        index, reference.full_label, shared, differences, tuple(exceeded)
    )
    changes = [
        f"{descriptions[name].label} is {descriptions[name].format_value(values[name])}, against "
        f"{descriptions[name].format_value(shared[name])} in the baseline"
        for name in exceeded
    ]
    finding = create_finding("baseline", [member], f"{'; '.join(changes)}.") if changes else None
    return comparison, finding
