"""The operation that gives S values for a table of emitters and cells."""

import re
from dataclasses import dataclass

import numpy as np

from dosedesk.cell.emitter_fields import SValueCase
from dosedesk.checks import InputError, ValidatedRecord
from dosedesk.dosimetry.solvers.s_values import ChainKernels, list_s_value_warnings
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator, operation
from dosedesk.result import Result
from dosedesk.serialisation import deserialise_record
from dosedesk.tables.csv_writer import format_csv
from dosedesk.tables.reader import load_table
from dosedesk.tables.table import Table, normalise_column_key

MAX_ROWS = 5000

_PREVIEW_ROW_COUNT = 120
_NUMBER_COLUMNS = ("energy_mev", "electron_kev", "nucleus_radius_um", "cell_radius_um")
_AXES_COLUMNS = ("nucleus_axes_um", "cell_axes_um")
_EMITTER_COLUMNS = ("nuclide", "retain", "energy_mev", "electron_kev")
_READ_COLUMNS = {*_EMITTER_COLUMNS, *_NUMBER_COLUMNS, *_AXES_COLUMNS, "source", "target"}
_REGION_ALIASES = {"cell surface": "surface", "membrane": "surface", "whole cell": "cell"}
_S_VALUE_COLUMNS = tuple(
    f"{part}_gy_per_decay" for part in ("alpha", "electron", "total", "recoil")
)
_RESULT_COLUMNS = ("source", "target", *_S_VALUE_COLUMNS, "error")


@dataclass(frozen=True)
class SValueTableRequest(ValidatedRecord):
    """A table of cases.

    Attributes
    ----------
    file
        Each row has `nuclide`, `energy_mev` or `electron_kev`, and `nucleus_radius_um` and
        `cell_radius_um` or `nucleus_axes_um` and `cell_axes_um` (`8 x 6 x 3`). Optional columns are
        `retain` (`Bi-213=0.5`), and `source` and `target`, which select regions. Others are copied.
    """

    file: File


@dataclass(frozen=True)
class SValueTable(Result):
    """The cases, each repeated for its source and target regions.

    Attributes
    ----------
    csv
        The whole table.
    preview
        Its header and first rows, as text.
    row_count
        The rows of `csv`.
    errors
        A message for each case without a result, naming its line.
    warnings
        Assumptions and missing data that affect any of the emitters.
    """

    csv: str
    preview: tuple[tuple[str, ...], ...]
    row_count: int
    errors: tuple[str, ...]
    warnings: tuple[str, ...]


@operation
def compute_s_value_table(request: SValueTableRequest) -> ProgressGenerator[SValueTable]:
    """Compute S values for each row of a table. An invalid row gets a message, and the rest run.

    Examples
    --------
    >>> list(dosedesk.compute_s_value_table("s-value-cases.csv").to_pandas())[:3]
    ['nuclide', 'nucleus_radius_um', 'cell_radius_um']
    """
    table = load_table(request.file, lambda title: normalise_column_key(title) in _READ_COLUMNS)
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError(f"{table.name} has {len(table):,} rows; it must have 1 to {MAX_ROWS:,}.")
    if not any(key in table for key in ("nuclide", "energy_mev", "electron_kev")):
        raise InputError(
            f"{table.name} needs a column nuclide, energy_mev or electron_kev; "
            f"its columns are {', '.join(table.header):.200}."
        )
    columns = {key: table.get_text(key) for key in _READ_COLUMNS}
    kernels_by_emitter: dict[tuple[str, ...], ChainKernels] = {}
    labels: list[tuple[int, str, str, str]] = []
    values: list[tuple[float, ...]] = []
    errors: list[str] = []
    warnings: list[str] = []
    for row in range(len(table)):
        cells = {key: column[row] for key, column in columns.items()}
        try:
            if row in table.row_errors:
                raise InputError(table.row_errors[row])
            case = _parse_case(table, cells)
            emitter = tuple(cells[key] for key in _EMITTER_COLUMNS)
            if emitter not in kernels_by_emitter:
                chain = case.build_chain()
                kernels_by_emitter[emitter] = ChainKernels.from_chain(chain)
                warnings += list_s_value_warnings(chain)
            s_values = kernels_by_emitter[emitter].compute_self_s_values(*case.semi_axes_um)
            for source, target in _select_regions(list(s_values), cells["source"], cells["target"]):
                alpha_gy, electron_gy, recoil_gy = s_values[source, target]
                labels.append((row, source, target, ""))
                values.append((alpha_gy, electron_gy, alpha_gy + electron_gy, recoil_gy))
        except InputError as error:
            errors.append(table.create_row_error(row, error.message).message)
            labels.append((row, cells["source"], cells["target"], error.message))
            values.append((np.nan,) * len(_S_VALUE_COLUMNS))
        yield Progress(row / len(table), "Computing S values")

    rows, sources, targets, messages = zip(*labels, strict=True)
    copied = [index for index, key in enumerate(table.keys) if key not in _RESULT_COLUMNS]
    header = (*(table.header[index] for index in copied), *_RESULT_COLUMNS)
    inputs = [[column[row] for row in rows] for column in map(table.get_text, copied)]
    numbers = list(np.array(values).T)
    rounded = [
        [f"{value:.4g}".replace("nan", "") for value in column[:_PREVIEW_ROW_COUNT]]
        for column in numbers
    ]
    return SValueTable(
        format_csv(header, [*inputs, sources, targets, *numbers, messages], digits=5),
        (header, *zip(*inputs, sources, targets, *rounded, messages, strict=False)),
        len(rows),
        tuple(errors),
        tuple(dict.fromkeys(warnings)),
    )


def _parse_case(table: Table, cells: dict[str, str]) -> SValueCase:
    fields: dict[str, object] = {"nuclide": cells["nuclide"]}
    for key in filter(cells.get, _NUMBER_COLUMNS):
        fields[key] = table.parse_number(cells[key], key)
    for key in filter(cells.get, _AXES_COLUMNS):
        fields[key] = re.split(r"\s*[x×;]\s*|\s+", cells[key])
    pairs = [pair.partition("=") for pair in cells["retain"].replace(";", " ").split()]
    fields["retain"] = {name: fraction for name, _, fraction in pairs}
    return deserialise_record(SValueCase, fields)


def _select_regions[Pair: tuple[str, str]](
    pairs: list[Pair], source: str, target: str
) -> list[Pair]:
    """Select the (source, target) pairs with these names. An empty name selects all."""
    for index, (column, name) in enumerate((("source", source), ("target", target))):
        choices = dict.fromkeys(pair[index] for pair in pairs)
        region = _REGION_ALIASES.get(name.lower(), name.lower())
        if region and region not in choices:
            raise InputError(
                f"The {column} is {name!r:.40}; it must be one of {', '.join(choices)}."
            )
        pairs = [pair for pair in pairs if region in ("", pair[index])]
    return pairs
