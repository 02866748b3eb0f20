"""The distribution of specific energy over cells at a given dose."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dosedesk.alpha.request_fields import ExposedCase, build_scenario
from dosedesk.arrays import Floats
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.response.compound_poisson import (
    compute_cumulants,
    compute_multi_hit_distribution,
)
from dosedesk.dosimetry.response.event_rates import compute_irradiation
from dosedesk.dosimetry.solvers.size_mixture import mix_sizes
from dosedesk.operation import ProgressGenerator, operation, scale_progress
from dosedesk.result import Result

MAX_MEAN_HITS = 5000
_BIN_COUNT = 240
# The bins cover all but this fraction of the hit cells at either end.
_TAIL_FRACTION = 1e-4


@dataclass(frozen=True, kw_only=True)
class MultiHitRequest(ExposedCase):
    """Dose: a case, and the dose at which its distribution is computed.

    Attributes
    ----------
    dose_gy
        The mean dose. By default it is that of the exposure.
    """

    dose_gy: Annotated[float, Quantity("Dose", "Gy", 1e-9, 1e6)] | None = None


@dataclass(frozen=True)
class MultiHit(Result):
    """The multi-hit distribution f(z, D).

    Attributes
    ----------
    dose_gy, dose_sd_gy
        The mean and the standard deviation of z over all cells.
    mean_hits, unhit_fraction
        The mean number of alpha hits, and the fraction of cells with none.
    frequency_mean_gy, dose_mean_gy
        ⟨z1⟩ and ⟨z1²⟩/⟨z1⟩, for one hit.
    z_gy, density_per_gy
        The density of the cells that are hit, so its area is 1 − `unhit_fraction`.
    warnings
        Assumptions and limits that affect this result.
    """

    dose_gy: float
    dose_sd_gy: float
    mean_hits: float
    unhit_fraction: float
    frequency_mean_gy: float
    dose_mean_gy: float
    z_gy: Floats
    density_per_gy: Floats
    warnings: tuple[str, ...]


@operation
def multi_hit(request: MultiHitRequest) -> ProgressGenerator[MultiHit]:
    """Compute the distribution of specific energy over cells at a mean dose.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> result = dosedesk.compute_multi_hit(nuclide="At-211", dose_gy=1, **cell)
    >>> round(result.unhit_fraction, 2)
    0.01
    """
    scenario = build_scenario(request)
    if not (request.dose_gy or request.exposure.is_given):
        raise InputError("This input is missing; give a dose or an exposure.", "dose_gy")
    cells = yield from scale_progress(compute_irradiation(scenario), 0, 0)
    hit_count, exposure_gy, squares_gy2 = map(cells.compute_hit_moment, range(3))
    dose_gy = request.dose_gy or exposure_gy
    scale = dose_gy / exposure_gy
    if scale * hit_count > MAX_MEAN_HITS:
        raise InputError(
            f"Dose is {dose_gy:.4g} Gy; it must be at most "
            f"{MAX_MEAN_HITS * exposure_gy / hit_count:.4g} Gy, "
            f"which is {MAX_MEAN_HITS:,} hits per cell.",
            "dose_gy",
        )
    means_gy, variances_gy2 = (scale * cumulant for cumulant in compute_cumulants(cells))
    dose_sd_gy = math.sqrt(cells.size_weights @ (variances_gy2 + (means_gy - dose_gy) ** 2))
    unhit_fraction = float(cells.compute_surviving_fraction(cells.compute_hit_events(), scale))
    del cells

    distributions = []
    for index, single_size in enumerate(single_sizes := scenario.split_sizes()):
        steps = compute_multi_hit_distribution(single_size, scale)
        span = index / len(single_sizes), (index + 1) / len(single_sizes)
        distributions.append((yield from scale_progress(steps, *span)))
    distribution = mix_sizes(distributions, *scenario.size_quadrature)
    limits_gy = distribution.compute_quantiles(np.array([_TAIL_FRACTION, 1 - _TAIL_FRACTION]))
    edges_gy = np.linspace(limits_gy[0], limits_gy[1], _BIN_COUNT + 1)
    return MultiHit(
        dose_gy=dose_gy,
        dose_sd_gy=dose_sd_gy,
        mean_hits=scale * hit_count,
        unhit_fraction=unhit_fraction,
        frequency_mean_gy=exposure_gy / hit_count,
        dose_mean_gy=squares_gy2 / exposure_gy,
        z_gy=(edges_gy[1:] + edges_gy[:-1]) / 2,
        density_per_gy=distribution.compute_density(edges_gy),
        warnings=scenario.warnings,
    )
