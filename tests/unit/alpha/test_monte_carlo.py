from dataclasses import replace

import numpy as np
import pytest

from dosedesk.alpha.exposure import Exposure
from dosedesk.alpha.moments import MomentsRequest, moments
from dosedesk.alpha.survival import SurvivalRequest, survival
from dosedesk.alpha.verify import verify
from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, SOURCES
from dosedesk.verification.alpha_cases import build_reference_request
from tests.support import reference_alpha as reference

CASE = {"energy_mev": 5.5, "nucleus_radius_um": 4, "cell_radius_um": 7}
MONTE_CARLO = {"method": "monte-carlo"}


@pytest.mark.parametrize("source", SOURCES)
def test_monte_carlo_standard_errors_cover_the_integral(source):
    request = MomentsRequest(source=source, **CASE)
    exact = moments(request)
    runs = [moments(replace(request, seed=seed, **MONTE_CARLO)) for seed in range(200)]
    for name, error in (("z1_gy", "z1_se_gy"), ("z1sq_gy2", "z1sq_se_gy2")):
        values, errors = np.array([(getattr(run, name), getattr(run, error)) for run in runs]).T
        # Some runs are more precise than the integral, so it only checks their mean.
        assert values.mean() == pytest.approx(getattr(exact, name), rel=2e-4)
        assert 0.89 <= np.mean(abs(values - values.mean()) < 2 * errors) <= 0.99


@pytest.mark.parametrize("source", CLUSTERS[1:])
@pytest.mark.parametrize("cell_um", [2.5, 4])
def test_verify_agrees_on_the_face_centred_lattice(source, cell_um):
    case = CASE | {"nucleus_radius_um": 2, "cell_radius_um": cell_um}
    result = verify(MomentsRequest(source=source, lattice="face-centred-cubic", **case))
    assert result.agrees
    assert result.surrogate is None


def test_monte_carlo_is_seeded_precise_and_cancellable():
    request = MomentsRequest(source="cluster-cytoplasm", precision=5e-5, **CASE, **MONTE_CARLO)
    result = moments(request)
    assert result == moments(request) != moments(replace(request, seed=2))
    assert result.z1_se_gy <= 5e-5 * result.z1_gy
    steps = moments.run_steps(replace(request, precision=1e-6))
    assert 0 < next(steps).fraction <= next(steps).fraction < 1
    steps.close()


@pytest.mark.parametrize("row", data.read_rows("ellipsoid_moments"), ids=lambda row: row["source"])
def test_flat_cells_match_an_independent_monte_carlo(row):
    result = moments(build_reference_request(row))
    assert result.method == "monte-carlo"
    for name, error in (("z1_gy", "z1_se_gy"), ("z1sq_gy2", "z1sq_se_gy2")):
        combined_error = np.hypot(getattr(result, error), float(row[f"ref_{error}"]))
        assert getattr(result, name) == pytest.approx(
            float(row[f"ref_{name}"]), abs=4 * combined_error
        )


@pytest.mark.parametrize("source", SOURCES[:4])
def test_ellipsoid_with_equal_axes_matches_the_sphere(source):
    sphere = moments(MomentsRequest(source=source, **CASE))
    axes = {"nucleus_axes_um": (4, 4, 4), "cell_axes_um": (7, 7, 7)}
    result = moments(MomentsRequest(source=source, energy_mev=5.5, **axes))
    assert result.z1_gy == pytest.approx(sphere.z1_gy, abs=4 * result.z1_se_gy + 1e-5)
    if source != "medium":
        assert result.s_value_gy_per_decay == pytest.approx(sphere.s_value_gy_per_decay, rel=0.004)


@pytest.mark.parametrize("medium", ["all-round", "above"])
def test_flat_cell_in_medium_matches_analogue_sampling(medium):
    nucleus, cell = np.array([[8.0], [6], [3]]), np.array([[12.0], [9], [4]])
    rng, count, range_um = np.random.default_rng(0), 1_500_000, float(reference.compute_range_um(3))
    points = rng.uniform(-1, 1, (3, count)) * (half_um := nucleus + range_um)
    is_medium = ((points / cell) ** 2).sum(axis=0) > 1
    points = points[:, is_medium & ((points[2] > -4) | (medium == "all-round"))] / nucleus
    directions = reference.sample_directions(rng, points.shape[1]) / nucleus
    a, b, c = (directions**2).sum(0), (points * directions).sum(0), (points**2).sum(0) - 1
    root = np.sqrt(np.maximum(b * b - a * c, 0))
    entry_um, exit_um = (-b - root) / a, (-b + root) / a
    is_hit = (root > 0) & (entry_um > 0) & (entry_um < range_um)
    deposit_mev = reference.compute_energy_mev(
        range_um - entry_um[is_hit]
    ) - reference.compute_energy_mev(range_um - exit_um[is_hit])
    z_gy = deposit_mev * 160.2177 / (4 / 3 * np.pi * nucleus.prod())

    axes = {"nucleus_axes_um": (8, 6, 3), "cell_axes_um": (12, 9, 4)}
    exposure = Exposure(medium_kbq_per_ml=1000, incubation_h=1)
    result = survival(
        SurvivalRequest(
            source="medium", medium=medium, energy_mev=3, z0_gy=1, exposure=exposure, **axes
        )
    )
    assert result.z1_gy == pytest.approx(z_gy.mean(), abs=4 * z_gy.std() / len(z_gy) ** 0.5)
    decays = 1e6 * 3600 * 8 * half_um.prod() * 1e-12
    assert result.at_exposure.mean_hits == pytest.approx(
        decays * len(z_gy) / count, rel=4 / len(z_gy) ** 0.5
    )
