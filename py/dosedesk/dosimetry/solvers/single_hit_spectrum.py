"""The single-hit spectrum f1(z) of isolated cells or a cluster."""

import math

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.response.event_rates import compute_irradiation
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers.histogram import compute_histograms
from dosedesk.dosimetry.solvers.size_mixture import CumulativeDistribution, mix_sizes
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

# A sample of tracks is noisier than the integral, so it gets wider bins.
_BIN_COUNT, _SAMPLED_BIN_COUNT = 160, 48
# A flat or long nucleus has rare, long chords. More bins then resolve the common, short ones.
_MIN_BINS_BELOW_MEAN, _MAX_BIN_COUNT = 12, 2000
_FINE_BIN_COUNT, _TRACKS_PER_BLOCK = 8000, 50_000
# The rare smallest cells of a population would otherwise extend the axis several times.
_POPULATION_FRACTION = 0.9999


def compute_spectrum(scenario: Scenario) -> ProgressGenerator[tuple[Floats, Floats]]:
    """Compute the centres of even bins from 0, and the mean probability density in each."""
    bin_count = _BIN_COUNT if scenario.has_integral_solution else _SAMPLED_BIN_COUNT
    distributions = []
    for index, single_size in enumerate(single_sizes := scenario.split_sizes()):
        span = index / len(single_sizes), (index + 1) / len(single_sizes)
        distributions.append((yield from scale_progress(_accumulate_hits(single_size), *span)))
    distribution = mix_sizes(distributions, *scenario.size_quadrature)
    max_gy = float(distribution.z_gy[-1])
    if scenario.size_spread:
        max_gy = float(distribution.compute_quantiles(np.array([_POPULATION_FRACTION]))[0])
    mean_gy = float(np.trapezoid(1 - distribution.mass / distribution.total, distribution.z_gy))
    resolving_count = min(math.ceil(_MIN_BINS_BELOW_MEAN * max_gy / mean_gy), _MAX_BIN_COUNT)
    edges_gy = np.linspace(0, max_gy, max(bin_count, resolving_count) + 1)
    density_per_gy = distribution.compute_density(edges_gy) / distribution.total
    return (edges_gy[1:] + edges_gy[:-1]) / 2, density_per_gy


def _accumulate_hits(scenario: Scenario) -> ProgressGenerator[CumulativeDistribution]:
    cells = yield from scale_progress(compute_irradiation(scenario, for_spectrum=True), 0, 0)
    edges_gy = np.linspace(0, 1.03 * cells.max_z_gy or 1.0, _FINE_BIN_COUNT + 1)
    counts = np.zeros(_FINE_BIN_COUNT)
    for term, hits in cells.source_hits:
        decays = hits.decays[hits.site_index] * term.chain.decay_probabilities[hits.node_index]
        fan_count = _TRACKS_PER_BLOCK // len(hits.z_gy)
        for first in range(0, len(decays), fan_count):
            yield Progress(first / len(decays), "Summing hits")
            fans = slice(first, first + fan_count)
            block = hits._replace(z_gy=hits.z_gy[:, fans], probability=hits.probability[:, fans])
            histograms = compute_histograms(block, decays[fans], edges_gy, np.zeros(1, int), 1)
            counts += term.decays * histograms[0]
    cumulative = np.append(0.0, np.cumsum(counts))
    return CumulativeDistribution(edges_gy, np.maximum.accumulate(cumulative))
