"""Intervals for dose, survival and z0, from ranges for the inputs that are not known exactly."""

from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from dosedesk import __version__
from dosedesk.arrays import Floats
from dosedesk.cell.assay_fields import AssayFields
from dosedesk.cell.experiment import fill_target_activity
from dosedesk.cell.input_ranges import describe_input
from dosedesk.cell.response_fields import ResponseFields
from dosedesk.cell.uncertainty_model import ASSAY_SCATTER, Outputs, UncertaintyModel
from dosedesk.cell.uncertainty_result import OutputUncertainty, UncertainInput, Uncertainty
from dosedesk.checks import InputError, Quantity
from dosedesk.numerics.uncertainty_propagation import InputRange, Propagation, propagate_ranges
from dosedesk.operation import ProgressGenerator, operation, scale_progress

MAX_RANGES = 8
# A response surface is flagged if its error exceeds both this and a tenth of the interval's width.
_NEGLIGIBLE_LOG_ERROR = 0.005
_OUTPUT_LABELS = ("the dose", "survival", "z0", "the exposure for the target")

type RangeEnd = Annotated[float, Quantity("The end of the range")]


@dataclass(frozen=True, kw_only=True)
class UncertaintyRequest(ResponseFields):
    """An experiment, and ranges for its uncertain inputs.

    Attributes
    ----------
    ranges
        The lowest and highest value of each input, which is taken as uniform between them and
        independent of the others. An input is a numeric field of the request or of its exposure,
        `retain.DAUGHTER`, or a factor about 1: `activity_factor` on every activity, and
        `nucleus_size_factor` or `cell_size_factor` on the radius or the semi-axes.
    assay
        In place of `z0_gy`: an assay of this experiment, to which z0 is fitted at each value of
        the inputs. Its scatter is one more input.
    """

    ranges: dict[str, tuple[RangeEnd, RangeEnd]] = field(default_factory=dict)
    assay: AssayFields | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.ranges) > MAX_RANGES or not (self.ranges or self.assay):
            message = f"There are {len(self.ranges)} ranges; give from 1 to {MAX_RANGES}."
            raise InputError(message, "ranges")
        if self.assay and "z0_gy" in self.ranges:
            message = "z0_gy is fitted to the assay, so it cannot have a range too."
            raise InputError(message, "ranges.z0_gy")


@operation
def compute_uncertainty(request: UncertaintyRequest) -> ProgressGenerator[Uncertainty]:
    """Compute intervals for dose, survival and z0, and which input matters most to each.

    Examples
    --------
    >>> cell = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
    >>> case = {"nuclide": "At-211", "exposure": {"decays_per_cell": 50}}
    >>> ranges = {"activity_factor": (0.8, 1.2)}
    >>> result = dosedesk.compute_uncertainty(ranges=ranges, **case, **cell)
    >>> [round(end, 2) for end in result.dose_gy.interval95]
    [0.86, 1.26]
    """
    inputs = [_describe_range(request, name, *ends) for name, ends in request.ranges.items()]
    ranges = {item.name: InputRange(item.value, item.low, item.high) for item in inputs}
    model = UncertaintyModel(request, request.assay)
    if request.assay:
        fit = yield from scale_progress(model.fit_z0({}), 0, 0)
        values_gy = (value or 0.0 for value in (fit.z0_gy, *fit.interval95_gy))
        inputs.append(UncertainInput(ASSAY_SCATTER, "Assay scatter in z0", "Gy", *values_gy))
        ranges[ASSAY_SCATTER] = InputRange(0, -1, 1, is_normal=True)
        request = replace(request, z0_gy=fit.z0_gy)
    model.request, warnings = yield from scale_progress(fill_target_activity(request), 0, 0)

    def compute_outputs(point: tuple[float, ...]) -> ProgressGenerator[Outputs]:
        pairs = zip(ranges, point, strict=True)
        return model.compute_outputs({name: x for name, x in pairs if x != ranges[name].value})

    propagation = yield from propagate_ranges(compute_outputs, [*ranges.values()], request.seed)
    dose, survival, z0, scale = (_summarise_output(propagation, name) for name in Outputs._fields)
    assert dose
    warnings += _describe_limits(propagation)
    return Uncertainty(
        inputs=tuple(inputs),
        dose_gy=dose,
        survival=survival,
        z0_gy=z0,
        target_scale=scale,
        assay=model.assay_reading,
        seed=request.seed,
        version=__version__,
        warnings=tuple(dict.fromkeys(warnings + model.warnings)),
    )


def _describe_range(
    request: UncertaintyRequest, name: str, low: float, high: float
) -> UncertainInput:
    try:
        value, quantity = describe_input(request, name)
        quantity.check_value(low, "0")
        quantity.check_value(high, "1")
        if low == high or not low <= value <= high:
            raise InputError(
                f"The range is {low:g} to {high:g}; it must increase, and include {value:g}.",
                "0" if value < low else "1",
            )
    except InputError as error:
        raise error.prefix_field_path(f"ranges.{name}") from None
    return UncertainInput(name, quantity.label, quantity.unit, value, low, high)


def _summarise_output(propagation: Propagation, name: str) -> OutputUncertainty | None:
    """Return the output `name` on its own scale, or `None` unless it exists at every point."""
    index = Outputs._fields.index(name)
    if not propagation.is_complete[index]:
        return None

    def invert_logarithm(table: Floats) -> Floats:
        values = np.exp(table[..., index])
        return np.exp(-values) if name == "survival" else values

    low, high = sorted(invert_logarithm(propagation.interval95).tolist())
    return OutputUncertainty(
        value=float(invert_logarithm(propagation.at_value)),
        interval95=(low, high),
        at_low=invert_logarithm(propagation.at_low),
        at_high=invert_logarithm(propagation.at_high),
        variance_fractions=propagation.variance_fractions[:, index],
    )


def _describe_limits(propagation: Propagation) -> list[str]:
    warnings = []
    widths = np.ptp(propagation.interval95, axis=0)
    for index, label in enumerate(_OUTPUT_LABELS):
        error = propagation.max_error[index]
        if propagation.is_complete[index]:
            if error > max(_NEGLIGIBLE_LOG_ERROR, widths[index] / 10):
                warnings.append(
                    f"The interval of {label} is approximate: its interpolation between the "
                    f"inputs' values is off by up to {100 * np.expm1(error):.2g}%."
                )
        elif np.isfinite(propagation.at_value[index]):
            warnings.append(f"There is no interval for {label}: parts of the ranges give none.")
    return warnings
