"""Runs other libraries for comparison, each in a virtual environment of its own."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tools.environment import IGNORE_METADATA, INTERPRETER, PIP_INSTALL, create_virtual_environment
from tools.project import CACHE, run_program

# The arguments of each `pip install`. numba, pymedphys's fastest path, rejects NumPy 2.6.
PEERS = {
    "pymedphys": [
        ("numba==0.68.1", "numpy==2.5.5", "scipy==1.18.1", "tomlkit", "typing_extensions"),
        (*IGNORE_METADATA, "pymedphys==0.41.0"),
    ],
    # py-linq pins a release of `future` that has no wheel.
    "pylinac": [
        (
            *("numpy", "scipy", "matplotlib", "scikit-image==0.27.0rc1", "pydicom<3", "pydantic"),
            *("argue", "plotly", "quaac", "reportlab", "tabulate", "tqdm", "six", "future"),
        ),
        (*IGNORE_METADATA, "pylinac==3.49.0", "py-linq==1.4.0"),
    ],
}

_SERVER = """
import json, sys
for line in sys.stdin:
    exec(json.loads(line))
    print(file=sys.__stdout__, flush=True)
"""


@cache
def install_peer(name: str) -> Path:
    """Return the interpreter of the environment that holds the peer `name`."""
    directory = CACHE / f"peer-{name}"
    create_virtual_environment(directory)
    for arguments in PEERS[name]:
        run_program(directory / INTERPRETER, "-I", *PIP_INSTALL, *arguments)  # Ignores our path.
    return directory / INTERPRETER


@contextmanager
def start_peer(name: str) -> Iterator:
    """Yield a function that runs code in one process of the peer, and waits until it ends.

    The round trip adds some 50 µs, so time only calls that take far longer.
    """
    command = [install_peer(name), "-c", f"import sys; sys.stdout = sys.stderr\n{_SERVER}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, encoding="utf-8") as process:

        def run_code(code: str) -> None:
            print(json.dumps(code), file=process.stdin, flush=True)
            if not process.stdout.readline():
                raise RuntimeError(f"{name} failed on {code:.200}")

        yield run_code
