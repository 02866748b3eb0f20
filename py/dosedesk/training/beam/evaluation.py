"""The likelihood fit on simulations whose beam is known: the evidence on the library's card."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.detectors import LIBRARY
from dosedesk.beam.forward_model.curve_lookup import match_depth
from dosedesk.beam.forward_model.file_format import BUILT_IN_LIBRARY_NAME
from dosedesk.beam.forward_model.interpolation import fit_profile_interpolant
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.forward_model.parameters import DEFAULT_PARAMETERS
from dosedesk.beam.forward_model.synthetic_scans import add_measurement_errors
from dosedesk.beam.library.build import BuildRequest, LibraryRun, build
from dosedesk.beam.library.plan import PlanRequest, plan
from dosedesk.beam.likelihood.estimator import fit_by_likelihood
from dosedesk.beam.selection import FitRequest
from dosedesk.files import File
from dosedesk.operation import run_to_completion
from dosedesk.tables.csv_writer import format_csv
from dosedesk.training.beam.deepbeam_dataset import ABOUT, PARAMETER_NAMES, Runs

_NOTES = "From the simulations of DeepBeam (github.com/taborzbislaw/DeepBeam, MIT licence)."
SETUP = 3


@dataclass(frozen=True)
class FitTrials:
    """One row per fit, and one column per parameter. `is_good` is 1 for the verdict `good`."""

    truth: Floats
    fitted: Floats
    low: Floats
    high: Floats
    is_good: Floats

    @property
    def rms_error(self) -> Floats:
        return np.asarray(np.sqrt(np.mean((self.fitted - self.truth) ** 2, axis=0)))

    @property
    def coverage(self) -> Floats:
        return np.asarray(np.mean((self.low <= self.truth) & (self.truth <= self.high), axis=0))

    @staticmethod
    def from_parts(parts: Iterable[FitTrials]) -> FitTrials:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return FitTrials(*map(np.concatenate, columns))


def build_library_file(runs: Runs, indices: Iterable[int]) -> File:
    """Build a library by the same operation as a user's."""
    listed = (
        LibraryRun(runs.names[i], tuple(runs.values[i].tolist()), runs.get_scans(i))
        for i in indices
    )
    about = replace(ABOUT, notes=_NOTES)
    return build(BuildRequest(DEFAULT_PARAMETERS, tuple(listed), about, BUILT_IN_LIBRARY_NAME)).file


def select_planned_runs(runs: Runs, run_count: int) -> list[int]:
    """Return the indices of the runs that the planner selects."""
    table = File("runs.csv", format_csv(PARAMETER_NAMES, list(runs.values.T)).encode())
    selected = plan(PlanRequest(runs=run_count, candidates=table)).runs
    return [run for run, values in enumerate(runs.values.tolist()) if tuple(values) in selected]


def fit_known_beams(
    library: Library, runs: Runs, indices: Sequence[int], seed: int | None = None
) -> FitTrials:
    """Fit set-up 3 of each run: with tank errors if there is a `seed`, and else as exact."""
    rows, is_good = [], []
    for run in indices:
        scans = runs.get_scans(run, SETUP)
        if seed is not None:
            scans = tuple(add_measurement_errors(scans, 1000 * seed + run))
        request = FitRequest(scans, detector=LIBRARY.name, exact_setup=seed is None)
        result = run_to_completion(fit_by_likelihood(request, library))
        rows.append([(p.value, *(p.interval95 or ())) for p in result.parameters.values()])
        is_good.append(float(result.verdict == "good"))
    fitted, low, high = np.moveaxis(np.array(rows), -1, 0)
    return FitTrials(runs.values[list(indices)], fitted, low, high, np.array(is_good))


def remove_depth(library: Library, depth_mm: float) -> Library:
    return replace(
        library, curves=tuple(c for c in library.curves if c.geometry.depth_mm != depth_mm)
    )


def compute_interpolation_errors_percent(library: Library, depth_mm: float) -> tuple[float, float]:
    """Return the RMS and the largest error of the mean profiles at a depth that is left out."""
    errors = []
    for curve in (curve for curve in library.curves if curve.geometry.depth_mm == depth_mm):
        others = [
            other
            for other in remove_depth(library, depth_mm).curves
            if other.geometry.field_mm == curve.geometry.field_mm and other.geometry.depth_mm
        ]
        match = match_depth(others, depth_mm)
        assert match is not None
        is_compared = abs(curve.position_mm) < curve.geometry.edge_mm + 20
        truth = curve.coefficients[0, is_compared]
        dose = fit_profile_interpolant(match.curve)(curve.position_mm[is_compared])[0]
        errors.append(100 * (dose * (dose @ truth) / (dose @ dose) - truth) / truth.max())
    error = np.concatenate(errors)
    return float(np.sqrt(np.mean(error**2))), float(abs(error).max())
