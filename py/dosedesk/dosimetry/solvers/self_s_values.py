"""Self S values of concentric, aligned ellipsoids, for any point kernel.

Along a straight line, the energy passed from a source chord to a target chord is a second
difference of the kernel's integral. That exact term is averaged over isotropic, uniform lines.
"""

import math
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple, get_args

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.cell import Axes
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV, PointKernel
from dosedesk.numerics import quadrature

type SourceRegion = Literal["nucleus", "cytoplasm", "surface", "cell"]
type TargetRegion = Literal["nucleus", "cytoplasm", "cell"]
type SValues = dict[tuple[SourceRegion, TargetRegion], float]

SOURCE_REGIONS: tuple[SourceRegion, ...] = get_args(SourceRegion.__value__)
TARGET_REGIONS: tuple[TargetRegion, ...] = get_args(TargetRegion.__value__)

# Node counts: the direction's polar and azimuthal angle, then the offset's radius and azimuth.
_ELLIPSOID_NODE_COUNTS = (12, 8, 12, 8)
_NODES_PER_ROOT_RATIO = 4
_SPHERE_NODE_COUNT = 96
# Each source region as a sum of the nucleus, the cell and the surface; each target likewise.
_SOURCE_SIGNS = np.array([[1.0, 0, 0], [-1, 1, 0], [0, 0, 1], [0, 1, 0]])
_TARGET_SIGNS = np.array([[1.0, 0], [-1, 1], [0, 1]])


class _Lines(NamedTuple):
    """Lines through an inner ellipsoid, and through the outer one around it.

    Attributes
    ----------
    weights_um2, chords_um
        Shape (lines,): projected areas times solid angle fractions, and the inner chords.
    gaps_um, cosines
        Shape (2, lines), for the two ends: the distance between the ellipsoids, and the cosine
        between the line and the outer surface's normal.
    """

    weights_um2: Floats
    chords_um: Floats
    gaps_um: Floats
    cosines: Floats


def compute_ellipsoid_volume_um3(axes_um: Axes) -> float:
    return 4 / 3 * math.pi * math.prod(axes_um)


def compute_self_s_values(
    kernel: PointKernel, nucleus_axes_um: Axes, cell_axes_um: Axes
) -> SValues:
    """Compute the mean dose to each target region per decay in each source region, in Gy.

    Parameters
    ----------
    nucleus_axes_um, cell_axes_um
        Semi-axes. The cell contains the nucleus. A surface source is uniform in area.

    Returns
    -------
    S values by (source, target). The cytoplasm is omitted if it has no volume.
    """
    nucleus_lines = _build_lines(nucleus_axes_um, cell_axes_um)
    cell_lines = _build_lines(cell_axes_um, cell_axes_um)
    nucleus_nucleus, nucleus_cell, nucleus_surface = _integrate_transfers(kernel, nucleus_lines)
    cell_cell, _, cell_surface = _integrate_transfers(kernel, cell_lines)
    # Rows are the sources nucleus, cell and surface; columns are the targets nucleus and cell.
    transfers = np.array(
        [
            [nucleus_nucleus, nucleus_cell],
            [nucleus_cell, cell_cell],
            [nucleus_surface, cell_surface],
        ]
    )
    area_um2 = float(cell_lines.weights_um2 @ (1 / cell_lines.cosines).sum(axis=0))
    return _normalise_transfers(transfers, nucleus_axes_um, cell_axes_um, area_um2)


def compute_local_s_values(energy_mev: float, nucleus_axes_um: Axes, cell_axes_um: Axes) -> SValues:
    """Compute S values for energy deposited at the decay, as a recoil nucleus's is.

    Half of a surface source's energy is directed into the cell.
    """
    nucleus_um3, cell_um3 = map(compute_ellipsoid_volume_um3, (nucleus_axes_um, cell_axes_um))
    surface_to_nucleus = 0.5 if nucleus_um3 == cell_um3 else 0.0
    fractions = np.array([[nucleus_um3] * 2, [nucleus_um3, cell_um3], [surface_to_nucleus, 0.5]])
    return _normalise_transfers(energy_mev * fractions, nucleus_axes_um, cell_axes_um, 1.0)


def _normalise_transfers(
    transfers: Floats, nucleus_axes_um: Axes, cell_axes_um: Axes, area_um2: float
) -> SValues:
    """Divide energy times source size by the source size and the target mass."""
    volumes_um3 = map(compute_ellipsoid_volume_um3, (nucleus_axes_um, cell_axes_um))
    sizes = np.array([*volumes_um3, area_um2])
    size_products = np.outer(_SOURCE_SIGNS @ sizes, _TARGET_SIGNS @ sizes[:2]).ravel().tolist()
    pair_transfers = (_SOURCE_SIGNS @ transfers @ _TARGET_SIGNS.T).ravel().tolist()
    pairs = product(SOURCE_REGIONS, TARGET_REGIONS)
    return {
        pair: GY_UM3_PER_MEV * max(transfer, 0.0) / size_product
        for pair, transfer, size_product in zip(pairs, pair_transfers, size_products, strict=True)
        if size_product
    }


