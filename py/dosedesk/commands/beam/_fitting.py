"""The flags of every command that fits scans."""

import argparse
from collections.abc import Sequence
from typing import Any

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.scans import ScanSet
from dosedesk.checks import InputError
from dosedesk.commands._console import print_warnings
from dosedesk.commands.beam._inputs import add_scan_inputs, format_set_flag, read_scan_arguments
from dosedesk.commands.beam._selection import (
    SELECTION_FLAGS,
    ScanFlag,
    add_scan_flags,
    parse_scan_flags,
)
from dosedesk.files import File

_SCAN_FLAGS = (
    *SELECTION_FLAGS,
    ScanFlag("weight", "SCAN:WEIGHT", "a scan's weight, relative to the largest", ("weight",)),
)


def add_fit_flags(parser: argparse.ArgumentParser) -> None:
    add_scan_inputs(parser)
    parser.add_argument(
        "--library", metavar="FILE", help="your own library, from `beam library build`"
    )
    parser.add_argument(
        "--detector",
        metavar="NAME",
        help="such as semiflex, cc13, markus, microdiamond or diode (default: each file's "
        "metadata); `library` if the curves already have the library's resolution",
    )
    parser.add_argument(
        "--exact-setup", action="store_true", help="the scans have no shift or width error"
    )
    parser.add_argument(
        "--core-only", action="store_true", help="omit build-up, penumbra and tails"
    )
    add_scan_flags(parser, _SCAN_FLAGS)


def read_fit_scans(arguments: argparse.Namespace) -> ScanSet:
    """Read the scans. A 3-D dose gives its profiles at the depths of the user's library."""
    library = File.read(arguments.library) if arguments.library else None
    return read_scan_arguments(
        arguments, load_library(library).profile_depths_mm if library else ()
    )


def build_fit_request(arguments: argparse.Namespace, scans: Sequence[Scan]) -> dict[str, Any]:
    """Return the part of a `FitRequest` that the shared flags describe."""
    flags = dict.fromkeys(format_set_flag(scan) for scan in scans if scan.needs)
    if all(scan.needs for scan in scans):
        raise InputError(f"Every scan lacks metadata; supply it with {' '.join(flags):.600}")
    print_warnings(f"A file lacks metadata; supply it with {flag}" for flag in flags)
    return {
        "scans": scans,
        "choices": parse_scan_flags(arguments, _SCAN_FLAGS, scans),
        "detector": arguments.detector,
        "exact_setup": arguments.exact_setup,
        "core_only": arguments.core_only,
        "library": File.read(arguments.library) if arguments.library else None,
    }
