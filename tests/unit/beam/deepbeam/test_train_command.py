"""`beam train` and `fit --model`, on a toy linac whose runs lie on no grid."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.cnn import generate_probe_inputs
from dosedesk.beam.deepbeam.file_format import read_model
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.commands.beam import train
from dosedesk.files import File
from dosedesk.training.beam import svr as beam_svr

NAMES = ("energy_mev", "spot_mm", "idle_deg")
LOW, HIGH = np.array([9, 1, 0]), np.array([11, 3, 1])
TRUTH = (10.3, 1.8, 0.2)


def write_scans(path, beam, deepest_mm=300, energy_mv=10.0):
    energy_mev, spot_mm, _ = beam
    depth_mm, across_mm = np.arange(1.0, deepest_mm, 2), np.arange(-70.0, 71, 2)
    depth_dose = (1 - np.exp(-2 * depth_mm / energy_mev)) * np.exp(-depth_mm / (25 * energy_mev))
    profile = 0.02 + 1 / (1 + np.exp((abs(across_mm) - 41) / spot_mm))
    beam = {"field_mm": (80.0, 80.0), "ssd_mm": 900.0, "energy_mv": energy_mv}
    scans = [
        Scan(depth_mm, 1e-16 * depth_dose, "depth", **beam),
        *(Scan(across_mm, profile, a, depth_mm=25.0, **beam) for a in ("crossplane", "inplane")),
    ]
    path.write_text(format_scan_table(scans), "utf-8")


def write_runs(path, values):
    rows = [f"{','.join(map(str, beam))},run{run}.csv" for run, beam in enumerate(values)]
    path.write_text("\n".join([f"{','.join(NAMES)},file", *rows]), "utf-8")
    return path


@pytest.fixture(scope="module")
def values():
    return np.random.default_rng(0).uniform(LOW, HIGH, (24, 3))


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory, values):
    run_directory = tmp_path_factory.mktemp("runs")
    for run, beam in enumerate(values):
        write_scans(run_directory / f"run{run}.csv", beam)
    write_runs(run_directory / "runs.csv", values)
    write_scans(run_directory / "tank.csv", TRUTH)
    write_scans(run_directory / "short.csv", TRUTH, deepest_mm=200)
    return run_directory


@pytest.fixture
def run_train(command, run_directory, monkeypatch):
    """Runs `beam train`, by default without the CNN, and with a short search."""
    monkeypatch.setattr(beam_svr, "PENALTIES", (30.0,))
    monkeypatch.setattr(beam_svr, "EPSILONS", (0.03,))
    monkeypatch.chdir(run_directory)

    def run_command(*flags, runs="runs.csv"):
        return command("beam", "train", runs, "--out", "own.npz", "--epochs", 0, *flags)

    return run_command


def run_fit(command, *argv):
    outcome = command("beam", "fit", *argv, "--model", "own.npz", "--json")
    assert outcome.status == 0, outcome.stderr
    return json.loads(outcome.stdout)


def assert_true_beam(result, tolerance):
    parameters = result["parameters"]
    assert [parameters[name]["value"] for name in NAMES[:2]] == pytest.approx(
        TRUTH[:2], abs=tolerance
    )
    assert (parameters["idle_deg"]["status"], result["verdict"]) == ("undetermined", "good")


def test_train_writes_a_model_that_fit_uses(run_train, command):
    outcome = run_train("--code", "EGSnrc", "--machine", "Toy")
    assert (outcome.status, outcome.stderr) == (0, "")
    for method in ("svr", "refined"):
        result = run_fit(command, "tank.csv", "--method", method)
        assert result["heading"] == "EGSnrc's model of a Toy at 10 MV"
        assert_true_beam(result, 0.05)


def test_trained_model_rejects_another_beam(run_train, command, run_directory):
    run_train()
    write_scans(run_directory / "other.csv", TRUTH, energy_mv=6.0)
    outcome = command("beam", "fit", "other.csv", "--model", "own.npz")
    assert outcome.status == 2
    assert "6 MV" in outcome.stderr


def test_train_like_takes_ranges_from_the_scans(run_train, command):
    run_train()
    assert "from 1 to 299 mm" in command("beam", "fit", "short.csv", "--model", "own.npz").stderr
    assert "1 to 199 mm" in run_train("--like", "short.csv").stdout
    assert_true_beam(run_fit(command, "short.csv"), 0.05)


def test_train_uses_the_selected_profiles_and_ranges(run_train, command):
    depth_dose, half = (
        "field_mm=80,from_mm=20",
        "field_mm=80x80,depth_mm=25,axis=inplane,from_mm=10",
    )
    run_train("--profile", depth_dose, "--profile", half)
    assert [(p.label, p.extent) for p in read_model(File.read("own.npz")).profiles] == [
        ("80 × 80 mm depth dose", "20 to 299 mm"),
        ("80 × 80 mm inplane at 25 mm", "10 to 70 mm"),
    ]
    assert_true_beam(run_fit(command, "tank.csv"), 0.05)


@pytest.mark.skipif(not find_spec("torch"), reason="Training the CNN needs the train extra.")
def test_train_exports_a_cnn(run_train, command):
    assert run_train("--epochs", 80, "--like", "short.csv").status == 0
    model = read_model(File.read("own.npz"))
    lengths = [profile.position_mm.size for profile in model.profiles]
    outputs = model.network.predict_parameters(
        generate_probe_inputs(lengths, model.network.input_scale)
    )
    np.testing.assert_allclose(outputs, model.network.probe_outputs, rtol=1e-10)
    assert_true_beam(run_fit(command, "tank.csv", "--method", "cnn"), 0.2)


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        (("--profile", "field_mm=100"), "all have 80 × 80 mm depth dose"),
        (("--profile", "field_mm=80,to_mm=400"), "covers only 1 to 299 mm"),
        (("--profile", "field_mm=80,from_mm=90,to_mm=30"), "range is -60 mm"),
        (("--profile", "field_mm=wide"), "must be one side or two"),
        (("--profile", "size=80"), "the inputs are field_mm"),
        (("--profile", "field_mm=80") * 2, "chosen twice"),
        (("--epochs", "-1"), "from 0 to 10000"),
        (("--energy-mv", "0"), "Energy is 0"),
        (("--out", "nowhere/own.npz"), "a directory that exists"),
    ],
)
def test_train_rejects_bad_flags(run_train, flags, expected_message):
    outcome = run_train(*flags)
    assert outcome.status == 2
    assert expected_message in outcome.stderr


@pytest.mark.parametrize(
    ("corrupt", "expected_message"),
    [
        (lambda values: values[:5], "at least 10"),
        (lambda values: values[:, [0, 0, 1]], "independently"),
        (lambda values: np.roll(values, 1, axis=0), "determine none"),
    ],
)
def test_train_rejects_bad_runs(run_train, run_directory, values, corrupt, expected_message):
    outcome = run_train(runs=write_runs(run_directory / "bad.csv", corrupt(values)))
    assert outcome.status == 2
    assert expected_message in outcome.stderr


def test_train_names_the_extra_when_pytorch_is_missing(run_train, monkeypatch):
    monkeypatch.setattr(train, "find_spec", lambda name: name != "torch")
    assert "--epochs 0" in run_train("--epochs", 5).stderr
