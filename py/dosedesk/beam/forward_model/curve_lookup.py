"""The library's curve for a scan's geometry: simulated, or transferred from other geometries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.field_size import format_field_size
from dosedesk.beam.curves.matching import MODEL_TOLERANCES, format_list
from dosedesk.beam.curves.scan import Axis
from dosedesk.beam.forward_model import interpolation, transfer
from dosedesk.beam.forward_model.library import CurveModel, Library

_TRANSFER_SSD_RANGE_MM = (800.0, 1100.0)
_MAX_SSD_CHANGE_MM = 300.0
_DEPTH_TOLERANCE_MM = 0.25
_MAX_DEPTH_EXTRAPOLATION_MM = 4.0


class UnusableError(Exception):
    """A scan cannot be used. The argument is the reason, as a sentence."""


@dataclass(frozen=True)
class CurveMatch:
    """A curve model, and the distances by which it was transferred.

    Attributes
    ----------
    depth_gap_mm
        From a profile's depth to the nearest simulated depth.
    field_remainder
        See `interpolation.compute_remainder`; 0 for a simulated field size.
    ssd_change_mm
        The scan's SSD minus the library's.
    elongation
        The absolute logarithm of the ratio of the field's sides, if it was not simulated.
    is_transferred
        Whether the field size, the SSD or the direction was not simulated.
    """

    curve: CurveModel
    depth_gap_mm: float = 0.0
    field_remainder: float = 0.0
    ssd_change_mm: float = 0.0
    elongation: float = 0.0
    is_transferred: bool = False


class CurveLookup:
    """Finds the curves of one library, and caches them for the duration of a fit."""

    def __init__(self, library: Library) -> None:
        self._is_photon = library.about.radiation == "photon"
        self._field_labels = [format_field_size(c.geometry.field_mm) for c in library.curves]
        # By direction and SSD, then by field size.
        self._curves: dict[tuple[str, float], dict[tuple[float, float], list[CurveModel]]] = {}
        for curve in library.curves:
            fields = self._curves.setdefault((curve.geometry.axis, curve.geometry.ssd_mm), {})
            fields.setdefault(curve.geometry.field_mm, []).append(curve)
        self.find_curve = cache(self._find_curve)
        self._find_sources = cache(self._list_sources)

    def _find_curve(
        self, target: CurveGeometry, nominal_field_mm: tuple[float, float], keep_voxels: bool
    ) -> CurveMatch:
        """Return the model of `target`, or raise `UnusableError`.

        Parameters
        ----------
        nominal_field_mm
            The stated field size, which must lie in the library's range. It differs from that of
            `target` if it is defined at the surface.
        keep_voxels
            Use the library's voxel centres, as a simulated scan does, instead of aligning the
            voxels with the field edges.
        """
        ssds_mm = sorted({mm for _, mm in self._curves}, key=lambda mm: abs(mm - target.ssd_mm))
        errors = []
        for ssd_mm in ssds_mm:
            try:
                return self._find_at_ssd(target, nominal_field_mm, keep_voxels, ssd_mm)
            except UnusableError as error:
                errors.append(error)
        raise errors[0]

    def _find_at_ssd(
        self,
        target: CurveGeometry,
        nominal_field_mm: tuple[float, float],
        keep_voxels: bool,
        ssd_mm: float,
    ) -> CurveMatch:
        if abs(target.ssd_mm - ssd_mm) <= MODEL_TOLERANCES.ssd_mm:
            target = replace(target, ssd_mm=ssd_mm)
            if match := self._find_simulated(target):
                return match
        else:
            _check_ssd(target.ssd_mm, ssd_mm, self._is_photon)
        if not self._is_photon:
            self._find_sources(target.axis, ssd_mm, target.depth_mm)
            raise UnusableError(
                f"Its field is {format_field_size(target.field_mm)}; the library has "
                f"{format_list(self._field_labels)}. Only photon fields are interpolated."
            )
        if target.axis == "inplane" and all(axis != "inplane" for axis, _ in self._curves):
            target = _transpose_geometry(target)
        return self._transfer_curve(target, nominal_field_mm, keep_voxels, ssd_mm)

    def _find_simulated(self, target: CurveGeometry) -> CurveMatch | None:
        """Match the same field and direction, or else the same with the two axes exchanged."""
        is_lateral = target.axis in ("inplane", "crossplane")
        for geometry in (target, _transpose_geometry(target)) if is_lateral else (target,):
            fields = self._curves.get((geometry.axis, geometry.ssd_mm), {})
            x_mm, y_mm = geometry.field_mm
            curves = [
                curve
                for field_mm in fields
                if max(abs(field_mm[0] - x_mm), abs(field_mm[1] - y_mm))
                <= MODEL_TOLERANCES.field_mm
                for curve in fields[field_mm]
            ]
            if curves and (match := match_depth(curves, geometry.depth_mm)):
                return match
        return None

    def _list_sources(self, axis: Axis, ssd_mm: float, depth_mm: float | None) -> list[CurveMatch]:
        """Return one curve per equivalent square, at `depth_mm`, in ascending field size."""
        axes = ("depth",) if axis == "depth" else (axis, "crossplane", "inplane")
        keys = ((each, ssd_mm) for each in axes if each != "diagonal")
        curves_by_field = next(filter(None, map(self._curves.get, keys)), None)
        if not curves_by_field:
            kind = "depth dose" if axis == "depth" else f"{axis} profile"
            raise UnusableError(f"The library has no {kind}.")
        # Of fields with one equivalent square, the squarest comes last and is kept.
        fields_mm = sorted(curves_by_field, key=lambda field_mm: -abs(field_mm[0] - field_mm[1]))
        matches = {
            round(match.curve.geometry.equivalent_square_mm): match
            for field_mm in fields_mm
            if (match := match_depth(curves_by_field[field_mm], depth_mm))
        }
        if not matches:
            depths_mm = sorted(
                c.geometry.depth_mm or 0.0 for curves in curves_by_field.values() for c in curves
            )
            raise UnusableError(
                f"Its depth, {depth_mm:g} mm, lies beyond the library's: "
                f"{format_list(f'{mm:g}' for mm in depths_mm)} mm."
            )
        return [matches[side_mm] for side_mm in sorted(matches)]

    def _transfer_curve(
        self,
        target: CurveGeometry,
        nominal_field_mm: tuple[float, float],
        keep_voxels: bool,
        ssd_mm: float,
    ) -> CurveMatch:
        matches = self._find_sources(target.axis, ssd_mm, target.depth_mm)
        _check_field(replace(target, field_mm=nominal_field_mm), [each.curve for each in matches])
        sides_mm = np.array([match.curve.geometry.equivalent_square_mm for match in matches])
        side_mm = target.equivalent_square_mm
        # Phantom scatter depends on the field size at depth, not at the isocentre.
        depth_mm = 100.0 if target.depth_mm is None else target.depth_mm
        scatter_side_mm = side_mm * (target.ssd_mm + depth_mm) / (ssd_mm + depth_mm)
        nodes = interpolation.select_nodes(sides_mm, scatter_side_mm)
        sources, sides_mm = [matches[node].curve for node in nodes], sides_mm[nodes]
        if target.depth_mm is None:
            curve = transfer.transfer_depth_dose(sources, sides_mm, target)
        else:
            weights = interpolation.compute_node_weights(sides_mm, np.array([scatter_side_mm]))
            widest = matches[-1].curve.geometry
            profiles = self._curves[widest.axis, ssd_mm][widest.field_mm]
            shallowest = min(profiles, key=lambda each: each.geometry.depth_mm or 0.0)
            ray_mm = transfer.select_rays_mm(sources, shallowest, target, keep_voxels)
            if ray_mm.size < 3:
                raise UnusableError("Its field spans under 3 of the library's voxels.")
            curve = transfer.transfer_profile(sources, weights[:, 0], shallowest, target, ray_mm)
        return CurveMatch(
            curve,
            depth_gap_mm=matches[nodes[0]].depth_gap_mm,
            field_remainder=interpolation.compute_remainder(sides_mm, scatter_side_mm),
            ssd_change_mm=target.ssd_mm - ssd_mm,
            elongation=abs(float(np.log(target.field_mm[0] / target.field_mm[1]))),
            is_transferred=True,
        )


def match_depth(curves: Sequence[CurveModel], depth_mm: float | None) -> CurveMatch | None:
    """Interpolate curves of one field and direction to `depth_mm`; `None` if it is out of range."""
    if depth_mm is None:
        return CurveMatch(curves[0])
    gaps_mm = np.array([curve.geometry.depth_mm for curve in curves], dtype=float) - depth_mm
    order = abs(gaps_mm).argsort()
    near, gap_mm = curves[order[0]], abs(float(gaps_mm[order[0]]))
    if gap_mm <= _DEPTH_TOLERANCE_MM:
        return CurveMatch(near)
    far = next((curves[index] for index in order if gaps_mm[index] * gaps_mm[order[0]] < 0), None)
    if far is None and gap_mm > _MAX_DEPTH_EXTRAPOLATION_MM:
        return None
    return CurveMatch(transfer.interpolate_depth(near, far, depth_mm), gap_mm)


def _transpose_geometry(geometry: CurveGeometry) -> CurveGeometry:
    axis: Axis = "inplane" if geometry.axis == "crossplane" else "crossplane"
    return replace(geometry, axis=axis, field_mm=geometry.field_mm[::-1])


def _check_ssd(ssd_mm: float, library_ssd_mm: float, is_photon: bool) -> None:
    low_mm, high_mm = _TRANSFER_SSD_RANGE_MM
    is_in_range = low_mm - MODEL_TOLERANCES.ssd_mm <= ssd_mm <= high_mm + MODEL_TOLERANCES.ssd_mm
    if not (is_photon and is_in_range and abs(ssd_mm - library_ssd_mm) <= _MAX_SSD_CHANGE_MM):
        transfers = f", and transfers to {low_mm:g} to {high_mm:g} mm" * (
            is_photon and not is_in_range
        )
        raise UnusableError(
            f"Its SSD is {ssd_mm:g} mm; the model is for {library_ssd_mm:g} mm{transfers}."
        )


def _check_field(target: CurveGeometry, sources: Sequence[CurveModel]) -> None:
    """Both sides and the equivalent square must lie within those of `sources`."""
    fields_mm = [source.geometry.field_mm for source in sources]
    squares_mm = [source.geometry.equivalent_square_mm for source in sources]
    low_mm, high_mm = float(np.min(fields_mm)), float(np.max(fields_mm))
    limits = [(side_mm, low_mm, high_mm) for side_mm in target.field_mm]
    limits.append((target.equivalent_square_mm, squares_mm[0], squares_mm[-1]))
    if any(
        max(low - side_mm, side_mm - high) > MODEL_TOLERANCES.field_mm
        for side_mm, low, high in limits
    ):
        extent = " to ".join(dict.fromkeys(map(format_field_size, (fields_mm[0], fields_mm[-1]))))
        kind = "depth doses" if target.depth_mm is None else "profiles at this depth"
        raise UnusableError(
            f"Its field is {format_field_size(target.field_mm)}; the library has {extent} for "
            f"{kind}."
        )
