"""GATE, TOPAS and MCNP output with companion files, and the beam's position in a grid."""

import json
import re
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk import api
from dosedesk.beam.readers.read import read_path, read_scans
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.beam.scans import ScansRequest, scans
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import run_to_completion
from tests.support import dose_writers

DATA = Path(__file__).parent / "data"
DOSE = dose_writers.compute_phantom_dose((15, 17, 24), 10)
AXIS_DOSE = DOSE[7, 8]


def read_files(contents, **settings):
    files = tuple(File(name, content) for name, content in contents.items())
    return scans(ScansRequest(files, (ScanSettings(files[0].name, **settings),)))


def format_column_3ddose(edges_mm, dose):
    blocks = [[1, 1, len(dose)], [-1, 1], [-1, 1], np.divide(edges_mm, 10), dose, dose * 0]
    return "".join(" ".join(f"{value:.8g}" for value in block) + "\n" for block in blocks)


def compute_photon_dose(depth_mm, build_up_mm=4.5):
    return np.exp(-depth_mm / (40 * build_up_mm)) * (1 - 0.7 * np.exp(-depth_mm / build_up_mm))


@pytest.mark.parametrize(
    "name", ["gate_dose.mhd", "gate_depth.txt", "mcnp_depth.msht", "topas_dose.binheader"]
)
def test_output_of_each_code_gives_the_same_depth_dose(name):
    (scan,) = read_scans(File.read(DATA / name))
    assert (scan.axis, scan.position_mm.tolist()) == ("depth", [*np.arange(2.5, 200, 5)])
    expected = np.loadtxt(DATA / "gate_depth.txt")
    np.testing.assert_allclose(scan.dose / scan.dose[2], expected / expected[2], rtol=1e-4)


@pytest.mark.parametrize("suffix", ["-Uncertainty", "_uncertainty", "-uncertainty"])
def test_metaimage_reads_its_uncertainty_image(suffix):
    files = dose_writers.write_metaimage_files(DOSE, "a/dose")
    files |= dose_writers.write_metaimage_files(np.full(DOSE.shape, 0.02), f"a/dose{suffix}")
    result = read_files(files)
    np.testing.assert_allclose(result.scans[0].dose_sd, 0.02 * AXIS_DOSE, rtol=1e-6)
    assert {scan.file for scan in result.scans} == {"a/dose.mhd"}
    assert [(file.error, file.companion_of) for file in result.files[1:]] == [
        (None, "a/dose.mhd")
    ] * 3


def test_gate_text_reads_its_uncertainty_image():
    errors = dose_writers.write_gate_text(np.full(DOSE.shape, 0.02)).encode()
    result = read_files(
        {"d.txt": dose_writers.write_gate_text(DOSE).encode(), "d-Uncertainty.txt": errors}
    )
    np.testing.assert_allclose(result.scans[0].dose_sd, 0.02 * AXIS_DOSE, rtol=1e-6)
    assert "uncertainty image" in read_files({"d-Uncertainty.txt": errors}).files[0].error


def test_metaimage_names_a_missing_or_short_companion():
    header, data = dose_writers.write_metaimage_files(DOSE).items()
    assert "Add its voxel data, dose.raw" in read_files(dict([header])).files[0].error
    assert "Add dose.mhd" in read_files(dict([data])).files[0].error
    assert "truncated" in read_files(dict([header, ("dose.raw", data[1][:-4])])).files[0].error


@given(
    axes=st.permutations(range(3)),
    signs=st.tuples(*[st.sampled_from([1, -1])] * 3),
    dtype=st.sampled_from(["<f4", ">f4", "<f8"]),
    is_compressed=st.booleans(),
)
def test_metaimage_gives_the_same_scans_in_any_storage_order(axes, signs, dtype, is_compressed):
    dose = DOSE * np.random.default_rng(0).uniform(0.99, 1.01, DOSE.shape)
    stored = dose[tuple(slice(None, None, sign) for sign in signs)].transpose(axes)
    matrix = (np.eye(3) * signs)[list(axes)]
    files = dose_writers.write_metaimage_files(
        stored,
        dtype=dtype,
        TransformMatrix=" ".join(map(str, matrix.ravel())),
        Offset=" ".join(str(-s * (n - 1) * 2.5) for s, n in zip(signs, dose.shape, strict=True)),
        CompressedData=is_compressed,
    )
    files["dose.raw"] = zlib.compress(files["dose.raw"]) if is_compressed else files["dose.raw"]
    expected_scans = read_files(dose_writers.write_metaimage_files(dose)).scans
    for actual, expected in zip(read_files(files).scans, expected_scans, strict=True):
        np.testing.assert_allclose(actual.dose, expected.dose, rtol=1e-6)
        assert actual.position_mm.tolist() == expected.position_mm.tolist()


