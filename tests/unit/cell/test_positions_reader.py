"""Tables of cell positions, as people and image-analysis programs write them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dosedesk.cell.positions_reader import PositionsFormat, load_positions
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import run_to_completion
from dosedesk.tables import delimiters

QUPATH = (
    "Image\tObject ID\tObject type\tName\tClassification\tParent\tROI\tCentroid X µm\t"
    "Centroid Y µm\tNucleus: Area\tCell: Cy5 mean\n"
    "a.tif\t1f\tCell\t\tTumor\tAnnotation\tPolygon\t10.5\t20\t51\t100\n"
    "a.tif\t2f\tDetection\t\tSubcellular spot\tCell\tPolygon\t11\t21\t0\t900\n"
    "a.tif\t3f\tCell\t\tTumor\tAnnotation\tPolygon\t40.5\t25\t48\t300\n"
)
CELLPROFILER = (
    "ImageNumber,ObjectNumber,AreaShape_Center_X,AreaShape_Center_Y,Intensity_MeanIntensity_Cy5,"
    "Location_CenterMassIntensity_X_Cy5,Location_Center_X,Location_Center_Y,Location_Center_Z\n"
    "1,1,20,41,0.1,19,20.5,40.5,0\n1,2,80,51,0.3,79,80.5,50.5,0\n2,1,20,41,0.2,19,21,41,0\n"
)


def read_text(text, encoding="utf-8", **options):
    file = File("cells.csv", text.encode(encoding))
    return run_to_completion(load_positions(file, PositionsFormat(**options)))


def format_long_table(centres_um, separator=",", decimal_mark="."):
    rows = (f"{x:.2f}|{y:.2f}".replace(".", decimal_mark) for x, y in centres_um)
    return "\n".join(["x_um|y_um", *rows]).replace("|", separator)


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr(delimiters, "_BLOCK_LENGTH", 700)


def test_load_positions_scales_activity_to_a_mean_of_one():
    positions = read_text("x_um,y_um,z_um,relative_activity\n0,0,0,2\n20,0,5,6\n")
    assert positions.centres_um.tolist() == [[0, 0, 0], [20, 0, 5]]
    assert positions.relative_activity.tolist() == [0.5, 1.5]
    assert positions.row_numbers.tolist() == [2, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("unit", ["µm", "Âµm", "?m", "um"])
def test_qupath_export_gives_its_cells_without_their_spots(encoding, unit):
    positions = read_text(QUPATH.replace("µm", unit), encoding, activity_column="cell: cy5 mean")
    assert positions.centres_um.tolist() == [[10.5, 20], [40.5, 25]]
    assert positions.relative_activity.tolist() == [0.5, 1.5]
    assert positions.summary.activity_column == "Cell: Cy5 mean"
    assert "left out: 1" in positions.warnings[0]


def test_cellprofiler_export_is_scaled_and_planar():
    positions = read_text(CELLPROFILER, pixel_size_um=0.5, image="1")
    assert positions.centres_um.tolist() == [[10.25, 20.25], [40.25, 25.25]]
    assert positions.summary.position_columns == ("Location_Center_X", "Location_Center_Y")
    assert positions.summary.activity_column is None
    assert "Intensity_MeanIntensity_Cy5, name it as the activity column" in positions.warnings[0]


def test_unrecognised_depth_column_is_reported():
    positions = read_text("x_um,y_um,depth_um\n0,0,0\n20,0,50\n")
    assert positions.warnings == ("depth_um is not read as z, so the cells are a monolayer.",)


def test_slice_index_has_its_own_scale():
    text = "Nuclei_Location_Center_X,Cells_Location_Center_X,Nuclei_Location_Center_Y,Z\n"
    positions = read_text(f"{text}2,3,4,1\n40,41,4,3", pixel_size_um=0.5, slice_spacing_um=4)
    assert positions.centres_um.tolist() == [[1, 2, 4], [20, 2, 12]]


def test_named_columns_keep_the_unit_of_their_title():
    positions = read_text("a (mm),b (mm)\n0.5,1\n", position_columns=("b (mm)", "a (mm)"))
    assert positions.centres_um.tolist() == [[1000, 500]]


@pytest.mark.parametrize(
    ("text", "options", "expected_message"),
    [
        (QUPATH.replace("µm", "px"), {}, "pixel_size_um: .*Centroid X px is in pixels"),
        (CELLPROFILER, {}, "Location_Center_X is in pixels"),
        (CELLPROFILER, {"pixel_size_um": 1}, "image: .*images 1, 2; choose one"),
        (CELLPROFILER, {"pixel_size_um": 1, "image": "3"}, "no image '3'"),
        ("x,y\n0,0\n", {}, "column x states no unit"),
        ("x_um,y_um,z\n0,0,0\n9,9,1", {}, "slice_spacing_um: .*column z states no unit"),
        ("x_um,note\n0,a\n", {}, "no column y_um"),
        ("x_um,x_mm,y_um\n0,0,0\n", {}, "several columns for x"),
        ("x_um,y_um\n0,0\n5,\n", {}, "line 3: y_um is empty"),
        ("x_um,y_um,relative_activity\n0,0,1\n9,9,-1\n", {}, "line 3: relative_activity is -1"),
        ("x_um,y_um,relative_activity\n0,0,0\n", {}, "every value of relative_activity is 0"),
        (QUPATH, {"activity_column": "Cy3"}, "activity_column: .*no column 'Cy3'"),
    ],
)
def test_load_positions_names_the_row_or_column_at_fault(text, options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_text(text, **options)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    dialect=st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
    preamble=st.sampled_from(["", "Well B3\n\n"]),
    blank_index=st.integers(1, 400),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_long_table_reads_the_same_in_any_layout(dialect, preamble, blank_index, ending):
    centres_um = np.random.default_rng(1).uniform(-2000, 2000, (400, 2)).round(2)
    lines = format_long_table(centres_um, *dialect).split("\n")
    lines.insert(blank_index, "")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimiters, "_BLOCK_LENGTH", 700)
        positions = read_text(preamble + ending.join(lines) + ending)
    assert positions.centres_um.tolist() == centres_um.tolist()
    expected = [index + 1 + preamble.count("\n") for index, line in enumerate(lines) if line]
    assert positions.row_numbers.tolist() == expected[1:]


@pytest.mark.usefixtures("short_blocks")
@pytest.mark.parametrize("row", ["1,5,2", "nan,2", "7,", "abc,1"])
def test_long_table_names_the_line_of_a_bad_row(row):
    lines = format_long_table(np.arange(800.0).reshape(-1, 2)).split("\n")
    lines[332] = row
    with pytest.raises(InputError, match="line 333:"):
        read_text("\n".join(lines))


@pytest.mark.usefixtures("short_blocks")
@pytest.mark.parametrize("last_row", ["798,799", '"798",799'])
def test_long_table_reads_quoted_titles_and_cells(last_row):
    centres_um = np.arange(800.0).reshape(-1, 2)
    rows = format_long_table(centres_um).split("\n")[1:-1]
    positions = read_text("\n".join(['"x_um","y_um"', *rows, last_row]))
    assert positions.centres_um.tolist() == centres_um.tolist()
    assert positions.row_numbers.tolist() == list(range(2, 402))
