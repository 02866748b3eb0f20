"""Fixtures that open the built site: dist/, or the directory that DOSEDESK_SITE names."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools import browsers, driver
from tools.project import DIST
from tools.serve import Handler

SUB_PATH = "/physics/dosedesk/"
COMMON_EXTENSIONS = {"", ".html", ".js", ".css", ".json", ".png", ".txt", ".bin"}
TIMEOUT_MS = 60_000

expect.set_options(timeout=TIMEOUT_MS / 2)


@dataclass
class Host:
    """A plain server with the site under a sub-path. A test may change how it behaves."""

    directory: Path
    url: str = ""
    headers: dict = field(default_factory=dict)
    #: By part of a path, a function that answers in the server's place, given the request handler.
    faults: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)


class HostHandler(Handler):
    def __init__(self, *arguments, host):
        self.host = host
        super().__init__(*arguments, directory=host.directory)

    def do_GET(self):  # noqa: N802 (the base class's name)
        self.host.requests.append(self.path)
        # Test builds follow each other within the second that Last-Modified can tell apart.
        del self.headers["If-Modified-Since"]
        extension = Path(self.path.partition("?")[0]).suffix
        if not self.path.startswith(SUB_PATH) or extension not in COMMON_EXTENSIONS:
            return self.send_error(404)
        self.path = "/" + self.path.removeprefix(SUB_PATH)
        fault = next((fault for part, fault in self.host.faults.items() if part in self.path), None)
        return fault(self) if fault else super().do_GET()

    def end_headers(self):
        for name, value in self.host.headers.items():
            self.send_header(name, value)
        super().end_headers()


@pytest.fixture(scope="session")
def site():
    directory = Path(os.environ.get("DOSEDESK_SITE", DIST)).resolve()
    if not (directory / "index.html").exists():
        pytest.fail(f"{directory} holds no site: run `python build.py site`")
    return directory


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, playwright):
    return browser_type_launch_args | {"executable_path": browsers.find_chromium(playwright)}


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args):
    return browser_context_args | {"viewport": {"width": 1366, "height": 768}}


@pytest.fixture
def start_host():
    """Starts a `Host` for a directory."""
    with ExitStack() as servers:

        def start_server(directory):
            host = Host(directory)
            server = servers.enter_context(driver.start_server(partial(HostHandler, host=host)))
            host.url = server.origin + SUB_PATH
            return host

        yield start_server


@pytest.fixture
def host(start_host, site):
    return start_host(site)


@pytest.fixture(params=["hosted", "file"])
def app_url(request, site, context):
    """The app's address in each form. For the single file, the network is off."""
    if request.param == "hosted":
        return request.getfixturevalue("host").url
    context.set_offline(True)
    return (site / "dosedesk.html").as_uri()


@pytest.fixture
def problems(app_url, context):
    """Console errors and outside requests. Any that are left here at the end fail the test."""
    messages = []

    def on_request(request):
        if not request.url.startswith((app_url, "blob:", "data:")):
            messages.append(f"request to {request.url}")

    context.on("request", on_request)
    context.on("console", lambda message: message.type == "error" and messages.append(message.text))
    context.on("weberror", lambda event: messages.append(str(event.error)))
    yield messages
    assert messages == []


@pytest.fixture
def app(page, app_url, problems):
    """A page with the app open and Python ready."""
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(app_url)
    assert driver.wait_for_python(page) == {"state": "ready"}
    return page
