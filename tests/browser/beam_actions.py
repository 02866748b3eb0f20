"""Steps that the tests of the Beam section share."""

from playwright.sync_api import expect

from tests.browser.page_actions import click_button


def open_tab(page, name):
    page.get_by_role("link", name="Beam", exact=True).click()
    page.get_by_role("link", name=name, exact=True).click()


def get_table(container, title):
    return container.get_by_role("region", name=title, exact=True)


def add_files(page, contents, label="Choose measured scans"):
    """Choose files whose text or bytes `contents` has by name."""
    files = [
        {"name": name, "mimeType": "", "buffer": data.encode() if isinstance(data, str) else data}
        for name, data in contents.items()
    ]
    page.get_by_label(label, exact=True).set_input_files(files)


def drop_directory(page, zone_name, directory):
    zone = page.get_by_role("group", name=zone_name)
    zone.scroll_into_view_if_needed()
    box = zone.bounding_box()
    data = {"items": [], "files": [str(directory)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for event_type in ("dragEnter", "dragOver", "drop"):
        event = {"type": event_type, "x": box["x"] + 20, "y": box["y"] + 10, "data": data}
        session.send("Input.dispatchDragEvent", event)


def load_example(page):
    open_tab(page, "Fit")
    click_button(page, "Load the example")
    expect(page.get_by_text("Good fit.")).to_be_visible()
