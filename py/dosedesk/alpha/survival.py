"""Survival against dose and activity, from the whole spectrum of hits."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dosedesk.alpha.method_fields import MethodFields
from dosedesk.alpha.request_fields import Z0, ExposedCase, build_scenario
from dosedesk.arrays import Floats
from dosedesk.checks import Quantity
from dosedesk.dosimetry.geometry.source_regions import PACKING
from dosedesk.dosimetry.response.event_rates import compute_irradiation
from dosedesk.dosimetry.response.survival_model import (
    CURVE_POINTS,
    compute_independent_tcp,
    compute_two_moment_t1,
    round_axis_limit,
)
from dosedesk.dosimetry.scenario import Amounts, Scenario
from dosedesk.dosimetry.solvers.single_hit import Moments, compute_moments
from dosedesk.operation import ProgressGenerator, operation, scale_progress


@dataclass(frozen=True, kw_only=True)
class SurvivalRequest(MethodFields, ExposedCase):
    """Response: a case, and the radiosensitivity of its cells.

    Attributes
    ----------
    z0_gy
        The specific energy that a cell survives with a probability of 1/e. It is not D0.
    cells
        The number of cells for `tcp`. Unless the source is a cluster, they are isolated and give
        each other no dose; a tumour is a spheroid.
    max_dose_gy
        The end of the curve. By default it includes the exposure and tumour control.
    """

    z0_gy: Annotated[float, Z0]
    cells: Annotated[float, Quantity("Isolated cells", "", 1, 1e13)] | None = None
    max_dose_gy: Annotated[float, Quantity("Maximum dose", "Gy", 1e-6, 1e6)] | None = None


@dataclass(frozen=True)
class ExposureOutcome:
    """The effect of the exposure that was given.

    Attributes
    ----------
    decays_per_cell, decays_per_ml
        Parent decays in a cell and in the medium.
    dose_gy, mean_hits
        The mean dose to the nucleus, and the mean number of alpha hits.
    unhit_fraction, survival
        The fractions of cells with no hit, and that survive.
    tcp
        The probability that none of `cells` survives.
    parent_only_dose_gy, parent_only_survival
        The values if every daughter escaped from the cell.
    """

    decays_per_cell: float | None
    decays_per_ml: float | None
    dose_gy: float
    mean_hits: float
    unhit_fraction: float
    survival: float
    tcp: float | None
    parent_only_dose_gy: float | None
    parent_only_survival: float | None


@dataclass(frozen=True, kw_only=True)
class Survival(Moments):
    """The survival curve, with the single-hit moments.

    Attributes
    ----------
    t1
        The probability of surviving one alpha hit.
    d0_gy
        The mean dose that 1/e of the cells survive. One parent decay, with all its alphas, is one
        event. With a size spread the curve bends, and D0 is that of its start.
    d0_independent_hits_gy, parent_only_d0_gy
        D0 if the alphas of a decay were independent, and if every daughter escaped.
    t1_two_moments, d0_two_moments_gy, survival_two_moments
        The approximation from ⟨z1⟩ and ⟨z1²⟩ with independent hits; absent where it fails.
    dose_gy, survival, tcp, amounts
        The curve.
    at_exposure
        The effect of the exposure, if one was given.
    """

    t1: float
    d0_gy: float
    d0_independent_hits_gy: float
    parent_only_d0_gy: float | None
    t1_two_moments: float | None
    d0_two_moments_gy: float | None
    dose_gy: Floats
    survival: Floats
    survival_two_moments: Floats | None
    tcp: Floats | None
    amounts: Amounts
    at_exposure: ExposureOutcome | None


@operation
def survival(request: SurvivalRequest) -> ProgressGenerator[Survival]:
    """Compute D0, the survival curve and tumour control of isolated cells or a cluster.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> round(dosedesk.compute_survival(nuclide="Ac-225", z0_gy=0.7, **cell).d0_gy, 2)
    0.87
    """
    scenario, cell_count = build_scenario(request), request.cells
    steps = compute_moments(scenario, request.method, request.seed, request.precision)
    moments = yield from scale_progress(steps, 0, 0.5)
    cells = yield from scale_progress(compute_irradiation(scenario), 0.5, 1)
    kill_probabilities = cells.compute_kill_probabilities(request.z0_gy)
    lethal_events = cells.count_events(kill_probabilities)
    lethal_hits = float(cells.size_weights @ cells.count_events(kill_probabilities, False))
    hit_count, dose_gy = cells.compute_hit_moment(0), cells.compute_hit_moment(1)
    d0_gy = dose_gy / float(cells.size_weights @ lethal_events)

    parent_dose_gy = parent_d0_gy = parent_survival = None
    if scenario.has_alpha_daughters:
        parent_cells = cells.drop_daughters()
        parent_events = parent_cells.count_events(kill_probabilities)
        parent_dose_gy = parent_cells.compute_hit_moment(1)
        parent_survival = float(cells.compute_surviving_fraction(parent_events))
        if parent_dose_gy:
            parent_d0_gy = parent_dose_gy / float(cells.size_weights @ parent_events)
    t1 = float(compute_two_moment_t1(moments.z1_gy, moments.z1sq_gy2, request.z0_gy))
    d0_two_moments_gy = moments.z1_gy / (1 - t1) if t1 < 1 else None

    outcome = None
    if request.exposure.is_given:
        surviving = cells.compute_surviving_fraction(lethal_events)
        outcome = ExposureOutcome(
            decays_per_cell=scenario.amounts.decays_per_cell,
            decays_per_ml=scenario.amounts.decays_per_ml,
            dose_gy=dose_gy,
            mean_hits=hit_count,
            unhit_fraction=float(cells.compute_surviving_fraction(cells.compute_hit_events())),
            survival=float(surviving),
            tcp=float(compute_independent_tcp(surviving, cell_count)) if cell_count else None,
            parent_only_dose_gy=parent_dose_gy,
            parent_only_survival=parent_survival,
        )
    end_scale = cells.find_scale(lethal_events, 1 / max(1000, 100 * (cell_count or 1)))
    end_gy = round_axis_limit(dose_gy * max(end_scale, 1 if outcome else 0))
    doses_gy = np.linspace(0, request.max_dose_gy or end_gy, CURVE_POINTS)
    curve = np.minimum(cells.compute_surviving_fraction(lethal_events, doses_gy / dose_gy), 1)
    warnings = (*moments.warnings, *_describe_isolated_cells(scenario, cell_count))
    return Survival(
        **vars(replace(moments, warnings=warnings)),
        t1=1 - lethal_hits / hit_count,
        d0_gy=d0_gy,
        d0_independent_hits_gy=dose_gy / lethal_hits,
        parent_only_d0_gy=parent_d0_gy,
        t1_two_moments=t1 if d0_two_moments_gy else None,
        d0_two_moments_gy=d0_two_moments_gy,
        dose_gy=doses_gy,
        survival=curve,
        survival_two_moments=np.exp(-doses_gy / d0_two_moments_gy) if d0_two_moments_gy else None,
        tcp=compute_independent_tcp(curve, cell_count) if cell_count else None,
        amounts=scenario.amounts.apply_scales(doses_gy / dose_gy),
        at_exposure=outcome,
    )


def _describe_isolated_cells(scenario: Scenario, cell_count: float | None) -> list[str]:
    if not cell_count or cell_count <= 1 or scenario.is_cluster:
        return []
    cell = scenario.cell
    radius_um = math.cbrt(math.prod(cell.membrane_axes_um) * cell_count / PACKING[cell.lattice])
    return [
        f"Tumour control is for {cell_count:,.0f} isolated cells, which give each other no dose. "
        f"For a tumour, use a spheroid: these cells fill a radius of {radius_um:,.0f} µm."
    ]
