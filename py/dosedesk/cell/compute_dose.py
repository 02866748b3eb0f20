"""Dose, survival and tumour control in any geometry, and the exposure that reaches a target."""

from dataclasses import dataclass, replace

import numpy as np

from dosedesk import __version__
from dosedesk.cell.cell_table import CellColumns, collect_cell_columns, format_cell_table
from dosedesk.cell.dose_result import CellDose, DoseCurve
from dosedesk.cell.experiment import fill_target_activity, list_response_warnings, solve_experiment
from dosedesk.cell.response_fields import ResponseFields
from dosedesk.cell.time_course_summary import summarise_time_course
from dosedesk.checks import InputError
from dosedesk.dosimetry.cell_results import CellResults, compute_dose_map, compute_radial_profile
from dosedesk.dosimetry.dose_model import DoseModel, Outcome
from dosedesk.dosimetry.geometry.arrangement import CellSet
from dosedesk.dosimetry.geometry.lattice import LatticeCells
from dosedesk.dosimetry.particles.alpha import compute_max_range_um
from dosedesk.dosimetry.source_terms import compute_recoil_dose_gy
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress


@dataclass(frozen=True, kw_only=True)
class DoseRequest(ResponseFields):
    """An experiment, the radiosensitivity of its cells, and optionally a target.

    Attributes
    ----------
    include_curves
        Whether to compute the curve, the profile, the map and the summary of the time course.
    include_cell_table
        Whether to list the results of each cell of a colony, a spheroid or a table of positions.
    """

    include_curves: bool = True
    include_cell_table: bool = False


@operation
def compute_dose(request: DoseRequest) -> ProgressGenerator[CellDose]:
    """Compute the alpha and electron dose, survival and tumour control of a cell experiment.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> dish = {"geometry": "monolayer", "cell_spacing_um": 14}
    >>> exposure = dosedesk.Exposure(decays_per_cell=10)
    >>> result = dosedesk.compute_dose(nuclide="Ac-225", exposure=exposure, **dish, **cell)
    >>> round(result.cross_dose_gy / result.self_dose_gy, 1)
    4.6
    """
    request, warnings = yield from scale_progress(fill_target_activity(request), 0, 0)
    result, columns = yield from _compute_result(request, warnings)
    if not columns:
        return result
    # The model has been freed by now, which leaves its memory for the text.
    text = yield from scale_progress(format_cell_table(columns), 0.9, 1)
    return replace(result, cell_table_csv=text)


def _compute_result(
    request: DoseRequest, warnings: list[str]
) -> ProgressGenerator[tuple[CellDose, CellColumns]]:
    """Compute the result without its table of cells, and that table's columns if requested."""
    layout, model, solution = yield from scale_progress(solve_experiment(request), 0, 0.9)
    scenario, doses, geometry = model.scenario, model.doses, layout.geometry
    outcome = model.compute_outcome() if model.has_survival else Outcome()

    curve = profile = dose_map = time_course = None
    columns: CellColumns = {}
    if request.include_curves:
        yield Progress(0.9, "Computing curves")
        curve = _compute_curve(model, max((solution and solution.scale) or 0.0, 1.0))
        if scenario.course and scenario.history:
            time_course = summarise_time_course(scenario.course, scenario.history)
    if isinstance(geometry, CellSet):
        results = CellResults.from_model(model)
        if request.include_curves:
            dose_map = compute_dose_map(geometry.select_map_cells(), results)
        if request.include_curves and isinstance(geometry, LatticeCells):
            profile = compute_radial_profile(geometry, results)
        if request.include_cell_table:
            columns = collect_cell_columns(geometry, model, results)
    elif request.include_cell_table:
        message = f"The cells of a {request.geometry} are all alike, so there is no table of cells."
        raise InputError(message, "include_cell_table")

    result = CellDose(
        geometry=request.geometry,
        cells=geometry.cell_count,
        cell_spacing_um=layout.spacing_um,
        well_diameter_mm=layout.well.well_diameter_mm if layout.well else None,
        medium_depth_mm=layout.well.medium_depth_mm if layout.well else None,
        alpha_range_um=max(compute_max_range_um(term.chain) for term in scenario.source_terms)
        or None,
        decays_per_cell=scenario.amounts.decays_per_cell,
        decays_per_ml=scenario.amounts.decays_per_ml,
        dose_gy=doses.total_gy,
        self_dose_gy=doses.self_gy,
        cross_dose_gy=doses.cross_gy,
        medium_dose_gy=doses.medium_gy,
        alpha_dose_gy=doses.alpha_gy,
        electron_dose_gy=doses.electron_gy,
        recoil_dose_gy=scenario.mean_activity * compute_recoil_dose_gy(scenario),
        is_electron_dose_counted=request.response_parameters.has_electron_response,
        lea_catcheside_factor=model.lea_catcheside_factor,
        unhit_fraction=float(model.unhit_fractions.mean()) if doses.alpha_gy else None,
        **outcome._asdict(),
        solution=solution,
        curve=curve,
        profile=profile,
        dose_map=dose_map,
        cell_table_csv=None,
        time_course=time_course,
        positions=layout.positions,
        seed=request.seed,
        version=__version__,
        warnings=(
            *warnings,
            *list_response_warnings(request, model, solution),
            *model.describe_limits(outcome),
            *scenario.warnings,
        ),
    )
    return result, columns


def _compute_curve(model: DoseModel, min_end_scale: float) -> DoseCurve:
    scales = model.choose_curve_scales(min_end_scale)
    has_tcp = model.has_survival and model.scenario.geometry.cell_count
    return DoseCurve(
        scales,
        model.doses.total_gy * scales,
        np.exp(model.compute_log_survival(scales)) if model.has_survival else None,
        model.compute_tcp(scales) if has_tcp else None,
        model.scenario.amounts.apply_scales(scales),
    )
