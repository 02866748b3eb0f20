"""The operation that gives each scan's metrics and checks the set, with no library."""

from dataclasses import dataclass

from dosedesk import __version__
from dosedesk.beam.analysis.beam_labels import label_beams, label_scans_within_beams
from dosedesk.beam.analysis.beam_type import BeamTypeSource
from dosedesk.beam.analysis.curve_metrics import measure_scan
from dosedesk.beam.analysis.findings.baseline import BaselineComparison, compare_with_baseline
from dosedesk.beam.analysis.findings.records import Finding, MeasuredScan
from dosedesk.beam.analysis.findings.set_checks import check_beam_scans
from dosedesk.beam.analysis.metric_definition import BeamType, MetricDescription
from dosedesk.beam.analysis.protocols.registry import DEFAULT_PROTOCOL, PROTOCOLS, ProtocolName
from dosedesk.beam.analysis.trends import Trend, list_trends
from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.matching import find_missing_metadata
from dosedesk.beam.curves.scan import Axis, Scan
from dosedesk.beam.forward_model.curve_lookup import UnusableError
from dosedesk.beam.selection import MAX_SCANS, ScanChoice, trim_scan, validate_choices
from dosedesk.checks import InputError, ValidatedRecord
from dosedesk.operation import Progress, ProgressGenerator, operation
from dosedesk.result import Result

_SCANS_PER_PROGRESS = 50
_MATCHES_PER_SCAN_TIME = 40  # Testing this many baseline scans takes as long as analysing one.


