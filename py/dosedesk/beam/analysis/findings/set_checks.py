"""Runs every check on a set of scans."""

from collections.abc import Iterator, Sequence
from statistics import median

from dosedesk.beam.analysis.findings.records import Finding, MeasuredScan, create_finding
from dosedesk.beam.analysis.findings.scan_checks import check_scan
from dosedesk.beam.analysis.findings.trend_checks import check_field_trends, check_widths
from dosedesk.beam.analysis.metric_definition import MetricDescription
from dosedesk.beam.curves.grouping import group_items

# In a narrower field, flatness and symmetry mostly measure the detector's blur.
_MIN_PLATEAU_WIDTH_MM = 45.0
_PLATEAU_METRICS = ("flatness_percent", "symmetry_percent", "unflatness")


def check_beam_scans(
    members: Sequence[MeasuredScan], descriptions: dict[str, MetricDescription]
) -> list[Finding]:
    """Return the findings on the scans of one beam.

    A scan that one check has named is kept out of the comparison of repeats, so that it does not
    implicate its repeat.
    """
    findings = [finding for member in members for finding in check_scan(member)]
    findings += [*check_field_trends(members, descriptions), *check_widths(members)]
    findings += _check_inferred_types(members)
    named = {index for finding in findings for index in finding.scans}
    findings += _check_copies(members, named)
    repeats = group_items(
        (member for member in members if member.index not in named and not member.scan.needs),
        lambda m: (m.scan.label, m.scan.collimator_offset_mm, m.scan.scan_offset_mm),
    )
    for group in repeats.values():
        if len(group) > 1 and not group[0].scan.blocked:
            findings += _check_repeats(group, descriptions)
    return findings


def is_beyond_tolerance(
    member: MeasuredScan, description: MetricDescription, reference: float
) -> bool:
    """Test whether a metric of `member` differs from `reference` by more than its tolerance."""
    values = member.metrics.values
    if description.name in _PLATEAU_METRICS and values["field_width_mm"] < _MIN_PLATEAU_WIDTH_MM:
        return False
    tolerance = description.tolerance
    return tolerance is not None and abs(values[description.name] - reference) > tolerance


def _check_repeats(
    group: list[MeasuredScan], descriptions: dict[str, MetricDescription]
) -> Iterator[Finding]:
    for name, description in descriptions.items():
        repeats = [member for member in group if name in member.metrics.values]
        if description.tolerance is None or len(repeats) < 2:
            continue
        values = [member.metrics.values[name] for member in repeats]
        if len(repeats) == 2:
            if is_beyond_tolerance(repeats[0], description, values[1]):
                actual = " and ".join(map(description.format_value, values))
                text = f"these repeats disagree; {description.label} is {actual}."
                yield create_finding("repeat", repeats, text)
                return
            continue
        reference = median(values)
        for member, value in zip(repeats, values, strict=True):
            if is_beyond_tolerance(member, description, reference):
                group = [other for other in group if other is not member]
                actual, expected = map(description.format_value, (value, reference))
                text = f"{description.label} is {actual}; its repeats give {expected}."
                yield create_finding("repeat", [member], text)


def _check_copies(members: Sequence[MeasuredScan], named: set[int]) -> Iterator[Finding]:
    """Name scans that hold one curve under different fields or depths, unless one is named."""
    complete = (member for member in members if not member.scan.needs)
    groups = group_items(complete, lambda m: (m.scan.dose.tobytes(), m.scan.position_mm.tobytes()))
    for group in groups.values():
        geometries = {(*sorted(m.scan.field_mm or ()), m.scan.depth_mm) for m in group}
        if len(geometries) > 1 and named.isdisjoint(member.index for member in group):
            yield create_finding(
                "copy", group, "they hold the same curve, but state different fields or depths."
            )


def _check_inferred_types(members: Sequence[MeasuredScan]) -> Iterator[Finding]:
    """Name a profile whose shape alone makes it FFF or wedged, among mostly flattened ones."""
    flattened_count = sum(member.metrics.shape_type == "flattened" for member in members)
    inferred = [
        member
        for member in members
        if member.metrics.beam_type_source == "shape"
        and member.metrics.beam_type in ("FFF", "wedged")
    ]
    for member in inferred if flattened_count > len(inferred) else ():
        shape = "FFF" if member.metrics.beam_type == "FFF" else "tilted or wedged"
        text = f"its shape is {shape}, while most profiles of this beam are flattened."
        yield create_finding("beam-type", [member], text)
