"""A trained model of the paper's kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.beam.deepbeam.cnn import Network
from dosedesk.beam.deepbeam.grid_refinement import ScoreGrid
from dosedesk.beam.deepbeam.pca import (
    COMPONENT_COUNT,
    PrincipalComponents,
    Profile,
    normalise_doses,
)
from dosedesk.beam.deepbeam.svr import Regressor
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.parameters import Parameter
from dosedesk.checks import InputError

SETUPS_BY_SIZE = (3, 1, 2)  # Six, five and four profiles.

type PaperMethod = Literal["svr", "refined", "cnn"]


@dataclass(frozen=True, kw_only=True)
class ModelParameter(Parameter):
    """`low` and `high` are the runs' range. `rms_error` is the SVR's, in cross-validation."""

    determined: bool
    rms_error: float

    @property
    def middle(self) -> float:
        """Where a parameter that the curves cannot determine is held."""
        return (self.low + self.high) / 2


@dataclass(frozen=True, eq=False)
class PaperModel:
    """PCA/SVR, the refinement's grid and the CNN, for one choice of profiles and ranges.

    `references` are the mean training curves, which set the scale of dose. `grid` and `network`
    have only the determined parameters.
    """

    name: str
    about: LibraryMetadata
    parameters: tuple[ModelParameter, ...]
    profiles: tuple[Profile, ...]
    references: tuple[Floats, ...]
    components: tuple[PrincipalComponents, ...]
    regressor: Regressor
    grid: ScoreGrid
    network: Network | None

    @property
    def methods(self) -> tuple[PaperMethod, ...]:
        return ("svr", "refined", "cnn") if self.network else ("svr", "refined")

    @property
    def ssd_mm(self) -> float | None:
        """The SSD of all its profiles, if they share one."""
        distances = {profile.ssd_mm for profile in self.profiles}
        return distances.pop() if len(distances) == 1 else None

    @property
    def determined(self) -> Booleans:
        return np.array([parameter.determined for parameter in self.parameters])

    def normalise_doses(self, doses: Sequence[Floats]) -> list[Floats]:
        return normalise_doses(self.profiles, self.references, doses)

    def centre_curves(self, curves: Sequence[Floats]) -> list[Floats]:
        """Return normalised curves minus their means, as the CNN takes them."""
        return [curve - pca.mean for pca, curve in zip(self.components, curves, strict=True)]

    def predict_parameters(
        self, curves: Sequence[Floats], method: PaperMethod, weights: Floats | None = None
    ) -> Floats:
        """Return (cases, parameters), from each profile's normalised curves (cases, samples).

        `weights`, one per profile, are those of the refinement.
        """
        if method not in self.methods:
            accepted = " or ".join(self.methods)
            raise InputError(f"{self.name} holds no {method}; use {accepted}.", "method")
        pairs = list(zip(self.components, curves, strict=True))
        scores = np.hstack([pca.compute_scores(curve) for pca, curve in pairs])
        if method == "svr":
            return self.regressor.predict_parameters(scores)
        values = np.tile([parameter.middle for parameter in self.parameters], (len(scores), 1))
        if method == "cnn" and self.network:
            values[:, self.determined] = self.network.predict_parameters(self.centre_curves(curves))
        else:
            weights = np.repeat(
                np.ones(len(pairs)) if weights is None else weights, COMPONENT_COUNT
            )
            values[:, self.determined] = [
                self.grid.find_nearest_parameters(row, weights) for row in scores
            ]
        return values

    def reconstruct_curves(self, values: Floats) -> list[Floats]:
        """Return each profile's curve (the paper's RecProf_i) for the nearest beam in range."""
        scores = self.grid.interpolate_scores(values[self.determined]).reshape(-1, COMPONENT_COUNT)
        return [pca.reconstruct_dose(row) for pca, row in zip(self.components, scores, strict=True)]
