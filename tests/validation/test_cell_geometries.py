"""Every geometry against an analogue Monte Carlo, direct sums over pairs, and closed forms."""

import io

import numpy as np
import pytest

from tests.support import reference_alpha
from tests.support import reference_cells as reference
from tests.support.cell_doses import ROUND, build_electron_kernel, compute_dose

FLAT = {"nucleus_axes_um": (7, 7, 2), "cell_axes_um": (12, 12, 3)}
ONE_DECAY = {"exposure": {"decays_per_cell": 1}}
# 1 kBq/mL of constant activity for this time is one decay per µm³.
ONE_DECAY_PER_UM3 = {"exposure": {"medium_kbq_per_ml": 1e9 / 3600, "incubation_h": 1}}
ENERGY_MEV, RANGE_UM, Z0_GY = 4.5, 32.0, 0.5


def read_cell_table(result):
    return np.genfromtxt(io.StringIO(result["cell_table_csv"]), delimiter=",", names=True)


def get_axes_um(cell):
    return [
        cell.get(f"{name}_axes_um") or (cell[f"{name}_radius_um"],) * 3
        for name in ("nucleus", "cell")
    ]


def build_expected_mean(samples, factor=1.0):
    """Return the mean of `samples` times `factor`, with a tolerance of four standard errors."""
    error = factor * samples.std() / len(samples) ** 0.5
    assert error < 0.01 * factor * samples.mean()
    return pytest.approx(factor * samples.mean(), abs=4 * error)


@pytest.mark.parametrize("source", ["nucleus", "cytoplasm", "surface"])
@pytest.mark.parametrize(("cell", "spacing_um"), [(ROUND, 14), (FLAT, 24)], ids=["round", "flat"])
def test_monolayer_matches_analogue_monte_carlo(source, cell, spacing_um):
    """By symmetry, what one decay gives all other cells equals what one cell gets from them."""
    rng, axes_um = np.random.default_rng(1), get_axes_um(cell)
    points_um = reference.sample_source_points(rng, 1_200_000, source, *axes_um)
    centres_um = reference.build_hexagonal_centres(spacing_um, RANGE_UM + 19)
    doses_gy = reference.trace_alphas(rng, points_um, ENERGY_MEV, centres_um, axes_um[0])
    self_gy = next(doses_gy)
    cross_gy, kills = 0.0, -np.expm1(-self_gy / Z0_GY)
    for z_gy in doses_gy:
        cross_gy += z_gy
        kills[z_gy > 0] -= np.expm1(-z_gy[z_gy > 0] / Z0_GY)
    result = compute_dose(
        **cell | ONE_DECAY,
        source=source,
        energy_mev=ENERGY_MEV,
        z0_gy=Z0_GY,
        geometry="monolayer",
        cell_spacing_um=spacing_um,
    )
    assert result["self_dose_gy"] == build_expected_mean(self_gy)
    assert result["cross_dose_gy"] == build_expected_mean(cross_gy)
    assert -np.log(result["survival"]) == build_expected_mean(kills)


@pytest.mark.parametrize(
    ("cell", "spacing_um", "depth_um"),
    [(ROUND, 15, 2600), (ROUND, 20, 16), (FLAT, 25, 2600), (FLAT, 25, 10)],
)
def test_monolayer_medium_matches_analogue_monte_carlo(cell, spacing_um, depth_um):
    """The medium is periodic, so decays above one unit cell stand for all, summed over nuclei."""
    rng, (nucleus_axes_um, cell_axes_um) = np.random.default_rng(2), get_axes_um(cell)
    height_um = min(depth_um, RANGE_UM + 2 * cell_axes_um[2])
    basis_um = np.array(
        [[spacing_um, 0, 0], [spacing_um / 2, spacing_um * 0.75**0.5, 0], [0, 0, height_um]]
    )
    points_um = (rng.random((600_000, 3)) - [0.5, 0.5, 0]) @ basis_um - [0, 0, cell_axes_um[2]]
    centres_um = reference.build_hexagonal_centres(spacing_um, RANGE_UM + 7 + spacing_um)
    is_outside = np.all(
        [
            np.linalg.norm((points_um - centre) / cell_axes_um, axis=1) > 1
            for centre in centres_um[:7]
        ],
        axis=0,
    )
    doses_gy = sum(reference.trace_alphas(rng, points_um, ENERGY_MEV, centres_um, nucleus_axes_um))
    result = compute_dose(
        **cell | ONE_DECAY_PER_UM3,
        source="medium",
        energy_mev=ENERGY_MEV,
        geometry="monolayer",
        cell_spacing_um=spacing_um,
        medium_depth_mm=depth_um / 1000,
    )
    assert result["medium_dose_gy"] == build_expected_mean(
        doses_gy * is_outside, np.linalg.det(basis_um)
    )