@dataclass(frozen=True)
class AnalyseRequest(ValidatedRecord):
    """Scans, and how to analyse them.

    Attributes
    ----------
    scans
        Of any beams; each beam's scans are checked as one set.
    protocol
        Defines flatness and symmetry.
    beam_type
        Overrides the metadata and the shape of every scan.
    baseline
        An earlier set, such as last year's, to compare with.
    choices
        The scans to omit or trim, as for a fit. Weights above 0 have no effect.
    """

    scans: tuple[Scan, ...]
    protocol: ProtocolName = DEFAULT_PROTOCOL
    beam_type: BeamType | None = None
    baseline: tuple[Scan, ...] = ()
    choices: tuple[ScanChoice, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.scans:
            raise InputError("There are no scans; at least one is needed.", "scans")
        for name, scans in (("scans", self.scans), ("baseline", self.baseline)):
            if len(scans) > MAX_SCANS:
                raise InputError(f"There are {len(scans)} scans; the limit is {MAX_SCANS}.", name)
        validate_choices(self.choices, self.scans)


@dataclass(frozen=True)
class AnalysedScan:
    """One scan's metrics.

    Attributes
    ----------
    scan
        Its index in the request.
    label, distinct_label, file
        Its geometry, that with a number if its beam has repeats of it, and its file.
    beam
        The label of the set that it is checked with.
    axis, field_mm, depth_mm
        From its metadata.
    beam_type, beam_type_source
        The type that decides its metrics, and where that came from.
    metrics
        Every metric of its kind of curve, by name; `None` where there is no value.
    reasons
        The reason for each `None`.
    inapplicable
        The names of the metrics that do not apply to its beam type.
    baseline
        `None` if the request has no baseline.
    """

    scan: int
    label: str
    distinct_label: str
    file: str
    beam: str
    axis: Axis | None
    field_mm: tuple[float, float] | None
    depth_mm: float | None
    beam_type: BeamType
    beam_type_source: BeamTypeSource
    metrics: dict[str, float | None]
    reasons: dict[str, str]
    inapplicable: tuple[str, ...]
    baseline: BaselineComparison | None


@dataclass(frozen=True)
class ScanAnalysis(Result):
    """The metrics of a set of scans, and what is wrong with it.

    Attributes
    ----------
    scans
        The selected scans, in the request's order.
    findings
        In the order of the first scan that each names.
    trends
        The metrics against field size and depth, by beam.
    protocol, protocol_label, definitions
        The protocol applied, and its metrics.
    version
        Of the software.
    warnings
        The scans that could not be analysed or checked.
    """

    scans: tuple[AnalysedScan, ...]
    findings: tuple[Finding, ...]
    trends: tuple[Trend, ...]
    protocol: ProtocolName
    protocol_label: str
    definitions: tuple[MetricDescription, ...]
    version: str
    warnings: tuple[str, ...]


@operation
def analyse_scans(request: AnalyseRequest) -> ProgressGenerator[ScanAnalysis]:
    """Give each scan's metrics by a protocol, and name the scans that break the set's trends.

    Examples
    --------
    >>> round(dosedesk.analyse_scans("tank.mcc").scans[0].metrics["pdd10_percent"], 1)
    65.3
    """
    protocol = PROTOCOLS[request.protocol]
    definitions = (*protocol.list_descriptions(True), *protocol.list_descriptions(False))
    descriptions = {description.name: description for description in definitions}
    choices = {choice.scan: choice for choice in request.choices}
    beams = label_beams(request.scans)
    labels = label_scans_within_beams(request.scans, beams)
    progress_interval = max(
        1, _SCANS_PER_PROGRESS // (1 + len(request.baseline) // _MATCHES_PER_SCAN_TIME)
    )
    members, results, findings, warnings = [], [], [], []
    for index, scan in enumerate(request.scans):
        if index % progress_interval == progress_interval - 1:
            yield Progress(index / len(request.scans), "Analysing")
        if choice := choices.get(index):
            if not (choice.use and choice.weight):
                continue
            try:
                scan = trim_scan(scan, choice)
            except UnusableError as reason:
                warnings.append(f"{scan.full_label} is not analysed. {reason}")
                continue
        metrics = measure_scan(scan, request.protocol, request.beam_type)
        members.append(member := MeasuredScan(index, scan, metrics, beams[index]))
        baseline = None
        if request.baseline:
            baseline, finding = compare_with_baseline(
                member, request.baseline, request.protocol, descriptions
            )
            findings += [finding] if finding else []
        results.append(_describe_scan(member, labels[index], baseline, definitions))

    trends: list[Trend] = []
    for group in group_items(members, lambda member: member.beam).values():
        findings += check_beam_scans(group, descriptions)
        trends += list_trends(group, descriptions)
    return ScanAnalysis(
        scans=tuple(results),
        findings=tuple(sorted(findings, key=lambda finding: finding.scans[0])),
        trends=tuple(trends),
        protocol=request.protocol,
        protocol_label=protocol.label,
        definitions=definitions,
        version=__version__,
        warnings=(*warnings, *_list_unchecked_scans(members, results)),
    )


def _describe_scan(
    member: MeasuredScan,
    distinct_label: str,
    baseline: BaselineComparison | None,
    definitions: tuple[MetricDescription, ...],
) -> AnalysedScan:
    scan, values, reasons = member.scan, member.metrics.values, member.metrics.reasons
    return AnalysedScan(
        scan=member.index,
        label=scan.label,
        distinct_label=distinct_label,
        file=scan.file,
        beam=member.beam,
        axis=scan.axis,
        field_mm=scan.field_mm,
        depth_mm=scan.depth_mm,
        beam_type=member.metrics.beam_type,
        beam_type_source=member.metrics.beam_type_source,
        metrics={
            d.name: values.get(d.name) for d in definitions if d.name in values or d.name in reasons
        },
        reasons=reasons,
        inapplicable=member.metrics.inapplicable,
        baseline=baseline,
    )


def _list_unchecked_scans(members: list[MeasuredScan], results: list[AnalysedScan]) -> list[str]:
    warnings = []
    if incomplete := [member.scan for member in members if member.scan.needs]:
        warnings.append(
            f"{len(incomplete)} of {len(members)} scans are not checked against the set. The first "
            f"is {incomplete[0].full_label}. {find_missing_metadata(incomplete[0])}"
        )
    if count := sum(bool(result.baseline and result.baseline.scan is None) for result in results):
        warnings.append(f"{count} of {len(results)} scans have no baseline scan.")
    return warnings
