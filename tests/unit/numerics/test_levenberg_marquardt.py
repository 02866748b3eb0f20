import numpy as np
import pytest
from scipy.optimize import least_squares

from dosedesk.numerics.levenberg_marquardt import minimise_squares

TIMES = np.linspace(0, 3, 12)


def test_minimise_squares_matches_scipy_inside_and_on_the_bounds():
    truths = np.random.default_rng(0).uniform(-0.2, 1.4, (20, 1, 2))

    def compute_model(points):
        return (1 + points[..., :1]) * np.exp(-points[..., 1:] * TIMES)

    data = compute_model(truths)
    start, dampings = np.full((20, 2), 0.5), 10.0 ** np.arange(-6, 4)
    points, costs = minimise_squares(
        lambda p: compute_model(p) - data, start, (0, 1), dampings, 1e-12
    )
    for point, cost, [target] in zip(points, costs, data, strict=True):
        expected = least_squares(
            lambda p, y=target: compute_model(p) - y, [0.5, 0.5], bounds=(0, 1)
        )
        assert point == pytest.approx(expected.x, abs=1e-3)
        assert cost == pytest.approx(2 * expected.cost, abs=1e-6)


def test_minimise_squares_returns_active_bounds_exactly():
    random = np.random.default_rng(0)
    design, truths = random.normal(size=(200, 4, 9)), random.uniform(-1, 1, (200, 1, 4))
    start, dampings = np.full((200, 4), 0.5), 10.0 ** np.arange(-8, 5, 3)
    points, _ = minimise_squares(lambda p: (p - truths) @ design, start, (0, 1), dampings, 1e-9)
    assert (points == 0).any()
    assert not ((points > 0) & (points < 1e-12)).any()
