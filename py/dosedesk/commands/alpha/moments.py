"""The moments of specific energy for one hit, and the S value."""

import argparse

from dosedesk.alpha.moments import MomentsRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import MOMENT_LINES, print_alpha_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, MomentsRequest, *CASE_EXAMPLE)


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.moments", read_request(arguments, MomentsRequest))
    return print_alpha_result(result, arguments, MOMENT_LINES)
