"""The plan that a campaign starts from, and the run table that it ends in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.campaign.manifest import Manifest
from dosedesk.beam.forward_model.parameters import MAX_RUNS
from dosedesk.beam.forward_model.run_table import find_parameter_columns, parse_parameter_column
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.tables.csv_writer import format_csv
from dosedesk.tables.reader import read_table
from dosedesk.tables.table import Table

_JOB_COLUMNS = ("field_mm", "ssd_mm", "file")
_REPLACED_COLUMNS = (*_JOB_COLUMNS, "seed", "name")


@dataclass(frozen=True)
class PlannedRun:
    """`values` holds the numeric columns, and `cells` all columns as text."""

    values: dict[str, float]
    cells: dict[str, str]


def read_plan(file: File, manifest: Manifest | None) -> tuple[list[PlannedRun], list[str]]:
    """Return the distinct runs of a plan that the campaign in `manifest` lacks, and warnings."""
    table = read_table(file)
    if len(table) > 10 * MAX_RUNS:
        raise InputError(f"{table.name} has {len(table):,} rows; a library takes {MAX_RUNS} runs.")
    columns = {key: parse_parameter_column(table, key) for key in find_parameter_columns(table)}
    if not columns:
        raise InputError(f"{table.name} has no column of parameters, such as energy_mev.", "plan")
    if manifest:
        columns = _align_columns(table, columns, manifest)
    texts = {key: table.get_text(key) for key in table.keys if key and key not in _REPLACED_COLUMNS}
    existing = set(manifest.runs if manifest else ())
    runs: dict[tuple[float, ...], PlannedRun] = {}
    for row, run in enumerate(map(tuple, np.column_stack(list(columns.values())).tolist())):
        values = dict(zip(columns, run, strict=True))
        cells = {key: " ".join(column[row].split()) for key, column in texts.items()}
        numbers = {key: np.format_float_positional(v, trim="-") for key, v in values.items()}
        if run not in existing:
            runs.setdefault(run, PlannedRun(values, cells | numbers))
    if not runs:
        raise InputError(f"Every run of {table.name} is already in the campaign.", "plan")
    if (run_count := len(runs) + len(existing)) > MAX_RUNS:
        raise InputError(f"There are {run_count} runs; the limit is {MAX_RUNS}.", "plan")
    warnings = []
    if repeated_count := len(table) - len(runs):
        warnings.append(f"Rows of {table.name} that repeat a run are left out: {repeated_count}.")
    if replaced := [key for key in table.keys if key in _REPLACED_COLUMNS]:
        warnings.append(f"The campaign sets {', '.join(replaced)}; the plan's values are not used.")
    return list(runs.values()), warnings


def _align_columns(
    table: Table, columns: Mapping[str, Floats], manifest: Manifest
) -> dict[str, Floats]:
    """Return the campaign's columns in its order. `refine` omits those that never varied."""
    previous = dict(zip(manifest.definitions, np.transpose(manifest.runs), strict=True))
    constants = {key: np.full(len(table), v[0]) for key, v in previous.items() if not np.ptp(v)}
    available = {**constants, **columns}
    if available.keys() != previous.keys():
        raise InputError(
            f"{table.name} has the parameters {', '.join(columns)}, but the campaign has "
            f"{', '.join(previous)}.",
            "plan",
        )
    return {key: available[key] for key in previous}


def write_run_table(rows: Sequence[Mapping[str, str]], existing: File | None) -> bytes:
    """Return the table of `rows`, after the bytes of the `existing` table if there is one."""
    if existing is None:
        return format_csv(list(rows[0]), [[row[key] for row in rows] for key in rows[0]]).encode()
    table = read_table(existing, required=_JOB_COLUMNS)
    if table.separator != ",":
        raise InputError(f"{existing.name} must be comma-separated to be extended.")
    columns = []
    for key in table.keys:
        # A column that the user added with one value, such as depths_mm, applies to new rows too.
        cells = set(table.get_text(key))
        default = cells.pop() if len(cells) == 1 else ""
        columns.append([row.get(key, default) for row in rows])
    new_lines = format_csv(table.keys, columns).partition("\n")[2]
    return existing.content.rstrip(b"\r\n") + b"\n" + new_lines.encode()
