"""Selects the profiles and ranges of a user's runs that a model is trained on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.field_size import FieldSize
from dosedesk.beam.curves.scan import Depth, Scan
from dosedesk.beam.deepbeam.file_format import MAX_PROFILES, MAX_RANGE_MM
from dosedesk.beam.deepbeam.pca import Direction, Profile
from dosedesk.beam.deepbeam.resampling import (
    average_scans,
    compute_relative_magnification,
    is_scan_of_profile,
    resample_scans,
)
from dosedesk.beam.forward_model.run_table import RunSet
from dosedesk.checks import InputError, Quantity, ValidatedRecord

RANGE = Quantity("Its range", "mm", 10, MAX_RANGE_MM)


@dataclass(frozen=True)
class ProfileChoice(ValidatedRecord):
    """A profile to train on: without `depth_mm`, a depth dose; without a range, all of it."""

    field_mm: FieldSize
    depth_mm: Depth | None = None
    axis: Direction | None = None
    from_mm: Annotated[float, Quantity("Start", "mm")] | None = None
    to_mm: Annotated[float, Quantity("End", "mm")] | None = None


def find_common_profiles(runs: RunSet) -> list[Profile]:
    """Return each curve that all runs have, over the range that all cover."""
    profiles: list[Profile] = []
    for scan in runs.scans[0]:
        if not scan.needs and not any(is_scan_of_profile(scan, profile) for profile in profiles):
            profiles.append(Profile.from_scan(scan))
    common = [
        profile for profile in profiles if all(_has_profile(run, profile) for run in runs.scans)
    ]
    if not common:
        raise InputError("The runs have no curve in common, with its field size and depth stated.")
    return [_trim_to_scans(profile, [s for run in runs.scans for s in run]) for profile in common]


def select_profile(available: Sequence[Profile], choice: ProfileChoice) -> Profile:
    profiles = [
        profile
        for profile in available
        if (profile.field_mm, profile.depth_mm) == (choice.field_mm, choice.depth_mm)
        and (choice.axis is None or choice.axis in (profile.direction, *profile.axes))
    ]
    if not profiles:
        labels = "; ".join(profile.label for profile in available)
        raise InputError(f"The runs lack it; all have {labels}.")
    profile = replace(profiles[0], direction=choice.axis or profiles[0].direction)
    low_mm = profile.position_mm[0] if choice.from_mm is None else choice.from_mm
    high_mm = profile.position_mm[-1] if choice.to_mm is None else choice.to_mm
    if not (profile.is_in_range(low_mm) and profile.is_in_range(high_mm)):
        raise InputError(f"The runs' {profile.label} covers only {profile.extent}.")
    return _set_range(profile, low_mm, high_mm)


def find_measured_profiles(runs: RunSet, measured: Sequence[Scan]) -> list[Profile]:
    """Return the runs' curves that were also measured, over the measured ranges."""
    profiles = [each for each in find_common_profiles(runs) if _has_profile(measured, each)]
    if not profiles:
        raise InputError("None of the scans has the field size and depth of a curve of the runs.")
    return [_trim_to_scans(profile, measured) for profile in profiles]


def sample_profiles(runs: RunSet, profiles: Sequence[Profile]) -> tuple[Floats, ...]:
    """Return each profile's (runs, samples), scaled to a maximum near 100."""
    if len(profiles) > MAX_PROFILES:
        raise InputError(f"There are {len(profiles)} profiles; choose at most {MAX_PROFILES}.")
    curve_keys = [(p.field_mm, p.ssd_mm, p.depth_mm, axis) for p in profiles for axis in p.axes]
    if len(set(curve_keys)) < len(curve_keys):
        raise InputError("A curve is chosen twice; give each one range.")
    return tuple(_sample_profile(runs, profile) for profile in profiles)


def _has_profile(scans: Sequence[Scan], profile: Profile) -> bool:
    return any(is_scan_of_profile(scan, profile) for scan in scans)


def _sample_profile(runs: RunSet, profile: Profile) -> Floats:
    rows: list[Floats] = []
    for label, scans in zip(runs.labels, runs.scans, strict=True):
        reference = rows[0] if rows else np.ones_like(profile.position_mm)
        resampled = resample_scans(profile, reference, scans)
        if not resampled.doses:
            raise InputError(f"Run {label} has no usable {profile.label} from {profile.extent}.")
        dose = average_scans(resampled, reference, [1.0] * len(scans))
        rows.append(dose if rows else 100 * dose / dose.max())
    return np.array(rows)


def _trim_to_scans(profile: Profile, scans: Sequence[Scan]) -> Profile:
    """Return the profile over the part of its range that each scan of it covers."""
    ends_mm = [
        s.position_mm[[0, -1]] / compute_relative_magnification(s, profile)
        for s in scans
        if is_scan_of_profile(s, profile)
    ]
    starts_mm, stops_mm = np.transpose([profile.position_mm[[0, -1]], *ends_mm])
    return _set_range(profile, starts_mm.max(), stops_mm.min())


def _set_range(profile: Profile, low_mm: float, high_mm: float) -> Profile:
    if not RANGE.is_within_limits(high_mm - low_mm):
        raise InputError(
            f"The {profile.label} cannot be used. {RANGE.format_range_error(high_mm - low_mm)}"
        )
    first, last = math.ceil(round(low_mm, 6)), math.floor(round(high_mm, 6))
    return replace(profile, position_mm=np.arange(first, last + 1, dtype=float))
