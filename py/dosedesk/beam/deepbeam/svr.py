"""Support vector regression with a radial kernel (the paper's Equation 5), evaluated in NumPy."""

from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats


@dataclass(frozen=True, eq=False)
class Regressor:
    """One SVR per parameter, all on the same PCA scores.

    Attributes
    ----------
    support
        (runs, scores): the training runs.
    coefficients
        (parameters, runs), in the parameters' units; 0 for a run that is no support vector.
    intercept, gamma, penalty, epsilon
        One per parameter. The last two are scikit-learn's `C` and `epsilon`, for parameters scaled
        to a standard deviation of 1. They are kept for the record.
    """

    support: Floats
    coefficients: Floats
    intercept: Floats
    gamma: Floats
    penalty: Floats
    epsilon: Floats

    def predict_parameters(self, scores: Floats) -> Floats:
        """Return the parameters (cases, parameters), from `scores` (cases, scores)."""
        distance_sq = np.square(scores[:, None] - self.support).sum(axis=-1)
        exponent = -self.gamma[:, None] * distance_sq[:, None]
        kernel = np.exp(exponent)
        return np.asarray((kernel * self.coefficients).sum(axis=-1) + self.intercept)
