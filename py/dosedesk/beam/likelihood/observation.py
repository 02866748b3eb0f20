"""A scan and the library's curve, resampled to the same resolution.

A set-up is the array (shift, edge, stretch), in mm. The scan lies `shift` from the beam axis, or
from the surface. Each field edge lies `edge` further out because of the jaws, and `stretch`
further because of the scale of the whole scan, as a wrong SSD or depth would cause.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from dosedesk.arrays import Booleans, Floats, Integers
from dosedesk.beam.curves.detectors import Detector
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.curve_lookup import CurveMatch, UnusableError
from dosedesk.beam.forward_model.library import CurveModel
from dosedesk.beam.selection import ScanChoice
from dosedesk.numerics.distributions import SD_PER_MEDIAN_DEVIATION

_MIN_VOXEL_COUNT = 3
_MIN_RELATIVE_DOSE = 0.15
_MIN_NOISE_SAMPLE_COUNT = 6
_MAX_PENUMBRA_SPAN_MM = 3.0

_PENUMBRA_HALF_WIDTH_MM = 12.0
# Further out, a scan holds no information on the beam and only costs time.
_MAX_TAIL_LENGTH_MM = 60.0
_BUILD_UP_LENGTH_IN_DMAX = 1.4
_DEPTH_SMOOTHING_MM, _PROFILE_SMOOTHING_MM = 15.0, 6.0


@dataclass(frozen=True)
class ResampledScan:
    """A scan for one set-up and detector blur, with one row per voxel.

    Attributes
    ----------
    measured, deblurred
        The dose with the detector's blur, and without it.
    setup_gradient
        Of measured − predicted, with respect to each component of the set-up: (3, rows).
    blur_gradient
        The change of `deblurred` that 1 mm² more of blur would cause.
    kernel_error, sampling_error
        The possible error from a blur kernel that is not Gaussian, and from samples that are too
        sparse for the penumbra.
    sparse_curvature
        The curve's second difference, weighted by the sparsity of the samples.
    band_voxels, band_weights
        (neighbours, rows): the curve's voxels that each row depends on, and their weights.
    """

    measured: Floats
    deblurred: Floats
    setup_gradient: Floats
    blur_gradient: Floats
    kernel_error: Floats
    sampling_error: Floats
    sparse_curvature: Floats
    band_voxels: Integers
    band_weights: Floats

    def project_to_rows(self, values: Floats) -> Floats:
        """Map `values` (..., the curve's voxels) to (..., rows)."""
        return np.asarray((values[..., self.band_voxels] * self.band_weights).sum(axis=-2))

    def propagate_noise(self, voxel_sd: Floats) -> Floats:
        """Return the covariance of the rows, for independent errors in the curve's voxels."""
        rows, voxels = np.arange(self.measured.size), self.band_voxels
        matrix = np.zeros((rows.size, voxel_sd.size))
        np.add.at(matrix, (rows, voxels), self.band_weights * voxel_sd[voxels] ** 2)
        return self.project_to_rows(matrix)


class Observation(ABC):
    """One scan, matched to a curve model.

    Attributes
    ----------
    choice, source_scan
        The scan's index in the request with its weight, and the scan as trimmed.
    scan
        Its samples, on the scale of the curve.
    voxels
        The index in the curve of each row.
    fit_mask
        The rows that a fit uses.
    definition_error
        For a depth dose whose field size may be at the surface, the change that this would make.
    """

    def __init__(
        self,
        choice: ScanChoice,
        scan: Scan,
        match: CurveMatch,
        detector: Detector,
        core_only: bool,
        definition_error: Floats | None = None,
    ) -> None:
        self.match, self.curve, self.detector = match, match.curve, detector
        self.choice, self.source_scan, self.definition_error = choice, scan, definition_error
        self.is_profile = self.curve.geometry.depth_mm is not None
        self.scan = Polyline(scan.position_mm, scan.dose / scan.dose.max())
        self.voxels = np.flatnonzero(self._find_covered_voxels())
        self.fit_mask = compute_fit_mask(self.curve, core_only)[self.voxels]
        if self.fit_mask.sum() < _MIN_VOXEL_COUNT:
            raise UnusableError(
                f"From {scan.position_mm[0]:g} to {scan.position_mm[-1]:g} mm, it covers under "
                f"{_MIN_VOXEL_COUNT} of the library's voxels that a fit uses."
            )
        model = self.curve.coefficients[0, self.voxels[self.fit_mask]]
        row_mm = self.compute_position_mm(np.zeros(3))
        dose = np.interp(row_mm[self.fit_mask], scan.position_mm, self.scan.dose)
        if model.max() < _MIN_RELATIVE_DOSE or not dose @ model > 1e-3 * (model @ model):
            raise UnusableError("It holds no dose from inside the field.")
        scale = float(model @ model / (dose @ model))
        self.scan = self.scan.scale_dose(scale)
        stated_sd = np.zeros_like(scan.dose) if scan.dose_sd is None else scan.dose_sd
        self.stated_sd = np.interp(row_mm, scan.position_mm, stated_sd * scale / scan.dose.max())
        self.noise_variance = self._estimate_noise_variance()

    @cached_property
    def term_filter(self) -> Floats:
        return _compute_term_filter(self.curve)

    @property
    def independent_row_count(self) -> float:
        """The fitted rows, or the scan's samples among them if those are fewer."""
        return float(self.fit_mask.sum())

    @abstractmethod
    def resample_scan(self, model: Floats, setup: Floats, blur_mm2: float) -> ResampledScan:
        """Return the scan for a set-up and a blur. `model` estimates the curve at all voxels."""

    @abstractmethod
    def compute_position_mm(self, setup: Floats) -> Floats:
        """Return the position of each row, in the scan's own coordinates."""

    @abstractmethod
    def _estimate_noise_variance(self) -> Floats: ...

    @abstractmethod
    def _find_covered_voxels(self) -> Booleans: ...

    def _compute_displacements(self, position_mm: Floats) -> Floats:
        """Return how far each component of the set-up moves each position: (3, positions)."""
        relative = position_mm / self.curve.geometry.edge_mm * self.is_profile
        return np.array([np.ones(relative.size), (2.5 * relative).clip(-1, 1), relative])

    def _estimate_sample_variance(self, max_span_mm: float) -> Floats:
        """At each row, from the deviation of samples from the line through their neighbours."""
        position_mm, dose = self.scan.position_mm, self.scan.dose
        span_mm = position_mm[2:] - position_mm[:-2]
        fraction = np.diff(position_mm)[:-1] / span_mm
        # Between sparse samples, the curve's own curvature would pass for noise. It is subtracted,
        # except in the penumbra, where the model is too coarse and only dense samples count.
        curve, in_penumbra = self.curve, compute_penumbra_mask(self.curve)
        is_curved = np.interp(position_mm[1:-1], curve.position_mm, in_penumbra) > 0.5
        doses = np.array([dose, np.interp(position_mm, curve.position_mm, curve.coefficients[0])])
        deviations = doses[:, 1:-1] - (1 - fraction) * doses[:, :-2] - fraction * doses[:, 2:]
        is_sparse = (span_mm > 2 * curve.voxel_mm) & ~is_curved
        deviation = deviations[0] - is_sparse * deviations[1]
        roughness = abs(deviation) / np.sqrt(1 + fraction**2 + (1 - fraction) ** 2)
        is_usable = span_mm <= np.where(
            is_curved, min(max_span_mm, _MAX_PENUMBRA_SPAN_MM), max_span_mm
        )
        is_high = dose[1:-1] > dose.max() / 2
        levels = [
            (dose[1:-1][mask].mean(), _estimate_robust_variance(roughness[mask]))
            for mask in (is_usable & ~is_high, is_usable & is_high)
            if mask.sum() >= _MIN_NOISE_SAMPLE_COUNT
        ]
        model = self.curve.coefficients[0, self.voxels]
        if not levels:
            return np.zeros_like(model)
        level_doses, level_variances = zip(*levels, strict=True)
        return np.asarray(np.interp(model, level_doses, level_variances))


def _estimate_robust_variance(deviations: Floats) -> float:
    """From the median absolute deviation. `np.median` would import `numpy.ma`, which is slow."""
    return (SD_PER_MEDIAN_DEVIATION * float(np.sort(abs(deviations))[deviations.size // 2])) ** 2


def compute_edge_distance_mm(curve: CurveModel) -> Floats:
    """Return how far outside the field edge each voxel of a profile lies; negative inside."""
    return abs(curve.position_mm) - curve.geometry.edge_mm


def get_dmax_mm(curve: CurveModel) -> float:
    return max(float(curve.position_mm[curve.coefficients[0].argmax()]), 5.0)


def compute_penumbra_mask(curve: CurveModel) -> Booleans:
    """A depth dose has no penumbra, nor has a profile that ends inside its field."""
    distance_mm = compute_edge_distance_mm(curve)
    has_edge = curve.geometry.depth_mm is not None and distance_mm.max() > 0
    return (abs(distance_mm) < _PENUMBRA_HALF_WIDTH_MM) & has_edge


def compute_fit_mask(curve: CurveModel, core_only: bool) -> Booleans:
    """Return the voxels that a fit uses. The core has no build-up, penumbra or tails."""
    if curve.geometry.depth_mm is None:
        start_mm = _BUILD_UP_LENGTH_IN_DMAX * get_dmax_mm(curve) if core_only else -np.inf
        return curve.position_mm > start_mm
    end_mm = -_PENUMBRA_HALF_WIDTH_MM if core_only else _MAX_TAIL_LENGTH_MM
    return compute_edge_distance_mm(curve) <= end_mm


@lru_cache(maxsize=32)
def _compute_term_filter(curve: CurveModel) -> Floats:
    """Return a symmetric smoothing matrix (voxels, voxels) that spares build-up and penumbrae.

    A measurement is much smoother than a run, so its likelihood is most sensitive at the short
    wavelengths where the terms hold only noise.
    """
    if curve.geometry.depth_mm is None:
        is_smooth, length_mm = compute_fit_mask(curve, core_only=True), _DEPTH_SMOOTHING_MM
    else:
        is_smooth = abs(compute_edge_distance_mm(curve)) > _PENUMBRA_HALF_WIDTH_MM
        length_mm = _PROFILE_SMOOTHING_MM
    differences = np.diff(np.eye(is_smooth.size), 3, axis=0)[is_smooth[:-3] & is_smooth[3:]]
    penalty = (length_mm / curve.voxel_mm) ** 6 * differences.T @ differences
    return np.asarray(np.linalg.inv(np.eye(is_smooth.size) + penalty))
