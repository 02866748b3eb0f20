"""Steps that the tests of the Cells section share."""

from fnmatch import fnmatchcase
from urllib.parse import parse_qs

from playwright.sync_api import expect

from tools.project import ROOT


def open_tab(page, name):
    page.get_by_role("navigation", name="Cells").get_by_role("link", name=name).click()


def get_input(page, label):
    return page.get_by_label(label, exact=True)


def fill_inputs(page, values):
    for label, value in values.items():
        get_input(page, label).fill(str(value))


def get_readout(page, label):
    term = page.locator("dt").get_by_text(label, exact=True)
    readouts = page.locator(".readout:not(.outdated *)", has=term)
    return readouts.locator(".value").filter(visible=True)


def expect_readout(page, label, value):
    expect(get_readout(page, label)).to_contain_text(f"{value:#.3g}".rstrip("."))


def assert_help_links_resolve(page):
    """Check that the glossary has a row for each help link that `page` shows."""
    lines = (ROOT / "docs" / "glossary.md").read_text("utf-8").splitlines()
    cells = [line.split("|")[1].strip().replace("…", "*") for line in lines if line[:1] == "|"]
    patterns = "; ".join(cells).split("; ")
    queries = page.locator(".help").evaluate_all("(links) => links.map((link) => link.hash)")
    terms = [parse_qs(query.split("?")[1])["term"][0] for query in queries]
    assert terms
    assert [term for term in terms if not any(fnmatchcase(term, p) for p in patterns)] == []


def assert_page_fits_phone(page):
    """Check that nothing widens `page` beyond a 390-pixel viewport."""
    viewport = page.viewport_size
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.set_viewport_size(viewport)
