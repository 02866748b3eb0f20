import json
import math
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dosedesk.arrays import Floats
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.serialisation import deserialise_record, serialise_record
from dosedesk.tables.number_parsing import parse_number

RadiusUm = Annotated[float, Quantity("Radius", "µm", 0.5, 20)]


@dataclass(frozen=True)
class Ball(ValidatedRecord):
    radius_um: RadiusUm
    axes_um: tuple[RadiusUm, RadiusUm, RadiusUm] | None = None


@dataclass(frozen=True)
class Request(ValidatedRecord):
    ball: Ball = field(default_factory=lambda: Ball(4))
    method: Literal["integral", "surrogate"] = "integral"
    runs: Annotated[int, Quantity("Runs", low=1)] = 1
    shares: dict[str, Annotated[float, Quantity("Share", "", 0, 1)]] = field(default_factory=dict)
    doses_gy: Annotated[Floats, Quantity("Dose", "Gy", 0, low_excluded=True)] | None = None
    exact: bool = False


@pytest.mark.parametrize(
    ("data", "path", "message"),
    [
        ({"ball": {"radius_um": 25}}, "ball.radius_um", "Radius is 25 µm; it must be from 0.5 to"),
        ({"ball": {"radius_um": "nan"}}, "ball.radius_um", "Radius is nan"),
        ({"ball": {"radius_um": " "}}, "ball.radius_um", "Radius is empty"),
        ({"ball": {"radius_um": "4 um"}}, "ball.radius_um", "'4 um'; it must be a number"),
        ({"ball": {"radius_um": "1_0"}}, "ball.radius_um", "'1_0'; it must be a number"),
        ({"ball": {"radius_um": True}}, "ball.radius_um", "True; it must be a number"),
        ({"ball": {"radius_um": "1,250"}}, "ball.radius_um", "write 1.250 or 1250"),
        ({"ball": {}}, "ball.radius_um", "required"),
        ({"ball": {"radius_um": 1, "axes_um": [1, 2]}}, "ball.axes_um", "3 values are needed"),
        ({"ball": {"radius_um": 1, "axes_um": [1, 2, -3]}}, "ball.axes_um.2", "Radius is -3"),
        ({"method": "guess"}, "method", "one of integral, surrogate"),
        ({"runs": 1.5}, "runs", "whole number"),
        ({"runs": math.inf}, "runs", "whole number"),
        ({"runs": 10**400}, "runs", "finite number"),
        ({"shares": {"Bi-213": 2}}, "shares.Bi-213", "Share is 2; it must be from 0 to 1"),
        ({"doses_gy": [1, 0]}, "doses_gy", "Dose is 0 Gy; it must be a finite number, above 0"),
        ({"doses_gy": [1, "x"]}, "doses_gy", "list of numbers"),
        ({"exact": "no"}, "exact", "of type bool"),
        ({"radius": 4}, "radius", "the inputs are ball, method"),
    ],
)
def test_deserialise_record_names_the_invalid_field(data, path, message):
    with pytest.raises(InputError) as caught:
        deserialise_record(Request, data)
    assert caught.value.field == path
    assert message in caught.value.message


def test_request_constructor_validates_its_fields():
    with pytest.raises(InputError, match="radius_um: Radius is inf"):
        Ball(math.inf)


def test_deserialise_record_reads_empty_text_as_none():
    assert deserialise_record(Ball, {"radius_um": "4,5", "axes_um": ""}) == Ball(4.5)


@given(st.floats(0.5, 20), st.integers(1, 10**9), st.dictionaries(st.text(), st.floats(0, 1)))
def test_request_round_trips_through_json(radius_um, runs, shares):
    request = Request(Ball(radius_um, (radius_um, 1, 2)), runs=runs, shares=shares)
    assert deserialise_record(Request, json.loads(json.dumps(serialise_record(request)))) == request


@given(st.floats(-0.999, 0.999))
def test_deserialise_record_reads_a_decimal_comma(number):
    assert parse_number(repr(number).replace(".", ",")) == number


def test_serialise_record_returns_only_json_types():
    result = {"curve": np.array([1.0, np.nan, np.inf]), "mean": np.float64("nan"), "n": np.int64(2)}
    assert (
        json.dumps(serialise_record(result)) == '{"curve": [1.0, null, null], "mean": null, "n": 2}'
    )
