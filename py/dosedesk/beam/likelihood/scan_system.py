"""One scan as a linear Gaussian system, around an estimate of the beam and the scan's set-up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.detectors import LIBRARY
from dosedesk.beam.likelihood.model_discrepancy import (
    ErrorTerms,
    add_model_discrepancy,
    add_transfer_errors,
    add_voxel_artefacts,
)
from dosedesk.beam.likelihood.problem import NuisanceParameters, Problem, SharedKey

_SCALE_SD = 0.3
_MIN_SD = 2e-4


@dataclass(frozen=True)
class ScanSystem:
    """The last axis of every array is the scan's rows.

    Attributes
    ----------
    covariance
        Of the scan's own noise, scale and set-up.
    terms
        The model discrepancy and the transfer errors, before their allowances are applied.
    shared_keys, shared
        The other errors that scans share: detector blur, and the library's noise.
    design
        The offsets' shapes, the noise samples, the terms' curves and, last, the residual.
    setup_shapes
        The effect of one standard deviation of each component of the set-up.
    """

    covariance: Floats
    terms: ErrorTerms
    shared_keys: list[SharedKey]
    shared: Floats
    design: Floats
    setup_shapes: Floats

    def compute_covariance(self, allowances: Mapping[str, float]) -> Floats:
        """Return the covariance of all the errors that are the scan's own."""
        variances = [allowances[name] ** 2 * each for name, each in self.terms.variances.items()]
        covariance = self.covariance + np.diag(sum(variances, np.zeros(len(self.covariance))))
        for name, matrix in self.terms.covariances.items():
            covariance += allowances[name] ** 2 * matrix
        return covariance

    def stack_shared(self, allowances: Mapping[str, float]) -> tuple[list[SharedKey], Floats]:
        """Return the keys and the basis functions of all the shared errors that affect the scan."""
        bases = self.terms.shared.items()
        keys = [(name, index) for name, basis in bases for index in range(len(basis))]
        functions = np.concatenate([self.shared, *(allowances[name] * b for name, b in bases)])
        is_kept = functions.any(axis=1)
        is_kept[: len(self.shared)] = True
        return list(compress([*self.shared_keys, *keys], is_kept.tolist())), functions[is_kept]


def linearise_scans(
    problem: Problem, point: Floats, nuisance: NuisanceParameters
) -> Iterator[ScanSystem]:
    """Yield the system of each observation, around the beam at `point` of the unit cube."""
    features = problem.library.basis(point[None])[0]
    for index in range(len(problem.observations)):
        yield _linearise_scan(problem, index, features, nuisance)


def _linearise_scan(
    problem: Problem, index: int, features: Floats, nuisance: NuisanceParameters
) -> ScanSystem:
    observation, setup = problem.observations[index], nuisance.setups[index]
    curve, detector, mask = observation.curve, observation.detector, observation.fit_mask
    is_measured, blur_mm2 = problem.is_measured[index], nuisance.get_blur_mm2(observation)
    shared_keys, run_noise, noise_samples = problem.library_noise[index]
    design = np.concatenate([noise_samples, curve.coefficients])
    if is_measured:
        design = design @ observation.term_filter
    model = features @ curve.coefficients
    resampled = observation.resample_scan(model, setup, blur_mm2)

    # A real scan has none of a run's noise, which leaves only that of the library's coefficients.
    term_count, run_count = features.size, len(problem.library.run_values)
    has_run_noise = problem.has_voxel_artefacts or not is_measured
    noise_scale = 1.0 if has_run_noise else np.sqrt(term_count / (run_count + term_count))
    shared = noise_scale * resampled.project_to_rows(run_noise)
    voxel_covariance = resampled.propagate_noise(noise_scale * curve.white_sd)
    if problem.has_voxel_artefacts and is_measured:
        shared = _smooth_rows(shared)
        voxel_covariance = _smooth_rows(_smooth_rows(voxel_covariance).T)

    # The residual is the one that the priors' means would leave.
    expected = resampled.project_to_rows(model)
    scale = (expected**2)[mask].sum() / max((resampled.deblurred * expected)[mask].sum(), 1e-9)
    residual = scale * resampled.deblurred - expected - setup @ resampled.setup_gradient
    if detector in problem.detectors:
        residual += (blur_mm2 - detector.blur_mm2) * resampled.blur_gradient
        shared_keys = [*shared_keys, ("detector", problem.detectors.index(detector))]
        shared = np.vstack([shared, detector.blur_sd_mm2 * resampled.blur_gradient])

    setup_shapes = problem.get_setup_sd_mm(observation)[:, None] * resampled.setup_gradient
    resampling_mm2 = 0.0 if problem.exact_setup else LIBRARY.blur_sd_mm2
    own = np.vstack([_SCALE_SD * expected, resampling_mm2 * resampled.blur_gradient, setup_shapes])
    covariance = own.T @ own + voxel_covariance
    covariance += np.diag(observation.noise_variance + _MIN_SD**2)

    terms = ErrorTerms()
    if is_measured:
        add_model_discrepancy(terms, observation, model, resampled)
        if problem.has_voxel_artefacts:
            add_voxel_artefacts(terms, resampled)
    add_transfer_errors(terms, observation, model, resampled)
    offsets = np.outer(problem.offset_amplitudes[index], np.ones(mask.size))
    design = np.vstack([offsets, resampled.project_to_rows(design), residual])
    return ScanSystem(covariance, terms, shared_keys, shared, design, setup_shapes)


def _smooth_rows(values: Floats) -> Floats:
    """Filter the last axis as interpolating between voxels and averaging over them again does."""
    padded = np.pad(values, ((0, 0), (1, 1)), mode="edge")
    return np.asarray(0.6 * values + 0.2 * (padded[:, :-2] + padded[:, 2:]))
