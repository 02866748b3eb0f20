"""The Cell, Spheroid and Compare tabs, as a researcher uses them."""

import re

import pytest
from playwright.sync_api import expect

from dosedesk import api
from tests.browser.cell_actions import assert_help_links_resolve, get_input, get_readout, open_tab
from tests.browser.page_actions import choose_file, click_button, download_file, download_rows

CELL = {"source": "cytoplasm", "nucleus_radius_um": 4, "cell_radius_um": 7}


def test_cell_view_follows_typing_verifies_and_reports(app):
    expect(get_readout(app, "⟨z1⟩")).to_contain_text("0.0734")  # Geant4 gives 0.0732 Gy.

    app.get_by_label("Nucleus radius").fill("13")
    expect(app.get_by_label("Cell radius")).to_have_attribute("aria-invalid", "true")
    expect(app.get_by_role("alert")).to_contain_text("at least the nucleus's 13 µm")
    expect(app.locator(".readout, .plot")).to_have_count(0)

    app.get_by_label("Nucleus radius").fill("6,5")
    app.get_by_label("Cluster, cytoplasm").check()
    case = {"source": "cluster-cytoplasm", "nucleus_radius_um": 6.5, "cell_radius_um": 12.5}
    z1_gy = api.call("alpha.moments", case | {"energy_mev": 5.43})["z1_gy"]
    expect(get_readout(app, "⟨z1⟩")).to_contain_text(f"{z1_gy:.4g}")

    click_button(app, "Verify")
    expect(app.get_by_text("The Monte Carlo agrees with the integral")).to_be_visible()
    sampled = app.get_by_role("row").filter(has_text="Monte Carlo")
    expect(sampled).to_contain_text(re.compile(r"0\.\d{1,7} ± 0\.\d{1,7}(?!\d).* ± "))
    expect(sampled).not_to_contain_text(re.compile(r"± 0\.0{8}"))
    methods = download_rows(app, "Download Three methods as CSV")
    assert [row["Method"] for row in methods] == ["Integral", "Monte Carlo", "Neural surrogate"]
    assert "Source: Cluster, cytoplasm" in methods[0]["Inputs"]

    click_button(app, "Report")
    report = app.get_by_role("main", name="Alpha microdosimetry of a cell")
    for expected_text in (
        "nucleus 6,5 µm",
        f"{z1_gy:.4g}",
        "DoseDesk 0.",
        "not a medical device",
        "±",
    ):
        expect(report).to_contain_text(expected_text)
    expect(report.locator(".plot .series")).to_have_count(3)
    assert app.pdf().startswith(b"%PDF")
    click_button(app, "Close")

    link = app.url
    app.get_by_text("Method", exact=True).first.click()
    app.get_by_label("Target precision").fill("0.000001")
    expect(app.get_by_text("The Monte Carlo agrees")).to_have_count(0)
    click_button(app, "Verify")
    click_button(app, "Cancel")
    expect(app.get_by_role("progressbar")).to_have_count(0)

    app.get_by_label("Energy", exact=True).fill("8")
    expect(app).to_have_url(re.compile("energy_mev=8"))
    app.goto(link)
    expect(get_readout(app, "⟨z1⟩")).to_contain_text(f"{z1_gy:.4g}")

    open_tab(app, "Tables")
    assert len(download_rows(app, "Download Moments as CSV")) == 11 * 9 * 2
    app.get_by_label("Paste the cases").fill(
        "source\tnuclide\tnucleus_radius_um\tcell_radius_um\tnote\n"
        "surface\tAc-225\t4\t5\t=1+1\nsurface\tAc-225\t6\t5\t<b>bold</b>"
    )
    expect(app.get_by_role("alert")).to_contain_text("line 3")
    expect(app.get_by_role("cell", name="<b>bold</b>")).to_be_visible()
    valid, invalid = download_rows(app, "Download 2 rows as CSV")
    assert (valid["note"], round(float(valid["s_value_gy_per_decay"]), 3)) == ("'=1+1", 0.179)
    assert (invalid["z1_gy"], bool(invalid["error"])) == ("", True)
    assert_help_links_resolve(app)


