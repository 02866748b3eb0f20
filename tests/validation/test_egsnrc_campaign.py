"""Libraries from real BEAMnrc and DOSXYZnrc runs (EGSnrc 2025a, the accelerator EX10MeVe)."""

import json
import re
import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

from dosedesk.beam.library.build import BuildRequest, LibraryRun, build
from dosedesk.beam.library.table import RunTableRequest, table
from dosedesk.beam.readers.read import read_scans
from dosedesk.files import File


@pytest.fixture
def run_table(shared, tmp_path, monkeypatch):
    """The text of runs.csv, in a copy of the campaign that is the working directory."""
    monkeypatch.chdir(shutil.copytree(shared / "beam/EGSnrc", tmp_path / "runs"))
    return Path("runs.csv").read_text()


@pytest.fixture
def build_table(command):
    def run_command(text):
        Path("edited.csv").write_text(text)
        flags = "--out", "own.npz", "--energy-mv", 10, "--json"
        outcome = command("beam", "library", "build", "edited.csv", *flags)
        assert outcome.status == 0, outcome.stderr
        return json.loads(outcome.stdout)

    return run_command


def assert_is_sound(result, run_count):
    assert result["description"]["runs"] == run_count
    assert result["description"]["skills"][0]["rms_error"] < 0.03
    assert [check["label"] for check in result["checks"] if check["suspect"]] == []


def test_build_infers_electrons_and_reports_r50(run_table, build_table):
    result = build_table(run_table)
    assert_is_sound(result, 12)
    assert result["description"]["about"]["radiation"] == "electron"
    assert "10 MeV" in result["description"]["heading"]
    low_mm, high_mm = re.findall(r"R50 from (\S+) to (\S+) mm", result["beam_quality"])[0]
    # The mean energy at the surface is 2.33 MeV per cm of R50, and the runs span 2 MeV.
    assert float(high_mm) - float(low_mm) == pytest.approx(2 / 0.233, rel=0.1)


def test_build_flags_no_run_at_the_default_depths(run_table, build_table):
    assert_is_sound(build_table(run_table.replace(",depths_mm", "").replace(",14/30", "")), 12)


def test_build_merges_two_seeds_of_one_run(run_table, build_table):
    halves = "".join(f"10,4,half{half}.3ddose,100,1000,14/30\n" for half in (1, 2))
    assert_is_sound(build_table(run_table + halves), 13)


def test_build_ignores_seeds_and_times(run_table, build_table):
    header, *rows = run_table.splitlines()
    lines = [
        f"{header},seed1,seed2,cpu_s",
        *(f"{r},{i},{i * i},{99 - i}" for i, r in enumerate(rows)),
    ]
    result = build_table("\n".join(lines))
    assert_is_sound(result, 12)
    assert "These columns are ignored: seed1, seed2, cpu_s." in result["warnings"]


def test_build_applies_a_surface_column(run_table, build_table, command):
    text = run_table.replace("depths_mm", "depths_mm,surface_mm").replace("14/30", "14/30,0")
    assert_is_sound(build_table(f"{text}9.42,3,air_layer.3ddose,100,1000,14/30,0\n"), 13)

    Path("air.csv").write_text(f"{text}9.42,3,air_layer.3ddose,100,1000,14/30,-10\n")
    outcome = command("beam", "library", "build", "air.csv", "--out", "own.npz")
    assert outcome.status == 2
    assert re.search(r"air_layer.3ddose lies 10 mm deeper.*surface_mm", outcome.stderr)


def test_build_names_both_runs_of_every_swap_over_1_mev(run_table):
    listed = table(RunTableRequest(File.read("runs.csv")))
    runs = [
        LibraryRun(run.label, run.values, read_scans(File.read(run.label), run.files))
        for run in listed.runs
    ]
    pairs = [(a, b) for a, b in combinations(runs, 2) if abs(a.values[0] - b.values[0]) > 1]
    assert len(pairs) == 23
    for first, second in pairs:
        swapped = [replace(first, scans=second.scans), replace(second, scans=first.scans)]
        others = [run for run in runs if run is not first and run is not second]
        checks = build(BuildRequest(listed.parameters, (*swapped, *others))).checks
        assert {check.label for check in checks if check.suspect} == {first.label, second.label}


@pytest.mark.parametrize(("name", "energy_mev"), [("test1", 9.45), ("half1", 10), ("half2", 10)])
def test_fit_finds_an_unseen_run_at_the_librarys_depths(
    run_table, build_table, command, name, energy_mev
):
    build_table(run_table)
    flags = "--library", "own.npz", "--detector", "library", "--set", "*:field_mm=100,ssd_mm=1000"
    result = json.loads(command("beam", "fit", f"{name}.3ddose", *flags, "--json").stdout)
    low, high = result["parameters"]["energy_mev"]["interval95"]
    assert (result["verdict"], low < energy_mev < high) == ("good", True)
    assert "crossplane at 30 mm" in json.dumps(result)
    assert "at 50 mm" not in json.dumps(result)
