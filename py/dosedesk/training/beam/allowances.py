"""Calibrates the model discrepancy and the transfer errors on real scans, by marginal likelihood.

The covariance of a set is linear in the squared allowances. Each is updated by MacKay's fixed
point, with the beam parameters integrated out and with equal weight for each set.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dosedesk import __version__
from dosedesk.arrays import Floats
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.likelihood.coefficient_shrinkage import NOISE_SAMPLE_COUNT
from dosedesk.beam.likelihood.electrometer_offset import OFFSET_COUNT
from dosedesk.beam.likelihood.model_discrepancy import ALLOWANCES_FILE
from dosedesk.beam.likelihood.parameter_summary import (
    estimate_beam,
)
from dosedesk.beam.likelihood.problem import Problem, SharedKey, compute_feature_gradient
from dosedesk.beam.likelihood.scan_matching import match_scans
from dosedesk.beam.likelihood.scan_system import ScanSystem, linearise_scans
from dosedesk.beam.likelihood.solver import Solution, solve_problem
from dosedesk.beam.selection import FitRequest
from dosedesk.operation import run_to_completion
from dosedesk.training.beam.measured_sets import MEASURED_SETS
from dosedesk.training.card_writer import write_card
from dosedesk.verification.reference_check import Card, CardTable

# Name: (starting value, floor). Residuals cannot reveal an error that mimics a parameter, so the
# shared terms that do have their starting values as floors.
PRIORS = {
    "sparse_sampling": (0.12, 0.02),
    "depth_roughness": (0.0008, 0.0002),
    "build_up": (0.06, 0.01),
    "depth_drift": (0.003, 0.001),
    "shared_build_up": (0.06, 0.06),
    "shared_depth": (0.003, 0.003),
    "shared_depth_trend": (0.002, 0.001),
    "field_roughness": (0.0008, 0.0002),
    "penumbra_jitter_mm": (0.15, 0.15),
    "detector_kernel": (1.0, 1.0),
    "tilt": (0.005, 0.003),
    "blur_mm2": (0.8, 0.3),
    "sparse_blur": (1.0, 0.3),
    "field_drift": (0.003, 0.001),
    "tail": (0.12, 0.02),
    "shared_field": (0.005, 0.005),
    "shared_field_trend": (0.002, 0.001),
    "shared_blur_mm2": (0.8, 0.8),
    "shared_blur_trend_mm2": (0.4, 0.3),
    "shared_penumbra": (0.003, 0.001),
    "shared_tail": (0.12, 0.12),
    "shared_tail_trend": (0.06, 0.03),
    "shared_sampling": (1.0, 1.0),
    "depth_field_transfer": (0.002, 0.002),
    "profile_field_transfer": (0.003, 0.002),
    "depth_transfer": (0.001, 0.0005),
    "profile_transfer": (0.001, 0.0005),
    "transfer_jitter_mm": (0.15, 0.1),
}
# These are stated, not estimated: the sets have one scan at another SSD, and no known beam.
FIXED = {
    "depth_ssd_transfer": 0.003,
    "profile_ssd_transfer": 0.003,
    "field_definition": 0.6,
    "depth_interpolation": 1.0,
    "voxel_artefacts": 1.0,
    "voxel_blur_mm2": 0.7,
    "spot_floor_mm2": 1.0,
    "voxel_spot_floor_mm2": 1.5,
}
_LINEARISATION_COUNT, _UPDATE_COUNT = 2, 8
_PARAMETER_SD = 1.0


def train_model(output_directory: Path, data_directory: Path) -> None:
    """Write the allowances and their card, with each machine's sets left out in turn."""
    problems = {name: load_problem(name, data_directory) for name in MEASURED_SETS}
    allowances = calibrate_allowances(list(problems.values()))
    text = json.dumps(allowances, indent=2) + "\n"
    (output_directory / ALLOWANCES_FILE).write_text(text, encoding="utf-8", newline="\n")
    rows = []
    for machine in dict.fromkeys(each.machine for each in MEASURED_SETS.values()):
        left_out = [name for name, each in MEASURED_SETS.items() if each.machine == machine]
        held_out = calibrate_allowances([p for name, p in problems.items() if name not in left_out])
        rows += [_summarise_set(name, problems[name], held_out, allowances) for name in left_out]
    header = (
        "Set",
        "Scans",
        "χ² per degree of freedom, left out",
        "In the calibration",
        "Energy, MeV",
    )
    values = [(name, f"{allowances[name]:g}", f"{floor:g}") for name, (_, floor) in PRIORS.items()]
    values += [(name, f"{value:g}", "Fixed") for name, value in FIXED.items()]
    card = Card(
        title="Beam fit: model and transfer errors",
        version=__version__,
        facts={
            "Data": f"{len(problems)} published sets of scans of flattened 6 MV beams",
            "Method": "Maximum marginal likelihood with floors, and equal weight for each set",
            "Seed": "None: the calibration is deterministic",
        },
        tables=(
            CardTable("Each machine left out of the calibration", header, tuple(rows)),
            CardTable("Standard deviations", ("Term", "Value", "Floor"), tuple(values)),
        ),
    )
    write_card(output_directory, "beam_allowances", card)


