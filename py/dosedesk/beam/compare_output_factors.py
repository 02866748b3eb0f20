"""The operation that compares measured output factors with simulated ones."""

import math
from dataclasses import dataclass
from typing import Annotated

from dosedesk import __version__
from dosedesk.beam.analysis.curve_comparison import MAX_PASSING_RATIO
from dosedesk.beam.analysis.output_factors import (
    FieldKey,
    Output,
    extract_simulated_outputs,
    read_output_table,
)
from dosedesk.beam.curves.curve_geometry import compute_equivalent_square_mm
from dosedesk.beam.curves.field_size import FieldSize, format_field_size
from dosedesk.beam.curves.scan import Scan
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation
from dosedesk.result import Result

_BACKSCATTER_NOTE = (
    "Monitor backscatter is not modelled: a dose per history omits the change of the monitor "
    "chamber's signal with the jaws' opening."
)


@dataclass(frozen=True)
class OutputFactorRequest(ValidatedRecord):
    """Measured outputs, and the simulations to compare them with.

    Attributes
    ----------
    table
        Columns `field_mm` (or `x_mm` and `y_mm`) and `measured`, and optionally `simulated`.
    simulated
        Depth doses per history, used if `table` has no `simulated` column.
    reference_field_mm
        The field whose output factor is 1.
    depth_mm
        The depth of the measurements, at which the simulated doses are read.
    tolerance_percent
        The largest difference that passes.
    """

    table: File
    simulated: tuple[Scan, ...] = ()
    reference_field_mm: FieldSize = (100.0, 100.0)
    depth_mm: Annotated[float, Quantity("Measurement depth", "mm", 5, 500)] = 100.0
    tolerance_percent: Annotated[float, Quantity("Output tolerance", "%", 0.1, 20)] = 2.0


@dataclass(frozen=True)
class OutputFactor:
    """One field's output over the reference field's.

    Attributes
    ----------
    field_mm, label, equivalent_square_mm
        The field.
    measured, simulated
        `None` where that side lacks the field.
    simulated_sd
        The statistical standard deviation of `simulated`, where the files give one.
    difference_percent, passed
        Simulated over measured, minus 1, and whether that is within tolerance.
    """

    field_mm: tuple[float, float]
    label: str
    equivalent_square_mm: float
    measured: float | None
    simulated: float | None
    simulated_sd: float | None
    difference_percent: float | None
    passed: bool | None


@dataclass(frozen=True)
class OutputFactorComparison(Result):
    """Measured against simulated output factors.

    Attributes
    ----------
    factors
        In ascending equivalent square.
    passed, summary
        Whether fields besides the reference were compared and all pass, and that as a sentence.
    method, version
        The source of the simulated values, the reference and the tolerance; the software version.
    table_sha256
        The checksum of the table.
    warnings
        The simulations that give no output factor.
    """

    factors: tuple[OutputFactor, ...]
    passed: bool
    summary: str
    method: str
    version: str
    table_sha256: str
    warnings: tuple[str, ...]


@operation
def compare_output_factors(request: OutputFactorRequest) -> OutputFactorComparison:
    """Compare measured and simulated output factors, as ratios to the reference field.

    Examples
    --------
    >>> dosedesk.compare_output_factors("output-factors.csv", tolerance_percent=2).passed
    True
    """
    measured, simulated = read_output_table(request.table)
    source, warnings = request.table.name, list[str]()
    if not simulated:
        simulated, warnings = extract_simulated_outputs(request.simulated, request.depth_mm)
        source = f"doses per history on the axis, within 5 mm of {request.depth_mm:g} mm depth"
    elif request.simulated:
        warnings = [f"The simulated files are not used: {request.table.name} has simulated values."]
    reference_label = format_field_size(request.reference_field_mm)
    for name, outputs in (("measured", measured), ("simulated", simulated)):
        if outputs and request.reference_field_mm not in outputs:
            message = f"The {name} outputs lack the reference field, {reference_label}."
            raise InputError(message, "reference_field_mm")
    factors = sorted(
        (
            _compare_field(field_mm, measured, simulated, request)
            for field_mm in measured | simulated
        ),
        key=lambda factor: (factor.equivalent_square_mm, factor.field_mm),
    )
    outcomes = [factor.passed for factor in factors if factor.passed is not None]
    summary = (
        f"{sum(outcomes)} of {len(outcomes)} fields agree within {request.tolerance_percent:g}%."
    )
    return OutputFactorComparison(
        factors=tuple(factors),
        passed=bool(outcomes) and all(outcomes),
        summary=summary if outcomes else "No field has both a measured and a simulated output.",
        method=f"Ratios to {reference_label}; simulated values from {source}. {_BACKSCATTER_NOTE}",
        version=__version__,
        table_sha256=request.table.compute_sha256(),
        warnings=tuple(warnings),
    )


def _compare_field(
    field_mm: FieldKey,
    measured: dict[FieldKey, Output],
    simulated: dict[FieldKey, Output],
    request: OutputFactorRequest,
) -> OutputFactor:
    reference_mm = request.reference_field_mm
    measured_ratio, simulated_ratio = (
        outputs[field_mm].value / outputs[reference_mm].value if field_mm in outputs else None
        for outputs in (measured, simulated)
    )
    simulated_sd = difference_percent = passed = None
    if simulated_ratio and field_mm != reference_mm:
        field_sd, reference_sd = (simulated[key].relative_sd for key in (field_mm, reference_mm))
        if field_sd is not None and reference_sd is not None:
            simulated_sd = simulated_ratio * math.hypot(field_sd, reference_sd)
        if measured_ratio:
            difference_percent = 100 * (simulated_ratio / measured_ratio - 1)
            passed = abs(difference_percent) <= request.tolerance_percent * MAX_PASSING_RATIO
    return OutputFactor(
        field_mm=field_mm,
        label=format_field_size(field_mm),
        equivalent_square_mm=compute_equivalent_square_mm(field_mm),
        measured=measured_ratio,
        simulated=simulated_ratio,
        simulated_sd=simulated_sd,
        difference_percent=difference_percent,
        passed=passed,
    )
