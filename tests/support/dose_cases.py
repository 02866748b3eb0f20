"""Requests of `cell.compute_dose` for each radiation and geometry."""

import numpy as np
import pytest

from dosedesk import api
from tests.support.reference_cells import format_positions, sample_random_centres

CELL = {"source": "surface", "nucleus_radius_um": 4, "cell_radius_um": 7}
ALPHAS = CELL | {"nuclide": "At-211", "z0_gy": 0.7, "exposure": {"decays_per_cell": 20}}
LQ = {"lq_alpha_per_gy": 0.3, "lq_beta_per_gy2": 0.05}
ELECTRONS = (
    CELL | LQ | {"nuclide": "Lu-177", "exposure": {"activity_bq_per_cell": 0.1, "exposure_h": 24}}
)
MIXED = (
    ALPHAS | LQ | {"nuclide": "Pb-212", "exposure": {"activity_bq_per_cell": 1e-3, "exposure_h": 8}}
)
CENTRES_UM = sample_random_centres(np.random.default_rng(0), (8, 6), 18, 2)
GEOMETRIES = {
    "suspension": {"cells": 100},
    "monolayer": {"geometry": "monolayer", "cell_spacing_um": 16},
    "colony": {"geometry": "colony", "cell_spacing_um": 16, "colony_radius_um": 50},
    "spheroid": {"geometry": "spheroid", "spheroid_radius_um": 30},
    "positions": {"geometry": "positions", "positions": format_positions(CENTRES_UM)},
}
MONOLAYER, SPHEROID = GEOMETRIES["monolayer"], GEOMETRIES["spheroid"]
for_each_geometry = pytest.mark.parametrize("geometry", GEOMETRIES.values(), ids=GEOMETRIES)


def compute_dose(request, **changes):
    return api.call("cell.compute_dose", request | changes)


def scale_exposure(request, scale):
    amounts = ("decays_per_cell", "activity_bq_per_cell", "medium_kbq_per_ml")
    exposure = request["exposure"]
    return request | {
        "exposure": exposure | {key: exposure[key] * scale for key in amounts if key in exposure}
    }
