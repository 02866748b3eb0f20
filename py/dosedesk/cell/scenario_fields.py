"""The request fields of a whole experiment, and their conversion to a `Scenario`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from dosedesk.alpha.partial_exposure import check_exposure
from dosedesk.alpha.population_fields import UptakeFields, reject_size_spread
from dosedesk.alpha.request_fields import ExposedCase, distribute_exposure
from dosedesk.cell.emitter_fields import AnyEmitter
from dosedesk.cell.geometries.definition import Layout
from dosedesk.cell.geometries.registry import GEOMETRIES, GeometryFields
from dosedesk.cell.time_course_fields import TimeCourseFields
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.monolayer import Monolayer, count_layer_cells
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, Source
from dosedesk.dosimetry.kinetics.activity_curve import ActivityCurve
from dosedesk.dosimetry.kinetics.bateman import S_PER_H
from dosedesk.dosimetry.nuclear.electron_emissions import list_electron_warnings
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.operation import ProgressGenerator

# The cell count of a well may differ from its monolayer's by this factor without a warning.
_MAX_COUNT_RATIO = 2


@dataclass(frozen=True, kw_only=True)
class ScenarioFields(UptakeFields, GeometryFields, AnyEmitter, ExposedCase):
    """An emitter, a cell, a geometry and a time course.

    Attributes
    ----------
    exposure
        The amounts and their time course. Without them, results are for one decay per cell.
    """

    exposure: TimeCourseFields = field(default_factory=TimeCourseFields)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_exposure()
        for source in self.source_fractions.keys() & set(CLUSTERS):
            self._check_cluster(source)
        definition = GEOMETRIES[self.geometry]
        if not definition.has_size_spread:
            reject_size_spread(self.size_spread, self.geometry)
        is_in_medium = self.exposure.is_in_medium and not self.exposure.is_percentage
        if (is_in_medium or "medium" in self.source_fractions) and not definition.has_medium:
            raise InputError(
                f"The geometry {self.geometry} has no medium; give activity in the cells only.",
                "exposure.medium_kbq_per_ml",
            )

    def _check_exposure(self) -> None:
        check_exposure(self.exposure)

    def _check_cluster(self, source: Source) -> None:
        """Reject a cluster `source`, whose self, cross and electron doses are not computed."""
        raise InputError(
            f"Source is {source}, an unbounded cluster; choose nucleus, surface or cytoplasm, "
            "with the geometry spheroid.",
            "source" if self.source else "mixture",
        )

    def _get_required_range_um(self, source: Source) -> float:
        """Any source is valid: one whose alphas miss the nucleus may give an electron dose."""
        return math.inf


def build_cell_scenario(request: ScenarioFields) -> ProgressGenerator[tuple[Scenario, Layout]]:
    """Convert a request to its scenario, for results that count alphas and electrons."""
    exposure, uptake = request.exposure, request.build_uptake()
    chain = request.build_chain(exposure.half_life_s)
    layout = yield from request.build_layout(request.build_cell())
    if exposure.is_percentage:  # A percentage of the added activity is shared by all cells.
        uptake = uptake._replace(is_mean_of_all_cells=True)
    course = exposure.build_time_course(chain)
    if course and course.cells_per_ml and not uptake.is_mean_of_all_cells:
        mean_activity = uptake.labelled_fraction * float(layout.geometry.activities.mean())
        course = course._replace(cells_per_ml=course.cells_per_ml * mean_activity)
    scenario = distribute_exposure(request, chain, course)
    if scenario.is_cluster and not chain.has_alphas():
        message = "A cluster counts alphas only, and none are emitted; use the geometry spheroid."
        raise InputError(message, "source" if request.source else "mixture")
    peak_bq_per_ml = _find_peak_activity(course.medium if course else None)
    amounts = scenario.amounts._replace(
        activity_bq_per_cell=exposure.activity_bq_per_cell
        or _find_peak_activity(course.cells if course else None),
        medium_kbq_per_ml=exposure.medium_kbq_per_ml or (peak_bq_per_ml and peak_bq_per_ml / 1e3),
    )
    mean_life_h = chain.parent.half_life_s / S_PER_H / math.log(2)
    warnings = *scenario.warnings, *_list_warnings(request, scenario, layout), *layout.warnings
    scenario = replace(
        scenario,
        geometry=layout.geometry,
        uptake=uptake,
        amounts=amounts,
        untimed_mean_life_h=exposure.residence_h
        or (mean_life_h if mean_life_h < math.inf else 0.0),
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return scenario, layout


def describe_untimed_decays(scenario: Scenario) -> str:
    """Return the warning for a β term whose decays in the cells have no time course."""
    course = "an acute exposure"
    if scenario.untimed_mean_life_h:
        course = f"an exponential with a mean life of {scenario.untimed_mean_life_h:.3g} h"
    return f"The decays in the cells have no time course; the β term assumes {course}."


def _list_warnings(request: ScenarioFields, scenario: Scenario, layout: Layout) -> Iterator[str]:
    if not scenario.is_cluster:
        for term in scenario.source_terms:
            yield from list_electron_warnings(term.chain)
    elif request.nuclide:
        yield "A cluster counts alphas only: doses and survival omit the electrons."
    if scenario.source_terms[-1].source == "medium" and not GEOMETRIES[request.geometry].has_medium:
        yield f"The geometry {request.geometry} has no medium, so its decays give no dose."
    if isinstance(layer := layout.geometry, Monolayer) and (counted := request.exposure.cell_count):
        layer_count = count_layer_cells(layer.spacing_um, layer.well.radius_um)
        if not 1 / _MAX_COUNT_RATIO <= counted / layer_count <= _MAX_COUNT_RATIO:
            yield (
                f"The medium holds {counted:,.0f} cells, but this spacing fills the well with "
                f"{layer_count:,.0f}. The cross-dose is that of the spacing; check it and the well."
            )


def _find_peak_activity(curve: ActivityCurve | None) -> float | None:
    return float(max(curve.start_activities.max(), curve.end_activities.max())) if curve else None
