"""Actions that all browser tests share."""

import csv

import pytest
from playwright.sync_api import expect

from dosedesk import api
from tests.support import dose_writers, scan_writers
from tools import driver

CASE = {"source": "surface", "energy_mev": 5.43, "nucleus_radius_um": 8.1, "cell_radius_um": 12.5}


def open_app(page, url):
    page.goto(url)
    assert driver.wait_for_python(page) == {"state": "ready"}


def click_button(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def choose_file(page, label, name, content):
    file = {"name": name, "mimeType": "", "buffer": content}
    page.get_by_label(label, exact=True).set_input_files(file)


def download_file(page, button):
    with page.expect_download() as download:
        click_button(page, button)
    return download.value.path().read_bytes()


def download_rows(page, button):
    return list(csv.DictReader(download_file(page, button).decode("utf-8-sig").splitlines()))


def save_work(page):
    return download_file(page, "Save work")


def reload_after_saving(page):
    """Reload once the page's writes are committed: a read waits for the transactions before it."""
    page.evaluate("""() => new Promise((resolve) => {
      indexedDB.open("dosedesk").onsuccess = async ({ target: { result: database } }) => {
        for (let round = 0; round < 3; round++) {
          await new Promise((next) => {
            database.transaction("work").objectStore("work").count().onsuccess = next;
          });
        }
        resolve(database.close());
      };
    })""")
    page.reload()


def expect_alert(page, *phrases):
    alert = page.get_by_role("alert")
    for phrase in phrases:
        alert = alert.filter(has_text=phrase)
    expect(alert.first).to_be_visible()


def expect_python_to_compute(page):
    native = api.call("alpha.moments", CASE)
    assert driver.call(page, "alpha.moments", CASE)["z1_gy"] == pytest.approx(native["z1_gy"])


def build_lazy_reader_request():
    """A workbook and a DICOM dose, whose readers are installed when they are first needed."""
    contents = {
        "tank.xlsx": scan_writers.write_varian_workbook(),
        "dose.dcm": dose_writers.write_dicom(
            dose_writers.compute_phantom_dose((16, 16, 20), 10), 10
        ),
    }
    return {"files": [{"name": name, "content": content} for name, content in contents.items()]}


def expect_late_readers_to_work(page):
    request = build_lazy_reader_request()
    ours, native = driver.call(page, "beam.scans", request), api.call("beam.scans", request)
    assert ours["files"] == native["files"]
    assert all(file["scan_count"] > 0 for file in ours["files"])
