"""Writes the site, ready to host, and dosedesk.html, the whole app in one file."""

import argparse
import hashlib
import json
from base64 import b64encode
from pathlib import Path
from string import Template

from tools import notices, python_assets, scripts
from tools.project import DIST, WEB, compute_digest, print_step, write_atomically
from tools.scripts import RUNTIME

SINGLE_FILE = "dosedesk.html"

# In the order that start-up needs them. The single file holds them first, so that Python starts
# while the browser is still reading the rest.
START_UP_ASSETS = ("worker", "python", "stdlib", "numpy", "dosedesk")

# Workers made from blob: and data: addresses inherit this policy; those made from files would not.
POLICY = (
    "default-src 'none'; script-src {scripts} blob: 'wasm-unsafe-eval'; "
    "worker-src {own} blob: data:; connect-src {own} blob: data:; img-src {own} blob: data:; "
    "style-src {own} 'unsafe-inline'; manifest-src 'self'; base-uri 'none'; form-action 'none'"
)

Files = dict[str, bytes]


def build_site(directory: Path = DIST) -> None:
    bundles = scripts.bundle_scripts()
    notice_text = notices.build_notices()
    plain = {
        "worker": bundles["worker.js"],
        "notices": notice_text,
        "manual": scripts.convert_manual(),
    }
    assets = python_assets.build_assets()
    assets |= {name: python_assets.compress_asset(name, content) for name, content in plain.items()}
    assets = {name: assets[name] for name in (*START_UP_ASSETS, *assets)}

    files = _build_hosted_files(bundles, assets)
    files["sw.js"] = _build_service_worker(bundles["service-worker.js"], files)
    files[SINGLE_FILE] = _build_single_file(bundles, assets)
    files["THIRD-PARTY-NOTICES.txt"] = notice_text
    files["SHA256SUMS.txt"] = "".join(
        f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)
    ).encode()

    for name, content in files.items():
        write_atomically(directory / name, content)
    for path in (directory / "assets").glob("*-" + "[0-9a-f]" * 12 + ".*"):
        if f"assets/{path.name}" not in files:
            path.unlink(missing_ok=True)
    print_step(f"Wrote {directory}; {SINGLE_FILE} has {len(files[SINGLE_FILE]) / 1e6:.1f} MB")


def _build_hosted_files(bundles: Files, assets: Files) -> Files:
    """The files that the site needs offline. All have extensions that any server knows."""
    files: Files = {}

    def add_asset(name: str, extension: str, content: bytes) -> str:
        # A name that changes with the content lets no cache mix two versions.
        path = f"assets/{name}-{compute_digest(content)}.{extension}"
        files[path] = content
        return path

    urls = {name: add_asset(name, "bin", content) for name, content in assets.items()}
    files |= {f"icons/{path.name}": path.read_bytes() for path in (RUNTIME / "icons").glob("*.png")}
    files["manifest.json"] = (RUNTIME / "manifest.json").read_bytes()
    files["index.html"] = _render_page(
        bundles,
        policy=POLICY.format(
            scripts=f"'self' '{_compute_integrity(bundles['guard.js'])}'", own="'self'"
        ),
        head=f'<link rel="stylesheet" href="{add_asset("app", "css", bundles["app.css"])}">\n'
        '<link rel="manifest" href="manifest.json">',
        contents=_format_manifest(assets, urls, SINGLE_FILE),
        body=f'<script src="{add_asset("app", "js", bundles["app.js"])}"></script>',
    )
    return files


def _build_single_file(bundles: Files, assets: Files) -> bytes:
    hashes = " ".join(f"'{_compute_integrity(bundles[name])}'" for name in ("guard.js", "app.js"))
    blocks = (
        f'<script type="application/gzip" id="asset-{name}">{b64encode(content).decode()}</script>'
        for name, content in assets.items()
    )
    return _render_page(
        bundles,
        policy=POLICY.format(scripts=hashes, own=""),
        head=f"<style>{bundles['app.css'].decode()}</style>",
        contents=_format_manifest(assets, {}, None),
        body="\n".join([f"<script>{bundles['app.js'].decode()}</script>", *blocks]),
    )


def _format_manifest(assets: Files, urls: dict[str, str], single_file_url: str | None) -> str:
    """What the page knows of its build: `BuildManifest` in web/runtime/buildManifest.ts."""
    return json.dumps(
        {
            "assets": {name: {"url": urls.get(name), "size": len(assets[name])} for name in assets},
            "latePackages": python_assets.LATE_PACKAGES,
            "singleFileUrl": single_file_url,
            "openingResults": scripts.compute_opening_results(),
        }
    ).replace("<", "\\u003c")  # It stands inside a script element.


def _render_page(bundles: Files, **parts: str) -> bytes:
    template = Template((WEB / "index.html").read_text("utf-8"))
    icon = b64encode((RUNTIME / "icons" / "icon.svg").read_bytes()).decode()
    return template.substitute(parts, guard=bundles["guard.js"].decode(), icon=icon).encode()


def _build_service_worker(script: bytes, files: Files) -> bytes:
    release = {
        "version": compute_digest(script, *files.values()),
        "integrity": {path: _compute_integrity(content) for path, content in files.items()},
    }
    return f"const RELEASE = {json.dumps(release, indent=1)};\n".encode() + script


def _compute_integrity(content: bytes) -> str:
    return f"sha256-{b64encode(hashlib.sha256(content).digest()).decode()}"


def main() -> None:
    parser = argparse.ArgumentParser("build.py site", description=__doc__)
    parser.add_argument("--out", type=Path, default=DIST, metavar="DIR", help="default: dist/")
    build_site(parser.parse_args().out)


if __name__ == "__main__":
    main()
