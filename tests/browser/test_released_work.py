"""Work files, browser storage and links of DoseDesk 0.1.0 open with the same content."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.page_actions import choose_file, click_button, open_app, save_work
from tests.contract.test_stored_formats import assert_contains

DATA = Path(__file__).parents[1] / "contract" / "data"
WORK_FILE = (DATA / "work-v1.json").read_bytes()
WORK = json.loads(WORK_FILE)["work"]

FILL_DATABASE = """(text) => new Promise((resolve) => {
  const entries = JSON.parse(text, (_, value) =>
    value?.$base64 === undefined ? value : Uint8Array.fromBase64(value.$base64));
  const request = indexedDB.open("dosedesk");
  request.onupgradeneeded = () => {
    const table = request.result.createObjectStore("work");
    for (const [key, value] of Object.entries(entries)) table.put(value, key);
  };
  request.onsuccess = () => resolve(request.result.close());
})"""


@pytest.mark.parametrize("source", ["file", "indexeddb"])
def test_released_work_opens_whole_and_computes(source, page, host):
    assert len(WORK) == 27
    if source == "indexeddb":
        page.goto(f"{host.url}manifest.json")
        page.evaluate(FILL_DATABASE, (DATA / "indexeddb-v1.json").read_text("utf-8"))
    open_app(page, f"{host.url}#/validation/models")
    if source == "file":
        choose_file(page, "Open work", "old.json", WORK_FILE)
        expect(page.get_by_text("Opened old.json")).to_be_visible()

    saved = json.loads(save_work(page))["work"]
    assert_contains({"beam.runs.typed": {"notes": []}} | saved, WORK)  # Empty parts are omitted.
    cases = [saved["alpha.case"], *(e["inputs"] for e in saved["alpha.comparison"]["entries"])]
    assert [case["stock_age_h"] for case in cases] == ["0"] * 4

    # large.3ddose and run12.csv were stored as scans alone.
    page.goto(f"{host.url}#/beam/compare")
    agreement = page.get_by_role("region", name="Agreement", exact=True)
    expect(agreement).to_contain_text("large.3ddose")
    page.goto(f"{host.url}#/beam/fit")
    expect(page.get_by_role("button", name="Report", exact=True)).to_be_enabled()
    page.goto(f"{host.url}#/beam/library")
    click_button(page, "Build")
    expect(page.get_by_role("heading", name="Leave-one-out")).to_be_visible()


def test_released_links_open_the_same_case(browser, host):
    host.faults[".bin"] = lambda handler: handler.send_error(403)  # This needs no Python.
    for link in json.loads((DATA / "links-v1.json").read_bytes()).values():
        with browser.new_page() as page:
            page.goto(host.url + link["address"])
            case = json.loads(save_work(page))["work"]["alpha.case"]
            assert_contains(case, link["case"] | {"stock_age_h": "0"})
