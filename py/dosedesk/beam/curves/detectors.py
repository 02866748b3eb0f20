"""The blur that a detector adds to a profile, which would otherwise mimic a larger focal spot."""

# ruff: noqa: E501 (the table has one model per line)

import re
from dataclasses import dataclass

from dosedesk.beam.curves.scan import DetectorKind, Scan
from dosedesk.checks import InputError

# A solid or liquid detector averages over its face, a disc. An air cavity blurs more than its
# size alone would, because electrons cross it freely.
_SOLID_SIGMA_PER_RADIUS = 0.5
_CHAMBER_SIGMA_PER_RADIUS = 0.75
_SOLID_VARIANCE_FLOOR_MM2 = 0.1
# Relative SD of the blur's variance. An unconfirmed radius is uncertain by a further 12%.
_CONFIRMED_RELATIVE_SD = 0.2
_UNCONFIRMED_RELATIVE_SD = 0.3


@dataclass(frozen=True)
class Detector:
    """A Gaussian blur along a profile.

    Attributes
    ----------
    name
        The value for `--detector`.
    label
        The models that it covers.
    blur_mm2, blur_sd_mm2
        Mean and standard deviation of the prior on the blur's variance.
    """

    name: str
    label: str
    blur_mm2: float
    blur_sd_mm2: float


@dataclass(frozen=True)
class _Model:
    """A table row. `part_numbers` and `trade_names` are patterns for normalised text."""

    name: str
    label: str
    kind: DetectorKind
    radius_mm: float
    part_numbers: str = ""
    trade_names: str = ""
    is_confirmed: bool = False

    @property
    def detector(self) -> Detector:
        is_air_cavity = self.kind == "chamber" and self.name != "microlion"
        return _create_detector(
            self.name, self.label, self.radius_mm, is_air_cavity, self.is_confirmed
        )


def _create_detector(
    name: str, label: str, radius_mm: float, is_air_cavity: bool, is_confirmed: bool
) -> Detector:
    sigma_per_radius = _CHAMBER_SIGMA_PER_RADIUS if is_air_cavity else _SOLID_SIGMA_PER_RADIUS
    variance_mm2 = (sigma_per_radius * radius_mm) ** 2
    relative_sd = _CONFIRMED_RELATIVE_SD if is_confirmed else _UNCONFIRMED_RELATIVE_SD
    floor_mm2 = 0.0 if is_air_cavity else _SOLID_VARIANCE_FLOOR_MM2
    return Detector(name, label, variance_mm2, floor_mm2 + relative_sd * variance_mm2)


# A simulated curve that was shifted by interpolating between 1 mm samples has this much blur.
LIBRARY = Detector("library", "None: the curves have the library's resolution", 0.1, 0.09)
# From a diode to a Farmer chamber, and beyond.
UNKNOWN = Detector("unknown", "Unknown: any width from a diode's to a large chamber's", 4.0, 4.0)

