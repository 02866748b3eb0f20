"""Errors in a set of runs that inflate the library's noise, and so escape cross-validation."""

from collections.abc import Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.forward_model.resampling import CurveStack
from dosedesk.numerics.polynomial_basis import build_linear_terms, compute_residuals, evaluate_terms

# The likelihood ratio that a swap needs, per pair of runs. It bounds the false alarms at 1 in this.
_MIN_LIKELIHOOD_RATIO = 100.0
_MIN_SHIFT_MM, _MAX_SHIFT_MM, _SHIFT_STEP_MM = 1.5, 100.0, 0.5
# A shift must leave at most this fraction of the squared residual that other parameters leave.
_MAX_SHIFTED_RESIDUAL = 0.25


def find_swapped_runs(points: Floats, stacks: Sequence[CurveStack]) -> tuple[int, int] | None:
    """Return the two runs whose exchange explains the curves far better, if there are any.

    The test is the likelihood ratio of a linear model of the doses' leading principal
    components, each with unknown variance. `points` is (runs, parameters).
    """
    run_count, parameter_count = points.shape
    dose = np.hstack([stack.dose for stack in stacks])
    dose -= dose.mean(axis=0)
    scores = np.linalg.eigh(dose @ dose.T)[1][:, -parameter_count:]
    design = evaluate_terms(points, build_linear_terms(parameter_count))
    projector, leverage = compute_residuals(design, np.eye(run_count))
    diagonal = np.maximum(1 - leverage, 1e-9)
    curvature = diagonal[:, None] + diagonal - 2 * projector
    swap_gain, deletion_gain = np.zeros((run_count, run_count)), np.zeros(run_count)
    for score in scores.T:
        residual = projector @ score
        total = residual @ residual + 1e-9
        exchange = score - score[:, None]
        change = 2 * exchange * (residual[:, None] - residual) + exchange**2 * curvature
        swap_gain -= np.log(np.maximum(1 + change / total, 1e-9))
        deletion_gain -= np.log(np.maximum(1 - residual**2 / diagonal / total, 1e-9))
    first, second = divmod(int(swap_gain.argmax()), run_count)
    gain, pair_count = swap_gain[first, second], run_count * (run_count - 1) / 2
    log_likelihood_ratio = gain * (run_count - design.shape[1]) / 2
    is_significant = log_likelihood_ratio > np.log(_MIN_LIKELIHOOD_RATIO * pair_count)
    # One wrong run also gains from an exchange, but less than from its deletion.
    return (first, second) if is_significant and gain > deletion_gain.max() else None


def find_displaced_surface(points: Floats, stack: CurveStack) -> tuple[int, float] | None:
    """Return the run whose depth dose is the others' at a shift, and that shift in mm.

    A layer of air above the water does this. The shift must explain the run much better than
    any values of the parameters do without it.
    """
    design = evaluate_terms(points, build_linear_terms(points.shape[1]))
    residuals, leverage = compute_residuals(design, stack.dose)
    run = int(((residuals**2).sum(axis=1) / np.maximum(1 - leverage, 1e-9)).argmax())
    is_other = np.arange(len(points)) != run
    coefficients = np.linalg.lstsq(design[is_other], stack.dose[is_other])[0]
    actual, depth_mm = stack.dose[run], stack.position_mm
    limit_mm = min(_MAX_SHIFT_MM, float(np.ptp(depth_mm)) / 2)
    shifts_mm = _SHIFT_STEP_MM * np.arange(-limit_mm // _SHIFT_STEP_MM, limit_mm // _SHIFT_STEP_MM)
    source_mm = depth_mm - np.append(shifts_mm, 0.0)[:, None]
    is_covered = (depth_mm[0] <= source_mm) & (source_mm <= depth_mm[-1])
    shifted = np.stack([np.interp(source_mm, depth_mm, term) for term in coefficients], axis=-1)
    errors = _compute_relative_errors(shifted * is_covered[..., None], actual * is_covered)
    errors[is_covered.sum(axis=1) <= len(coefficients) + 2] = np.inf
    best, unshifted_error = errors[:-1].argmin(), errors[-1]
    is_explained = errors[best] < _MAX_SHIFTED_RESIDUAL * unshifted_error
    shift_mm = float(shifts_mm[best])
    return (run, shift_mm) if is_explained and abs(shift_mm) >= _MIN_SHIFT_MM else None


def _compute_relative_errors(designs: Floats, doses: Floats) -> Floats:
    """Return the fraction of the power of each of `doses` (n, voxels) that its design leaves."""
    orthonormal = np.linalg.qr(designs)[0]
    residuals = doses - np.matvec(orthonormal, np.vecmat(doses, orthonormal))
    power, residual_power = np.vecdot(doses, doses), np.vecdot(residuals, residuals)
    return np.asarray(np.where(power > 0, residual_power / np.maximum(power, 1e-300), np.inf))
