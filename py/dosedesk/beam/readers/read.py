"""Read one file's scans, in any supported format."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.readers import plausibility, registry
from dosedesk.beam.readers.companions import CompanionFiles, get_header_name
from dosedesk.beam.readers.dose_grid.alignment import GridPlacement, align_grid
from dosedesk.beam.readers.dose_grid.curve_extraction import extract_curves
from dosedesk.beam.readers.dose_grid.grid import DoseGrid
from dosedesk.beam.readers.field_orientation import orient_fields
from dosedesk.beam.readers.raw_curve import MAX_SCANS, RawCurve, SkippedCurve, TableLayout
from dosedesk.beam.readers.settings import ScanSettings, apply_settings, merge_settings
from dosedesk.beam.readers.text_source import Source
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator, run_to_completion
from dosedesk.tables.decoding import read_text
from dosedesk.tables.workbook import is_workbook, read_workbook

_SCANS_PER_STEP = 40
_MAX_WARNINGS = 8

type MissingUnit = Literal["unit", "field_unit"]


@dataclass(frozen=True)
class ReadResult:
    """One file's scans, and how they were read. `ScanFile` documents most fields."""

    format: str
    scans: tuple[Scan, ...]
    warnings: tuple[str, ...]
    asks: tuple[MissingUnit, ...]
    grid: GridPlacement | None
    layouts: tuple[TableLayout, ...]
    companions: tuple[File, ...]


@dataclass
class _ScanAccumulator:
    """Collects the outputs of format readers. `curve_count` includes skipped curves."""

    format: str = ""
    curve_count: int = 0
    scans: list[Scan] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unitless_field_indices: set[int] = field(default_factory=set)
    ambiguous_side_indices: set[int] = field(default_factory=set)
    grid: GridPlacement | None = None
    layouts: list[TableLayout] = field(default_factory=list)

    def read_source(self, source: Source, scan_format: registry.Format) -> ProgressGenerator[None]:
        for output in scan_format.read_source(source):
            match output:
                case Progress():
                    yield output
                case TableLayout():
                    self.layouts.append(output)
                case DoseGrid():
                    self.grid, warnings = align_grid(output, source.settings)
                    self.warnings += [*output.warnings, *warnings]
                    for curve in extract_curves(output, self.grid, source.settings):
                        self._add_curve(source.file.name, curve)
                case _:
                    self._add_curve(source.file.name, output)
                    if self.curve_count % _SCANS_PER_STEP == 0:
                        fraction = self.curve_count / (self.curve_count + 200)
                        yield Progress(fraction, f"Reading {source.name}")
        self.format = self.format or scan_format.title

    def _add_curve(self, file_name: str, curve: RawCurve | SkippedCurve) -> None:
        index, self.curve_count = self.curve_count, self.curve_count + 1
        if self.curve_count > MAX_SCANS:
            raise InputError(f"{file_name} holds more than the limit of {MAX_SCANS:,} scans.")
        try:
            if isinstance(curve, SkippedCurve):
                raise InputError(curve.reason)
            self.scans.append(curve.build_scan(file_name, index))
        except InputError as error:
            self.warnings.append(f"Scan {index + 1} is omitted. {error.message}")
            return
        if curve.warning:
            self.warnings.append(f"Scan {index + 1}: {curve.warning}")
        if curve.needs_field_unit:
            self.unitless_field_indices.add(index)
        if curve.has_ambiguous_sides:
            self.ambiguous_side_indices.add(index)


def read_scans(file: File, settings: Sequence[ScanSettings] = ()) -> tuple[Scan, ...]:
    """Read the scans of `file`.

    Parameters
    ----------
    file
        If its name is a path, companion files such as the `.raw` of a `.mhd` are read from disk.
    settings
        Those with the file's name are applied.

    Raises
    ------
    InputError
        If the file holds no usable scan.
    """
    return run_to_completion(read_file(file, settings, CompanionFiles(load_from_disk))).scans


def load_from_disk(path: str) -> File | None:
    return File.read(path) if os.path.isfile(path) else None  # noqa: PTH113 (pathlib imports slowly)


def resolve_header_path(path: str) -> str:
    """Return the path of the header beside a file of bare voxel data, or else `path`."""
    header_path = get_header_name(path)
    return header_path if header_path and os.path.isfile(header_path) else path  # noqa: PTH113


