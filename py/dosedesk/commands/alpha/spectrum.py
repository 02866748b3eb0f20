"""The single-hit spectrum f1(z)."""

import argparse

from dosedesk.alpha.request_fields import ExposedCase
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import DENSITY_COLUMNS, print_alpha_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, ExposedCase, *CASE_EXAMPLE)


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.spectrum", read_request(arguments, ExposedCase))
    return print_alpha_result(result, arguments, (), DENSITY_COLUMNS)
