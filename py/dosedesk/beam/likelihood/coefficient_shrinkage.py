"""Shrinkage of the noise in the library's coefficients, which a fit would take for information.

A term may be real in the penumbra and pure noise in a depth dose. Given only depth doses, the fit
would then constrain a parameter by that noise. So the terms are shrunk again for each set of scans.
"""

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.forward_model.library import CurveModel, Library
from dosedesk.beam.forward_model.parameters import normalise_parameters
from dosedesk.beam.forward_model.regression import compute_shrinkage_factors

NOISE_SAMPLE_COUNT = 4


def sample_run_noise(curve: CurveModel, ray_noise: Floats, ray_indices: Integers) -> Floats:
    """Return deterministic samples (`NOISE_SAMPLE_COUNT`, voxels) of one run's noise.

    `ray_noise` (rays, voxels) is the noise of each ray that the curve crosses.
    """
    geometry = curve.geometry
    voxel_seeds = np.arange(curve.white_sd.size) + geometry.edge_mm + (geometry.depth_mm or 0) / 7
    shared = _generate_hash_noise(ray_indices + 0.5) @ ray_noise
    shared += _generate_hash_noise(np.arange(len(curve.factors)) + 0.25) @ curve.factors
    return np.asarray(_generate_hash_noise(voxel_seeds) * curve.white_sd + shared)


def compute_shrinkage_matrix(library: Library, gram: Floats, noise_power: float) -> Floats:
    """Return the matrix (terms, terms) that maps the terms' curves to their shrunk versions.

    `gram` has those curves' whitened inner products, and `noise_power` that of a noise sample.
    """
    design = library.basis(normalise_parameters(library.parameters, library.run_values))
    # In the basis of this factor, each term has the noise of one run, independently.
    cholesky = np.linalg.cholesky(design.T @ design).T
    eigenvalues, eigenvectors = np.linalg.eigh((cholesky @ gram @ cholesky.T)[1:, 1:])
    noise = noise_power / (1 + design.shape[1] / len(design))
    factors = np.sqrt(compute_shrinkage_factors(eigenvalues, noise))
    shrinkage = np.eye(len(gram))
    shrinkage[1:, 1:] = (eigenvectors * factors) @ eigenvectors.T
    return np.asarray(np.linalg.solve(cholesky, shrinkage @ cholesky))


def _generate_hash_noise(seeds: Floats) -> Floats:
    """Return, for each sample and seed, a value with a mean of 0 and a variance of 1."""
    return np.asarray(np.sqrt(2) * np.sin(np.outer(np.sqrt([2, 3, 5, 7]), (seeds + 10) ** 2)))
