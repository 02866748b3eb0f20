"""One synthetic beam, written in each format that the readers know."""

import io

import numpy as np

DEPTHS_MM = np.arange(0.0, 301, 5)
POSITIONS_MM = np.arange(-80.0, 81, 2)


def compute_depth_dose(depth_mm):
    return 118 * np.exp(-depth_mm / 190) * (1 - 0.6 * np.exp(-depth_mm / 4.5))


def compute_profile(position_mm, depth_mm=50.0, field_mm=100.0):
    edge_mm = field_mm / 2 * (1 + depth_mm / 1000)
    return 0.02 + 0.49 * (1 + np.tanh((edge_mm - abs(position_mm)) / 3.5))


# A 100 × 120 mm field of 6 MV at SSD 900 mm: a depth dose, then both profiles at 50 mm.
CURVES = {
    "depth": (DEPTHS_MM, compute_depth_dose(DEPTHS_MM).round(2)),
    "crossplane": (POSITIONS_MM, (100 * compute_profile(POSITIONS_MM)).round(2)),
    "inplane": (POSITIONS_MM, (100 * compute_profile(POSITIONS_MM, field_mm=120)).round(2)),
}


def iterate_points(axis):
    """Rows of crossplane, inplane and depth in mm, and dose."""
    for position, dose in zip(*CURVES[axis], strict=True):
        yield (
            *{
                "depth": (0, 0, position),
                "crossplane": (position, 0, 50),
                "inplane": (0, position, 50),
            }[axis],
            dose,
        )


def write_mcc(axes=tuple(CURVES), **changes):
    lines = ["BEGIN_SCAN_DATA", "\tFORMAT=CC-Export V1.9"]
    for number, axis in enumerate(axes, 1):
        keys = {
            "LINAC": "Linac 2",
            "MODALITY": "X",
            "ENERGY": "6.00",
            "SSD": "900.00",
            "FIELD_INPLANE": "120.00",
            "FIELD_CROSSPLANE": "100.00",
            "DETECTOR_NAME": "PTW 31010 Semiflex",
            "SCAN_CURVETYPE": "PDD" if axis == "depth" else f"{axis.upper()}_PROFILE",
            "SCAN_DEPTH": None if axis == "depth" else "50.00",
        } | changes
        lines += [f"\tBEGIN_SCAN  {number}"]
        lines += [f"\t\t{key}={value}" for key, value in keys.items() if value is not None]
        rows = [f"\t\t\t{x:.2f}\t\t{d:.4E}\t\t2.7E+00" for x, d in zip(*CURVES[axis], strict=True)]
        lines += ["\t\tBEGIN_DATA", *rows, "\t\tEND_DATA", f"\tEND_SCAN  {number}"]
    return "\n".join([*lines, "END_SCAN_DATA", ""])


def write_rfa300():
    lines = [":MSR \t3\t # No. of measurement in file", ":SYS BDS 0"]
    for axis in CURVES:
        rows = [
            f"= \t{y:7.1f}\t{x:7.1f}\t{z:7.1f}\t{d:7.2f}" for x, y, z, d in iterate_points(axis)
        ]
        lines += ["%VNR 1.0", f"%SCN \t{'DPT' if axis == 'depth' else 'PRO'}", "%FSZ \t120\t100"]
        lines += ["%BMT \tPHO\t    6.0", "%SSD \t900", "%WEG \t0", f"%PTS \t{len(rows)}", "! Note"]
        lines += [*rows, ":EOM  # End of Measurement"]
    return "\n".join([*lines, ":EOF", ""])


def write_w2cad():
    lines = ["$NUMS 003"]
    for axis in CURVES:
        rows = [
            "<{:+06.1f} {:+06.1f} {:+06.1f} {:+07.2f}>".format(*row) for row in iterate_points(axis)
        ]
        lines += ["$STOM", "# Detector: CC13", "%BMTY PHO", "%FLSZ 100*120", "%SSD  900"]
        lines += [f"%TYPE {'OPD' if axis == 'depth' else 'OPP'}", f"%PNTS {len(rows):03}"]
        lines += [*rows, "$ENOM"]
    return "\n".join([*lines, "$ENOF", ""])


def write_iba_text():
    lines = []
    for axis in CURVES:
        lines += ["06/12/2012 14:46:31", "", "Radiation device:\tLinac 2", "Energy:\t6 MV"]
        lines += ["SSD:\t900 mm", "Field size:\t120 x 100 mm", "Wedge:\tnone", "", "Points [mm]:"]
        lines += ["Inline\tCrossline\tDepth\tNormalized field\tCurrent field\tRatio"]
        lines += [
            f"{y:.1f}\t{x:.1f}\t{z:.1f}\t{d:.2f}\t900\t{d / 2:.3f}"
            for x, y, z, d in iterate_points(axis)
        ]
        lines += [""]
    return "\n".join(lines)


def write_iba_text_v6():
    lines = []
    for axis in CURVES:
        rows = [
            f"\t{y / 10:g}\t{x / 10:g}\t{z / 10:g}\t{d:g}" for x, y, z, d in iterate_points(axis)
        ]
        lines += [
            "Clinic:\tKöln",
            "Rad Device:\tLinac 2",
            "Radiation type and energy:\tPhoton\t6 MV",
        ]
        lines += ["Wedge:\t\t0 °", "SAD, SSD [cm]:\t100\t90", "Field size [cm x cm]:\t12 x 10"]
        lines += ["Field position inline (min, max) [cm]:\t-6\t6"]
        lines += ["Field position crossline (min, max) [cm]:\t-5\t5"]
        lines += [f"Number Of Points:\t{len(rows)}"]
        lines += ["Points [cm]:\tInline\tCrossline\tDepth\tRelative Dose", *rows, ""]
    return "\n".join(lines).replace(".", ",")


