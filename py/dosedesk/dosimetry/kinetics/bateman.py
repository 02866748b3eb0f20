"""Bateman's equations for the daughters of a parent whose activity is prescribed.

Each daughter obeys da/dt = λ (a_parent − a) − k a, with k a clearance rate. Branching and retention
are constant factors along a decay path, so they are left to the caller. The equations are solved
in their eigenvectors, in closed form, so half-lives of microseconds cost no time steps.
"""

from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.kinetics.activity_curve import LN_2, ActivityCurve
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain

S_PER_H = 3600


class BatemanSolution(NamedTuple):
    """Shape (nodes, intervals): the decays in each interval, and the activity at its start."""

    decays: Floats
    start_activities: Floats


class BatemanSolver:
    """The eigenvectors of one chain's equations."""

    def __init__(self, chain: DecayChain) -> None:
        half_lives_s = np.array([node.nuclide.half_life_s for node in chain.nodes])
        rates_per_h = LN_2 * S_PER_H / half_lives_s
        vectors, inverse = np.eye(len(rates_per_h)), np.eye(len(rates_per_h))
        inputs_per_h = np.zeros(len(rates_per_h))
        # Both matrices are products along decay paths. Elimination would lose the small entries.
        for index, node in enumerate(chain.nodes[1:], 1):
            rate, current = rates_per_h[index], index
            while ancestor := chain.nodes[current].parent_index:
                inherited = vectors[node.parent_index, ancestor]
                vectors[index, ancestor] = inherited * rate / (rate - rates_per_h[ancestor])
                ratio = rates_per_h[current] / (rates_per_h[ancestor] - rate)
                inverse[index, ancestor] = inverse[index, current] * ratio
                current = ancestor
            inputs_per_h[index] = inverse[index, current] * rates_per_h[current]
        self._parent_rate_per_h = float(rates_per_h[0])
        self._rates_per_h, self._inputs_per_h = rates_per_h[1:], inputs_per_h[1:]
        self._vectors, self._inverse = vectors[1:, 1:], inverse[1:, 1:]

    def compute_ingrowth(self, age_h: float) -> Floats:
        """Compute each node's activity relative to the parent's, `age_h` after purification."""
        differences_per_h = self._rates_per_h - self._parent_rate_per_h
        # Daughters beyond the end of the chain may outlive the parent by many half-lives.
        exponents = np.minimum(-differences_per_h * age_h, 30.0)
        modes = -self._inputs_per_h * np.expm1(exponents) / differences_per_h
        return np.append(1.0, np.maximum(self._vectors @ modes, 0.0))

    def solve_chain(
        self,
        parent: ActivityCurve,
        clearance_per_h: float = 0.0,
        kept_fractions: Floats | None = None,
        added_activities: Floats | None = None,
    ) -> BatemanSolution:
        """Solve the chain on the intervals of `parent`, starting with no daughters.

        Parameters
        ----------
        clearance_per_h
            The rate at which daughters are removed, besides their decay.
        kept_fractions
            Shape (intervals,): the factor applied to all daughters at the start of each interval.
        added_activities
            Shape (nodes, intervals): the activity added after that. The parent's row is ignored.
        """
        loss_rates_per_h = self._rates_per_h + clearance_per_h
        convolutions = parent.convolve_exponentials(np.append(0.0, loss_rates_per_h))
        parent_integrals = convolutions[0]
        produced = (self._inputs_per_h[:, None] * convolutions[1:]).T
        exponents = np.outer(np.diff(parent.edges_h), loss_rates_per_h)
        surviving = np.exp(-exponents)
        starts = np.zeros_like(produced)
        if added_activities is not None:
            starts += (self._inverse @ added_activities[1:]).T
        if starts.size:
            kept = np.ones(len(starts)) if kept_fractions is None else kept_fractions
            carried, inherited = kept[1:, None] * surviving[:-1], kept[1:, None] * produced[:-1]
            starts[1:] += inherited
            for index, factors in enumerate(carried):
                starts[index + 1] += factors * starts[index]
        # What was present or produced, and is absent at the interval's end, was lost within it.
        supplied = np.outer(parent_integrals, self._inputs_per_h)
        integrals = (supplied - produced - starts * np.expm1(-exponents)) / loss_rates_per_h
        decays = S_PER_H * np.vstack([parent_integrals, self._vectors @ integrals.T])
        activities = np.vstack([parent.start_activities, self._vectors @ starts.T])
        return BatemanSolution(np.maximum(decays, 0.0), np.maximum(activities, 0.0))
