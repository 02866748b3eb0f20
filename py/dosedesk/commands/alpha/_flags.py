"""One flag for each field of a request, in groups.

A group's title is the start of the declaring class's docstring, up to a colon or a full stop.
"""

import argparse
from collections.abc import Iterator
from dataclasses import fields
from functools import cache, partial
from typing import Any, Literal
lazy import re
lazy import textwrap

from dosedesk.checks import FieldType, InputError, get_field_types
lazy from dosedesk.files import File
lazy from dosedesk.keyword_api.docstrings import describe_field

CASE_EXAMPLE = "--source surface --nuclide Ac-225", "--nucleus-radius-um 4 --cell-radius-um 7"
# A command adds the flags of these fields itself, or has none.
_OMITTED_FIELDS = {
    *("file", "sheet", "columns", "reference", "assay", "ranges"),
    *("include_curves", "include_cell_table"),
}
_RENAMED_FIELDS = {"mixture": "mix", "lines": "line", "is_decay_corrected": "decay_corrected"}
_PAIR_METAVARS = {"retain": "DAUGHTER=FRACTION", "lines": "MEV=YIELD", "mixture": "SOURCE=WEIGHT"}


def add_request_flags(parser: argparse.ArgumentParser, request_type: type, *example: str) -> None:
    """Add the flags of `request_type` and of its exposure. `example` is lines of arguments."""
    owners = dict(_list_field_owners(request_type))
    add_group = cache(parser.add_argument_group)
    for name, owner in owners.items():
        group = add_group(str(owner.__doc__).partition(":")[0].partition(".")[0].lower())
        options = _get_flag_options(name, get_field_types(owner)[name])
        group.add_argument(format_flag(name), dest=name, **options)
    operand = "FILE " * ("file" in get_field_types(request_type))
    parser.usage = f"%(prog)s {operand}FLAG..."
    parser.epilog = "example:\n  %(prog)s " + " \\\n    ".join(example)
    parser.formatter_class = partial(_FieldHelpFormatter, owners)


def read_request(arguments: argparse.Namespace, request_type: type) -> dict[str, Any]:
    """Collect the flags of `add_request_flags` that the user gave, and read their files."""
    request: dict[str, Any] = {}
    for name, field_type in get_field_types(request_type).items():
        if name == "exposure":
            request[name] = read_request(arguments, field_type.kind)
        elif name not in _OMITTED_FIELDS and (value := getattr(arguments, name)) is not None:
            request[name] = _convert_flag(name, value, field_type)
    return request


def format_flag(field_name: str) -> str:
    return f"--{_RENAMED_FIELDS.get(field_name, field_name).replace('_', '-')}"


def _list_field_owners(record_type: type) -> Iterator[tuple[str, type]]:
    """Yield each field that has a flag, with the class that declares it."""
    for name, field_type in get_field_types(record_type).items():
        if name == "exposure":
            yield from _list_field_owners(field_type.kind)
        elif name not in _OMITTED_FIELDS:
            yield name, next(base for base in record_type.__mro__ if name in base.__annotations__)


def _get_flag_options(name: str, field_type: FieldType) -> dict[str, Any]:
    if name in _PAIR_METAVARS:
        return {"metavar": _PAIR_METAVARS[name], "action": "append"}
    if field_type.origin is tuple:
        is_list = field_type.arguments[-1] is Ellipsis
        return {"metavar": "TEXT", "nargs": "+"} if is_list else {"metavar": "A,B,C"}
    if field_type.origin is Literal:
        return {"metavar": "NAME"}
    if field_type.kind is bool:
        return {"action": "store_true"}
    return {"metavar": {float: "NUMBER", int: "NUMBER", str: "TEXT"}.get(field_type.kind, "FILE")}


def _convert_flag(name: str, value: Any, field_type: FieldType) -> object:
    metavar = _get_flag_options(name, field_type).get("metavar")
    if metavar == "FILE":
        return File.read(value)
    if metavar == "A,B,C":
        return value.split(";" if ";" in value else ",")
    if name not in _PAIR_METAVARS:
        return value
    for text in value:
        if text.count("=") != 1:
            raise InputError(f"{format_flag(name)} is {text!r}; it must be {metavar}.")
    pairs = [text.split("=") for text in value]
    if field_type.origin is tuple:
        return pairs
    if len(mapping := {key.strip(): item for key, item in pairs}) < len(pairs):
        raise InputError(f"{format_flag(name)} has a repeated name; give each name one value.")
    return mapping


class _FieldHelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Takes each flag's help from its field's docstring, which is parsed only for --help."""

    def __init__(self, owners: dict[str, Any], prog: str) -> None:
        super().__init__(prog, max_help_position=34)
        self._owners = owners

    def add_argument(self, action: argparse.Action) -> None:
        if action.dest in self._owners:
            action.help = self._describe_flag(action.dest).replace("%", "%%")
        super().add_argument(action)

    def _describe_flag(self, name: str) -> str:
        owner = self._owners[name]
        text, field_type = describe_field(owner, name), get_field_types(owner)[name]
        if quantity := field_type.quantity or field_type.get_item_type().quantity:
            text = text.partition(f" {quantity.label}: ")[0]  # An error states the range.
        text += " Repeatable." * (name in _PAIR_METAVARS)
        if field_type.origin is Literal:
            text += f" One of {', '.join(field_type.arguments)}."
        default = next(field.default for field in fields(owner) if field.name == name)
        if type(default) in (str, int, float):
            text += f" Default: {default if isinstance(default, str) else format(default, 'g')}."
        return re.sub("`(.*?)`", self._format_reference, text)

    def _format_reference(self, match: re.Match[str]) -> str:
        is_flag = match[1] in self._owners and "_" in match[1] and "table of" not in match.string
        return format_flag(match[1]) if is_flag else match[1]

    def _split_lines(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(text, width, break_on_hyphens=False)
