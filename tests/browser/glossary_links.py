"""Checks that the page's help links lead to rows of the glossary."""

# Without a row for its term, the manual shows a search for it.
FIND_UNEXPLAINED_LINK = """async (addresses) => {
  const find = (selector) => document.querySelector(selector);
  for (const address of addresses) {
    find(".highlighted")?.classList.remove("highlighted");
    location.hash = address;
    while (!find(".highlighted, [aria-label='Search results']")) {
      await new Promise(requestAnimationFrame);
    }
    if (!find(".highlighted")) return address;
  }
}"""


def list_help_links(page):
    return set(page.locator("a.help").evaluate_all("links => links.map((link) => link.hash)"))


def expect_glossary_rows(page, addresses):
    assert addresses
    unexplained = page.evaluate(FIND_UNEXPLAINED_LINK, sorted(addresses))
    assert unexplained is None, f"The glossary has no row for {unexplained}"
