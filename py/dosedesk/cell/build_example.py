"""Three synthetic experiments to start from: a dish assay, a spheroid and an imported image."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dosedesk.cell.compute_dose import DoseRequest, compute_dose
from dosedesk.cell.time_course_fields import TimeCourseFields
from dosedesk.checks import ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation
from dosedesk.result import Result
from dosedesk.serialisation import deserialise_record

type ExampleName = Literal["dish", "spheroid", "image"]

CELL_EXAMPLE_LABELS: dict[ExampleName, str] = {
    "dish": "Dish assay",
    "spheroid": "Spheroid",
    "image": "Imported image",
}
_SEED = 1
_CELL = {"source": "cytoplasm", "nucleus_radius_um": "4", "cell_radius_um": "7", "z0_gy": "0.7"}
_PLATING_EFFICIENCY = 0.6
# The peak activity in Bq per cell, and the number of cells seeded in each of its three dishes.
_ASSAY_GROUPS = ((0, 200), (5e-5, 300), (1e-4, 400), (2e-4, 1000), (3e-4, 2000), (4e-4, 5000))
_UPTAKE_TABLE = (
    "time_h,activity_bq_per_cell\n0,0\n1,0.000045\n2,0.000075\n4,0.0001\n4,0.00008\n"
    "8,0.000062\n24,0.000041\n48,0.000033\n"
)


@dataclass(frozen=True, kw_only=True)
class CellExampleRequest(ValidatedRecord):
    """The choice of an example.

    Attributes
    ----------
    name
        A colony assay on a dish, a spheroid, or cells from an image.
    """

    name: ExampleName = "dish"


@dataclass(frozen=True)
class CellExample(Result):
    """A synthetic experiment.

    Attributes
    ----------
    description
        What it shows.
    values
        The inputs of `cell.compute_dose` and of its exposure by field name, as a user types them.
    files
        Its tables: `time_course`, `positions`, or the `assay` for `cell.fit_assay`.
    """

    description: str
    values: dict[str, str]
    files: dict[str, File]


@operation
def build_example(request: CellExampleRequest) -> CellExample:
    """Build the inputs and tables of a synthetic cell experiment.

    Examples
    --------
    >>> list(dosedesk.build_cell_example(name="dish").files)
    ['time_course', 'assay']
    """
    return {"dish": _build_dish, "spheroid": _build_spheroid, "image": _build_image}[request.name]()


def _build_dish() -> CellExample:
    values = _CELL | {
        "nuclide": "Ac-225",
        "geometry": "monolayer",
        "cell_spacing_um": "20",
        "exposure_h": "168",
        "replate_h": "4",
        "target_tcp": "0.9",
    }
    time_course = File("dish-uptake.csv", _UPTAKE_TABLE.encode())
    return CellExample(
        "A synthetic dish assay: Ac-225 is taken up for 4 h, then the cells are washed and "
        f"replated. Its colony counts are simulated with z0 = {_CELL['z0_gy']} Gy.",
        values,
        {"time_course": time_course, "assay": _simulate_assay(values, time_course)},
    )


def _simulate_assay(values: dict[str, str], time_course: File) -> File:
    """Draw Poisson colony counts about the survival that the experiment's own model gives."""
    exposure_names = TimeCourseFields.__dataclass_fields__.keys()
    fields = {name: value for name, value in values.items() if name not in exposure_names}
    exposure = {name: value for name, value in values.items() if name in exposure_names}
    request = fields | {"exposure": exposure | {"time_course": time_course}}
    curve = compute_dose(deserialise_record(DoseRequest, request)).curve
    assert curve is not None
    activities_bq, survival = curve.amounts.activity_bq_per_cell, curve.survival
    assert activities_bq is not None
    assert survival is not None
    generator = np.random.default_rng(_SEED)
    rows = ["activity_bq_per_cell,cells_seeded,colonies"]
    for activity_bq, seeded in _ASSAY_GROUPS:
        log_survival = np.interp(activity_bq, activities_bq, np.log(survival))
        counts = generator.poisson(seeded * _PLATING_EFFICIENCY * np.exp(log_survival), 3)
        rows += [f"{activity_bq:.5f},{seeded},{count}" for count in counts]
    return File("dish-colonies.csv", "\n".join([*rows, ""]).encode())


def _build_spheroid() -> CellExample:
    values = _CELL | {
        "source": "surface",
        "nuclide": "At-211",
        "geometry": "spheroid",
        "spheroid_radius_um": "150",
        "uptake_length_um": "40",
        "activity_bq_per_cell": "0.001",
        "exposure_h": "48",
        "target_tcp": "0.9",
    }
    description = "A synthetic spheroid: At-211 binds to the cells, less so with depth."
    return CellExample(description, values, {})


def _build_image() -> CellExample:
    """A jittered hexagonal layer with gaps, whose uptake falls with distance from a vessel."""
    generator = np.random.default_rng(_SEED)
    row, column = np.divmod(np.arange(2000), 50)
    lattice_um = 18 * np.column_stack([column + row % 2 / 2, row * np.sqrt(0.75)])
    centres_um = lattice_um + generator.uniform(0, 3, lattice_um.shape)
    vessel_distance_um = np.hypot(centres_um[:, 0] - 350, centres_um[:, 1] - 300)
    intensities = 900 * np.exp(-vessel_distance_um / 250) * generator.lognormal(0, 0.4, len(row))
    is_cell = (vessel_distance_um > 50) & (generator.random(len(row)) < 0.9)
    cells = np.column_stack([centres_um, intensities])[is_cell].tolist()
    rows = [f"Cell\t{x:.1f}\t{y:.1f}\t{intensity:.1f}\n" for x, y, intensity in cells]
    text = "Object type\tCentroid X µm\tCentroid Y µm\tCell: Cy5 mean\n" + "".join(rows)
    values = _CELL | {
        "source": "surface",
        "nuclide": "Pb-212",
        "geometry": "positions",
        "activity_column": "Cell: Cy5 mean",
        "activity_bq_per_cell": "0.0005",
        "exposure_h": "72",
        "lq_alpha_per_gy": "0.3",
        "lq_beta_per_gy2": "0.03",
        "target_survival": "0.1",
    }
    description = (
        "A synthetic image in QuPath's export format: Pb-212 binds in proportion to a "
        "fluorescent label, which falls with distance from a vessel."
    )
    return CellExample(description, values, {"positions": File("cells.tsv", text.encode())})
