"""What the Validation page asks for."""

from tests.benchmarks.workload import Workload


def list_workloads(shared):
    return [
        Workload("model cards", "cards", {}),
        Workload("the whole self-check", "selfcheck", {}, tolerance=1e-3),
    ]


def list_ratios(shared):
    return []
