"""The beam parameters that a library varies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.checks import InputError, Quantity, ValidatedRecord

MAX_PARAMETERS = 6
MAX_RUNS = 1000
# The unit that each suffix of a name implies.
UNITS = {
    "mev": "MeV",
    "kev": "keV",
    "cm": "cm",
    "mm": "mm",
    "um": "µm",
    "deg": "°",
    "mrad": "mrad",
    "rad": "rad",
    "percent": "%",
}


@dataclass(frozen=True)
class Parameter(ValidatedRecord):
    """A beam parameter and its range.

    Attributes
    ----------
    name
        The title of its column in a run table. It should end in the unit, as `energy_mev` does.
    low, high
        The range.
    label, unit
        For display.
    definition
        What the value means in the Monte Carlo code, such as an FWHM or a standard deviation.
    """

    name: str
    low: Annotated[float, Quantity("Lowest value", "", -1e9, 1e9)]
    high: Annotated[float, Quantity("Highest value", "", -1e9, 1e9)]
    label: str = ""
    unit: str = ""
    definition: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.name.strip():
            raise InputError("The parameter's name is empty.", "name")
        if not self.low < self.high:
            raise InputError(
                f"The highest {self.name} is {self.high:g}; it must be above {self.low:g}.", "high"
            )

    @property
    def span(self) -> float:
        return self.high - self.low

    def format_value(self, value: float) -> str:
        return f"{value:.4g} {self.unit}".rstrip().replace(" °", "°")


# The four of the DeepBeam paper, under PRIMO's names.
DEFAULT_PARAMETERS = (
    Parameter("energy_mev", 5.6, 6.4, "Initial energy", "MeV", "Mean energy of the electrons."),
    Parameter(
        "energy_fwhm_mev", 0.0, 1.0, "Energy FWHM", "MeV", "FWHM of their Gaussian spectrum."
    ),
    Parameter(
        "spot_fwhm_cm", 0.0, 0.4, "Focal spot FWHM", "cm", "FWHM of their spot on the target."
    ),
    Parameter("divergence_deg", 0.0, 3.0, "Beam divergence", "°", "Their angular spread."),
)


def infer_unit(name: str) -> str:
    """Return the unit that the suffix of `name` implies, or an empty string."""
    stem, _, suffix = name.rpartition("_")
    return UNITS.get(suffix.casefold(), "") if stem else ""


def infer_parameter(name: str, low: float, high: float) -> Parameter:
    """Return a parameter with the label and unit that `name` implies.

    >>> spot = infer_parameter("spot_x_fwhm_mm", 0.5, 2)
    >>> spot.label, spot.unit
    ('Spot x FWHM', 'mm')
    """
    for default in DEFAULT_PARAMETERS:
        if default.name == name:
            return replace(default, low=low, high=high)
    unit = infer_unit(name)
    label = " ".join(name.split("_")[: -1 if unit else None]).replace("fwhm", "FWHM")
    return Parameter(name, low, high, label[:1].upper() + label[1:], unit)


def validate_parameter_names(names: Sequence[str], field: str | None = "parameters") -> None:
    if not 1 <= len(set(names)) == len(names) <= MAX_PARAMETERS:
        raise InputError(
            f"The parameters are {', '.join(names) or 'none':.200}; there must be from 1 to "
            f"{MAX_PARAMETERS}, with distinct names.",
            field,
        )


def normalise_parameters(parameters: Sequence[Parameter], values: Floats) -> Floats:
    """Map `values` (..., parameters) to the unit cube."""
    return np.asarray((values - [p.low for p in parameters]) / [p.span for p in parameters])


def denormalise_parameters(parameters: Sequence[Parameter], points: Floats) -> Floats:
    """Map `points` (..., parameters) of the unit cube to the parameters' units."""
    return np.asarray(points * [p.span for p in parameters] + [p.low for p in parameters])


def has_zero_lower_bound(parameters: Sequence[Parameter]) -> Booleans:
    """Return which ranges start at zero, as those of widths and angles do, with nothing below."""
    return np.array([parameter.low == 0 for parameter in parameters])


def compute_min_run_count(parameter_count: int) -> int:
    """Return enough runs for a linear model, and to estimate its noise with one run left out."""
    return parameter_count + 5
