"""Compute moments for a table of cases, as CSV. An invalid row gets a message; the others run."""

import argparse
import sys

from dosedesk.alpha.case_reader import CASE_ROLES
from dosedesk.alpha.table import TableRequest
from dosedesk.checks import InputError
from dosedesk.commands import _console, _table
from dosedesk.commands.alpha._flags import add_request_flags, read_request


def add_arguments(parser: argparse.ArgumentParser) -> None:
    columns = "source, energy_mev or nuclide, nucleus_radius_um, cell_radius_um, and any others"
    parser.add_argument("file", metavar="FILE", help=f"columns {columns}")
    _table.add_table_flags(parser, CASE_ROLES)
    add_request_flags(parser, TableRequest, "cases.csv > results.csv")


def run_command(arguments: argparse.Namespace) -> int:
    request = _table.read_table_fields(arguments.file, arguments.sheet, arguments.column)
    with _table.suggest_table_flags():
        result = _console.run_operation(
            "alpha.table", request | read_request(arguments, TableRequest)
        )
    _table.print_table_layout(result["table"])
    sys.stdout.write(result["csv"])
    if result["error_count"]:
        print(*result["errors"], sep="\n", file=sys.stderr)
        subject = f"{result['error_count']:,} of {result['row_count']:,} rows"
        raise InputError(f"{subject} have no result; the column error says why.")
    return 0
