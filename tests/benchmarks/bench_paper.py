"""The papers' learned models, beside the libraries that the authors ran them with."""

import numpy as np
from scipy.interpolate import interpn
from scipy.optimize import minimize

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.file_format import load_built_in_model
from dosedesk.dosimetry.solvers import surrogate
from dosedesk.serialisation import serialise_record
from dosedesk.training.alpha.dataset import sample_cases
from tests.benchmarks.bench_fit import repeat_with_noise
from tests.benchmarks.workload import Ratio, Workload, measure_time_ratio

BEAM = np.array([5.93, 0.5, 0.17, 2.2])


def list_workloads(shared):
    model = load_built_in_model(3)
    scans = [
        serialise_record(Scan(p.position_mm, dose, p.axes[0], p.field_mm, p.ssd_mm, p.depth_mm))
        for p, dose in zip(model.profiles, model.reconstruct_curves(BEAM), strict=True)
    ]
    repeats = {"scans": repeat_with_noise(scans, 10), "method": "refined"}
    return [
        *(
            Workload(f"Beam fit by {method}", "beam.fit", {"scans": scans, "method": method})
            for method in model.methods
        ),
        Workload("Beam fit by refined, 60 scans", "beam.fit", repeats, large=True),
    ]


def list_ratios(shared):
    return [
        Ratio("Refinement: SLSQP's time over ours", measure_refinement_speedup, at_least=1),
        Ratio(
            "Surrogate: the integral's time over its own", measure_surrogate_speedup, at_least=10
        ),
    ]


def measure_refinement_speedup():
    model = load_built_in_model(3)
    grid, weights = model.grid, np.ones(3 * len(model.profiles))
    scores = grid.interpolate_scores(BEAM[model.determined]) + np.random.default_rng(0).normal(
        size=weights.size
    )
    bounds = [level[[0, -1]] for level in grid.levels]
    start = model.regressor.predict_parameters(scores[None])[0, model.determined]

    def compute_cost(point):
        return np.sum((interpn(grid.levels, grid.scores, point) - scores) ** 2)

    return measure_time_ratio(
        lambda: minimize(compute_cost, start, method="SLSQP", bounds=bounds, tol=1e-9),
        lambda: grid.find_nearest_parameters(scores, weights),
    )


def measure_surrogate_speedup():
    def integrate_cases():
        return sample_cases("cluster-cytoplasm", 5000, np.random.default_rng(0))

    cases = integrate_cases()
    return measure_time_ratio(
        integrate_cases, lambda: surrogate.predict_moments(cases.source, *cases.columns), repeats=3
    )
