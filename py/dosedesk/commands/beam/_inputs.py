"""The FILE... arguments and the --set flag, shared by every command that reads scans."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers.settings import SETTING_KEYS, ScanSettings
from dosedesk.beam.scan_paths import expand_paths, expand_settings, read_scan_paths
from dosedesk.beam.scans import ScanSet
from dosedesk.checks import InputError
from dosedesk.commands._console import print_warnings
from dosedesk.serialisation import deserialise_record

_VALUE_PLACEHOLDERS = {"unit": "mm|cm", "axis": "depth|crossplane|inplane|diagonal"}
# A path may hold colons too, so it ends at the last one before a key.
_SET_FLAG = re.compile(r"(?P<file>.+?)(?:#(?P<scan>[1-9]\d*))?:\s*(?P<pairs>\w+\s*=[^:]*)")


def add_scan_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="scan files, or directories")
    add_set_flag(parser)


def add_set_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="FILE:KEY=VALUE,...",
        help="metadata that a file omits, such as a.dat:field_mm=100,depth_mm=14. FILE may hold * "
        f"or end in #2 for its second scan. Keys: {', '.join(SETTING_KEYS)}",
    )


def read_scan_arguments(
    arguments: argparse.Namespace, default_depths_mm: Sequence[float] = ()
) -> ScanSet:
    """Read FILE... with --set. `default_depths_mm` are the profiles to extract from a 3-D dose."""
    paths = expand_paths(arguments.files)
    defaults = [ScanSettings(path, depths_mm=tuple(default_depths_mm) or None) for path in paths]
    return read_scan_files(paths, [*defaults, *parse_settings(arguments.set, paths)])


def read_scan_files(paths: Sequence[str], settings: Sequence[ScanSettings]) -> ScanSet:
    """Read the files at `paths`, and print the warnings."""
    scan_set = read_scan_paths(paths, settings)
    print_warnings(scan_set.warnings)
    return scan_set


def prepend_read_warnings(result: dict[str, Any], *scan_sets: ScanSet) -> dict[str, Any]:
    """Return `result` with the warnings from reading, for programs that see only its JSON."""
    warnings = [warning for scan_set in scan_sets for warning in scan_set.warnings]
    return result | {"warnings": [*warnings, *result.get("warnings", ())]}


def parse_settings(flags: Sequence[str], paths: Sequence[str]) -> tuple[ScanSettings, ...]:
    """Return the settings that the --set `flags` give for the files at `paths`."""
    settings = []
    for flag in flags:
        if not (match := _SET_FLAG.fullmatch(flag)):
            raise InputError(f"--set {flag} must look like FILE:field_mm=100,depth_mm=14.")
        values: dict[str, object] = {"file": match["file"]}
        if match["scan"]:
            values["scan"] = int(match["scan"]) - 1
        for pair in re.split(r",(?=\s*\w+\s*=)", match["pairs"]):
            key, _, text = (part.strip() for part in pair.partition("="))
            values[key.lower()] = _normalise_value(key.lower(), text)
        try:
            settings.append(deserialise_record(ScanSettings, values))
        except InputError as error:
            raise InputError(f"--set {flag}: {error}") from None
    return tuple(expand_settings(settings, paths))


def format_set_flag(scan: Scan) -> str:
    """Return the flag that supplies the metadata that `scan` needs."""
    pairs = (f"{key}={_VALUE_PLACEHOLDERS.get(key, '...')}" for key in scan.needs)
    return f"--set {scan.file}:{','.join(pairs)}"


def _normalise_value(key: str, text: str) -> str:
    match key:
        case _ if key not in SETTING_KEYS:
            raise InputError(f"--set has no key {key}; the keys are {', '.join(SETTING_KEYS)}.")
        case "detector" | "sheet":
            return text
        case "filter":
            return text.upper()
        case "depth_axis":
            return text.lower().rjust(2, "+")
        case "centre_mm" if not re.search(r"[\s;,/x×]", text):
            return f"{text}/{text}"
    return text.lower()
