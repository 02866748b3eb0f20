"""Sums of a smooth kernel over all pairs of arbitrary points, on a mesh by FFT."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.solvers.cross_dose.convolution import GridConvolution
from dosedesk.operation import Progress, ProgressGenerator

# The padded transform has up to 2^dimensions times as many points.
_MAX_PADDED_POINTS = 3_000_000
_POINTS_PER_CHUNK = 1 << 16


def find_min_mesh_step_um(points_um: Floats, reach_um: float) -> float:
    """Find a mesh step, near the smallest, whose transform stays within the memory limit."""
    extents_um = np.ptp(points_um, axis=0)
    lengths_um = extents_um + np.minimum(extents_um, reach_um)
    step_um = 0.5
    while math.prod((lengths_um / step_um + 3).tolist()) > _MAX_PADDED_POINTS:
        step_um *= 1.05
    return step_um


def sum_on_mesh(
    points_um: Floats,
    weights: Floats,
    evaluate: Callable[[Floats], Floats],
    reach_um: float,
    step_um: float,
) -> ProgressGenerator[Floats]:
    """Sum `weights` × `evaluate(distance)` over all other points.

    Weights are spread to the mesh, and sums read from it, by multilinear interpolation.
    """
    yield Progress(0.0, "Summing over distant cells")
    origin_um = points_um.min(axis=0)
    shape = tuple(((points_um.max(axis=0) - origin_um) / step_um + 2).astype(int).tolist())

    def generate_chunks() -> Iterator[tuple[slice, Integers, Floats]]:
        """Yield ranges of points, their mesh cells' flat indices, and their positions in those."""
        for first in range(0, len(points_um), _POINTS_PER_CHUNK):
            chunk = slice(first, first + _POINTS_PER_CHUNK)
            positions = ((points_um[chunk] - origin_um) / step_um).T.copy()
            lower = positions.astype(np.intp)
            yield chunk, np.ravel_multi_index(tuple(lower), shape), positions - lower

    mesh = np.zeros(math.prod(shape))
    for chunk, indices, fractions in generate_chunks():
        for offset, corner_weights in _generate_corners(fractions, shape):
            np.add.at(mesh, indices + offset, corner_weights * weights[chunk])
        yield Progress(0.0, "Summing over distant cells")
    lines_um2 = ((step_um * np.arange(min(size, reach_um // step_um + 2))) ** 2 for size in shape)
    distances_um = np.sqrt(reduce(np.add.outer, lines_um2))
    kernel = _deconvolve_interpolation(evaluate(distances_um.ravel()).reshape(distances_um.shape))
    convolution = GridConvolution(np.ones(shape, dtype=bool), [kernel])
    mesh_sums = (yield from convolution.convolve_values(mesh[None]))[0, 0]
    sums = np.empty(len(points_um))
    for chunk, indices, fractions in generate_chunks():
        sums[chunk] = -weights[chunk] * _compute_own_terms(fractions, kernel)
        for offset, corner_weights in _generate_corners(fractions, shape):
            sums[chunk] += corner_weights * mesh_sums[indices + offset]
        yield Progress(1.0, "Summing over distant cells")
    return sums


def _compute_own_terms(fractions: Floats, kernel: Floats) -> Floats:
    """Compute the sum that each point of unit weight reads back from its own mesh cell."""
    terms = kernel[(slice(2),) * kernel.ndim][..., None]
    for axis_fractions in fractions:
        # The weight of the corner pairs that are one step apart along this axis.
        offset_weights = 2 * axis_fractions * (1 - axis_fractions)
        terms = terms[0] + offset_weights * (terms[1] - terms[0])
    return terms


def _deconvolve_interpolation(orthant: Floats) -> Floats:
    """Undo the mean blur of the two interpolations, a variance of 1/3 step² along each axis."""
    for axis in range(orthant.ndim):
        lines = np.moveaxis(orthant, axis, 0)
        curvature = np.diff(lines, 2, axis=0, prepend=lines[1:2], append=lines[-1:])
        orthant = np.moveaxis(lines - curvature / 6, 0, axis)
    return orthant


def _generate_corners(fractions: Floats, shape: tuple[int, ...]) -> Iterator[tuple[int, Floats]]:
    """Yield the flat offset of each corner of a mesh cell, and each point's weight for it."""
    for corner in itertools.product((0, 1), repeat=len(shape)):
        pairs = zip(corner, fractions, strict=True)
        factors = (fraction if is_upper else 1 - fraction for is_upper, fraction in pairs)
        yield int(np.ravel_multi_index(corner, shape)), reduce(np.multiply, factors)
