"""Prepares the operations while the page is idle, so that a first call is as fast as the rest.

A key that arrives during a step waits for the end of that step, so each step is short.
"""

import ctypes
import gc
import io
import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from dosedesk import api
from dosedesk.operation import Progress, ProgressGenerator

# Dependencies first, so that each step imports little besides its own module.
_LIBRARIES = (
    *("csv", "hashlib", "secrets", "unicodedata", "encodings.cp437", "statistics"),
    *("charset_normalizer", "numpy.fft", "numpy.random"),
)
_READER_LIBRARIES = (
    *("python_calamine", "uuid", "email.message", "email.parser", "http.client"),
    *("urllib.request", "importlib.resources", "pydicom"),
)
_PACKAGES = (
    *("numerics", "tables", "dosimetry.nuclear", "dosimetry.geometry", "dosimetry.solvers"),
    *("dosimetry.response", "dosimetry", "alpha", "cell", "beam.curves", "beam.readers"),
    *("beam.analysis", "beam.forward_model", "beam.likelihood", "beam"),
)
_CELL = {"nuclide": "Ac-225", "nucleus_radius_um": 4, "cell_radius_um": 7}
_EXPOSURE = {"source": "surface", "z0_gy": 0.7, "exposure": {"decays_per_cell": 10}}
_ASSAY = {"name": "assay.csv", "content": b"dose_gy,survival\n1,0.3\n2,0.1\n3,0.03\n"}
# Plain columns in Latin-1 use the decoder, every format's signature and the caption patterns.
_PLAIN_COLUMNS = {
    "name": "profile.csv",
    "content": b"6 MV, 10x10 cm, 0\xb0\nPosition (cm);Dose\n-1,5;2\n0;9\n1,5;2\n",
}
_GEOMETRIES = (
    {"geometry": "monolayer", "cell_spacing_um": 20},
    {"geometry": "spheroid", "spheroid_radius_um": 30},
)
_STEP = Progress(0, "Preloading")


def preload_operations() -> ProgressGenerator[None]:
    """Import one module per step, then fill the caches by running small requests."""
    yield from _report_steps(_import_libraries(_LIBRARIES))
    yield from _report_steps(_import_operations())
    example = yield from _run_operation("beam.example")
    scans = (yield from _run_operation("beam.scans", files=example["files"]))["scans"]
    yield from _run_operation("beam.scans", files=[_PLAIN_COLUMNS])
    yield from _run_operation("beam.review", scans=scans[:2])
    yield from _run_operation("beam.fit", scans=scans[:2])
    yield from _run_operation("beam.analyse_scans", scans=scans[:2])
    yield from _run_operation("beam.compare", measured=scans[:2], simulated=scans[:2])
    yield from _run_operation("cell.compute_s_values", **_CELL)
    yield from _run_operation("alpha.moments", **_CELL, source="surface", method="surrogate")
    yield from _run_operation("alpha.grid", source="surface", energies_mev="5 6")
    yield from _run_operation("alpha.fit_z0", **_CELL, source="surface", file=_ASSAY)
    yield from _run_operation("cell.fit_assay", **_CELL, source="surface", file=_ASSAY)
    yield from _run_operation("cell.build_example", name="dish")
    for geometry in _GEOMETRIES:
        yield from _run_operation("cell.compute_dose", **_CELL, **_EXPOSURE, **geometry)
    yield from _run_operation("beam.fit", scans=scans, method="svr")
    plan = yield from _run_operation("beam.library.plan")
    plan_file = {"name": "plan.csv", "content": plan["csv"].encode()}
    yield from _run_operation("beam.library.write_campaign", plan=plan_file, code="primo")
    yield from _run_operation("cards")
    yield from _report_steps(_import_libraries(_READER_LIBRARIES))
    yield from _run_operation("beam.scans", files=[_build_workbook()])


def _build_workbook() -> dict[str, Any]:
    """Return the smallest .xlsx file of one curve. Its reader is compiled on first use."""
    rows = "".join(f"<row><c><v>{x}</v></c><c><v>{9 - x}</v></c></row>" for x in range(4))
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="0" Target="xl/workbook.xml" Type="http://'
        'schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
        "</Relationships>",
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="A" r:id="1"/></sheets>'
        "</workbook>",
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="1" Type="/worksheet" '
        'Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    with ZipFile(stream := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return {"name": "curve.xlsx", "content": stream.getvalue()}


def _import_libraries(names: Iterable[str]) -> Iterator[object]:
    for name in names:
        yield from map(ctypes.CDLL, _list_extension_files(name))
        yield import_module(name)


def _import_operations() -> Iterator[object]:
    for name in _PACKAGES:
        yield from _import_package(f"dosedesk.{name}")
    yield from map(api.get_signature, api.names())


def _report_steps(steps: Iterable[object]) -> ProgressGenerator[None]:
    for _ in steps:
        gc.freeze()  # A full collection over all modules would make one step, or one call, long.
        yield _STEP


def _list_extension_files(package_name: str) -> list[Path]:
    """Loading these one by one splits an import, which spends most of its time compiling them."""
    spec = find_spec(package_name)
    directories = (spec and spec.submodule_search_locations) or ()
    pattern = f"*{EXTENSION_SUFFIXES[0]}"
    return [path for directory in directories for path in sorted(Path(directory).glob(pattern))]


def _import_package(name: str) -> Iterator[object]:
    for module in pkgutil.iter_modules(import_module(name).__path__, f"{name}."):
        yield from _import_package(module.name) if module.ispkg else [import_module(module.name)]


def _run_operation(name: str, /, **request: Any) -> ProgressGenerator[dict[str, Any]]:
    yield _STEP
    return (yield from api.start(name, request))
