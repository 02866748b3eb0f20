"""Estimates of the beam's direction, surface and axis, from the mean dose along each grid axis."""

from collections.abc import Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.scan import MIN_POINTS
from dosedesk.beam.readers.settings import Direction

_DIRECTIONS: tuple[tuple[Direction, Direction], ...] = (("+x", "-x"), ("+y", "-y"), ("+z", "-z"))
# Levels are fractions of a curve's maximum. A lateral axis is symmetric to within this level.
_MAX_LATERAL_ASYMMETRY = 0.1
# The surface dose of a therapy beam is higher than this.
_MAX_TAIL_LEVEL = 0.12
# Attenuation lowers a photon dose by under 0.7% per mm; build-up raises it by 1.3% or more.
_MAX_ATTENUATION_PER_MM = 0.009
_MAX_BUILD_UP_MM = 45.0
# Above the water, the dose changes at less than this fraction of the build-up's rate.
_MAX_AIR_SLOPE_RATIO = 0.3
_MIN_BUILD_UP = 0.05


def detect_direction(
    centres_mm: Sequence[Floats], mean_doses: Sequence[Floats], default: Direction
) -> Direction:
    """Return the beam's direction: along the asymmetric axis, from the end with the build-up."""
    curves = []
    for position_mm, dose in zip(centres_mm, mean_doses, strict=True):
        first, last = np.flatnonzero(dose > 0)[[0, -1]]
        curves.append((position_mm[first : last + 1], dose[first : last + 1] / dose.max()))
    asymmetries = [_measure_asymmetry(*curve) for curve in curves]
    if max(asymmetries) < _MAX_LATERAL_ASYMMETRY:
        return default
    axis = "xyz".index(default[1])
    if 3 * asymmetries[axis] <= max(asymmetries):
        axis = asymmetries.index(max(asymmetries))
    return _DIRECTIONS[axis][not _is_surface_at_start(*curves[axis])]


def _measure_asymmetry(position_mm: Floats, level: Floats) -> float:
    """Return the largest difference from the mirrored curve.

    A curve with two tails may be an off-centre profile, so it is mirrored about its own centre.
    """
    if level.size < MIN_POINTS:
        return 0.0
    low_mm, high_mm = position_mm[[0, -1]]
    has_two_tails = max(level[0], level[-1]) < 2 * _MAX_TAIL_LEVEL
    centre_mm = find_field_centre_mm(position_mm, level) if has_two_tails else None
    if centre_mm is not None:
        radius_mm = min(centre_mm - low_mm, high_mm - centre_mm)
        low_mm, high_mm = centre_mm - radius_mm, centre_mm + radius_mm
    samples = np.interp(np.linspace(low_mm, high_mm, 20), position_mm, level)
    return float(abs(samples - samples[::-1]).max())


def _is_surface_at_start(position_mm: Floats, level: Floats) -> bool:
    """Whether a depth dose, which may cover any range of depths, has its surface at index 0."""
    if min(level[0], level[-1]) < _MAX_TAIL_LEVEL:
        return bool(level[0] > level[-1])
    peak_mm = position_mm[level.argmax()]
    lengths_mm = np.array([peak_mm - position_mm[0], position_mm[-1] - peak_mm])
    # Within 5 mm of the peak, a change is noise rather than a gradient.
    rates = (1 - level[[0, -1]]) / np.maximum(lengths_mm, 5.0)
    steep_end = int(rates.argmax())
    # A build-up saturates: half way to the peak, most of the rise is complete.
    end_mm, end_level = position_mm[-steep_end], level[-steep_end]
    middle_level = np.interp((end_mm + peak_mm) / 2, position_mm, level)
    is_linear_decline = lengths_mm.min() == 0 and 1 - middle_level > 0.45 * (1 - end_level)
    if rates[steep_end] < _MAX_ATTENUATION_PER_MM or is_linear_decline:
        return bool(lengths_mm[0] <= lengths_mm[1])
    is_electron_fall_off = (
        rates.min() > _MAX_ATTENUATION_PER_MM or lengths_mm[steep_end] > _MAX_BUILD_UP_MM
    )
    return bool(level[0] > level[-1]) if is_electron_fall_off else steep_end == 0


def count_air_layers(depth_mm: Floats, dose: Floats) -> int:
    """Return how many leading layers of a depth dose lie above the water and still hold dose.

    In water, the dose builds up from the first layer. Air shows as a plateau before that rise,
    which takes two layers to detect.
    """
    peak = int(dose.argmax())
    level = dose[: peak + 1] / dose[peak]
    if peak < 3:
        return 0
    # The surface is the layer furthest below the chord from the first layer to mid build-up.
    middle = int((level > (1 + level[0]) / 2).argmax())
    if middle < 2:
        return 0
    chord = np.interp(depth_mm[:middle], depth_mm[[0, middle]], level[[0, middle]])
    last_air = int((chord - level[:middle]).argmax())
    if last_air == 0 or 1 - level[last_air] < _MIN_BUILD_UP:
        return 0
    # A Bragg peak also rises from a plateau, but ever more steeply.
    if depth_mm[peak] - depth_mm[middle] < (depth_mm[middle] - depth_mm[last_air]) / 2:
        return 0
    air_slope = (level[last_air] - level[0]) / (depth_mm[last_air] - depth_mm[0])
    water_slope = (level[middle] - level[last_air]) / (depth_mm[middle] - depth_mm[last_air])
    return last_air + 1 if air_slope < _MAX_AIR_SLOPE_RATIO * water_slope else 0


def find_field_centre_mm(position_mm: Floats, dose: Floats) -> float | None:
    """Return the midpoint of the half-maximum edges, if the curve includes both."""
    half_maximum = dose.max() / 2
    first, last = np.flatnonzero(dose >= half_maximum)[[0, -1]]
    if first == 0 or last == dose.size - 1:
        return None
    pairs = [first - 1, first], [last + 1, last]
    return sum(float(np.interp(half_maximum, dose[pair], position_mm[pair])) for pair in pairs) / 2
