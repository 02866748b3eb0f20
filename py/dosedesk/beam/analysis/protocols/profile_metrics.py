"""The metrics of a profile that all protocols share, and the parts of those that they do not."""

from collections.abc import Callable

import numpy as np

from dosedesk.beam.analysis.metric_definition import (
    PARTICLE_TYPES,
    Metric,
    MetricDescription,
    MetricUnavailableError,
)
from dosedesk.beam.analysis.profile_shape import ProfileShape, Side

type ProfileFunction = Callable[[ProfileShape], float]


def get_central_80_percent_mm(shape: ProfileShape) -> float:
    """Return half the width of the central 80% of the field."""
    return 0.4 * shape.width_mm


def find_dose_extremes(shape: ProfileShape, half_width_mm: float) -> tuple[float, float]:
    """Return the lowest and highest dose within `half_width_mm` of the field's centre."""
    doses = np.concatenate(shape.sample_mirrored_doses(half_width_mm))
    return float(doses.min()), float(doses.max())


def define_flatness(definition: str, compute: ProfileFunction) -> Metric[ProfileShape]:
    description = MetricDescription("flatness_percent", "Flatness", "%", definition, 1, 1.5)
    return Metric(description, compute, ("flattened", *PARTICLE_TYPES))


def define_symmetry(definition: str, compute: ProfileFunction) -> Metric[ProfileShape]:
    description = MetricDescription("symmetry_percent", "Symmetry", "%", definition, 1, 1.5)
    return Metric(description, compute, ("flattened", "FFF", *PARTICLE_TYPES))


def define_ratio_metrics(
    region: str, get_half_width_mm: ProfileFunction
) -> tuple[Metric[ProfileShape], Metric[ProfileShape]]:
    """Return flatness and symmetry as dose ratios. `region` ends each definition."""

    def compute_flatness_percent(shape: ProfileShape) -> float:
        minimum, maximum = find_dose_extremes(shape, get_half_width_mm(shape))
        return 100 * maximum / minimum

    def compute_symmetry_percent(shape: ProfileShape) -> float:
        ratio = np.divide(*shape.sample_mirrored_doses(get_half_width_mm(shape)))
        return 100 * float(max(ratio.max(), 1 / ratio.min()))

    return (
        define_flatness(f"max / min over {region}", compute_flatness_percent),
        define_symmetry(
            f"Largest ratio of two points mirrored about the field's centre, within {region}",
            compute_symmetry_percent,
        ),
    )


def _define_penumbra(side: Side) -> Metric[ProfileShape]:
    definition = (
        f"Distance from 80% to 20% at the edge with the {'lower' if side == 'left' else 'higher'} "
        "position, where the dose at the edge counts as 50%."
    )
    return Metric(
        MetricDescription(f"penumbra_{side}_mm", f"{side.title()} penumbra", "mm", definition),
        lambda shape: shape.measure_penumbra_mm(side),
    )


def _get_relative_dose(shape: ProfileShape, width_fraction: float) -> float:
    """Return the dose at `width_fraction` of the width from the centre, over the central dose."""
    dose = shape.get_dose(shape.centre_mm + width_fraction * shape.width_mm)
    central_dose = shape.get_dose(shape.centre_mm)
    if not (dose > 0 and central_dose > 0):
        raise MetricUnavailableError("The dose falls to zero inside the field.")
    return dose / central_dose


def _compute_unflatness(shape: ProfileShape) -> float:
    field_mm = shape.scan.field_mm
    side_mm = field_mm[shape.scan.axis == "inplane"] if field_mm else shape.width_mm
    fraction = 0.3 if side_mm < 100 else 0.4
    return 2 / (_get_relative_dose(shape, -fraction) + _get_relative_dose(shape, fraction))


def _compute_flank_slope(shape: ProfileShape, sign: int) -> float:
    """Return the fall of relative dose per mm between W/6 and W/3 from the centre."""
    fall = _get_relative_dose(shape, sign / 6) - _get_relative_dose(shape, sign / 3)
    return fall / (shape.width_mm / 6)


def _compute_peak_position_mm(shape: ProfileShape) -> float:
    left_slope, right_slope = _compute_flank_slope(shape, -1), _compute_flank_slope(shape, 1)
    if shape.width_mm < 90 or min(left_slope, right_slope) <= 0:
        raise MetricUnavailableError("The field is too narrow or flat to have sloping flanks.")
    left = _get_relative_dose(shape, -1 / 6) + left_slope * shape.width_mm / 6
    right = _get_relative_dose(shape, 1 / 6) + right_slope * shape.width_mm / 6
    return shape.centre_mm + (right - left) / (left_slope + right_slope)


EDGE_METRICS: tuple[Metric[ProfileShape], ...] = (
    Metric(
        MetricDescription(
            "field_width_mm",
            "Field width",
            "mm",
            "Distance between the edges: the outermost points at 50% of the central dose or, for "
            "FFF and wedged beams, the inflection points.",
            tolerance=2.0,
        ),
        lambda shape: shape.width_mm,
    ),
    Metric(
        MetricDescription("centre_mm", "Centre", "mm", "Midpoint of the edges.", tolerance=2.0),
        lambda shape: shape.centre_mm,
    ),
    _define_penumbra("left"),
    _define_penumbra("right"),
)
SLOPE_METRICS: tuple[Metric[ProfileShape], ...] = (
    Metric(
        MetricDescription(
            "unflatness",
            "Unflatness",
            "",
            "Central dose over the mean dose at 40% of the field width from the centre; at 30% "
            "for a field under 100 mm.",
            3,
            0.025,
        ),
        _compute_unflatness,
        ("FFF",),
    ),
    Metric(
        MetricDescription(
            "peak_position_mm",
            "Peak position",
            "mm",
            "Intersection of the lines through 1/6 and 1/3 of the field width on each side.",
        ),
        _compute_peak_position_mm,
        ("FFF",),
    ),
    Metric(
        MetricDescription(
            "wedge_ratio",
            "Wedge ratio",
            "",
            "Dose at a quarter of the field width left of the centre, over that on the right.",
            3,
            0.03,
        ),
        lambda shape: _get_relative_dose(shape, -0.25) / _get_relative_dose(shape, 0.25),
        ("wedged",),
    ),
)
