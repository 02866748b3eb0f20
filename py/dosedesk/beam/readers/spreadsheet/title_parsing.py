"""The metadata in the titles and captions of a plain column."""

import re
from dataclasses import dataclass

from dosedesk.beam.curves.field_size import MM_PER_UNIT
from dosedesk.beam.curves.scan import Axis
from dosedesk.beam.readers.header_parsing import (
    NO_WEDGE,
    NUMBER,
    UNFLATTENED,
    find_field_size,
    find_length_mm,
    find_numbers,
    parse_axis,
    parse_beam_metadata,
    parse_detector_metadata,
    parse_wedge_metadata,
)
from dosedesk.beam.readers.raw_curve import ScanMetadata
from dosedesk.beam.readers.settings import Unit

_UNIT = r"[cm]m(?![a-z])"
_WEDGE = (
    rf"open field|\b{NO_WEDGE}|"
    r"\b(?:w|edw ?)[1346][05]\b|(?:\d+\W{0,2}(?:deg\w* )?)?wedge\W*\w*"
)
_SIDES = rf"(?<![\d.,]){NUMBER} ?(?:[cm]m)? ?[x×*] ?{NUMBER}(?: ?[(\[]?{_UNIT})?"
_FIELD = r"\b(?:field(?:[ _]?size)?|fs)"
# Dimensions that are not a field size.
_OTHER_DIMENSIONS = re.compile(
    rf"(?:phantom|tank|voxel|grid|pixel)\D{{0,16}}{_SIDES}(?: ?[x×*] ?{NUMBER})?", re.IGNORECASE
)
# 6 MV, 6X, 9E, 6FFF or "Energy (MV): 6", but not the start of 6 x 6.
_ENERGY = (
    rf"(?<![\d.,]){NUMBER} ?(?:mv|mev|fff)\b"
    r"|(?<![\w.,×*])(?:[4-9]|[12]\d)[xe](?=fff|\b(?! \d+ ?(?:[cm]m|$)|[-+]\d))"
    rf"|energy[ _(\[]*(?:mv|mev)?[ :=)\]]*{NUMBER}(?: ?(?:mv|mev|x|e)\b)?"
)
# The unit may follow the name or the number: "SSD (cm): 100" or "SSD=100cm".
_LENGTH = rf"[ _:=(\[]*(?:{_UNIT}[ :=)\]]*{NUMBER}|{NUMBER} ?{_UNIT})"
_NUMBER_AND_UNIT = rf"(?<![\d.,=]){NUMBER} ?{_UNIT}"
_MAX_DEPTH_MM = 600
_BLOCKED = r"(?<![a-z])(?<!no )(?<!not )(?:blocked|cut.?out)"
_DETECTOR = re.compile(r"\b(?:CC ?\d\d|IC ?1\d)\b|(?<=[Dd]etector[:=]).+")
# "Positions in cm", but not "Field size in cm", nor "z (cm): 5", which is another length.
_STATED_UNIT = (
    r"\b(?:units?|positions?|coordinates?|z|(?<!size )(?<!sizes )(?<!field )(?<!ssd )in)"
    r"\W+([cm]m)\b(?![ :=)\]]*\d)"
)


def find_position_unit(title: str, shared_text: str) -> str | None:
    """Return the unit that the `title` of a position column states, or else the text above it.

    >>> find_position_unit("Position at 5 cm depth (mm)", "")
    'mm'
    """
    match = re.search(r"(?<![a-z])([cm]m)(?![a-z])", _remove_lengths(title))
    match = match or re.search(_STATED_UNIT, shared_text.lower())
    return match[1] if match else None


def _remove_lengths(title: str) -> str:
    """Return `title` in lower case, without a stated length such as `5 cm depth`."""
    length = rf"(?<![a-z]){_NUMBER_AND_UNIT}"
    return re.sub(rf"\bat depth {length}|{_SIDES}|{length}(?: depth)?", "", title.lower())


