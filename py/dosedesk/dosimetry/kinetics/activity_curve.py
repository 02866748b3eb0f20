"""A parent nuclide's activity against time, in a form that is integrated in closed form."""

import math
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats

LN_2 = math.log(2)


class ActivityCurve(NamedTuple):
    """A piecewise curve from time 0, which is zero after its last edge and may step at any edge.

    At time τ into an interval, it is the sum over terms of (amplitude + slope τ) exp(−rate τ).

    Attributes
    ----------
    edges_h
        Shape (intervals + 1,), strictly increasing from 0.
    amplitudes, slopes_per_h, rates_per_h
        Shape (terms, intervals).
    """

    edges_h: Floats
    amplitudes: Floats
    slopes_per_h: Floats
    rates_per_h: Floats

    @property
    def end_h(self) -> float:
        return float(self.edges_h[-1])

    @property
    def start_activities(self) -> Floats:
        """The activity at the start of each interval."""
        return np.asarray(self.amplitudes.sum(axis=0))

    @property
    def end_activities(self) -> Floats:
        """The activity at the end of each interval."""
        widths_h = np.diff(self.edges_h)
        terms = (self.amplitudes + self.slopes_per_h * widths_h) * np.exp(
            -self.rates_per_h * widths_h
        )
        return np.asarray(terms.sum(axis=0))

    def subdivide_intervals(self, edges_h: Floats) -> ActivityCurve:
        """Express the curve on `edges_h`, which include all of its own edges within their span."""
        starts_h = edges_h[:-1]
        index = np.searchsorted(self.edges_h[1:-1], starts_h, side="right")
        is_inside = starts_h < self.end_h
        offsets_h = (starts_h - self.edges_h[index]) * is_inside
        slopes, rates = self.slopes_per_h[:, index], self.rates_per_h[:, index] * is_inside
        factors = np.exp(-rates * offsets_h) * is_inside
        amplitudes = (self.amplitudes[:, index] + slopes * offsets_h) * factors
        return ActivityCurve(edges_h, amplitudes, slopes * factors, rates)

    def truncate_time(self, end_h: float) -> ActivityCurve:
        """Return the curve up to `end_h`, if that is before its end."""
        return self.subdivide_intervals(np.unique(np.minimum(self.edges_h, end_h)))

    def scale_activity(self, factor: float, decay_rate_per_h: float = 0.0) -> ActivityCurve:
        """Multiply the curve by `factor` exp(−`decay_rate_per_h` t)."""
        factors = factor * np.exp(-decay_rate_per_h * self.edges_h[:-1])
        amplitudes, slopes = self.amplitudes * factors, self.slopes_per_h * factors
        return ActivityCurve(self.edges_h, amplitudes, slopes, self.rates_per_h + decay_rate_per_h)

    def add_curve(self, other: ActivityCurve) -> ActivityCurve:
        """Return the sum of this curve and `other`."""
        edges_h = np.union1d(self.edges_h, other.edges_h)
        pairs = zip(
            self.subdivide_intervals(edges_h)[1:],
            other.subdivide_intervals(edges_h)[1:],
            strict=True,
        )
        return ActivityCurve(edges_h, *map(np.vstack, pairs))

    def convolve_exponentials(self, decay_rates_per_h: Floats) -> Floats:
        """Integrate activity(τ) exp(−decay rate (width − τ)) over each interval.

        Returns shape (decay rates, intervals), in activity × hours. A rate of 0 gives the integral.
        """
        widths_h = np.diff(self.edges_h)
        decay_rates = decay_rates_per_h[:, None, None]
        constant, linear = integrate_exponential(abs(decay_rates - self.rates_per_h) * widths_h)
        # Factoring out the slower exponential keeps every exponent bounded.
        linear = np.where(decay_rates > self.rates_per_h, constant - linear, linear)
        slower = np.exp(-np.minimum(decay_rates, self.rates_per_h) * widths_h)
        terms = slower * (self.amplitudes * constant + self.slopes_per_h * widths_h * linear)
        return np.asarray(widths_h * terms.sum(axis=1))


def build_exponential_curve(
    activity: float, half_life_h: float, end_h: float, start_h: float = 0.0
) -> ActivityCurve:
    """Build a curve that is `activity` at `start_h` and zero before. `half_life_h` may be `inf`."""
    edges_h = np.unique([0.0, start_h, end_h])
    is_active = (edges_h[None, :-1] == start_h).astype(float)
    return ActivityCurve(
        edges_h, activity * is_active, 0 * is_active, LN_2 / half_life_h * is_active
    )


def interpolate_points(times_h: Floats, activities: Floats) -> ActivityCurve:
    """Interpolate the logarithm of the activity, or the activity itself where an end is zero.

    `times_h` are non-decreasing from 0, and at least one is positive. A repeated time is a step.
    """
    index = np.flatnonzero(np.diff(times_h))
    widths_h = times_h[index + 1] - times_h[index]
    starts, ends = activities[index], activities[index + 1]
    is_linear = (starts == 0) | (ends == 0)
    log_starts, log_ends = np.log(np.where(is_linear, 1.0, [starts, ends]))
    slopes_per_h = is_linear * (ends - starts) / widths_h
    rates_per_h = (log_starts - log_ends) / widths_h
    return ActivityCurve(np.unique(times_h), starts[None], slopes_per_h[None], rates_per_h[None])


def build_phase_curve(
    activity: float,
    *,
    wash_h: float,
    end_h: float,
    uptake_half_time_h: float | None = None,
    washed_off_fraction: float = 0.0,
    efflux_half_time_h: float = math.inf,
    plateau_fraction: float = 0.0,
) -> ActivityCurve:
    """Build a decay-corrected curve: uptake, a wash, then efflux to a plateau.

    Parameters
    ----------
    activity
        The activity just before the wash at `wash_h`.
    uptake_half_time_h
        The half-time of the exponential approach to saturation. `None` means instant uptake.
    washed_off_fraction
        The fraction of the activity that the wash removes.
    plateau_fraction
        The fraction of the remainder that efflux never removes.
    """
    remaining = activity * (1 - washed_off_fraction)
    end_h = max(end_h, wash_h)
    curve = build_exponential_curve(
        remaining * plateau_fraction, math.inf, end_h, wash_h
    ).add_curve(
        build_exponential_curve(
            remaining * (1 - plateau_fraction), efflux_half_time_h, end_h, wash_h
        )
    )
    if wash_h and uptake_half_time_h:
        activity /= -math.expm1(-LN_2 * wash_h / uptake_half_time_h)
        curve = curve.add_curve(build_exponential_curve(-activity, uptake_half_time_h, wash_h))
    return curve.add_curve(build_exponential_curve(activity, math.inf, wash_h)) if wash_h else curve


def integrate_exponential(exponents: Floats) -> tuple[Floats, Floats]:
    """Integrate exp(−x t) and t exp(−x t) over t from 0 to 1, for each x ≥ 0."""
    exponents = np.maximum(exponents, 1e-300)
    constant = -np.expm1(-exponents) / exponents
    linear = (constant - np.exp(-exponents)) / exponents
    return constant, np.where(exponents < 1e-5, 0.5 - exponents / 3, linear)
