"""Grouped cells against sums over every cell, and the averages of sampled labellings."""

import numpy as np
import pytest

from dosedesk import api
from dosedesk.dosimetry.geometry.lattice import LatticeCells
from dosedesk.dosimetry.response.population import ElectronResponse, SampledPopulation

RESPONSE = ElectronResponse(0.3, 0.02)


@pytest.mark.parametrize("labelled_fraction", [1, 0.999, 0.6])
def test_sampled_population_matches_the_sum_over_cells(labelled_fraction):
    rng, shape, scales = np.random.default_rng(0), (6, 3000), np.array([0.1, 1, 10, 1e9])
    activities = rng.lognormal(0, 0.5, shape) * (rng.random(shape) < labelled_fraction)
    lethal_events, doses_gy = 2 * activities, activities * rng.uniform(0.9, 1.1, shape)
    batches = [
        SampledPopulation.from_cells(lethal_events[rows], doses_gy[rows], 0.4, 0.002)
        for rows in (slice(3), slice(3, 6))
    ]
    population = SampledPopulation.concatenate_batches(batches)
    survival = np.exp([-RESPONSE.compute_exponents(lethal_events, doses_gy, s) for s in scales])
    actual = np.exp(population.compute_log_survival(scales, RESPONSE))
    assert actual == pytest.approx(survival.mean(axis=(1, 2)), rel=1e-3)
    actual = population.compute_labelling_survival(1, RESPONSE)
    assert actual == pytest.approx(survival[1].mean(axis=1), rel=1e-4)
    actual = population.compute_tcp(scales, RESPONSE)
    assert actual == pytest.approx((1 - survival).prod(axis=2), abs=1e-4)


@pytest.mark.parametrize("labelled_fraction", [0.3, 0.6])
def test_spheroid_survival_equals_the_unlabelled_fraction_without_cross_dose(labelled_fraction):
    request = {
        "nuclide": "H-3",
        "source": "nucleus",
        "nucleus_radius_um": 4,
        "cell_radius_um": 9,
        "geometry": "spheroid",
        "spheroid_radius_um": 200,
        "labelled_fraction": labelled_fraction,
        "lq_alpha_per_gy": 1,
        "exposure": {"decays_per_cell": 2e4},
    }
    actual = api.call("cell.compute_dose", request)["survival"]
    assert actual == pytest.approx(1 - labelled_fraction, abs=2e-4)


@pytest.mark.parametrize(("axis_weights", "modulus"), [((1, 1, 1), 1), ((1, 1, 1), 2), ((1, 3), 4)])
def test_lattice_averages_cells_with_equal_sorted_coordinates(axis_weights, modulus, monkeypatch):
    monkeypatch.setattr(LatticeCells, "__abstractmethods__", frozenset())
    lattice = LatticeCells(7.5, 1.0, axis_weights, modulus)
    keys = abs(lattice.get_centres_um())
    if len(set(axis_weights)) == 1:
        keys.sort(axis=1)
    is_equivalent = (keys[:, None] == keys).all(axis=2)
    values = np.random.default_rng(1).random((2, lattice.cell_count))
    expected = values @ is_equivalent / is_equivalent.sum(axis=0)
    assert lattice.average_equivalent_cells(values) == pytest.approx(expected)
