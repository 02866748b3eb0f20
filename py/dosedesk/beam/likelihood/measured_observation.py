"""A detector's scan, averaged over the library's voxels and deconvolved of the detector's blur.

The voxels move with the set-up, so a shift or a change of width is exact, however sharp the edge.
"""

from functools import cached_property

import numpy as np

from dosedesk.arrays import Booleans, Floats, Integers
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.likelihood.observation import Observation, ResampledScan, compute_penumbra_mask
from dosedesk.numerics.spline import fit_spline

_STENCIL_STEP_MM = 2.5
_GRADIENT_STEP_MM = 0.25
_STENCIL_OFFSETS_MM = _STENCIL_STEP_MM * np.arange(-3, 4)
_OFFSETS_MM = _STENCIL_OFFSETS_MM[:, None] + _GRADIENT_STEP_MM * np.array([0, 1, -1])
# Minus the second difference, applied once, twice and three times.
_STENCILS = np.array(
    [[0, 0, -1, 2, -1, 0, 0], [0, 1, -4, 6, -4, 1, 0], [-1, 6, -15, 20, -15, 6, -1]], dtype=float
)
# The weight of each of those differences, as coefficients of h, h² and h³.
_SERIES = np.array([[1, 0, 0], [1 / 12, 1 / 2, 0], [1 / 90, 1 / 12, 1 / 6]])
_MAX_SAMPLE_GAP_MM = 25.0
# Of a scan with too few samples to show its own noise.
_DEFAULT_SD = 0.002
_MAX_BLUR_ERROR_MM2 = 2.0
# Samples this far apart may blur a penumbra by this much.
_SPARSE_SPACING_MM, _SPARSE_BLUR_MM2 = 5.0, 1.5


