"""The shape and size of one cell."""

import math
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.source_regions import Lattice, Source, compute_sphere_volume_um3

type Axes = tuple[float, float, float]

_GAUSS_SIZE_COUNT, _TRAPEZOID_SIZE_COUNT = 7, 65


class Cell(NamedTuple):
    """Concentric, aligned ellipsoids. On a dish, the cell rests on the end of its third axis."""

    nucleus_axes_um: Axes
    membrane_axes_um: Axes
    lattice: Lattice = "simple-cubic"
    is_on_dish: bool = False
    is_round: bool = True

    @property
    def volume_um3(self) -> float:
        return compute_sphere_volume_um3(1.0) * math.prod(self.membrane_axes_um)

    def has_integral_solution(self, source: Source) -> bool:
        return self.is_round and not (self.is_on_dish and source == "medium")

    def scale_size(self, factor: float) -> Cell:
        (a, b, c), (d, e, f) = self.nucleus_axes_um, self.membrane_axes_um
        return self._replace(
            nucleus_axes_um=(a * factor, b * factor, c * factor),
            membrane_axes_um=(d * factor, e * factor, f * factor),
        )


def compute_size_quadrature(is_smooth: bool) -> tuple[Floats, Floats]:
    """Return the standard normal scores of log-normal cell sizes, and their weights.

    A result that `is_smooth` in the size takes the Gauss-Hermite rule, and any other many sizes.
    """
    if not is_smooth:
        scores = np.linspace(-4, 4, _TRAPEZOID_SIZE_COUNT)
        densities = np.exp(-(scores**2) / 2)
        return scores, densities / densities.sum()
    scores, eigenvectors = np.linalg.eigh(np.diag(np.sqrt(np.arange(1.0, _GAUSS_SIZE_COUNT)), -1))
    return scores, eigenvectors[0] ** 2
