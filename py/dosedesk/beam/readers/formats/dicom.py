"""DICOM RT Dose, in patient coordinates. At gantry 0, head first and supine, the beam runs +y."""

import io
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.dose_grid.grid import DoseGrid, align_with_axes, count_voxels
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError
from dosedesk.operation import Progress

if TYPE_CHECKING:
    from pydicom import Dataset

_MODALITIES = {"RTPLAN": "RT Plan", "RTSTRUCT": "structure set", "RTIMAGE": "RT Image"}
_PREAMBLE_SIZE = 128


def read_source(source: Source) -> Iterator[Progress | DoseGrid]:
    yield source.report_progress(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            grid = _build_grid(source, _read_dataset(source.file.content))
    except InputError, MemoryError, ImportError:  # The page installs pydicom after ImportError.
        raise
    except Exception as error:  # pydicom parses lazily, and raises a dozen types on damaged data.
        evidence = f"DICOM cannot be decoded ({error!s:.100})"
        raise source.create_truncation_error(evidence) from None
    yield grid


def _read_dataset(content: bytes) -> Dataset:
    """Old exports lack the preamble, and may lack the file meta information too."""
    from pydicom import dcmread, uid

    if content.startswith(b"DICM") and content[_PREAMBLE_SIZE:][:4] != b"DICM":
        content = bytes(_PREAMBLE_SIZE) + content
    dataset = dcmread(io.BytesIO(content), force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return dataset


def _build_grid(source: Source, dataset: Dataset) -> DoseGrid:
    if (modality := str(dataset.Modality)) != "RTDOSE":
        kind = _MODALITIES.get(modality, f"{modality:.16} file")
        raise InputError(f"{source.name} is a DICOM {kind}, not an RT Dose.")
    if "PixelData" not in dataset:
        message = "This RT Dose holds no dose grid: only histograms, or it is truncated."
        raise source.create_error(message)
    shape = int(dataset.get("NumberOfFrames") or 1), int(dataset.Rows), int(dataset.Columns)
    count_voxels(source.name, shape)
    # Single precision holds a stored dose to 1e-7, and halves the memory.
    dose = dataset.pixel_array.reshape(shape) * np.float32(dataset.get("DoseGridScaling") or 1)
    row_direction, column_direction = np.array(dataset.ImageOrientationPatient, float).reshape(2, 3)
    frame_direction = np.cross(row_direction, column_direction)
    directions = np.array([frame_direction, column_direction, row_direction])
    row_mm, column_mm = map(float, dataset.PixelSpacing)
    # Frame offsets are relative, or absolute with the first at the image's position.
    frames_mm = np.array(dataset.get("GridFrameOffsetVector") or 0, float, ndmin=1)[: shape[0]]
    source.check_count(frames_mm.size, shape[0], "frame offsets")
    offsets_mm = (
        frames_mm - frames_mm[0],
        row_mm * np.arange(shape[1]),
        column_mm * np.arange(shape[2]),
    )
    distances_mm = [
        _compute_edges_mm(centres_mm, min(row_mm, column_mm)) for centres_mm in offsets_mm
    ]
    origin_mm = list(map(float, dataset.ImagePositionPatient))
    dose, edges_mm = align_with_axes(dose, directions, distances_mm, origin_mm)
    return DoseGrid(dose, edges_mm, default_direction="+y", origin="axis")


def _compute_edges_mm(centres_mm: Floats, single_voxel_mm: float) -> Floats:
    steps_mm = np.diff(centres_mm) if centres_mm.size > 1 else np.array([single_voxel_mm])
    first_mm, last_mm = centres_mm[0] - steps_mm[0] / 2, centres_mm[-1] + steps_mm[-1] / 2
    return np.concatenate([[first_mm], (centres_mm[1:] + centres_mm[:-1]) / 2, [last_mm]])
