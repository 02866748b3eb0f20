"""PRIMO's 3-D dose text, which is penEasy's report of a voxel or spatial dose distribution.

Comment lines give the counts and, in cm, the sizes of the voxels. Each later line is a voxel, x
fastest: optionally its coordinates, then its dose per history and two standard deviations.
"""

import re
from collections.abc import Iterator

import numpy as np

from dosedesk.beam.readers.dose_grid.grid import DoseGrid, count_voxels, reshape_x_fastest
from dosedesk.beam.readers.header_parsing import NUMBER, find_mm_per_unit, find_numbers
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress

# Three or more numbers, after their label or on the line below it.
_ENTRY = re.compile(rf"([^\n]{{0,200}}?)(?:\n#|:)((?:[ \t]+{NUMBER}){{3,6}})[ \t]*(?=\n)")
_HISTORIES = re.compile(rf"simulated histories:?\s*#?\s*({NUMBER})")


def read_source(source: Source) -> Iterator[Progress | DoseGrid]:
    start = source.find_first_row()
    head = source.text[: min(start, 10_000)].lower().replace("\n#", "\n# ")
    head = re.sub(r"\n\s+", "\n", head)
    entries = [(label, find_numbers(numbers)) for label, numbers in _ENTRY.findall(head)]
    if not entries or not all(number.is_integer() for number in entries[0][1]):
        raise source.create_truncation_error("its header gives no voxel counts")
    # penEasy writes 0 for an axis that it integrates over.
    shape = [max(int(number), 1) for number in entries[0][1][:3]]
    voxel_count = count_voxels(source.name, shape)
    corner_mm, sizes_mm = _parse_geometry(source, entries[1:])
    titles = next((line for line in head.split("\n") if "sigma" in line and ":" in line), "")
    dose_column = titles.partition("dose")[0].count(":")
    first_row = source.text[start : start + 1000].partition("\n")[0].split()
    has_sd = len(first_row) > dose_column + 1
    columns = range(dose_column, dose_column + 1 + has_sd)
    rows = yield from source.parse_rows_in_chunks(start, columns)
    source.check_voxel_count(len(rows), voxel_count)
    has_two_sigma = has_sd and "2sigma" in titles.replace(" ", "")
    # The performance report follows the voxels.
    histories = _HISTORIES.search(source.text[-2000:].lower())
    yield DoseGrid(
        reshape_x_fastest(rows[:, 0], shape),
        [
            low_mm + size_mm * np.arange(count + 1)
            for low_mm, size_mm, count in zip(corner_mm, sizes_mm, shape, strict=True)
        ],
        dose_sd=reshape_x_fastest(rows[:, 1] / 2, shape) if has_two_sigma else None,
        origin="surface" if any(corner_mm) else "arbitrary",
        histories=(find_numbers(histories[1])[0] or None) if histories else None,
        per_history_factor=1.0,
    )


def _parse_geometry(
    source: Source, entries: list[tuple[str, list[float]]]
) -> tuple[list[float], list[float]]:
    """Return the low corner and the voxel size in mm. Versions differ in which they state."""
    corner_mm, sizes_mm = [0.0] * 3, None
    for label, numbers in entries:
        lengths_mm = [number * (find_mm_per_unit(label) or 10) for number in numbers]
        if len(lengths_mm) == 6:
            corner_mm, sizes_mm = lengths_mm[::2], lengths_mm[1::2]
        elif re.search(r"\bmin|origin", label):
            corner_mm = lengths_mm[:3]
        elif sizes_mm is None:
            sizes_mm = lengths_mm[:3]
    if sizes_mm is None:
        raise source.create_truncation_error("its header gives no voxel size")
    return corner_mm, [size_mm or 1.0 for size_mm in sizes_mm]
