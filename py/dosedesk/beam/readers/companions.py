"""Files that belong to another: the voxel data of a header, or the uncertainties of a dose."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from dosedesk.files import File

# By the extension of a file of bare voxel data, that of its header.
_HEADER_EXTENSIONS = {".raw": ".mhd", ".zraw": ".mhd", ".bin": ".binheader"}


@dataclass
class CompanionFiles:
    """Looks up the companions of one file, and records the look-ups.

    Attributes
    ----------
    load
        Returns the file with a name, or `None` if there is none.
    requested_names
        Every name that was looked up.
    files
        The companions that were found.
    """

    load: Callable[[str], File | None] = lambda _: None
    requested_names: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)

    def find_file(self, *names: str) -> File | None:
        """Return the first file of `names` that exists."""
        for name in dict.fromkeys(names):
            self.requested_names.append(name)
            if file := self.load(name):
                self.files.append(file)
                return file
        return None


def split_extension(name: str) -> tuple[str, str]:
    """Split before the last dot of the base name, with either directory separator.

    >>> split_extension("run.1/dose.mhd"), split_extension("run.1/dose")
    (('run.1/dose', '.mhd'), ('run.1/dose', ''))
    """
    extension = re.search(r"\.[^./\\]*$", name)
    return (name[: extension.start()], extension[0]) if extension else (name, "")


def get_sibling_name(name: str, path: str) -> str:
    """Return the base name of `path` in the directory of `name`, so no header can leave it."""
    return re.sub(r"[^/\\]*$", "", name) + re.split(r"[/\\]", path)[-1]


def get_header_name(name: str) -> str | None:
    """Return the header's name if `name` has the extension of bare voxel data."""
    stem, extension = split_extension(name)
    header_extension = _HEADER_EXTENSIONS.get(extension.lower())
    return stem + header_extension if header_extension else None
