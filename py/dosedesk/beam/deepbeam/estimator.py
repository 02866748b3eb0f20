"""The paper's methods, with the same request, guards and result as the likelihood fit."""

from dataclasses import replace

import numpy as np

from dosedesk import __version__
from dosedesk.beam.analysis.curve_comparison import CurveComparison, GammaSummary, compare_curves
from dosedesk.beam.curves.curve_geometry import DEFAULT_SSD_MM, CurveGeometry
from dosedesk.beam.curves.detectors import LIBRARY
from dosedesk.beam.curves.matching import has_ssd
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.file_format import load_built_in_model, read_model
from dosedesk.beam.deepbeam.model import SETUPS_BY_SIZE, PaperMethod
from dosedesk.beam.deepbeam.prediction import PaperEstimate, estimate_parameters
from dosedesk.beam.fit_result import (
    BeamSetting,
    FitResult,
    FittedParameter,
    FittedScan,
    assess_fitted_scans,
    count_decimals,
)
from dosedesk.beam.fit_warnings import apply_guards, describe_offsets, withhold_estimates
from dosedesk.beam.forward_model.curve_lookup import UnusableError
from dosedesk.beam.screening import ScanFindings, screen_scans
from dosedesk.beam.selection import METHOD_LABELS, FitRequest, check_used_count
from dosedesk.checks import InputError
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# The built-in library's. A user's model does not record its own, so it is compared at this too.
_VOXEL_MM = 5.0
_LIKELIHOOD_ONLY = "Held values and excluded regions apply to the likelihood method only."
_SUMMARIES = {
    "good": "The model's curves follow the scans. This method gives no intervals, and takes the "
    "detector's blur and any set-up errors for part of the beam.",
    "outside-library": "The estimate lies outside the library. Do not use these values.",
    "poor-fit": "No beam in the library explains these scans. Do not use these values.",
}


def fit_by_paper_method(
    request: FitRequest, method: PaperMethod, findings: ScanFindings
) -> ProgressGenerator[FitResult]:
    """Fit `request` by `method`, without the outliers and offsets that `findings` lists."""
    if request.library and not request.model:
        raise InputError(
            f"The method {method} needs a model trained on your runs (`dosedesk beam train`); "
            "a library serves the likelihood method.",
            "method",
        )
    user_model = read_model(request.model) if request.model else None
    model = user_model or load_built_in_model(SETUPS_BY_SIZE[0])

    def check_ssd(index: int, scan: Scan, geometry: CurveGeometry, is_defined: bool) -> None:
        if model.ssd_mm and not has_ssd(scan, model.ssd_mm):
            raise UnusableError(
                f"Its SSD is {geometry.ssd_mm:g} mm; the model is for {model.ssd_mm:g} mm."
            )

    steps = screen_scans(request, model.about, [model.ssd_mm or DEFAULT_SSD_MM], check_ssd)
    screened = yield from scale_progress(steps, 0.0, 0.2)
    outliers = {i: reason for i, reason in findings.excluded.items() if i in screened.scans}
    screened = screened.exclude_scans(outliers, is_mislabelled=True)
    check_used_count(screened.list_uses(request))

    indices, choices = list(screened.scans), request.get_choices()
    offsets = [findings.offsets.get(index, 0.0) for index in indices]
    warnings = [_LIKELIHOOD_ONLY] if request.hold or request.core_only else []
    scans = list(screened.scans.values())
    if any(offsets) and findings.verdict != "poor-fit":
        scans = [
            _subtract_offset(scan, offset) for scan, offset in zip(scans, offsets, strict=True)
        ]
        warnings.append(f"{describe_offsets(offsets)} It was subtracted.")
    yield Progress(0.2, "Fitting")
    weights = [choices[index].weight for index in indices]
    estimate = estimate_parameters(scans, method, weights, user_model)
    screened = screened.exclude_scans(
        {indices[key]: reason for key, reason in estimate.unused.items()}
    )
    curves = []
    for key, fitted in sorted(estimate.curves.items()):
        yield Progress(0.5 + 0.4 * key / len(scans), "Comparing the curves")
        scan, index = scans[key], indices[key]
        is_simulated = request.get_detector(choices[index], _VOXEL_MM) is LIBRARY
        comparison = _compare_scan(request, scan, fitted, is_simulated)
        curves.append(FittedScan(index, scan.label, scan.file, None, None, comparison))
    acceptance = yield from scale_progress(assess_fitted_scans(request, curves), 0.9, 1.0)
    parameters = _summarise_parameters(estimate)
    result = FitResult(
        heading=model.about.heading,
        method=method,
        method_label=f"{METHOD_LABELS[method]}, {estimate.model.name}",
        verdict=estimate.verdict,
        summary=_SUMMARIES[estimate.verdict],
        parameters=parameters,
        settings=tuple(
            BeamSetting(name, p.label, p.unit, p.value, p.decimals, p.status == "undetermined")
            for name, p in parameters.items()
            if estimate.verdict == "good"
        ),
        trade_offs=(),
        uses=tuple(screened.list_uses(request)),
        curves=tuple(curves),
        gamma_criteria=str(request.gamma),
        gamma=GammaSummary.from_indices(curve.agreement.gamma for curve in curves),
        acceptance=acceptance,
        chi_squared=None,
        warnings=(*estimate.warnings, *warnings),
        versions={"DoseDesk": __version__, "Model": estimate.model.name}
        | ({"Model SHA-256": request.model.compute_sha256()} if request.model else {}),
    )
    if findings.verdict == "poor-fit" and estimate.verdict == "good":
        result = withhold_estimates(result, "poor-fit", findings.summary)
    disagreeing = {i: text for i, text in findings.disagreeing.items() if i in screened.scans}
    return apply_guards(result, request, screened, model.about, disagreeing)


def _subtract_offset(scan: Scan, offset: float) -> Scan:
    return replace(scan, dose=scan.dose - offset * scan.dose.max())


def _summarise_parameters(estimate: PaperEstimate) -> dict[str, FittedParameter]:
    return {
        parameter.name: FittedParameter(
            parameter.label or parameter.name,
            parameter.unit,
            estimate.values[parameter.name],
            None,
            estimate.statuses[parameter.name],
            (parameter.low, parameter.high),
            count_decimals(2 * parameter.rms_error),
        )
        for parameter in estimate.model.parameters
    }


def _compare_scan(
    request: FitRequest, scan: Scan, fitted: Polyline, is_simulated: bool
) -> CurveComparison:
    """Compare at the library's voxel centres, with a measured maximum of 100."""
    as_scanned = Polyline(scan.position_mm, scan.dose)
    first, last = fitted.position_mm[[0, -1]] // _VOXEL_MM
    centres_mm = _VOXEL_MM * (np.arange(first, last + 1) + 0.5)
    if is_simulated:
        dose = as_scanned.interpolate_dose(centres_mm)
    else:
        dose = as_scanned.average_dose(centres_mm - _VOXEL_MM / 2, centres_mm + _VOXEL_MM / 2)
    is_covered = np.isfinite(dose) & fitted.is_in_range(centres_mm)
    measured = Polyline.from_samples(centres_mm[is_covered], dose[is_covered])
    scale = 100 / measured.dose.max()
    return compare_curves(
        measured.scale_dose(scale),
        fitted.scale_dose(scale),
        request.gamma,
        scan=scan,
        voxel_mm=_VOXEL_MM,
        as_scanned=None if is_simulated else as_scanned,
    )
