import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import minimize

from dosedesk.beam.deepbeam.file_format import load_built_in_model
from dosedesk.beam.deepbeam.grid_refinement import ScoreGrid


def create_random_grid(random, dimensions):
    levels = tuple(np.cumsum(random.uniform(0.5, 2, 3)) for _ in range(dimensions))
    return ScoreGrid(levels, random.normal(size=(*[3] * dimensions, 9)))


def get_bounds(grid):
    return np.array([level[[0, -1]] for level in grid.levels])


@given(st.integers(0, 2**32 - 1), st.integers(1, 6))
def test_score_grid_interpolation_matches_scipy(seed, dimensions):
    random = np.random.default_rng(seed)
    grid = create_random_grid(random, dimensions)
    point = random.uniform(*get_bounds(grid).T)
    expected = RegularGridInterpolator(grid.levels, grid.scores)(point[None])[0]
    np.testing.assert_allclose(grid.interpolate_scores(point), expected, atol=1e-12)


def test_score_grid_clips_to_its_edge():
    grid = create_random_grid(np.random.default_rng(0), 2)
    np.testing.assert_allclose(grid.interpolate_scores(np.array([-9.0, 99.0])), grid.scores[0, -1])


@given(st.integers(0, 2**32 - 1))
def test_refinement_recovers_the_parameters_of_exact_scores(seed):
    grid = load_built_in_model(3).grid
    point = np.random.default_rng(seed).uniform(*get_bounds(grid).T)
    scores = grid.interpolate_scores(point)
    np.testing.assert_allclose(
        grid.find_nearest_parameters(scores, np.ones_like(scores)), point, atol=1e-4
    )


@pytest.mark.parametrize("setup", [1, 2, 3])
@pytest.mark.parametrize("noise", [0.3, 3, 30])
def test_refinement_cost_is_no_higher_than_slsqp(setup, noise):
    model, random = load_built_in_model(setup), np.random.default_rng(setup)
    interpolate = RegularGridInterpolator(model.grid.levels, model.grid.scores)
    bounds = get_bounds(model.grid)

    def compute_cost(point, scores, weights):
        return weights @ (interpolate(np.clip(point, *bounds.T))[0] - scores) ** 2

    for _ in range(6):
        scores = interpolate(random.uniform(*bounds.T))[0]
        scores += random.normal(0, noise, scores.size)
        weights = np.repeat(random.uniform(0.1, 3, len(model.profiles)), 3)
        start = np.clip(
            model.regressor.predict_parameters(scores[None])[0, model.determined], *bounds.T
        )
        expected = minimize(
            compute_cost, start, (scores, weights), "SLSQP", bounds=bounds, tol=1e-9
        )
        actual = compute_cost(model.grid.find_nearest_parameters(scores, weights), scores, weights)
        assert actual <= expected.fun * (1 + 1e-7)


def test_refinement_handles_more_than_max_cells():
    random = np.random.default_rng(1)
    levels = (np.linspace(0, 1, 4),) * 6
    nodes = np.stack(np.meshgrid(*levels, indexing="ij"), axis=-1)
    grid = ScoreGrid(levels, np.sin(nodes @ random.normal(0, 0.5, (6, 18))))
    point = random.uniform(size=6)
    np.testing.assert_allclose(
        grid.find_nearest_parameters(grid.interpolate_scores(point), np.ones(18)), point, atol=1e-4
    )
