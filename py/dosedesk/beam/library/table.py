"""The operation that reads a run table: which files belong to which run."""

from dataclasses import dataclass, replace

from dosedesk.beam.campaign.manifest import read_manifest
from dosedesk.beam.campaign.scripts import select_incomplete_outputs
from dosedesk.beam.forward_model.parameters import MAX_RUNS, Parameter
from dosedesk.beam.forward_model.run_table import FILE_COLUMNS, group_rows
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation
from dosedesk.result import Result
from dosedesk.serialisation import deserialise_record
from dosedesk.tables.reader import read_table
from dosedesk.tables.table import Table, normalise_column_key

_HISTORIES = Quantity("histories", "", 1)


@dataclass(frozen=True)
class RunTableRequest(ValidatedRecord):
    """A run table.

    Attributes
    ----------
    file
        The table, with one row per result file: the plan's columns, and `file`.
    parameters
        The columns that are parameters. By default, those of the plan.
    campaign
        The `campaign.json` beside the table, which gives the parameters and their definitions.
    incomplete_markers
        The names of the files `logs/*.incomplete`, which `run.sh` keeps for unfinished jobs.
    """

    file: File
    parameters: tuple[str, ...] = ()
    campaign: File | None = None
    incomplete_markers: tuple[str, ...] = ()


@dataclass(frozen=True)
class ListedRun:
    """One run of the table.

    Attributes
    ----------
    label
        Its first file.
    values
        Its value of each parameter.
    files
        Each file's path as the table gives it, with the metadata of its row.
    """

    label: str
    values: tuple[float, ...]
    files: tuple[ScanSettings, ...]


@dataclass(frozen=True)
class RunTable(Result):
    """The runs that a table lists.

    Attributes
    ----------
    parameters, runs
        The parameters with their ranges, and the runs in order of first appearance.
    unfinished_files
        The listed files whose job is running, or failed.
    ignored_columns
        The columns that are neither parameters nor metadata.
    code
        The Monte Carlo code of the campaign, if it is known.
    warnings
        Remarks on the columns.
    """

    parameters: tuple[Parameter, ...]
    runs: tuple[ListedRun, ...]
    unfinished_files: tuple[str, ...]
    ignored_columns: tuple[str, ...]
    code: str
    warnings: tuple[str, ...]


@operation
def table(request: RunTableRequest) -> RunTable:
    """List a run table's runs, whose files `beam.scans` then reads for `beam.library.build`.

    Examples
    --------
    >>> len(dosedesk.read_run_table("runs/runs.csv").runs)
    12
    """
    manifest = read_manifest(request.campaign) if request.campaign else None
    definitions = manifest.definitions if manifest else {}
    keys = [normalise_column_key(name) for name in request.parameters]
    rows = read_table(request.file, required=["file", *keys])
    if not all(key in rows for key in definitions):
        manifest, definitions = None, {}  # The table is not that campaign's.
    groups = group_rows(rows, keys or list(definitions))
    if len(groups.rows) > MAX_RUNS:
        raise InputError(f"{rows.name} has {len(groups.rows)} runs; the limit is {MAX_RUNS}.")
    files = _parse_file_rows(rows)
    runs = (
        ListedRun(
            files[indices[0]].file,
            tuple(values),
            tuple(files[index] for index in indices),
        )
        for values, indices in zip(groups.values.tolist(), groups.rows, strict=True)
    )
    warnings = list(groups.warnings)
    if groups.ignored_columns:
        warnings.append(f"These columns are ignored: {', '.join(groups.ignored_columns):.300}.")
    parameters = (
        replace(p, definition=definitions.get(p.name) or p.definition) for p in groups.parameters
    )
    code = manifest.code_title if manifest else ""
    unfinished = select_incomplete_outputs((f.file for f in files), request.incomplete_markers)
    return RunTable(
        tuple(parameters),
        tuple(runs),
        tuple(unfinished),
        groups.ignored_columns,
        code,
        tuple(warnings),
    )


def _parse_file_rows(rows: Table) -> list[ScanSettings]:
    columns = {key: rows.get_text(key) for key in ("file", *FILE_COLUMNS)}
    # Any other text in this column is a note, such as 10M.
    counts = rows.try_parse_numbers("histories", _HISTORIES, optional=True)[0].tolist()
    files: list[ScanSettings] = []
    first_rows: dict[str, int] = {}
    for row in range(len(rows)):
        cells = {key: cell for key, column in columns.items() if (cell := column[row])}
        if counts[row] > 0:
            cells["histories"] = f"{counts[row]:.0f}"
        if "file" not in cells:
            raise rows.create_row_error(row, "file is empty; it must name a dose file or curves.")
        cells["file"] = path = cells["file"].replace("\\", "/")
        if (first_row := first_rows.setdefault(path, row)) != row:
            message = f"{path} is already listed on line {rows.line_numbers[first_row]}."
            raise rows.create_row_error(row, message)
        try:
            files.append(deserialise_record(ScanSettings, cells))
        except InputError as error:
            raise rows.create_row_error(row, str(error)) from None
    return files
