"""The surrogate's card: the paper's Tables 2, 3 and 6, for our networks and for its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.source_regions import SOURCES, Source
from dosedesk.dosimetry.response.survival_model import compute_two_moment_t1
from dosedesk.numerics.dense_network import Layers
from dosedesk.training.alpha.dataset import Cases
from dosedesk.verification.reference_check import Card, CardChart, CardSeries, CardTable

MOMENTS = ("⟨z1⟩", "⟨z1²⟩")
Z0_GY = (0.3, 0.5, 0.7, 1.0, 1.5)
_CHART_CASES = 25  # Per source.

# The paper's Table 2: mean, standard deviation and 95% interval of its errors, in percent.
_PUBLISHED = (
    ("training", "⟨z1⟩", "-0.01", "0.38", "-0.77 to 0.75"),
    ("training", "⟨z1²⟩", "-0.02", "0.71", "-1.4 to 1.4"),
    ("test", "⟨z1⟩", "0.03", "0.73", "-1.4 to 1.5"),
    ("test", "⟨z1²⟩", "-0.01", "1.4", "-2.8 to 2.8"),
)


@dataclass(frozen=True)
class Comparison:
    """A model against the integral. Each array is (sources, 2, cases)."""

    name: str
    training_percent: Floats
    predicted: Floats
    reference: Floats

    @staticmethod
    def from_predictor(
        name: str,
        predict: Callable[[Cases], Floats],
        training_sets: Sequence[Cases],
        test_sets: Sequence[Cases],
    ) -> Comparison:
        """Evaluate `predict` on one set of cases per source."""
        return Comparison(
            name,
            np.array(
                [_compute_error_percent(predict(cases), cases.moments) for cases in training_sets]
            ),
            np.array([predict(cases) for cases in test_sets]),
            np.array([cases.moments for cases in test_sets]),
        )

    @property
    def test_percent(self) -> Floats:
        return _compute_error_percent(self.predicted, self.reference)


def build_card(
    version: str,
    metadata: dict[str, str],
    networks: dict[Source, Layers],
    models: Sequence[Comparison],
) -> Card:
    """Build the card. The first of `models` is the one that ships, with `networks`."""
    tables = (
        _build_overall_table(models),
        _build_source_table(models, networks),
        _build_survival_table(models),
    )
    charts = (
        _build_parity_chart(models[0], 0, "Gy"),
        _build_parity_chart(models[0], 1, "Gy²"),
        _build_error_chart(models),
    )
    return Card("Alpha: the surrogate networks", version, metadata, tables, charts)


def _build_overall_table(models: Sequence[Comparison]) -> CardTable:
    rows = [
        (
            model.name,
            cases,
            moment,
            *map(_format_percent, (errors.mean(), errors.std())),
            " to ".join(map(_format_percent, np.percentile(errors, (2.5, 97.5)))),
            *map(_format_percent, np.percentile(abs(errors), (95, 100))),
        )
        for model in models
        for cases, percent in (("training", model.training_percent), ("test", model.test_percent))
        for moment, errors in zip(MOMENTS, percent.swapaxes(0, 1), strict=True)
    ]
    return CardTable(
        "Error in %, pooled over sources (the paper's Table 2)",
        ("Model", "Cases", "Moment", "Mean", "SD", "95% interval", "95% within", "Worst"),
        (*rows, *(("As published", *row, "", "") for row in _PUBLISHED)),
    )


def _build_source_table(models: Sequence[Comparison], networks: dict[Source, Layers]) -> CardTable:
    return CardTable(
        "Test error in % by source, as mean ± SD (the paper's Table 3)",
        ("Source", "Our layers", *(f"{m.name}: {moment}" for m in models for moment in MOMENTS)),
        tuple(
            (
                *(source, _format_layer_sizes(networks[source])),
                *(
                    _format_mean_and_sd(errors)
                    for model in models
                    for errors in model.test_percent[index]
                ),
            )
            for index, source in enumerate(SOURCES)
        ),
    )


def _build_survival_table(models: Sequence[Comparison]) -> CardTable:
    rows = []
    for z0_gy in Z0_GY:
        for model in models:
            # Beyond this the two-moment form itself fails, whichever moments it is given.
            is_valid = model.reference[:, 0] <= z0_gy
            predicted_t1, reference_t1 = (
                compute_two_moment_t1(moments[:, 0][is_valid], moments[:, 1][is_valid], z0_gy)
                for moments in (model.predicted, model.reference)
            )
            errors = _compute_error_percent(1 - predicted_t1, 1 - reference_t1)
            extremes = f"{_format_percent(errors.min())} to {_format_percent(errors.max())}"
            case_count, spread = f"{errors.size:,}", _format_mean_and_sd(errors)
            rows.append((f"{z0_gy:g}", model.name, case_count, spread, extremes))
    return CardTable(
        "Error in % of −ln(S)/⟨n⟩ by two moments, test cases with ⟨z1⟩ ≤ z0 (the paper's Table 6)",
        ("z0, Gy", "Model", "Cases", "Mean ± SD", "Range"),
        tuple(rows),
    )


def _build_parity_chart(model: Comparison, moment: int, unit: str) -> CardChart:
    reference, predicted = (
        tuple(np.log10(moments[:, moment, :_CHART_CASES]).ravel())
        for moments in (model.reference, model.predicted)
    )
    name = f"log₁₀({MOMENTS[moment]} / {unit})"
    series = (CardSeries(model.name, reference, predicted),)
    title = f"{MOMENTS[moment]} on test cases"
    return CardChart(title, "parity", f"Integral, {name}", f"Surrogate, {name}", series)


def _build_error_chart(models: Sequence[Comparison]) -> CardChart:
    percentiles = tuple(map(float, range(100)))
    series = tuple(
        CardSeries(
            m.name, tuple(np.percentile(abs(m.test_percent[:, 0]), percentiles)), percentiles
        )
        for m in models
    )
    return CardChart("Test cases within an error", "lines", "Error of ⟨z1⟩, %", "Cases, %", series)


def _compute_error_percent(predicted: Floats, reference: Floats) -> Floats:
    return 100 * (predicted / reference - 1)


def _format_layer_sizes(layers: Layers) -> str:
    return "-".join(map(str, (len(layers[0]) - 1, *(layer.shape[1] for layer in layers))))


def _format_mean_and_sd(errors: Floats) -> str:
    return f"{_format_percent(errors.mean())} ± {_format_percent(errors.std())}"


def _format_percent(percent: float) -> str:
    return f"{percent:z.3f}"
