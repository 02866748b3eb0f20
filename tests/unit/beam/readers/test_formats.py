import re

import numpy as np
import pytest

from dosedesk.checks import InputError
from tests.support import dose_writers, scan_writers
from tests.support.scan_writers import CURVES, MEASURED, write_mcc

ENCODERS = {
    "as written": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: f"Größe µ\n{text}".encode("latin-1"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 BE": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "title rows": lambda text: f"Annual QA\nRoom B\n\n{text}",
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
    "upper case": str.upper,
    "lower case": str.lower,
    "decimal commas": lambda text: (
        text.replace(",", ";").replace(".", ",") if "." in text else text
    ),
}
MARKED_FORMATS = ["mcc", "rfa300", "w2cad", "snc", "pinnacle"]


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("name", MEASURED)
def test_formats_give_the_same_scans_in_any_encoding(read, name, encoder):
    text = MEASURED[name]()
    result = read(ENCODERS[encoder](text))
    assert [scan.axis for scan in result.scans] == list(CURVES)
    assert result.warnings == ()
    for scan, (position_mm, dose) in zip(result.scans, CURVES.values(), strict=True):
        np.testing.assert_allclose(scan.position_mm, position_mm)
        np.testing.assert_allclose(scan.dose, dose)
        assert scan.field_mm == (100, 120)
        assert scan.depth_mm == (None if scan.axis == "depth" else 50)
        assert scan.ssd_mm == (None if name == "iba_table" else 900)
        assert scan.energy_mv == (None if name in ("w2cad", "scan_table") else 6)
        assert not scan.wedge


@pytest.mark.parametrize("name", MARKED_FORMATS)
def test_marked_format_rejects_truncation(read, name):
    text = MEASURED[name]()
    for length in range(5, len(text) - 16, 37):
        with pytest.raises(InputError, match=r"^file"):
            read(text[:length])


@pytest.mark.parametrize("name", ["iba_text", "scan_table"])
def test_unmarked_format_reports_truncation(read, name):
    lines = MEASURED[name]().strip().split("\n")
    assert "not truncated" in read("\n".join([*lines[:-30], ""])).warnings[0]
    with pytest.raises(InputError, match=r"truncated|empty"):
        read("\n".join([*lines[:-1], lines[-1][:-12]]))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"MODALITY": "EL"}, {"radiation": "electron"}),
        ({"MODALITY": "CO", "ENERGY": "0"}, {"radiation": "cobalt", "energy_mv": None}),
        ({"ENERGY": "6 MV (corrected)"}, {"radiation": "photon", "energy_mv": 6}),
        ({"COMMENT": "non-FFF", "WEDGE": "false"}, {"filter": None, "wedge": False}),
        ({"FILTER": "FFF"}, {"filter": "FFF"}),
        ({"COMMENT": "6 fff"}, {"filter": "FFF"}),
        ({"WEDGE": "EDW", "WEDGE_ANGLE": "45.00"}, {"wedge": True, "wedge_deg": 45}),
        ({"WEDGE": "None", "WEDGE_ANGLE": "0.00"}, {"wedge": False}),
        ({"SCAN_DIAGONAL": "SECOND_DIAGONAL"}, {"axis": "diagonal"}),
        ({"SCAN_ANGLE": "45.00"}, {"axis": "diagonal"}),
        ({"SCAN_OFFAXIS_INPLANE": "20.00"}, {"scan_offset_mm": (0, 20)}),
        ({"SSD": "0.00", "FIELD_INPLANE": None}, {"ssd_mm": None, "needs": ("field_mm",)}),
    ],
)
def test_mcc_parses_metadata(read, keys, expected):
    (scan,) = read(write_mcc(["crossplane"], **keys)).scans
    assert {name: getattr(scan, name) for name in expected} == expected


def test_mcc_skips_other_curve_types_with_a_warning(read):
    result = read(write_mcc().replace("=PDD", "=TPRCURVE"))
    assert [scan.index for scan in result.scans] == [1, 2]
    assert "Scan 1 is omitted. It is of type TPRCURVE" in result.warnings[0]


def test_mcc_reports_the_line_of_an_invalid_number(read):
    text = write_mcc().replace("\t10.00\t", "\t1O.00\t", 1)
    line = text[: text.index("1O")].count("\n") + 1
    with pytest.raises(InputError, match=rf"line {line}: A value is '1O.00'"):
        read(text)


def test_iba_text_takes_the_ratio_where_the_normalised_field_is_zero(read):
    text = re.sub(r"[\d.]+\t900\t", "0.0\t0\t", scan_writers.write_iba_text())
    np.testing.assert_allclose(read(text).scans[0].dose, CURVES["depth"][1] / 2)


@pytest.mark.parametrize("separator", ["; ", ","])
def test_iba_text_accepts_csv_separators(read, separator):
    scans = read(scan_writers.write_iba_text().replace("\t", separator)).scans
    assert [(scan.field_mm, scan.ssd_mm) for scan in scans] == [((100, 120), 900)] * 3
    np.testing.assert_allclose(scans[2].dose, CURVES["inplane"][1])


def test_varian_workbook_gives_the_scans_of_each_sheet(read):
    result = read(scan_writers.write_varian_workbook())
    assert result.format == "Varian beam data"
    assert [scan.label for scan in result.scans] == [
        "30 × 30 mm depth dose",
        "100 × 100 mm depth dose",
        "90 × 90 mm crossplane at 50 mm",
        "100 × 100 mm crossplane at 50 mm",
    ]
    assert {(scan.ssd_mm, scan.detector) for scan in result.scans} == {(1000, "CC13")}
    assert result.scans[2].position_mm[[0, -1]].tolist() == [-60, 60]
    assert "output factor" in result.warnings[0]


