"""The likelihood of a clonogenic assay, given a model's survival at each exposure level.

Both kinds of data give a deviance to minimise, and a linearisation from which the scatter and the
curvature of the residuals are judged.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats, Integers

type AssayData = SurvivalPoints | ColonyCounts


class Linearisation(NamedTuple):
    """A weighted linear problem in log survival, with one entry per point.

    `residuals` are standardised, and `root_weights` converts a change of log survival to that
    scale. `intercepts` is (points, batches): the columns of the plating efficiencies.
    """

    residuals: Floats
    root_weights: Floats
    intercepts: Floats


@dataclass(frozen=True)
class _Points:
    amounts: Floats

    @cached_property
    def levels(self) -> Floats:
        """The distinct amounts, ascending."""
        return np.array(sorted(set(self.amounts.tolist())))

    @cached_property
    def level_indices(self) -> Integers:
        return np.searchsorted(self.levels, self.amounts).astype(np.int64)

    def sum_by_level(self, values: Floats) -> Floats:
        sums = np.bincount(self.level_indices.astype(np.intp), values, len(self.levels))
        return np.asarray(sums, np.float64)


@dataclass(frozen=True)
class SurvivalPoints(_Points):
    """Surviving fractions at amounts above 0, with normal errors in their logarithm."""

    survival: Floats
    survival_sd: Floats | None

    @property
    def has_known_variance(self) -> bool:
        return self.survival_sd is not None

    @cached_property
    def _weights(self) -> Floats:
        sd = self.survival if self.survival_sd is None else self.survival_sd
        return (self.survival / sd) ** 2

    def compute_deviance(self, log_survival: Floats) -> Floats:
        """Return the deviance, up to a constant, for each row of (models, levels)."""
        weights = self.sum_by_level(self._weights)
        means = self.sum_by_level(self._weights * np.log(self.survival)) / weights
        return np.asarray((log_survival - means) ** 2 @ weights)

    def linearise_residuals(self, log_survival: Floats) -> Linearisation:
        """Linearise the likelihood about `log_survival`, (levels,)."""
        root_weights = np.sqrt(self._weights)
        differences = np.log(self.survival) - log_survival[self.level_indices]
        return Linearisation(
            root_weights * differences, root_weights, np.empty((len(differences), 0))
        )


@dataclass(frozen=True)
class ColonyCounts(_Points):
    """Colonies per dish: Poisson, with mean `cells_seeded` × plating efficiency × survival.

    `batches` numbers the groups of dishes that share a plating efficiency. Each has a control with
    colonies. The efficiencies are profiled out, so their uncertainty reaches every interval.
    """

    cells_seeded: Floats
    colonies: Floats
    batches: Integers
    has_known_variance = True

    @cached_property
    def _membership(self) -> Floats:
        """(points, batches)."""
        return np.equal.outer(self.batches, np.arange(self.batches.max() + 1)).astype(np.float64)

    @cached_property
    def _seeded_by_level(self) -> Floats:
        """(levels, batches)."""
        return np.transpose([self.sum_by_level(self.cells_seeded * m) for m in self._membership.T])

    @cached_property
    def control_efficiencies(self) -> Floats:
        """The colonies per cell seeded in the controls of each batch."""
        colonies = (self.colonies * (self.amounts == 0)) @ self._membership
        return np.asarray(colonies / self._seeded_by_level[0])

    @property
    def plating_efficiency(self) -> float:
        """The colonies per cell seeded in all controls."""
        is_control = self.amounts == 0
        return float(self.colonies[is_control].sum() / self.cells_seeded[is_control].sum())

    @property
    def survival(self) -> Floats:
        """Each dish's surviving fraction, relative to the controls of its batch."""
        return self.colonies / (self.cells_seeded * self.control_efficiencies[self.batches])

    def compute_deviance(self, log_survival: Floats) -> Floats:
        """Return the deviance, up to a constant, for each row of (models, levels)."""
        log_survivors = np.log(np.exp(log_survival) @ self._seeded_by_level)
        batch_term = log_survivors @ (self.colonies @ self._membership)
        return np.asarray(2 * (batch_term - log_survival @ self.sum_by_level(self.colonies)))

    def linearise_residuals(self, log_survival: Floats) -> Linearisation:
        """Linearise the likelihood about `log_survival`, (levels,), by Pearson residuals."""
        survivors = self.cells_seeded * np.exp(log_survival[self.level_indices].clip(-300))
        efficiencies = (self.colonies @ self._membership) / (survivors @ self._membership)
        expected = survivors * efficiencies[self.batches]
        root_weights = np.sqrt(expected)
        residuals = (self.colonies - expected) / root_weights
        return Linearisation(residuals, root_weights, self._membership)