def read_path(path: str, settings: Sequence[ScanSettings] = ()) -> ProgressGenerator[ReadResult]:
    """Read a file from disk with its companions. `path` may name the header or the voxel data."""
    header_path = resolve_header_path(path)
    settings = [replace(entry, file=header_path) for entry in settings if entry.file == path]
    return read_file(File.read(header_path), settings, CompanionFiles(load_from_disk))


def read_file(
    file: File, settings: Sequence[ScanSettings] = (), companions: CompanionFiles | None = None
) -> ProgressGenerator[ReadResult]:
    """Read `file`, and apply those of the `settings` that have its name."""
    settings = [entry for entry in settings if entry.file == file.name]
    source = Source(
        file, "", merge_settings(settings, file.name, None), companions or CompanionFiles()
    )
    accumulator = _ScanAccumulator()
    try:
        if binary_format := registry.detect_binary_format(file):
            yield from accumulator.read_source(source, binary_format)
        elif is_workbook(file):
            yield from _read_sheets(source, accumulator)
        else:
            yield from _read_text(source, accumulator)
    except InputError as error:
        if header_name := get_header_name(file.name):
            raise InputError(
                f"{file.name} looks like voxel data, which are read through their header. "
                f"Add {header_name}."
            ) from None
        is_named = error.message.startswith(file.name)
        raise InputError(error.message if is_named else f"{file.name}: {error.message}") from None
    if not accumulator.scans:
        reason = next(iter(accumulator.warnings), "It has no curve of 3 points or more.")
        raise InputError(f"{file.name} holds no usable scan. {reason}")
    oriented_scans = orient_fields(accumulator.scans, accumulator.ambiguous_side_indices)
    scans, warnings = apply_settings(oriented_scans, settings)
    warnings += [*accumulator.warnings, *plausibility.warn_of_wrong_widths(scans)]
    if (hidden_count := len(warnings) - _MAX_WARNINGS) > 1:
        warnings[_MAX_WARNINGS:] = [f"There are {hidden_count} more warnings like these."]
    is_missing: dict[MissingUnit, bool] = {
        "unit": not all(scan.unit_known for scan in scans),
        "field_unit": any(
            scan.index in accumulator.unitless_field_indices and not scan.field_mm for scan in scans
        ),
    }
    return ReadResult(
        accumulator.format,
        tuple(scans),
        tuple(warnings),
        tuple(unit for unit, missing in is_missing.items() if missing),
        accumulator.grid,
        tuple(accumulator.layouts),
        tuple(source.companions.files),
    )


def _read_text(source: Source, accumulator: _ScanAccumulator) -> ProgressGenerator[None]:
    source = replace(source, text=read_text(source.file).replace("\xa0", " "))
    text_format = registry.detect_text_format(source)
    try:
        yield from accumulator.read_source(source, text_format)
    except InputError:
        if registry.is_prose(source.text):
            message = "is a text document, in no scan format that DoseDesk knows."
            raise InputError(f"{source.name} {message}") from None
        if text_format is not registry.COLUMNS:
            plausibility.check_last_line(source)
        raise
    plausibility.check_last_line(source)
    if text_format.ending == "unmarked" and accumulator.scans:
        accumulator.warnings += plausibility.warn_of_partial_scan(accumulator.scans)


def _read_sheets(source: Source, accumulator: _ScanAccumulator) -> ProgressGenerator[None]:
    sheets = read_workbook(source.file)
    if requested := source.settings.sheet:
        titles = [title for title in sheets if title.casefold() == requested.strip().casefold()]
        if not titles:
            names = ", ".join(sheets)
            raise source.create_error(f"It has no sheet {requested}; its sheets are {names:.300}.")
        sheets = {titles[0]: sheets[titles[0]]}
    for title, rows in sheets.items():
        text = "".join("\t".join(map(_flatten_cell, row)) + "\n" for row in rows)
        if not text.strip():
            continue
        sheet_source = replace(source, text=text, sheet=title)
        try:
            yield from accumulator.read_source(
                sheet_source, registry.detect_text_format(sheet_source)
            )
        except InputError as error:
            accumulator.warnings.append(error.message.removeprefix(f"{source.file.name}, "))


def _flatten_cell(text: str) -> str:
    return " ".join(text.replace('"', "'").split())
