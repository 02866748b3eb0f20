"""Activity curves from measured points, and warnings about those points."""

import math
from collections.abc import Iterator

import numpy as np

from dosedesk.checks import InputError
from dosedesk.dosimetry.kinetics.activity_curve import (
    ActivityCurve,
    build_exponential_curve,
    interpolate_points,
)
from dosedesk.dosimetry.kinetics.time_activity import MeasuredPoints

# Beyond this many half-lives, undoing physical decay would overflow.
_MAX_UPTAKE_HALF_LIVES = 100
# A last point this many times above physical decay exceeds the scatter of measurements.
_MAX_UNEXPLAINED_GAIN = 1.5


def interpolate_until(
    points: MeasuredPoints, initial_activity: float, end_h: float, half_life_h: float
) -> ActivityCurve:
    """Interpolate `points`, from `initial_activity` if they start after time 0, up to `end_h`."""
    times_h, activities = points
    tail = build_exponential_curve(
        float(activities[-1]), half_life_h, max(end_h, times_h[-1]), times_h[-1]
    )
    if not times_h[-1]:
        return tail
    curve = interpolate_points(np.append(0.0, times_h), np.append(initial_activity, activities))
    return curve.add_curve(tail).truncate_time(end_h)


def compute_decay_correction(time_h: float, half_life_h: float) -> float:
    """Return the factor that corrects an activity at `time_h` to time 0."""
    if time_h > _MAX_UPTAKE_HALF_LIVES * half_life_h:
        raise InputError(
            f"An activity is given at {time_h:g} h, over {_MAX_UPTAKE_HALF_LIVES} half-lives of "
            f"{half_life_h:.3g} h after time 0. Check the times and the nuclide."
        )
    return math.exp2(time_h / half_life_h)


def subtract_uptake(
    medium: ActivityCurve, cells: ActivityCurve, cells_per_ml: float
) -> ActivityCurve:
    """Subtract the activity in the cells from the activity that was added to the medium."""
    depleted = medium.add_curve(cells.scale_activity(-cells_per_ml)).truncate_time(medium.end_h)
    lowest = min(depleted.start_activities.min(), depleted.end_activities.min())
    if lowest < -1e-9 * medium.start_activities[0]:
        raise InputError(
            "The cells hold more activity than was added to the medium; check medium_kbq_per_ml, "
            "medium_volume_ml and cell_count.",
            "exposure.cell_count",
        )
    return depleted


def describe_cell_points(points: MeasuredPoints, exposure_h: float | None) -> Iterator[str]:
    """Yield a warning for each assumption about `points`."""
    times_h, activities = points
    if times_h[0] and activities[0]:
        yield (
            f"The cells' first point is at {times_h[0]:g} h. Their activity is taken to rise "
            "linearly from 0 at time 0."
        )
    if not exposure_h and activities[-1]:
        yield (
            f"No exposure time is given, so decays in the cells after their last point, at "
            f"{times_h[-1]:g} h, are not counted."
        )
    if exposure_h and exposure_h < times_h[-1]:
        yield (
            f"The time course runs to {times_h[-1]:g} h, but the exposure time is "
            f"{exposure_h:g} h; later decays are not counted."
        )


def describe_slow_decline(
    points: MeasuredPoints, wash_h: float, half_life_h: float
) -> Iterator[str]:
    """Yield a warning if, after their peak and `wash_h`, `points` outlast physical decay."""
    times_h, activities = points
    start = np.searchsorted(times_h, max(times_h[activities.argmax()], wash_h))
    if start < len(times_h):
        remaining = activities[start] * 0.5 ** ((times_h[-1] - times_h[start]) / half_life_h)
        if activities[-1] > _MAX_UNEXPLAINED_GAIN * remaining:
            yield (
                f"From {times_h[start]:g} h to {times_h[-1]:g} h the cells' activity falls "
                f"more slowly than physical decay (half-life {half_life_h:.3g} h), which "
                "implies continued uptake. Check the nuclide, and whether the values are "
                "decay-corrected."
            )
