"""The input and output of the checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dosedesk.beam.analysis.curve_metrics import ScanMetrics
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.scan import Scan

type FindingKind = Literal[
    "trend",
    "width",
    "centre",
    "symmetry",
    "beam-type",
    "discontinuity",
    "copy",
    "repeat",
    "baseline",
]


@dataclass(frozen=True)
class Finding:
    """Something to check before the scans are used.

    Attributes
    ----------
    kind
        The check that raised it.
    scans
        The indices of the suspect scans; several if the data do not single one out.
    message
        Names those scans with their files, the value found and the value expected.
    """

    kind: FindingKind
    scans: tuple[int, ...]
    message: str


@dataclass(frozen=True, eq=False)
class MeasuredScan:
    """A scan with its metrics. `index` is in the request; `beam` labels the beam that it is of."""

    index: int
    scan: Scan
    metrics: ScanMetrics
    beam: str

    @cached_property
    def geometry(self) -> CurveGeometry:
        """Defined only if `scan.needs` is empty."""
        return CurveGeometry.from_scan(self.scan)

    @property
    def is_centred(self) -> bool:
        return not (any(self.scan.collimator_offset_mm) or any(self.scan.scan_offset_mm))


def create_finding(kind: FindingKind, members: Sequence[MeasuredScan], text: str) -> Finding:
    """Return a finding whose message names up to three of `members`, and continues with `text`."""
    names = [member.scan.full_label for member in members[:3]]
    if omitted_count := len(members) - len(names):
        names.append(f"{omitted_count} more")
    indices = tuple(member.index for member in members)
    return Finding(kind, indices, f"{' and '.join(names)}: {text}")
