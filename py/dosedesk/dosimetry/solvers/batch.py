"""Solve many cases, held as columns. An invalid row gets a message, and the others still run."""

# Only nuclides and the Monte Carlo need these. Python 3.14 ignores the list and imports eagerly.
__lazy_modules__ = [
    "dosedesk.dosimetry.geometry.cell",
    "dosedesk.dosimetry.scenario",
    "dosedesk.dosimetry.source_terms",
]

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np

from dosedesk.arrays import Booleans, Codes, Floats, Integers
from dosedesk.checks import InputError
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.source_regions import (
    CELL_BOUND,
    SOURCES,
    Lattice,
    Source,
    find_radius_errors,
)
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain, build_chain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers import dispatch
from dosedesk.dosimetry.solvers.dispatch import Method
from dosedesk.dosimetry.source_terms import compute_recoil_dose_gy, distribute_decays
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

MAX_ROWS = 1_000_000
MAX_MONTE_CARLO_ROWS = 10_000
LATTICES: tuple[Lattice, ...] = get_args(Lattice.__value__)
_RECOIL_WARNING = "Recoil nuclei are not counted, which matters for a source in the nucleus."
MOMENT_KEYS = ("z1_gy", "z1sq_gy2")
_S_VALUE_KEY, _PARENT_ONLY_KEY = "s_value_gy_per_decay", "parent_only_s_value_gy_per_decay"
RESULT_KEYS = (*MOMENT_KEYS, "z1_se_gy", "z1sq_se_gy2", _S_VALUE_KEY, _PARENT_ONLY_KEY)


class CaseColumns(NamedTuple):
    """`sources`, `lattices` and `nuclides` index `SOURCES`, `LATTICES` and `nuclide_names`.

    A row whose nuclide name is empty has one alpha energy.
    """

    sources: Codes
    lattices: Codes
    nuclides: Codes
    nuclide_names: list[str]
    energy_mev: Floats
    nucleus_um: Floats
    cell_um: Floats


class BatchResult(NamedTuple):
    """`columns` has `MOMENT_KEYS`, and each other result key that applies to some row; else NaN."""

    columns: dict[str, Floats]
    methods: list[str]
    errors: dict[int, str]
    warnings: tuple[str, ...]


class _Group(NamedTuple):
    """Valid rows that share a source, a lattice, and a decay chain or single energies."""

    rows: Integers
    source: Source
    lattice: Lattice
    chain: DecayChain | None


def check_case_count(case_count: int, method: Method) -> None:
    """Raise `InputError` if `case_count` exceeds the limit of `method`."""
    limit = MAX_MONTE_CARLO_ROWS if method == "monte-carlo" else MAX_ROWS
    if case_count > limit:
        raise InputError(
            f"There are {case_count:,} cases; the limit for the {method} method is {limit:,}."
        )


def solve_cases(
    cases: CaseColumns, errors: dict[int, str], method: Method, seed: int, precision: float
) -> ProgressGenerator[BatchResult]:
    """Compute the moments and S values of the rows that are not in `errors`.

    `seed` and `precision` apply to the Monte Carlo. Row `i` uses `seed + i`, so that the errors of
    different rows are independent.
    """
    case_count, errors = len(cases.sources), dict(errors)
    columns: dict[str, Floats] = defaultdict(lambda: np.full(case_count, np.nan))
    methods, solved_count = np.full(case_count, "", dtype=object), 0
    warnings: dict[str, None] = {}
    for group in _group_rows(cases, errors):
        if group.chain:
            scenario = _build_scenario(cases, group, int(group.rows[0]))
            warnings |= dict.fromkeys(scenario.warnings)
            if compute_recoil_dose_gy(scenario):
                warnings[_RECOIL_WARNING] = None
        for block in _split_group(group, method):
            start, solved_count = solved_count, solved_count + len(block.rows)
            if method == "monte-carlo":
                row = int(block.rows[0])
                steps = _simulate_row(cases, block, (seed + row) % 2**31, precision, columns)
                try:
                    yield from scale_progress(steps, start / case_count, solved_count / case_count)
                    methods[row] = method
                except InputError as error:
                    errors[row] = error.message
            else:
                by_surrogate = _solve_block(cases, block, method, columns)
                methods[block.rows] = "integral"
                methods[block.rows[by_surrogate]] = "surrogate"
            yield Progress(solved_count / case_count, "Solving cases")
    method_names: list[str] = methods.tolist()
    if method == "surrogate" and (outside_count := method_names.count("integral")):
        subject = f"{outside_count:,} {'rows are' if outside_count > 1 else 'row is'}"
        warnings[dispatch.format_domain_warning(subject)] = None
    results = {key: columns[key] for key in RESULT_KEYS if key in (*MOMENT_KEYS, *columns)}
    return BatchResult(results, method_names, errors, tuple(warnings))


