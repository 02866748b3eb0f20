"""The Library view: from a plan, through a campaign that really runs, to a fit."""

import csv
import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.beam_actions import drop_directory, open_tab
from tests.browser.glossary_links import expect_glossary_rows, list_help_links
from tests.browser.page_actions import (
    choose_file,
    click_button,
    download_file,
    download_rows,
    expect_alert,
    reload_after_saving,
)
from tests.support.toy_simulator import format_tank_scans, install_executables

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
TRUE_BEAM = 6.17, 0.23  # The energy in MeV, and the focal spot's FWHM in cm.
pytestmark = pytest.mark.parametrize("app_url", ["file"], indirect=True)


def run_archive(content, directory, environment):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(directory)
    subprocess.run(["bash", directory / "run.sh"], env=environment, check=True, timeout=120)


@pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")
def test_campaign_zip_leads_to_a_fit_and_is_extended(app, tmp_path):
    directory, environment = tmp_path / "campaign", install_executables(tmp_path / "codes")
    open_tab(app, "Library")
    for number in (4, 2):
        click_button(app, f"Remove parameter {number}")
    click_button(app, "Plan")
    click_button(app, "Write inputs for these runs")
    expect(app.get_by_text("Plan: plan.csv")).to_be_focused()
    app.get_by_label("Field sizes").fill("50")
    app.get_by_label("Choose templates").set_input_files(list(EXAMPLES.glob("templates/*.egsinp")))
    expect(app.get_by_role("region", name="Changed lines")).to_contain_text("28.0, 36.0, 0.7, 0.9")
    run_archive(download_file(app, "Download campaign.zip"), directory, environment)

    unfinished = min(directory.glob("*.3ddose"))
    (marker := directory / "logs" / f"{unfinished.stem}.incomplete").touch()
    drop_directory(app, "Drop the directory", directory)
    expect_alert(app, f"{unfinished.name} is unfinished")
    expect(app.get_by_role("button", name="Build from 7 of 8 runs")).to_be_visible()
    marker.unlink()
    drop_directory(app, "Drop the directory", directory)
    app.get_by_label("Nominal energy").fill("6")
    click_button(app, "Build")
    expect(app.get_by_text("Built, and now in use: BEAMnrc's model")).to_be_visible()
    help_links = list_help_links(app)

    open_tab(app, "Fit")
    choose_file(app, "Choose measured scans", "tank.csv", format_tank_scans(*TRUE_BEAM).encode())
    expect(app.get_by_text("Good fit.")).to_be_visible()
    parameters = download_rows(app, "Download Beam parameters as CSV")
    for row, truth in zip(parameters, TRUE_BEAM, strict=True):
        low, high = map(float, row["95% interval"].split(" to "))
        assert row["Status"] == "Determined"
        assert low < truth < high
    click_button(app, "Propose runs")
    expect(app.get_by_role("region", name="Interval forecast")).to_contain_text("Initial energy")
    if app.get_by_text("Stop here").is_visible():
        app.get_by_text("The proposed runs").click()
    help_links |= list_help_links(app)
    click_button(app, "Write inputs for these runs")
    expect(app.get_by_text("Plan: next-runs.csv")).to_be_in_viewport()
    run_archive(download_file(app, "Download campaign-extension.zip"), directory, environment)
    rows = list(csv.DictReader((directory / "runs.csv").read_text().splitlines()))
    assert len(rows) > 8
    assert {row["file"] for row in rows} == {path.name for path in directory.glob("*.3ddose")}
    expect_glossary_rows(app, help_links)


def test_library_state_follows_its_files(app, tmp_path):
    open_tab(app, "Library")
    app.get_by_label("Name of parameter 3").fill("spot_fwhm_mm")
    expect(app.get_by_label("Unit of parameter 3")).to_have_value("")
    app.get_by_label("Choose the run table").set_input_files(EXAMPLES / "runs/runs.csv")
    expect(app.get_by_text("None of the listed files")).to_be_visible()
    app.get_by_label("Choose the results").set_input_files(list(EXAMPLES.glob("runs/run[01]*")))
    expect(app.get_by_role("button", name="Build", exact=True)).to_be_enabled()

    # Another directory has the same names, and two of its files are swapped.
    other = Path(shutil.copytree(EXAMPLES / "runs", tmp_path / "other"))
    for source, target in (("run01.csv", "run03.csv"), ("run03.csv", "run01.csv")):
        shutil.copy(EXAMPLES / "runs" / source, other / target)
    drop_directory(app, "Drop the directory", other)
    expect(app.get_by_text("Replaced the earlier runs.")).to_be_visible()
    click_button(app, "Build")
    expect(app.get_by_text("Built, and now in use")).to_be_visible()
    library = download_file(app, "Save library")
    click_button(app, "Report")
    expect(app.get_by_role("main").get_by_role("region", name="Listed files")).to_contain_text(
        "SHA"
    )
    click_button(app, "Close")

    click_button(app, "Use the built-in library")
    expect(app.get_by_text("Built, but not in use")).to_be_visible()
    choose_file(app, "Open a library", "cut.npz", library[:-99])
    expect_alert(app, "cut.npz")
    expect(app.get_by_role("heading", name="Library in use: built in")).to_be_visible()
    click_button(app, "Undo")
    expect(app.get_by_role("heading", name="Library in use: library.npz")).to_be_visible()
    choose_file(app, "Open a library", "mine.npz", library)
    expect(app.get_by_role("heading", name="Library in use: mine.npz")).to_be_visible()
    reload_after_saving(app)
    expect(app.get_by_text("Runs run01.csv and run03.csv look mislabelled")).to_be_visible()
