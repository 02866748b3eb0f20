"""The operation that builds a library from simulated runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.cross_validation import MAX_FOLDS
from dosedesk.beam.forward_model.file_format import load_library, write_library
from dosedesk.beam.forward_model.library import (
    Library,
    LibraryDescription,
    LibraryMetadata,
    describe_library,
)
from dosedesk.beam.forward_model.metadata import complete_metadata, describe_beam_quality
from dosedesk.beam.forward_model.parameters import (
    MAX_RUNS,
    Parameter,
    compute_min_run_count,
    denormalise_parameters,
    infer_unit,
    normalise_parameters,
    validate_parameter_names,
)
from dosedesk.beam.forward_model.resampling import CurveStack, stack_runs
from dosedesk.beam.forward_model.run_diagnostics import find_displaced_surface, find_swapped_runs
from dosedesk.beam.forward_model.training import train_library
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress
from dosedesk.result import Result


@dataclass(frozen=True)
class LibraryRun(ValidatedRecord):
    """One simulated beam.

    Attributes
    ----------
    label
        Its name in messages.
    values
        Its value of each parameter.
    scans
        Its curves. Those of one geometry, from different files, are parallel jobs and are merged.
    """

    label: str
    values: tuple[Annotated[float, Quantity("Value", "", -1e9, 1e9)], ...]
    scans: tuple[Scan, ...]


@dataclass(frozen=True)
class BuildRequest(ValidatedRecord):
    """The runs of a new library.

    Attributes
    ----------
    parameters
        Their ranges are replaced by those of the runs.
    runs
        At least five more than the parameters.
    about
        What was simulated. It is completed from the runs.
    name
        The name of the library's file.
    """

    parameters: tuple[Parameter, ...]
    runs: tuple[LibraryRun, ...]
    about: LibraryMetadata = field(default_factory=LibraryMetadata)
    name: str = "library.npz"

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_parameter_names([parameter.name for parameter in self.parameters])
        run_count, parameter_count = len(self.runs), len(self.parameters)
        if not (min_count := compute_min_run_count(parameter_count)) <= run_count <= MAX_RUNS:
            accepted = f"{parameter_count} parameters need from {min_count} to {MAX_RUNS}"
            raise InputError(f"There are {run_count} runs; {accepted}.", "runs")
        for run in self.runs:
            if len(run.values) != parameter_count:
                message = f"has {len(run.values)} values; it needs {parameter_count}."
                raise InputError(f"Run {run.label} {message}", "runs")


@dataclass(frozen=True)
class RunCheck:
    """One run in cross-validation.

    Attributes
    ----------
    label
        The run.
    stated, found
        Its values in the table, and those that a library of the other runs fits to its curves.
    suspect
        Whether it appears mislabelled.
    """

    label: str
    stated: tuple[float, ...]
    found: tuple[float, ...]
    suspect: bool


@dataclass(frozen=True)
class BuiltLibrary(Result):
    """A new library, with its cross-validation.

    Attributes
    ----------
    file, description
        The library, and what it holds.
    checks_title, checks
        The kind of cross-validation, and each run's result.
    beam_quality
        The range of PDD(10), or of R50 for electrons, which should contain the measured beam's.
    warnings
        Suspect runs, undetermined parameters, and curves that were left out.
    """

    file: File
    description: LibraryDescription
    checks_title: str
    checks: tuple[RunCheck, ...]
    beam_quality: str
    warnings: tuple[str, ...]


@operation
def build(request: BuildRequest) -> ProgressGenerator[BuiltLibrary]:
    """Fit the forward model and its noise to simulated runs, and cross-validate it.

    Examples
    --------
    >>> library = dosedesk.build_library("runs/runs.csv", about={"energy_mv": 6, "filter": "FF"})
    >>> library.file.write("mine.npz")
    >>> library.description.runs
    12
    """
    # Sorted, so that the same runs give the same library in any order.
    runs = sorted(request.runs, key=lambda run: run.values)
    labels, values = [run.label for run in runs], np.array([run.values for run in runs])
    parameters = list(map(_complete_parameter, request.parameters, values.T, strict=True))
    points = normalise_parameters(parameters, values)
    stacking = stack_runs([run.scans for run in runs], labels)
    stacks, curve_warnings = yield from scale_progress(stacking, 0.0, 0.05)
    scans = [scan for run in runs for scan in run.scans]
    about, metadata_warnings = complete_metadata(request.about, scans)
    training = train_library(about, parameters, values, stacks)
    library, validation = yield from scale_progress(training, 0.05, 1.0)
    for stack in stacks:
        yield Progress(1.0, "Checking the runs")
        _validate_surface(points, stack, labels)

    # A swap distorts the fits of all other runs, so their flags would mislead.
    swap = find_swapped_runs(points, stacks)
    is_suspect = np.isin(np.arange(len(runs)), swap) if swap else validation.is_suspect
    fitted = map(tuple, denormalise_parameters(parameters, validation.fitted).tolist())
    stated = (run.values for run in runs)
    checks = tuple(map(RunCheck, labels, stated, fitted, is_suspect.tolist(), strict=True))
    run_warnings = [_describe_suspect_run(library, check) for check in checks if check.suspect]
    if swap:
        run_warnings = [
            f"Runs {labels[swap[0]]} and {labels[swap[1]]} look mislabelled: each has the curves "
            "expected of the other. Exchange their files in the run table, and build again."
        ]
    file = File(request.name, write_library(replace(library, warnings=tuple(run_warnings))))
    undetermined = (
        f"{parameter.name} cannot be determined from these curves."
        for parameter, accuracy in zip(parameters, library.accuracies, strict=True)
        if not accuracy.determinable
    )
    return BuiltLibrary(
        file,
        describe_library(load_library(file)),
        "Leave-one-out" if len(runs) <= MAX_FOLDS else f"{MAX_FOLDS}-fold cross-validation",
        checks,
        describe_beam_quality(about.radiation, stacks),
        (*run_warnings, *undetermined, *metadata_warnings, *curve_warnings),
    )


def _complete_parameter(parameter: Parameter, values: Floats) -> Parameter:
    if not np.ptp(values):
        raise InputError(f"{parameter.name} is {values[0]:g} in every run; it must vary.", "runs")
    unit = infer_unit(parameter.name) or parameter.unit
    return replace(parameter, low=float(values.min()), high=float(values.max()), unit=unit)


def _validate_surface(points: Floats, stack: CurveStack, labels: Sequence[str]) -> None:
    if stack.geometry.axis == "depth" and (outlier := find_displaced_surface(points, stack)):
        run, shift_mm = outlier
        raise InputError(
            f"The {stack.geometry.label} of run {labels[run]} lies {abs(shift_mm):.0f} mm "
            f"{'deeper' if shift_mm > 0 else 'shallower'} than the other runs predict, as if "
            "its water surface were misplaced. Give the surface's coordinate in that file in "
            "a column surface_mm of the run table, or remove its row.",
            "runs",
        )


def _describe_suspect_run(library: Library, check: RunCheck) -> str:
    rows = zip(library.parameters, library.accuracies, check.stated, check.found, strict=True)
    differences = ", and ".join(
        f"{parameter.name} {fitted:.3g}, not {stated:g}"
        for parameter, accuracy, stated, fitted in rows
        if abs(fitted - stated) > 2 * accuracy.rms_error
    )
    finding = f"indicate {differences}" if differences else "are unlike the others'"
    return (
        f"Run {check.label} looks mislabelled: its curves {finding}. Check its row and files; "
        "after any correction, build again."
    )
