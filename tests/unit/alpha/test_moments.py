import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk import api
from dosedesk.alpha.moments import MomentsRequest, moments
from dosedesk.checks import InputError
from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, SOURCES
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.solvers.integral import angular_quadrature, radial_quadrature
from dosedesk.dosimetry.solvers.integral import moments as integral_moments
from dosedesk.operation import run_to_completion
from dosedesk.verification.alpha_cases import build_reference_request, run_alpha_checks
from tests.support import reference_alpha as reference

CELL = {"nucleus_radius_um": 4, "cell_radius_um": 6}


def compute_sums(source, energy_mev, nucleus_um, cell_um, lattice="simple-cubic"):
    cases = np.array([[energy_mev], [nucleus_um], [cell_um]], float)
    return integral_moments.compute_hit_sums(source, *cases, lattice)[:, 0]


def test_range_table_matches_scipy_pchip():
    energy_mev = np.geomspace(0.01, 12, 500)
    assert alpha.compute_range_um(energy_mev) == pytest.approx(
        reference.compute_range_um(energy_mev), rel=1e-12
    )
    assert alpha.compute_energy_mev(reference.compute_range_um(energy_mev)) == pytest.approx(
        energy_mev, abs=3e-5
    )


@pytest.mark.parametrize("row", data.read_rows("reference_moments"), ids=lambda row: row["source"])
def test_integral_matches_an_independent_quadrature(row):
    result = moments(build_reference_request(row))
    assert result.z1_gy == pytest.approx(float(row["ref_z1_gy"]), rel=5e-4)
    assert result.z1sq_gy2 == pytest.approx(float(row["ref_z1sq_gy2"]), rel=1e-3)


def test_self_check_passes_on_published_and_geant4_values():
    checks = [
        check for group in run_to_completion(run_alpha_checks()).groups for check in group.checks
    ]
    assert len(checks) == 2 * (8 + 14 + 3 * 8 + 6)
    assert [check for check in checks if not check.passed] == []


@pytest.mark.parametrize("source", SOURCES)
def test_integral_is_converged_over_its_whole_range(source, monkeypatch):
    rng = np.random.default_rng(SOURCES.index(source))
    energy_mev, nucleus_um = 12 ** rng.random(150), 0.5 * 40 ** rng.random(150)
    min_cell_um = nucleus_um * (1.25 if source == "cluster-shell" else 1.000001)
    cell_um = min_cell_um * (50 / min_cell_um) ** rng.random(150) ** 3
    if source in ("surface", "medium"):
        cell_um = np.minimum(cell_um, nucleus_um + 0.999 * alpha.compute_range_um(energy_mev))
    actual = integral_moments.compute_hit_sums(source, energy_mev, nucleus_um, cell_um)
    monkeypatch.setattr(angular_quadrature, "_NODE_COUNT", 40)
    monkeypatch.setattr(
        integral_moments,
        "compute_sites",
        lambda *case: radial_quadrature.compute_sites(*case, split_count=5),
    )
    refined = integral_moments.compute_hit_sums(source, energy_mev, nucleus_um, cell_um)
    assert actual[1] / actual[0] == pytest.approx(refined[1] / refined[0], rel=3e-4)
    assert actual[2] / actual[0] == pytest.approx(refined[2] / refined[0], rel=6e-4)


@given(st.floats(1, 12), st.floats(0.5, 20))
def test_uniform_source_satisfies_equilibrium_and_cauchy_formula(energy_mev, nucleus_um):
    hits, dose_gy, _ = compute_sums("cluster-uniform", energy_mev, nucleus_um, 25) * 50**3
    assert dose_gy == pytest.approx(energy_mev * alpha.GY_UM3_PER_MEV, rel=3e-4)
    swept_um3 = (
        np.pi * nucleus_um**2 * (reference.compute_range_um(energy_mev) + 4 / 3 * nucleus_um)
    )
    assert hits == pytest.approx(swept_um3, rel=1e-6)


@pytest.mark.parametrize("source", SOURCES)
def test_integral_matches_analogue_sampling(source):
    z_gy, rate = reference.sample_single_hits(source, 4.2, 6, 9, 1_000_000)
    hits, dose_gy, _ = compute_sums(source, 4.2, 6, 9)
    assert dose_gy / hits == pytest.approx(z_gy.mean(), abs=4 * z_gy.std() / len(z_gy) ** 0.5)
    assert hits == pytest.approx(rate, rel=4 / len(z_gy) ** 0.5)
    cases = np.array([[4.2], [6.0], [9.0]])
    assert integral_moments.compute_hit_counts(source, *cases, "simple-cubic") == pytest.approx(
        hits, rel=1e-6
    )


