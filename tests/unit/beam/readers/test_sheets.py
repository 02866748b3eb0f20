"""Layouts and captions of plain columns."""

import pytest

from dosedesk.checks import InputError
from tests.support.scan_writers import CURVES


def format_rows(axis, layout="{x:g},{dose:.3f}"):
    points = zip(*CURVES[axis], strict=True)
    return "".join(f"{layout}\n".format(x=x, up=-x, dose=dose) for x, dose in points)


@pytest.mark.parametrize(
    ("caption", "metadata"),
    [
        ("15X", {"energy_mv": 15, "radiation": "photon"}),
        ("6X FFF", {"energy_mv": 6, "filter": "FFF"}),
        ("10xFFF 10x10 cm", {"energy_mv": 10, "field_mm": (100, 100)}),
        ("9E", {"energy_mv": 9, "radiation": "electron"}),
        ("Energy (MV),18", {"energy_mv": 18}),
        ("10x 10 cm from 4e9 histories", {"energy_mv": None, "field_mm": (100, 100)}),
        ("Profile at 100 cm SSD; depth 5 cm", {"ssd_mm": 1000, "depth_mm": 50}),
        ("10x10 cm at 100 cm", {"depth_mm": None, "field_mm": (100, 100)}),
        ("10x10 cm at 5 cm", {"depth_mm": 50}),
        ("Phantom 40x40 cm; field 10x10 cm", {"field_mm": (100, 100)}),
        ("Voxels of 2x2x2 mm\nField size 10 cm", {"field_mm": (100, 100)}),
        ("6 MV and 10 MV", {"energy_mv": None}),
        ("6 MV non-FFF without wedge", {"energy_mv": 6, "filter": None, "wedge": False}),
        ("Unwedged; flattening filter free", {"filter": "FFF", "wedge": False}),
        ("Jaws 12x12 cm\nMLC 10x10 cm", {"field_mm": None}),
    ],
)
def test_caption_gives_only_unambiguous_metadata(read, caption, metadata):
    (scan,) = read(f"{caption}\nPosition (mm),Dose\n{format_rows('crossplane')}").scans
    assert {name: getattr(scan, name) for name in metadata} == metadata


@pytest.mark.parametrize(
    "text",
    [
        ",10x10 cm,20x20 cm\nDepth (mm),Dose,Dose\n" + format_rows("depth", "{x},{dose},{dose}"),
        "Field (cm),10,20\nDepth (mm),Dose,Dose\n" + format_rows("depth", "{x},{dose},{dose}"),
        "10x10 cm,,20x20 cm,\nDepth (mm),Dose,Depth (mm),Dose\n"
        + format_rows("depth", "{x},{dose},{x},{dose}"),
        "field_size_cm,depth_mm,dose\n"
        + format_rows("depth", "10,{x},{dose}")
        + format_rows("depth", "20,{x},{dose}"),
        "Field,Depth (mm),PDD\n"
        + format_rows("depth", "10x10 cm,{x},{dose:.3f}%")
        + format_rows("depth", "20x20 cm,{x},{dose:.3f}%"),
        "Field (cm),Depth (mm),Dose\ncm,mm,-\n"
        + format_rows("depth", "10,{x},{dose}")
        + format_rows("depth", "20,{x},{dose}"),
    ],
    ids=["two rows of titles", "labelled row", "merged cells", "long", "long with text", "units"],
)
def test_columns_keep_their_own_field_sizes(read, text):
    scans = read(text).scans
    assert [scan.field_mm for scan in scans] == [(100, 100), (200, 200)]
    assert scans[1].dose == pytest.approx(CURVES["depth"][1], abs=1e-3)


@pytest.mark.parametrize(
    ("heading", "expected_start_mm"),
    [
        ("Position at 5 cm depth (mm),Dose", -80),
        ("Positions in cm\nPosition,Dose", -800),
        ("Off-axis distance at 5 cm,Dose", None),
        ("Depth in cm: 5\nPosition,Dose", None),
        ("z (cm),5\nPosition,Dose", None),
        ("Field size in cm\nPosition,10x10", None),
    ],
)
def test_columns_take_no_unit_from_another_length(read, heading, expected_start_mm):
    (scan,) = read(f"{heading}\n{format_rows('crossplane')}").scans
    assert (scan.position_mm[0] if scan.unit_known else None) == expected_start_mm
    assert scan.axis != "depth"


def test_long_table_keeps_profile_depths(read):
    body = format_rows("crossplane", "5,{x},{dose}") + format_rows("crossplane", "10,{x},{dose}")
    scans = read(f"Depth (cm),Position (mm),Dose\n{body}").scans
    assert [scan.depth_mm for scan in scans] == [50, 100]


def test_columns_negate_negative_depths(read):
    (scan,) = read("z (mm),Dose\n" + format_rows("depth", "{up:g},{dose}")).scans
    assert scan.position_mm == pytest.approx(CURVES["depth"][0])
    assert scan.dose == pytest.approx(CURVES["depth"][1])
    assert "negative" in scan.notes[-1]


@pytest.mark.parametrize(
    ("heading", "layout", "expected_message"),
    [
        ("Depth (cm),Dose\nmm,%\n", "{x},{dose}", "has the unit mm below it"),
        ("Field (cm),Depth (mm),Dose\n", "10,{x},", "no column of doses"),
    ],
)
def test_columns_reject_contradictory_or_missing_columns(read, heading, layout, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read(heading + format_rows("depth", layout))


def test_columns_reject_stacked_tables(read):
    tables = (f"{side}x{side} cm\nDepth (mm),Dose\n{format_rows('depth')}\n" for side in (10, 20))
    with pytest.raises(InputError, match="A second table starts here"):
        read("".join(tables))
