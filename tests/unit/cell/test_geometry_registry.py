"""A new geometry takes one file and one line of the registry."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dosedesk import api
from dosedesk.cell.geometries import registry

ROOT = Path(__file__).parents[3]
PAIR_MODULE = '''
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dosedesk.cell.geometries.definition import GeometryDefinition, Layout
from dosedesk.checks import Quantity, ValidatedRecord
from dosedesk.dosimetry.geometry.arrangement import RepresentativeCell, Shells


@dataclass(frozen=True, kw_only=True)
class PairFields(ValidatedRecord):
    """Two cells."""

    pair_distance_um: Annotated[float, Quantity("Pair distance", "µm", 1, 100)] | None = None


@dataclass(frozen=True)
class Pair(RepresentativeCell):
    distance_um: float
    cell_count: float = 2

    def get_shells(self, reach_um):
        return Shells(np.array([self.distance_um]), np.ones(1))

    def compute_medium_scores(self, particle):
        return particle.compute_medium_scores(None)


def build_layout(fields, cell):
    return Layout(Pair(fields.pair_distance_um), fields.pair_distance_um)


GEOMETRY = GeometryDefinition("Cell pair", PairFields, build_layout, (("pair_distance_um",),))
'''
# The directory in argv[1] overlays the package of geometries.
SCRIPT = """
import json, sys
from dosedesk.cell import geometries
geometries.__path__.insert(0, sys.argv[1])
from dosedesk.checks import get_field_types
from dosedesk.cli import main
from dosedesk.keyword_api.signatures import build_signature
from dosedesk.cell.compute_dose import DoseRequest
from tools import api, typescript

flags = "--source surface --nuclide At-211 --nucleus-radius-um 4 --cell-radius-um 7 --json"
for geometry in ("pair", "suspension"):
    main(["cell", "dose", *flags.split(), "--geometry", geometry, "--pair-distance-um", "20"])
print(json.dumps({
    "annotation": api.format_annotation(get_field_types(DoseRequest)["geometry"], {}),
    "parameters": list(build_signature("cell.fit_assay").parameters),
    "typescript": typescript.format_declarations(),
}))
"""


def test_registered_geometry_reaches_the_command_the_api_and_the_page(tmp_path):
    source = Path(registry.__file__).read_text("utf-8")
    extended = source.replace('    "positions",\n', '    "positions",\n    "pair",\n')
    (tmp_path / "registry.py").write_text(extended, "utf-8")
    (tmp_path / "pair.py").write_text(PAIR_MODULE, "utf-8")
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(ROOT / "py")},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    dose, generated = map(json.loads, process.stdout.splitlines())

    cell = {"nuclide": "At-211", "nucleus_radius_um": 4, "cell_radius_um": 7}
    rows = api.call("cell.compute_s_values", cell | {"neighbour_distance_um": 20})["cross_s_values"]
    (expected_gy,) = (row["total_gy_per_decay"] for row in rows if row["source"] == "surface")
    assert dose["cross_dose_gy"] == pytest.approx(expected_gy, rel=0.005)
    assert (dose["geometry"], dose["cells"], dose["cell_spacing_um"]) == ("pair", 2, 20)
    assert "applies to the geometry pair, but geometry='suspension'" in process.stderr
    assert generated["annotation"].endswith("'positions', 'pair']")
    assert "pair_distance_um" in generated["parameters"]
    for expected in ('"positions" | "pair";', "pair_distance_um: number", '"pair": "Cell pair"'):
        assert expected in generated["typescript"]
