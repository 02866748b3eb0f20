"""The alpha calculator against published and independent values, computed when it is run."""

from collections.abc import Callable

from dosedesk.alpha.moments import MomentsRequest, moments
from dosedesk.dosimetry import data
from dosedesk.dosimetry.geometry.source_regions import SOURCES
from dosedesk.dosimetry.solvers.dispatch import Method
from dosedesk.operation import Progress, ProgressGenerator
from dosedesk.serialisation import deserialise_record
from dosedesk.verification.reference_check import Check, CheckGroup, SelfCheck

type Row = dict[str, str]
# From a row to the relative tolerances of ⟨z1⟩ and ⟨z1²⟩.
type ToleranceRule = Callable[[Row], tuple[float, float]]

_INPUTS = ("source", "energy_mev", "nucleus_radius_um", "cell_radius_um")
_AXES = ("nucleus_axes_um", "cell_axes_um")
_TABLE_4_TOLERANCES = dict.fromkeys(SOURCES[:4], (0.03, 0.06)) | {"cluster-shell": (0.01, 0.025)}
_METHODS: list[tuple[str, Method, str, ToleranceRule]] = [
    ("integral", "integral", "The stated accuracy: 0.05% and 0.1%.", lambda _: (0.0005, 0.001)),
    (
        "Monte Carlo",
        "monte-carlo",
        "Four standard errors of a 0.1% run: 0.4% and 0.8%.",
        lambda _: (0.004, 0.008),
    ),
    ("surrogate", "surrogate", "The stated worst case: 0.7% and 1.4%.", lambda _: (0.007, 0.014)),
]


def run_alpha_checks() -> ProgressGenerator[SelfCheck]:
    """Compare each method's moments with the references that apply to it."""
    quadrature = data.read_rows("reference_moments")
    suites: list[tuple[str, str, list[Row], Method, ToleranceRule]] = [
        (
            "Alpha: the paper's Table 4",
            "The paper's two codes differ by 3% and 6% for a cell alone. Clusters are printed to "
            "three digits (0.3%); the shell source differs more (1% and 2.5%), cause unknown.",
            data.read_rows("paper_table4"),
            "integral",
            lambda row: _TABLE_4_TOLERANCES.get(row["source"], (0.003, 0.003)),
        ),
        (
            "Alpha: Geant4 11.4.2",
            "Full transport with ICRU 49 stopping powers and no delta rays. Straggling and "
            "scattering, which DoseDesk leaves out, allow 1% and 1.5%.",
            data.read_rows("geant4_moments"),
            "integral",
            lambda _: (0.01, 0.015),
        ),
        *(
            (
                f"Alpha: {name} against an independent quadrature",
                basis,
                quadrature[::6],
                method,
                limits,
            )
            for name, method, basis, limits in _METHODS
        ),
        (
            "Alpha: flat cells against an independent Monte Carlo",
            "Both runs have statistical errors; 0.4% and 0.8% are about four of them.",
            data.read_rows("ellipsoid_moments"),
            "monte-carlo",
            lambda _: (0.004, 0.008),
        ),
    ]
    groups = []
    for index, (title, basis, rows, method, tolerances) in enumerate(suites):
        checks: list[Check] = []
        for row in rows:
            checks += _check_row(row, method, tolerances(row))
            yield Progress(index / len(suites), title)
        groups.append(CheckGroup(title, basis, tuple(checks)))
    return SelfCheck(tuple(groups))


def build_reference_request(row: Row, method: Method = "integral") -> MomentsRequest:
    """Build the request for a row of reference values."""
    axes = {key: row[key].split(",") for key in _AXES if key in row}
    inputs = {key: row[key] for key in _INPUTS if key in row}
    return deserialise_record(MomentsRequest, {**inputs, **axes, "method": method})


def _check_row(row: Row, method: Method, tolerances: tuple[float, float]) -> list[Check]:
    result = moments(build_reference_request(row, method))
    nucleus, cell = (row[key].replace(",", " × ") for key in (*_INPUTS[2:], *_AXES) if key in row)
    case = f"{row['source']}, {row['energy_mev']} MeV, {nucleus} in {cell} µm"
    z1_gy, z1sq_gy2 = float(row["ref_z1_gy"]), float(row["ref_z1sq_gy2"])
    return [
        Check.from_values(case, "⟨z1⟩", "Gy", result.z1_gy, z1_gy, tolerances[0] * z1_gy),
        Check.from_values(
            case, "⟨z1²⟩", "Gy²", result.z1sq_gy2, z1sq_gy2, tolerances[1] * z1sq_gy2
        ),
    ]
