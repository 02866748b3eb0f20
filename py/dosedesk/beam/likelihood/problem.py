"""The inputs of a likelihood fit, and its nuisance parameters."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.detectors import LIBRARY, Detector
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.forward_model.voxel_noise import compute_ray_basis
from dosedesk.beam.likelihood.coefficient_shrinkage import sample_run_noise
from dosedesk.beam.likelihood.electrometer_offset import compute_offset_amplitudes
from dosedesk.beam.likelihood.model_discrepancy import load_allowances
from dosedesk.beam.likelihood.observation import Observation
from dosedesk.numerics.polynomial_basis import PolynomialBasis

# Shift, edge and stretch. A profile's edges determine its own, so wide priors cost little there.
_PROFILE_SETUP_SD_MM = np.array([2.0, 0.7, 0.3])
_DEPTH_SETUP_SD_MM = np.array([0.7, 0.0, 0.0])
_SECANT_STEP = 0.25

type SharedKey = tuple[str, int]


@dataclass(frozen=True)
class Problem:
    """The scans of one fit.

    Attributes
    ----------
    is_all_measured
        Whether even the scans that are said to be simulated get the model's discrepancy.
    has_voxel_artefacts
        Whether the scans that count as measured have a simulation's noise and voxels.
    allowances
        The standard deviation of each named error term.
    """

    library: Library
    observations: Sequence[Observation]
    exact_setup: bool
    is_all_measured: bool = False
    has_voxel_artefacts: bool = False
    allowances: Mapping[str, float] = field(default_factory=load_allowances)

    @cached_property
    def weights(self) -> Floats:
        """One per observation, with a maximum of 1."""
        weights = np.array([each.choice.weight for each in self.observations], dtype=float)
        return np.asarray(weights / weights.max())

    @cached_property
    def is_measured(self) -> list[bool]:
        """For each observation, whether to allow for the model's discrepancy."""
        return [self.is_all_measured or each.detector is not LIBRARY for each in self.observations]

    @cached_property
    def detectors(self) -> list[Detector]:
        """The distinct detectors whose blur is fitted."""
        detectors = dict.fromkeys(each.detector for each in self.observations if each.is_profile)
        return [each for each in detectors if not (each is LIBRARY and self.exact_setup)]

    @cached_property
    def library_noise(self) -> list[tuple[list[SharedKey], Floats, Floats]]:
        """For each scan: the keys and shapes of a run's shared noise, and noise samples."""
        curves = [observation.curve for observation in self.observations]
        bases = compute_ray_basis([(curve.geometry, curve.position_mm) for curve in curves])
        noise = []
        for observation, curve, basis in zip(self.observations, curves, bases, strict=True):
            rays = np.flatnonzero(basis[observation.voxels].max(axis=0) > 1e-2)
            ray_noise = basis.T[rays] * curve.ray_sd
            keys = [("factor", factor) for factor in range(len(curve.factors))]
            keys += [("ray", ray) for ray in rays.tolist()]
            samples = sample_run_noise(curve, ray_noise, rays)
            noise.append((keys, np.vstack([curve.factors, ray_noise]), samples))
        return noise

    @cached_property
    def offset_amplitudes(self) -> Floats:
        """The effect of each electrometer offset on each scan: (scans, offsets)."""
        return compute_offset_amplitudes(self.observations)

    @cached_property
    def scan_degrees_of_freedom(self) -> Floats:
        """Each scan loses one to its free scale."""
        return np.maximum([each.independent_row_count - 1 for each in self.observations], 1.0)

    @property
    def degrees_of_freedom(self) -> float:
        return max(float(self.scan_degrees_of_freedom @ self.weights), 1.0)

    def get_setup_sd_mm(self, observation: Observation) -> Floats:
        sd_mm = _PROFILE_SETUP_SD_MM if observation.is_profile else _DEPTH_SETUP_SD_MM
        return np.zeros(3) if self.exact_setup else sd_mm

    def omit_scans(self, omitted: Container[Observation]) -> Problem:
        return replace(self, observations=[o for o in self.observations if o not in omitted])


@dataclass(frozen=True)
class NuisanceParameters:
    """Each scan's set-up (scans, 3), and each detector's blur."""

    setups: Floats
    blurs_mm2: dict[Detector, float]

    def get_blur_mm2(self, observation: Observation) -> float:
        """Return the blur of the observation's detector; 0 if it is not fitted."""
        return self.blurs_mm2.get(observation.detector, 0.0)


@dataclass(frozen=True)
class NuisanceEstimate(NuisanceParameters):
    """The most probable nuisance parameters for one beam.

    Attributes
    ----------
    features
        That beam, as the value of each of the library's terms.
    offsets
        Each scan's electrometer offset, as a fraction of its maximum.
    scan_chi_squared
        Each scan's χ² per degree of freedom.
    offset_significance
        See `compute_offset_significance`. Unless it exceeds 1, `offsets` are zero.
    shared_chi_squared, shared_count
        The χ² of the errors that scans share, and the number of their basis functions.
    """

    features: Floats
    offsets: Floats
    scan_chi_squared: Floats
    offset_significance: float
    shared_chi_squared: float
    shared_count: int


def compute_feature_gradient(basis: PolynomialBasis, point: Floats) -> Floats:
    """Return the secant gradient (parameters, terms) over half of each range, around `point`."""
    centre, steps = point.clip(_SECANT_STEP, 1 - _SECANT_STEP), _SECANT_STEP * np.eye(point.size)
    return (basis(centre + steps) - basis(centre - steps)) / (2 * _SECANT_STEP)
