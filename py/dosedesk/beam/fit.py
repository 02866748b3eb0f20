"""The primary electron beam that makes a Monte Carlo model match the user's scans."""

from dosedesk.beam.fit_result import FitResult
from dosedesk.beam.likelihood.estimator import find_scan_errors, fit_by_likelihood
from dosedesk.beam.selection import FitRequest
from dosedesk.operation import ProgressGenerator, operation, scale_progress


@operation
def fit(request: FitRequest) -> ProgressGenerator[FitResult]:
    """Fit a linac model's primary electron beam to water-tank scans.

    Examples
    --------
    >>> scans = dosedesk.read_scans(dosedesk.build_beam_example().files)
    >>> result = dosedesk.fit_beam(scans)
    >>> result.verdict, round(result.parameters["energy_mev"].value, 1)
    ('good', 5.9)
    """
    if request.method == "likelihood":
        return (yield from fit_by_likelihood(request))
    from dosedesk.beam.deepbeam.estimator import fit_by_paper_method

    findings = yield from scale_progress(find_scan_errors(request), 0.0, 0.7)
    steps = fit_by_paper_method(request, request.method, findings)
    return (yield from scale_progress(steps, 0.7, 1.0))
