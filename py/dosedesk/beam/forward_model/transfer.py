"""Transfers of a library's curves to another depth, field size and SSD.

A transfer acts on a *row stack*: the mean curve in row 0, then the other polynomial terms and the
noise factors. Products and powers are exact for the mean and first-order for the other rows, so
the transferred model stays linear in the same terms.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.forward_model.interpolation import (
    compute_node_weights,
    fit_profile_interpolant,
)
from dosedesk.beam.forward_model.library import CurveModel
from dosedesk.numerics.spline import fit_spline

# The phantom scatter factor of a megavoltage beam rises as about this power of the field size.
_PHANTOM_SCATTER_EXPONENT = 0.03
# Within this distance of its edge, a profile shows the penumbra rather than the off-axis ratio.
_SHOULDER_MM = 25.0
_MAX_TAIL_LENGTH_MM = 80.0
# A diagonal crosses two penumbrae at the corner, which no simulated profile shows.
_DIAGONAL_MARGIN_MM = 17.0
_MIN_DOSE = 1e-6


def interpolate_depth(near: CurveModel, far: CurveModel | None, depth_mm: float) -> CurveModel:
    """Blend two profiles of one field along rays from the source, on the voxels of `near`."""
    geometry = replace(near.geometry, depth_mm=depth_mm)
    ray_mm = near.position_mm / near.geometry.magnification
    projected = replace(near, geometry=geometry, position_mm=ray_mm * geometry.magnification)
    if far is None:
        return projected
    near_mm, far_mm = near.geometry.depth_mm or 0.0, far.geometry.depth_mm or 0.0
    weight = (depth_mm - near_mm) / (far_mm - near_mm)
    far_rows = fit_profile_interpolant(far)(ray_mm * far.geometry.magnification)
    far_terms = far_rows[: len(far.coefficients)]
    return replace(projected, coefficients=(1 - weight) * near.coefficients + weight * far_terms)


def transfer_depth_dose(
    sources: Sequence[CurveModel], sides_mm: Floats, target: CurveGeometry
) -> CurveModel:
    """Interpolate log dose in field size, at equal tissue-maximum ratio for equal field at depth.

    Parameters
    ----------
    sources, sides_mm
        Depth doses at one SSD, nearest field first, and their equivalent squares.
    """
    nearest = sources[0]
    depth_mm = nearest.position_mm
    distance_ratio = (target.ssd_mm + depth_mm) / (nearest.geometry.ssd_mm + depth_mm)
    weights = compute_node_weights(sides_mm, target.equivalent_square_mm * distance_ratio)
    log_rows = np.zeros_like(nearest.row_stack)
    for source, weight in zip(sources, weights, strict=True):
        rows = source.row_stack
        if not np.array_equal(source.position_mm, depth_mm):
            rows = fit_spline(source.position_mm, rows)(depth_mm)
        mean = np.maximum(rows[0], _MIN_DOSE)
        log_rows += weight * np.vstack([np.log(mean), rows[1:] / mean])
    # Each source has its own normalisation, so the phantom scatter factor must be restored.
    mean = np.exp(log_rows[0]) * distance_ratio ** (_PHANTOM_SCATTER_EXPONENT - 2)
    log_rows[0] = 1.0
    terms, factors = np.split(log_rows * mean / mean.max(), [len(nearest.coefficients)])
    is_covered = depth_mm <= min(source.position_mm[-1] for source in sources)
    arrays = depth_mm, terms, nearest.white_sd, nearest.ray_sd, factors
    return CurveModel(target, *(array[..., is_covered] for array in arrays))


def select_rays_mm(
    sources: Sequence[CurveModel], widest: CurveModel, target: CurveGeometry, keep_voxels: bool
) -> Floats:
    """Return the voxel centres of a transferred profile, in the isocentre plane.

    They are the library's own for a diagonal or with `keep_voxels`, and else follow the edges.
    """
    half_side_mm = target.side_mm / 2
    if target.axis == "diagonal":
        inside_mm = max(half_side_mm - _DIAGONAL_MARGIN_MM, half_side_mm / 2)
        reach_mm = min(inside_mm, _get_half_side_mm(widest))
    else:
        ends_mm = [abs(each.position_mm).max() / each.geometry.magnification for each in sources]
        tails_mm = np.subtract(ends_mm, list(map(_get_half_side_mm, sources)))
        reach_mm = half_side_mm + min(_MAX_TAIL_LENGTH_MM, *tails_mm.tolist())
        if not keep_voxels:
            return _compute_aligned_rays_mm(sources[0], half_side_mm, reach_mm)
    # Interpolation in depth has moved the voxels of `sources`; those of `widest` are original.
    ray_mm = widest.position_mm / target.magnification
    return ray_mm[abs(ray_mm) <= reach_mm]


def transfer_profile(
    sources: Sequence[CurveModel],
    weights: Floats,
    widest: CurveModel,
    target: CurveGeometry,
    ray_mm: Floats,
) -> CurveModel:
    """Return the off-axis ratio times an edge function for each pair of jaws that `target` crosses.

    Parameters
    ----------
    sources, weights
        Profiles at the target's depth, and their weights. The first, the nearest, gives the noise.
    widest
        The shallowest profile of the widest field, which has the least phantom scatter.
    ray_mm
        The voxel centres, in the isocentre plane.
    """
    nearest, half_side_mm = sources[0], target.side_mm / 2
    rows = _compute_off_axis_rows(widest, ray_mm.clip(-half_side_mm, half_side_mm))
    crossings = [(half_side_mm, ray_mm)]
    if target.axis == "diagonal":
        crossings = [(side_mm / 2, ray_mm / np.sqrt(2)) for side_mm in target.field_mm]
    for half_mm, crossing_mm in crossings:
        edge_rows = _compute_edge_rows(sources, weights, widest, half_mm, crossing_mm)
        rows = rows * edge_rows[0] + edge_rows * rows[0]
        rows[0] /= 2
    terms, factors = np.split(rows / rows[0].max(), [len(nearest.coefficients)])
    source_mm = _get_source_position_mm(nearest, _map_rays(nearest, half_side_mm, ray_mm))
    white_sd = np.interp(source_mm, nearest.position_mm, nearest.white_sd)
    ray_sd = np.interp(source_mm, nearest.position_mm, nearest.ray_sd)
    return CurveModel(target, ray_mm * target.magnification, terms, white_sd, ray_sd, factors)


def _compute_edge_rows(
    sources: Sequence[CurveModel],
    weights: Floats,
    widest: CurveModel,
    half_side_mm: float,
    ray_mm: Floats,
) -> Floats:
    """Return the row stack of a profile divided by the off-axis ratio, at `ray_mm`.

    `sources` are blended at equal distance from the field edge. `half_side_mm` and `ray_mm` are in
    the isocentre plane, so the penumbra scales with the distance from the source.
    """
    blend = []
    for source, weight in zip(sources, weights, strict=True):
        source_half_mm = _get_half_side_mm(source)
        # The last entry is the target's centre, which sets the scale of each source.
        source_ray_mm = _map_rays(source, half_side_mm, np.append(ray_mm, 0.0))
        ratio_ray_mm = np.clip(source_ray_mm, -source_half_mm, source_half_mm)
        ratio = _compute_off_axis_rows(widest, ratio_ray_mm)
        mean_ratio = np.maximum(ratio[0], _MIN_DOSE)
        source_mm = _get_source_position_mm(source, source_ray_mm)
        rows = fit_profile_interpolant(source)(source_mm) / mean_ratio
        rows[1:] -= rows[0] * ratio[1:] / mean_ratio
        blend.append(weight * rows[:, :-1] / max(rows[0, -1], _MIN_DOSE))
    return np.asarray(np.sum(blend, axis=0))


def _compute_off_axis_rows(widest: CurveModel, ray_mm: Floats) -> Floats:
    """Return the row stack of the off-axis ratio, continued linearly through the shoulder."""
    half_side_mm = _get_half_side_mm(widest)
    shoulder_mm = min(_SHOULDER_MM, half_side_mm / 2)
    limit_mm = half_side_mm - shoulder_mm
    side = np.where(ray_mm < 0, -1.0, 1.0)
    sample_mm = np.array([ray_mm.clip(-limit_mm, limit_mm), side * (limit_mm - shoulder_mm)])
    rows, inner = _sample_rows_linearly(widest, sample_mm).swapaxes(0, 1)
    overshoot = np.maximum(abs(ray_mm) - limit_mm, 0) / shoulder_mm
    return np.asarray(rows + overshoot * (rows - inner))


def _compute_aligned_rays_mm(nearest: CurveModel, half_side_mm: float, reach_mm: float) -> Floats:
    """Return uniform voxel centres that meet both edges at the same phase as those of `nearest`.

    Voxels undersample the penumbra, so it is interpolated accurately only near their centres.
    """
    magnification = nearest.geometry.magnification
    voxel_mm = nearest.voxel_mm / magnification
    outside_mm = abs(nearest.position_mm) / magnification - _get_half_side_mm(nearest)
    anchor_mm = half_side_mm + outside_mm[abs(outside_mm).argmin()]
    spacing_mm = 2 * anchor_mm / max(round(2 * anchor_mm / voxel_mm), 1)
    inner_count = round(2 * anchor_mm / spacing_mm)
    outer_count = int(np.floor((reach_mm - anchor_mm) / spacing_mm))
    return np.asarray(
        spacing_mm * np.arange(-outer_count, inner_count + outer_count + 1) - anchor_mm
    )


def _get_half_side_mm(profile: CurveModel) -> float:
    return profile.geometry.side_mm / 2


def _map_rays(source: CurveModel, half_side_mm: float, ray_mm: Floats) -> Floats:
    """Return the rays of `source` at the same distance from the edge, or else its centre."""
    distance_mm = np.maximum(abs(ray_mm) + _get_half_side_mm(source) - half_side_mm, 0)
    return np.where(ray_mm < 0, -distance_mm, distance_mm)


def _get_source_position_mm(source: CurveModel, ray_mm: Floats) -> Floats:
    """A half profile is mirrored."""
    position_mm = ray_mm * source.geometry.magnification
    first_mm, last_mm = source.position_mm[0], source.position_mm[-1]
    overshoot_mm = abs(position_mm - position_mm.clip(first_mm, last_mm))
    mirrored_overshoot_mm = abs(position_mm + (-position_mm).clip(first_mm, last_mm))
    return np.where(overshoot_mm <= mirrored_overshoot_mm, position_mm, -position_mm)


def _sample_rows_linearly(source: CurveModel, ray_mm: Floats) -> Floats:
    rows, voxel_count = source.row_stack, source.position_mm.size
    position_mm = _get_source_position_mm(source, ray_mm)
    index = np.interp(position_mm, source.position_mm, np.arange(voxel_count))
    left = np.minimum(index.astype(int), voxel_count - 2)
    fraction = index - left
    return np.asarray(rows[:, left] * (1 - fraction) + rows[:, left + 1] * fraction)
