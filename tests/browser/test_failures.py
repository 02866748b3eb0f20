"""Breaks what a locked-down PC breaks. Each failure must name its cause, and what to ask IT for."""

import re
from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import Error, expect

from tests.browser.page_actions import (
    CASE,
    build_lazy_reader_request,
    click_button,
    expect_alert,
    expect_late_readers_to_work,
    expect_python_to_compute,
    open_app,
)
from tools import driver


def send_content(handler, content, content_type, length=None):
    handler.send_response(200)
    handler.send_header("Content-Type", content_type)
    handler.send_header("Content-Length", str(length or len(content)))
    handler.end_headers()
    handler.wfile.write(content)


def read_content(handler):
    return Path(handler.translate_path(handler.path)).read_bytes()


def send_forbidden(handler):
    handler.send_error(403)


def close_connection(handler):
    handler.close_connection = True


def send_truncated(handler):
    send_content(handler, read_content(handler)[:2000], handler.guess_type(handler.path))


def send_partial(handler):
    content = read_content(handler)
    send_content(handler, content[:2000], "application/octet-stream", len(content))


def send_corrupted(handler):
    content = bytearray(read_content(handler))
    content[len(content) // 2] ^= 1
    send_content(handler, content, "application/octet-stream")


def send_login_page(handler):
    send_content(handler, b"<h1>Please sign in</h1>", "text/html")


def send_as_text(handler):
    send_content(handler, read_content(handler), "text/plain")


def expect_failure(page, *phrases):
    expect_alert(page, *phrases, "ask IT")
    expect(page.get_by_text(re.compile("(Loading|Starting|Computing).*…"))).to_have_count(0)


def test_page_reports_disabled_webassembly(browser_type, browser_type_launch_args, site, host):
    options = browser_type_launch_args | {"args": ["--js-flags=--jitless"]}
    with browser_type.launch(**options) as browser:
        page = browser.new_page()
        for url in (host.url, (site / "dosedesk.html").as_uri()):
            page.goto(url)
            expect_failure(page, "WebAssembly is switched off", "DefaultJavaScriptJitSetting")


def test_page_reports_disabled_javascript(new_context, host):
    page = new_context(java_script_enabled=False).new_page()
    page.goto(host.url)
    expect(page.get_by_text("JavaScript is switched off")).to_be_visible()
    expect(page.get_by_text("Ask IT to allow JavaScript")).to_be_visible()


@pytest.mark.parametrize(
    ("asset", "fault", "cause"),
    [
        ("python-", send_forbidden, "was refused with HTTP status 403"),
        ("worker-", close_connection, "was blocked"),
        ("stdlib-", send_truncated, "truncated or damaged"),
        ("python-", send_partial, "truncated or damaged"),
        ("worker-", send_corrupted, "truncated or damaged"),
        ("python-", send_login_page, "was replaced by a web page"),
    ],
)
def test_page_reports_a_failed_asset(page, host, asset, fault, cause):
    host.faults[asset] = fault
    page.goto(host.url)
    expect_failure(page, f"assets/{asset}", cause)


@pytest.mark.parametrize(
    ("extension", "fault", "cause"),
    [
        (".js", send_forbidden, "is blocked, missing, or was sent with the wrong type"),
        (".js", send_as_text, "serve .js as text/javascript"),
        (".js", send_truncated, "script is damaged"),
        (".css", send_forbidden, ".css is blocked"),
        (".css", send_as_text, ".css as text/css"),
    ],
)
def test_page_reports_a_failed_script_or_stylesheet(page, host, extension, fault, cause):
    host.headers["X-Content-Type-Options"] = "nosniff"
    host.faults |= {extension: fault, ".bin": send_forbidden}
    page.goto(host.url)
    expect_alert(page, cause, "ask IT")


def test_page_reports_a_stalled_download(page, host):
    requested, finished = Event(), Event()
    host.faults["worker-"] = lambda handler: (requested.set(), finished.wait(30))
    page.clock.install()
    page.goto(host.url)
    for _ in ("first try", "second try"):
        assert requested.wait(20)
        requested.clear()
        page.clock.run_for(31_000)
    expect_failure(page, "assets/worker-", "stalled for 30 seconds")
    finished.set()


def test_python_recovers_from_a_web_filter(new_context, host):
    page = new_context(service_workers="block").new_page()
    host.faults["python-"] = send_forbidden
    page.goto(host.url)
    expect_failure(page, "403")

    def send_forbidden_once(handler):
        del host.faults["python-"]
        send_forbidden(handler)

    # The types of Python's parts do not matter, and a file is asked for twice.
    host.faults = {"python-": send_forbidden_once, "pydicom-": send_forbidden, ".bin": send_as_text}
    click_button(page, "Restart Python")
    assert driver.wait_for_python(page) == {"state": "ready"}
    with pytest.raises(Error, match=r"assets/pydicom-\w+\.bin was refused.*ask IT"):
        driver.call(page, "beam.scans", build_lazy_reader_request())
    del host.faults["pydicom-"]
    expect_late_readers_to_work(page)


@pytest.mark.parametrize(
    ("policy", "cause", "remedy"),
    [
        ("default-src 'self'", "forbids WebAssembly", "'wasm-unsafe-eval'"),
        ("default-src 'self' 'wasm-unsafe-eval'", "refused to start", "blob: to worker-src"),
        ("default-src 'self' 'wasm-unsafe-eval'; worker-src blob:", "refused", "and script-src"),
    ],
)
def test_page_reports_a_strict_content_policy(page, host, policy, cause, remedy):
    host.headers["Content-Security-Policy"] = policy
    page.goto(host.url)
    expect_failure(page, "content security policy", cause, remedy)


def test_plots_need_no_inline_styles(page, host):
    host.headers["Content-Security-Policy"] = "default-src 'self' blob: 'wasm-unsafe-eval'"
    open_app(page, f"{host.url}#/validation/models")
    expect(page.locator(".plot .series").first).to_be_visible()


def test_page_reports_a_policy_that_forbids_scripts(page, host):
    host.headers["Content-Security-Policy"] = "default-src 'none'"
    page.goto(host.url)
    expect(page.get_by_text("a content security policy forbids it")).to_be_visible()


@pytest.mark.parametrize("kept_fraction", [0.1, 0.5])
def test_single_file_reports_truncation(page, site, tmp_path, kept_fraction):
    content = (site / "dosedesk.html").read_bytes()
    (tmp_path / "dosedesk.html").write_bytes(content[: int(kept_fraction * len(content))])
    page.goto((tmp_path / "dosedesk.html").as_uri())
    expect_failure(page, "truncated or damaged", "checksum")


def test_page_reports_an_unresponsive_worker(page, app_url):
    page.clock.install()
    open_app(page, f"{app_url}#/beam/compare")  # Python is idle there.
    [worker] = page.workers
    with worker.expect_event("close"):
        worker.evaluate("setTimeout(() => close())")
    page.evaluate("(request) => { dosedesk.call('alpha.moments', request).catch(() => {}) }", CASE)
    page.clock.run_for(16_000)
    expect_failure(page, "Python has not answered for 15 seconds", "security software")
    click_button(page, "Restart Python")
    expect_python_to_compute(page)
