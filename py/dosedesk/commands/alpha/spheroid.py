"""Alpha dose, survival and tumour control in a spheroid."""

import argparse
from typing import get_args

from dosedesk.alpha.spheroid import SpheroidRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import CASE_EXAMPLE, add_request_flags, read_request
from dosedesk.commands.alpha._report import Column, Line, print_alpha_result
from dosedesk.dosimetry.solvers.dispatch import Method

_LINES: tuple[Line, ...] = (
    ("Cells", "cells", ""),
    ("Labelled cells", "labelled_cells", ""),
    ("Decays per cell", "decays_per_cell", ""),
    ("Mean dose", "mean_dose_gy", "Gy"),
    ("  Self-dose", "self_dose_gy", "Gy"),
    ("  Cross-dose", "cross_dose_gy", "Gy"),
    ("Unhit fraction", "unhit_fraction", ""),
    ("Surviving fraction", "survival", "", "survival_se"),
    ("Tumour control probability", "tcp", "", "tcp_se"),
    ("  SD between spheroids", "tcp_sd", ""),
    ("Mean dose, parent only", "parent_only_mean_dose_gy", "Gy"),
    ("Surviving fraction, parent only", "parent_only_survival", ""),
    ("Tumour control, parent only", "parent_only_tcp", ""),
)
_COLUMNS: tuple[Column, ...] = (
    ("Radius (µm)", "shells.radius_um"),
    ("Cells", "shells.cells"),
    ("Self-dose (Gy)", "shells.self_dose_gy"),
    ("Cross-dose (Gy)", "shells.cross_dose_gy"),
    ("Unhit fraction", "shells.unhit_fraction"),
    ("Surviving fraction", "shells.survival"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    example = "--z0-gy 0.7 --spheroid-radius-um 100 --decays-per-cell 5"
    _console.add_json_flag(parser)
    add_request_flags(parser, SpheroidRequest, *CASE_EXAMPLE, example)
    description = "the sums over cells always use the integral"
    parser.add_argument("--method", choices=get_args(Method.__value__), help=description)


def run_command(arguments: argparse.Namespace) -> int:
    if arguments.method not in (None, "integral"):
        _console.print_warnings(["A spheroid needs whole spectra, so the integral was used."])
    result = _console.run_operation("alpha.spheroid", read_request(arguments, SpheroidRequest))
    return print_alpha_result(result, arguments, _LINES, _COLUMNS)
