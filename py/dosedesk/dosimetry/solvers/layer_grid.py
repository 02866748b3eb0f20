"""A grid of emission points around an ellipsoidal nucleus, within the height of a cell layer.

Scores are sampled once on this grid. A neighbour at any distance is then a weighted sum of its
nodes. Each cell has a random orientation in the layer, so the grid averages over the azimuth.
"""

import math

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.numerics.interpolation import build_pchip
from dosedesk.numerics.value_cache import cache_by_value

_RADIUS_COUNT, _HEIGHT_COUNT, _GRID_AZIMUTH_COUNT = 192, 4, 3
_NEIGHBOUR_AZIMUTH_COUNT = 12
# More distances than this are interpolated.
_MAX_DISTANCE_COUNT = 64
_GOLDEN_FRACTION = (math.sqrt(5) - 1) / 2


class LayerGrid:
    """Nodes are even in the distance from the nucleus's centre, and in the squared height."""

    def __init__(self, half_height_um: float, max_radius_um: float) -> None:
        self._half_height_um, self._step_um = half_height_um, max_radius_um / (_RADIUS_COUNT - 1)
        self._radii_um = np.maximum(self._step_um * np.arange(_RADIUS_COUNT), 1e-3).repeat(
            _HEIGHT_COUNT
        )

    def get_points_um(self) -> Floats:
        """Return several points (3, points) for each node, at stratified azimuths."""
        squared_heights = np.tile(np.linspace(0, 1, _HEIGHT_COUNT), _RADIUS_COUNT)
        heights_um = np.sqrt(squared_heights) * np.minimum(self._radii_um, self._half_height_um)
        in_plane_um = np.sqrt(self._radii_um**2 - heights_um**2)
        azimuths = math.pi / 2 * _stratify_points(len(heights_um), _GRID_AZIMUTH_COUNT)
        coordinates_um = (
            in_plane_um * np.cos(azimuths),
            in_plane_um * np.sin(azimuths),
            heights_um + 0 * azimuths,
        )
        return np.reshape(coordinates_um, (3, -1))

    def average_over_neighbours(
        self, scores: Floats, source_points_um: Floats, source_weights: Floats, distances_um: Floats
    ) -> Floats:
        """Average `scores` (rows, points of this grid) over a neighbour's source: (rows, n).

        Parameters
        ----------
        source_points_um, source_weights
            A sample (3, points) of the source about its own cell's centre; the weights sum to 1.
        distances_um
            Shape (n,): the distances between the two cells' centres.
        """
        if len(distances_um) > _MAX_DISTANCE_COUNT:
            nodes_um = np.geomspace(distances_um.min(), distances_um.max(), _MAX_DISTANCE_COUNT)
            rows = self.average_over_neighbours(scores, source_points_um, source_weights, nodes_um)
            flattened = build_pchip(nodes_um, rows * nodes_um**2)(distances_um)
            return np.asarray(np.maximum(flattened, 0.0) / distances_um**2)
        node_scores = scores.reshape(len(scores), _GRID_AZIMUTH_COUNT, -1).mean(axis=1)
        node_weights = self._compute_node_weights(source_points_um, source_weights, distances_um)
        return np.asarray(node_scores * self._radii_um**2 @ node_weights)

    @cache_by_value(max_entries=4)
    def _compute_node_weights(
        self, source_points_um: Floats, source_weights: Floats, distances_um: Floats
    ) -> Floats:
        """Compute the weights (nodes, distances) of score × radius² for each neighbour."""
        x_um, y_um, z_um = source_points_um
        azimuths = math.pi * _stratify_points(len(z_um), _NEIGHBOUR_AZIMUTH_COUNT)
        along_um, squares_um2 = np.hypot(x_um, y_um) * np.cos(azimuths), x_um**2 + y_um**2 + z_um**2
        weights = source_weights / _NEIGHBOUR_AZIMUTH_COUNT
        node_weights = [
            self._spread_to_nodes(
                np.sqrt(distance_um * (distance_um + 2 * along_um) + squares_um2), z_um, weights
            )
            for distance_um in distances_um.tolist()
        ]
        return np.transpose(node_weights)

    def _spread_to_nodes(self, radii_um: Floats, heights_um: Floats, weights: Floats) -> Floats:
        """Return each node's weight for the bilinear interpolation of score × radius²."""
        radii_um = np.maximum(radii_um, self._step_um)
        rows = np.minimum(radii_um / self._step_um, _RADIUS_COUNT - 1.000001)
        relative_heights = heights_um / np.minimum(radii_um, self._half_height_um)
        columns = np.minimum(relative_heights**2, 0.999999) * (_HEIGHT_COUNT - 1)
        row_indices, column_indices = rows.astype(np.intp), columns.astype(np.intp)
        indices = (row_indices * _HEIGHT_COUNT + column_indices).ravel()
        weights = weights / radii_um**2
        outer = weights * (rows - row_indices)
        sums = np.zeros(len(self._radii_um))
        for offset, row_weights in ((0, weights - outer), (_HEIGHT_COUNT, outer)):
            upper = row_weights * (columns - column_indices)
            sums += np.bincount(indices + offset, (row_weights - upper).ravel(), len(sums))
            sums += np.bincount(indices + offset + 1, upper.ravel(), len(sums))
        return sums


def _stratify_points(point_count: int, stratum_count: int) -> Floats:
    """Return one number from each stratum of 0 to 1 for each point: (strata, points)."""
    shifts = (np.arange(point_count) + 0.5) * _GOLDEN_FRACTION % 1
    return np.asarray((np.arange(stratum_count)[:, None] + shifts) / stratum_count)