@pytest.mark.parametrize(
    ("names", "settings", "scale", "relative_sd"),
    [
        (["Sum", "Standard_Deviation", "Histories_with_Scorer_Active"], {}, 1e4, 0.03),
        (["Variance", "Mean", "Sum"], {}, 1e4, 0.03),
        (["Mean", "Standard_Deviation"], {"histories": 1e4}, 1, 0.03),
        (["Sum", "Standard_Deviation"], {}, 1e4, None),
    ],
)
def test_topas_binary_scales_the_per_history_deviation(names, settings, scale, relative_sd):
    # 10⁴ histories, each with a relative SD of 3, give a relative SD of 3 / 100.
    statistics = {"Sum": 1e4 * DOSE, "Mean": DOSE, "Standard_Deviation": 3 * DOSE}
    statistics |= {"Variance": 9 * DOSE**2, "Histories_with_Scorer_Active": 0 * DOSE + 1e4}
    files = dose_writers.write_topas_binary_files({name: statistics[name] for name in names})
    scan = read_files(files, **settings).scans[0]
    np.testing.assert_allclose(scan.dose, scale * AXIS_DOSE)
    if relative_sd:
        np.testing.assert_allclose(scan.dose_sd, relative_sd * scan.dose)
        np.testing.assert_allclose(scan.dose * scan.per_history_factor, AXIS_DOSE)
    else:
        assert (scan.dose_sd, scan.per_history_factor) == (None, None)
        assert "set histories" in scan.notes[0]


@pytest.mark.parametrize("has_single_index", [False, True])
def test_topas_sparse_output_equals_the_dense(read, has_single_index):
    dose = np.where(DOSE > 1, DOSE, 0)
    lines = dose_writers.write_topas(dose).splitlines()
    rows = [
        f"{index}, {line.rpartition(' ')[2]}" if has_single_index else line
        for index, line in enumerate(lines[6:])
        if dose.flat[index]
    ]
    result = read("\n".join([*lines[:6], *rows, ""]))
    assert "sparse" in result.warnings[0]
    for actual, expected in zip(
        result.scans, read(dose_writers.write_topas(dose)).scans, strict=True
    ):
        assert actual.dose.tolist() == expected.dose.tolist()


def test_topas_file_cut_between_rows_is_not_taken_as_sparse(read):
    text = "\n".join([*dose_writers.write_topas(DOSE).splitlines()[:-50], ""])
    with pytest.raises(InputError, match="truncated"):
        read(text)
    assert read(text, sparse=True).scans


