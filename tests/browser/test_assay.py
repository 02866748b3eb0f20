"""The Assay tab, and the choice of a table's sheet and columns."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from dosedesk import api
from dosedesk.files import File
from tests.browser.cell_actions import get_readout, open_tab
from tests.browser.page_actions import CASE, choose_file, click_button, download_rows
from tests.support.table_writers import write_xlsx

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def test_assay_view_asks_for_the_sheet_and_unit_and_forgets_them_with_the_file(app):
    rows = [["Dose", "Survival"], [100, 0.5], [200, 0.25]]
    workbook = write_xlsx({"March": rows, "April": rows}, {"B2": "0%", "B3": "0%"})
    open_tab(app, "Assay")
    choose_file(app, "Load the assay", "assay.xlsx", workbook.content)
    expect(app.get_by_role("alert")).to_contain_text("sheets March, April; select one")
    app.get_by_role("combobox", name="Sheet").select_option("April")
    app.get_by_label("Unit of Dose").select_option("cGy")
    expect(get_readout(app, "D10")).to_contain_text("3.32")
    click_button(app, "Remove assay.xlsx")
    app.get_by_label("Paste the assay").fill("Dose,Survival\n1,0.5\n2,0.25")
    expect(app.get_by_role("alert")).to_contain_text("The unit in 'Dose' is missing")


def test_assay_view_fits_a_cluster_source(app):
    file = File.read(EXAMPLES / "assay.csv")
    expected = api.call("cell.fit_assay", CASE | {"source": "cluster-uniform", "file": file})
    open_tab(app, "Assay")
    choose_file(app, "Load the assay", "assay.csv", file.content)
    app.get_by_role("radio", name="Cluster, everywhere").check()
    expect(get_readout(app, "z0")).to_contain_text(f"{expected['z0_gy']:.3g}")


def test_assay_view_gives_the_rbe_an_export_and_a_report(app):
    file = File.read(EXAMPLES / "assay.csv")
    reference = {"reference_alpha_per_gy": 0.3, "reference_beta_per_gy2": 0.03}
    expected = api.call("cell.fit_assay", CASE | reference | {"file": file})
    open_tab(app, "Assay")
    choose_file(app, "Load the assay", "assay.csv", file.content)
    app.get_by_role("combobox", name="RBE reference").select_option("parameters")
    app.get_by_role("textbox", name="Reference α").fill("0.3")
    app.get_by_role("textbox", name="Reference β").fill("0,03")
    expect(get_readout(app, "RBE at 10%")).to_contain_text(f"{expected['rbe_10']:.2f}")
    row, _ = download_rows(app, "Download Fitted series as CSV")
    assert float(row["z0_gy"]) == pytest.approx(expected["z0_gy"], rel=1e-4)
    assert row["sha256"] == file.compute_sha256()
    assert "Reference β: 0,03" in row["inputs"]
    click_button(app, "Report")
    expect(app.get_by_role("main", name="Fit to a clonogenic assay")).to_contain_text(
        file.compute_sha256()
    )


def test_tables_view_shows_errors_first_and_reruns_a_cancelled_table(app):
    open_tab(app, "Tables")
    header = "source,energy_mev,nucleus_radius_um,cell_radius_um\n"
    app.get_by_label("Paste the cases").fill(header + "surface,5,43,4,5\n" + "2,5,4,5\n" * 249)
    expect(app.get_by_text("first 50 of 250 rows")).to_be_visible()
    preview = app.get_by_role("region", name="Cases with results")
    expect(preview.get_by_role("cell").first).to_contain_text("5 cells under 4 titles")
    app.get_by_label("Paste the cases").fill("")
    app.get_by_role("textbox", name="Energies").fill("x")
    expect(app.get_by_role("alert")).to_contain_text("must be a number")
    app.get_by_role("textbox", name="Energies").fill("4:9:0.0011")
    app.get_by_role("radio", name="Cluster, cytoplasm").check()
    click_button(app, "Cancel")
    click_button(app, "Run again")
    expect(app.get_by_role("progressbar")).to_be_visible()
