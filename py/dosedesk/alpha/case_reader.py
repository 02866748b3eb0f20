"""Read a table of cases: one source, emitter and pair of radii per row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Codes, Floats
from dosedesk.dosimetry.geometry import source_regions
from dosedesk.dosimetry.geometry.source_regions import SOURCE_LABELS, SOURCES, Lattice
from dosedesk.dosimetry.solvers.batch import LATTICES, RESULT_KEYS, CaseColumns
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.tables.column_mapping import (
    IGNORE,
    ColumnChoice,
    ColumnReading,
    ColumnRole,
    TableFields,
    create_column_error,
    load_titled_table,
    match_choices,
    raise_open_question,
)
from dosedesk.tables.table import Table, normalise_column_key

_LENGTH_UNITS = {"µm": 1.0, "nm": 1e-3, "mm": 1e3}
# By role: the quantity, and the factor that converts each unit to the quantity's.
_NUMERIC_ROLES = {
    "energy_mev": (source_regions.ENERGY, {"MeV": 1.0, "keV": 1e-3}),
    "nucleus_radius_um": (source_regions.NUCLEUS_RADIUS, _LENGTH_UNITS),
    "cell_radius_um": (source_regions.CELL_RADIUS, _LENGTH_UNITS),
}
CASE_ROLES = (
    ColumnRole("source", "Source"),
    ColumnRole("nuclide", "Nuclide"),
    *(
        ColumnRole(name, quantity.label, tuple(units))
        for name, (quantity, units) in _NUMERIC_ROLES.items()
    ),
    ColumnRole("lattice", "Lattice"),
    ColumnRole("result", "Earlier result, replaced"),
    ColumnRole("unsupported", "Input that a table cannot apply"),
    ColumnRole(IGNORE, "Passed through"),
)
_INPUT_ROLES = ("source", "nuclide", *_NUMERIC_ROLES, "lattice")
# Inputs of a single case that would change a row's result.
_UNSUPPORTED_KEYS = ("retain", "mix", "mixture", "nucleus_axes_um", "cell_axes_um", "size_spread")


def load_case_table(fields: TableFields) -> tuple[Table, list[ColumnReading]]:
    """Return the table of `fields` and the reading of each column, without parsing its numbers."""
    table = load_titled_table(fields, lambda title: _guess_role(title) in _INPUT_ROLES)
    chosen = match_choices(table, fields.columns, CASE_ROLES)
    chosen_roles = {choice.role for choice in chosen.values()}
    readings = []
    for index, title in enumerate(table.header):
        role = _guess_role(title)
        is_overruled = role in _INPUT_ROLES and role in chosen_roles
        # Without earlier moments beside it, a column `method` or `error` is the user's own.
        is_users = table.keys[index] in ("method", "error") and "z1_gy" not in table
        guess = ColumnChoice(title, IGNORE if is_overruled or is_users else role)
        readings.append(_infer_unit(title, chosen.get(index, guess)))
    return table, readings


def parse_cases(
    table: Table, readings: Sequence[ColumnReading], default_lattice: Lattice
) -> ProgressGenerator[tuple[CaseColumns, dict[int, str]]]:
    """Return the cases, and a message for each invalid row: that of its first invalid input."""
    raise_open_question(table, readings)
    indices = _index_input_columns(table, readings)

    def factorise_role(role: str) -> tuple[Codes, list[str]]:
        if role in indices:
            return table.factorise_column(indices[role])
        return np.zeros(len(table), np.int8), [""]

    def parse_role(role: str) -> tuple[Floats, dict[int, str]]:
        if role not in indices:
            return np.full(len(table), np.nan), {}
        quantity, factors = _NUMERIC_ROLES[role]
        unit = readings[indices[role]].unit or quantity.unit
        low, high = quantity.low / factors[unit], quantity.high / factors[unit]
        limits = replace(quantity, unit=unit, low=low, high=high)
        values, errors = table.try_parse_numbers(
            indices[role], limits, optional=role == "energy_mev"
        )
        values *= factors[unit]
        return values, errors

    source_spellings = {
        normalise_column_key(spelling): index
        for index, name in enumerate(SOURCES)
        for spelling in (name, SOURCE_LABELS[name], f"{index + 1}", f"{index + 1}.0")
    }
    sources, source_errors = _parse_choices(
        "Source", *factorise_role("source"), source_spellings, SOURCES
    )
    lattice_spellings = {normalise_column_key(name): index for index, name in enumerate(LATTICES)}
    lattice_spellings[""] = LATTICES.index(default_lattice)
    lattices, lattice_errors = _parse_choices(
        "Lattice", *factorise_role("lattice"), lattice_spellings, LATTICES
    )
    nuclides, nuclide_names = factorise_role("nuclide")
    numbers, number_errors = [], dict[int, str]()
    for role in _NUMERIC_ROLES:
        yield Progress(0, "Reading the cases")
        values, role_errors = parse_role(role)
        numbers.append(values)
        number_errors = role_errors | number_errors
    energy_mev, nucleus_um, cell_um = numbers
    has_nuclide = np.array(list(map(bool, nuclide_names)))[nuclides]
    ambiguous_rows = np.flatnonzero(has_nuclide != np.isnan(energy_mev)).tolist()
    errors = dict.fromkeys(ambiguous_rows, "Give either energy_mev or nuclide.")
    errors |= _find_unsupported_rows(table, readings) | lattice_errors
    errors |= number_errors | source_errors | dict(table.row_errors)
    cases = CaseColumns(sources, lattices, nuclides, nuclide_names, energy_mev, nucleus_um, cell_um)
    return cases, errors


def _guess_role(title: str) -> str:
    key = normalise_column_key(title)
    stem = re.sub(r"_(?:[mk]ev|[unm]m)$", "", key)
    for role in _INPUT_ROLES:
        if stem == re.sub(r"_(?:mev|um)$", "", role):
            return role
    if key in (*RESULT_KEYS, "method", "error"):
        return "result"
    return "unsupported" if key in _UNSUPPORTED_KEYS else IGNORE


def _infer_unit(title: str, choice: ColumnChoice) -> ColumnReading:
    if choice.role not in _NUMERIC_ROLES:
        return ColumnReading(title, choice.role)
    units = {normalise_column_key(unit): unit for unit in _NUMERIC_ROLES[choice.role][1]}
    unit = units.get(normalise_column_key(choice.unit or title).rpartition("_")[2])
    question = f"Its unit is missing or unknown; set one of {', '.join(units.values())}."
    return ColumnReading(title, choice.role, unit, question=None if unit else question)


def _index_input_columns(table: Table, readings: Sequence[ColumnReading]) -> dict[str, int]:
    roles = [reading.role for reading in readings]
    for role in _INPUT_ROLES:
        if roles.count(role) > 1:
            raise create_column_error(table, f"one column {role}, not {roles.count(role)}")
    for options in ["source"], ["energy_mev", "nuclide"], ["nucleus_radius_um"], ["cell_radius_um"]:
        if not set(options) & set(roles):
            raise create_column_error(table, f"a column {' or '.join(options)}")
    return {role: roles.index(role) for role in _INPUT_ROLES if role in roles}


def _parse_choices(
    label: str,
    codes: Codes,
    cells: list[str],
    spellings: Mapping[str, int],
    names: Sequence[str],
) -> tuple[Codes, dict[int, str]]:
    """Return each row's index into `names`, or -1 and a message."""
    lookup = np.array([spellings.get(normalise_column_key(cell), -1) for cell in cells], np.int8)
    indices = lookup[codes]
    messages = [f"{label} is {cell!r:.40}; it must be one of {', '.join(names)}." for cell in cells]
    return indices, {row: messages[codes[row]] for row in np.flatnonzero(indices < 0).tolist()}


def _find_unsupported_rows(table: Table, readings: Sequence[ColumnReading]) -> dict[int, str]:
    errors: dict[int, str] = {}
    for index, reading in enumerate(readings):
        if reading.role == "unsupported":
            codes, cells = table.factorise_column(index)
            is_zero_default = table.keys[index] == "size_spread"
            is_set = np.array([bool(c.strip("0.,") if is_zero_default else c) for c in cells])
            message = (
                f"A table cannot apply {reading.title}. Compute this case alone, or set the "
                f"column's role to {IGNORE} to pass it through."
            )
            errors |= dict.fromkeys(np.flatnonzero(is_set[codes]).tolist(), message)
    return errors
