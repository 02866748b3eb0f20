"""The beam calculator's reference cases, which need no outside data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.gamma import GammaCriteria, compute_gamma
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.fit import fit
from dosedesk.beam.fit_result import FitResult
from dosedesk.beam.forward_model.file_format import load_library
from dosedesk.beam.forward_model.parameters import denormalise_parameters
from dosedesk.beam.forward_model.synthetic_scans import (
    add_measurement_errors,
    select_typical_curves,
    synthesise_scans,
)
from dosedesk.beam.selection import METHOD_LABELS, FitMethod, FitRequest
from dosedesk.operation import ProgressGenerator, scale_progress
from dosedesk.verification.reference_check import Check, CheckGroup, SelfCheck

_BEAMS = np.array([[0.3, 0.5, 0.3, 0.7], [0.7, 0.5, 0.7, 0.5]])
# About three times the RMS errors that the manual states: for the likelihood with tank errors, and
# for the paper's methods without.
_LIKELIHOOD_TOLERANCES = {"energy_mev": 0.09, "spot_fwhm_cm": 0.015, "divergence_deg": 0.3}
_PAPER_TOLERANCES = {"energy_mev": 0.1, "spot_fwhm_cm": 0.025, "divergence_deg": 0.4}
_PAPER_METHODS: tuple[FitMethod, ...] = ("svr", "refined", "cnn")
_SHIFT_MM, _STRETCH_FACTOR = 1.5, 1.01
_FIT_COUNT = len(_BEAMS) + len(_PAPER_METHODS) + 1


def run_beam_checks() -> ProgressGenerator[SelfCheck]:
    """Fit scans of known beams by each method, and compute a gamma that has a closed form."""
    library = load_library(None)
    curves = select_typical_curves(library)
    truths = denormalise_parameters(library.parameters, _BEAMS)
    scan_sets = [synthesise_scans(library, point, curves) for point in _BEAMS]
    likelihood_checks: list[Check] = []
    for index, (scans, truth) in enumerate(zip(scan_sets, truths, strict=True)):
        result = yield from _fit_scans(add_measurement_errors(scans, index), "likelihood", index)
        likelihood_checks += _check_beam(f"Beam {index + 1}", result, truth, _LIKELIHOOD_TOLERANCES)
    paper_checks: list[Check] = []
    for index, method in enumerate(_PAPER_METHODS, len(_BEAMS)):
        result = yield from _fit_scans(scan_sets[0], method, index)
        paper_checks += _check_beam(METHOD_LABELS[method], result, truths[0], _PAPER_TOLERANCES)

    depth_dose, profile = scan_sets[0][:2]
    moved = replace(profile, position_mm=profile.position_mm * _STRETCH_FACTOR + _SHIFT_MM)
    result = yield from _fit_scans((depth_dose, moved), "likelihood", _FIT_COUNT - 1)
    return SelfCheck(
        (
            CheckGroup(
                "Beam fit: known beams",
                "Scans drawn from the built-in library's model, then shifted and made noisy. This "
                "checks the arithmetic on this computer; the library's card has the errors on "
                "independent simulations, and the tolerances are about three times those.",
                tuple(likelihood_checks),
            ),
            CheckGroup(
                "Beam fit: the paper's methods",
                "Noise-free scans of beam 1, which none of the three trained models has seen. The "
                "tolerances are about three times the errors on their cards.",
                tuple(paper_checks),
            ),
            CheckGroup(
                "Beam fit: set-up errors",
                "A profile moved and stretched by known amounts, to be found within 0.1 mm.",
                tuple(_check_setup_errors(result, 2 * curves[1].geometry.edge_mm)),
            ),
            CheckGroup(
                "Gamma index",
                "Between parallel straight lines, gamma has a closed form.",
                tuple(_check_gamma()),
            ),
        )
    )


def _fit_scans(scans: Sequence[Scan], method: FitMethod, step: int) -> ProgressGenerator[FitResult]:
    steps = fit.run_steps(FitRequest(tuple(scans), method=method))
    return scale_progress(steps, step / _FIT_COUNT, (step + 1) / _FIT_COUNT)


def _check_beam(
    case: str, result: FitResult, truth: Floats, tolerances: Mapping[str, float]
) -> Iterator[Check]:
    for (name, parameter), expected in zip(result.parameters.items(), truth.tolist(), strict=True):
        if name in tolerances:
            values = parameter.value, expected, tolerances[name]
            yield Check.from_values(case, parameter.label, parameter.unit, *values)


def _check_setup_errors(result: FitResult, width_mm: float) -> Iterator[Check]:
    profile, expected_mm = result.curves[1], width_mm * (_STRETCH_FACTOR - 1)
    yield Check.from_values(profile.label, "Shift", "mm", profile.shift_mm or 0.0, _SHIFT_MM, 0.1)
    yield Check.from_values(
        profile.label, "Width error", "mm", profile.width_error_mm or 0, expected_mm, 0.1
    )


def _check_gamma() -> Iterator[Check]:
    ends_mm, gap_percent = np.array([-100.0, 100.0]), 3.0
    for slope in (0.0, 0.5, 10.0):
        measured = Polyline(np.array([-1.0, 0.0]), np.array([100 - slope, 100.0]))
        calculated = Polyline(ends_mm, 100 + gap_percent + slope * ends_mm)
        actual = float(compute_gamma(measured, calculated, GammaCriteria())[-1])
        expected = gap_percent / math.hypot(2, 2 * slope)
        case = f"Lines {gap_percent:g}% apart, rising {slope:g}% per mm"
        yield Check.from_values(case, "Gamma, 2%/2 mm", "", actual, expected, 1e-9)
