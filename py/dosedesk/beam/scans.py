"""The operation that reads files of measured or simulated scans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dosedesk.beam.curves.scan import RequiredMetadata, Scan, get_energy_unit
from dosedesk.beam.readers.companions import CompanionFiles
from dosedesk.beam.readers.dose_grid.alignment import GridPlacement
from dosedesk.beam.readers.file_name_hints import suggest_settings
from dosedesk.beam.readers.raw_curve import TableLayout
from dosedesk.beam.readers.read import MissingUnit, read_file
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.beam.readers.stored_scans import reapply_settings
from dosedesk.checks import InputError, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress
from dosedesk.result import Result

MAX_FILES = 5000
_FILES_PER_PROGRESS = 8


@dataclass(frozen=True)
class ScanFile:
    """The outcome of reading one file.

    Attributes
    ----------
    name, sha256, size_bytes
        Identify the file.
    format, scan_count
        The format that it was read as, and the number of its scans.
    error
        Why the file gave no scans.
    warnings
        Parts that were omitted, and metadata that look wrong.
    asks
        The units that the file leaves to `ScanSettings`.
    suggestion
        Metadata that the file's name suggests. They are never applied automatically.
    grid
        Of a 3-D dose: where the beam was taken to lie.
    layouts
        Of plain columns: which were read, from each sheet.
    companion_names
        The files that its reader looked for, such as the `.raw` of a `.mhd`, present or not.
    companion_of
        The name of the file that this one was read with, as its voxel data or uncertainties.
    """

    name: str
    sha256: str
    size_bytes: int
    format: str | None = None
    scan_count: int = 0
    error: str | None = None
    warnings: tuple[str, ...] = ()
    asks: tuple[MissingUnit, ...] = ()
    suggestion: ScanSettings | None = None
    grid: GridPlacement | None = None
    layouts: tuple[TableLayout, ...] = ()
    companion_names: tuple[str, ...] = ()
    companion_of: str | None = None


@dataclass(frozen=True)
class StoredFile:
    """An earlier result for a file whose content was not kept.

    Attributes
    ----------
    file, scans
        As `beam.scans` returned them.
    settings
        Those that they were read with.
    """

    file: ScanFile
    scans: tuple[Scan, ...]
    settings: tuple[ScanSettings, ...] = ()


@dataclass(frozen=True)
class ScansRequest(ValidatedRecord):
    """Files to read.

    Attributes
    ----------
    files
        Scan files and 3-D doses, with their companion files.
    settings
        Metadata and reading options, each for one file.
    stored
        Earlier results to update to `settings`, in place of files that are no longer available.
    """

    files: tuple[File, ...]
    settings: tuple[ScanSettings, ...] = ()
    stored: tuple[StoredFile, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= (count := len(self.files) + len(self.stored)) <= MAX_FILES:
            raise InputError(f"There are {count} files; from 1 to {MAX_FILES} are read.", "files")
        names = {file.name for file in self.files} | {entry.file.name for entry in self.stored}
        for name in sorted({entry.file for entry in self.settings} - names):
            raise InputError(f"{name} is not among the files.", "settings")


@dataclass(frozen=True)
class ScanSummary:
    """Text and status derived from one scan's metadata.

    Attributes
    ----------
    label, energy_label, modifier_label, needs
        The properties of `Scan` with these names.
    energy_unit
        Of `Scan.energy_mv`: MV or MeV.
    """

    label: str
    energy_label: str
    energy_unit: str
    modifier_label: str
    needs: tuple[RequiredMetadata, ...]


@dataclass(frozen=True)
class ScanSet(Result):
    """The scans of several files.

    Attributes
    ----------
    scans, summaries
        In the order of the files, with one summary per scan.
    files
        One per file of the request, in its order.
    warnings
        The errors, warnings, grid placements and ignored columns of all `files`.
    """

    scans: tuple[Scan, ...]
    files: tuple[ScanFile, ...]
    warnings: tuple[str, ...]
    summaries: tuple[ScanSummary, ...] = ()


@dataclass(frozen=True)
class FileOutcome:
    """A file's report and scans, and the companion files that were read with it."""

    file: ScanFile
    scans: tuple[Scan, ...] = ()
    companions: tuple[ScanFile, ...] = ()


