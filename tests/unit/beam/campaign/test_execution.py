"""Campaigns on disk, run by bash and by Slurm with a toy simulator."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.toy_simulator import format_tank_scans, install_executables

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")

TEMPLATES = Path(__file__).parents[4] / "docs/examples/templates"
TRUTH = {"energy_mev": 6.17, "spot_fwhm_cm": 0.23}
TIMEOUT_S = 120


@pytest.fixture
def environment(tmp_path):
    return install_executables(tmp_path / "codes")


@pytest.fixture
def write_campaign(command, tmp_path, monkeypatch):
    """Writes a campaign into `my runs`; by default a generic one of two jobs."""
    monkeypatch.chdir(tmp_path)
    Path("plan.csv").write_text("energy_mev\n5\n6\n")
    Path("job.in").write_text("{energy_mev} {field_mm} {seed}\n")

    def run_command(*flags, plan="plan.csv"):
        defaults = ("--code", "generic", "--template", "job.in", "--field-mm", 100)
        flags = flags if "--code" in flags else (*defaults, *flags)
        return command("beam", "library", "campaign", plan, "--out", "my runs", *flags)

    return run_command


def run_process(*argv, environment=None):
    return subprocess.run(
        argv, env=environment, capture_output=True, text=True, timeout=TIMEOUT_S, check=False
    )


def read_directory():
    return {path.name: path.read_bytes() for path in Path("my runs").iterdir() if path.is_file()}


def write_plan(command):
    ranges = "--parameter", "energy_mev=5.6:6.4", "--parameter", "spot_fwhm_cm=0:0.4"
    Path("plan.csv").write_text(command("beam", "library", "plan", *ranges).stdout)


def build_and_fit(command):
    """Build the campaign's library, and assert that it finds the beam of independent scans."""
    built = command(
        "beam", "library", "build", "my runs/runs.csv", "--out", "own.npz", "--energy-mv", 6
    )
    assert built.status == 0, built.stderr
    Path("tank.csv").write_text(format_tank_scans(**TRUTH))
    flags = "tank.csv", "--library", "own.npz", "--detector", "small-diode"
    result = json.loads(command("beam", "fit", *flags, "--json").stdout)
    assert result["verdict"] == "good"
    for name, true_value in TRUTH.items():
        low, high = result["parameters"][name]["interval95"]
        assert result["parameters"][name]["status"] == "determined"
        assert low < true_value < high
    return built, flags


def test_beamnrc_campaign_recovers_the_beam_and_is_extended(command, write_campaign, environment):
    write_plan(command)
    templates = "--template", TEMPLATES / "phantom.egsinp", TEMPLATES / "linac.egsinp"
    assert (
        write_campaign(
            "--code", "beamnrc", *templates, "--field-mm", 50, "--jobs-per-run", 2
        ).status
        == 0
    )
    process = run_process(
        "bash", "my runs/run.sh", environment=environment | {"PARALLEL_JOBS": "2"}
    )
    assert process.returncode == 0, process.stderr
    built, fit_flags = build_and_fit(command)
    assert "BEAMnrc's model of a linac at 6 MV: 8 runs" in built.stdout
    assert "FWHM of the Gaussian focal spot in x and y" in built.stdout

    Path("more.csv").write_text(
        command("beam", "library", "refine", *fit_flags, "--runs", 1).stdout
    )
    assert write_campaign("--code", "beamnrc", plan="more.csv").status == 0
    process = run_process("bash", "my runs/run.sh", environment=environment)
    assert process.stdout.count("Running") == 2
    assert "9 runs" in build_and_fit(command)[0].stdout


@pytest.mark.parametrize("scheduler", ["bash", "slurm"])
def test_topas_job_array_resumes_and_recovers_the_beam(
    command, write_campaign, environment, scheduler
):
    def submit_array():
        if scheduler == "slurm":
            process = run_process("sbatch", "--wait", "my runs/run.sbatch", environment=environment)
            assert process.returncode == 0, process.stderr
            return
        for task in range(8):
            variables = environment | {"SLURM_ARRAY_TASK_ID": str(task)}
            assert run_process("bash", "my runs/run.sbatch", environment=variables).returncode == 0

    if scheduler == "slurm":
        # Only the private cluster of .ci/run is used, never one that this machine belongs to.
        if "DOSEDESK_SLURM_CONF" not in os.environ:
            pytest.skip(os.environ.get("DOSEDESK_SLURM_ERROR", "only .ci/run starts Slurm"))
        environment["SLURM_CONF"] = os.environ["DOSEDESK_SLURM_CONF"]
    write_plan(command)
    write_campaign("--code", "topas", "--template", TEMPLATES / "linac.txt", "--field-mm", 50)
    submit_array()
    outputs = sorted(Path("my runs").glob("run0*.csv"))
    times_ns = [path.stat().st_mtime_ns for path in outputs]
    outputs[2].unlink()
    Path("my runs/logs/run005_f50.incomplete").touch()

    refused = command("beam", "library", "build", "my runs/runs.csv", "--out", "own.npz")
    assert refused.status == 2
    assert "2 of 8 runs" in refused.stderr
    assert "run003_f50.csv is missing" in refused.stderr
    assert "run005_f50.csv is unfinished" in refused.stderr
    submit_array()
    pairs = enumerate(zip(outputs, times_ns, strict=True))
    assert [index for index, (path, ns) in pairs if path.stat().st_mtime_ns != ns] == [2, 4]
    build_and_fit(command)


