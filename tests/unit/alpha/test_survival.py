import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.alpha.exposure import Exposure
from dosedesk.alpha.multi_hit import MultiHitRequest, multi_hit
from dosedesk.alpha.request_fields import ExposedCase
from dosedesk.alpha.spectrum import spectrum
from dosedesk.alpha.survival import SurvivalRequest, survival
from dosedesk.checks import InputError
from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.source_regions import SOURCES
from dosedesk.dosimetry.response import survival_model
from dosedesk.verification.alpha_cases import build_reference_request
from tests.support import reference_alpha as reference

CELL = {"nucleus_radius_um": 4, "cell_radius_um": 5}
FLAT = {"nucleus_axes_um": (6, 5, 2), "cell_axes_um": (12, 9, 3)}


@pytest.mark.parametrize(
    "row", data.read_rows("reference_moments")[::2], ids=lambda row: row["source"]
)
def test_t1_matches_an_independent_quadrature(row):
    result = survival(SurvivalRequest(**vars(build_reference_request(row)), z0_gy=0.7))
    assert result.t1 == pytest.approx(float(row["ref_t1_at_z0_0.7"]), abs=2e-5)
    assert result.d0_gy == pytest.approx(result.z1_gy / (1 - result.t1))
    assert result.survival == pytest.approx(np.exp(-result.dose_gy / result.d0_gy))


def test_two_moment_form_is_exact_for_a_normal_spectrum():
    z_gy = np.random.default_rng(0).normal(0.3, 0.1, 1_000_000)
    assert survival_model.compute_two_moment_t1(0.3, 0.1, 0.7) == pytest.approx(
        np.exp(-z_gy / 0.7).mean(), rel=5e-4
    )


def test_two_moment_form_is_absent_where_it_fails():
    result = survival(SurvivalRequest(source="nucleus", energy_mev=6, z0_gy=0.001, **CELL))
    assert result.t1_two_moments is result.survival_two_moments is None


@pytest.mark.parametrize(
    ("source", "nuclide", "retain"),
    [
        ("nucleus", "Ac-225", {}),
        ("cytoplasm", "Ac-225", {"Fr-221": 0.7, "Bi-213": 0.5}),
        ("nucleus", "Pb-212", {}),
        ("surface", "Ra-223", {"Rn-219": 0.6}),
        ("cluster-cytoplasm", "Ra-224", {}),
    ],
)
def test_correlated_hits_match_a_monte_carlo_of_whole_chains(source, nuclide, retain):
    rng, count = np.random.default_rng(1), 1_500_000 if "cluster" in source else 300_000
    distance_um, decays = reference.sample_emitters(rng, count, source, 4, 5, 96)
    z_gy = reference.sample_chain_doses(rng, nuclide, distance_um, 4, retain)

    def estimate_per_decay(score):
        return pytest.approx(
            decays * score.mean(), abs=4 * decays * score.std() / count**0.5 + 1e-12
        )

    case = {"source": source, "nuclide": nuclide, "retain": retain, **CELL}
    result = survival(SurvivalRequest(**case, z0_gy=0.2, exposure=Exposure(decays_per_cell=1)))
    assert result.at_exposure.dose_gy == estimate_per_decay(z_gy)
    assert -np.log(result.at_exposure.survival) == estimate_per_decay(-np.expm1(-z_gy / 0.2))
    assert -np.log(result.at_exposure.unhit_fraction) == estimate_per_decay(z_gy > 0)
    spread = multi_hit(MultiHitRequest(**case, exposure=Exposure(decays_per_cell=1)))
    assert spread.dose_sd_gy**2 == estimate_per_decay(z_gy**2)


def test_correlated_hits_raise_d0_except_in_the_medium():
    result = survival(SurvivalRequest(source="nucleus", nuclide="Ac-225", z0_gy=0.7, **CELL))
    assert (result.d0_gy, result.d0_independent_hits_gy) == pytest.approx((1.03, 0.80), abs=0.005)
    result = survival(SurvivalRequest(source="medium", nuclide="Ac-225", z0_gy=0.7, **CELL))
    assert result.d0_gy == pytest.approx(result.d0_independent_hits_gy)


