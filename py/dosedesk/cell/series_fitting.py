"""Choose the survival model of one series of an assay, fit it, and summarise the fit."""

from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.cell.assay_fields import AssayModel
from dosedesk.cell.assay_result import SeriesFit
from dosedesk.checks import InputError
from dosedesk.dosimetry.dose_model import MAX_UNCOUNTED_DOSE_FRACTION, ResponseParameters
from dosedesk.dosimetry.response import isoeffect, z0_regression
from dosedesk.dosimetry.response.assay_likelihood import AssayData, ColonyCounts, SurvivalPoints
from dosedesk.dosimetry.response.assay_regression import Regression, SurvivalFunction
from dosedesk.dosimetry.response.isoeffect import NO_ESTIMATE, Estimate
from dosedesk.dosimetry.response.linear_quadratic_regression import fit_linear_quadratic_model
from dosedesk.dosimetry.response.survival_model import CURVE_POINTS
from dosedesk.dosimetry.survival_table import SurvivalTable
from dosedesk.operation import Progress, ProgressGenerator, run_to_completion

EXTERNAL_BEAM = "External beam"
_CURVES_PER_STEP = 12


@dataclass(frozen=True, kw_only=True)
class SeriesModel:
    """A survival model of the mean dose in Gy, with its free parameters: z0, or α and β."""

    name: AssayModel
    radiation: str
    compute_log_survival: SurvivalFunction
    lea_catcheside_factor: float | None = None
    describes_electrons: bool = False
    is_z0_held: bool = False
    warnings: tuple[str, ...] = ()


def build_mean_dose_model(radiation: str = EXTERNAL_BEAM, factor: float = 1.0) -> SeriesModel:
    """Build exp(−αD − βGD²) for a uniform dose D, with the Lea-Catcheside `factor` G."""
    return SeriesModel(
        name="linear-quadratic",
        radiation=radiation,
        compute_log_survival=lambda values, gy: -values @ np.array([gy, factor * gy**2]),
        lea_catcheside_factor=factor,
        describes_electrons=radiation == EXTERNAL_BEAM,
    )


def build_scenario_model(
    table: SurvivalTable, name: AssayModel | None, radiation: str, known: ResponseParameters
) -> SeriesModel:
    """Build the model `name` of a solved scenario. The other particle's response is `known`."""
    doses = table.doses
    if name == "z0" or (name is None and doses.alpha_gy):
        return _build_z0_model(table, radiation, known)
    if doses.alpha_gy and not (known.z0_gy and doses.electron_gy):
        factor = table.lea_catcheside_factor if doses.electron_gy > doses.alpha_gy else 1.0
        warning = (
            f"α and β describe the whole mean dose of {radiation}, alphas included, in this "
            "experiment only. For the response to its electrons alone, give z0."
        )
        return replace(build_mean_dose_model(radiation, factor), warnings=(warning,))
    z0_gy = np.array([known.z0_gy or z0_regression.MAX_Z0_GY])

    def compute_log_survival(values: Floats, doses_gy: Floats) -> Floats:
        scales = doses_gy / doses.total_gy
        return np.vstack([table.compute_log_survival(scales, z0_gy, *row) for row in values])

    return SeriesModel(
        name="linear-quadratic",
        radiation=radiation,
        compute_log_survival=compute_log_survival,
        lea_catcheside_factor=table.lea_catcheside_factor,
        describes_electrons=True,
        is_z0_held=bool(doses.alpha_gy),
        warnings=(f"z0 is held at {known.z0_gy:g} Gy.",) if doses.alpha_gy else (),
    )


def _build_z0_model(table: SurvivalTable, radiation: str, known: ResponseParameters) -> SeriesModel:
    doses = table.doses
    if not doses.alpha_gy:
        message = (
            f"There is no alpha dose from {radiation}, so no z0; fit the linear-quadratic model."
        )
        raise InputError(message, "model")
    electron_fraction = doses.electron_gy / doses.total_gy
    subject = f"Electrons give {electron_fraction:.0%} of the dose of {radiation}"
    if electron_fraction > MAX_UNCOUNTED_DOSE_FRACTION and not known.has_electron_response:
        raise InputError(
            f"{subject}, so z0 requires their α and β, such as those of X-rays. "
            "An α of 0 attributes all killing to the alphas.",
            "lq_alpha_per_gy",
        )
    response = known.lq_alpha_per_gy or 0.0, known.lq_beta_per_gy2 or 0.0
    treatment = "They are not counted in survival."
    if known.has_electron_response:
        treatment = f"Their α is held at {response[0]:g} Gy⁻¹, and β at {response[1]:g} Gy⁻²."
    return SeriesModel(
        name="z0",
        radiation=radiation,
        compute_log_survival=lambda values, doses_gy: table.compute_log_survival(
            doses_gy / doses.total_gy, values[:, 0], *response
        ),
        warnings=(f"{subject}. {treatment}",) if electron_fraction > 0.01 else (),
    )


