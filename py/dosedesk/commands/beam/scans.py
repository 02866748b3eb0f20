"""List the scans in files of any supported format, or convert them to one table."""

import argparse

from dosedesk.beam.curves.scan import Scan, make_distinct_labels
from dosedesk.beam.scans import ScanFile, ScanSet
from dosedesk.checks import InputError
from dosedesk.commands._console import add_json_flag, print_json, print_rows, print_warnings
from dosedesk.commands.beam._inputs import add_scan_inputs, format_set_flag, read_scan_arguments
from dosedesk.serialisation import serialise_record
lazy from dosedesk.beam.readers.formats.scan_table import format_scan_table

_TITLES = ("#", "Scan", "SSD (mm)", "Beam", "Points", "Range (mm)", "Detector")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scan_inputs(parser)
    add_json_flag(parser)
    parser.add_argument(
        "--csv", action="store_true", help="print all scans as CSV, one row per point"
    )


def run_command(arguments: argparse.Namespace) -> int:
    scan_set = read_scan_arguments(arguments)
    flags = dict.fromkeys(format_set_flag(scan) for scan in scan_set.scans if scan.needs)
    print_warnings(f"Metadata are missing; supply them with {flag}" for flag in flags)
    if arguments.json:
        print_json(serialise_record(scan_set))
    elif arguments.csv:
        print(format_scan_table(scan_set.scans), end="")
    else:
        for file in scan_set.files:
            if file.scan_count:
                _print_file(file, scan_set)
    if error_count := sum(bool(file.error) for file in scan_set.files):
        raise InputError(
            f"{error_count} of {len(scan_set.files)} files gave no scans; see the warnings."
        )
    return 0


def _print_file(file: ScanFile, scan_set: ScanSet) -> None:
    scans = [scan for scan in scan_set.scans if scan.file == file.name]
    companions = [other.name for other in scan_set.files if other.companion_of == file.name]
    companion_text = f", with {', '.join(companions)}" if companions else ""
    print(f"{file.name} ({file.format}{companion_text})")
    print_rows([_TITLES, *map(_format_row, scans, make_distinct_labels(scans), strict=True)])
    for layout in file.layouts:
        print(layout.summary)
    numbers_by_note: dict[str, list[str]] = {}
    for scan in scans:
        for note in scan.notes:
            numbers_by_note.setdefault(note, []).append(str(scan.index + 1))
    for note, numbers in numbers_by_note.items():
        print(note if len(numbers) == len(scans) else f"#{', '.join(numbers)}: {note}")
    print()


def _format_row(scan: Scan, label: str) -> tuple[str, ...]:
    position_range = "{:g} to {:g}".format(*scan.position_mm[[0, -1]].round(1))
    return (
        str(scan.index + 1),
        label,
        f"{scan.ssd_mm:g}" if scan.ssd_mm else "?",
        ", ".join(filter(None, [scan.energy_label, scan.modifier_label])) or scan.radiation or "?",
        str(scan.dose.size),
        position_range,
        scan.detector or scan.detector_kind or "",
    )
