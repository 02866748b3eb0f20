"""Defaults must describe a real experiment, and every assumption must be stated."""

import math
import tracemalloc

import numpy as np
import pytest

from dosedesk import api
from dosedesk.dosimetry.nuclear.nuclides import find_nuclide

CELL = {"nucleus_radius_um": 4, "cell_radius_um": 7}
ASTATINE = CELL | {"source": "surface", "nuclide": "At-211"}
SPHEROID = ASTATINE | {"z0_gy": 0.7, "spheroid_radius_um": 50, "exposure": {"decays_per_cell": 50}}


def compute_outcome(**request):
    return api.call("alpha.survival", CELL | {"z0_gy": 0.7} | request)["at_exposure"]


def count_peaks(density):
    values = np.array(density)
    inner = values[1:-1]
    return np.count_nonzero(
        (inner > values[:-2]) & (inner > values[2:]) & (inner > 1e-3 * values.max())
    )


def compute_mean_gy(result):
    z_gy = np.array(result["z_gy"])
    return z_gy @ result["density_per_gy"] * (z_gy[1] - z_gy[0])


@pytest.mark.parametrize("exposure", [{"medium_kbq_per_ml": 1, "incubation_h": 24}, {}])
def test_medium_keeps_daughters_whatever_is_retained(exposure):
    request = CELL | {"source": "medium", "nuclide": "Ac-225", "z0_gy": 0.7, "exposure": exposure}
    expected = api.call("alpha.survival", request)
    result = api.call("alpha.survival", request | {"retain": {"Fr-221": 0}})
    assert result["amounts"] == expected["amounts"]
    assert result["at_exposure"] == expected["at_exposure"]


@pytest.mark.parametrize("nuclide", ["Pb-212", "Ac-225"])
def test_medium_source_has_no_parent_only_values(nuclide):
    exposure = {"medium_kbq_per_ml": 1, "incubation_h": 24}
    request = CELL | {"source": "medium", "nuclide": nuclide, "z0_gy": 0.7, "exposure": exposure}
    result = api.call("alpha.survival", request)
    values = result | result["at_exposure"]
    assert {value for key, value in values.items() if key.startswith("parent_only")} == {None}


def test_medium_holds_the_daughters_of_a_day_old_stock():
    request = {"source": "medium", "nuclide": "Pb-212"}
    exposure = {"medium_kbq_per_ml": 100, "incubation_h": 1}
    aged_gy = compute_outcome(**request, exposure=exposure)["dose_gy"]
    pure_gy = compute_outcome(**request, exposure=exposure | {"stock_age_h": 0})["dose_gy"]
    assert (aged_gy, pure_gy) == pytest.approx((0.454, 0.115), abs=0.001)


def test_medium_in_transient_equilibrium_has_the_closed_form_daughter_activity():
    exposure = {"medium_kbq_per_ml": 100, "incubation_h": 1}
    result = api.call(
        "alpha.moments", CELL | {"source": "medium", "nuclide": "Pb-212", "exposure": exposure}
    )
    lead_s, bismuth_s = (find_nuclide(name).half_life_s for name in ("Pb-212", "Bi-212"))
    assert result["alphas_per_decay"] == pytest.approx(lead_s / (lead_s - bismuth_s), rel=1e-3)


def test_cell_decays_end_with_the_exposure_even_if_the_medium_lasts_longer():
    request = {"source": "surface", "nuclide": "Th-227"}
    in_cells = {"activity_bq_per_cell": 0.01, "exposure_h": 5}
    in_medium = {"medium_kbq_per_ml": 1e-9, "incubation_h": 500}
    expected_gy = compute_outcome(**request, exposure=in_cells)["dose_gy"]
    assert compute_outcome(**request, exposure=in_cells | in_medium)["dose_gy"] == pytest.approx(
        expected_gy
    )


