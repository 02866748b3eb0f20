"""The choice between the integral and the surrogate, for columns of cases."""

from typing import Literal

import numpy as np

from dosedesk.arrays import Booleans, Floats
from dosedesk.checks import Quantity
from dosedesk.dosimetry.geometry.source_regions import CELL_BOUND, CLUSTERS, Lattice, Source
from dosedesk.dosimetry.solvers.integral import moments

type Method = Literal["integral", "surrogate", "monte-carlo"]

METHOD_LABELS: dict[Method, str] = {
    "integral": "Integral",
    "surrogate": "Neural surrogate",
    "monte-carlo": "Monte Carlo",
}
SEED = Quantity("Seed", "", 0, 2**31 - 1)
PRECISION = Quantity("Target precision", "", 1e-6, 0.1)
DEFAULT_PRECISION = 1e-3


def compute_row_sums(
    source: Source,
    lattice: Lattice,
    lines: tuple[Floats, Floats],
    nucleus_um: Floats,
    cell_um: Floats,
    *,
    try_surrogate: bool,
    ratios_only: bool = False,
) -> tuple[Floats, Booleans]:
    """Return the sums of 1, z and z² per decay (3, rows), and which rows used the surrogate.

    `lines` are energies in MeV, (rows, lines), and the yields, (lines,). With `ratios_only`, the
    sums of a source outside the cell may lack a common factor.
    """
    energies_mev, yields = lines
    line_count = len(yields)
    cases = energies_mev.ravel(), nucleus_um.repeat(line_count), cell_um.repeat(line_count)
    sums = np.empty((3, energies_mev.size))
    by_surrogate = np.zeros(len(cell_um), dtype=bool)
    if try_surrogate and (lattice == "simple-cubic" or source not in CLUSTERS):
        from dosedesk.dosimetry.solvers import surrogate

        by_surrogate[:] = surrogate.is_in_domain(source, *cases).reshape(-1, line_count).all(axis=1)
        if (is_predicted := by_surrogate.repeat(line_count)).any():
            energy, nucleus, cell = (column[is_predicted] for column in cases)
            # The networks give moments for one hit, and lines are weighted by their hits.
            is_weighted = line_count > 1 or source in CELL_BOUND or not ratios_only
            hits = (
                moments.compute_hit_counts(source, energy, nucleus, cell, lattice)
                if is_weighted
                else 1.0
            )
            sums[0, is_predicted] = hits
            sums[1:, is_predicted] = hits * surrogate.predict_moments(source, energy, nucleus, cell)
    if (is_integrated := ~by_surrogate.repeat(line_count)).any():
        energy, nucleus, cell = (column[is_integrated] for column in cases)
        sums[:, is_integrated] = moments.compute_hit_sums(source, energy, nucleus, cell, lattice)
    return (sums.reshape(3, -1, line_count) * yields).sum(axis=2), by_surrogate


def format_domain_warning(subject: str) -> str:
    """Format the warning that `subject`, such as "This case is", did not use the surrogate."""
    from dosedesk.dosimetry.solvers import surrogate

    return (
        f"{subject} outside the surrogate's domain ({surrogate.DOMAIN}), so the integral was used."
    )
