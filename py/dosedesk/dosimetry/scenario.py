"""The input of every dose calculation: emitter × cell × geometry × time course."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.arrangement import Geometry
from dosedesk.dosimetry.geometry.cell import Cell, compute_size_quadrature
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, Source
from dosedesk.dosimetry.geometry.suspension import Suspension
from dosedesk.dosimetry.geometry.uptake import Uptake
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain, NodeValues
from dosedesk.dosimetry.particles import alpha

if TYPE_CHECKING:  # A scenario without a time course does not import the kinetics.
    from dosedesk.dosimetry.kinetics.time_activity import DecayHistory, TimeCourse

UM3_PER_ML = 1e12
# A kink among cells beyond this many SDs of size has a negligible weight.
_KINK_SCORE = 3.5


class SourceTerm(NamedTuple):
    """The parent decays in one source region: per labelled cell or, in `medium`, per µm³."""

    source: Source
    chain: DecayChain
    decays: float

    def count_events(self, probabilities: NodeValues, is_correlated: bool = True) -> Floats:
        """Count the parent decays that cause an event, from its probability for each node's decay.

        Daughters diffuse apart in the medium, so its alphas are never correlated.
        """
        is_correlated &= self.source != "medium"
        return self.decays * self.chain.combine_event_probabilities(probabilities, is_correlated)

    def drop_daughters(self) -> SourceTerm:
        """Return this term if every daughter escaped. None can escape from the medium."""
        return self if self.source == "medium" else self._replace(chain=self.chain.drop_daughters())


@dataclass(frozen=True)
class Amounts:
    """The amounts that give each point of a curve. All sources scale together.

    Attributes
    ----------
    decays_per_cell, decays_per_ml
        Parent decays in a cell and in the medium.
    activity_bq_per_cell, medium_kbq_per_ml
        The activities, if the exposure was given in these units.
    """

    decays_per_cell: Floats | None
    decays_per_ml: Floats | None
    activity_bq_per_cell: Floats | None
    medium_kbq_per_ml: Floats | None


class ExposureAmounts(NamedTuple):
    """The amounts of the exposure that was given; `None` where it has no such amount."""

    decays_per_cell: float | None = None
    decays_per_ml: float | None = None
    activity_bq_per_cell: float | None = None
    medium_kbq_per_ml: float | None = None

    def apply_scales(self, scales: Floats) -> Amounts:
        """Multiply each amount by each of `scales`, (points,)."""
        return Amounts(*(amount * scales if amount else None for amount in self))


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """An experiment, independent of the particle type and of any request.

    Attributes
    ----------
    size_spread
        The SD of the logarithm of a factor that scales `cell`.
    source_terms
        The decays of the whole exposure.
    cross_terms
        The decays in cells that irradiate other cells: those before replating.
    course, history
        The activity and the decays against time, if the exposure has a time course.
    untimed_mean_life_h
        The mean time of the decays in cells that have no time course; 0 if they are acute.
    warnings
        The assumptions that every result of this scenario must state.
    """

    cell: Cell
    source_terms: tuple[SourceTerm, ...]
    cross_terms: tuple[SourceTerm, ...] = ()
    size_spread: float = 0.0
    geometry: Geometry = field(default_factory=Suspension)
    uptake: Uptake = field(default_factory=Uptake)
    amounts: ExposureAmounts = field(default_factory=ExposureAmounts)
    course: TimeCourse | None = None
    history: DecayHistory | None = None
    untimed_mean_life_h: float = 0.0
    warnings: tuple[str, ...] = ()

    @cached_property
    def size_quadrature(self) -> tuple[Floats, Floats]:
        """The standard normal scores of the cell sizes that are computed, and their weights."""
        if not self.size_spread:
            return np.zeros(1), np.ones(1)
        # Results have a kink at the size whose membrane is one alpha range from the nucleus.
        gaps_um = np.subtract(self.cell.membrane_axes_um, self.cell.nucleus_axes_um)
        large_gap_um = gaps_um.min() * math.exp(_KINK_SCORE * self.size_spread)
        spectra = (
            term.chain.compute_alpha_spectrum()
            for term in self.source_terms
            if term.source != "nucleus"
        )
        has_kink = any(
            (alpha.compute_range_um(energies_mev) < large_gap_um).any()
            for energies_mev, _ in spectra
        )
        return compute_size_quadrature(is_smooth=not has_kink)

    @property
    def cell_sizes(self) -> list[tuple[float, Cell]]:
        """`(weight, cell)` for each size of `size_quadrature`."""
        pairs = np.transpose(self.size_quadrature).tolist()
        return [
            (weight, self.cell.scale_size(math.exp(self.size_spread * score)))
            for score, weight in pairs
        ]

    @property
    def mean_activity(self) -> float:
        """The mean activity of all cells, relative to that of `source_terms`."""
        activities = self.geometry.activities
        factor = self.uptake.labelled_fraction * self.uptake.compute_activity_factor(activities)
        return factor * float(activities.mean())

    @property
    def has_integral_solution(self) -> bool:
        return all(self.cell.has_integral_solution(term.source) for term in self.source_terms)

    @property
    def is_cluster(self) -> bool:
        """Whether the sources fill an unbounded cluster, for which only alphas are computed."""
        return any(term.source in CLUSTERS for term in self.source_terms)

    @property
    def has_alpha_daughters(self) -> bool:
        """Whether the cells hold alpha-emitting daughters. The medium's cannot escape."""
        cell_terms = (term for term in self.source_terms if term.source != "medium")
        return any(term.chain.has_alpha_daughters() for term in cell_terms)

    def split_sizes(self) -> list[Scenario]:
        """Return one scenario without a size spread for each of `cell_sizes`."""
        return [replace(self, cell=cell, size_spread=0.0) for _, cell in self.cell_sizes]

    def drop_daughters(self) -> Scenario:
        """Return this scenario if every daughter escaped from the cells."""
        return replace(
            self,
            source_terms=tuple(term.drop_daughters() for term in self.source_terms),
            cross_terms=tuple(term.drop_daughters() for term in self.cross_terms),
        )
