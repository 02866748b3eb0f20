"""The two kinds of geometry: one representative cell, or a finite set of individual cells."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.particles.protocol import ParticleModel
from dosedesk.operation import ProgressGenerator

MAX_CELLS = 1_200_000

# From activities (labellings, cells) to the sums over near neighbours (scores, labellings, cells).
type NeighbourSum = Callable[[Floats], ProgressGenerator[Floats]]


class Shells(NamedTuple):
    """The neighbours of a cell: how many lie at each centre distance, in ascending order."""

    distances_um: Floats
    counts: Floats


class MapCells(NamedTuple):
    """The cells of a dose map, their coordinates (cells, 2), and a pixel size without gaps."""

    indices: Integers
    coordinates_um: Floats
    pixel_um: float


class RepresentativeCell(ABC):
    """A geometry in which every cell has the same surroundings."""

    cell_count: float | None

    @property
    def activities(self) -> Floats:
        return np.ones(1)

    @abstractmethod
    def get_shells(self, reach_um: float) -> Shells:
        """Return the other cells within `reach_um`."""

    @abstractmethod
    def compute_medium_scores(self, particle: ParticleModel) -> Floats:
        """Compute the scores (scores,) from the medium."""


class CellSet(ABC):
    """A geometry with a result for each cell.

    Attributes
    ----------
    activities
        Each cell's relative activity, if it is labelled.
    """

    activities: Floats

    @property
    def cell_count(self) -> int:
        return len(self.activities)

    @abstractmethod
    def sum_cross_scores(self, particles: Sequence[ParticleModel]) -> ProgressGenerator[Floats]:
        """Sum the scores (all particles' scores, cells) from all other cells, at `activities`."""

    @abstractmethod
    def build_neighbour_sum(
        self, particles: Sequence[ParticleModel], rows: Integers, range_factor: float
    ) -> NeighbourSum:
        """Build the sum of the score `rows` for any activities.

        It may truncate a long range, at a radius that grows with `range_factor`, which is ≥ 1.
        """

    @abstractmethod
    def compute_medium_scores(self, particle: ParticleModel) -> ProgressGenerator[Floats]:
        """Compute the scores (scores, cells) from the medium."""

    @abstractmethod
    def get_centres_um(self) -> Floats:
        """Return the cells' centres: (cells, 2 or 3)."""

    @abstractmethod
    def select_map_cells(self) -> MapCells:
        """Select the cells of the dose map: all of a layer, or the central plane of a volume."""


type Geometry = RepresentativeCell | CellSet
