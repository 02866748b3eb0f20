"""Each scan beside the fitted curve."""

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.curve_comparison import compare_curves
from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.fit_result import FittedScan
from dosedesk.beam.likelihood.measured_observation import MeasuredObservation
from dosedesk.beam.likelihood.observation import Observation, compute_fit_mask, get_dmax_mm
from dosedesk.beam.likelihood.problem import NuisanceEstimate, Problem
from dosedesk.operation import Progress, ProgressGenerator


def compare_fitted_scans(
    problem: Problem, nuisance: NuisanceEstimate, criteria: GammaCriteria
) -> ProgressGenerator[list[FittedScan]]:
    """Compare each scan of `problem` with the beam of `nuisance`."""
    curves = []
    for index, observation in enumerate(problem.observations):
        yield Progress(index / len(problem.observations), "Comparing the curves")
        scan = observation.source_scan
        comparison = compare_curves(
            *compute_curve_pair(problem, index, nuisance),
            criteria,
            scan=scan,
            voxel_mm=observation.curve.voxel_mm,
            as_scanned=observation.scan if isinstance(observation, MeasuredObservation) else None,
        )
        errors_mm = _compute_setup_errors_mm(observation, nuisance.setups[index])
        shift_mm, width_mm = (None, None) if problem.exact_setup else errors_mm
        curves.append(
            FittedScan(
                observation.choice.scan, scan.label, scan.file, shift_mm, width_mm, comparison
            )
        )
    return curves


def compute_curve_pair(
    problem: Problem, index: int, nuisance: NuisanceEstimate
) -> tuple[Polyline, Polyline]:
    """Return the measured and the fitted curve of observation `index`, with a maximum of 100."""
    observation, setup = problem.observations[index], nuisance.setups[index]
    model = nuisance.features @ observation.curve.coefficients
    resampled = observation.resample_scan(model, setup, nuisance.get_blur_mm2(observation))
    measured = resampled.measured
    fitted = resampled.project_to_rows(model) + measured - resampled.deblurred
    fitted += nuisance.offsets[index]
    is_core = compute_fit_mask(observation.curve, core_only=True)[observation.voxels]
    weights = fitted * is_core if is_core.any() else fitted
    fitted *= (weights @ measured) / (weights @ fitted)
    position_mm, scale = observation.compute_position_mm(setup), 100 / measured.max()
    return (
        Polyline.from_samples(position_mm, scale * measured),
        Polyline.from_samples(position_mm, scale * fitted),
    )


def _compute_setup_errors_mm(
    observation: Observation, setup: Floats
) -> tuple[float | None, float | None]:
    """Return the shift and the width error, where the scan determines them.

    A depth dose shows its shift in the build-up. A profile needs both edges to show either.
    """
    curve = observation.curve
    position_mm = curve.position_mm[observation.voxels[observation.fit_mask]]
    if not observation.is_profile:
        return float(setup[0]) if position_mm[0] < get_dmax_mm(curve) else None, None
    if min(-position_mm[0], position_mm[-1]) < curve.geometry.edge_mm:
        return None, None
    return float(setup[0]), float(2 * (setup[1] + setup[2]))
