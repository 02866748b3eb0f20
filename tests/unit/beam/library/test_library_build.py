"""Building, saving and opening a library."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.beam.fit import fit
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.library import LibraryMetadata
from dosedesk.beam.forward_model.parameters import (
    infer_parameter,
)
from dosedesk.beam.forward_model.resampling import stack_runs
from dosedesk.beam.library import open as open_module
from dosedesk.beam.library.build import BuildRequest, LibraryRun, build
from dosedesk.beam.library.plan import PlanRequest, plan
from dosedesk.beam.selection import FitRequest
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import run_to_completion


def open_library(content):
    return open_module.open(open_module.OpenLibraryRequest(File("mine.npz", content)))


def test_build_reports_heading_and_determinable_parameters(toy_library):
    description = toy_library.description
    assert description.heading == "Toy's model of a toy linac at 10 MV"
    assert [accuracy.determinable for accuracy in description.skills] == [True, True, False]
    assert description.skills[0].rms_error < 0.02
    assert "spot_mm²" in description.terms
    assert not any(check.suspect for check in toy_library.checks)
    assert toy_library.warnings == ("idle cannot be determined from these curves.",)
    assert len(toy_library.file.content) < 60_000


def test_build_is_independent_of_run_order(toy, toy_library):
    assert toy.build_library(toy.simulate_runs()[::-1]).file == toy_library.file


@pytest.mark.parametrize(("run", "axis"), [(3, 0), (8, 1), (12, 0), (17, 1)])
def test_build_flags_mislabelled_run_and_stores_the_warning(toy, run, axis):
    runs = toy.simulate_runs()
    parameter, values = toy.parameters[axis], list(runs[run].values)
    values[axis] += parameter.span * (
        0.4 if values[axis] < parameter.low + parameter.span / 2 else -0.4
    )
    runs[run] = replace(runs[run], values=tuple(values))
    built = toy.build_library(runs)
    assert [check.label for check in built.checks if check.suspect] == [f"run{run}"]
    assert f"run{run} looks mislabelled" in built.warnings[0]
    assert open_library(built.file.content).warnings == built.warnings[:1]


@pytest.mark.parametrize("pair", [(0, 9), (2, 15), (5, 18)])
def test_build_flags_swapped_runs(toy, pair):
    runs = toy.simulate_runs()
    first, second = (runs[run] for run in pair)
    runs[pair[0]] = replace(first, scans=second.scans)
    runs[pair[1]] = replace(second, scans=first.scans)
    flagged = {check.label for check in toy.build_library(runs).checks if check.suspect}
    assert flagged == {first.label, second.label}


def test_build_accepts_noiseless_runs(toy):
    library = toy.build_library(toy.simulate_runs(noise=0)).file
    result = fit(
        FitRequest(toy.simulate_scans((9.7, 2.1, 1), 0, 0), library=library, exact_setup=True)
    )
    assert result.verdict == "good"
    assert [p.value for p in result.parameters.values()][:2] == pytest.approx([9.7, 2.1], abs=0.02)


def test_build_recovers_voxels_of_interpolated_curves(toy, toy_library):
    def interpolate_finely(scan):
        position_mm = np.arange(scan.position_mm[0] + 0.5, scan.position_mm[-1])
        dose = np.interp(position_mm, scan.position_mm, scan.dose)
        return replace(scan, position_mm=position_mm, dose=dose, voxel_mm=None)

    runs = [
        replace(run, scans=tuple(map(interpolate_finely, run.scans))) for run in toy.simulate_runs()
    ]
    pairs = zip(
        load_library(toy.build_library(runs).file).curves,
        load_library(toy_library.file).curves,
        strict=True,
    )
    for actual, expected in pairs:
        assert actual.position_mm == pytest.approx(expected.position_mm)
        assert actual.coefficients == pytest.approx(expected.coefficients, abs=1e-6)


@pytest.mark.parametrize("decimals", [2, 3])
def test_stack_runs_detects_voxels_despite_rounding(clinac, decimals):
    scans = [replace(scan, dose=scan.dose.round(decimals)) for scan in clinac(0.5, 0.5, 0.5, 0.5)]
    for stack in run_to_completion(stack_runs([scans], ["run"]))[0]:
        assert stack.position_mm % 5 == pytest.approx(2.5)
        assert np.diff(stack.position_mm) == pytest.approx(5)


@pytest.mark.parametrize("step_mm", [0.5, 1.0, 2.0])
def test_stack_runs_keeps_smooth_curves(toy, step_mm):
    for stack in run_to_completion(
        stack_runs([toy.measure_scans((10, 0.5, 1), step_mm=step_mm)], ["run"])
    )[0]:
        assert np.diff(stack.position_mm).max() < 2.01


def test_build_warns_of_curve_missing_from_one_run(toy):
    runs = toy.simulate_runs()
    built = toy.build_library([replace(runs[0], scans=runs[0].scans[1:]), *runs[1:]])
    assert len(built.description.curves) == 4
    assert any("50 × 50 mm depth dose is left out" in warning for warning in built.warnings)


@pytest.mark.parametrize(
    ("corrupt", "expected_message"),
    [
        (lambda runs: runs[:5], "need from 8"),
        (lambda runs: [replace(r, scans=runs[0].scans) for r in runs], "same curves"),
        (lambda runs: [replace(r, values=(*r.values[:2], r.values[0])) for r in runs], "collinear"),
        (lambda runs: [replace(r, values=(*r.values[:2], 1)) for r in runs], "must vary"),
        (lambda runs: [replace(r, scans=r.scans * 2) for r in runs], "twice"),
        (lambda runs: [replace(r, scans=()) for r in runs], "0 curves in common"),
    ],
)
def test_build_rejects_degenerate_runs(toy, corrupt, expected_message):
    with pytest.raises(InputError, match=expected_message):
        toy.build_library(corrupt(toy.simulate_runs()))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_load_library_detects_corruption(toy_library, fraction, truncate):
    content = bytearray(toy_library.file.content)
    index = int(fraction * len(content))
    content[index] ^= 0x55
    try:
        library = load_library(File("mine.npz", bytes(content[:index] if truncate else content)))
    except InputError as error:
        assert "mine.npz is damaged" in error.message  # noqa: PT017 (either outcome is right)
    else:
        for actual, expected in zip(
            library.curves, load_library(toy_library.file).curves, strict=True
        ):
            assert np.array_equal(actual.coefficients, expected.coefficients)


def test_load_library_rejects_later_version(toy_library):
    arrays = dict(np.load(io.BytesIO(toy_library.file.content)))
    header = json.loads(arrays["header"].tobytes()) | {"version": 2}
    np.savez(
        stream := io.BytesIO(),
        **arrays | {"header": np.frombuffer(json.dumps(header).encode(), "u1")},
    )
    with pytest.raises(InputError, match="version 2; this DoseDesk reads up to version 1"):
        open_library(stream.getvalue())


@pytest.mark.parametrize(("dimensions", "curves"), [(1, slice(0, 1)), (6, slice(None))])
def test_build_accepts_one_to_six_parameters(toy, dimensions, curves):
    others = (infer_parameter(f"idle_{axis}", 0, 1) for axis in range(4))
    parameters = (*toy.parameters[:2], *others)[:dimensions]

    def simulate_scans(values, seed):
        return toy.simulate_scans((*values, 1.0, 1.0)[:3], seed)[curves]

    planned = plan(PlanRequest(parameters, 6 * dimensions)).runs
    runs = (
        LibraryRun(str(seed), values, simulate_scans(values, seed))
        for seed, values in enumerate(planned)
    )
    library = build(BuildRequest(parameters, tuple(runs))).file
    result = fit(FitRequest(simulate_scans((9.6, 2.0), 99), library=library))
    assert result.parameters["energy_mev"].value == pytest.approx(9.6, abs=0.05)
    assert [p.status for p in result.parameters.values()][2:] == ["undetermined"] * (dimensions - 2)


def test_build_takes_the_unit_from_a_renamed_parameter(toy):
    stale = tuple(replace(parameter, unit="cm") for parameter in toy.parameters)
    description = build(BuildRequest(stale, tuple(toy.simulate_runs()))).description
    assert [parameter.unit for parameter in description.parameters] == ["MeV", "mm", "cm"]


@pytest.mark.parametrize(
    ("machine", "expected"),
    [("Elekta Versa", "an"), ("iX", "an"), ("SL25", "an"), ("Unity", "a"), ("Synergy", "a")],
)
def test_heading_has_the_machines_article(machine, expected):
    assert LibraryMetadata(machine=machine).heading.endswith(f"of {expected} {machine}")


def test_build_rejects_electrons_for_photon_depth_doses(toy):
    with pytest.raises(InputError, match="photon beam's"):
        build(
            BuildRequest(
                toy.parameters, tuple(toy.simulate_runs()), LibraryMetadata(radiation="electron")
            )
        )


def test_build_names_a_run_with_a_displaced_surface(toy):
    runs = toy.simulate_runs()
    scans = tuple(
        replace(s, dose=np.interp(s.position_mm - 8, s.position_mm, s.dose))
        if s.axis == "depth"
        else s
        for s in runs[4].scans
    )
    with pytest.raises(InputError, match=r"run run4 lies 8 mm deeper.*surface_mm"):
        toy.build_library([*runs[:4], replace(runs[4], scans=scans), *runs[5:]])
