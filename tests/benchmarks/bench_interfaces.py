"""What the command and the Python API add to the time of an operation."""

import io
import os
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import dosedesk
from dosedesk import api, cli
from tests.benchmarks.workload import Ratio, measure_best_seconds, measure_time_ratio
from tools.project import ROOT

CELL = "--nuclide Pb-212 --nucleus-radius-um 5.2 --cell-radius-um 8.3"
COMMANDS = {
    "alpha survival": f"{CELL} --source cytoplasm --z0-gy 0.8",
    "alpha fit-z0": f"assay.csv {CELL} --source surface",
    "cell dose": f"{CELL} --source surface --geometry monolayer --cell-spacing-um 21 "
    "--decays-per-cell 8 --z0-gy 0.8",
    "cell s-values": CELL,
    "beam scans": "tank.mcc",
    "beam analyse": "scans.csv",
    "beam fit": "scans.csv",
    "beam compare": "scans.csv --simulated scans.csv",
    "beam library plan": "",
}


def run_python(*arguments):
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=variables)


def run_in_process(argv):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        assert cli.main(argv) == 0


def measure_command_overhead(name):
    """Return a command's time over that of importing NumPy plus running it with warm modules."""
    argv = shlex.split(f"{name} {COMMANDS[name]}")
    with TemporaryDirectory() as directory, chdir(directory):
        copytree(ROOT / "docs" / "examples", ".", dirs_exist_ok=True)
        Path("scans.csv").write_bytes(api.call("beam.example", {})["files"][0]["content"])
        command, numpy_import, operation = measure_best_seconds(
            partial(run_python, "-m", "dosedesk", *argv),
            partial(run_python, "-c", "import numpy"),
            partial(run_in_process, argv),
            repeats=7,
        )
    return command / (numpy_import + operation)


def measure_import_overhead():
    ours, empty = (partial(run_python, "-c", code) for code in ("import dosedesk", ""))
    return measure_time_ratio(ours, empty, repeats=15)


def measure_function_overhead():
    request = {"source": "cytoplasm", "nuclide": "Pb-212", "z0_gy": 0.8}
    request |= {"nucleus_radius_um": 5.2, "cell_radius_um": 8.3}
    return measure_time_ratio(
        partial(dosedesk.compute_survival, **request),
        partial(api.call, "alpha.survival", request),
        repeats=30,
    )


def list_workloads(shared):
    return []


def list_ratios(shared):
    return [
        Ratio("import dosedesk over starting Python", measure_import_overhead, at_most=1.2),
        Ratio("compute_survival over api.call", measure_function_overhead, at_most=1.2),
        *(
            Ratio(
                f"dosedesk {name} over importing NumPy and computing",
                partial(measure_command_overhead, name),
                at_most=2,
            )
            for name in COMMANDS
        ),
    ]
