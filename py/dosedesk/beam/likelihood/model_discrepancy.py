"""How far a well-tuned Monte Carlo model, and its transfers, may lie from a real measurement.

Without these terms, real scans would give narrow intervals around whichever parameters best absorb
the model's errors. `dosedesk.training.beam.allowances` estimates the amplitude of each term.

A transfer's errors are proportional to its distance. Most are shared by every scan that needs the
same transfer, so more scans do not reduce them.
"""

import json
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.likelihood.observation import (
    Observation,
    ResampledScan,
    compute_edge_distance_mm,
    get_dmax_mm,
)
from dosedesk.resources import read_resource

_RINGING_KERNEL = (0.15, 0.25, 0.15)
_BUILD_UP_DECAY_IN_DMAX = 0.4
_MAX_TAIL_DOSE, _LEAKAGE_DOSE = 0.15, 0.01

ALLOWANCES_FILE = "beam_allowances.json"
_DEPTH_LENGTH_MM, _FIELD_LENGTH_MM, _TAIL_LENGTH_MM = 120.0, 45.0, 15.0
_BASIS_SIZE = 6
_VOXEL_JITTER_MM = 0.15
_PENUMBRA_BASIS_SPACING_MM, _PENUMBRA_BASIS_SIZE = 5.0, 7

_FULL_DEPTH_GAP_MM = 40.0
_REFERENCE_SSD_CHANGE_MM = 100.0
_ELONGATION_GAIN = 1.5
# Relative to an error of 1 in the field: at the surface, in the tails, and as blur in mm².
_BUILD_UP_GAIN, _TAIL_GAIN, _BLUR_GAIN_MM2 = 8.0, 25.0, 200.0
_SHOULDER_GAIN, _SHOULDER_SPACING_MM, _SHOULDER_BASIS_SIZE = 0.7, 6.0, 7
_DEPTH_BASIS_SIZE, _LATERAL_BASIS_SIZE = 5, 4


@dataclass
class ErrorTerms:
    """Gaussian errors over the rows of one scan, by name, each at an amplitude of 1.

    Attributes
    ----------
    variances
        Independent between rows: (rows,).
    covariances
        Correlated within the scan: (rows, rows).
    shared
        Basis functions (functions, rows) whose coefficients are the same in every scan that has
        the same name, so that more scans do not average them out.
    """

    variances: dict[str, Floats] = field(default_factory=dict)
    covariances: dict[str, Floats] = field(default_factory=dict)
    shared: dict[str, Floats] = field(default_factory=dict)


def _compute_matern_covariance(sd: Floats, observation: Observation, length_mm: float) -> Floats:
    """Return the Matérn 3/2 covariance (rows, rows) for the standard deviations `sd` (rows,)."""
    return np.asarray(sd[:, None] * sd * _compute_matern_correlation(observation, length_mm))


@lru_cache(maxsize=2)  # Several terms of one scan have the same length.
def _compute_matern_correlation(observation: Observation, length_mm: float) -> Floats:
    scaled = np.sqrt(3) / length_mm * observation.curve.position_mm[observation.voxels]
    separation = abs(scaled[:, None] - scaled)
    return np.asarray((1 + separation) * np.exp(-separation))


def _compute_gaussian_basis(coordinate: Floats, count: int) -> Floats:
    """Return `count` overlapping functions, centred on 0, 1, …, whose squares sum to about 1."""
    squared_distance = (coordinate - np.arange(count)[:, None]) ** 2
    return np.where(squared_distance < 9, 0.9 * np.exp(-np.minimum(squared_distance, 9)), 0.0)


def _compute_ringing_variance(error: Floats) -> Floats:
    """Return the variance of an error that spreads to the neighbouring rows, as a spline's does."""
    return np.convolve(error**2, _RINGING_KERNEL, "same")


def _compute_build_up_shape(observation: Observation) -> Floats:
    """Return a function of depth that is 1 at the surface and 8% at dmax."""
    decay_mm = _BUILD_UP_DECAY_IN_DMAX * get_dmax_mm(observation.curve)
    depth_mm = observation.curve.position_mm[observation.voxels]
    return np.asarray(np.exp(-np.clip(depth_mm / decay_mm, 0, 50)))


def _compute_tail_dose(observation: Observation, model: Floats) -> Floats:
    """Return the dose outside the field, with a floor for leakage; zero inside."""
    outside = np.clip(compute_edge_distance_mm(observation.curve) / 5, 0, 1)
    tail_dose = outside * (np.minimum(model, _MAX_TAIL_DOSE) + _LEAKAGE_DOSE)
    return np.asarray(tail_dose[observation.voxels])


