"""GATE's text image: comments with the voxel counts and sizes in mm, then values, x fastest."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dosedesk.beam.readers.dose_grid.gate_outputs import (
    find_uncertainty_file,
    reject_auxiliary_image,
)
from dosedesk.beam.readers.dose_grid.grid import (
    DoseGrid,
    Voxels,
    compute_centred_edges_mm,
    count_voxels,
    reshape_x_fastest,
)
from dosedesk.beam.readers.header_parsing import find_numbers
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.tables.decoding import read_text


def read_source(source: Source) -> Iterator[Progress | DoseGrid]:
    reject_auxiliary_image(source)
    dose, sizes_mm = yield from _read_image(source)
    relative_sd = None
    if file := find_uncertainty_file(source):
        relative_sd, _ = yield from _read_image(replace(source, file=file, text=read_text(file)))
        if relative_sd.shape != dose.shape:
            raise source.create_error(f"{file.name} has another number of voxels.")
    yield DoseGrid(dose, compute_centred_edges_mm(dose.shape, sizes_mm), relative_sd=relative_sd)


def _read_image(source: Source) -> ProgressGenerator[tuple[Voxels, list[float]]]:
    start = source.find_first_row()
    head = source.text[: min(start, 10_000)].lower()

    def parse_triple(key: str) -> list[float]:
        match = re.search(rf"{key.lower()} *= *\((.*)\)", head)
        if not match or len(numbers := find_numbers(match[1].replace(",", " "))) != 3:
            raise source.create_truncation_error(f"its header lacks the three values of {key}")
        return numbers

    shape = [int(count) for count in parse_triple("Resol")]
    voxel_count = count_voxels(source.name, shape)
    sizes_mm = parse_triple("VoxelSize")
    values = yield from source.parse_all_numbers(start)
    source.check_voxel_count(values.size, voxel_count)
    return reshape_x_fastest(values, shape), sizes_mm
