"""A table of simulation runs: which columns are parameters, and which rows form one run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.parameters import (
    MAX_PARAMETERS,
    UNITS,
    Parameter,
    infer_parameter,
    infer_unit,
)
from dosedesk.checks import InputError, Quantity
from dosedesk.tables.table import Table, normalise_column_key

# Columns that describe the row's file. Each is a key of `ScanSettings`.
FILE_COLUMNS = (
    *("field_mm", "ssd_mm", "depth_mm", "depths_mm", "axis", "unit"),
    *("energy_mv", "radiation", "filter", "surface_mm", "centre_mm", "depth_axis", "tally"),
)
_DATA_COLUMNS = ("file", "histories", *FILE_COLUMNS)
# Words that mark a column as a record of the simulation, unless its title has a physical unit.
_BOOKKEEPING = re.compile(
    r"(^|_)(runs?|id|no|index|name|jobs?|task|batch|node|\w*seeds?|i?[ij]xxin|histories|ncase"
    r"|cpus?|cores|threads|time|runtime|walltime|elapsed|duration|date|hours|minutes|seconds)"
    r"\d*(_|$)|_(s|h)$|^$"
)
_STATISTIC = re.compile(r"(^|_)(uncertainty|error|noise)(_|$)")
_NUMBER_WITH_UNIT = re.compile(r"([-+−]?[\d.,]+(?:[eE][-+]?\d+)?)\s*([^\W\d]+|[°%])")
_CELL_UNITS = UNITS | {unit.casefold(): unit for unit in UNITS.values()}


@dataclass(frozen=True)
class RunSet:
    """`values` is (runs, parameters). `scans` and `labels` have one item per run."""

    parameters: tuple[Parameter, ...]
    values: Floats
    scans: tuple[tuple[Scan, ...], ...]
    labels: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)


@dataclass(frozen=True)
class RunGroups:
    """`values` is (runs, parameters), in order of first appearance. `rows` lists each run's."""

    parameters: tuple[Parameter, ...]
    values: Floats
    rows: tuple[tuple[int, ...], ...]
    ignored_columns: tuple[str, ...]
    warnings: tuple[str, ...]


def _is_reserved_name(key: str) -> bool:
    """Return whether a run table gives the column `key` another meaning than a parameter."""
    is_bookkeeping = _BOOKKEEPING.search(key) and not infer_unit(key)
    return key in _DATA_COLUMNS or bool(is_bookkeeping or _STATISTIC.search(key))


def group_rows(table: Table, keys: Sequence[str] = ()) -> RunGroups:
    """Group the rows that have equal parameters into runs.

    Parameters
    ----------
    keys
        The parameters' columns. By default, those of `find_parameter_columns`.
    """
    columns, warnings = {}, []
    for key in (keys := keys or find_parameter_columns(table)):
        values = parse_parameter_column(table, key)
        if np.ptp(values):
            columns[key] = values
        else:
            warnings.append(f"{key} is {values[0]:g} in every run, so it is not fitted.")
    if not 1 <= len(columns) <= MAX_PARAMETERS:
        raise InputError(
            f"{table.name} has {len(columns)} columns of numbers that vary "
            f"({', '.join(columns) or 'none':.200}); it needs from 1 to {MAX_PARAMETERS}, one per "
            "parameter."
        )
    rows: dict[tuple[float, ...], list[int]] = {}
    for row, run in enumerate(np.column_stack(list(columns.values())).tolist()):
        rows.setdefault(tuple(run), []).append(row)
    return RunGroups(
        tuple(infer_parameter(key, float(v.min()), float(v.max())) for key, v in columns.items()),
        np.array(list(rows)),
        tuple(map(tuple, rows.values())),
        tuple(key for key in table.keys if key and key not in (*keys, *_DATA_COLUMNS)),
        tuple(warnings),
    )


def find_parameter_columns(table: Table) -> list[str]:
    """Return the columns of the plan that the table was made from.

    These are the numeric columns with no reserved name. A column that was added after `file`,
    has no unit, and does not tell any two runs apart, is a note.
    """
    for key in table.keys:
        if (key_in_mm := key.removesuffix("_cm") + "_mm") in FILE_COLUMNS:
            raise InputError(f"{table.name} has a column {key}; give it in mm, as {key_in_mm}.")
    numeric = [key for key in table.keys if not _is_reserved_name(key) and _is_numeric(table, key)]
    added = table.keys[table.keys.index("file") :] if "file" in table else ()
    planned = [key for key in numeric if key not in added or infer_unit(key)]
    if set(planned) <= set(added):
        return numeric
    run_count = _count_distinct_rows(table, planned)
    return [
        key
        for key in numeric
        if key in planned or _count_distinct_rows(table, [*planned, key]) > run_count
    ]


def parse_parameter_column(table: Table, key: str) -> Floats:
    """Return a column's numbers. A cell may repeat the unit that `key` implies, and no other."""
    quantity = Quantity(key, "", -1e9, 1e9)
    values, errors = table.try_parse_numbers(key, quantity)
    cells = table.get_text(key)
    for row in sorted(errors):
        number, unit = _split_unit(cells[row])
        if not unit:
            continue
        if unit != infer_unit(key):
            errors[row] = (
                f"{key} is {cells[row]!r:.40}, but the column's title does not end in that unit. "
                "End the title in the unit, as in spot_fwhm_cm, and use it in every row."
            )
            continue
        try:
            values[row] = table.parse_number(number, key)
            quantity.check_value(values[row])
            del errors[row]
        except InputError as error:
            errors[row] = error.message
    table.raise_row_errors(errors)
    return values


def normalise_parameter_names(names: Sequence[str]) -> list[str]:
    """Return the column key of each name. Raises `InputError` for a reserved one."""
    keys = [normalise_column_key(name) for name in names]
    for index, key in enumerate(keys):
        if _is_reserved_name(key) or key.removesuffix("_cm") + "_mm" in FILE_COLUMNS:
            raise InputError(
                f"The name {names[index]!r:.60} is reserved in run tables; choose another, such "
                "as energy_mev.",
                f"parameters.{index}.name",
            )
    return keys


def _split_unit(cell: str) -> tuple[str, str]:
    match = _NUMBER_WITH_UNIT.fullmatch(cell)
    return (match[1], _CELL_UNITS.get(match[2].casefold(), "")) if match else (cell, "")


def _is_numeric(table: Table, key: str) -> bool:
    """A column with a unit in its title is always numeric, so that none is lost silently."""
    cells = table.get_text(key)
    if infer_unit(key):
        return True
    _, errors = table.try_parse_numbers(key)
    return sum(not _split_unit(cells[row])[1] for row in errors) <= len(table) / 2


def _count_distinct_rows(table: Table, keys: Sequence[str]) -> int:
    return len(set(zip(*map(table.get_text, keys), strict=True)))