def _integrate_transfers(kernel: PointKernel, lines: _Lines) -> tuple[float, float, float]:
    """Integrate the energy deposited in the inner ellipsoid over three sources.

    The sources are the inner volume, the outer volume and the outer surface. Each line stands for
    both of its directions.
    """
    weights_um2, chords_um, gaps_um, cosines = lines
    ends_um = np.stack([gaps_um, gaps_um + chords_um])
    near, far = kernel.integrate_enclosed_mev_um(ends_um)
    near_mev, far_mev = kernel.compute_enclosed_mev(ends_um)
    inner, outer = kernel.integrate_enclosed_mev_um(chords_um), (far - near).sum(axis=0) / 2
    surface = ((far_mev - near_mev) / cosines).sum(axis=0) / 2
    return float(weights_um2 @ inner), float(weights_um2 @ outer), float(weights_um2 @ surface)


@lru_cache(maxsize=2)
def _build_lines(inner_axes_um: Axes, outer_axes_um: Axes) -> _Lines:
    if len(set(inner_axes_um)) == len(set(outer_axes_um)) == 1:
        return _build_sphere_lines(inner_axes_um[0], outer_axes_um[0])
    node_counts = _choose_node_counts(inner_axes_um, outer_axes_um)
    inner_um, outer_um = np.array(inner_axes_um, float), np.array(outer_axes_um, float)
    directions, direction_weights = _build_directions(inner_um, *node_counts[:2])

    # Scaled by its semi-axes, the inner ellipsoid is a unit sphere and its projection a unit disc.
    scaled = directions / inner_um
    stretch_per_um = np.linalg.norm(scaled, axis=1)
    scaled /= stretch_per_um[:, None]
    first_axis = np.cross(scaled, [0.0, 0.0, 1.0])
    first_axis /= np.linalg.norm(first_axis, axis=1, keepdims=True)
    second_axis = np.cross(scaled, first_axis)
    half_chords, chord_weights = quadrature.build_gauss_rule(node_counts[2])
    turns, turn_weights = quadrature.build_midpoint_rule(node_counts[3])
    # A line and its inversion through the centre are equivalent, so half of the disc suffices.
    offsets = np.outer(np.sqrt(1 - half_chords**2), np.exp(1j * math.pi * turns)).reshape(-1, 1)
    disc_weights = np.outer(2 * math.pi * half_chords * chord_weights, turn_weights).ravel()
    centres_um = inner_um * (
        offsets.real * first_axis[:, None] + offsets.imag * second_axis[:, None]
    )
    weights_um2 = np.outer(direction_weights * inner_um.prod() * stretch_per_um, disc_weights)
    inner_half_um = np.outer(1 / stretch_per_um, half_chords.repeat(node_counts[3]))

    origins, steps = centres_um / outer_um, directions[:, None] / outer_um
    step_squared, projection = (steps**2).sum(axis=2), (origins * steps).sum(axis=2)
    root = np.sqrt(projection**2 + step_squared * (1 - (origins**2).sum(axis=2)))
    crossings_um = (np.multiply.outer([-1, 1], root) - projection) / step_squared
    normals = (origins + crossings_um[..., None] * steps) / outer_um
    cosines = root / np.linalg.norm(normals, axis=3)
    gaps_um = np.maximum(abs(crossings_um) - inner_half_um, 0.0).reshape(2, -1)
    return _Lines(weights_um2.ravel(), 2 * inner_half_um.ravel(), gaps_um, cosines.reshape(2, -1))


def _build_sphere_lines(inner_um: float, outer_um: float) -> _Lines:
    nodes, weights = quadrature.build_gauss_rule(_SPHERE_NODE_COUNT)
    inner_half_um = inner_um * nodes
    outer_half_um = np.sqrt(np.full((2, 1), outer_um**2 - inner_um**2) + inner_half_um**2)
    weights_um2 = 2 * math.pi * inner_um * inner_half_um * weights
    gaps_um = outer_half_um - inner_half_um
    return _Lines(weights_um2, 2 * inner_half_um, gaps_um, outer_half_um / outer_um)


def _choose_node_counts(inner_axes_um: Axes, outer_axes_um: Axes) -> tuple[int, int, int, int]:
    """Choose the node counts. Chords vary faster with direction as the aspect ratio grows."""
    both_axes_um = inner_axes_um, outer_axes_um
    aspect_ratio = max(max(axes) / min(axes) for axes in both_axes_um)
    planar_ratio = max(max(axes[:2]) / min(axes[:2]) for axes in both_axes_um)
    polar_count, azimuth_count, *offset_counts = _ELLIPSOID_NODE_COUNTS
    return (
        max(polar_count, round(_NODES_PER_ROOT_RATIO * math.sqrt(aspect_ratio))),
        max(azimuth_count, round(_NODES_PER_ROOT_RATIO * math.sqrt(planar_ratio))),
        offset_counts[0],
        offset_counts[1],
    )


def _build_directions(
    axes_um: Floats, polar_count: int, azimuth_count: int
) -> tuple[Floats, Floats]:
    """Build unit vectors in one octant and their weights, denser along the long axes."""
    cosines, polar_weights = quadrature.build_gauss_rule(polar_count)
    turns, azimuth_weights = quadrature.build_midpoint_rule(azimuth_count)
    planar = np.outer(np.sqrt(1 - cosines**2), np.exp(0.5j * math.pi * turns)).ravel()
    scales = np.sqrt(axes_um)
    vectors = np.column_stack([planar.real, planar.imag, cosines.repeat(azimuth_count)]) * scales
    lengths = np.linalg.norm(vectors, axis=1)
    weights = np.outer(polar_weights, azimuth_weights).ravel() / lengths**3
    return vectors / lengths[:, None], weights / weights.sum()
