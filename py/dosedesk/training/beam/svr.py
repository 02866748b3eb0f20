"""Fits the paper's PCA and SVR with scikit-learn, and tabulates the scores for its refinement."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.interpolate import RBFInterpolator
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.svm import SVR

from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam.file_format import MAX_GRID_NODES
from dosedesk.beam.deepbeam.grid_refinement import ScoreGrid
from dosedesk.beam.deepbeam.model import ModelParameter
from dosedesk.beam.deepbeam.pca import COMPONENT_COUNT, PrincipalComponents
from dosedesk.beam.deepbeam.svr import Regressor
from dosedesk.operation import Progress, ProgressGenerator

FOLDS = 5
# The paper searches C and epsilon in each parameter's own unit. These are for parameters scaled
# to a standard deviation of 1, and gamma is in units of 1 / the scores' total variance.
PENALTIES = (3.0, 30.0, 300.0)
EPSILONS = (0.03, 0.1, 0.3)
GAMMAS = (0.01, 0.05, 0.25)
_MAX_LEVELS = 9


def fit_components(curves: Floats) -> PrincipalComponents:
    """Return the PCA of one profile's (runs, samples)."""
    pca = PCA(COMPONENT_COUNT, svd_solver="covariance_eigh").fit(curves)
    return PrincipalComponents(pca.mean_, pca.components_, pca.explained_variance_ratio_)


def fit_regressor(
    scores: Floats, values: Floats, seed: int
) -> ProgressGenerator[tuple[Regressor, Floats]]:
    """Return the best SVR for each column of `values`, and its cross-validated predictions."""
    folds = KFold(FOLDS, shuffle=True, random_state=seed)
    gammas = np.array(GAMMAS) / scores.var(axis=0).sum()
    search_grid = {"C": PENALTIES, "epsilon": EPSILONS, "gamma": gammas}
    mean, scale = values.mean(axis=0), values.std(axis=0)
    estimators: list[Any] = []
    predicted, coefficients = np.empty_like(values), np.zeros_like(values)
    for column, target in enumerate(((values - mean) / scale).T):
        yield Progress(column / mean.size, "Choosing the SVR")
        search = GridSearchCV(SVR(), search_grid, scoring="neg_mean_squared_error", cv=folds)
        estimators.append(best := search.fit(scores, target).best_estimator_)
        predicted[:, column] = cross_val_predict(best, scores, target, cv=folds)
        coefficients[best.support_, column] = best.dual_coef_[0]
    regressor = Regressor(
        support=scores,
        coefficients=(coefficients * scale).T,
        intercept=np.array([estimator.intercept_[0] for estimator in estimators]) * scale + mean,
        gamma=np.array([estimator.gamma for estimator in estimators]),
        penalty=np.array([estimator.C for estimator in estimators]),
        epsilon=np.array([estimator.epsilon for estimator in estimators]),
    )
    return regressor, predicted * scale + mean


def fit_grid(scores: Floats, values: Floats, parameters: Sequence[ModelParameter]) -> ScoreGrid:
    """Return the scores on a grid of the determined parameters, with the others at their middles.

    A spline passes through every run. Runs on a grid therefore keep their own scores.
    """
    is_determined = [parameter.determined for parameter in parameters]
    max_count = min(_MAX_LEVELS, int(MAX_GRID_NODES ** (1 / sum(is_determined))))
    axes = [
        _select_levels(column, max_count) if parameter.determined else np.array([parameter.middle])
        for parameter, column in zip(parameters, values.T, strict=True)
    ]
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    span = np.ptp(values, axis=0)
    table = RBFInterpolator(values / span, scores)(nodes / span)
    levels = tuple(axis for axis, is_free in zip(axes, is_determined, strict=True) if is_free)
    return ScoreGrid(levels, table.reshape(*(level.size for level in levels), -1))


def _select_levels(values: Floats, max_count: int) -> Floats:
    distinct = np.unique(values)
    return (
        distinct
        if distinct.size <= max_count
        else np.linspace(distinct[0], distinct[-1], max_count)
    )
