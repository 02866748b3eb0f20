"""Compare the moments from the integral, the surrogate and the Monte Carlo."""

import argparse

from dosedesk.alpha.moments import MomentsRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import format_value
from dosedesk.dosimetry.solvers.dispatch import METHOD_LABELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, MomentsRequest, *CASE_EXAMPLE)


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.verify", read_request(arguments, MomentsRequest))
    if arguments.json:
        _console.print_json(result)
        return 0
    rows = [
        (
            label,
            format_value(moments["z1_gy"], moments["z1_se_gy"]),
            format_value(moments["z1sq_gy2"], moments["z1sq_se_gy2"]),
        )
        for method, label in METHOD_LABELS.items()
        if (moments := result[method.replace("-", "_")])
    ]
    _console.print_rows([("Method", "⟨z1⟩ (Gy)", "⟨z1²⟩ (Gy²)"), *rows])
    if result["agrees"] is not None:
        print(f"\nThe integral and the Monte Carlo {'agree' if result['agrees'] else 'disagree'}.")
    return 0
