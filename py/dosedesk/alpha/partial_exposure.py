"""An exposure that gives times alone, because an assay or a target supplies the amounts."""

from collections.abc import Collection
from dataclasses import dataclass

from dosedesk.alpha.assay_units import AmountName
from dosedesk.alpha.exposure import Exposure
from dosedesk.checks import InputError
from dosedesk.dosimetry.scenario import Scenario

_DESCRIPTIONS = {
    "decays_per_cell": "decays per cell",
    "activity_bq_per_cell": "activities per cell",
    "medium_kbq_per_ml": "activities in the medium",
}


@dataclass(frozen=True, kw_only=True)
class PartialExposure(Exposure):
    """An exposure that may give times alone. Amounts only fix the ratio of cells to medium."""

    def _check_combinations(self) -> None:
        """Defer to `check_complete`, since only the request knows which amount may be absent."""

    def check_complete(self) -> None:
        """Check the combination of fields, as for any other exposure."""
        super()._check_combinations()


def check_exposure(exposure: Exposure) -> None:
    """Raise `InputError`, for a request's field `exposure`, unless it is complete."""
    try:
        if isinstance(exposure, PartialExposure):
            exposure.check_complete()
    except InputError as error:
        raise error.prefix_field_path("exposure") from None


def complete_exposure[Given: Exposure](
    exposure: Given, amount: AmountName, sources: Collection[str]
) -> Given:
    """Return `exposure` with a unit activity where it gives only a time.

    Parameters
    ----------
    exposure
        The user's amounts and times.
    amount
        The quantity that the assay's table varies; `dose_gy` for a target.
    sources
        The source regions of the scenario.

    Raises
    ------
    InputError
        If a time is missing, or the ratio of the cells' activity to the medium's is unknown.
    """
    has_cell_source = any(source != "medium" for source in sources)
    if amount in ("decays_per_cell", "activity_bq_per_cell") and not has_cell_source:
        raise InputError(
            f"The data are {_DESCRIPTIONS[amount]}, but the source is the medium. Choose the "
            "region of the cell that holds the activity.",
            "source",
        )
    names = exposure.list_set_fields()
    name = _find_arbitrary_activity(names, amount, has_cell_source, "medium" in sources)
    if name and name not in names:
        exposure = exposure.replace_activity(1.0, is_in_medium=name == "medium_kbq_per_ml")
    check_exposure(exposure)
    return exposure


def _find_arbitrary_activity(
    names: set[str], amount: AmountName, has_cell_source: bool, has_medium_source: bool
) -> str | None:
    """Return the activity whose value is arbitrary, given the `names` of the set fields."""
    if "time_course" in names:
        return None
    has_medium = has_medium_source or "medium_kbq_per_ml" in {amount, *names}
    if "uptake_percent" in names or not has_cell_source:
        if amount == "medium_kbq_per_ml" and "incubation_h" not in names:
            raise _create_time_error(amount, "incubation time", "incubation_h")
        return "medium_kbq_per_ml" if "incubation_h" in names else None
    has_cell_amount = bool(names & {"decays_per_cell", "activity_bq_per_cell"})
    # A mixture of sources without any exposure states the ratio itself.
    is_ratio_required = has_medium and (
        amount.endswith("ml") or names - {"stock_age_h", "is_decay_corrected"}
    )
    if is_ratio_required and not (has_cell_amount and "medium_kbq_per_ml" in names):
        raise InputError(
            "With activity in both the cells and the medium, their ratio is needed. Give the "
            "activity per cell at one activity in the medium, with the exposure time and the "
            "incubation time. If the cells take up nothing, choose the source medium alone.",
            "exposure.medium_kbq_per_ml" if has_cell_amount else "exposure.activity_bq_per_cell",
        )
    has_time = bool(names & {"exposure_h", "residence_h"})
    if amount == "activity_bq_per_cell" and not has_time:
        raise _create_time_error(amount, "exposure time", "exposure_h")
    return "activity_bq_per_cell" if has_time else None


def get_unit_amount(scenario: Scenario, amount: AmountName, dose_gy: float) -> float:
    """Return the `amount` of the scenario's own exposure, whose mean dose is `dose_gy`."""
    value: float | None = dose_gy if amount == "dose_gy" else getattr(scenario.amounts, amount)
    if not value:
        problem = "gives no dose" if amount == "dose_gy" else "has no such activity"
        message = f"The data are {_DESCRIPTIONS.get(amount, 'doses')}, but the exposure {problem}."
        raise InputError(message, "exposure")
    return value


def _create_time_error(amount: AmountName, label: str, field: str) -> InputError:
    message = f"The data are {_DESCRIPTIONS[amount]}, so the {label} is needed."
    return InputError(message, f"exposure.{field}")