@cache
def load_allowances() -> dict[str, float]:
    """Return the standard deviation of each named error term."""
    allowances: dict[str, float] = json.loads(read_resource("dosedesk.models", ALLOWANCES_FILE))
    return allowances


def add_model_discrepancy(
    terms: ErrorTerms, observation: Observation, model: Floats, resampled: ResampledScan
) -> None:
    """Add the terms of a measured scan. `model` is the curve at all its voxels."""
    terms.variances["sparse_sampling"] = resampled.sparse_curvature**2
    if observation.is_profile:
        _add_profile_terms(terms, observation, model, resampled)
    else:
        _add_depth_dose_terms(terms, observation, model)


def add_voxel_artefacts(terms: ErrorTerms, resampled: ResampledScan) -> None:
    """Add the errors of a curve that was interpolated between voxels of unknown size and phase."""
    jitter_variance = (_VOXEL_JITTER_MM * resampled.setup_gradient[0]) ** 2
    ringing_variance = _compute_ringing_variance(resampled.kernel_error)
    terms.variances["voxel_artefacts"] = jitter_variance + ringing_variance
    terms.covariances["voxel_blur_mm2"] = np.outer(resampled.blur_gradient, resampled.blur_gradient)


def _add_depth_dose_terms(terms: ErrorTerms, observation: Observation, model: Floats) -> None:
    """Electron contamination and the detector's walls; drift; the spectrum and scatter."""
    depth_mm, dose = observation.curve.position_mm[observation.voxels], model[observation.voxels]
    build_up, field_trend = _compute_build_up_shape(observation), _compute_field_trend(observation)
    separation = abs(depth_mm[:, None] - depth_mm) / get_dmax_mm(observation.curve)
    smooth = dose * _compute_gaussian_basis(depth_mm / _DEPTH_LENGTH_MM, _BASIS_SIZE)
    terms.variances["depth_roughness"] = dose**2
    terms.covariances["build_up"] = np.outer(build_up, build_up) * np.exp(-separation)
    terms.covariances["depth_drift"] = _compute_matern_covariance(
        dose, observation, _DEPTH_LENGTH_MM
    )
    terms.shared["shared_build_up"] = np.array([build_up, field_trend * build_up / 2])
    terms.shared["shared_depth"] = smooth
    terms.shared["shared_depth_trend"] = field_trend * smooth


def _add_profile_terms(
    terms: ErrorTerms, observation: Observation, model: Floats, resampled: ResampledScan
) -> None:
    """Steering and the filter's shape; the jaws' faces; leakage and the detector's response."""
    geometry, voxels = observation.curve.geometry, observation.voxels
    position_mm, dose = observation.curve.position_mm[voxels], model[voxels]
    tail, blur = _compute_tail_dose(observation, model), resampled.blur_gradient
    tilt = dose * position_mm / geometry.edge_mm
    terms.variances["field_roughness"] = dose**2
    terms.variances["penumbra_jitter_mm"] = resampled.setup_gradient[0] ** 2
    terms.variances["detector_kernel"] = _compute_ringing_variance(resampled.kernel_error)
    terms.covariances["tilt"] = np.outer(tilt, tilt)
    terms.covariances["blur_mm2"] = np.outer(blur, blur)
    terms.covariances["sparse_blur"] = np.outer(resampled.sampling_error, resampled.sampling_error)
    terms.covariances["field_drift"] = _compute_matern_covariance(
        dose, observation, _FIELD_LENGTH_MM
    )
    terms.covariances["tail"] = _compute_matern_covariance(tail, observation, _TAIL_LENGTH_MM)

    radius = abs(position_mm) / geometry.magnification / _FIELD_LENGTH_MM
    radial = dose * _compute_gaussian_basis(radius, _BASIS_SIZE)
    edge_distance_mm = compute_edge_distance_mm(observation.curve)[voxels]
    edge_coordinate = edge_distance_mm / _PENUMBRA_BASIS_SPACING_MM + _PENUMBRA_BASIS_SIZE // 2
    # Both trends run from about -1 to 1 over a usual set.
    trends = np.array([((geometry.depth_mm or 0.0) - 100) / 150, _compute_field_trend(observation)])
    terms.shared["shared_field"] = radial
    terms.shared["shared_field_trend"] = trends[0] * radial
    terms.shared["shared_blur_mm2"] = blur[None]
    terms.shared["shared_blur_trend_mm2"] = np.outer(trends, blur)
    terms.shared["shared_penumbra"] = _compute_gaussian_basis(edge_coordinate, _PENUMBRA_BASIS_SIZE)
    terms.shared["shared_tail"] = tail[None]
    terms.shared["shared_tail_trend"] = np.outer(trends, tail)
    terms.shared["shared_sampling"] = np.array([resampled.kernel_error, resampled.sampling_error])


