"""The S values tab, as a researcher uses it."""

import pytest
from playwright.sync_api import expect

from dosedesk import api
from tests.browser.cell_actions import assert_help_links_resolve, open_tab
from tests.browser.page_actions import click_button, download_rows


def test_s_values_follow_the_emitter_and_download(app):
    open_tab(app, "S values")
    app.get_by_label("Radionuclide").check()
    app.get_by_label("Nuclide", exact=True).select_option("Tb-161")
    app.get_by_label("Nucleus radius").fill("4")
    app.get_by_label("Cell radius").fill("5")
    app.get_by_label("Neighbour distance").fill("10")
    request = {"nuclide": "Tb-161", "nucleus_radius_um": 4, "cell_radius_um": 5}
    expected = api.call("cell.compute_s_values", {**request, "neighbour_distance_um": 10})
    cross_s_value = expected["cross_s_values"][0]["electron_gy_per_decay"]
    expect(app.get_by_role("region", name="Cross S values")).to_contain_text(f"{cross_s_value:.4g}")
    expect(app.locator(".plot .series")).to_have_count(2)

    rows = download_rows(app, "Download Self S values as CSV")
    assert len(rows) == 12
    assert float(rows[0]["electron_gy_per_decay"]) == pytest.approx(0.009375, rel=0.04)  # Geant4
    assert "Tb-161" in rows[0]["inputs"]

    click_button(app, "Use the example")
    assert len(download_rows(app, "Download 16 rows as CSV")) == 16
    assert_help_links_resolve(app)
