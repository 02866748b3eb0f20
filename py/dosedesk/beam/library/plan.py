"""The operation that selects the runs to simulate for a new library."""

import re
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.forward_model.optimal_design import (
    RunPlan,
    build_planning_terms,
    create_run_plan,
    generate_candidate_points,
    select_optimal_runs,
)
from dosedesk.beam.forward_model.parameters import (
    DEFAULT_PARAMETERS,
    Parameter,
    compute_min_run_count,
    denormalise_parameters,
    infer_unit,
    normalise_parameters,
    validate_parameter_names,
)
from dosedesk.beam.forward_model.run_table import group_rows, normalise_parameter_names
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File
from dosedesk.numerics.polynomial_basis import evaluate_terms
from dosedesk.operation import ProgressGenerator, operation
from dosedesk.tables.csv_writer import format_csv
from dosedesk.tables.reader import read_table

_MAX_CANDIDATES = 20_000
# The names of quantities that cannot be negative, and of differences, which can.
_MAGNITUDE = re.compile(
    r"(^|_)(energy|fwhm|sigma|sd|size|spread|divergence|radius|diameter|width|thickness|density)"
    r"(_|$)|^(focal_)?spot(_[cm]m)?$"
)
_DIFFERENCE = re.compile("offset|shift|delta|change|correction")


@dataclass(frozen=True)
class PlanRequest(ValidatedRecord):
    """The parameters to vary, and the budget of runs.

    Attributes
    ----------
    parameters
        From one to six, with their ranges. The default is PRIMO's four, for 6 MV.
    runs
        The number of runs. The default is a first batch: six more than the parameters.
    candidates
        A table of runs to select from. Its columns are then the parameters, unless `parameters`
        names others than the default.
    """

    parameters: tuple[Parameter, ...] = DEFAULT_PARAMETERS
    runs: Annotated[int, Quantity("Runs", "", 1, 300)] | None = None
    candidates: File | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        keys = normalise_parameter_names([parameter.name for parameter in self.parameters])
        validate_parameter_names(keys)
        for index, (key, parameter) in enumerate(zip(keys, self.parameters, strict=True)):
            if parameter.low < 0 and _MAGNITUDE.search(key) and not _DIFFERENCE.search(key):
                raise InputError(
                    f"The lowest {parameter.name} is {parameter.low:g}; it cannot be negative.",
                    f"parameters.{index}.low",
                )


@operation
def plan(request: PlanRequest) -> ProgressGenerator[RunPlan]:
    """Select the runs that make the forward model most precise over the parameters' ranges.

    Examples
    --------
    >>> dosedesk.plan_runs(runs=12).to_pandas().shape
    (12, 4)
    """
    if request.candidates:
        return (yield from _plan_among_candidates(request, request.candidates))
    parameters = [replace(p, unit=infer_unit(p.name) or p.unit) for p in request.parameters]
    run_count = _resolve_run_count(request.runs, len(parameters))
    points = generate_candidate_points(len(parameters), run_count)
    selected = yield from _select_points(points, run_count)
    return create_run_plan(parameters, denormalise_parameters(parameters, points[selected]))


def _plan_among_candidates(request: PlanRequest, candidates: File) -> ProgressGenerator[RunPlan]:
    is_default = request.parameters == DEFAULT_PARAMETERS
    keys = [] if is_default else normalise_parameter_names([p.name for p in request.parameters])
    table = read_table(candidates, required=keys)
    groups = group_rows(table, keys)
    run_count = _resolve_run_count(request.runs, len(groups.parameters))
    # Sorted, so that the order of the table's rows does not matter.
    allowed = np.lexsort(groups.values.T[::-1])
    if len(groups.parameters) == len(keys):
        points = normalise_parameters(request.parameters, groups.values[allowed])
        allowed = allowed[(abs(points - 0.5) < 0.5001).all(axis=1)]
    if not run_count <= allowed.size <= _MAX_CANDIDATES:
        raise InputError(
            f"{table.name} has {allowed.size} different runs within the ranges; it needs from "
            f"{run_count} to {_MAX_CANDIDATES:,}.",
            "candidates",
        )
    values = groups.values[allowed]
    points = (values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-300)
    selected = yield from _select_points(points, run_count)
    rows = [row for run in allowed[selected] for row in groups.rows[run]]
    return RunPlan(
        groups.parameters,
        tuple(map(tuple, values[selected].tolist())),
        format_csv(table.header, [[column[row] for row in rows] for column in table.columns]),
        groups.warnings,
    )


def _resolve_run_count(run_count: int | None, parameter_count: int) -> int:
    min_count = compute_min_run_count(parameter_count)
    if run_count is None:
        return min_count + 1
    if run_count < min_count:
        message = f"Runs is {run_count}; {parameter_count} parameters need at least {min_count}."
        raise InputError(message, "runs")
    return run_count


def _select_points(points: Floats, run_count: int) -> ProgressGenerator[list[int]]:
    terms = build_planning_terms(points.shape[1])
    no_runs, moments = np.empty((0, len(terms))), np.eye(len(terms))
    return select_optimal_runs(terms, evaluate_terms(points, terms), no_runs, moments, run_count)
