"""Train the paper's PCA/SVR and CNN on your own simulations, for `fit --model`."""

import argparse
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from dosedesk.beam.curves.curve_geometry import DEFAULT_SSD_MM
from dosedesk.beam.deepbeam.file_format import write_model
from dosedesk.beam.deepbeam.model import PaperModel
from dosedesk.beam.deepbeam.pca import Profile
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.metadata import complete_metadata
from dosedesk.beam.forward_model.run_table import RunSet
from dosedesk.beam.library.run_files import RunFiles
from dosedesk.beam.scan_paths import expand_paths
from dosedesk.checks import InputError, Quantity
from dosedesk.commands._console import (
    print_rows,
    print_warnings,
    run_with_progress,
)
from dosedesk.commands._output import validate_output_path, write_output
from dosedesk.commands.beam._inputs import parse_settings, read_scan_files
from dosedesk.commands.beam._runs import add_run_flags, parse_metadata, read_runs
from dosedesk.serialisation import deserialise_record
from dosedesk.training.beam import profile_selection
lazy from dosedesk.training.beam.model import TrainingSet, compute_default_epochs, fit_model

EPOCHS = Quantity("The number of epochs", "", 0, 10_000)
SEED = Quantity("The seed", "", 0, 2**32 - 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_flags(parser)
    profiles = parser.add_mutually_exclusive_group()
    profiles.add_argument(
        "--profile",
        action="append",
        default=[],
        metavar="KEY=VALUE,...",
        help="a curve to train on (repeatable), such as field_mm=100,depth_mm=14,from_mm=-80,"
        "to_mm=80. Without depth_mm, the depth dose. axis=crossplane, inplane or diagonal keeps "
        "to one direction. Default: every curve that all runs have, whole",
    )
    profiles.add_argument(
        "--like", nargs="+", metavar="SCANS", help="train on the curves and ranges of these scans"
    )
    parser.add_argument(
        "--like-set",
        action="append",
        default=[],
        metavar="FILE:KEY=VALUE,...",
        help="as --set, for the files of --like",
    )
    parser.add_argument(
        "--epochs", type=int, metavar="N", help="of the CNN; 0 omits it (default: up to 300)"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for the folds and the CNN (default: 0)"
    )


def run_command(arguments: argparse.Namespace) -> int:
    _validate_arguments(arguments)
    stated, files = parse_metadata(arguments), read_runs(arguments)
    runs = files.runs
    profiles = _select_profiles(runs, arguments)
    data = TrainingSet(
        runs.names, runs.values, tuple(profiles), profile_selection.sample_profiles(runs, profiles)
    )
    epochs = (
        compute_default_epochs(len(runs.values)) if arguments.epochs is None else arguments.epochs
    )
    name = Path(arguments.out).name
    model, _ = run_with_progress(
        fit_model(name, _resolve_metadata(files, stated), data, epochs, arguments.seed)
    )
    write_output(arguments.out, write_model(model))
    _print_report(model, len(runs.values))
    print(f"\nWritten to {arguments.out}.")
    return 0


def _validate_arguments(arguments: argparse.Namespace) -> None:
    """Validate the arguments before minutes of training."""
    EPOCHS.check_value(arguments.epochs or 0, "--epochs")
    SEED.check_value(arguments.seed, "--seed")
    validate_output_path(arguments.out, expand_paths(arguments.like or ()))
    install = 'Run pip install ".[train]" in DoseDesk\'s directory'
    if not find_spec("sklearn"):
        raise InputError(f"Training needs scikit-learn. {install}.")
    if arguments.epochs != 0 and not find_spec("torch"):
        raise InputError(f"The CNN needs PyTorch. {install}, or leave it out with --epochs 0.")


def _select_profiles(runs: RunSet, arguments: argparse.Namespace) -> list[Profile]:
    if arguments.like:
        names = expand_paths(arguments.like)
        measured = read_scan_files(names, parse_settings(arguments.like_set, names))
        return profile_selection.find_measured_profiles(runs, measured.scans)
    available = profile_selection.find_common_profiles(runs)
    return [_parse_profile_flag(available, flag) for flag in arguments.profile] or available


def _parse_profile_flag(available: list[Profile], flag: str) -> Profile:
    pairs = (pair.partition("=") for pair in re.split(r",(?=\s*\w+\s*=)", flag))
    values = {key.strip(): text.strip() for key, _, text in pairs}
    try:
        return profile_selection.select_profile(
            available, deserialise_record(profile_selection.ProfileChoice, values)
        )
    except InputError as error:
        raise InputError(f"--profile {flag}: {error}") from None


def _resolve_metadata(files: RunFiles, stated: LibraryMetadata) -> LibraryMetadata:
    scans = [scan for run_scans in files.runs.scans for scan in run_scans]
    about, warnings = complete_metadata(replace(stated, code=stated.code or files.code), scans)
    if any(scan.ssd_mm is None for scan in scans):
        warnings.append(f"Runs that state no SSD are taken to have {DEFAULT_SSD_MM:g} mm.")
    print_warnings(warnings)
    return about


def _print_report(model: PaperModel, run_count: int) -> None:
    print(f"For {model.about.heading}: {', '.join(model.methods)} from {run_count} runs\n")
    rows = [
        (profile.label, profile.extent, f"{pca.explained.sum():.1%}")
        for profile, pca in zip(model.profiles, model.components, strict=True)
    ]
    print_rows([("Profile", "Range", "Variance in 3 components"), *rows])
    print()
    rows = [
        (p.name, f"{p.rms_error:#.2g} {p.unit}", "determined" if p.determined else "undetermined")
        for p in model.parameters
    ]
    print_rows([("Parameter", "SVR's cross-validated RMS error", "Status"), *rows])
