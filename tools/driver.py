"""Calls operations in an open page, for browser tests and benchmarks."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread
from typing import Any

from playwright.sync_api import Page

from dosedesk.checks import InputError
from tools.serve import Server

START_TIMEOUT_MS = 120_000

# Data crosses as JSON, with bytes as {"base64": ...}: Playwright's own encoding is far slower.
_CALL = """async ([name, json]) => {
  const request = JSON.parse(json, (_, value) =>
    value?.base64 === undefined ? value : Uint8Array.fromBase64(value.base64));
  const start = performance.now();
  let result;
  try {
    result = await dosedesk.call(name, request);
  } catch (error) {
    if (error.name !== "InputError") throw error;
    return JSON.stringify({ input_error: [error.message, error.field] });
  }
  const seconds = (performance.now() - start) / 1000;
  return JSON.stringify({ result, seconds, heap_bytes: dosedesk.getHeapBytes() }, (_, value) =>
    value instanceof Uint8Array ? { base64: value.toBase64() } : value);
}"""

# An init script: `replies` gets the stage and Python's time of each task that the worker ends.
RECORD_REPLIES = """
globalThis.replies = [];
const NativeChannel = MessageChannel;
globalThis.MessageChannel = function () {
  const channel = new NativeChannel();
  channel.port1.addEventListener("message", ({ data: { reply, durationMs } }) => {
    if (reply) replies.push({ stage: reply.stage, durationMs });
  });
  return channel;
};"""


@dataclass(frozen=True)
class TimedCall:
    result: dict[str, Any]
    seconds: float
    heap_bytes: int


@contextmanager
def start_server(handler: Any) -> Iterator[Server]:
    """A server on a free loopback port."""
    with Server(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def wait_for_python(page: Page) -> dict[str, str]:
    """Python's status, once it is ready or has failed."""
    status: dict[str, str] = page.evaluate(
        """(timeout) => new Promise((resolve, reject) => {
          setTimeout(() => reject(new Error("Python is still loading")), timeout);
          dosedesk.status.subscribe((status) => status.state === "loading" || resolve(status));
        })""",
        START_TIMEOUT_MS,
    )
    return status


def wait_for_mark(page: Page, name: str) -> float:
    """Return the seconds from navigation to the performance mark `name`."""
    script = "(name) => performance.getEntriesByName(name)[0]?.startTime"
    mark = page.wait_for_function(script, arg=name, polling=100, timeout=START_TIMEOUT_MS)
    return float(mark.json_value()) / 1000


def call(page: Page, name: str, request: Mapping[str, Any]) -> dict[str, Any]:
    """Like `dosedesk.api.call`, in the page's Python."""
    return time_call(page, name, request).result


def time_call(page: Page, name: str, request: Mapping[str, Any]) -> TimedCall:
    """The time runs from the page's call to its result, so it includes the worker's messages."""
    answer = page.evaluate(_CALL, [name, json.dumps(request, default=_encode_value)])
    outcome = json.loads(answer, object_hook=_decode_bytes)
    if "input_error" in outcome:
        raise InputError(*outcome["input_error"])
    return TimedCall(**outcome)


def _encode_value(value: Any) -> Any:
    return {"base64": b64encode(value).decode()} if isinstance(value, bytes) else value.tolist()


def _decode_bytes(record: dict[str, Any]) -> Any:
    return b64decode(record["base64"]) if record.keys() == {"base64"} else record
