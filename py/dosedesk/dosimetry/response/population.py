"""Survival and tumour control of a population, at any multiple of its exposure.

A cell with mean lethal alpha events L and electron dose D survives with the probability
exp(−L − αD − βGD²).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.geometry.uptake import Uptake
from dosedesk.dosimetry.response.survival_model import (
    MIN_KILL_PROBABILITY,
    compute_independent_tcp,
    compute_log_kill_probability,
    compute_log_mean,
)

_SADDLE_POINT_ITERATIONS = 8
# The iteration stops once β times the square of every step of the pivot dose is below this.
_SADDLE_POINT_TOLERANCE = 1e-12
# A survival of exp(−40) does not lower tumour control.
_NEGLIGIBLE_EXPONENT = 40.0
_MAX_EXPONENT = 300.0
# Cells whose effect is below this fraction of the largest are grouped with those that have none.
_MIN_RELATIVE_KEY = 1e-30


class ElectronResponse(NamedTuple):
    """α, and β times the Lea-Catcheside factor G."""

    alpha_per_gy: float = 0.0
    effective_beta_per_gy2: float = 0.0

    def compute_exponents(self, lethal_events: Floats, doses_gy: Floats, scale: float) -> Floats:
        """Compute −ln S of cells at `scale` times their exposure."""
        if not any(self):
            return scale * lethal_events
        slopes_per_gy = self.alpha_per_gy + self.effective_beta_per_gy2 * scale * doses_gy
        return scale * (lethal_events + slopes_per_gy * doses_gy)


class Population(Protocol):
    """Cells under one exposure and one z0. Results have one row per scale."""

    def compute_log_survival(self, scales: Floats, response: ElectronResponse) -> Floats:
        """Compute the logarithm of the expected surviving fraction: (scales,)."""

    def compute_tcp(self, scales: Floats, response: ElectronResponse) -> Floats:
        """Compute the tumour control probability of each labelling: (scales, labellings)."""


class SampledPopulation(NamedTuple):
    """The cells of each labelling, in groups of nearly equal survival. Arrays are (groups,).

    Attributes
    ----------
    lethal_events, doses_gy
        The means of each group.
    counts
        The cells in each group.
    labelling_indices, labelling_count
        The labelling of each group, and the number of labellings.
    """

    lethal_events: Floats
    doses_gy: Floats
    counts: Floats
    labelling_indices: Integers
    labelling_count: int

    @staticmethod
    def from_cells(
        lethal_events: Floats, doses_gy: Floats, alpha_per_gy: float, resolution: float
    ) -> SampledPopulation:
        """Group cells (labellings, cells) in bins of ln(`lethal_events` + α `doses_gy`).

        A bin is `resolution` wide, so a survival S has a relative error of about
        (`resolution` × ln S)² / 24. Cells without dose never share a group with others.
        """
        labelling_count = len(lethal_events)
        keys = lethal_events + alpha_per_gy * doses_gy
        keys += _MIN_RELATIVE_KEY * keys.max() or 1.0
        np.log(keys, out=keys)
        # Bins count down from the largest key, since the smallest may be rounding noise.
        keys -= keys.max()
        keys /= -resolution
        bins = keys.astype(np.intp)
        bins *= labelling_count
        bins += np.arange(labelling_count)[:, None]
        counts = np.bincount(bins.ravel())
        occupied = np.flatnonzero(counts)
        lethal_sums, dose_sums_gy = (
            np.bincount(bins.ravel(), values.ravel())[occupied]
            for values in (lethal_events, doses_gy)
        )
        sizes = counts[occupied].astype(np.float64)
        return SampledPopulation(
            lethal_sums / sizes,
            dose_sums_gy / sizes,
            sizes,
            occupied % labelling_count,
            labelling_count,
        )

    @staticmethod
    def concatenate_batches(batches: Sequence[SampledPopulation]) -> SampledPopulation:
        """Join batches that have equal numbers of labellings."""
        lethal_events, doses_gy, counts, indices, (batch_size, *_) = zip(*batches, strict=True)
        return SampledPopulation(
            np.concatenate(lethal_events),
            np.concatenate(doses_gy),
            np.concatenate(counts),
            np.concatenate([values + batch * batch_size for batch, values in enumerate(indices)]),
            batch_size * len(batches),
        )

    def compute_log_survival(self, scales: Floats, response: ElectronResponse) -> Floats:
        exponents = (self._compute_exponents(scale, response) for scale in scales.tolist())
        weights = self.counts / self.counts.sum()
        return np.array([compute_log_mean(-values, weights) for values in exponents])

    def compute_labelling_survival(self, scale: float, response: ElectronResponse) -> Floats:
        """Compute each labelling's surviving fraction."""
        survivors = self.counts * np.exp(-self._compute_exponents(scale, response))
        sums = np.bincount(self.labelling_indices, survivors)
        return np.asarray(sums * (self.labelling_count / self.counts.sum()))

    def compute_tcp(self, scales: Floats, response: ElectronResponse) -> Floats:
        log_tcp = np.zeros((len(scales), self.labelling_count))
        for row, scale in zip(log_tcp, scales.tolist(), strict=True):
            exponents = self._compute_exponents(scale, response)
            is_relevant = exponents < _NEGLIGIBLE_EXPONENT
            terms = self.counts[is_relevant] * compute_log_kill_probability(-exponents[is_relevant])
            row += np.bincount(self.labelling_indices[is_relevant], terms, self.labelling_count)
        tcp = np.exp(log_tcp)
        # A cell without dose contributes the floor of the logarithm, which stands for 0.
        return np.where(tcp > 2 * MIN_KILL_PROBABILITY, tcp, 0.0)

    def _compute_exponents(self, scale: float, response: ElectronResponse) -> Floats:
        return response.compute_exponents(self.lethal_events, self.doses_gy, scale)


