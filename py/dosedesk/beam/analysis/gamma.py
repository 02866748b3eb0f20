"""The one-dimensional gamma index (Low et al., Med. Phys. 25, 656, 1998)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray

from dosedesk.arrays import Floats
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.checks import Quantity, ValidatedRecord

_BRANCH_COUNT = 8
_MAX_BATCH_SIZE = 8192
_NEIGHBOUR_OFFSETS = np.arange(-3, 4)[:, None]


@dataclass(frozen=True)
class GammaCriteria(ValidatedRecord):
    """The criteria of the gamma index.

    Attributes
    ----------
    dose_percent, distance_mm
        The dose difference and the distance that each give a gamma of 1.
    normalisation
        `global` takes `dose_percent` of the measured curve's maximum, `local` of each point.
    threshold_percent
        Measured points under this percentage of that maximum are omitted.
    """

    dose_percent: Annotated[float, Quantity("Dose criterion", "%", 0.01, 100)] = 2.0
    distance_mm: Annotated[float, Quantity("Distance criterion", "mm", 0.01, 100)] = 2.0
    normalisation: Literal["global", "local"] = "global"
    threshold_percent: Annotated[float, Quantity("Dose threshold", "%", 0, 100)] = 10.0

    def __str__(self) -> str:
        return (
            f"{self.dose_percent:g}%/{self.distance_mm:g} mm, {self.normalisation}, "
            f"{self.threshold_percent:g}% threshold"
        )


def compute_gamma(reference: Polyline, evaluated: Polyline, criteria: GammaCriteria) -> Floats:
    """Return the distance from each point of `reference` to `evaluated`, in units of the criteria.

    The distance is to the evaluated curve's segments, so there is no search step to choose.
    NaN marks points under the threshold, and points beyond the ends of `evaluated`.

    >>> flat = Polyline(np.array([0.0, 10.0]), np.array([100.0, 100.0]))
    >>> compute_gamma(flat, flat.scale_dose(1.01), GammaCriteria()).round(6)
    array([0.5, 0.5])
    """
    dose = reference.dose
    maximum = dose.max()
    scale = dose if criteria.normalisation == "local" else np.full_like(dose, maximum)
    counted = np.flatnonzero(
        (dose >= maximum * criteria.threshold_percent / 100)
        & (scale > max(maximum, 0.0) * 1e-12)
        & evaluated.is_in_range(reference.position_mm)
    )
    gamma = np.full_like(dose, np.nan)
    if not counted.size:
        return gamma
    tree = _SegmentTree(evaluated.position_mm / criteria.distance_mm, evaluated.dose / maximum)
    for start in range(0, counted.size, _MAX_BATCH_SIZE):
        batch = counted[start : start + _MAX_BATCH_SIZE]
        gamma[batch] = tree.measure_distances(
            reference.position_mm[batch] / criteria.distance_mm,
            dose[batch] / maximum,
            maximum / scale[batch] * (100 / criteria.dose_percent),
        )
    return gamma


class _SegmentTree:
    """Nested bounding boxes around a curve's segments, so that curves far apart stay quick."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y = x, y
        self._segment_bounds = np.concatenate([[-np.inf], x[1:-1], [np.inf]])

    @cached_property
    def levels(self) -> list[Floats]:
        """For each child of each parent: left, right, y at the left, and lowest and highest y."""
        start_y, end_y = self.y[:-1], self.y[1:]
        low_y, high_y = np.minimum(start_y, end_y), np.maximum(start_y, end_y)
        boxes = np.array([self.x[:-1], self.x[1:], start_y, low_y, high_y])
        levels: list[Floats] = []
        while not levels or boxes.shape[1] > 1:
            padding = boxes[:, -1:].repeat(-boxes.shape[1] % _BRANCH_COUNT, axis=1)
            padding[0] = np.inf  # Never near any point.
            children = np.hstack([boxes, padding]).reshape(5, -1, _BRANCH_COUNT)
            levels.append(children.transpose(0, 2, 1).copy())
            left, right, first, low, high = levels[-1]
            boxes = np.array([left[0], right[-1], first[0], low.min(axis=0), high.max(axis=0)])
        return levels

    def measure_distances(self, x: Floats, y: Floats, y_scale: Floats) -> Floats:
        """Return each point's distance to the curve, with differences in y times its `y_scale`."""
        bounds = self._segment_bounds
        neighbours = np.clip(bounds.searchsorted(x) - 1 + _NEIGHBOUR_OFFSETS, 0, bounds.size - 2)
        best_squared = self._measure_segments(neighbours, x, y, y_scale).min(axis=0)
        # Any other segment is at least this far away, so most points need no further search.
        clearance = np.minimum(x - bounds[neighbours[0]], bounds[neighbours[-1] + 1] - x)
        point = np.flatnonzero(best_squared > clearance**2)
        # Depth first, in batches, which bounds the memory however many boxes lie near a point.
        stack = [(len(self.levels), point, np.zeros_like(point))] if point.size else []
        while stack:
            height, point, box = stack.pop()
            if point.size > _MAX_BATCH_SIZE:
                stack.append((height, point[_MAX_BATCH_SIZE:], box[_MAX_BATCH_SIZE:]))
                point, box = point[:_MAX_BATCH_SIZE], box[:_MAX_BATCH_SIZE]
            points = x[point], y[point], y_scale[point]
            if not height:
                np.minimum.at(best_squared, point, self._measure_segments(box, *points))
                continue
            lower_bound, upper_bound = self._compute_distance_bounds(height - 1, box, *points)
            np.minimum.at(best_squared, point, upper_bound.min(axis=0))
            child, pair = np.nonzero(lower_bound < best_squared[point])
            stack.append((height - 1, point[pair], box[pair] * _BRANCH_COUNT + child))
        return np.asarray(np.sqrt(best_squared))

    def _compute_distance_bounds(
        self, level: int, box: NDArray[np.intp], x: Floats, y: Floats, y_scale: Floats
    ) -> tuple[Floats, Floats]:
        """Return bounds (children, points) on the squared distance to the curve in each child."""
        left, right, first_y, low_y, high_y = self.levels[level].take(box, axis=2)
        to_left, past_right = left - x, x - right
        gap_y = np.maximum(np.maximum(low_y - y, y - high_y), 0) * y_scale
        nearest_x = np.maximum(np.maximum(to_left, past_right), 0)
        farthest_x = np.maximum(abs(to_left), abs(past_right))
        to_first_sample = to_left**2 + ((first_y - y) * y_scale) ** 2
        # The curve is continuous, so it takes the box's nearest y somewhere within the box.
        return nearest_x**2 + gap_y**2, np.minimum(to_first_sample, farthest_x**2 + gap_y**2)

    def _measure_segments(
        self, segment: NDArray[np.intp], x: Floats, y: Floats, y_scale: Floats
    ) -> Floats:
        """Return the squared distance from each point to its `segment`."""
        start_x, start_y = self.x[segment], self.y[segment]
        dx, dy = start_x - x, (start_y - y) * y_scale
        run, rise = self.x[segment + 1] - start_x, (self.y[segment + 1] - start_y) * y_scale
        length_squared = np.maximum(run**2 + rise**2, np.finfo(float).tiny)
        fraction = np.clip(-(dx * run + dy * rise), 0, length_squared) / length_squared
        return np.asarray((dx + fraction * run) ** 2 + (dy + fraction * rise) ** 2)
