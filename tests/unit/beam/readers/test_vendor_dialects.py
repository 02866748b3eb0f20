"""Spellings of vendors' exports, and tables whose columns were reordered."""

import numpy as np
import pytest

from dosedesk.checks import InputError
from tests.support import dose_writers, scan_writers
from tests.support.scan_writers import CURVES

POSITIONS_MM, PROFILE = CURVES["crossplane"]


def reorder_columns(text, order, separator):
    rows = (line.split(separator) for line in text.splitlines())
    return "".join(separator.join(row[index] for index in order) + "\n" for row in rows)


def format_iba_profile(field, ratio, header="", order=range(6)):
    rows = ["Inline\tCrossline\tDepth\tNormalized field\tCurrent field\tRatio"]
    rows += (
        f"0.0\t{position_mm}\t50.0\t{signal:.3f}\t{3000 * signal:.0f}\t{corrected:.3f}"
        for position_mm, signal, corrected in zip(POSITIONS_MM, field, ratio, strict=True)
    )
    table = reorder_columns("\n".join(rows), order, "\t")
    return f"{header}\nRadiation device:\tLinac 2\nSSD:\t900 mm\nPoints [mm]:\n{table}"


@pytest.mark.parametrize("order", [(3, 2, 1, 0), (1, 0, 3, 2), (2, 3, 0, 1)])
def test_iba_table_reads_columns_in_any_order(read, order):
    result = read(reorder_columns(scan_writers.write_iba_table(), order, ","))
    assert result.format == "IBA table"
    assert {scan.axis for scan in result.scans} == set(CURVES)
    for scan in result.scans:
        assert scan.field_mm == (100, 120)
        assert scan.depth_mm == (None if scan.axis == "depth" else 50)
        np.testing.assert_allclose([scan.position_mm, scan.dose], CURVES[scan.axis])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_clipboard_reads_columns_in_any_order(read, order):
    rows = ["Delivery System\tL1\t", "Energy\t6 MV\t", "Scan Type\tInline\t"]
    rows += ["Field\t10cm x 10cm\t", "\t5.00 cm : ScanId=1\t10.00 cm : ScanId=2"]
    rows += (
        f"{mm / 10}\t{dose}\t{dose / 2}" for mm, dose in zip(*CURVES["crossplane"], strict=True)
    )
    scans = read(reorder_columns("\n".join(rows), order, "\t")).scans
    assert sorted(scan.depth_mm for scan in scans) == [50, 100]
    for scan in scans:
        assert (scan.axis, scan.field_mm, scan.energy_mv) == ("inplane", (100, 100), 6)
        np.testing.assert_allclose(scan.dose, PROFILE * 50 / scan.depth_mm)


def test_iba_text_selects_the_dose_column_by_title(read):
    (scan,) = read(format_iba_profile(PROFILE, PROFILE / 2, order=range(5, -1, -1))).scans
    np.testing.assert_allclose(scan.dose, PROFILE)


@pytest.mark.parametrize("recorded", ["field", "ratio"])
@pytest.mark.parametrize("use_ratio", [None, True])
def test_iba_text_skips_a_signal_that_is_all_zero(read, recorded, use_ratio):
    signals = {"field": 0 * PROFILE, "ratio": 0 * PROFILE} | {recorded: PROFILE}
    (scan,) = read(format_iba_profile(**signals), use_ratio=use_ratio).scans
    np.testing.assert_allclose(scan.dose, PROFILE)


def test_iba_text_corrects_a_reference_drift(read):
    text = format_iba_profile(PROFILE * (1 + POSITIONS_MM / 4000), PROFILE)
    (warning,) = read(text).warnings
    np.testing.assert_allclose(read(text).scans[0].dose, PROFILE)
    # The first and last fifths of the 110 mm above 30% dose are 88 mm apart.
    assert "drifts by 2.2%" in warning
    assert not read(text, use_ratio=False).warnings
    corrected = read(text, use_ratio=True)
    assert not corrected.warnings
    np.testing.assert_allclose(corrected.scans[0].dose, PROFILE)


@pytest.mark.parametrize(
    "date", ["29-Jul-2020 17:18:35", "1/18/2020 5:32:14 PM", "18-02-20 9:08:37"]
)
def test_iba_text_reads_a_date_without_a_key(read, date):
    scans = read(2 * format_iba_profile(PROFILE, PROFILE, date)).scans
    assert [scan.date for scan in scans] == [date, date]


