"""All four methods on the same scans."""

from dataclasses import dataclass

from dosedesk.beam.analysis.curve_comparison import GammaSummary
from dosedesk.beam.deepbeam.estimator import fit_by_paper_method
from dosedesk.beam.fit_result import FittedParameter, Verdict
from dosedesk.beam.likelihood.estimator import find_scan_errors, fit_by_likelihood
from dosedesk.beam.selection import METHOD_LABELS, FitMethod, FitRequest
from dosedesk.checks import InputError
from dosedesk.operation import ProgressGenerator, operation, scale_progress
from dosedesk.result import Result


@dataclass(frozen=True)
class MethodResult:
    """One method's fit.

    Attributes
    ----------
    method, label
        The method, and its name with any trained model's.
    refusal
        Why the method cannot fit these scans. The remaining fields are then empty.
    heading, verdict, parameters, gamma, warnings
        As in `FitResult`.
    scans_used
        The number of scans that it used.
    """

    method: FitMethod
    label: str
    refusal: str | None
    heading: str = ""
    verdict: Verdict | None = None
    parameters: dict[str, FittedParameter] | None = None
    scans_used: int = 0
    gamma: GammaSummary | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class MethodComparison(Result):
    """The four methods on the same scans.

    Attributes
    ----------
    methods
        The likelihood, then the paper's three.
    gamma_criteria
        The criteria of each method's `gamma`.
    note
        How the methods' results differ.
    """

    methods: tuple[MethodResult, ...]
    gamma_criteria: str
    note: str = (
        "The paper's three methods take the detector's blur and any set-up errors for part of the "
        "beam, and give no intervals. Expect a larger spot and a lower energy from them on real "
        "scans."
    )


@operation
def methods(request: FitRequest) -> ProgressGenerator[MethodComparison]:
    """Fit the same scans by all four methods, whatever the request's `method`.

    Examples
    --------
    >>> scans = dosedesk.read_scans(dosedesk.build_beam_example().files)
    >>> len(dosedesk.compare_fit_methods(scans).methods)
    4
    """
    findings = yield from scale_progress(find_scan_errors(request), 0.0, 0.2)
    results, errors = [], []
    for index, (method, label) in enumerate(METHOD_LABELS.items(), 1):
        steps = (
            fit_by_likelihood(request)
            if method == "likelihood"
            else fit_by_paper_method(request, method, findings)
        )
        try:
            result = yield from scale_progress(steps, index / 5, (index + 1) / 5)
        except InputError as error:
            errors.append(error)
            results.append(MethodResult(method, label, error.message))
            continue
        outcome = (
            result.verdict,
            result.parameters,
            len(result.curves),
            result.gamma,
            result.warnings,
        )
        results.append(MethodResult(method, result.method_label, None, result.heading, *outcome))
    if len(errors) == len(results):
        raise errors[0]
    return MethodComparison(tuple(results), str(request.gamma))