def format_rows(axis, layout="{},{}", scale=1):
    return "".join(layout.format(x / scale, d) + "\n" for x, d in zip(*CURVES[axis], strict=True))


def test_columns_require_a_position_unit(read):
    text = format_rows("crossplane", "{}\t{}", 10)
    assert read(text).asks == ("unit",)
    assert read(text).scans[0].needs == ("unit", "axis", "field_mm", "depth_mm")
    (scan,) = read(text, unit="cm", field_mm=(100, 100), depth_mm=50).scans
    assert (scan.needs, scan.position_mm[0]) == ((), -80)


def test_columns_require_a_field_unit(read):
    text = "Depth (mm),10x10\n" + format_rows("depth")
    assert (read(text).asks, read(text).scans[0].field_mm) == (("field_unit",), None)
    assert read(text, field_unit="cm").scans[0].field_mm == (100, 100)


@pytest.mark.parametrize(
    ("head", "layout"),
    [
        ("position_mm,dose\n", "{},{}"),
        ("Dose,Position (mm)\n", "{1},{0}"),
        ("n,Position (mm),Depth (mm),Dose\n", "7,{},50,{}"),
        ("Position;Dose\nmm;%\n", "{};{}"),
        ("# x (mm)  dose (%)\n", "{}   {}"),
        (",Off-axis [mm],Dose,SD,Note\n", ",{},{},0.5,fine"),
        ("x (mm),y (mm),z (mm),dose\n", "{},0,50,{}"),
        ("# x y z dose, in mm\n", "{} 0 50 {}"),
    ],
)
def test_columns_accept_common_layouts(read, head, layout):
    (scan,) = read(head + format_rows("crossplane", layout) + "\nMeasured by AB\n").scans
    assert scan.unit_known
    np.testing.assert_allclose([scan.position_mm, scan.dose], CURVES["crossplane"])


def test_columns_reject_a_damaged_first_row(read):
    with pytest.raises(InputError, match="line 2: A value is 'n/a'"):
        read("Depth (mm),Dose\nn/a,40\n" + format_rows("depth"))


def test_columns_sort_and_average_positions(read):
    (scan,) = read("z (mm),dose\n30,1\n20,2\n20,2.1\n10,3\n").scans
    assert (scan.position_mm.tolist(), scan.dose.tolist()) == ([10, 20, 30], [3, 2.05, 1])


def test_columns_reject_stacked_scans(read):
    halved = "".join(f"{x},{d / 2}\n" for x, d in zip(*CURVES["depth"], strict=True))
    with pytest.raises(InputError, match="several scans"):
        read("z (mm),dose\n" + format_rows("depth") + halved)


def test_width_check_warns_of_a_wrong_unit(read):
    result = read("x (mm),dose\n" + format_rows("crossplane"), field_mm=(10, 10), depth_mm=50)
    assert "Check the field size and the units" in result.warnings[0]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "is empty"),
        (b"%PDF-1.7\n\0", "PDF"),
        (b"\x89PNG\r\n", "image"),
        (b"\x0eVersion:6.6.26\0", r"\.rfb"),
        (b"PK\x03\x04 damaged", "workbook"),
        (bytes(range(256)), "not a text file"),
        ("Dear colleague,\nplease find the scans attached.\n", "no scan format"),
        ("energy_mev,nucleus_radius_um\n5,4\n6,4\n7,4\n8,4\n", "no scan format"),
        ("Start: (0, 0, 0)\nEnd:   (1, 0, 0)\n0\t1\n1\t2\n2\t3\n", "line dose"),
        (write_mcc(DETECTOR="OCTAVIUS_1500"), "detector array"),
        (
            dose_writers.write_dicom(np.ones((1, 1, 1)), Modality="RTPLAN"),
            "RT Plan, not an RT Dose",
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_registry_identifies_unsupported_files(read, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read(content)


def test_w2cad_uses_labels_for_missing_coordinates(read):
    rows = "".join(
        f"<{x:+.1f} +0.0 +0.0 {d:+.1f}>\n" for x, d in zip(*CURVES["crossplane"], strict=True)
    )
    (scan,) = read(f"$NUMS 001\n$STOM\n%TYPE DPR\n%DPTH 050\n{rows}$ENOM\n$ENOF\n").scans
    assert (scan.axis, scan.depth_mm) == ("diagonal", 50)


def test_sun_nuclear_reads_a_table_in_mm(read):
    rows = "".join(f"\t{x}\t0\t50\t{d}\n" for x, d in zip(*CURVES["crossplane"], strict=True))
    (scan,) = read(
        "BEGIN SCAN\nRate Type\tFlattening Filter Free\nBEGIN DOSE TABLE\n"
        f"\tX (mm)\tY (mm)\tZ (mm)\tRelative Dose (%)\n{rows}END DOSE TABLE\nEND SCAN\n"
    ).scans
    assert (scan.depth_mm, scan.filter) == (50, "FFF")


def test_mcc_reads_concatenated_files(read):
    assert len(read(write_mcc() + write_mcc()).scans) == 6
    with pytest.raises(InputError, match="truncated"):
        read(write_mcc() + write_mcc()[:100])


def test_scan_table_rejects_metadata_on_one_row(read):
    points = format_rows("depth", "100,1000,depth,,{},{},").split("\n", 1)
    header = "field_mm,ssd_mm,axis,depth_mm,position_mm,dose,energy_mv"
    with pytest.raises(InputError, match="line 2: No other row has this row's energy_mv"):
        read(f"{header}\n{points[0]}10\n{points[1]}")
