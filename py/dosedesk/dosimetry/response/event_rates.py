"""Isolated cells under alphas: the mean number of hits and of lethal events per cell."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.nuclear.decay_chain import NodeValues
from dosedesk.dosimetry.scenario import Scenario, SourceTerm
from dosedesk.dosimetry.solvers.hit_distribution import Hits, compute_hits
from dosedesk.operation import Progress, ProgressGenerator

_MAX_CURVE_EXTENSION = 20


class SourceHits(NamedTuple):
    """One source's hits on the cells of one size."""

    term: SourceTerm
    hits: Hits

    def count_events(self, probabilities: NodeValues, is_correlated: bool = True) -> Floats:
        """Count the parent decays that cause an event of `probabilities` (nodes, sites, ...)."""
        return np.asarray(self.hits.decays @ self.term.count_events(probabilities, is_correlated))


class Irradiation(NamedTuple):
    """The hits on cells of several sizes. Array results are indexed like `size_weights`."""

    size_weights: Floats
    source_hits: tuple[SourceHits, ...]

    @property
    def max_z_gy(self) -> float:
        return max(float(source.hits.z_gy.max(initial=0)) for source in self.source_hits)

    def drop_daughters(self) -> Irradiation:
        """Return these hits if every daughter escaped from the cells."""
        sources = (
            source._replace(term=source.term.drop_daughters()) for source in self.source_hits
        )
        return self._replace(source_hits=tuple(sources))

    def count_events(self, probabilities: Iterable[Floats], is_correlated: bool = True) -> Floats:
        """Sum the Poisson means of an event by size, from its probabilities for each source."""
        sources = zip(self.source_hits, probabilities, strict=True)
        counts = np.array(
            [source.count_events(values, is_correlated) for source, values in sources]
        )
        return np.asarray(counts.reshape(len(self.size_weights), -1).sum(axis=1))

    def compute_hit_moment(self, power: int) -> float:
        """Sum z to `power` over a cell's hits: 0 gives the mean hits, and 1 the dose."""
        scores = (
            hits.compute_mean(hits.z_gy**power if power else 1.0) for _, hits in self.source_hits
        )
        return float(self.size_weights @ self.count_events(scores, is_correlated=False))

    def compute_kill_probabilities(self, z0_gy: float) -> list[Floats]:
        """Compute, for each source, the probability (nodes, sites) that a node's decay kills."""
        return [source.hits.compute_kill_probability(z0_gy) for source in self.source_hits]

    def compute_lethal_events(self, z0_gy: float) -> Floats:
        """Compute the mean number of lethal parent decays per cell: (sizes,)."""
        return self.count_events(self.compute_kill_probabilities(z0_gy))

    def compute_hit_events(self) -> Floats:
        """Compute the mean number of parent decays that hit the nucleus: (sizes,)."""
        return self.count_events(source.hits.compute_mean(1.0) for source in self.source_hits)

    def compute_surviving_fraction(self, events: Floats, scales: Floats | float = 1.0) -> Floats:
        """Compute the fraction of cells with none of `events`, at `scales` times the exposure."""
        return np.asarray(np.exp(-np.multiply.outer(scales, events)) @ self.size_weights)

    def find_scale(self, events: Floats, surviving_fraction: float) -> float:
        """Find the exposure scale that leaves `surviving_fraction`, within the limit of a curve."""
        scale = -math.log(surviving_fraction) / float(self.size_weights @ events)
        # A size spread bends the curve upwards, so the initial slope gives a lower bound.
        scales = scale * np.geomspace(1, _MAX_CURVE_EXTENSION, 32)
        is_reached = self.compute_surviving_fraction(events, scales) <= surviving_fraction * 1.001
        return float(scales[is_reached.argmax() if is_reached.any() else -1])


def compute_irradiation(
    scenario: Scenario, for_spectrum: bool = False
) -> ProgressGenerator[Irradiation]:
    """Compute the hits of each source on each cell size; at finer steps `for_spectrum`."""
    cell_sizes, source_hits = scenario.cell_sizes, []
    for index, (_, cell) in enumerate(cell_sizes):
        for term in scenario.source_terms:
            hits = compute_hits(term.source, term.chain, cell, for_spectrum)
            source_hits.append(SourceHits(term, hits))
            yield Progress((index + 1) / len(cell_sizes), "Summing hits")
    return Irradiation(scenario.size_quadrature[1], tuple(source_hits))
