"""The runs that are proposed after a fit."""

from dataclasses import replace

import numpy as np
import pytest

from dosedesk.beam.fit import fit
from dosedesk.beam.library.refine import RefineRequest, refine
from dosedesk.beam.selection import FitRequest
from dosedesk.checks import InputError


def test_refine_stays_near_fit_or_extends_past_edge(toy, toy_library):
    def propose_runs(beam):
        scans = toy.measure_scans(beam, 0.4)
        return refine(RefineRequest(FitRequest(scans, detector="diode", library=toy_library.file)))

    inside, beyond = propose_runs((10.3, 1.6, 1)), propose_runs((11.6, 1.6, 1))
    assert inside.extends == ()
    # Runs lie within the fit's interval or 15% of the range from its value, to 0.01 MeV.
    request = FitRequest(
        toy.measure_scans((10.3, 1.6, 1), 0.4), detector="diode", library=toy_library.file
    )
    energy = fit(request).parameters["energy_mev"]
    assert energy.value == pytest.approx(10.3, abs=0.1)
    reach_mev = max(0.15 * np.ptp(energy.range), *abs(np.array(energy.interval95) - energy.value))
    expected = pytest.approx([energy.value] * 5, abs=reach_mev + 0.01)
    assert np.array(inside.plan.runs)[:, 0] == expected
    assert not beyond.is_complete
    assert beyond.extends == ("energy_mev",)
    assert max(run[0] for run in beyond.plan.runs) > 11.6

    extra = [
        replace(toy.simulate_runs()[0], values=v, scans=toy.simulate_scans(v, 50 + i))
        for i, v in enumerate(beyond.plan.runs)
    ]
    extended = toy.build_library(toy.simulate_runs() + extra).file
    result = fit(
        FitRequest(toy.measure_scans((11.6, 1.6, 1), 0.4), detector="diode", library=extended)
    )
    assert result.verdict == "good"
    assert result.parameters["energy_mev"].value == pytest.approx(11.6, abs=0.05)


def test_refine_recommends_stopping_only_for_a_large_library(toy, clinac):
    first_batch = FitRequest(toy.measure_scans((10.3, 1.6, 1), 0.4), detector="diode")
    early = refine(
        RefineRequest(replace(first_batch, library=toy.build_library(toy.simulate_runs(8)).file))
    )
    late = refine(RefineRequest(FitRequest(clinac(0.5, 0.5, 0.5, 0.5))))
    assert (early.is_complete, late.is_complete) == (False, True)
    assert late.summary.startswith("Stop here")
    assert [forecast.name for forecast in early.forecasts] == ["energy_mev", "spot_mm"]
    assert all(f.limiting_width <= f.expected_width <= f.current_width for f in early.forecasts)


def test_refine_warns_of_unconfirmed_metadata(clinac):
    profiles = [replace(s, energy_mv=None) for s in clinac(0.5, 0.5, 0.5, 0.5) if s.depth_mm]
    warning = refine(RefineRequest(FitRequest(tuple(profiles)))).warnings[0]
    assert warning.startswith("These runs rest on assumed metadata. State the energy")


def test_refine_rejects_a_poor_fit_and_names_the_scan(clinac):
    scans = clinac(0.5, 0.5, 0.5, 0.5)
    wedged = [replace(s, dose=s.dose * np.exp(s.position_mm / 400)) for s in scans if s.depth_mm]
    with pytest.raises(InputError, match=r"More runs would not help.*crossplane at"):
        refine(RefineRequest(FitRequest((scans[0], *wedged))))
