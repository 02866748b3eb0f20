"""Whole jobs on the Experiment, Assay and Compare tabs, in the single offline file."""

import numpy as np
import pytest
from playwright.sync_api import expect

from dosedesk import api
from dosedesk.files import File
from tests.browser.cell_actions import (
    assert_help_links_resolve,
    assert_page_fits_phone,
    expect_readout,
    fill_inputs,
    get_input,
    get_readout,
    open_tab,
)
from tests.browser.page_actions import (
    choose_file,
    click_button,
    download_file,
    download_rows,
    expect_alert,
)

pytestmark = pytest.mark.parametrize("app_url", ["file"], indirect=True)

CELL = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
MONOLAYER = CELL | {"geometry": "monolayer", "cell_spacing_um": 16}
SPHEROID = CELL | {"geometry": "spheroid", "spheroid_radius_um": 100}
ELECTRON_RESPONSE = {"lq_alpha_per_gy": 0.3, "lq_beta_per_gy2": 0.03}
# As a spreadsheet saves it in a locale with decimal commas.
UPTAKE = File(
    "uptake.csv", b"PC3 uptake;;\nTime (h);Uptake (%AA);SD\n1;3,9;0,3\n4;8,2;0,6\n24;5,1;0,5\n"
)


def enter_monolayer(page):
    page.get_by_role("link", name="Get the dose from uptake data").click()
    get_input(page, "Arrangement").select_option("monolayer")
    get_input(page, "Radionuclide").check()
    fill_inputs(page, {"Nucleus radius": 4, "Cell radius": 7, "Cell spacing": 16})


def format_dish_rows(amounts, survival, prefix=""):
    """Return three dishes per amount, each of 10,000 cells with a plating efficiency of 0.6."""
    counts = np.round(6000 * np.outer(survival, [0.99, 1, 1.01])).astype(int)
    return "".join(
        f"{prefix}{amount:.4g},10000,{','.join(map(str, row))}\n"
        for amount, row in zip(amounts, counts, strict=True)
    )


def simulate_dishes(request, amount, prefix=""):
    """Return the rows of an assay against `amount`, at four points of the request's own curve."""
    curve = api.call("cell.compute_dose", request)["curve"]
    points = slice(0, 16, 5)
    return format_dish_rows(curve["amounts"][amount][points], curve["survival"][points], prefix)


def create_assay_file(name, titles, rows):
    return File(name, f"{titles},Cells plated,Well 1,Well 2,Well 3\n{rows}".encode())


