"""The Beam calculator, as a physicist uses it."""

import hashlib
import re
from importlib import resources

from playwright.sync_api import expect

from dosedesk.beam.fit import fit
from dosedesk.beam.readers.read import read_scans
from dosedesk.beam.selection import FitRequest
from dosedesk.files import File
from tests.browser.beam_actions import add_files, get_table, load_example, open_tab
from tests.browser.page_actions import click_button, download_rows, reload_after_saving
from tests.support import dose_writers, scan_writers

MODELS = resources.files("dosedesk.models")
MEASURED = "beam/DeepBeam/Measured"


def expect_native_result(app, files, **options):
    """The screen shows the current result, and it is the one that native Python finds."""
    scans = tuple(scan for path in files for scan in read_scans(File.read(path)))
    native = fit(FitRequest(scans, **options))
    expect(app.get_by_role("button", name="Report")).to_be_enabled()
    expect(get_table(app, "Agreement").get_by_role("row")).to_have_count(len(native.curves) + 1)
    expect(app.get_by_role("heading", name=f"For {native.heading}")).to_be_visible()
    expect(app.get_by_text(native.summary)).to_be_visible()
    expect(app.get_by_text(re.compile(r"% of \d+ points pass gamma"))).to_be_visible()
    rows = download_rows(app, "Download Beam parameters as CSV")
    for row, parameter in zip(rows, native.parameters.values(), strict=True):
        assert " to " in row["95% interval"]
        value = row.get("Value", row.get("Nearest value"))
        if parameter.status == "undetermined":
            assert value == ""
        else:
            low, high = parameter.interval95
            assert abs(float(value) - parameter.value) < 0.02 * (high - low)


def test_fit_shows_and_prints_the_native_result_of_real_sets(app, shared):
    open_tab(app, "Fit")
    for pattern in ("Method1/*.dat", "Method2/*.mcc", "Method3/*.mcc"):
        files = sorted((shared / MEASURED).glob(pattern))
        app.get_by_label("Choose measured scans").set_input_files(files)
        expect_native_result(app, files)
        if "3" not in pattern:
            click_button(app, "Remove all")

    click_button(app, "Report")
    report = app.get_by_role("main", name="Beam parameters")
    expect(report).to_contain_text(hashlib.sha256(files[0].read_bytes()).hexdigest())
    expect(report).to_contain_text("Output factors and absolute dose were not tested")
    expect(report.locator(".plot")).to_have_count(12)
    click_button(app, "Close")

    open_tab(app, "Four methods")
    methods = get_table(app, "Four methods")
    expect(methods.get_by_role("columnheader")).to_have_count(5)
    expect(methods).not_to_contain_text("Not possible")

    open_tab(app, "Library")
    add_files(app, {"scans.mcc": files[0].read_bytes()}, "Open a trained model")
    expect(app.get_by_role("alert")).to_contain_text("scans.mcc")
    add_files(app, {"mine.npz": (MODELS / "beam_setup2.npz").read_bytes()}, "Open a trained model")
    expect(app.get_by_text("use your trained model, mine.npz")).to_be_visible()
    open_tab(app, "Fit")
    expect(app.get_by_text("Method: PCA/SVR with refinement")).to_be_visible()


