"""Infer the role, unit and series of each column of an assay table."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dosedesk.alpha.assay_units import USUAL_UNITS, has_scaling, parse_amount_unit
from dosedesk.tables.column_mapping import (
    IGNORE,
    ColumnChoice,
    ColumnReading,
    ColumnRole,
    match_choices,
)
from dosedesk.tables.table import Table, normalise_column_key

SURVIVAL_UNITS = ("fraction", "%")
ASSAY_ROLES = (
    ColumnRole("amount", "Dose or activity", USUAL_UNITS),
    ColumnRole("survival", "Surviving fraction", SURVIVAL_UNITS, has_series=True),
    ColumnRole("survival_sd", "SD of survival", SURVIVAL_UNITS, has_series=True),
    ColumnRole("cells_seeded", "Cells seeded", has_series=True),
    ColumnRole("colonies", "Colonies", has_series=True),
    ColumnRole("series", "Series name"),
    ColumnRole("batch", "Batch with its own control"),
    ColumnRole(IGNORE, "Not used"),
)

_ERROR = "sd|se|sem|std|stdev|stddev|standard|dev|deviation|err|error|uncertainty|s_d"
_MEAN = "mean|average|avg"
_SURVIVAL = r"(?:survival|surviving|sf)\d*"
_REPLICATE = "rep|replicate|dish|well|plate|flask|count"
_SEEDED = "seeded|plated|seeding|inoculated"
_COLONIES = r"(?:colonies|colony|clones|cfu)\d*"
# The role of the first pattern that matches a word of the key. `error` and `replicate` are
# provisional: they depend on the other columns.
_ROLE_PATTERNS = {
    IGNORE: "notes?|comments?|remarks?|efficiency|pe|cv|dose_rate",
    "error": _ERROR,
    "survival": _SURVIVAL,
    "colonies": _COLONIES,
    "cells_seeded": rf"{_SEEDED}|^(?:(?:no|number|n)_(?:of_)?)?cells(?:_(?:per_)?(?:dish|well))?$",
    "amount": "dose|activity|decays|concentration",
    "batch": "batch|biological",
    "series": "series|line|nuclide|radionuclide|isotope|radiation|experiment",
    "replicate": rf"^(?:(?:{_REPLICATE}|r|column)_?\d+|(?:{_REPLICATE})_[a-f]|{_MEAN})$",
}
_GENERIC_WORDS = (
    rf"(?i)(?<![^\W_])(?:{_ERROR}|{_MEAN}|{_REPLICATE}|{_SEEDED}|survival|surviving|sf|"
)
_GENERIC_WORDS += (
    r"fraction|rate|percent|colonies|colony|clones|cfu|cells|number|no|of|per)(?![^\W\d_])"
)
_REPLICATE_SUFFIX = r"(?i)(?:^|(?<=\s))(?:r|column )?(\d\d?|[a-f])$"


def is_assay_title(title: str) -> bool:
    """Return whether `title` names an assay's dose, activity or response."""
    return _guess_role(title) in ("amount", "survival", "colonies", "cells_seeded")


def infer_assay_columns(
    table: Table, choices: Sequence[ColumnChoice], *, prefer_counts: bool
) -> list[ColumnReading]:
    """Return the reading of each column of `table`, with the user's `choices` applied.

    A table with both survival and raw counts is read by its counts if `prefer_counts` is set.
    """
    chosen = match_choices(table, choices, ASSAY_ROLES)
    roles = [chosen[i].role if i in chosen else _guess_role(t) for i, t in enumerate(table.header)]
    _resolve_replicates(table, roles)
    questions = _resolve_errors(table, roles)
    _drop_redundant_columns(table, roles, chosen, prefer_counts=prefer_counts)
    _find_series_columns(table, roles, chosen)
    series_names = _name_series(table, roles)
    readings = []
    for index, (title, role) in enumerate(zip(table.header, roles, strict=True)):
        choice = chosen.get(index, ColumnChoice(title, role))
        reading = ColumnReading(title, role, choice.unit, choice.series or series_names.get(index))
        if role == "survival_sd" and index in questions:
            reading = replace(reading, question=questions[index])
        readings.append(_infer_unit(table, index, reading, is_chosen=index in chosen))
    return _inherit_sd_units(readings, chosen)


def _has_word(title: str, pattern: str) -> bool:
    return bool(re.search(rf"(?:^|_)(?:{pattern})(?:_|$)", normalise_column_key(title)))


def _guess_role(title: str) -> str:
    role = next((r for r, pattern in _ROLE_PATTERNS.items() if _has_word(title, pattern)), None)
    if role in (None, "series", "batch") and parse_amount_unit(title):
        return "amount"
    return role or "unknown"


