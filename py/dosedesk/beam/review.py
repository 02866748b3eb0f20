"""Which scans a likelihood fit would use, without fitting."""

from dataclasses import dataclass

from dosedesk.beam.curves.detectors import DETECTORS, UNKNOWN, Detector
from dosedesk.beam.fit_warnings import collect_selection_warnings
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.likelihood.scan_matching import list_uses, match_scans
from dosedesk.beam.selection import FitRequest, ScanUse
from dosedesk.operation import ProgressGenerator, operation
from dosedesk.result import Result

# A profile of at least this fraction of the library's widest field shows the horns.
_MIN_WIDE_FIELD_FRACTION = 0.8


@dataclass(frozen=True)
class ScanReview(Result):
    """The scans of a request, as the likelihood fit would select them.

    Attributes
    ----------
    heading
        The model that the library describes.
    uses
        Each scan as used, or unused with the reason. The fit itself may exclude an outlier too.
    can_fit
        Whether any scan is usable.
    needs_detector
        Whether a usable profile has an unknown detector.
    missing
        The kinds of scan that would be worth adding.
    detectors
        The detectors that can be chosen, by `name`.
    warnings
        Assumed metadata, and mislabelled or unusable scans.
    """

    heading: str
    uses: tuple[ScanUse, ...]
    can_fit: bool
    needs_detector: bool
    missing: tuple[str, ...]
    detectors: tuple[Detector, ...]
    warnings: tuple[str, ...]


@operation
def review(request: FitRequest) -> ProgressGenerator[ScanReview]:
    """List each scan as used, or unused with the reason, without fitting.

    Examples
    --------
    >>> scans = dosedesk.read_scans(dosedesk.build_beam_example().files)
    >>> dosedesk.review_scans(scans).can_fit
    True
    """
    library = load_library(request.library)
    screened, problem = yield from match_scans(request, library)
    observations = problem.observations
    profiles = [observation for observation in observations if observation.is_profile]
    geometries = [curve.geometry for curve in library.curves]
    widest_mm = max((each.side_mm for each in geometries if each.depth_mm is not None), default=0.0)
    missing = []
    if any(each.depth_mm is None for each in geometries) and len(profiles) == len(observations):
        missing.append("A depth dose, which shows the energy.")
    min_side_mm = _MIN_WIDE_FIELD_FRACTION * widest_mm
    if widest_mm and all(profile.curve.geometry.side_mm < min_side_mm for profile in profiles):
        missing.append(f"A profile of the {widest_mm:g} mm field, whose horns show the most.")
    return ScanReview(
        heading=library.about.heading,
        uses=tuple(list_uses(request, screened, problem)),
        can_fit=bool(observations),
        needs_detector=any(profile.detector is UNKNOWN for profile in profiles),
        missing=tuple(missing),
        detectors=DETECTORS,
        warnings=tuple(collect_selection_warnings(request, screened, library.about)),
    )
