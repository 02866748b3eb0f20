"""Each form in an ordinary Firefox, by WebDriver BiDi: Playwright drives only its own build."""

import json
import re
import subprocess
from contextlib import ExitStack
from itertools import count

import pytest
from websockets.sync.client import connect

from dosedesk import api
from tests.browser.page_actions import CASE, build_lazy_reader_request
from tools import browsers, driver

USER_SCRIPT = """async (request, files) => {
  const waitForElement = async (selector) => {
    while (!document.querySelector(selector)) {
      const alert = document.querySelector("[role=alert]");
      if (alert) throw new Error(alert.textContent);
      await new Promise((resume) => setTimeout(resume, 100));
    }
  };
  await waitForElement(".plot .series");
  const { z1_gy } = await dosedesk.call("alpha.moments", request);
  for (const file of files) file.content = Uint8Array.from(file.content);
  const read = await dosedesk.call("beam.scans", { files });
  location.hash = "#/beam/fit";
  await waitForElement(".drop");
  const buttons = [...document.querySelectorAll("button")];
  buttons.find((button) => button.textContent === "Load the example").click();
  await waitForElement(".notice.good");
  if (location.protocol === "http:") await navigator.serviceWorker.ready;
  const failures = document.body.innerText.match(/.*ask IT.*/gi);
  return JSON.stringify({ z1_gy, files: read.files, failures });
}"""


@pytest.fixture
def firefox(tmp_path):
    """Sends a command to a new Firefox, and returns its result."""
    program = browsers.find_firefox() or pytest.skip("Firefox is not installed")
    # Firefox would otherwise call its makers.
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);', "utf-8")
    options = ["--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"]
    with ExitStack() as stack:
        process = subprocess.Popen([program, *options], stderr=subprocess.PIPE, encoding="utf-8")
        stack.enter_context(process)
        stack.callback(process.terminate)
        matches = (re.search(r"BiDi listening on (ws://\S+)", line) for line in process.stderr)
        socket = stack.enter_context(connect(f"{next(filter(None, matches))[1]}/session"))
        message_ids = count()

        def send_command(method, **params):
            socket.send(json.dumps({"id": next(message_ids), "method": method, "params": params}))
            response = json.loads(socket.recv(timeout=driver.START_TIMEOUT_MS / 1000))
            assert response["type"] == "success", response
            return response["result"]

        send_command("session.new", capabilities={})
        yield send_command


def test_firefox_runs_both_calculators_in_both_forms(firefox, host, site):
    files = build_lazy_reader_request()["files"]
    arguments = json.dumps([CASE, files], default=list)
    tab = firefox("browsingContext.create", type="tab")
    for url in (host.url, (site / "dosedesk.html").as_uri()):
        firefox("browsingContext.navigate", context=tab["context"], url=url, wait="complete")
        outcome = firefox(
            "script.evaluate",
            expression=f"({USER_SCRIPT})(...{arguments})",
            target={"context": tab["context"]},
            awaitPromise=True,
        )
        assert outcome["type"] == "success", (url, outcome["exceptionDetails"]["text"])
        assert json.loads(outcome["result"]["value"]) == {
            "z1_gy": pytest.approx(api.call("alpha.moments", CASE)["z1_gy"]),
            "files": api.call("beam.scans", {"files": files})["files"],
            "failures": None,
        }
