"""Describe a library: its machine, parameters, errors and curves."""

import argparse
from collections.abc import Mapping
from typing import Any

from dosedesk.commands._console import add_json_flag, print_json, print_rows, run_operation
from dosedesk.files import File


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("library", nargs="?", metavar="FILE", help="default: the built-in library")
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    file = File.read(arguments.library) if arguments.library else None
    description = run_operation("beam.library.open", {"library": file})
    if arguments.json:
        print_json(description)
    else:
        print_description(description)
    return 0


def print_description(library: Mapping[str, Any]) -> None:
    print(f"For {library['heading']}: {library['runs']} runs, {len(library['terms'])} terms.")
    print(*filter(None, [library["about"]["notes"]]), "", sep="\n")
    rows = [("Parameter", "Range", "RMS error", "Determined", "Definition")]
    for parameter, accuracy in zip(library["parameters"], library["skills"], strict=True):
        span = "{low:g} to {high:g} {unit}".format(**parameter)
        error = f"{accuracy['rms_error']:.2g} {parameter['unit']}"
        determined = "yes" if accuracy["determinable"] else "no"
        rows.append((parameter["name"], span, error, determined, parameter["definition"]))
    print_rows(rows)
    print("\nCurves:", *library["curves"], sep="\n  ")
    print(f"\nSHA-256 {library['sha256']}")
