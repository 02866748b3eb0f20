"""Intervals from input ranges, against closed forms and direct sampling."""

import json
import shlex

import numpy as np
import pytest

from dosedesk import api
from dosedesk.checks import InputError
from dosedesk.files import File

CASE = {
    "source": "cytoplasm",
    "nuclide": "Ac-225",
    "nucleus_radius_um": 4,
    "cell_radius_um": 7,
    "z0_gy": 0.7,
    "exposure": {"activity_bq_per_cell": 1e-4, "exposure_h": 24},
}
ASSAY = File(
    "colonies.csv",
    b"activity_bq_per_cell,cells_seeded,colonies\n0,200,120\n0,200,126\n0.0001,800,124\n"
    b"0.0001,800,131\n0.0002,4000,150\n0.0002,4000,158\n",
)


def compute_uncertainty(ranges, **changes):
    return api.call("cell.compute_uncertainty", CASE | changes | {"ranges": ranges})


def compute_dose(**changes):
    return api.call("cell.compute_dose", CASE | changes | {"include_curves": False})


def test_activity_range_scales_dose_survival_and_target():
    nominal = compute_dose(target_survival=0.1)
    result = compute_uncertainty({"activity_factor": (0.8, 1.2)}, target_survival=0.1)
    factors = np.array([0.81, 1.19])
    assert result["dose_gy"]["value"] == pytest.approx(nominal["dose_gy"])
    assert result["dose_gy"]["interval95"] == pytest.approx(nominal["dose_gy"] * factors, rel=1e-3)
    expected_survival = nominal["survival"] ** factors[::-1]
    assert result["survival"]["interval95"] == pytest.approx(expected_survival, rel=1e-3)
    expected_scale = nominal["solution"]["scale"] / factors[::-1]
    assert result["target_scale"]["interval95"] == pytest.approx(expected_scale, rel=1e-3)
    assert result["z0_gy"] is None


def test_intervals_match_the_exact_model_on_a_grid():
    ranges = {"cell_radius_um": (5, 10), "retain.Fr-221": (0.2, 1), "activity_factor": (0.7, 1.3)}
    result = compute_uncertainty(ranges)
    # The dose is linear in the retained fraction and the activity, so those need no new solution.
    fractions = (np.arange(40) + 0.5) / 40
    doses_gy = []
    for radius_um in 5 + 5 * fractions:
        low, high = (
            compute_dose(cell_radius_um=radius_um, retain={"Fr-221": retained})["dose_gy"]
            for retained in (0.2, 1)
        )
        doses_gy.append(np.outer(low + (high - low) * fractions, 0.7 + 0.6 * fractions))
    expected = np.percentile(doses_gy, [2.5, 97.5])
    assert result["dose_gy"]["interval95"] == pytest.approx(expected, rel=0.015)
    assert result["dose_gy"]["at_high"][0] == pytest.approx(
        compute_dose(cell_radius_um=10)["dose_gy"]
    )
    assert not any("approximate" in warning for warning in result["warnings"])


def test_size_factor_scales_the_semi_axes():
    flat = {"nucleus_radius_um": None, "nucleus_axes_um": (5, 5, 2), "nuclide": None}
    flat |= {"energy_mev": 6, "source": "nucleus"}
    result = compute_uncertainty({"nucleus_size_factor": (0.8, 1)}, **flat)
    expected = compute_dose(**flat | {"nucleus_axes_um": (4, 4, 1.6)})["dose_gy"]
    assert result["dose_gy"]["at_low"] == pytest.approx([expected])


def test_assay_alone_gives_the_interval_of_its_fit():
    fit = api.call("cell.fit_assay", CASE | {"z0_gy": None, "file": ASSAY})
    result = compute_uncertainty({}, assay={"file": ASSAY})
    assert result["z0_gy"]["value"] == pytest.approx(fit["z0_gy"])
    assert result["z0_gy"]["interval95"] == pytest.approx(fit["interval95_gy"], rel=2e-3)


def test_calibration_error_moves_z0_but_not_the_survival_that_was_measured():
    result = compute_uncertainty({"activity_factor": (0.8, 1.2)}, assay={"file": ASSAY})
    z0, survival = result["z0_gy"], result["survival"]
    assert z0["at_low"][0] < 0.8 * z0["value"] < 1.2 * z0["value"] < z0["at_high"][0]
    assert z0["variance_fractions"][0] > 0.7
    assert survival["at_low"][0] == pytest.approx(survival["value"], rel=2e-3)
    assert survival["variance_fractions"][1] > 0.98


def test_target_with_times_alone_is_varied_about_its_activity():
    changes = {"exposure": {"exposure_h": 24}, "target_survival": 0.1}
    result = compute_uncertainty({"activity_factor": (0.5, 2)}, **changes)
    assert (result["survival"]["value"], *result["survival"]["at_high"]) == pytest.approx(
        (0.1, 0.01)
    )
    assert "which reaches the target" in result["warnings"][0]


def test_survival_is_absent_without_a_response():
    result = compute_uncertainty({"cell_radius_um": (6, 8)}, nuclide="Lu-177")
    assert result["survival"] is None
    assert result["dose_gy"]["at_low"][0] > result["dose_gy"]["at_high"][0]


@pytest.mark.parametrize(
    ("ranges", "expected_message"),
    [
        ({}, "ranges: There are 0 ranges"),
        ({"nucleus_radius_um": (5, 6)}, r"ranges.nucleus_radius_um.0: .* include 4"),
        ({"nucleus_radius_um": (5, 3)}, "must increase"),
        ({"retain.Bi-213": (0, 2)}, r"ranges.retain.Bi-213.1: Bi-213 retained is 2"),
        ({"retain.Pb-212": (0, 1)}, "'Pb-212' is no daughter"),
        ({"biological_half_life_h": (1, 2)}, "requires a value too"),
        ({"source": (0, 1)}, "'source' cannot have a range"),
        ({"nucleus_radius_um": (3, 6), "cell_radius_um": (5, 8)}, "At nucleus_radius_um=6, cell"),
    ],
)
def test_invalid_range_is_named(ranges, expected_message):
    with pytest.raises(InputError, match=expected_message):
        compute_uncertainty(ranges)


def test_uncertainty_command_ranks_the_inputs(command):
    argv = shlex.split(
        "cell uncertainty --source surface --nuclide At-211 --nucleus-radius-um 4 "
        "--cell-radius-um 7 --decays-per-cell 50 --range activity_factor=0.99:1.01 "
        "--range cell-radius-um=6:9"
    )
    lines = command(*argv).stdout.splitlines()
    assert lines[0].startswith("Mean dose to the nucleus (Gy): ")
    assert [line.split()[0] for line in lines[2:4]] == ["Cell", "Activity"]
    assert json.loads(command(*argv, "--json").stdout)["inputs"][1]["name"] == "cell_radius_um"
    assert command(*argv, "--range", "z0_gy=1").status == 2
