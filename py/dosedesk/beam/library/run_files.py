"""A run table and its result files, read from disk."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dosedesk.beam.campaign.manifest import MANIFEST_NAME
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.run_table import RunSet
from dosedesk.beam.library.build import BuildRequest, LibraryRun
from dosedesk.beam.library.table import RunTable, RunTableRequest, table
from dosedesk.beam.readers.companions import get_sibling_name
from dosedesk.beam.readers.read import ReadResult, read_path
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import run_to_completion

_MAX_LISTED_FILES = 200


@dataclass(frozen=True)
class RunFiles:
    """`code` is the campaign's, if known. `checksums` gives the SHA-256 of each file read."""

    runs: RunSet
    code: str
    checksums: dict[str, str]
    warnings: tuple[str, ...]

    def create_build_request(self, about: LibraryMetadata | None = None) -> BuildRequest:
        """Return the request to build these runs. A code that `about` omits is the campaign's."""
        runs, about = self.runs, about or LibraryMetadata()
        values = map(tuple, runs.values.tolist())
        library_runs = tuple(map(LibraryRun, runs.labels, values, runs.scans, strict=True))
        return BuildRequest(
            runs.parameters, library_runs, replace(about, code=about.code or self.code)
        )


def read_run_table(
    table_path: str | os.PathLike[str], parameter_names: Sequence[str] = ()
) -> RunTable:
    """Read a run table, with the manifest and job markers of a campaign in its directory."""
    directory = Path(table_path).parent
    manifest_path = directory / MANIFEST_NAME
    manifest = File.read(manifest_path) if manifest_path.is_file() else None
    markers = tuple(path.name for path in directory.glob("logs/*.incomplete"))
    return table(RunTableRequest(File.read(table_path), tuple(parameter_names), manifest, markers))


def read_run_files(
    table_path: str | os.PathLike[str],
    settings: Sequence[ScanSettings] = (),
    parameter_names: Sequence[str] = (),
    skip_unfinished: bool = False,
) -> RunFiles:
    """Read the runs of a table. Each file is reduced to its curves before the next is opened.

    Parameters
    ----------
    settings
        Metadata that neither a file nor its row states. Each names its file by the table's
        directory joined with the listed path.
    parameter_names
        The columns that are parameters. By default, those of the plan.
    skip_unfinished
        Whether to leave out a run with a missing, unfinished or unreadable file.

    Raises
    ------
    InputError
        Listing every such file, unless `skip_unfinished` is set and some run is finished.
    """
    listed = read_run_table(table_path, parameter_names)
    unfinished_files = set(listed.unfinished_files)
    finished, problems, remarks = {}, list[str](), dict[str, str]()
    checksums = {Path(table_path).name: File.read(table_path).compute_sha256()}
    for run in listed.runs:
        scans: list[Scan] = []
        problem_count = len(problems)
        for entry in run.files:
            path = Path(table_path).parent / entry.file
            if not path.exists():
                problems.append(f"{path} is missing.")
            elif entry.file in unfinished_files:
                problems.append(f"{path} is unfinished: its job is running, or failed.")
            else:
                try:
                    result = _read_job(replace(entry, file=str(path)), settings, remarks)
                    scans += result.scans
                    checksums[entry.file] = File.read(path).compute_sha256()
                    # The headers of a campaign's runs may all be identical.
                    for file in result.companions:
                        checksums[get_sibling_name(entry.file, file.name)] = file.compute_sha256()
                except InputError as error:
                    problems.append(error.message)
        if len(problems) == problem_count:
            finished[run] = tuple(scans)

    warnings = [*listed.warnings, *(f"{path}, and any like it: {r}" for r, path in remarks.items())]
    if problems:
        count = f"{len(listed.runs) - len(finished)} of {len(listed.runs)} runs"
        if (hidden_count := len(problems) - _MAX_LISTED_FILES) > 0:
            problems[_MAX_LISTED_FILES:] = [f"And {hidden_count} more files."]
        if not (skip_unfinished and finished):
            remedy = "Run their jobs" + (", or add --skip-unfinished." if finished else ".")
            heading = f"{count} are missing, unfinished or unreadable. {remedy}"
            raise InputError("\n  ".join([heading, *problems]))
        warnings.append("\n  ".join([f"{count} are left out.", *problems]))
    values, labels = np.array([run.values for run in finished]), tuple(r.label for r in finished)
    runs = RunSet(listed.parameters, values, tuple(finished.values()), labels)
    return RunFiles(runs, listed.code, checksums, tuple(warnings))


def _read_job(
    entry: ScanSettings, settings: Sequence[ScanSettings], remarks: dict[str, str]
) -> ReadResult:
    """Read the file of `entry`. Each new remark is recorded in `remarks` with that file."""
    result = run_to_completion(read_path(entry.file, [*settings, entry]))
    for remark in (*result.warnings, *([result.grid.summary] if result.grid else [])):
        remarks.setdefault(remark, entry.file)
    return result
