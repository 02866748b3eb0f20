"""A TOPAS parameter file with the files that it includes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dosedesk.beam.campaign.document import Document, get_base_name
from dosedesk.checks import InputError

_ASSIGNMENT = re.compile(
    r'(\ufeff?\s*(\w{1,3})\s*:\s*([^\s=]+)\s*=\s*)((?:"[^"]*"|[^#])*?)(\s*(?:#.*)?)'
)
# Most lines are the same in every job.
_match_assignment = lru_cache(maxsize=4096)(_ASSIGNMENT.fullmatch)
_INCLUDE = re.compile(r"\ufeff?\s*includeFile\s*=([^#]*)(#.*)?", re.IGNORECASE)
_COMMENT = re.compile(r"\ufeff?\s*(#.*)?")


@dataclass(slots=True)
class Assignment:
    document: Document
    index: int
    name: str
    value: str

    @property
    def text(self) -> str:
        """The value of a string or a Boolean, which TOPAS compares without case."""
        return self.value.strip('"').casefold()

    def create_error(self, message: str) -> InputError:
        return self.document.create_error(self.index, message)


class ParameterFile:
    """Reads all `documents`. Edits go to `main`, the one that no other includes, and so win."""

    def __init__(self, documents: Sequence[Document]) -> None:
        included = {get_base_name(path) for d in documents for _, path in list_includes(d)}
        mains = [document for document in documents if document.name not in included]
        if len(mains) != 1:
            message = f"There are {len(mains)} main parameter files; give one, and its includes."
            raise InputError(message, "templates")
        self.main = mains[0]
        self._assignments: dict[str, Assignment] = {}
        self._read_document(self.main, {d.name: d for d in documents if d is not self.main})

    def get_assignment(self, name: str) -> Assignment | None:
        return self._assignments.get(name.casefold())

    def find_assignments(self, category: str, member: str) -> dict[str, Assignment]:
        """Return each assignment to `category`/NAME/`member`, by NAME."""
        prefix, suffix = f"{category}/".casefold(), f"/{member}".casefold()
        return {
            assignment.name[len(prefix) : -len(suffix)]: assignment
            for key, assignment in self._assignments.items()
            if key.startswith(prefix) and key.endswith(suffix, len(prefix) + 1)
        }

    def set_value(self, kind: str, name: str, value: str) -> None:
        current = self.get_assignment(name)
        match = current and _match_assignment(current.document.lines[current.index])
        if current and match and current.document is self.main:
            self.main.lines[current.index] = match[1] + value + match[5]
        else:
            self.main.append_line(f"{match[2] if match else kind}:{name} = {value}")

    def _read_document(self, document: Document, others: Mapping[str, Document]) -> None:
        for _, path in list_includes(document):
            if child := others.get(get_base_name(path)):
                self._read_document(child, {k: d for k, d in others.items() if d is not child})
        is_in_vector = False
        for index, line in enumerate(document.lines):
            if match := _match_assignment(line):
                previous = self._assignments.get(key := match[3].casefold())
                if previous and previous.document is document:
                    message = f"{match[3]} is already set on line {previous.index + 1}."
                    raise document.create_error(index, message)
                self._assignments[key] = Assignment(document, index, match[3], match[4])
                is_in_vector = "v" in match[2].lower()
            elif not (_COMMENT.fullmatch(line) or _INCLUDE.fullmatch(line)) and (
                "=" in line or not is_in_vector
            ):
                message = f"expected type:Name = value, not {line.strip()!r:.60}."
                raise document.create_error(index, message)


def list_includes(document: Document) -> list[tuple[int, str]]:
    """Return the line index and the path of each included file."""
    matches = enumerate(map(_INCLUDE.fullmatch, document.lines))
    return [(index, path) for index, match in matches if match for path in match[1].split()]
