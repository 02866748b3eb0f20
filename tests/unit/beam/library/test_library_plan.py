"""The runs that are planned for a new library."""

import csv
import io

import numpy as np
import pytest

from dosedesk.beam.forward_model.optimal_design import build_planning_terms
from dosedesk.beam.forward_model.parameters import (
    DEFAULT_PARAMETERS,
    infer_parameter,
    normalise_parameters,
)
from dosedesk.beam.library.plan import PlanRequest, plan
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.numerics.polynomial_basis import evaluate_terms


@pytest.mark.parametrize(("dimensions", "runs"), [(1, 6), (1, 300), (2, 12), (3, 300), (6, 40)])
def test_plan_has_distinct_runs_that_span_each_range(dimensions, runs):
    parameters = tuple(infer_parameter(f"p{axis}", -axis, 2.5) for axis in range(dimensions))
    values = np.array(plan(PlanRequest(parameters, runs)).runs)
    assert len(np.unique(values, axis=0)) == runs
    assert normalise_parameters(parameters, values).min(axis=0) == pytest.approx(0)
    assert normalise_parameters(parameters, values).max(axis=0) == pytest.approx(1)


def test_plan_has_lower_variance_than_100_random_designs():
    terms, random = build_planning_terms(4)[:13], np.random.default_rng(0)

    def compute_mean_variance(points):
        design = evaluate_terms(points, terms)
        return np.trace(np.linalg.inv(design.T @ design))

    actual = compute_mean_variance(
        normalise_parameters(DEFAULT_PARAMETERS, np.array(plan(PlanRequest(runs=30)).runs))
    )
    assert actual < min(compute_mean_variance(random.random((30, 4))) for _ in range(100))


def test_plan_keeps_all_rows_and_columns_of_selected_candidates():
    rows = [
        f"{a};{b / 4};r{a}{b}_{f}.csv;{f}" for a in range(5) for b in range(5) for f in (30, 100)
    ]
    text = "\n".join(["Energy (MeV);spot_cm;file;field_mm", *rows]).replace("0.", "0,")
    result = plan(PlanRequest(runs=10, candidates=File("all.csv", text.encode())))
    listed = list(csv.reader(io.StringIO(result.csv)))
    assert (len(set(result.runs)), len(listed)) == (10, 21)
    assert {";".join(row) for row in listed} <= set(text.splitlines())


@pytest.mark.parametrize(
    ("name", "low", "expected_field"),
    [
        ("file", 1, "parameters.0.name"),
        ("Energy (MV)", 1, "parameters.0.name"),
        ("seed", 1, "parameters.0.name"),
        ("spot_fwhm_cm", -0.1, "parameters.0.low"),
    ],
)
def test_plan_rejects_reserved_name_or_negative_size(name, low, expected_field):
    with pytest.raises(InputError) as error:
        PlanRequest((infer_parameter(name, low, 2),))
    assert error.value.field == expected_field


def test_plan_defaults_to_a_first_batch_and_allows_negative_offsets():
    assert len(plan(PlanRequest()).runs) == 10
    assert min(plan(PlanRequest((infer_parameter("spot_offset_mm", -1, 1),))).runs) == (-1,)
