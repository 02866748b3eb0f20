"""Compare measured scans with simulated ones, by gamma, regional tolerances and curve metrics."""

import argparse
from typing import Any

from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.compare import CompareRequest
from dosedesk.beam.scan_paths import build_extraction_settings, expand_paths
from dosedesk.checks import InputError
from dosedesk.commands import _console
from dosedesk.commands.beam._acceptance import (
    GAMMA_FLAGS,
    PROTOCOL_HELP,
    add_acceptance_flags,
    collect_acceptance,
    format_metric_title,
    print_acceptance,
)
from dosedesk.commands.beam._inputs import (
    add_set_flag,
    format_set_flag,
    parse_settings,
    prepend_read_warnings,
    read_scan_files,
)
from dosedesk.commands.beam._selection import (
    SELECTION_FLAGS,
    ScanFlag,
    add_scan_flags,
    parse_scan_flags,
)

_FLAGS = {
    "normalise": "where each pair of curves is scaled to agree",
    "protocol": PROTOCOL_HELP,
    "detector": "for --blur, such as cc13 or 31010 (default: the one that each file states)",
}
_ADJUSTMENT_FLAGS = (
    ScanFlag("mirror", "SCAN", "reflect a profile about the beam axis", constants={"mirror": True}),
    ScanFlag("shift", "SCAN:MM", "add this to a scan's positions", ("shift_mm",)),
    ScanFlag("normalise-at", "SCAN:MM", "make the curves agree here", ("normalise_at_mm",)),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="measured scans")
    parser.add_argument(
        "--simulated",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="3-D doses or simulated scans (default: the last FILE)",
    )
    add_set_flag(parser)
    _console.add_field_flags(parser, GammaCriteria, **GAMMA_FLAGS)
    add_acceptance_flags(parser)
    _console.add_field_flags(parser, CompareRequest, **_FLAGS)
    parser.add_argument(
        "--centre",
        action="store_true",
        help="shift each measured profile to its simulation's centre",
    )
    parser.add_argument(
        "--blur", action="store_true", help="blur the simulation as the detector does"
    )
    add_scan_flags(parser, (*SELECTION_FLAGS, *_ADJUSTMENT_FLAGS))
    _console.add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    simulated_paths = expand_paths(arguments.simulated or [arguments.files.pop()])
    if not (measured_paths := expand_paths(arguments.files)):
        raise InputError("Name measured and simulated files: FILE... --simulated FILE...")
    settings = parse_settings(arguments.set, measured_paths + simulated_paths)
    measured = read_scan_files(measured_paths, settings)
    extraction = build_extraction_settings(simulated_paths, measured.scans)
    simulated = read_scan_files(simulated_paths, [*extraction, *settings])
    request = {
        "measured": measured.scans,
        "simulated": simulated.scans,
        "criteria": _console.collect_arguments(arguments, *GAMMA_FLAGS),
        "acceptance": collect_acceptance(arguments),
        "choices": parse_scan_flags(arguments, SELECTION_FLAGS, measured.scans),
        "adjustments": parse_scan_flags(arguments, _ADJUSTMENT_FLAGS, measured.scans),
    } | _console.collect_arguments(arguments, "centre", "blur", *_FLAGS)
    result = _console.run_operation("beam.compare", request)
    reasons = [
        f"{measured.scans[entry['measured']].full_label}: {entry['reason']}"
        for entry in result["unmatched"]
    ]
    if not result["pairs"]:
        scans = (*measured.scans, *simulated.scans)
        flags = [f"Add {format_set_flag(scan)}" for scan in scans if scan.needs]
        raise InputError(" ".join(["Nothing can be compared.", *reasons[:1], *flags[:1]]))
    _console.print_warnings(reasons)
    if arguments.json:
        _console.print_json(prepend_read_warnings(result, measured, simulated))
        return 0
    for pair in result["pairs"]:
        files = measured.scans[pair["measured"]].file, simulated.scans[pair["simulated"]].file
        print(f"{pair['label']}: {files[0]} against {files[1]}")
        _print_pair(pair)
    print_acceptance(result["acceptance"])
    print(f"\nGamma of all scans: {_format_gamma(result['summary'])}\n{result['method']}")
    return 0


def _print_pair(pair: dict[str, Any]) -> None:
    print(f"Gamma: {_format_gamma(pair['agreement']['summary'])}")
    rows = [["", "Measured", "Simulated", "Difference", ""]]
    for metric in pair["agreement"]["figures"]:
        values = (metric[key] for key in ("measured", "calculated", "difference"))
        cells = ("" if value is None else f"{value:z.{metric['decimals']}f}" for value in values)
        rows.append([format_metric_title(metric), *cells, metric["reason"]])
    _console.print_rows(rows)
    print("".join(f"- {note}\n" for note in (*pair["steps"], *pair["notes"])))


def _format_gamma(summary: dict[str, Any]) -> str:
    if not summary["points"]:
        return "no point lies above the threshold"
    return (
        f"{summary['pass_percent']:.1f}% of {summary['points']} points pass; "
        f"mean {summary['mean']:.2f}, maximum {summary['maximum']:.2f}"
    )
