"""All scans' errors as one Gaussian, around an estimate of the beam and of each scan's set-up.

A scan's own errors, its scale and set-up among them, make one dense block. The errors that scans
share are basis functions with unit priors. Both are integrated out exactly, which leaves χ² as a
function of the beam parameters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.forward_model.chi_squared import ChiSquaredFunction
from dosedesk.beam.likelihood.coefficient_shrinkage import (
    NOISE_SAMPLE_COUNT,
    compute_shrinkage_matrix,
)
from dosedesk.beam.likelihood.electrometer_offset import (
    OFFSET_COUNT,
    compute_offset_significance,
    estimate_offset_variances,
)
from dosedesk.beam.likelihood.problem import (
    NuisanceEstimate,
    NuisanceParameters,
    Problem,
    SharedKey,
    compute_feature_gradient,
)
from dosedesk.beam.likelihood.scan_system import linearise_scans
from dosedesk.operation import Progress, ProgressGenerator

_MAX_SETUP_MM = 15.0
_MAX_BLUR_MM2 = 16.0


@dataclass(frozen=True)
class _Block:
    """One whitened scan. `rows` are its shared functions, at `shared_indices`, then its design."""

    rows: Floats
    shared_indices: Integers
    setup_shapes: Floats
    log_determinant: float


class LinearisedProblem:
    """χ² of the beam parameters, and the regressions that recover what was integrated out.

    The Gram matrix is ordered as: shared functions, offsets, noise samples, terms, residual.
    """

    def __init__(
        self, problem: Problem, point: Floats, keys: Sequence[SharedKey], blocks: Sequence[_Block]
    ) -> None:
        self._problem, self._keys, self._blocks = problem, keys, blocks
        basis = problem.library.basis
        self._features = basis(point[None])[0]
        size = len(keys) + OFFSET_COUNT + NOISE_SAMPLE_COUNT + self._features.size + 1
        self._design_indices = np.arange(len(keys), size)
        gram = np.zeros((size, size))
        for block, weight in zip(blocks, problem.weights, strict=True):
            indices = np.append(block.shared_indices, self._design_indices)
            cells = indices[:, None] * size + indices
            np.add.at(gram.ravel(), cells.ravel(), weight * (block.rows @ block.rows.T).ravel())
        self._shared_gram = gram[: len(keys), : len(keys)]
        self._shared_regression, gram = _marginalise_nuisances(gram, np.ones(len(keys)))

        gradient = compute_feature_gradient(basis, point)
        to_parameters = np.zeros((OFFSET_COUNT + point.size + 1, len(gram)))
        to_parameters[:OFFSET_COUNT, :OFFSET_COUNT] = np.eye(OFFSET_COUNT)
        to_parameters[OFFSET_COUNT:-1, -1 - self._features.size : -1] = gradient
        to_parameters[-1, -1] = 1.0
        variances = estimate_offset_variances(to_parameters @ gram @ to_parameters.T)
        self._offset_regression, gram = _marginalise_nuisances(gram, variances)

        noise_power = float(gram.diagonal()[:NOISE_SAMPLE_COUNT].mean())
        gram = gram[NOISE_SAMPLE_COUNT:, NOISE_SAMPLE_COUNT:]
        self._shrinkage = compute_shrinkage_matrix(problem.library, gram[:-1, :-1], noise_power)
        function = ChiSquaredFunction.from_gram_matrix(basis, gram, self._features)
        self.chi_squared = replace(function, design=self._shrinkage @ function.design)

    def move_to_point(self, point: Floats) -> LinearisedProblem:
        """Return the problem around another beam, with the same set-ups and covariances."""
        change = self._features - self._problem.library.basis(point[None])[0]
        blocks = []
        for block in self._blocks:
            rows = block.rows.copy()
            rows[-1] += change @ rows[-1 - change.size : -1]
            blocks.append(replace(block, rows=rows))
        return LinearisedProblem(self._problem, point, self._keys, blocks)

    def compute_deviance(self, point: Floats) -> float:
        """Return -2 log marginal likelihood, up to a constant, for the beam at `point`."""
        own = np.dot([block.log_determinant for block in self._blocks], self._problem.weights)
        shared = np.linalg.slogdet(np.eye(len(self._keys)) + self._shared_gram)[1]
        return self.chi_squared.evaluate_point(point) + float(own + shared)

    def estimate_nuisance(self, point: Floats) -> NuisanceEstimate:
        """Return the most probable nuisance parameters for the beam at `point`."""
        problem = self._problem
        features = problem.library.basis(point[None])[0]
        change = self._features - features @ self._shrinkage
        weights = np.concatenate([np.zeros(NOISE_SAMPLE_COUNT), change, [1.0]])
        offsets = self._offset_regression @ weights
        weights = np.append(-offsets, weights)
        shared = self._shared_regression @ weights
        residuals = [
            np.append(-shared[block.shared_indices], weights) @ block.rows for block in self._blocks
        ]
        setups = [
            -problem.get_setup_sd_mm(observation) * (block.setup_shapes @ residual)
            for observation, block, residual in zip(
                problem.observations, self._blocks, residuals, strict=True
            )
        ]
        values = dict(zip(self._keys, shared.tolist(), strict=True))
        blurs_mm2 = {
            detector: detector.blur_mm2 + detector.blur_sd_mm2 * values["detector", index]
            for index, detector in enumerate(problem.detectors)
        }
        systematic = [value for (name, _), value in values.items() if name not in ("factor", "ray")]
        significance = compute_offset_significance(problem.offset_amplitudes, offsets)
        return NuisanceEstimate(
            setups=np.clip(setups, -_MAX_SETUP_MM, _MAX_SETUP_MM),
            blurs_mm2={key: min(max(mm2, 0.0), _MAX_BLUR_MM2) for key, mm2 in blurs_mm2.items()},
            features=features,
            offsets=problem.offset_amplitudes @ offsets * (significance > 1),
            offset_significance=significance,
            scan_chi_squared=np.array([r @ r for r in residuals]) / problem.scan_degrees_of_freedom,
            shared_chi_squared=float(np.dot(systematic, systematic)),
            shared_count=len(systematic),
        )


def linearise_problem(
    problem: Problem, point: Floats, nuisance: NuisanceParameters
) -> ProgressGenerator[LinearisedProblem]:
    """Linearise around the beam at `point` of the unit cube, and around `nuisance`."""
    blocks = []
    key_indices: dict[SharedKey, int] = {}
    for index, system in enumerate(linearise_scans(problem, point, nuisance)):
        yield Progress(index / len(problem.observations), "Fitting")
        mask = problem.observations[index].fit_mask
        keys, shared = system.stack_shared(problem.allowances)
        covariance = system.compute_covariance(problem.allowances)[mask][:, mask]
        rows = np.vstack([shared, system.design, system.setup_shapes])[:, mask]
        cholesky = np.linalg.cholesky(covariance)
        whitened = np.linalg.solve(cholesky, rows.T).T
        log_determinant = 2 * float(np.log(cholesky.diagonal()).sum())
        indices = [key_indices.setdefault(key, len(key_indices)) for key in keys]
        blocks.append(
            _Block(whitened[:-3], np.array(indices, dtype=np.int64), whitened[-3:], log_determinant)
        )
    yield Progress(1.0, "Fitting")
    return LinearisedProblem(problem, point, list(key_indices), blocks)


def _marginalise_nuisances(gram: Floats, prior_variances: Floats) -> tuple[Floats, Floats]:
    """Integrate out the leading variables; return their regression and the Schur complement."""
    count = prior_variances.size
    precision = gram[:count, :count] + np.diag(1 / prior_variances)
    regression = np.linalg.solve(precision, gram[:count, count:])
    return regression, gram[count:, count:] - gram[count:, :count] @ regression
