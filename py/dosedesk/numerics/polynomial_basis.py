"""An orthonormal polynomial basis on the unit cube, and the selection of its terms."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dosedesk.arrays import Booleans, Floats, Integers
from dosedesk.operation import Progress, ProgressGenerator

MAX_DEGREE = 4
MAX_TERMS = 40
# Row n holds the power coefficients of the Legendre polynomial n, with unit mean square on [−1, 1].
_LEGENDRE = np.sqrt([[1], [3], [5], [7], [9]]) * np.array(
    [
        [1, 0, 0, 0, 0],
        [0, 1, 0, 0, 0],
        [-1 / 2, 0, 3 / 2, 0, 0],
        [0, -3 / 2, 0, 5 / 2, 0],
        [3 / 8, 0, -30 / 8, 0, 35 / 8],
    ]
)
_MAX_TERMS_PER_POINT = 0.6
# The prediction variance, averaged over the cube, in units of one observation's variance.
_MAX_MEAN_LEVERAGE = 1.5
_VARIANCE_FLOOR = 1e-10
# A term may matter in a few outputs only, so it is also scored on those with the largest error.
_WORST_FRACTION, _WORST_MARGIN = 0.05, 0.06
_KNEES = (0.15, 0.3, 0.6)
_MIN_KNEE_GAIN = 0.003
_STAGE = "Selecting the model's terms"


@dataclass(frozen=True, eq=False)
class PolynomialBasis:
    """`terms` is (terms, variables): the degree of each variable in each term.

    A width acts quadratically near zero and linearly when it is large, which a polynomial
    approximates poorly. A variable u with a knee k > 0 therefore enters as √(u² + k²).
    """

    terms: Integers
    knees: Floats

    def __call__(self, points: Floats) -> Floats:
        """Return the design matrix (points, terms) for `points` (points, variables).

        Outside the unit cube, each polynomial is extrapolated linearly.
        """
        x = 2 * np.ascontiguousarray(points.T, dtype=float)
        for axis, knee in enumerate(self.knees.tolist()):
            if knee:
                warped = np.sqrt(points[:, axis] ** 2 + knee**2) - knee
                x[axis] = warped * (2 / (math.hypot(1, knee) - knee))
        polynomials = _evaluate_polynomials(x.ravel() - 1).reshape((MAX_DEGREE + 1) * len(x), -1)
        first_rows, further_factors = self._factors
        product = polynomials[first_rows]
        for term, row in further_factors:
            product[term] *= polynomials[row]
        return product.T

    @cached_property
    def _factors(self) -> tuple[Integers, list[tuple[int, int]]]:
        """Each term's first factor, and (term, factor) for the rest, as rows of the polynomials."""
        first_rows, further_factors = np.zeros(len(self.terms), np.int64), []
        for term, axis in np.argwhere(self.terms).tolist():
            row = int(self.terms[term, axis]) * self.knees.size + axis
            if first_rows[term]:
                further_factors.append((term, row))
            else:
                first_rows[term] = row
        return first_rows, further_factors


def evaluate_terms(points: Floats, terms: Integers) -> Floats:
    """Return the design matrix (points, terms) of a basis without knees."""
    return PolynomialBasis(terms, np.zeros(points.shape[1]))(points)


def _evaluate_polynomials(x: Floats) -> Floats:
    """Return the Legendre polynomials (degrees, values), continued linearly beyond [−1, 1]."""
    powers = np.empty((MAX_DEGREE + 1, x.size))
    powers[0], powers[1] = 1.0, x
    if is_outside := x.size and abs(x).max() > 1:
        powers[1] = x.clip(-1, 1)
    for degree in range(2, MAX_DEGREE + 1):
        np.multiply(powers[degree - 1], powers[1], out=powers[degree])
    if is_outside:
        powers[1:] += np.arange(1, MAX_DEGREE + 1)[:, None] * powers[:-1] * (x - powers[1])
    return np.asarray(_LEGENDRE @ powers)


def build_linear_terms(variable_count: int) -> Integers:
    """Return the constant term, then each variable to the first degree."""
    return np.eye(variable_count + 1, variable_count, -1, dtype=np.int64)