def test_experiment_leads_from_uptake_and_colony_counts_to_a_report(app):
    exposure = {"time_course": UPTAKE, "exposure_h": 168, "incubation_h": 4}
    exposure |= {"medium_kbq_per_ml": 0.2, "medium_volume_ml": 1, "cell_count": 200_000}
    request = MONOLAYER | {"nuclide": "Ac-225", "z0_gy": 0.45, "exposure": exposure}
    enter_monolayer(app)
    get_input(app, "Activity given as").select_option("table")
    choose_file(app, "Load the time course", UPTAKE.name, UPTAKE.content)
    expect(app.get_by_role("region", name="Results")).to_contain_text("“Medium volume”")
    fill_inputs(app, {"Activity in the medium": 0.2, "Incubation time": 4, "Exposure time": 168})
    fill_inputs(app, {"Medium volume": 1, "Cells in that medium": 200_000})
    expect_readout(app, "Mean dose", api.call("cell.compute_dose", request)["dose_gy"])
    click_button(app, "They were replated")
    exposure["replate_h"] = 4
    expect_readout(app, "Cross-dose", api.call("cell.compute_dose", request)["cross_dose_gy"])
    expect(app.get_by_role("img", name="Monolayer, to scale")).to_be_visible()
    points = download_rows(app, "Download Activity in the cells as CSV")
    assert [row["Time (h)"] for row in points if row["Series"] == "Measured"] == ["1", "4", "24"]
    for text in ("4;8,2;0,6", "Replating time: 4 h", "Cell spacing: 16 µm", "DoseDesk 0."):
        assert text in points[0]["Inputs"]

    app.get_by_role("link", name="Fit it to an assay").click()
    rows = simulate_dishes(request, "medium_kbq_per_ml")
    assay = create_assay_file("colonies.csv", "Concentration (kBq/mL)", rows)
    choose_file(app, "Load the assay", assay.name, assay.content)
    app.get_by_role("button", name="Use this z0").press("Enter")
    expect(app.get_by_role("button", name="In use: open Experiment")).to_be_focused()
    app.keyboard.press("Enter")

    z0_gy = float(get_input(app, "z0").input_value())
    assert z0_gy == pytest.approx(0.45, rel=0.01)
    get_input(app, "Target").select_option("target_tcp")
    result = api.call("cell.compute_dose", request | {"z0_gy": z0_gy, "target_tcp": 0.9})
    required_kbq_per_ml = result["solution"]["medium_kbq_per_ml"]
    expect_readout(app, "Required in the medium", required_kbq_per_ml)
    click_button(app, "Give ranges")
    fill_inputs(app, {"Activity factor, lowest": 0.9, "Activity factor, highest": 1.1})
    get_input(app, "Refit z0 to the assay").check()
    click_button(app, "Compute intervals")
    for label, value, max_ratio in (
        ("z0", z0_gy, 1.4),
        ("Required in the medium", required_kbq_per_ml, 1.1),
    ):
        low, _, high, _ = get_readout(app, f"{label}, 95% interval").inner_text().split()
        assert float(low) < value < float(high) < max_ratio * float(low)
    sources = download_rows(app, "Download Sources of uncertainty as CSV")
    assert "Range of Activity factor: 0.9000 to 1.100" in sources[0]["Inputs"]
    assert_page_fits_phone(app)

    click_button(app, "Report")
    report = app.get_by_role("main", name="Cell dosimetry of an experiment")
    for text in (
        "uptake.csv",
        "tumour control 0.9",
        "z0, 95% interval",
        "D37",
        assay.compute_sha256(),
    ):
        expect(report).to_contain_text(text)
    expect(report).not_to_contain_text("differs from this fit")
    assert_help_links_resolve(app)
    assert app.pdf().startswith(b"%PDF")

    # A fitted z0 depends on the cell's size, so a later change of that must not pass unnoticed.
    click_button(app, "Close")
    fill_inputs(app, {"Cell radius": 8})
    click_button(app, "Report")
    expect(report).to_contain_text("differs from this fit")

    checkbox = report.get_by_label("Include the fit of the assay")
    expect(checkbox).to_be_visible()
    checkbox.uncheck()
    expect(report).not_to_contain_text("Fit to the assay")
    app.emulate_media(media="print")
    expect(checkbox).to_be_hidden()


