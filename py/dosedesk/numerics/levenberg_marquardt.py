"""Bounded least squares in a few variables, for a batch of problems at once."""

from collections.abc import Callable

import numpy as np

from dosedesk.arrays import Floats

_MAX_ITERATIONS = 40
_FINITE_DIFFERENCE_STEP = 1e-5


def minimise_squares(
    compute_residuals: Callable[[Floats], Floats],
    start: Floats,
    bounds: tuple[Floats | float, Floats | float],
    dampings: Floats,
    tolerance: float,
) -> tuple[Floats, Floats]:
    """Minimise each problem's sum of squared residuals by Levenberg-Marquardt.

    Each iteration evaluates the step of every damping in one call, and takes the best.

    Parameters
    ----------
    compute_residuals
        Maps points (problems, n, variables) to residuals (problems, n, residuals).
    start
        (problems, variables).
    bounds
        The lowest and the highest value of each variable, which may be equal.
    dampings
        The positive values to add to the diagonal of the normal matrix.
    tolerance
        The search ends when no problem's cost falls by more than this.

    Returns
    -------
    The minimisers (problems, variables) and their costs (problems,).
    """
    low, high = bounds
    points = np.clip(start, low, high)
    problem_count, variable_count = points.shape
    problems = np.arange(problem_count)
    offsets = _FINITE_DIFFERENCE_STEP * np.eye(variable_count + 1, variable_count, -1)
    for _ in range(_MAX_ITERATIONS):
        samples = compute_residuals(points[:, None] + offsets)
        residuals = samples[:, :1]
        jacobian = (samples[:, 1:] - residuals) / _FINITE_DIFFERENCE_STEP
        gradient = (jacobian * residuals).sum(axis=2)
        is_free = ~np.where(gradient > 0, points <= low, points >= high)
        jacobian *= is_free[..., None]
        eigenvalues, eigenvectors = np.linalg.eigh(jacobian @ jacobian.mT)
        projected_gradient = (gradient * is_free)[:, None] @ eigenvectors
        steps = projected_gradient / (abs(eigenvalues[:, None]) + dampings[:, None])
        # Rounding must not move a variable off its bound: callers test for equality with it.
        steps = steps @ eigenvectors.mT * is_free[:, None]
        trials = (points[:, None] - steps).clip(low, high)
        trial_costs = np.square(compute_residuals(trials)).sum(axis=2)
        costs = np.square(residuals[:, 0]).sum(axis=1)
        decreases = np.maximum(costs - trial_costs.min(axis=1), 0)
        best_trials = trials[problems, trial_costs.argmin(axis=1)]
        points = np.where(decreases[:, None] > 0, best_trials, points)
        if decreases.max() < tolerance:
            break
    return points, costs - decreases
