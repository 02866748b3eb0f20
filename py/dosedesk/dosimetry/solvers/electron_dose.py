"""The mean dose to a nucleus from its own cell, from a neighbour and from the medium.

Every function takes a `PointKernel` and the semi-axes of the nucleus and the cell, in µm.
"""

import math
from functools import cache

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.cell import Axes
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV, PointKernel
from dosedesk.dosimetry.solvers.self_s_values import (
    SourceRegion,
    compute_ellipsoid_volume_um3,
    compute_self_s_values,
)
from dosedesk.numerics import quadrature
from dosedesk.numerics.value_cache import cache_by_value

# More distances than this are interpolated in a table of this size.
_TABLE_SIZE = 400
_SEPARATION_BIN_COUNT = 48
# For ellipsoids: the sampled separations, their radial and vertical bins, and their azimuths.
_SAMPLE_COUNT = 2**14
_CYLINDRICAL_BIN_COUNTS = (20, 6)
_AZIMUTH_COUNT = 10


def compute_cross_s_values(
    kernel: PointKernel,
    source: SourceRegion,
    nucleus_axes_um: Axes,
    cell_axes_um: Axes,
    distances_um: Floats,
) -> Floats:
    """Compute the mean dose to a nucleus per decay in `source` of an identical cell, in Gy.

    Parameters
    ----------
    distances_um
        Centre distances, of any shape. For ellipsoids they lie in the plane of the first two
        semi-axes, and the result is averaged over their azimuth. 0 gives the self S value.
    """
    extent_um = max(nucleus_axes_um) + max(cell_axes_um)
    is_spherical = len(set(nucleus_axes_um)) == len(set(cell_axes_um)) == 1

    def evaluate_s_values(centre_um: Floats) -> Floats:
        if is_spherical:
            radii_um = nucleus_axes_um[0], cell_axes_um[0]
            return _integrate_spheres(kernel, source, *radii_um, centre_um)
        return _integrate_ellipsoids(kernel, source, nucleus_axes_um, cell_axes_um, centre_um)

    if distances_um.size <= _TABLE_SIZE:
        s_values = evaluate_s_values(distances_um.ravel()).reshape(distances_um.shape)
    else:
        # Against log(distance + extent), the inverse-square-scaled S value is smooth.
        coordinates = np.log(distances_um + extent_um)
        end = min(float(coordinates.max()), math.log(kernel.range_um + 2 * extent_um))
        nodes = np.linspace(math.log(extent_um), end, _TABLE_SIZE)
        node_um = np.exp(nodes) - extent_um
        scaled = evaluate_s_values(node_um) * (node_um**2 + extent_um**2 / 4)
        s_values = np.interp(coordinates, nodes, scaled) / (distances_um**2 + extent_um**2 / 4)
    if (is_coincident := distances_um == 0).any():
        self_s_values = compute_self_s_values(kernel, nucleus_axes_um, cell_axes_um)
        s_values[is_coincident] = self_s_values[source, "nucleus"]
    return np.where(distances_um < kernel.range_um + extent_um, s_values, 0.0)


def compute_medium_s_value(
    kernel: PointKernel,
    nucleus_axes_um: Axes,
    cell_axes_um: Axes,
    depth_um: float | None = None,
    well_radius_um: float = math.inf,
) -> float:
    """Compute the mean dose to a lone cell's nucleus, in Gy per decay per µm³ of medium.

    Parameters
    ----------
    depth_um
        The depth of medium above the dish, at least the cell's height. The cell rests on the dish
        at the end of its third semi-axis. `None` means unbounded medium all round.
    well_radius_um
        The radius of that medium, with the cell on its axis. Dish and air scatter like water.
    """
    energy_mev = kernel.energy_mev
    if depth_um is not None:
        nodes, weights = quadrature.build_gauss_rule(16)
        offsets = 2 * nodes - 1
        heights_um = cell_axes_um[2] + nucleus_axes_um[2] * offsets
        radii_um = (kernel.radii_um[:-1] + kernel.radii_um[1:]) / 2
        # At each radius, the well's wall excludes the directions below this polar cosine.
        min_cosine = np.sqrt(1 - np.minimum(well_radius_um / radii_um, 1.0) ** 2)
        plane_distances_um = np.stack([heights_um, np.maximum(depth_um - heights_um, 0.0)])
        max_cosine = np.minimum(plane_distances_um[..., None] / radii_um, 1.0)
        fractions = np.maximum(max_cosine - min_cosine, 0.0).mean(axis=0)
        height_weights = 1.5 * (1 - offsets**2) * weights
        energy_mev = float(height_weights @ fractions @ np.diff(kernel.enclosed_mev))
    cell_s_value = compute_self_s_values(kernel, nucleus_axes_um, cell_axes_um)["cell", "nucleus"]
    excluded = cell_s_value * compute_ellipsoid_volume_um3(cell_axes_um)
    return max(GY_UM3_PER_MEV * energy_mev - excluded, 0.0)


