"""The fit against the toy linac's closed forms, and its sampler against quadrature."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from dosedesk.beam.curves.detectors import get_detector
from dosedesk.beam.fit import fit
from dosedesk.beam.selection import FitRequest, ScanChoice
from dosedesk.numerics.importance_sampling import sample_posterior
from dosedesk.numerics.spline import fit_spline

BEAM = (10.3, 1.6, 1.5)


@pytest.fixture(scope="module")
def fit_toy(toy_library):
    return lambda scans, **options: fit(FitRequest(scans, library=toy_library.file, **options))


def is_covered(result, name, truth):
    low, high = result.parameters[name].interval95
    return low <= truth <= high


def get_interval_width(result, name):
    return np.ptp(result.parameters[name].interval95)


@pytest.mark.parametrize("detector", ["diode", "semiflex", "cc13"])
@pytest.mark.parametrize("step_mm", [0.5, 2.5])
def test_fit_separates_detector_blur_from_spot(toy, fit_toy, detector, step_mm):
    scans = toy.measure_scans(BEAM, blur_mm=get_detector(detector).blur_mm2 ** 0.5, step_mm=step_mm)
    result = fit_toy(scans, detector=detector)
    assert result.verdict == "good"
    assert result.parameters["spot_mm"].value == pytest.approx(1.6, abs=0.15)
    assert result.parameters["energy_mev"].value == pytest.approx(10.3, abs=0.03)
    assert result.gamma.pass_percent == 100


def test_fit_marginalises_unknown_detector(toy, fit_toy):
    scans = toy.measure_scans(BEAM, blur_mm=2.2)
    unknown, point_detector = fit_toy(scans), fit_toy(scans, detector="small-diode")
    assert is_covered(unknown, "spot_mm", 1.6)
    assert not is_covered(point_detector, "spot_mm", 1.6)
    assert get_interval_width(unknown, "spot_mm") > 1.5 * get_interval_width(
        point_detector, "spot_mm"
    )
    assert any("detector is unknown" in warning for warning in unknown.warnings)


@settings(max_examples=8)
@given(st.floats(-4, 4), st.floats(-2.5, 2.5))
def test_fit_recovers_shift_and_width(toy, fit_toy, shift_mm, wider_mm):
    result = fit_toy(toy.measure_scans(BEAM, 0.4, shift_mm, wider_mm), detector="diode")
    for curve in result.curves[2:]:
        assert curve.shift_mm == pytest.approx(shift_mm, abs=0.05)
        assert curve.width_error_mm == pytest.approx(wider_mm, abs=0.15)
    assert result.parameters["spot_mm"].value == pytest.approx(1.6, abs=0.15)


@settings(max_examples=5)
@given(st.lists(st.floats(-12, 12), min_size=5, max_size=5), st.permutations(range(5)))
def test_fit_is_invariant_to_scale_and_order(toy, fit_toy, powers, order):
    scans = toy.measure_scans(BEAM)
    changed = tuple(replace(scans[i], dose=scans[i].dose * 10 ** powers[i]) for i in order)
    for actual, expected in zip(
        *(fit_toy(s).parameters.values() for s in (scans, changed)), strict=True
    ):
        assert actual.value == pytest.approx(expected.value, rel=1e-4)
        assert actual.interval95 == pytest.approx(expected.interval95, rel=1e-4)


def test_fit_accepts_half_and_inplane_profiles(toy, fit_toy):
    scans = tuple(
        s if s.axis == "depth" else replace(s, axis="inplane") for s in toy.measure_scans(BEAM, 0.4)
    )
    halves = tuple(ScanChoice(index, to_mm=5) for index in (2, 3, 4))
    result = fit_toy(scans, choices=halves, detector="diode")
    assert result.parameters["spot_mm"].value == pytest.approx(1.6, abs=0.15)
    assert result.curves[2].agreement.position_mm.max() < 5
    assert result.curves[2].width_error_mm is None


def test_fit_interpolates_profile_depth(toy, fit_toy):
    result = fit_toy(toy.measure_scans(BEAM, 0.4, curves=[(200.0, 95.0)]), detector="diode")
    assert "interpolated" in result.uses[0].reason
    assert is_covered(result, "spot_mm", 1.6)
    assert result.parameters["energy_mev"].value == pytest.approx(10.3, abs=0.1)
    assert result.curves[0].width_error_mm == pytest.approx(0, abs=0.2)


def test_fit_leaves_spot_undetermined_without_profiles(toy, fit_toy):
    spot = fit_toy(toy.measure_scans(BEAM)[:2]).parameters["spot_mm"]
    assert (spot.status, spot.interval95) == ("undetermined", (0.5, 3))
    assert "help most" in spot.note
    assert "crossplane" in spot.note


def test_repeats_do_not_average_out_model_error(toy, fit_toy):
    def fit_repeats(count):
        random = np.random.default_rng(0)
        scans = toy.measure_scans(BEAM, 0.4) * count
        noisy = (replace(s, dose=s.dose + random.normal(0, 0.1, s.dose.size)) for s in scans)
        return fit_toy(tuple(noisy), detector="diode")

    single, repeated = fit_repeats(1), fit_repeats(9)
    assert all(use.used for use in repeated.uses)
    assert get_interval_width(repeated, "spot_mm") > 0.6 * get_interval_width(single, "spot_mm")


def test_weight_moves_result_towards_its_scan(toy, fit_toy):
    scans = toy.measure_scans((9.9, 1.6, 1))[:1] + toy.measure_scans((10.1, 1.6, 1))[:1]
    energies = [
        fit_toy(scans, choices=(ScanChoice(0, weight=weight),)).parameters["energy_mev"].value
        for weight in (0, 0.2, 1, 5)
    ]
    assert energies == sorted(energies, reverse=True)
    assert energies[0] == pytest.approx(10.1, abs=0.03)
    assert energies[2] == pytest.approx(10.0, abs=0.03)


def test_intervals_cover_unseen_simulations(toy, fit_toy):
    random, covered = np.random.default_rng(5), []
    for seed in range(100, 140):
        beam = random.uniform([9, 0.5, 1], [11, 3, 2])
        result = fit_toy(toy.simulate_scans(beam, seed), exact_setup=True)
        covered += [
            is_covered(result, "energy_mev", beam[0]),
            is_covered(result, "spot_mm", beam[1]),
        ]
        assert get_interval_width(result, "energy_mev") < 0.15
    assert np.mean(covered) >= 0.9


def test_posterior_matches_quadrature_at_boundary():
    def compute_cost(points):
        x, y = points.T
        return ((y - x**2 - 0.1) / 0.05) ** 2 + ((x - 0.1) / 0.2) ** 2

    axis = (np.arange(600) + 0.5) / 600
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    density = np.exp(-compute_cost(grid) / 2)
    posterior = sample_posterior(compute_cost, 2)
    assert posterior.mean == pytest.approx(np.average(grid, axis=0, weights=density), abs=0.003)
    assert posterior.covariance == pytest.approx(np.cov(grid.T, aweights=density), rel=0.05)
    low, high = posterior.compute_interval95(0)
    assert low == 0
    assert np.average(grid[:, 0] < high, weights=density) == pytest.approx(0.955, abs=0.01)


@pytest.mark.parametrize("dimensions", [1, 4, 6])
def test_posterior_resolves_narrow_peak(dimensions):
    centre, sd = np.linspace(0.2, 0.9, dimensions), np.geomspace(1e-4, 0.02, dimensions)
    posterior = sample_posterior(
        lambda points: (((points - centre) / sd) ** 2).sum(axis=1), dimensions
    )
    assert (posterior.mean - centre) / sd == pytest.approx(0, abs=0.05)
    assert np.ptp(posterior.compute_interval95(0)) == pytest.approx(2 * 1.96 * sd[0], rel=0.05)


@given(st.integers(0, 2**31), st.integers(3, 40))
def test_spline_matches_scipy(seed, count):
    random = np.random.default_rng(seed)
    knots, values = random.uniform(1, 5, count).cumsum(), random.normal(size=(2, count))
    x = np.linspace(knots[0], knots[-1], 50)
    expected = CubicSpline(knots, values, axis=1, bc_type="natural")(x)
    assert fit_spline(knots, values)(x) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("beyond_mm", [-3, 0, 3, 6, 10])
def test_fit_tolerates_scan_ending_in_penumbra(toy, fit_toy, beyond_mm):
    edges_mm = {2: 23.75, 3: 95.0, 4: 105.0}
    cuts = tuple(ScanChoice(i, True, -mm - beyond_mm, mm + beyond_mm) for i, mm in edges_mm.items())
    result = fit_toy(toy.measure_scans(BEAM, blur_mm=2.06), choices=cuts, detector="semiflex")
    assert result.verdict == "good"
    assert is_covered(result, "spot_mm", 1.6)
    assert is_covered(result, "energy_mev", 10.3)
