"""Brings a measured scan and its simulation to one position, resolution and scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.curve_metrics import measure_curve
from dosedesk.beam.analysis.profile_shape import compute_nominal_centre_mm
from dosedesk.beam.curves import detectors
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import MIN_POINTS, Scan
from dosedesk.checks import InputError
from dosedesk.numerics.spline import fit_spline

type Normalisation = Literal["maximum", "depth-100", "least-squares", "none"]

NORMALISATION_DESCRIPTIONS: dict[Normalisation, str] = {
    "maximum": "Depth doses agree around the measured maximum, and profiles around the axis.",
    "depth-100": "Depth doses agree around 100 mm depth, and profiles around the axis.",
    "least-squares": "Each simulated curve is scaled to its measurement by least squares.",
    "none": "Doses are compared in the files' own units.",
}
_BLUR_NODE_COUNT = 9
_USER_NORMALISATION_RADIUS_MM = 2.5


@dataclass(frozen=True)
class DoseLevels:
    """The dose of each curve that is normalised to 100%."""

    measured: float
    calculated: float


def _compute_centring_shift_mm(
    measured: Polyline, calculated: Polyline, scan: Scan
) -> float | None:
    """Return the shift that gives `measured` the centre of `calculated`; `None` without edges."""
    measured_metrics = measure_curve(measured, scan)
    calculated_metrics = measure_curve(calculated, scan, beam_type=measured_metrics.beam_type)
    try:
        return calculated_metrics.values["centre_mm"] - measured_metrics.values["centre_mm"]
    except KeyError:
        return None


def _blur_curve(curve: Polyline, variance_mm2: float) -> Polyline:
    """Convolve with a Gaussian. A spline keeps coarse voxels from adding a blur of their own."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(_BLUR_NODE_COUNT)
    offsets_mm = np.sqrt(variance_mm2) * nodes[:, None]
    doses = fit_spline(curve.position_mm, curve.dose)(curve.position_mm + offsets_mm)
    return Polyline(curve.position_mm, weights @ doses / weights.sum())


def average_over_voxels(measured: Polyline, simulation: Scan) -> tuple[Polyline, str]:
    """Return the mean of `measured` over each voxel that it spans, and the voxels' size as text."""
    centre_mm = simulation.position_mm
    if (width_mm := simulation.voxel_widths_mm) is None:
        voxel_mm, step_mm = simulation.voxel_length_mm, np.gradient(centre_mm)
        # A table of scans keeps only the median size of uneven voxels.
        is_uneven = np.ptp(step_mm) > 0.01 * voxel_mm
        width_mm = step_mm if is_uneven else np.full_like(centre_mm, voxel_mm)
    dose = measured.average_dose(centre_mm - width_mm / 2, centre_mm + width_mm / 2)
    is_spanned = np.isfinite(dose)
    if is_spanned.sum() < MIN_POINTS:
        raise InputError(f"It spans fewer than {MIN_POINTS} of its simulation's voxels.")
    sizes = dict.fromkeys(f"{size_mm:.3g}" for size_mm in (width_mm.min(), width_mm.max()))
    return Polyline(centre_mm[is_spanned], dose[is_spanned]), f"{' to '.join(sizes)} mm"


