"""Reading scans and 3-D doses, and comparing them."""

import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np

from dosedesk import api
from dosedesk.beam.readers.read import read_scans
from dosedesk.files import File
from tests.benchmarks.workload import Ratio, Workload, measure_time_ratio
from tests.support import dose_writers, scan_writers

MILLION_VOXELS = (100, 100, 100)
# The options that `numpy.loadtxt` needs. A .3ddose has its doses and errors on two lines.
LOADTXT_OPTIONS = {
    "primo_dose": {},
    "dosxyz": {"skiprows": 4},
    "topas": {"delimiter": ","},
    "topas_sparse": {"delimiter": ","},
    "gate_text": {},
    "mcnp": {"skiprows": 13},
}
BINARY_ALLOWANCE_S = 0.05


def build_request(*contents, **settings):
    names = [f"file{index}" for index in range(len(contents))]
    return {
        "files": [
            {"name": name, "content": content.encode() if isinstance(content, str) else content}
            for name, content in zip(names, contents, strict=True)
        ],
        "settings": [{"file": name, **settings} for name in names],
    }


@cache
def write_million_voxels(name):
    dose = dose_writers.compute_phantom_dose(MILLION_VOXELS)
    if name == "topas_sparse":
        lines = dose_writers.write_topas(dose).split("\n")
        return "\n".join(line for index, line in enumerate(lines) if index % 50 != 49)
    return dose_writers.SIMULATED[name](dose)


def write_binary_files(name):
    """A million voxels with their uncertainties."""
    dose = dose_writers.compute_phantom_dose(MILLION_VOXELS)
    if name == "topas_binary":
        statistics = {"Sum": 1e4 * dose, "Mean": dose, "Standard_Deviation": dose}
        return dose_writers.write_topas_binary_files(statistics)
    uncertainty = dose_writers.write_metaimage_files(dose / 1e4, "dose-Uncertainty")
    return dose_writers.write_metaimage_files(dose) | uncertainty


def write_two_million_rows():
    rows = "".join(f"100,1000,depth,,{z / 100},{100 - z / 1000:.3f},@\n" for z in range(20_000))
    header = "field_mm,ssd_mm,axis,depth_mm,position_mm,dose,scan\n"
    return header + "".join(rows.replace("@", str(index)) for index in range(100))


def write_plain_columns(column_count):
    position_mm = np.linspace(-100, 100, 2001)
    points = zip(position_mm, 100 * scan_writers.compute_profile(position_mm), strict=True)
    rows = "".join(f"{mm:.1f}" + f",{dose:.3f}" * column_count + "\n" for mm, dose in points)
    return "Position (mm)" + ",Dose" * column_count + "\n" + rows


def build_comparison_request(copy_count):
    dose = build_request(
        dose_writers.write_dosxyz(dose_writers.compute_phantom_dose()), field_mm=(100, 120)
    )
    return {
        "measured": api.call("beam.scans", build_request(scan_writers.write_mcc()))["scans"]
        * copy_count,
        "simulated": api.call("beam.scans", dose)["scans"],
    }


def list_workloads(shared):
    dose = dose_writers.compute_phantom_dose((16, 16, 20), 10)
    table = [{"title": "note", "text": ["=a", "b"]}, {"title": "dose", "numbers": [0.5, 2]}]
    small = {
        "read an .mcc file": [scan_writers.write_mcc()],
        "read each text format": [write() for write in scan_writers.MEASURED.values()],
        "read a workbook": [scan_writers.write_varian_workbook()],
        "read each 3-D format": [write(dose, 10) for write in dose_writers.SIMULATED.values()],
    }
    large = {
        "read 600 scans": scan_writers.write_mcc(list(scan_writers.CURVES) * 200),
        "read 200 plain columns of 2,000 points": write_plain_columns(200),
        "read a scan table of 2 million rows": write_two_million_rows(),
        **{
            f"read 10⁶ voxels, {name}": write_million_voxels(name)
            for name in dose_writers.SIMULATED
        },
    }
    return [
        *(Workload(name, "beam.scans", build_request(*files)) for name, files in small.items()),
        *(
            Workload(name, "beam.scans", build_request(file), large=True)
            for name, file in large.items()
        ),
        Workload("compare 3 scans", "beam.compare", build_comparison_request(1)),
        Workload("compare 300 scans", "beam.compare", build_comparison_request(100), large=True),
        Workload("write a table", "tables.export_csv", {"columns": table}),
    ]


def measure_against_loadtxt(name):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, name)
        path.write_text(write_million_voxels(name), "ascii")
        return measure_time_ratio(
            lambda: api.call("beam.scans", {"files": [File.read(path)]}),
            lambda: np.loadtxt(path, **LOADTXT_OPTIONS[name]),
            repeats=3,
        )


def measure_against_fromfile(name):
    with tempfile.TemporaryDirectory() as directory:
        files = write_binary_files(name)
        paths = [Path(directory, file_name) for file_name in files]
        for path in paths:
            path.write_bytes(files[path.name])

        def run_baseline():
            for path in paths[1::2]:
                np.fromfile(path)
            time.sleep(BINARY_ALLOWANCE_S)

        return measure_time_ratio(lambda: read_scans(File.read(paths[0])), run_baseline)


def measure_against_pymedphys(shared):
    from pymedphys._experimental.fileformats.mephysto.api import load_mephysto

    path = next((shared / "beam/DeepBeam/Measured/Method3").glob("*.mcc"))
    return measure_time_ratio(
        lambda: load_mephysto(path), lambda: read_scans(File.read(path)), repeats=20
    )


def list_ratios(shared):
    results = [
        Ratio(
            f"10⁶ voxels, {name}, over numpy.loadtxt",
            partial(measure_against_loadtxt, name),
            at_most=2,
        )
        for name in LOADTXT_OPTIONS
    ]
    results += [
        Ratio(
            f"10⁶ voxels, {name}, over numpy.fromfile plus 50 ms",
            partial(measure_against_fromfile, name),
            at_most=1,
        )
        for name in ("metaimage", "topas_binary")
    ]
    if (shared / "beam").is_dir():
        name = "pymedphys's .mcc reader over ours"
        results.append(Ratio(name, partial(measure_against_pymedphys, shared), at_least=2))
    return results
