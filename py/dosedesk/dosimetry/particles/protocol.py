"""What a geometry needs to know about a particle type."""

import math
from typing import NamedTuple, Protocol

from dosedesk.arrays import Floats


class Well(NamedTuple):
    """The medium above a dish: its depth from the dish, and its radius."""

    depth_um: float
    radius_um: float = math.inf


class ParticleModel(Protocol):
    """The scores of one particle type in a nucleus, for the decays of one scenario.

    A score is additive over decays: a dose, or the mean number of some event. Every method returns
    one row per score. Scores from cells are for a relative activity of 1. Geometries use only this
    interface; `solvers/scores.py` lists the models.

    Attributes
    ----------
    reach_um
        The greatest centre distance at which one cell irradiates another.
    is_long_range
        Whether only the mean activity of distant cells matters. Such a model has a single score.
    has_medium
        Whether the medium emits this particle. The last three methods require it.
    """

    score_count: int
    reach_um: float
    is_long_range: bool
    has_medium: bool

    def compute_self_scores(self) -> Floats:
        """Compute the scores (scores,) from the cell's own decays."""

    def compute_cross_scores(self, distances_um: Floats) -> Floats:
        """Compute the scores (scores, n) from one other cell at each centre distance."""

    def compute_displaced_scores(self, distances_um: Floats) -> Floats:
        """Compute the scores (scores, n) of the medium that a cell at each distance displaces."""

    def compute_medium_scores(self, well: Well | None) -> Floats:
        """Compute the scores (scores,) of a lone cell in `well`, or in unbounded medium."""

    def compute_exterior_scores(self, radii_um: Floats, boundary_um: float) -> Floats:
        """Compute the scores (scores, n) at `radii_um` in a sphere, from the medium outside it."""
