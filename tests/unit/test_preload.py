import gc
import sys

from dosedesk import api
from dosedesk.operation import run_to_completion
from dosedesk.preload import _build_workbook, preload_operations


def test_preload_runs_in_many_steps_and_imports_every_operation():
    steps = []
    run_to_completion(preload_operations(), steps.append)
    gc.unfreeze()
    assert len(steps) > len(api.names())
    assert [name for name in api.names() if f"dosedesk.{name}" not in sys.modules] == []


def test_preload_workbook_is_readable():
    assert len(api.call("beam.scans", {"files": [_build_workbook()]})["scans"]) == 1
