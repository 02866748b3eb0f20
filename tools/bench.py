"""Times each operation natively and in the browser, and holds every figure against its target."""

import argparse
import math
import os
import platform
import sys
import tracemalloc
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Browser, sync_playwright
from threadpoolctl import threadpool_limits

from dosedesk import api
from tests.benchmarks.workload import Ratio, Workload, load_benchmark_modules, measure_best_seconds
from tools import browsers, driver, keystroke, site, start_up
from tools.project import ONE_THREAD, SHARED

IMMEDIATE_SECONDS = 0.1
MAX_NATIVE_RATIO = 6
MAX_START_UP_RATIO = 0.5
MAX_TYPING_RATIO = 2
MAX_FIRST_CALL_RATIO = 1.5
MAX_FIRST_CALL_EXCESS_SECONDS = 0.02
MAX_PRELOAD_SECONDS = 3
SECONDS_OF_REPEATS = 0.6
MIN_CALLS, MAX_CALLS = 3, 12
NAME_WIDTH = 72

WORKLOAD_COLUMNS = ("native", "browser", "first", "× native", "peak MB", "heap MB")
WORKLOAD_NOTE = f"""\
Times are in ms: the best of the repeats, and the browser's first call after idle-time preloading.
Each call has a new nucleus size, if it has one at all, so that no result comes from a cache.
The peak is what a native call allocates; the heap is all of the browser's Python. Targets:
- under {IMMEDIATE_SECONDS * 1000:.0f} ms, or at most {MAX_NATIVE_RATIO} × native;
- a first call within {MAX_FIRST_CALL_RATIO} × a later one, \
or {MAX_FIRST_CALL_EXCESS_SECONDS * 1000:.0f} ms more;
- a heap under {Workload.heap_limit_mb} MB, unless the line says otherwise."""


@dataclass(frozen=True)
class Line:
    name: str
    cells: tuple[str, ...]
    misses: tuple[str, ...] = ()
    note: str = ""

    def __str__(self) -> str:
        cells = "".join(f"{cell:>10}" for cell in self.cells)
        missed = f"MISSED: {', '.join(self.misses)}" if self.misses else ""
        return f"{self.name:{NAME_WIDTH}}{cells}  {missed} {self.note}".rstrip()


def time_workload(workload: Workload, browser: Browser, url: str) -> Line:
    requests = map(workload.build_request, count())

    def time_native_call() -> float:
        native_call = partial(api.call, workload.operation, next(requests))
        return measure_best_seconds(native_call, repeats=1)[0]

    call_count = int(np.clip(SECONDS_OF_REPEATS / time_native_call(), MIN_CALLS, MAX_CALLS))
    tracemalloc.start()
    time_native_call()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    with browser.new_page() as page:  # A new Python, since its heap never shrinks.
        page.goto(url)
        driver.wait_for_mark(page, "python-preloaded")
        natively, in_browser = [], []
        for _ in range(call_count):  # They alternate, so that noise affects both alike.
            natively.append(time_native_call())
            timed = driver.time_call(page, workload.operation, next(requests))
            in_browser.append(timed.seconds)

    native, best, heap_mb = min(natively), min(in_browser), timed.heap_bytes / 1e6
    later = median(in_browser[1:])
    first_call_limit = max(MAX_FIRST_CALL_RATIO * later, later + MAX_FIRST_CALL_EXCESS_SECONDS)
    missed = {
        "first call": in_browser[0] > first_call_limit,
        "time": best >= IMMEDIATE_SECONDS and best > MAX_NATIVE_RATIO * native,
        "heap": heap_mb >= workload.heap_limit_mb,
    }
    figures = [native * 1e3, best * 1e3, in_browser[0] * 1e3, best / native, peak_bytes / 1e6]
    usual = workload.heap_limit_mb == Workload.heap_limit_mb
    return Line(
        workload.name,
        tuple(map(_format_number, [*figures, heap_mb])),
        tuple(target for target in missed if missed[target]),
        "" if usual else f"(heap limit {workload.heap_limit_mb} MB)",
    )


def measure_ratio(ratio: Ratio) -> Line:
    value = ratio.measure()
    targets = {}
    if ratio.at_least is not None:
        targets[f"≥ {ratio.at_least:g}"] = value >= ratio.at_least
    if ratio.at_most is not None:
        targets[f"≤ {ratio.at_most:g}"] = value <= ratio.at_most
    misses = tuple(target for target, met in targets.items() if not met)
    return Line(ratio.name, (_format_number(value), " ".join(targets)), misses)


def time_start_up(browser: Browser, directory: Path) -> Iterator[Line]:
    seconds = start_up.measure_start_up(browser, directory)
    stock = seconds.pop(start_up.STOCK)
    yield Line(f"start-up: {start_up.STOCK}", (_format_number(stock * 1e3),))
    for form, ours in seconds.items():
        cells = (
            _format_number(ours * 1e3),
            _format_number(ours / stock),
            f"≤ {MAX_START_UP_RATIO}",
        )
        misses = ("time",) if ours > MAX_START_UP_RATIO * stock else ()
        yield Line(f"start-up: {form}", cells, misses)


