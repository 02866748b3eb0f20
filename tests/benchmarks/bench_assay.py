"""Assay fits, and tables at their size limit."""

from pathlib import Path

import numpy as np

from tests.benchmarks.bench_alpha import build_case_table
from tests.benchmarks.workload import Workload
from tests.support.table_writers import create_text_file, read_fixture

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
MONOLAYER = {
    "source": "surface",
    "nucleus_radius_um": 4,
    "cell_radius_um": 7,
    "geometry": "monolayer",
    "cell_spacing_um": 16,
    "exposure": {"exposure_h": 168, "replate_h": 24},
}


def build_large_assay():
    """Twelve series, each of 100 doses with eight dishes."""
    generator, doses_gy = np.random.default_rng(0), np.linspace(0, 4, 100).repeat(8)
    rows = (
        f"Line {letter},{dose_gy:.4f},2000,{generator.poisson(1200 * np.exp(-0.8 * dose_gy))}\n"
        for letter in "ABCDEFGHIJKL"
        for dose_gy in doses_gy
    )
    return vars(create_text_file("series,dose_gy,cells_seeded,colonies\n" + "".join(rows)))


def list_workloads(shared):
    colonies, x_rays = (
        {"name": name, "content": (EXAMPLES / name).read_bytes()}
        for name in ("colonies.csv", "x-rays.csv")
    )
    actinium = MONOLAYER | {"nuclide": "Ac-225", "file": colonies, "reference": {"file": x_rays}}
    lutetium = MONOLAYER | {"nuclide": "Lu-177", "file": x_rays, "uptake_spread": 0.5}
    workbook = vars(read_fixture("assay_percent_format.xlsx"))
    header, rows = build_case_table(10_000).split(b"\n", 1)
    content = header + b"\n" + 100 * rows
    cases = {"file": {"name": "cases.csv", "content": content}, "method": "surrogate"}
    return [
        Workload("assay, z0 and RBE in a monolayer", "cell.fit_assay", actinium, tolerance=1e-3),
        Workload("assay, α and β with log-normal uptake", "cell.fit_assay", lutetium, large=True),
        Workload(
            "assay, 12 series of 800 dishes",
            "cell.fit_assay",
            MONOLAYER | {"nuclide": "Ac-225", "file": build_large_assay()},
            large=True,
        ),
        Workload("columns of a workbook", "alpha.inspect_table", {"file": workbook}),
        Workload("table, 1,000,000 rows, surrogate", "alpha.table", cases, large=True),
    ]


def list_ratios(shared):
    return []
