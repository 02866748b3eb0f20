"""The distribution of specific energy over cells: a compound Poisson sum of decays."""

import math

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.dosimetry.response.event_rates import Irradiation, SourceHits, compute_irradiation
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.solvers.histogram import compute_histograms
from dosedesk.dosimetry.solvers.size_mixture import CumulativeDistribution
from dosedesk.operation import Progress, ProgressGenerator, scale_progress

_BIN_COUNT = 128
_SITES_PER_BLOCK = 64


def compute_cumulants(cells: Irradiation) -> tuple[Floats, Floats]:
    """Compute the mean and variance of z by size, from the characteristic function near zero."""
    frequency = 1e-20
    losses = (
        frequency**2 / 2 * hits.compute_mean(hits.z_gy**2)
        - 1j * frequency * hits.compute_mean(hits.z_gy)
        for _, hits in cells.source_hits
    )
    exponent = cells.count_events(map(np.asarray, losses))
    return -exponent.imag / frequency, 2 * exponent.real / frequency**2


def compute_multi_hit_distribution(
    scenario: Scenario, scale: float
) -> ProgressGenerator[CumulativeDistribution]:
    """Compute the fraction of cells that are hit and get at most each z, for cells of one size."""
    cells = yield from scale_progress(compute_irradiation(scenario, for_spectrum=True), 0, 0)
    step_gy = cells.max_z_gy / (_BIN_COUNT - 2) or 1.0
    spectra = []
    for source in cells.source_hits:
        spectra.append((yield from _compute_decay_spectrum(source, step_gy)))
    mean_gy, variance_gy2 = (scale * float(values[0]) for values in compute_cumulants(cells))
    max_steps = (mean_gy + 8 * math.sqrt(variance_gy2)) / step_gy + 2 * max(map(len, spectra))
    size = 1 << math.ceil(math.log2(max_steps))
    exponent = np.sum([np.fft.rfft(spectrum, size) for spectrum in spectra], axis=0)
    fractions = np.fft.irfft(np.exp(scale * exponent), size)
    fractions[0] -= math.exp(-scale * cells.compute_hit_events()[0])
    z_gy = np.append(0, (np.arange(size) + 0.5) * step_gy)
    return CumulativeDistribution(z_gy, np.append(0, np.cumsum(fractions.clip(0))))


def _compute_decay_spectrum(source: SourceHits, step_gy: float) -> ProgressGenerator[Floats]:
    """Count the decays that give each multiple of `step_gy`. The first entry makes the sum 0."""
    size = _BIN_COUNT * source.term.chain.count_max_alphas()
    edges_gy = (np.arange(_BIN_COUNT + 1) - 0.5) * step_gy
    loss = np.zeros(size // 2 + 1, complex)
    for index, hits in enumerate(source.hits.split_sites(_SITES_PER_BLOCK)):
        yield Progress(index * _SITES_PER_BLOCK / len(source.hits.decays), "Summing hits")
        rows = hits.node_index * len(hits.decays) + hits.site_index
        row_count = hits.node_count * len(hits.decays)
        # A box of one bin shares a sampled track between two bins, which preserves its mean.
        histograms = compute_histograms(hits, np.ones(1), edges_gy, rows, row_count, 0.5)
        losses = [_compute_losses(values, size) for values in np.split(histograms, hits.node_count)]
        loss += source._replace(hits=hits).count_events(losses)
    return np.fft.irfft(-loss, size)


def _compute_losses(histograms: Floats, size: int) -> Floats:
    """Compute one minus the characteristic function of each site: (sites, frequencies or 1)."""
    if not histograms.any():
        return np.zeros((len(histograms), 1))
    padded = np.zeros((len(histograms), size))
    padded[:, 1:_BIN_COUNT], padded[:, 0] = -histograms[:, 1:], histograms[:, 1:].sum(axis=1)
    return np.asarray(np.fft.rfft(padded))
