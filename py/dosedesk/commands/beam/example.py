"""Print synthetic scans to try the fit on, as a scan table."""

import argparse
import sys

from dosedesk.commands._console import run_operation
from dosedesk.files import File


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--library", metavar="FILE", help="draw them from your own library")


def run_command(arguments: argparse.Namespace) -> int:
    library = File.read(arguments.library) if arguments.library else None
    example = run_operation("beam.example", {"library": library})
    print(example["note"], file=sys.stderr)
    print(example["files"][0]["content"].decode(), end="")
    return 0
