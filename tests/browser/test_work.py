"""Nothing that was typed or loaded is lost, until the user clears it."""

import json
import random
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.page_actions import (
    choose_file,
    click_button,
    expect_alert,
    open_app,
    reload_after_saving,
    save_work,
)
from tests.support import scan_writers

# Saved by DoseDesk 0.1.0. Every later version must open it, so never write it anew.
VERSION_1 = Path(__file__).with_name("work-version-1.json")
SCAN_FILE = "tank.mcc"
FIRST_ENERGY, ENERGY = "5.43", "6,25"

STORED_TEXT = """() => new Promise((resolve) => {
  indexedDB.open("dosedesk").onsuccess = ({ target }) => {
    const all = target.result.transaction("work").objectStore("work").getAll();
    all.onsuccess = () => resolve(JSON.stringify(all.result));
  };
})"""


def open_section(page, section):
    page.get_by_role("link", name=section, exact=True).click()


def get_energy_field(page):
    return page.get_by_role("textbox", name="Energy", exact=True)


def enter_work(page):
    open_section(page, "Cells")
    get_energy_field(page).fill(ENERGY)
    open_section(page, "Beam")
    choose_file(page, "Choose measured scans", SCAN_FILE, scan_writers.write_mcc().encode())
    expect_work(page)


def expect_work(page):
    """Both calculators hold the work."""
    open_section(page, "Cells")
    expect(get_energy_field(page)).to_have_value(ENERGY)
    expect(page.get_by_role("button", name="Report")).to_be_enabled()
    open_section(page, "Beam")
    expect(page.get_by_text(SCAN_FILE).first).to_be_visible()
    scans = page.get_by_role("region", name="Scans", exact=True)
    expect(scans.get_by_role("checkbox")).to_have_count(len(scan_writers.CURVES))


def expect_no_work(page):
    open_section(page, "Beam")
    expect(page.get_by_role("button", name="Load the example")).to_be_visible()
    expect(page.get_by_text(SCAN_FILE)).to_have_count(0)
    open_section(page, "Cells")
    expect(get_energy_field(page)).to_have_value(FIRST_ENERGY)
    assert "energy" not in page.url


def test_work_survives_a_reload_and_a_crash_until_it_is_cleared(app):
    enter_work(app)
    reload_after_saving(app)
    expect_work(app)

    app.workers[-1].evaluate("setTimeout(() => { throw new Error('out of memory') })")
    expect_alert(app, "Python stopped unexpectedly", "out of memory", "ask IT")
    click_button(app, "Restart Python")
    expect_work(app)

    saved = save_work(app)
    assert json.loads(saved)["version"] == 2
    app.get_by_role("button", name="Clear all").dblclick()
    click_button(app, "Undo")
    assert save_work(app) == saved
    assert SCAN_FILE in app.evaluate(STORED_TEXT)

    click_button(app, "Clear all")
    expect_no_work(app)
    stored_text = app.evaluate(STORED_TEXT)
    assert SCAN_FILE not in stored_text
    assert ENERGY not in stored_text

    choose_file(app, "Open work", "work.json", saved)
    expect(app.get_by_text("Opened work.json")).to_be_visible()
    expect_work(app)


