"""Times the page from a keystroke to its redrawn plots: cells with Ac-225, and sets of scans."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import median

from playwright.sync_api import Browser, Page

from dosedesk.beam.example import ExampleRequest, example
from dosedesk.beam.readers.formats.scan_table import format_scan_table
from dosedesk.beam.readers.read import read_scans
from tools import driver

_CELL = "source=cytoplasm&emitter=nuclide&nucleus_radius_um=4&cell_radius_um=7"
_EXPERIMENT = f"experiment?{_CELL}&amount=activity&experiment.replating=no&experiment.geometry"
#: The address of each case, and the label of the input that is typed into.
CASES = {
    "Cell": (f"cell?{_CELL}", "Nucleus radius"),
    "Experiment, monolayer": (f"{_EXPERIMENT}=monolayer", "Exposure time"),
    "Experiment, spheroid": (
        f"{_EXPERIMENT}=spheroid&spheroid.spheroid_radius_um=150",
        "Exposure time",
    ),
}
#: The label of the input that is typed into, by Beam tab.
BEAM_INPUTS = {"Fit": "Hold Energy FWHM at", "Compare": "Dose criterion"}
BEAM_SCAN_COUNTS = (60, 600)


_TYPE_TEXT = """async (input, text) => {
  const redrawn = new Promise((resolve) => new MutationObserver((_, observer) =>
    document.querySelector("[aria-busy=true], .outdated") || resolve(observer.disconnect())
  ).observe(document.body, { subtree: true, attributeFilter: ["class", "aria-busy"] }));
  const start = performance.now();
  replies = [];
  input.value = text;
  input.dispatchEvent(new Event("input"));
  await redrawn;
  document.body.getBoundingClientRect(); // Includes layout.
  const pythonMs = replies.reduce((sum, reply) => sum + reply.durationMs, 0);
  return [(performance.now() - start) / 1000, pythonMs / 1000];
}"""


def measure_typing(browser: Browser, url: str, case: str) -> tuple[float, float]:
    """Return the median seconds until all plots are redrawn, and those that Python worked."""
    address, label = CASES[case]
    with _open_page(browser, f"{url}#/alpha/{address}") as page:
        return _time_keystrokes(page, label, [f"4.{index + 1:02}" for index in range(15)])


def measure_beam_typing(
    browser: Browser, url: str, tab: str, scan_count: int
) -> tuple[float, float]:
    """Like `measure_typing`, for the example of a Beam `tab` among `scan_count` other scans."""
    examples = read_scans(example(ExampleRequest()).files[0])
    others = [
        replace(examples[index % len(examples)], energy_mv=8 + index // len(examples) / 10)
        for index in range(scan_count)
    ]
    table = format_scan_table(others).encode()
    with _open_page(browser, f"{url}#/beam/{tab.lower()}") as page:
        page.get_by_role("button", name="Load the example").click()
        page.get_by_role("region", name="Acceptance matrix").wait_for()
        page.get_by_label("Choose measured scans").set_input_files(
            {"name": "set.csv", "mimeType": "", "buffer": table}
        )
        page.locator(".outcome[aria-busy=false]", has_text=f"{scan_count} of").wait_for()
        page.wait_for_timeout(2000)  # Fit reviews the scans after its result.
        return _time_keystrokes(page, BEAM_INPUTS[tab], ["0.9", "0.8", "0.7", "0.6", "0.4"])


@contextmanager
def _open_page(browser: Browser, url: str) -> Iterator[Page]:
    with browser.new_page() as page:
        page.add_init_script(driver.RECORD_REPLIES)
        page.goto(url)
        driver.wait_for_mark(page, "python-preloaded")
        yield page


def _time_keystrokes(page: Page, label: str, texts: list[str]) -> tuple[float, float]:
    field, timings = page.get_by_label(label), []
    for text in texts:
        page.wait_for_timeout(200)
        timings.append(field.evaluate(_TYPE_TEXT, text))
    total_seconds, python_seconds = map(median, zip(*timings, strict=True))
    return total_seconds, python_seconds
