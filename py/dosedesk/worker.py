"""The entry point of the browser's worker: it steps jobs, and replies in plain data.

Tasks and replies are `Task` and `Reply` in web/runtime/messages.ts.
"""

import traceback
from collections.abc import Mapping
from typing import Any

from dosedesk import api
from dosedesk.checks import InputError
from dosedesk.operation import ProgressGenerator
from dosedesk.preload import preload_operations

_jobs: dict[int, ProgressGenerator[object]] = {}


def perform_task(task: Mapping[str, Any]) -> dict[str, Any]:
    """Start a job, run its next step or cancel it. Any reply but progress ends the job."""
    job_id = task["job"]
    match task["kind"]:
        case "cancel":
            _jobs.pop(job_id).close()
            return {"kind": "done"}
        case "start":
            _replace_buffers(task["request"])
            _jobs[job_id] = api.start(task["name"], task["request"])
        case "preload":
            _jobs[job_id] = preload_operations()
    try:
        progress = next(_jobs[job_id])
    except Exception as exception:
        del _jobs[job_id]
        return _build_final_reply(exception)
    return {"kind": "progress", "fraction": float(progress.fraction), "stage": progress.stage}


def _replace_buffers(value: object) -> None:
    """Replace each `FileContent` of web/runtime/worker/convert.ts by bytes, in place."""
    if isinstance(value, dict):
        for key, item in value.items():
            if hasattr(item, "byteArray"):
                value[key] = item.byteArray.to_bytes()
            else:
                _replace_buffers(item)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for item in value:
            _replace_buffers(item)


def _build_final_reply(exception: Exception) -> dict[str, Any]:
    match exception:
        case StopIteration():
            return {"kind": "result", "result": exception.value}
        case InputError():
            return {"kind": "input-error", "message": exception.message, "field": exception.field}
        case ModuleNotFoundError():
            return {"kind": "missing-module", "module": exception.name}
        case MemoryError():
            message = "The browser ran out of memory. Split the job, or use the dosedesk command."
        case _:
            message = f"Internal error in DoseDesk ({type(exception).__name__}: {exception})."
    trace = "".join(traceback.format_exception(exception))
    return {"kind": "internal-error", "message": message, "trace": trace}
