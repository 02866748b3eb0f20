"""What commands share: flags from request dataclasses, progress, and where output goes."""

import argparse
import sys
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields
from typing import Any, Literal
lazy import json

from dosedesk import api
from dosedesk.checks import get_field_types
from dosedesk.operation import Progress, ProgressGenerator, run_to_completion


def add_field_flags(
    parser: argparse.ArgumentParser, request: Any, *names: str, **descriptions: str
) -> None:
    """Add a flag for each named field of a request. The request checks the values.

    A flag's help has its `descriptions` entry or its label, its unit or choices, and its default.
    """
    defaults = {field.name: field.default for field in fields(request)}
    for name in dict.fromkeys((*names, *descriptions)):
        field_type, default = get_field_types(request)[name], defaults[name]
        quantity, is_choice = field_type.quantity, field_type.origin is Literal
        text = descriptions.get(name) or (quantity.label if quantity else name.replace("_", " "))
        if is_choice:
            text += f": {', '.join(field_type.arguments)}"
        elif quantity and quantity.unit:
            text += f", in {quantity.unit}"
        if default not in (MISSING, None, ""):
            text += f" (default: {_format_default(default)})"
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            metavar="NAME" if is_choice else "NUMBER" if quantity else "TEXT",
            help=text.replace("%", "%%"),
        )


def _format_default(value: object) -> str:
    if isinstance(value, tuple):
        return "x".join(map(_format_default, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def collect_arguments(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The named flags that the user gave, so that the request's defaults fill in the rest."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def run_operation(name: str, request: Mapping[str, Any]) -> dict[str, Any]:
    """Run an operation, with its progress and its warnings on standard error."""
    result = run_with_progress(api.start(name, request))
    print_warnings(result.get("warnings", ()))
    return result


def run_with_progress[Result](steps: ProgressGenerator[Result]) -> Result:
    """Run a long computation, with its progress on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return run_to_completion(steps)
    try:
        return run_to_completion(steps, _show_progress)
    finally:
        _print_status_line("")


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result))


def print_rows(rows: Iterable[Iterable[str]]) -> None:
    """Rows of text, in aligned columns."""
    table = [list(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())


def _show_progress(progress: Progress) -> None:
    _print_status_line(f"{progress.fraction:4.0%} {progress.stage}")


def _print_status_line(text: str) -> None:
    print(f"\r{text:<72.72}\r", end="", file=sys.stderr, flush=True)
