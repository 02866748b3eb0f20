"""The keys and values above a scan, and vendors' spellings of lengths, beams and wedges."""

import re
from collections.abc import Iterable

from dosedesk.beam.curves.detectors import find_detector_kind
from dosedesk.beam.curves.field_size import MM_PER_UNIT, parse_field_size
from dosedesk.beam.curves.scan import Axis, DetectorKind, Radiation
from dosedesk.beam.readers.raw_curve import ScanMetadata
from dosedesk.checks import InputError

NUMBER = r"[+-]?(?:\d{1,20}(?:[.,]\d{0,30})?|[.,]\d{1,30})(?:[eE][+-]?\d{1,2})?"

UNFLATTENED = r"(?<!\bnon.)(?<!\bnon)(?<!\bnot )(?<!\bno )fff|filter\W?free|unflattened"
NO_WEDGE = r"(?:no|non|not|un|without)\W?wedge"

_UNIT = r"(?<![a-z])(mm|cm)(?![a-z])"
_EMPTY_VALUES = {"", "-", "none", "<none>", "n/a", "undefined", "unknown", "not available"}
_AXES: dict[Axis, str] = {
    "diagonal": r"diag",
    "crossplane": r"cross|^x$|x.?profile|profile.?x\b",
    "inplane": r"\bin.?(plane|line)|^y$|y.?profile|profile.?y\b",
    "depth": r"depth|pdd|^beam$|^z$",
}
_RADIATIONS: dict[Radiation, str] = {
    "cobalt": r"cob|(?<![a-z])co(?![a-z])",
    "proton": r"proton|^p$",
    "photon": r"pho|(?<![a-z])mv\b|^x$|\d ?x\b|x-?ray",
    "electron": r"ele|mev|^el?$|\d ?e\b",
}
_DETECTOR_KINDS: dict[DetectorKind, str] = {
    "diamond": r"diamond|^dia$",
    "diode": r"dio|semicond|^sem$",
    "chamber": r"cha|^ion$|thimble|exradin|\b(cc|ic)[ -]?\d",
}


