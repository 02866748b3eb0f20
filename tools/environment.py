"""Sets up .venv/ and node_modules/. Runs on the bare Python that started build.py."""

import os
import subprocess
import sys
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tools.project import (
    NODE_MODULES,
    ROOT,
    compute_digest,
    find_node_program,
    print_step,
    run_program,
)

VENV = ROOT / ".venv"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = VENV / INTERPRETER
LOCK = ROOT / "requirements-lock.txt"
# Wheels only: compiling NumPy or SciPy takes minutes, and needs a compiler.
PIP_INSTALL = ("-m", "pip", "install", "-qq", "--only-binary=:all:", "--disable-pip-version-check")
# pymedphys is pure Python, but declares Python below 3.13 and dependencies that we do not use.
IGNORE_METADATA = ("--no-deps", "--ignore-requires-python")


def install_dependencies(extra: str | None) -> None:
    """Install the package with one of its extras, and the front end's packages."""
    npm = find_node_program("npm")
    pip_install = (PYTHON, *PIP_INSTALL, "--constraint", LOCK)
    create_virtual_environment(VENV)

    with _track_step(VENV / f"{extra or 'base'}.done", LOCK, ROOT / "pyproject.toml") as needed:
        if needed:
            print_step("Installing Python packages")
            # The bundled pip may not know the WebAssembly platform tag.
            run_program(*pip_install, "pip")
            run_program(*pip_install, "--editable", f".[{extra}]" if extra else ".")
            if extra == "test":
                run_program(*pip_install, *IGNORE_METADATA, "pymedphys")

    with _track_step(NODE_MODULES / ".done", ROOT / "package-lock.json") as needed:
        if needed:
            print_step("Installing Pyodide and the front end's packages")
            options = ("--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--include=dev")
            run_program(npm, "install", *options)


def create_virtual_environment(directory: Path) -> None:
    """Create a virtual environment, replacing one from another minor version of Python."""
    stamp = directory / f"created-{sys.implementation.cache_tag}.done"
    if not (stamp.exists() and (directory / INTERPRETER).exists()):
        print_step(f"Creating {directory.relative_to(ROOT)}")
        venv.create(directory, with_pip=True, clear=True)
        stamp.touch()


def run_job(job: str, options: Sequence[str]) -> int:
    """Run tools/<job>.py in .venv/. Paths among the options count from the caller's directory."""
    variables = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    command = [str(PYTHON), "-m", f"tools.{job}", *options]
    if os.name == "posix":  # Replace this process, so that signals reach the job.
        os.execve(PYTHON, command, variables)
    try:
        return subprocess.run(command, env=variables, check=False).returncode
    except KeyboardInterrupt:
        return 130


@contextmanager
def _track_step(stamp: Path, *inputs: Path) -> Iterator[bool]:
    """Whether a step has yet to be done for these inputs; notes it as done if it ends well."""
    key = compute_digest(os.fsencode(ROOT), *(path.read_bytes() for path in inputs))
    needed = not stamp.exists() or stamp.read_text("ascii") != key
    yield needed
    if needed:
        stamp.write_text(key, "ascii")