def _find_role(roles: Sequence[str], *names: str) -> list[int]:
    return [index for index, role in enumerate(roles) if role in names]


def _resolve_replicates(table: Table, roles: list[str]) -> None:
    """Give `Rep 1`, `Mean` and untitled columns the role of the response that they belong to."""
    for index in _find_role(roles, "replicate"):
        previous = roles[index - 1] if index else IGNORE
        if table.keys[index].startswith("column_"):  # Under a merged title, or a margin note.
            is_numeric = all(re.match(r"$|[\d.]", cell) for cell in table.get_text(index))
            is_replicate = is_numeric and previous in ("survival", "colonies")
            roles[index] = previous if is_replicate else "unknown"
        elif "cells_seeded" in roles:
            roles[index] = "colonies"
        else:
            is_labelled = any(_has_word(title, _SURVIVAL) for title in table.header)
            is_mean = _has_word(table.header[index], _MEAN)
            roles[index] = IGNORE if is_labelled and not is_mean else "survival"


def _resolve_errors(table: Table, roles: list[str]) -> dict[int, str]:
    """Keep the error columns that describe survival. Return a question where that is ambiguous."""
    questions = {}
    for index in _find_role(roles, "error"):
        title, previous = table.header[index], roles[index - 1] if index else IGNORE
        is_bare = re.fullmatch(
            rf"(?:(?:{_ERROR}|{_MEAN}|percent|of|the)(?:_|$))+", table.keys[index]
        )
        is_of_survival = _has_word(title, _SURVIVAL) or (is_bare and previous != "colonies")
        roles[index] = "survival_sd" if is_of_survival else IGNORE
        if is_bare and previous not in ("survival", "survival_sd"):
            questions[index] = "It may be the SD of survival or of another column; set its role."
    return questions


def _drop_redundant_columns(
    table: Table, roles: list[str], chosen: Mapping[int, ColumnChoice], *, prefer_counts: bool
) -> None:
    """Ignore means beside their replicates, and either survival or counts if there are both."""

    def ignore_columns(indices: Sequence[int]) -> None:
        for index in set(indices) - set(chosen):
            roles[index] = IGNORE

    means = {index for index, title in enumerate(table.header) if _has_word(title, _MEAN)}
    for role in ("survival", "colonies"):
        if replicates := set(_find_role(roles, role)) - means:
            ignore_columns([index for index in _find_role(roles, role) if index in means])
            names = _name_series(table, roles)
            if role == "survival" and len(replicates) > len({names.get(i) for i in replicates}):
                ignore_columns(_find_role(roles, "survival_sd"))
    chosen_roles = {choice.role for choice in chosen.values()}
    has_raw_counts = "cells_seeded" in roles and bool(set(_find_role(roles, "colonies")) - means)
    is_counted = "colonies" in chosen_roles or (
        prefer_counts and has_raw_counts and "survival" not in chosen_roles
    )
    if is_counted or "survival" not in roles:
        ignore_columns(_find_role(roles, "survival", "survival_sd"))
    else:
        ignore_columns(_find_role(roles, "colonies", "cells_seeded"))
    amounts = _find_role(roles, "amount")
    if "amount" in chosen_roles:
        ignore_columns(amounts)
    elif any(parse_amount_unit(table.header[index]) for index in amounts):
        ignore_columns([index for index in amounts if not parse_amount_unit(table.header[index])])


def _find_series_columns(
    table: Table, roles: list[str], chosen: Mapping[int, ColumnChoice]
) -> None:
    """Mark the columns that split the rows into several dose-response curves."""
    amount_columns = _find_role(roles, "amount")
    amounts = fill_down(table.get_text(amount_columns[0] if amount_columns else 0))
    for index in set(_find_role(roles, "unknown", "series")) - set(chosen):
        groups = defaultdict(set)
        for name, amount in zip(fill_down(table.get_text(index)), amounts, strict=True):
            groups[name].add(amount)
        curves = [levels for levels in groups.values() if len(levels) > 1]
        is_numeric = all(re.fullmatch(r"[-\d.,%\s]*", name) for name in groups)
        # Numbers such as a dish count also take few values, but not at the same amounts.
        is_grouping = len(curves) > 1 and (
            not is_numeric
            or _has_word(table.header[index], "time|h|hours?|days?")
            or (len(curves) == len(groups) and len(curves[0] & curves[1]) > 1)
        )
        is_replicate = _has_word(table.header[index], f"{_REPLICATE}|repeat|n")
        is_series = roles[index] == "series" or (is_grouping and not is_replicate)
        roles[index] = "series" if is_series else IGNORE


