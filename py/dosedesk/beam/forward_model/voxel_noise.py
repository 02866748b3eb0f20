"""A run's noise in each voxel and along each ray, estimated from the model's residuals.

A phase space is reused for every field, and its photons traverse every depth. Profiles that cross
the same ray from the source therefore have correlated noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.beam.curves.curve_geometry import CurveGeometry

_SPACING_IN_VOXELS = 0.7
_WIDTH_IN_SPACINGS = 0.55
_MAX_RAYS = 90

_VARIANCE_FLOOR = 5e-5**2
_RAY_FRACTIONS = np.linspace(0, 0.9, 19)
# A variance from few runs is imprecise, so it is shrunk towards that of similar voxels nearby.
_PRIOR_DEGREES_OF_FREEDOM = 40
_KERNEL_VOXELS, _KERNEL_DOSE = 3.0, 0.1


def compute_ray_basis(curves: Sequence[tuple[CurveGeometry, Floats]]) -> list[Floats]:
    """For each geometry and its voxel centres, return each ray's weight: (voxels, rays).

    A row has unit norm inside the field. It is zero outside the field and in a depth dose.
    """
    profiles = [curve for curve in curves if curve[0].depth_mm is not None]
    if not profiles:
        return [np.zeros((centres_mm.size, 0)) for _, centres_mm in curves]
    radius_mm = max(geometry.edge_mm / geometry.magnification for geometry, _ in profiles)
    voxel_mm = min(float(np.diff(centres_mm).mean()) for _, centres_mm in profiles)
    axes = sorted({geometry.axis for geometry, _ in profiles})
    ray_count = min(int(2 * radius_mm / (_SPACING_IN_VOXELS * voxel_mm)) + 2, _MAX_RAYS)
    rays_mm, spacing_mm = np.linspace(-radius_mm, radius_mm, ray_count, retstep=True)
    bases = []
    for geometry, centres_mm in curves:
        basis = np.zeros((centres_mm.size, len(axes), ray_count))
        if geometry.depth_mm is not None:
            is_inside = _is_in_field(geometry, centres_mm)
            distance = (centres_mm[is_inside, None] / geometry.magnification - rays_mm) / spacing_mm
            weights = np.exp(-0.5 * np.minimum(abs(distance) / _WIDTH_IN_SPACINGS, 9) ** 2)
            weights /= np.linalg.norm(weights, axis=1, keepdims=True)
            basis[is_inside, axes.index(geometry.axis)] = weights
        bases.append(basis.reshape(centres_mm.size, -1))
    return bases


def _is_in_field(geometry: CurveGeometry, position_mm: Floats) -> Booleans:
    """Return which points of a profile lie inside the field; for a depth dose, none."""
    return (abs(position_mm) <= geometry.edge_mm) & (geometry.depth_mm is not None)


@dataclass(frozen=True)
class VoxelNoise:
    """Over the concatenated voxels of all curves. `ray_basis` is (voxels, rays)."""

    white_sd: Floats
    ray_sd: Floats
    ray_basis: Floats

    def compute_gram_matrix(self, dose: Floats) -> Floats:
        """Return the inner products of the runs (runs, voxels) under the inverse covariance."""
        scaled_dose = dose / self.white_sd
        rays = self.ray_basis * (self.ray_sd / self.white_sd)[:, None]
        projections = scaled_dose @ rays
        capacitance = np.eye(rays.shape[1]) + rays.T @ rays
        correction = projections @ np.linalg.solve(capacitance, projections.T)
        return np.asarray(scaled_dose @ scaled_dose.T - correction)


def estimate_voxel_noise(
    curves: Sequence[tuple[CurveGeometry, Floats]],
    means: Sequence[Floats],
    residuals: Sequence[Floats],
    degrees_of_freedom: int,
) -> VoxelNoise:
    """Split each voxel's variance into an independent part and a part shared along rays.

    Parameters
    ----------
    curves, means, residuals
        For each curve: its geometry and voxel centres, its mean dose (voxels,), and the model's
        residuals (runs, voxels).
    degrees_of_freedom
        The number of runs less the number of terms.
    """
    variance = np.concatenate(
        [
            _estimate_variance(geometry, mean, residual, degrees_of_freedom)
            for (geometry, _), mean, residual in zip(curves, means, residuals, strict=True)
        ]
    )
    is_inside = np.concatenate([_is_in_field(*curve) for curve in curves])
    ray_basis = np.vstack(compute_ray_basis(curves))
    standardised = np.hstack(residuals) / np.sqrt(variance * degrees_of_freedom)
    fraction = is_inside * _estimate_ray_fraction(standardised[:, is_inside], ray_basis[is_inside])
    return VoxelNoise(np.sqrt(variance * (1 - fraction)), np.sqrt(variance * fraction), ray_basis)


def _estimate_variance(
    geometry: CurveGeometry, mean: Floats, residual: Floats, degrees_of_freedom: int
) -> Floats:
    variance = (residual**2).sum(axis=0) / degrees_of_freedom
    if geometry.depth_mm is None:
        # A depth dose lies on one ray. The library's factors describe its correlated noise.
        white_variance = (np.diff(residual, 2) ** 2).sum(axis=0) / (6 * degrees_of_freedom)
        variance = np.minimum(variance, 2 * np.pad(white_variance, 1, mode="edge"))
    indices = np.arange(mean.size)
    index_distance, dose_distance = abs(indices[:, None] - indices), abs(mean[:, None] - mean)
    kernel = np.exp(-index_distance / _KERNEL_VOXELS - dose_distance / _KERNEL_DOSE)
    prior = kernel @ variance / kernel.sum(axis=1)
    weight = degrees_of_freedom / (degrees_of_freedom + _PRIOR_DEGREES_OF_FREEDOM)
    return np.asarray(weight * variance + (1 - weight) * prior + _VARIANCE_FLOOR)


def _estimate_ray_fraction(standardised: Floats, ray_basis: Floats) -> float:
    """Return the maximum-likelihood ray fraction of residuals whose columns have unit norm."""
    if not ray_basis.size:
        return 0.0
    eigenvalues, eigenvectors = np.linalg.eigh(ray_basis.T @ ray_basis)
    ray_power = ((standardised @ ray_basis @ eigenvectors) ** 2).sum(axis=0)
    fractions, white_fractions = _RAY_FRACTIONS[:, None], 1 - _RAY_FRACTIONS
    variances = 1 - fractions + fractions * eigenvalues
    explained = (ray_power * fractions / variances).sum(axis=1)
    chi_squared = ((standardised**2).sum() - explained) / white_fractions
    log_determinant = np.log(variances).sum(axis=1)
    log_determinant += (len(ray_basis) - eigenvalues.size) * np.log(white_fractions)
    return float(_RAY_FRACTIONS[(chi_squared + log_determinant).argmin()])
