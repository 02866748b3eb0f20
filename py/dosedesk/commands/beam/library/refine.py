"""After a fit, propose the next runs to simulate, as CSV."""

import argparse
import sys
from contextlib import redirect_stdout

from dosedesk.beam.library.refine import RefineRequest
from dosedesk.commands._console import (
    add_field_flags,
    add_json_flag,
    collect_arguments,
    print_json,
    print_rows,
    run_operation,
)
from dosedesk.commands.beam._fitting import add_fit_flags, build_fit_request, read_fit_scans


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_fit_flags(parser)
    add_field_flags(parser, RefineRequest, runs="the number of runs to propose")
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    fit = build_fit_request(arguments, read_fit_scans(arguments).scans)
    result = run_operation(
        "beam.library.refine", {"fit": fit} | collect_arguments(arguments, "runs")
    )
    if arguments.json:
        print_json(result)
        return 0
    widths = ("current_width", "expected_width", "limiting_width")
    header = ("Width of the 95% interval", "Now", "With these runs", "With unlimited runs")
    rows = [
        (forecast["label"], *(f"{forecast[key]:#.2g} {forecast['unit']}" for key in widths))
        for forecast in result["forecasts"]
    ]
    with redirect_stdout(sys.stderr):
        print_rows([header, *rows] if rows else [])
        print(result["summary"], end="\n\n")
    print(result["plan"]["csv"], end="")
    return 0