def test_spheroid_result_does_not_depend_on_the_seed():
    uniform = api.call("alpha.spheroid", SPHEROID)
    results = [
        api.call("alpha.spheroid", SPHEROID | {"uptake_spread": 1.5, "seed": seed})
        for seed in (1, 2, 3)
    ]
    assert np.ptp([result["tcp"] for result in results]) < 0.02
    assert uniform["tcp_se"] is uniform["tcp_sd"] is None
    for result in results:
        assert result["tcp_se"] < 0.01 < 0.1 < result["tcp_sd"]
        assert result["mean_dose_gy"] == pytest.approx(uniform["mean_dose_gy"])


def test_spheroid_sampling_continues_until_tcp_is_accurate():
    """With few labelled cells, control is nearly all or nothing for each labelling."""
    request = SPHEROID | {
        "spheroid_radius_um": 90,
        "labelled_fraction": 0.006,
        "exposure": {"decays_per_cell": 1e6},
    }
    result = api.call("alpha.spheroid", request | {"nuclide": None, "energy_mev": 9})
    assert result["tcp_sd"] > 0.3
    assert result["tcp_se"] < 0.01


@pytest.mark.parametrize("penetration_um", [None, 20])
def test_spheroid_activity_can_be_the_mean_over_all_cells(penetration_um):
    request = SPHEROID | {"labelled_fraction": 0.25, "penetration_um": penetration_um}
    uniform = api.call("alpha.spheroid", SPHEROID)
    labelled = api.call("alpha.spheroid", request)
    averaged = api.call("alpha.spheroid", request | {"activity_basis": "all-cells"})
    assert averaged["self_dose_gy"] == pytest.approx(uniform["self_dose_gy"])
    labelled_fraction = labelled["labelled_cells"] / labelled["cells"]
    assert labelled["mean_dose_gy"] == pytest.approx(
        labelled_fraction * averaged["mean_dose_gy"], rel=0.02
    )


def test_survival_names_isolated_cells_and_the_equivalent_spheroid():
    request = ASTATINE | {"z0_gy": 0.7, "cells": 9939, "exposure": {"decays_per_cell": 20}}
    (warning,) = api.call("alpha.survival", request)["warnings"]
    assert "9,939 isolated cells" in warning
    assert "spheroid: these cells fill a radius of 187 µm" in warning
    assert api.call("alpha.spheroid", SPHEROID | {"spheroid_radius_um": 187})[
        "cells"
    ] == pytest.approx(9939, rel=0.02)
    assert not api.call("alpha.survival", request | {"source": "cluster-cytoplasm"})["warnings"]


@pytest.mark.parametrize("size_spread", [0, 0.3])
@pytest.mark.parametrize("decays_per_cell", [1, 5000])
def test_survival_curve_includes_the_exposure_and_tumour_control(size_spread, decays_per_cell):
    request = ASTATINE | {"z0_gy": 0.7, "cells": 1e6, "size_spread": size_spread}
    result = api.call(
        "alpha.survival", request | {"exposure": {"decays_per_cell": decays_per_cell}}
    )
    assert result["dose_gy"][-1] >= result["at_exposure"]["dose_gy"]
    assert result["tcp"][-1] > 0.98


@pytest.mark.parametrize("dose_gy", [20, 300])
def test_multi_hit_with_a_size_spread_has_one_peak(dose_gy):
    result = api.call("alpha.multi_hit", ASTATINE | {"size_spread": 0.3, "dose_gy": dose_gy})
    assert count_peaks(result["density_per_gy"]) == 1
    assert compute_mean_gy(result) == pytest.approx(dose_gy, rel=0.005)


def test_spectrum_with_a_size_spread_has_one_peak():
    request = CELL | {"source": "surface", "energy_mev": 6, "size_spread": 0.3}
    assert count_peaks(api.call("alpha.spectrum", request)["density_per_gy"]) == 1


