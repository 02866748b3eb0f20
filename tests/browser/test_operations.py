"""The browser's Python, with its newer NumPy and 32-bit integers, against the native one."""

import math
import re
from itertools import islice

import pytest

from dosedesk import api
from dosedesk.checks import InputError
from tests.benchmarks.workload import load_benchmark_modules
from tools import driver
from tools.project import SHARED

NUMBER = re.compile(r"(?<![\w.])(-?\d+\.?\d*(?:e[-+]?\d+)?)")
# These describe the computer, not the result.
MACHINE_DEPENDENT_KEYS = {"versions", "seconds"}


def find_differences(actual, native, tolerance, path="", scale=0.0):
    """Numbers are judged against the largest of their list, so tails of curves may be noise."""
    if isinstance(native, dict) and isinstance(actual, dict) and actual.keys() == native.keys():
        for key in native.keys() - MACHINE_DEPENDENT_KEYS:
            yield from find_differences(actual[key], native[key], tolerance, f"{path}.{key}")
    elif isinstance(native, list) and isinstance(actual, list) and len(actual) == len(native):
        scale = max((abs(item) for item in native if isinstance(item, float)), default=0.0)
        for index, pair in enumerate(zip(actual, native, strict=True)):
            yield from find_differences(*pair, tolerance, f"{path}[{index}]", scale)
    elif isinstance(native, float) and isinstance(actual, int | float):
        if not math.isclose(actual, native, rel_tol=tolerance, abs_tol=tolerance * scale):
            yield f"{path}: {actual} against {native}"
    elif isinstance(native, str) and isinstance(actual, str) and NUMBER.search(native):
        for pair in zip(split_numbers(actual), split_numbers(native), strict=False):
            yield from find_differences(*pair, tolerance, path)
    elif actual != native:
        yield f"{path}: {actual!r:.80} against {native!r:.80}"


def split_numbers(text):
    """Words and numbers in turn, and then an end, so that texts of two lengths differ."""
    parts = NUMBER.split(text)
    return [*(float(part) if index % 2 else part for index, part in enumerate(parts)), None]


def normalise_result(result, operation):
    """A built library's bytes depend on rounding, so the curves that it predicts stand in."""
    if operation == "beam.library.build":
        example = api.call("beam.example", {"library": result["file"]})
        result["file"] = api.call("beam.scans", {"files": example["files"]})["scans"]
        del result["description"]["sha256"]
    return result


@pytest.mark.parametrize(
    "incorrect",
    [
        {"dose": [1.0, 2.1], "note": "at 1.5 cm"},
        {"dose": [1.0, None], "note": "at 1.5 cm"},
        {"dose": [1.0], "note": "at 1.5 cm"},
        {"dose": [1.0, 2.0], "note": "at 1.6 cm"},
        {"dose": [1.0, 2.0], "note": "at 1.5 cm 2"},
        {"dose": [1.0, 2.0]},
    ],
)
def test_find_differences_detects_each_change(incorrect):
    assert any(find_differences(incorrect, {"dose": [1.0, 2.0], "note": "at 1.5 cm"}, 1e-6))


def test_every_operation_gives_the_native_result(app, request):
    differences, covered = [], set()
    for module in load_benchmark_modules().values():
        if getattr(module, "NEEDS_OUTSIDE_DATA", False) and not (SHARED / "beam").is_dir():
            continue
        for workload in module.list_workloads(SHARED):
            if not workload.large:
                name, arguments = workload.operation, workload.request
                actual = normalise_result(driver.call(app, name, arguments), name)
                native = normalise_result(api.call(name, arguments), name)
                differences += islice(
                    find_differences(actual, native, workload.tolerance, workload.name), 8
                )
                covered.add(name)
    assert not differences, "\n".join(differences)
    request.getfixturevalue("shared")  # Without it, some operations have not been compared.
    assert set(api.names()) - covered == set(), "each needs a workload that is not large"


def test_jobs_interleave_cancel_and_raise_input_errors(app):
    case = {"source": "cluster-cytoplasm", "energy_mev": 6}
    case |= {"nucleus_radius_um": 4, "cell_radius_um": 7}
    events = app.evaluate(
        """async (request) => {
          const events = [], stop = new AbortController();
          let onProgress;
          const running = new Promise((resolve) => { onProgress = resolve; });
          const slow = { ...request, method: "monte-carlo", precision: 1e-5 };
          const long = dosedesk.call("alpha.moments", slow, { signal: stop.signal, onProgress })
            .then(() => events.push("finished"), (error) => events.push(error.name));
          await running;
          events.push((await dosedesk.call("alpha.moments", request)).method);
          stop.abort();
          await long;
          events.push((await dosedesk.call("alpha.moments", request)).method);
          return events;
        }""",
        case,
    )
    assert events == ["integral", "AbortError", "integral"]
    with pytest.raises(InputError, match="-6") as error:
        driver.call(app, "alpha.moments", case | {"energy_mev": -6})
    assert error.value.field == "energy_mev"