def fit_series(
    name: str, data: AssayData, model: SeriesModel, gy_per_amount: float
) -> ProgressGenerator[tuple[SeriesFit, tuple[str, ...]]]:
    """Fit `model` to `data`, whose amounts each give `gy_per_amount`. Also return the warnings."""
    dosed = replace(data, amounts=data.amounts * gy_per_amount)
    max_dose_gy = float(dosed.amounts.max())
    if model.name == "z0":
        regression = z0_regression.fit_z0_model(dosed, model.compute_log_survival)
    else:
        units = 1 / np.array([max_dose_gy, (model.lea_catcheside_factor or 1) * max_dose_gy**2])
        regression = yield from fit_linear_quadratic_model(dosed, model.compute_log_survival, units)
    fit = yield from _summarise_fit(name, dosed, model, regression, gy_per_amount)
    warnings = (*regression.warnings, *model.warnings)
    if fit.verdict == "no-kill" and model.is_z0_held:
        cause = "No α and β explain the data: the alphas alone kill as many cells, or more."
        warnings = (cause, *model.warnings)
    if fit.d10_gy and fit.d10_gy > max_dose_gy:
        levels = "D37 and D10 are" if (fit.d37_gy or 0) > max_dose_gy else "D10 is"
        warnings += (f"{levels} extrapolated beyond the highest dose, {max_dose_gy:.3g} Gy.",)
    return fit, warnings


def describe_known_response(alpha_per_gy: float, beta_per_gy2: float) -> SeriesFit:
    """Return the series of an external beam whose α and β are known, so that it has no data."""
    parameters = np.array([alpha_per_gy, beta_per_gy2])
    regression = Regression("good", parameters, parameters[None], None, ())
    no_data = SurvivalPoints(np.empty(0), np.empty(0), None)
    steps = _summarise_fit("Reference", no_data, build_mean_dose_model(), regression, 1.0)
    return run_to_completion(steps)


def add_rbe(fit: SeriesFit, reference: SeriesFit) -> SeriesFit:
    """Return `fit` with its RBE against `reference`, or marked as that reference."""
    if fit is reference:
        return replace(fit, is_reference=True)
    rbe_37, interval_37 = isoeffect.compute_rbe(
        *(Estimate(series.d37_gy, series.d37_interval95_gy) for series in (reference, fit))
    )
    rbe_10, interval_10 = isoeffect.compute_rbe(
        *(Estimate(series.d10_gy, series.d10_interval95_gy) for series in (reference, fit))
    )
    return replace(
        fit,
        rbe_37=rbe_37,
        rbe_37_interval95=interval_37,
        rbe_10=rbe_10,
        rbe_10_interval95=interval_10,
    )


def _compute_curves(
    model: SeriesModel, regression: Regression, doses_gy: Floats
) -> ProgressGenerator[Floats]:
    """Compute survival (1 + boundary points, doses); without an estimate, it has no doses."""
    if not regression.has_estimate:
        return np.empty((1, 0))
    parameters, blocks = np.vstack([regression.parameters, regression.boundary]), []
    for first in range(0, len(parameters), _CURVES_PER_STEP):
        yield Progress(1.0, "Computing curves")
        blocks.append(
            model.compute_log_survival(parameters[first : first + _CURVES_PER_STEP], doses_gy)
        )
    return np.asarray(np.exp(np.vstack(blocks)))


def _summarise_fit(
    name: str, data: AssayData, model: SeriesModel, regression: Regression, gy_per_amount: float
) -> ProgressGenerator[SeriesFit]:
    """Summarise the `regression` of `data`, whose amounts are doses in Gy."""
    z0 = alpha = beta = NO_ESTIMATE
    if regression.has_estimate and model.name == "z0":
        z0 = Estimate(float(regression.parameters[0]), z0_regression.get_z0_interval(regression))
    elif regression.has_estimate:
        alpha, beta = (
            Estimate(value, (min(limits), max(limits)))
            for value, limits in zip(
                regression.parameters.tolist(), regression.boundary.T.tolist(), strict=True
            )
        )
    yield Progress(1.0, "Computing D37 and D10")
    d37, d10 = isoeffect.compute_isoeffect_doses(regression, model.compute_log_survival)
    end_gy = data.amounts.max() if data.amounts.size else 1.5 * (d10.value or 1)
    doses_gy = np.linspace(0, end_gy, CURVE_POINTS)
    curves = yield from _compute_curves(model, regression, doses_gy)
    steepest = None
    if model.name == "z0":
        min_z0_gy = np.array([[z0_regression.MIN_Z0_GY]])
        steepest = np.exp(model.compute_log_survival(min_z0_gy, doses_gy)[0])
    return SeriesFit(
        name=name,
        radiation=model.radiation,
        is_external=model.radiation == EXTERNAL_BEAM,
        verdict=regression.verdict,
        model=model.name,
        plating_efficiency=data.plating_efficiency if isinstance(data, ColonyCounts) else None,
        dispersion=regression.dispersion,
        z0_gy=z0.value,
        interval95_gy=z0.interval95,
        lq_alpha_per_gy=alpha.value,
        lq_alpha_interval95_per_gy=alpha.interval95,
        lq_beta_per_gy2=beta.value,
        lq_beta_interval95_per_gy2=beta.interval95,
        lea_catcheside_factor=model.lea_catcheside_factor,
        describes_electrons=model.describes_electrons,
        d37_gy=d37.value,
        d37_interval95_gy=d37.interval95,
        d10_gy=d10.value,
        d10_interval95_gy=d10.interval95,
        gy_per_amount=gy_per_amount,
        data_amount=data.amounts / gy_per_amount,
        data_dose_gy=data.amounts,
        data_survival=data.survival,
        data_survival_sd=data.survival_sd if isinstance(data, SurvivalPoints) else None,
        curve_amount=doses_gy / gy_per_amount,
        curve_dose_gy=doses_gy,
        curve_survival=curves[0],
        curve_low=curves.min(axis=0),
        curve_high=curves.max(axis=0),
        steepest=steepest,
    )