class Contributions(NamedTuple):
    """Lethal events and electron doses, each with a weight or a count. All have shape (n,)."""

    lethal_events: Floats
    doses_gy: Floats
    weights: Floats


@dataclass(frozen=True)
class IndependentPopulation:
    """Cells whose neighbours have independent activities, so that no sampling is needed.

    Attributes
    ----------
    states
        What a cell receives apart from `neighbours`, and the probability of each value.
    neighbours
        What it receives from a neighbour of activity 1, and the number of such neighbours.
    uptake
        The distribution of a neighbour's activity.
    cell_count
        The cells for tumour control, which treats their survival as independent.
    """

    states: Contributions
    neighbours: Contributions
    uptake: Uptake
    cell_count: float

    def compute_log_survival(self, scales: Floats, response: ElectronResponse) -> Floats:
        """Average over the neighbours' activities: exactly for β = 0, by a saddle point otherwise.

        With a pivot dose P, βD² = 2βPD − βP² + β(D − P)². The linear terms factorise over the
        neighbours. In the last, their dose is normal, and P is the mean dose of surviving cells.
        """
        alpha_per_gy, beta_per_gy2 = response
        doses_gy = scales[:, None] * self.states.doses_gy
        lethal_events = scales[:, None] * self.states.lethal_events
        pivots_gy = np.zeros((len(scales), 1))
        has_pivot = beta_per_gy2 and self.neighbours.doses_gy.any()
        for _ in range(_SADDLE_POINT_ITERATIONS if has_pivot else 1):
            slopes_per_gy = alpha_per_gy + 2 * beta_per_gy2 * pivots_gy
            log_factors, means_gy, variances_gy2 = self._tilt_neighbours(scales, slopes_per_gy)
            widening = 1 + 2 * beta_per_gy2 * variances_gy2
            deviations_gy = doses_gy + means_gy - pivots_gy
            logs = log_factors - lethal_events - slopes_per_gy * doses_gy - np.log(widening) / 2
            logs += beta_per_gy2 * (pivots_gy**2 - deviations_gy**2 / widening)
            posterior = np.exp(logs - logs.max(axis=1, keepdims=True)) * self.states.weights
            mean_deviations_gy = (deviations_gy * posterior).sum(axis=1) / posterior.sum(axis=1)
            steps_gy = mean_deviations_gy[:, None] / widening
            if beta_per_gy2 * (steps_gy**2).max() < _SADDLE_POINT_TOLERANCE:
                break
            pivots_gy = np.maximum(pivots_gy + steps_gy, 0.0)
        return np.minimum(compute_log_mean(logs, self.states.weights), 0.0)

    def compute_tcp(self, scales: Floats, response: ElectronResponse) -> Floats:
        survival = np.exp(self.compute_log_survival(scales, response))
        return compute_independent_tcp(survival, self.cell_count)[:, None]

    @cached_property
    def _quadrature(self) -> tuple[float, Floats, Floats]:
        """The least activity, each node's excess over it, and the weights of moments 0 to 2."""
        activities, probabilities = self.uptake.compute_quadrature()
        excess = activities - activities.min()
        weights = probabilities[:, None] * excess[:, None] ** np.arange(3)
        return float(activities.min()), excess, weights

    def _tilt_neighbours(self, scales: Floats, slopes_per_gy: Floats) -> Floats:
        """Weight the neighbours' activities by exp(−L − slope × D).

        Returns shape (3, scales, 1): the logarithm of the mean weight, and the weighted mean and
        variance of their dose.
        """
        min_activity, excess, moment_weights = self._quadrature
        doses_gy = scales[:, None] * self.neighbours.doses_gy
        rates = scales[:, None] * self.neighbours.lethal_events + slopes_per_gy * doses_gy
        # Clipping avoids the slow path of exp for results that underflow.
        exponents = rates[..., None] * -excess
        exponents[exponents < -_MAX_EXPONENT] = -_MAX_EXPONENT
        moments = np.exp(exponents, out=exponents) @ moment_weights
        mean_excess = moments[..., 1] / moments[..., 0]
        terms = [
            np.log(moments[..., 0]) - rates * min_activity,
            doses_gy * (mean_excess + min_activity),
            doses_gy**2 * np.maximum(moments[..., 2] / moments[..., 0] - mean_excess**2, 0.0),
        ]
        return np.asarray(np.array(terms) @ self.neighbours.weights)[..., None]
