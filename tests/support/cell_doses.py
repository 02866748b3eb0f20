"""Requests and kernels that the validations of cell geometries share."""

from functools import cache

import numpy as np

from dosedesk import api
from dosedesk.dosimetry.nuclear.decay_chain import build_chain
from dosedesk.dosimetry.particles.electron import build_point_kernel
from dosedesk.dosimetry.solvers.electron_dose import compute_cross_s_values

ROUND = {"nucleus_radius_um": 4, "cell_radius_um": 7}


def compute_dose(**request):
    return api.call("cell.compute_dose", request)


@cache
def build_electron_kernel(nuclide):
    """Return the cross S value of a surface source in `ROUND` cells against distance."""
    kernel = build_point_kernel(build_chain(nuclide=nuclide))
    nodes_um = np.geomspace(8, 20_000, 3000)
    # Up to 400 distances at a time are integrated, and not interpolated.
    values_gy = np.concatenate(
        [
            compute_cross_s_values(kernel, "surface", (4, 4, 4), (7, 7, 7), block_um)
            for block_um in np.split(nodes_um, 10)
        ]
    )
    return lambda distances_um: (
        np.interp(distances_um, nodes_um, values_gy * nodes_um**2)
        / np.maximum(distances_um, 1) ** 2
    )
