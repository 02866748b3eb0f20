"""Electron S values against Geant4 and published values, computed when the check is run."""

import math

import numpy as np

from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.cell import Axes
from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.dosimetry.particles.point_kernel import GY_UM3_PER_MEV
from dosedesk.dosimetry.solvers.electron_dose import compute_cross_s_values
from dosedesk.dosimetry.solvers.s_values import ChainKernels
from dosedesk.dosimetry.solvers.self_s_values import SOURCE_REGIONS, SourceRegion
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.verification.reference_check import Check, CheckGroup, SelfCheck

type Row = dict[str, str]

_CELLDOSE_ENERGY_MEV = 1436
# CELLDOSE's cluster: 6 touching neighbours and 12 diagonal ones, at these many cell diameters.
_CLUSTER_DISTANCES, _CLUSTER_COUNTS = np.array([1, math.sqrt(2)]), np.array([6, 12])
_CLUSTER_UNIT = "Gy per 1436 MeV of electrons in each of 19 cells"


def run_electron_checks() -> ProgressGenerator[SelfCheck]:
    """Compare S values with each reference, and check the conservation of energy."""
    published = data.read_rows("published_s_values")
    suites = (
        (
            "Electrons: Geant4 11.4.2",
            "Direct transport of each decay's electrons. The kernels deposit short delta rays "
            "locally, which allows 4%, and 8% for the fast electrons of Y-90.",
            map(_check_geant4, data.read_rows("geant4_s_values")),
        ),
        (
            "Electrons: CELLDOSE",
            "Alcocer-Ávila et al., doi 10.1186/s40658-020-00301-2: one cell, and the centre of 19. "
            "It is a track-structure code with other spectra, printed to two or three digits: 5%.",
            (_check_celldose(row) for row in published if row["reference"].startswith("Alcocer")),
        ),
        (
            "Alphas and electrons: Ruigrok et al.",
            "EJNMMI 49:3627, Table 2. Ac-225 is held to 3%. For Lu-177 the two do not agree: "
            "DoseDesk is 11-13% higher, and 15% only bounds that known difference. With beta "
            "particles alone it is 2-6% lower, so omitted conversion and Auger electrons would "
            "explain most of it; that cause is not confirmed.",
            (_check_ruigrok(row) for row in published if row["reference"].startswith("Ruigrok")),
        ),
        (
            "Electrons: conservation of energy",
            "The cross S value, integrated over all space, against the kernel's energy: 0.5%.",
            map(_check_energy, ("H-3", "I-125", "Tb-161", "Lu-177", "Y-90")),
        ),
    )
    groups = []
    for index, (title, basis, pending_checks) in enumerate(suites):
        checks = []
        for check in pending_checks:
            checks.append(check)
            yield Progress(index / len(suites), title)
        groups.append(CheckGroup(title, basis, tuple(checks)))
    return SelfCheck(tuple(groups))


def _check_geant4(row: Row) -> Check:
    tolerance = 0.08 if row["nuclide"] == "Y-90" else 0.04
    reference = float(row["s_value_gy_per_decay"])
    return _compare_value(row, "S value", "Gy/decay", _compute_s_value(row), reference, tolerance)


def _check_ruigrok(row: Row) -> Check:
    tolerance = 0.15 if row["nuclide"] == "Lu-177" else 0.03
    reference = float(row["value"])
    return _compare_value(row, "S value", "Gy/decay", _compute_s_value(row), reference, tolerance)


def _check_celldose(row: Row) -> Check:
    kernel, s_value = _build_kernels(row["nuclide"]).electron, _compute_s_value(row)
    quantity = "Dose per 1436 MeV, one cell"
    if row["unit"] == _CLUSTER_UNIT:
        quantity = "Dose per 1436 MeV, 19 cells"
        distances_um = 2 * float(row["cell_radius_um"]) * _CLUSTER_DISTANCES
        cross_s_values = compute_cross_s_values(kernel, *_parse_geometry(row), distances_um)
        s_value += float(cross_s_values @ _CLUSTER_COUNTS)
    dose_gy = s_value * _CELLDOSE_ENERGY_MEV / kernel.energy_mev
    return _compare_value(row, quantity, "Gy", dose_gy, float(row["value"]), 0.05)


def _check_energy(nuclide: str) -> Check:
    row = {
        "nuclide": nuclide,
        "source": "cytoplasm",
        "nucleus_radius_um": "4",
        "cell_radius_um": "7",
    }
    kernel, distances_um = _build_kernels(nuclide).electron, np.geomspace(0.01, 3e4, 3000)
    s_values = compute_cross_s_values(kernel, *_parse_geometry(row), distances_um)
    integral = float(np.trapezoid(4 * math.pi * distances_um**2 * s_values, distances_um))
    absorbed_mev = integral / GY_UM3_PER_MEV
    return _compare_value(row, "Energy per decay", "MeV", absorbed_mev, kernel.energy_mev, 0.005)


def _build_kernels(nuclide: str) -> ChainKernels:
    return ChainKernels.from_chain(build_chain(nuclide=nuclide))


def _parse_geometry(row: Row) -> tuple[SourceRegion, Axes, Axes]:
    nucleus_um, cell_um = float(row["nucleus_radius_um"]), float(row["cell_radius_um"])
    source = next(region for region in SOURCE_REGIONS if region == row["source"])
    return source, (nucleus_um, nucleus_um, nucleus_um), (cell_um, cell_um, cell_um)


def _compute_s_value(row: Row) -> float:
    """Compute the dose to the nucleus per decay, from alphas and electrons."""
    source, nucleus_axes_um, cell_axes_um = _parse_geometry(row)
    s_values = _build_kernels(row["nuclide"]).compute_self_s_values(nucleus_axes_um, cell_axes_um)
    return sum(s_values[source, "nucleus"][:2])


def _compare_value(
    row: Row, quantity: str, unit: str, value: float, reference: float, relative_tolerance: float
) -> Check:
    case = "{nuclide}, {source}, {nucleus_radius_um} in {cell_radius_um} µm".format_map(row)
    return Check.from_values(case, quantity, unit, value, reference, relative_tolerance * reference)
