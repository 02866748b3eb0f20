"""A campaign's directory on disk."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from dosedesk.beam.campaign.manifest import MANIFEST_NAME
from dosedesk.beam.campaign.writer import SHARED_NAMES, is_executable
from dosedesk.checks import InputError
from dosedesk.files import File


def read_existing_campaign(directory: str | os.PathLike[str]) -> tuple[File, ...]:
    """Return the files that `write_campaign` takes as `existing`; none if there is no campaign."""
    if not Path(directory, MANIFEST_NAME).exists():
        return ()
    return tuple(File.read(Path(directory, name)) for name in SHARED_NAMES)


def find_pending_files(
    directory: Path, files: Sequence[File], replaceable: Mapping[str, str]
) -> list[tuple[File, File | None]]:
    """Return each file that `directory` lacks, with the version that it replaces.

    Raises `InputError` if one exists with other content, unless `replaceable` has its checksum.
    """
    pending: list[tuple[File, File | None]] = []
    for file in files:
        path = directory / file.name
        current = File.read(path) if os.path.lexists(path) else None
        if current and current.content == file.content:
            continue
        if current and current.compute_sha256() != replaceable.get(file.name):
            raise InputError(f"{path} exists, and would be overwritten; choose another directory.")
        pending.append((file, current))
    return pending


def write_pending_files(directory: Path, pending: Sequence[tuple[File, File | None]]) -> None:
    """Write the files. After a failure, the directory's files are as they were."""
    started: list[tuple[Path, File | None]] = []
    try:
        for file, previous in pending:
            path = directory / file.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if previous:
                file.write(path)
                started.append((path, previous))
                continue
            with path.open("xb") as stream:
                started.append((path, None))
                stream.write(file.content)
            if is_executable(file.name):
                path.chmod(path.stat().st_mode | 0o111)
    except BaseException as error:
        for path, previous in started:
            if previous:
                previous.write(path)
            else:
                path.unlink()
        if isinstance(error, OSError):
            raise InputError(f"{directory} cannot be written: {error.strerror}.") from None
        raise
