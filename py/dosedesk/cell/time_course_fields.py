"""The request fields of a time course, and their conversion to activity curves."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from dosedesk.alpha.partial_exposure import PartialExposure
from dosedesk.cell.time_course_curves import (
    compute_decay_correction,
    describe_cell_points,
    describe_slow_decline,
    interpolate_until,
    subtract_uptake,
)
from dosedesk.cell.time_course_reader import TimeCourseTable, read_time_course
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.kinetics.activity_curve import (
    LN_2,
    ActivityCurve,
    build_exponential_curve,
    build_phase_curve,
)
from dosedesk.dosimetry.kinetics.bateman import S_PER_H
from dosedesk.dosimetry.kinetics.time_activity import MeasuredPoints, TimeCourse
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.files import File

_BQ_PER_KBQ = 1e3

_CELL_AMOUNTS = ("activity_bq_per_cell", "uptake_percent")
_PHASES = ("uptake_half_time_h", "washed_off_fraction", "efflux_half_time_h")
# Each field needs one of the fields listed for it.
_REQUIREMENTS = (
    ("activity_bq_per_cell", ("exposure_h", "residence_h")),
    ("uptake_percent", ("exposure_h",)),
    ("residence_h", ("activity_bq_per_cell",)),
    ("exposure_h", (*_CELL_AMOUNTS, "time_course", "medium_kbq_per_ml")),
    ("medium_kbq_per_ml", ("incubation_h",)),
    ("incubation_h", ("medium_kbq_per_ml", "time_course", *_PHASES)),
    ("half_life_h", ("exposure_h", "incubation_h", "time_course")),
    ("uptake_half_time_h", ("incubation_h",)),
    ("washed_off_fraction", ("incubation_h",)),
    ("efflux_plateau_fraction", ("efflux_half_time_h",)),
    ("medium_volume_ml", ("cell_count",)),
    ("cell_count", ("medium_volume_ml",)),
    *((name, _CELL_AMOUNTS) for name in (*_PHASES, "biological_half_life_h")),
    *(
        (name, ("exposure_h", "time_course"))
        for name in (*_PHASES, "biological_half_life_h", "doubling_time_h", "replate_h")
    ),
)
# Each field excludes all of the fields listed for it.
_EXCLUSIONS = (
    ("decays_per_cell", (*_CELL_AMOUNTS, "exposure_h", "time_course")),
    ("residence_h", ("exposure_h", "time_course")),
    ("activity_bq_per_cell", ("uptake_percent",)),
    ("biological_half_life_h", _PHASES),
)


@dataclass(frozen=True, kw_only=True)
class TimeCourseFields(PartialExposure):
    """Time course: an exposure whose activity is measured against time, or follows phases.

    The phases are uptake until the wash at `incubation_h`, then efflux. With `uptake_half_time_h`,
    the activity in the cells is that just before the wash; otherwise it is that at time 0.

    Attributes
    ----------
    time_course
        A table of `time_h` with `activity_bq_per_cell` or `uptake_percent`, and/or
        `medium_kbq_per_ml`. A repeated time is a step.
    is_decay_corrected
        Whether the activities given are corrected to time 0, rather than as measured.
    uptake_percent
        In place of `activity_bq_per_cell`: the percentage of the added activity in all the cells.
    medium_volume_ml
        The medium of one well. With `cell_count`, it converts a percentage to Bq per cell, depletes
        the added activity by the uptake, and lets escaped daughters decay in the medium.
    cell_count
        The number of cells in `medium_volume_ml`.
    uptake_half_time_h
        The half-time of the approach to saturation.
    washed_off_fraction
        The fraction of the cells' activity that the wash removes.
    efflux_half_time_h
        The biological half-time after the wash.
    efflux_plateau_fraction
        The fraction of the activity after the wash that efflux never removes.
    replate_h
        When the cells are reseeded sparsely. Afterwards only the self-dose acts.
    doubling_time_h
        Division dilutes the activity from time 0. Omit it if the values already include dilution.
    """

    time_course: File | None = None
    is_decay_corrected: bool = False
    uptake_percent: (
        Annotated[float, Quantity("Uptake", "% of added activity", 0, 100, True)] | None
    ) = None
    medium_volume_ml: Annotated[float, Quantity("Medium volume", "mL", 1e-6, 1e4)] | None = None
    cell_count: Annotated[float, Quantity("Cells in that medium", "", 1, 1e12)] | None = None
    uptake_half_time_h: Annotated[float, Quantity("Uptake half-time", "h", 1e-3, 1e6)] | None = None
    washed_off_fraction: Annotated[float, Quantity("Fraction washed off", "", 0, 1)] | None = None
    efflux_half_time_h: Annotated[float, Quantity("Efflux half-time", "h", 1e-3, 1e6)] | None = None
    efflux_plateau_fraction: Annotated[float, Quantity("Plateau fraction", "", 0, 1)] | None = None
    replate_h: Annotated[float, Quantity("Replating time", "h", 0, 1e6)] | None = None
    doubling_time_h: Annotated[float, Quantity("Doubling time", "h", 1, 1e6)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        columns = filter(None, (self._table.cells, self._table.percent, self._table.medium))
        if self.time_course and not any(column.activities.any() for column in columns):
            raise InputError("Every activity in the time course is 0.", "time_course")

    @property
    def is_in_cells(self) -> bool:
        amounts = self.decays_per_cell, self.activity_bq_per_cell, self.uptake_percent
        return any((*amounts, self._table.cells, self._table.percent))

    @property
    def is_in_medium(self) -> bool:
        return bool(self.medium_kbq_per_ml or self._table.medium)

    @property
    def is_percentage(self) -> bool:
        """Whether the uptake is given as a percentage of the added activity."""
        return bool(self.uptake_percent or self._table.percent)

    def build_time_course(self, chain: DecayChain) -> TimeCourse | None:
        """Build the curves of `chain`'s parent, or `None` if no activity is given against time.

        With `decays_per_cell` or `residence_h`, the result has no curve for the cells.
        """
        half_life_h = chain.parent.half_life_s / S_PER_H
        warnings = list(self._table.warnings)
        medium_points = self._convert_points(self._table.medium, _BQ_PER_KBQ, half_life_h)
        medium = self._build_medium_curve(medium_points, half_life_h)
        added_bq_per_ml = float(medium.start_activities.max()) if medium else 0.0
        cells_per_ml = self.cell_count / (self.medium_volume_ml or 1) if self.cell_count else None
        bq_per_percent = added_bq_per_ml / 100 / (cells_per_ml or 1)
        cell_points = self._convert_points(self._table.cells, 1.0, half_life_h)
        cell_points = cell_points or self._convert_points(
            self._table.percent, bq_per_percent, half_life_h
        )
        activity_bq = self.activity_bq_per_cell or (self.uptake_percent or 0) * bq_per_percent
        cells = None
        if cell_points:
            end_h = self.exposure_h or float(cell_points.times_h[-1])
            cells = interpolate_until(cell_points, 0.0, end_h, half_life_h)
            warnings += describe_cell_points(cell_points, self.exposure_h)
            if not self.is_decay_corrected:
                wash_h = medium.end_h if medium else 0.0
                warnings += describe_slow_decline(cell_points, wash_h, half_life_h)
        elif activity_bq and self.exposure_h:
            cells = self._build_phases(activity_bq, half_life_h, self.exposure_h)
        if not cells and not medium:
            return None
        replate_h = math.inf if self.replate_h is None else self.replate_h
        if medium and self.exposure_h and self.exposure_h < min(medium.end_h, replate_h):
            warnings.append(
                f"The medium stays until {medium.end_h:g} h, but the exposure time is "
                f"{self.exposure_h:g} h; its later decays are not counted."
            )
        if self._table.is_titled_corrected and not self.is_decay_corrected:
            warnings.append(
                "A title of the time course mentions a correction, but its values are taken as "
                "measured. If they are corrected for decay, mark them as decay-corrected."
            )
        if cells and medium and cells_per_ml and not medium_points:
            medium = subtract_uptake(medium, cells, cells_per_ml)
        return TimeCourse(
            cells=cells,
            medium=medium,
            exposure_h=self.exposure_h or math.inf,
            replate_h=replate_h,
            stock_age_h=self.stock_age_h,
            biological_half_life_h=self.biological_half_life_h or math.inf,
            doubling_time_h=self.doubling_time_h or math.inf,
            cells_per_ml=cells_per_ml,
            cell_points=cell_points,
            medium_points=medium_points,
            warnings=tuple(warnings),
        )

    @cached_property
    def _table(self) -> TimeCourseTable:
        try:
            return read_time_course(self.time_course) if self.time_course else TimeCourseTable()
        except InputError as error:
            raise InputError(error.message, "time_course") from None

    def check_complete(self) -> None:
        self._check_rules(_EXCLUSIONS, _REQUIREMENTS)
        is_set = self.list_set_fields().__contains__
        table = self._table
        repeated = _CELL_AMOUNTS * bool(table.cells or table.percent)
        for name in filter(is_set, repeated + ("medium_kbq_per_ml",) * bool(table.medium)):
            raise InputError(f"{name} is set, and the time course gives it too; keep one.", name)
        if self.uptake_percent or table.percent:
            requirements = {"medium_kbq_per_ml": self.is_in_medium, "cell_count": self.cell_count}
            for name in (name for name, value in requirements.items() if not value):
                message = (
                    "uptake_percent requires medium_kbq_per_ml, medium_volume_ml and cell_count."
                )
                raise InputError(message, name)
        for points, name in (
            (table.medium, "incubation_h"),
            (table.cells or table.percent, "exposure_h"),
        ):
            if points and not points.times_h[-1] and not is_set(name):
                raise InputError(f"The time course has only time 0, so it requires {name}.", name)

    def _convert_points(
        self, points: MeasuredPoints | None, factor: float, half_life_h: float
    ) -> MeasuredPoints | None:
        """Convert the unit by `factor`, and restore physical decay to corrected values."""
        if not points:
            return None
        half_lives = points.times_h / half_life_h * self.is_decay_corrected
        return MeasuredPoints(points.times_h, factor * points.activities * 0.5**half_lives)

    def _build_medium_curve(
        self, points: MeasuredPoints | None, half_life_h: float
    ) -> ActivityCurve | None:
        """Build the curve in Bq/mL. The activity is added at time 0, whenever it was measured."""
        if points:
            times_h, activities = points
            initial = activities[0] * compute_decay_correction(float(times_h[0]), half_life_h)
            end_h = self.incubation_h or float(times_h[-1])
            return interpolate_until(points, initial, end_h, half_life_h)
        if self.medium_kbq_per_ml and self.incubation_h:
            initial = self.medium_kbq_per_ml * _BQ_PER_KBQ
            return build_exponential_curve(initial, half_life_h, self.incubation_h)
        return None

    def _build_phases(self, activity_bq: float, half_life_h: float, end_h: float) -> ActivityCurve:
        wash_h = self.incubation_h or 0.0
        if self.uptake_half_time_h and not self.is_decay_corrected:
            activity_bq *= compute_decay_correction(wash_h, half_life_h)
        corrected = build_phase_curve(
            activity_bq,
            wash_h=wash_h,
            end_h=end_h,
            uptake_half_time_h=self.uptake_half_time_h,
            washed_off_fraction=self.washed_off_fraction or 0.0,
            efflux_half_time_h=self.efflux_half_time_h or math.inf,
            plateau_fraction=self.efflux_plateau_fraction or 0.0,
        )
        loss_per_h = LN_2 / half_life_h + LN_2 / (self.biological_half_life_h or math.inf)
        return corrected.scale_activity(1.0, loss_per_h).truncate_time(end_h)
