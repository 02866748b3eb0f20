"""Labels for the beams in a set of scans, and for the scans within each beam."""

from collections.abc import Sequence

from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.scan import Scan, make_distinct_labels


def label_beams(scans: Sequence[Scan]) -> list[str]:
    """Return a label for each scan that differs wherever the scans need not follow one trend."""
    has_several_machines = len({scan.machine for scan in scans if scan.machine}) > 1
    return [_label_beam(scan, has_several_machines) for scan in scans]


def label_scans_within_beams(scans: Sequence[Scan], beams: Sequence[str]) -> list[str]:
    """Return a label for each scan that is distinct among the scans with the same `beams` entry."""
    groups = group_items(range(len(scans)), beams.__getitem__)
    labels = {
        beam: iter(make_distinct_labels([scans[index] for index in indices]))
        for beam, indices in groups.items()
    }
    return [next(labels[beam]) for beam in beams]


def _label_beam(scan: Scan, includes_machine: bool) -> str:
    parts = (
        scan.machine if includes_machine else None,
        scan.energy_label or "Unstated energy",
        scan.modifier_label,
        f"SSD {scan.ssd_mm:.0f} mm" if scan.ssd_mm else None,
        "ionisation" if scan.ionisation else None,
        "simulated" if scan.simulated else None,
    )
    return ", ".join(filter(None, parts))
