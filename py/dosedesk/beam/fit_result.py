"""The result of a fit by any method: everything that the page and the report show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dosedesk.arrays import Floats
from dosedesk.beam.analysis.acceptance import Acceptance, assess_acceptance
from dosedesk.beam.analysis.curve_comparison import CurveComparison, GammaSummary
from dosedesk.beam.selection import FitMethod, FitRequest, ScanUse
from dosedesk.operation import ProgressGenerator
from dosedesk.result import Result

type Verdict = Literal["good", "unconfirmed", "outside-library", "poor-fit"]
type Status = Literal["determined", "undetermined", "at-edge"]

LIMITS = (
    "Output factors and absolute dose were not tested: each scan has its own free scale.",
    "A good fit does not identify a machine, and passing gamma is no evidence for the values: "
    "most beams in a library pass.",
    "The fitted curves include each scan's shift, width error and detector blur, so gamma and the "
    "acceptance matrix do not test those.",
    "The values hold for this Monte Carlo model alone. Simulate them, and compare with your scans.",
)


@dataclass(frozen=True)
class FittedParameter:
    """One parameter of the primary beam.

    Attributes
    ----------
    label, unit
        As the Monte Carlo code names it.
    value
        The best fit. It means nothing if `status` is `undetermined`.
    interval95
        The 95% interval; `None` for the paper's methods.
    status
        Whether the scans determine it, and whether it lies at the library's edge.
    range
        The library's range.
    decimals
        As many decimal places as the uncertainty supports.
    note
        Explains a status other than determined, and names the scan that would help most.
    """

    label: str
    unit: str
    value: float
    interval95: tuple[float, float] | None
    status: Status
    range: tuple[float, float]
    decimals: int
    note: str = ""


@dataclass(frozen=True)
class BeamSetting:
    """One of the recommended settings for the Monte Carlo code.

    Attributes
    ----------
    name, label, unit
        The parameter.
    value, decimals
        Its value, refitted with the held parameters, and the decimal places to show.
    held
        Whether the value was chosen rather than fitted.
    """

    name: str
    label: str
    unit: str
    value: float
    decimals: int
    held: bool


@dataclass(frozen=True)
class TradeOff:
    """The joint posterior of two parameters.

    Attributes
    ----------
    x_name, y_name
        The parameters.
    x, y
        Equally probable samples.
    correlation
        Their correlation coefficient.
    """

    x_name: str
    y_name: str
    x: Floats
    y: Floats
    correlation: float


@dataclass(frozen=True)
class FittedScan:
    """One used scan beside its fitted curve.

    Attributes
    ----------
    scan, label, file
        Its index in the request, its geometry and its file.
    shift_mm, width_error_mm
        The position of its centre or surface, and its field width minus the model's at its depth.
        Either is `None` if it was not fitted, or if the scan cannot show it.
    agreement
        Both curves at the library's resolution, with a measured maximum of 100. The fitted curve
        includes the shift, the width error, the detector's blur and any electrometer offset.
    """

    scan: int
    label: str
    file: str
    shift_mm: float | None
    width_error_mm: float | None
    agreement: CurveComparison


@dataclass(frozen=True)
class FitResult(Result):
    """The fitted primary beam.

    Attributes
    ----------
    heading
        The Monte Carlo model that the values are for.
    method, method_label
        The method, and its name with any trained model's.
    verdict, summary
        Whether the values can be used, and the reason or the remedy.
    parameters
        Each parameter, by name.
    settings
        The recommended settings: empty unless the verdict is good, and without any parameter that
        is neither held nor determined.
    trade_offs
        Posterior samples for each pair of parameters; empty unless the verdict is good.
    uses, curves
        Every scan's status, and each used scan beside its fitted curve.
    gamma_criteria, gamma
        The criteria, and the result pooled over all curves.
    acceptance
        Each curve against the regional tolerances, as a matrix of field × depth.
    chi_squared
        Per degree of freedom; `None` for the paper's methods.
    warnings
        Assumptions, outliers and unusable scans.
    versions
        The software, and the library or model.
    limits
        What no fit shows. They belong in every report.
    """

    heading: str
    method: FitMethod
    method_label: str
    verdict: Verdict
    summary: str
    parameters: dict[str, FittedParameter]
    settings: tuple[BeamSetting, ...]
    trade_offs: tuple[TradeOff, ...]
    uses: tuple[ScanUse, ...]
    curves: tuple[FittedScan, ...]
    gamma_criteria: str
    gamma: GammaSummary
    acceptance: Acceptance
    chi_squared: float | None
    warnings: tuple[str, ...]
    versions: dict[str, str]
    limits: tuple[str, ...] = LIMITS


def assess_fitted_scans(
    request: FitRequest, curves: Sequence[FittedScan]
) -> ProgressGenerator[Acceptance]:
    """Return the acceptance matrix of `curves`, by the criteria of `request`."""
    entries = [(curve.scan, request.scans[curve.scan], curve.agreement) for curve in curves]
    return assess_acceptance(entries, request.acceptance)


def count_decimals(uncertainty: float) -> int:
    """Return enough decimals for one digit of `uncertainty`, or two if its first is 1 or 2.

    >>> count_decimals(0.05), count_decimals(0.2), count_decimals(40)
    (2, 2, 0)
    """
    return max(0, -math.floor(math.log10(max(uncertainty, 1e-9) / 3)))
