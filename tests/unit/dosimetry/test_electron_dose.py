"""Kernel integrals against a plain Monte Carlo, direct pair sums and conservation of energy."""

import math

import numpy as np
import pytest

from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.dosimetry.nuclear.electron_emissions import get_electron_spectra
from dosedesk.dosimetry.nuclear.nuclides import load_nuclides
from dosedesk.dosimetry.particles.electron import build_point_kernel
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV
from dosedesk.dosimetry.solvers.electron_dose import compute_cross_s_values, compute_medium_s_value
from dosedesk.dosimetry.solvers.self_s_values import (
    SOURCE_REGIONS,
    compute_ellipsoid_volume_um3,
    compute_self_s_values,
)

ROUND = (4.0,) * 3, (7.0,) * 3
FLAT = (6.0, 4.0, 1.5), (14.0, 10.0, 2.0)
THIN = (30.0, 30.0, 0.5), (100.0, 100.0, 0.6)
SAMPLE_COUNT = 200_000


def build_kernel(nuclide):
    return build_point_kernel(build_chain(nuclide=nuclide).drop_daughters())


def sample_directions(rng, count=SAMPLE_COUNT):
    vectors = rng.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def is_inside(points_um, axes_um):
    return ((points_um / axes_um) ** 2).sum(axis=1) < 1


def sample_region(rng, region, nucleus_um, cell_um):
    """Sample `region` uniformly, by rejection."""
    unit = sample_directions(rng, 2 * SAMPLE_COUNT)
    if region == "surface":
        area_ratio = min(cell_um) * np.linalg.norm(unit / cell_um, axis=1)
        points_um = (unit * cell_um)[rng.random(len(unit)) < area_ratio]
    else:
        axes_um = nucleus_um if region == "nucleus" else cell_um
        points_um = unit * np.cbrt(rng.random((len(unit), 1))) * axes_um
        if region == "cytoplasm":
            points_um = points_um[~is_inside(points_um, nucleus_um)]
    return points_um[:SAMPLE_COUNT]


@pytest.mark.parametrize("cell", [ROUND, FLAT, THIN], ids=["round", "flat", "thin"])
@pytest.mark.parametrize("source", SOURCE_REGIONS)
def test_self_s_values_match_sampled_deposits(cell, source):
    rng = np.random.default_rng(1)
    kernel = build_point_kernel(build_chain(electron_kev=20))
    origins_um = sample_region(rng, source, *cell)
    radii_um = np.interp(
        rng.random(len(origins_um)) * kernel.energy_mev, kernel.enclosed_mev, kernel.radii_um
    )
    deposits_um = origins_um + radii_um[:, None] * sample_directions(rng, len(origins_um))
    nucleus_fraction, cell_fraction = (is_inside(deposits_um, axes).mean() for axes in cell)
    nucleus_um3, cell_um3 = map(compute_ellipsoid_volume_um3, cell)
    s_values = compute_self_s_values(kernel, *cell)
    for target, fraction, volume_um3 in (
        ("nucleus", nucleus_fraction, nucleus_um3),
        ("cytoplasm", cell_fraction - nucleus_fraction, cell_um3 - nucleus_um3),
        ("cell", cell_fraction, cell_um3),
    ):
        actual = s_values[source, target] * volume_um3 / (GY_UM3_PER_MEV * kernel.energy_mev)
        standard_error = math.sqrt(fraction * (1 - fraction) / len(origins_um))
        assert actual == pytest.approx(fraction, abs=4 * standard_error)


