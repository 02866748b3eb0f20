"""Trains the paper's convolutional network in PyTorch, and exports it for NumPy."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import nn

from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam.cnn import (
    KERNEL_SIZE,
    Network,
    compute_layer_shapes,
    count_block_filters,
    generate_probe_inputs,
)
from dosedesk.beam.deepbeam.model import PaperModel
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.training.beam.augmentation import add_random_errors, perturb_parameters

BATCH_SIZE = 16
# The paper's constant 0.0001 takes 300 epochs; one cycle up to this rate gets further in fewer.
PEAK_LEARNING_RATE = 1e-3
VALIDATION_FRACTION = 0.2


def fit_network(
    paper: PaperModel, curves: Sequence[Floats], values: Floats, epochs: int, seed: int
) -> ProgressGenerator[Network]:
    """Return the network at its best epoch, by the loss on a validation fifth of the runs.

    `curves` holds each profile's normalised (runs, samples); `values` is (runs, p).
    """
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    input_scale = np.array([curve.std() for curve in paper.centre_curves(curves)])
    mean, scale = values.mean(axis=0), values.std(axis=0)
    targets = (values - mean) / scale
    validation_count = max(round(VALIDATION_FRACTION * len(values)), 1)
    validation, training = np.split(random.permutation(len(values)), [validation_count])
    batch_count = -(-training.size // BATCH_SIZE)

    lengths = [curve.shape[1] for curve in curves]
    model = _build_network(lengths, values.shape[1])
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, PEAK_LEARNING_RATE, epochs * batch_count
    )

    def compute_loss(batch: Sequence[Floats], expected: Floats) -> Any:
        outputs = _compute_outputs(
            model, _create_tensors(paper.centre_curves(batch), input_scale, torch.float32)
        )
        return nn.functional.mse_loss(outputs, torch.tensor(expected, dtype=torch.float32))

    best_loss, best = np.inf, model
    for epoch in range(epochs):
        augmented, expected = perturb_parameters(
            [curve[training] for curve in curves], targets[training], random
        )
        augmented = paper.normalise_doses(add_random_errors(paper.profiles, augmented, random))
        for runs in np.array_split(random.permutation(training.size), batch_count):
            optimiser.zero_grad()
            compute_loss([curve[runs] for curve in augmented], expected[runs]).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            validation_loss = float(
                compute_loss([curve[validation] for curve in curves], targets[validation])
            )
        if validation_loss < best_loss:
            best_loss, best = validation_loss, deepcopy(model)
        yield Progress((epoch + 1) / epochs, "Training the CNN")

    with torch.no_grad():
        rounded = best.half().double()  # Half precision is all that the model's file keeps.
        probes = _create_tensors(
            generate_probe_inputs(lengths, input_scale), input_scale, torch.float64
        )
        probe_outputs = _compute_outputs(rounded, probes).numpy() * scale + mean
        return Network(_export_weights(rounded), input_scale, mean, scale, probe_outputs)


def _create_tensors(differences: Sequence[Floats], input_scale: Floats, dtype: Any) -> list[Any]:
    return [
        torch.tensor(curve / scale, dtype=dtype)[:, None, None]
        for curve, scale in zip(differences, input_scale, strict=True)
    ]


def _build_network(lengths: Sequence[int], parameter_count: int) -> Any:
    """Return each profile's encoder, and last the dense layers."""
    model = nn.ModuleList(map(_build_encoder, lengths))
    first, second, last = (
        nn.Linear(*shape) for shape in compute_layer_shapes(lengths, parameter_count)[-3:]
    )
    model.append(nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last))
    for layer in _list_weighted_layers(model):
        nn.init.xavier_uniform_(layer.weight)
        nn.init.zeros_(layer.bias)
    return model


def _build_encoder(sample_count: int) -> Any:
    """Curves pass as images of one row with channels last, which trains 1.5 times faster."""
    encoder, channels = nn.Sequential(), 1
    for filters in count_block_filters(sample_count):
        for inputs in (channels, filters):
            convolution = nn.Conv2d(
                inputs, filters, (1, KERNEL_SIZE), padding=(0, KERNEL_SIZE // 2)
            )
            encoder.extend([convolution, nn.ReLU(inplace=True)])
        encoder.append(nn.MaxPool2d((1, 2)))
        channels = filters
    encoder.extend([nn.Conv2d(channels, 1, 1), nn.Flatten()])
    return encoder.to(memory_format=torch.channels_last)


def _compute_outputs(model: Any, inputs: Sequence[Any]) -> Any:
    *encoders, dense = model
    features = [encoder(curve) for encoder, curve in zip(encoders, inputs, strict=True)]
    return dense(torch.cat(features, dim=1))


def _list_weighted_layers(model: Any) -> list[Any]:
    return [layer for layer in model.modules() if isinstance(layer, (nn.Conv2d, nn.Linear))]


def _export_weights(model: Any) -> Floats:
    # PyTorch orders a weight by output, channel, tap: the reverse of `compute_layer_shapes`.
    parts = [part for layer in _list_weighted_layers(model) for part in (layer.weight, layer.bias)]
    return np.concatenate([part.detach().numpy().T.ravel() for part in parts])
