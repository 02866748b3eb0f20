"""The doses to the nucleus, by particle type and by origin."""

from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers.scores import ALPHA_DOSE, ELECTRON_DOSE, Scores


class Doses(NamedTuple):
    """Expected doses to the nucleus in Gy. Each array has the rows electrons and alphas.

    Attributes
    ----------
    own, cross, medium
        Shape (2, targets), or (2, 1) where all targets are alike. `own` is per unit of activity.
    activities
        Each target's relative activity.
    weights
        Each target's fraction of all cells.
    """

    own: Floats
    cross: Floats
    medium: Floats
    activities: Floats
    weights: Floats

    @staticmethod
    def from_scores(scenario: Scenario, scores: Scores) -> Doses:
        """Scale `scores` by the labelled fraction and the basis of the activity."""
        activities, uptake = scenario.geometry.activities, scenario.uptake
        factor = uptake.labelled_fraction * uptake.compute_activity_factor(activities)
        rows = slice(ELECTRON_DOSE, ALPHA_DOSE + 1)
        own, cross = factor * scores.own[rows], factor * scores.cross[rows]
        return Doses(own, cross, scores.medium[rows].copy(), activities, scores.weights)

    def compute_means(self) -> MeanDoses:
        """Average the doses over all targets."""
        weights = self.weights if len(self.weights) > 1 else None
        parts_gy = self.own * self.activities.mean(), self.cross, self.medium
        means_gy = [np.average(values, axis=1, weights=weights) for values in parts_gy]
        electron_gy, alpha_gy = np.transpose(means_gy).tolist()
        self_gy, cross_gy, medium_gy = np.add(electron_gy, alpha_gy).tolist()
        return MeanDoses(
            total_gy=sum(electron_gy) + sum(alpha_gy),
            self_gy=self_gy,
            cross_gy=cross_gy,
            medium_gy=medium_gy,
            alpha_gy=sum(alpha_gy),
            electron_gy=sum(electron_gy),
            electron_parts_gy=tuple(electron_gy),
        )


class MeanDoses(NamedTuple):
    """Means over all cells. `electron_parts_gy` are the self, cross and medium electron doses."""

    total_gy: float
    self_gy: float
    cross_gy: float
    medium_gy: float
    alpha_gy: float
    electron_gy: float
    electron_parts_gy: tuple[float, float, float]
