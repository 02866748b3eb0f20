"""Propose the runs to simulate for a library, as CSV."""

import argparse
from typing import Any

from dosedesk.beam.forward_model.parameters import Parameter, infer_parameter
from dosedesk.checks import InputError
from dosedesk.commands._console import collect_arguments, run_operation
from dosedesk.files import File
from dosedesk.tables.number_parsing import parse_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runs", metavar="N", help="the number of runs (default: six more than the parameters)"
    )
    parser.add_argument(
        "--parameter",
        action="append",
        metavar="NAME=LOW:HIGH",
        help="a parameter and its range, such as energy_mev=9:11; up to six (default: PRIMO's "
        "four, for 6 MV)",
    )
    parser.add_argument("--candidates", metavar="TABLE.csv", help="choose among this table's rows")


def run_command(arguments: argparse.Namespace) -> int:
    request: dict[str, Any] = collect_arguments(arguments, "runs")
    if arguments.parameter:
        request["parameters"] = list(map(_parse_parameter_flag, arguments.parameter))
    if arguments.candidates:
        request["candidates"] = File.read(arguments.candidates)
    print(run_operation("beam.library.plan", request)["csv"], end="")
    return 0


def _parse_parameter_flag(flag: str) -> Parameter:
    name, _, bounds = flag.partition("=")
    low, colon, high = bounds.partition(":")
    if not colon:
        raise InputError(f"--parameter {flag} must look like energy_mev=9:11.")
    try:
        return infer_parameter(name.strip(), parse_number(low, name), parse_number(high, name))
    except InputError as error:
        raise InputError(f"--parameter {flag}: {error.message}") from None