def time_preloading(browser: Browser, url: str) -> Iterator[Line]:
    total_seconds, step_seconds = start_up.measure_preloading(browser, url)
    for name, seconds, limit in (
        ("from Python ready to preloaded", total_seconds, MAX_PRELOAD_SECONDS),
        ("the longest step, which a key may wait for", max(step_seconds), IMMEDIATE_SECONDS),
        ("the median step", median(step_seconds), IMMEDIATE_SECONDS),
    ):
        cells = (_format_number(seconds * 1e3), f"≤ {_format_number(limit * 1e3)}")
        yield Line(name, cells, ("time",) if seconds > limit else ())


def time_typing(browser: Browser, url: str) -> Iterator[Line]:
    for case in keystroke.CASES:
        timing = keystroke.measure_typing(browser, url, case)
        yield _judge_typing(f"{case}: Ac-225", *timing, max_seconds=IMMEDIATE_SECONDS)
    for tab, scan_count in product(keystroke.BEAM_INPUTS, keystroke.BEAM_SCAN_COUNTS):
        timing = keystroke.measure_beam_typing(browser, url, tab, scan_count)
        yield _judge_typing(f"{tab}: the example and {scan_count} other scans", *timing)


def _judge_typing(
    case: str, seconds: float, python_seconds: float, max_seconds: float = math.inf
) -> Line:
    ratio = seconds / python_seconds
    numbers = map(_format_number, (seconds * 1e3, python_seconds * 1e3, ratio))
    cells = (*numbers, f"≤ {MAX_TYPING_RATIO}")
    misses = ("time",) if seconds >= max_seconds or ratio > MAX_TYPING_RATIO else ()
    return Line(f"{case}, key to redraw", cells, misses)


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _print_table(title: str, columns: tuple[str, ...], lines: Iterable[Line]) -> list[Line]:
    """Prints each line as it is measured. A table without lines is left out."""
    printed: list[Line] = []
    for line in lines:
        if not printed:
            print(f"\n{Line(title.upper(), columns)}")
        print(line, flush=True)
        printed.append(line)
    return printed


def run_benchmarks(browser: Browser, directory: Path, name_filter: str) -> list[Line]:
    print(
        f"\n{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__} on one thread, Chromium {browser.version}\n{WORKLOAD_NOTE}"
    )
    lines = []
    if name_filter in "start-up":
        lines += _print_table(
            "Start-up", ("ms", "of stock", "target"), time_start_up(browser, directory)
        )
    url = (directory / site.SINGLE_FILE).as_uri()
    if name_filter in "preloading":
        lines += _print_table("Preloading", ("ms", "target"), time_preloading(browser, url))
    if name_filter in "typing":
        lines += _print_table(
            "Typing",
            ("ms", "Python", "ratio", "target"),
            time_typing(browser, url),
        )
    for area, module in load_benchmark_modules().items():
        if getattr(module, "NEEDS_OUTSIDE_DATA", False) and not (SHARED / "beam").is_dir():
            print(f"\n{area.upper()} is left out: {SHARED} has no beam/. Set DOSEDESK_TEST_DATA.")
            continue
        timed = (
            time_workload(workload, browser, url)
            for workload in module.list_workloads(SHARED)
            if name_filter in f"{area} {workload.operation} {workload.name}".lower()
        )
        lines += _print_table(area, WORKLOAD_COLUMNS, timed)
        measured = (
            measure_ratio(ratio)
            for ratio in module.list_ratios(SHARED)
            if name_filter in f"{area} {ratio.name}".lower()
        )
        lines += _print_table(f"{area}, against baselines", ("ratio", "target"), measured)
    return lines


def main() -> None:
    parser = argparse.ArgumentParser("build.py bench", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help='part of an area, an operation, a name or "start-up"'
    )
    name_filter = parser.parse_args().filter.lower()
    os.environ.update(ONE_THREAD)  # For the commands that benchmarks start.
    with TemporaryDirectory() as directory, threadpool_limits(1), sync_playwright() as playwright:
        site.build_site(Path(directory))
        browser = playwright.chromium.launch(executable_path=browsers.find_chromium(playwright))
        lines = run_benchmarks(browser, Path(directory), name_filter)
    if not lines:
        parser.error(f"no benchmark has {name_filter!r} in its name")
    if missed := [line.name for line in lines if line.misses]:
        sys.exit("\n  ".join([f"\n{len(missed)} of {len(lines)} missed a target:", *missed]))
    print(f"\nAll {len(lines)} met their targets.")


if __name__ == "__main__":
    main()