def test_scan_choices_change_the_fit_and_survive_a_reload(app):
    load_example(app)
    expect(app.get_by_text("These scans are synthetic").first).to_be_visible()
    fitted = get_table(app, "Agreement").get_by_role("row")
    count = fitted.count()

    # The list is one stop for Tab, and the arrow keys move within it.
    scans = get_table(app, "Scans")
    scans.focus()
    for key in ("Tab", "ArrowDown", "Space"):
        app.keyboard.press(key)
    expect(scans.get_by_role("checkbox").nth(1)).not_to_be_checked()
    expect(fitted).to_have_count(count - 1)
    for key in ("ArrowUp", "Tab", "Tab"):
        app.keyboard.press(key)
    expect(app.get_by_role("button", name="Download Scans as CSV")).to_be_focused()
    app.get_by_label("Use from").fill("50")
    app.get_by_label("up to").fill("20")
    expect(app.get_by_label("up to")).to_have_accessible_description(re.compile("must rise"))
    expect(app.get_by_role("button", name="Report")).to_be_disabled()
    app.get_by_label("up to").fill("200")
    expect(app.get_by_role("button", name="Report")).to_be_enabled()

    reload_after_saving(app)
    expect(fitted).to_have_count(count - 1)
    curves = download_rows(app, "All curves as CSV")
    trimmed = [float(row["Position (mm)"]) for row in curves if row["Scan"] == curves[0]["Scan"]]
    assert 50 <= min(trimmed) < max(trimmed) <= 200


def test_file_list_reports_errors_and_asks_for_metadata(app, shared):
    open_tab(app, "Fit")
    bare = shared / MEASURED / "Method2/PROF1_30x30_100mm.dat"
    files = {
        bare.name: bare.read_bytes(),
        "cut.mcc": scan_writers.write_mcc()[:2000],
        "<b>electrons.mcc": scan_writers.write_mcc(list(scan_writers.CURVES) * 100, MODALITY="EL"),
        "varian.xlsx": scan_writers.write_varian_workbook(),
    }
    add_files(app, files)
    expect(app.get_by_text("305 scans in 4 files")).to_be_visible()
    expect(app.get_by_role("listitem", name="cut.mcc")).to_contain_text("truncated")
    expect(app.get_by_role("listitem", name="<b>electrons.mcc")).to_contain_text("300 scans")

    scans = get_table(app, "Scans").get_by_role("row")
    app.get_by_label("Search the scans").fill("electrons inplane")
    expect(app.get_by_text("1–50 of 100 rows")).to_be_visible()
    expect(scans.nth(1)).to_contain_text(re.compile("Unused.*electron"))

    app.get_by_label("Search the scans").fill("prof1")
    expect(scans.nth(1)).to_contain_text("Unused")
    field = app.get_by_role("listitem", name=bare.name).get_by_label("Field size")
    field.fill("-3")
    expect(field).to_have_accessible_description(re.compile("Field size is -3 mm"))
    click_button(app, "Use 300 × 300 mm at 100 mm")
    expect(scans.nth(1)).to_contain_text(re.compile("300 × 300 mm crossplane at 100 mm.*Used"))

    click_button(app, "Paste columns")
    columns = zip(*scan_writers.CURVES["depth"], strict=True)
    app.get_by_label("Columns of position").fill("\n".join(f"{z / 10}\t{d}" for z, d in columns))
    click_button(app, "Add")
    app.get_by_label("Positions are in").select_option("cm")
    app.get_by_label("Search the scans").fill("pasted")
    expect(app.get_by_label("up to")).to_have_attribute("placeholder", "300")


def test_compare_aligns_a_dicom_dose(app):
    open_tab(app, "Compare")
    add_files(app, {"tank.mcc": scan_writers.write_mcc()})
    add_files(
        app,
        {"dose.dcm": dose_writers.write_dicom(dose_writers.compute_phantom_dose())},
        "Choose simulations",
    )
    dose = app.get_by_role("listitem", name="dose.dcm")
    expect(dose).to_contain_text("run along +y, to enter the water at y = -100 mm")
    expect(get_table(app, "Scans not compared")).to_contain_text(
        "dose.dcm: The file does not state"
    )

    dose.get_by_label("Field size").fill("100x120")
    profile = get_table(app, "Agreement").get_by_role("row").nth(2)
    expect(profile).to_contain_text(re.compile(r"crossplane at 50 mm.*100\.0"))
    dose.get_by_label("Centre at").fill("6; 0")
    expect(profile).not_to_contain_text("100.0")
