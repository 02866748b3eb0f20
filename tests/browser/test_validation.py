"""The Validation page, and what every view owes to every user."""

import pytest
from playwright.sync_api import expect

from tests.browser.glossary_links import expect_glossary_rows, list_help_links
from tools.project import NODE_MODULES

AXE = NODE_MODULES / "axe-core" / "axe.min.js"
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => `${id}: ${nodes[0].html}`)"""


def test_the_self_check_passes_and_prints_its_record(app):
    app.get_by_role("link", name="Validation").click()
    expect(app.get_by_text("PASS.")).to_be_visible()
    app.get_by_role("button", name="Pass/fail record").click()
    record = app.get_by_role("main", name="Self-check record")
    for words in ("PASS.", "Table 4", "Geant4", "Beam", "NumPy", "Checked by"):
        expect(record).to_contain_text(words)
    expect(record).not_to_contain_text("FAIL")


@pytest.mark.parametrize("app_url", ["file"], indirect=True)
def test_every_view_is_accessible_and_fits_a_phone(app):
    def check(where):
        expect(app.locator("[aria-busy=true]")).to_have_count(0)
        assert app.evaluate(FINDINGS) == [], where
        help_addresses.update(list_help_links(app))
        app.set_viewport_size({"width": 375, "height": 740})
        app.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        app.set_viewport_size({"width": 1366, "height": 768})

    help_addresses = set()
    app.evaluate(AXE.read_text("utf-8"))
    app.get_by_label("Radionuclide").check()
    app.get_by_role("button", name="Add to comparison").click()
    for section in ("Cells", "Beam", "Validation"):
        app.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()
        for tab in app.get_by_role("navigation", name=section).get_by_role("link").all():
            tab.click()
            expect(tab).to_have_attribute("aria-current", "page")
            for example in app.get_by_role("button", name="example", disabled=False).all()[:1]:
                example.click()
                expect(app.locator("table, .plot").first).to_be_visible()
            check(f"{section}, {tab.inner_text()}")
    app.get_by_role("link", name="Cells").click()
    app.get_by_role("button", name="Report").click()
    check("a report")
    app.get_by_role("button", name="Close").click()

    app.get_by_role("link", name="Manual").click()
    expect(app.get_by_role("article")).to_be_visible()
    check("the manual")
    assert len(help_addresses) > 50
    expect_glossary_rows(app, help_addresses)


@pytest.mark.parametrize("app_url", ["file"], indirect=True)
def test_a_case_can_be_set_up_and_reported_by_keyboard_alone(app):
    def tab_to(control):
        for _ in range(40):
            app.keyboard.press("Tab")
            if control.evaluate("(element) => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {control}")

    tab_to(app.get_by_label("Cell surface"))
    app.keyboard.press("ArrowRight")
    tab_to(app.get_by_label("Energy", exact=True))
    app.keyboard.type("7")
    expect(app.get_by_role("heading", name="7 MeV alphas, cytoplasm")).to_be_visible()
    report = app.get_by_role("button", name="Report")
    expect(report).to_be_enabled()
    tab_to(report)
    app.keyboard.press("Enter")
    expect(app.get_by_role("button", name="Print or save as PDF")).to_be_focused()
    app.keyboard.press("Escape")
    expect(report).to_be_focused()
