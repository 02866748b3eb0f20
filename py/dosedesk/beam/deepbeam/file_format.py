"""The trained-model file: its schema, reader and writer."""

import json
import math
from functools import cache
from typing import Any

import numpy as np

from dosedesk import resources
from dosedesk.arrays import Floats
from dosedesk.beam.deepbeam.cnn import compute_layer_shapes
from dosedesk.beam.deepbeam.model import PaperModel
from dosedesk.beam.deepbeam.pca import COMPONENT_COUNT
from dosedesk.beam.forward_model.file_format import ABOUT_SCHEMA, PARAMETER_SCHEMA
from dosedesk.beam.forward_model.parameters import MAX_RUNS, validate_parameter_names
from dosedesk.files import File
from dosedesk.npz_archive import (
    ArchiveFormat,
    Arrays,
    Header,
    build_schema,
    check_consistency,
    decode_record,
    encode_record,
)
from dosedesk.serialisation import deserialise_record

MAX_PROFILES = 40
MAX_RANGE_MM = 1000  # Sampled each millimetre, as in the paper.
MAX_GRID_NODES = 5000
_MAX_VALUES = 4_000_000
FORMAT = ArchiveFormat(
    identifier="dosedesk-paper-model",
    description="model file of `dosedesk beam train`",
    remedy="train the model again",
    field="model",
    max_bytes=64 * 2**20,
)

_MODEL_SCHEMA = build_schema(
    "name",
    "references",
    about=("about", ABOUT_SCHEMA),
    parameters=("parameters", build_schema("determined", "rms_error", **PARAMETER_SCHEMA)),
    profiles=(
        "profiles",
        build_schema("direction", "field_mm", "ssd_mm", "depth_mm", "position_mm"),
    ),
    components=("components", build_schema("mean", "basis", "explained")),
    regressor=(
        "regressor",
        build_schema("support", "coefficients", "intercept", "gamma", "penalty", "epsilon"),
    ),
    grid=("grid", build_schema("levels", "scores")),
    network=(
        "network",
        build_schema("weights", "input_scale", "output_mean", "output_scale", "probe_outputs"),
    ),
)


def format_built_in_name(setup: int) -> str:
    return f"beam_setup{setup}.npz"


@cache
def load_built_in_model(setup: int) -> PaperModel:
    """Return the model of one of the paper's three set-ups."""
    name = format_built_in_name(setup)
    return read_model(File(name, resources.read_resource("dosedesk.models", name)))


def write_model(model: PaperModel) -> bytes:
    arrays: Arrays = {}

    def store_array(array: Floats) -> dict[str, str]:
        with np.errstate(over="ignore"):
            half_precision = array.astype(np.float16)  # The CNN's weights fit exactly.
        name = f"array{len(arrays)}"
        arrays[name] = half_precision if np.array_equal(half_precision, array) else array
        return {"array": name}

    text = json.dumps(encode_record(model, _MODEL_SCHEMA), default=store_array)
    return FORMAT.write_archive({"model": json.loads(text)}, arrays)


def read_model(file: File) -> PaperModel:
    """Read a file of `dosedesk beam train`."""
    return FORMAT.read_archive(file, _build_model)


def _build_model(header: Header, arrays: Arrays) -> PaperModel:
    check_consistency(sum(array.size for array in arrays.values()) <= _MAX_VALUES)

    def resolve_array(item: dict[str, Any]) -> Any:
        return arrays.pop(item["array"]) if "array" in item else item

    stored = json.loads(json.dumps(header["model"]), object_hook=resolve_array)
    model = deserialise_record(PaperModel, decode_record(stored, _MODEL_SCHEMA))
    _validate_sizes(model)
    return model


def _validate_sizes(model: PaperModel) -> None:
    """Require consistent sizes that training can produce, which bounds a fit's memory."""
    validate_parameter_names([parameter.name for parameter in model.parameters])
    lengths = [profile.position_mm.size for profile in model.profiles]
    check_consistency(len(lengths) <= MAX_PROFILES and max(lengths) <= MAX_RANGE_MM + 1)
    for length, reference, pca in zip(lengths, model.references, model.components, strict=True):
        check_consistency(reference.shape == pca.mean.shape == (length,))
        check_consistency(pca.basis.shape == (COMPONENT_COUNT, length))
    regressor, parameter_count = model.regressor, len(model.parameters)
    run_count, score_count = len(regressor.support), COMPONENT_COUNT * len(lengths)
    check_consistency(run_count <= MAX_RUNS and regressor.support.shape == (run_count, score_count))
    check_consistency(regressor.coefficients.shape == (parameter_count, run_count))
    check_consistency(regressor.gamma.shape == regressor.intercept.shape == (parameter_count,))
    level_counts = [level.size for level in model.grid.levels]
    check_consistency(len(level_counts) == model.determined.sum() and min(level_counts) >= 2)
    check_consistency(math.prod(level_counts) <= MAX_GRID_NODES)
    check_consistency(model.grid.scores.shape == (*level_counts, score_count))
    if model.network:
        shapes = compute_layer_shapes(lengths, len(level_counts))
        weight_count = sum((inputs + 1) * outputs for inputs, outputs in shapes)
        check_consistency(model.network.weights.shape == (weight_count,))
        check_consistency(model.network.input_scale.shape == (len(lengths),))
        check_consistency(model.network.output_mean.shape == (len(level_counts),))
        check_consistency(model.network.output_scale.shape == (len(level_counts),))
