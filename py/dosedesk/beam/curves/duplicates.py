"""Copies of one measurement, which must not count as independent evidence."""

from collections.abc import Mapping, Sequence

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.scan import Scan

# RMS difference relative to the maximum. Rounding to 0.1% gives 0.03%; noise gives more.
_MAX_RMS_DIFFERENCE = 3.5e-4
_DEPTH_TOLERANCE_MM = 2.0
_SAMPLE_COUNT = 64
_MIN_COMMON_SAMPLE_COUNT = 6
_MIN_COMMON_FRACTION = 0.8


def find_duplicates(scans: Mapping[int, Scan], max_count: int) -> dict[int, int]:
    """Return the key of the original for each key of `scans` that is a copy.

    A copy has the same geometry and the same doses, in any scale, rounded, trimmed or mirrored.
    The original is the one with the most metadata, then with the longest range, then the first.
    The search among the scans of one field stops after `max_count` originals, to bound its time.
    """
    ranked_keys = sorted(scans, key=lambda key: _rank_scan(scans[key]))
    groups = group_items(ranked_keys, lambda key: _get_group_key(scans[key]))
    return {
        keys[copy]: keys[original]
        for keys in groups.values()
        if len(keys) > 1
        for copy, original in _match_copies([scans[key] for key in keys], max_count).items()
    }


def _get_group_key(scan: Scan) -> tuple[bool, tuple[int, ...]]:
    return scan.axis == "depth", tuple(sorted(round(side_mm) for side_mm in scan.field_mm or ()))


def _rank_scan(scan: Scan) -> tuple[int, float]:
    metadata = scan.energy_mv, scan.ssd_mm, scan.filter, scan.detector, scan.machine
    return metadata.count(None), -round(float(np.ptp(scan.position_mm)))


def _match_copies(scans: Sequence[Scan], max_count: int) -> dict[int, int]:
    reach_mm = max(float(abs(scan.position_mm).max()) for scan in scans)
    is_profile = scans[0].axis != "depth"
    grid_mm = np.linspace(-reach_mm * is_profile, reach_mm, _SAMPLE_COUNT)
    doses = np.array(
        [np.interp(grid_mm, s.position_mm, s.dose / s.dose.max(), np.nan, np.nan) for s in scans]
    )
    depths_mm = np.array([scan.depth_mm or 0.0 for scan in scans])
    ssds_mm = np.array([scan.ssd_mm or np.nan for scan in scans])
    is_original = np.zeros(len(scans), bool)
    originals: dict[int, int] = {}
    for index, scan in enumerate(scans):
        if index - len(originals) > max_count:
            break
        is_comparable = is_original & (abs(depths_mm - depths_mm[index]) <= _DEPTH_TOLERANCE_MM)
        candidates = np.flatnonzero(is_comparable & ~(abs(ssds_mm - ssds_mm[index]) > 1))
        is_equal = _compare_doses(doses[candidates], doses[index])
        if is_profile:
            is_equal |= _compare_doses(doses[candidates], doses[index, ::-1])
        for candidate in candidates[is_equal].tolist():
            # One file may hold both directions of a symmetric, noise-free field.
            if scans[candidate].file != scan.file or scans[candidate].axis == scan.axis:
                originals[index] = candidate
                break
        is_original[index] = index not in originals
    return originals


def _compare_doses(candidates: Floats, dose: Floats) -> Booleans:
    """Return which rows of `candidates` contain `dose`, up to a scale. NaN is out of range."""
    is_common = np.isfinite(candidates) & np.isfinite(dose)
    first, second = np.where(is_common, candidates, 0), np.where(is_common, dose, 0)
    scale = (first * second).sum(axis=1) / np.maximum((first**2).sum(axis=1), 1e-12)
    squared_error = ((second - scale[:, None] * first) ** 2).sum(axis=1)
    count = is_common.sum(axis=1)
    min_count = max(_MIN_COMMON_SAMPLE_COUNT, _MIN_COMMON_FRACTION * np.isfinite(dose).sum())
    return np.asarray((count >= min_count) & (squared_error <= count * _MAX_RMS_DIFFERENCE**2))
