"""Converts what a script passes, such as paths and columns of arrays, to a request's fields."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from itertools import groupby
from typing import Any

import numpy as np

from dosedesk.beam.curves.scan import Scan
from dosedesk.checks import FieldType, InputError, get_field_types
from dosedesk.files import File
from dosedesk.serialisation import deserialise_record
from dosedesk.tables.csv_writer import format_csv


def is_scan_sequence(field_type: FieldType) -> bool:
    return field_type.origin is tuple and field_type.get_item_type().kind is Scan


def is_path_accepted(field_type: FieldType) -> bool:
    return field_type.get_item_type().kind in (File, Scan)


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def list_items(value: Any) -> list[Any]:
    """Return `value` as a list, where one item may stand for a list of one."""
    is_single = is_path(value) or isinstance(value, Mapping | File | Scan)
    return [value] if is_single or not hasattr(value, "__iter__") else list(value)


@dataclass
class ArgumentConverter:
    """`settings` apply to the scan files that it reads. `warnings` collects the readers'."""

    settings: Sequence[Any] = ()
    used_setting_indices: set[int] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def convert_arguments(self, record_type: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
        field_types, converted = get_field_types(record_type), dict(arguments)
        for name, value in arguments.items():
            if name not in field_types or value is None:
                continue
            try:
                measured = converted.get("measured") if name == "simulated" else None
                converted[name] = self._convert_value(name, value, field_types[name], measured)
            except InputError as error:
                raise error.prefix_field_path(name) from None
        return converted

    def _convert_value(
        self, name: str, value: Any, field_type: FieldType, measured: Sequence[Scan] | None
    ) -> Any:
        kind = field_type.kind
        if kind is File:
            return convert_file(name, value)
        if is_scan_sequence(field_type):
            return self._load_scans(value, measured)
        if is_path_accepted(field_type):
            return [convert_file(name, item) for item in list_items(value)]
        if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, Mapping):
            return self.convert_arguments(kind, value)
        return value

    def _load_scans(self, value: Any, measured: Sequence[Scan] | None) -> list[Any]:
        scans: list[Any] = []
        for are_paths, items in groupby(list_items(value), is_path):
            for source in [self.read_paths(list(items), measured)] if are_paths else items:
                scans += getattr(source, "scans", [source])
        return [deserialise_record(Scan, scan) for scan in scans]

    def read_paths(self, patterns: Sequence[Any], measured: Sequence[Scan] | None = None) -> Any:
        """Read scan files. A 3-D dose gives the lines of `measured`, if there are any."""
        from dosedesk.beam import scan_paths
        from dosedesk.beam.readers.settings import ScanSettings

        paths = scan_paths.expand_paths(list(map(os.fspath, patterns)))
        settings = scan_paths.build_extraction_settings(paths, measured) if measured else []
        for index, entry in enumerate(self.settings):
            data = {"file": "*", **entry} if isinstance(entry, Mapping) else entry
            record = deserialise_record(ScanSettings, data)
            with suppress(InputError):  # It may name a file of another argument.
                settings += scan_paths.expand_settings([record], paths)
                self.used_setting_indices.add(index)
        scan_set = scan_paths.read_scan_paths(paths, settings)
        self.warnings += scan_set.warnings
        return scan_set

    def check_settings_used(self) -> None:
        for index in set(range(len(self.settings))) - self.used_setting_indices:
            raise InputError("It matches no path among the arguments.", f"settings.{index}")


def convert_file(name: str, value: Any) -> Any:
    """Return the file at a path, or a table of columns or a result's `csv` as a CSV file."""
    if is_path(value):
        return File.read(value)
    if isinstance(csv := getattr(value, "csv", None), str):
        return File(f"{name}.csv", csv.encode())
    if not hasattr(value, "items") or isinstance(value.get("content"), bytes):
        return value
    columns = {str(title): np.asarray(cells) for title, cells in value.items()}
    if len({cells.shape for cells in columns.values()}) != 1 or any(
        cells.ndim != 1 for cells in columns.values()
    ):
        raise InputError("The columns must be one-dimensional and of one length.")
    cells = [
        column if column.dtype.kind == "f" else list(map(_format_cell, column.tolist()))
        for column in columns.values()
    ]
    return File(f"{name}.csv", format_csv(list(columns), cells, digits=17).encode())


def _format_cell(value: object) -> str:
    is_missing = value is None or (isinstance(value, float) and np.isnan(value))
    return "" if is_missing else str(value)
