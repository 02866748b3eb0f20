"""The alphas that reach the nucleus from a given distance: the integral over angle.

The angle is given by how far along its line a track passes closest to the nucleus's centre. For
isotropic emission that length is uniform between minus and plus the emitter's distance.
"""

from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.particles import alpha
from dosedesk.numerics.quadrature import Rule, build_gauss_rule

_NODE_COUNT = 14


class Tracks(NamedTuple):
    """Fans of neighbouring tracks. `z_gy` and its `probability` per alpha are (tracks, fans)."""

    emitter_index: Integers
    z_gy: Floats
    probability: Floats


def compute_tracks(
    distance_um: Floats, nucleus_um: Floats, range_um: Floats, rule: Rule | None = None
) -> Tracks:
    """Return the tracks of each emitter, in up to three fans that meet at the kinks of z."""
    tangent_um2, edges_um = _compute_fan_edges_um(distance_um, nucleus_um, range_um)
    fan_index, emitter_index = np.nonzero(edges_um[1:] > edges_um[:-1])
    start_um = edges_um[fan_index, emitter_index]
    width_um = edges_um[fan_index + 1, emitter_index] - start_um
    nodes, weights = rule or build_gauss_rule(_NODE_COUNT)
    # Nodes cluster at both ends: grazing chords grow as a square root, and the Bragg peak
    # lies next to the tracks that just stop inside.
    closest_um = (nodes**2 * (3 - 2 * nodes))[:, None] * width_um
    closest_um += start_um
    half_chord_um = np.sqrt(abs(closest_um**2 - tangent_um2[emitter_index]))
    z_gy = alpha.compute_deposit_mev(
        range_um[emitter_index], closest_um - half_chord_um, closest_um + half_chord_um
    )
    z_gy *= alpha.compute_gy_per_mev(nucleus_um * nucleus_um * nucleus_um)[emitter_index]
    jacobian = weights * nodes * (1 - nodes)
    probability = (jacobian / jacobian.sum())[:, None] * (
        width_um / (2 * distance_um[emitter_index])
    )
    return Tracks(emitter_index, z_gy, probability)


def compute_hit_probability(distance_um: Floats, nucleus_um: Floats, range_um: Floats) -> Floats:
    """Compute the probability that each emitter's alpha reaches the nucleus: (emitters,)."""
    _, edges_um = _compute_fan_edges_um(distance_um, nucleus_um, range_um)
    probability: Floats = (distance_um - edges_um[0]) / (2 * distance_um)
    return probability


def _compute_fan_edges_um(
    distance_um: Floats, nucleus_um: Floats, range_um: Floats
) -> tuple[Floats, Floats]:
    """Return the squared tangent length, negative inside, and the fans' edges (4, emitters)."""
    tangent_um2 = (distance_um - nucleus_um) * (distance_um + nucleus_um)
    is_inside = tangent_um2 < 0
    ends_on_surface_um = (range_um + tangent_um2 / range_um) / 2
    grazing_um = np.where(tangent_um2 < range_um**2, np.sqrt(abs(tangent_um2)), ends_on_surface_um)
    lowest_um = np.where(is_inside, -distance_um, np.minimum(grazing_um, distance_um))
    perpendicular_um, stopping_inside_um = (
        np.maximum(lowest_um, 0),
        ends_on_surface_um.clip(lowest_um, distance_um),
    )
    inner_edges_um = (
        np.minimum(perpendicular_um, stopping_inside_um),
        np.maximum(perpendicular_um, stopping_inside_um),
    )
    return tangent_um2, np.array([lowest_um, *inner_edges_um, distance_um])
