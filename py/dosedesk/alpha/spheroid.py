"""Alpha dose, survival and tumour control in a spheroid."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dosedesk import __version__
from dosedesk.alpha.population_fields import (
    SPHEROID_RADIUS,
    PackingFields,
    UptakeFields,
    reject_size_spread,
)
from dosedesk.alpha.request_fields import Z0, ExposedCase, build_scenario
from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.cell_results import (
    CellResults,
    RadialProfile,
    compute_dose_map,
    compute_radial_profile,
)
from dosedesk.dosimetry.dose_model import ResponseParameters, build_dose_model
from dosedesk.dosimetry.geometry.source_regions import CELL_BOUND
from dosedesk.dosimetry.geometry.spheroid import RadialUptake, SpheroidLattice
from dosedesk.dosimetry.scenario import Amounts
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress
from dosedesk.result import Result


@dataclass(frozen=True, kw_only=True)
class SpheroidRequest(UptakeFields, PackingFields, ExposedCase):
    """Spheroid: a case whose cells form a ball.

    Attributes
    ----------
    z0_gy
        The specific energy that a cell survives with a probability of 1/e.
    spheroid_radius_um
        The radius within which the cells' centres lie.
    """

    z0_gy: Annotated[float, Z0]
    spheroid_radius_um: Annotated[float, SPHEROID_RADIUS]

    def __post_init__(self) -> None:
        super().__post_init__()
        for source in self.source_fractions.keys() - set(CELL_BOUND):
            message = (
                f"Source is {source}; in a spheroid it must be one of {', '.join(CELL_BOUND)}."
            )
            raise InputError(message, "source")
        reject_size_spread(self.size_spread, "spheroid")
        if self.exposure.medium_kbq_per_ml:
            message = "This calculation takes activity in the cells only; `cell dose` takes both."
            raise InputError(message, "exposure.medium_kbq_per_ml")
        if not self.exposure.is_in_cells:
            message = "This input is missing; give the decays or the activity of a labelled cell."
            raise InputError(message, "exposure.decays_per_cell")


@dataclass(frozen=True)
class SpheroidSlice:
    """The central plane.

    Attributes
    ----------
    position_um
        The coordinates of the rows and of the columns.
    dose_gy, survival
        Row by row, with no value where there is no cell.
    """

    position_um: Floats
    dose_gy: Floats
    survival: Floats


@dataclass(frozen=True)
class SpheroidCurve:
    """The same spheroid at other exposures.

    Attributes
    ----------
    dose_gy, survival, tcp, amounts
        The mean dose, the surviving fraction, tumour control, and the exposure that gives them.
    """

    dose_gy: Floats
    survival: Floats
    tcp: Floats
    amounts: Amounts


@dataclass(frozen=True)
class Spheroid(Result):
    """Means over all cells. With random uptake, every value is the expectation over labellings.

    Attributes
    ----------
    cells, labelled_cells
        The number of cells, and of those that are labelled.
    decays_per_cell
        The parent decays per cell, on the request's `activity_basis`.
    mean_dose_gy, self_dose_gy, cross_dose_gy
        The dose to the nucleus, and its parts from the cell itself and from other cells.
    unhit_fraction, survival
        The fractions of cells with no hit, and that survive.
    tcp
        The probability that no cell survives.
    survival_se, tcp_se, tcp_sd
        With random uptake: the standard errors, and the SD of `tcp` between spheroids.
    parent_only_mean_dose_gy, parent_only_survival, parent_only_tcp
        The values if every daughter escaped.
    shells, slice, curve
        The results against radius, in the central plane, and against exposure.
    seed, version
        The seed of the sampled labellings, and the software version.
    warnings
        Assumptions and limits that affect this result.
    """

    cells: int
    labelled_cells: int
    decays_per_cell: float
    mean_dose_gy: float
    self_dose_gy: float
    cross_dose_gy: float
    unhit_fraction: float
    survival: float
    survival_se: float | None
    tcp: float
    tcp_se: float | None
    tcp_sd: float | None
    parent_only_mean_dose_gy: float | None
    parent_only_survival: float | None
    parent_only_tcp: float | None
    shells: RadialProfile
    slice: SpheroidSlice
    curve: SpheroidCurve
    seed: int
    version: str
    warnings: tuple[str, ...]


@operation
def spheroid(request: SpheroidRequest) -> ProgressGenerator[Spheroid]:
    """Compute the alpha dose, survival and tumour control of a spheroid.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> case = {"nuclide": "At-211", "z0_gy": 0.7, "exposure": {"decays_per_cell": 50}}
    >>> result = dosedesk.compute_spheroid(spheroid_radius_um=50, **case, **cell)
    >>> result.cells, round(result.mean_dose_gy, 1)
    (179, 8.9)
    """
    scenario = build_scenario(request)
    radial_uptake = RadialUptake(request.penetration_um or math.inf)
    lattice = SpheroidLattice(
        request.spheroid_radius_um, scenario.cell, request.packing_fraction, radial_uptake
    )
    scenario = replace(scenario, geometry=lattice, uptake=request.build_uptake())
    parameters = ResponseParameters(request.z0_gy)
    parent_dose_gy = parent_outcome = None
    start = 0.5 if scenario.has_alpha_daughters else 0.0
    if scenario.has_alpha_daughters:
        steps = build_dose_model(scenario.drop_daughters(), parameters, include_electrons=False)
        model = yield from scale_progress(steps, 0, start)
        parent_dose_gy, parent_outcome = model.doses.total_gy, model.compute_outcome()
        del model
    steps = build_dose_model(scenario, parameters, include_electrons=False)
    model = yield from scale_progress(steps, start, 1)
    doses, outcome, scales = model.doses, model.compute_outcome(), model.choose_curve_scales()
    yield Progress(1.0, "Computing curves")
    results = CellResults.from_model(model)
    map_cells = lattice.select_map_cells()._replace(pixel_um=lattice.step_um)
    dose_map = compute_dose_map(map_cells, results, max_pixels=len(lattice.is_occupied) + 1)
    assert dose_map.survival is not None
    return Spheroid(
        cells=lattice.cell_count,
        labelled_cells=round(request.labelled_fraction * np.count_nonzero(lattice.activities)),
        decays_per_cell=scenario.amounts.decays_per_cell or 0.0,
        mean_dose_gy=doses.total_gy,
        self_dose_gy=doses.self_gy,
        cross_dose_gy=doses.cross_gy,
        unhit_fraction=float(model.unhit_fractions.mean()),
        survival=outcome.survival or 0.0,
        survival_se=outcome.survival_se,
        tcp=outcome.tcp or 0.0,
        tcp_se=outcome.tcp_se,
        tcp_sd=outcome.tcp_sd,
        parent_only_mean_dose_gy=parent_dose_gy,
        parent_only_survival=parent_outcome.survival if parent_outcome else None,
        parent_only_tcp=parent_outcome.tcp if parent_outcome else None,
        shells=compute_radial_profile(lattice, results),
        slice=SpheroidSlice(dose_map.x_um, dose_map.dose_gy, dose_map.survival),
        curve=SpheroidCurve(
            doses.total_gy * scales,
            np.exp(model.compute_log_survival(scales)),
            model.compute_tcp(scales),
            scenario.amounts.apply_scales(scales),
        ),
        seed=request.seed,
        version=__version__,
        warnings=(*model.describe_limits(outcome), *scenario.warnings),
    )