def test_spheroid_medium_matches_analogue_monte_carlo():
    rng, centres_um = np.random.default_rng(3), reference_alpha.build_cubic_centres(14, 25)
    inner_um = np.linalg.norm(centres_um, axis=1).max() + 7
    outer_um, count = inner_um + RANGE_UM, 2_000_000
    points_um = reference_alpha.sample_shell_radii(
        rng, count, inner_um, outer_um
    ) * reference_alpha.sample_directions(rng, count)
    doses_gy = sum(reference.trace_alphas(rng, points_um.T, ENERGY_MEV, centres_um, (4, 4, 4)))
    result = compute_dose(
        **ROUND | ONE_DECAY_PER_UM3,
        source="medium",
        energy_mev=ENERGY_MEV,
        geometry="spheroid",
        spheroid_radius_um=25,
    )
    volume_um3 = 4 / 3 * np.pi * (outer_um**3 - inner_um**3)
    assert result["medium_dose_gy"] == build_expected_mean(doses_gy, volume_um3 / len(centres_um))


@pytest.mark.parametrize("source", ["cytoplasm", "surface"])
def test_positions_with_overlapping_cytoplasm_match_analogue_monte_carlo(source):
    rng, centres_um = np.random.default_rng(4), np.array([[0, 0, 0], [8.5, 0, 0.0]])
    points_um = reference.sample_source_points(rng, 1_000_000, source, *get_axes_um(ROUND))
    (doses_gy,) = reference.trace_alphas(rng, points_um, ENERGY_MEV, centres_um[1:], (4, 4, 4))
    result = compute_dose(
        **ROUND | ONE_DECAY,
        source=source,
        energy_mev=ENERGY_MEV,
        geometry="positions",
        positions=reference.format_positions(centres_um),
    )
    assert result["cross_dose_gy"] == build_expected_mean(doses_gy)


@pytest.mark.parametrize("nuclide", ["Lu-177", "Tb-161", "Y-90"])
@pytest.mark.parametrize(
    "geometry",
    [
        {"geometry": "spheroid", "spheroid_radius_um": 110, "uptake_length_um": 30},
        {
            "geometry": "spheroid",
            "spheroid_radius_um": 90,
            "lattice": "face-centred-cubic",
            "cold_core_radius_um": 50,
        },
        {"geometry": "colony", "colony_radius_um": 350, "cell_spacing_um": 16},
        *({"geometry": "positions", "shape": shape} for shape in ((45, 40), (14, 12, 11))),
    ],
    ids=["exponential", "cold-core", "colony", "positions-2d", "positions-3d"],
)
def test_electron_dose_matches_pair_sum_in_every_cell(nuclide, geometry):
    geometry, rng = dict(geometry), np.random.default_rng(5)
    if shape := geometry.pop("shape", None):
        centres_um = reference.sample_random_centres(rng, shape, 18, 4.9)
        geometry["positions"] = reference.format_positions(
            centres_um, rng.lognormal(0, 1, len(centres_um))
        )
    result = compute_dose(
        **ROUND | ONE_DECAY | geometry, source="surface", nuclide=nuclide, include_cell_table=True
    )
    table = read_cell_table(result)
    centres_um = np.transpose([table[name] for name in table.dtype.names if name.endswith("_um")])
    expected_gy = reference.sum_over_pairs(
        centres_um, table["relative_activity"], build_electron_kernel(nuclide)
    )
    assert table["cross_dose_gy"] == pytest.approx(expected_gy, rel=0.005)
    assert result["cross_dose_gy"] == pytest.approx(expected_gy.mean(), rel=0.001)


@pytest.mark.parametrize("nuclide", ["Lu-177", "Y-90"])
@pytest.mark.parametrize("well_diameter_mm", [0.5, 6.4])
def test_monolayer_electron_dose_matches_sum_over_the_well(nuclide, well_diameter_mm):
    distances_um = np.linalg.norm(
        reference.build_hexagonal_centres(16, 500 * well_diameter_mm)[1:], axis=1
    )
    result = compute_dose(
        **ROUND | ONE_DECAY,
        source="surface",
        nuclide=nuclide,
        geometry="monolayer",
        cell_spacing_um=16,
        well_diameter_mm=well_diameter_mm,
    )
    assert result["cross_dose_gy"] == pytest.approx(
        build_electron_kernel(nuclide)(distances_um).sum(), rel=0.001
    )


