"""Plain columns, typed, pasted or in a workbook. Varian's representative data are such sheets.

A position column applies to the dose columns to its right. Columns x, y, z and dose trace one
scan. Metadata come from the column titles and from the text above them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.field_size import MM_PER_UNIT
from dosedesk.beam.readers.raw_curve import (
    RawCurve,
    SkippedCurve,
    TableLayout,
    add_notes,
    build_curve_by_shape,
    build_curve_from_points,
    has_depth_dose_shape,
)
from dosedesk.beam.readers.settings import DIRECTION_NOTE
from dosedesk.beam.readers.spreadsheet.column_roles import (
    describe_layout,
    find_coordinate_columns,
    pair_columns,
)
from dosedesk.beam.readers.spreadsheet.sheet import Sheet
from dosedesk.beam.readers.spreadsheet.table_detection import (
    create_unknown_format_error,
    find_data_block,
    is_position_title,
    split_heading,
    split_long_table,
)
from dosedesk.beam.readers.spreadsheet.title_parsing import Caption, find_position_unit
from dosedesk.beam.readers.text_source import Source
from dosedesk.operation import Progress

_OTHER_QUANTITY = re.compile(
    r"output factor|wedge factor|\b(tmr|tpr)\b|scatter factor|transmission"
)


def read_source(source: Source) -> Iterator[Progress | RawCurve | SkippedCurve | TableLayout]:
    sheet, start, first_column = find_data_block((yield from Sheet.from_source(source)))
    titles, column_captions, shared_text = split_heading(sheet, start, first_column)
    heading = f"{source.sheet} {shared_text} {titles[first_column]}".lower()
    if quantity := _OTHER_QUANTITY.search(heading):
        raise source.create_error(f"It is a table of {quantity[0]} values, not of scans.")
    body = sheet.drop_heading(start)
    other_columns = body.find_numeric_columns(first_column)
    numeric_columns = [first_column, *(c for c in other_columns if c > first_column)]
    values = dict(
        zip(numeric_columns, (yield from body.parse_columns(numeric_columns)), strict=True)
    )
    has_user_columns = source.settings.position_columns or source.settings.dose_columns
    if not has_user_columns and (columns := find_coordinate_columns(titles, values)):
        unit = _find_unit(source, titles[columns[0]], shared_text)
        units = dict.fromkeys(columns[:3], unit)
        yield describe_layout(source, titles, units, columns[3:], numeric_columns)
        yield _read_points(source, [values[column] for column in columns], unit, shared_text)
        return
    label_columns, groups = split_long_table(body, titles)
    if not (numeric_columns := [c for c in numeric_columns if c not in label_columns]):
        raise create_unknown_format_error(source)
    for index, (group_caption, rows) in enumerate(groups.items()):
        group, row_indices = body.select_rows(rows), np.array(rows)
        group_values = {column: values[column][row_indices] for column in numeric_columns}
        group_text = group_caption + shared_text + _pop_constant_coordinates(titles, group_values)
        pairs = pair_columns(source, titles, group_values)
        units = {column: _find_unit(source, titles[column], group_text) for column in pairs}
        if index == 0:
            dose_columns = [column for columns in pairs.values() for column in columns]
            if not dose_columns:
                raise source.create_error("It has no column of doses beside its positions.")
            yield describe_layout(source, titles, units, dose_columns, list(group_values))
        for position_column, dose_columns in pairs.items():
            unit = units[position_column]
            for column in dose_columns:
                caption = Caption(
                    titles[column],
                    titles[position_column],
                    f"{source.sheet}\n{group_text}",
                    column_captions[column],
                )
                position, dose = group.select_points(
                    group_values[position_column], group_values[column], MM_PER_UNIT[unit or "mm"]
                )
                is_extra = not (titles[column] or has_user_columns) and column != dose_columns[0]
                if is_extra and _is_auxiliary(dose, group_values[dose_columns[0]]):
                    yield SkippedCurve(
                        "Its untitled column looks like a reference or an uncertainty."
                    )
                else:
                    yield _build_curve(source, position, dose, caption, is_unit_known=bool(unit))


def _pop_constant_coordinates(titles: list[str], values: dict[int, Floats]) -> str:
    """Remove the coordinates that never change, and return them as caption lines."""
    return "".join(
        f"\n{titles[column]} {values.pop(column)[0]:g}"
        for column in list(values)[1:]
        if is_position_title(titles[column]) and len({*values[column].tolist()}) == 1
    )


def _is_auxiliary(values: Floats, dose: Floats) -> bool:
    """Whether `values` are as constant as a reference signal, or as small as an uncertainty."""
    maximum = values.max(initial=0)
    return bool(values.min(initial=maximum) > 0.9 * maximum or maximum < 0.1 * np.nanmax(dose))


def _find_unit(source: Source, title: str, shared_text: str) -> str | None:
    settings = source.settings
    return settings.position_unit or find_position_unit(title, shared_text) or settings.unit


def _read_points(
    source: Source, columns: list[Floats], unit: str | None, shared_text: str
) -> RawCurve | SkippedCurve:
    rows = np.array(columns).T
    if np.isnan(rows).any() or abs(rows[:, :3]).max() > 1e9:
        raise source.create_truncation_error("a row lacks a coordinate or its dose")
    metadata = Caption("", "", shared_text).parse_metadata(source.settings.field_unit)
    curve = build_curve_from_points(rows[:, :3] * MM_PER_UNIT[unit or "mm"], rows[:, 3], metadata)
    if unit or isinstance(curve, SkippedCurve):
        return curve
    return replace(curve, metadata=curve.metadata | {"unit_known": False, "depth_mm": None})


def _build_curve(
    source: Source, position: Floats, dose: Floats, caption: Caption, *, is_unit_known: bool
) -> RawCurve:
    axis = caption.axis or source.settings.axis
    is_depth_dose = axis == "depth" if axis else has_depth_dose_shape(position, dose)
    metadata = caption.parse_metadata(source.settings.field_unit, is_depth_dose=is_depth_dose)
    metadata |= {"axis": axis, "unit_known": is_unit_known}
    if axis is None and metadata["depth_mm"] is not None:
        metadata = add_notes(metadata | {"axis": "crossplane"}, DIRECTION_NOTE)
    if caption.title and not re.fullmatch(r"\W*dose\W*", caption.title.lower()):
        metadata = add_notes(metadata, f"Its column is titled {caption.title:.60}.")
    has_field_text = bool(caption.find_field_text(is_depth_dose=is_depth_dose))
    curve = build_curve_by_shape(position, dose, metadata)
    return replace(curve, needs_field_unit=has_field_text and metadata["field_mm"] is None)
