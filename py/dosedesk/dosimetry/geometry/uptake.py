"""How the activity varies from cell to cell, at random."""

import math
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats

# Low uptake decides survival at high exposure, and high uptake decides the mean dose.
_SCORE_LIMIT = 8.0


class Uptake(NamedTuple):
    """The distribution of a cell's activity, relative to the mean of a labelled cell.

    Attributes
    ----------
    labelled_fraction
        The probability that a cell which the activity reaches is labelled.
    spread
        The SD of the logarithm of a labelled cell's activity.
    seed
        The seed of the sampled labellings.
    is_mean_of_all_cells
        Whether the exposure is the mean over all cells, as in MIRDcell, and not over labelled ones.
    """

    labelled_fraction: float = 1.0
    spread: float = 0.0
    seed: int = 1
    is_mean_of_all_cells: bool = False

    @property
    def is_random(self) -> bool:
        return self.labelled_fraction > 0 and (self.labelled_fraction < 1 or self.spread > 0)

    @property
    def coefficient_of_variation(self) -> float:
        """The SD of a cell's activity over its mean. The labelled fraction must be above 0."""
        return math.sqrt(math.exp(self.spread**2) / self.labelled_fraction - 1)

    def compute_activity_factor(self, activities: Floats) -> float:
        """Compute the factor that puts the relative `activities` on the exposure's basis."""
        mean_activity = self.labelled_fraction * float(activities.mean())
        return 1 / mean_activity if self.is_mean_of_all_cells and mean_activity else 1.0

    def compute_quadrature(self) -> tuple[Floats, Floats]:
        """Return activities and their probabilities, by the trapezoidal rule in the logarithm."""
        activities, weights = np.ones(1), np.ones(1)
        if self.spread:
            step = min(0.3 / self.spread, 0.4)
            scores = np.arange(-_SCORE_LIMIT, _SCORE_LIMIT + self.spread, step)
            activities = np.exp(self.spread * scores - self.spread**2 / 2)
            weights = np.exp(-(scores**2) / 2) * step / math.sqrt(2 * math.pi)
        weights = np.append(self.labelled_fraction * weights, 1 - self.labelled_fraction)
        return np.append(activities, 0.0)[weights > 0], weights[weights > 0] / weights.sum()

    def sample_activities(
        self, generator: np.random.Generator, labelling_count: int, cell_count: int
    ) -> Floats:
        """Sample labellings (labellings, cells), each with the labelled fraction of the cells.

        The labelled count is rounded up or down at random, so that its mean is exact.
        """
        shape = labelling_count, cell_count
        activities = np.ones(shape)
        if self.labelled_fraction < 1:
            counts = self.labelled_fraction * cell_count + generator.random((labelling_count, 1))
            is_labelled = np.arange(1, cell_count + 1) <= counts
            activities *= generator.permuted(is_labelled, axis=1)
        if self.spread:
            activities *= generator.lognormal(-(self.spread**2) / 2, self.spread, shape)
        return activities
