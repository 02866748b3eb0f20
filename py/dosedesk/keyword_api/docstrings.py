"""NumPy-style docstrings, from the operation's docstring and its request's fields and limits."""

import inspect
import re
import textwrap
from inspect import Parameter
from typing import Any, Literal

from dosedesk import api
from dosedesk.checks import FieldType, get_field_types
from dosedesk.files import File
from dosedesk.keyword_api.arguments import is_scan_sequence
from dosedesk.keyword_api.path_fields import find_path_field
from dosedesk.keyword_api.signatures import build_signature

LINE_WIDTH = 92
_SECTION_START = re.compile(r"^(?=\w[\w ]*\n-{3,}$)", re.MULTILINE)
_ENTRY = re.compile(r"^(\w[\w, ]*?)(?: : .*)?\n((?: +.*\n?)+)", re.MULTILINE)
# The type and description of the parameters that are no request's fields.
_COMMON_PARAMETERS = {
    "settings": (
        "dict or sequence of dict",
        "Metadata for scan files given by path, with the keys of the command's `--set`. Without "
        "the key `file`, they apply to every file.",
    ),
    "on_progress": (
        "callable",
        "Called with a `Progress` about every 50 ms of a long computation.",
    ),
}


def build_docstring(operation_name: str) -> str:
    _, result_type = api.get_signature(operation_name)
    summary, *sections = split_sections(api.load_operation(operation_name).function)
    entries = [
        _format_entry(f"{name} : {type_text}", description)
        for name, type_text, description in describe_parameters(operation_name)
    ]
    returns = _format_entry(result_type.__name__, get_summary(result_type))
    parameters = "\n".join(["Parameters\n----------", *entries])
    return "\n\n".join([summary, parameters, f"Returns\n-------\n{returns}", *sections])


def describe_parameters(operation_name: str) -> list[tuple[str, str, str]]:
    """Return the name, the type with its default, and the description of each parameter."""
    request_type, _ = api.get_signature(operation_name)
    field_types, rows = get_field_types(request_type), []
    for name, parameter in build_signature(operation_name).parameters.items():
        if name in _COMMON_PARAMETERS:
            type_text, description = _COMMON_PARAMETERS[name]
        else:
            type_text = describe_type(field_types[name])
            description = describe_field(request_type, name)
        if path_field := find_path_field(operation_name, name):
            type_text = f"{path_field.description} or {type_text}"
        rows.append((name, type_text + describe_default(parameter.default), description))
    return rows


def describe_default(default: object) -> str:
    if isinstance(default, str | int | float) and default != "":
        return f", default {default!r}"
    return "" if default is Parameter.empty else ", optional"


def describe_field(record_type: type, name: str) -> str:
    """Return the field's entry under `Attributes` in any base class, and its unit and range."""
    sentences = [
        " ".join(text.split())
        for base in record_type.__mro__
        for section in split_sections(base)
        if section.startswith("Attributes")
        for names, text in _ENTRY.findall(section)
        if name in names.split(", ")
    ][:1]
    field_type = get_field_types(record_type)[name]
    if quantity := field_type.quantity or field_type.get_item_type().quantity:
        if sentences and not (quantity.has_limits or quantity.unit):
            return sentences[0]
        if field_type.kind is str or not quantity.has_limits:
            sentences.append(f"{quantity.label}{f', in {quantity.unit}' if quantity.unit else ''}.")
        else:
            sentences.append(f"{quantity.label}: {quantity.describe_range()}.")
    return " ".join(sentences)


def describe_type(field_type: FieldType) -> str:
    kind, origin = field_type.kind, field_type.origin
    if kind is File:
        return "path or File"
    if is_scan_sequence(field_type):
        return "paths or scans"
    if origin is Literal:
        return "{" + ", ".join(map(repr, field_type.arguments)) + "}"
    if origin in (tuple, dict):
        container = "dict" if origin is dict else "sequence"
        return f"{container} of {describe_type(field_type.get_item_type())}"
    return "array" if origin else str(kind.__name__)


def get_summary(documented: Any) -> str:
    """Return the docstring before its first section, on one line."""
    summary = split_sections(documented)[0]
    is_generated = summary.startswith(f"{documented.__name__}(")
    return "" if is_generated else " ".join(summary.split())


def split_sections(documented: object) -> list[str]:
    text = inspect.cleandoc(documented.__doc__ or "")
    return [section.strip() for section in _SECTION_START.split(text)]


def _format_entry(title: str, description: str) -> str:
    lines = textwrap.wrap(description, LINE_WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([title, *lines])