def test_open_work_reads_version_1_and_rejects_bad_files(app):
    # As in browsers from before 2025.
    app.evaluate("delete Uint8Array.fromBase64; delete Uint8Array.prototype.toBase64")
    old = VERSION_1.read_bytes()
    choose_file(app, "Open work", "old.json", old)
    expect(app.get_by_text("Opened old.json")).to_be_visible()
    expect_work(app)
    open_section(app, "Beam")  # Python adds its labels to the stored scans.
    deadline = time.monotonic() + 30
    while "summaries" not in app.evaluate(STORED_TEXT):
        assert time.monotonic() < deadline
        app.wait_for_timeout(100)
    before = save_work(app)
    contents = "beam.measured.contents"
    assert json.loads(before)["work"][contents] == json.loads(old)["work"][contents]

    bad_files = {
        "truncated or damaged": old[: len(old) // 2],
        "is not a work file": b"",
        "is not a DoseDesk work file": b"[1, 2]",
        "its contents have changed": old.replace(ENERGY.encode(), b"6,35"),
        "open it with a newer DoseDesk": json.dumps(json.loads(old) | {"version": 99}).encode(),
    }
    for cause, content in bad_files.items():
        choose_file(app, "Open work", "bad.json", content)
        expect_alert(app, "bad.json", cause, "Your current work is unchanged")
    assert save_work(app) == before


def add_scan_file(page, name, depth_mm):
    table = "".join(f"100,1000,crossplane,{depth_mm},{x},{100 - x * x}\n" for x in range(-9, 10))
    content = "field_mm,ssd_mm,axis,depth_mm,position_mm,dose\n" + table
    choose_file(page, "Choose measured scans", name, content.encode())


@pytest.mark.parametrize("has_messages", [True, False])
def test_two_tabs_keep_each_others_work(context, app_url, has_messages):
    if not has_messages:  # As when each tab writes before it hears from the other.
        context.add_init_script("BroadcastChannel.prototype.postMessage = () => {}")
    first, second = context.new_page(), context.new_page()
    for page in (first, second):
        open_app(page, f"{app_url}#/beam")
    add_scan_file(first, "first.csv", 50)
    add_scan_file(second, "second.csv", 100)
    for page in (first, second):
        expect(page.get_by_role("region", name="Scans", exact=True)).to_be_visible()
        open_section(page, "Cells")
    get_energy_field(first).fill(ENERGY)
    second.get_by_label("Cell radius").fill("14")
    expect(get_energy_field(second)).to_have_value(ENERGY)

    reload_after_saving(second)
    for page in (first, second):
        work = json.loads(save_work(page))["work"]
        case, files = work["alpha.case"], work["beam.measured.contents"]["files"]
        assert (case["energy_mev"], case["cell_radius_um"]) == (ENERGY, "14")
        assert sorted(file["name"] for file in files) == ["first.csv", "second.csv"]

    click_button(first, "Clear all")
    expect(get_energy_field(first)).to_have_value(FIRST_ENERGY)
    second.get_by_label("Nucleus radius").fill("5")
    expect(get_energy_field(second)).to_have_value(FIRST_ENERGY)
    assert "first.csv" not in second.evaluate(STORED_TEXT)


def test_page_reports_denied_storage(browser_type, browser_type_launch_args, host, site, tmp_path):
    """By the setting that blocks all site data, which forbids service workers too."""
    blocked = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default" / "Preferences").write_text(json.dumps(blocked), "utf-8")
    with browser_type.launch_persistent_context(tmp_path, **browser_type_launch_args) as context:
        [page] = context.pages
        for url in ((site / "dosedesk.html").as_uri(), host.url):
            open_app(page, url)
            notice = page.get_by_text("does not let DoseDesk store data")
            expect(notice).to_contain_text("ask IT to allow site data")
            get_energy_field(page).fill(ENERGY)
            expect(page.get_by_role("button", name="Report")).to_be_enabled()
            assert ENERGY.encode() in save_work(page)
        expect(page.get_by_text("cannot be kept for offline use")).to_contain_text("forbids it")


def test_page_reports_full_storage(page, context, host):
    origin = "/".join(host.url.split("/")[:3])
    page.goto(f"{host.url}manifest.json")
    quota = {"origin": origin, "quotaSize": 200_000}
    context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    open_app(page, f"{host.url}#/beam")
    expect(page.get_by_text("cannot be kept for offline use")).to_contain_text("storage is full")

    choose_file(page, "Choose measured scans", "large.bin", random.Random(0).randbytes(400_000))
    notice = page.get_by_text("storage is full, so a reload loses")
    expect(notice).to_contain_text("ask IT for more space")
    assert b"large.bin" in save_work(page)
    click_button(page, "Clear all")
    expect(notice).to_have_count(0)
