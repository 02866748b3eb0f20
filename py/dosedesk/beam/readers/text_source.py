"""The input of a format reader: a file's text, with parsers for its blocks, rows and numbers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.readers.companions import CompanionFiles, get_sibling_name, split_extension
from dosedesk.beam.readers.settings import ScanSettings
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.tables.number_parsing import parse_number

MAX_MAGNITUDE = 1e100
_CHUNK_CHARACTERS = 400_000
_ROW_START = re.compile(r'(?m)^[ \t;,"]*[-+−]?[.,]?\d')
_FOOTER_LINE = re.compile(r'(?m)[ \t;,"]*(?:$|[^\W\d]{2})')
# Fortran writes 1.5D-3, and drops the letter before an exponent of three digits.
_FORTRAN_EXPONENT = re.compile(r"(?<=\d)(?:[dD](?=[-+]\d+$)|(?=[-+]\d{3}$))")


@dataclass(frozen=True)
class Source:
    """One file, or one `sheet` of a workbook. Offsets count characters of `text`.

    `text` is empty for a binary format.
    """

    file: File
    text: str
    settings: ScanSettings
    companions: CompanionFiles = field(default_factory=CompanionFiles)
    sheet: str = ""

    @property
    def name(self) -> str:
        return f"{self.file.name}, sheet {self.sheet}" if self.sheet else self.file.name

    @cached_property
    def lower_text(self) -> str:
        """The text in lower case, with the same offsets."""
        return self.get_lower_text()

    def get_lower_text(self, start: int = 0, end: int | None = None) -> str:
        return self.text[start:end].encode("ascii", "replace").lower().decode("ascii")

    def find_markers(self, marker: str, start: int = 0, end: int | None = None) -> Iterator[int]:
        """Yield each offset of `marker` in any letter case, with no copy of the whole text."""
        for chunk_start, chunk_end in self._split_chunks(start, end):
            for match in re.finditer(marker, self.get_lower_text(chunk_start, chunk_end)):
                yield chunk_start + match.start()

    def get_line_number(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def create_error(self, message: str, line_number: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line_number}' if line_number else ''}: {message}")

    def create_truncation_error(self, evidence: str) -> InputError:
        """`evidence` is a clause, such as `it has no END`."""
        return InputError(f"{self.name} is truncated or damaged: {evidence}. Export it again.")

    def check_count(self, actual: int, expected: float | None, noun: str) -> None:
        """Raise if there are fewer `noun` than the count that the file states, if any."""
        if expected is not None and actual < expected:
            raise self.create_truncation_error(f"it holds {actual:,} of {expected:,.0f} {noun}")

    def check_voxel_count(self, actual: int, expected: int) -> None:
        if actual != expected:
            evidence = f"it holds {actual:,} voxels where its header gives {expected:,}"
            raise self.create_truncation_error(evidence)

    def find_voxel_data(self, stated_path: str) -> File:
        """Return the file that a header names. A renamed pair still states its original name."""
        name, stated_name = self.file.name, get_sibling_name(self.file.name, stated_path)
        candidates = split_extension(name)[0] + split_extension(stated_name)[1], stated_name
        if not (file := self.companions.find_file(*(c for c in candidates if c != name))):
            raise self.create_error(f"It is only a header. Add its voxel data, {stated_name}.")
        return file

    def find_blocks(
        self, opening: str, closing: str, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, int]]:
        """Yield the offsets of the text between each pair of markers, in any letter case."""
        find = self.lower_text.find
        while (start := find(opening.lower(), start, end)) >= 0:
            start += len(opening)
            stop = find(closing.lower(), start, end)
            if stop < 0 or find(opening.lower(), start, stop) >= 0:
                evidence = f"{opening} on line {self.get_line_number(start)} has no {closing}"
                raise self.create_truncation_error(evidence)
            yield start, stop
            start = stop + len(closing)

    def find_first_row(self, start: int = 0, end: int | None = None) -> int:
        """Return the offset of the first line that starts with a number, or `end`."""
        end = len(self.text) if end is None else end
        match = _ROW_START.search(self.text, start, end)
        return match.start() if match else end

    def find_footer(self) -> int:
        """Return the offset of any blank lines and text, such as a total, below the last row."""
        end = len(self.text)
        while end and _FOOTER_LINE.match(self.text, start := self.text.rfind("\n", 0, end - 1) + 1):
            end = start
        return end

    def _split_chunks(
        self, start: int, end: int | None = None, boundary: str = "\n"
    ) -> Iterator[tuple[int, int]]:
        """Yield the offsets of chunks that take some milliseconds each to parse."""
        end = len(self.text) if end is None else end
        pattern = re.compile(boundary)
        while start < end:
            match = pattern.search(self.text, start + _CHUNK_CHARACTERS, end)
            stop = match.end() if match else end
            yield start, stop
            start = stop

    def report_progress(self, offset: int) -> Progress:
        return Progress(offset / max(len(self.text), 1), f"Reading {self.name}")

    def parse_rows(
        self,
        start: int,
        end: int,
        columns: Sequence[int],
        *,
        separators: str = "",
        comment: str = "#",
    ) -> Floats:
        """Parse some `columns` of the lines between two offsets, as an array (rows, columns).

        Numbers are separated by white space, semicolons or `separators`, and may have decimal
        commas.
        """
        text = self.text[start:end]
        for character in separators + ';"':
            text = text.replace(character, " ")
        lines = text.replace(",", ".").split("\n")
        if not any(line.partition(comment)[0].strip() for line in lines):
            return np.empty((0, len(columns)))
        with suppress(ValueError):
            values = np.loadtxt(lines, comments=comment, usecols=columns, ndmin=2)
            if abs(values).max() < MAX_MAGNITUDE:
                return values
        rows = enumerate(
            (line.partition(comment)[0].split() for line in lines), self.get_line_number(start)
        )
        return np.array([self._parse_row(*row, columns) for row in rows if row[1]])

    def parse_rows_in_chunks(
        self, start: int, columns: Sequence[int], *, end: int | None = None, separators: str = ""
    ) -> ProgressGenerator[Floats]:
        """Like `parse_rows`, for millions of lines."""
        chunks = [np.empty((0, len(columns)))]
        for chunk_start, chunk_end in self._split_chunks(start, end):
            yield self.report_progress(chunk_start)
            chunks.append(self.parse_rows(chunk_start, chunk_end, columns, separators=separators))
        return np.concatenate(chunks)

    def parse_all_numbers(self, start: int = 0) -> ProgressGenerator[Floats]:
        """Parse every number from `start` on, however the lines are wrapped."""
        chunks = [np.empty(0)]
        for chunk_start, chunk_end in self._split_chunks(start, boundary=r"\s"):
            yield self.report_progress(chunk_start)
            chunks.append(self._parse_numbers(chunk_start, chunk_end))
        return np.concatenate(chunks)

    def _parse_numbers(self, start: int, end: int) -> Floats:
        text = self.text[start:end].replace(",", ".")
        if text.isspace():
            return np.empty(0)
        with suppress(ValueError):
            values = np.loadtxt([text.replace("\n", " ")], comments=None, ndmin=1)
            if abs(values).max() < MAX_MAGNITUDE:
                return values
        rows = enumerate(map(str.split, text.split("\n")), self.get_line_number(start))
        return np.concatenate([self._parse_row(*row, range(len(row[1]))) for row in rows if row[1]])

    def _parse_row(self, line_number: int, cells: list[str], columns: Sequence[int]) -> list[float]:
        if len(cells) <= max(columns):
            message = (
                f"{' '.join(cells)!r:.60} is incomplete; a row needs {max(columns) + 1} numbers."
            )
            raise self.create_error(message, line_number)
        try:
            literals = (_FORTRAN_EXPONENT.sub("e", cells[column]) for column in columns)
            values = [parse_number(literal, "A value") for literal in literals]
        except InputError as error:
            raise self.create_error(error.message, line_number) from None
        if abs(largest := max(values, key=abs)) >= MAX_MAGNITUDE:
            message = f"{largest:g} is too large to be a position or a dose."
            raise self.create_error(message, line_number)
        return values