def load_problem(name: str, data_directory: Path) -> Problem:
    """Return the fit of all the usable scans of the measured set `name`."""
    request = FitRequest(MEASURED_SETS[name].read_scans(data_directory))
    return run_to_completion(match_scans(request, load_library(None)))[1]


def calibrate_allowances(problems: Sequence[Problem]) -> dict[str, float]:
    """Return the allowances that maximise the marginal likelihood of `problems`, to two digits."""
    allowances = {name: start for name, (start, _) in PRIORS.items()} | FIXED
    for _ in range(_LINEARISATION_COUNT):
        solutions = [_solve_with_allowances(problem, allowances) for problem in problems]
        systems = [_linearise_solution(solution) for solution in solutions]
        for _ in range(_UPDATE_COUNT):
            totals = np.zeros((len(PRIORS), 2))
            for solution, scan_systems in zip(solutions, systems, strict=True):
                statistics = _compute_statistics(solution, scan_systems, allowances)
                totals += (
                    np.array([statistics[name] for name in PRIORS])
                    / solution.problem.degrees_of_freedom
                )
            for (name, (_, floor)), (observed, expected) in zip(
                PRIORS.items(), totals, strict=True
            ):
                if expected > 0:
                    allowances[name] = max(allowances[name] * (observed / expected) ** 0.5, floor)
    return {name: float(f"{value:.2g}") for name, value in allowances.items()}


def _solve_with_allowances(problem: Problem, allowances: Mapping[str, float]) -> Solution:
    return run_to_completion(solve_problem(replace(problem, allowances=dict(allowances))))


def _linearise_solution(solution: Solution) -> list[ScanSystem]:
    problem, point = solution.problem, solution.bounded_point
    nuisance = solution.linearised.estimate_nuisance(point)
    return list(linearise_scans(problem, point, nuisance))


def _compute_statistics(
    solution: Solution, systems: Sequence[ScanSystem], allowances: Mapping[str, float]
) -> dict[str, Floats]:
    """Return (αᵀ Kⱼ α, tr K⁻¹ Kⱼ) for each term j, where α = K⁻¹ residual.

    They are equal at the maximum of the marginal likelihood. K⁻¹ comes from the Woodbury identity.
    """
    gradient = compute_feature_gradient(solution.problem.library.basis, solution.bounded_point)
    key_indices: dict[SharedKey, int] = {}
    blocks = []
    for observation, system in zip(solution.problem.observations, systems, strict=True):
        mask = observation.fit_mask
        keys, shared = system.stack_shared(allowances)
        keys += [("parameter", axis) for axis in range(len(gradient))]
        jacobian = _PARAMETER_SD * gradient @ system.design[OFFSET_COUNT + NOISE_SAMPLE_COUNT : -1]
        indices = np.array([key_indices.setdefault(key, len(key_indices)) for key in keys])
        inverse = np.linalg.inv(system.compute_covariance(allowances)[np.ix_(mask, mask)])
        functions = np.vstack([shared, jacobian])[:, mask]
        blocks.append((system, mask, indices, inverse, functions, functions @ inverse))
    precision, projection = np.eye(len(key_indices)), np.zeros(len(key_indices))
    for system, mask, indices, _, functions, weighted in blocks:
        precision[np.ix_(indices, indices)] += weighted @ functions.T
        projection[indices] += weighted @ system.design[-1, mask]
    covariance = np.linalg.inv(precision)
    mean = covariance @ projection

    statistics: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for (name, _), index in key_indices.items():
        statistics[name] += (mean[index] ** 2, 1 - covariance[index, index])
    for system, mask, indices, inverse, _, weighted in blocks:
        alpha = inverse @ system.design[-1, mask] - mean[indices] @ weighted
        block = inverse - weighted.T @ covariance[np.ix_(indices, indices)] @ weighted
        diagonals = {name: np.diag(variance) for name, variance in system.terms.variances.items()}
        for name, matrix in (system.terms.covariances | diagonals).items():
            term = allowances[name] ** 2 * matrix[np.ix_(mask, mask)]
            statistics[name] += (alpha @ term @ alpha, (block * term).sum())
    return statistics


def _summarise_set(
    name: str, problem: Problem, held_out: Mapping[str, float], final: Mapping[str, float]
) -> tuple[str, ...]:
    solutions = [_solve_with_allowances(problem, allowances) for allowances in (held_out, final)]
    reduced = [each.compute_reduced_chi_squared(each.bounded_point) for each in solutions]
    energy = estimate_beam(solutions[1]).parameters["energy_mev"]
    return (
        MEASURED_SETS[name].label,
        str(len(problem.observations)),
        *(f"{value:.2f}" for value in reduced),
        "{:.2f} ({:.2f} to {:.2f})".format(energy.value, *energy.interval95 or ()),
    )
