import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import convolve
from scipy.spatial.distance import cdist, pdist

from dosedesk.dosimetry.solvers.cross_dose.cell_list import CellList
from dosedesk.dosimetry.solvers.cross_dose.close_pairs import find_close_pair
from dosedesk.dosimetry.solvers.cross_dose.convolution import GridConvolution, SymmetricConvolution
from dosedesk.operation import run_to_completion

SEEDS, DIMENSIONS = st.integers(0, 2**31), st.sampled_from([2, 3])


def mirror_orthant(orthant):
    return orthant[np.ix_(*(abs(np.arange(1 - size, size)) for size in orthant.shape))]


def sample_grid_and_kernel(rng, dimensions):
    shape = rng.integers(1, 6, dimensions)
    return rng.random(shape), rng.random(rng.integers(1, 2 * shape))


@given(SEEDS, DIMENSIONS)
def test_symmetric_convolution_matches_the_direct_sum(seed, dimensions):
    orthant, kernel = sample_grid_and_kernel(np.random.default_rng(seed), dimensions)
    result = run_to_completion(SymmetricConvolution(orthant).convolve_kernel(kernel))
    expected = convolve(mirror_orthant(orthant), mirror_orthant(kernel), "same", "direct")
    assert mirror_orthant(result) == pytest.approx(expected)


@given(SEEDS, DIMENSIONS)
def test_grid_convolution_matches_the_direct_sum(seed, dimensions):
    rng = np.random.default_rng(seed)
    orthant, kernel = sample_grid_and_kernel(rng, dimensions)
    is_occupied = mirror_orthant(orthant >= np.median(orthant))
    grids = rng.random((2, *is_occupied.shape)) * is_occupied
    (result,) = run_to_completion(
        GridConvolution(is_occupied, [kernel]).convolve_values(grids[:, is_occupied])
    )
    expected = [
        convolve(grid, mirror_orthant(kernel), "same", "direct")[is_occupied] for grid in grids
    ]
    assert result == pytest.approx(np.array(expected))


@given(SEEDS, DIMENSIONS, st.integers(1, 300), st.floats(1, 200))
def test_cell_list_matches_the_direct_sum(seed, dimensions, count, radius_um):
    rng = np.random.default_rng(seed)
    points_um = rng.normal(0, rng.uniform(0.1, 50, dimensions), (count, dimensions))
    weights = rng.random((2, count))
    table = 1 - (np.arange(4096)[None] + 0.5) / 4096
    (result,) = run_to_completion(CellList(points_um, radius_um).sum_pairs(table, weights))
    expected = weights @ np.maximum(1 - cdist(points_um, points_um) / radius_um, 0)
    assert result == pytest.approx(expected, abs=1e-3, rel=2e-4)


@given(SEEDS, DIMENSIONS, st.integers(2, 200), st.sampled_from([0.999, 1.001, 30]))
def test_close_pair_is_found_exactly_when_one_exists(seed, dimensions, count, factor):
    points_um = np.random.default_rng(seed).uniform(-50, 50, (count, dimensions))
    distance_um = factor * pdist(points_um).min()
    pair = run_to_completion(find_close_pair(points_um, distance_um))
    assert (pair is not None) == (factor > 1)
    assert pair is None or 0 < pdist(points_um[list(pair)])[0] < distance_um


def test_close_pair_is_found_among_many_duplicates():
    assert run_to_completion(find_close_pair(np.zeros((200_000, 3)), 1.0)) is not None


def test_grid_convolution_is_independent_of_memory_limits(monkeypatch):
    rng = np.random.default_rng(0)
    is_occupied = rng.random((7, 6, 5)) < 0.7
    values = rng.random((2, is_occupied.sum()))
    grid_convolution = GridConvolution(is_occupied, list(rng.random((3, 4, 4, 4))))
    expected = run_to_completion(grid_convolution.convolve_values(values))
    for name in ("_VALUES_PER_SLAB", "_MAX_SPECTRUM_VALUES"):
        monkeypatch.setattr(f"{GridConvolution.__module__}.{name}", 1)
    assert run_to_completion(grid_convolution.convolve_values(values)) == pytest.approx(expected)
