"""A fixed quasi-random sample of the hits on a nucleus of any shape."""

import math

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.cell import Axes, Cell
from dosedesk.dosimetry.geometry.source_regions import Source
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.solvers.hit_distribution import Hits
from dosedesk.dosimetry.solvers.monte_carlo.convergence import ShiftedLattice
from dosedesk.dosimetry.solvers.monte_carlo.ellipsoid_sampling import sample_positions
from dosedesk.numerics.value_cache import cache_by_value

_SITE_COUNT, _SPECTRUM_SITE_COUNT, _TRACK_COUNT = 2048, 8192, 32
_AZIMUTH_REFERENCE = np.array([0.36, 0.48, 0.8])


def sample_source_hits(source: Source, chain: DecayChain, cell: Cell, for_spectrum: bool) -> Hits:
    """Sample the hits from a source region, with four times as many sites `for_spectrum`."""
    site_count = _SPECTRUM_SITE_COUNT if for_spectrum else _SITE_COUNT
    points_um, decays = sample_sites(source, chain, cell, site_count)
    sample = sample_hits if for_spectrum else sample_cached_hits
    hits = sample(points_um, chain.mark_decaying_nodes(), cell.nucleus_axes_um)
    return hits._replace(decays=decays)


def sample_sites(
    source: Source, chain: DecayChain, cell: Cell, site_count: int
) -> tuple[Floats, Floats]:
    """Sample emission points (3, sites) of a source, and their decays per decay or per µm³."""
    uniform = ShiftedLattice(3, seed=1, shift_count=1).generate_points(site_count, 0, site_count)
    points_um, weights = sample_positions(source, cell, alpha.compute_max_range_um(chain), uniform)
    return points_um, weights / site_count


def sample_hits(points_um: Floats, chain: DecayChain, nucleus_axes_um: Axes) -> Hits:
    """Sample the hits from one decay at each of `points_um` (3, sites)."""
    node_index, energies_mev, yields = chain.get_alpha_lines()
    site_count = points_um.shape[1]
    entry_um, exit_um, solid_angle = _sample_chords(points_um, nucleus_axes_um)
    line_uniform = _generate_uniform(13, 7, site_count)
    emitting = sorted(set(node_index.tolist()))
    z_gy, probability = np.empty((2, _TRACK_COUNT, len(emitting), site_count))
    for row, index in enumerate(emitting):
        is_line = node_index == index
        ranges_um = alpha.build_range_sampler(energies_mev[is_line], yields[is_line])(line_uniform)
        z_gy[:, row] = alpha.compute_deposit_mev(ranges_um, entry_um, exit_um)
        track_weight = yields[is_line].sum() / _TRACK_COUNT
        probability[:, row] = (entry_um < ranges_um) * solid_angle * track_weight
    z_gy *= alpha.compute_gy_per_mev(math.prod(nucleus_axes_um))
    return Hits(
        decays=np.ones(site_count),
        node_count=len(chain.nodes),
        node_index=np.repeat(emitting, site_count),
        site_index=np.tile(np.arange(site_count, dtype=np.int64), len(emitting)),
        z_gy=z_gy.reshape(_TRACK_COUNT, -1),
        probability=probability.reshape(_TRACK_COUNT, -1),
        is_ordered=False,
    )


# Hits depend on neither z0 nor the time course. A flat monolayer has three sets, in 22 MB.
sample_cached_hits = cache_by_value(max_entries=3)(sample_hits)


def _generate_uniform(multiplier: int, prime: int, site_count: int) -> Floats:
    """Generate a lattice rule (tracks, sites), shifted between sites by a Kronecker sequence."""
    rule = multiplier * np.arange(_TRACK_COUNT) / _TRACK_COUNT
    values = rule[:, None] + math.sqrt(prime) * (np.arange(site_count) + 0.5)
    values -= np.floor(values)
    return values


def _sample_chords(points_um: Floats, axes_um: Axes) -> tuple[Floats, Floats, Floats]:
    """Sample the directions from each of `points_um` (3, sites) that meet the ellipsoid.

    From outside they fill an elliptic cone, whose projection along its axis is an ellipse. Sampling
    that ellipse keeps every weight below twice the mean, however flat or long the nucleus is.

    Returns
    -------
    The distances to entry and exit, and weights whose mean over tracks is the fraction of the full
    solid angle. Each has shape (tracks, sites).
    """
    curvatures = np.array(axes_um, dtype=float) ** -2
    gradients = points_um.T * curvatures
    excess = (gradients * points_um.T).sum(axis=1) - 1
    is_inside = excess <= 0
    cone = gradients[:, :, None] * gradients[:, None] - excess[:, None, None] * np.diag(curvatures)
    eigenvalues, frames = np.linalg.eigh(cone)
    axial = np.maximum(eigenvalues[:, 2], 1e-300)
    half_angle_sines = np.sqrt(axial / (axial + abs(eigenvalues.T[:2])))
    half_angle_sines[:, is_inside], frames[is_inside] = 1, np.eye(3)
    frames[:, :, 2] *= np.where((frames[:, :, 2] * gradients).sum(axis=1) > 0, -1, 1)[:, None]

    # Outside, `height` is that of a hemisphere over the ellipse; inside, it is the polar cosine.
    height = _generate_uniform(1, 2, len(excess)) * (1 + is_inside) - is_inside
    radius = np.sqrt(1 - height**2)
    # Eigenvectors have arbitrary signs. A fixed origin and sense of the azimuth undo those.
    reference, sense = (_AZIMUTH_REFERENCE @ frames).T, np.sign(np.linalg.det(frames))
    # The azimuth's rule is a product of rotations, which avoids a sine and a cosine per track.
    turns = _generate_uniform(7, 3, len(excess))
    site_angles = sense * np.arctan2(reference[1], reference[0]) + 2 * math.pi * turns[0]
    track_angles = 2 * math.pi * (turns[:, 0] - turns[0, 0])
    rotations = np.outer(np.exp(1j * track_angles), np.exp(1j * site_angles))
    first = half_angle_sines[0] * radius * rotations.real
    second = sense * half_angle_sines[1] * radius * rotations.imag
    cosine = np.where(is_inside, height, np.sqrt(abs(1 - first**2 - second**2) + 1e-300))
    cone_weights = half_angle_sines.prod(axis=0) / 2 * abs(height / cosine)
    speed2, approach = np.zeros((2, *height.shape))
    for curvature, gradient, frame in zip(
        curvatures, gradients.T, frames.transpose(1, 2, 0).copy(), strict=True
    ):
        component = frame[0] * first + frame[1] * second + frame[2] * cosine
        speed2 += curvature * component**2
        approach -= gradient * component
    root = np.sqrt(abs(approach**2 - speed2 * excess))
    weights = np.where(is_inside, 1, cone_weights)
    return (approach - root) / speed2, (approach + root) / speed2, weights
