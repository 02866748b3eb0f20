"""D0 and the survival curve of isolated cells or a cluster."""

import argparse

from dosedesk.alpha.survival import SurvivalRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import MOMENT_LINES, Column, Line, print_alpha_result

_LINES: tuple[Line, ...] = (
    ("D0", "d0_gy", "Gy"),
    ("D0, independent hits", "d0_independent_hits_gy", "Gy"),
    ("D0, two moments", "d0_two_moments_gy", "Gy"),
    ("D0, parent only", "parent_only_d0_gy", "Gy"),
    ("Single-hit survival T1", "t1", ""),
    ("Decays per cell", "at_exposure.decays_per_cell", ""),
    ("Decays per mL", "at_exposure.decays_per_ml", ""),
    ("Mean dose", "at_exposure.dose_gy", "Gy"),
    ("Mean hits", "at_exposure.mean_hits", ""),
    ("Unhit fraction", "at_exposure.unhit_fraction", ""),
    ("Surviving fraction", "at_exposure.survival", ""),
    ("Tumour control probability", "at_exposure.tcp", ""),
    ("Mean dose, parent only", "at_exposure.parent_only_dose_gy", "Gy"),
    ("Surviving fraction, parent only", "at_exposure.parent_only_survival", ""),
    *MOMENT_LINES,
)
_COLUMNS: tuple[Column, ...] = (
    ("Dose (Gy)", "dose_gy"),
    ("Surviving fraction", "survival"),
    ("TCP", "tcp"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, SurvivalRequest, *CASE_EXAMPLE, "--z0-gy 0.7 --decays-per-cell 20")


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.survival", read_request(arguments, SurvivalRequest))
    return print_alpha_result(result, arguments, _LINES, _COLUMNS)
