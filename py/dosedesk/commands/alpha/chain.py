"""A nuclide's decay chain, and the alphas that it gives."""

import argparse

from dosedesk.commands import _console

_HEADER = ("Nuclide", "Half-life", "Decays", "Alphas", "Mean alpha energy (MeV)", "Daughters")
_TIME_UNITS_S = {"y": 31_556_926, "d": 86400, "h": 3600, "min": 60, "s": 1, "ms": 1e-3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("nuclide", help="such as Ac-225")
    _console.add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.chain", {"nuclide": arguments.nuclide})
    if arguments.json:
        _console.print_json(result)
        return 0
    rows = (
        (
            member["nuclide"],
            _format_duration(member["half_life_s"]),
            f"{member['decays']:.4g}",
            f"{member['alphas']:.4g}",
            f"{member['mean_energy_mev']:.4g}" if member["mean_energy_mev"] else "",
            ", ".join(member["daughters"]),
        )
        for member in result["members"]
    )
    _console.print_rows([_HEADER, *rows])
    print("\nDecays and alphas are per parent decay.")
    return 0


def _format_duration(duration_s: float) -> str:
    for unit, unit_s in _TIME_UNITS_S.items():
        if duration_s >= unit_s:
            return f"{duration_s / unit_s:.4g} {unit}"
    return f"{duration_s * 1e6:.4g} µs"
