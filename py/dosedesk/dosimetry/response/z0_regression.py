"""Fit z0 to an assay by maximum likelihood, with a profile interval."""

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.response.assay_likelihood import AssayData
from dosedesk.dosimetry.response.assay_regression import (
    AssayVerdict,
    Interval,
    Regression,
    SurvivalFunction,
    analyse_residuals,
)
from dosedesk.dosimetry.response.event_rates import Irradiation
from dosedesk.dosimetry.response.survival_model import compute_log_mean
from dosedesk.numerics.interpolation import build_pchip
from dosedesk.operation import Progress, ProgressGenerator

MIN_Z0_GY, MAX_Z0_GY = 1e-3, 1e3
_NODE_COUNT, _GRID_COUNT, _REFINEMENT_COUNT = 49, 6000, 200


def fit_z0_model(data: AssayData, compute_log_survival: SurvivalFunction) -> Regression:
    """Fit z0, the only parameter of `compute_log_survival`, by a search over its whole range.

    The boundary is the two ends of the interval; an open end is `MIN_Z0_GY` or `MAX_Z0_GY`.
    """
    grid_gy = np.geomspace(MIN_Z0_GY, MAX_Z0_GY, _GRID_COUNT)
    deviance = data.compute_deviance(compute_log_survival(grid_gy[:, None], data.levels))
    best = int(deviance.argmin())
    z0_gy, min_deviance = grid_gy[best], deviance[best]
    if 0 < best < _GRID_COUNT - 1:
        fine_gy = np.linspace(grid_gy[best - 1], grid_gy[best + 1], _REFINEMENT_COUNT)
        fine_deviance = data.compute_deviance(compute_log_survival(fine_gy[:, None], data.levels))
        z0_gy, min_deviance = fine_gy[fine_deviance.argmin()], fine_deviance.min()
    parameters = np.array([z0_gy])
    analysis = analyse_residuals(data, compute_log_survival(parameters[None], data.levels)[0], 1)
    inside = [best, *np.flatnonzero(deviance <= min_deviance + analysis.deviance_threshold)]
    ends = np.clip([min(inside) - 1, max(inside) + 1], 0, _GRID_COUNT - 1)
    verdict, warnings = _assess_fit(best, analysis.misfit)
    if verdict in ("good", "poor-fit") and (ends[0] == 0 or ends[1] == _GRID_COUNT - 1):
        warnings += ("The data bound z0 on one side at most: its interval is open.",)
    return Regression(verdict, parameters, grid_gy[ends, None], analysis.dispersion, warnings)


def get_z0_interval(regression: Regression) -> Interval:
    """Return the 95% interval of z0, with `None` for an open end or if there is no estimate."""
    low_gy, high_gy = regression.boundary[:, 0].tolist()
    return (
        low_gy if regression.has_estimate and low_gy > MIN_Z0_GY else None,
        high_gy if regression.has_estimate and high_gy < MAX_Z0_GY else None,
    )


def tabulate_isolated_cells(
    cells: Irradiation, unit_amount: float
) -> ProgressGenerator[SurvivalFunction]:
    """Return the survival of `cells`, whose exposure is `unit_amount`, interpolated over z0."""
    nodes_gy = np.geomspace(MIN_Z0_GY, MAX_Z0_GY, _NODE_COUNT)
    log_events = np.empty((len(cells.size_weights), _NODE_COUNT))
    for index, z0_gy in enumerate(nodes_gy):
        log_events[:, index] = np.log(cells.compute_lethal_events(z0_gy).clip(1e-300))
        if index % 8 == 7:
            yield Progress(index / _NODE_COUNT, "Tabulating survival over z0")

    interpolate_log_events = build_pchip(np.log(nodes_gy), log_events)

    def compute_log_survival(parameters: Floats, amounts: Floats) -> Floats:
        events = np.exp(interpolate_log_events(np.log(parameters[:, 0]))).T
        exponents = -events[:, None, :] * (amounts / unit_amount)[:, None]
        return compute_log_mean(exponents, cells.size_weights)

    return compute_log_survival


def _assess_fit(best_index: int, misfit: str | None) -> tuple[AssayVerdict, tuple[str, ...]]:
    if best_index == 0:
        return "too-steep", (
            "No z0 explains the data: survival falls faster than if every hit killed. "
            "Check the dose or activity, the source and the cell's size.",
        )
    if best_index == _GRID_COUNT - 1:
        return "no-kill", ("No z0 explains the data: survival does not fall.",)
    if misfit:
        return "poor-fit", (f"No z0 explains {misfit}. This is the best fit.",)
    return "good", ()
