"""The operation that synthesises scans to try the fit on."""

from dataclasses import dataclass, replace

import numpy as np

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.parameters import denormalise_parameters
from dosedesk.beam.forward_model.synthetic_scans import (
    add_measurement_errors,
    select_typical_curves,
    synthesise_scans,
)
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.checks import ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation
from dosedesk.result import Result

_POINT = (0.4375, 0.5, 0.375, 0.6, 0.55, 0.45)
_SEED = 1


@dataclass(frozen=True)
class ExampleRequest(ValidatedRecord):
    """The source of the example.

    Attributes
    ----------
    library
        Its file, or `None` for the built-in library.
    """

    library: File | None = None


@dataclass(frozen=True)
class ExampleScans(Result):
    """Synthetic scans.

    Attributes
    ----------
    files
        Scan tables, to read like any others.
    truth
        The beam that they were computed for.
    note
        A statement of that, for display.
    simulation
        The same curves without measurement errors, as a scan table to compare them with.
    """

    files: tuple[File, ...]
    truth: dict[str, float]
    note: str
    simulation: File


@operation
def example(request: ExampleRequest) -> ExampleScans:
    """Synthesise scans from the library's model, with the errors of an ordinary water tank.

    Examples
    --------
    >>> dosedesk.build_beam_example().files[0].name
    'synthetic-scans.csv'
    """
    library = load_library(request.library)
    point = np.array(_POINT[: len(library.parameters)])
    exact_scans = synthesise_scans(library, point, select_typical_curves(library))
    truth = list(
        zip(
            library.parameters,
            denormalise_parameters(library.parameters, point).tolist(),
            strict=True,
        )
    )
    beam = ", ".join(f"{p.label or p.name} {p.format_value(value)}" for p, value in truth)
    return ExampleScans(
        (_write_table("synthetic-scans.csv", add_measurement_errors(exact_scans, _SEED)),),
        {parameter.name: value for parameter, value in truth},
        f"These scans are synthetic: drawn from the model, then shifted and made noisy. {beam}.",
        _write_table("synthetic-simulation.csv", exact_scans),
    )


def _write_table(name: str, scans: list[Scan]) -> File:
    table = format_scan_table([replace(scan, dose=scan.dose.round(2)) for scan in scans])
    return File(name, table.encode())
