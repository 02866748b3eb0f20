"""RUNS.csv and its files, as every command that trains on simulations takes them."""

import argparse
from pathlib import Path

from dosedesk.beam.campaign.manifest import MANIFEST_NAME
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.library.run_files import RunFiles, read_run_files, read_run_table
from dosedesk.commands._console import add_field_flags, collect_arguments, print_warnings
from dosedesk.commands._output import validate_output_path
from dosedesk.commands.beam._inputs import add_set_flag, parse_settings
from dosedesk.serialisation import deserialise_record

# A listed file may be a header, with its voxels in a file of the same name.
_COMPANION_SUFFIXES = (".raw", ".zraw", ".bin", ".binheader", ".mhd")
_METADATA_FLAGS = {
    "code": "the Monte Carlo code and its version",
    "machine": "the linac that was simulated",
    "energy_mv": "the nominal energy",
    "filter": "with or without a flattening filter",
    "radiation": "the simulated beam",
    "notes": "any remark, to record in the file",
}


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    """Add the run table, the output file, and the metadata of the simulations."""
    parser.add_argument(
        "runs",
        metavar="RUNS.csv",
        help="one column per parameter, and `file`, relative to the table; also field_mm, ssd_mm "
        "or depth_mm where the files do not state them",
    )
    add_set_flag(parser)
    parser.add_argument(
        "--parameter",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column that is a parameter (repeatable; default: the plan's columns)",
    )
    parser.add_argument(
        "--skip-unfinished", action="store_true", help="use only the runs whose jobs have finished"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the file to write")
    add_field_flags(parser, LibraryMetadata, **_METADATA_FLAGS)


def parse_metadata(arguments: argparse.Namespace) -> LibraryMetadata:
    """Return what the flags state about the simulations."""
    return deserialise_record(LibraryMetadata, collect_arguments(arguments, *_METADATA_FLAGS))


def read_runs(arguments: argparse.Namespace) -> RunFiles:
    """Read the runs, and print the warnings. Refuses an `--out` that is one of the inputs."""
    directory = Path(arguments.runs).parent
    listed = read_run_table(arguments.runs, arguments.parameter)
    paths = [directory / entry.file for run in listed.runs for entry in run.files]
    companions = (path.parent / (path.stem + s) for path in paths for s in _COMPANION_SUFFIXES)
    inputs = [arguments.runs, directory / MANIFEST_NAME, *paths, *companions]
    validate_output_path(arguments.out, inputs)
    settings = parse_settings(arguments.set, list(map(str, paths)))
    files = read_run_files(arguments.runs, settings, arguments.parameter, arguments.skip_unfinished)
    print_warnings(files.warnings)
    return files
