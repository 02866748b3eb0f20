"""The request fields of a response and a target."""

from dataclasses import dataclass
from typing import Annotated

from dosedesk.alpha.partial_exposure import check_exposure, complete_exposure
from dosedesk.alpha.request_fields import Z0
from dosedesk.cell.scenario_fields import ScenarioFields
from dosedesk.cell.time_course_fields import TimeCourseFields
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.dose_model import DEFAULT_REPAIR_HALF_TIME_H, ResponseParameters

LQ_ALPHA = Quantity("α", "Gy⁻¹", 0, 100)
LQ_BETA = Quantity("β", "Gy⁻²", 0, 100)
_TARGETS = "target_dose_gy", "target_survival", "target_tcp"


@dataclass(frozen=True, kw_only=True)
class ResponseFields(ScenarioFields):
    """Response and target: the radiosensitivity of the cells, and optionally a target.

    Attributes
    ----------
    z0_gy
        The specific energy from alphas that a cell survives with a probability of 1/e.
    lq_alpha_per_gy, lq_beta_per_gy2
        The linear-quadratic response to electrons. If only one is given, the other is 0.
    repair_half_time_h
        The half-time of sublethal damage repair, for the β term of the electrons' response.
    target_dose_gy, target_survival, target_tcp
        At most one outcome, for which the activity is solved. The exposure may give times alone.
    """

    z0_gy: Annotated[float, Z0] | None = None
    lq_alpha_per_gy: Annotated[float, LQ_ALPHA] | None = None
    lq_beta_per_gy2: Annotated[float, LQ_BETA] | None = None
    repair_half_time_h: Annotated[float, Quantity("Repair half-time", "h", 1e-3, 1e6)] = (
        DEFAULT_REPAIR_HALF_TIME_H
    )
    target_dose_gy: Annotated[float, Quantity("Target dose", "Gy", 1e-6, 1e6)] | None = None
    target_survival: (
        Annotated[float, Quantity("Target surviving fraction", "", 1e-15, 0.9999)] | None
    ) = None
    target_tcp: Annotated[float, Quantity("Target TCP", "", 1e-4, 0.999999)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(targets := self.target_names) > 1:
            raise InputError(f"{' and '.join(targets)} are set; set only one target.", targets[1])

    @property
    def target_names(self) -> list[str]:
        """The names of the targets that are set."""
        return [name for name in _TARGETS if getattr(self, name)]

    @property
    def response_parameters(self) -> ResponseParameters:
        return ResponseParameters(
            self.z0_gy, self.lq_alpha_per_gy, self.lq_beta_per_gy2, self.repair_half_time_h
        )

    def complete_exposure(self) -> TimeCourseFields:
        """Return the exposure, with a unit activity if it has only times."""
        return complete_exposure(self.exposure, "dose_gy", self.source_fractions)

    def _check_exposure(self) -> None:
        check_exposure(self.complete_exposure() if self.target_names else self.exposure)
