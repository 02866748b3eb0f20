"""A user's input file, edited line by line so that every other byte is kept."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PureWindowsPath

from dosedesk.checks import InputError
from dosedesk.files import File

_MAX_TEMPLATE_BYTES = 2**20
# `{{name}}` is a literal `{name}`, and `${name}` is the shell's.
_PLACEHOLDER = re.compile(r"\{(\{[^\W\d]\w*\})\}|(?<!\$)\{([^\W\d]\w*)\}")
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


@dataclass(frozen=True)
class LineChange:
    """One line of a template that differs in a job's input.

    Attributes
    ----------
    template, line
        The template's name, and the line's number from 1; `None` for a line that is appended.
    before, after
        The text in the template and in the input. Either may be empty.
    """

    template: str
    line: int | None
    before: str
    after: str


class Document:
    """The lines of a template. An edit never renumbers them, so errors cite the user's file."""

    def __init__(self, template: File) -> None:
        self.name, self.suffix, self._original, self._endings = _parse_template(template)
        self._deleted: set[int] = set()
        self._appended: list[str] = []
        self.lines = list(self._original)

    @property
    def placeholders(self) -> set[str]:
        return find_placeholders("\n".join(self._original))

    def fill_placeholders(self, values: Mapping[str, str]) -> None:
        for index, line in enumerate(self.lines):
            try:
                self.lines[index] = fill_placeholders(line, values) if "{" in line else line
            except InputError as error:
                raise self.create_error(index, error.message) from None

    def get_line(self, index: int, expected: str) -> str:
        if index >= len(self.lines):
            raise self.create_error(len(self.lines) - 1, f"the file ends before {expected}.")
        return self.lines[index]

    def delete_line(self, index: int) -> None:
        self.lines[index] = ""
        self._deleted.add(index)

    def append_line(self, text: str) -> None:
        self._appended.append(text)

    def create_error(self, index: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {index + 1}: {message}", "templates")

    def count_changes(self) -> int:
        return sum(map(operator.ne, self._original, self.lines, strict=True)) + len(self._appended)

    def list_changes(self) -> list[LineChange]:
        pairs = enumerate(zip(self._original, self.lines, strict=True), 1)
        return [
            *(
                LineChange(self.name, number, _make_printable(before), _make_printable(after))
                for number, (before, after) in pairs
                if before != after
            ),
            *(LineChange(self.name, None, "", text) for text in self._appended),
        ]

    def encode_content(self) -> bytes:
        newline = self._endings[0] or "\n"
        text = "".join(
            line.replace("\n", newline) + ending
            for index, (line, ending) in enumerate(zip(self.lines, self._endings, strict=True))
            if index not in self._deleted
        )
        if self._appended:
            text += newline * (not self._endings[-1]) + newline.join([*self._appended, ""])
        return text.encode(errors="surrogateescape")


def get_base_name(path: str) -> str:
    return PureWindowsPath(path).name


def find_placeholders(text: str) -> set[str]:
    return {name for _, name in _PLACEHOLDER.findall(text) if name}


def fill_placeholders(
    text: str, values: Mapping[str, str], quote: Callable[[str, str], str] | None = None
) -> str:
    """Replace each `{name}` in `text`. `quote` takes a value and the text that precedes it."""

    def substitute_value(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        if match[2] not in values:
            raise InputError(
                f"{match[0]} is not a placeholder; they are {', '.join(values)}. For literal "
                f"braces, write {{{match[0]}}}."
            )
        return quote(values[match[2]], text[: match.start()]) if quote else values[match[2]]

    return _PLACEHOLDER.sub(substitute_value, text)


def format_decimal(value: float) -> str:
    """Return at most six decimals and no exponent, which every code reads.

    >>> format_decimal(6.0), format_decimal(-1e-9), format_decimal(0.1 / 3)
    ('6.0', '0.0', '0.033333')
    """
    text = f"{value:z.6f}".rstrip("0")
    return text + "0" * text.endswith(".")


def _make_printable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


@lru_cache(maxsize=16)
def _parse_template(template: File) -> tuple[str, str, tuple[str, ...], tuple[str, ...]]:
    """Return the template's name, its extension, its lines, and the ending of each line."""
    path = PureWindowsPath(template.name)
    if len(template.content) > _MAX_TEMPLATE_BYTES or not template.content.strip():
        limit = f"{_MAX_TEMPLATE_BYTES // 2**20} MB"
        raise InputError(f"{path.name} is empty or larger than {limit}.", "templates")
    if b"\0" in template.content:
        raise InputError(f"{path.name} is not plain text; save it as UTF-8.", "templates")
    pairs = _LINE.findall(template.content.decode(errors="surrogateescape"))[:-1]
    lines, endings = zip(*pairs, strict=True)
    return path.name, path.suffix, lines, endings
