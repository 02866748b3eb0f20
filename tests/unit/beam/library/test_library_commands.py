"""From a plan to a fit, by the commands."""

import json

import numpy as np
import pytest

from dosedesk.beam.readers.formats.scan_table import format_scan_table


def write_3ddose(path, toy, values, field_mm, random):
    borders_mm, depth_borders_mm = np.arange(-72.0, 73, 4), np.arange(0.0, 121, 4)
    x_mm, z_mm = borders_mm[1:] - 2, depth_borders_mm[1:] - 2
    across = np.array([toy.compute_dose(values, field_mm, depth_mm, x_mm) for depth_mm in z_mm])
    dose = (
        toy.compute_dose(values, field_mm, None, z_mm)[:, None, None]
        * across[:, None]
        * across[..., None]
    )
    parts = (
        [x_mm.size, x_mm.size, z_mm.size],
        borders_mm / 10,
        borders_mm / 10,
        depth_borders_mm / 10,
    )
    parts += (dose.ravel() * random.normal(1, 0.003, dose.size), np.full(dose.size, 0.003))
    path.write_text("\n".join(" ".join(map("{:.5g}".format, p)) for p in parts), encoding="ascii")


def test_commands_plan_build_and_fit_3d_doses(command, toy, tmp_path):
    ranges = "--parameter", "energy_mev=9:11", "--parameter", "spot_mm=0.5:3"
    header, *planned = command("beam", "library", "plan", "--runs", 10, *ranges).stdout.split()
    rows, random = [f"{header},file,field_mm,ssd_mm,depths_mm"], np.random.default_rng(0)
    (tmp_path / "doses").mkdir()
    for run, line in enumerate(planned):
        values = (*map(float, line.split(",")), 1)
        write_3ddose(tmp_path / "doses" / f"{run}.3ddose", toy, values, 50, random)
        rows.append(f"{line},doses\\{run}.3ddose,50,900,50")
    (tmp_path / "runs.csv").write_text("\n".join(rows), encoding="utf-8")
    library, about = tmp_path / "mine", ("--code", "EGSnrc", "--define", "spot_mm=Gaussian SD")
    built = command("beam", "library", "build", tmp_path / "runs.csv", "--out", library, *about)
    assert built.status == 0, built.stderr
    assert "Gaussian SD" in command("beam", "library", "show", library).stdout

    write_3ddose(tmp_path / "new.3ddose", toy, (10.4, 1.2, 1), 50, random)
    scans = tmp_path / "new.3ddose", "--set", "new.3ddose:field_mm=50", "--library", library
    result = json.loads(command("beam", "fit", *scans, "--json").stdout)
    assert result["heading"].startswith("EGSnrc's")
    assert [p["value"] for p in result["parameters"].values()] == pytest.approx(
        [10.4, 1.2], abs=0.1
    )
    assert len(command("beam", "library", "refine", *scans, "--runs", 3).stdout.split()) == 4


def test_fit_rejects_scans_of_another_energy(command, clinac, toy_library, tmp_path):
    (tmp_path / "scans.csv").write_text(
        format_scan_table(clinac(0.5, 0.5, 0.5, 0.5)), encoding="utf-8"
    )
    (tmp_path / "toy.npz").write_bytes(toy_library.file.content)
    outcome = command("beam", "fit", tmp_path / "scans.csv", "--library", tmp_path / "toy.npz")
    assert outcome.status == 2
    assert "the model is for 10 MV" in outcome.stderr