class MeasuredObservation(Observation):
    """Each row is the mean of the scan over one voxel."""

    @property
    def independent_row_count(self) -> float:
        samples_per_row = self.curve.width_mm[self.voxels] / self._spacing_mm
        return float(np.minimum(samples_per_row, 1)[self.fit_mask].sum())

    def resample_scan(self, model: Floats, setup: Floats, blur_mm2: float) -> ResampledScan:
        # Only the penumbra is deconvolved, so only its rows need the stencil.
        rows = self._penumbra_rows
        measured, averages = self._average_over_voxels(setup)
        differences = (_STENCILS @ averages.reshape(len(averages), -1)).reshape(3, 3, rows.size)
        # The inverse of a Gaussian blur is a series in those differences. Linear interpolation
        # between samples adds a slight blur too.
        stencil_mm2 = 2 * _STENCIL_STEP_MM**2
        h = (blur_mm2 + (self._spacing_mm[rows] / self._subdivision_count) ** 2 / 6) / stencil_mm2
        powers = h ** np.arange(4.0)[:, None]
        series, series_gradient = _SERIES @ powers[1:], (_SERIES * (1, 2, 3)) @ powers[:-1]
        deblurred = measured.copy()
        slope = np.gradient(model, self.curve.position_mm)[self.voxels]
        deblurred[rows], above, below = averages[3] + (series[:, None] * differences).sum(axis=0)
        # Voxels are too coarse for the penumbra's slope; elsewhere the scan's slope is only noise.
        slope[rows] = (above - below) / (2 * _GRADIENT_STEP_MM)
        blur_gradient, kernel_error = np.zeros((2, measured.size))
        blur_gradient[rows] = -(series_gradient * differences[:, 0]).sum(axis=0) / stencil_mm2
        # The allowance must hold for any blur that the detector may have, not just for this one.
        prior_mm2 = self.detector.blur_mm2 + self.detector.blur_sd_mm2
        max_h = np.maximum(h, min(prior_mm2, blur_mm2 + _MAX_BLUR_ERROR_MM2) / stencil_mm2)
        kernel_error[rows] = max_h * (max_h + 0.2) * differences[1, 0]
        return ResampledScan(
            measured=measured,
            deblurred=deblurred,
            setup_gradient=self._displacements * slope,
            blur_gradient=blur_gradient,
            kernel_error=kernel_error,
            sampling_error=_SPARSE_BLUR_MM2 * self._sparsity * blur_gradient,
            sparse_curvature=self._sparse_curvature,
            band_voxels=self.voxels[None],
            band_weights=np.ones((1, measured.size)),
        )

    def compute_position_mm(self, setup: Floats) -> Floats:
        return np.asarray(self._centres_mm + setup @ self._displacements)

    def _estimate_noise_variance(self) -> Floats:
        samples_per_row = self.curve.width_mm[self.voxels] / self._spacing_mm
        gain = np.ones(self.voxels.size)
        gain[self._penumbra_rows] += self.detector.blur_mm2 / _STENCIL_STEP_MM**2
        estimated = self._estimate_sample_variance(2 * _MAX_SAMPLE_GAP_MM)
        variance = np.maximum(estimated if estimated.any() else _DEFAULT_SD**2, self.stated_sd**2)
        return np.asarray(variance / np.maximum(samples_per_row, 1) * gain**2)

    def _find_covered_voxels(self) -> Booleans:
        centres_mm, reach_mm = self.curve.position_mm, 0.4 * self.curve.width_mm
        covered = self.scan.is_in_range(centres_mm - reach_mm) & self.scan.is_in_range(
            centres_mm + reach_mm
        )
        return covered & (self._get_sample_gaps_mm(centres_mm) <= _MAX_SAMPLE_GAP_MM)

    def _get_sample_gaps_mm(self, position_mm: Floats) -> Floats:
        samples_mm = self.scan.position_mm
        following = samples_mm[1:-1].searchsorted(position_mm) + 1
        return np.asarray(samples_mm[following] - samples_mm[following - 1])

    @cached_property
    def _centres_mm(self) -> Floats:
        return self.curve.position_mm[self.voxels]

    @cached_property
    def _spacing_mm(self) -> Floats:
        """The mean spacing of the samples on either side of each voxel's centre."""
        before_mm = self._get_sample_gaps_mm(self._centres_mm - 1.01)
        return (before_mm + self._get_sample_gaps_mm(self._centres_mm + 1.01)) / 2

    @cached_property
    def _sparsity(self) -> Floats:
        return np.asarray(np.minimum(self._spacing_mm / _SPARSE_SPACING_MM, 2.0) ** 3)

    @cached_property
    def _sparse_curvature(self) -> Floats:
        curvature = np.pad(np.diff(self.curve.coefficients[0], 2), 1, mode="edge")
        return np.asarray(self._sparsity * curvature[self.voxels])

    @cached_property
    def _subdivision_count(self) -> int:
        """The number of spline segments between two samples."""
        return 4 if self._spacing_mm.max() > 1.25 and self.scan.dose.size < 2000 else 1

    @cached_property
    def _upsampled_scan(self) -> Polyline:
        samples_mm, count = self.scan.position_mm, self._subdivision_count
        if count == 1:
            return self.scan
        indices = np.arange((samples_mm.size - 1) * count + 1) / count
        position_mm = np.interp(indices, np.arange(samples_mm.size), samples_mm)
        return Polyline(position_mm, fit_spline(samples_mm, self.scan.dose)(position_mm))

    @cached_property
    def _displacements(self) -> Floats:
        return self._compute_displacements(self._centres_mm)

    @cached_property
    def _penumbra_rows(self) -> Integers:
        return np.flatnonzero(compute_penumbra_mask(self.curve)[self.voxels])

    def _average_over_voxels(self, setup: Floats) -> tuple[Floats, Floats]:
        """Return the mean over each voxel, and over the penumbra's at each of `_OFFSETS_MM`."""
        centres_mm, rows = self.compute_position_mm(setup), self._penumbra_rows
        offset_mm = centres_mm[rows] + _OFFSETS_MM[..., None]
        half_width_mm = self.curve.width_mm[self.voxels] / 2
        half_width_mm = np.append(half_width_mm, np.tile(half_width_mm[rows], _OFFSETS_MM.size))
        all_mm = np.append(centres_mm, offset_mm)
        first_mm, last_mm = self.scan.position_mm[0], self.scan.position_mm[-1]
        low_mm = (all_mm - half_width_mm).clip(first_mm, last_mm - 1e-3)
        high_mm = (all_mm + half_width_mm).clip(first_mm + 1e-3, last_mm)
        averages = self._upsampled_scan.average_dose(low_mm, high_mm)
        return averages[: centres_mm.size], averages[centres_mm.size :].reshape(offset_mm.shape)
