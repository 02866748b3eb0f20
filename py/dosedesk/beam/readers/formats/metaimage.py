"""MetaImage, as GATE writes it: a header of `Key = value` lines, and voxels with x fastest.

The voxels are in a .raw file beside a .mhd header, or follow the header in a .mha. Lengths are in
mm, and `Offset` is the centre of the first voxel.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.dose_grid.gate_outputs import (
    find_uncertainty_file,
    reject_auxiliary_image,
)
from dosedesk.beam.readers.dose_grid.grid import (
    DoseGrid,
    Voxels,
    align_with_axes,
    count_voxels,
    reshape_x_fastest,
)
from dosedesk.beam.readers.header_parsing import Header, find_numbers
from dosedesk.beam.readers.text_source import Source
from dosedesk.files import MAX_FILE_BYTES

_LAST_KEY = re.compile(rb"(?i)ElementDataFile *=[^\r\n]*(\r?\n)?")
_ELEMENT_TYPES = {
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
    "MET_SHORT": "i2",
    "MET_USHORT": "u2",
    "MET_INT": "i4",
    "MET_UINT": "u4",
}


def read_source(source: Source) -> Iterator[DoseGrid]:
    dose, edges_mm = _read_image(source)
    # After reading, so that its voxel data are recorded as its companion.
    reject_auxiliary_image(source)
    relative_sd = None
    if file := find_uncertainty_file(source):
        relative_sd, _ = _read_image(replace(source, file=file))
        if relative_sd.shape != dose.shape:
            raise source.create_error(f"{file.name} has another number of voxels.")
    yield DoseGrid(dose, edges_mm, relative_sd=relative_sd, origin="axis")


def _read_image(source: Source) -> tuple[Voxels, list[Floats]]:
    """Return the voxels and their edges, along the world's x, y and z."""
    if not (last_key := _LAST_KEY.search(source.file.content, 0, 20_000)):
        raise source.create_truncation_error("its header has no ElementDataFile")
    header_text = source.file.content[: last_key.end()].decode("utf-8-sig", "replace")
    header = Header.from_lines(header_text.replace("\r", "\n"), "=")
    shape = [int(count) for count in find_numbers(header.get_text("dimsize"))]
    sizes_mm = find_numbers(header.get_text("elementspacing", "elementsize"))
    if len(shape) not in (2, 3) or (header.parse_number("elementnumberofchannels") or 1) != 1:
        raise source.create_error("It must be a 2-D or 3-D image with one value per voxel.")
    rank = len(shape)
    offset_mm = find_numbers(header.get_text("offset", "position", "origin")) or [0.0] * rank
    matrix = find_numbers(header.get_text("transformmatrix", "rotation", "orientation"))
    if len(sizes_mm) != rank or len(offset_mm) != rank or len(matrix) not in (0, rank**2):
        evidence = "ElementSpacing, Offset or TransformMatrix does not match DimSize"
        raise source.create_truncation_error(evidence)
    # Row i is the direction of image axis i.
    directions = np.eye(3)
    if matrix:
        directions[:rank, :rank] = np.reshape(matrix, (rank, rank))
    if rank == 2:
        shape, sizes_mm, offset_mm = [*shape, 1], [*sizes_mm, min(sizes_mm)], [*offset_mm, 0.0]
    values = _read_values(source, header, last_key.end(), count_voxels(source.name, shape))
    distances_mm = [
        size_mm * (np.arange(count + 1) - 0.5)
        for count, size_mm in zip(shape, sizes_mm, strict=True)
    ]
    return align_with_axes(reshape_x_fastest(values, shape), directions, distances_mm, offset_mm)


def _read_values(source: Source, header: Header, header_end: int, voxel_count: int) -> Voxels:
    element_type = header.get_text("elementtype").upper()
    if element_type not in _ELEMENT_TYPES or header.get_text("binarydata").lower() == "false":
        raise source.create_error(
            f"Its ElementType is {element_type:.40}; binary {', '.join(_ELEMENT_TYPES)} are read."
        )
    byte_order = header.get_text("binarydatabyteordermsb", "elementbyteordermsb").lower()
    dtype = np.dtype((">" if byte_order == "true" else "<") + _ELEMENT_TYPES[element_type])
    expected_size = voxel_count * dtype.itemsize
    if expected_size > MAX_FILE_BYTES:
        raise source.create_error(f"Its voxels exceed the limit of {MAX_FILE_BYTES // 2**20} MB.")
    data_name = header.get_text("elementdatafile")
    if data_name.upper() == "LOCAL":
        data = memoryview(source.file.content)[header_end:]
    else:
        data = memoryview(source.find_voxel_data(data_name).content)
    if header.get_text("compresseddata").lower() == "true":
        try:
            data = memoryview(zlib.decompressobj().decompress(data, expected_size + 1))
        except zlib.error:
            raise source.create_truncation_error("its voxels cannot be decompressed") from None
    elif skipped_size := int(header.parse_number("headersize") or 0):
        data = data[-expected_size if skipped_size < 0 else skipped_size :]
    if len(data) != expected_size:
        evidence = f"its voxel data have {len(data):,} bytes, not {expected_size:,}"
        raise source.create_truncation_error(evidence)
    return np.frombuffer(data, dtype)