def fill_down(cells: Sequence[str]) -> list[str]:
    """Return `cells` with each blank replaced by the last value above it, as merged cells imply."""
    value = ""
    return [value := cell or value for cell in cells]


def _name_series(table: Table, roles: Sequence[str]) -> dict[int, str]:
    """Name the series of each response column. Consecutively numbered columns are replicates."""
    names: dict[int, str] = {}
    for role in ("survival", "colonies"):
        labels = {
            index: _strip_generic_words(table.header[index]) for index in _find_role(roles, role)
        }
        groups: dict[str, dict[int, int]] = defaultdict(dict)
        stem = ""
        for index, label in labels.items():
            suffix = re.search(_REPLICATE_SUFFIX, label)
            if label.startswith("column "):  # It continues the title on its left.
                suffix = None
            else:
                stem = label[: suffix.start()].strip() if suffix else label
            number = (
                (int(suffix[1], 36) - 9 if suffix[1].isalpha() else int(suffix[1])) if suffix else 0
            )
            groups[stem][index] = number
        for stem, numbers in groups.items():
            ordinals = sorted(set(numbers.values()) - {0})
            is_consecutive = ordinals == list(range(1, len(ordinals) + 1))
            is_consecutive &= not _has_word(stem, "day|week|time|line|clone|exp|experiment|series")
            names |= {i: (stem if is_consecutive else labels[i]) or "Survival" for i in numbers}
    if len(set(names.values())) < 2:
        return {}
    for index in _find_role(roles, "survival_sd", "cells_seeded"):
        label = _strip_generic_words(table.header[index])
        neighbour = index - 1 if roles[index] == "survival_sd" else index + 1
        if label in names.values():
            names[index] = label
        elif neighbour in names and (
            roles[index] == "survival_sd" or roles.count(roles[index]) > 1
        ):
            names[index] = names[neighbour]
    return names


def _strip_generic_words(title: str) -> str:
    return " ".join(re.sub(r"[_%()\[\],:#]", " ", re.sub(_GENERIC_WORDS, " ", title)).split())


def _infer_unit(
    table: Table, index: int, reading: ColumnReading, *, is_chosen: bool
) -> ColumnReading:
    unit, question = reading.unit, reading.question
    match reading.role:
        case "amount":
            amount_unit = parse_amount_unit(unit or reading.title)
            unit = amount_unit.symbol if amount_unit else None
            if not amount_unit:
                question = (
                    f"The unit in {reading.unit or reading.title!r} is missing, unknown or "
                    f"ambiguous. Set one of {', '.join(USUAL_UNITS)}, or a multiple such as "
                    "10^-3 Bq/cell; or use a title such as dose_gy."
                )
        case "survival" | "survival_sd" if unit:
            if unit not in SURVIVAL_UNITS:
                question = f"The unit is {unit!r}; it must be fraction or %."
        case "survival" | "survival_sd":
            cells = table.get_text(index)
            has_percent_cells = any("%" in cell for cell in cells)
            if has_percent_cells or re.search(r"(?i)%|percent", reading.title):
                unit = "%"
                is_small = all(re.match(r"$|[01]?(?:[.,]\d+)?(?![\d.,])", cell) for cell in cells)
                if reading.role == "survival" and is_small and not has_percent_cells:
                    question = "Its title says %, but its values are below 2; set its unit."
            elif reading.role == "survival":
                unit = "fraction"
        case _:
            unit = None
    is_response = reading.role in ("survival", "survival_sd", "cells_seeded", "colonies")
    if is_response and has_scaling(reading.title) and not is_chosen:
        question = "Its title has a multiplier or a logarithm; give plain numbers, or set its role."
    return replace(reading, unit=unit, question=question)


def _inherit_sd_units(
    readings: list[ColumnReading], chosen: Mapping[int, ColumnChoice]
) -> list[ColumnReading]:
    """Give an SD without a unit that of its survival column."""
    units = {reading.series: reading.unit for reading in readings if reading.role == "survival"}
    question = (
        "Its unit differs from that of survival, so it may be absolute or relative. Give the SD as "
        "a fraction, or set its unit to % if it is absolute."
    )
    for index in _find_role([reading.role for reading in readings], "survival_sd"):
        reading = readings[index]
        if not reading.unit:
            readings[index] = replace(reading, unit=units.get(reading.series))
        elif index not in chosen and reading.unit != units.get(reading.series):
            readings[index] = replace(reading, question=question)
    return readings
