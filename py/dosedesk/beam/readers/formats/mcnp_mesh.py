"""MCNP's meshtal file, in column format: bin boundaries in cm, then one line per voxel.

Lines have z fastest and energy slowest, and results are per source particle.
"""

import re
from collections.abc import Iterator

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.dose_grid.grid import DoseGrid, count_voxels
from dosedesk.beam.readers.header_parsing import NUMBER, find_numbers
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress

_TALLY = re.compile(r"mesh tally number +(\d{1,9})", re.IGNORECASE)
_HISTORIES = re.compile(rf"number of histories[^=\n]*= *({NUMBER})")
_TITLES = re.compile(r"(?m)^[ \t]*((?:(?:energy|time)\s+)*)x\s+y\s+z\s+result\s+rel +error.*\n")
_MAX_HEADER_CHARACTERS = 4_000_000
# Boundaries are printed to 0.01 cm, and centres to 0.001 cm.
_EDGE_ROUNDING_CM = 0.0061


def read_source(source: Source) -> Iterator[Progress | DoseGrid]:
    start, end, warnings = _select_tally(source)
    head = source.get_lower_text(start, min(end, start + _MAX_HEADER_CHARACTERS))
    titles = _TITLES.search(head)
    head = head[: titles.start() if titles else 30_000]
    if re.search(r"theta direction|r direction", head):
        raise source.create_error("This mesh tally is cylindrical or spherical; use GEOM=XYZ.")
    if not titles and "tally results" in head:
        raise source.create_error("This mesh tally is in matrix format; write it with OUT=COL.")
    if not titles:
        raise source.create_truncation_error("it has no columns X, Y, Z, Result and Rel Error")
    edges_cm = [_parse_boundaries(head, f"{axis} direction") for axis in "xyz"]
    shape = [edges.size - 1 for edges in edges_cm]
    if min(shape) < 1:
        raise source.create_truncation_error("it lacks the bin boundaries in X, Y or Z")
    voxel_count = count_voxels(source.name, shape)
    if _parse_boundaries(head, "time bin boundaries").size > 2:
        raise source.create_error("This mesh tally has time bins; write it with one.")
    data_start = start + titles.end()
    if _parse_boundaries(head, "energy bin boundaries").size > 2:
        if (total_offset := next(source.find_markers("total", data_start, end), -1)) < 0:
            raise source.create_truncation_error("its energy bins have no Total")
        data_start = source.text.rfind("\n", 0, total_offset) + 1
    first_column = len(titles[1].split())
    columns = range(first_column + 2, first_column + 5)
    rows = yield from source.parse_rows_in_chunks(data_start, columns, end=end)
    source.check_voxel_count(len(rows), voxel_count)
    z_cm, result, relative_error = (column.reshape(shape) for column in rows.T)
    centres_cm = (edges_cm[2][1:] + edges_cm[2][:-1]) / 2
    if abs(z_cm - centres_cm).max() > _EDGE_ROUNDING_CM:
        raise source.create_truncation_error("its voxels do not lie between its bin boundaries")
    histories = _HISTORIES.search(source.get_lower_text(0, 2000))
    yield DoseGrid(
        result,
        [10 * _restore_uniform_edges(edges) for edges in edges_cm],
        relative_sd=relative_error,
        origin="surface",
        histories=(find_numbers(histories[1])[0] or None) if histories else None,
        per_history_factor=1.0,
        notes=("The file does not name the tally's quantity; it is taken as dose.",),
        warnings=warnings,
    )


def _select_tally(source: Source) -> tuple[int, int, tuple[str, ...]]:
    """Return the offsets of the requested or the first tally, and a warning if there are others."""
    if not (offsets := list(source.find_markers(_TALLY.pattern))):
        raise source.create_error("This MCNP file holds no mesh tally. Load the meshtal file.")
    numbers = [int(tally[1]) for offset in offsets if (tally := _TALLY.match(source.text, offset))]
    listing = f"{', '.join(map(str, numbers)):.200}"
    requested = source.settings.tally
    if requested is not None and requested not in numbers:
        raise source.create_error(f"It has no tally {requested}; its tallies are {listing}.")
    index = 0 if requested is None else numbers.index(requested)
    end = offsets[index + 1] if index + 1 < len(offsets) else len(source.text)
    warning = f"Of its tallies {listing}, the first is read. Set tally to choose another."
    return offsets[index], end, (warning,) if requested is None and numbers[1:] else ()


def _parse_boundaries(head: str, label: str) -> Floats:
    match = re.search(rf"{label}:((?:[-+\d\s.,]|e[-+]\d)*)", head)
    return np.array(find_numbers(match[1]) if match else [])


def _restore_uniform_edges(edges_cm: Floats) -> Floats:
    """Return uniform edges, if the printed ones differ from those by no more than rounding."""
    uniform_cm: Floats = np.linspace(edges_cm[0], edges_cm[-1], edges_cm.size)
    return uniform_cm if abs(uniform_cm - edges_cm).max() <= 2 * _EDGE_ROUNDING_CM else edges_cm
