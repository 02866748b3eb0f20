"""What a benchmark module offers: `list_workloads(shared)` and `list_ratios(shared)`.

`shared` is the directory of outside data. A module that reads it sets `NEEDS_OUTSIDE_DATA = True`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Workload:
    """One call of an operation, timed natively and in the browser.

    The browser tests also run each workload that is not `large`, and compare its result with the
    native one, to the relative `tolerance`. Every operation needs at least one of those.
    """

    name: str
    operation: str
    request: dict[str, Any]
    large: bool = False
    tolerance: float = 1e-6
    heap_limit_mb: int = 300

    def build_request(self, call_index: int) -> dict[str, Any]:
        """Return the request with a nucleus size that is new to each call, so no cache holds it."""
        return _scale_nucleus(self.request, 1 - 1e-5 * call_index)


def _scale_nucleus(request: dict[str, Any], factor: float) -> dict[str, Any]:
    scaled = dict(request)
    for name, value in request.items():
        if isinstance(value, dict):
            scaled[name] = _scale_nucleus(value, factor)
        elif name in ("nucleus_radius_um", "nucleus_axes_um"):
            scaled[name] = (np.asarray(value, float) * factor).tolist()
    return scaled


@dataclass(frozen=True)
class Ratio:
    """Ours against a baseline, both measured by `measure` in one run."""

    name: str
    measure: Callable[[], float]
    at_least: float | None = None
    at_most: float | None = None


def load_benchmark_modules() -> dict[str, ModuleType]:
    """Each bench_<area>.py, by area."""
    stems = sorted(path.stem for path in Path(__file__).parent.glob("bench_*.py"))
    return {stem.partition("_")[2]: import_module(f"tests.benchmarks.{stem}") for stem in stems}


def measure_best_seconds(*functions: Callable[[], object], repeats: int = 5) -> list[float]:
    """The best time of each function. They take turns, so that noise hits all alike."""
    best = [float("inf")] * len(functions)
    for _ in range(repeats):
        for index, function in enumerate(functions):
            start = perf_counter()
            function()
            best[index] = min(best[index], perf_counter() - start)
    return best


def measure_time_ratio(
    numerator: Callable[[], object], denominator: Callable[[], object], repeats: int = 5
) -> float:
    top, bottom = measure_best_seconds(numerator, denominator, repeats=repeats)
    return top / bottom
