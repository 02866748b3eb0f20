"""The runs' curves on common voxels, with the parallel jobs of each run merged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.curve_geometry import DEFAULT_SSD_MM, CurveGeometry
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.checks import InputError
from dosedesk.numerics.distributions import SD_PER_MEDIAN_DEVIATION
from dosedesk.operation import Progress, ProgressGenerator

_MIN_VOXELS = 5
# Finer curves are averaged over neighbouring voxels, which keeps a fit within a second.
MAX_VOXELS = 200
MAX_CURVES = 120
_MAX_DOSES = 3_000_000
_TYPICAL_VOXELS_MM = (10.0, 8.0, 6.0, 5.0, 4.0, 3.0, 2.5, 2.0)
# Slope changes below this fraction of the largest may be rounding errors.
_MIN_SLOPE_CHANGE = 0.05

# Two jobs differ by noise, which is partly correlated between voxels, and by nothing else.
_MAX_DIFFERENCE_TO_NOISE = 4.0
_DIFFERENCE_FLOOR = 0.003  # As a fraction of the maximum dose.


@dataclass(frozen=True)
class CurveStack:
    """One curve of every run. `dose` is (runs, voxels), with each run scaled to the mean."""

    geometry: CurveGeometry
    position_mm: Floats
    dose: Floats


def stack_runs(
    runs: Sequence[Sequence[Scan]], labels: Sequence[str]
) -> ProgressGenerator[tuple[list[CurveStack], list[str]]]:
    """Return the curves that every run has, and warnings about the others."""
    indexed_runs, stacks, warnings = [], [], []
    for index, scans in enumerate(runs):
        yield Progress(index / len(runs), "Resampling the curves")
        indexed_runs.append(_index_by_geometry(scans))
    for geometry in dict.fromkeys(geometry for run in indexed_runs for geometry in run):
        yield Progress(1.0, "Resampling the curves")
        pairs = zip(indexed_runs, labels, strict=True)
        prefix = f"The {geometry.label} is left out:"
        if lacking := [label for run, label in pairs if geometry not in run]:
            others = f" and {len(lacking) - 1} more" if lacking[1:] else ""
            warnings.append(f"{prefix} it is missing from run {lacking[0]}{others}.")
        elif stack := _stack_curve(geometry, [run[geometry] for run in indexed_runs]):
            stacks.append(stack)
        else:
            warnings.append(f"{prefix} its runs share fewer than {_MIN_VOXELS} voxels.")
    if not 1 <= len(stacks) <= MAX_CURVES:
        accepted = f"a library takes from 1 to {MAX_CURVES}"
        message = f"The runs have {len(stacks)} curves in common; {accepted}."
        raise InputError(" ".join([message, *warnings[:1]]), "runs")
    if (dose_count := sum(stack.dose.size for stack in stacks)) > _MAX_DOSES:
        message = f"The runs' curves hold {dose_count:,} doses; the limit is {_MAX_DOSES:,}."
        raise InputError(message, "runs")
    if any(scan.ssd_mm is None for scans in runs for scan in scans):
        warnings.append(f"Where a run's files state no SSD, it is taken as {DEFAULT_SSD_MM:g} mm.")
    return stacks, warnings


def _index_by_geometry(scans: Sequence[Scan]) -> dict[CurveGeometry, Scan]:
    """Return one run's curves. Scans of one geometry are parallel jobs, and are merged."""
    jobs: dict[CurveGeometry, list[Scan]] = {}
    for scan in scans:
        if scan.needs:
            raise InputError(
                f"{scan.file} does not state {' or '.join(scan.needs)}; give it in a column of "
                "that name in the run table.",
                "runs",
            )
        geometry = CurveGeometry.from_scan(scan)
        geometry = replace(geometry, depth_mm=geometry.depth_mm and round(geometry.depth_mm, 2))
        jobs.setdefault(geometry, []).append(scan)
    return {geometry: merge_jobs(group) for geometry, group in jobs.items()}


