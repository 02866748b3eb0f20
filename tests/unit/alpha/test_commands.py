import csv
import json

import pytest

from dosedesk import api
from dosedesk.checks import InputError

FLAGS = ["--source", "surface", "--nucleus-radius-um", "4", "--cell-radius-um", "6"]
HEADER = "source,energy_mev,nuclide,nucleus_radius_um,cell_radius_um"


def run_json_command(command, *argv):
    outcome = command("alpha", *argv, "--json")
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout)


@pytest.fixture
def run_table(command, tmp_path):
    def run_table_command(text, *flags, encoding="utf-8"):
        (tmp_path / "cases.csv").write_bytes(text.encode(encoding))
        outcome = command("alpha", "table", tmp_path / "cases.csv", *flags)
        return outcome, list(csv.DictReader(outcome.stdout.splitlines()))

    return run_table_command


def test_commands_print_the_documented_keys(command):
    result = run_json_command(command, "moments", *FLAGS, "--energy-mev", "5,5")
    assert {"z1_gy", "z1sq_gy2", "method"} <= result.keys()
    assert "z1_se_gy" not in result
    result = run_json_command(
        command,
        "moments",
        *FLAGS,
        "--nuclide",
        "Ac-225",
        "--retain",
        "Bi-213=0.5",
        "--method",
        "monte-carlo",
    )
    assert {"z1_se_gy", "z1sq_se_gy2", "s_value_gy_per_decay"} <= result.keys()
    assert result["alphas_per_decay"] == pytest.approx(3.5, abs=0.001)
    case = (*FLAGS, "--line", "6=0.4", "--line", "8=0.6", "--z0-gy", 0.7)
    assert {"t1", "d0_gy", "dose_gy", "survival"} <= run_json_command(
        command, "survival", *case
    ).keys()
    result = run_json_command(
        command, "spheroid", *case, "--spheroid-radius-um", 12, "--decays-per-cell", 50
    )
    assert {"mean_dose_gy", "survival", "tcp"} <= result.keys()
    assert result["cells"] == 7


def test_text_output_has_short_lines_and_states_uncounted_radiation(command):
    spheroid_flags = ("--z0-gy", 0.7, "--spheroid-radius-um", 30, "--decays-per-cell", 5)
    lines = command(
        "alpha", "spheroid", *FLAGS, "--nuclide", "At-211", *spheroid_flags
    ).stdout.splitlines()
    assert max(map(len, lines)) < 120
    assert "betas and photons are not counted" in lines[-1]


def test_verify_grid_and_emitters_commands_print_text(command):
    expected = run_json_command(command, "moments", *FLAGS, "--energy-mev", 5)
    lines = command("alpha", "verify", *FLAGS, "--energy-mev", 5).stdout.splitlines()
    assert f"{expected['z1_gy']:.4g}" in lines[1]
    assert lines[-1] == "The integral and the Monte Carlo agree."
    lists = "--energies-mev", "5 6", "--nucleus-radii-um", "4 8", "--cell-radii-um", 6
    lines = command("alpha", "grid", "--source", "surface", *lists).stdout.splitlines()
    assert lines[1].split()[:4] == ["6", "4", "5", f"{expected['z1_gy']:.4g}"]
    assert "at least the nucleus's 8 µm" in lines[3]
    assert "Lu-177" in command("alpha", "emitters").stdout.partition("Beta")[2]


def test_help_example_runs(command, capsys):
    with pytest.raises(SystemExit):
        command("cell", "dose", "--help")
    example = capsys.readouterr().out.partition("example:")[2].replace("\\", "")
    assert "At the target" in command(*example.split()[1:]).stdout


def test_command_prints_one_error_and_no_result(command):
    outcome = command("alpha", "moments", *FLAGS, "--energy-mev", "-1")
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert "Energy is -1 MeV; it must be from 1 to 12 MeV" in outcome.stderr


@pytest.mark.parametrize("method", ["integral", "surrogate", "monte-carlo"])
def test_table_matches_single_cases(command, run_table, method):
    text = f"{HEADER},note\nsurface,5.5,,4,6,=A1\nsurface,,Ac-225,4,6,b\n"
    text += "medium,,Pb-212,4,6,c\nmedium,2,,4,6,\n"
    outcome, rows = run_table(text, "--method", method)
    assert outcome.status == 0
    assert list(rows[0])[:9] == [*HEADER.split(","), "note", "z1_gy", "z1sq_gy2", "method"]
    assert rows[0]["note"] == "'=A1"
    for row in rows:
        single = api.call(
            "alpha.moments", {key: row[key] for key in HEADER.split(",")} | {"method": method}
        )
        assert row["method"] == single["method"]
        for key in (
            "z1_gy",
            "z1sq_gy2",
            "s_value_gy_per_decay",
            "parent_only_s_value_gy_per_decay",
        ):
            assert bool(row[key]) == (single[key] is not None)
            result = float(row[key] or 0)
            assert result == pytest.approx(
                single[key] or 0, rel=0.01 if method == "monte-carlo" else 1e-5
            )


def test_table_reports_invalid_rows_and_computes_the_rest(run_table):
    invalid_rows = {
        "moon,5,,4,6": "Source is 'moon'",
        "surface,abc,,4,6": "Energy is 'abc'",
        "surface,5,Ac-225,4,6": "either",
        "surface,,,4,6": "either",
        "surface,,Xx-1,4,6": "Xx-1",
        "surface,5,,7,6": "at least the nucleus's 7 µm",
        "surface,5,,4,": "Cell radius is empty",
    }
    outcome, rows = run_table("\n".join([HEADER, *invalid_rows, "surface,5,,4,6"]))
    assert outcome.status == 2
    for line, (row, message) in enumerate(zip(rows, invalid_rows.values(), strict=False), 2):
        assert (row["z1_gy"], message in row["error"], f"line {line}:" in outcome.stderr) == (
            "",
            True,
            True,
        )
    assert (float(rows[-1]["z1_gy"]) > 0, rows[-1]["error"]) == (True, "")


def test_table_result_is_independent_of_file_layout(run_table):
    _, (clean,) = run_table(
        "source,energy_mev,nucleus_radius_um,cell_radius_um\ncluster-shell,5.5,4,6.5"
    )
    saved = "Cases\r\n\r\nSource;Energy (MeV);Nucleus radius (µm);CELL_RADIUS_UM\r\n\r\n"
    saved += "Cluster shell;5,5;4;6,5\r\n"
    _, (result,) = run_table(saved, encoding="utf-16")
    assert result == clean | {"source": "Cluster shell"}


def test_grid_skips_invalid_cells():
    lists = {"energies_mev": "4:6:1", "nucleus_radii_um": "4; 8", "cell_radii_um": "6,5"}
    result = api.call("alpha.grid", {"source": "cytoplasm", **lists})
    case = {"source": "cytoplasm", "energy_mev": 5, "nucleus_radius_um": 4, "cell_radius_um": 6.5}
    assert result["z1_gy"][1] == pytest.approx(api.call("alpha.moments", case)["z1_gy"])
    assert result["z1_gy"][3:] == [None] * 3
    assert "3 of 6" in result["warnings"][0]
    with pytest.raises(InputError, match="limit"):
        api.call(
            "alpha.grid",
            {"source": "nucleus", "energies_mev": "1:12:0.001", "cell_radii_um": "20:50:1"},
        )