def write_iba_table():
    lines = ["Scan Type:,Depth Dose,Crossline,Inline", "Radiation Type:" + ",Photons" * 3]
    lines += ["Energy:" + ",6 MV" * 3, "Fieldsize:" + ",120 x 100 mm" * 3]
    lines += ["Depth:,300.0 mm,50.0 mm,50.0 mm", "Coordinate [mm]:,,,"]
    doses = [dict(zip(*curve, strict=True)) for curve in CURVES.values()]
    for position in sorted({*DEPTHS_MM, *POSITIONS_MM}):
        lines.append(",".join([f"{position:g}", *(str(dose.get(position, "")) for dose in doses)]))
    return "\n".join([*lines, ""])


def write_snc():
    lines = ["Tab-Delimited Scan Output", "File Scan Count\t3\t"]
    for axis in CURVES:
        lines += ["BEGIN SCAN", "Summary Beam Type\tPhoton\t", "Summary Energy (MV/MeV)\t6.00\t"]
        lines += ["Summary FieldSize X (cm)\t10.00\t", "Summary FieldSize Y (cm)\t12.00\t"]
        lines += ["Summary Wedge Type\tOpen Field\t", "Summary Wedge Angle (degrees)\t15.00\t"]
        lines += ["BEGIN DOSE TABLE", "\tX (cm)\tY (cm)\tZ (cm)\tRelative Dose (%)"]
        lines += [
            f"\t{x / 10:g}\t{y / 10:g}\t{z / 10:g}\t{d}" for x, y, z, d in iterate_points(axis)
        ]
        lines += ["END DOSE TABLE", "Source to Surface Distance (cm)\t90.00\t"]
        lines += ["BEGIN RAW DATA", "\t1\t2\t3\t4", "END RAW DATA", "END SCAN"]
    return "\n".join([*lines, ""])


def write_pinnacle():
    lines = ["PinnDoseProfile", "6 90", "5 5 6 6", "3"]
    titles = "DepthDose 0.00 0.00", "XProfile 5.00 0.00", "YProfile 5.00 0.00"
    for title, (position, dose) in zip(titles, CURVES.values(), strict=True):
        lines += [title, str(dose.size)]
        lines += [f"{x / 10:.3f} {d:.3f}" for x, d in zip(position, dose, strict=True)]
    return "\n".join([*lines, ""])


def write_raystation():
    lines = []
    for kind, curve in zip(("Depth", "Crossline", "Inline"), CURVES.values(), strict=True):
        lines += ["energy[MV]:; 6", "SSD[mm]:; 900", "Fieldsize[mm]:; -50; -60; 50; 60"]
        lines += [f"CurveType:; {kind}", "RadiationType:; Photon", "StartPoint[mm]:; 0; 0; 50"]
        lines += [*(f"{x}; {d}" for x, d in zip(*curve, strict=True)), "End"]
    return "\n".join([*lines, ""])


def write_scan_table():
    lines = ["field_mm,ssd_mm,axis,depth_mm,position_mm,dose"]
    for axis, curve in CURVES.items():
        depth = "" if axis == "depth" else 50
        lines += [f"100x120,900,{axis},{depth},{x:g},{d}" for x, d in zip(*curve, strict=True)]
    return "\n".join([*lines, ""])


def write_columns():
    lines = ["6 MV 10x12 cm SSD=90cm depth=5cm", ""]
    lines += ["Depth (cm),PDD (%),Crossplane (mm),Dose,Inplane (mm),Dose"]
    for row in range(POSITIONS_MM.size):
        pairs = [
            f"{position[row] / scale:g},{dose[row]}" if row < position.size else ","
            for (position, dose), scale in zip(CURVES.values(), (10, 1, 1), strict=True)
        ]
        lines.append(",".join(pairs))
    return "\n".join([*lines, ""])


MEASURED = {
    writer.__name__.removeprefix("write_"): writer
    for writer in (
        *(write_mcc, write_rfa300, write_w2cad, write_iba_text, write_iba_text_v6, write_iba_table),
        *(write_snc, write_pinnacle, write_raystation, write_scan_table, write_columns),
    )
}


def write_workbook(sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def write_varian_workbook():
    def list_rows(axis):
        return [[x / 10, None if abs(x) > 60 else d, d] for x, d in zip(*CURVES[axis], strict=True)]

    head = [["Open field"], ["SSD=100cm"], ["Detector: CC13"], []]
    fields = ["Field Size: 9x9 cm2", "Field Size: 10x10 cm2"]
    return write_workbook(
        {
            "Open Field Depth Dose": [
                *head,
                ["Depth [cm]", "3x3cm2", "10x10cm2"],
                *list_rows("depth"),
            ],
            "Open Field Profiles at 5cm": [
                *head,
                ["Off axis position [cm]", *fields],
                *list_rows("crossplane"),
            ],
            "Open field Output Factors": [[None, 3, 5], [3, 0.8, 0.9], [5, 0.9, 1], [7, 1, 1.1]],
        }
    )