@pytest.mark.parametrize("source", SOURCES[:4])
def test_ellipsoid_with_equal_axes_has_the_survival_of_the_sphere(source):
    case = {"source": source, "nuclide": "Ac-225", "z0_gy": 0.3}
    sphere = survival(SurvivalRequest(**case, **CELL))
    result = survival(SurvivalRequest(**case, nucleus_axes_um=(4, 4, 4), cell_axes_um=(5, 5, 5)))
    assert result.d0_gy == pytest.approx(sphere.d0_gy, rel=0.003)
    decays = "decays_per_ml" if source == "medium" else "decays_per_cell"
    assert vars(result.amounts)[decays] == pytest.approx(vars(sphere.amounts)[decays], rel=0.005)


def test_parent_only_value_equals_zero_retention():
    case = {"source": "cytoplasm", "nuclide": "Ac-225", "z0_gy": 0.5, **CELL}
    isolated = survival(SurvivalRequest(**case, retain={"Fr-221": 0}))
    assert survival(SurvivalRequest(**case)).parent_only_d0_gy == pytest.approx(isolated.d0_gy)


@given(st.sampled_from(SOURCES), st.floats(2, 12), st.floats(0.01, 100), st.floats(1, 1e9))
def test_d0_exceeds_z0_and_z1_and_tcp_rises_with_dose(source, energy_mev, z0_gy, cells):
    result = survival(
        SurvivalRequest(source=source, energy_mev=energy_mev, z0_gy=z0_gy, cells=cells, **CELL)
    )
    assert result.d0_gy >= max(z0_gy, result.z1_gy) * (1 - 1e-9)
    assert np.all(np.diff(result.tcp) >= 0)
    assert result.tcp[-1] > 0.98


@pytest.mark.parametrize("source", SOURCES)
def test_spectrum_matches_analogue_sampling(source):
    result = spectrum(ExposedCase(source=source, energy_mev=4, **CELL))
    step_gy = result.z_gy[1] - result.z_gy[0]
    z_gy, _ = reference.sample_single_hits(source, 4, 4, 5, 1_000_000)
    sampled = np.searchsorted(np.sort(z_gy), result.z_gy + step_gy / 2) / len(z_gy)
    # Kolmogorov's limit at the 0.1% level.
    assert abs(np.cumsum(result.density_per_gy) * step_gy - sampled).max() < 1.95 / len(z_gy) ** 0.5


@pytest.mark.parametrize(
    "case",
    [
        {"source": "nucleus", "nuclide": "Ac-225", **CELL},
        {"source": "cluster-shell", "nuclide": "Pb-212", **CELL},
        {"source": "cytoplasm", "nuclide": "Ra-223", **FLAT},
        {"mixture": {"surface": 1, "medium": 1}, "energy_mev": 6, "size_spread": 0.15, **CELL},
    ],
)
@pytest.mark.parametrize("dose_gy", [0.2, 30])
def test_multi_hit_distribution_reproduces_dose_sd_and_survival(case, dose_gy):
    result = multi_hit(MultiHitRequest(**case, dose_gy=dose_gy))
    fractions = result.density_per_gy * (result.z_gy[1] - result.z_gy[0])
    assert fractions.sum() + result.unhit_fraction == pytest.approx(1, abs=1e-3)
    assert fractions @ result.z_gy == pytest.approx(dose_gy, rel=0.005)
    assert fractions @ result.z_gy**2 == pytest.approx(result.dose_sd_gy**2 + dose_gy**2, rel=0.02)
    curve = survival(SurvivalRequest(**case, z0_gy=dose_gy, max_dose_gy=dose_gy))
    surviving = result.unhit_fraction + fractions @ np.exp(-result.z_gy / dose_gy)
    assert surviving == pytest.approx(curve.survival[-1], rel=0.005)
    single = spectrum(ExposedCase(**case))
    mean_gy = single.density_per_gy @ single.z_gy * (single.z_gy[1] - single.z_gy[0])
    assert mean_gy == pytest.approx(result.frequency_mean_gy, rel=0.007)


def test_multi_hit_rejects_too_many_hits():
    with pytest.raises(InputError, match="5,000 hits"):
        multi_hit(MultiHitRequest(source="surface", energy_mev=6, dose_gy=1e5, **CELL))
