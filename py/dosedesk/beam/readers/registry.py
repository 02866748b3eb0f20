"""The scan formats, recognised by content. A format's module is imported on first use.

To add a format, write `formats/NAME.py` with a generator `read_source(source)` that yields
`ReaderOutput`, and add a row to `FORMATS`.
"""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Literal, NamedTuple

from dosedesk.beam.readers.dose_grid.grid import DoseGrid
from dosedesk.beam.readers.raw_curve import RawCurve, SkippedCurve, TableLayout
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import Progress

type ReaderOutput = RawCurve | SkippedCurve | DoseGrid | TableLayout | Progress


class Format(NamedTuple):
    """A row of the registry.

    Attributes
    ----------
    signature
        A bytes pattern that matches the start of the content; or a pattern or predicate for the
        start of the text, which is in lower case and without quotation marks.
    ending
        `marked` if the format has an end marker or a count, so that truncation is detectable.
    """

    title: str
    module: str
    signature: bytes | str | Callable[[str], bool]
    ending: Literal["marked", "unmarked"] = "marked"

    def read_source(self, source: Source) -> Iterable[ReaderOutput]:
        module = import_module(f"{__package__}.formats.{self.module}")
        outputs: Iterable[ReaderOutput] = module.read_source(source)
        return outputs


def _is_3ddose(head: str) -> bool:
    """Three counts, then boundaries that ascend along each axis, as far as `head` goes."""
    if not (counts := re.match(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})\s", head)):
        return False
    tokens = head[counts.end() :].replace(",", ".").replace("d", "e").split()[:-1]
    for count in map(int, counts.groups()):
        try:
            edges = [float(token) for token in tokens[: count + 1]]
        except ValueError:
            return False
        if not count or edges != sorted(set(edges)):
            return False
        tokens = tokens[count + 1 :]
    return True


_HEAD_CHARACTERS = 30_000
# Old exports lack the preamble, and start with a tag of group 2 or 8.
_DICOM = rb"(?s)(.{128})?DICM|[\x02\x08]\0[\0-\x20]\0([A-Z]{2}|..\0\0)"
_METAIMAGE = rb"(?is)(?=.*\b(ndims|dimsize) *=)(\xef\xbb\xbf)?\s*\w+ *="
_PTW_ROW = r"-?\d+[.,]\d\d(?:[ \t]+-?\d+[.,]\d+e[-+]\d\d){1,2}[ \t]*\n\s*"
# An invalid value in the first rows must not make the reference column a scan of plain columns.
_INVALID_PTW_ROW = r"(?:-?\d+[.,]\d\d[ \t].*|.*\de[-+]\d\d[ \t]+[\d.,]+e[-+]\d\d[ \t]*)\n\s*"
_PTW_ROWS = rf"\A\s*(?:{_INVALID_PTW_ROW}){{0,2}}?(?![^a-df-z]*e[-+]0[124578])(?:{_PTW_ROW}){{2}}"
_SCAN_TABLE = (
    r"^(?=.*position[ _(\[]*[cm]m)(?=.*dose)"
    r"(?=.*(field[ _(\[]*[cm]m|(^|[,;\t|]) *axis *($|[,;\t|])))"
)
_IBA_TEXT = r"^[ \t]*(points *\[[cm]m\]|radiation device\b)"
# In these two formats, the keys may be in any column.
_ANY_CELL = r"(?:.*[\t,;])? *"
_IBA_TABLE = rf"^{_ANY_CELL}scan type:(?:.*\n){{1,30}}?{_ANY_CELL}(coordinate|fieldsize)"
_CLIPBOARD = rf"^delivery system\W|[\t,;] *delivery system\b.*\n{_ANY_CELL}energy\b"
_VARIAN_TABLE = r"off axis position \[cm|depth \[cm\].*cm2"
_SUN_NUCLEAR = r"^\s*(tab-delimited scan output|begin dose table)"
_TOPAS = r"^# *(topas version|results for scorer|x in \d+ bin)"
_PRIMO_DOSE = (
    r"^#.*section report \w+ dose|"
    r"^#[^\n]*[ \t]\d+[ \t]+\d+[ \t]+\d+[ \t]*\n(?:\s*#.*\n){0,3}?\s*#.*[ \t]\d[\d.,e+-]*[ \t]+\d"
)

