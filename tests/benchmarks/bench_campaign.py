"""Writing a simulation campaign."""

from pathlib import Path

from dosedesk import api
from tests.benchmarks.workload import Workload

TEMPLATES = Path(__file__).parents[2] / "docs/examples/templates"


def list_workloads(shared):
    def create_request(code, pattern, run_count, jobs_per_run):
        plan = api.call("beam.library.plan", {"runs": run_count})["csv"].encode()
        paths = sorted(TEMPLATES.glob(pattern))
        return {
            "plan": {"name": "plan.csv", "content": plan},
            "code": code,
            "templates": [{"name": path.name, "content": path.read_bytes()} for path in paths],
            "jobs_per_run": jobs_per_run,
        }

    operation = "beam.library.write_campaign"
    return [
        Workload(
            "BEAMnrc campaign, 30 jobs", operation, create_request("beamnrc", "*.egsinp", 10, 1)
        ),
        Workload(
            "TOPAS campaign, 900 jobs", operation, create_request("topas", "*.txt", 30, 10), True
        ),
    ]


def list_ratios(shared):
    return []