def _group_rows(cases: CaseColumns, errors: dict[int, str]) -> Iterator[_Group]:
    """Yield the groups of valid rows, and add the invalid rows to `errors`."""
    for rows in _partition_rows(cases, list(errors)):
        first = int(rows[0])
        source, name = SOURCES[cases.sources[first]], cases.nuclide_names[cases.nuclides[first]]
        try:
            chain = build_chain(nuclide=name).require_alphas() if name else None
        except InputError as error:
            errors |= dict.fromkeys(rows.tolist(), error.message)
            continue
        range_um = alpha.compute_range_um(_get_lines(cases, rows, chain)[0].max(axis=1))
        messages = find_radius_errors(source, cases.nucleus_um[rows], cases.cell_um[rows], range_um)
        errors |= {int(rows[index]): message for index, message in messages.items()}
        if len(messages) < len(rows):
            yield _Group(
                np.delete(rows, list(messages)), source, LATTICES[cases.lattices[first]], chain
            )


def _partition_rows(cases: CaseColumns, excluded_rows: list[int]) -> list[Integers]:
    keys = cases.nuclides.astype(np.int32) * len(SOURCES) + cases.sources
    keys = keys * len(LATTICES) + cases.lattices
    keys[excluded_rows] = -1
    order = np.argsort(keys, kind="stable")[len(excluded_rows) :]
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if order.size else []


def _split_group(group: _Group, method: Method) -> Iterator[_Group]:
    """Split `group` into blocks that each take one progress interval at most."""
    lines_per_block = {"surrogate": 8192, "integral": 1024 if group.source in CELL_BOUND else 192}
    line_count = len(group.chain.compute_alpha_spectrum()[1]) if group.chain else 1
    size = max(lines_per_block.get(method, 1) // line_count, 1)
    for start in range(0, len(group.rows), size):
        yield group._replace(rows=group.rows[start : start + size])


def _get_lines(
    cases: CaseColumns, rows: Integers, chain: DecayChain | None
) -> tuple[Floats, Floats]:
    """Return the alpha energies in MeV, (rows, lines), and their yields, (lines,)."""
    if chain is None:
        return cases.energy_mev[rows, None], np.ones(1)
    energies_mev, yields = chain.compute_alpha_spectrum()
    return np.broadcast_to(energies_mev, (len(rows), len(yields))), yields


def _build_scenario(cases: CaseColumns, group: _Group, row: int) -> Scenario:
    chain = group.chain or build_chain(alpha_lines=[(float(cases.energy_mev[row]), 1.0)])
    nucleus_um, cell_um = float(cases.nucleus_um[row]), float(cases.cell_um[row])
    cell = Cell((nucleus_um,) * 3, (cell_um,) * 3, group.lattice)
    return distribute_decays(chain, cell, {group.source: 1.0}, None)


def _solve_block(
    cases: CaseColumns, block: _Group, method: Method, columns: dict[str, Floats]
) -> Booleans:
    """Write the results of `block` to `columns`, and return which rows used the surrogate."""
    rows, source, lattice, chain = block

    def compute_sums(emitter: DecayChain | None) -> tuple[Floats, Booleans]:
        return dispatch.compute_row_sums(
            source,
            lattice,
            _get_lines(cases, rows, emitter),
            cases.nucleus_um[rows],
            cases.cell_um[rows],
            try_surrogate=method == "surrogate",
            ratios_only=True,
        )

    (hits, dose_gy, squares_gy2), by_surrogate = compute_sums(chain)
    columns["z1_gy"][rows], columns["z1sq_gy2"][rows] = dose_gy / hits, squares_gy2 / hits
    if source in CELL_BOUND:
        columns[_S_VALUE_KEY][rows] = dose_gy
        if chain and chain.has_alpha_daughters():
            has_alphas = chain.parent.alpha_yields.size
            parent_gy = compute_sums(chain.drop_daughters())[0][1] if has_alphas else 0
            columns[_PARENT_ONLY_KEY][rows] = parent_gy
    return by_surrogate


def _simulate_row(
    cases: CaseColumns, block: _Group, seed: int, precision: float, columns: dict[str, Floats]
) -> ProgressGenerator[None]:
    from dosedesk.dosimetry.solvers.single_hit import compute_moments

    row = int(block.rows[0])
    scenario = _build_scenario(cases, block, row)
    moments = yield from compute_moments(scenario, "monte-carlo", seed, precision)
    for key in RESULT_KEYS:
        if (value := getattr(moments, key)) is not None:
            columns[key][row] = value
