"""The operation that derives what depends on a whole set of scans, across its files."""

from dataclasses import dataclass

from dosedesk.beam.analysis.beam_labels import label_beams, label_scans_within_beams
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.beam.scan_paths import build_extraction_settings
from dosedesk.checks import ValidatedRecord
from dosedesk.operation import operation
from dosedesk.result import Result


@dataclass(frozen=True)
class DescribeScansRequest(ValidatedRecord):
    """A set of scans.

    Attributes
    ----------
    scans
        From any number of files.
    """

    scans: tuple[Scan, ...]


@dataclass(frozen=True)
class ScanSetDescription(Result):
    """The labels of a set of scans, and the lines that they cover.

    Attributes
    ----------
    labels
        Each scan's geometry, with a number if its beam has repeats of it.
    extraction
        The settings that extract the same lines from a 3-D dose. Their `file` is empty.
    """

    labels: tuple[str, ...]
    extraction: ScanSettings


@operation
def describe_scans(request: DescribeScansRequest) -> ScanSetDescription:
    """Label a set's scans as an analysis does, and list the lines to extract for a comparison.

    Examples
    --------
    >>> scans = dosedesk.read_scans("tank.mcc").scans
    >>> dosedesk.describe_scans(scans * 2).labels[0]
    '100 × 120 mm depth dose, repeat 1'
    """
    scans = request.scans
    labels = label_scans_within_beams(scans, label_beams(scans))
    return ScanSetDescription(tuple(labels), *build_extraction_settings([""], scans))
