"""A curve that is already linear between voxel centres, as the library's curves are.

The model is interpolated to the scan's own positions, and both are then averaged within each voxel.
"""

from functools import cached_property

import numpy as np

from dosedesk.arrays import Booleans, Floats, Integers
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.likelihood.observation import Observation, ResampledScan

_GRADIENT_STEPS_MM = np.array([[0.05], [-0.05]])


class SimulatedObservation(Observation):
    """Each row is the mean of the samples that lie nearest one voxel centre."""

    def resample_scan(self, model: Floats, setup: Floats, blur_mm2: float) -> ResampledScan:
        centres_mm, sample_mm = self.curve.position_mm, self._sample_mm
        sample_mm = sample_mm - setup @ self._compute_displacements(sample_mm - setup[0])
        above, below = np.interp(sample_mm + _GRADIENT_STEPS_MM, centres_mm, model)
        slope = (above - below) / (2 * _GRADIENT_STEPS_MM[0, 0])
        gradients = self._compute_displacements(sample_mm) * slope
        # A slight blur only rounds the polyline's corners, one in each voxel.
        slope_changes = np.zeros_like(model)
        slope_changes[1:-1] = np.diff(np.diff(model) / np.diff(centres_mm))
        curvature = (slope_changes / self.curve.width_mm)[self.voxels]
        blur_gradient = curvature / 2 * (self._counts > 1)
        measured = self._average_rows(self.scan.dose[self._sample_mask])
        zeros = np.zeros_like(measured)
        band_voxels, band_weights = self._compute_band(sample_mm)
        return ResampledScan(
            measured=measured,
            deblurred=measured - blur_mm2 * blur_gradient,
            setup_gradient=np.array([self._average_rows(gradient) for gradient in gradients]),
            blur_gradient=blur_gradient,
            kernel_error=zeros,
            sampling_error=zeros,
            sparse_curvature=zeros,
            band_voxels=band_voxels,
            band_weights=band_weights,
        )

    def compute_position_mm(self, setup: Floats) -> Floats:
        return self._average_rows(self._sample_mm)

    def _estimate_noise_variance(self) -> Floats:
        # Where samples are as sparse as the voxels, their roughness is the library's own noise.
        max_span_mm = 1.5 * float(self.curve.width_mm.min())
        sample_variance = self._estimate_sample_variance(max_span_mm) / self._counts
        # The likelihood already allows for the noise of one of the library's runs.
        run_variance = (self.curve.white_sd**2 + self.curve.ray_sd**2)[self.voxels]
        return np.maximum(sample_variance, self.stated_sd**2 - run_variance)

    def _find_covered_voxels(self) -> Booleans:
        return np.bincount(self._sample_voxels, minlength=self.curve.position_mm.size) > 0

    @cached_property
    def _sample_mask(self) -> Booleans:
        return Polyline(self.curve.position_mm, self.curve.white_sd).is_in_range(
            self.scan.position_mm
        )

    @cached_property
    def _sample_mm(self) -> Floats:
        return self.scan.position_mm[self._sample_mask]

    @cached_property
    def _sample_voxels(self) -> Integers:
        borders_mm = (self.curve.position_mm[1:] + self.curve.position_mm[:-1]) / 2
        return np.searchsorted(borders_mm + 1e-6, self._sample_mm)

    @cached_property
    def _sample_rows(self) -> Integers:
        return np.searchsorted(self.voxels, self._sample_voxels)

    @cached_property
    def _counts(self) -> Integers:
        return np.bincount(self._sample_rows)

    def _average_rows(self, values: Floats) -> Floats:
        return np.bincount(self._sample_rows, values) / self._counts

    def _compute_band(self, sample_mm: Floats) -> tuple[Integers, Floats]:
        """Return the band of `ResampledScan`, for samples at `sample_mm` of the library's curve."""
        centres_mm = self.curve.position_mm
        left = centres_mm[1:-1].searchsorted(sample_mm)
        fraction = (sample_mm - centres_mm[left]) / (centres_mm[left + 1] - centres_mm[left])
        offsets = left - self._sample_voxels
        neighbours, row_count = np.arange(offsets.min(), offsets.max() + 2), self.voxels.size
        cells = (offsets - neighbours[0]) * row_count + self._sample_rows
        sums = np.bincount(
            np.concatenate([cells, cells + row_count]),
            np.concatenate([1 - fraction, fraction]),
            neighbours.size * row_count,
        )
        # Neighbours beyond the curve's ends wrap around, with a weight of zero.
        voxels = (self.voxels + neighbours[:, None]) % centres_mm.size
        return voxels, sums.reshape(-1, row_count) / self._counts
