"""The request of a fit, and the status of each of its scans."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np

from dosedesk.beam.analysis.acceptance import AcceptanceCriteria
from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.curves import detectors
from dosedesk.beam.curves.detectors import Detector
from dosedesk.beam.curves.scan import MIN_POINTS, Scan
from dosedesk.beam.curves.scan_indices import validate_scan_indices
from dosedesk.beam.forward_model.curve_lookup import UnusableError
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File

MAX_SCANS = 2000
MAX_FITTED_SCANS = 200
_MAX_LISTED_REASON_COUNT = 4

type FitMethod = Literal["likelihood", "svr", "refined", "cnn"]
METHOD_LABELS: dict[FitMethod, str] = {
    "likelihood": "Likelihood",
    "svr": "PCA/SVR",
    "refined": "PCA/SVR with refinement",
    "cnn": "CNN",
}


@dataclass(frozen=True)
class ScanChoice(ValidatedRecord):
    """How to use one scan.

    Attributes
    ----------
    scan
        Its index in the request, from 0.
    use
        Whether it is selected.
    from_mm, to_mm
        The range of positions to keep.
    weight
        Relative to the largest weight.
    detector
        Overrides the scan's metadata and the request's detector.
    """

    scan: Annotated[int, Quantity("Scan", low=0)]
    use: bool = True
    from_mm: Annotated[float, Quantity("Start of the range", "mm")] | None = None
    to_mm: Annotated[float, Quantity("End of the range", "mm")] | None = None
    weight: Annotated[float, Quantity("Weight", "", 0, 1000)] = 1.0
    detector: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.detector:
            detectors.get_detector(self.detector)


@dataclass(frozen=True)
class FitRequest(ValidatedRecord):
    """Scans, and how to fit them.

    Attributes
    ----------
    scans
        Depth doses and profiles. Those of other beams are listed as unused.
    choices
        The selection, range, weight and detector of individual scans.
    method
        The likelihood, or one of the paper's three methods.
    detector
        Overrides the scans' metadata; a `ScanChoice` overrides it in turn.
    exact_setup
        The scans have no shift and no error of field width, as in a simulation.
    core_only
        Exclude build-up, penumbra and tails, to see whether the result depends on them.
    hold
        Values, by parameter name, for the recommended settings. A parameter that the library
        cannot determine is held at the middle of its range by default.
    gamma
        The criteria for comparing each scan with its fitted curve. They do not affect the verdict.
    library
        The user's own library, for the likelihood. The built-in one by default.
    model
        The user's own trained model, for the paper's methods. The built-in ones by default.
    acceptance
        The tolerances of the acceptance matrix. They do not affect the verdict.
    """

    scans: tuple[Scan, ...]
    choices: tuple[ScanChoice, ...] = ()
    method: FitMethod = "likelihood"
    detector: str | None = None
    exact_setup: bool = False
    core_only: bool = False
    hold: dict[str, Annotated[float, Quantity("Held value")]] = field(default_factory=dict)
    gamma: GammaCriteria = field(default_factory=GammaCriteria)
    library: File | None = None
    model: File | None = None
    acceptance: AcceptanceCriteria = field(default_factory=AcceptanceCriteria)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.scans) > MAX_SCANS:
            message = f"There are {len(self.scans)} scans; the limit is {MAX_SCANS}."
            raise InputError(message, "scans")
        validate_choices(self.choices, self.scans)
        if self.detector:
            detectors.get_detector(self.detector)

    def get_choices(self) -> list[ScanChoice]:
        """Return one choice per scan, with defaults for those that `choices` omits."""
        choices = {choice.scan: choice for choice in self.choices}
        return [choices.get(index) or ScanChoice(index) for index in range(len(self.scans))]

    def get_detector(self, choice: ScanChoice, voxel_mm: float) -> Detector:
        """Return the detector of the scan of `choice`, for a library with voxels of `voxel_mm`."""
        if name := choice.detector or self.detector:
            return detectors.get_detector(name)
        return detectors.identify_detector(self.scans[choice.scan], voxel_mm)


@dataclass(frozen=True)
class ScanUse:
    """Whether one scan takes part in a fit.

    Attributes
    ----------
    scan, label, file
        Its index in the request, its geometry and its file.
    used, reason
        If it is unused, why. If it is used, any transfer that it needed or any disagreement.
    detector
        The detector that the likelihood models for it.
    """

    scan: int
    label: str
    file: str
    used: bool
    reason: str
    detector: Detector | None = None


def validate_choices(choices: Sequence[ScanChoice], scans: Sequence[Scan]) -> None:
    """Raise `InputError` for the first of a request's `choices` with a bad index or range."""
    validate_scan_indices(choices, len(scans), "choices")
    for index, choice in enumerate(choices):
        if (
            choice.from_mm is not None
            and choice.to_mm is not None
            and choice.from_mm >= choice.to_mm
        ):
            raise InputError(
                f"The range of the {scans[choice.scan].full_label} is {choice.from_mm:g} to "
                f"{choice.to_mm:g} mm; it must rise.",
                f"choices.{index}.to_mm",
            )


def trim_scan(scan: Scan, choice: ScanChoice) -> Scan:
    """Return the part of `scan` that `choice` selects, or raise `UnusableError`."""
    if not (choice.use and choice.weight):
        raise UnusableError("It was left out by choice.")
    if choice.from_mm is None and choice.to_mm is None:
        return scan
    low_mm = -np.inf if choice.from_mm is None else choice.from_mm
    high_mm = np.inf if choice.to_mm is None else choice.to_mm
    is_kept = (low_mm <= scan.position_mm) & (scan.position_mm <= high_mm)
    if is_kept.sum() < MIN_POINTS or not scan.dose[is_kept].max() > 0:
        raise UnusableError(
            f"The chosen range holds under {MIN_POINTS} points with dose; the scan runs from "
            f"{scan.position_mm[0]:g} to {scan.position_mm[-1]:g} mm."
        )
    widths_mm = scan.voxel_widths_mm
    return replace(
        scan,
        position_mm=scan.position_mm[is_kept],
        dose=scan.dose[is_kept],
        dose_sd=None if scan.dose_sd is None else scan.dose_sd[is_kept],
        voxel_widths_mm=None if widths_mm is None else widths_mm[is_kept],
    )


def check_used_count(uses: Sequence[ScanUse]) -> None:
    """Raise `InputError` for a fit with no usable scan, or with too many."""
    used_count = sum(use.used for use in uses)
    if used_count > MAX_FITTED_SCANS:
        message = f"There are {used_count} usable scans; a fit takes at most {MAX_FITTED_SCANS}."
        raise InputError(message, "scans")
    if not used_count:
        first_uses: dict[str, ScanUse] = {}
        for use in uses:
            first_uses.setdefault(use.reason, use)
        reasons = [
            f"{use.file or 'A scan'} ({use.label}): {use.reason}" for use in first_uses.values()
        ]
        message = " ".join(["No scan can be used.", *reasons[:_MAX_LISTED_REASON_COUNT]])
        raise InputError(message, "scans")
