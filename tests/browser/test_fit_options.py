"""The fit's options belong to the files and the library that they were chosen for."""

from importlib import resources

import pytest
from playwright.sync_api import expect

from tests.browser.beam_actions import add_files, get_table, load_example, open_tab
from tests.browser.page_actions import choose_file, click_button, download_rows
from tests.support import dose_writers

LIBRARY = resources.files("dosedesk.models") / "clinac-2300-6mv.library.npz"
pytestmark = pytest.mark.parametrize("app_url", ["file"], indirect=True)


def test_detector_choice_applies_to_its_files_in_fit_and_compare(app):
    load_example(app)
    detector = app.get_by_role("combobox", name="Detector", exact=True)
    agreement = app.get_by_role("region", name="Agreement", exact=True)
    detector.select_option("diode")
    expect(agreement).to_contain_text("Other diodes")

    open_tab(app, "Compare")
    click_button(app, "Load the example")
    app.get_by_label("Blur by the detector").check()
    expect(detector).to_have_value("diode")
    expect(app.get_by_role("button", name="Report")).to_be_enabled()
    assert any("Other diodes" in row["Method"] for row in download_rows(app, "All curves as CSV"))

    open_tab(app, "Fit")
    click_button(app, "Remove all")
    click_button(app, "Load the example")
    expect(detector).to_have_value("")
    expect(app.get_by_text("Good fit.")).to_be_visible()
    expect(agreement).not_to_contain_text("Other diodes")


def test_held_value_is_exported_and_stays_with_its_library(app):
    load_example(app)
    expect(app.get_by_role("region", name="Acceptance matrix")).to_contain_text("Pass")
    held_value = app.get_by_role("textbox", name="Hold Energy FWHM at")
    held_value.fill("0.3")
    parameters = app.locator(".parameters")
    expect(parameters).to_contain_text("held at 0.30")
    rows = download_rows(app, "Download Beam parameters as CSV")
    assert [row["Setting is"] for row in rows] == [
        "fitted",
        "held at this value",
        "fitted",
        "fitted",
    ]

    open_tab(app, "Library")
    choose_file(app, "Open a library", "other.npz", LIBRARY.read_bytes())
    expect(app.get_by_text("other.npz").first).to_be_visible()
    open_tab(app, "Fit")
    expect(parameters).to_contain_text("held at 0.50")
    expect(held_value).to_have_value("")


def test_excluded_scan_of_a_dose_grid_is_the_same_in_every_tab(app):
    """A library's depths decide which profiles are extracted, and so each scan's index."""
    open_tab(app, "Library")
    choose_file(app, "Open a library", "other.npz", LIBRARY.read_bytes())
    expect(app.get_by_text("Library in use: other.npz")).to_be_visible()
    open_tab(app, "Fit")
    add_files(app, dose_writers.write_metaimage_files(dose_writers.compute_phantom_dose()))
    scans = get_table(app, "Scans")
    excluded = scans.get_by_role("checkbox", name="inplane at 200 mm")
    excluded.uncheck()
    labels = scans.get_by_role("button").all_inner_texts()

    open_tab(app, "Analyse")
    app.get_by_text("View, select or correct scans").click()
    expect(app.get_by_role("button", name="Report")).to_be_enabled()
    expect(scans.get_by_role("button")).to_have_text(labels)
    expect(excluded).not_to_be_checked()
