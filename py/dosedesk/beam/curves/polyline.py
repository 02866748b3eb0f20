"""A dose curve, taken as straight lines between its samples."""

from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.checks import InputError

_ROUNDING_MM = 1e-6
_CROSSING_ITERATIONS = 4


@dataclass(frozen=True)
class Polyline:
    """Dose at strictly ascending positions. `from_samples` accepts samples in any order."""

    position_mm: Floats
    dose: Floats

    @staticmethod
    def from_samples(position_mm: Floats, dose: Floats) -> Polyline:
        """Sort the samples, and average those at one position.

        >>> Polyline.from_samples(np.array([2.0, 0.0, 2.0]), np.array([4.0, 1.0, 6.0])).dose
        array([1., 5.])
        """
        position_mm, dose = np.asarray(position_mm, dtype=float), np.asarray(dose, dtype=float)
        if position_mm.shape != dose.shape:
            raise InputError(f"A curve has {position_mm.size} positions but {dose.size} doses.")
        if not (np.isfinite(position_mm).all() and np.isfinite(dose).all()):
            raise InputError("A curve's positions and doses must be finite numbers.")
        if not (position_mm[1:] > position_mm[:-1]).all():
            position_mm, group = np.unique(position_mm, return_inverse=True)
            dose = np.bincount(group, dose) / np.bincount(group)
        if position_mm.size < 2:
            raise InputError(f"A curve needs at least 2 positions, not {position_mm.size}.")
        return Polyline(position_mm, dose)

    def is_in_range(self, position_mm: Floats | float) -> Booleans:
        first, last = self.position_mm[0] - _ROUNDING_MM, self.position_mm[-1] + _ROUNDING_MM
        return np.asarray((first <= position_mm) & (position_mm <= last))

    def interpolate_dose(self, position_mm: Floats | float) -> Floats:
        """Return the dose at each position, and NaN beyond the curve's ends."""
        dose = np.interp(position_mm, self.position_mm, self.dose)
        return np.where(self.is_in_range(position_mm), dose, np.nan)

    def average_dose(self, low_mm: Floats, high_mm: Floats) -> Floats:
        """Return the exact mean over each interval, and NaN where one passes the curve's ends."""
        low_area, high_area = self._integrate_dose(np.array([low_mm, high_mm]))
        return np.asarray((high_area - low_area) / (high_mm - low_mm))

    def find_crossing_mm(self, index: int, dose: float) -> float:
        """Return the position of `dose`, which lies between samples `index - 1` and `index`.

        Where the four nearest samples are monotonic and about evenly spaced, it follows the cubic
        through them: straight lines would widen a 4 mm penumbra by 0.3 mm at a 2 mm step.
        """
        start = max(index - 2, 0)
        x, y = self.position_mm[start : index + 2].tolist(), self.dose[start : index + 2].tolist()
        low = index - 1 - start
        step_mm = x[low + 1] - x[low]
        slope = (y[low + 1] - y[low]) / step_mm
        position_mm: float = x[low] + (dose - y[low]) / slope
        if len(x) < 4 or not all(0.4 < (x[i + 1] - x[i]) / step_mm < 2.5 for i in (0, 2)):
            return position_mm
        before, after = ((y[i + 1] - y[i]) / (x[i + 1] - x[i]) for i in (0, 2))
        if min(before / slope, after / slope) <= 0 or max(before / slope, after / slope) > 3:
            return position_mm
        second = (slope - before) / (x[2] - x[0])
        third = ((after - slope) / (x[3] - x[1]) - second) / (x[3] - x[0])
        for _ in range(_CROSSING_ITERATIONS):
            chord = slope + (position_mm - x[2]) * (second + third * (position_mm - x[0]))
            position_mm = min(max(x[1] + (dose - y[1]) / chord, x[1]), x[2])
        return position_mm

    def scale_dose(self, factor: float) -> Polyline:
        return Polyline(self.position_mm, self.dose * factor)

    def shift_positions(self, shift_mm: float) -> Polyline:
        return Polyline(self.position_mm + shift_mm, self.dose)

    def mirror_positions(self) -> Polyline:
        """Return the curve reflected about position 0."""
        return Polyline(-self.position_mm[::-1], self.dose[::-1])

    def _integrate_dose(self, end_mm: Floats) -> Floats:
        position, dose = self.position_mm, self.dose
        area = np.concatenate([[0.0], np.cumsum(np.diff(position) * (dose[1:] + dose[:-1]) / 2)])
        start = position[1:].searchsorted(end_mm, side="right")
        mean_dose: Floats = (dose[start] + self.interpolate_dose(end_mm)) / 2
        return np.asarray(area[start] + (end_mm - position[start]) * mean_dose)
