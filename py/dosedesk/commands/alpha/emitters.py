"""List the nuclides that --nuclide accepts."""

import argparse
import textwrap

from dosedesk.commands import _console

_TITLES = {
    "nuclides": "Alpha emitters, and their parents",
    "electron_nuclides": "Beta and Auger emitters, for the `cell` commands",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _console.add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    result = _console.run_operation("alpha.emitters", {})
    if arguments.json:
        _console.print_json(result)
        return 0
    for key, title in _TITLES.items():
        lines = textwrap.wrap(", ".join(result[key]), 78, break_on_hyphens=False)
        print(f"{title}:", *lines, sep="\n  ")
    return 0
