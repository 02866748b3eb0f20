"""Builds the site and serves it on this computer."""

import argparse
import os
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tools import site
from tools.project import DIST, print_step

DEFAULT_PORT = 8000


class Handler(SimpleHTTPRequestHandler):
    # Python otherwise takes types from the Windows registry, where .js is often text/plain.
    extensions_map = {  # noqa: RUF012 (the base class's declaration)
        ".html": "text/html; charset=utf-8",
        ".txt": "text/plain; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".css": "text/css",
        ".wasm": "application/wasm",
    }

    def handle(self) -> None:
        with suppress(ConnectionError):  # The tab was closed.
            super().handle()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # On Windows, SO_REUSEADDR binds a port that is in use.
    request_queue_size = 64  # The page asks for all its files at once.

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"


def main() -> None:
    parser = argparse.ArgumentParser("build.py serve", description=__doc__)
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
    port = parser.parse_args().port
    site.build_site()
    handler = partial(Handler, directory=DIST)
    try:
        server = Server(("127.0.0.1", port), handler)
    except OSError as error:
        print_step(f"Port {port} cannot be used ({error.strerror}), so taking a free one")
        server = Server(("127.0.0.1", 0), handler)
    print_step(f"Open {server.origin}/ in a browser. Ctrl+C stops the server.")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
