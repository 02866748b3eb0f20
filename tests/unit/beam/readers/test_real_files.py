"""Files from clinics. The expected values are copied from their text."""

import pytest

from dosedesk.beam.fit import fit
from dosedesk.beam.readers.read import read_scans
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.beam.selection import FitRequest
from dosedesk.checks import InputError
from dosedesk.files import File

# The number of scans; then, of the first: its label, SSD, and its first point in mm and dose.
READ = {
    "3ddose/pdd.3ddose": (1, "depth dose", None, 2.5, 2.72286e-16),
    "3ddose/x_profile.3ddose": (1, "crossplane at 2.5 mm", None, -150, 1.57431e-18),
    "iba_table/6x_profiles_microdiamond.csv": (
        54,
        "10 × 10 mm crossplane at 15 mm",
        None,
        -55,
        0.2,
    ),
    "iba_table/pdds_cc13_4energies.csv": (48, "40 × 40 mm depth dose", None, -4, 44.1),
    "iba_text/v6_pdd.txt": (1, "100 × 100 mm depth dose", 1000, -0.3, 0),
    "iba_text/v7_6x_inline.txt": (1, "210 × 210 mm inplane at 50 mm", 1000, -200, 1.3),
    "iba_text/v8_electron_profile.txt": (1, "100 × 100 mm crossplane at 20 mm", 1000, -110, 0.6),
    "iba_text/v8_pdd.txt": (1, "100 × 100 mm depth dose", 1000, -0.5, 68.15),
    "mcc/6x_5x5_wedge.mcc": (9, "50 × 50 mm inplane at 14 mm", 900, -127.96, 5.5686e-3),
    "mcc/clinacix_6x_10x10_pdd_ssd85.mcc": (1, "100 × 100 mm depth dose", 850, 0, 0.42571),
    "mcc/clinacix_6x_10x10_profiles.mcc": (2, "100 × 100 mm inplane at 50 mm", 1000, -84, 0.033604),
    "mcc/mrlinac_diagonal.mcc": (1, "572 × 220 mm diagonal at 17 mm", 1335, -329.08, 189.46e-6),
    "mcc/synergy_6x_beamscan.mcc": (5, "100 × 100 mm depth dose", 1000, 0, 0.95372),
    "mcc/truebeam_10fff_30x30.mcc": (2, "300 × 300 mm inplane at 100 mm", 900, -180, 0.059086),
    "mcc/truebeam_e6_20x20.mcc": (3, "200 × 200 mm depth dose", 1000, 0, 0.8164),
    "mcc/unique_6x_offaxis.mcc": (2, "100 × 100 mm inplane at 100 mm", 900, -190, 0.051624),
    "pinnacle/4mv_40x40_wedge.dat": (5, "400 × 400 mm inplane at 5 mm", 1000, -240, 4.495),
    "rfa300/x4_wedge_nonstandard.asc": (2, "40 × 40 mm crossplane at 12 mm", 1000, -112, 0.1),
    "rfa300/x6_10x10_pdd_v7.asc": (1, "100 × 100 mm depth dose", 1000, -10, 41.6),
    "rfa300/x6_crossline_v7.asc": (1, "400 × 400 mm crossplane at 50 mm", 1000, -210, 99.5),
    "rfa300/x6_diagonals.asc": (2, "400 × 400 mm diagonal at 50 mm", 1000, -340.54, 3.1),
    "snc/6x_pdd.snctxt": (1, "96 × 104 mm depth dose", 1000, -10, 68.3992227265078),
    "snc/clipboard_pdd.txt": (1, "96 × 104 mm depth dose", None, 0, 80.71),
    "spreadsheet/truebeam_6x_pdd_table.csv": (20, "depth dose", None, 0, 67.86),
    "topas/depth_dose_v2.csv": (1, "depth dose", None, 0.5, 8.45737773147448e-08),
    "w2cad/eclipse_stod_6x_10x10.data": (1, "100 × 100 mm crossplane at 50 mm", 1000, -84, 3.2),
    "w2cad/mppg_6x_profiles.asc": (30, "120 × 120 mm crossplane at 15 mm", 1000, -110.7, 2.1),
    "w2cad/mppg_wisc_6x_pdd_diode.asc": (8, "30 × 30 mm depth dose", 1000, 0, 49.6),
}
REJECTED = {
    "mcc/starcheck_array.mcc": "PTW detector array",
    "snc/profiler2_clinac_10x10.prs": "Sun Nuclear detector array",
}
# Metadata of each file's last scan.
METADATA = {
    "iba_table/pdds_cc13_4energies.csv": {"energy_mv": 10, "filter": "FFF", "depth_mm": None},
    "iba_text/v6_pdd.txt": {"radiation": "photon", "wedge": False, "detector_kind": "chamber"},
    "iba_text/v8_electron_profile.txt": {"radiation": "electron", "machine": "U08 Accelerator"},
    "mcc/6x_5x5_wedge.mcc": {"wedge": True, "wedge_deg": 60, "machine": "M2619"},
    "mcc/truebeam_10fff_30x30.mcc": {"energy_mv": 10, "filter": "FFF", "detector_kind": "diamond"},
    "mcc/truebeam_e6_20x20.mcc": {"energy_mv": 6, "radiation": "electron", "depth_mm": 12.9},
    "mcc/unique_6x_offaxis.mcc": {"collimator_offset_mm": (-110, -110), "scan_offset_mm": (0, 2.5)},
    "pinnacle/4mv_40x40_wedge.dat": {"energy_mv": 4, "wedge_deg": 30, "depth_mm": 200},
    "rfa300/x4_wedge_nonstandard.asc": {"energy_mv": 4, "wedge_deg": 60, "axis": "inplane"},
    "snc/6x_pdd.snctxt": {"wedge": False, "machine": "U9", "detector": "IC15 F"},
    "snc/clipboard_pdd.txt": {"energy_mv": 10, "radiation": "photon", "wedge": False},
    "w2cad/mppg_wisc_6x_pdd_diode.asc": {"energy_mv": None, "detector_kind": "diode"},
}


