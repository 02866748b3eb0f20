"""Builds the site, then runs every linter, type check and test."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import sync_playwright

from tools import browsers, site
from tools.project import NODE_MODULES, ONE_THREAD, ROOT, find_node_program, print_step

MAX_PROCESSES = 4  # Each runs a browser of its own.


def list_checks() -> dict[str, list[str]]:
    python, node = [sys.executable, "-m"], find_node_program("node")
    biome = [node, str(NODE_MODULES / "@biomejs" / "biome" / "bin" / "biome")]
    tsc = [node, str(NODE_MODULES / "typescript" / "bin" / "tsc")]
    return {
        "mypy": [*python, "mypy"],
        "ruff check": [*python, "ruff", "check"],
        "ruff format": [*python, "ruff", "format", "--check"],
        "Biome": [*biome, "ci", "--error-on-warnings", "--colors=off"],
        "tsc": tsc,
        "tsc, service worker": [*tsc, "--project", "web/runtime/service-worker"],
    }


def run_check(name: str, command: list[str]) -> bool:
    """Runs a check. Its output is shown whole, and only if it fails."""
    process = subprocess.run(
        command, cwd=ROOT, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    print_step(
        f"{name}: FAILED\n{process.stdout}{process.stderr}"
        if process.returncode
        else f"{name}: clean"
    )
    return process.returncode == 0


def run_pytest(options: list[str]) -> bool:
    print_step("pytest")
    processes = min(os.cpu_count() or 1, MAX_PROCESSES)
    command = [sys.executable, "-m", "pytest", f"-n{processes}", "--dist=worksteal", *options]
    variables = os.environ | ONE_THREAD
    return subprocess.run(command, cwd=ROOT, env=variables, check=False).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(
        "build.py test", description=__doc__, epilog="Other arguments go to pytest."
    )
    parser.add_argument("--no-lint", action="store_true", help="run only the tests")
    arguments, pytest_options = parser.parse_known_args()

    with ThreadPoolExecutor(2) as pool:
        installed = pool.submit(_install_browsers)
        site.build_site()
        checks = {} if arguments.no_lint else list_checks()
        outcomes = dict(zip(checks, pool.map(run_check, checks, checks.values()), strict=True))
        installed.result()
    outcomes["pytest"] = run_pytest(pytest_options)
    if failed := [name for name, passed in outcomes.items() if not passed]:
        sys.exit(f"Failed: {', '.join(failed)}.")


def _install_browsers() -> None:
    """Before the tests, whose processes would otherwise race to do it."""
    with sync_playwright() as playwright:
        browsers.find_chromium(playwright)
    browsers.find_firefox(install=True)


if __name__ == "__main__":
    main()
