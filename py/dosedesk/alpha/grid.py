"""Compute single-hit moments for every combination of some energies and radii."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dosedesk.alpha.method_fields import MethodFields
from dosedesk.arrays import Floats
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.geometry import source_regions
from dosedesk.dosimetry.geometry.source_regions import SOURCES, Lattice, Source
from dosedesk.dosimetry.solvers import batch
from dosedesk.operation import ProgressGenerator, operation
from dosedesk.result import Result
from dosedesk.tables.number_parsing import parse_number

MAX_CASES = 200_000
_MIN_STEP = 1e-3


@dataclass(frozen=True, kw_only=True)
class GridRequest(MethodFields):
    """Grid: a source, and lists of energies and radii.

    Attributes
    ----------
    source
        The region in which the activity is uniform.
    lattice
        The lattice of a cluster source.
    energies_mev, nucleus_radii_um, cell_radii_um
        The values to combine: numbers between spaces or semicolons, or `first:last:step`.
    """

    source: Source
    lattice: Lattice = "simple-cubic"
    energies_mev: Annotated[str, Quantity("Energies", "MeV")] = "4:9:0.5"
    nucleus_radii_um: Annotated[str, Quantity("Nucleus radii", "µm")] = "2:10:1"
    cell_radii_um: Annotated[str, Quantity("Cell radii", "µm")] = "12.5 15"


@dataclass(frozen=True)
class MomentGrid(Result):
    """One row per combination: the cell radius changes slowest, and the energy fastest.

    Attributes
    ----------
    energies_mev, nucleus_radii_um, cell_radii_um
        The distinct values of each list, ascending.
    z1_gy, z1sq_gy2
        The moments of the single-hit specific energy; absent for an invalid cell.
    z1_se_gy, z1sq_se_gy2
        Their standard errors, for the Monte Carlo.
    method, note
        For each row, the method that was used, or why the cell is invalid.
    warnings
        Assumptions and omitted rows.
    """

    energies_mev: Floats
    nucleus_radii_um: Floats
    cell_radii_um: Floats
    z1_gy: Floats
    z1sq_gy2: Floats
    z1_se_gy: Floats | None
    z1sq_se_gy2: Floats | None
    method: tuple[str, ...]
    note: tuple[str, ...]
    warnings: tuple[str, ...]


@operation
def grid(request: GridRequest) -> ProgressGenerator[MomentGrid]:
    """Compute single-hit moments for every combination of some energies and radii.

    Examples
    --------
    >>> grid = dosedesk.compute_moment_grid(source="surface", energies_mev="5 6 7")
    >>> grid.energies_mev.tolist()
    [5.0, 6.0, 7.0]
    """
    axes = (
        _parse_list(request.energies_mev, source_regions.ENERGY, "energies_mev"),
        _parse_list(request.nucleus_radii_um, source_regions.NUCLEUS_RADIUS, "nucleus_radii_um"),
        _parse_list(request.cell_radii_um, source_regions.CELL_RADIUS, "cell_radii_um"),
    )
    if (case_count := len(axes[0]) * len(axes[1]) * len(axes[2])) > MAX_CASES:
        raise InputError(f"The lists make {case_count:,} cases; the limit is {MAX_CASES:,}.")
    batch.check_case_count(case_count, request.method)
    cell_um, nucleus_um, energy_mev = map(np.ravel, np.meshgrid(*axes[::-1], indexing="ij"))
    sources, lattices, nuclides = (
        np.full(case_count, index, np.int64)
        for index in (SOURCES.index(request.source), batch.LATTICES.index(request.lattice), 0)
    )
    cases = batch.CaseColumns(sources, lattices, nuclides, [""], energy_mev, nucleus_um, cell_um)
    result = yield from batch.solve_cases(
        cases, {}, request.method, request.seed, request.precision
    )
    if len(result.errors) == case_count:
        raise InputError(result.errors[0], "cell_radii_um")
    warnings = result.warnings
    if result.errors:
        subject = f"{len(result.errors):,} of {case_count:,} combinations"
        warnings += (f"{subject} are no valid cell, and have no result.",)
    return MomentGrid(
        *axes,
        z1_gy=result.columns["z1_gy"],
        z1sq_gy2=result.columns["z1sq_gy2"],
        z1_se_gy=result.columns.get("z1_se_gy"),
        z1sq_se_gy2=result.columns.get("z1sq_se_gy2"),
        method=tuple(result.methods),
        note=tuple(result.errors.get(row, "") for row in range(case_count)),
        warnings=warnings,
    )


def _parse_list(text: str, quantity: Quantity, field: str) -> Floats:
    """Return the distinct values of a typed list, ascending.

    >>> _parse_list("6; 4:5:0,5", source_regions.ENERGY, "energies_mev").tolist()
    [4.0, 4.5, 5.0, 6.0]
    """
    values: set[float] = set()
    try:
        for item in text.replace(", ", " ").replace(";", " ").split() or [""]:
            values.update(_expand_range(item, quantity))
    except InputError as error:
        raise error.prefix_field_path(field) from None
    return np.array(sorted(values))


def _expand_range(item: str, quantity: Quantity) -> list[float]:
    numbers = [parse_number(part, quantity.label) for part in item.split(":")]
    for number in numbers[:2]:
        quantity.check_value(number)
    if len(numbers) == 1:
        return numbers
    if len(numbers) != 3 or numbers[0] > numbers[1] or numbers[2] < _MIN_STEP:
        raise InputError(f"{item!r} is no range; write first:last:step, with step ≥ {_MIN_STEP}.")
    first, last, step = numbers
    value_count = int((last - first) / step + 1e-9) + 1
    return [round(first + step * index, 9) for index in range(value_count)]
