"""Plots draw each value where the axes say, and zoom and export."""

import csv
import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.page_actions import download_file

pytestmark = pytest.mark.parametrize("app_url", ["file"], indirect=True)

READ_LABELS = """(plot) => [...plot.querySelectorAll("text")].map((text) =>
  [text.textContent, Number(text.getAttribute("x")), Number(text.getAttribute("y")),
   text.parentNode.getAttribute("text-anchor")])"""


def test_plot_draws_its_csv_where_the_tick_labels_say(app):
    plot = app.locator(".plot").first
    path = plot.locator(".series path").first.get_attribute("d")
    pixels = np.array(re.findall(r"[ML]([-\d.]+),([-\d.]+)", path), float)
    title = plot.locator("figcaption span").first.inner_text()
    _, *rows = csv.reader(download_file(app, f"Download {title} as CSV").decode().splitlines())
    values = np.array([row[1:3] for row in rows if row[0] == rows[0][0]], float)

    labels = [label for label in plot.evaluate(READ_LABELS) if re.fullmatch(r"[\d.]+", label[0])]
    x_ticks = [(float(text), x) for text, x, _, anchor in labels if anchor == "middle"]
    baseline_offset = 4
    y_ticks = [(math.log(float(t)), y - baseline_offset) for t, _, y, a in labels if a == "end"]
    for ticks, coordinates, actual in (
        (x_ticks, values[:, 0], pixels[:, 0]),
        (y_ticks, np.log(values[:, 1]), pixels[:, 1]),
    ):
        expected = np.polyval(np.polyfit(*np.transpose(ticks), 1), coordinates)
        assert actual == pytest.approx(expected, abs=0.1)

    assert download_file(app, f"Download {title} as PNG").startswith(b"\x89PNG")
    assert re.search(
        f">{title}</text>.*DoseDesk", download_file(app, f"Download {title} as SVG").decode()
    )


def test_plot_zooms_by_drag_and_resets_by_double_click(app):
    plot = app.locator(".plot > svg").first
    line = plot.locator(".series path").first
    original, box = line.get_attribute("d"), plot.bounding_box()
    app.mouse.move(box["x"] + 100, box["y"] + 50)
    app.mouse.down()
    app.mouse.move(box["x"] + 250, box["y"] + 150)
    app.mouse.up()
    expect(line).not_to_have_attribute("d", original)
    plot.dblclick()
    expect(line).to_have_attribute("d", original)
