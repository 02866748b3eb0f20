"""Finds a model's profiles among scans, and resamples the scans to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.matching import has_geometry
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.pca import Profile, compute_dose_scale

_MAX_EXTRAPOLATION_MM = 3.0
_SYMMETRY_TOLERANCE = 0.03


@dataclass
class ResampledScans:
    """The scans of one profile, on its positions. Keys are scan indices."""

    profile: Profile
    doses: dict[int, Floats] = field(default_factory=dict)
    rejections: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def is_scan_of_profile(scan: Scan, profile: Profile) -> bool:
    """Return whether `scan` has the field, SSD, direction and depth of `profile`."""
    return scan.axis in profile.axes and has_geometry(scan, profile.geometry)


def compute_relative_magnification(scan: Scan, profile: Profile) -> float:
    """Return the beam's width at the depth of `scan` over its width at that of `profile`."""
    if scan.depth_mm is None or profile.depth_mm is None:
        return 1.0
    geometry = profile.geometry
    return replace(geometry, depth_mm=scan.depth_mm).magnification / geometry.magnification


def resample_scans(profile: Profile, reference: Floats, scans: Sequence[Scan]) -> ResampledScans:
    """Resample each scan that covers `profile`. `reference` is the model's mean curve."""
    result = ResampledScans(profile)
    for index, scan in enumerate(scans):
        if not is_scan_of_profile(scan, profile):
            continue
        curve = Polyline(
            scan.position_mm / compute_relative_magnification(scan, profile), scan.dose
        )
        dose = _sample_dose(curve, profile.position_mm)
        if is_mirrored := np.isnan(dose).any() and _is_symmetric(profile, reference):
            dose = np.where(np.isnan(dose), _sample_dose(curve, -profile.position_mm), dose)
        if np.isnan(dose).any():
            result.rejections[index] = (
                f"It runs from {scan.position_mm[0]:g} to {scan.position_mm[-1]:g} mm; "
                f"the model needs {profile.extent}."
            )
        elif not compute_dose_scale(profile, reference, dose)[0] > 0:
            result.rejections[index] = "It holds no dose where the model's curve is highest."
        else:
            result.doses[index] = dose
            if is_mirrored:
                result.notes.append(f"The {scan.label} was completed with its mirror image.")
    return result


def average_scans(resampled: ResampledScans, reference: Floats, weights: Sequence[float]) -> Floats:
    """Return the weighted mean of repeated and perpendicular scans, each scaled to `reference`."""
    doses = np.array(list(resampled.doses.values()))
    scaled = doses / compute_dose_scale(resampled.profile, reference, doses)
    return np.asarray(np.average(scaled, axis=0, weights=[weights[i] for i in resampled.doses]))


def _sample_dose(curve: Polyline, position_mm: Floats) -> Floats:
    """Return the dose, constant for `_MAX_EXTRAPOLATION_MM` past each end, and NaN further out."""
    clipped_mm = np.clip(position_mm, curve.position_mm[0], curve.position_mm[-1])
    is_covered = abs(position_mm - clipped_mm) <= _MAX_EXTRAPOLATION_MM
    return np.where(is_covered, curve.interpolate_dose(clipped_mm), np.nan)


def _is_symmetric(profile: Profile, reference: Floats) -> bool:
    if profile.direction == "depth":
        return False
    mirrored = Polyline(profile.position_mm, reference).interpolate_dose(-profile.position_mm)
    return not (abs(mirrored - reference) > _SYMMETRY_TOLERANCE * reference.max()).any()
