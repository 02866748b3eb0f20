"""From the parent's activity curves to the decays of every chain member, interval by interval."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.dosimetry.kinetics import DEFAULT_STOCK_AGE_H
from dosedesk.dosimetry.kinetics.activity_curve import LN_2, ActivityCurve
from dosedesk.dosimetry.kinetics.bateman import S_PER_H, BatemanSolver
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain

# Relative to its parent, a longer-lived daughter accumulates without limit. A stock of which less
# than an eighth remains is not in use, so its age is limited to this many parent half-lives.
MAX_STOCK_HALF_LIVES = 3

# After each edge, the intervals grow by this factor. Only the dose-rate curve depends on it.
_INTERVAL_GROWTH = 1.05
_MAX_FIRST_SCALE_H = 0.25


class MeasuredPoints(NamedTuple):
    """The points that a curve interpolates, in its unit and with physical decay included."""

    times_h: Floats
    activities: Floats


class TimeCourse(NamedTuple):
    """The parent's activity in the cells and the medium, and what acts on its daughters.

    Attributes
    ----------
    cells, medium
        In Bq per cell, before dilution by division, and in Bq/mL. Each is zero after its end.
    exposure_h
        The end of the integration. `inf` means the end of the longer curve.
    replate_h
        When the cells are reseeded sparsely, without their medium.
    stock_age_h
        The time from the purification of the medium's activity to its addition.
    biological_half_life_h
        The clearance of daughters from the cells. `cells` already includes the parent's.
    doubling_time_h
        Division dilutes every chain member in the cells.
    cells_per_ml
        If given, daughters that escape from the cells decay in the medium.
    cell_points, medium_points, warnings
        How the curves were obtained, for the report.
    """

    cells: ActivityCurve | None = None
    medium: ActivityCurve | None = None
    exposure_h: float = math.inf
    replate_h: float = math.inf
    stock_age_h: float = DEFAULT_STOCK_AGE_H
    biological_half_life_h: float = math.inf
    doubling_time_h: float = math.inf
    cells_per_ml: float | None = None
    cell_points: MeasuredPoints | None = None
    medium_points: MeasuredPoints | None = None
    warnings: tuple[str, ...] = ()


class CompartmentHistory(NamedTuple):
    """Decays per cell, or per mL of medium.

    Attributes
    ----------
    chain
        The chain as it is retained in this compartment, given unlimited time.
    curve
        The parent's activity that was integrated.
    interval_decays
        Shape (nodes, intervals).
    is_before_replating
        Shape (intervals,).
    """

    chain: DecayChain
    curve: ActivityCurve
    interval_decays: Floats
    is_before_replating: Booleans

    @property
    def decays(self) -> Floats:
        return np.asarray(self.interval_decays.sum(axis=1))

    @property
    def decays_before_replating(self) -> Floats:
        return np.asarray(self.interval_decays[:, self.is_before_replating].sum(axis=1))

    @property
    def parent_decays(self) -> float:
        return float(self.decays[0])


class DecayHistory(NamedTuple):
    """The decays in both compartments, on the common intervals between `edges_h`."""

    edges_h: Floats
    is_before_replating: Booleans
    cells: CompartmentHistory
    medium: CompartmentHistory
    warnings: tuple[str, ...]


def integrate_time_course(chain: DecayChain, course: TimeCourse) -> DecayHistory:
    """Count the decays of every node of `chain` in the cells and in the medium.

    The counts are exact for the curves given. In the cells, daughters start at zero, are retained
    as `chain` specifies, and are then lost only by decay, division and the biological half-life. In
    the medium, all are retained; a step down removes them in proportion, and a step up adds stock.

    Examples
    --------
    >>> from dosedesk.dosimetry.kinetics.activity_curve import build_exponential_curve
    >>> from dosedesk.dosimetry.nuclear.decay_chain import build_chain
    >>> course = TimeCourse(cells=build_exponential_curve(0.01, math.inf, end_h=1))
    >>> integrate_time_course(build_chain(nuclide="Pb-212"), course).cells.decays[:2].round(2)
    array([36.  ,  9.96])
    """
    edges_h = _build_edges(course)
    is_before_replating = edges_h[:-1] < course.replate_h
    no_activity = ActivityCurve(edges_h, *np.zeros((3, 1, len(edges_h) - 1)))
    undiluted = course.cells.subdivide_intervals(edges_h) if course.cells else no_activity
    medium_curve = no_activity
    if course.medium and course.replate_h:
        medium_curve = course.medium.truncate_time(course.replate_h).subdivide_intervals(edges_h)
    solver, medium_chain = BatemanSolver(chain), chain.retain_daughters()
    retained, formed = chain.decay_probabilities[:, None], medium_chain.decay_probabilities[:, None]
    clearance_per_h = LN_2 / course.biological_half_life_h
    dilution_per_h = LN_2 / course.doubling_time_h
    warnings = list(course.warnings)

    cell_curve = undiluted.scale_activity(1.0, dilution_per_h)
    cell_decays = medium_decays = np.zeros((len(chain.nodes), len(edges_h) - 1))
    if course.cells:
        cell_decays = (
            retained * solver.solve_chain(cell_curve, clearance_per_h + dilution_per_h).decays
        )

    kept_fractions, added_activities = _find_steps(medium_curve)
    if course.medium:
        age_h = _limit_stock_age(medium_chain, course.stock_age_h, warnings)
        stock = np.outer(solver.compute_ingrowth(age_h), added_activities)
        medium_decays = formed * solver.solve_chain(medium_curve, 0.0, kept_fractions, stock).decays

    if course.cells and course.cells_per_ml:
        # Escaped daughters are those of the whole well, less those still in the cells.
        in_cells = solver.solve_chain(undiluted, clearance_per_h)
        retained_fractions = retained / np.where(formed > 0, formed, 1.0)
        # A medium change removes only the escaped part of the well's daughters.
        restored = (1 - kept_fractions) * retained_fractions * in_cells.start_activities
        in_well = solver.solve_chain(undiluted, 0.0, kept_fractions, restored)
        escaped = formed * in_well.decays - retained * in_cells.decays
        escaped *= is_before_replating & (escaped > 1e-12 * in_well.decays[0])
        medium_decays = medium_decays + course.cells_per_ml * escaped
    elif course.cells and (retained < formed * (1 - 1e-9)).any():
        warnings.append(
            "Daughters that escape from the cells are not counted. "
            "With the medium's volume and the cell count, they decay in the medium."
        )
    return DecayHistory(
        edges_h,
        is_before_replating,
        CompartmentHistory(chain, cell_curve, cell_decays, is_before_replating),
        CompartmentHistory(medium_chain, medium_curve, medium_decays, is_before_replating),
        tuple(warnings),
    )


def _build_edges(course: TimeCourse) -> Floats:
    """Build intervals that include the curves' edges, and are shortest just after each."""
    curves = [curve for curve in (course.cells, course.medium) if curve]
    end_h = min(course.exposure_h, max(curve.end_h for curve in curves))
    all_edges_h = np.concatenate([[course.replate_h], *(curve.edges_h for curve in curves)])
    max_rate_per_h = max(float(abs(curve.rates_per_h).max()) for curve in curves)
    scale_h = 1 / min(max(max_rate_per_h, 1 / _MAX_FIRST_SCALE_H), 1e6)
    pieces = [np.array([end_h])]
    for start_h, stop_h in pairwise(np.unique(np.minimum(all_edges_h, end_h)).tolist()):
        first_scale_h = min(scale_h, stop_h - start_h)
        log_span = math.log1p((stop_h - start_h) / first_scale_h)
        count = math.ceil(log_span / math.log(_INTERVAL_GROWTH))
        pieces.append(start_h + first_scale_h * np.expm1(np.arange(count) * log_span / count))
    return np.unique(np.concatenate(pieces))