class Header:
    """Values by lower-case key. The first value of a repeated key is used."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.values = {key.strip().lower(): value for key, value in reversed(list(pairs))}

    @staticmethod
    def from_lines(text: str, separator: str) -> Header:
        return Header(line.partition(separator)[::2] for line in text.split("\n"))

    def get_text(self, *keys: str) -> str:
        """Return the value of the first of `keys` that has one, or an empty string."""
        for key in keys:
            if (value := " ".join(self.values.get(key, "").split())).lower() not in _EMPTY_VALUES:
                return value[:200]
        return ""

    def parse_number(self, *keys: str, scale: float = 1.0) -> float | None:
        """Parse the number that a value starts with."""
        if not (text := self.get_text(*keys)):
            return None
        if not (match := re.match(NUMBER, text)):
            raise InputError(f"{keys[0].upper()} is {text!r:.40}; it must be a number.")
        return round(float(match[0].replace(",", ".")) * scale, 6)

    def parse_nonzero(self, *keys: str, scale: float = 1.0) -> float | None:
        """Parse a number for which programs write 0 when it was not entered."""
        return self.parse_number(*keys, scale=scale) or None


def find_numbers(text: str) -> list[float]:
    return [float(number.replace(",", ".")) for number in re.findall(NUMBER, text)]


def find_mm_per_unit(text: str) -> float | None:
    """Return the length in mm of the first unit that `text` names."""
    match = re.search(_UNIT, text.lower())
    return MM_PER_UNIT[match[1]] if match else None


def find_length_mm(text: str) -> float | None:
    """Return a length such as `1,5 cm`, or `None` if the number or the unit is missing."""
    numbers, scale = find_numbers(text), find_mm_per_unit(text)
    return round(numbers[0] * scale, 6) if numbers and scale else None


def find_field_size(text: str, mm_per_unit: float | None = None) -> tuple[float, float] | None:
    """Return the field size within `text`. `mm_per_unit` is used where it names no unit.

    >>> find_field_size("9.6cm x 10.4cm (Jaws)"), find_field_size("100", 1), find_field_size("5x5")
    ((96.0, 104.0), (100.0, 100.0), None)
    """
    match = re.search(rf"({NUMBER})(?:\s*(?:[cm]m)?\s*[x×*\s]\s*({NUMBER}))?", text.lower())
    scale = find_mm_per_unit(text) or mm_per_unit
    if not match or not scale:
        return None
    try:
        return parse_field_size("x".join(filter(None, match.groups())).replace(",", "."), scale)
    except InputError:  # Programs write 0 or -1 for a size that was not entered.
        return None


def compute_field_from_jaws(x1: float, x2: float, y1: float, y2: float) -> ScanMetadata:
    """Return the size and offset of the field between jaws at signed positions in mm."""
    sides_mm = round(abs(x2 - x1), 6), round(abs(y2 - y1), 6)
    centre_mm = round((x1 + x2) / 2, 6), round((y1 + y2) / 2, 6)
    return {"field_mm": sides_mm, "collimator_offset_mm": centre_mm} if all(sides_mm) else {}


def parse_axis(text: str) -> Axis | None:
    return _match_first(_AXES, text.replace("_", " "))


def parse_beam_metadata(energy: str, radiation: str = "", comments: str = "") -> ScanMetadata:
    """Parse a text such as `6 MV (FFF)`. FFF is often stated only in the `comments`."""
    numbers = find_numbers(energy)
    implied_kind = _match_first(_RADIATIONS, energy)
    kind = _match_first(_RADIATIONS, radiation) or implied_kind
    nominal_energy = abs(numbers[0]) if numbers and implied_kind != "cobalt" else None
    if nominal_energy and "kv" in energy.lower():
        kind, nominal_energy = "photon", nominal_energy / 1000
    metadata: ScanMetadata = {"energy_mv": nominal_energy or None, "radiation": kind}
    if re.search(UNFLATTENED, f"{energy} {radiation} {comments}".lower()):
        metadata["filter"] = "FFF"
    return metadata


def parse_wedge_metadata(name: str, angle_deg: float | None = None) -> ScanMetadata:
    """Parse a wedge's name and angle. A name such as `Open` overrides a stale angle."""
    if re.match(rf"({NO_WEDGE}|open|no\b|none|false|0+([.,]0*)?\b(?![.,]))", name.strip().lower()):
        return {"wedge": False}
    if not name.strip() and not angle_deg:
        return {} if angle_deg is None else {"wedge": False}
    angles = [abs(angle) for angle in [angle_deg or 0, *find_numbers(name)] if 0 < abs(angle) <= 90]
    return {"wedge": True, "wedge_deg": angles[0] if angles else None}


def parse_detector_metadata(name: str, kind: str = "") -> ScanMetadata:
    """Parse a detector's `name`. The file's word for its `kind` is used if the name gives none."""
    detector_kind = (
        find_detector_kind(name)
        or _match_first(_DETECTOR_KINDS, name)
        or _match_first(_DETECTOR_KINDS, kind)
    )
    return {"detector": name or None, "detector_kind": detector_kind}


def parse_angle_deg(text: str) -> float | None:
    """Parse a gantry or collimator angle, reduced to the range from 0 to 360°."""
    return numbers[0] % 360 if (numbers := find_numbers(text)) else None


def describe_setup(medium: str = "", gantry: str = "", quantity: str = "") -> list[str]:
    """Return a note for each stated condition that a water-tank scan does not normally have."""
    notes = []
    if medium.lower() not in ("", "water"):
        notes.append(f"The file states the medium as {medium}, not water.")
    # On Varian's older scale, a vertical beam is at 180°.
    if (gantry_deg := parse_angle_deg(gantry)) and round(gantry_deg) % 180:
        notes.append(f"The file states a gantry angle of {gantry_deg:g}°.")
    if re.search(r"ioni[sz]", quantity.lower()):
        notes.append("The file states ionisation; it counts as dose unless you set ionisation.")
    return notes


def _match_first[Name](patterns: dict[Name, str], text: str) -> Name | None:
    words = text.strip().lower()
    return next((name for name, pattern in patterns.items() if re.search(pattern, words)), None)