def test_mcnp_reads_the_requested_tally_and_its_total(read):
    head, titles, body = re.split(
        r"(?m)^( +X +Y.*\n)", dose_writers.write_mcnp(2 * DOSE, 1.25, tally=14)
    )
    head = head.replace("1.00E+36", "1.00E+00 1.00E+36")
    bins = (re.sub(r"(?m)^(?=.)", label, body) for label in (" 1.0E+00", " 1.0E+36"))
    total = re.sub(r"(?m)^(?=.)", "   Total", body).replace("1.00000E-02", "5.00000E-03")
    second_tally = "".join([head[head.index(" Mesh") :], "   Energy", titles, *bins, total])
    text = f"{dose_writers.write_mcnp(DOSE)}\n{second_tally}"
    first = read(text)
    assert "tallies 4, 14" in first.warnings[0]
    np.testing.assert_allclose(first.scans[0].dose_sd, 0.01 * AXIS_DOSE, rtol=1e-5)
    scan = read(text, tally=14).scans[0]
    np.testing.assert_allclose(scan.dose_sd, 0.01 * AXIS_DOSE, rtol=1e-5)
    np.testing.assert_allclose(scan.dose, 2 * AXIS_DOSE, rtol=1e-5)
    # Boundaries are printed to 0.1 mm, which does not resolve 1.25 mm.
    np.testing.assert_allclose(np.diff(scan.position_mm), 1.25, atol=1e-3)
    assert scan.histories == 5000


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [("X direction", "R direction", "cylindrical"), ("Result ", "Tally Results:", "matrix")],
)
def test_mcnp_names_unsupported_meshes(read, old, new, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read(dose_writers.write_mcnp(DOSE).replace(old, new))


def test_command_finds_companions_on_disk(command, tmp_path):
    files = dose_writers.write_metaimage_files(DOSE) | dose_writers.write_metaimage_files(
        DOSE / 1e4, "dose-Uncertainty"
    )
    (tmp_path / "run").mkdir()
    for name, content in files.items():
        (tmp_path / "run" / name).write_bytes(content)
    for path in (tmp_path, tmp_path / "run/dose.mhd", tmp_path / "run/dose.raw"):
        outcome = command("beam", "scans", path, "--json")
        result = json.loads(outcome.stdout)
        assert (outcome.status, len(result["files"]), len(result["scans"])) == (0, 4, 7)
    path = str(tmp_path / "run/dose.raw")
    scan = run_to_completion(read_path(path, [ScanSettings(path, ssd_mm=900)])).scans[0]
    assert (scan.ssd_mm, scan.dose_sd is None) == (900, False)


@pytest.mark.parametrize("start", ["prefix", "file meta", "dataset"])
def test_dicom_needs_no_preamble(read, start):
    content = dose_writers.write_dicom(DOSE)
    offset = {"prefix": 128, "file meta": 132, "dataset": content.index(b"\x08\0\x16\0")}[start]
    np.testing.assert_allclose(read(content[offset:]).scans[0].dose, AXIS_DOSE, rtol=1e-5)


@pytest.mark.parametrize("name", ["build_up_only.3ddose", "uneven_voxels.3ddose"])
def test_alignment_of_short_and_uneven_grids(read, name):
    grid = read((DATA / name).read_bytes()).grid
    assert (grid.depth_axis, grid.surface_mm) == ("+z", 0)


def test_extraction_reports_uneven_voxel_widths():
    depth_dose, profile, *_ = read_scans(File.read(DATA / "uneven_voxels.3ddose"))
    assert profile.voxel_widths_mm[:9].tolist() == [20, 10, 2, 2, 2, 2, 2, 20, 20]
    assert depth_dose.voxel_widths_mm.sum() == pytest.approx(204)


@given(
    extent_mm=st.sampled_from([20, 40, 60, 100, 150, 300, 500]),
    voxel_mm=st.sampled_from([1, 2, 5]),
    beam=st.sampled_from(["6 MV", "18 MV", "electrons"]),
    is_reversed=st.booleans(),
)
def test_alignment_finds_the_surface_of_any_depth_range(
    read, extent_mm, voxel_mm, beam, is_reversed
):
    edges_mm = np.arange(0, extent_mm + 1, voxel_mm)
    depth_mm = edges_mm[1:] - voxel_mm / 2
    if beam == "electrons":
        fraction = depth_mm / (0.7 * extent_mm)
        dose = (0.8 + 0.4 * fraction) / (1 + np.exp(12 * (fraction - 1))) + 0.01
    else:
        dose = compute_photon_dose(depth_mm, 4.5 if beam == "6 MV" else 9)
    result = read(format_column_3ddose(edges_mm, dose[::-1] if is_reversed else dose))
    expected = ("-z", extent_mm) if is_reversed else ("+z", 0)
    assert (result.grid.depth_axis, result.grid.surface_mm, result.warnings) == (*expected, ())


@pytest.mark.parametrize("surface_mm", [0, 30])
def test_alignment_detects_air_that_holds_dose(read, surface_mm):
    edges_mm = np.arange(-10, 201, 2)
    dose = compute_photon_dose(np.maximum(edges_mm[1:] - 1, 0))
    result = read(format_column_3ddose(edges_mm + surface_mm, dose))
    assert result.grid.surface_mm == surface_mm
    assert "taken as air" in result.warnings[0]


def test_alignment_of_real_dosxyz_runs(shared):
    for path in (shared / "beam/EGSnrc").glob("*.3ddose"):
        settings = [ScanSettings(str(path), field_mm=(100, 100))]
        result = run_to_completion(read_path(str(path), settings))
        assert (result.grid.depth_axis, result.grid.surface_mm) == ("+z", 0)
        assert len(result.warnings) == (path.stem == "air_layer")


def test_slab_without_an_origin_takes_its_depth_from_the_user(read):
    content = (DATA / "topas_profile_slab.csv").read_bytes()
    assert read(content).scans[0].needs == ("field_mm", "depth_mm")
    result = read(content, depth_mm=100)
    assert (result.scans[0].label, result.warnings) == ("crossplane at 100 mm", ())


def restore_scans(previous, current):
    """Read a file with the `previous` settings, then update only its result to the `current`."""
    file = {"name": "a", "content": dose_writers.write_dosxyz(DOSE).encode()}
    previous, current = ([{"file": "a"} | entry for entry in side] for side in (previous, current))
    result = api.call("beam.scans", {"files": [file], "settings": previous})
    stored = {"file": result["files"][0], "scans": result["scans"], "settings": previous}
    restored = api.call("beam.scans", {"files": [], "stored": [stored], "settings": current})
    return restored, api.call("beam.scans", {"files": [file], "settings": current})


@pytest.mark.parametrize(
    ("previous", "current"),
    [
        ([{"field_mm": ["70", "70"], "surface_mm": 0}], [{"field_mm": "70", "surface_mm": "0"}]),
        ([{"field_mm": "70", "ssd_mm": 900}], [{"field_mm": "60x70"}]),
        ([], [{"ionisation": "yes"}, {"scan": 1, "depth_mm": 15}]),
    ],
)
def test_stored_scans_equal_a_new_read(previous, current):
    restored, expected = restore_scans(previous, current)
    assert (restored["scans"], restored["summaries"]) == (expected["scans"], expected["summaries"])


@pytest.mark.parametrize(
    ("previous", "current"), [([], [{"surface_mm": 5}]), ([{"scan": 1, "depth_mm": 15}], [])]
)
def test_stored_scans_reject_settings_that_need_the_file(previous, current):
    with pytest.raises(InputError, match="Add the file again"):
        restore_scans(previous, current)