def _integrate_spheres(
    kernel: PointKernel,
    source: SourceRegion,
    nucleus_um: float,
    cell_um: float,
    distances_um: Floats,
) -> Floats:
    """Integrate over the offset between a source point and a target point, both from their centres.

    The offset is isotropic. The kernel's mean over a shell of offsets is a difference of the
    energy transmitted through planes, which is exact however steep the kernel is.
    """
    source_um = nucleus_um if source == "nucleus" else cell_um
    turns = np.linspace(0, math.pi, _SEPARATION_BIN_COUNT + 1)
    start_um = source_um - nucleus_um if source == "surface" else 0.0
    edges_um = start_um + (source_um + nucleus_um - start_um) * (1 - np.cos(turns)) / 2
    offsets_um = (edges_um[:-1] + edges_um[1:]) / 2
    if source == "surface":
        overlaps = (nucleus_um**2 - (cell_um - offsets_um) ** 2) / offsets_um
    else:
        overlaps = _compute_overlap_um3(source_um, nucleus_um, offsets_um)
        if source == "cytoplasm":
            overlaps = overlaps - _compute_overlap_um3(nucleus_um, nucleus_um, offsets_um)
    weights = offsets_um * overlaps
    weights /= 2 * math.pi * weights @ np.diff(edges_um**2)
    # The result is even in the distance, so its limit at 0 is taken at the centre of a small bin.
    centre_um = np.maximum(distances_um, offsets_um[1] - start_um)[:, None]
    near_mev = kernel.compute_transmitted_mev(abs(centre_um - edges_um))
    near_mev = np.where(edges_um < centre_um, near_mev, 2 * kernel.energy_mev - near_mev)
    shells_mev = np.diff(near_mev + kernel.compute_transmitted_mev(centre_um + edges_um))
    s_values: Floats = GY_UM3_PER_MEV * (shells_mev @ weights) / (2 * centre_um[:, 0])
    return s_values.clip(min=0.0)


def _compute_overlap_um3(large_um: float, small_um: float, distance_um: Floats) -> Floats:
    """Compute the volume common to two balls whose centres are `distance_um` apart."""
    total_um, difference_um = large_um + small_um, large_um - small_um
    distance_um = np.clip(distance_um, difference_um, total_um)
    polynomial = distance_um + 2 * total_um - 3 * difference_um**2 / distance_um
    return np.asarray(math.pi / 12 * (total_um - distance_um) ** 2 * polynomial)


def _integrate_ellipsoids(
    kernel: PointKernel,
    source: SourceRegion,
    nucleus_axes_um: Axes,
    cell_axes_um: Axes,
    distances_um: Floats,
) -> Floats:
    """Average the kernel over source-to-target offsets, binned by cylindrical radius and height."""
    radial_um2, vertical_um2, bin_weights, half_width_um = _bin_offsets(
        source, nucleus_axes_um, cell_axes_um
    )
    centre_um = distances_um[:, None]
    doses_gy = np.zeros((len(distances_um), len(bin_weights)))
    for turn in quadrature.build_midpoint_rule(_AZIMUTH_COUNT)[0]:
        cross_term_um2 = 2 * math.cos(math.pi * turn) * centre_um * np.sqrt(radial_um2)
        radii_um = np.sqrt(centre_um**2 + radial_um2 + vertical_um2 - cross_term_um2)
        doses_gy += kernel.compute_dose_gy(radii_um, half_width_um)
    return np.asarray(doses_gy @ bin_weights / (_AZIMUTH_COUNT * bin_weights.sum()))


@cache_by_value(max_entries=4)
def _bin_offsets(
    source: SourceRegion, nucleus_axes_um: Axes, cell_axes_um: Axes
) -> tuple[Floats, Floats, Floats, float]:
    """Return each bin's mean squared radius and height, its weight, and the radial half-width."""
    offsets_um, weights = _sample_offsets(source, nucleus_axes_um, cell_axes_um)
    coordinates_um = np.hypot(offsets_um[:, 0], offsets_um[:, 1]), abs(offsets_um[:, 2])
    radial_bin, vertical_bin = (
        (0.999999 * count * values / values.max()).astype(np.intp)
        for values, count in zip(coordinates_um, _CYLINDRICAL_BIN_COUNTS, strict=True)
    )
    bins = radial_bin * _CYLINDRICAL_BIN_COUNTS[1] + vertical_bin
    bin_weights = np.bincount(bins, weights)
    is_used = bin_weights > 0
    bin_weights = bin_weights[is_used]
    radial_um2, vertical_um2 = (
        np.bincount(bins, weights * values**2)[is_used] / bin_weights for values in coordinates_um
    )
    half_width_um = float(coordinates_um[0].max()) / _CYLINDRICAL_BIN_COUNTS[0] / 2
    return radial_um2, vertical_um2, bin_weights, half_width_um


def _sample_offsets(
    source: SourceRegion, nucleus_axes_um: Axes, cell_axes_um: Axes
) -> tuple[Floats, Floats]:
    """Return quasi-random differences of a source point and a nucleus point, and their weights."""
    unit_targets, source_unit, volume_fractions = _sample_unit_ball()
    targets_um = unit_targets * nucleus_axes_um
    boundary_um = source_unit * (nucleus_axes_um if source == "nucleus" else cell_axes_um)
    if source == "surface":
        return boundary_um - targets_um, np.linalg.norm(source_unit / cell_axes_um, axis=1)
    # Along each ray, the fraction of the volume that the nucleus removes from the source.
    excluded = np.zeros(_SAMPLE_COUNT)
    if source == "cytoplasm":
        excluded = np.linalg.norm(boundary_um / nucleus_axes_um, axis=1) ** -3
    scales = np.cbrt(excluded + (1 - excluded) * volume_fractions)
    return boundary_um * scales[:, None] - targets_um, np.maximum(1 - excluded, 1e-300)


@cache
def _sample_unit_ball() -> tuple[Floats, Floats, Floats]:
    """Return points in the unit ball, unit vectors and fractions, from one Kronecker sequence."""
    uniform = np.outer(np.sqrt([2, 3, 5, 7, 11, 13]), np.arange(_SAMPLE_COUNT) + 0.5)
    uniform -= np.floor(uniform)
    cosines, azimuths = 2 * uniform[:2] - 1, 2 * math.pi * uniform[2:4]
    sines = np.sqrt(1 - cosines**2)
    first, second = np.stack([sines * np.cos(azimuths), sines * np.sin(azimuths), cosines], axis=2)
    return first * np.cbrt(uniform[4, :, None]), second, uniform[5]