def test_compare_view_overlays_cells_and_spheroids(app):
    app.get_by_label("Cytoplasm", exact=True).check()
    app.get_by_label("Radionuclide").check()
    app.get_by_label("Nucleus radius").fill("4")
    app.get_by_label("Cell radius").fill("7")
    expect(app.get_by_role("region", name="Decay chain")).to_contain_text("Po-213")
    expect(app.get_by_text("Parent only").first).to_be_visible()
    click_button(app, "Show")
    expect(app.get_by_text("Unhit cells", exact=True)).to_be_visible()
    assert_help_links_resolve(app)

    open_tab(app, "Assay")
    curve = api.call("cell.compute_dose", CELL | {"nuclide": "Ac-225", "z0_gy": 0.45})["curve"]
    points = zip(curve["dose_gy"][::12], curve["survival"][::12], strict=True)
    assay = "Dose (Gy);Survival\n" + "".join(f"{x:.4f};{y:.6f}\n" for x, y in points)
    content = assay.replace(".", ",").encode()
    choose_file(app, "Load the assay", "assay.csv", content)
    expect(get_readout(app, "z0")).to_contain_text("0.450")
    click_button(app, "Use this z0")

    nuclides = ("Ac-225", "Pb-212", "At-211")
    for tab in ("Cell", "Spheroid"):
        open_tab(app, tab)
        for nuclide in nuclides:
            app.get_by_label("Nuclide", exact=True).select_option(nuclide)
            click_button(app, "Add to comparison")

    open_tab(app, "Compare")
    expect(app.get_by_role("region", name="Comparison").locator("tbody tr")).to_have_count(6)
    app.get_by_label("Hold equal").select_option("decays_per_cell")
    expect(app.get_by_text("hold equal the number of parent decays")).to_be_visible()
    rows = download_rows(app, "Download Comparison as CSV")
    for nuclide, cell, spheroid in zip(nuclides, rows[:3], rows[3:], strict=True):
        case = CELL | {"nuclide": nuclide, "z0_gy": 0.45}
        assert float(cell["D0 (Gy)"]) == pytest.approx(api.call("alpha.survival", case)["d0_gy"])
        case |= {"spheroid_radius_um": 200, "exposure": {"decays_per_cell": 100}}
        dose_gy = api.call("alpha.spheroid", case)["mean_dose_gy"]
        assert float(spheroid["Mean dose (Gy)"]) == pytest.approx(dose_gy)
    assert_help_links_resolve(app)
    assert download_file(app, "Download Survival compared as PNG").startswith(b"\x89PNG")
    assert b"Pb-212, cytoplasm" in download_file(app, "Download Survival compared as SVG")


@pytest.mark.parametrize("app_url", ["file"], indirect=True)
def test_alpha_views_apply_the_stock_age_and_the_labelling(app, app_url):
    query = "source=medium&emitter=nuclide&nuclide=Pb-212&nucleus_radius_um=4&cell_radius_um=7"
    app.goto(f"{app_url}#/alpha/cell?{query}&medium_kbq_per_ml=100&incubation_h=1")
    expect(get_input(app, "Stock age")).to_have_value("0")
    expect(get_readout(app, "Mean dose")).to_contain_text("0.115")
    get_input(app, "Stock age").fill("24")
    expect(get_readout(app, "Mean dose")).to_contain_text("0.45")

    get_input(app, "Cell surface").check()
    get_input(app, "Activity in the medium").fill("")
    get_input(app, "Activity given as").select_option("decays")
    get_input(app, "Decays per cell").fill("50")
    get_input(app, "Nuclide").select_option("At-211")
    get_input(app, "Isolated cells").fill("200")
    app.get_by_role("region", name="Results").get_by_role("link", name="Spheroid").click()
    get_input(app, "Spheroid radius").fill("50")
    app.get_by_text("Uptake and packing").click()
    get_input(app, "Log-normal spread of uptake").fill("1.5")
    expect(app.get_by_text(re.compile(r"SD 0\.\d+ between labellings"))).to_be_visible()

    get_input(app, "Labelled fraction").fill("0.25")
    get_input(app, "Activity averaged over").select_option("all-cells")
    request = CELL | {"source": "surface", "nuclide": "At-211", "z0_gy": 0.7}
    request |= {"spheroid_radius_um": 50, "exposure": {"decays_per_cell": 50}}
    dose_gy = api.call("alpha.spheroid", request)["mean_dose_gy"]
    expect(get_readout(app, "Mean dose")).to_contain_text(f"{dose_gy:#.3g}")
    assert_help_links_resolve(app)

    # An outdated figure must not be exported under the caption of later inputs.
    click_button(app, "Open as an experiment")
    export = app.get_by_role("button", name="Download Dose against radius as SVG")
    expect(export).to_be_visible()
    get_input(app, "Spheroid radius").fill("700")
    click_button(app, "Cancel")
    expect(export).to_be_hidden()
