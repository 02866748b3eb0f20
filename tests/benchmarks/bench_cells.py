"""Cell experiments: each geometry, and their speed against plain methods."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dosedesk import api
from tests.benchmarks.bench_alpha import COMMAND, build_process_runner
from tests.benchmarks.workload import Ratio, Workload, measure_best_seconds, measure_time_ratio
from tests.support import reference_alpha
from tests.support import reference_cells as reference
from tests.support.table_writers import create_text_file

CELL = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
FLAT_CELL = {"source": "surface", "nucleus_axes_um": [7, 5, 2.5], "cell_axes_um": [15, 11, 4]}
EXPOSURE = {
    "activity_bq_per_cell": 1e-4,
    "exposure_h": 72,
    "medium_kbq_per_ml": 1,
    "incubation_h": 4,
}
ACTINIUM = {"nuclide": "Ac-225", "z0_gy": 0.7, "exposure": EXPOSURE}
LUTETIUM = {
    "nuclide": "Lu-177",
    "lq_alpha_per_gy": 0.3,
    "lq_beta_per_gy2": 0.03,
    "exposure": {"activity_bq_per_cell": 0.01, "exposure_h": 168},
}
MONOLAYER = {"geometry": "monolayer", "cell_spacing_um": 16}
# Ac-225's longest alpha range, plus the two radii.
ALPHA_REACH_UM = 96


def build_positions(shape):
    rng = np.random.default_rng(0)
    centres_um = reference.sample_random_centres(rng, shape, 16, 3.9)
    return reference.format_positions(centres_um, rng.lognormal(0, 0.5, len(centres_um)))


def build_time_course(row_count):
    rows = (f"{index / 5},{1e-4 * 0.995**index:.4g}\n" for index in range(row_count))
    return vars(create_text_file("time_h,activity_bq_per_cell\n" + "".join(rows)))


def list_workloads(shared):
    def build_workload(name, request, **options):
        return Workload(f"cell dose, {name}", "cell.compute_dose", request, **options)

    def build_positions_workload(name, shape, **options):
        request = CELL | ACTINIUM | {"geometry": "positions", "positions": build_positions(shape)}
        request["exposure"] = {"decays_per_cell": 5}
        return build_workload(f"{name} positions", request, tolerance=1e-3, **options)

    inverse = {"uptake_spread": 0.8, "target_tcp": 0.9}
    spheroid = {"geometry": "spheroid", "spheroid_radius_um": 280}
    colony = MONOLAYER | {"geometry": "colony", "colony_radius_um": 100}
    largest = {"lattice": "face-centred-cubic", "spheroid_radius_um": 820}
    return [
        build_workload("Ac-225 monolayer", CELL | ACTINIUM | MONOLAYER),
        build_workload("Ac-225 monolayer, inverse", CELL | ACTINIUM | MONOLAYER | inverse),
        build_workload("Lu-177 monolayer, inverse", CELL | LUTETIUM | MONOLAYER | inverse),
        build_workload(
            "Ac-225 flat monolayer",
            FLAT_CELL | ACTINIUM | MONOLAYER | {"cell_spacing_um": 30},
            tolerance=1e-3,
        ),
        build_workload(
            "time course of 500 points",
            CELL | ACTINIUM | MONOLAYER | {"exposure": {"time_course": build_time_course(500)}},
            large=True,
        ),
        build_workload("Ac-225 colony", CELL | ACTINIUM | colony),
        build_workload("Lu-177 spheroid, 33,000 cells", CELL | LUTETIUM | spheroid),
        build_workload(
            "largest spheroid", CELL | ACTINIUM | spheroid | largest, large=True, heap_limit_mb=500
        ),
        build_positions_workload("2,000", (50, 40)),
        build_positions_workload("1,000,000", (1000, 1000), large=True, heap_limit_mb=500),
    ]


def measure_electron_spheroid_gain():
    """The whole operation, against a chunked pair sum that interpolates a tabulated kernel."""
    request = CELL | LUTETIUM | {"geometry": "spheroid", "spheroid_radius_um": 280}
    centres_um = reference_alpha.build_cubic_centres(14, 280)
    assert api.call("cell.compute_dose", request)["cells"] == len(centres_um)
    nodes_um = np.linspace(0, 600, 1024)
    kernel = partial(np.interp, xp=nodes_um, fp=1 / (1 + nodes_um**2))
    pair_sum = partial(reference.sum_over_pairs, centres_um, np.ones(len(centres_um)), kernel, 4)
    (ours_s,) = measure_best_seconds(partial(api.call, "cell.compute_dose", request), repeats=10)
    return measure_best_seconds(pair_sum, repeats=1)[0] / ours_s


def measure_positions_over_tree(shape):
    baseline = (
        "import sys, numpy; from scipy.spatial import cKDTree; "
        "points = numpy.loadtxt(sys.argv[1], delimiter=',', skiprows=1)[:, :-1]; "
        f"cKDTree(points).query_pairs({ALPHA_REACH_UM}, output_type='ndarray')"
    )
    flags = "--source surface --nuclide Ac-225 --nucleus-radius-um 4 --cell-radius-um 7 --z0-gy 0.7"
    flags += " --decays-per-cell 5 --json --geometry positions --positions"
    with TemporaryDirectory() as directory:
        path = Path(directory, "cells.csv")
        path.write_bytes(build_positions(shape)["content"])
        ours = build_process_runner(COMMAND, "cell", "dose", *flags.split(), path)
        return measure_time_ratio(
            ours, build_process_runner(sys.executable, "-c", baseline, path), repeats=2
        )


def list_ratios(shared):
    return [
        Ratio(
            "Lu-177 spheroid's speed over a pair sum", measure_electron_spheroid_gain, at_least=500
        ),
        *(
            Ratio(
                f"command for 200,000 positions in {len(shape)}D over listing pairs with cKDTree",
                partial(measure_positions_over_tree, shape),
                at_most=2,
            )
            for shape in ((500, 400), (80, 50, 50))
        ),
    ]
