"""Align the scans, find the beam, and sample its posterior."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.forward_model.chi_squared import ChiSquaredFunction
from dosedesk.beam.forward_model.parameters import has_zero_lower_bound
from dosedesk.beam.likelihood.linearisation import LinearisedProblem, linearise_problem
from dosedesk.beam.likelihood.observation import Observation, compute_penumbra_mask
from dosedesk.beam.likelihood.problem import NuisanceEstimate, NuisanceParameters, Problem
from dosedesk.numerics.importance_sampling import Posterior, sample_posterior
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

_MAX_ITERATION_COUNT = 5
_SETUP_TOLERANCE_MM, _BLUR_TOLERANCE_MM2 = 0.1, 0.5
_MAX_ALIGNMENT_COUNT = 6
# χ² per degree of freedom above which curves that are said to be simulated count as measured.
_MAX_SIMULATION_CHI_SQUARED = 1.6
# Below this χ² per degree of freedom, wider errors cannot raise the marginal likelihood.
_MIN_ARTEFACT_CHI_SQUARED = 0.9
# Per degree of freedom. A near tie goes to the wider errors.
_ARTEFACT_DEVIANCE_MARGIN = 0.04
# The search for a beam beyond the library covers this many ranges past each edge.
_EXTRAPOLATION_RANGES = 3.0


@dataclass(frozen=True)
class Solution:
    """A linearised fit, in the unit cube of the parameters. The rest is computed on demand.

    `local_point` is the minimum of χ² in the cube that a local search found.
    """

    problem: Problem
    linearised: LinearisedProblem
    local_point: Floats

    @cached_property
    def unbounded_point(self) -> Floats:
        """The minimum of χ², in the library's ranges or beyond them."""
        library = self.problem.library
        reach = _EXTRAPOLATION_RANGES * np.array([each.determinable for each in library.accuracies])
        reach_below = reach * ~has_zero_lower_bound(library.parameters)
        return self.linearised.chi_squared.find_minimum(
            self.local_point, reach=(reach_below, reach)
        )

    @cached_property
    def unbounded_nuisance(self) -> NuisanceEstimate:
        return self.linearised.estimate_nuisance(self.unbounded_point)

    @cached_property
    def chi_squared(self) -> ChiSquaredFunction:
        """With all variances scaled by the reduced χ² of `unbounded_point`, if that exceeds 1."""
        reduced = self.compute_reduced_chi_squared(self.unbounded_point)
        return self.linearised.chi_squared.scale_variance(max(reduced, 1.0))

    @cached_property
    def posterior(self) -> Posterior:
        return sample_posterior(self.chi_squared, self.local_point.size)

    @cached_property
    def bounded_point(self) -> Floats:
        """The minimum of χ² in the library's ranges."""
        candidates = self.local_point, self.chi_squared.find_minimum(self.posterior.best)
        return min(candidates, key=self.chi_squared.evaluate_point)

    def compute_reduced_chi_squared(self, point: Floats) -> float:
        """Return the unscaled χ² per degree of freedom."""
        return self.linearised.chi_squared.evaluate_point(point) / self.problem.degrees_of_freedom

    def compute_delta_chi_squared(self, point: Floats, reference: Floats) -> float:
        return self.chi_squared.evaluate_point(point) - self.chi_squared.evaluate_point(reference)


def solve_problem(problem: Problem) -> ProgressGenerator[Solution]:
    """Return the best beam, with wider errors if the scans need them."""
    solution = yield from scale_progress(iterate_linearisation(problem), 0.0, 0.45)
    if (yield from scale_progress(_detect_voxel_artefacts(solution), 0.45, 0.6)):
        wider = replace(problem, has_voxel_artefacts=True)
    elif not all(problem.is_measured) and not _is_simulation(solution):
        wider = replace(problem, is_all_measured=True)
    else:
        return solution
    return (yield from scale_progress(solve_problem(wider), 0.6, 1.0))


