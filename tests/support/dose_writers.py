"""The beam of `scan_writers` as a 3-D dose, written in each format that the readers know."""

import io

import numpy as np

from tests.support.scan_writers import compute_depth_dose, compute_profile


def compute_phantom_dose(shape=(32, 36, 60), voxel_mm=5.0):
    """Return the beam's dose in voxels (x, y, z), centred, with the surface at the low z face."""
    x, y, z = np.ix_(*(voxel_mm * (np.arange(n) + 0.5) for n in shape))
    x, y = x - shape[0] * voxel_mm / 2, y - shape[1] * voxel_mm / 2
    return compute_depth_dose(z) * compute_profile(x, z) * compute_profile(y, z, 120)


def _format_all(layout, values):
    return (layout * (values.size // layout.count("%"))) % tuple(values.ravel().tolist())


def write_primo_dose(dose, voxel_mm=5.0):
    head = ["#" + ">" * 60, "# [SECTION REPORT VOXEL DOSE DISTRIB]", "# Energy over mass", "#", "#"]
    head += ["# Dose units are eV/g", "# Number of voxels in x,y,z:"]
    head += ["#  {} {} {}".format(*dose.shape), "# Voxels size dx,dy,dz (cm):"]
    head += ["# " + f" {voxel_mm / 10:.5E}" * 3, "# dose (eV/g) : +-2sigma", ""]
    layers = (np.stack([layer, 0.02 * layer], axis=-1) for layer in dose.T)
    blocks = (
        f"# zVoxIndex={k}\n{_format_all(' %.5E %.1E' + chr(10), v)}"
        for k, v in enumerate(layers, 1)
    )
    return "\n".join(head) + "\n".join(blocks) + "\n# Performance report\n"


def write_dosxyz(dose, voxel_mm=5.0):
    starts = -dose.shape[0] / 2, -dose.shape[1] / 2, 0
    edges = [
        voxel_mm / 10 * (s + np.arange(n + 1)) for s, n in zip(starts, dose.shape, strict=True)
    ]
    blocks = [_format_all(" %.6E", values) for values in (*edges, dose.T, np.full(dose.size, 0.01))]
    return "\n".join([" {} {} {}".format(*dose.shape), *blocks, ""])


def write_topas(dose, voxel_mm=5.0):
    head = ["# TOPAS Version: 3.9", "# Results for scorer: Dose"]
    head += [
        f"# {a} in {n} bins of {voxel_mm / 10} cm" for a, n in zip("XYZ", dose.shape, strict=True)
    ]
    rows = np.stack([*np.indices(dose.shape), dose], axis=-1)
    return "\n".join(
        [*head, "# DoseToMedium ( Gy ) : Sum   ", _format_all("%d, %d, %d, %.8e\n", rows)]
    )


def write_gate_text(dose, voxel_mm=5.0):
    head = [
        "#" * 22,
        "# Matrix Size= ({:g},{:g},{:g})".format(*(voxel_mm * n for n in dose.shape)),
        "# Resol      = ({},{},{})".format(*dose.shape),
        f"# VoxelSize  = ({voxel_mm:g},{voxel_mm:g},{voxel_mm:g})",
        f"# nbVal      = {dose.size}",
        "#" * 22,
    ]
    return "\n".join([*head, _format_all("%.7g\n", dose.T)])


def write_mcnp(dose, voxel_mm=5.0, tally=4):
    starts = -dose.shape[0] / 2, -dose.shape[1] / 2, 0
    edges_cm = [
        voxel_mm / 10 * (s + np.arange(n + 1)) for s, n in zip(starts, dose.shape, strict=True)
    ]
    head = ["mcnp   version 6", " Number of histories used for normalizing tallies =  5000.00", ""]
    head += [f" Mesh Tally Number {tally:9}", " photon   mesh tally.", "", " Tally bin boundaries:"]
    head += [
        f"    {a} direction:{_format_all('%10.2f', e)}"
        for a, e in zip("XYZ", edges_cm, strict=True)
    ]
    head += ["    Energy bin boundaries: 0.00E+00 1.00E+36", ""]
    head += ["        X         Y         Z     Result     Rel Error"]
    centres_cm = np.meshgrid(*((e[1:] + e[:-1]) / 2 for e in edges_cm), indexing="ij")
    rows = np.stack([*centres_cm, dose, np.full(dose.shape, 0.01)], axis=-1)
    return "\n".join([*head, _format_all("%11.3f%10.3f%10.3f %.5E %.5E\n", rows)])


def write_metaimage_files(dose, stem="dose", voxel_mm=5.0, dtype="<f4", **changes):
    """A header and its voxel data, by file name."""
    keys = {
        "ObjectType": "Image",
        "NDims": 3,
        "BinaryDataByteOrderMSB": dtype[0] == ">",
        "Offset": " ".join(str(-(n - 1) * voxel_mm / 2) for n in dose.shape),
        "ElementSpacing": f"{voxel_mm} {voxel_mm} {voxel_mm}",
        "DimSize": "{} {} {}".format(*dose.shape),
        "ElementType": "MET_FLOAT" if dtype[-1] == "4" else "MET_DOUBLE",
    } | changes
    keys.setdefault("ElementDataFile", f"{stem.rpartition('/')[2]}.raw")
    header = "".join(f"{key} = {value}\n" for key, value in keys.items())
    return {f"{stem}.mhd": header.encode(), f"{stem}.raw": dose.T.astype(dtype).tobytes()}


def write_metaimage(dose, voxel_mm=5.0):
    return b"".join(
        write_metaimage_files(dose, voxel_mm=voxel_mm, ElementDataFile="LOCAL").values()
    )


def write_topas_binary_files(statistics, stem="dose", voxel_mm=5.0):
    """A header and its voxel data, by file name, from arrays by the statistic's name."""
    shape = next(iter(statistics.values())).shape
    head = ["# TOPAS Version: 3.9", "# Results for scorer: Dose"]
    head += [f"# {a} in {n} bins of {voxel_mm / 10} cm" for a, n in zip("XYZ", shape, strict=True)]
    head += [f"# DoseToMedium ( Gy ) : {'   '.join(statistics)}", f"# Binary file: {stem}.bin", ""]
    values = np.stack([array.T for array in statistics.values()], axis=-1).astype("<f8")
    return {f"{stem}.binheader": "\n".join(head).encode(), f"{stem}.bin": values.tobytes()}


def write_dicom(dose, voxel_mm=5.0, **changes):
    """As a planning system exports a beam from gantry 0: depth runs along y, from y = -100 mm."""
    from pydicom import Dataset, FileMetaDataset, uid

    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    frames = dose.transpose(1, 2, 0)
    x_mm, z_mm = (-(n - 1) * voxel_mm / 2 for n in dose.shape[:2])
    values = {
        "SOPClassUID": uid.RTDoseStorage,
        "SOPInstanceUID": "1.2.3",
        "Modality": "RTDOSE",
        **dict(zip(("NumberOfFrames", "Rows", "Columns"), frames.shape, strict=True)),
        "ImagePositionPatient": [x_mm, voxel_mm / 2 - 100, z_mm],
        "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
        "PixelSpacing": [voxel_mm, voxel_mm],
        "GridFrameOffsetVector": (voxel_mm * np.arange(len(frames))).tolist(),
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 32,
        "BitsStored": 32,
        "HighBit": 31,
        "PixelRepresentation": 0,
        "DoseGridScaling": 1e-6,
        "PixelData": (frames * 1e6).round().astype("<u4").tobytes(),
    }
    for name, value in (values | changes).items():
        setattr(data, name, value)
    stream = io.BytesIO()
    data.save_as(stream, enforce_file_format=True)
    return stream.getvalue()


SIMULATED = {
    writer.__name__.removeprefix("write_"): writer
    for writer in (
        write_primo_dose,
        write_dosxyz,
        write_topas,
        write_dicom,
        write_gate_text,
        write_mcnp,
        write_metaimage,
    )
}
