"""Build a library from simulated runs."""

import argparse
from dataclasses import replace

from dosedesk.checks import InputError
from dosedesk.commands._console import (
    add_json_flag,
    print_json,
    run_operation,
)
from dosedesk.commands._output import write_output
from dosedesk.commands.beam._runs import add_run_flags, parse_metadata, read_runs
from dosedesk.commands.beam.library.show import print_description


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_flags(parser)
    parser.add_argument(
        "--define",
        action="append",
        default=[],
        metavar="NAME=TEXT",
        help="what a parameter means in your code, to record in the library",
    )
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    about, files = parse_metadata(arguments), read_runs(arguments)
    request = files.create_build_request(about)
    parameters = {parameter.name: parameter for parameter in request.parameters}
    for name, _, text in (flag.partition("=") for flag in arguments.define):
        if name not in parameters or not text:
            raise InputError(f"--define {name} must be NAME=TEXT, for {' or '.join(parameters)}.")
        parameters[name] = replace(parameters[name], definition=text)
    result = run_operation(
        "beam.library.build", vars(request) | {"parameters": list(parameters.values())}
    )
    write_output(arguments.out, result.pop("file")["content"])
    if arguments.json:
        warnings = [*result["warnings"], *files.warnings]
        print_json(result | {"warnings": warnings, "checksums": files.checksums})
    else:
        print_description(result["description"])
        print("", *filter(None, [result["beam_quality"]]), sep="\n")
        print(f"Method of the RMS errors: {result['checks_title'].lower()}.")
        print(f"Written to {arguments.out}.")
    return 0
