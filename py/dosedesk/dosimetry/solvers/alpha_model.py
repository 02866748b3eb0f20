"""The alphas of a scenario as a `ParticleModel`."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.source_regions import Source, get_active_shell_um
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.particles.protocol import ParticleModel, Well
from dosedesk.dosimetry.scenario import SourceTerm
from dosedesk.dosimetry.solvers.hit_distribution import (
    Hits,
    compute_hits,
    compute_hits_at_distances,
)
from dosedesk.dosimetry.solvers.layer_grid import LayerGrid
from dosedesk.dosimetry.solvers.sampled_hits import sample_cached_hits, sample_sites
from dosedesk.numerics.quadrature import build_midpoint_rule
from dosedesk.numerics.value_cache import cache_by_value

_OUTER_POINT_COUNT, _INNER_POINT_COUNT, _SLICE_COUNT = 512, 32, 128
# For ellipsoids: the sampled sites of one neighbour's source, and of the medium.
_NEIGHBOUR_SITES, _MEDIUM_SITES = 1024, 4096


class AlphaModel(ParticleModel):
    """Scores the dose, the decays that hit the nucleus, and the lethal ones for each z0."""

    is_long_range = False

    def __init__(
        self,
        source_terms: Sequence[SourceTerm],
        cross_terms: Sequence[SourceTerm],
        cell: Cell,
        z0_values_gy: Sequence[float],
    ) -> None:
        self._cell, self._z0_values_gy = cell, z0_values_gy
        terms = [term for term in source_terms if term.chain.has_alphas()]
        self._self_terms = [term for term in terms if term.source != "medium"]
        self._cross_terms = [term for term in cross_terms if term.chain.has_alphas()]
        self._medium_terms = [term for term in terms if term.source == "medium"]
        self.score_count, self.has_medium = 2 + len(z0_values_gy), bool(self._medium_terms)
        extent_um = max(cell.nucleus_axes_um) + max(cell.membrane_axes_um)
        reaches_um = (alpha.compute_max_range_um(term.chain) + extent_um for term in terms)
        self.reach_um = max(reaches_um, default=0.0)

    def compute_self_scores(self) -> Floats:
        scores = np.zeros(self.score_count)
        for term in self._self_terms:
            scores += self._sum_sites(term, compute_hits(term.source, term.chain, self._cell))
        return scores

    def compute_cross_scores(self, distances_um: Floats) -> Floats:
        scores = np.zeros((self.score_count, len(distances_um)))
        for term in self._cross_terms:
            scores += self._score_neighbours(term, term.source, self._cell, distances_um)
        return scores

    def compute_displaced_scores(self, distances_um: Floats) -> Floats:
        # The whole cell is the nucleus of a cell whose nucleus fills it.
        filled = self._cell._replace(nucleus_axes_um=self._cell.membrane_axes_um)
        scores = np.zeros((self.score_count, len(distances_um)))
        for term in self._medium_terms:
            scores += self._score_neighbours(term, "nucleus", filled, distances_um)
        return self._cell.volume_um3 * scores

    def compute_medium_scores(self, well: Well | None) -> Floats:
        cell = self._cell._replace(is_on_dish=well is not None)
        below_um = cell.membrane_axes_um[2]
        above_um = well.depth_um - below_um if well else math.inf
        if cell.is_round and well:
            distances_um = self._point_distances_um
            heights_um = np.minimum(distances_um, below_um) + np.minimum(distances_um, above_um)
            return self._integrate_medium(heights_um[None] / (2 * distances_um))[:, 0]
        scores = np.zeros(self.score_count)
        for term in self._medium_terms:
            if well:
                points_um, decays = sample_sites("medium", term.chain, cell, _MEDIUM_SITES)
                hits = sample_cached_hits(
                    points_um, term.chain.mark_decaying_nodes(), cell.nucleus_axes_um
                )._replace(decays=decays * (points_um[2] < above_um))
            else:
                hits = compute_hits("medium", term.chain, cell)
            scores += self._sum_sites(term, hits)
        return scores

    def compute_exterior_scores(self, radii_um: Floats, boundary_um: float) -> Floats:
        centres_um = np.maximum(radii_um, 1e-9)[:, None]
        distances_um = self._point_distances_um
        excess_um2 = (distances_um + centres_um) ** 2 - boundary_um**2
        return self._integrate_medium((excess_um2 / (4 * distances_um * centres_um)).clip(0, 1))

    def _sum_sites(self, term: SourceTerm, hits: Hits) -> Floats:
        site_scores = _combine_nodes(term, _score_nodes(hits, self._z0_values_gy))
        return np.asarray(site_scores @ hits.decays)

    @cached_property
    def _point_distances_um(self) -> Floats:
        """The distances of the point scores, densest at the nucleus, the membrane and the range."""
        nucleus_um, cell_um = self._cell.nucleus_axes_um[0], self._cell.membrane_axes_um[0]
        end_um = max(self.reach_um - cell_um, cell_um + 1e-3)
        pieces = [
            start_um + (stop_um - start_um) * np.sin(np.linspace(0, math.pi / 2, count)) ** 2
            for start_um, stop_um, count in (
                (1e-3, nucleus_um, _INNER_POINT_COUNT),
                (nucleus_um, cell_um, _INNER_POINT_COUNT),
                (cell_um, end_um, _OUTER_POINT_COUNT),
            )
        ]
        return np.concatenate(pieces)

    @cached_property
    def _point_scores(self) -> dict[Source, Floats]:
        """The scores of a round nucleus at `_point_distances_um`."""
        distances_um, nucleus_um = self._point_distances_um, self._cell.nucleus_axes_um[0]
        scores = _score_distances(distances_um, self._outer_chain, nucleus_um, self._z0_values_gy)
        return self._score_outer_terms(scores)

    def _integrate_medium(self, fractions: Floats) -> Floats:
        """Integrate the medium in `fractions` (n, distances) of each sphere: (scores, n)."""
        distances_um = self._point_distances_um[-_OUTER_POINT_COUNT:]
        widths_um = np.convolve(np.diff(distances_um), [0.5, 0.5])
        shells_um3 = 4 * math.pi * distances_um**2 * widths_um
        weighted = shells_um3 * self._point_scores["medium"][:, -_OUTER_POINT_COUNT:]
        return np.asarray(weighted @ fractions[:, -_OUTER_POINT_COUNT:].T)

    def _score_neighbours(
        self, term: SourceTerm, region: Source, neighbour: Cell, distances_um: Floats
    ) -> Floats:
        """Score `term`'s decays, placed in `region` of `neighbour` at each distance."""
        scores = np.zeros((self.score_count, len(distances_um)))
        if (is_near := distances_um < self.reach_um).any():
            score = self._integrate_spheres if self._cell.is_round else self._sample_ellipsoids
            scores[:, is_near] = score(term, region, neighbour, distances_um[is_near])
        return scores

    def _integrate_spheres(
        self, term: SourceTerm, region: Source, neighbour: Cell, distances_um: Floats
    ) -> Floats:
        """Average the point scores over plane slices of the source, by the shell theorem."""
        radii_um = neighbour.nucleus_axes_um[0], neighbour.membrane_axes_um[0]
        inner_um, outer_um = get_active_shell_um(region, *radii_um)
        offsets_um = outer_um * (2 * build_midpoint_rule(_SLICE_COUNT)[0] - 1)
        areas = np.minimum(outer_um**2 - offsets_um**2, max(outer_um**2 - inner_um**2, 1e-9))
        # The sign cancels the slices that lie beyond the target's centre, where cells overlap.
        slices_um = distances_um[:, None] + offsets_um
        weights = areas / areas.sum() * slices_um / (slices_um**2 + 1e-6) / distances_um[:, None]
        # Times the squared distance, the scores are smooth enough to interpolate linearly.
        nodes_um = self._point_distances_um
        rows = self._point_scores[term.source] * nodes_um**2
        return np.array(
            [(np.interp(abs(slices_um), nodes_um, row, right=0) * weights).sum(1) for row in rows]
        )

    def _sample_ellipsoids(
        self, term: SourceTerm, region: Source, neighbour: Cell, distances_um: Floats
    ) -> Floats:
        """Average the scores on the layer's grid over a sample of the source."""
        points_um, weights = sample_sites(region, term.chain, neighbour, _NEIGHBOUR_SITES)
        scores = self._layer_scores[term.source]
        return self._layer_grid.average_over_neighbours(scores, points_um, weights, distances_um)

    @cached_property
    def _layer_grid(self) -> LayerGrid:
        axes_um = self._cell.membrane_axes_um
        return LayerGrid(axes_um[2], 1.01 * (self.reach_um - max(axes_um)))

    @cached_property
    def _layer_scores(self) -> dict[Source, Floats]:
        """The scores of an ellipsoidal nucleus at the points of `_layer_grid`."""
        points_um = self._layer_grid.get_points_um()
        hits = sample_cached_hits(points_um, self._outer_chain, self._cell.nucleus_axes_um)
        return self._score_outer_terms(_score_nodes(hits, self._z0_values_gy))

    @property
    def _outer_chain(self) -> DecayChain:
        """The nodes that decay outside the cell in any term, so that the terms can share hits."""
        chains = [term.chain for term in self._cross_terms + self._medium_terms]
        totals = np.sum([chain.decay_probabilities for chain in chains], axis=0)
        return chains[0].replace_probabilities(totals).mark_decaying_nodes()

    def _score_outer_terms(self, node_scores: Floats) -> dict[Source, Floats]:
        terms = self._cross_terms + self._medium_terms
        return {term.source: _combine_nodes(term, node_scores) for term in terms}


def _score_nodes(hits: Hits, z0_values_gy: Sequence[float]) -> Floats:
    """Score one decay of each node at each site: (scores, nodes, sites)."""
    lethal_events = map(hits.compute_kill_probability, z0_values_gy)
    return np.array([hits.compute_mean(hits.z_gy), hits.compute_mean(1.0), *lethal_events])


@cache_by_value(max_entries=32)
def _score_distances(
    distances_um: Floats, chain: DecayChain, nucleus_um: float, z0_values_gy: Sequence[float]
) -> Floats:
    return _score_nodes(compute_hits_at_distances(distances_um, chain, nucleus_um), z0_values_gy)


def _combine_nodes(term: SourceTerm, node_scores: Floats) -> Floats:
    """Score the decays of `term` as if all were at each site: (scores, sites)."""
    by_node = node_scores.swapaxes(0, 1)
    doses_gy = term.count_events(by_node[:, 0], is_correlated=False)
    return np.vstack([doses_gy, term.count_events(by_node[:, 1:])])
