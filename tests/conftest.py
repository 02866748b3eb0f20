import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from dosedesk.cli import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The directory of outside data, `beam/` and `scans/`, which the project may not hold."""
    directory = Path(os.environ.get("DOSEDESK_TEST_DATA", ROOT.parent / "shared"))
    if not ((directory / "beam").is_dir() and (directory / "scans").is_dir()):
        abort_test = pytest.fail if os.environ.get("DOSEDESK_REQUIRE_TEST_DATA") else pytest.skip
        abort_test(f"{directory} holds no beam/ and scans/: set DOSEDESK_TEST_DATA")
    return directory


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def command(capsys):
    """Runs `dosedesk` in this process."""

    def run_command(*argv):
        status = main([str(argument) for argument in argv])
        return Outcome(status, *capsys.readouterr())

    return run_command
