"""Sums over all pairs of grid sites, as convolutions by FFT.

Every kernel is even along each axis, and is given on the orthant of non-negative offsets.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.operation import Progress, ProgressGenerator, run_to_completion

type _Complexes = np.typing.NDArray[np.complex128]

# Rounding in the transforms leaves up to this fraction of the largest sum where the true one is 0.
_ROUNDING_NOISE = 1e-13
_VALUES_PER_SLAB = 1 << 16
# Kernels share one forward transform only if their spectra fit in this many complex values.
_MAX_SPECTRUM_VALUES = 2_600_000


class SymmetricConvolution:
    """The convolution of an even grid with kernels of one shape, all given on one orthant."""

    def __init__(self, orthant: Floats) -> None:
        self._orthant = orthant
        self._transform: Floats | None = None

    def convolve_kernel(self, kernel: Floats) -> ProgressGenerator[Floats]:
        """Compute the orthant of the convolution with `kernel`."""
        shape = self._orthant.shape
        sizes = _choose_sizes([2 * width - 1 for width in shape], [kernel])
        if self._transform is None:
            self._transform = yield from _transform_even(self._orthant, sizes)
        result = yield from _transform_even(kernel, sizes)
        result *= self._transform
        # The transform of an even function is its own inverse, apart from a factor.
        for axis, (size, width) in enumerate(zip(sizes, shape, strict=True)):
            yield from _transform_lines(result, axis, size)
            result = result[(slice(None),) * axis + (slice(width),)]
        return _remove_noise(result / math.prod(sizes))


class GridConvolution:
    """The convolution of values on the occupied sites of a grid with fixed kernels."""

    def __init__(self, is_occupied: Booleans, kernels: Sequence[Floats]) -> None:
        self._is_occupied = is_occupied
        self._sizes = _choose_sizes(is_occupied.shape, kernels)
        self._transforms = [
            run_to_completion(_transform_even(kernel, self._sizes)) for kernel in kernels
        ]

    def convolve_values(self, values: Floats) -> ProgressGenerator[Floats]:
        """Convolve each row of `values` (rows, occupied sites): (kernels, rows, occupied sites)."""
        shape, sizes = self._is_occupied.shape, self._sizes
        spectrum_shape = len(values), *shape[:-1], sizes[-1] // 2 + 1
        kernel_count = len(self._transforms)
        is_shared = kernel_count * math.prod(spectrum_shape) <= _MAX_SPECTRUM_VALUES
        group_size = kernel_count if is_shared else 1
        spectra = np.empty((group_size, *spectrum_shape), complex)
        sums = np.empty((kernel_count, *values.shape))
        for first in range(0, kernel_count, group_size):
            progress = Progress(first / kernel_count, "Summing over cells")
            kernels = slice(first, first + group_size)
            for planes, sites, is_site in self._generate_slabs(len(values)):
                # NumPy transforms several lines at once only if it need not pad them.
                grid = np.zeros((*is_site.shape[:-1], sizes[-1]))
                grid[..., : shape[-1]][is_site] = values[:, sites].ravel()
                np.fft.rfft(grid, out=spectra[0, :, planes])
                yield progress
            slab_size = max(4 * _VALUES_PER_SLAB // (len(values) * math.prod(sizes[:-1])), 1)
            for start in range(0, spectrum_shape[-1], slab_size):
                frequencies = slice(start, start + slab_size)
                transforms = [
                    transform[..., frequencies] for transform in self._transforms[kernels]
                ]
                self._filter_leading_axes(spectra[..., frequencies], transforms)
                yield progress
            for spectrum, kernel_sums in zip(spectra, sums[kernels], strict=True):
                for planes, sites, is_site in self._generate_slabs(len(values)):
                    grid = np.fft.irfft(spectrum[:, planes], sizes[-1])[..., : shape[-1]]
                    kernel_sums[:, sites] = grid[is_site].reshape(len(values), -1)
                    yield progress
                _remove_noise(kernel_sums)
        return sums

    def _filter_leading_axes(self, spectra: _Complexes, transforms: Sequence[Floats]) -> None:
        """Overwrite `spectra` (kernels, rows, *grid) with `spectra[0]` filtered by each transform.

        The last axis is already transformed. The others are padded here, one slab at a time.
        """
        sizes, (row_count, *widths, slab_size) = self._sizes[:-1], spectra.shape[1:]
        padded = np.zeros((row_count, *sizes, slab_size), complex)
        padded[tuple(map(slice, spectra.shape[1:]))] = spectra[0]
        for axis in range(len(sizes), 0, -1):
            lines = padded[:, *map(slice, widths[: axis - 1])]
            np.fft.fft(lines, axis=axis, out=lines)
        mirror = np.ix_(*(np.minimum(np.arange(size), np.arange(size, 0, -1)) for size in sizes))
        for spectrum, transform in zip(spectra, transforms, strict=True):
            product = padded * transform[mirror]
            for axis in range(1, len(sizes) + 1):
                np.fft.ifft(product, axis=axis, out=product)
                product = product[tuple(map(slice, spectrum.shape[: axis + 1]))]
            spectrum[...] = product

    def _generate_slabs(self, row_count: int) -> Iterator[tuple[slice, slice, Booleans]]:
        """Yield ranges of the first axis, the occupied sites in them, and each row's mask."""
        plane_count = max(_VALUES_PER_SLAB // (row_count * self._is_occupied[0].size), 1)
        stop = 0
        for first in range(0, len(self._is_occupied), plane_count):
            planes = slice(first, first + plane_count)
            is_site = self._is_occupied[planes]
            start, stop = stop, stop + int(np.count_nonzero(is_site))
            # A mask of the full shape is several times faster than one after a slice.
            yield planes, slice(start, stop), np.broadcast_to(is_site, (row_count, *is_site.shape))


def _transform_even(orthant: Floats, sizes: Sequence[int]) -> ProgressGenerator[Floats]:
    """Transform an even function. Its transform is real and even, so one orthant is returned."""
    result = np.zeros([size // 2 + 1 for size in sizes])
    result[tuple(map(slice, orthant.shape))] = orthant
    for axis in reversed(range(len(sizes))):
        non_zero_lines = result[tuple(map(slice, orthant.shape[:axis]))]
        yield from _transform_lines(non_zero_lines, axis, sizes[axis])
    return result


def _transform_lines(values: Floats, axis: int, size: int) -> ProgressGenerator[None]:
    """Transform the even lines of period `size` along `axis`: in place and in slabs, for memory."""
    lines = np.moveaxis(values, axis, -1)
    slab_size = max(_VALUES_PER_SLAB // lines[0].size, 1)
    for first in range(0, len(lines), slab_size):
        slab = lines[first : first + slab_size]
        slab[...] = np.fft.irfft(slab, size, norm="forward")[..., : size // 2 + 1]
        if first + slab_size < len(lines):
            yield Progress(0.0, "Summing over cells")


def _remove_noise(sums: Floats) -> Floats:
    sums[sums < _ROUNDING_NOISE * sums.max()] = 0
    return sums


def _choose_sizes(widths: Sequence[int], kernels: Sequence[Floats]) -> list[int]:
    """Choose the smallest periods that avoid wrap-around and have no prime factor above 5."""
    kernel_widths = map(max, zip(*(kernel.shape for kernel in kernels), strict=True))
    return [
        next(
            size
            for size in itertools.count(width + kernel_width - 1)
            if math.gcd(size, 30**20) == size
        )
        for width, kernel_width in zip(widths, kernel_widths, strict=True)
    ]
