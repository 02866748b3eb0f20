"""The source regions of a cell, and the cell radii that each accepts."""

import math
from typing import Literal, get_args

from dosedesk.arrays import Floats
from dosedesk.checks import Quantity

type Source = Literal[
    "nucleus",
    "surface",
    "cytoplasm",
    "medium",
    "cluster-uniform",
    "cluster-extranuclear",
    "cluster-shell",
    "cluster-cytoplasm",
]
type Lattice = Literal["simple-cubic", "face-centred-cubic"]

# In the paper's order. Its sources 1 to 3 are in the cell itself, and 5 to 8 are clusters.
SOURCES: tuple[Source, ...] = get_args(Source.__value__)
CELL_BOUND = SOURCES[:3]
CLUSTERS = SOURCES[4:]
SOURCE_LABELS: dict[Source, str] = {
    "nucleus": "Nucleus",
    "surface": "Cell surface",
    "cytoplasm": "Cytoplasm",
    "medium": "Medium",
    "cluster-uniform": "Cluster, everywhere",
    "cluster-extranuclear": "Cluster, not in nuclei",
    "cluster-shell": "Cluster, outer shell",
    "cluster-cytoplasm": "Cluster, cytoplasm",
}
LATTICE_LABELS: dict[Lattice, str] = {
    "simple-cubic": "Simple cubic",
    "face-centred-cubic": "Face-centred cubic",
}

ENERGY = Quantity("Energy", "MeV", 1, 12)
NUCLEUS_RADIUS = Quantity("Nucleus radius", "µm", 0.5, 20)
CELL_RADIUS = Quantity("Cell radius", "µm", 0.5, 50)

# `cluster-shell` starts at this many nucleus radii.
SHELL_START = 1.25
# The fraction of space that touching cells fill.
PACKING: dict[Lattice, float] = {
    "simple-cubic": math.pi / 6,
    "face-centred-cubic": math.pi / math.sqrt(18),
}


def compute_sphere_volume_um3[Value: (float, Floats)](radius_um: Value) -> Value:
    return 4 / 3 * math.pi * radius_um**3


def get_active_shell_um[Value: (float, Floats)](
    source: Source, nucleus_um: Value, cell_um: Value
) -> tuple[Value, Value]:
    """Return the inner and outer radius of the activity, for a source confined to cells."""
    match source:
        case "nucleus":
            return 0 * nucleus_um, nucleus_um
        case "surface":
            return cell_um, cell_um
        case "cluster-shell":
            return SHELL_START * nucleus_um, cell_um
    return nucleus_um, cell_um


def find_radius_errors(
    source: Source, nucleus_um: Floats, cell_um: Floats, range_um: Floats
) -> dict[int, str]:
    """Return a message for each row whose `cell_um` conflicts with the other arguments."""
    gap_um = cell_um - nucleus_um
    rules = [(gap_um < 0, "at least the nucleus's {nucleus:g} µm")]
    if source in ("cytoplasm", "cluster-cytoplasm"):
        rules += [(gap_um == 0, "above the nucleus's {nucleus:g} µm, or the source has no volume")]
    if source == "cluster-shell":
        is_too_thin = cell_um < SHELL_START * nucleus_um * (1 - 1e-9)
        rules += [
            (is_too_thin, "at least {shell:g} µm, 1.25 nucleus radii, where the shell starts")
        ]
    if source in ("surface", "medium"):
        reason = "below {reach:.4g} µm, or no alpha reaches the nucleus (range {range:.4g} µm)"
        rules += [(gap_um >= range_um * (1 - 1e-6), reason)]
    return {
        row: f"Cell radius is {cell_um[row]:g} µm; it must be {requirement}.".format(
            nucleus=nucleus_um[row],
            shell=SHELL_START * nucleus_um[row],
            range=range_um[row],
            reach=nucleus_um[row] + range_um[row],
        )
        for is_invalid, requirement in reversed(rules)
        for row in is_invalid.nonzero()[0].tolist()
    }
