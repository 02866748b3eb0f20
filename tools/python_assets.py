"""The Python that runs in the browser: trimmed, compiled to bytecode and compressed.

Each archive is a zip of stored files inside one gzip stream, which the browser inflates natively.
"""

import gzip
import io
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from tools.project import (
    CACHE,
    NODE_MODULES,
    ROOT,
    build_cached,
    compute_digest,
    find_node_program,
    print_step,
    run_program,
)

PYODIDE = NODE_MODULES / "pyodide"
WHEEL_PINS = ROOT / "tools" / "browser-wheels.txt"
PRECOMPILE = ROOT / "tools" / "precompile.js"
PLATFORM = ("--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32")

# Unpacked when Python first imports them.
LATE_PACKAGES = ("pydicom", "python_calamine")

NEVER_IMPORTED = (
    # The standard library's tools for terminals, servers, mail and testing.
    *("_pyrepl/*", "pdb.py", "bdb.py", "pydoc*", "doctest.py", "unittest/*", "trace.py"),
    *("profile.py", "cProfile.py", "pstats.py", "modulefinder.py", "pickletools.py"),
    *("multiprocessing/*", "xmlrpc/*", "wsgiref/*", "http/server.py", "socketserver.py"),
    *("mailbox.py", "imaplib.py", "smtplib.py", "poplib.py", "ftplib.py", "optparse.py"),
    *("_pyio.py", "_pydatetime.py", "wave.py", "plistlib.py", "tomllib/*", "xml/*"),
    *("tracemalloc.py", "concurrent/interpreters/*", "logging/config.py", "logging/handlers.py"),
    # What packages hold for compilers, type checkers and their own tests.
    *("*.pyi", "*.pxd", "*.pyx", "*.h", "*.c", "*.a", "*/tests/*", "*_tests.*.so"),
    *("numpy/f2py/*", "numpy/testing/*", "numpy/_pyinstaller/*", "numpy/random/_examples/*"),
    *("numpy/_core/include/*", "numpy/_core/lib/*", "numpy/conftest.py", "numpy-*"),
    *("pydicom/sr/*", "pydicom/data/*_files/*", "pydicom/data/palettes/*", "pydicom/cli/*"),
    *("charset_normalizer/cli/*", "charset_normalizer-*"),
    *("dosedesk/training/*", "dosedesk/commands/*", "dosedesk/cli.py", "dosedesk/__main__.py"),
    "*/__pycache__/*",
)

Files = dict[str, bytes]


def build_assets() -> dict[str, bytes]:
    """Each gzipped asset, by the name that the page knows it by."""
    wheel = download_wheels()
    archives = {
        "stdlib": _read_archive(PYODIDE / "python_stdlib.zip"),
        "numpy": _read_archive(wheel["numpy"]),
        "dosedesk": _collect_package_files() | _read_archive(wheel["charset_normalizer"]),
        **{name: _read_archive(wheel[name]) for name in LATE_PACKAGES},
    }
    with ThreadPoolExecutor(2) as pool:
        assets = dict(
            zip(archives, pool.map(_compile_archive, archives, archives.values()), strict=True)
        )
    return assets | {
        "python": compress_asset("python", (PYODIDE / "pyodide.asm.wasm").read_bytes())
    }


def compress_asset(name: str, content: bytes) -> bytes:
    return build_cached(
        f"{name}.gz", compute_digest(content), lambda: gzip.compress(content, mtime=0)
    )


@cache
def download_wheels() -> dict[str, Path]:
    """The pinned wheels by package name, downloaded on first use."""
    directory = CACHE / f"wheels-{compute_digest(WHEEL_PINS.read_bytes())}"
    if not directory.exists():
        print_step("Downloading NumPy and the other wheels for the browser")
        CACHE.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as temporary_directory:
            download = Path(temporary_directory, "wheels")
            options = ("-qq", "--no-deps", "--only-binary=:all:", "--require-hashes", *PLATFORM)
            run_program(
                sys.executable, "-m", "pip", "download", *options, "-r", WHEEL_PINS, "-d", download
            )
            if not directory.exists():  # Another build may have been quicker.
                download.rename(directory)
    return {path.name.partition("-")[0]: path for path in sorted(directory.glob("*.whl"))}


def _collect_package_files() -> Files:
    directories = {"dosedesk": ROOT / "py" / "dosedesk", "dosedesk/models": ROOT / "models"}
    paths = {
        f"{package}/{path.relative_to(directory).as_posix()}": path
        for package, directory in directories.items()
        for path in directory.rglob("*")
        if path.is_file()
    }
    return {name: paths[name].read_bytes() for name in _filter_needed(paths)}


def _read_archive(path: Path) -> Files:
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in _filter_needed(archive.namelist())}


def _filter_needed(names: Iterable[str]) -> list[str]:
    return sorted(
        name
        for name in names
        if not name.endswith("/") and not any(fnmatchcase(name, glob) for glob in NEVER_IMPORTED)
    )


def _compile_archive(name: str, files: Files) -> bytes:
    source = io.BytesIO()
    with ZipFile(source, "w") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content)

    def build_content() -> bytes:
        print_step(f"Compiling {name} for the browser")
        # Our own code runs as it does natively; the others' loses its docstrings.
        optimize = "0" if name == "dosedesk" else "2"
        with TemporaryDirectory() as temporary_directory:
            source_path = Path(temporary_directory, "source.zip")
            target_path = source_path.with_name("target.zip")
            source_path.write_bytes(source.getvalue())
            run_program(find_node_program("node"), PRECOMPILE, source_path, target_path, optimize)
            return gzip.compress(target_path.read_bytes(), mtime=0)

    compiler = (PYODIDE / "package.json").read_bytes() + PRECOMPILE.read_bytes()
    return build_cached(f"{name}.gz", compute_digest(compiler, source.getvalue()), build_content)
