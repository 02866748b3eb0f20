import numpy as np
import pytest
from scipy.interpolate import interpn

from dosedesk.checks import InputError
from tests.support.dose_writers import (
    SIMULATED,
    compute_phantom_dose,
    write_dicom,
    write_dosxyz,
    write_primo_dose,
    write_topas,
)

SHAPE = (30, 35, 24)
# Asymmetric, so that an exchanged or mirrored axis is detected.
DOSE = compute_phantom_dose(SHAPE) * (1 + np.random.default_rng(1).uniform(-0.01, 0.01, SHAPE))
CENTRES = [
    5 * (np.arange(n) + 0.5 - middle) for n, middle in zip(SHAPE, (15, 17.5, 0), strict=True)
]


def assert_curves_match(scans, dose=DOSE):
    assert [(scan.axis, scan.depth_mm) for scan in scans] == [
        ("depth", None),
        *((axis, depth) for depth in (14, 50, 100) for axis in ("crossplane", "inplane")),
    ]
    for scan in scans:
        moving = ("crossplane", "inplane", "depth").index(scan.axis)
        at = np.zeros((scan.dose.size, 3)) + np.array([0, 0, scan.depth_mm or 0])
        at[:, moving] = CENTRES[moving]
        np.testing.assert_allclose(scan.position_mm, CENTRES[moving])
        np.testing.assert_allclose(scan.dose, interpn(CENTRES, dose, at), rtol=1e-5)
        assert (scan.voxel_mm, scan.simulated, scan.needs) == ((5, 5, 5), True, ("field_mm",))


@pytest.mark.parametrize("name", SIMULATED)
def test_grid_curves_match_scipy_interpolation(read, name):
    assert_curves_match(read(SIMULATED[name](DOSE)).scans)


@pytest.mark.parametrize("name", SIMULATED)
def test_grid_rejects_truncation(read, name):
    content = SIMULATED[name](DOSE)
    for fraction in (0.001, 0.3, 0.8, 0.999):
        with pytest.raises(InputError, match=r"^file"):
            read(content[: int(fraction * len(content))])


def test_grid_accepts_decimal_commas_and_fortran_exponents(read):
    assert_curves_match(read(write_primo_dose(DOSE).replace(".", ",").replace("\n", "\r\n")).scans)
    assert_curves_match(read(write_dosxyz(DOSE).replace("E", "D").replace(" 1.0", "\n 1.0")).scans)


def test_dosxyz_accepts_any_line_wrapping(read):
    tokens = write_dosxyz(DOSE).split()
    assert_curves_match(
        read("".join(" ".join(tokens[i : i + 5]) + "\n" for i in range(0, len(tokens), 5))).scans
    )


def test_primo_accepts_other_header_labels(read):
    head = "# Dose\n" * 7 + "# 30 35 24\n# Size\n# 0.5 0.5 0.5\n"
    assert_curves_match(read(head + "".join(f"{dose} 0.1\n" for dose in DOSE.T.ravel())).scans)


def test_grid_uncertainty_is_one_standard_deviation(read):
    for content in (write_primo_dose(DOSE), write_dosxyz(DOSE)):
        scan = read(content).scans[0]
        # The axis runs between two voxels in x, and through one in y.
        np.testing.assert_allclose(scan.dose_sd / scan.dose, 0.01 / np.sqrt(2), rtol=0.05)


def test_primo_reads_coordinates_and_a_corner(read):
    head = (
        "# [SECTION REPORT SPATIAL DOSE DISTRIB]\n# No. of bins in x,y,z directions and total:\n"
        "#  0 0 4 4\n# Min values for x,y,z(cm):\n# -1.0 -1.0 10.0\n"
        "# Bin widths for x,y,z(cm):\n#  2.0 2.0 0.5\n"
        "# zBinIndex : zLow(cm) : zMiddle(cm) : dose : +-2sigma\n"
    )
    result = read(head + "".join(f"{k} 10 10 {9 - k} 0.2\n" for k in range(4)))
    assert (result.grid.surface_mm, result.grid.centre_mm) == (100, (0, 0))
    assert result.scans[0].dose.tolist() == [9, 8, 7, 6]
    assert result.scans[0].position_mm.tolist() == [2.5, 7.5, 12.5, 17.5]


def test_alignment_detects_the_beam_direction(read):
    upwards = read(write_topas(DOSE[:, :, ::-1]))
    assert (upwards.grid.depth_axis, upwards.grid.surface_mm) == ("-z", 60)
    assert_curves_match(upwards.scans)
    sideways = read(write_topas(DOSE.transpose(2, 0, 1)))
    assert (sideways.grid.depth_axis, sideways.grid.lateral_axes) == ("+x", ("y", "z"))
    assert_curves_match(sideways.scans)


def test_alignment_skips_empty_layers_and_finds_the_centre(read):
    result = read(write_primo_dose(np.pad(compute_phantom_dose(SHAPE), [(4, 0), (0, 0), (3, 0)])))
    assert (result.grid.surface_mm, result.grid.centre_mm) == (15, (95, 87.5))


def test_alignment_applies_settings(read):
    result = read(
        write_dosxyz(DOSE), surface_mm=10, centre_mm=(2.5, 0), depths_mm=(22.5,), diagonals=True
    )
    depth, across, _, diagonal = result.scans
    np.testing.assert_allclose(depth.dose, DOSE[15, 17, 2:], rtol=1e-5)
    np.testing.assert_allclose(across.dose, DOSE[:, 17, 6], rtol=1e-5)
    np.testing.assert_allclose(diagonal.dose, DOSE[:, 2:, 6].diagonal(), rtol=1e-5)
    with pytest.raises(InputError, match="The centre is x = 500 mm"):
        read(write_dosxyz(DOSE), centre_mm=(500, 0))


def test_dicom_accepts_orientations_and_absolute_offsets(read):
    flipped = write_dicom(
        DOSE[::-1, ::-1],
        ImageOrientationPatient=[-1, 0, 0, 0, 1, 0],
        ImagePositionPatient=[72.5, -97.5, 85],
    )
    assert_curves_match(read(flipped).scans)
    assert_curves_match(read(write_dicom(DOSE, GridFrameOffsetVector=CENTRES[1].tolist())).scans)
    with pytest.raises(InputError, match="oblique"):
        read(write_dicom(DOSE, ImageOrientationPatient=[0.8, 0.6, 0, -0.6, 0.8, 0]))


def test_grid_rejects_too_many_voxels(read):
    with pytest.raises(InputError, match="from 1 to 100,000,000"):
        read(write_primo_dose(DOSE).replace("30 35 24", "9000 9000 9000"))


def test_topas_rejects_other_scorers(read):
    with pytest.raises(InputError, match="holds fluence, not dose"):
        read(write_topas(DOSE).replace("DoseToMedium", "Fluence"))
    with pytest.raises(InputError, match="not binned in X, Y and Z"):
        read(write_topas(DOSE).replace("# X in", "# R in"))
