"""The results of `cell.fit_assay`."""

from dataclasses import dataclass

from dosedesk.alpha.assay_units import AmountName
from dosedesk.arrays import Floats
from dosedesk.cell.assay_fields import AssayModel
from dosedesk.cell.dose_result import Solution
from dosedesk.dosimetry.response.assay_regression import AssayVerdict, Interval
from dosedesk.result import Result
from dosedesk.tables.column_mapping import TableReading

ASSAY_VERDICT_LABELS: dict[AssayVerdict, str] = {
    "good": "Good",
    "poor-fit": "Poor fit",
    "too-steep": "Too steep",
    "no-kill": "No kill",
}


@dataclass(frozen=True, kw_only=True)
class FitEstimates(Result):
    """The estimates of a fit. Intervals are 95%, and an end is absent where it is open.

    Attributes
    ----------
    verdict
        For `too-steep` and `no-kill`, no parameters explain the data.
    model
        The model that was fitted.
    plating_efficiency
        The colonies per cell seeded in the controls.
    dispersion
        The variance of the residuals over the Poisson or stated variance.
    z0_gy, interval95_gy
        The specific energy from alphas that a cell survives with a probability of 1/e.
    lq_alpha_per_gy, lq_alpha_interval95_per_gy, lq_beta_per_gy2, lq_beta_interval95_per_gy2
        α and β of exp(−αD − βGD²).
    lea_catcheside_factor
        G of the dose rate, for the linear-quadratic model.
    d37_gy, d37_interval95_gy, d10_gy, d10_interval95_gy
        The mean doses to the nucleus that leave 37% and 10% of the cells.
    rbe_37, rbe_37_interval95, rbe_10, rbe_10_interval95
        The reference's D37 and D10 over these.
    """

    verdict: AssayVerdict
    model: AssayModel | None = None
    plating_efficiency: float | None = None
    dispersion: float | None = None
    z0_gy: float | None = None
    interval95_gy: Interval = (None, None)
    lq_alpha_per_gy: float | None = None
    lq_alpha_interval95_per_gy: Interval = (None, None)
    lq_beta_per_gy2: float | None = None
    lq_beta_interval95_per_gy2: Interval = (None, None)
    lea_catcheside_factor: float | None = None
    d37_gy: float | None = None
    d37_interval95_gy: Interval = (None, None)
    d10_gy: float | None = None
    d10_interval95_gy: Interval = (None, None)
    rbe_37: float | None = None
    rbe_37_interval95: Interval = (None, None)
    rbe_10: float | None = None
    rbe_10_interval95: Interval = (None, None)


@dataclass(frozen=True, kw_only=True)
class SeriesFit(FitEstimates):
    """The fit of one series, with its points and curves.

    Attributes
    ----------
    name, radiation
        The series' name in the table, and the emitter for which it was fitted.
    is_external, is_reference
        Whether it is an acute external beam, and whether it is the reference of the RBE.
    describes_electrons
        Whether α and β apply to the electrons of a scenario, rather than to a mixed dose.
    gy_per_amount
        The mean dose to the nucleus per unit of the table's amount.
    data_amount, data_dose_gy, data_survival, data_survival_sd
        The points that were fitted. Counts are relative to their controls.
    curve_amount, curve_dose_gy, curve_survival, curve_low, curve_high
        The fitted curve and its pointwise 95% band; survival is empty if there is no estimate.
    steepest
        For z0, the curve if every hit killed.
    """

    name: str
    radiation: str
    is_external: bool
    is_reference: bool = False
    describes_electrons: bool
    gy_per_amount: float
    data_amount: Floats
    data_dose_gy: Floats
    data_survival: Floats
    data_survival_sd: Floats | None
    curve_amount: Floats
    curve_dose_gy: Floats
    curve_survival: Floats
    curve_low: Floats
    curve_high: Floats
    steepest: Floats | None


@dataclass(frozen=True, kw_only=True)
class AssayFit(FitEstimates):
    """The fits of an assay.

    The estimates are those of the only series apart from the reference. With several, they are
    absent, `verdict` is the worst, and `series` has each.

    Attributes
    ----------
    amount
        The quantity that the table varies.
    series
        Each series, then any reference from outside the table.
    solution
        The exposure that reaches the request's target, with the fitted parameters.
    table, reference_table
        The sheet, columns and units that were read.
    method, version
        A description of the fit, and the software's version.
    warnings
        The cause of a verdict, omitted points, and the assumptions of the scenario.
    """

    amount: AmountName
    series: tuple[SeriesFit, ...]
    solution: Solution | None
    table: TableReading
    reference_table: TableReading | None
    method: str
    version: str
    warnings: tuple[str, ...]