def compute_dose_levels(
    measured: Polyline,
    calculated: Polyline,
    scan: Scan,
    normalisation: Normalisation,
    position_mm: float | None = None,
) -> DoseLevels:
    """Return the doses that normalise two overlapping curves.

    They are means over a range, so that one noisy point does not set them. A `position_mm`
    overrides `normalisation`.
    """
    is_shared = calculated.is_in_range(measured.position_mm)
    shared_mm, measured_dose = measured.position_mm[is_shared], measured.dose[is_shared]
    calculated_dose, maximum = calculated.interpolate_dose(shared_mm), float(measured.dose.max())
    is_depth_dose, level = scan.axis == "depth", maximum
    if not maximum > 0:
        raise InputError("It has no dose above zero within its simulation's voxels.")
    if position_mm is None and normalisation == "none":
        return DoseLevels(maximum, maximum)
    if position_mm is None and normalisation == "least-squares":
        weights = measured_dose / maximum
    elif position_mm is None and is_depth_dose and normalisation == "maximum":
        weights = 1.0 * (measured_dose >= 0.98 * measured_dose.max())
    else:
        if position_mm is not None:
            radius_mm = _USER_NORMALISATION_RADIUS_MM
        elif is_depth_dose:
            position_mm, radius_mm = 100.0, 10.0
        else:
            position_mm = compute_nominal_centre_mm(scan)
            radius_mm = 0.1 * min(scan.field_mm or [0])
        if not shared_mm[0] - radius_mm <= position_mm <= shared_mm[-1] + radius_mm:
            raise InputError(f"It does not reach {position_mm:g} mm, where it is normalised.")
        distance_mm = abs(shared_mm - position_mm)
        weights = 1.0 * (distance_mm <= max(radius_mm, distance_mm.min()))
        if not is_depth_dose:
            level = float(weights @ measured_dose / weights.sum())
    measured_sum, calculated_sum = float(weights @ measured_dose), float(weights @ calculated_dose)
    if not min(level, measured_sum, calculated_sum) > 0:
        raise InputError("It or its simulation has no dose where the two are normalised.")
    return DoseLevels(level, level * (calculated_sum / measured_sum))


def align_measurement(
    scan: Scan,
    calculated: Polyline,
    steps: list[str],
    *,
    mirror: bool,
    shift_mm: float,
    centre: bool,
) -> tuple[Polyline, float]:
    """Return the mirrored, shifted and centred curve with its total shift; append to `steps`."""
    curve = Polyline(scan.position_mm, scan.dose)
    if mirror and scan.axis != "depth":
        curve = curve.mirror_positions()
        steps.append("The measurement is mirrored about the beam axis.")
    if shift_mm:
        steps.append(f"The measurement is shifted by {shift_mm:+g} mm.")
    if centre and scan.axis != "depth":
        centring_mm = _compute_centring_shift_mm(curve.shift_positions(shift_mm), calculated, scan)
        if centring_mm is None:
            steps.append("The measurement is not centred: a curve lacks one of the field's edges.")
        else:
            shift_mm += centring_mm
            steps.append(f"The measurement is centred by a shift of {centring_mm:+z.1f} mm.")
    return curve.shift_positions(shift_mm), shift_mm


def blur_simulation(
    calculated: Polyline, scan: Scan, detector_name: str | None, steps: list[str]
) -> Polyline:
    """Return `calculated` as the detector of `scan` would measure it; append to `steps`."""
    if scan.voxel_mm and not detector_name:
        steps.append("The simulation is not blurred: the measurement is itself in voxels.")
        return calculated
    detector = (
        detectors.get_detector(detector_name)
        if detector_name
        else detectors.identify_detector(scan, library_voxel_mm=1.0)
    )
    if detector in (detectors.UNKNOWN, detectors.LIBRARY):
        steps.append("The simulation is not blurred: the measurement's detector is not known.")
        return calculated
    sigma_mm = detector.blur_mm2**0.5
    steps.append(f"The simulation is blurred with σ = {sigma_mm:.2f} mm, for {detector.label}.")
    return _blur_curve(calculated, detector.blur_mm2)


def describe_untested_range(measured: Polyline, tested_mm: Floats) -> str | None:
    """Note measured dose above 10% that lies more than a step beyond the tested positions."""
    significant_mm = measured.position_mm[measured.dose > 0.1 * measured.dose.max()]
    first_mm, last_mm = 2 * tested_mm[0] - tested_mm[1], 2 * tested_mm[-1] - tested_mm[-2]
    if first_mm <= significant_mm[0] and significant_mm[-1] <= last_mm:
        return None
    return f"Only {tested_mm[0]:g} to {tested_mm[-1]:g} mm is tested: the simulation ends there."
