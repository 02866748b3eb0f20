"""One case by all three methods, side by side."""

from dataclasses import dataclass

from dosedesk.alpha.moments import MomentsRequest
from dosedesk.alpha.request_fields import build_scenario
from dosedesk.dosimetry.solvers.dispatch import Method
from dosedesk.dosimetry.solvers.single_hit import Moments, compute_moments
from dosedesk.operation import ProgressGenerator, operation
from dosedesk.result import Result

# The integral's relative accuracy for ⟨z1⟩ and ⟨z1²⟩.
_INTEGRAL_TOLERANCES = 5e-4, 1e-3
AGREEMENT_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Verification(Result):
    """The moments by each method.

    Attributes
    ----------
    integral, surrogate, monte_carlo
        Absent for a method that does not cover the case.
    agrees
        Whether the integral and the Monte Carlo differ by at most four standard errors plus the
        integral's stated accuracy.
    warnings
        Why a method is absent, and the scenario's warnings.
    """

    integral: Moments | None
    surrogate: Moments | None
    monte_carlo: Moments
    agrees: bool | None
    warnings: tuple[str, ...]


@operation
def verify(request: MomentsRequest) -> ProgressGenerator[Verification]:
    """Compare the single-hit moments from the integral, the surrogate and the Monte Carlo.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> dosedesk.verify_moments(energy_mev=5.87, **cell).agrees
    True
    """
    scenario = build_scenario(request)

    def run_method(method: Method) -> ProgressGenerator[Moments]:
        return compute_moments(scenario, method, request.seed, request.precision)

    sampled = yield from run_method("monte-carlo")
    if not scenario.has_integral_solution:
        warning = "Only Monte Carlo covers ellipsoids and cells on a dish."
        return Verification(None, None, sampled, None, (warning, *sampled.warnings))
    exact, predicted = (yield from run_method("integral")), (yield from run_method("surrogate"))
    comparisons = (
        (exact.z1_gy, sampled.z1_gy, sampled.z1_se_gy or 0),
        (exact.z1sq_gy2, sampled.z1sq_gy2, sampled.z1sq_se_gy2 or 0),
    )
    agrees = all(
        abs(value - expected) <= AGREEMENT_STANDARD_ERRORS * error + tolerance * expected
        for (expected, value, error), tolerance in zip(
            comparisons, _INTEGRAL_TOLERANCES, strict=True
        )
    )
    warnings = tuple(dict.fromkeys(sampled.warnings + predicted.warnings))
    surrogate = predicted if predicted.method == "surrogate" else None
    return Verification(exact, surrogate, sampled, agrees, warnings)
