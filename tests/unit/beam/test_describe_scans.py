"""Labels and extraction settings of a set of scans."""

from dataclasses import replace

from dosedesk.beam.describe_scans import DescribeScansRequest, describe_scans
from dosedesk.beam.readers.settings import MAX_DEPTHS
from tests.support.analytic_beams import create_profile

PROFILE = replace(create_profile(), energy_mv=6.0, machine="A")


def test_describe_scans_numbers_repeats_only_within_a_beam():
    others = replace(PROFILE, energy_mv=10.0), replace(PROFILE, machine="B")
    scans = (PROFILE, *others, replace(PROFILE, file="other.mcc"))
    label = PROFILE.label
    expected = (f"{label}, repeat 1", label, label, f"{label}, repeat 2")
    assert describe_scans(DescribeScansRequest(scans)).labels == expected


def test_describe_scans_extracts_each_measured_depth_once():
    scans = [replace(PROFILE, depth_mm=float(mm)) for mm in (1, *range(MAX_DEPTHS + 1, 0, -1))]
    extraction = describe_scans(DescribeScansRequest(tuple(scans))).extraction
    assert extraction.depths_mm == tuple(range(1, MAX_DEPTHS + 1))
    assert not extraction.diagonals
    diagonal = replace(PROFILE, axis="diagonal")
    assert describe_scans(DescribeScansRequest((diagonal,))).extraction.diagonals
