"""The library file: its schema, reader and writer."""

from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np

from dosedesk import __version__, resources
from dosedesk.beam.curves.curve_geometry import CurveGeometry
from dosedesk.beam.curves.field_size import FIELD_SIDE
from dosedesk.beam.forward_model.library import (
    CurveModel,
    Library,
    LibraryMetadata,
    ParameterAccuracy,
)
from dosedesk.beam.forward_model.parameters import (
    MAX_RUNS,
    Parameter,
    normalise_parameters,
    validate_parameter_names,
)
from dosedesk.beam.forward_model.regression import MAX_FACTORS
from dosedesk.beam.forward_model.resampling import MAX_CURVES, MAX_VOXELS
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
from dosedesk.numerics.polynomial_basis import MAX_DEGREE, MAX_TERMS, PolynomialBasis
from dosedesk.serialisation import deserialise_record, serialise_record

BUILT_IN_LIBRARY_NAME = "clinac-2300-6mv.library.npz"
FORMAT = ArchiveFormat(
    identifier="DoseDesk beam library",
    description="DoseDesk library",
    remedy="build it again from its runs",
    field="library",
    max_bytes=32 * 2**20,
)

ABOUT_SCHEMA = build_schema("code", "machine", "radiation", "energy_mv", "filter", "notes")
PARAMETER_SCHEMA = build_schema("name", "low", "high", "label", "unit", "definition")
_HEADER_SCHEMA = build_schema(
    "written_by",
    "warnings",
    about=("about", ABOUT_SCHEMA),
    parameters=("parameters", PARAMETER_SCHEMA),
    skills=("accuracies", build_schema("rms_error", "determinable", "widening")),
    placements=("geometries", build_schema("axis", "field_mm", "ssd_mm", "depth_mm")),
    voxels="voxel_counts",
)
# Each of these arrays holds all curves, concatenated along its last axis.
_CURVE_SCHEMA = build_schema("position_mm", "coefficients", "white_sd", "ray_sd", "factors")
_MAX_POSITION_MM = 10_000


@dataclass(frozen=True)
class _Header:
    written_by: str
    about: LibraryMetadata
    parameters: tuple[Parameter, ...]
    accuracies: tuple[ParameterAccuracy, ...]
    geometries: tuple[CurveGeometry, ...]
    voxel_counts: tuple[int, ...]
    warnings: tuple[str, ...]


def write_library(library: Library) -> bytes:
    header = _Header(
        f"DoseDesk {__version__}",
        library.about,
        library.parameters,
        library.accuracies,
        tuple(curve.geometry for curve in library.curves),
        tuple(curve.position_mm.size for curve in library.curves),
        library.warnings,
    )
    curves = encode_record(library.curves, _CURVE_SCHEMA)
    arrays = {
        "terms": library.basis.terms,
        "knees": library.basis.knees,
        "run_values": library.run_values,
        **{key: np.hstack([c[key] for c in curves]).astype(np.float32) for key in _CURVE_SCHEMA},
    }
    return FORMAT.write_archive(serialise_record(encode_record(header, _HEADER_SCHEMA)), arrays)


def load_library(file: File | None) -> Library:
    """Return the library in `file`, or the built-in library for `None`."""
    return _read_built_in_library() if file is None else _read_library(file)


@cache
def _read_built_in_library() -> Library:
    return _read_library(
        File(
            BUILT_IN_LIBRARY_NAME, resources.read_resource("dosedesk.models", BUILT_IN_LIBRARY_NAME)
        )
    )


@lru_cache(maxsize=2)
def _read_library(file: File) -> Library:
    return FORMAT.read_archive(file, partial(_build_library, sha256=file.compute_sha256()))


def _build_library(stored_header: Header, arrays: Arrays, sha256: str) -> Library:
    stored_header = {"warnings": []} | stored_header  # DoseDesk 0.1.0 wrote none.
    header = deserialise_record(_Header, decode_record(stored_header, _HEADER_SCHEMA))
    _validate_sizes(header, arrays)
    check_consistency(all(np.isfinite(array).all() for array in arrays.values()))
    terms, run_values = arrays["terms"].astype(np.int64), arrays["run_values"].astype(float)
    basis = PolynomialBasis(terms, arrays["knees"].astype(float))
    check_consistency(terms.min() >= 0 and terms.max() <= MAX_DEGREE and basis.knees.min() >= 0)
    check_consistency(
        arrays["white_sd"].min() > 0 and abs(arrays["position_mm"]).max() <= _MAX_POSITION_MM
    )
    check_consistency(
        all(FIELD_SIDE.is_within_limits(side) for g in header.geometries for side in g.field_mm)
    )
    boundaries = np.cumsum(header.voxel_counts)[:-1]
    columns = (np.split(arrays[key].astype(float), boundaries, axis=-1) for key in _CURVE_SCHEMA)
    curves = tuple(CurveModel(*parts) for parts in zip(header.geometries, *columns, strict=True))
    check_consistency(all((np.diff(curve.position_mm) > 0).all() for curve in curves))
    design = basis(normalise_parameters(header.parameters, run_values))
    check_consistency(np.linalg.matrix_rank(design) == len(terms))
    return Library(
        header.about,
        header.parameters,
        header.accuracies,
        run_values,
        basis,
        curves,
        sha256,
        header.warnings,
    )


def _validate_sizes(header: _Header, arrays: Arrays) -> None:
    """Require sizes that `build` can produce: a fit's memory is quadratic in several of them."""
    validate_parameter_names([parameter.name for parameter in header.parameters])
    parameter_count, voxel_count = len(header.parameters), sum(header.voxel_counts)
    term_count, run_count, factor_count = (
        len(arrays[key]) for key in ("terms", "run_values", "factors")
    )
    check_consistency(
        term_count <= MAX_TERMS and run_count <= MAX_RUNS and factor_count <= MAX_FACTORS
    )
    check_consistency(
        len(header.voxel_counts) <= MAX_CURVES and len(header.accuracies) == parameter_count
    )
    check_consistency(all(2 < count <= MAX_VOXELS for count in header.voxel_counts))
    shapes = {
        "terms": (term_count, parameter_count),
        "knees": (parameter_count,),
        "run_values": (run_count, parameter_count),
        "coefficients": (term_count, voxel_count),
        "factors": (factor_count, voxel_count),
    } | dict.fromkeys(("position_mm", "white_sd", "ray_sd"), (voxel_count,))
    check_consistency({key: array.shape for key, array in arrays.items()} == shapes)