@pytest.mark.parametrize("cell", [ROUND, FLAT], ids=["round", "flat"])
@pytest.mark.parametrize("nuclide", ["Ac-225", "Lu-177"])
def test_colony_positions_and_monolayer_agree(cell, nuclide):
    request = (
        cell
        | ONE_DECAY
        | {"source": "cytoplasm", "nuclide": nuclide, "z0_gy": Z0_GY, "lq_alpha_per_gy": 0.3}
    )
    layer = {"cell_spacing_um": 25, "well_diameter_mm": 0.6}
    monolayer = compute_dose(**request | layer, geometry="monolayer")
    colony = compute_dose(**request | layer, geometry="colony", colony_radius_um=300)
    positions = reference.format_positions(reference.build_hexagonal_centres(25, 300)[:, :2])
    measured = compute_dose(**request, geometry="positions", positions=positions)
    assert colony["profile"]["cross_dose_gy"][0] == pytest.approx(
        monolayer["cross_dose_gy"], rel=0.002
    )
    for key in ("cells", "self_dose_gy", "cross_dose_gy", "electron_dose_gy", "survival"):
        assert measured[key] == pytest.approx(colony[key], rel=0.002), key


def test_alpha_dose_of_random_positions_matches_pair_sum_in_every_cell():
    """The kernel comes from separate two-cell scenarios, which the Monte Carlo tests confirm."""
    rng, request = (
        np.random.default_rng(6),
        ROUND | ONE_DECAY | {"source": "surface", "energy_mev": 8},
    )
    nodes_um = np.geomspace(14, 100, 120)
    pairs = (
        compute_dose(
            **request,
            geometry="colony",
            cell_spacing_um=d,
            colony_radius_um=d,
            include_cell_table=True,
        )
        for d in nodes_um
    )
    # The central cell of a colony of seven has six neighbours at the spacing.
    kernel = (
        np.array([read_cell_table(pair)["cross_dose_gy"][3] / 6 for pair in pairs]) * nodes_um**2
    )
    centres_um = reference.sample_random_centres(rng, (12, 11, 10), 22, 4)
    activities = rng.lognormal(0, 1, len(centres_um))
    result = compute_dose(
        **request,
        geometry="positions",
        positions=reference.format_positions(centres_um, activities),
        include_cell_table=True,
    )
    expected_gy = reference.sum_over_pairs(
        centres_um,
        activities / activities.mean(),
        lambda d: np.interp(d, nodes_um, kernel) / np.maximum(d, 1) ** 2,
    )
    assert read_cell_table(result)["cross_dose_gy"] == pytest.approx(expected_gy, rel=0.002)


@pytest.mark.parametrize(
    "emitter", [{"energy_mev": 6}, {"electron_kev": 20}, {"electron_kev": 300}]
)
def test_one_cell_spheroid_in_medium_equals_suspension(emitter):
    request = ROUND | ONE_DECAY_PER_UM3 | emitter | {"source": "medium"}
    spheroid = compute_dose(**request, geometry="spheroid", spheroid_radius_um=5)
    assert spheroid["dose_gy"] == pytest.approx(compute_dose(**request)["dose_gy"], rel=0.003)


@pytest.mark.parametrize(
    ("emitter", "energy_mev"), [({"energy_mev": 6}, 6), ({"electron_kev": 100}, 0.1)]
)
@pytest.mark.parametrize(
    "geometry", [{"geometry": "monolayer"}, {"geometry": "colony", "colony_radius_um": 40}]
)
def test_uniform_cells_and_medium_give_the_dose_of_a_half_space(emitter, energy_mev, geometry):
    """With the medium's concentration in the cells too, their arrangement cannot matter."""
    exposure = ONE_DECAY_PER_UM3["exposure"] | {"decays_per_cell": 4 / 3 * np.pi * 7**3}
    request = (
        ROUND
        | emitter
        | {"mixture": {"nucleus": 4**3, "cytoplasm": 7**3 - 4**3}, "exposure": exposure}
    )
    lone_gy = compute_dose(**request, medium="above")["dose_gy"]
    assert compute_dose(**request | geometry, cell_spacing_um=14)["dose_gy"] == pytest.approx(
        lone_gy, rel=0.001
    )
    assert compute_dose(**request)["dose_gy"] == pytest.approx(
        reference.GY_UM3_PER_MEV * energy_mev, rel=0.005
    )
