"""The page's scan files: directories, companions, stored scans, and long lists."""

import hashlib
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.beam_actions import add_files, drop_directory, get_table
from tests.browser.page_actions import click_button, open_app
from tests.support import dose_writers, scan_writers

# The stored cache keys, as an update of the software leaves them.
SET_STORED_VERSION = """() => new Promise((resolve) => {
  indexedDB.open("dosedesk").onsuccess = ({ target: { result: database } }) => {
    const transaction = database.transaction("work", "readwrite");
    const table = transaction.objectStore("work");
    table.get("beam.measured.readings").onsuccess = ({ target: { result } }) => {
      for (const entry of result.entries) {
        entry.readFor &&= JSON.stringify(["0.0.1", ...JSON.parse(entry.readFor).slice(1)]);
        delete entry.summaries;
      }
      table.put(result, "beam.measured.readings");
    };
    transaction.oncomplete = () => resolve(database.close());
  };
})"""


@pytest.fixture
def fit_page(page, host):
    open_app(page, f"{host.url}#/beam/fit")
    return page


def get_scan_buttons(page):
    return get_table(page, "Scans").get_by_role("button")


def test_scan_browser_filters_groups_and_edits_a_directory(fit_page, tmp_path):
    page = fit_page
    for name, energy in {"a/x": "4", "b/x": "6", "b/y": "6", "c/x": "16"}.items():
        path = tmp_path / "set" / f"{name}.mcc"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(scan_writers.write_mcc(ENERGY=energy, COMMENT=name), "ascii")
    (tmp_path / "set/.DS_Store").write_bytes(b"\0")
    drop_directory(page, "Drop measured scans", tmp_path / "set")
    scans = get_scan_buttons(page)
    expect(page.get_by_text("12 scans in 4 files", exact=True)).to_be_visible()
    expect(scans).to_have_count(12)
    expect(get_table(page, "Scans")).to_contain_text("Unused")

    page.get_by_label("Search the scans").fill("6 MV")
    expect(scans).to_have_count(6)
    page.get_by_label("Filter by type").select_option("Depth dose")
    expect(scans).to_have_text([f"100 × 120 mm depth dose, repeat {number}" for number in (1, 2)])
    page.get_by_label("Search the scans").fill("")
    page.get_by_label("Group the scans").select_option("energy")
    expect(page.locator(".group-heading")).to_have_text(
        ["4 MV 1 scan", "6 MV 2 scans", "16 MV 1 scan"]
    )

    page.get_by_label("Filter by energy").select_option("6 MV")
    page.get_by_text("Edit all shown scans").click()
    editor = page.get_by_role("group", name="Changes to the shown scans")
    field = editor.get_by_label("Field size")
    field.fill("200*220")
    assert field.evaluate("input => input.scrollWidth <= input.clientWidth")
    click_button(page, "Apply to 2 scans")
    expect(scans).to_have_text([re.compile("200 × 220 mm depth dose")] * 2)
    click_button(page, "Undo")
    expect(scans).to_have_text([re.compile("100 × 120 mm depth dose")] * 2)


def test_file_store_keeps_scans_of_large_files_through_an_update(fit_page, host):
    page = fit_page
    dose = dose_writers.compute_phantom_dose((110, 110, 100), 2)
    files = dose_writers.write_metaimage_files(dose, voxel_mm=2, dtype="<f8")
    assert len(files["dose.raw"]) > 8 * 2**20
    add_files(page, {"dose.mhd": files["dose.mhd"]})
    item = page.get_by_role("listitem", name="dose.mhd", exact=True)
    expect(item).to_contain_text("Add its voxel data, dose.raw")
    add_files(page, {"dose.raw": files["dose.raw"]})
    expect(item).to_contain_text("7 scans, with dose.raw")
    item.get_by_label("Field size").fill("100x120")
    scans = get_scan_buttons(page)
    expect(scans.first).to_have_text("100 × 120 mm depth dose")

    page.goto(f"{host.url}manifest.json")
    page.evaluate(SET_STORED_VERSION)
    open_app(page, f"{host.url}#/beam/fit")
    expect(item).to_contain_text("as stored")
    expect(scans.first).to_have_text("100 × 120 mm depth dose")
    item.get_by_label("Field size").fill("90")
    expect(scans.first).to_have_text("90 × 90 mm depth dose")
    item.get_by_label("Surface at z").fill("-90")
    expect(item).to_contain_text("Add the file again to change surface_mm")
    add_files(page, files)
    expect(item).to_contain_text("enter the water at z = -90 mm")
    expect(scans).to_have_count(7)

    click_button(page, "Remove dose.mhd")
    expect(item).to_have_count(0)
    click_button(page, "Undo")
    expect(item.get_by_label("Field size")).to_have_value("90")

    # Another run, whose header is identical, keeps its own voxel data and no settings.
    add_files(page, dose_writers.write_metaimage_files(dose[:, :, ::-1], voxel_mm=2, dtype="<f8"))
    other = page.get_by_role("listitem", name="(2)/dose.mhd")
    expect(other).to_contain_text("to run along -z")
    expect(other.get_by_label("Field size")).to_have_value("")


def test_companion_files_are_fitted_and_compared(fit_page, host):
    page = fit_page
    dose = dose_writers.compute_phantom_dose()
    gate_files = {
        **dose_writers.write_metaimage_files(dose),
        **dose_writers.write_metaimage_files(np.full(dose.shape, 0.002), "dose-Uncertainty"),
    }
    add_files(page, gate_files)
    gate_item = page.get_by_role("listitem", name="dose.mhd", exact=True)
    expect(gate_item).to_contain_text("dose-Uncertainty.raw")
    gate_item.get_by_label("Field size").fill("100x120")
    gate_item.get_by_label("SSD").fill("1000")
    expect(get_table(page, "Agreement")).to_be_visible()
    click_button(page, "Report")
    for content in gate_files.values():
        expect(page.locator("body")).to_contain_text(hashlib.sha256(content).hexdigest())
    click_button(page, "Close")

    page.get_by_role("link", name="Compare", exact=True).click()
    topas_files = dose_writers.write_topas_binary_files({"Sum": 1e6 * dose, "Mean": dose}, "topas")
    add_files(page, topas_files, "Choose simulations")
    topas_item = page.get_by_role("listitem", name="topas.binheader", exact=True)
    expect(topas_item).to_contain_text("with topas.bin")
    topas_item.get_by_label("Field size").fill("100x120")
    profile = get_table(page, "Agreement").get_by_role("row").nth(2)
    expect(profile).to_contain_text(re.compile(r"at 14 mm.*100\.0.*topas\.binheader"))
    click_button(page, "Report")
    for content in (gate_files | topas_files).values():
        expect(page.locator("body")).to_contain_text(hashlib.sha256(content).hexdigest())
