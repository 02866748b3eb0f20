"""A toy linac with closed-form curves, which shares no code with the fit or the library."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.special import ndtr

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.parameters import infer_parameter
from dosedesk.beam.forward_model.synthetic_scans import select_typical_curves, synthesise_scans
from dosedesk.beam.library.build import BuildRequest, LibraryRun, build
from dosedesk.beam.library.plan import PlanRequest, plan


@dataclass(frozen=True)
class ToyLinac:
    """10 MV at SSD 900 mm, in 4 mm voxels. The parameter `idle` changes nothing."""

    parameters = (
        infer_parameter("energy_mev", 9, 11),
        infer_parameter("spot_mm", 0.5, 3),
        infer_parameter("idle", 1, 2),
    )
    curves = ((50.0, None), (200.0, None), (50.0, 50.0), (200.0, 50.0), (200.0, 150.0))
    about = LibraryMetadata(code="Toy", machine="toy linac", energy_mv=10)
    ssd_mm = 900.0
    voxel_mm = 4.0

    def compute_dose(self, values, field_mm, depth_mm, x_mm, blur_mm=0.0):
        energy, spot, _ = values
        if depth_mm is None:
            attenuation = (0.0052 - 4e-6 * field_mm) * (10 / energy) ** 0.5
            return np.exp(-attenuation * x_mm) * (1 - 0.7 * np.exp(-x_mm / (0.6 * energy)))
        scale = (self.ssd_mm + depth_mm) / 1000
        sigma_mm = np.hypot(np.hypot(1.5, spot) * scale, blur_mm)
        inside = ndtr((field_mm / 2 * scale - abs(x_mm)) / sigma_mm)
        return 0.03 + inside * (1 + 0.04 * (10.5 - energy) * (x_mm / scale / 100) ** 2)

    def simulate_scans(self, values, seed, noise=0.002):
        """Averaged over voxels, with each run's own normalisation."""
        random, scans = np.random.default_rng(seed), []
        for field_mm, depth_mm in self.curves:
            centres_mm = np.arange(2.0, 300, 4) if depth_mm is None else np.arange(-138.0, 139, 4)
            within = centres_mm[:, None] + self.voxel_mm * (np.arange(20) - 9.5) / 20
            dose = self.compute_dose(values, field_mm, depth_mm, within).mean(axis=1)
            dose *= random.uniform(1e-17, 9e-17) * random.normal(1, noise, dose.size)
            scans.append(
                self._create_scan(centres_mm, dose, field_mm, depth_mm, voxel_mm=(4.0, 4.0, 4.0))
            )
        return tuple(scans)

    def measure_scans(
        self, values, blur_mm=0.0, shift_mm=0.0, wider_mm=0.0, step_mm=1.0, curves=None
    ):
        scans = []
        for field_mm, depth_mm in curves or self.curves:
            if depth_mm is None:
                x_mm = np.arange(0, 290, step_mm)
                dose = self.compute_dose(values, field_mm, None, x_mm)
            else:
                x_mm = np.arange(-130.3, 130, step_mm)
                actual_mm = field_mm + wider_mm * 1000 / (self.ssd_mm + depth_mm)
                dose = self.compute_dose(values, actual_mm, depth_mm, x_mm - shift_mm, blur_mm)
            scans.append(self._create_scan(x_mm, 100 * dose, field_mm, depth_mm))
        return tuple(scans)

    def simulate_runs(self, count=20, noise=0.002):
        values = plan(PlanRequest(self.parameters, count)).runs
        return [
            LibraryRun(f"run{i}", v, self.simulate_scans(v, i, noise)) for i, v in enumerate(values)
        ]

    def build_library(self, runs):
        return build(BuildRequest(self.parameters, tuple(runs), self.about))

    def _create_scan(self, x_mm, dose, field_mm, depth_mm, **metadata):
        axis = "depth" if depth_mm is None else "crossplane"
        return Scan(
            x_mm,
            dose,
            axis,
            (field_mm, field_mm),
            self.ssd_mm,
            depth_mm,
            "toy",
            energy_mv=10.0,
            **metadata,
        )


@pytest.fixture(scope="session")
def toy():
    return ToyLinac()


@pytest.fixture(scope="session")
def toy_library(toy):
    return toy.build_library(toy.simulate_runs())


@pytest.fixture(scope="session")
def clinac():
    """Draws set-up 3 from the built-in library, at a point of its cube."""
    library = load_library(None)
    return lambda *point: tuple(
        synthesise_scans(library, np.array(point), select_typical_curves(library))
    )
