"""One keyword function per operation. Its request dataclass is the only copy of its signature."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dosedesk import api
from dosedesk.checks import get_field_types
from dosedesk.keyword_api.arguments import ArgumentConverter, is_path, list_items
from dosedesk.keyword_api.docstrings import build_docstring
from dosedesk.keyword_api.path_fields import PATH_FIELDS
from dosedesk.keyword_api.signatures import build_signature
from dosedesk.operation import run_to_completion
from dosedesk.registry import OPERATIONS
from dosedesk.serialisation import deserialise_record


def build_function(operation_name: str) -> Callable[..., Any]:
    signature = build_signature(operation_name)

    def run_operation(*positional: Any, **keywords: Any) -> Any:
        return _call_operation(operation_name, signature.bind(*positional, **keywords).arguments)

    run_operation.__name__ = run_operation.__qualname__ = OPERATIONS[operation_name]
    run_operation.__module__ = "dosedesk"
    run_operation.__doc__ = build_docstring(operation_name)
    vars(run_operation)["__signature__"] = signature
    return run_operation


def _call_operation(name: str, arguments: dict[str, Any]) -> Any:
    request_type, result_type = api.get_signature(name)
    on_progress = arguments.pop("on_progress", None)
    converter = ArgumentConverter(list_items(arguments.pop("settings", ())))
    if "settings" in get_field_types(request_type):  # The operation reads scan files itself.
        if all(map(is_path, paths := list_items(arguments["files"]))):
            scan_set = converter.read_paths(paths)  # One at a time, with their companion files.
            converter.check_settings_used()
            return scan_set
        arguments["settings"], converter = converter.settings, ArgumentConverter()
    if (path_field := PATH_FIELDS.get(name)) and is_path(arguments.get(path_field.name)):
        supplied_arguments, reader_warnings = path_field.read_path(arguments)
        arguments |= supplied_arguments
        converter.warnings += reader_warnings

    fields = converter.convert_arguments(request_type, arguments)
    converter.check_settings_used()
    steps = api.load_operation(name).run_steps(deserialise_record(request_type, fields))
    result = run_to_completion(steps, on_progress)
    if converter.warnings and "warnings" in get_field_types(result_type):
        return replace(result, warnings=(*converter.warnings, *result.warnings))
    for message in converter.warnings:
        warnings.warn(message, stacklevel=3)
    return result
