import json
from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.compare_output_factors import OutputFactorRequest, compare_output_factors
from dosedesk.checks import InputError
from dosedesk.files import File
from tests.support.analytic_beams import create_depth_dose
from tests.support.dose_writers import compute_phantom_dose, write_dosxyz

TABLE = "field_mm,measured\n50,18.0\n100,20.0\n200x200,22.0\n"


def run_comparison(text, simulated=(), **options):
    table = File("factors.csv", text.encode())
    return compare_output_factors(OutputFactorRequest(table, tuple(simulated), **options))


def create_simulation(side_mm, per_history_factor):
    scan = create_depth_dose(field_mm=(side_mm, side_mm), file=f"{side_mm}.3ddose")
    return replace(scan, dose_sd=0.003 * scan.dose, per_history_factor=per_history_factor)


@pytest.mark.parametrize(
    "text",
    [
        "field_mm,measured,simulated\n50,18,0.909\n100,20,1\n200,22,1.133\n",
        "Outputs\n\nField size (cm);Output factor;Simulated\n5;1,8;9,09\n10;2;10\n20;2,2;11,33",
        "x_cm,y_cm,reading,calculated\n20,20,22,1.133\n5,5,17.9,0.909\n5,5,18.1,\n10,10,20,1\n",
    ],
)
def test_output_factors_are_ratios_to_the_reference_field(text):
    result = run_comparison(text)
    assert [factor.measured for factor in result.factors] == pytest.approx([0.9, 1, 1.1])
    assert [factor.difference_percent for factor in result.factors] == pytest.approx([1, None, 3])
    assert [factor.passed for factor in result.factors] == [True, None, False]
    assert not result.passed
    assert "backscatter" in result.method


def test_output_factors_come_from_doses_per_history():
    simulated = [create_simulation(*arguments) for arguments in ((50, 9), (100, 10), (200, None))]
    small, _, large = (result := run_comparison(TABLE, simulated)).factors
    assert (small.simulated, small.simulated_sd) == pytest.approx((0.9, 0.0027 * np.sqrt(2)), 1e-3)
    assert large.simulated is None
    assert "200.3ddose has relative dose" in result.warnings[0]


@pytest.mark.parametrize(
    ("changes", "expected_warning"),
    [({"per_history_factor": 0}, "relative dose"), ({"scan_offset_mm": (20, 0)}, "off the beam")],
)
def test_output_factors_omit_a_simulation_without_an_axial_dose(changes, expected_warning):
    simulated = [replace(create_simulation(50, 9), **changes), create_simulation(100, 10)]
    result = run_comparison(TABLE, simulated)
    assert result.factors[0].simulated is None
    assert expected_warning in result.warnings[0]


def test_output_factors_warn_of_unused_simulations():
    text = "field_mm,measured,simulated\n50,18,0.9\n100,20,1\n"
    assert "not used" in run_comparison(text, [create_simulation(100, 10)]).warnings[0]


def test_output_factors_without_simulations_are_no_pass():
    assert not run_comparison(TABLE).passed


@pytest.mark.parametrize(
    ("text", "simulated", "expected_message"),
    [
        ("field_mm,measured\n50,1\n", [], "measured outputs lack the reference field"),
        (TABLE, [create_simulation(50, 1)], "simulated outputs lack the reference field"),
        (TABLE, [create_simulation(100, 1)] * 2, "both of a 100 × 100 mm field"),
        (TABLE + "50,25\n", [], "one beam per table"),
        (TABLE + "wide,25\n", [], "line 5"),
        (TABLE + "30,-1\n", [], "line 5"),
        ("field,measured\n10,1\n", [], "field_mm or field_cm"),
    ],
)
def test_output_factors_reject_bad_input(text, simulated, expected_message):
    with pytest.raises(InputError, match=expected_message):
        run_comparison(text, simulated)


def test_output_factors_command_reads_3d_doses(command, tmp_path):
    (tmp_path / "factors.csv").write_text(TABLE)
    argv = ["beam", "output-factors", tmp_path / "factors.csv"]
    for side_mm, scale in ((50, 0.9), (100, 1.0)):
        (path := tmp_path / f"f{side_mm}.3ddose").write_text(
            write_dosxyz(scale * compute_phantom_dose())
        )
        argv += ["--simulated", path, "--set", f"{path.name}:field_mm={side_mm}"]
    result = json.loads(command(*argv, "--json").stdout)
    assert result["factors"][0]["simulated"] == pytest.approx(0.9, abs=1e-3)
    assert "1 of 1 fields agree within 2%" in command(*argv).stdout
