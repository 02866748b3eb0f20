"""The two forms of the app: what they need from a server, and what they may reach."""

import hashlib
import re
import shutil
from base64 import b64encode
from threading import Event

from playwright.sync_api import expect

from tests.browser.page_actions import (
    click_button,
    expect_late_readers_to_work,
    expect_python_to_compute,
    open_app,
)
from tools import driver
from tools.project import ROOT
from tools.serve import Handler

UPDATE_NOTICE = "A new version of DoseDesk is ready"
NOT_OFFLINE = "cannot be kept for offline use"

ATTEMPT_CONNECTIONS = """async (origin) => {
  const tries = [
    () => fetch(origin, { mode: "no-cors" }),
    () => import(`${origin}/script.js`),
    () => new Promise((onload, onerror) => {
      const request = Object.assign(new XMLHttpRequest(), { onload, onerror });
      request.open("GET", origin);
      request.send();
    }),
    () => new Promise((onopen, onerror) =>
      Object.assign(new WebSocket(origin.replace("http", "ws")), { onopen, onerror })),
  ];
  await Promise.allSettled(tries.map(async (attempt) => attempt()));
}"""


def wait_for_offline_copy(page):
    page.wait_for_function("() => navigator.serviceWorker.controller?.state === 'activated'")


def check_for_update(page):
    """The state that the new service worker ends in."""
    return page.evaluate(
        """async () => {
          const { installing: worker } = await (await navigator.serviceWorker.ready).update();
          await new Promise((resolve) => worker.addEventListener("statechange", resolve));
          return worker.state;
        }"""
    )


def build_next_release(site, directory):
    """The site again, but marked, and with other names for its assets."""
    shutil.copytree(site, directory, ignore=shutil.ignore_patterns("dosedesk.html"))
    for asset in list((directory / "assets").iterdir()):
        asset.rename(asset.with_name(f"next-{asset.name}"))

    def replace_text(name, old, new):
        text = re.sub(r"assets/(?=\w)", "assets/next-", (directory / name).read_text("utf-8"))
        (directory / name).write_bytes(text.replace(old, new).encode())

    def compute_checksum(root):
        return b64encode(hashlib.sha256((root / "index.html").read_bytes()).digest()).decode()

    replace_text("index.html", "<html ", '<html id="next-release" ')
    replace_text("sw.js", compute_checksum(site), compute_checksum(directory))
    script = (directory / "sw.js").read_bytes()
    (directory / "sw.js").write_bytes(script.replace(b'"version": "', b'"version": "next-'))
    return directory


def test_site_meets_its_size_limit_and_checksums(site):
    assert (site / "dosedesk.html").stat().st_size <= 20e6
    listed = dict(
        line.split()[::-1] for line in (site / "SHA256SUMS.txt").read_text("ascii").splitlines()
    )
    assert {"dosedesk.html", "index.html", "sw.js"} < listed.keys()
    for name, checksum in listed.items():
        assert hashlib.sha256((site / name).read_bytes()).hexdigest() == checksum


def test_page_takes_input_before_python_is_ready(page, host):
    allowed = Event()
    host.faults["numpy-"] = lambda handler: (allowed.wait(60), Handler.do_GET(handler))
    page.goto(host.url)
    field = page.get_by_role("textbox").first
    field.fill("5.5")
    expect(page.get_by_role("banner").get_by_role("status")).to_have_text("Loading NumPy…")
    marks = "performance.getEntriesByName('python-ready').length"
    assert page.evaluate(marks) == 0
    allowed.set()
    expect(page.get_by_text("Python ready")).to_be_visible()
    assert page.evaluate(marks) == 1
    expect(field).to_have_value("5.5")


def test_page_and_worker_cannot_reach_other_origins(page, context, app_url, start_host, tmp_path):
    outside = start_host(tmp_path)  # Another port is another origin.
    origin = outside.url.rstrip("/")
    context.set_offline(False)
    page.goto(outside.url)
    page.evaluate(ATTEMPT_CONNECTIONS, origin)
    assert len(outside.requests) >= 5, "without a policy, every try arrives"

    open_app(page, app_url)
    outside.requests.clear()
    [worker] = page.workers
    for scope in (page, worker):
        scope.evaluate(ATTEMPT_CONNECTIONS, origin)
    assert outside.requests == []

    switches_stacks = "'Suspending' in WebAssembly || 'promising' in WebAssembly"
    assert worker.evaluate(switches_stacks) is False