@operation
def scans(request: ScansRequest) -> ProgressGenerator[ScanSet]:
    """Read the scans of any number of files; one invalid file does not affect the others.

    Examples
    --------
    >>> dosedesk.read_scans("tank.mcc").scans[0].label
    '100 × 120 mm depth dose'
    """
    files_by_name = {file.name: file for file in request.files}
    outcomes = []
    count = len(request.files)
    for index, file in enumerate(request.files):
        if index % _FILES_PER_PROGRESS == _FILES_PER_PROGRESS - 1:
            yield Progress(index / count, f"Reading {file.name}")
        steps = try_read_file(file, request.settings, CompanionFiles(files_by_name.get))
        outcomes.append((yield from scale_progress(steps, index / count, (index + 1) / count)))
    outcomes += [_restore_file(stored, request.settings) for stored in request.stored]
    return collect_scan_set(outcomes)


def try_read_file(
    file: File, settings: Sequence[ScanSettings], companions: CompanionFiles
) -> ProgressGenerator[FileOutcome]:
    """Read `file`, and report a validation error in the outcome rather than raising it."""
    report = _identify_file(file)
    file_scans: tuple[Scan, ...] = ()
    try:
        result = yield from read_file(file, settings, companions)
        file_scans = result.scans
        report = replace(
            report,
            format=result.format,
            scan_count=len(file_scans),
            warnings=result.warnings,
            asks=result.asks,
            suggestion=suggest_settings(file_scans),
            grid=result.grid,
            layouts=result.layouts,
        )
    except InputError as error:
        report = replace(report, error=error.message)
    return FileOutcome(
        replace(report, companion_names=tuple(companions.requested_names)),
        file_scans,
        tuple(replace(_identify_file(other), companion_of=file.name) for other in companions.files),
    )


def collect_scan_set(outcomes: Sequence[FileOutcome]) -> ScanSet:
    """Combine `outcomes`. A file that another uses as its companion is reported only as that."""
    # An uncertainty image claims its own voxel data too; the dose that it belongs to comes last.
    owners = sorted(outcomes, key=lambda outcome: bool(outcome.scans))
    companions = {file.name: file for outcome in owners for file in outcome.companions}
    all_scans = [
        scan
        for outcome in outcomes
        if outcome.file.name not in companions
        for scan in outcome.scans
    ]
    files = [companions.pop(outcome.file.name, outcome.file) for outcome in outcomes]
    warnings = [file.error for file in files if file.error]
    warnings += [f"{file.name}: {warning}" for file in files for warning in file.warnings]
    warnings += [f"{file.name}: {file.grid.summary}" for file in files if file.grid]
    warnings += [
        f"{file.name}: {layout.summary}"
        for file in files
        for layout in file.layouts
        if layout.ignored_columns
    ]
    summaries = (
        ScanSummary(
            scan.label,
            scan.energy_label,
            get_energy_unit(scan.radiation),
            scan.modifier_label,
            scan.needs,
        )
        for scan in all_scans
    )
    return ScanSet(
        tuple(all_scans), (*files, *companions.values()), tuple(warnings), tuple(summaries)
    )


def _identify_file(file: File) -> ScanFile:
    return ScanFile(file.name, file.compute_sha256(), len(file.content))


def _restore_file(stored: StoredFile, settings: Sequence[ScanSettings]) -> FileOutcome:
    if not stored.scans:
        return FileOutcome(stored.file)
    file_settings = [entry for entry in settings if entry.file == stored.file.name]
    restored_scans, warnings = reapply_settings(stored.scans, stored.settings, file_settings)
    all_warnings = tuple(dict.fromkeys([*warnings, *stored.file.warnings]))
    report = replace(
        stored.file, warnings=all_warnings, suggestion=suggest_settings(restored_scans)
    )
    return FileOutcome(report, tuple(restored_scans))
