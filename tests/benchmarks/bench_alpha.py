"""The alpha calculator: its operations, and its speed against plain methods."""

import compileall
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from dosedesk import api
from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, SOURCES
from tests.benchmarks.workload import Ratio, Workload, measure_best_seconds, measure_time_ratio
from tests.support import reference_alpha

CELL = {"nucleus_radius_um": 4.3, "cell_radius_um": 7.1}
SINGLE = {"source": "cytoplasm", "energy_mev": 5.87, **CELL}
CHAIN = {"source": "cytoplasm", "nuclide": "Ac-225", **CELL}
CLUSTER = CHAIN | {"source": "cluster-cytoplasm"}
FLAT = {
    "source": "surface",
    "nuclide": "Ac-225",
    "nucleus_axes_um": [7, 5, 2.5],
    "cell_axes_um": [15, 11, 4],
}
Z0 = {"z0_gy": 0.6}
SPHEROID = {
    **Z0,
    "exposure": {"decays_per_cell": 2},
    "uptake_spread": 0.7,
    "labelled_fraction": 0.8,
}
ASSAY = {"name": "assay.csv", "content": b"dose_gy,survival\n0.5,0.55\n1,0.33\n2,0.09\n3,0.035\n"}
COMMAND = Path(sys.executable).with_name("dosedesk")


def build_case_table(rows):
    rng = np.random.default_rng(rows)
    nucleus_um = rng.uniform(2, 10, rows)
    columns = (
        rng.choice(SOURCES, rows),
        rng.uniform(3.9, 9, rows),
        nucleus_um,
        nucleus_um * rng.uniform(1.26, 1.99, rows),
    )
    lines = ("{},{:.3f},{:.3f},{:.3f}\n".format(*row) for row in zip(*columns, strict=True))
    return ("source,energy_mev,nucleus_radius_um,cell_radius_um\n" + "".join(lines)).encode()


def list_workloads(shared):
    def build_table_workload(rows, method):
        request = {
            "file": {"name": "cases.csv", "content": build_case_table(rows)},
            "method": method,
        }
        return Workload(f"table, {rows:,} rows, {method}", "alpha.table", request, large=rows > 100)

    def build_spheroid_workload(radius_um, name, **options):
        request = CHAIN | SPHEROID | {"spheroid_radius_um": radius_um}
        return Workload(f"spheroid, {name} cells", "alpha.spheroid", request, **options)

    fine = SINGLE | {"source": "cluster-cytoplasm", "method": "monte-carlo", "precision": 5e-5}
    return [
        *(
            Workload(f"moments, {method}", "alpha.moments", SINGLE | {"method": method})
            for method in ("integral", "surrogate", "monte-carlo")
        ),
        Workload("moments, Monte Carlo to 0.005%", "alpha.moments", fine, large=True),
        Workload("three methods", "alpha.verify", CHAIN),
        Workload("nuclide list", "alpha.emitters", {}),
        Workload("decay chain", "alpha.chain", {"nuclide": "Th-227"}),
        Workload("survival, Ac-225", "alpha.survival", CHAIN | Z0),
        Workload("survival, Ac-225 in a cluster", "alpha.survival", CLUSTER | Z0),
        Workload("survival, Ac-225 in a flat cell", "alpha.survival", FLAT | Z0),
        Workload(
            "survival, Ac-225, spread of sizes", "alpha.survival", CHAIN | Z0 | {"size_spread": 0.2}
        ),
        Workload("spectrum, Ac-225", "alpha.spectrum", CHAIN, tolerance=1e-4),
        Workload("spectrum, Ac-225 in a cluster", "alpha.spectrum", CLUSTER, large=True),
        Workload(
            "multi-hit, Ac-225, 2 Gy", "alpha.multi_hit", CHAIN | {"dose_gy": 2}, tolerance=1e-4
        ),
        Workload(
            "multi-hit, cluster, 200 Gy", "alpha.multi_hit", CLUSTER | {"dose_gy": 200}, large=True
        ),
        Workload("z0 fit", "alpha.fit_z0", CHAIN | {"file": ASSAY}),
        Workload("map, 198 cases", "alpha.grid", {"source": "cytoplasm"}),
        Workload(
            "map, 9,000 cases",
            "alpha.grid",
            {"source": "cytoplasm", "energies_mev": "4:9:0.01"},
            large=True,
        ),
        build_table_workload(100, "integral"),
        *(build_table_workload(rows, "integral") for rows in (1000, 10_000)),
        *(build_table_workload(rows, "surrogate") for rows in (10_000, 100_000)),
        build_spheroid_workload(100, "1,400"),
        build_spheroid_workload(283, "33,000", large=True),
        build_spheroid_workload(881, "1,000,000", large=True),
    ]


