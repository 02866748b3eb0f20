"""The operation that validates and describes a library's file."""

from dataclasses import dataclass

from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.library import LibraryDescription, describe_library
from dosedesk.checks import ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation


@dataclass(frozen=True)
class OpenLibraryRequest(ValidatedRecord):
    """The library to open.

    Attributes
    ----------
    library
        Its file, or `None` for the built-in library.
    """

    library: File | None = None


@operation
def open(request: OpenLibraryRequest) -> LibraryDescription:
    """Validate a library's file, and describe it.

    Examples
    --------
    >>> dosedesk.open_library().heading
    "PRIMO's model of a Clinac 2300C/D at 6 MV"
    """
    return describe_library(load_library(request.library))
