"""The runs to simulate, and how much they would narrow a fit's intervals.

The design is I-optimal: it minimises the forward model's mean prediction variance. An interval's
squared width has a part from the scans, which no run reduces, and a part from the library, which is
taken as inversely proportional to the number of runs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.beam.forward_model.library import Library
from dosedesk.beam.forward_model.parameters import Parameter
from dosedesk.beam.forward_model.training import compute_variance_inflation
from dosedesk.numerics.polynomial_basis import MAX_DEGREE, build_linear_terms
from dosedesk.numerics.quasi_random import generate_halton_points
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.result import Result
from dosedesk.tables.csv_writer import format_csv

_LEVELS = np.array([0.0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0])
_CANDIDATE_COUNT = 1200
# The prior standard deviation of a term of each degree, in units of one run's noise.
_PRIOR_SD = np.array([30.0, 30.0, 3.0, 0.7, 0.25])
_INTERACTION_SD = 0.1
_EXCHANGE_PASSES = 3

# A further run is worth its cost if it narrows some interval by this fraction.
MIN_GAIN_PER_RUN = 0.02


@dataclass(frozen=True)
class RunPlan(Result):
    """The runs to simulate.

    Attributes
    ----------
    parameters
        The columns.
    runs
        Each run's value of each parameter.
    csv
        The same as a table, which `write_campaign` takes.
    warnings
        Remarks on the inputs.
    """

    parameters: tuple[Parameter, ...]
    runs: tuple[tuple[float, ...], ...]
    csv: str
    warnings: tuple[str, ...] = ()


def create_run_plan(parameters: Sequence[Parameter], values: Floats) -> RunPlan:
    """Return the plan of `values` (runs, parameters), rounded to thousandths of each range."""
    decimals = [3 - int(np.floor(np.log10(parameter.span))) for parameter in parameters]
    columns = [column.round(count) for column, count in zip(values.T, decimals, strict=True)]
    runs = tuple(map(tuple, np.column_stack(columns).tolist()))
    return RunPlan(tuple(parameters), runs, format_csv([p.name for p in parameters], columns))


def build_planning_terms(parameter_count: int) -> Integers:
    """Return each parameter up to `MAX_DEGREE`, and each pairwise interaction."""
    linear = build_linear_terms(parameter_count)
    powers = [degree * linear[1:] for degree in range(2, MAX_DEGREE + 1)]
    interactions = [first + second for first, second in combinations(linear[1:], 2)]
    return np.vstack([linear, *powers, *interactions])


def generate_candidate_points(parameter_count: int, run_count: int) -> Floats:
    """Return points of the unit cube at round fractions, with more of them on its faces."""
    if parameter_count <= 2:
        levels = np.linspace(0, 1, 20 * (1 + run_count // 15) + 1 if parameter_count == 1 else 21)
        grid = np.meshgrid(*[levels] * parameter_count)
        return np.stack(grid, axis=-1).reshape(-1, parameter_count)
    samples = 1.5 * generate_halton_points(_CANDIDATE_COUNT, parameter_count) - 0.25
    nearest_levels = abs(samples[..., None] - _LEVELS).argmin(axis=-1)
    return np.unique(_LEVELS[nearest_levels], axis=0)


def select_optimal_runs(
    terms: Integers, candidates: Floats, completed: Floats, moments: Floats, run_count: int
) -> ProgressGenerator[list[int]]:
    """Return the indices of the best candidates, by greedy selection and then exchange.

    Parameters
    ----------
    candidates, completed
        The design matrices (runs, terms) of the runs to select from, and of those already made.
    moments
        (terms, terms): the mean outer product of the terms over the region of interest. For the
        whole cube it is the identity.
    """
    is_interaction = (terms > 0).sum(axis=1) > 1
    prior_sd = np.where(is_interaction, _INTERACTION_SD, _PRIOR_SD[terms.max(axis=1)])
    covariance: Floats = np.linalg.inv(np.diag(prior_sd**-2) + completed.T @ completed)
    cross_covariance = candidates @ covariance
    variance: Floats = (cross_covariance * candidates).sum(axis=1)
    influence: Floats = (cross_covariance @ moments * cross_covariance).sum(axis=1)

    def update_covariance(index: int, sign: float) -> None:
        """Add (`sign` 1) or remove (−1) a candidate, by the Sherman-Morrison formula."""
        column = covariance @ candidates[index]
        weight = sign / (1 + sign * float(column @ candidates[index]))
        weighted_column, projection = moments @ column, candidates @ column
        cross_term = candidates @ (covariance @ weighted_column)
        square_term = weight * projection * float(column @ weighted_column)
        variance[:] -= weight * projection**2
        influence[:] += weight * projection * (square_term - 2 * cross_term)
        covariance[:] -= weight * np.outer(column, column)

    selected: list[int] = []
    step_count = run_count * (1 + _EXCHANGE_PASSES)
    for step in range(step_count):
        yield Progress(step / step_count, "Selecting runs")
        if step >= run_count:
            update_covariance(selected.pop(0), -1.0)
        gain = influence / (1 + variance)
        gain[selected] = -np.inf
        # The tolerance makes ties resolve to the first candidate on every platform.
        selected.append(int((gain >= gain.max() - 1e-6 * abs(gain.max())).argmax()))
        update_covariance(selected[-1], 1.0)
    return sorted(selected)


@dataclass(frozen=True)
class IntervalForecast:
    """The width of one parameter's 95% interval.

    Attributes
    ----------
    name, label, unit
        The parameter.
    current_width
        In the present fit.
    expected_width
        With the proposed runs.
    limiting_width
        With any number of runs. Only better scans, or less noise per run, reduce it.
    """

    name: str
    label: str
    unit: str
    current_width: float
    expected_width: float
    limiting_width: float


def create_limiting_library(library: Library) -> Library:
    """Return `library` with the noise and calibration that unlimited runs would give it."""
    inflation = compute_variance_inflation(len(library.basis.terms), len(library.run_values))
    scale = inflation**-0.5
    curves = (
        replace(c, white_sd=scale * c.white_sd, ray_sd=scale * c.ray_sd, factors=scale * c.factors)
        for c in library.curves
    )
    accuracies = (replace(accuracy, widening=1.0) for accuracy in library.accuracies)
    return replace(library, curves=tuple(curves), accuracies=tuple(accuracies))


def compute_expected_width(current: float, limit: float, run_count: int, added_count: int) -> float:
    """Return an interval's width after `added_count` more runs."""
    library_variance = (current**2 - limit**2) * run_count / (run_count + added_count)
    return math.sqrt(limit**2 + library_variance)


def is_another_run_useful(forecasts: Sequence[IntervalForecast], run_count: int) -> bool:
    return any(
        compute_expected_width(f.current_width, f.limiting_width, run_count, 1)
        < (1 - MIN_GAIN_PER_RUN) * f.current_width
        for f in forecasts
    )
