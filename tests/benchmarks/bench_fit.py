"""The likelihood fit, libraries and gamma."""

import numpy as np

from dosedesk import api
from dosedesk.beam.analysis.gamma import GammaCriteria, compute_gamma
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.fit import fit
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.parameters import denormalise_parameters
from dosedesk.beam.forward_model.synthetic_scans import select_typical_curves
from dosedesk.beam.selection import FitRequest
from dosedesk.files import File
from dosedesk.numerics.quasi_random import generate_halton_points
from dosedesk.serialisation import serialise_record
from tests.benchmarks.peers import start_peer
from tests.benchmarks.workload import Ratio, Workload, measure_time_ratio
from tests.support import pencil_beam

# Iterations stop within a hundredth of a standard error, which rounding can move.
FIT_TOLERANCE = 1e-3
NEEDS_OUTSIDE_DATA = True


def list_workloads(shared):
    example = api.call("beam.scans", {"files": api.call("beam.example", {})["files"]})["scans"]
    rows = "".join(f"{5 + run // 3},{run % 3},run{run}.3ddose,100\n" for run in range(30))
    table = {"name": "runs.csv", "content": f"energy_mev,spot_mm,file,field_mm\n{rows}".encode()}
    entries = [
        Workload("Example scans", "beam.example", {}),
        Workload("Review the example", "beam.review", {"scans": example}),
        build_fit_workload("Likelihood fit, the example", "beam.fit", {"scans": example}),
        build_fit_workload("Four methods, the example", "beam.methods", {"scans": example}),
        Workload("Open the built-in library", "beam.library.open", {}),
        Workload("Read a table of 30 runs", "beam.library.table", {"file": table}),
        Workload("Plan 30 runs", "beam.library.plan", {}),
        Workload("Plan 300 runs", "beam.library.plan", {"runs": 300}, large=True),
        build_fit_workload(
            "Propose the next runs", "beam.library.refine", {"fit": {"scans": example}}
        ),
        build_fit_workload("Build a library of 30 runs", "beam.library.build", build_request(30)),
        build_fit_workload(
            "Build a library of 300 runs", "beam.library.build", build_request(300), True
        ),
    ]
    for path in (shared / "beam" / "DeepBeam" / "Measured" / "Method3").glob("*.mcc"):
        scans = api.call("beam.scans", {"files": [File.read(path)]})["scans"]
        entries += [
            build_fit_workload("Likelihood fit, 11 real scans", "beam.fit", {"scans": scans}),
            build_fit_workload(
                "Likelihood fit, 110 real scans",
                "beam.fit",
                {"scans": repeat_with_noise(scans, 10)},
                True,
            ),
        ]
    return entries


def build_fit_workload(name, operation, request, large=False):
    return Workload(name, operation, request, large, FIT_TOLERANCE)


def repeat_with_noise(scans, count):
    """Return repeats that differ, since a fit counts exact copies once."""
    random = np.random.default_rng(0)
    return [
        scan | {"dose": scan["dose"] * random.normal(1, 0.001, len(scan["dose"]))}
        for scan in scans * count
    ]


def build_request(count):
    """Six curves a run, drawn from the built-in model with a simulation's noise."""
    library, random, runs = load_library(None), np.random.default_rng(0), []
    for run, point in enumerate(generate_halton_points(count, 4)):
        scans = []
        for curve in select_typical_curves(library):
            dose = library.predict_dose(curve, point) + random.normal(0, curve.white_sd)
            scans.append(
                serialise_record(curve.geometry) | {"position_mm": curve.position_mm, "dose": dose}
            )
        values = denormalise_parameters(library.parameters, point).tolist()
        runs.append({"label": str(run), "values": values, "scans": scans})
    return {"parameters": serialise_record(library.parameters), "runs": runs}


def list_ratios(shared):
    return [
        Ratio("Fit of 50 scans: with transfers over without", measure_transfer_cost, at_most=1.5),
    ] + [
        Ratio(
            f"Gamma of {points:,} points: pymedphys's time over ours",
            lambda points=points: measure_gamma_speedup(points),
            at_least=2,
        )
        for points in (400, 4000)
    ]


def measure_transfer_cost():
    """The sets have similar mean field sizes. Each scan of the first needs its own transfer."""
    library, beam = pencil_beam.build_library(), (6.2, 1.2)

    def prepare_fit(sides_mm, ssd_mm):
        scans = pencil_beam.measure_set(beam, [(side, side) for side in sides_mm], ssd_mm)
        request = FitRequest(scans[:50], library=library)
        return lambda: fit(request)

    return measure_time_ratio(
        prepare_fit((32.0, 40.0, 60.0, 80.0, 120.0, 200.0, 250.0, 280.0, 150.0), 900.0),
        prepare_fit((30.0, 30.0, 30.0, 100.0, 100.0, 300.0, 300.0, 100.0, 300.0), 1000.0),
    )


def measure_gamma_speedup(points):
    position_mm = np.linspace(-200, 200, points)
    noise = np.random.default_rng(0).normal(0, 0.3, points)
    measured = 2 + 100 / (1 + np.exp((abs(position_mm) - 150) / 2)) + noise
    calculated = 2 + 101 / (1 + np.exp((abs(position_mm - 0.7) - 151) / 2))
    reference, evaluated = Polyline(position_mm, measured), Polyline(position_mm, calculated)
    with start_peer("pymedphys") as run_code:
        run_code("import numba, numpy, pymedphys")
        run_code(f"x, a, b = numpy.array({np.array([position_mm, measured, calculated]).tolist()})")
        return measure_time_ratio(
            lambda: run_code("pymedphys.gamma((x,), a, (x,), b, 2, 2, 10)"),
            lambda: compute_gamma(reference, evaluated, GammaCriteria()),
        )
