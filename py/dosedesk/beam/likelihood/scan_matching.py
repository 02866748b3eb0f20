"""The observation for each scan that a library can describe."""

from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import DEFAULT_SAD_MM, CurveGeometry
from dosedesk.beam.curves.detectors import LIBRARY, UNKNOWN
from dosedesk.beam.curves.field_size import format_field_size
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.curves.width_check import define_at_surface
from dosedesk.beam.forward_model.curve_lookup import CurveLookup, CurveMatch
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.likelihood.measured_observation import MeasuredObservation
from dosedesk.beam.likelihood.observation import Observation
from dosedesk.beam.likelihood.problem import Problem
from dosedesk.beam.likelihood.simulated_observation import SimulatedObservation
from dosedesk.beam.screening import ScreenedScans, screen_scans
from dosedesk.beam.selection import FitRequest, ScanUse
from dosedesk.operation import ProgressGenerator


def match_scans(
    request: FitRequest, library: Library
) -> ProgressGenerator[tuple[ScreenedScans, Problem]]:
    """Screen the scans of `request`, and find or transfer the library's curve for each."""
    lookup, choices = CurveLookup(library), request.get_choices()
    observations: dict[int, Observation] = {}

    def add_observation(index: int, scan: Scan, geometry: CurveGeometry, is_defined: bool) -> None:
        nominal_mm = CurveGeometry.from_scan(scan).field_mm
        detector = request.get_detector(choices[index], _get_voxel_mm(library, geometry))
        is_chosen = choices[index].detector or request.detector
        if detector is UNKNOWN and not is_chosen and _has_library_voxels(scan, library):
            detector = LIBRARY
        match = lookup.find_curve(geometry, nominal_mm, detector is LIBRARY)
        definition_error = None
        if match.ssd_change_mm and not is_defined and geometry.depth_mm is None:
            alternative = lookup.find_curve(define_at_surface(geometry), nominal_mm, False)
            definition_error = _subtract_means(alternative, match)
        kind = SimulatedObservation if detector is LIBRARY else MeasuredObservation
        observations[index] = kind(
            choices[index], scan, match, detector, request.core_only, definition_error
        )

    ssds_mm = sorted({curve.geometry.ssd_mm for curve in library.curves})
    screened = yield from screen_scans(request, library.about, ssds_mm, add_observation)
    return screened, Problem(
        library, [observations[i] for i in screened.scans], request.exact_setup
    )


def list_uses(request: FitRequest, screened: ScreenedScans, problem: Problem) -> list[ScanUse]:
    """Return each scan of `request` as used, with any transfer, or as unused with the reason."""
    uses = screened.list_uses(request)
    for observation in problem.observations:
        index = observation.choice.scan
        note = _describe_transfer(observation, screened.geometries[index])
        uses[index] = replace(uses[index], reason=note, detector=observation.detector)
    return uses


def _get_voxel_mm(library: Library, geometry: CurveGeometry) -> float:
    """Return the voxel size of the library's curve that is most like `geometry`."""

    def rank_geometry(other: CurveGeometry) -> tuple[bool, bool, float]:
        is_other_kind = (other.depth_mm is None) != (geometry.depth_mm is None)
        return is_other_kind, other.axis != geometry.axis, abs(other.side_mm - geometry.side_mm)

    return min(library.curves, key=lambda curve: rank_geometry(curve.geometry)).voxel_mm


def _has_library_voxels(scan: Scan, library: Library) -> bool:
    """Return whether the samples are exactly the voxel centres of a curve, as a run's are."""
    return not scan.detector_kind and any(
        curve.position_mm.size == scan.position_mm.size
        and np.allclose(curve.position_mm, scan.position_mm, 0, 0.01)
        for curve in library.curves
    )


def _subtract_means(first: CurveMatch, second: CurveMatch) -> Floats:
    position_mm = second.curve.position_mm
    first_mean = np.interp(position_mm, first.curve.position_mm, first.curve.coefficients[0])
    return np.asarray(first_mean - second.curve.coefficients[0])


def _describe_transfer(observation: Observation, geometry: CurveGeometry) -> str:
    match, sentences = observation.match, []
    if match.is_transferred:
        target = "its SSD and field" if match.ssd_change_mm else "its field"
        sentences.append(f"The library's curves are transferred to {target}.")
    elif match.depth_gap_mm:
        sentences.append("The library's profiles are interpolated to its depth.")
    if match.is_transferred and geometry.axis == "diagonal":
        reach_mm = observation.curve.position_mm[-1]
        sentences.append(f"It is used out to {reach_mm:.0f} mm from the axis.")
    if geometry.field_mm != CurveGeometry.from_scan(observation.source_scan).field_mm:
        field_mm = round(geometry.field_mm[0]), round(geometry.field_mm[1])
        sentences.append(
            "The profiles' widths show that its field size is that at the surface: "
            f"{format_field_size(field_mm)} at {DEFAULT_SAD_MM:g} mm."
        )
    if observation.definition_error is not None:
        sentences.append(
            "No profile shows whether its field size is that at the isocentre or at the surface, "
            "so the intervals allow for both."
        )
    return " ".join(sentences)