# Nominal radii of the sensitive volume. Among trade names, the first match is used.
# fmt: off
_MODELS = (
    _Model("semiflex-3d", "PTW Semiflex 3D 31021", "chamber", 2.4, "31021", "semi ?flex ?3 ?d", True),
    _Model("semiflex", "PTW Semiflex 31010, 31013", "chamber", 2.75, "310(02|03|10|13)", "semi ?flex", True),
    _Model("pinpoint-31014", "PTW PinPoint 31014, 31023", "chamber", 1.0, "310(06|14|23)"),
    _Model("pinpoint", "PTW PinPoint 3D 31016", "chamber", 1.45, "31016", "", True),
    _Model("pinpoint-31015", "PTW PinPoint 31015, 31022", "chamber", 1.45, "310(15|22)", "pin ?point"),
    _Model("advanced-markus", "PTW Advanced Markus 34045", "chamber", 2.5, "34045", r"adv\w* ?markus"),
    # Its guard ring is too narrow to shield the 2.65 mm collector, so the whole cavity counts.
    _Model("markus", "PTW Markus 23343", "chamber", 3.0, "23343", "markus"),
    _Model("roos", "PTW Roos 34001", "chamber", 7.8, "34001", "roos"),
    _Model("microlion", "PTW microLion 31018", "chamber", 1.25, "31018", "micro ?lion"),
    _Model("cc13", "IBA CC13, IC10, IC15", "chamber", 3.0, "", "cc ?13|ic ?1[035]", True),
    _Model("cc25", "IBA CC25", "chamber", 3.0, "", "[ci]c ?25", True),
    _Model("cc08", "IBA CC08", "chamber", 3.0, "", "[ci]c ?0?8"),
    _Model("cc04", "IBA CC04, IC04", "chamber", 2.0, "", "[ci]c ?0?4", True),
    _Model("razor-nano", "IBA Razor Nano Chamber", "chamber", 1.0, "", "razor ?nano|nano ?(razor|chamber)"),
    _Model("cc01", "IBA CC01, Razor Chamber", "chamber", 1.0, "", "[ci]c ?01|razor ?(ion\\w* )?chamber"),
    _Model("ppc40", "IBA PPC40", "chamber", 8.0, "", "ppc ?40"),
    _Model("ppc05", "IBA PPC05, NACP", "chamber", 5.0, "", "ppc ?0?5|nacp"),
    _Model("snc125c", "Sun Nuclear SNC125c", "chamber", 2.4, "", "snc ?125"),
    _Model("exradin-a1sl", "Exradin A1SL", "chamber", 2.0, "", "(exradin)?a ?1 ?sl", True),
    _Model("exradin-a14sl", "Exradin A14SL", "chamber", 2.0, "", "(exradin)?a ?14 ?sl"),
    _Model("exradin-a16", "Exradin A16", "chamber", 1.2, "", "exradin ?a ?16|^a ?16"),
    _Model("exradin-a26", "Exradin A26", "chamber", 1.65, "", "exradin ?a ?26|^a ?26"),
    _Model("exradin-a28", "Exradin A28", "chamber", 2.9, "", "exradin ?a ?28|^a ?28"),
    _Model("farmer", "Farmer chamber, scanned across its stem", "chamber", 3.05, "3001[0-3]", "fc ?65|farmer", True),
    # One real file misspells the part number.
    _Model("microdiamond", "PTW microDiamond 60019", "diamond", 1.1, "6000?19", "micro ?diamond"),
    _Model("microsilicon", "PTW microSilicon 60022, 60023", "diode", 0.75, "6002[23]", "micro ?silicon"),
    _Model("ptw-diode", "PTW diodes 60008, 60012, 60016 to 60018", "diode", 0.56, "600(08|1[2678])"),
    _Model("pfd", "IBA PFD, EFD", "diode", 1.0, "", "[pe]fd"),
    _Model("small-diode", "Sun Nuclear Edge, IBA SFD or Razor diode", "diode", 0.4, "", "edge|sfd|razor"),
    _Model("diode", "Other diodes", "diode", 0.8, "", r"\w*diode|silicon"),
)
# fmt: on
# Natural diamonds, such as the PTW 60003, are cut to individual sizes of 1 to 2.2 mm in radius.
_DIAMOND = Detector("diamond", "Other diamonds, such as PTW 60003", 0.65, 0.45)
DETECTORS = (*(model.detector for model in _MODELS), _DIAMOND, UNKNOWN, LIBRARY)

_SERIAL_NUMBER = re.compile(r"(?:\bs/?n(?![a-z])|\bserial\w*(?: n[ou]\w*)?|\bnr\b|#)\W*[\w-]*\d")


def get_detector(text: str, field: str = "detector") -> Detector:
    """Return the detector with this name, part number or trade name.

    >>> get_detector("PTW 31010").name
    'semiflex'
    """
    if detector := _find_detector(text):
        return detector
    names = ", ".join(detector.name for detector in DETECTORS)
    raise InputError(f"The detector is {text!r:.60}; it must be one of {names}.", field)


def identify_detector(scan: Scan, library_voxel_mm: float) -> Detector:
    """Return the detector that the metadata of `scan` describe, or `UNKNOWN`."""
    if detector := _find_detector(scan.detector or ""):
        return detector
    if voxel_mm := scan.voxel_length_mm:
        if abs(voxel_mm / library_voxel_mm - 1) < 0.05:
            return LIBRARY
        return Detector("voxel", f"Voxels of {voxel_mm:g} mm", voxel_mm**2 / 12, 0.1)
    is_solid = scan.detector_kind in ("diode", "diamond")
    if radius_mm := scan.detector_radius_mm:
        label = f"{scan.detector or 'Detector'}, radius {radius_mm:g} mm"
        return _create_detector("stated", label, radius_mm, not is_solid, is_confirmed=True)
    return get_detector(str(scan.detector_kind)) if is_solid else UNKNOWN


def find_detector_kind(text: str) -> DetectorKind | None:
    """Return the kind of the model that `text` names, if the table has it."""
    model = _find_model(text)
    return model.kind if model else None


def _find_detector(text: str) -> Detector | None:
    name = text.strip().casefold()
    if detector := next((detector for detector in DETECTORS if detector.name == name), None):
        return detector
    if model := _find_model(text):
        return model.detector
    return _DIAMOND if re.search(r"diamond|\b60003\b", name) else None


def _find_model(text: str) -> _Model | None:
    """A part number refines a trade name; one of another kind of detector is a serial number."""
    words = re.sub(r"[\W_]+", " ", _SERIAL_NUMBER.sub(" ", text.casefold())).strip()
    by_name = next(
        (
            model
            for model in _MODELS
            if model.trade_names
            and re.search(rf"(?<![a-z])(?:{model.trade_names})(?!(?<=\d)\d)", words)
        ),
        None,
    )
    # PTW's serial numbers follow the part number, so only the first long number is considered.
    number = re.search(r"(?<!\d)\d{5,}", words)
    by_number = next(
        (model for model in _MODELS if number and re.fullmatch(model.part_numbers, number[0])), None
    )
    if by_name and by_number:
        is_ptw = by_name.part_numbers or by_name.name == "diode"
        return by_number if is_ptw and by_name.kind == by_number.kind else by_name
    return by_name or by_number
