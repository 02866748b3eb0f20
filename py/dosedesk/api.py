"""Operations by name, with plain data in and out: the entry point of the worker and the command."""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, get_args, get_origin, get_type_hints

from dosedesk.checks import InputError
from dosedesk.operation import Operation, Progress, ProgressGenerator, run_to_completion
from dosedesk.registry import OPERATIONS
from dosedesk.serialisation import deserialise_record, serialise_record

if sys.platform == "linux":
    # glibc returns each freed array to the kernel unless it has freed a larger block before. The
    # page faults then take a third of a large job's time. This block is never touched.
    bytes(30_000_000)


def call(
    name: str, request: Mapping[str, Any], on_progress: Callable[[Progress], object] | None = None
) -> dict[str, Any]:
    """Run the operation `name`. Invalid input raises `InputError`."""
    return run_to_completion(start(name, request), on_progress)


def start(name: str, request: Mapping[str, Any]) -> ProgressGenerator[dict[str, Any]]:
    """Run the operation `name` step by step. Close the generator to cancel it."""
    request_type, _ = get_signature(name)
    result = yield from load_operation(name).run_steps(deserialise_record(request_type, request))
    serialised: dict[str, Any] = serialise_record(result)
    return serialised


def names() -> list[str]:
    """Return the name of every operation."""
    return sorted(OPERATIONS)


@cache
def get_signature(name: str) -> tuple[type, type]:
    """Return the dataclasses that the operation `name` takes and returns."""
    request_type, result_type = get_type_hints(load_operation(name).function).values()
    if get_origin(result_type) is ProgressGenerator:
        result_type = get_args(result_type)[-1]
    return request_type, result_type


def load_operation(name: str) -> Operation[Any, Any]:
    if name not in OPERATIONS:
        raise InputError(f"{name!r} is not an operation; the operations are {', '.join(names())}.")
    operation: Operation[Any, Any] = getattr(
        import_module(f"dosedesk.{name}"), name.rpartition(".")[2]
    )
    return operation
