"""The edges of a lateral profile, and the doses between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.metric_definition import BeamType, MetricUnavailableError
from dosedesk.beam.curves.curve_geometry import compute_magnification
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan

type Side = Literal["left", "right"]

_SEARCH_HALF_WINDOW_MM = 4.0
# Across that window a penumbra rises by more than this fraction of its dose. The cone of an FFF
# beam and the slope of a wedge rise by under 0.15.
_MIN_RELATIVE_RISE = 0.25
_MAX_OUTER_DOSE_RATIO = 0.7
_MIN_SLOPE_HALF_WINDOW_MM = 1.25
_INFLECTION_OFFSETS_MM = np.arange(-15, 15.1, 0.25)
_INFLECTION_SLOPE_FRACTION = 0.7
_MIN_CENTRAL_DOSE_FRACTION = 0.8


@dataclass(frozen=True)
class Edge:
    """A field edge. `dose` counts as 50%."""

    position_mm: float
    dose: float


class EdgeFinder:
    """Searches one flank of a profile from the outside, so that a dip in the field is no edge.

    The right flank is mirrored on entry, and its positions are mirrored back on return.
    """

    def __init__(self, curve: Polyline, side: Side) -> None:
        self._sign = 1.0 if side == "left" else -1.0
        self._curve = curve if side == "left" else curve.mirror_positions()
        self._position_mm, self._dose = self._curve.position_mm, self._curve.dose
        self._envelope = np.maximum.accumulate(self._dose)

    @cached_property
    def steepest_sample(self) -> Edge | None:
        """The sample with the steepest rise, if that rise is a penumbra."""
        rise = self._compute_rise(self._position_mm, _SEARCH_HALF_WINDOW_MM)
        index = int(rise.argmax())
        step_mm = self._get_step_mm(index)
        min_rise = _MIN_RELATIVE_RISE * min(1.0, 2 * _SEARCH_HALF_WINDOW_MM / step_mm)
        dose = float(self._envelope[index])
        if not rise[index] > min_rise * max(dose, 0.05 * self._envelope[-1]):
            return None
        return Edge(self._sign * float(self._position_mm[index]), dose)

    def find_inflection(self) -> Edge | None:
        """Return the centroid of the top of the slope, which noise and the step hardly move."""
        if self.steepest_sample is None:
            return None
        start_mm = self._sign * self.steepest_sample.position_mm
        step_mm = self._get_step_mm(int(self._position_mm.searchsorted(start_mm)))
        grid_mm = start_mm + _INFLECTION_OFFSETS_MM
        rise = self._compute_rise(grid_mm, max(step_mm, _MIN_SLOPE_HALF_WINDOW_MM))
        weights = np.maximum(rise - _INFLECTION_SLOPE_FRACTION * rise.max(), 0)
        if not (total := weights.sum()) > 0:
            return None
        position_mm = float(weights @ grid_mm / total)
        dose = float(np.interp(position_mm, self._position_mm, self._envelope))
        if not max(self._dose[0], 0) < _MAX_OUTER_DOSE_RATIO * dose:
            return None
        return Edge(self._sign * position_mm, dose)

    def find_level(self, dose: float) -> Edge | None:
        """Return the outermost point at which the profile reaches `dose`."""
        index = int(self._envelope.searchsorted(dose))
        if not 0 < index < self._dose.size:
            return None
        return Edge(self._sign * self._curve.find_crossing_mm(index, dose), dose)

    def measure_penumbra_mm(self, edge: Edge) -> float:
        """Return the distance between 0.4 and 1.6 times the dose at `edge`."""
        low, high = 0.4 * edge.dose, 1.6 * edge.dose
        high_index = int(self._envelope.searchsorted(high))
        # Searching outwards from the edge ignores spikes in the tail.
        (below,) = (self._dose[:high_index] < low).nonzero()
        if not below.size or high_index == self._dose.size:
            raise MetricUnavailableError("The scan does not span 20% to 80% at this edge.")
        low_index = int(below[-1]) + 1
        if low_index == high_index:
            raise MetricUnavailableError("No point lies in the penumbra; the step is too coarse.")
        high_mm = self._curve.find_crossing_mm(high_index, high)
        return high_mm - self._curve.find_crossing_mm(low_index, low)

    def _compute_rise(self, position_mm: Floats, half_window_mm: float) -> Floats:
        inner = np.interp(position_mm + half_window_mm, self._position_mm, self._envelope)
        outer = np.interp(position_mm - half_window_mm, self._position_mm, self._envelope)
        return np.asarray(inner - outer)

    def _get_step_mm(self, index: int) -> float:
        first, last = max(index - 1, 0), min(index + 1, self._dose.size - 1)
        return float(self._position_mm[last] - self._position_mm[first]) / (last - first)


class ProfileShape:
    """A profile with its edges, for the metrics to read.

    The edges of FFF and wedged beams are their inflection points. Those of other beams lie at half
    the dose at the field's centre.
    """

    def __init__(self, curve: Polyline, scan: Scan) -> None:
        self.curve, self.scan = curve, scan
        self.beam_type: BeamType = "flattened"  # Set before any edge is read.
        self.finders: dict[Side, EdgeFinder] = {
            "left": EdgeFinder(curve, "left"),
            "right": EdgeFinder(curve, "right"),
        }
        self._mirrored_doses: dict[float, tuple[Floats, Floats]] = {}

    @cached_property
    def edges(self) -> dict[Side, Edge | None]:
        """Each side's edge; `None` where the scan does not give it."""
        if self.beam_type in ("FFF", "wedged"):
            return {side: finder.find_inflection() for side, finder in self.finders.items()}
        maximum = float(self.curve.dose.max())
        left, right = (finder.find_level(maximum / 2) for finder in self.finders.values())
        if left and right:
            centre_mm = (left.position_mm + right.position_mm) / 2
        else:
            centre_mm = compute_nominal_centre_mm(self.scan)
        central_dose = self.get_dose(centre_mm)
        if not central_dose > _MIN_CENTRAL_DOSE_FRACTION * maximum > 0:
            if not (left and right and maximum > 0):
                return {"left": None, "right": None}
            # A block or a dip covers the centre, so the plateau's median dose is used.
            central_dose = float(np.median(self.curve.dose[self.curve.dose >= maximum / 2]))
        return {side: finder.find_level(central_dose / 2) for side, finder in self.finders.items()}

    def get_edge(self, side: Side) -> Edge:
        if edge := self.edges[side]:
            return edge
        first_mm, last_mm = self.curve.position_mm[[0, -1]]
        raise MetricUnavailableError(
            f"The scan, from {first_mm:.0f} to {last_mm:.0f} mm, does not give the {side} edge."
        )

    @cached_property
    def width_mm(self) -> float:
        width_mm = self.get_edge("right").position_mm - self.get_edge("left").position_mm
        if width_mm <= 0:
            raise MetricUnavailableError("The profile has no field between its edges.")
        return width_mm

    @cached_property
    def centre_mm(self) -> float:
        return self.get_edge("left").position_mm + self.width_mm / 2

    def get_dose(self, position_mm: float) -> float:
        """Return the dose at `position_mm`, or NaN beyond the scan."""
        curve = self.curve
        return float(np.interp(position_mm, curve.position_mm, curve.dose, np.nan, np.nan))

    def measure_penumbra_mm(self, side: Side) -> float:
        return self.finders[side].measure_penumbra_mm(self.get_edge(side))

    def sample_mirrored_doses(self, half_width_mm: float) -> tuple[Floats, Floats]:
        """Return the doses at equal distances left and right of the centre, to `half_width_mm`."""
        if half_width_mm not in self._mirrored_doses:
            position_mm, dose = self.curve.position_mm, self.curve.dose
            offsets_mm = np.minimum(abs(position_mm - self.centre_mm), half_width_mm)
            left = np.interp(self.centre_mm - offsets_mm, position_mm, dose)
            right = np.interp(self.centre_mm + offsets_mm, position_mm, dose)
            if not min(left.min(), right.min()) > 0:
                raise MetricUnavailableError("The dose falls to zero inside the field.")
            self._mirrored_doses[half_width_mm] = left, right
        return self._mirrored_doses[half_width_mm]


def compute_nominal_centre_mm(scan: Scan) -> float:
    """Return the position of the field's centre along a profile, by the scan's metadata."""
    crossplane_mm, inplane_mm = scan.collimator_offset_mm
    offset_mm = {"crossplane": crossplane_mm, "inplane": inplane_mm}.get(scan.axis or "", 0.0)
    return offset_mm * compute_magnification(scan)