def test_size_spread_is_integrated_where_alphas_stop_short_of_large_nuclei():
    request = {"source": "surface", "energy_mev": 2, "nucleus_radius_um": 4, "cell_radius_um": 12}
    scores = np.linspace(-4.5, 1.12, 200)
    s_values_gy = [
        api.call(
            "alpha.moments",
            request | {"nucleus_radius_um": 4 * factor, "cell_radius_um": 12 * factor},
        )["s_value_gy_per_decay"]
        for factor in np.exp(0.3 * scores)
    ]
    expected_gy = np.trapezoid(s_values_gy * np.exp(-(scores**2) / 2), scores) / math.sqrt(
        2 * math.pi
    )
    result = api.call("alpha.moments", request | {"size_spread": 0.3})
    assert result["s_value_gy_per_decay"] == pytest.approx(expected_gy, rel=0.005)


@pytest.mark.parametrize("source", ["nucleus", "surface", "medium"])
@pytest.mark.parametrize(
    "axes_um", [((30, 30, 0.5), (35, 35, 1)), ((30, 0.5, 0.5), (40, 2, 2))], ids=["flat", "long"]
)
def test_spectrum_of_an_extreme_ellipsoid_has_the_mean_z1(source, axes_um):
    request = {
        "source": source,
        "energy_mev": 6,
        "nucleus_axes_um": axes_um[0],
        "cell_axes_um": axes_um[1],
    }
    moments = api.call("alpha.moments", request | {"precision": 0.004})
    mean_gy = compute_mean_gy(api.call("alpha.spectrum", request))
    assert mean_gy == pytest.approx(moments["z1_gy"], abs=4 * moments["z1_se_gy"])


@pytest.mark.parametrize(
    ("operation", "fields"),
    [
        ("alpha.moments", {}),
        ("alpha.verify", {}),
        ("alpha.spectrum", {}),
        ("alpha.multi_hit", {}),
        ("alpha.survival", {"z0_gy": 0.7}),
        ("alpha.spheroid", {"z0_gy": 0.7, "spheroid_radius_um": 20}),
        (
            "alpha.fit_z0",
            {"file": {"name": "a.csv", "content": b"dose_gy,survival\n1,0.5\n2,0.24\n3,0.13\n"}},
        ),
    ],
)
def test_operation_carries_the_warnings_of_its_scenario(operation, fields):
    exposure = {"activity_bq_per_cell": 1e-4, "residence_h": 24}
    request = CELL | fields | {"source": "nucleus", "nuclide": "Th-227", "exposure": exposure}
    warnings = " ".join(api.call(operation, request)["warnings"])
    assert "Every decay of Ra-223 is counted" in warnings
    assert "Recoil nuclei are not counted" in warnings


def test_recoil_warning_gives_the_energy_of_momentum_conservation():
    (warning,) = api.call("alpha.moments", CELL | {"source": "nucleus", "nuclide": "Po-210"})[
        "warnings"
    ]
    assert f"{5.304 * 4 / 206 * 160.2 / (4 / 3 * math.pi * 4**3):.2g} Gy/decay" in warning
    assert (
        "Recoil"
        in api.call("alpha.moments", CELL | {"source": "nucleus", "energy_mev": 6})["warnings"][0]
    )
    assert not api.call("alpha.moments", ASTATINE)["warnings"]


@pytest.mark.parametrize(
    ("operation", "fields"),
    [
        (
            "alpha.multi_hit",
            {"source": "medium", "nuclide": "Th-227", "size_spread": 0.3, "dose_gy": 300},
        ),
        (
            "alpha.spheroid",
            SPHEROID
            | {"nuclide": "Ac-225", "lattice": "face-centred-cubic", "spheroid_radius_um": 822},
        ),
    ],
)
def test_largest_input_fits_the_heap_of_the_browser(operation, fields):
    tracemalloc.start()
    try:
        api.call(operation, CELL | fields)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 220e6
