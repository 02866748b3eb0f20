"""TOPAS's CSV scorer output: bins in the comments, then a voxel's indices and statistics per line.

With `Sparsify`, voxels at or below a threshold have no line. With `SingleIndex`, one flat index,
z fastest, replaces the three.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.curves.field_size import MM_PER_UNIT
from dosedesk.beam.readers.dose_grid.grid import (
    DoseGrid,
    Voxels,
    compute_centred_edges_mm,
    count_voxels,
)
from dosedesk.beam.readers.header_parsing import NUMBER, find_numbers
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress

_BINS = re.compile(rf"#\s*(\w+) in (\d{{1,9}}) bins? +of ({NUMBER}) *(\w+)")
_QUANTITY = re.compile(
    r"#\s*(\w+)\s*(?:\([^)\n]*\))?\s*:\s*((?:sum|mean|stan|vari|count|hist|second|min|max).*)"
)
_FILTER = re.compile(r"(?i)#[ \t]*filtered by:[ \t]*(.{1,200})")
_USED_STATISTICS = ("sum", "mean", "histories", "standard_deviation", "variance")
# A single line of voxels that stops below this fraction of its maximum has reached the range.
_MAX_RANGE_END_LEVEL = 0.02


@dataclass(frozen=True)
class Scorer:
    """The header that CSV and binary output share. `statistics` are in the order of the values."""

    shape: list[int]
    edges_mm: list[Floats]
    statistics: list[str]
    filters: list[str]

    @staticmethod
    def from_header(source: Source, header: str) -> Scorer:
        """Raise `InputError` unless `header` describes a dose binned in X, Y and Z."""
        filters = [text.strip() for text in _FILTER.findall(header[:20_000])]
        header = header[:20_000].lower()
        bins = _BINS.findall(header)
        if [axis for axis, *_ in bins] != ["x", "y", "z"] or "binned by" in header:
            raise source.create_error(
                "This TOPAS scorer is not binned in X, Y and Z alone, as a phantom is."
            )
        if units := {unit for *_, unit in bins} - MM_PER_UNIT.keys():
            raise source.create_error(f"Its bins are in {units.pop()}; m, cm, mm and um are read.")
        shape = [int(count) for _, count, _, _ in bins]
        count_voxels(source.name, shape)
        if not (quantity := _QUANTITY.search(header)):
            raise source.create_truncation_error("its header names no quantity")
        if not re.search(r"dose|energydeposit", quantity[1]):
            raise source.create_error(f"This TOPAS scorer holds {quantity[1]:.60}, not dose.")
        statistics = [
            "histories" if name.startswith("histories") else name
            for name in re.findall(r"\w+", quantity[2])
        ]
        if not {"sum", "mean"} & {*statistics}:
            raise source.create_error("This TOPAS scorer reports neither Sum nor Mean.")
        sizes_mm = [find_numbers(size)[0] * MM_PER_UNIT[unit] for _, _, size, unit in bins]
        # A component's origin is its centre.
        return Scorer(shape, compute_centred_edges_mm(shape, sizes_mm), statistics, filters)

    def build_grid(self, values: Mapping[str, Voxels], user_histories: float | None) -> DoseGrid:
        """Return the grid of the Sum, or else the Mean, from arrays by the statistic's name."""
        is_sum = "sum" in values
        dose = values["sum" if is_sum else "mean"]
        histories = _count_histories(values) or user_histories
        history_sd = values.get("standard_deviation")
        if history_sd is None and "variance" in values:
            history_sd = np.sqrt(abs(values["variance"]))
        dose_sd = None
        notes: tuple[str, ...] = ()
        if history_sd is not None and histories:
            dose_sd = history_sd * histories ** (0.5 if is_sum else -0.5)
        elif history_sd is not None:
            notes = ("Its standard deviations are per history; set histories to use them.",)
        sum_factor = 1 / histories if histories else None
        return DoseGrid(
            dose,
            self.edges_mm,
            dose_sd=dose_sd,
            histories=histories,
            per_history_factor=sum_factor if is_sum else 1.0,
            notes=notes,
            warnings=tuple(
                f"It may hold only part of the dose: its scorer is filtered by {text}."
                for text in self.filters
            ),
        )


def _count_histories(values: Mapping[str, Voxels]) -> float | None:
    histories = 0.0
    if "histories" in values:
        histories = float(values["histories"].max())
    elif "sum" in values and "mean" in values and (max_mean := float(values["mean"].max())) > 0:
        histories = round(float(values["sum"].max()) / max_mean, 0)
    return histories if 1 <= histories < np.inf else None


def read_source(source: Source) -> Iterator[Progress | DoseGrid]:
    start = source.find_first_row()
    scorer = Scorer.from_header(source, source.text[:start])
    first_row = source.text[start : start + 1000].partition("\n")[0]
    has_decimal_commas = any(mark in first_row for mark in ";\t")
    separators = "" if has_decimal_commas else ","
    cell_count = len(re.findall(rf"[^\s;\"{separators}]+", first_row))
    index_count = 1 if cell_count == 1 + len(scorer.statistics) else 3
    names = [name for name in _USED_STATISTICS if name in scorer.statistics]
    columns = [*range(index_count), *(index_count + scorer.statistics.index(n) for n in names)]
    rows = yield from source.parse_rows_in_chunks(start, columns, separators=separators)
    flat_indices = _flatten_indices(source, rows[:, :index_count], scorer.shape)
    voxel_count = math.prod(scorer.shape)
    warnings: tuple[str, ...] = ()
    if len(rows) < voxel_count:
        if not _is_sparse(source, flat_indices, rows[:, index_count], scorer.shape):
            evidence = f"it holds {len(rows):,} of {voxel_count:,} voxels"
            raise source.create_truncation_error(f"{evidence} (if it is sparse, set sparse=yes)")
        if not source.settings.sparse:
            warnings = (
                f"It lists {len(rows):,} of {voxel_count:,} voxels; as in TOPAS's sparse output, "
                "the others are taken to hold no dose.",
            )
    values = {}
    for name, column in zip(names, rows[:, index_count:].T, strict=True):
        values[name] = np.zeros(scorer.shape)
        values[name].ravel()[flat_indices] = column
    grid = scorer.build_grid(values, source.settings.histories)
    yield replace(grid, warnings=(*grid.warnings, *warnings))


def _flatten_indices(source: Source, indices: Floats, shape: list[int]) -> Integers:
    bounds = shape if indices.shape[1] == 3 else [math.prod(shape)]
    if len(indices) and indices.min() >= 0 and (indices.max(axis=0) < bounds).all():
        integers = indices.astype(np.intp)
        flat_indices: Integers = np.ravel_multi_index(tuple(integers.T), bounds).astype(np.int64)
        is_ascending = (np.diff(flat_indices) > 0).all()
        if is_ascending or np.diff(np.sort(flat_indices)).all():
            return flat_indices
    raise source.create_truncation_error("its rows do not name each voxel once")


def _is_sparse(source: Source, flat_indices: Integers, dose: Floats, shape: list[int]) -> bool:
    """The header omits it. A truncated file has an unbroken run of indices, or zero doses."""
    if source.settings.sparse is not None:
        return source.settings.sparse
    if not dose.all():
        return False
    is_unbroken = flat_indices.max() == len(flat_indices) - 1
    is_line = sorted(shape)[1] == 1
    return not is_unbroken or (is_line and dose[-1] < _MAX_RANGE_END_LEVEL * dose.max())
