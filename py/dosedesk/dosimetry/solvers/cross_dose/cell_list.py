"""Sums over the near pairs of arbitrary points, without storing the pairs.

Points are sorted into strips along the first axis. Within one strip, the neighbours of a point are
a contiguous window, so blocks of windows are gathered and reduced as dense arrays.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dosedesk.arrays import Floats, Integers
from dosedesk.operation import Progress, ProgressGenerator

type Floats32 = np.ndarray[tuple[Any, ...], np.dtype[np.float32]]

# Narrower strips fit a sphere more closely, but have shorter windows.
_STRIPS_PER_RADIUS = 2
# A block's arrays stay in the processor's cache.
_PAIRS_PER_BLOCK = 1 << 15
_POINTS_PER_CHUNK = 1 << 13
_PAIRS_PER_STEP = 1 << 21


class CellList:
    """An index of points (points, 2 or 3) for finding their pairs within `radius_um`."""

    def __init__(self, points_um: Floats, radius_um: float) -> None:
        self.radius_um = radius_um
        self._strip_width_um = radius_um / _STRIPS_PER_RADIUS
        axes = np.argsort(-np.ptp(points_um, axis=0), kind="stable")
        coordinates_um = (points_um - points_um.min(axis=0)).T[axes]
        strips = (coordinates_um[1:] / self._strip_width_um).astype(np.int64)
        # The margin keeps every neighbouring strip and window within its own range of keys.
        self._strip_length_um = float(coordinates_um[0].max()) + 2 * radius_um + 1
        strip_counts = strips.max(axis=1) + 2 * _STRIPS_PER_RADIUS + 1
        self._strides_um = self._strip_length_um * np.append(1, strip_counts[:-1])
        keys_um = self._strides_um @ strips + coordinates_um[0]
        self._order = np.argsort(keys_um)
        self._keys_um = keys_um[self._order]
        self._coordinates_um = coordinates_um.take(self._order, axis=1)

    def count_candidates(self) -> float:
        """Estimate the number of pairs that `sum_pairs` examines, from a sample of the points."""
        stride = math.ceil(len(self._order) / _POINTS_PER_CHUNK)
        windows = self._find_windows(slice(None, None, stride))
        return stride * sum(float(counts.sum()) for _, counts in windows)

    def sum_pairs(self, table: Floats, weights: Floats) -> ProgressGenerator[Floats]:
        """Sum weight × kernel over each point's neighbours and itself.

        Parameters
        ----------
        table
            Shape (kernels, bins): kernels in equal bins of distance from 0 to `radius_um`.
        weights
            Shape (rows, points).

        Returns
        -------
        Shape (kernels, rows, points). The arithmetic is in single precision.
        """
        point_count, bin_count = len(self._order), table.shape[1]
        table_scales = np.maximum(abs(table).max(axis=1), 1e-300)
        lookup = np.zeros((bin_count + 1, len(table)), np.float32)
        lookup[:-1] = table.T / table_scales
        # Windows in a block have one width; the excess of shorter ones gets a weight of 0.
        scaled = (self._coordinates_um * (bin_count / self.radius_um)).astype(np.float32)
        values = np.tile(np.vstack([scaled, weights.astype(np.float32)[:, self._order]]), 2)
        del scaled
        sums = np.empty((len(table), len(weights), point_count))
        pending_pairs = 0
        for first in range(0, point_count, _POINTS_PER_CHUNK):
            chunk = slice(first, min(first + _POINTS_PER_CHUNK, point_count))
            chunk_sums = np.zeros((chunk.stop - first, len(weights), len(table)), np.float32)
            for starts, counts in self._find_windows(chunk):
                windows = sliding_window_view(values, int(counts.max()), axis=1)
                coordinates, sorted_weights = windows[: -len(weights)], windows[-len(weights) :]
                for rows in _split_into_blocks(counts, len(weights)):
                    block = rows + first, starts[rows], counts[rows]
                    chunk_sums[rows] += _sum_block(coordinates, sorted_weights, lookup, *block)
                    pending_pairs += len(rows) * int(counts[rows[0]]) * len(weights)
                    if pending_pairs > _PAIRS_PER_STEP:
                        pending_pairs = 0
                        yield Progress(first / point_count, "Summing over cells")
            sums[:, :, self._order[chunk]] = chunk_sums.T * table_scales[:, None, None]
        return sums

    def _find_windows(self, points: slice) -> Iterator[tuple[Integers, Integers]]:
        """For each nearby strip, yield the start and length of each point's window in it."""
        width_um = self._strip_width_um
        across_um = self._coordinates_um[1:, points]
        within_um = across_um - width_um * (across_um / width_um).astype(np.int64)
        steps = range(-_STRIPS_PER_RADIUS, _STRIPS_PER_RADIUS + 1)
        for offset in itertools.product(steps, repeat=len(across_um)):
            near_edges_um = width_um * np.array(offset)[:, None] - within_um
            gaps_um = np.maximum(np.maximum(near_edges_um, -near_edges_um - width_um), 0)
            squared_um2 = self.radius_um**2 - (gaps_um**2).sum(axis=0)
            half_lengths_um = np.sqrt(np.maximum(squared_um2, 0))
            centres_um = self._keys_um[points] + self._strides_um @ offset
            limits_um = centres_um + np.outer([-1, 1], half_lengths_um)
            # A search within the chunk's own range of keys stays in the processor's cache.
            first, stop = np.searchsorted(self._keys_um, [limits_um.min(), limits_um.max()])
            starts, stops = np.searchsorted(self._keys_um[first:stop], limits_um)
            yield first + starts, stops - starts


def _split_into_blocks(counts: Integers, row_count: int) -> Iterator[Integers]:
    """Yield the indices of non-empty windows in blocks of similar length, longest first."""
    # A stable sort of 16-bit integers is a radix sort.
    keys = counts.astype(np.uint16) if counts.max() < 1 << 16 else counts
    order = np.argsort(keys, kind="stable")[::-1][: np.count_nonzero(counts)]
    pair_limit = _PAIRS_PER_BLOCK * 4 // max(row_count, 4)
    while order.size:
        size = max(pair_limit // int(counts[order[0]]), 1)
        yield order[:size]
        order = order[size:]


def _sum_block(
    coordinates: Floats32,
    weights: Floats32,
    lookup: Floats32,
    targets: Integers,
    starts: Integers,
    counts: Integers,
) -> Floats32:
    """Sum over one window for each of `targets`: (targets, weight rows, kernels).

    `coordinates` and `weights` are views (rows, window starts, width) of every window.
    """
    width = int(counts[0])
    squares = np.zeros((len(targets), width), np.float32)
    for windows in coordinates:
        offsets = windows[starts, :width]
        offsets -= windows[targets, :1]
        offsets *= offsets
        squares += offsets
    bins = np.sqrt(squares, out=squares).astype(np.intp)
    shortest = int(counts[-1])
    bins[:, shortest:][np.arange(shortest, width) >= counts[:, None]] = len(lookup)
    sums: Floats32 = weights.swapaxes(0, 1)[starts, :, :width] @ lookup.take(bins, 0, mode="clip")
    return sums