# The first match is used, so the least specific signatures come last.
FORMATS = (
    Format("DICOM RT Dose", "dicom", _DICOM),
    Format("GATE MetaImage", "metaimage", _METAIMAGE),
    Format("DOSXYZnrc .3ddose", "dosxyz", _is_3ddose),
    Format("PTW .mcc", "ptw_mcc", r"^[ \t]*begin_scan"),
    Format("Varian W2CAD", "varian_w2cad", r"^[ \t]*\$(nums|stom|stod)\b"),
    Format("IBA RFA-300 ASCII", "iba_rfa300", r"^ *(:msr|:sys|%vnr|%scn)\b"),
    Format("Sun Nuclear .snctxt", "sun_nuclear", _SUN_NUCLEAR),
    Format("Pinnacle ASCII", "pinnacle", r"^[ \t]*pinndoseprofile"),
    Format("RayStation curves", "raystation", r"^(fieldsize|startpoint)\[mm\]:"),
    Format("TOPAS binary", "topas_binary", r"^# *binary file:"),
    Format("TOPAS CSV", "topas", _TOPAS),
    Format("GATE text", "gate_text", r"^# *(resol|matrix size) *= *\("),
    Format("MCNP mesh tally", "mcnp_mesh", r"^ *mesh tally number|\A\s*mcnp\w* +version"),
    Format("PRIMO curve", "primo_curve", r"^#(flsz|pnts|bmty)\b"),
    Format("IBA text", "iba_text", _IBA_TEXT, "unmarked"),
    Format("IBA table", "iba_table", _IBA_TABLE, "unmarked"),
    Format("Sun Nuclear clipboard", "sun_nuclear_clipboard", _CLIPBOARD, "unmarked"),
    Format("DoseDesk scan table", "scan_table", _SCAN_TABLE, "unmarked"),
    Format("Varian beam data", "columns", _VARIAN_TABLE, "unmarked"),
    Format("PTW rows", "ptw_rows", _PTW_ROWS, "unmarked"),
    Format("PRIMO dose", "primo_dose", _PRIMO_DOSE),
)
COLUMNS = Format("Plain columns", "columns", "", "unmarked")

# Files that users have beside their scans, with what each one is.
_UNSUPPORTED_BINARY = {
    rb"%PDF": "a PDF document. Load the scan file that it was made from",
    rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*": "an image, not a scan",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!": "a compressed archive. Unpack it first",
    rb"(?s).Version:\d\.\d.{0,200}(CBeam|\0)": (
        "a binary IBA file (.rfb). Export its scans as ASCII from OmniPro or myQA"
    ),
    rb"SQLite format": "a database. Export the scans from its program",
    rb"MODE[02]": "an EGSnrc phase space, not a dose",
    rb"\x93NUMPY": "a NumPy array. Save its curves as a scan table",
    rb"root\0": "a ROOT file. Have the simulation write MetaImage, text or CSV",
    rb"NRRD000": "an NRRD image. Convert it to MetaImage",
}
_UNSUPPORTED_TEXT = {
    r"^(collector model|bias1)\b|detector id\tx axis": (
        "a measurement by a Sun Nuclear detector array (Profiler, MapCHECK), not a water-tank scan"
    ),
    r"^profile measured on .*\n.*software bms": (
        "a measurement by a Schuster BMS detector array, not a water-tank scan"
    ),
    r"<opimrtascii>": "a measurement by an IBA detector array or film, not a water-tank scan",
    r"^start: *\(.*\nend: *\(|^#.*(linename|dosespecification)|^angle:.*\n\s*distance \([cm]m\)": (
        "a planning system's line dose, in patient coordinates. Export the RT Dose instead"
    ),
    r"\A\s*(?:.*\n)?\d\d?-\w+-\d+\s*\n(?:.*\n){1,3}?\s*(?:xyz|xzy|yxz|yzx|zxy|zyx)\s*$": (
        "in Wellhöfer's WP700 text format (.wtx), which DoseDesk does not read. "
        "Export the scans as ASCII from OmniPro or myQA"
    ),
    r"\$iaea_index": "the header of an IAEA phase space, not a dose",
    r"^\s*:start mc transport parameter|^ *electron/photon transport parameter": (
        "an EGSnrc input or listing, not a dose. Load the .3ddose file"
    ),
    r"^[bdisu][cv]?:(ge|so|sc|ph|ts)/": "a TOPAS parameter file, not a dose",
    r"^\| ?:?-{3,}:? ?\|": "a Markdown document, in no scan format that DoseDesk knows",
    r"\A\s*!interfile": "an Interfile header. Have the simulation write MetaImage or text",
    r"\A\s*<(\?xml|!doctype|html)": "an XML or HTML document. Export the scans as text",
    r"\A\s*\{": "a JSON file, such as a library or saved work, not a scan",
}


def detect_binary_format(file: File) -> Format | None:
    """Return the format whose reader takes the bytes of `file`. Raises for unsupported ones."""
    head = file.content[:2000]
    for candidate in FORMATS:
        if isinstance(candidate.signature, bytes) and re.match(candidate.signature, head):
            return candidate
    for signature, description in _UNSUPPORTED_BINARY.items():
        if re.match(signature, head):
            raise InputError(f"{file.name} is {description}.")
    return None


def detect_text_format(source: Source) -> Format:
    """Return the format of `source`, or `COLUMNS`. Raises for a known but unsupported one."""
    head = source.text[:_HEAD_CHARACTERS].lower().replace('"', "")
    if not head.strip():
        raise InputError(f"{source.name} is empty.")
    for candidate in FORMATS:
        match candidate.signature:
            case str(pattern) if re.search(pattern, head, re.MULTILINE):
                return candidate
            case predicate if callable(predicate) and predicate(head):
                return candidate
    for signature, description in _UNSUPPORTED_TEXT.items():
        if re.search(signature, head, re.MULTILINE):
            raise InputError(f"{source.name} is {description}.")
    return COLUMNS


def is_prose(text: str) -> bool:
    """Whether over a quarter of the first lines are sentences, as in notes that quote a format."""
    lines = [line for line in text[:_HEAD_CHARACTERS].split("\n") if line.strip()]
    sentence = re.compile(r"(?!\s*[-+]?\d).*?(?:\b[^\W\d]+[,.;]? ){6}")
    return 4 * sum(bool(sentence.match(line[:300])) for line in lines) > len(lines)
