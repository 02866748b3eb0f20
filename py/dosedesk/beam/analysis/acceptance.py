"""Regional tolerances and gamma for a set of compared curves, as a matrix of field × depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from dosedesk.beam.analysis.beam_labels import label_beams
from dosedesk.beam.analysis.curve_comparison import CurveComparison
from dosedesk.beam.analysis.region_deviation import RegionResult, assess_regions
from dosedesk.beam.analysis.tolerances import (
    COMPLEXITY_LABELS,
    TOLERANCE_PROTOCOL_LABELS,
    ToleranceProtocol,
    count_complexity,
    get_tolerance_table,
)
from dosedesk.beam.curves.field_size import format_field_size
from dosedesk.beam.curves.scan import Scan, make_distinct_labels
from dosedesk.checks import Quantity, ValidatedRecord
from dosedesk.operation import Progress, ProgressGenerator

type _RowKey = tuple[float, tuple[str, ...], tuple[float, float]]
_CURVES_PER_PROGRESS = 20
_DEPTH_DOSE_KEY = -float("inf")  # Sorts before every profile depth.


@dataclass(frozen=True)
class AcceptanceCriteria(ValidatedRecord):
    """What a curve must meet to pass.

    Attributes
    ----------
    tolerances
        The protocol that gives each region's tolerance.
    min_pass_percent
        The percentage of points that must pass, in each region and for gamma.
    """

    tolerances: ToleranceProtocol = "venselaar"
    min_pass_percent: Annotated[float, Quantity("Required pass rate", "%", 50, 100)] = 95.0


@dataclass(frozen=True)
class CurveAcceptance:
    """One curve against the criteria.

    Attributes
    ----------
    scan, label, file
        The measured scan's index in the request, its distinct label and its file.
    gamma_pass_percent
        `None` if no point lies above the threshold.
    regions
        The result of each region, and of the field width.
    failures
        The labels of the tests that fail; empty if the curve passes.
    """

    scan: int
    label: str
    file: str
    gamma_pass_percent: float | None
    regions: tuple[RegionResult, ...]
    failures: tuple[str, ...]


@dataclass(frozen=True)
class AcceptanceCell:
    """The curves of one field at one depth.

    Attributes
    ----------
    curves
        Indices into `Acceptance.curves`.
    gamma_pass_percent
        The lowest among them.
    failures
        The labels of the tests that any of them fails; empty if all pass.
    """

    curves: tuple[int, ...]
    gamma_pass_percent: float | None
    failures: tuple[str, ...]


@dataclass(frozen=True)
class AcceptanceRow:
    """One field.

    Attributes
    ----------
    label
        Its size, with the metadata that distinguish it from the other rows.
    cells
        One per column; `None` where there is no curve.
    """

    label: str
    cells: tuple[AcceptanceCell | None, ...]


@dataclass(frozen=True)
class Acceptance:
    """The pass/fail matrix of a set of curves.

    Attributes
    ----------
    passed, summary
        Whether there are curves and all pass, and that as a sentence.
    beams
        The labels of the beams tested.
    columns, rows
        The matrix: the depth dose and each profile depth, by field.
    curves
        In the order given.
    criteria
        The protocol, the pass rate and the tolerances applied, as sentences.
    """

    passed: bool
    summary: str
    beams: tuple[str, ...]
    columns: tuple[str, ...]
    rows: tuple[AcceptanceRow, ...]
    curves: tuple[CurveAcceptance, ...]
    criteria: tuple[str, ...]


def assess_acceptance(
    entries: Sequence[tuple[int, Scan, CurveComparison]],
    criteria: AcceptanceCriteria,
    sources: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
) -> ProgressGenerator[Acceptance]:
    """Test each curve by region and by gamma, and arrange the results by field and depth.

    Parameters
    ----------
    entries
        For each curve: the measured scan's index, the scan, and its comparison.
    sources
        For each curve, the name of its simulation, if one scan is compared with several.
    labels
        For each curve. By default, labels that are distinct among the scans of `entries`.
    """
    scans = [scan for _, scan, _ in entries]
    labels = labels or make_distinct_labels(scans)
    curves: list[CurveAcceptance] = []
    for (index, scan, comparison), label in zip(entries, labels, strict=True):
        curves.append(_assess_curve(index, label, scan, comparison, criteria))
        if len(curves) % _CURVES_PER_PROGRESS == 0:
            yield Progress(len(curves) / len(entries), "Testing tolerances")
    columns, rows = _build_matrix(scans, curves, sources or [""] * len(scans))
    pass_count = sum(not curve.failures for curve in curves)
    protocol_label = TOLERANCE_PROTOCOL_LABELS[criteria.tolerances]
    return Acceptance(
        passed=0 < pass_count == len(curves),
        summary=f"{pass_count} of {len(curves)} curves meet {protocol_label} and gamma.",
        beams=tuple(dict.fromkeys(label_beams(scans))),
        columns=columns,
        rows=rows,
        curves=tuple(curves),
        criteria=(
            f"Tolerances of {protocol_label}. A curve passes if at least "
            f"{criteria.min_pass_percent:g}% of its points pass in each region, and for gamma.",
            *_describe_tolerances(scans, curves),
        ),
    )


def _assess_curve(
    index: int, label: str, scan: Scan, comparison: CurveComparison, criteria: AcceptanceCriteria
) -> CurveAcceptance:
    table = get_tolerance_table(criteria.tolerances, count_complexity(scan))
    regions = assess_regions(scan, comparison, table, criteria.min_pass_percent)
    failures = [region.label for region in regions if not region.passed]
    gamma_pass_percent = comparison.summary.pass_percent
    if (gamma_pass_percent or 0) < criteria.min_pass_percent:
        failures.append("Gamma")
    return CurveAcceptance(index, label, scan.file, gamma_pass_percent, regions, tuple(failures))


def _describe_tolerances(scans: Sequence[Scan], curves: Sequence[CurveAcceptance]) -> list[str]:
    applied: dict[int, dict[str, str]] = {}
    for scan, curve in zip(scans, curves, strict=True):
        tolerances = {region.label.lower(): region.tolerance for region in curve.regions}
        applied.setdefault(count_complexity(scan), {}).update(tolerances)
    return [
        f"{COMPLEXITY_LABELS[complexity]}: {'; '.join(map(' '.join, tolerances.items()))}."
        for complexity, tolerances in sorted(applied.items())
    ]


def _build_matrix(
    scans: Sequence[Scan], curves: Sequence[CurveAcceptance], sources: Sequence[str]
) -> tuple[tuple[str, ...], tuple[AcceptanceRow, ...]]:
    qualifiers = [
        _list_field_qualifiers(scan, source) for scan, source in zip(scans, sources, strict=True)
    ]
    is_varied = [len(set(values)) > 1 for values in zip(*qualifiers, strict=True)]
    matrix: dict[_RowKey, tuple[str, dict[float, list[int]]]] = {}
    for index, (scan, values) in enumerate(zip(scans, qualifiers, strict=True)):
        field_mm = scan.field_mm or (0.0, 0.0)
        shown = [value for value, varied in zip(values, is_varied, strict=True) if varied and value]
        label = ", ".join([format_field_size(field_mm), *shown])
        _, cells = matrix.setdefault((scan.energy_mv or 0, values, field_mm), (label, {}))
        depth_mm = _DEPTH_DOSE_KEY if scan.depth_mm is None else round(scan.depth_mm, 1)
        cells.setdefault(depth_mm, []).append(index)
    depths_mm = sorted({depth_mm for _, cells in matrix.values() for depth_mm in cells})
    rows = tuple(
        AcceptanceRow(label, tuple(_build_cell(cells.get(mm, []), curves) for mm in depths_mm))
        for label, cells in (matrix[key] for key in sorted(matrix))
    )
    return tuple("Depth dose" if mm == _DEPTH_DOSE_KEY else f"{mm:g} mm" for mm in depths_mm), rows


def _list_field_qualifiers(scan: Scan, source: str) -> tuple[str, ...]:
    is_offset = any(scan.collimator_offset_mm)
    offset = "offset {:g}, {:g} mm".format(*scan.collimator_offset_mm) if is_offset else ""
    ssd = f"SSD {scan.ssd_mm:g} mm" if scan.ssd_mm else ""
    return scan.energy_label, scan.modifier_label, ssd, offset, source


def _build_cell(indices: list[int], curves: Sequence[CurveAcceptance]) -> AcceptanceCell | None:
    if not indices:
        return None
    percents = [curves[index].gamma_pass_percent for index in indices]
    lowest_percent = min((percent for percent in percents if percent is not None), default=None)
    failures = dict.fromkeys(label for index in indices for label in curves[index].failures)
    return AcceptanceCell(tuple(indices), lowest_percent, tuple(failures))
