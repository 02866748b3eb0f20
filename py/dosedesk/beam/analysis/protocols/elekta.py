"""Elekta's acceptance tests: dose ratios over the central 80% of the field."""

from dosedesk.beam.analysis.protocols.profile_metrics import (
    EDGE_METRICS,
    SLOPE_METRICS,
    define_ratio_metrics,
    get_central_80_percent_mm,
)

PROFILE_METRICS = (
    *EDGE_METRICS,
    *define_ratio_metrics("the central 80% of the field width.", get_central_80_percent_mm),
    *SLOPE_METRICS,
)
