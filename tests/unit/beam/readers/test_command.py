import json
import subprocess
import sys
from pathlib import Path

import pytest

from dosedesk import api
from tests.support.scan_writers import CURVES, write_mcc

PTW_ROWS = "".join(
    f"\t{x:.2f}\t\t{d:.3f}E-03\t\t2.7648E+00\n" for x, d in zip(*CURVES["crossplane"], strict=True)
)


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tank.mcc").write_text(write_mcc(), "ascii")
    Path("cut.mcc").write_text(write_mcc()[:900], "ascii")
    Path("PROF_10x10_50mm.dat").write_text(PTW_ROWS, "ascii")
    Path("bare.csv").write_text("-1,2\n0,9\n1,2\n", "ascii")


def list_scans(command, *argv):
    return json.loads(command("beam", "scans", "--json", *argv).stdout)["scans"]


def test_scans_command_continues_after_an_invalid_file(command):
    outcome = command("beam", "scans", "cut.mcc", "gone.mcc", "tank.mcc", "--json")
    assert len(json.loads(outcome.stdout)["scans"]) == 3
    assert "cut.mcc is truncated" in outcome.stderr
    assert "gone.mcc cannot be read" in outcome.stderr
    assert outcome.status == 2
    assert "2 of 3 files gave no scans" in outcome.stderr
    assert command("beam", "scans", "tank.mcc").status == 0
    assert len(list_scans(command, ".")) == 4


@pytest.mark.parametrize("argv", [["fit"], ["compare", "beam.csv"]])
def test_commands_report_unread_files(command, argv):
    Path("beam.csv").write_text(command("beam", "example").stdout, "utf-8")
    outcome = command("beam", *argv, "cut.mcc", "gone.mcc", "beam.csv", "--json")
    warnings = " ".join(json.loads(outcome.stdout)["warnings"])
    assert outcome.status == 0
    assert "cut.mcc is truncated" in warnings
    assert "gone.mcc cannot be read" in warnings
    assert outcome.stderr.count("cut.mcc is truncated") == 1


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["cut.mcc"], "truncated"),
        (["bare.csv"], "--set bare.csv:unit=mm|cm"),
        (["tank.mcc", "--set", "tank.mcc"], "must look like"),
        (["tank.mcc", "--set", "other.mcc:ssd_mm=900"], "not among the files"),
        (["tank.mcc", "--set", "tank.mcc:size=3"], "no key size"),
        (["tank.mcc", "--set", "tank.mcc:field_mm=-3"], "Field size is -3 mm"),
        (["tank.mcc", "--set", "tank.mcc:centre_mm=0,5"], "2 values are needed"),
        (["tank.mcc", "--set", "tank.mcc#1:unit=cm"], "whole file"),
    ],
)
def test_scans_command_rejects_invalid_input(command, argv, message):
    outcome = command("beam", "scans", *argv)
    assert (outcome.status, outcome.stdout, outcome.stderr.count("\n")) == (2, "", 1)
    assert message in outcome.stderr


def test_file_name_only_suggests_settings(command):
    name = "PROF_10x10_50mm.dat"
    actual = api.call("beam.scans", {"files": [{"name": name, "content": PTW_ROWS.encode()}]})
    assert actual["scans"][0]["field_mm"] is None
    suggestion = actual["files"][0]["suggestion"]
    assert (suggestion["field_mm"], suggestion["depth_mm"]) == ([100, 100], 50)
    (scan,) = list_scans(command, name, "--set", "*.dat:field_mm=100x120,depth_mm=50,5")
    assert (scan["axis"], scan["field_mm"], scan["depth_mm"]) == ("crossplane", [100, 120], 50.5)


def test_set_flag_overrides_only_per_scan(command):
    outcome = command("beam", "scans", "tank.mcc", "--set", "tank.mcc:ssd_mm=1000")
    assert "ssd_mm is not applied" in outcome.stderr
    actual = list_scans(command, "tank.mcc", "--set", "tank.mcc#2:depth_mm=49")
    assert [scan["depth_mm"] for scan in actual] == [None, 49, 50]
    assert "the file states 50" in actual[1]["notes"][0]


def test_scans_command_imports_no_heavy_library_for_text():
    code = "import sys; from dosedesk.cli import main; main(['beam', 'scans', 'tank.mcc']); "
    code += "sys.exit(bool({'pydicom', 'python_calamine'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
