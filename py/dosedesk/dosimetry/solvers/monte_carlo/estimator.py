"""The sums of 1, z and z² over hits, by sampling alpha tracks."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.scenario import Scenario, SourceTerm
from dosedesk.dosimetry.solvers.monte_carlo import convergence, ellipsoid_sampling, sphere_sampling
from dosedesk.operation import ProgressGenerator

# From uniform numbers and ranges to tracks: the entry, exit and weight of each.
Tracer = Callable[[Floats, Floats], Iterator[tuple[Floats, Floats, Floats]]]
# A point's first coordinates give an alpha's origin and direction; the last gives its line.
_DIMENSIONS = 6


class Estimate(NamedTuple):
    """The sums of 1, z and z², and the standard errors of ⟨z1⟩, ⟨z1²⟩ and the dose."""

    sums: Floats
    errors: tuple[float, float, float]
    points: int


def estimate_hit_sums(
    scenario: Scenario, seed: int, precision: float
) -> ProgressGenerator[Estimate]:
    """Sample until ⟨z1⟩ and the dose have a relative standard error of `precision`."""
    terms, cell_sizes = scenario.source_terms, scenario.cell_sizes
    scorers = [
        _build_scorer(term, cell, size_weight) for size_weight, cell in cell_sizes for term in terms
    ]
    is_simple = all(cell.is_round and not cell.is_on_dish for _, cell in cell_sizes)

    def compute_relative_error(means: Floats) -> float:
        if not means[1].all():
            return math.inf
        pairs = (
            convergence.compute_ratio_and_error(means[1], means[0]),
            convergence.compute_mean_and_error(means[1]),
        )
        return max(error / value for value, error in pairs)

    means, points = yield from convergence.integrate_to_precision(
        lambda uniform: reduce(np.add, (compute_scores(uniform) for compute_scores in scorers)),
        compute_relative_error,
        _DIMENSIONS,
        seed,
        precision,
        blocks_per_step=max((24 if is_simple else 8) // len(scorers), 1),
    )
    if not means[1].all():
        raise InputError("Too few alphas reach the nucleus to count; the source is too far away.")
    z1_se, z1sq_se = (
        convergence.compute_ratio_and_error(means[power], means[0])[1] for power in (1, 2)
    )
    _, dose_se = convergence.compute_mean_and_error(means[1])
    return Estimate(means.mean(axis=1), (z1_se, z1sq_se, dose_se), points)


def _build_scorer(term: SourceTerm, cell: Cell, size_weight: float) -> Callable[[Floats], Floats]:
    energies_mev, yields = term.chain.compute_alpha_spectrum()
    sample_ranges = alpha.build_range_sampler(energies_mev, yields)
    trace_tracks = _build_tracer(term, cell, alpha.compute_max_range_um(term.chain))
    gy_per_mev = alpha.compute_gy_per_mev(math.prod(cell.nucleus_axes_um))
    scale = size_weight * term.decays * yields.sum() * gy_per_mev ** np.arange(3.0)[:, None]

    def compute_scores(uniform: Floats) -> Floats:
        ranges_um, sums = sample_ranges(uniform[-1]), np.zeros((3, uniform.shape[1]))
        for entry_um, exit_um, weight in trace_tracks(uniform, ranges_um):
            deposit_mev = alpha.compute_deposit_mev(ranges_um, entry_um, exit_um)
            sums[0] += weight * (entry_um < ranges_um)
            sums[1] += (weight := weight * deposit_mev)
            sums[2] += weight * deposit_mev
        sums *= scale
        return sums

    return compute_scores


def _build_tracer(term: SourceTerm, cell: Cell, max_range_um: float) -> Tracer:
    def trace_ellipsoid(uniform: Floats, _: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        points_um, weight = ellipsoid_sampling.sample_positions(
            term.source, cell, max_range_um, uniform[2:]
        )
        entry_um, exit_um, solid_angle = ellipsoid_sampling.sample_tracks(points_um, cell, uniform)
        yield entry_um, exit_um, weight * solid_angle

    if not cell.has_integral_solution(term.source):
        return trace_ellipsoid
    regions = sphere_sampling.build_regions(term.source, cell, max_range_um)

    def trace_sphere(uniform: Floats, ranges_um: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
        for region in regions:
            distance_um, weight = region(uniform[1:])
            entry_um, exit_um, solid_angle = sphere_sampling.sample_tracks(
                distance_um, cell.nucleus_axes_um[0], ranges_um, uniform[0]
            )
            yield entry_um, exit_um, weight * solid_angle

    return trace_sphere
