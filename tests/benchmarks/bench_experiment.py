"""The worked examples, and the propagation of input ranges."""

from tests.benchmarks.workload import Workload

MONOLAYER = {
    "source": "cytoplasm",
    "nuclide": "Ac-225",
    "nucleus_radius_um": 4,
    "cell_radius_um": 7,
    "geometry": "monolayer",
    "cell_spacing_um": 20,
    "z0_gy": 0.7,
    "exposure": {"activity_bq_per_cell": 1e-4, "exposure_h": 24},
}
RANGES = {"nucleus_radius_um": (3.5, 4.5), "activity_factor": (0.9, 1.1)}


def list_workloads(shared):
    uncertainty = "cell.compute_uncertainty"
    more_ranges = RANGES | {"cell_radius_um": (6, 8), "retain.Bi-213": (0.5, 1)}
    return [
        Workload("Example of a dish assay", "cell.build_example", {"name": "dish"}),
        Workload(
            "Monolayer, 2 ranges", uncertainty, MONOLAYER | {"ranges": RANGES}, tolerance=1e-4
        ),
        Workload(
            "Monolayer, 4 ranges", uncertainty, MONOLAYER | {"ranges": more_ranges}, large=True
        ),
    ]


def list_ratios(shared):
    return []
