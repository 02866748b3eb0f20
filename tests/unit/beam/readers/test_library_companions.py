"""Library runs whose voxel data and uncertainties are in companion files."""

import hashlib
import json

import numpy as np
import pytest

from dosedesk.beam.library.run_files import read_run_files
from tests.support import dose_writers
from tests.support.toy_simulator import VOXEL_MM, format_tank_scans, simulate_grid

HISTORY_COUNT = 1e10


def format_gate_files(stem, dose, relative_sd):
    uncertainty = np.full(dose.shape, relative_sd)
    return {
        **dose_writers.write_metaimage_files(dose, stem, VOXEL_MM),
        **dose_writers.write_metaimage_files(uncertainty, f"{stem}-Uncertainty", VOXEL_MM),
    }


def format_topas_files(stem, dose, relative_sd):
    history_sd = dose * relative_sd * HISTORY_COUNT**0.5
    statistics = {"Sum": dose * HISTORY_COUNT, "Mean": dose, "Standard_Deviation": history_sd}
    return dose_writers.write_topas_binary_files(statistics, stem, VOXEL_MM)


@pytest.fixture(scope="module")
def grids():
    beams = [(energy, spot_sd) for energy in (5.5, 6.0, 6.5) for spot_sd in (0.5, 1.0, 1.5)]
    return {
        beam: simulate_grid((*beam, 50), seed, HISTORY_COUNT) for seed, beam in enumerate(beams)
    }


@pytest.fixture(params=[format_gate_files, format_topas_files])
def table_path(request, grids, tmp_path):
    """Every run has its own directory, with the same file names and headers."""
    rows = ["energy_mev,spot_sd_mm,field_mm,ssd_mm,file"]
    for index, ((energy_mev, spot_sd_mm), (dose, relative_sd)) in enumerate(grids.items()):
        (directory := tmp_path / f"run{index}").mkdir()
        files = request.param("dose", dose.T, relative_sd)
        for name, content in files.items():
            (directory / name).write_bytes(content)
        rows.append(f"{energy_mev},{spot_sd_mm},50,1000,run{index}/{next(iter(files))}")
    (path := tmp_path / "runs.csv").write_text("\n".join([*rows, ""]), "ascii")
    return path


def test_library_build_reads_companions_and_recovers_the_beam(command, table_path, tmp_path):
    library_path, tank_path = tmp_path / "library.npz", tmp_path / "tank.csv"
    input_paths = [table_path, *tmp_path.glob("run*/*")]
    built = command("beam", "library", "build", table_path, "--out", library_path, "--json")
    assert built.status == 0, built
    assert json.loads(built.stdout)["checksums"] == {
        path.relative_to(tmp_path).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in input_paths
    }
    tank_path.write_text(format_tank_scans(6.17, 0.23), "ascii")
    fitted = command("beam", "fit", tank_path, "--library", library_path, "--json")
    assert fitted.status == 0, fitted
    energy = json.loads(fitted.stdout)["parameters"]["energy_mev"]
    assert energy["value"] == pytest.approx(6.17, abs=0.05)


def test_run_files_carry_the_uncertainties(table_path):
    for scans in read_run_files(table_path).runs.scans:
        assert scans[0].dose_sd / scans[0].dose == pytest.approx(3e-4, rel=0.6)


def test_library_build_names_missing_voxel_data(command, table_path, tmp_path):
    (data_path,) = (
        path for path in tmp_path.glob("run4/dose.*") if path.suffix in (".raw", ".bin")
    )
    data_path.unlink()
    outcome = command("beam", "library", "build", table_path, "--out", tmp_path / "library.npz")
    assert outcome.status == 2
    assert "1 of 9 runs" in outcome.stderr
    assert "Add its voxel data" in outcome.stderr
