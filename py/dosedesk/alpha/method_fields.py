"""The request fields that choose the solver of the single-hit moments."""

from dataclasses import dataclass
from typing import Annotated

from dosedesk.checks import ValidatedRecord
from dosedesk.dosimetry.solvers.dispatch import DEFAULT_PRECISION, PRECISION, SEED, Method


@dataclass(frozen=True, kw_only=True)
class MethodFields(ValidatedRecord):
    """Method: how the single-hit moments are computed.

    Attributes
    ----------
    method
        The method that is requested. The result names the one that was used.
    seed
        The seed of the Monte Carlo.
    precision
        The relative standard error at which the Monte Carlo stops.
    """

    method: Method = "integral"
    seed: Annotated[int, SEED] = 1
    precision: Annotated[float, PRECISION] = DEFAULT_PRECISION
