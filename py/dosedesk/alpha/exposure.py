"""An exposure as a laboratory reports it: activity and time."""

# Only an exposure with a duration needs these.
__lazy_modules__ = [
    "dosedesk.dosimetry.kinetics.activity_curve",
    "dosedesk.dosimetry.kinetics.bateman",
    "dosedesk.dosimetry.kinetics.time_activity",
]

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Annotated, Self

from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.dosimetry.kinetics import DEFAULT_STOCK_AGE_H
from dosedesk.dosimetry.kinetics.activity_curve import build_exponential_curve
from dosedesk.dosimetry.kinetics.bateman import S_PER_H
from dosedesk.dosimetry.kinetics.time_activity import TimeCourse
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain

_DECAYS = Quantity("Decays per cell", "", 0, 1e9, low_excluded=True)
_ACTIVITY = Quantity("Activity per cell", "Bq", 0, 1e4, low_excluded=True)
_EXPOSURE_TIME = Quantity("Exposure time", "h", 0, 1e6, low_excluded=True)
_BIOLOGICAL_HALF_LIFE = Quantity("Biological half-life", "h", 0, 1e9, low_excluded=True)
_RESIDENCE_TIME = Quantity("Time-integrated activity coefficient", "h", 0, 1e6, low_excluded=True)
_CONCENTRATION = Quantity("Activity in the medium", "kBq/mL", 0, 1e9, low_excluded=True)
_INCUBATION_TIME = Quantity("Incubation time", "h", 0, 1e6, low_excluded=True)
_HALF_LIFE = Quantity("Physical half-life", "h", 0, 1e15, low_excluded=True)
_STOCK_AGE = Quantity("Stock age", "h", 0, 1e6)

type FieldRules = Iterable[tuple[str, tuple[str, ...]]]

_REQUIREMENTS: FieldRules = (
    ("activity_bq_per_cell", ("exposure_h", "residence_h")),
    ("exposure_h", ("activity_bq_per_cell",)),
    ("residence_h", ("activity_bq_per_cell",)),
    ("biological_half_life_h", ("exposure_h",)),
    ("medium_kbq_per_ml", ("incubation_h",)),
    ("incubation_h", ("medium_kbq_per_ml",)),
    ("half_life_h", ("exposure_h", "incubation_h")),
)
_EXCLUSIONS: FieldRules = (
    ("decays_per_cell", ("activity_bq_per_cell",)),
    ("exposure_h", ("residence_h",)),
)


@dataclass(frozen=True, kw_only=True)
class Exposure(ValidatedRecord):
    """Exposure: the parent's initial activity in the cells and in the medium, and its duration.

    Attributes
    ----------
    decays_per_cell
        Parent decays per cell, in place of an activity and a time.
    activity_bq_per_cell
        The activity in a cell. It requires `exposure_h` or `residence_h`.
    exposure_h
        The time over which decays in the cells are counted.
    biological_half_life_h
        The half-life of clearance from the cells, for parent and daughters alike.
    residence_h
        MIRDcell's time-integrated activity coefficient, in place of `exposure_h`.
    medium_kbq_per_ml
        The activity concentration of the medium. It requires `incubation_h`.
    incubation_h
        The time until the medium is removed.
    half_life_h
        The half-life of a user-defined source, whose activity is otherwise constant.
    stock_age_h
        The time from purification to the start, in which daughters grow in the medium's stock
        solution. 0 gives the pure parent.
    """

    decays_per_cell: Annotated[float, _DECAYS] | None = None
    activity_bq_per_cell: Annotated[float, _ACTIVITY] | None = None
    exposure_h: Annotated[float, _EXPOSURE_TIME] | None = None
    biological_half_life_h: Annotated[float, _BIOLOGICAL_HALF_LIFE] | None = None
    residence_h: Annotated[float, _RESIDENCE_TIME] | None = None
    medium_kbq_per_ml: Annotated[float, _CONCENTRATION] | None = None
    incubation_h: Annotated[float, _INCUBATION_TIME] | None = None
    half_life_h: Annotated[float, _HALF_LIFE] | None = None
    stock_age_h: Annotated[float, _STOCK_AGE] = DEFAULT_STOCK_AGE_H

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_combinations()

    @property
    def is_in_cells(self) -> bool:
        return bool(self.decays_per_cell or self.activity_bq_per_cell)

    @property
    def is_in_medium(self) -> bool:
        return bool(self.medium_kbq_per_ml)

    @property
    def is_given(self) -> bool:
        return self.is_in_cells or self.is_in_medium

    @property
    def half_life_s(self) -> float:
        """The half-life of a user-defined source; infinite if none is given."""
        return self.half_life_h * S_PER_H if self.half_life_h else math.inf

    @property
    def untimed_decays_per_cell(self) -> float:
        """The parent decays per cell that were given without a time course, or 0."""
        if self.activity_bq_per_cell and self.residence_h:
            return self.activity_bq_per_cell * self.residence_h * S_PER_H
        return self.decays_per_cell or 0.0

    def build_time_course(self, chain: DecayChain) -> TimeCourse | None:
        """Build the activity curves of `chain`'s parent; `None` if no amount has a duration."""
        if not (self.exposure_h or self.incubation_h):
            return None
        half_life_h = chain.parent.half_life_s / S_PER_H
        biological_half_life_h = self.biological_half_life_h or math.inf
        cells = medium = None
        if self.activity_bq_per_cell and self.exposure_h:
            rate_per_h = 1 / half_life_h + 1 / biological_half_life_h
            effective_h = 1 / rate_per_h if rate_per_h else math.inf
            cells = build_exponential_curve(self.activity_bq_per_cell, effective_h, self.exposure_h)
        if self.medium_kbq_per_ml and self.incubation_h:
            bq_per_ml = 1e3 * self.medium_kbq_per_ml
            medium = build_exponential_curve(bq_per_ml, half_life_h, self.incubation_h)
        return TimeCourse(
            cells=cells,
            medium=medium,
            stock_age_h=self.stock_age_h,
            biological_half_life_h=biological_half_life_h,
        )

    def replace_activity(self, activity: float, is_in_medium: bool) -> Self:
        """Return a copy with `activity`, in kBq/mL of medium or else in Bq per cell."""
        if is_in_medium:
            return replace(self, medium_kbq_per_ml=activity)
        return replace(self, activity_bq_per_cell=activity)

    def list_set_fields(self) -> set[str]:
        return {field.name for field in fields(self) if getattr(self, field.name) is not None}

    def _check_combinations(self) -> None:
        self._check_rules(_EXCLUSIONS, _REQUIREMENTS)

    def _check_rules(self, exclusions: FieldRules, requirements: FieldRules) -> None:
        """Check that a set field has none of its `exclusions`, and one of its `requirements`."""
        set_names = self.list_set_fields()
        for name, others in exclusions:
            if name in set_names and (other := next(filter(set_names.__contains__, others), None)):
                raise InputError(f"{name} and {other} are both set; set only one.", other)
        for name, others in requirements:
            if name in set_names and set_names.isdisjoint(others):
                message = f"This is missing; {name} requires {' or '.join(others)}."
                raise InputError(message, others[0])
