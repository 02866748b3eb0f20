"""Addresses, history and the settings that a reload keeps. None of this needs Python."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.cell_actions import get_input, open_tab
from tests.browser.page_actions import choose_file, click_button, reload_after_saving, save_work


@pytest.fixture
def shell(page, host):
    host.faults[".bin"] = lambda handler: handler.send_error(403)
    page.goto(host.url)
    return page


def test_back_and_forward_change_no_input(shell):
    get_input(shell, "z0").fill("0.9")
    work = save_work(shell)
    open_tab(shell, "Spheroid")
    get_input(shell, "z0").fill("0.45")
    shell.go_back()
    expect(shell).to_have_url(re.compile(r"#/alpha/cell\?.*z0_gy=0\.45"))
    expect(get_input(shell, "z0")).to_have_value("0.45")

    choose_file(shell, "Open work", "work.json", work)
    expect(get_input(shell, "z0")).to_have_value("0.9")
    shell.go_forward()
    expect(shell).to_have_url(re.compile(r"#/alpha/spheroid\?.*z0_gy=0\.9"))
    expect(get_input(shell, "z0")).to_have_value("0.9")


def test_links_leave_the_own_case_restorable(shell, host, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    open_tab(shell, "Spheroid")
    get_input(shell, "Spheroid radius").fill("75")
    shell.get_by_text("Uptake and packing").click()
    get_input(shell, "Labelled fraction").fill("0.5")
    click_button(shell, "Copy link")
    link = shell.evaluate("navigator.clipboard.readText()")
    assert "stock_age_h=24" in link
    get_input(shell, "Spheroid radius").fill("300")
    get_input(shell, "Cell radius").fill("11")

    shell.goto(link)
    expect(get_input(shell, "Spheroid radius")).to_have_value("75")
    shell.goto(f"{host.url}#/alpha/cell?source=nucleus&cell_radius_um=20")
    expect(get_input(shell, "Cell radius")).to_have_value("20")
    reload_after_saving(shell)
    click_button(shell, "Restore my case")
    expect(get_input(shell, "Cell radius")).to_have_value("11")

    open_tab(shell, "Spheroid")
    get_input(shell, "Plot against").select_option("decays_per_cell")
    reload_after_saving(shell)
    expect(get_input(shell, "Spheroid radius")).to_have_value("300")
    expect(get_input(shell, "Labelled fraction")).to_be_visible()
    expect(get_input(shell, "Plot against")).to_have_value("decays_per_cell")
