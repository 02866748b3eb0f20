"""Fit z0, or α and β, to a clonogenic assay in the experiment's own geometry and time course."""

from dataclasses import fields, replace
from typing import NamedTuple, get_args

from dosedesk import __version__
from dosedesk.alpha.assay_parser import AssaySeries
from dosedesk.alpha.assay_reader import Assay, read_assay
from dosedesk.alpha.assay_units import AmountName
from dosedesk.alpha.partial_exposure import complete_exposure, get_unit_amount
from dosedesk.cell import series_fitting
from dosedesk.cell.assay_fields import AssayRequest
from dosedesk.cell.assay_result import AssayFit, FitEstimates, SeriesFit
from dosedesk.cell.dose_result import Solution
from dosedesk.cell.experiment import solve_experiment
from dosedesk.cell.scenario_fields import build_cell_scenario, describe_untimed_decays
from dosedesk.cell.series_fitting import SeriesModel
from dosedesk.cell.series_selection import (
    apply_series_nuclide,
    find_series_nuclide,
    is_external_series,
    read_reference,
    select_fitted_series,
)
from dosedesk.checks import InputError
from dosedesk.dosimetry.nuclear.nuclides import find_nuclide
from dosedesk.dosimetry.response.assay_regression import AssayVerdict
from dosedesk.dosimetry.survival_table import build_survival_table
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress

_METHOD = (
    "Maximum likelihood, with 95% profile intervals. Colony counts are Poisson, with the plating "
    "efficiency as a fitted nuisance parameter, and intervals widened for significant "
    "over-dispersion per dish or per dose. Surviving fractions are fitted by least squares on "
    "their logarithm. Alphas act through the stochastic z0 model, and electrons through "
    "exp(−αD − βGD²). Doses are means to the nucleus, without photons. RBE is the reference's dose "
    "over the series' at equal survival. The intervals hold no error of the activity, geometry or "
    "retention."
)


class _Irradiation(NamedTuple):
    model: SeriesModel
    gy_per_amount: float
    warnings: tuple[str, ...] = ()


