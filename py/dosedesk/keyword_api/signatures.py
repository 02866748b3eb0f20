"""The signature of each keyword function, from its operation's request."""

from dataclasses import MISSING, fields, is_dataclass
from inspect import Parameter, Signature
from typing import Any

from dosedesk import api
from dosedesk.checks import get_field_types
from dosedesk.keyword_api.arguments import is_path_accepted, is_scan_sequence
from dosedesk.keyword_api.path_fields import PATH_FIELDS, find_path_field


def build_signature(operation_name: str) -> Signature:
    """Required files and scans may be positional. All else is by keyword, required ones first."""
    request_type: Any
    request_type, result_type = api.get_signature(operation_name)
    field_types, parameters = get_field_types(request_type), []
    path_field = PATH_FIELDS.get(operation_name)
    for field in fields(request_type):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if path_field and field.name in path_field.optional_names:
            default = ()
        if default is not MISSING:
            parameters.append(Parameter(field.name, Parameter.KEYWORD_ONLY, default=default))
        elif is_path_accepted(field_types[field.name]) or find_path_field(
            operation_name, field.name
        ):
            parameters.append(Parameter(field.name, Parameter.POSITIONAL_OR_KEYWORD))
        else:
            parameters.append(Parameter(field.name, Parameter.KEYWORD_ONLY))
    parameters.sort(key=lambda each: (each.kind, each.default is not Parameter.empty))
    if _has_scans(request_type):
        parameters.append(Parameter("settings", Parameter.KEYWORD_ONLY, default=()))
    parameters.append(Parameter("on_progress", Parameter.KEYWORD_ONLY, default=None))
    return Signature(parameters, return_annotation=result_type)


def _has_scans(record_type: Any) -> bool:
    return any(
        is_scan_sequence(each) or (is_dataclass(each.kind) and _has_scans(each.kind))
        for each in get_field_types(record_type).values()
    )
