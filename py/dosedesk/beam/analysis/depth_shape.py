"""The maximum, ranges and doses of a depth-dose curve."""

import math
from functools import cached_property

import numpy as np

from dosedesk.beam.analysis.metric_definition import (
    PHOTON_TYPES,
    BeamType,
    MetricUnavailableError,
)
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan

# Sampled or averaged more coarsely than this, the depth of the maximum is an artefact of the grid.
MAX_DMAX_STEP_MM = 3.0
# The top that is fitted spans five times the noise, within these fractions of the maximum.
_MIN_PEAK_FRACTION, _MAX_PEAK_FRACTION = 0.002, 0.01
_THIRD_DIFFERENCE_GAIN = math.sqrt(20 * 2 / math.pi)  # Mean |third difference| per unit noise SD.
# The bremsstrahlung tail starts this many times (Rp − R50) beyond R50.
_TAIL_START, _MIN_TAIL_START = 2.2, 1.5


class DepthShape:
    """A depth dose, for the metrics to read. `voxel_mm` is its resolution around the maximum."""

    def __init__(self, curve: Polyline, scan: Scan, voxel_mm: float = 0.0) -> None:
        self.curve, self.scan, self.voxel_mm = curve, scan, voxel_mm
        self.beam_type: BeamType = "flattened"  # Set before `dmax_mm` is read.
        self._peak_index = int(curve.dose.argmax())

    @cached_property
    def maximum(self) -> float:
        """The highest dose, provided that the scan passes through the true maximum."""
        dose, start_mm = self.curve.dose, self.curve.position_mm[0]
        maximum = float(dose[self._peak_index])
        # High-energy electrons have under 1% of build-up beyond the first few millimetres.
        is_from_surface = self.beam_type not in PHOTON_TYPES and start_mm <= 5
        has_build_up = is_from_surface or dose[0] < (1 - _MAX_PEAK_FRACTION) * maximum
        if not (has_build_up and max(dose[-1], 0) < (1 - _MAX_PEAK_FRACTION) * maximum):
            raise MetricUnavailableError(f"{self._describe_range()} does not pass the maximum.")
        return maximum

    @cached_property
    def dmax_mm(self) -> float:
        """The vertex of a parabola fitted to the top of the curve."""
        depth_mm, peak = self.curve.position_mm, self._peak_index
        dose = self.curve.dose / self.maximum
        if peak == 0:
            raise MetricUnavailableError("The highest dose is the scan's first point.")
        before_mm, peak_mm, after_mm = depth_mm[peak - 1 : peak + 2].tolist()
        if max(peak_mm - before_mm, after_mm - peak_mm, self.voxel_mm) > MAX_DMAX_STEP_MM + 1e-6:
            raise MetricUnavailableError(
                f"The step or voxel at the maximum is over {MAX_DMAX_STEP_MM:g} mm."
            )
        top = self._select_top(1 - 2 * _MAX_PEAK_FRACTION)
        differences = abs(np.diff(dose[top], 3))
        noise_sd = differences.sum() / max(differences.size, 1) / _THIRD_DIFFERENCE_GAIN
        top = self._select_top(1 - min(max(5 * noise_sd, _MIN_PEAK_FRACTION), _MAX_PEAK_FRACTION))
        # A photon peak is skewed in depth, and nearly symmetric in its logarithm.
        is_logarithmic = self.beam_type in PHOTON_TYPES and depth_mm[top.start] > 0
        offset = np.log(depth_mm[top] / peak_mm) if is_logarithmic else depth_mm[top] - peak_mm
        basis = np.vander(offset, 3)
        curvature, slope, _ = np.linalg.solve(basis.T @ basis, basis.T @ dose[top]).tolist()
        vertex = -slope / (2 * curvature) if curvature < 0 else math.nan
        if not offset[0] <= vertex <= offset[-1]:
            raise MetricUnavailableError("The top of the curve is too noisy to give its depth.")
        return float(peak_mm * math.exp(vertex) if is_logarithmic else peak_mm + vertex)

    def get_dose(self, depth_mm: float) -> float:
        """Return the dose at `depth_mm`. Raises if it is outside the scan or not positive."""
        curve = self.curve
        dose = float(np.interp(depth_mm, curve.position_mm, curve.dose, np.nan, np.nan))
        if math.isnan(dose):
            raise MetricUnavailableError(f"{self._describe_range()} omits {depth_mm:g} mm.")
        if dose <= 0:
            raise MetricUnavailableError(f"The scan has no dose at {depth_mm:g} mm.")
        return dose

    def find_range_mm(self, fraction: float) -> float:
        """Return the depth beyond the maximum at which the dose falls to `fraction` of it."""
        level = fraction * self.maximum
        # The deepest crossing, so that a dropout on the plateau is not taken for the fall-off.
        index = int((self.curve.dose >= level).nonzero()[0][-1])
        lowest = min(fraction, 0.5)  # A curve that stays above 50% shows no fall-off.
        if not self.curve.dose[-1] < lowest * self.maximum:
            raise MetricUnavailableError(f"{self._describe_range()} does not fall to {lowest:.0%}.")
        return self.curve.find_crossing_mm(index + 1, level)

    def compute_practical_range_mm(self) -> float:
        """Return the depth at which the tangent at 50% meets the line through the tail."""
        r50_mm = self.find_range_mm(0.5)
        fall_off_mm = 5 * (self.find_range_mm(0.45) - self.find_range_mm(0.55))
        depth_mm, dose = self.curve.position_mm - r50_mm, self.curve.dose / self.maximum
        if depth_mm[-1] < _MIN_TAIL_START * fall_off_mm:
            raise MetricUnavailableError(f"{self._describe_range()} omits the X-ray tail.")
        is_tail = depth_mm >= _TAIL_START * fall_off_mm
        tail_slope, tail_dose = 0.0, float(dose[-1])
        # A short tail's slope is mostly noise.
        if is_tail.sum() > 2 and depth_mm[-1] > (_TAIL_START + 1) * fall_off_mm:
            tail_slope, tail_dose = np.polyfit(depth_mm[is_tail], dose[is_tail], 1).tolist()
        return r50_mm + (0.5 - tail_dose) / (0.5 / fall_off_mm + tail_slope)

    def _select_top(self, fraction: float) -> slice:
        (indices,) = (self.curve.dose >= fraction * self.maximum).nonzero()
        peak = self._peak_index
        return slice(min(int(indices[0]), peak - 1), max(int(indices[-1]), peak + 1) + 1)

    def _describe_range(self) -> str:
        first_mm, last_mm = self.curve.position_mm[[0, -1]]
        return f"The scan, from {first_mm:z.0f} to {last_mm:z.0f} mm,"
