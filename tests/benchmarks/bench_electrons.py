"""S values, which must follow typing."""

from tests.benchmarks.workload import Workload

ROUND = {"nuclide": "Ac-225", "nucleus_radius_um": 4, "cell_radius_um": 7}
FLAT = {"nuclide": "Ac-225", "nucleus_axes_um": [8, 6, 3], "cell_axes_um": [16, 12, 4.5]}


def build_table_request(row_count):
    rows = (f"Tb-161,4,{5 + index / 100}" for index in range(row_count))
    content = "\n".join(["nuclide,nucleus_radius_um,cell_radius_um", *rows]).encode()
    return {"file": {"name": "cases.csv", "content": content}}


def list_workloads(shared):
    return [
        Workload("S values of Ac-225, round cell", "cell.compute_s_values", ROUND),
        Workload("S values of Ac-225, flat cell", "cell.compute_s_values", FLAT),
        Workload(
            "S values of 3 cases",
            "cell.compute_s_value_table",
            build_table_request(3),
            tolerance=1e-3,
        ),
        Workload(
            "S values of 1,000 cases",
            "cell.compute_s_value_table",
            build_table_request(1000),
            large=True,
        ),
    ]


def list_ratios(shared):
    return []
