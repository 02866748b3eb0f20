"""The units of an assay's exposure column."""

import re
from typing import Literal, NamedTuple

type AmountName = Literal["dose_gy", "decays_per_cell", "activity_bq_per_cell", "medium_kbq_per_ml"]

AMOUNT_LABELS = {
    "dose_gy": "Mean dose (Gy)",
    "decays_per_cell": "Parent decays per cell",
    "decays_per_ml": "Parent decays per mL of medium",
    "activity_bq_per_cell": "Activity (Bq per cell)",
    "medium_kbq_per_ml": "Activity in the medium (kBq/mL)",
}
USUAL_UNITS = (
    *("Gy", "cGy", "mGy", "decays/cell", "Bq/cell", "mBq/cell", "µBq/cell"),
    *("Bq/mL", "kBq/mL", "MBq/mL"),
)

# By base unit: its spelling, the amount that it measures, its size there, and its prefixes.
_BASE_UNITS: dict[str, tuple[str, AmountName, float, str]] = {
    "gy": ("Gy", "dose_gy", 1.0, "cm"),
    "decays/cell": ("decays/cell", "decays_per_cell", 1.0, ""),
    "bq/cell": ("Bq/cell", "activity_bq_per_cell", 1.0, "nµmk"),
    "bq/ml": ("Bq/mL", "medium_kbq_per_ml", 1e-3, "kMG"),
}
_PREFIXES = {"": 1, "n": 1e-9, "µ": 1e-6, "m": 1e-3, "c": 1e-2, "k": 1e3, "M": 1e6, "G": 1e9}
_SPELLINGS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−–μ_\uff08\uff09", "0123456789---µ ()")
_POWER_OF_TEN = r"(?:[x×*] ?)?(?:10 ?(?:\^|\*\*|(?=-))\(?|1e)(?P<exponent>[-+]?\d\d?)\)?"
_UNIT_PATTERN = (
    rf"(?i)(?:(?<![\w.])|(?=[x×]))(?:{_POWER_OF_TEN}\s*)?(?<![^\W\d])(?P<prefix>[nuµmckg]?)"
    r"(?P<numerator>gy|bq|decays)(?:(?: ?/ ?| per | a |[ ·])(?P<denominator>cell|ml)(?: ?\^?-1)?)?"
    r"[\s)\]]*$"
)
# Anything else in a title that rescales its numbers.
_SCALING = r"(?i)10 ?(?:\^|\*\*|-\d)|\de-?\d|[x×*/] ?10|10+ ?[x×]|\b(?:log|log10|ln|thousands)\b"


class AmountUnit(NamedTuple):
    """A unit's `symbol`, and the `factor` that converts its numbers to the amount `name`."""

    symbol: str
    name: AmountName
    factor: float


def parse_amount_unit(title: str) -> AmountUnit | None:
    """Return the unit that ends `title`; `None` if there is none, or if its scale is ambiguous.

    >>> parse_amount_unit("Activity (10^-3 Bq/cell)")
    AmountUnit(symbol='10^-3 Bq/cell', name='activity_bq_per_cell', factor=0.001)
    >>> parse_amount_unit("Activity × 1000 (Bq/cell)") is None
    True
    """
    text = _normalise_title(title)
    match = re.search(_UNIT_PATTERN, text)
    if (
        not match
        or has_scaling(rest := text[: match.start()])
        or re.search(r"(?i)gy\b|bq|/$", rest)
    ):
        return None
    base_key = "/".join(filter(None, (match["numerator"], match["denominator"]))).lower()
    if base_key not in _BASE_UNITS or re.search(r"[(\[] ?[\d.,]+ ?$", rest):
        return None
    symbol, name, factor, prefixes = _BASE_UNITS[base_key]
    prefix = match["prefix"].replace("u", "µ").replace("U", "µ")
    if not (match["numerator"] == "Bq" and prefix in ("m", "M")):
        # The title's letter case carries no information, and only one reading is plausible.
        prefix = next((p for p in prefixes if p.casefold() == prefix.casefold()), prefix)
    if prefix and prefix not in prefixes + "m":
        return None
    exponent = int(match["exponent"] or 0)
    symbol = f"10^{exponent} {prefix}{symbol}" if exponent else prefix + symbol
    return AmountUnit(symbol, name, factor * _PREFIXES[prefix] * 10.0**exponent)


def has_scaling(title: str) -> bool:
    """Return whether `title` mentions a multiplier or a logarithm."""
    return bool(re.search(_SCALING, _normalise_title(title)))


def _normalise_title(title: str) -> str:
    return re.sub(r"10(?=[⁰¹²³⁴⁵⁶⁷⁸⁹])", "10^", title).translate(_SPELLINGS)
