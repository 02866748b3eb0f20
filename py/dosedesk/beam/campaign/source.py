"""The columns of a plan that describe the primary electron beam, in any usual convention."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dosedesk.checks import InputError

FWHM_PER_SIGMA = math.sqrt(8 * math.log(2))

_WIDTH = "(?P<width>fwhm|sigma|sd)"
_COLUMNS = {
    "energy": re.compile("(mean_|initial_)?energy_(?P<unit>mev|kev)"),
    "energy_spread": re.compile(rf"energy_(spread_)?{_WIDTH}_(?P<unit>mev|kev|percent)"),
    "spot_x": re.compile(rf"(focal_)?spot_(x_)?{_WIDTH}(_x)?_(?P<unit>cm|mm)"),
    "spot_y": re.compile(rf"(focal_)?spot_(y_)?{_WIDTH}(_y)?_(?P<unit>cm|mm)"),
    "divergence": re.compile(rf"(divergence|(angular_)?spread)_({_WIDTH}_)?(?P<unit>deg|mrad)"),
}
_SCALES = {"kev": 1e-3, "mm": 0.1, "mrad": math.degrees(1e-3), "percent": 0.01}
_SUBJECTS = {
    "energy_spread": "the Gaussian energy spectrum",
    "spot_x": "the Gaussian focal spot in x",
    "spot_y": "the Gaussian focal spot in y",
    "divergence": "the electrons' angle, per axis",
}
KNOWN_COLUMNS = (
    "energy_mev, energy_fwhm_mev, energy_sigma_percent, spot_fwhm_cm, spot_x_sigma_mm, "
    "divergence_deg"
)


@dataclass(frozen=True)
class ElectronSource:
    """One run's source. `None` keeps the template's value. Widths are standard deviations."""

    energy_mev: float | None
    energy_sd: float | None
    is_energy_sd_relative: bool
    spot_x_sd_cm: float | None
    spot_y_sd_cm: float | None
    divergence_sd_deg: float | None

    @property
    def has_spot(self) -> bool:
        return (self.spot_x_sd_cm, self.spot_y_sd_cm) != (None, None)

    def compute_energy_sd_mev(self, energy_mev: float) -> float:
        return (self.energy_sd or 0.0) * (energy_mev if self.is_energy_sd_relative else 1.0)


class SourceColumns:
    """Which column of a plan gives each quantity of the source."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._matches: dict[str, re.Match[str]] = {}
        for key in keys:
            for quantity, pattern in _COLUMNS.items():
                if not (match := pattern.fullmatch(key)):
                    continue
                if (other := self._matches.setdefault(quantity, match).string) != key:
                    message = f"{other} and {key} set the same quantity; keep one."
                    raise InputError(message, "plan")

    def create_source(self, values: Mapping[str, float]) -> ElectronSource:
        def convert_quantity(quantity: str) -> float | None:
            if not (match := self._matches.get(quantity)):
                return None
            value = values[match.string]
            if value < 0 or (quantity == "energy" and value == 0):
                raise InputError(f"{match.string} is {value:g}; it must be positive.", "plan")
            is_fwhm = match.groupdict().get("width") == "fwhm"
            return value * _SCALES.get(match["unit"], 1.0) / (FWHM_PER_SIGMA if is_fwhm else 1.0)

        spread = self._matches.get("energy_spread")
        return ElectronSource(
            convert_quantity("energy"),
            convert_quantity("energy_spread"),
            bool(spread and spread["unit"] == "percent"),
            convert_quantity("spot_x"),
            convert_quantity("spot_y"),
            convert_quantity("divergence"),
        )

    def define_columns(self, settings: Mapping[str, str]) -> dict[str, str]:
        """Return each column's definition. `settings` says how the code takes each quantity."""
        definitions: dict[str, str] = {}
        for quantity, match in self._matches.items():
            width = "FWHM" if match.groupdict().get("width") == "fwhm" else "Standard deviation"
            meaning = "Mean kinetic energy of the electrons"
            if quantity != "energy":
                meaning = f"{width} of {_SUBJECTS[quantity]}"
            if match.string in definitions:
                meaning = meaning.replace(" in y", " in x and y")
            definitions[match.string] = f"{meaning} ({settings[quantity]})."
        return definitions
