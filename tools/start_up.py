"""Times start-up, from navigation to NumPy imported: both forms of the app, and stock Pyodide."""

import shutil
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from tools import driver, python_assets
from tools.serve import Handler
from tools.site import SINGLE_FILE

STOCK = "stock Pyodide"

# As Pyodide's manual has it: a module worker that loads the runtime, and NumPy alongside.
STOCK_PAGE = """<!doctype html><script>
new Worker("worker.js", { type: "module" }).onmessage = () => performance.mark("python-ready");
</script>"""
STOCK_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide({ packages: [new URL("%s", location).href] });
pyodide.runPython("import numpy");
postMessage("ready");"""

_READY_MS = """() => new Promise((resolve) => new PerformanceObserver((marks) => {
  for (const mark of marks.getEntriesByName("python-ready")) resolve(mark.startTime);
}).observe({ type: "mark", buffered: true }))"""


def measure_preloading(browser: Browser, url: str) -> tuple[float, list[float]]:
    """Return the seconds from Python's start to the end of preloading, and those of each step."""
    with browser.new_page() as page:
        page.add_init_script(driver.RECORD_REPLIES)
        page.goto(url)
        end, start = (driver.wait_for_mark(page, f"python-{n}") for n in ("preloaded", "ready"))
        steps = (reply for reply in page.evaluate("replies") if reply["stage"])
        return end - start, [step["durationMs"] / 1000 for step in steps]


def measure_start_up(browser: Browser, site: Path, repeats: int = 7) -> dict[str, float]:
    """The median of each. They take turns, each time with an empty cache."""
    with (
        TemporaryDirectory() as directory,
        driver.start_server(partial(Handler, directory=directory)) as stock,
        driver.start_server(partial(Handler, directory=site)) as hosted,
    ):
        _write_stock_site(Path(directory))
        urls = {
            STOCK: stock.origin,
            "hosted": hosted.origin,
            "single file": (site / SINGLE_FILE).as_uri(),
        }
        rounds = [
            {name: _time_visit(browser, url) for name, url in urls.items()} for _ in range(repeats)
        ]
    return {name: median(times[name] for times in rounds) for name in urls}


def _write_stock_site(directory: Path) -> None:
    numpy = python_assets.download_wheels()["numpy"]
    shutil.copytree(python_assets.PYODIDE, directory, dirs_exist_ok=True)
    shutil.copy(numpy, directory)
    (directory / "index.html").write_text(STOCK_PAGE, "utf-8")
    (directory / "worker.js").write_text(STOCK_WORKER % numpy.name, "utf-8")


def _time_visit(browser: Browser, url: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        ready = page.wait_for_function(_READY_MS, timeout=driver.START_TIMEOUT_MS)
        return float(ready.json_value()) / 1000