def test_real_files_all_have_expected_values(shared):
    actual = {f"{path.parent.name}/{path.name}" for path in shared.glob("scans/*/*")}
    assert actual == {*READ, *REJECTED}


@pytest.mark.parametrize("name", READ)
def test_real_file_matches_its_text(shared, name):
    count, label, ssd_mm, position_mm, dose = READ[name]
    first, *_ = scans = read_scans(File.read(shared / "scans" / name))
    assert (len(scans), first.label, first.ssd_mm) == (count, label, ssd_mm)
    assert first.position_mm[0] == pytest.approx(position_mm, abs=0.01)
    assert first.dose[0] == pytest.approx(dose, rel=1e-9, abs=0)
    metadata = METADATA.get(name, {})
    assert {key: getattr(scans[-1], key) for key in metadata} == metadata


@pytest.mark.parametrize("name", REJECTED)
def test_real_detector_array_is_rejected(shared, name):
    with pytest.raises(InputError, match=REJECTED[name]):
        read_scans(File.read(shared / "scans" / name))


def test_real_spreadsheet_takes_units_from_settings(shared):
    file = File.read(shared / "scans/spreadsheet/truebeam_6x_pdd_table.csv")
    assert read_scans(file)[0].needs == ("unit", "field_mm")
    scan = read_scans(file, [ScanSettings(file.name, unit="cm", field_unit="cm")])[8]
    assert (scan.label, scan.position_mm[-1], scan.dose[-1]) == (
        "100 × 100 mm depth dose",
        350,
        16.85,
    )


def test_deepbeam_dat_files_match_their_sources(shared):
    directory = shared / "beam/DeepBeam/Measured"
    (scan,) = read_scans(File.read(directory / "Method1/030x030_PROF.dat"))
    assert (scan.label, scan.detector_kind) == ("30 × 30 mm crossplane at 14 mm", "diode")
    assert (scan.position_mm[0], scan.dose[0], scan.dose.size) == (-70, 0.4, 141)
    (bare,) = read_scans(File.read(directory / "Method2/PDD_10x10.dat"))
    whole = read_scans(File.read(next(directory.glob("Method2/*.mcc"))))[0]
    assert (bare.axis, bare.field_mm) == ("depth", None)
    assert bare.position_mm.tolist() == whole.position_mm.tolist()
    assert bare.dose.tolist() == whole.dose.tolist()


@pytest.mark.parametrize(
    ("name", "machine"),
    [
        ("mcc/synergy_6x_beamscan.mcc", "Elekta Synergy C3"),
        ("mcc/clinacix_6x_10x10_profiles.mcc", "CLINAC IX"),
        ("iba_text/v8_pdd.txt", "U03 Accelerator"),
        ("iba_text/v6_pdd.txt", "selftest"),
        ("iba_table/6x_profiles_microdiamond.csv", ""),
        ("iba_table/pdds_cc13_4energies.csv", ""),
        ("rfa300/x6_10x10_pdd_v7.asc", ""),
        ("w2cad/eclipse_stod_6x_10x10.data", ""),
        ("w2cad/mppg_wisc_6x_pdd_diode.asc", ""),
    ],
)
def test_real_files_fit_and_report_their_machine(shared, name, machine):
    result = fit(FitRequest(read_scans(File.read(shared / "scans" / name))))
    assert result.curves
    assert machine in " ".join(result.warnings)