def select_basis(
    points: Floats, outputs: Floats, allows_knee: Booleans
) -> ProgressGenerator[PolynomialBasis]:
    """Select the terms and knees with the least leave-one-out error.

    Parameters
    ----------
    points
        (points, variables), in the unit cube.
    outputs
        (points, outputs), which share one basis.
    allows_knee
        For each variable, whether it may have a knee.
    """
    terms = yield from _select_terms(points, outputs)
    best = PolynomialBasis(terms, np.zeros(allows_knee.size))
    for axis in np.flatnonzero(allows_knee):
        yield Progress(1.0, _STAGE)
        unit_vector = np.arange(allows_knee.size) == axis
        trials = [replace(best, knees=best.knees + knee * unit_vector) for knee in (0, *_KNEES)]
        scores = [
            _score_design(trial(points), outputs) + _MIN_KNEE_GAIN * (trial.knees[axis] > 0)
            for trial in trials
        ]
        best = trials[scores.index(min(scores))]
    return best


def compute_residuals(design: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    """Return the least-squares residuals (points, outputs) and each point's leverage."""
    orthonormal = np.linalg.qr(design)[0]
    return outputs - orthonormal @ (orthonormal.T @ outputs), (orthonormal**2).sum(axis=1)


def _score_design(design: Floats, outputs: Floats) -> float:
    error = _compute_leave_one_out_error(*compute_residuals(design, outputs))
    return float(np.log(error).mean())


def _select_terms(points: Floats, outputs: Floats) -> ProgressGenerator[Integers]:
    """Forward selection from a linear model, until no term lowers the leave-one-out error."""
    terms = build_linear_terms(points.shape[1])
    max_degrees = [min(np.unique(column.round(6)).size - 1, MAX_DEGREE) for column in points.T]
    design = evaluate_terms(points, terms)
    orthonormal = np.linalg.qr(design)[0]
    residuals, leverage = compute_residuals(design, outputs)
    max_terms = min(MAX_TERMS, int(_MAX_TERMS_PER_POINT * len(points)))
    while len(terms) < max_terms:
        error = _compute_leave_one_out_error(residuals, leverage)
        is_worst = error >= np.sort(error)[int((1 - _WORST_FRACTION) * error.size)]
        best, best_gain = None, 0.0
        for term in _list_candidate_terms(terms, max_degrees):
            yield Progress(len(terms) / max_terms, _STAGE)
            column = evaluate_terms(points, term[None])[:, 0]
            if _compute_mean_leverage(np.column_stack([design, column])) > _MAX_MEAN_LEVERAGE:
                continue
            column -= orthonormal @ (column @ orthonormal)
            column /= np.linalg.norm(column)
            trial = residuals - np.outer(column, column @ residuals), leverage + column**2
            gains = np.log(error / _compute_leave_one_out_error(*trial))
            if (gain := max(gains.mean(), gains[is_worst].mean() - _WORST_MARGIN)) > best_gain:
                best, best_gain = (term, column, trial), gain
        if best is None:
            break
        term, column, (residuals, leverage) = best
        terms, orthonormal = np.vstack([terms, term]), np.column_stack([orthonormal, column])
        design = evaluate_terms(points, terms)
    return terms


def _list_candidate_terms(terms: Integers, max_degrees: list[int]) -> Integers:
    """Return the new terms that exceed one of `terms` by one degree in one variable."""
    width = len(max_degrees)
    raised = (terms[:, None] + np.eye(width, dtype=np.int64)).reshape(-1, width)
    allowed = raised[(raised <= max_degrees).all(axis=1)]
    candidates = set(map(tuple, allowed.tolist())) - set(map(tuple, terms.tolist()))
    return np.array(sorted(candidates), dtype=np.int64).reshape(-1, width)


def _compute_mean_leverage(design: Floats) -> float:
    """The terms are orthonormal on the cube, so this is the trace of the inverse normal matrix."""
    eigenvalues = np.linalg.eigvalsh(design.T @ design)
    return float((1 / np.maximum(eigenvalues, 1e-12)).sum())


def _compute_leave_one_out_error(residuals: Floats, leverage: Floats) -> Floats:
    weights = 1 / np.maximum(1 - leverage, 1e-3) ** 2
    return np.asarray(weights @ residuals**2 / len(weights) + _VARIANCE_FLOOR)