def test_zero_thickness_shell_is_the_limit_of_thin_shells():
    assert compute_sums("cluster-shell", 6, 4, 5) == pytest.approx(
        compute_sums("cluster-shell", 6, 4, 5.006), rel=5e-3
    )
    assert compute_sums("surface", 6, 4, 4)[0] == pytest.approx(0.5)


def test_mixture_is_weighted_by_hits():
    mixed = moments(MomentsRequest(mixture={"nucleus": 1, "surface": 3}, energy_mev=6, **CELL))
    hits, dose_gy, squares = (
        compute_sums("nucleus", 6, 4, 6) + 3 * compute_sums("surface", 6, 4, 6)
    ) / 4
    assert (mixed.z1_gy, mixed.z1sq_gy2) == pytest.approx((dose_gy / hits, squares / hits))
    assert mixed.s_value_gy_per_decay == pytest.approx(dose_gy)


def test_size_spread_matches_sampled_cells():
    result = moments(MomentsRequest(source="cytoplasm", energy_mev=6, size_spread=0.2, **CELL))
    factor = np.exp(0.2 * np.random.default_rng(0).standard_normal(20_000))
    s_values_gy = integral_moments.compute_hit_sums(
        "cytoplasm", np.full(20_000, 6.0), 4 * factor, 6 * factor
    )[1]
    assert result.s_value_gy_per_decay == pytest.approx(
        s_values_gy.mean(), abs=4 * s_values_gy.std() / 20_000**0.5
    )


@pytest.mark.parametrize("source", SOURCES)
def test_surrogate_weights_lines_like_the_integral(source):
    case = {"source": source, "nuclide": "At-211", **CELL}
    exact, predicted = (
        moments(MomentsRequest(**case, method=m)) for m in ("integral", "surrogate")
    )
    assert predicted.method == "surrogate"
    assert predicted.z1_gy == pytest.approx(exact.z1_gy, rel=0.007)
    if exact.s_value_gy_per_decay:
        assert predicted.s_value_gy_per_decay == pytest.approx(
            exact.s_value_gy_per_decay, rel=0.007
        )


@pytest.mark.parametrize(
    "change", [{"energy_mev": 3}, {"lattice": "face-centred-cubic", "source": CLUSTERS[3]}]
)
def test_surrogate_falls_back_to_the_integral_with_a_warning(change):
    case = {"source": "surface", "energy_mev": 6, **CELL} | change
    result = moments(MomentsRequest(**case, method="surrogate"))
    assert (result.method, result.z1_gy) == ("integral", moments(MomentsRequest(**case)).z1_gy)
    assert "outside the surrogate's domain" in result.warnings[0]


@pytest.mark.parametrize(
    ("change", "field", "expected_message"),
    [
        ({"energy_mev": "nan"}, "energy_mev", "finite number"),
        ({"nucleus_radius_um": -1}, "nucleus_radius_um", "is -1 µm"),
        ({"cell_radius_um": 3}, "cell_radius_um", "at least the nucleus's 4 µm"),
        ({"source": "cytoplasm", "cell_radius_um": 4}, "cell_radius_um", "no volume"),
        ({"source": "cluster-shell", "cell_radius_um": 4.5}, "cell_radius_um", "at least 5 µm"),
        ({"energy_mev": 1, "cell_radius_um": 12}, "cell_radius_um", "no alpha reaches"),
        ({"nuclide": "Ac-225"}, "energy_mev", "give one of"),
        ({"energy_mev": None, "nuclide": "Lu-177"}, "nuclide", "gives no alphas"),
        (
            {"energy_mev": None, "nuclide": "Pb-212", "retain": {"Bi-212": 0}},
            "nuclide",
            "no alphas",
        ),
        (
            {"energy_mev": None, "nuclide": "At-211", "retain": {"Bi-213": 1}},
            "retain.Bi-213",
            "Po-211",
        ),
        ({"source": None, "mixture": {"nucleus": 1, "cluster-shell": 1}}, "mixture", "one kind"),
        ({"cell_radius_um": None, "cell_axes_um": [9, 9, 3]}, "cell_axes_um.2", "semi-axis is 3"),
        ({"source": "cluster-uniform", "size_spread": 0.1}, "source", "one size"),
        ({"exposure": {"activity_bq_per_cell": 1}}, "exposure.exposure_h", "missing"),
        (
            {"source": "medium", "exposure": {"decays_per_cell": 1}},
            "exposure.medium_kbq_per_ml",
            "kBq",
        ),
    ],
)
def test_invalid_request_names_its_field(change, field, expected_message):
    with pytest.raises(InputError, match=expected_message) as caught:
        api.call("alpha.moments", {"source": "surface", "energy_mev": 6, **CELL} | change)
    assert caught.value.field == field