@dataclass(frozen=True)
class Caption:
    """The text that describes one dose column.

    Attributes
    ----------
    title, position_title
        Of the dose column and of its position column.
    shared_text, column_text
        Above the whole table, and above this column alone.
    """

    title: str
    position_title: str
    shared_text: str
    column_text: str = ""

    @property
    def axis(self) -> Axis | None:
        """A title such as `Depth 5 cm` over a profile names no axis."""
        keyword = self._find_first(r"diag|cross.?(?:pl|li)|\bin.?(?:pl|li)|pdd|depth.?dose")
        if keyword.startswith("diag"):
            return "diagonal"
        if keyword.startswith("in"):
            keyword = "inplane"
        position_name = re.sub(r"[\W_]*[cm]m\W*$", "", _remove_lengths(self.position_title))
        return parse_axis(position_name) or parse_axis(keyword)

    def find_field_text(self, *, is_depth_dose: bool) -> str:
        """Over a depth dose, a bare length or number is the side of its field."""
        if is_depth_dose and re.fullmatch(rf"{NUMBER} ?(?:[cm]m)?", self.title.lower()):
            return self.title
        labelled = rf"{_FIELD}[ _(\[]*{_UNIT}[ :=)\]]*{NUMBER} ?[x×*] ?{NUMBER}"
        return self._find_unique(rf"{labelled}|{_SIDES}|{_FIELD}{_LENGTH}(?! ?[x×*])")

    def parse_metadata(
        self, field_unit: Unit | None, *, is_depth_dose: bool = False
    ) -> ScanMetadata:
        """Return what the texts state. `field_unit` applies to a field size without a unit."""
        field_text = self.find_field_text(is_depth_dose=is_depth_dose)
        ssd = self._find_unique(rf"ssd{_LENGTH}") or self._find_unique(rf"{_NUMBER_AND_UNIT} ssd")
        metadata: ScanMetadata = {
            "axis": self.axis,
            "field_mm": find_field_size(
                field_text, MM_PER_UNIT[field_unit] if field_unit else None
            ),
            "ssd_mm": find_length_mm(ssd),
            "sad_mm": find_length_mm(self._find_unique(rf"\bsad{_LENGTH}")),
            "depth_mm": None if is_depth_dose else self._find_depth_mm(),
            "blocked": bool(re.search(_BLOCKED, self._get_column_text()))
            or bool(re.search(rf"(?m)^{_BLOCKED}", self.shared_text.lower())),
        }
        radiation = self._find_first(r"\b(?:electron|photon|proton)s\b")
        metadata |= parse_beam_metadata(
            self._find_unique(_ENERGY), "", self._find_first(UNFLATTENED)
        )
        if metadata["radiation"] is None or radiation == "protons":
            metadata["radiation"] = parse_beam_metadata("", radiation)["radiation"]
        metadata |= parse_wedge_metadata(re.sub(r"^wedge\W*(?=\w)", "", self._find_first(_WEDGE)))
        detector = _DETECTOR.search(self.title) or _DETECTOR.search(self.shared_text)
        return metadata | parse_detector_metadata(detector[0].strip()[:80] if detector else "")

    def _find_depth_mm(self) -> float | None:
        if re.fullmatch(rf"{NUMBER} ?[cm]m(?: depth)?", self.title.lower()):
            return find_length_mm(self.title)
        if labelled := self._find_unique(rf"\b(?:depth|d|z){_LENGTH}(?! ?[x×*])"):
            return find_length_mm(labelled)
        # "At 100 cm" is where a field is defined, and no tank is that deep.
        pattern = rf"\bat {_NUMBER_AND_UNIT}(?! ?[x×*])|(?<!ssd ){_NUMBER_AND_UNIT} dep"
        depth_mm = find_length_mm(self._find_unique(pattern))
        return depth_mm if depth_mm and depth_mm < _MAX_DEPTH_MM else None

    def _get_column_text(self) -> str:
        return f"{self.title:.200}\n{self.column_text:.1000}".lower()

    def _find_unique(self, pattern: str) -> str:
        """Like `_find_first`, but empty if the shared text has matches with different values."""
        if match := re.search(pattern, self._get_column_text()):
            return match[0]
        matches = re.findall(
            pattern, _OTHER_DIMENSIONS.sub("", f"{self.shared_text:.5000}").lower()
        )
        return matches[0] if len({frozenset(find_numbers(text)) for text in matches}) == 1 else ""

    def _find_first(self, pattern: str) -> str:
        """Return the first match, searching the column's own text before the shared text."""
        match = re.search(pattern, f"{self._get_column_text()}\n{self.shared_text.lower():.5000}")
        return match[0] if match else ""