def iterate_linearisation(
    problem: Problem, max_iteration_count: int = _MAX_ITERATION_COUNT
) -> ProgressGenerator[Solution]:
    """Align the scans, then linearise until the nuisance parameters converge."""
    setups = []
    for observation in problem.observations:
        yield Progress(0.0, "Aligning the scans")
        setups.append(_align_scan(problem, observation))
    point = np.full(len(problem.library.parameters), 0.5)
    blurs_mm2 = {detector: detector.blur_mm2 for detector in problem.detectors}
    nuisance = NuisanceParameters(np.array(setups), blurs_mm2)
    for iteration in range(max_iteration_count):
        steps = _solve_linearised(problem, point, nuisance)
        solution = yield from scale_progress(steps, 1 - 0.5**iteration, 1 - 0.5 ** (iteration + 1))
        point = solution.local_point
        previous, nuisance = nuisance, solution.linearised.estimate_nuisance(point)
        changes_mm2 = [
            abs(mm2 - previous.blurs_mm2[key]) for key, mm2 in nuisance.blurs_mm2.items()
        ]
        if (
            (iteration or not problem.detectors)
            and abs(nuisance.setups - previous.setups).max() < _SETUP_TOLERANCE_MM
            and max(changes_mm2, default=0.0) < _BLUR_TOLERANCE_MM2
        ):
            break
    return solution


def _solve_linearised(
    problem: Problem, point: Floats, nuisance: NuisanceParameters
) -> ProgressGenerator[Solution]:
    linearised = yield from linearise_problem(problem, point, nuisance)
    return Solution(problem, linearised, linearised.chi_squared.find_minimum())


def _is_simulation(solution: Solution) -> bool:
    """Return whether a simulation's errors explain the residuals."""
    upper_limit = 1 + 4 * np.sqrt(2 / solution.problem.degrees_of_freedom)
    reduced = solution.compute_reduced_chi_squared(solution.unbounded_point)
    return bool(reduced <= max(_MAX_SIMULATION_CHI_SQUARED, upper_limit))


def _detect_voxel_artefacts(solution: Solution) -> ProgressGenerator[bool]:
    """Return whether the marginal likelihood prefers to treat the measurements as voxel data."""
    problem, linearised, point = solution.problem, solution.linearised, solution.local_point
    is_candidate = any(problem.is_measured) and not problem.has_voxel_artefacts
    if not is_candidate or solution.compute_reduced_chi_squared(point) < _MIN_ARTEFACT_CHI_SQUARED:
        return False
    with_artefacts = replace(problem, has_voxel_artefacts=True)
    other = yield from _solve_linearised(with_artefacts, point, linearised.estimate_nuisance(point))
    deviance = other.linearised.compute_deviance(other.local_point)
    increase = deviance - linearised.compute_deviance(point)
    return increase < _ARTEFACT_DEVIANCE_MARGIN * problem.degrees_of_freedom


def _align_scan(problem: Problem, observation: Observation) -> Floats:
    """Return a profile's shift and edge against the library's mean curve, as a starting value."""
    setup, mask = np.zeros(3), observation.fit_mask
    if problem.exact_setup or not compute_penumbra_mask(observation.curve).any():
        return setup
    model, sd_mm = observation.curve.coefficients[0], problem.get_setup_sd_mm(observation)[:2]
    # Shift, edge, scale and blur, where the mean curve is right to about 1% of the dose.
    prior = np.diag((0.01 / np.array([*sd_mm, 1.0, 3.0])) ** 2)
    for _ in range(_MAX_ALIGNMENT_COUNT):
        resampled = observation.resample_scan(model, setup, observation.detector.blur_mm2)
        expected = resampled.project_to_rows(model)
        design = np.vstack([resampled.setup_gradient[:2], expected, resampled.blur_gradient])
        design = design[:, mask]
        residual = (resampled.deblurred - expected)[mask] - setup[:2] @ design[:2]
        step = -np.linalg.solve(design @ design.T + prior, design @ residual)[:2] - setup[:2]
        setup[:2] += np.clip(step, -3, 3)
        if abs(step).max() < 5 * _SETUP_TOLERANCE_MM:
            break
    return setup