@operation
def fit_assay(request: AssayRequest) -> ProgressGenerator[AssayFit]:
    """Fit z0, or α and β, to each series of a clonogenic assay, and compute the RBE.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> fit = dosedesk.fit_assay("assay.csv", nuclide="At-211", **cell)
    >>> fit.verdict, round(fit.z0_gy, 2)
    ('good', 0.7)
    """
    assay = read_assay(request)
    reference_assay = read_reference(request.reference) if request.reference else None
    yield Progress(0.0, "Reading the assay")
    selected, reference_series = select_fitted_series(request, assay, reference_assay)
    if not request.is_external_beam:
        exposure = complete_exposure(request.exposure, assay.amount, request.source_fractions)
        request = replace(request, exposure=exposure)
    elif assay.amount != "dose_gy" or any(
        find_series_nuclide(series.name)
        for series in selected
        if not is_external_series(series, assay)
    ):
        message = "Data against activity, or of a nuclide, require an emitter, a cell and a source."
        raise InputError(message, "nuclide")

    beam_series = reference_series if reference_assay else None
    fits, warnings = yield from _fit_each_series(request, assay, selected, beam_series)
    pairs = zip(fits, selected, strict=True)
    reference = next((fit for fit, series in pairs if series is reference_series), None)
    known_response = request.reference_alpha_per_gy or 0.0, request.reference_beta_per_gy2 or 0.0
    if any(known_response):
        fits.append(reference := series_fitting.describe_known_response(*known_response))
        warnings.append("The reference's α and β are taken as exact in the RBE's intervals.")
    if reference:
        fits = [series_fitting.add_rbe(fit, reference) for fit in fits]
    tests = [fit for fit in fits if not fit.is_reference] or fits
    verdicts = get_args(AssayVerdict.__value__)
    estimates = FitEstimates(verdict=max((fit.verdict for fit in tests), key=verdicts.index))
    estimates = tests[0] if len(tests) == 1 else estimates
    solution = (yield from _solve_target(request, tests)) if request.target_names else None
    return AssayFit(
        **{member.name: getattr(estimates, member.name) for member in fields(FitEstimates)},
        amount=assay.amount,
        series=tuple(fits),
        solution=solution,
        table=assay.layout,
        reference_table=reference_assay.layout if reference_assay else None,
        method=_METHOD,
        version=__version__,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _fit_each_series(
    request: AssayRequest,
    assay: Assay,
    selected: list[AssaySeries],
    beam_series: AssaySeries | None,
) -> ProgressGenerator[tuple[list[SeriesFit], list[str]]]:
    """Return a fit for each of `selected`, and warnings. `beam_series` is a reference table's."""
    external = _Irradiation(series_fitting.build_mean_dose_model(), 1.0)
    irradiations: dict[str | None, _Irradiation] = {}
    fits: list[SeriesFit] = []
    warnings: list[str] = []
    for index, series in enumerate(selected):
        start, middle, end = ((index + part / 2) / len(selected) for part in range(3))
        irradiation = external
        is_beam = request.is_external_beam or series is beam_series
        if not (is_beam or is_external_series(series, assay)):
            case = apply_series_nuclide(request, series.name)
            if case.nuclide not in irradiations:
                steps = _solve_irradiation(case, assay.amount)
                irradiations[case.nuclide] = yield from scale_progress(steps, start, middle)
            irradiation = irradiations[case.nuclide]
        prefix = f"{series.name}: " if series.name and len(selected) > 1 else ""
        try:
            fit, fit_warnings = yield from scale_progress(
                series_fitting.fit_series(series.name, series.data, *irradiation[:2]), middle, end
            )
        except InputError as error:
            raise InputError(prefix + error.message) from None
        fits.append(fit)
        warnings += [prefix + warning for warning in (*fit_warnings, *series.warnings)]
        warnings += irradiation.warnings
    if irradiations.keys() - {request.nuclide}:
        warnings.append(
            "Each series that names a nuclide is computed for it, with the same cell, geometry and "
            "time course. If their uptake or retention differs, fit them one at a time."
        )
    return fits, warnings


def _solve_irradiation(
    request: AssayRequest, amount: AmountName
) -> ProgressGenerator[_Irradiation]:
    scenario, _ = yield from scale_progress(build_cell_scenario(request), 0, 0)
    table = yield from build_survival_table(scenario, request.repair_half_time_h)
    dose_gy = get_unit_amount(scenario, "dose_gy", table.doses.total_gy)
    model = series_fitting.build_scenario_model(
        table, request.model, _name_radiation(request), request.response_parameters
    )
    warnings = scenario.warnings
    if model.describes_electrons and not scenario.history:
        warnings += (describe_untimed_decays(scenario),)
    gy_per_amount = request.amount_factor * dose_gy / get_unit_amount(scenario, amount, dose_gy)
    return _Irradiation(model, gy_per_amount, warnings)


def _name_radiation(request: AssayRequest) -> str:
    if request.nuclide:
        return find_nuclide(request.nuclide).name
    if request.electron_kev:
        return f"{request.electron_kev:g} keV electrons"
    return f"{request.energy_mev:g} MeV alphas" if request.energy_mev else "User-defined alphas"


def _solve_target(
    request: AssayRequest, tests: list[SeriesFit]
) -> ProgressGenerator[Solution | None]:
    """Solve the request's target with the parameters that were fitted."""
    fit = tests[0]
    if len(tests) > 1:
        raise InputError(f"There are {len(tests)} series; a target requires one.", "series")
    case = apply_series_nuclide(request, fit.name)
    if fit.z0_gy:
        case = replace(case, z0_gy=fit.z0_gy)
    elif fit.lq_alpha_per_gy is None:
        return None
    elif fit.describes_electrons:
        case = replace(
            case, lq_alpha_per_gy=fit.lq_alpha_per_gy, lq_beta_per_gy2=fit.lq_beta_per_gy2
        )
    else:
        raise InputError("A target requires z0 for an alpha emitter; fit the z0 model.", "model")
    return (yield from scale_progress(solve_experiment(case), 1, 1)).solution
