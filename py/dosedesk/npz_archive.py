"""Versioned files of NumPy arrays under a JSON header, as libraries and trained models use."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dosedesk.checks import InputError
from dosedesk.files import File

# Maps each persisted key to its attribute, or to the attribute and the schema of its records.
type Schema = Mapping[str, str | tuple[str, Schema]]
type Header = dict[str, Any]
type Arrays = dict[str, Any]

# Parsed JSON takes up to 30 times the memory of its text.
_MAX_HEADER_BYTES = 2**20
# What zipfile, json, NumPy and the consistency checks raise for a corrupt or foreign file.
_CORRUPTION_ERRORS = (
    *(ValueError, LookupError, TypeError, EOFError, OSError, RuntimeError, MemoryError),
    *(zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True)
class ArchiveFormat:
    """A file format and its history. Archives hold no pickles.

    Attributes
    ----------
    identifier
        The header's `format`.
    description, remedy, field
        For error messages: what the file is, how to recreate it, and the request field it is in.
    migrations
        Item i converts the header and arrays of version i + 1 to version i + 2, in place.
    """

    identifier: str
    description: str
    remedy: str
    field: str
    max_bytes: int
    migrations: tuple[Callable[[Header, Arrays], None], ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write_archive(self, header: Header, arrays: Arrays) -> bytes:
        text = json.dumps({"format": self.identifier, "version": self.version} | header)
        stream = io.BytesIO()
        np.savez(stream, **arrays, header=np.frombuffer(text.encode(), np.uint8))
        return stream.getvalue()

    def read_archive[Record](self, file: File, build: Callable[[Header, Arrays], Record]) -> Record:
        """Migrate `file` to the current version, and return what `build` makes of it.

        `build` raises `ValueError` if the contents are inconsistent.
        """
        try:
            arrays = self._read_arrays(file.content)
            header = json.loads(arrays.pop("header").tobytes())
            check_consistency(header["format"] == self.identifier and header["version"] >= 1)
            if (version := header["version"]) <= self.version:
                for migrate in self.migrations[version - 1 :]:
                    migrate(header, arrays)
                return build(header, arrays)
        except _CORRUPTION_ERRORS:
            raise InputError(
                f"{file.name} is damaged, or is not a {self.description}. "
                f"Open a fresh copy, or {self.remedy}.",
                self.field,
            ) from None
        raise InputError(
            f"{file.name} has format version {version!r:.20}; this DoseDesk reads up to version "
            f"{self.version}. Update DoseDesk, or {self.remedy}.",
            self.field,
        )

    def _read_arrays(self, content: bytes) -> Arrays:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_consistency(
                sum(member.file_size for member in archive.infolist()) <= self.max_bytes
            )
            check_consistency(archive.getinfo("header.npy").file_size <= _MAX_HEADER_BYTES)
            # Reading a whole member checks its CRC before NumPy parses it.
            return {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }


def check_consistency(condition: object) -> None:
    """Raise `ValueError`, which `read_archive` reports as corruption, unless `condition` holds."""
    if not condition:
        raise ValueError("The archive's contents are inconsistent.")


def encode_record(value: Any, schema: Schema) -> Any:
    """Convert a record, a tuple of records or `None` to data under the persisted keys."""
    if isinstance(value, tuple):
        return [encode_record(item, schema) for item in value]
    if value is None:
        return None
    return {
        key: getattr(value, member)
        if isinstance(member, str)
        else encode_record(getattr(value, member[0]), member[1])
        for key, member in schema.items()
    }


def decode_record(data: Any, schema: Schema) -> Any:
    """Convert the output of `encode_record` to data under the attribute names."""
    if isinstance(data, list):
        return [decode_record(item, schema) for item in data]
    if data is None:
        return None
    return dict(
        (member, data[key])
        if isinstance(member, str)
        else (member[0], decode_record(data[key], member[1]))
        for key, member in schema.items()
    )


def build_schema(*keys: str, **members: str | tuple[str, Schema]) -> Schema:
    """Build a schema from `keys` that equal their attribute's name, and other `members`."""
    return {key: key for key in keys} | members
