"""The hits on a nucleus from each site of a source, separated by the chain node that emits them.

Survival and spectra need this detail, because one decay's alphas all start from the same site.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from dosedesk.arrays import Floats, Integers
from dosedesk.dosimetry.geometry.cell import Cell
from dosedesk.dosimetry.geometry.source_regions import Source
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.solvers.integral.angular_quadrature import compute_tracks
from dosedesk.dosimetry.solvers.integral.radial_quadrature import compute_sites
from dosedesk.numerics import quadrature

# The integral over distance is split at the kinks of this many lines, the strongest.
_KINKED_LINES = 8
_SPECTRUM_SITES, _SPECTRUM_TRACKS = 1000, 50_000


class Hits(NamedTuple):
    """Fans of tracks. `z_gy` and `probability`, per decay of the fan's node, are (tracks, fans).

    `decays` is the weight of each site. `is_ordered` says that a fan's tracks are neighbours.
    """

    decays: Floats
    node_count: int
    node_index: Integers
    site_index: Integers
    z_gy: Floats
    probability: Floats
    is_ordered: bool = True

    def compute_mean(self, score: Floats | float) -> Floats:
        """Average a score per decay of each node at each site: (nodes, sites)."""
        site_count = len(self.decays)
        indices = self.node_index * site_count + self.site_index
        fan_means = np.einsum("ij,ij->j", self.probability, np.atleast_2d(score))
        sums = np.bincount(indices, fan_means, self.node_count * site_count)
        return sums.astype(np.float64).reshape(self.node_count, site_count)

    def split_sites(self, site_count: int) -> Iterator[Hits]:
        """Yield the hits from consecutive blocks of `site_count` sites."""
        block_indices = self.site_index // site_count
        for start in range(0, len(self.decays), site_count):
            fans = np.flatnonzero(block_indices == start // site_count)
            yield self._replace(
                decays=self.decays[start : start + site_count],
                node_index=self.node_index[fans],
                site_index=self.site_index[fans] - start,
                z_gy=self.z_gy.take(fans, axis=1),
                probability=self.probability.take(fans, axis=1),
            )

    def compute_kill_probability(self, z0_gy: float) -> Floats:
        """Average 1 − exp(−z / `z0_gy`): (nodes, sites). `np.expm1` would take twice as long."""
        values = self.z_gy * (-1 / z0_gy)
        return self.compute_mean(np.subtract(1, np.exp(values, out=values), out=values))


def compute_hits(source: Source, chain: DecayChain, cell: Cell, for_spectrum: bool = False) -> Hits:
    """Compute the hits from a source by Gauss's rule or, `for_spectrum`, at finer even steps."""
    if not cell.has_integral_solution(source):
        from dosedesk.dosimetry.solvers.sampled_hits import sample_source_hits

        return sample_source_hits(source, chain, cell, for_spectrum)
    energies_mev, yields = chain.compute_alpha_spectrum()
    ranges_um = alpha.compute_range_um(energies_mev)
    strongest = np.argsort(-yields, kind="stable")[:_KINKED_LINES]
    kinked_um = ranges_um[
        None, sorted({*strongest.tolist(), ranges_um.argmin(), ranges_um.argmax()})
    ]
    nucleus_um, cell_um = np.array([cell.nucleus_axes_um[:1], cell.membrane_axes_um[:1]], float)
    build_sites = partial(compute_sites, source, cell.lattice, nucleus_um, cell_um, kinked_um)
    sites, rule = build_sites(), None
    if for_spectrum:
        split_count = _SPECTRUM_SITES // max(len(sites.decays) * len(yields) ** 0.6, 1)
        sites = build_sites(int(np.clip(split_count, 1, 16)))
        track_count = _SPECTRUM_TRACKS // max(len(sites.decays) * len(yields), 1)
        rule = quadrature.build_midpoint_rule(int(np.clip(track_count, 12, 1024)))
    hits = compute_hits_at_distances(sites.distance_um, chain, cell.nucleus_axes_um[0], rule)
    return hits._replace(decays=sites.decays)


def compute_hits_at_distances(
    distance_um: Floats, chain: DecayChain, nucleus_um: float, rule: quadrature.Rule | None = None
) -> Hits:
    """Compute the hits from one decay at each distance from a round nucleus's centre."""
    node_index, energies_mev, yields = chain.get_alpha_lines()
    count = len(distance_um)
    ranges_um = alpha.compute_range_um(energies_mev).repeat(count)
    nuclei_um = np.full_like(ranges_um, nucleus_um)
    emitter_index, z_gy, probability = compute_tracks(
        np.tile(distance_um, len(node_index)), nuclei_um, ranges_um, rule
    )
    line_index, site_index = np.divmod(emitter_index, max(count, 1))
    probability *= yields[line_index]
    return Hits(
        np.ones(count), len(chain.nodes), node_index[line_index], site_index, z_gy, probability
    )