@pytest.mark.parametrize("cell", [ROUND, FLAT], ids=["round", "flat"])
@pytest.mark.parametrize("source", SOURCE_REGIONS)
def test_cross_s_values_match_direct_pair_sum(cell, source):
    rng = np.random.default_rng(2)
    kernel = build_kernel("Tb-161")
    origins_um = sample_region(rng, source, *cell)
    offsets_um = origins_um - sample_region(rng, "nucleus", *cell)[: len(origins_um)]
    azimuths = 2 * math.pi * np.arange(len(offsets_um)) / len(offsets_um)
    in_plane = np.column_stack([np.cos(azimuths), np.sin(azimuths), 0 * azimuths])
    distances_um = np.array([2 * cell[1][0], 45, 300])
    expected = [
        kernel.compute_dose_gy(np.linalg.norm(offsets_um + distance * in_plane, axis=1)).mean()
        for distance in distances_um
    ]
    direct = compute_cross_s_values(kernel, source, *cell, distances_um)
    assert direct == pytest.approx(expected, rel=0.008)
    tabulated = compute_cross_s_values(
        kernel, source, *cell, np.append(distances_um, np.arange(5e3))
    )
    assert tabulated[:3] == pytest.approx(direct, rel=0.002)


@pytest.mark.parametrize("nuclide", ["H-3", "I-125", "Tb-161", "Lu-177", "Y-90"])
@pytest.mark.parametrize("source", SOURCE_REGIONS)
def test_cross_s_values_conserve_energy(nuclide, source):
    kernel = build_kernel(nuclide)
    distances_um = np.append(0, np.geomspace(0.01, 3e4, 5000))
    s_values = compute_cross_s_values(kernel, source, *ROUND, distances_um)
    absorbed = np.trapezoid(4 * math.pi * distances_um**2 * s_values, distances_um)
    assert absorbed / GY_UM3_PER_MEV == pytest.approx(kernel.energy_mev, rel=0.002)


@pytest.mark.parametrize("source", SOURCE_REGIONS)
def test_cross_s_value_tends_to_the_self_s_value(source):
    kernel = build_point_kernel(build_chain(electron_kev=30))
    expected = compute_self_s_values(kernel, *ROUND)[source, "nucleus"]
    actual = compute_cross_s_values(kernel, source, *ROUND, np.array([0, 0.05]))
    assert actual == pytest.approx(expected, rel=0.005)


def test_kernels_hold_the_emitted_energy_less_bremsstrahlung():
    for name in load_nuclides():
        emitted_mev = sum(kev @ yields for _, kev, yields in get_electron_spectra(name)) / 1000
        assert 0.985 * emitted_mev <= build_kernel(name).energy_mev <= emitted_mev * (1 + 1e-12)


@pytest.mark.parametrize(
    ("depth_um", "well_radius_um"), [(2600, 7800), (100, math.inf), (2600, 300)]
)
def test_medium_s_value_matches_sampled_sources(depth_um, well_radius_um):
    rng = np.random.default_rng(3)
    kernel = build_kernel("I-131")
    radii_um = np.interp(
        rng.random(SAMPLE_COUNT) * kernel.energy_mev, kernel.enclosed_mev, kernel.radii_um
    )
    origins_um = sample_region(rng, "nucleus", *ROUND) + radii_um[:, None] * sample_directions(rng)
    heights_um = origins_um[:, 2] + ROUND[1][2]
    is_in_well = np.hypot(origins_um[:, 0], origins_um[:, 1]) < well_radius_um
    is_in_medium = (
        is_in_well & (heights_um > 0) & (heights_um < depth_um) & ~is_inside(origins_um, ROUND[1])
    )
    actual = compute_medium_s_value(kernel, *ROUND, depth_um, well_radius_um)
    assert actual / (GY_UM3_PER_MEV * kernel.energy_mev) == pytest.approx(
        is_in_medium.mean(), abs=0.004
    )


def test_unbounded_medium_and_cell_sum_to_the_equilibrium_dose():
    kernel = build_kernel("Lu-177")
    from_cell = compute_self_s_values(kernel, *FLAT)[
        "cell", "nucleus"
    ] * compute_ellipsoid_volume_um3(FLAT[1])
    total = compute_medium_s_value(kernel, *FLAT) + from_cell
    assert total == pytest.approx(GY_UM3_PER_MEV * 0.1479, rel=0.01)
