"""⟨z1⟩ and ⟨z1²⟩ from one shallow network per source, trained on the integral.

All functions take one source, and columns of cases.
"""

import json
from functools import cache
from typing import TypedDict

import numpy as np

from dosedesk import resources
from dosedesk.arrays import Booleans, Floats
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, SHELL_START, Source
from dosedesk.numerics.dense_network import Layers, evaluate_network

MODEL_FILE = "alpha_surrogate.json"
ENERGY_MEV = (3.9, 9.0)
NUCLEUS_UM = (2.0, 10.0)
MAX_CELL_UM = 20.0
CLUSTER_RADII = (SHELL_START, 2.0)
DOMAIN = (
    "{:g} to {:g} MeV, a nucleus radius of {:g} to {:g} µm, and a cell radius up to {:g} µm "
    "(in clusters, {:g} to {:g} nucleus radii)"
).format(*ENERGY_MEV, *NUCLEUS_UM, MAX_CELL_UM, *CLUSTER_RADII)

_ROUNDING_TOLERANCE = 1e-9  # 1.25 × 4.4 is a little over 5.5.
_BLOCK_SIZE = 1000  # Rows whose signals stay in the processor's cache.


class _ModelFile(TypedDict):
    version: str
    layers: dict[str, list[list[list[float]]]]


def get_cell_limits_um(source: Source, nucleus_um: Floats) -> tuple[Floats, Floats]:
    """Return the domain's smallest and largest cell radius for each of `nucleus_um`."""
    if source in CLUSTERS:
        return CLUSTER_RADII[0] * nucleus_um, CLUSTER_RADII[1] * nucleus_um
    return nucleus_um, np.full_like(nucleus_um, MAX_CELL_UM)


def is_in_domain(
    source: Source, energy_mev: Floats, nucleus_um: Floats, cell_um: Floats
) -> Booleans:
    """Test each case against the domain. Clusters are on the simple cubic lattice."""
    return (
        _is_within(energy_mev, *ENERGY_MEV)
        & _is_within(nucleus_um, *NUCLEUS_UM)
        & _is_within(cell_um, *get_cell_limits_um(source, nucleus_um))
    )


def predict_moments(
    source: Source,
    energy_mev: Floats,
    nucleus_um: Floats,
    cell_um: Floats,
    layers: Layers | None = None,
) -> Floats:
    """Predict ⟨z1⟩ in Gy and ⟨z1²⟩ in Gy², (2, cases), for cases in the domain.

    Training passes its own `layers`.
    """
    layers = layers or _load_layers(source)
    inputs = encode_inputs(source, energy_mev, nucleus_um, cell_um)
    outputs = np.empty((len(inputs), 2))
    for first in range(0, len(inputs), _BLOCK_SIZE):
        outputs[first : first + _BLOCK_SIZE] = evaluate_network(
            layers, inputs[first : first + _BLOCK_SIZE]
        )
    moments = np.exp(outputs.T) / nucleus_um**2
    moments[1] **= 2
    return moments


def encode_inputs(
    source: Source, energy_mev: Floats, nucleus_um: Floats, cell_um: Floats
) -> Floats:
    """Return the inputs of a source's network: (cases, inputs)."""
    columns = [np.log(energy_mev), np.log(nucleus_um)]
    radii = np.maximum(cell_um / nucleus_um, 1)
    if source in ("surface", "cytoplasm", "medium"):
        # Like a logarithm, but it straightens the square root where the cell nears the nucleus.
        # The far side of the nucleus meets the Bragg peak along lines of the sum of the radii.
        columns += [np.arccosh(radii), np.log(cell_um + nucleus_um)]
    elif source not in ("nucleus", "cluster-uniform"):  # These two do not depend on the cell.
        columns.append(np.log(radii))
    return np.stack(columns, axis=1)


def encode_outputs(moments: Floats, nucleus_um: Floats) -> Floats:
    """Return the targets (cases, 2): the logarithms of the mean and RMS of z1, times r²."""
    mean_gy, rms_gy = moments[0], np.sqrt(moments[1])
    return np.column_stack([np.log(z_gy * nucleus_um**2) for z_gy in (mean_gy, rms_gy)])


def get_version() -> str:
    """Return the checksum of the weights, for reports."""
    return _load_model()["version"]


def _is_within(values: Floats, low: Floats | float, high: Floats | float) -> Booleans:
    return (values >= low * (1 - _ROUNDING_TOLERANCE)) & (
        values <= high * (1 + _ROUNDING_TOLERANCE)
    )


@cache
def _load_model() -> _ModelFile:
    model: _ModelFile = json.loads(resources.read_resource("dosedesk.models", MODEL_FILE))
    return model


@cache
def _load_layers(source: Source) -> Layers:
    return tuple(map(np.array, _load_model()["layers"][source]))
