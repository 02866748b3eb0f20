"""The moments for every combination of some energies and radii."""

import argparse
from itertools import product

from dosedesk.alpha.grid import GridRequest
from dosedesk.commands import _console
from dosedesk.commands.alpha._flags import add_request_flags, read_request
from dosedesk.commands.alpha._report import Column, print_columns

_AXES = "cell_radii_um", "nucleus_radii_um", "energies_mev"
_COLUMNS: tuple[Column, ...] = (
    ("Cell radius (µm)", "cell_radii_um"),
    ("Nucleus radius (µm)", "nucleus_radii_um"),
    ("Energy (MeV)", "energies_mev"),
    ("⟨z1⟩ (Gy)", "z1_gy"),
    ("SE (Gy)", "z1_se_gy"),
    ("⟨z1²⟩ (Gy²)", "z1sq_gy2"),
    ("SE (Gy²)", "z1sq_se_gy2"),
    ("Method", "method"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)
    add_request_flags(parser, GridRequest, "--source surface --energies-mev 5:8:1")


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.grid", read_request(arguments, GridRequest))
    if arguments.json:
        _console.print_json(result)
        return 0
    axis_columns = zip(*product(*(result[name] for name in _AXES)), strict=True)
    result |= dict(zip(_AXES, axis_columns, strict=True))
    pairs = zip(result["note"], result["method"], strict=True)
    result["method"] = [note or method for note, method in pairs]
    print_columns(result, _COLUMNS, has_gap=False)
    return 0