def _stack_curve(geometry: CurveGeometry, scans: Sequence[Scan]) -> CurveStack | None:
    # One run with another phantom must not set the voxels of all.
    typical_size = Counter(scan.dose.size for scan in scans).most_common(1)[0][0]
    reference = next(scan for scan in scans if scan.dose.size == typical_size)
    knots_mm = _detect_knots_mm(reference)
    centres_mm = reference.position_mm if knots_mm is None else knots_mm
    # An end knot may lie a little beyond the samples that were interpolated from it.
    tolerance_mm = 1e-3 if knots_mm is None else 0.25 * float(knots_mm[1] - knots_mm[0])
    low_mm = max(scan.position_mm[0] for scan in scans) - tolerance_mm
    high_mm = min(scan.position_mm[-1] for scan in scans) + tolerance_mm
    if geometry.depth_mm is None:
        low_mm = max(low_mm, 0.0)
    centres_mm = centres_mm[(low_mm <= centres_mm) & (centres_mm <= high_mm)]
    if centres_mm.size < _MIN_VOXELS:
        return None
    dose = np.array([_resample_scan(scan, centres_mm, knots_mm is not None) for scan in scans])
    bin_size = -(-centres_mm.size // MAX_VOXELS)
    bin_count = centres_mm.size // bin_size
    centres_mm = centres_mm[: bin_count * bin_size].reshape(bin_count, bin_size).mean(axis=1)
    dose = dose[:, : bin_count * bin_size].reshape(len(scans), bin_count, bin_size).mean(axis=2)
    if not (dose.max(axis=1) > 0).all():
        return None
    mean = (dose / dose.max(axis=1, keepdims=True)).mean(axis=0)
    return CurveStack(geometry, centres_mm, dose * (mean @ mean / (dose @ mean))[:, None])


def _detect_knots_mm(scan: Scan) -> Floats | None:
    """Return the voxel centres of a curve that was linearly interpolated to finer steps.

    The slope of such a curve changes only at the samples adjacent to those centres.
    """
    is_in_water = scan.position_mm > (0 if scan.axis == "depth" else -np.inf)
    position_mm, dose = scan.position_mm[is_in_water], scan.dose[is_in_water]
    if position_mm.size < _MIN_VOXELS:
        return None
    steps_mm = np.diff(position_mm)
    slope_change = abs(np.diff(np.diff(dose) / steps_mm))
    is_corner = slope_change > _MIN_SLOPE_CHANGE * slope_change.max()
    for voxel_mm in _TYPICAL_VOXELS_MM:
        if voxel_mm < 2 * steps_mm.max() - 1e-6 or is_corner.sum() <= 2:
            break
        for origin_mm in (voxel_mm / 2, 0.0):
            distance_mm = abs((position_mm - origin_mm + voxel_mm / 2) % voxel_mm - voxel_mm / 2)
            is_adjacent = distance_mm < steps_mm.max() - 1e-6
            if is_adjacent.mean() < 0.85 and is_adjacent[1:-1][is_corner].all():
                first, last = (position_mm[[0, -1]] - origin_mm) // voxel_mm
                return origin_mm + voxel_mm * np.arange(first, last + 2)
    return None


def _resample_scan(scan: Scan, centres_mm: Floats, is_interpolated: bool) -> Floats:
    if not is_interpolated:
        return Polyline(scan.position_mm, scan.dose).interpolate_dose(centres_mm)
    # The samples miss each knot, so the adjacent segment is extrapolated to it.
    last_segment = scan.position_mm.size - 2
    following = np.searchsorted(scan.position_mm, centres_mm - 1e-6)
    preceding = np.minimum(following - 2, last_segment)
    segment = np.where(following <= last_segment, following, preceding)
    slope = (np.diff(scan.dose) / np.diff(scan.position_mm))[segment]
    return np.asarray(scan.dose[segment] + slope * (centres_mm - scan.position_mm[segment]))


def merge_jobs(jobs: Sequence[Scan]) -> Scan:
    """Return the weighted mean of independent simulations of one curve.

    The weights are the jobs' histories or, failing that, their inverse relative variances.
    Without either, the doses are added.

    Raises
    ------
    InputError
        If the jobs have different voxels, are identical, or differ by more than their noise.
    """
    first = jobs[0]
    if len(jobs) == 1:
        return first
    files, files_by_dose = set[str](), dict[bytes, str]()
    for job in jobs:
        if job.file in files:
            raise InputError(f"{job.file} has the {job.label} twice.", "runs")
        files.add(job.file)
        if (other := files_by_dose.setdefault(job.dose.tobytes(), job.file)) != job.file:
            raise InputError(
                f"{other} and {job.file} have the same {job.label} twice. Jobs with equal "
                "seeds add no information; remove one row, or rerun it with another seed.",
                "runs",
            )
    for job in jobs[1:]:
        _validate_job(job, first)
    totals = np.array([job.dose.sum() for job in jobs])
    weights = _compute_weights(jobs, totals)
    # The jobs may be scored per history or in total, so each is first put on the first's scale.
    coefficients = weights / weights.sum() * totals[0] / totals
    dose = coefficients @ np.array([job.dose for job in jobs])
    return replace(first, dose=dose, dose_sd=None)


def _compute_weights(jobs: Sequence[Scan], totals: Floats) -> Floats:
    if all(job.histories for job in jobs):
        return np.array([job.histories for job in jobs], dtype=float)
    # One weight per job: a weight per voxel would favour the voxels that are low by chance.
    variances = np.array([0 if job.dose_sd is None else job.dose_sd @ job.dose_sd for job in jobs])
    return np.asarray(totals**2 / variances if variances.all() else totals)


def _validate_job(job: Scan, first: Scan) -> None:
    prefix = f"{first.file} and {job.file} are listed as jobs of one run, but"
    remedy = "Check the parameters and field sizes of those rows."
    if job.dose.size != first.dose.size or abs(job.position_mm - first.position_mm).max() > 1e-3:
        raise InputError(f"{prefix} their {job.label}s have different voxels. {remedy}", "runs")
    scale = first.dose.sum() / job.dose.sum()
    difference = (scale * job.dose - first.dose) / first.dose.max()
    if job.dose_sd is not None and first.dose_sd is not None:
        sd = np.hypot(scale * job.dose_sd, first.dose_sd) / first.dose.max()
        noise = float(np.sqrt(np.mean(sd**2)))
    else:
        is_high_dose = first.dose[1:] > 0.2 * first.dose[1:].max()
        median_step = float(np.median(abs(np.diff(difference)[is_high_dose])))
        noise = SD_PER_MEDIAN_DEVIATION * median_step / np.sqrt(2)
    rms = float(np.sqrt(np.mean(difference**2)))
    if rms > _MAX_DIFFERENCE_TO_NOISE * noise + _DIFFERENCE_FLOOR:
        raise InputError(
            f"{prefix} their {job.label}s differ by {rms:.1%} RMS, with a noise of {noise:.1%}. "
            f"{remedy}",
            "runs",
        )
