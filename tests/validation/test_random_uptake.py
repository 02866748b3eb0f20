"""Survival and tumour control with random uptake, against labellings that are summed directly."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from dosedesk import api
from tests.support import reference_alpha
from tests.support import reference_cells as reference
from tests.support.cell_doses import ROUND, build_electron_kernel, compute_dose


def sample_labellings(rng, shape, labelled_fraction, spread):
    return (rng.random(shape) < labelled_fraction) * rng.lognormal(-(spread**2) / 2, spread, shape)


@pytest.mark.parametrize(("labelled_fraction", "spread"), [(1, 0.8), (0.3, 0), (0.5, 1.5)])
def test_monolayer_linear_quadratic_survival_matches_sampled_neighbours(labelled_fraction, spread):
    request = ROUND | {
        "source": "surface",
        "nuclide": "Lu-177",
        "geometry": "monolayer",
        "cell_spacing_um": 14,
        "well_diameter_mm": 0.15,
    }
    request |= {"exposure": {"activity_bq_per_cell": 3 / labelled_fraction, "exposure_h": 1}}
    uniform = compute_dose(**request)
    distances_um = np.linalg.norm(reference.build_hexagonal_centres(14, 75)[1:], axis=1)
    kernel_gy = np.append(
        uniform["self_dose_gy"],
        uniform["decays_per_cell"] * build_electron_kernel("Lu-177")(distances_um),
    )
    doses_gy = (
        sample_labellings(
            np.random.default_rng(7), (100_000, len(kernel_gy)), labelled_fraction, spread
        )
        @ kernel_gy
    )
    result = compute_dose(
        **request,
        labelled_fraction=labelled_fraction,
        uptake_spread=spread,
        lq_alpha_per_gy=0.2,
        lq_beta_per_gy2=0.05,
    )
    expected = np.exp(-0.2 * doses_gy - 0.05 * result["lea_catcheside_factor"] * doses_gy**2).mean()
    assert result["survival"] == pytest.approx(expected, rel=0.02)
    assert result["dose_gy"] == pytest.approx(labelled_fraction * uniform["dose_gy"])


def test_spheroid_tcp_matches_mean_over_sampled_labellings():
    """Each labelling is summed directly, with kernels from an analogue Monte Carlo of At-211."""
    rng, centres_um, count = (
        np.random.default_rng(8),
        reference_alpha.build_cubic_centres(14, 50),
        400_000,
    )
    squares = np.rint(((centres_um[:, None] - centres_um) ** 2).sum(axis=2) / 14**2).astype(int)
    lethal_events = np.zeros(squares.max() + 1)
    for square in np.unique(squares[squares < 36]):
        offsets_um = 7 * reference_alpha.sample_directions(rng, count) + [
            [14 * square**0.5],
            [0],
            [0],
        ]
        z_gy = reference_alpha.sample_chain_doses(
            rng, "At-211", np.linalg.norm(offsets_um, axis=0), 4, {}
        )
        lethal_events[square] = 50 * -np.expm1(-z_gy / 0.7).mean()
    survival = np.exp(
        -sample_labellings(rng, (20_000, len(centres_um)), 1, 1.5) @ lethal_events[squares]
    )
    tcp = (1 - survival).prod(axis=1)
    request = ROUND | {
        "source": "surface",
        "nuclide": "At-211",
        "z0_gy": 0.7,
        "spheroid_radius_um": 50,
        "uptake_spread": 1.5,
        "exposure": {"decays_per_cell": 50},
    }
    for seed in (1, 2):
        result = api.call("alpha.spheroid", request | {"seed": seed})
        assert result["tcp_se"] < 0.01
        assert result["tcp"] == pytest.approx(tcp.mean(), abs=0.025)
        assert result["tcp_sd"] == pytest.approx(tcp.std(), rel=0.15)
        assert result["survival"] == pytest.approx(survival.mean(), rel=0.15)


def test_spheroid_tcp_counts_labellings_with_an_unhit_patch():
    """At a saturating exposure, TCP is the probability that every cell is in range of a label.

    About one labelling in 25 fails, which a small sample usually misses.
    """
    spacing_um, radius_um, labelled_fraction = 14, 210, 0.115
    request = ROUND | {"source": "nucleus", "energy_mev": 5.2, "z0_gy": 0.7}
    request |= {"spheroid_radius_um": radius_um, "labelled_fraction": labelled_fraction}
    request |= {"exposure": {"decays_per_cell": 1e8}}
    # The alpha's range in ASTAR is 39.9 µm, and two nuclei add 8: between the lattice's shells at
    # √11 and √12 spacings.
    centres_um = reference_alpha.build_cubic_centres(spacing_um, radius_um)
    tree = KDTree(centres_um)
    is_in_range = tree.sparse_distance_matrix(tree, 47.9, output_type="coo_matrix").tocsr()
    is_in_range.data[:] = 1
    is_labelled = np.random.default_rng(9).random((len(centres_um), 1000)) < labelled_fraction
    expected = (is_in_range @ is_labelled).all(axis=0).mean()
    assert 0.9 < expected < 0.98
    for seed in (1, 4, 5):  # The first labellings of the last two are all controlled.
        result = api.call("alpha.spheroid", request | {"seed": seed})
        error = np.hypot(result["tcp_se"], np.sqrt(expected * (1 - expected) / 1000))
        assert result["tcp"] == pytest.approx(expected, abs=3 * error)


@pytest.mark.parametrize(
    ("geometry", "spacing_um", "spread"),
    [("colony", 14, 2.5), ("positions", 14, 2.5), ("positions", 100, 1.2)],
)
def test_layer_survival_counts_the_variation_of_distant_cells(geometry, spacing_um, spread):
    """Taking distant cells at their mean activity would underestimate these by 20% to 50%."""
    radius_um = 14.3 * spacing_um
    centres_um = reference.build_hexagonal_centres(spacing_um, radius_um)
    request = ROUND | {"source": "surface", "nuclide": "Y-90", "geometry": geometry}
    if geometry == "colony":
        request |= {"cell_spacing_um": spacing_um, "colony_radius_um": radius_um}
    else:
        request["positions"] = reference.format_positions(centres_um[:, :2])
    uniform = compute_dose(**request, exposure={"decays_per_cell": 1})
    kernel_gy = build_electron_kernel("Y-90")(cdist(centres_um, centres_um))
    np.fill_diagonal(kernel_gy, uniform["self_dose_gy"])
    decays = 8 / uniform["cross_dose_gy"]
    activities = sample_labellings(np.random.default_rng(9), (4000, len(centres_um)), 1, spread)
    expected = np.exp(-decays * activities @ kernel_gy).mean()
    result = compute_dose(
        **request, exposure={"decays_per_cell": decays}, uptake_spread=spread, lq_alpha_per_gy=1
    )
    assert result["survival"] == pytest.approx(expected, abs=4 * result["survival_se"])
    assert result["survival_se"] < 0.05 * expected
