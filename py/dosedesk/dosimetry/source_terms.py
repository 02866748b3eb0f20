"""From a decay chain and its time course to the decays in each source region."""

# Only an exposure with a duration needs these.
__lazy_modules__ = ["dosedesk.dosimetry.kinetics.time_activity"]

import math
from collections.abc import Mapping

from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.source_regions import Source
from dosedesk.dosimetry.kinetics.time_activity import TimeCourse, integrate_time_course
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.particles.recoil import compute_recoil_energy_mev
from dosedesk.dosimetry.scenario import UM3_PER_ML, ExposureAmounts, Scenario, SourceTerm

_SLOW_DAUGHTER_HALF_LIFE_S = 86400


def distribute_decays(
    chain: DecayChain,
    cell: Cell,
    source_fractions: Mapping[Source, float],
    course: TimeCourse | None,
    untimed_decays_per_cell: float = 0.0,
) -> Scenario:
    """Build the scenario of an isolated cell.

    Parameters
    ----------
    source_fractions
        How the decays in a cell divide between its regions. Without any amount, the scenario has
        one decay, and the fraction of `medium` applies to one cell volume of it.
    course, untimed_decays_per_cell
        The activity against time, and parent decays per cell that have no time course.

    Raises
    ------
    InputError
        If a compartment has a source but no amount, or the reverse.
    """
    cell_fractions = {name: value for name, value in source_fractions.items() if name != "medium"}
    cell_total = sum(cell_fractions.values())
    if course is None and not untimed_decays_per_cell:
        untimed_decays_per_cell = cell_total
        medium_decays_per_ml = source_fractions.get("medium", 0.0) * UM3_PER_ML / cell.volume_um3
    else:
        _check_compartments(source_fractions, course, untimed_decays_per_cell)
        medium_decays_per_ml = 0.0

    def build_cell_terms(node_decays: Floats) -> tuple[SourceTerm, ...]:
        return tuple(
            term
            for source, fraction in cell_fractions.items()
            for term in _build_terms(source, chain, node_decays * fraction / cell_total)
        )

    medium_chain = chain.retain_daughters()
    cell_decays = cross_decays = untimed_decays_per_cell * chain.decay_probabilities
    medium_decays = medium_decays_per_ml * medium_chain.decay_probabilities
    warnings = _describe_slow_daughters(chain if cell_total else medium_chain)
    history = integrate_time_course(chain, course) if course else None
    if course and history:
        medium_decays = history.medium.decays_before_replating
        if not untimed_decays_per_cell:
            # The medium may outlast the time over which decays in the cells are counted.
            is_counted = history.edges_h[:-1] < (course.cells.end_h if course.cells else 0)
            cell_decays = history.cells.interval_decays @ is_counted
            cross_decays = history.cells.interval_decays @ (
                is_counted & history.is_before_replating
            )
            warnings = []
        warnings += history.warnings
    medium_terms = _build_terms("medium", medium_chain, medium_decays / UM3_PER_ML)
    source_terms = (*build_cell_terms(cell_decays), *medium_terms)
    if not source_terms:
        raise InputError("The activity is 0 throughout the exposure.", "exposure")
    return Scenario(
        cell=cell,
        source_terms=source_terms,
        cross_terms=build_cell_terms(cross_decays),
        amounts=ExposureAmounts(float(cell_decays[0]) or None, float(medium_decays[0]) or None),
        course=course,
        history=history,
        warnings=tuple(warnings),
    )


def compute_recoil_dose_gy(scenario: Scenario) -> float:
    """Compute the dose to a labelled cell's nucleus from the recoil of alpha decays inside it."""
    energy_mev = sum(
        term.decays * compute_recoil_energy_mev(term.chain)
        for term in scenario.source_terms
        if term.source == "nucleus"
    )
    return sum(
        weight * energy_mev * alpha.compute_gy_per_mev(math.prod(cell.nucleus_axes_um))
        for weight, cell in scenario.cell_sizes
    )


def describe_recoil(scenario: Scenario) -> list[str]:
    """Return a warning if alpha decays inside the nucleus leave recoil energy in it."""
    if all(term.source != "nucleus" for term in scenario.source_terms):
        return []
    s_value_gy = compute_recoil_dose_gy(scenario) / (scenario.amounts.decays_per_cell or 1)
    # A user-defined source has no mass number; this is the energy for any heavy emitter.
    amount = f"{s_value_gy:.2g} Gy/decay" if s_value_gy else "about 0.1 MeV per alpha"
    return [
        f"Recoil nuclei are not counted. Decays in the nucleus leave {amount} in it as recoil "
        "energy, each within 0.1 µm."
    ]


def _build_terms(source: Source, chain: DecayChain, node_decays: Floats) -> list[SourceTerm]:
    """Build the term that has `node_decays`, or none if they are all 0."""
    # A medium that holds only escaped daughters has no parent decays to refer to.
    if not (decays := float(node_decays[0] or node_decays.max())):
        return []
    return [SourceTerm(source, chain.replace_probabilities(node_decays / decays), decays)]


def _check_compartments(
    source_fractions: Mapping[Source, float], course: TimeCourse | None, untimed_decays: float
) -> None:
    cell_sources = [name for name in source_fractions if name != "medium"]
    has_cell_amount = bool(untimed_decays or (course and course.cells))
    if "medium" in source_fractions and not (course and course.medium):
        message = "This is missing; the source medium requires its activity in kBq/mL."
        raise InputError(message, "exposure.medium_kbq_per_ml")
    if cell_sources and not has_cell_amount:
        raise InputError(
            f"source={cell_sources[0]!r} requires exposure.activity_bq_per_cell or "
            "exposure.decays_per_cell, but only the medium has an activity.",
            "exposure.activity_bq_per_cell",
        )
    if has_cell_amount and not cell_sources:
        raise InputError(
            "The cells have an activity, but source='medium'; choose the region of the cell that "
            "holds it. The medium's activity is counted with any source.",
            "exposure.activity_bq_per_cell",
        )


def _describe_slow_daughters(chain: DecayChain) -> list[str]:
    """Return a warning for each slow alpha-emitting daughter, for decays without a time limit."""
    daughters = (node.nuclide for node in chain.nodes[1:] if node.decay_probability)
    names = dict.fromkeys(
        daughter.name
        for daughter in daughters
        if daughter.half_life_s > _SLOW_DAUGHTER_HALF_LIFE_S and daughter.alpha_yields.size
    )
    return [
        f"Every decay of {name} is counted, which takes days or more. "
        "With an exposure time, only those within it are."
        for name in names
    ]
