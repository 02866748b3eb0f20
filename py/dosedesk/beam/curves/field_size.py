"""Field sizes and lists of lengths as text, parsed alike for files, flags and the page."""

import re
from typing import Annotated

from dosedesk.checks import InputError, Quantity, TextFormat
from dosedesk.tables.number_parsing import parse_number

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001}
FIELD_SIDE = Quantity("Field size", "mm", 0, 2000, low_excluded=True)

_SIDE = r"([-+−]?[\d.,]+(?:e[-+]?\d+)?) ?([cm]m)?"
_FIELD_SIZE = re.compile(rf"{_SIDE}(?: ?[x×*/ ] ?{_SIDE})?(?:(?<=m)\^?[2²])?")


def parse_field_size(text: str, mm_per_unit: float = 1.0) -> tuple[float, float]:
    """Parse one side, or two sides with `x`, `×`, `*` or `/` between them.

    Parameters
    ----------
    text
        The size, with an optional unit, `mm` or `cm`, after either side.
    mm_per_unit
        The scale of a `text` that has no unit.

    Returns
    -------
    Both sides in mm, in the order of `text`.

    Examples
    --------
    >>> parse_field_size("100"), parse_field_size("100*120"), parse_field_size("9,6 x 10 cm²")
    ((100.0, 100.0), (100.0, 120.0), (96.0, 100.0))
    """
    if not (match := _FIELD_SIZE.fullmatch(" ".join(text.lower().split()))):
        raise InputError(
            f"Field size is {text!r:.40}; it must be one side or two, such as 100 or 100x120."
        )
    first, first_unit, second, second_unit = match.groups()

    def parse_side(number: str, unit: str | None) -> float:
        scale = MM_PER_UNIT[unit] if unit else mm_per_unit
        side_mm = round(parse_number(number, FIELD_SIDE.label) * scale, 6)
        FIELD_SIDE.check_value(side_mm)
        return side_mm

    return (
        parse_side(first, first_unit or second_unit),
        parse_side(second or first, second_unit or first_unit),
    )


def format_field_size(field_mm: tuple[float, float]) -> str:
    """Return a label such as `100 × 120 mm`."""
    return "{:g} × {:g} mm".format(*field_mm)


def split_number_list(text: str) -> list[str]:
    """Split at white space, `;`, `/`, `x`, and at a comma that cannot be a decimal comma.

    >>> split_number_list("14/50, 100; 12,5"), split_number_list("14,50,100")
    (['14', '50', '100', '12,5'], ['14', '50', '100'])

    Raises
    ------
    InputError
        For an item such as `15,50`, which may be one number or two.
    """
    items = re.split(r"[\s;/x×]+|,(?!\d)", text.lower())
    for item in filter(re.compile(r"[-+]?\d+,\d{2,}").fullmatch, items):
        alternatives = f"{item.replace(',', '/')} or {item.replace(',', '.')}"
        raise InputError(f"{item:.40} may be two numbers or one; write {alternatives:.90}.")
    return [
        number
        for item in filter(None, items)
        for number in (item.split(",") if item.count(",") > 1 else [item])
    ]


type FieldSide = Annotated[float, FIELD_SIDE]
# As a request field, it also accepts the text that the user typed.
type FieldSize = Annotated[tuple[FieldSide, FieldSide], TextFormat(parse_field_size)]