def test_four_nuclides_are_compared_and_fitted_in_both_geometries(app):
    nuclides = ("Ac-225", "Pb-212", "Tb-161", "Lu-177")
    shared = ELECTRON_RESPONSE | {"exposure": {"activity_bq_per_cell": 0.001, "exposure_h": 24}}
    enter_monolayer(app)
    get_input(app, "Activity given as").select_option("activity")
    click_button(app, "They stayed together")
    fill_inputs(app, {"α": 0.3, "β": 0.03})
    requests = []
    for geometry in (MONOLAYER, SPHEROID):
        get_input(app, "Arrangement").select_option(geometry["geometry"])
        if geometry is SPHEROID:
            fill_inputs(app, {"Spheroid radius": 100})
        for nuclide in nuclides:
            get_input(app, "Nuclide").select_option(nuclide)
            click_button(app, "Add to comparison")
            requests.append(geometry | shared | {"nuclide": nuclide, "z0_gy": 0.7})

    click_button(app, "Added: compare all 8")
    expect(app.get_by_role("region", name="Comparison").locator("tbody tr")).to_have_count(8)
    rows = download_rows(app, "Download Comparison as CSV")
    for row, request in zip(rows, requests, strict=True):
        expected = api.call("cell.compute_dose", request)
        assert float(row["Electron dose (Gy)"]) == pytest.approx(expected["electron_dose_gy"])
        assert (row["Input: Activity per cell"], row["Input: Exposure time"]) == (
            "0.001 Bq",
            "24 h",
        )
    get_input(app, "Hold equal").select_option("activity_bq_per_cell")
    figure = download_file(app, "Download Survival compared as SVG").decode()
    assert all(text in figure for text in ("Tb-161, cell surface, spheroid", "0.001", "DoseDesk"))
    assert_help_links_resolve(app)
    assert_page_fits_phone(app)
    click_button(app, "Report")
    overflows = "(tables) => tables.map((table) => table.scrollWidth - table.clientWidth)"
    assert app.locator(".report .scroll").evaluate_all(overflows) == [0, 0]
    click_button(app, "Close")

    open_tab(app, "Assay")
    doses_gy = np.array([0, 2, 4, 6])
    x_rays = create_assay_file(
        "x-rays.csv",
        "Dose (Gy)",
        format_dish_rows(doses_gy, np.exp(-(0.3 + 0.03 * doses_gy) * doses_gy)),
    )
    get_input(app, "RBE reference").select_option("table")
    choose_file(app, "Load the X-ray assay", x_rays.name, x_rays.content)
    for cases, action in ((requests[4:], "Load"), (requests[:4], "Replace")):
        name = cases[0]["geometry"]
        dishes = [
            simulate_dishes(case, "activity_bq_per_cell", f"{case['nuclide']},") for case in cases
        ]
        assay = create_assay_file(f"{name}.csv", "Nuclide,Activity (Bq/cell)", "".join(dishes))
        get_input(app, "Arrangement").select_option(name)
        choose_file(app, f"{action} the assay", assay.name, assay.content)
        tables = {"file": assay, "reference": {"file": x_rays}, "z0_gy": None}
        expected_rbes = [
            fit["rbe_10"] for fit in api.call("cell.fit_assay", cases[0] | tables)["series"][:4]
        ]
        assert [rbe > 1 for rbe in expected_rbes] == [True, True, False, False]
        for rbe in expected_rbes:
            expect(app.get_by_role("row").filter(has_text="RBE at 10%")).to_contain_text(
                f"{rbe:#.3g}"
            )
        fits = download_rows(app, "Download Fitted series as CSV")
        assert [float(fit["z0_gy"]) for fit in fits[:2]] == pytest.approx([0.7, 0.7], rel=0.02)
        assert float(fits[3]["lq_alpha_per_gy"]) == pytest.approx(0.3, rel=0.03)
        assert "Held α: 0.3" in fits[0]["inputs"]
        figure = download_file(app, "Download Survival: data and fit as SVG").decode()
        assert all(
            text in figure
            for text in ("Lu-177: fit", assay.compute_sha256(), x_rays.compute_sha256())
        )
    assert_help_links_resolve(app)
    assert_page_fits_phone(app)


def test_imported_image_asks_for_its_scale_and_gives_each_cell(app):
    open_tab(app, "Experiment")
    app.get_by_role("button", name="Go to the results").focus()
    for key in ("Enter", "Tab", "Tab", "Tab", "Enter"):  # The third example is the image.
        app.keyboard.press(key)
    expect(app.get_by_text("activity from Cell: Cy5 mean")).to_be_visible()
    click_button(app, "Remove cells.tsv")
    table = b"ImageNumber,Location_Center_X,Location_Center_Y\n1,0,0\n1,40,0\n1,0,900\n"
    choose_file(app, "Load the cell positions", "Nuclei.csv", table)
    expect_alert(app, "Location_Center_X is in pixels")
    fill_inputs(app, {"Pixel size": 0.1})
    expect_alert(app, "overlap")
    fill_inputs(app, {"Pixel size": 0.5})
    expect(app.get_by_text("Location_Center_X × 0.5 µm")).to_be_visible()
    first, second, remote = download_rows(app, "Download dose per cell")
    assert float(first["dose_gy"]) == pytest.approx(float(second["dose_gy"]), rel=1e-3)
    assert "Pixel size: 0.5 µm" in first["Inputs"]
    assert second["Inputs"] == ""
    assert_help_links_resolve(app)
    assert float(first["cross_dose_gy"]) > 1000 * float(remote["cross_dose_gy"])

    fill_inputs(app, {"Exposure time": ""})
    expect_alert(app, "“Activity per cell” requires “Exposure time”")
    click_button(app, "Go to the input")
    expect(get_input(app, "Exposure time")).to_be_focused()

    # The scale described that file, and goes with it.
    click_button(app, "Remove Nuclei.csv")
    expect(get_input(app, "Pixel size")).to_have_value("")
