"""Fit z0 to a clonogenic assay of isolated cells under alphas."""

from dataclasses import dataclass, field, replace

import numpy as np

from dosedesk.alpha.assay_parser import AssaySeries
from dosedesk.alpha.assay_reader import Assay, read_assay, select_series
from dosedesk.alpha.assay_units import AmountName
from dosedesk.alpha.partial_exposure import PartialExposure, complete_exposure, get_unit_amount
from dosedesk.alpha.request_fields import ExposedCase, build_scenario
from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.response import z0_regression
from dosedesk.dosimetry.response.assay_regression import AssayVerdict, Interval
from dosedesk.dosimetry.response.event_rates import compute_irradiation
from dosedesk.dosimetry.response.survival_model import CURVE_POINTS
from dosedesk.operation import ProgressGenerator, operation, scale_progress
from dosedesk.result import Result
from dosedesk.tables.column_mapping import TableFields, TableReading


@dataclass(frozen=True, kw_only=True)
class Z0Request(TableFields, ExposedCase):
    """Assay: a case, and a table of survival or colony counts against dose or activity.

    Attributes
    ----------
    exposure
        For data against an activity, its times. The table supplies the amounts.
    series
        The series to fit, if the table has several.
    """

    exposure: PartialExposure = field(default_factory=PartialExposure)
    series: str | None = None


@dataclass(frozen=True)
class Z0Fit(Result):
    """The z0 that explains an assay.

    Attributes
    ----------
    verdict
        For `too-steep` and `no-kill`, no z0 explains the data.
    z0_gy, interval95_gy
        The estimate and its 95% interval, whose end is absent where it is open.
    d0_gy
        The mean dose that leaves 1/e on the curve's initial slope.
    amount
        The quantity of `data_amount` and `curve_amount`.
    data_amount, data_survival
        The points that were fitted.
    curve_amount, curve_survival, steepest
        The fitted curve, and the curve if every hit killed.
    sha256
        The checksum of the file.
    table
        The sheet, columns and units that were read.
    warnings
        The cause of a verdict, omitted points, and the assumptions of the case.
    """

    verdict: AssayVerdict
    z0_gy: float | None
    interval95_gy: Interval
    d0_gy: float | None
    amount: AmountName
    data_amount: Floats
    data_survival: Floats
    curve_amount: Floats
    curve_survival: Floats
    steepest: Floats
    sha256: str
    table: TableReading
    warnings: tuple[str, ...]


@operation
def fit_z0(request: Z0Request) -> ProgressGenerator[Z0Fit]:
    """Fit z0, with a 95% interval, to a clonogenic assay of isolated cells under alphas.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> assay = {"dose_gy": [0.5, 1, 2, 3], "survival": [0.58, 0.29, 0.10, 0.028]}
    >>> round(dosedesk.fit_z0(assay, nuclide="At-211", **cell).z0_gy, 2)
    0.7
    """
    assay = read_assay(request, prefer_counts=False)
    series = _select_only_series(assay, request.series)
    exposure = complete_exposure(request.exposure, assay.amount, request.source_fractions)
    scenario = build_scenario(replace(request, exposure=exposure))
    cells = yield from scale_progress(compute_irradiation(scenario), 0, 0)
    dose_gy = cells.compute_hit_moment(1)
    unit_amount = get_unit_amount(scenario, assay.amount, dose_gy)
    compute_log_survival = yield from z0_regression.tabulate_isolated_cells(cells, unit_amount)
    regression = z0_regression.fit_z0_model(series.data, compute_log_survival)
    z0_gy = float(regression.parameters[0])
    amounts = np.linspace(0, series.data.amounts.max(), CURVE_POINTS)
    curve_z0_gy = np.array([[z0_gy], [z0_regression.MIN_Z0_GY]])
    curve, steepest = np.exp(compute_log_survival(curve_z0_gy, amounts))
    d0_gy = dose_gy / float(cells.compute_lethal_events(z0_gy) @ cells.size_weights)
    return Z0Fit(
        verdict=regression.verdict,
        z0_gy=z0_gy if regression.has_estimate else None,
        interval95_gy=z0_regression.get_z0_interval(regression),
        d0_gy=d0_gy if regression.has_estimate else None,
        amount=assay.amount,
        data_amount=series.data.amounts,
        data_survival=series.data.survival,
        curve_amount=amounts,
        curve_survival=curve,
        steepest=steepest,
        sha256=assay.layout.sha256,
        table=assay.layout,
        warnings=(*regression.warnings, *series.warnings, *scenario.warnings),
    )


def _select_only_series(assay: Assay, name: str | None) -> AssaySeries:
    if name is not None:
        return select_series(assay, name, "series")
    if len(assay.series) > 1:
        titles = [c.title for c in assay.layout.columns if c.series or c.role == "series"]
        raise InputError(
            f"{assay.layout.file} has {len(assay.series)} series, by the "
            f"column{'s' * (len(titles) > 1)} {', '.join(map(repr, titles))}: "
            f"{'; '.join(series.name for series in assay.series)}. "
            "Select one series, or fit them side by side with `cell fit`.",
            "series",
        )
    return assay.series[0]
