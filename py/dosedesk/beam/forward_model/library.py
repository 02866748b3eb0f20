"""A library in memory: for each curve, the forward model's coefficients and its noise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.scan import Energy, Filter, Radiation, get_energy_unit
from dosedesk.beam.forward_model.parameters import Parameter
from dosedesk.checks import Quantity, ValidatedRecord
from dosedesk.numerics.polynomial_basis import PolynomialBasis
from dosedesk.result import Result

# As in Elekta, iX, Ultra and SL25, but not Unity.
_VOWEL_SOUND = re.compile(r"(?i:[aeio]|u(?!ni)|8)|[FHLMNRSX][A-Z]?(?![A-Za-z])")

_EXPONENTS = ("", "", "²", "³", "⁴")


@dataclass(frozen=True)
class LibraryMetadata(ValidatedRecord):
    """What was simulated. Scans that state another radiation, energy or filter are refused.

    Attributes
    ----------
    code, machine
        The Monte Carlo code and the linac.
    radiation, filter
        The beam's kind.
    energy_mv
        The nominal energy: MV for photons, MeV for particles.
    notes
        Free text.
    """

    code: str = ""
    machine: str = ""
    radiation: Radiation = "photon"
    energy_mv: Energy | None = None
    filter: Filter | None = None
    notes: str = ""

    @property
    def heading(self) -> str:
        """What fitted values apply to, such as `PRIMO's model of a Clinac 2300C/D at 6 MV`."""
        owner = f"{self.code}'s" if self.code else "your Monte Carlo"
        machine = self.machine or "linac"
        article = "an" if _VOWEL_SOUND.match(machine) else "a"
        energy = (
            f" at {self.energy_mv:g} {get_energy_unit(self.radiation)}" if self.energy_mv else ""
        )
        particles = f" ({self.radiation}s)" if self.radiation in ("electron", "proton") else ""
        fff = " FFF" if self.filter == "FFF" else ""
        return f"{owner} model of {article} {machine}{energy}{fff}{particles}"


@dataclass(frozen=True, eq=False)
class CurveModel:
    """One curve's model at its voxel centres, with a maximum near 1.

    Attributes
    ----------
    coefficients
        (terms, voxels).
    white_sd
        A simulation's noise that is independent in each voxel.
    ray_sd
        Its noise that is shared by all voxels on one ray from the source.
    factors
        (factors, voxels): its noise that is shared by all curves of a run.
    """

    geometry: CurveGeometry
    position_mm: Floats
    coefficients: Floats
    white_sd: Floats
    ray_sd: Floats
    factors: Floats

    @cached_property
    def width_mm(self) -> Floats:
        return np.asarray(np.gradient(self.position_mm))

    @cached_property
    def row_stack(self) -> Floats:
        """`coefficients` above `factors`: the rows that a transfer acts on."""
        return np.vstack([self.coefficients, self.factors])

    @cached_property
    def voxel_mm(self) -> float:
        """The median voxel size."""
        return float(np.sort(self.width_mm)[self.width_mm.size // 2])


@dataclass(frozen=True)
class ParameterAccuracy(ValidatedRecord):
    """How well the library recovers one parameter in cross-validation.

    Attributes
    ----------
    rms_error
        In the parameter's unit.
    determinable
        Whether that error is well below the standard deviation of the runs' values.
    widening
        The factor by which the posterior intervals must be scaled to reach 95% coverage.
    """

    rms_error: Annotated[float, Quantity("RMS error", low=0)]
    determinable: bool
    widening: Annotated[float, Quantity("Widening", low=1)]


@dataclass(frozen=True, eq=False)
class Library:
    """`run_values` is (runs, parameters). `warnings` name the runs that appear mislabelled."""

    about: LibraryMetadata
    parameters: tuple[Parameter, ...]
    accuracies: tuple[ParameterAccuracy, ...]
    run_values: Floats
    basis: PolynomialBasis
    curves: tuple[CurveModel, ...]
    sha256: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def profile_depths_mm(self) -> tuple[float, ...]:
        depths_mm = (curve.geometry.depth_mm for curve in self.curves)
        return tuple(sorted({depth_mm for depth_mm in depths_mm if depth_mm is not None}))

    def predict_dose(self, curve: CurveModel, point: Floats) -> Floats:
        """Return `curve` at `point` of the unit cube."""
        return np.asarray(self.basis(point[None])[0] @ curve.coefficients)


@dataclass(frozen=True)
class LibraryDescription(Result):
    """What a library holds, and how accurate it is.

    Attributes
    ----------
    heading, about
        What was simulated.
    parameters, skills
        Each parameter, and its accuracy in cross-validation.
    runs
        The number of runs.
    curves, terms
        The labels of the curves, and of the polynomial's terms.
    sha256
        The checksum of the library's file.
    profile_depths_mm
        The depths of its profiles.
    warnings
        The runs that appeared mislabelled when it was built.
    """

    heading: str
    about: LibraryMetadata
    parameters: tuple[Parameter, ...]
    skills: tuple[ParameterAccuracy, ...]
    runs: int
    curves: tuple[str, ...]
    terms: tuple[str, ...]
    sha256: str
    profile_depths_mm: tuple[float, ...]
    warnings: tuple[str, ...]


def describe_library(library: Library) -> LibraryDescription:
    names = [parameter.name for parameter in library.parameters]
    return LibraryDescription(
        library.about.heading,
        library.about,
        library.parameters,
        library.accuracies,
        len(library.run_values),
        tuple(f"{c.geometry.label}, SSD {c.geometry.ssd_mm:g} mm" for c in library.curves),
        tuple(_format_term(names, degrees) for degrees in library.basis.terms.tolist()),
        library.sha256,
        library.profile_depths_mm,
        library.warnings,
    )


def _format_term(names: Sequence[str], degrees: Sequence[int]) -> str:
    pairs = zip(names, degrees, strict=True)
    return " × ".join(name + _EXPONENTS[degree] for name, degree in pairs if degree) or "1"
