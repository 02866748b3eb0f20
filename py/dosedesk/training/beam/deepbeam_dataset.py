"""DeepBeam's PRIMO simulations of a Clinac 2300C/D at 6 MV (github.com/taborzbislaw/DeepBeam).

The project does not hold these data; `data_directory` is the directory that has `beam/DeepBeam`.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.library import LibraryMetadata

ABOUT = LibraryMetadata("PRIMO", "Clinac 2300C/D", energy_mv=6.0, filter="FF")
PARAMETER_NAMES = ("energy_mev", "energy_fwhm_mev", "spot_fwhm_cm", "divergence_deg")
FIELDS_MM = (30.0, 100.0, 300.0)
DEPTHS_MM = (None, 14.0, 50.0, 100.0, 200.0, 300.0)  # None is the depth dose.
SSD_MM = 1000.0
AXIS_MM = 250.0
SAMPLES_MM = np.arange(3.0, 498.0)

# The paper's set-ups: (field, depth) and the half-open range of samples, for each curve.
SETUPS: dict[int, dict[tuple[float, float | None], tuple[int, int]]] = {
    1: {
        (30, None): (0, 348),
        (30, 14): (177, 318),
        (100, None): (0, 348),
        (100, 14): (132, 363),
        (300, 14): (2, 493),
    },
    2: {(100, None): (0, 298), (100, 100): (159, 336), (300, 14): (65, 430), (300, 100): (50, 445)},
    3: {
        (100, None): (0, 298),
        (100, 14): (166, 329),
        (100, 100): (159, 336),
        (300, None): (0, 297),
        (300, 14): (65, 430),
        (300, 100): (50, 445),
    },
}
_ALL_CURVES = {(field, depth): (0, SAMPLES_MM.size) for field in FIELDS_MM for depth in DEPTHS_MM}


@dataclass(frozen=True)
class Runs:
    """`values` is (runs, 4), and `dose` is (runs, `FIELDS_MM`, `DEPTHS_MM`, `SAMPLES_MM`)."""

    names: tuple[str, ...]
    values: Floats
    dose: Floats

    def get_scans(self, run: int, setup: int | None = None) -> tuple[Scan, ...]:
        """Return one run's 1 mm samples: all 18 curves, or those of one of the paper's set-ups."""
        curves = _ALL_CURVES if setup is None else SETUPS[setup]
        return tuple(
            Scan(
                position_mm=SAMPLES_MM[start:stop] - (0 if depth is None else AXIS_MM),
                dose=self.dose[run, FIELDS_MM.index(field), DEPTHS_MM.index(depth), start:stop],
                axis="depth" if depth is None else "crossplane",
                field_mm=(float(field), float(field)),
                ssd_mm=SSD_MM,
                depth_mm=None if depth is None else float(depth),
                file=self.names[run],
                index=index,
            )
            for index, ((field, depth), (start, stop)) in enumerate(curves.items())
        )


@cache
def load_training_runs(data_directory: Path) -> Runs:
    """Return the 300 runs on the grid, in the order of their parameters."""
    directory = data_directory / "beam" / "DeepBeam" / "TrainingProfiles"
    stems = (path.name.removesuffix("_3.npz") for path in directory.glob("*_3.npz"))
    names = tuple(sorted(stems, key=lambda stem: [float(part) for part in stem.split("_")]))
    values = np.array([name.split("_") for name in names], dtype=float)
    return Runs(names, values, _load_doses(directory, names, ("_3", "_10", "_30")))


@cache
def load_test_runs(data_directory: Path) -> Runs:
    """Return the 15 test cases off the grid: report on them, and never choose a model by them."""
    directory = data_directory / "beam" / "DeepBeam" / "TestProfiles"
    truth = np.loadtxt(directory / "testGoals.txt", dtype=str, encoding="ascii")
    names = tuple(truth[:, 0].tolist())
    dose = _load_doses(directory, names, ("_fields", "_fields10", "_fields30"))
    return Runs(names, truth[:, 1:].astype(float), dose)


def _load_doses(directory: Path, names: tuple[str, ...], suffixes: tuple[str, ...]) -> Floats:
    def load_file(name: str) -> Floats:
        with np.load(directory / f"{name}.npz") as arrays:
            dose: Floats = arrays["arr_1"]
        return dose

    return np.array([[load_file(name + suffix) for suffix in suffixes] for name in names])
