"""Give each scan's metrics by a protocol, and check the set for scans that break a trend."""

import argparse
from collections.abc import Sequence
from typing import Any

from dosedesk.beam.analyse_scans import AnalyseRequest
from dosedesk.beam.curves.grouping import group_items
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.scan_paths import expand_paths
from dosedesk.commands import _console
from dosedesk.commands.beam._acceptance import PROTOCOL_HELP, format_metric_title
from dosedesk.commands.beam._inputs import (
    add_scan_inputs,
    parse_settings,
    prepend_read_warnings,
    read_scan_files,
)
from dosedesk.commands.beam._selection import SELECTION_FLAGS, add_scan_flags, parse_scan_flags
lazy from dosedesk.tables.csv_writer import format_csv

type Record = dict[str, Any]

_FLAGS = {
    "protocol": PROTOCOL_HELP,
    "beam_type": "treat every scan as this type, whatever its metadata and shape",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scan_inputs(parser)
    _console.add_field_flags(parser, AnalyseRequest, **_FLAGS)
    parser.add_argument(
        "--baseline",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="earlier scans to compare with, such as last year's",
    )
    add_scan_flags(parser, SELECTION_FLAGS)
    _console.add_json_flag(parser)
    parser.add_argument(
        "--csv", action="store_true", help="print the metrics as CSV, one row per scan"
    )


def run_command(arguments: argparse.Namespace) -> int:
    paths, baseline_paths = expand_paths(arguments.files), expand_paths(arguments.baseline)
    settings = parse_settings(arguments.set, paths + baseline_paths)
    scan_sets = [read_scan_files(group, settings) for group in (paths, baseline_paths) if group]
    scans = scan_sets[0].scans
    request = {
        "scans": scans,
        "baseline": scan_sets[1].scans if baseline_paths else (),
        "choices": parse_scan_flags(arguments, SELECTION_FLAGS, scans),
    } | _console.collect_arguments(arguments, *_FLAGS)
    result = _console.run_operation("beam.analyse_scans", request)
    if arguments.json:
        _console.print_json(prepend_read_warnings(result, *scan_sets))
    elif arguments.csv:
        print(_format_table(result), end="")
    else:
        _print_analysis(result, scans)
    return 0


def _print_analysis(result: Record, request_scans: Sequence[Scan]) -> None:
    names = [f"{scan.file}#{scan.index + 1}" for scan in request_scans]
    groups = group_items(result["scans"], lambda scan: (scan["beam"], scan["axis"] == "depth"))
    for (beam, is_depth_dose), scans in groups.items():
        print(f"{beam}: {'depth doses' if is_depth_dose else 'profiles'}")
        _print_metrics(scans, result["definitions"], names)
        print()
    print(f"Metrics follow {result['protocol_label']}.")
    if any(scan["baseline"] for scan in result["scans"]):
        print("Changes from the baseline are in brackets.")
    print(f"Findings: {len(result['findings']) or 'none'}")
    for finding in result["findings"]:
        print(f"- {finding['message']}")


def _print_metrics(scans: list[Record], definitions: list[Record], names: list[str]) -> None:
    """Print a table, with a numbered note for each missing value. `names` are as for `--skip`."""
    columns = _select_columns(scans, definitions)
    notes: dict[str, int] = {}

    def format_cell(scan: Record, name: str, decimals: int) -> str:
        if (value := scan["metrics"].get(name)) is None:
            return f"[{notes.setdefault(scan['reasons'][name], len(notes) + 1)}]"
        change = scan["baseline"] and scan["baseline"]["differences"].get(name)
        return f"{value:z.{decimals}f}" + ("" if change is None else f" ({change:+z.{decimals}f})")

    titles = [format_metric_title(column) for column in columns]
    rows = [
        [
            scan["distinct_label"],
            scan["beam_type"],
            *(format_cell(scan, column["name"], column["decimals"]) for column in columns),
            names[scan["scan"]],
        ]
        for scan in scans
    ]
    _console.print_rows([["Scan", "Beam type", *titles, "File"], *rows])
    for reason, number in notes.items():
        print(f"[{number}] {reason}")


def _select_columns(scans: list[Record], definitions: list[Record]) -> list[Record]:
    """Return the metrics that apply to any of `scans`."""
    names = {name for scan in scans for name in scan["metrics"] if name not in scan["inapplicable"]}
    return [definition for definition in definitions if definition["name"] in names]


def _format_table(result: Record) -> str:
    scans = result["scans"]
    names = [column["name"] for column in _select_columns(scans, result["definitions"])]
    has_baseline = any(scan["baseline"] for scan in scans)
    rows = []
    for scan in scans:
        row = {key: scan[key] for key in ("file", "label", "beam", "beam_type")}
        row |= {name: scan["metrics"].get(name) for name in names}
        if has_baseline:
            row |= {f"{name}_change": scan["baseline"]["differences"].get(name) for name in names}
        findings = [item["message"] for item in result["findings"] if scan["scan"] in item["scans"]]
        reasons = [f"{name}: {scan['reasons'][name]}" for name in names if name in scan["reasons"]]
        rows.append(
            row
            | {"reasons": " ".join(reasons), "findings": " ".join(findings)}
            | {"protocol": result["protocol"], "version": result["version"]}
        )
    header = list(rows[0]) if rows else ["file"]
    return format_csv(header, [[_format_csv_cell(row[key]) for row in rows] for key in header])


def _format_csv_cell(value: str | float | None) -> str:
    return value or "" if isinstance(value, str | None) else f"{value:z.6g}"