def _compute_field_trend(observation: Observation) -> float:
    """Return -1 for a 30 mm field, 0 for 100 mm and about 1 for 300 mm."""
    side_mm = observation.curve.geometry.equivalent_square_mm
    return float(np.log(side_mm / 100) / np.log(10 / 3))


def add_transfer_errors(
    terms: ErrorTerms, observation: Observation, model: Floats, resampled: ResampledScan
) -> None:
    """Add the terms for each transfer that the observation's curve needed."""
    match, voxels = observation.match, observation.voxels
    position_mm, dose = observation.curve.position_mm[voxels], model[voxels]
    if observation.definition_error is not None:
        terms.shared["field_definition"] = observation.definition_error[None, voxels]
    if match.depth_gap_mm:
        terms.covariances["depth_interpolation"] = _compute_depth_covariance(
            observation, model, resampled
        )
    if not match.is_transferred:
        return
    if observation.is_profile:
        kind, length_mm = "profile", _FIELD_LENGTH_MM
        shapes = _compute_profile_shapes(observation, model, resampled.blur_gradient)
        terms.variances["transfer_jitter_mm"] = _compute_ringing_variance(
            resampled.setup_gradient[0]
        )
    else:
        kind, length_mm = "depth", _DEPTH_LENGTH_MM
        smooth = dose * _compute_gaussian_basis(position_mm / _DEPTH_LENGTH_MM, _DEPTH_BASIS_SIZE)
        shapes = np.vstack([smooth, _BUILD_UP_GAIN * _compute_build_up_shape(observation)])
    # The remainder changes sign at each simulated field, so each interval has its own error.
    distances = [
        max(match.field_remainder, 0.0),
        max(-match.field_remainder, 0.0),
        _ELONGATION_GAIN * match.elongation,
        float(observation.curve.geometry.axis == "diagonal"),
    ]
    terms.shared[f"{kind}_field_transfer"] = np.vstack(
        [distance * shapes for distance in distances]
    )
    ssd_distance = match.ssd_change_mm / _REFERENCE_SSD_CHANGE_MM
    terms.shared[f"{kind}_ssd_transfer"] = ssd_distance * shapes
    # The part that differs between two fields of one interval.
    distance = float(np.linalg.norm([*distances, ssd_distance]))
    covariance = _compute_matern_covariance(distance * dose, observation, length_mm)
    if observation.is_profile:
        tail = distance * _TAIL_GAIN * _compute_tail_dose(observation, model)
        covariance += _compute_matern_covariance(tail, observation, length_mm)
    terms.covariances[f"{kind}_transfer"] = covariance


def _compute_profile_shapes(observation: Observation, model: Floats, blur: Floats) -> Floats:
    curve, voxels = observation.curve, observation.voxels
    coordinate = (_LATERAL_BASIS_SIZE - 1) * abs(curve.position_mm[voxels]) / curve.geometry.edge_mm
    # Phantom scatter, which the transfer approximates, grows with depth and field size.
    scatter = (0.5 + (curve.geometry.depth_mm or 0.0) / 200) * np.sqrt(curve.geometry.edge_mm / 75)
    smooth = scatter * model[voxels] * _compute_gaussian_basis(coordinate, _LATERAL_BASIS_SIZE)
    tail = _TAIL_GAIN * _compute_tail_dose(observation, model)
    edge_distance_mm = compute_edge_distance_mm(curve)[voxels]
    shoulder = _compute_gaussian_basis(
        1 - edge_distance_mm / _SHOULDER_SPACING_MM, _SHOULDER_BASIS_SIZE
    )
    return np.vstack([smooth, _SHOULDER_GAIN * shoulder, tail, _BLUR_GAIN_MM2 * blur])


def _compute_depth_covariance(
    observation: Observation, model: Floats, resampled: ResampledScan
) -> Floats:
    """The amplitudes are those that omitting one depth from the built-in library shows."""
    smooth_sd = 0.003 * model[observation.voxels] + 0.08 * _compute_tail_dose(observation, model)
    blur = 1.5 * resampled.blur_gradient
    covariance = _compute_matern_covariance(smooth_sd, observation, 30.0) + np.outer(blur, blur)
    covariance += np.diag(_compute_ringing_variance(0.5 * resampled.setup_gradient[0]))
    return covariance * min(observation.match.depth_gap_mm / _FULL_DEPTH_GAP_MM, 1.0) ** 2
