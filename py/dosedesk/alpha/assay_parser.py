"""Parse the cells of an assay table whose columns have roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dosedesk.alpha.assay_columns import fill_down
from dosedesk.alpha.assay_units import AmountUnit, parse_amount_unit
from dosedesk.arrays import Booleans, Floats, Integers
from dosedesk.checks import InputError, Quantity
from dosedesk.dosimetry.response.assay_likelihood import AssayData, ColonyCounts, SurvivalPoints
from dosedesk.tables.column_mapping import (
    IGNORE,
    ColumnReading,
    create_column_error,
)
from dosedesk.tables.table import Table
from dosedesk.tables.text_column import TextColumn

MAX_POINTS = 5000
MAX_LEVELS = 200

_CONTROL = (
    r"(?i)(?:0\W*)?(?:control|ctrl|ctl|untreated|unirradiated|sham|mock|vehicle)s?(?:\W+0)?\W*"
)
_SUMMARY_ROW = r"(?i)mean|average|avg|sd|sem|std|stdev|total|sum"
_PLUS_MINUS = re.compile(r"±|\+/-|\+-")


@dataclass(frozen=True)
class AssaySeries:
    """One dose-response curve. `name` is empty if the table does not name it."""

    name: str
    data: AssayData
    warnings: tuple[str, ...]


class AssayParser:
    """Parses `table`, whose columns have the roles in `readings`, one series at a time."""

    def __init__(self, table: Table, readings: Sequence[ColumnReading]) -> None:
        self.table, self.readings = table, readings
        self.responses = self.find_columns("survival") + self.find_columns("colonies")
        self.is_counted = bool(self.find_columns("colonies"))
        if self.is_counted == bool(self.find_columns("survival")):
            requirement = "either a column survival, or the columns cells_seeded and colonies"
            raise create_column_error(table, requirement)
        is_filled = np.array([table.get_text(index) for index in self.responses]) != ""
        self.has_response: Booleans = is_filled.sum(axis=0) > 0
        self.batch_labels = np.array(self._join_labels("batch"))
        self.is_data_row = self.has_response.copy()
        for index in self.find_columns(IGNORE):  # A row of means would count its dishes twice.
            self.is_data_row &= ~_match_cells(table.get_text(index), _SUMMARY_ROW)

    def find_columns(self, role: str, series: str | None = None) -> list[int]:
        """Return the indices of the columns with `role` that apply to `series`, if given."""
        return [
            index
            for index, reading in enumerate(self.readings)
            if reading.role == role and (series is None or reading.series in (None, series))
        ]

    def parse_amounts(self) -> tuple[AmountUnit, Floats]:
        indices = self.find_columns("amount")
        unit = parse_amount_unit(self.readings[indices[0]].unit or "") if indices else None
        if len(indices) != 1 or not unit:
            names = "dose_gy, decays_per_cell, activity_bq_per_cell or medium_kbq_per_ml"
            requirement = f"exactly one column of exposure, titled with its unit: {names}"
            raise create_column_error(self.table, requirement)
        cells = [
            "0" if re.fullmatch(_CONTROL, cell) else cell.removesuffix(unit.symbol)
            for cell in self._fill_merged_cells(indices[0])
        ]
        quantity = Quantity(self.table.header[indices[0]], "", 0, 1e12)
        return unit, unit.factor * self._parse_cells(cells, quantity, self.is_data_row)

    def group_rows(self, amounts: Floats) -> dict[str, Booleans]:
        """Return each series' rows. A group that holds only controls serves every series."""
        names = np.array(self._join_labels("series"))
        groups = {name: names == name for name in dict.fromkeys(names[amounts > 0].tolist())}
        is_shared = (amounts == 0) & ~np.isin(names, list(groups))
        is_shared &= (names == "") | _match_cells(names.tolist(), _CONTROL) | (len(groups) < 2)
        return {name: rows | is_shared for name, rows in groups.items()} or {"": amounts == 0}

    def parse_series(
        self, name: str, group: str | None, amounts: Floats, is_member: Booleans
    ) -> AssaySeries:
        label = f"{self.table.name}, series {name}" if name else self.table.name
        columns = [index for index in self.responses if self.readings[index].series == group]
        is_row = is_member & self.is_data_row
        parse_data = self._parse_counts if self.is_counted else self._parse_survival
        data, warnings = parse_data(label, columns, amounts, is_row)
        exposed_count, level_count = int((data.amounts > 0).sum()), len(data.levels)
        if not 2 <= exposed_count <= MAX_POINTS or level_count > MAX_LEVELS:
            raise InputError(
                f"{label} has {exposed_count} usable points with an exposure above 0; it needs "
                f"from 2 to {MAX_POINTS:,}, at no more than {MAX_LEVELS} exposures."
            )
        if blank_count := int((is_member & ~self.has_response).sum()):
            warnings.append(f"{blank_count} of the rows have no result, and are left out.")
        return AssaySeries(name, data, tuple(warnings))

    def _parse_survival(
        self, label: str, columns: list[int], amounts: Floats, is_row: Booleans
    ) -> tuple[AssayData, list[str]]:
        survival = self._select_values(columns, is_row)
        amounts = np.broadcast_to(amounts, survival.shape)
        controls = survival[(amounts == 0) & ~np.isnan(survival)]
        if controls.size and abs(controls.mean() - 1) > 0.1:
            raise InputError(
                f"{label}: survival without exposure is {controls.mean():.3g}; it must be near 1. "
                "Divide by the plating efficiency, or give cells_seeded and colonies."
            )
        is_used = (amounts > 0) & (survival > 0)
        sd = self._parse_sd(columns, is_used)
        warnings = []
        if zero_count := int((survival == 0).sum()):
            warnings.append(f"Survival of 0 has no logarithm, so {zero_count} points are left out.")
        return SurvivalPoints(amounts[is_used], survival[is_used], sd), warnings

    def _parse_sd(self, columns: list[int], is_used: Booleans) -> Floats | None:
        """Return the SD of each used point, from its own column or from `0.58 ± 0.03`."""
        sd_columns = self.find_columns("survival_sd", self.readings[columns[0]].series)
        if len(sd_columns) > 1 or (sd_columns and len(columns) > 1):
            requirement = "one column of survival with one of its SD per series, or no SD"
            raise create_column_error(self.table, requirement)
        sources, part = (sd_columns, 0) if sd_columns else (columns, 1)
        sd = np.array(
            [self._parse_fractions(i, rows, part) for i, rows in zip(sources, is_used, strict=True)]
        )
        if not sd_columns and np.isnan(sd).all():
            return None
        rows = np.flatnonzero((is_used & ~(sd > 0)).any(axis=0)).tolist()
        message = f"The SD in {self.table.header[sources[0]]} must be above 0 in every row or none."
        self.table.raise_row_errors(dict.fromkeys(rows, message))
        return sd[is_used]

    def _parse_fractions(self, index: int, is_row: Booleans, part: int = 0) -> Floats:
        """Parse the value (`part` 0) or the SD (`part` 1) in the cells of a column."""
        title, is_percent = self.table.header[index], self.readings[index].unit == "%"
        cells = self.table.get_text(index)
        if any("%" in cell for cell in cells):
            # In a workbook, an unformatted 0.58 among percent cells means 58%.
            rows = [row for row, cell in enumerate(cells) if re.fullmatch(r"0[.,]\d+|1", cell)]
            message = f"{title} has no % sign here, unlike other rows; format all rows alike."
            self.table.raise_row_errors(dict.fromkeys(filter(is_row.__getitem__, rows), message))
        texts = [[*_PLUS_MINUS.split(cell, maxsplit=1), ""][part].rstrip("% ") for cell in cells]
        quantity = Quantity(title, "%", 0, 200)
        if not is_percent:
            quantity = Quantity(
                f"{title}, as a fraction (for percent, set its unit to %),", "", 0, 2
            )
        return self._parse_cells(texts, quantity, is_row, optional=True) / (
            100 if is_percent else 1
        )

    def _parse_counts(
        self, label: str, columns: list[int], amounts: Floats, is_row: Booleans
    ) -> tuple[AssayData, list[str]]:
        seeded_columns = self.find_columns("cells_seeded", self.readings[columns[0]].series)
        if len(seeded_columns) != 1:
            raise create_column_error(self.table, "one column cells_seeded beside the colonies")
        seeded, colonies = self._values[seeded_columns[0]], self._select_values(columns, is_row)
        for index, counted in zip(columns, colonies, strict=True):
            # The number seeded is nominal, so a count may exceed it by Poisson noise.
            excess_rows = np.flatnonzero(counted > seeded + 5 * np.sqrt(seeded)).tolist()
            message = f"{self.table.header[index]} exceeds the number of cells seeded."
            self.table.raise_row_errors(dict.fromkeys(excess_rows, message))
        is_used = ~np.isnan(colonies)
        rows = np.nonzero(is_used)[1]
        batch_names, batches = np.unique(self.batch_labels[rows], return_inverse=True)
        counts = ColonyCounts(amounts[rows], seeded[rows], colonies[is_used], batches)
        self._check_controls(label, counts, batch_names.tolist(), batches)
        return counts, []

    @cached_property
    def _values(self) -> dict[int, Floats]:
        """The numbers of each column of counts or survival, parsed once for all series."""
        is_row, header = self.is_data_row, self.table.header
        values = {i: self._parse_fractions(i, is_row) for i in self.find_columns("survival")}
        for index in self.find_columns("cells_seeded") * self.is_counted:
            cells = _remove_digit_grouping(self._fill_merged_cells(index))
            values[index] = self._parse_cells(cells, Quantity(header[index], "", 1, 1e10), is_row)
        for index in self.find_columns("colonies"):
            cells = [_PLUS_MINUS.split(cell)[0] for cell in self.table.get_text(index)]
            quantity = Quantity(header[index], "", 0, 1e10)
            values[index] = self._parse_cells(cells, quantity, is_row, optional=True)
        return values

    def _select_values(self, columns: list[int], is_row: Booleans) -> Floats:
        """Return the numbers (columns, rows); NaN where blank or where `is_row` is not set."""
        return np.where(is_row, [self._values[index] for index in columns], np.nan)

    def _check_controls(
        self, label: str, counts: ColonyCounts, batch_names: list[str], batches: Integers
    ) -> None:
        title = self.table.header[self.find_columns("amount")[0]]
        for batch, name in enumerate(batch_names):
            controls = counts.colonies[(batches == batch) & (counts.amounts == 0)]
            if not controls.any():
                subject = f"{label}, batch {name}" if name else label
                problem = "no colonies in its controls" if controls.size else "no control"
                raise InputError(
                    f"{subject} has {problem}. The plating efficiency needs a row with colonies "
                    f"and 0 or Control in the column {title!r}."
                )

    def _join_labels(self, role: str) -> list[str]:
        columns = [fill_down(self.table.get_text(index)) for index in self.find_columns(role)]
        rows = zip([""] * len(self.table), *columns, strict=True)
        return [", ".join(filter(None, row)) for row in rows]

    def _fill_merged_cells(self, index: int) -> list[str]:
        """Fill down values written once for several dishes. A lone blank stays, as an error."""
        cells = self.table.get_text(index)
        is_filled = np.array(cells)[self.is_data_row] != ""
        group_count = int((is_filled[:-1] & ~is_filled[1:]).sum())
        return fill_down(cells) if 2 * group_count > is_filled.sum() else cells

    def _parse_cells(
        self, cells: list[str], quantity: Quantity, is_row: Booleans, *, optional: bool = False
    ) -> Floats:
        """Parse `cells` in the rows where `is_row` is set; the others are NaN."""
        # The original columns stay, as evidence of the decimal mark.
        table = replace(self.table, columns=(TextColumn(cells), *self.table.columns))
        values, errors = table.try_parse_numbers(0, quantity, optional=optional)
        table.raise_row_errors({row: message for row, message in errors.items() if is_row[row]})
        return np.where(is_row, values, np.nan)


def _remove_digit_grouping(cells: list[str]) -> list[str]:
    """Read `1,500` and `1.500` as 1500, if the other cells are whole numbers below 1000."""
    is_ungrouped = _match_cells(cells, r"\d{1,3}")
    is_grouped = _match_cells(cells, r"(?:[1-9]\d{0,2}[.,]\d\d0)?")
    if is_ungrouped.any() and (is_ungrouped | is_grouped).all():
        return [re.sub("[.,]", "", cell) for cell in cells]
    return cells


def _match_cells(cells: Sequence[str], pattern: str) -> Booleans:
    matches = {cell for cell in set(cells) if re.fullmatch(pattern, cell)}
    return np.array([cell in matches for cell in cells])