def test_single_file_reads_workbooks_and_dicom_offline(page, context, site):
    context.set_offline(True)
    open_app(page, (site / "dosedesk.html").as_uri())
    expect_late_readers_to_work(page)
    with page.expect_download() as download:
        click_button(page, "Licences")
    notices = download.value.path().read_text("utf-8")
    assert all(name in notices for name in ("taborzbislaw", "ASTAR", "NumPy Developers"))


def test_hosted_site_installs_and_works_offline(
    browser_type, browser_type_launch_args, host, site, tmp_path
):
    """On a server like IIS, with the headers that the IT guide recommends."""
    guide = (ROOT / "docs" / "it-guide.md").read_text("utf-8")
    policy = re.search(r"Content-Security-Policy:([^`]+)", guide)[1]
    host.headers["Content-Security-Policy"] = " ".join(policy.split())
    host.headers["X-Content-Type-Options"] = "nosniff"
    # Only a persistent profile can install apps.
    with browser_type.launch_persistent_context(tmp_path, **browser_type_launch_args) as context:
        [page] = context.pages
        open_app(page, host.url)
        wait_for_offline_copy(page)
        installability = context.new_cdp_session(page).send("Page.getInstallabilityErrors")
        assert installability == {"installabilityErrors": []}
        with page.expect_download() as download:
            page.get_by_role("button", name="Download as one file").click()
        assert download.value.path().read_bytes() == (site / "dosedesk.html").read_bytes()

        host.faults["/"] = lambda handler: None  # The server closes every connection.
        context.set_offline(True)
        open_app(page, f"{host.url}?from=intranet#/validation/models")
        expect(page.locator(".plot .series").first).to_be_visible()
        expect_late_readers_to_work(page)


def test_update_waits_for_the_user_and_is_atomic(page, context, host, site, tmp_path):
    open_app(page, host.url)
    wait_for_offline_copy(page)
    field = page.get_by_role("textbox").first
    field.fill("5.5")
    host.directory = build_next_release(site, tmp_path / "next")
    new_release = page.locator("#next-release")

    host.faults["next-notices"] = lambda handler: handler.send_error(404)
    assert check_for_update(page) == "redundant", "an incomplete release must not install"
    expect(page.get_by_text(UPDATE_NOTICE)).to_have_count(0)

    host.faults.clear()
    assert check_for_update(page) == "installed"
    expect(page.get_by_text(UPDATE_NOTICE)).to_be_visible()
    other_tab = context.new_page()
    open_app(other_tab, host.url)
    expect(other_tab.locator("#next-release")).to_have_count(0)
    expect(new_release).to_have_count(0)

    click_button(page, "Update now")
    expect(new_release).to_have_count(1)
    expect(field).to_have_value("5.5")
    assert driver.wait_for_python(page) == {"state": "ready"}
    expect(page.get_by_text(UPDATE_NOTICE)).to_have_count(0)

    # The server has none of the old files now.
    expect_late_readers_to_work(other_tab)
    expect(other_tab.locator("#next-release")).to_have_count(0)
    expect(other_tab.get_by_text(UPDATE_NOTICE)).to_be_visible()

    assert len(page.evaluate("caches.keys()")) == 2
    other_tab.close()
    page.reload()
    page.evaluate(
        """async () => {
          for (let tries = 0; (await caches.keys()).length > 1 && tries < 300; tries++)
            await new Promise((resume) => setTimeout(resume, 100));
        }"""
    )
    [cache_name] = page.evaluate("caches.keys()")
    assert "next-" in cache_name


def test_hosted_site_runs_without_service_workers(page, host):
    """As on an intranet without HTTPS."""
    page.add_init_script("delete Navigator.prototype.serviceWorker; delete Crypto.prototype.subtle")
    open_app(page, host.url)
    expect(page.get_by_text(NOT_OFFLINE)).to_contain_text("Download the single file")
    expect_python_to_compute(page)
