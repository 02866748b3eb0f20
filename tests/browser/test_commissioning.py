"""A whole commissioning job, from a directory of scans to the acceptance report."""

import hashlib
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dosedesk.beam.readers.formats.scan_table import format_scan_table
from tests.browser.beam_actions import add_files, drop_directory, get_table, open_tab
from tests.browser.glossary_links import expect_glossary_rows, list_help_links
from tests.browser.page_actions import choose_file, click_button, download_rows
from tests.support.analytic_beams import create_profile
from tests.support.commissioning_directory import (
    MISLABELLED_SCAN,
    create_six_mv_scans,
    write_measurements,
)

LIST_CLIPPED_TABLES = """(tables) => tables
  .filter((table) => table.scrollWidth > table.clientWidth).map((table) => table.ariaLabel)"""
OUTPUT_FACTORS = b"field_mm,measured,simulated\n30,0.83,0.835\n100,1,1\n300,1.14,1.13\n"


def test_commissioning_runs_from_a_directory_to_the_acceptance_report(app, tmp_path):
    write_measurements(tmp_path / "linac")
    simulation = format_scan_table(scans := create_six_mv_scans()).encode()
    usable_count = len(scans) - 1

    open_tab(app, "Analyse")
    drop_directory(app, "Drop measured scans", tmp_path / "linac")
    expect(app.get_by_text("1 finding in 44 scans")).to_be_visible()
    expect(get_table(app, "Findings")).to_contain_text(
        f"{MISLABELLED_SCAN} (linac/6mv.csv, scan 8)"
    )
    rows = download_rows(app, "Spreadsheet (CSV)")
    assert {row["Beam"] for row in rows} == {"6 MV, SSD 900 mm", "10 MV, SSD 900 mm"}
    assert [row["Scan"] for row in rows if row["Findings"]] == [MISLABELLED_SCAN]
    checksum = hashlib.sha256((tmp_path / "linac/6mv.csv").read_bytes()).hexdigest()
    assert f"linac/6mv.csv (SHA-256 {checksum[:12]}" in rows[0]["Inputs"]
    help_links = list_help_links(app)

    # The profile is from 100 mm, so with that depth it is a repeat of another.
    click_button(app, "Correct")
    expect(app.get_by_role("textbox", name="Field size")).to_be_focused()
    depth = app.get_by_role("textbox", name="Depth", exact=True)
    depth.fill("100")
    expect(app.get_by_text("No findings in 44 scans")).to_be_visible()
    expect(get_table(app, "Scans")).to_contain_text("crossplane at 100 mm, repeat 2")
    depth.fill("")
    click_button(app, "Exclude")
    expect(app.get_by_text("No findings in 43 scans")).to_be_visible()

    open_tab(app, "Fit")
    expect(get_table(app, "Agreement").get_by_role("row")).to_have_count(usable_count + 1)
    expect(app.get_by_text(f"6 MV, SSD 900 mm: {usable_count} of {usable_count}")).to_be_visible()
    assert "scan 8: use = no" in download_rows(app, "Download Beam parameters as CSV")[0]["Inputs"]
    help_links |= list_help_links(app)

    open_tab(app, "Compare")
    choose_file(app, "Choose simulations", "run.csv", simulation)
    choose_file(app, "Choose a table of output factors", "outputs.csv", OUTPUT_FACTORS)
    summary = f"{usable_count} of {usable_count} curves meet Venselaar"
    expect(app.get_by_text(summary)).to_be_visible()
    expect(app.get_by_text("2 of 2 fields agree")).to_be_visible()
    help_links |= list_help_links(app)
    click_button(app, "Report")
    report = app.get_by_role("main", name="Acceptance report")
    expect(get_table(report, "Acceptance matrix").get_by_text("Pass")).to_have_count(usable_count)
    expect(get_table(report, "Scans not compared")).to_contain_text("Its energy is 10 MV")
    for text in (summary, "2%/2 mm", "backscatter", hashlib.sha256(simulation).hexdigest()):
        expect(report).to_contain_text(text)
    expect(get_table(report, "Scans not compared")).to_contain_text(f"scan 8: {MISLABELLED_SCAN}")
    assert report.locator(".scroll").evaluate_all(LIST_CLIPPED_TABLES) == []
    assert app.pdf().startswith(b"%PDF")
    help_links |= list_help_links(app)
    click_button(app, "Close")
    expect_glossary_rows(app, help_links)


def test_compare_applies_and_exports_each_processing_step(app):
    open_tab(app, "Compare")
    measured = format_scan_table([create_profile(centre_mm=4)]).encode()
    choose_file(app, "Choose measured scans", "tank.csv", measured)
    choose_file(
        app, "Choose simulations", "run.csv", format_scan_table([create_profile()]).encode()
    )
    expect(get_table(app, "Acceptance matrix")).to_contain_text("Penumbra")

    app.get_by_text("Select, trim, mirror or shift scans").click()
    app.get_by_label("Mirror").check()
    app.get_by_role("textbox", name="Shift").fill("4")
    app.get_by_label("up to").fill("70")
    expect(get_table(app, "Acceptance matrix")).to_contain_text("Pass")
    expect(app.get_by_text("Used to 70 mm")).to_be_visible()
    expect(app.get_by_role("button", name="Report")).to_be_enabled()
    rows = download_rows(app, "All curves as CSV")
    assert float(rows[0]["Position (mm)"]) == pytest.approx(-66)
    assert rows[0]["Compared with"] == "run.csv"
    checksum = hashlib.sha256(measured).hexdigest()[:12]
    for text in (checksum, "2%/2 mm", "trimmed", "mirrored", "shifted by +4 mm"):
        assert text in rows[0]["Method"]


@pytest.mark.parametrize("app_url", ["file"], indirect=True)
def test_acceptance_report_prints_every_depth_of_a_wide_matrix(app):
    depths_mm = range(10, 170, 10)
    table = format_scan_table([replace(create_profile(), depth_mm=mm) for mm in depths_mm])
    open_tab(app, "Compare")
    add_files(app, {"tank.csv": table})
    add_files(app, {"run.csv": table}, "Choose simulations")
    click_button(app, "Report")
    report = app.get_by_role("main", name="Acceptance report")
    expect(report.locator(".matrix-cell")).to_have_count(len(depths_mm))
    assert report.locator(".scroll").evaluate_all(LIST_CLIPPED_TABLES) == []


@pytest.mark.parametrize("app_url", ["file"], indirect=True)
def test_beam_tabs_fit_a_phone_with_a_chosen_directory(app, tmp_path):
    write_measurements(tmp_path / "linac")
    app.set_viewport_size({"width": 390, "height": 844})
    open_tab(app, "Compare")
    app.get_by_label("Choose a directory of measured scans").set_input_files(tmp_path / "linac")
    add_files(app, {"run.csv": format_scan_table(create_six_mv_scans())}, "Choose simulations")
    expect(app.locator(".files strong")).to_have_text(
        ["linac/6mv.csv", "linac/10mv.csv", "run.csv"]
    )
    tables = {"Compare": "Acceptance matrix", "Analyse": "Findings", "Fit": "Scans"}
    for tab, title in tables.items():
        open_tab(app, tab)
        expect(app.get_by_role("button", name="Report")).to_be_enabled()
        for element in (app.locator("html"), get_table(app, title)):
            assert element.evaluate("element => element.scrollWidth <= element.clientWidth"), tab
