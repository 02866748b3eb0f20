"""Analysing a set of scans, beside reading it and beside pylinac."""

from dataclasses import replace

import numpy as np

from dosedesk import resources
from dosedesk.beam.analyse_scans import AnalyseRequest, analyse_scans
from dosedesk.beam.readers.read import read_scans
from dosedesk.files import File
from dosedesk.serialisation import serialise_record
from tests.benchmarks.peers import start_peer
from tests.benchmarks.workload import Ratio, Workload, measure_time_ratio
from tests.support import scan_writers
from tests.support.analytic_beams import create_commissioning_set, create_profile
from tests.support.pylinac_peer import PROFILES, SETUP_CODE

OUTPUT_TABLE = b"field_mm,measured,simulated\n50,0.9,0.91\n100,1,1\n200,1.1,1.09\n"


def list_workloads(shared):
    # Off centre and tilted, so that no metric is a rounding error about 0.
    scans = serialise_record(
        [
            replace(
                s, position_mm=1.002 * s.position_mm + 0.3, dose=s.dose * (1 + 5e-5 * s.position_mm)
            )
            for s in create_commissioning_set()
        ]
    )
    energies = serialise_record([s for mv in range(4, 24) for s in create_commissioning_set(mv)])
    model = {
        "name": "m.npz",
        "content": resources.read_resource("dosedesk.models", "beam_setup3.npz"),
    }
    table = {"name": "factors.csv", "content": OUTPUT_TABLE}
    return [
        Workload("analyse 30 scans", "beam.analyse_scans", {"scans": scans, "baseline": scans}),
        Workload("analyse 600 scans", "beam.analyse_scans", {"scans": energies}, large=True),
        Workload("describe 30 scans", "beam.describe_scans", {"scans": scans}),
        Workload("compare output factors", "beam.compare_output_factors", {"table": table}),
        Workload("open a model", "beam.open_model", {"model": model}),
        Workload("gamma of 100,000 points", "beam.compare", build_noisy_comparison(), large=True),
    ]


def list_ratios(shared):
    return [
        Ratio("600 scans: analysis time over reading time", measure_against_reading, at_most=2),
        Ratio("Profile metrics: pylinac's time over ours", measure_against_pylinac, at_least=10),
    ]


def build_noisy_comparison():
    scan, generator = create_profile(step_mm=0.00171), np.random.default_rng(0)
    measured, simulated = (
        serialise_record(replace(scan, dose=scan.dose * generator.normal(1, 0.01, scan.dose.size)))
        for _ in range(2)
    )
    criteria = {"dose_percent": 0.01, "distance_mm": 100}
    return {"measured": [measured], "simulated": [simulated], "criteria": criteria}


def measure_against_reading():
    files = [File(f"{index}.mcc", scan_writers.write_mcc().encode()) for index in range(200)]

    def read_files():
        return tuple(scan for file in files for scan in read_scans(file))

    scans = read_files()
    return measure_time_ratio(lambda: analyse_scans(AnalyseRequest(scans)), read_files)


def measure_against_pylinac():
    """Ours includes the checks of the set, which pylinac does not make."""
    scans = tuple(PROFILES.values()) * 5
    cases = [(s.position_mm.tolist(), s.dose.tolist(), bool(s.wedge or s.filter)) for s in scans]
    with start_peer("pylinac") as run_code:
        run_code(SETUP_CODE)
        run_code(f"cases = [(np.array(x), np.array(y), flag) for x, y, flag in {cases}]")
        return measure_time_ratio(
            lambda: run_code("[analyse(*case) for case in cases]"),
            lambda: analyse_scans(AnalyseRequest(scans)),
            repeats=3,
        )
