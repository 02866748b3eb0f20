"""The project's paths, and helpers to run programs and cache build outputs."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / ".cache"
DIST = ROOT / "dist"
WEB = ROOT / "web"
NODE_MODULES = ROOT / "node_modules"
SHARED = Path(os.environ.get("DOSEDESK_TEST_DATA", ROOT.parent / "shared"))

# NumPy's threads compete with parallel tests, and timings are for one thread.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def print_step(step: str) -> None:
    print(f"== {step}", flush=True)


def run_program(*command: str | Path) -> None:
    """Run a program in the project's directory. If it fails, it has said why, so only stop."""
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(f"Stopped: {' '.join(map(str, command))} ended with status {status}.")


def find_node_program(name: str) -> str:
    """The path of `node` or `npm`, which is npm.cmd on Windows."""
    return shutil.which(name) or sys.exit(f"{name} is not on PATH: install Node.js.")


def compute_digest(*parts: bytes) -> str:
    """A short name for some content."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part).digest())
    return digest.hexdigest()[:12]


def write_atomically(path: Path, content: bytes) -> None:
    """Write so that a reader, or another build, never sees part of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    temporary_path.write_bytes(content)
    temporary_path.replace(path)


def build_cached(name: str, key: str, build_content: Callable[[], bytes]) -> bytes:
    """The result of `build_content`, kept until `key` changes."""
    with suppress(FileNotFoundError):
        cached_key, _, content = (CACHE / name).read_bytes().partition(b"\n")
        if cached_key == key.encode():
            return content
    content = build_content()
    write_atomically(CACHE / name, key.encode() + b"\n" + content)
    return content
