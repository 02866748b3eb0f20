"""A user's file, the same whether it was dropped on the page or named on the command line."""

import os
from dataclasses import dataclass, field

from dosedesk.checks import InputError

MAX_FILE_BYTES = 256 * 2**20


@dataclass(frozen=True)
class File:
    name: str
    content: bytes = field(repr=False)

    def __post_init__(self) -> None:
        _check_size(self.name, len(self.content))

    @staticmethod
    def read(path: str | os.PathLike[str]) -> File:
        """Read a file from disk. Its `name` is the path as given."""
        name = os.fspath(path)
        try:
            with open(path, "rb") as stream:  # noqa: PTH123 (pathlib slows the command's start)
                _check_size(name, size_bytes := os.fstat(stream.fileno()).st_size)
                # `read` allocates the requested size at once. Only a pipe has no known size.
                return File(name, stream.read(size_bytes or MAX_FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the content to `path`. If that fails, an existing file is left intact."""
        from pathlib import Path

        output = Path(path)
        try:
            if output.exists() and not output.is_file():
                output.write_bytes(self.content)  # A device or a pipe cannot be replaced.
                return
            output = output.resolve()
            temporary = output.with_name(f".dosedesk-{os.urandom(8).hex()}.tmp")
            try:
                with temporary.open("xb") as stream:
                    stream.write(self.content)
                    stream.flush()
                    os.fsync(stream.fileno())
                if output.exists():
                    output.open("ab").close()  # A rename would ignore write protection.
                    temporary.chmod(output.stat().st_mode)
                temporary.replace(output)
            finally:
                temporary.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{os.fspath(path)} cannot be written: {error.strerror}.") from None

    def compute_sha256(self) -> str:
        """The checksum that reports quote."""
        import hashlib

        return hashlib.sha256(self.content).hexdigest()


def _check_size(name: str, size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB per file."
        )
