"""The time course as a result shows it: the curves that were integrated, and the decay counts."""

from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.kinetics.activity_curve import ActivityCurve
from dosedesk.dosimetry.kinetics.time_activity import DecayHistory, MeasuredPoints, TimeCourse


@dataclass(frozen=True)
class ActivitySeries:
    """The parent's activity against time, with physical decay included.

    Attributes
    ----------
    time_h, activity
        The curve that was integrated, in `unit`. A repeated time is a step.
    point_time_h, point_activity
        The measured points, if any, converted to the same basis.
    unit
        `Bq per cell` or `kBq/mL`.
    """

    time_h: Floats
    activity: Floats
    point_time_h: Floats
    point_activity: Floats
    unit: str


@dataclass(frozen=True)
class MemberDecays:
    """The decays of one chain member.

    Attributes
    ----------
    nuclide
        Its name.
    decays_per_cell, decays_per_cell_before_replating
        In one cell: in all, and until replating.
    decays_per_ml
        In the medium.
    """

    nuclide: str
    decays_per_cell: float
    decays_per_cell_before_replating: float
    decays_per_ml: float


@dataclass(frozen=True)
class TimeCourseSummary:
    """What was integrated, and the decays that it gave.

    Attributes
    ----------
    cells, medium
        The activity curves, where there is one.
    replate_h
        The replating time, if any.
    members
        The chain members that decay, parent first.
    """

    cells: ActivitySeries | None
    medium: ActivitySeries | None
    replate_h: float | None
    members: tuple[MemberDecays, ...]


def summarise_time_course(course: TimeCourse, history: DecayHistory) -> TimeCourseSummary:
    """Summarise `history`, the integral of `course`."""
    cells, medium = history.cells, history.medium
    counts = (cells.decays, cells.decays_before_replating, medium.decays)
    in_cells, before_replating, in_medium = map(cells.chain.sum_by_nuclide, counts)
    cell_points = course.cell_points
    if cell_points:
        dilution = 0.5 ** (cell_points.times_h / course.doubling_time_h)
        cell_points = cell_points._replace(activities=cell_points.activities * dilution)
    return TimeCourseSummary(
        _build_series(cells.curve, cell_points, 1.0, "Bq per cell") if course.cells else None,
        _build_series(medium.curve, course.medium_points, 1e-3, "kBq/mL")
        if course.medium
        else None,
        course.replate_h if np.isfinite(course.replate_h) else None,
        tuple(
            MemberDecays(name, decays, before_replating[name], in_medium[name])
            for name, decays in in_cells.items()
            if decays or in_medium[name]
        ),
    )


def _build_series(
    curve: ActivityCurve, points: MeasuredPoints | None, factor: float, unit: str
) -> ActivitySeries:
    times_h = curve.edges_h.repeat(2)[1:-1]
    activities = np.column_stack([curve.start_activities, curve.end_activities]).ravel()
    is_repeat = (np.diff(times_h) == 0) & (abs(np.diff(activities)) <= 1e-9 * activities.max())
    is_kept = np.append(True, ~is_repeat)
    point_times_h, point_activities = points or (np.zeros(0), np.zeros(0))
    activities = factor * np.maximum(activities[is_kept], 0.0)
    return ActivitySeries(
        times_h[is_kept], activities, point_times_h, factor * point_activities, unit
    )
