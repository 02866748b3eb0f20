"""The request fields of an assay and of its reference radiation."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from dosedesk.cell.response_fields import LQ_ALPHA, LQ_BETA, ResponseFields
from dosedesk.cell.time_course_fields import TimeCourseFields
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.dosimetry.geometry.source_regions import Source
from dosedesk.tables.column_mapping import TableFields

type AssayModel = Literal["z0", "linear-quadratic"]

ASSAY_MODEL_LABELS: dict[AssayModel, str] = {"z0": "z0", "linear-quadratic": "Linear-quadratic"}


@dataclass(frozen=True, kw_only=True)
class AssayFields(TableFields):
    """Assay: survival or colony counts against dose or activity, and the model to fit.

    Attributes
    ----------
    model
        By default `z0` where alphas give a dose, and otherwise `linear-quadratic`.
    series
        The only series to fit. By default, all are fitted side by side.
    amount_factor
        A calibration factor for the table's activities or doses, except an external beam's.
    """

    model: AssayModel | None = None
    series: str | None = None
    amount_factor: Annotated[float, Quantity("Calibration factor", "", 1e-3, 1e3)] = 1.0


@dataclass(frozen=True, kw_only=True)
class ReferenceFields(ValidatedRecord):
    """Reference: the radiation for the RBE, given in at most one of three ways.

    Attributes
    ----------
    reference
        An assay against the acute dose of an external beam, such as X-rays.
    reference_alpha_per_gy, reference_beta_per_gy2
        The known response to such a beam. If only one is given, the other is 0.
    reference_series
        The name of one of the assay's own series.
    """

    reference: TableFields | None = None
    reference_alpha_per_gy: Annotated[float, replace(LQ_ALPHA, label="Reference α")] | None = None
    reference_beta_per_gy2: Annotated[float, replace(LQ_BETA, label="Reference β")] | None = None
    reference_series: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_reference()

    def _check_reference(self) -> None:
        parameters = self.reference_alpha_per_gy, self.reference_beta_per_gy2
        if parameters != (None, None) and not any(parameters):
            message = "The reference's α and β are 0; one must be positive."
            raise InputError(message, "reference_alpha_per_gy")
        if sum(map(bool, (self.reference, any(parameters), self.reference_series))) > 1:
            raise InputError(
                "Give only one of reference, reference_series, and reference_alpha_per_gy with "
                "reference_beta_per_gy2.",
                "reference",
            )


@dataclass(frozen=True, kw_only=True)
class AssayRequest(ReferenceFields, AssayFields, ResponseFields):
    """An experiment and its assay. The response of the particle that is not fitted is held.

    Attributes
    ----------
    exposure
        The time course. The table supplies the amounts, which scale cells and medium together.
    """

    exposure: TimeCourseFields = field(default_factory=TimeCourseFields)

    def __post_init__(self) -> None:
        if not self.is_external_beam:
            super().__post_init__()
            return
        ValidatedRecord.__post_init__(self)
        self._check_reference()
        if self.target_names or self.exposure != TimeCourseFields():
            message = "A target or an exposure requires an emitter, a cell and a source."
            raise InputError(message, "nuclide")

    @property
    def is_external_beam(self) -> bool:
        """Whether α and β are fitted without an emitter or a source, so to an acute dose."""
        emitters = self.nuclide, self.energy_mev, self.electron_kev, self.lines
        return self.model == "linear-quadratic" and not any((*emitters, self.source, self.mixture))

    def _check_exposure(self) -> None:
        """Defer the check until the table's amount is known."""

    def _check_cluster(self, source: Source) -> None:
        """Accept a cluster `source` unless a field distinguishes a cell from its neighbours."""
        conflicts = {
            "geometry": self.geometry != "suspension",
            "labelled_fraction": self.labelled_fraction < 1,
            "uptake_spread": self.uptake_spread,
            "exposure.replate_h": self.exposure.replate_h is not None,
            "exposure.medium_volume_ml": self.exposure.medium_volume_ml,
            "exposure.time_course": self.exposure.is_in_medium,
        }
        if path := next((path for path, is_set in conflicts.items() if is_set), None):
            raise InputError(
                f"Source is {source}, an unbounded cluster of identical cells without medium, "
                f"which conflicts with {path}. Choose nucleus, surface or cytoplasm.",
                path,
            )