def test_script_retries_a_job_that_failed_after_writing(write_campaign):
    write_campaign("--command", "cat {input} > {name}.csv; echo {name} >> calls; test -e ready")
    failed = run_process("bash", "my runs/run.sh")
    assert (failed.returncode, "Unfinished jobs: 2" in failed.stderr) == (1, True)
    Path("my runs/ready").touch()
    assert [run_process("bash", "my runs/run.sh").returncode for _ in range(2)] == [0, 0]
    assert Path("my runs/calls").read_text().split() == ["run001_f100", "run002_f100"] * 2


def test_script_without_command_stops_with_a_message(write_campaign):
    write_campaign()
    process = run_process("bash", "my runs/run.sh")
    assert (process.returncode, "--command" in process.stderr) == (2, True)


@pytest.mark.parametrize("placeholder", ["{note}", '"{note}"', "'{note}'"])
def test_script_keeps_values_as_text(write_campaign, placeholder):
    note = """it's "a" $(touch executed) `touch executed`; \\ *"""
    with Path("plan.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([["energy_mev", "note"], [6, note]])
    write_campaign("--command", f"printf %s {placeholder} > {{name}}.csv")
    assert run_process("bash", "my runs/run.sh").returncode == 0
    assert Path("my runs/run001_f100.csv").read_text() == note
    assert not Path("my runs/executed").exists()


def test_beamnrc_script_keeps_another_input_in_egs_home(write_campaign, environment):
    write_campaign("--code", "beamnrc", "--template", *TEMPLATES.glob("*.egsinp"), "--field-mm", 50)
    [generated] = Path("my runs").glob("run001*_beam.egsinp")
    (own := Path(environment["EGS_HOME"], "BEAM_linac", generated.name)).write_text("mine")
    process = run_process("bash", "my runs/run.sh", "0", environment=environment)
    assert (process.returncode, "differs" in process.stderr, own.read_text()) == (1, True, "mine")


@pytest.mark.parametrize("name", ["runs.csv", "run.sh", "run002_f100.in"])
def test_campaign_never_overwrites_a_file(write_campaign, name):
    Path("my runs").mkdir()
    Path("my runs", name).write_text("mine")
    outcome = write_campaign()
    assert (outcome.status, name in outcome.stderr) == (2, True)
    assert read_directory() == {name: b"mine"}


def test_dry_run_previews_without_writing(write_campaign):
    outcome = write_campaign("--dry-run")
    assert "job.in, line 1\n  - {energy_mev} {field_mm} {seed}\n  + 5 100 " in outcome.stdout
    assert not Path("my runs").exists()


def test_extension_keeps_edits_and_uses_new_seeds(write_campaign):
    write_campaign()
    table, batch = Path("my runs/runs.csv"), Path("my runs/run.sbatch")
    table.write_text(
        table.read_text().replace("file\n", "file,depths_mm\n").replace(".csv", ".csv,15")
    )
    batch.write_text(batch.read_text().replace("0-1\n", "0-1%4\n#SBATCH --time=9\n"))
    before = read_directory()
    assert "already in the campaign" in write_campaign().stderr
    Path("more.csv").write_text("energy_mev\n6\n7\n")
    assert "differs" in write_campaign("--ssd-mm", 900, plan="more.csv").stderr
    assert read_directory() == before

    assert write_campaign(plan="more.csv").status == 0
    after = read_directory()
    assert after["runs.csv"] == before["runs.csv"] + b"7,100,1000,run003_f100.csv,15\n"
    assert after["run.sbatch"] == before["run.sbatch"].replace(b"0-1%4", b"0-2%4")
    assert after["run.sh"].startswith(before["run.sh"])
    assert len({text.split()[2] for name, text in after.items() if name.endswith(".in")}) == 3


@pytest.mark.skipif(not shutil.which("flock"), reason="needs flock")
def test_script_skips_a_job_that_is_running(write_campaign):
    write_campaign("--command", "bash run.sh 0 > {name}.csv 2>&1 || true")
    assert run_process("bash", "my runs/run.sh", "0").returncode == 0
    assert "already running" in Path("my runs/run001_f100.csv").read_text()