def _find_steps(curve: ActivityCurve) -> tuple[Floats, Floats]:
    """Return, for the start of each interval, the fraction kept and the activity added."""
    before, after = np.append(0.0, curve.end_activities[:-1]), curve.start_activities
    kept_fractions = np.divide(after, before, out=np.ones_like(after), where=before > abs(after))
    # The medium is removed at its end, even if the parent's activity has reached zero by then.
    is_present = (curve.amplitudes != 0).any(axis=0) | (curve.slopes_per_h != 0).any(axis=0)
    kept_fractions[1:][is_present[:-1] & ~is_present[1:]] = 0.0
    return kept_fractions, np.maximum(after - before, 0.0)


def _limit_stock_age(chain: DecayChain, age_h: float, warnings: list[str]) -> float:
    """Limit `age_h` if a daughter outlives the parent, and append a warning that states it."""
    parent = chain.parent
    max_age_h = MAX_STOCK_HALF_LIVES * parent.half_life_s / S_PER_H
    for node in chain.nodes:
        is_longer_lived = node.nuclide.half_life_s > parent.half_life_s
        if age_h > max_age_h and is_longer_lived and node.decay_probability:
            warnings.append(
                f"The stock age is taken as {max_age_h:.3g} h ({MAX_STOCK_HALF_LIVES} half-lives "
                f"of {parent.name}), not {age_h:g} h, since an older stock would be mostly "
                f"{node.nuclide.name}."
            )
            return max_age_h
    return age_h
