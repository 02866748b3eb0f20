"""Interpolation between a library's field sizes, and between its voxels.

Fields are interpolated in f / (f + 100 mm), in which scatter is smooth. Voxels undersample the
penumbra, where a spline alone is off by up to 4% of the maximum. So voxel-averaged logistic edges
are fitted first, and only the smooth remainder is interpolated by the spline.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.forward_model.library import CurveModel
from dosedesk.numerics.quadrature import evaluate_lagrange_basis
from dosedesk.numerics.spline import fit_spline

_SATURATION_MM = 100.0
_MAX_NODE_COUNT = 3
# By node count: scales the remainder term to 1 at the worst field size between 30, 100 and 300 mm.
_REMAINDER_SCALES = {1: 80.0, 2: 45.0, 3: 150.0}

# (logistic scale, shift) of each edge function, in mm.
_EDGES_MM = np.array([[0.7, -0.7], [0.7, 0.7], [2.0, 0.0]])
# The variance of the remainder's second differences, relative to that of an edge's amplitude.
_RIDGE = 1e-3


def select_nodes(node_sides_mm: Floats, side_mm: float) -> Integers:
    """Return the indices of the nearest field sizes, nearest first, with one on either side."""
    distance = _transform_field_side(node_sides_mm) - _transform_field_side(np.array(side_mm))
    order = abs(distance).argsort()
    opposite = order[distance[order] * distance[order[0]] < 0]
    indices = dict.fromkeys([order[0], *opposite[:1], *order[1:]])
    return np.array(list(indices)[:_MAX_NODE_COUNT])


def compute_node_weights(node_sides_mm: Floats, side_mm: Floats) -> Floats:
    """Return the Lagrange weights (nodes, sides) that interpolate to each of `side_mm`."""
    nodes, target = _transform_field_side(node_sides_mm), _transform_field_side(side_mm)
    return evaluate_lagrange_basis(nodes, target).T


def compute_remainder(node_sides_mm: Floats, side_mm: float) -> float:
    """Return the scaled node polynomial, to which the interpolation error is proportional."""
    distance = _transform_field_side(np.array(side_mm)) - _transform_field_side(node_sides_mm)
    return float(_REMAINDER_SCALES[distance.size] * distance.prod())


def _transform_field_side(side_mm: Floats) -> Floats:
    return side_mm / (side_mm + _SATURATION_MM)


@lru_cache(maxsize=64)
def fit_profile_interpolant(profile: CurveModel) -> Callable[[Floats], Floats]:
    """Return the function from voxel centres (n,), in mm, to `profile.row_stack` there."""
    rows, edges = profile.row_stack, _evaluate_edges(profile, profile.position_mm)
    curvatures = np.diff(edges, 2)
    normal_matrix = curvatures @ curvatures.T + _RIDGE * np.eye(len(edges))
    amplitudes = np.linalg.solve(normal_matrix, curvatures @ np.diff(rows, 2).T).T
    remainder = fit_spline(profile.position_mm, rows - amplitudes @ edges)
    return lambda mm: remainder(mm) + amplitudes @ _evaluate_edges(profile, mm)


def _evaluate_edges(profile: CurveModel, position_mm: Floats) -> Floats:
    """Return the edge functions of both sides, averaged over a voxel: (functions, positions)."""
    scale_mm, shift_mm = _EDGES_MM.T[..., None, None]
    inside_mm = profile.geometry.edge_mm + shift_mm - np.array([position_mm, -position_mm])
    half_width_mm = profile.voxel_mm / 2
    upper = np.logaddexp(0, (inside_mm + half_width_mm) / scale_mm)
    lower = np.logaddexp(0, (inside_mm - half_width_mm) / scale_mm)
    edges = (upper - lower) * scale_mm / (2 * half_width_mm)
    return np.asarray(edges.reshape(-1, position_mm.size))
