"""The paper's convolutional network (its Figure 1), evaluated in NumPy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats

FIRST_FILTERS = 16
MAX_FILTERS = 32  # The paper doubles on to 1,024: 14 million weights for 300 examples.
KERNEL_SIZE = 3
DENSE_UNITS = 100
_MIN_FEATURES = 3
_PROBE_COUNT = 4

type Layer = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Network:
    """An encoder for each profile, then dense layers that give all the parameters at once.

    Attributes
    ----------
    weights
        Each layer's matrix and then its bias, in the order of `compute_layer_shapes`.
    input_scale
        What each profile's difference from its mean is divided by.
    probe_outputs
        What PyTorch gave for `generate_probe_inputs`, so that the export can be checked without it.
    """

    weights: Floats
    input_scale: Floats
    output_mean: Floats
    output_scale: Floats
    probe_outputs: Floats

    def predict_parameters(self, differences: Sequence[Floats]) -> Floats:
        """Return the parameters (cases, p), from each profile's (cases, samples) minus its mean."""
        layers = self._iterate_layers([curve.shape[-1] for curve in differences])
        features = [
            _encode_curve(curve / scale, layers)
            for curve, scale in zip(differences, self.input_scale, strict=True)
        ]
        signal = np.concatenate(features, axis=1)
        *hidden, (matrix, bias) = layers
        for layer in hidden:
            signal = _apply_dense_relu(signal, layer)
        return np.asarray((signal @ matrix + bias) * self.output_scale + self.output_mean)

    def _iterate_layers(self, lengths: Sequence[int]) -> Iterator[Layer]:
        remaining_weights = self.weights
        for inputs, outputs in compute_layer_shapes(lengths, self.output_mean.size):
            size = inputs * outputs
            yield (
                remaining_weights[:size].reshape(inputs, outputs),
                remaining_weights[size : size + outputs],
            )
            remaining_weights = remaining_weights[size + outputs :]


def count_block_filters(samples: int) -> list[int]:
    """Return the filters of each block of an encoder. Each block halves the length, down to 3 to 5.

    >>> count_block_filters(60)
    [16, 32, 32, 32]
    """
    blocks = int(math.log2(samples / _MIN_FEATURES))
    return [min(FIRST_FILTERS * 2**block, MAX_FILTERS) for block in range(blocks)]


def compute_layer_shapes(lengths: Sequence[int], parameters: int) -> list[tuple[int, int]]:
    """(inputs, outputs) of every layer. A convolution's inputs run by tap, then by channel."""
    shapes, features = [], 0
    for samples in lengths:
        channels = 1
        for filters in count_block_filters(samples):
            shapes += [(KERNEL_SIZE * channels, filters), (KERNEL_SIZE * filters, filters)]
            channels = filters
        shapes.append((channels, 1))
        features += samples >> len(count_block_filters(samples))
    return [*shapes, (features, DENSE_UNITS), (DENSE_UNITS, DENSE_UNITS), (DENSE_UNITS, parameters)]


def generate_probe_inputs(lengths: Sequence[int], input_scale: Floats) -> list[Floats]:
    """Return waves of the size of real inputs, the same on every machine."""
    cycles = np.arange(1, _PROBE_COUNT + 1)[:, None] ** 2
    return [
        scale * np.sin(cycles * np.linspace(0, 2 * np.pi, samples) + index)
        for index, (samples, scale) in enumerate(zip(lengths, input_scale, strict=True))
    ]


def _encode_curve(curve: Floats, layers: Iterator[Layer]) -> Floats:
    signal = curve[:, :, None]
    for _ in count_block_filters(curve.shape[1]):
        signal = _apply_convolution(_apply_convolution(signal, next(layers)), next(layers))
        signal = np.maximum(signal[:, :-1:2], signal[:, 1::2])
    matrix, bias = next(layers)
    return np.asarray(signal @ matrix + bias)[:, :, 0]


def _apply_convolution(signal: Floats, layer: Layer) -> Floats:
    cases, samples, channels = signal.shape
    taps = np.zeros((cases, samples, KERNEL_SIZE, channels))
    taps[:, 1:, 0], taps[:, :, 1], taps[:, :-1, 2] = signal[:, :-1], signal, signal[:, 1:]
    return _apply_dense_relu(taps.reshape(cases, samples, -1), layer)


def _apply_dense_relu(signal: Floats, layer: Layer) -> Floats:
    matrix, bias = layer
    return np.asarray(np.maximum(signal @ matrix + bias, 0))
