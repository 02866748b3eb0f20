"""Which scans any method may fit: those of the model's beam, once each, and correctly labelled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.duplicates import find_duplicates
from dosedesk.beam.curves.matching import (
    MODEL_TOLERANCES,
    find_model_mismatch,
    find_quality_mismatch,
)
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.curves.width_check import (
    WidthCheck,
    check_widths,
    measure_width_mm,
    resolve_field_definitions,
)
from dosedesk.beam.fit_result import Verdict
from dosedesk.beam.forward_model.curve_lookup import UnusableError
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.selection import MAX_FITTED_SCANS, FitRequest, ScanUse, trim_scan
from dosedesk.operation import Progress, ProgressGenerator

_MIN_POINT_COUNT = 4
_STAGE = "Matching the scans"


@dataclass(frozen=True)
class ScreenedScans:
    """The scans that a method may use. Every key is an index into `FitRequest.scans`.

    Attributes
    ----------
    scans, geometries
        The trimmed scans, and their geometries with any unstated SSD assumed.
    reasons
        Why each other scan is not used.
    widths
        For each profile with both edges, used or not.
    mislabelled
        The scans that were excluded because they contradict their own metadata or the other scans.
    has_other_beams
        Whether any selected scan is stated, or by its depth dose seen, to be of another beam.
    model_ssds_mm
        The SSDs at which the model was simulated.
    """

    scans: dict[int, Scan]
    geometries: dict[int, CurveGeometry]
    reasons: dict[int, str]
    widths: dict[int, WidthCheck]
    mislabelled: tuple[int, ...]
    has_other_beams: bool
    model_ssds_mm: tuple[float, ...]

    def list_uses(self, request: FitRequest) -> list[ScanUse]:
        """Return each scan of `request` as used, or as unused with the reason."""
        return [
            ScanUse(index, scan.label, scan.file, index in self.scans, self.reasons.get(index, ""))
            for index, scan in enumerate(request.scans)
        ]

    def exclude_scans(
        self, reasons: Mapping[int, str], is_mislabelled: bool = False
    ) -> ScreenedScans:
        """Return a copy without the scans that `reasons` lists."""
        return replace(
            self,
            scans={index: scan for index, scan in self.scans.items() if index not in reasons},
            reasons={**self.reasons, **reasons},
            mislabelled=(*self.mislabelled, *(reasons if is_mislabelled else ())),
            has_other_beams=self.has_other_beams
            or (is_mislabelled and any(self.scans[index].axis == "depth" for index in reasons)),
        )


@dataclass(frozen=True)
class ScanFindings:
    """What a likelihood fit found in each scan, by its index in `FitRequest.scans`.

    Attributes
    ----------
    excluded, disagreeing
        A sentence for each outlier that was excluded, and for each that is still used.
    offsets
        Each electrometer offset, as a fraction of the scan's maximum.
    verdict, summary
        Of the fit, before any assumed metadata is checked.
    """

    excluded: dict[int, str] = field(default_factory=dict)
    disagreeing: dict[int, str] = field(default_factory=dict)
    offsets: dict[int, float] = field(default_factory=dict)
    verdict: Verdict = "good"
    summary: str = ""


def screen_scans(
    request: FitRequest,
    about: LibraryMetadata,
    ssds_mm: Sequence[float],
    check_geometry: Callable[[int, Scan, CurveGeometry, bool], None],
) -> ProgressGenerator[ScreenedScans]:
    """Apply the checks that need no fit.

    Parameters
    ----------
    about, ssds_mm
        The model's beam and its distinct SSDs. A single SSD is assumed for scans that state none.
    check_geometry
        Receives a scan's index, the scan, its geometry, and whether a profile confirms where its
        field size is defined. Raises `UnusableError` if the model has no curve for it.
    """
    scans, geometries, reasons, has_other_beams = {}, {}, {}, False
    for index, choice in enumerate(request.get_choices()):
        yield Progress(0.0, _STAGE)
        try:
            scan = trim_scan(request.scans[index], choice)
            has_other_beams |= bool(find_quality_mismatch(scan, about, MODEL_TOLERANCES, ""))
            geometries[index], scans[index] = _get_geometry(scan, about, ssds_mm), scan
        except UnusableError as error:
            reasons[index] = str(error)
    for index, original in find_duplicates(scans, MAX_FITTED_SCANS).items():
        reasons[index] = f"It is a duplicate of the {scans[original].full_label}, and counts once."
    scans = {index: scan for index, scan in scans.items() if index not in reasons}
    geometries = {index: geometries[index] for index in scans}

    widths_mm = {index: mm for index, scan in scans.items() if (mm := measure_width_mm(scan))}
    undefined: set[int] = set()
    if about.radiation == "photon":
        geometries, undefined = resolve_field_definitions(scans, geometries, widths_mm)
    for index, scan in scans.items():
        yield Progress(index / len(request.scans), _STAGE)
        try:
            check_geometry(index, scan, geometries[index], index not in undefined)
        except UnusableError as error:
            reasons[index] = str(error)
    widths = check_widths(geometries, {i: mm for i, mm in widths_mm.items() if i not in reasons})
    screened = ScreenedScans(
        scans, geometries, {}, widths, (), has_other_beams, tuple(ssds_mm)
    ).exclude_scans(reasons)
    # An applicator, not the jaws, sets the width of an electron field.
    mismatches = {
        index: describe_width_mismatch(scans[index], geometries[index], check)
        for index, check in widths.items()
        if not check.is_consistent and about.radiation == "photon"
    }
    # If many widths are wrong, the remaining scans are no reference, and the fit is rejected.
    is_minority = len(mismatches) <= max(len(widths) // 3, min(len(widths) - 1, 1))
    return screened.exclude_scans(mismatches, is_mislabelled=True) if is_minority else screened


def describe_width_mismatch(scan: Scan, geometry: CurveGeometry, check: WidthCheck) -> str:
    """Return the two widths, and the depth or SSD that would reconcile them."""
    depth_mm = geometry.depth_mm or 0.0
    change_mm = (geometry.ssd_mm + depth_mm) * (check.measured_mm / check.expected_mm - 1)
    candidates = (
        ("a depth", depth_mm + change_mm, 0, 400),
        ("an SSD", geometry.ssd_mm + change_mm, 600, 1500),
    )
    causes = [
        f"{name} of about {mm:.0f} mm" for name, mm, low, high in candidates if low < mm < high
    ]
    advice = f"That would fit {' or '.join(causes)}." if causes else "Check its field size."
    assumption = "" if scan.ssd_mm else f" at the assumed SSD of {geometry.ssd_mm:g} mm"
    return (
        f"Its width is {check.measured_mm:.1f} mm, but its field size and depth give "
        f"{check.expected_mm:.1f} mm{assumption}. {advice}"
    )


def _get_geometry(scan: Scan, about: LibraryMetadata, ssds_mm: Sequence[float]) -> CurveGeometry:
    """Return the geometry of an open, centred scan of the beam, or raise `UnusableError`."""
    if reason := find_model_mismatch(scan, about):
        raise UnusableError(reason)
    if scan.ionisation and about.radiation == "electron" and scan.axis == "depth":
        raise UnusableError("It is an ionisation curve; the model is of dose.")
    if scan.dose.size < _MIN_POINT_COUNT:
        raise UnusableError(f"It has {scan.dose.size} points; a fit needs {_MIN_POINT_COUNT}.")
    if scan.ssd_mm is None and len(ssds_mm) > 1:
        raise UnusableError("The file does not state its SSD, and the library has several.")
    return replace(CurveGeometry.from_scan(scan), ssd_mm=scan.ssd_mm or ssds_mm[0])
