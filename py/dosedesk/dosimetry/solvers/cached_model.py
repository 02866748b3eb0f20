"""A `ParticleModel` that reuses its scores when only the amounts of the exposure change."""

from collections.abc import Callable, Sequence

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.particles.protocol import ParticleModel, Well
from dosedesk.dosimetry.scenario import SourceTerm
from dosedesk.numerics.value_cache import cache_by_value

# Ratios of decays are rounded, because their last digits vary with the amounts.
_RATIO_DIGITS = 12


class CachedModel(ParticleModel):
    """Scales the cached scores of one decay in the cell, in a neighbour and in the medium.

    The model is `model_type(source_terms, cross_terms, *arguments)`.
    """

    def __init__(
        self,
        model_type: Callable[..., ParticleModel],
        source_terms: Sequence[SourceTerm],
        cross_terms: Sequence[SourceTerm],
        *arguments: object,
    ) -> None:
        self._self_decays, self_terms = _normalise_terms(
            [term for term in source_terms if term.source != "medium"]
        )
        self._medium_decays, medium_terms = _normalise_terms(
            [term for term in source_terms if term.source == "medium"]
        )
        self._cross_decays, cross_terms = _normalise_terms(cross_terms)
        model, self._compute_unit_scores = _build_unit_model(
            model_type, self_terms + medium_terms, cross_terms, *arguments
        )
        self.score_count, self.reach_um = model.score_count, model.reach_um
        self.is_long_range, self.has_medium = model.is_long_range, model.has_medium

    def compute_self_scores(self) -> Floats:
        return self._self_decays * self._compute_unit_scores("compute_self_scores")

    def compute_cross_scores(self, distances_um: Floats) -> Floats:
        return self._cross_decays * self._compute_unit_scores("compute_cross_scores", distances_um)

    def compute_displaced_scores(self, distances_um: Floats) -> Floats:
        scores = self._compute_unit_scores("compute_displaced_scores", distances_um)
        return self._medium_decays * scores

    def compute_medium_scores(self, well: Well | None) -> Floats:
        return self._medium_decays * self._compute_unit_scores("compute_medium_scores", well)

    def compute_exterior_scores(self, radii_um: Floats, boundary_um: float) -> Floats:
        scores = self._compute_unit_scores("compute_exterior_scores", radii_um, boundary_um)
        return self._medium_decays * scores


@cache_by_value(max_entries=16)
def _build_unit_model(
    model_type: Callable[..., ParticleModel], *arguments: object
) -> tuple[ParticleModel, Callable[..., Floats]]:
    """Build a model, and a function that calls one of its methods by name and caches the result."""
    model = model_type(*arguments)

    @cache_by_value(max_entries=8)
    def compute_scores(method_name: str, *method_arguments: object) -> Floats:
        return np.asarray(getattr(model, method_name)(*method_arguments))

    return model, compute_scores


def _normalise_terms(terms: Sequence[SourceTerm]) -> tuple[float, list[SourceTerm]]:
    """Return the total decays of `terms`, and the terms for a total of 1."""
    total = sum(term.decays for term in terms) or 1.0
    unit_terms = []
    for source, chain, decays in terms:
        probabilities = np.array([_round_ratio(value) for value in chain.decay_probabilities])
        unit_chain = chain.replace_probabilities(probabilities)
        unit_terms.append(SourceTerm(source, unit_chain, _round_ratio(decays / total)))
    return total, unit_terms


def _round_ratio(ratio: float) -> float:
    return float(f"{ratio:.{_RATIO_DIGITS}g}")