def measure_figure_of_merit_gain(row):
    """Of 1 / (relative variance of ⟨z1⟩ × CPU time), at the default precision."""
    keys = ("source", "energy_mev", "nucleus_radius_um", "cell_radius_um")
    request = {key: row[key] for key in keys} | {"method": "monte-carlo"}
    api.call("alpha.moments", request)
    start = process_time()
    ours = [api.call("alpha.moments", request | {"seed": seed})["z1_gy"] for seed in range(100)]
    our_cost = np.var(ours, ddof=1) / np.mean(ours) ** 2 * (process_time() - start) / len(ours)
    reference_alpha.compute_energy_mev(1.0)
    start = process_time()
    z_gy, _ = reference_alpha.sample_single_hits(
        row["source"], *(float(row[key]) for key in keys[1:]), 2_000_000
    )
    return z_gy.var() / len(z_gy) / z_gy.mean() ** 2 * (process_time() - start) / our_cost


def measure_spheroid_gain():
    """The whole operation, against a pair sum of the same three kernels on 33,401 cells."""
    request = SINGLE | Z0 | {"exposure": {"decays_per_cell": 2}, "spheroid_radius_um": 284}
    points = reference_alpha.build_cubic_centres(1, 20)
    assert api.call("alpha.spheroid", request)["cells"] == len(points)
    (ours,) = measure_best_seconds(partial(api.call, "alpha.spheroid", request))
    (theirs,) = measure_best_seconds(
        partial(reference_alpha.sum_lattice_pairs, points, np.ones(len(points)), np.ones((3, 20))),
        repeats=1,
    )
    return theirs / ours


def build_process_runner(*argv):
    compileall.compile_dir(Path(api.__file__).parent, quiet=1)  # As pip does when it installs.
    return partial(
        subprocess.run, argv, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def measure_command_over_numpy(*emitter):
    flags = ["--source", "surface", "--nucleus-radius-um", "4.3", "--cell-radius-um", "7.1"]
    ours = build_process_runner(COMMAND, "alpha", "moments", *flags, *emitter)
    return measure_time_ratio(
        ours, build_process_runner(sys.executable, "-c", "import numpy"), repeats=15
    )


def measure_table_over_copy():
    copy = "import numpy, csv, sys; csv.writer(sys.stdout).writerows(csv.reader(open(sys.argv[1])))"
    with TemporaryDirectory() as directory:
        path = Path(directory, "cases.csv")
        path.write_bytes(build_case_table(100_000))
        ours = build_process_runner(COMMAND, "alpha", "table", path, "--method", "surrogate")
        return measure_time_ratio(ours, build_process_runner(sys.executable, "-c", copy, path))


def list_ratios(shared):
    return [
        *(
            Ratio(
                f"Monte Carlo's figure of merit over plain sampling, {row['source']}",
                partial(measure_figure_of_merit_gain, row),
                at_least=1000 if row["source"] in CLUSTERS else 100,
            )
            for row in data.read_rows("paper_table4")
        ),
        Ratio("spheroid's speed over a pair sum", measure_spheroid_gain, at_least=200),
        Ratio(
            "command for one energy over importing NumPy",
            partial(measure_command_over_numpy, "--energy-mev", "6"),
            at_most=1.5,
        ),
        Ratio(
            "command for Ac-225 over importing NumPy",
            partial(measure_command_over_numpy, "--nuclide", "Ac-225"),
            at_most=1.5,
        ),
        Ratio(
            "command for 100,000 surrogate rows over copying them",
            measure_table_over_copy,
            at_most=4,
        ),
    ]