@pytest.mark.parametrize(
    ("detector", "expected_radius_mm"),
    [
        ("Thimble\tIon Chamber (Cylindrical)\tOffset to P eff [mm]: -1.2\tRadius:2mm", 2),
        ("Thimble  Offset to P eff [cm]: -0,18 Radius: 0,30 cm", 3),
        ("Thimble  Offset to P eff [cm]: 0.18 Radius: 0.00 cm", None),
        ("Thimble\tOffset to P eff [cm]: -0.18\tRadius:68cm", None),
    ],
)
def test_iba_text_keeps_a_plausible_detector_radius(read, detector, expected_radius_mm):
    header = f"Detector Type:\t{detector}\nApplicator: \t15x15\nSSD, SAD [cm]:  90.00 100.00"
    (scan,) = read(format_iba_profile(PROFILE, PROFILE, header)).scans
    assert (scan.detector_radius_mm, scan.detector_kind) == (expected_radius_mm, "chamber")
    assert (scan.ssd_mm, scan.sad_mm) == (900, 1000)
    assert scan.notes == ("The file states the applicator as 15x15.",)


@pytest.mark.parametrize("row_index", [0, 1, 5])
@pytest.mark.parametrize("column_index", [0, 1])
@pytest.mark.parametrize("cell", ["n/a", "#DIV/0!", ""])
def test_ptw_rows_reject_an_invalid_cell(read, row_index, column_index, cell):
    points = zip(POSITIONS_MM, PROFILE, strict=True)
    rows = [[f"{mm:.2f}", f"{dose:.2f}E-03", "3.1000E+00"] for mm, dose in points]
    rows[row_index][column_index] = cell
    with pytest.raises(InputError, match=f"line {row_index + 1}: "):
        read("".join("\t\t".join(row) + "\n" for row in rows))


@pytest.mark.parametrize("footer", ["Total\t\t5.2E+00\t251", "\nMeasured by AB\nRoom 2\n\n"])
@pytest.mark.parametrize(
    ("header", "layout"),
    [("", "{:.2f}\t\t{:.2f}E+00\t\t3.1000E+00\n"), ("#FLSZ 100*100\n", "{} 0 5 {}\n")],
    ids=["PTW rows", "PRIMO curve"],
)
def test_bare_rows_ignore_a_footer(read, header, layout, footer):
    text = header + "".join(map(layout.format, POSITIONS_MM, PROFILE, strict=True))
    assert read(text + footer).scans[0].dose == pytest.approx(PROFILE)
    with pytest.raises(InputError, match=r"truncated|incomplete"):
        read(text[:-6])


@pytest.mark.parametrize(
    ("header", "expected_cause"),
    [
        ('scan.wda\n"03-MAR-2020"\n"L1"\n"10:00:00"\nYXZ\n', "WP700"),
        ("Profile measured on 01/02/2020 10:00:00\n with Software BMS 2.2\n", "detector array"),
    ],
)
def test_unsupported_export_is_rejected_by_name(read, header, expected_cause):
    with pytest.raises(InputError, match=expected_cause):
        read(header + "".join(f"{index} 0 500 {index % 7} 100\n" for index in range(40)))


def test_clipboard_reads_a_profile_at_an_angle_as_a_diagonal(read):
    rows = ["Delivery System\tL1\t", "Scan Type\tProfile at Angle\t", "Depth\t5.00\t", ""]
    rows += ["\t5.00 cm : ScanId=1\t", "-9.0\t\t"]
    rows += (f"{mm / 10}\t{dose}\t" for mm, dose in zip(POSITIONS_MM, PROFILE, strict=True))
    (scan,) = read("\n".join(rows), ssd_mm=900).scans
    assert (scan.axis, scan.depth_mm) == ("diagonal", 50)
    np.testing.assert_allclose([scan.position_mm, scan.dose], CURVES["crossplane"])


@pytest.mark.parametrize(("shape", "expected_blocked"), [("Square", False), ("Circular", True)])
def test_snctxt_marks_a_non_rectangular_field_as_blocked(read, shape, expected_blocked):
    text = scan_writers.write_snc().replace(
        "END DOSE TABLE", f"END DOSE TABLE\nField Shape\t{shape}\t"
    )
    assert {scan.blocked for scan in read(text).scans} == {expected_blocked}


def test_topas_warns_of_a_filtered_scorer(read):
    scorer_filter = 'OnlyIncludeParticlesNamed = 1 "e-"'
    text = dose_writers.write_topas(dose_writers.compute_phantom_dose((16, 16, 20), 10), 10)
    assert not read(text).warnings
    (warning,) = read(f"# Filtered by: {scorer_filter}\n{text}").warnings
    assert scorer_filter in warning
