"""Dataclasses to and from plain data: what JSON holds, and bytes."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any, Literal, cast, get_args

import numpy as np

from dosedesk.checks import FieldType, InputError, format_received, get_field_types
from dosedesk.tables.number_parsing import parse_number


def serialise_record(value: Any) -> Any:
    """Dataclasses become dicts, tuples and arrays lists, and non-finite numbers `None`."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f" and not (finite := np.isfinite(value)).all():
            return np.where(finite, value, np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, np.generic):
        return serialise_record(value.item())
    if isinstance(value, tuple | list):
        return [serialise_record(item) for item in value]
    if isinstance(value, dict):
        return {key: serialise_record(item) for key, item in value.items()}
    if is_dataclass(value):
        return {name: serialise_record(item) for name, item in _get_members(value).items()}
    return value


def _get_members(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in _list_names(record.__class__)}


@cache
def _list_names(record: Any) -> list[str]:
    return [field.name for field in fields(record)]


@cache
def _list_required_names(record: Any) -> list[str]:
    return [each.name for each in fields(record) if each.default is each.default_factory is MISSING]


def deserialise_record[Record](record: type[Record], data: object) -> Record:
    """Build a dataclass from plain data. Numbers may be given as the text that a user typed."""
    return cast(Record, _convert_value(data, FieldType(record)))


def _convert_value(value: Any, field_type: FieldType) -> Any:
    kind, origin = field_type.kind, field_type.origin
    if field_type.optional and (value is None or (isinstance(value, str) and not value.strip())):
        return None
    if field_type.text_format and isinstance(value, str):
        value = field_type.text_format.parse(value)
    if kind in (float, int):
        return _convert_number(value, field_type)
    if origin is None and is_dataclass(kind):
        if type(value) is kind:
            return value
        if is_dataclass(value) and issubclass(cast(type, kind), type(value)):  # Such as `Exposure`.
            value = _get_members(value)
        return _convert_record(kind, _require_type(value, Mapping))
    if origin is np.ndarray:
        return _convert_array(value, get_args(field_type.arguments[1])[0])
    if origin is tuple:
        items = _require_type(value, list, tuple, np.ndarray)
        pairs = enumerate(zip(items, field_type.list_item_types(len(items)), strict=True))
        return tuple(
            _convert_member(str(index), item, item_type) for index, (item, item_type) in pairs
        )
    if origin is dict:
        item_type = field_type.get_item_type()
        return {
            key: _convert_member(key, item, item_type)
            for key, item in _require_type(value, Mapping).items()
        }
    if kind is bytes:
        return bytes(_require_type(value, bytes, memoryview))
    if origin is Literal:
        return _require_type(value, *map(type, field_type.arguments))
    return _require_type(value, kind) if kind in (str, bool) else value


def _convert_member(name: str, value: Any, field_type: FieldType) -> Any:
    try:
        return _convert_value(value, field_type)
    except InputError as error:
        raise error.prefix_field_path(name) from None


def _convert_record(record: Any, data: Mapping[str, Any]) -> Any:
    field_types = get_field_types(record)
    for name in sorted(map(str, data.keys() - field_types.keys())):
        raise InputError(f"This input is unknown; the inputs are {', '.join(field_types)}.", name)
    for name in _list_required_names(record):
        if name not in data:
            raise InputError("This input is required.", name)
    return record(
        **{name: _convert_member(name, value, field_types[name]) for name, value in data.items()}
    )


def _convert_number(value: Any, field_type: FieldType) -> float | int:
    label = field_type.quantity.label if field_type.quantity else "The value"
    if isinstance(value, bool) or not isinstance(value, str | int | float | np.number):
        raise InputError(f"{label} is {format_received(value)}; it must be a number.")
    number = parse_number(str(value), label) if isinstance(value, str | int) else float(value)
    if field_type.kind is float:
        return number
    if not number.is_integer():
        raise InputError(f"{label} is {number}; it must be a whole number.")
    return int(number)


def _convert_array(value: Any, dtype: type) -> Any:
    try:
        return np.asarray(_require_type(value, list, tuple, np.ndarray), dtype=dtype)
    except TypeError, ValueError:
        message = f"The value is {format_received(value)}; it must be a list of numbers."
        raise InputError(message) from None


def _require_type(value: Any, *kinds: type) -> Any:
    if not isinstance(value, kinds):
        expected = kinds[0].__name__
        raise InputError(f"The value is {format_received(value)}; it must be of type {expected}.")
    return value
