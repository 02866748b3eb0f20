"""The distribution of specific energy over cells at a given dose."""

import argparse

from dosedesk.alpha.multi_hit import MultiHitRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import DENSITY_COLUMNS, Line, print_alpha_result

_LINES: tuple[Line, ...] = (
    ("Mean dose", "dose_gy", "Gy"),
    ("SD of z", "dose_sd_gy", "Gy"),
    ("Mean hits", "mean_hits", ""),
    ("Unhit fraction", "unhit_fraction", ""),
    ("Frequency mean of z1", "frequency_mean_gy", "Gy"),
    ("Dose mean of z1", "dose_mean_gy", "Gy"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, MultiHitRequest, *CASE_EXAMPLE, "--dose-gy 1")


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.multi_hit", read_request(arguments, MultiHitRequest))
    return print_alpha_result(result, arguments, _LINES, DENSITY_COLUMNS)
