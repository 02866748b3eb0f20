"""Parallel jobs of one run, against the mean of their pooled histories."""

from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.curves.scan import Scan
from dosedesk.beam.forward_model.resampling import merge_jobs
from dosedesk.checks import InputError

POSITION_MM = np.arange(-98.0, 100, 4)


def simulate_job(seed, history_count, half_width_mm=50):
    dose = 0.05 + 1 / (1 + np.exp((abs(POSITION_MM) - half_width_mm) / 2))
    sd = dose * 10 / history_count**0.5
    noisy = np.random.default_rng(seed).normal(dose, sd)
    return Scan(POSITION_MM, noisy, "crossplane", file=f"job{seed}", dose_sd=sd)


@pytest.mark.parametrize("evidence", ["histories", "variances", "totals"])
def test_merge_jobs_equals_pooled_histories(evidence):
    counts = np.array([1e6, 9e6])
    jobs = [simulate_job(seed, count) for seed, count in enumerate(counts)]
    expected = counts @ [job.dose for job in jobs]
    if evidence == "histories":
        jobs = [replace(j, dose_sd=None, histories=n) for j, n in zip(jobs, counts, strict=True)]
    if evidence == "totals":
        jobs = [
            replace(j, dose_sd=None, dose=n * j.dose) for j, n in zip(jobs, counts, strict=True)
        ]
    merged = merge_jobs(jobs).dose
    assert merged / merged.sum() == pytest.approx(expected / expected.sum(), rel=2e-4)


@pytest.mark.parametrize("has_uncertainty", [True, False])
def test_merge_jobs_rejects_another_field(has_uncertainty):
    jobs = [simulate_job(0, 1e6), simulate_job(1, 1e6, half_width_mm=60)]
    with pytest.raises(InputError, match=r"job0 and job1 .* differ by"):
        merge_jobs(jobs if has_uncertainty else [replace(job, dose_sd=None) for job in jobs])


def test_merge_jobs_rejects_equal_seeds():
    with pytest.raises(InputError, match="equal seeds"):
        merge_jobs([simulate_job(0, 1e6), replace(simulate_job(0, 1e6), file="copy")])
