"""Input checks. A request declares its limits in its annotations, and is checked when made."""

import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin, get_type_hints

import numpy as np


class InputError(ValueError):
    """Input that cannot be used.

    `message` is a sentence for the user: what was received and what is accepted. `field` is the
    path of the input in its request, such as `cell.nucleus_radius_um`, if one input is the cause.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message, field)
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message

    def prefix_field_path(self, parent: str) -> InputError:
        """The same error, seen from the request that holds this one as `parent`."""
        return InputError(self.message, f"{parent}.{self.field}" if self.field else parent)


def format_received(value: object) -> str:
    """Return a short form of a rejected value, however long or deeply nested it is."""
    return f"{reprlib.repr(value):.40}"


@dataclass(frozen=True)
class Quantity:
    """A number's name for users, its unit and its limits: `Annotated[float, Quantity(...)]`."""

    label: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    low_excluded: bool = False

    @property
    def has_limits(self) -> bool:
        return math.isfinite(self.low) or math.isfinite(self.high)

    def is_within_limits(self, value: Any) -> Any:
        """Whether a number, or each number of an array, is finite and within the limits."""
        above = value > self.low if self.low_excluded else value >= self.low
        return above & (value <= self.high) & (abs(value) < math.inf)

    def format_range_error(self, value: float) -> str:
        """Return the error message for a `value` outside the limits."""
        return f"{self.label} is {self._format_value(value)}; it must be {self.describe_range()}."

    def check_value(self, value: float, field: str | None = None) -> None:
        if not self.is_within_limits(value):
            raise InputError(self.format_range_error(value), field)

    def _format_value(self, value: float) -> str:
        return f"{value:.10g} {self.unit}".rstrip() if math.isfinite(value) else str(value)

    def describe_range(self) -> str:
        floor = "above" if self.low_excluded else "at least"
        match math.isfinite(self.low), math.isfinite(self.high):
            case True, True if not self.low_excluded:
                return f"from {self.low:.10g} to {self._format_value(self.high)}"
            case True, True:
                return f"above {self.low:.10g} and at most {self._format_value(self.high)}"
            case True, False:
                return f"a finite number, {floor} {self._format_value(self.low)}"
            case False, True:
                return f"a finite number, at most {self._format_value(self.high)}"
        return "a finite number"


@dataclass(frozen=True)
class TextFormat:
    """Lets a field be given as typed text: `Annotated[tuple[...], TextFormat(parse)]`."""

    parse: Callable[[str], object]


@dataclass(frozen=True)
class FieldType:
    """A parsed annotation: its bare type, and what `| None` and `Annotated` add."""

    kind: Any
    optional: bool = False
    quantity: Quantity | None = None
    text_format: TextFormat | None = None

    @staticmethod
    def from_annotation(annotation: Any) -> FieldType:
        if isinstance(annotation, TypeAliasType):
            return FieldType.from_annotation(annotation.__value__)
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            inner = FieldType.from_annotation(parts[0])
            if isinstance(parts[-1], TextFormat):
                return replace(inner, text_format=parts[-1])
            return replace(inner, quantity=parts[-1])
        if origin is UnionType and len(parts) == 2 and NoneType in parts:
            inner = FieldType.from_annotation(parts[parts[0] is NoneType])
            return replace(inner, optional=True)
        return FieldType(annotation)

    @cached_property
    def origin(self) -> Any:
        """`tuple` for `tuple[float, ...]`, and so on; `None` for a type without arguments."""
        return get_origin(self.kind)

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """The arguments of a generic type, or the choices of a `Literal`."""
        return get_args(self.kind)

    @cached_property
    def is_constrained(self) -> bool:
        """Whether a value of the right type can still be invalid."""
        is_fixed_tuple = self.origin is tuple and self.arguments[-1] is not Ellipsis
        return (
            is_fixed_tuple
            or self.origin is Literal
            or (self.quantity is not None and self.kind is not str)
            or any(item_type.is_constrained for item_type in self._item_types)
        )

    @cached_property
    def _item_types(self) -> list[FieldType]:
        items = {tuple: self.arguments, dict: self.arguments[1:]}.get(self.origin, ())
        return [FieldType.from_annotation(item) for item in items if item is not Ellipsis]

    def get_item_type(self) -> FieldType:
        """Return the type of a dict's values or a tuple's first item; of any other type, itself."""
        return self._item_types[0] if self._item_types else self

    def list_item_types(self, count: int) -> list[FieldType]:
        """Return the types of a tuple's `count` items."""
        if self.arguments[-1] is Ellipsis:
            return self._item_types * count
        if count != len(self.arguments):
            raise InputError(f"{len(self.arguments)} values are needed, not {count}.")
        return self._item_types


@cache
def get_field_types(record: type) -> dict[str, FieldType]:
    """Return the type of each field of a dataclass."""
    annotations = get_type_hints(record, include_extras=True)
    return {name: FieldType.from_annotation(annotation) for name, annotation in annotations.items()}


class ValidatedRecord:
    """Base of request dataclasses: checks each `Quantity` and each `Literal` choice.

    A subclass adds checks between fields in its own `__post_init__`, after calling this one.
    """

    def __post_init__(self) -> None:
        record: type = type(self)
        for name, field_type in get_field_types(record).items():
            if field_type.is_constrained:
                _check_member(name, getattr(self, name), field_type)


def _check_member(name: str, value: Any, field_type: FieldType) -> None:
    try:
        _check_value(value, field_type)
    except InputError as error:
        raise error.prefix_field_path(name) from None


def _check_value(value: Any, field_type: FieldType) -> None:
    origin, quantity = field_type.origin, field_type.quantity
    if value is None and field_type.optional:
        return
    if origin is Literal and value not in field_type.arguments:
        choices = ", ".join(map(str, field_type.arguments))
        raise InputError(f"{format_received(value)} is not a choice; it must be one of {choices}.")
    if origin is tuple:
        for index, item_type in enumerate(field_type.list_item_types(len(value))):
            _check_member(str(index), value[index], item_type)
    elif origin is dict:
        for key, item in value.items():
            _check_member(key, item, field_type.get_item_type())
    elif quantity and origin is np.ndarray:
        numbers = np.asarray(value)
        if not (is_accepted := quantity.is_within_limits(numbers)).all():
            quantity.check_value(numbers[~is_accepted][0])
    elif quantity and field_type.kind is not str:
        quantity.check_value(value)
