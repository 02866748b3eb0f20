"""Beam parameters from scans, by one of the paper's three methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.deepbeam.diagnostics import EstimateDiagnostics, assess_estimate
from dosedesk.beam.deepbeam.file_format import load_built_in_model
from dosedesk.beam.deepbeam.model import SETUPS_BY_SIZE, PaperMethod, PaperModel
from dosedesk.beam.deepbeam.pca import compute_dose_scale
from dosedesk.beam.deepbeam.resampling import (
    ResampledScans,
    average_scans,
    compute_relative_magnification,
    resample_scans,
)
from dosedesk.checks import InputError

_MAX_LISTED_PROFILES = 6


@dataclass(frozen=True)
class PaperEstimate(EstimateDiagnostics):
    """An estimate with its model. `unused` (the reasons) and `curves` are keyed by scan index.

    `curves` are the model's at the estimate, or at the library's edge, in each scan's own scale.
    """

    model: PaperModel
    unused: dict[int, str]
    curves: dict[int, Polyline]


def estimate_parameters(
    scans: Sequence[Scan],
    method: PaperMethod,
    weights: Sequence[float] | None = None,
    model: PaperModel | None = None,
) -> PaperEstimate:
    """Estimate the beam's parameters from scans of the model's beam quality.

    Parameters
    ----------
    weights
        One per scan, above 0. A profile's weight in the refinement is the mean of its scans'.
    model
        By default, the paper's set-up with the most profiles that `scans` cover.
    """
    weights = [1.0] * len(scans) if weights is None else weights
    model, groups = _select_model(scans, model)
    pairs = zip(groups, model.references, strict=True)
    curves = model.normalise_doses([average_scans(group, mean, weights) for group, mean in pairs])
    profile_weights = np.array([np.mean([weights[i] for i in group.doses]) for group in groups])
    diagnostics = assess_estimate(model, curves, method, profile_weights)

    reconstructed = model.reconstruct_curves(np.array(list(diagnostics.values.values())))
    fitted = _scale_curves_to_scans(scans, groups, reconstructed)
    rejections = {index: reason for group in groups for index, reason in group.rejections.items()}
    unused = {
        index: rejections.get(index, f"It is not among the curves of {model.name}.")
        for index in range(len(scans))
        if index not in fitted
    }
    notes = dict.fromkeys(note for group in groups for note in group.notes)
    return PaperEstimate(
        values=diagnostics.values,
        statuses=diagnostics.statuses,
        verdict=diagnostics.verdict,
        warnings=(*diagnostics.warnings, *notes),
        model=model,
        unused=unused,
        curves=fitted,
    )


def _select_model(
    scans: Sequence[Scan], user_model: PaperModel | None
) -> tuple[PaperModel, list[ResampledScans]]:
    missing = {}
    for model in [user_model] if user_model else map(load_built_in_model, SETUPS_BY_SIZE):
        pairs = zip(model.profiles, model.references, strict=True)
        groups = [resample_scans(profile, reference, scans) for profile, reference in pairs]
        missing[model.name] = [group for group in groups if not group.doses]
        if not missing[model.name]:
            return model, groups
    nearest = min(missing, key=lambda name: len(missing[name]))
    profiles = _format_missing_profiles(missing[nearest])
    if user_model:
        raise InputError(
            f"{nearest} also needs {profiles}. `dosedesk beam train --like` "
            "makes a model for the scans that you have.",
            "scans",
        )
    raise InputError(
        f"The scans cover none of the paper's three set-ups. The nearest, {nearest.lower()}, also "
        f"needs {profiles}. The likelihood method takes any scans.",
        "scans",
    )


def _format_missing_profiles(missing: Sequence[ResampledScans]) -> str:
    labels = [
        f"the {group.profile.label} from {group.profile.extent}"
        + (" (the one given falls short)" if group.rejections else "")
        for group in missing[:_MAX_LISTED_PROFILES]
    ]
    if omitted_count := len(missing) - len(labels):
        labels.append(f"and {omitted_count} more")
    return "; ".join(labels)


def _scale_curves_to_scans(
    scans: Sequence[Scan], groups: Sequence[ResampledScans], curves: Sequence[Floats]
) -> dict[int, Polyline]:
    return {
        index: Polyline(
            group.profile.position_mm * compute_relative_magnification(scans[index], group.profile),
            curve * compute_dose_scale(group.profile, curve, dose),
        )
        for group, curve in zip(groups, curves, strict=True)
        for index, dose in group.doses.items()
    }
