"""The field groups that requests share, and their conversion to a `Scenario`."""

# Only an exposure with a duration needs these.
__lazy_modules__ = ["dosedesk.dosimetry.kinetics.time_activity"]

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import numpy as np

from dosedesk.alpha.exposure import Exposure
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.dosimetry.geometry import source_regions
from dosedesk.dosimetry.geometry.cell import Axes, Cell
from dosedesk.dosimetry.geometry.source_regions import CLUSTERS, SOURCES, Lattice, Source
from dosedesk.dosimetry.kinetics.time_activity import TimeCourse
from dosedesk.dosimetry.nuclear.decay_chain import DecayChain, build_chain
from dosedesk.dosimetry.particles import alpha
from dosedesk.dosimetry.scenario import Scenario
from dosedesk.dosimetry.source_terms import describe_recoil, distribute_decays

MAX_LINES = 100
Z0 = Quantity("z0", "Gy", 0.001, 1000)

type Energy = Annotated[float, source_regions.ENERGY]
type Yield = Annotated[float, Quantity("Yield", "alphas per decay", 0, 1, low_excluded=True)]
type RetainedFraction = Annotated[float, Quantity("Retained fraction", "", 0, 1)]
type SourceWeight = Annotated[float, Quantity("Relative decays", "", 0, 1e9)]
type NucleusAxis = Annotated[float, Quantity("Nucleus semi-axis", "µm", 0.5, 30)]
type CellAxis = Annotated[float, Quantity("Cell semi-axis", "µm", 0.5, 100)]
type Medium = Literal["all-round", "above"]

MEDIUM_LABELS: dict[Medium, str] = {"all-round": "All round", "above": "Above a dish"}


def require_one_field(record: object, *names: str) -> None:
    """Raise `InputError` unless exactly one of the named fields of `record` is set."""
    set_names = [name for name in names if getattr(record, name)]
    if len(set_names) != 1:
        problem = f"{' and '.join(set_names)} are given" if set_names else "This input is missing"
        choices = f"{'one of ' * (len(names) > 1)}{', '.join(names)}"
        raise InputError(f"{problem}; give {choices}.", (set_names or names)[0])


@dataclass(frozen=True, kw_only=True)
class Emitter(ValidatedRecord):
    """Emitter: one alpha energy, a nuclide, or user-defined alpha lines.

    Attributes
    ----------
    energy_mev
        The energy of one alpha per decay.
    nuclide
        The parent nuclide, such as `Ac-225`.
    lines
        Alpha lines, as (energy in MeV, yield) pairs.
    retain
        By daughter name, the fraction that remains in the cell. All remain in the medium.
    """

    energy_mev: Energy | None = None
    nuclide: str | None = None
    lines: tuple[tuple[Energy, Yield], ...] = ()
    retain: dict[str, RetainedFraction] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_field(self, *self._get_emitter_fields())
        if self.retain and not self.nuclide:
            raise InputError("Only a nuclide has daughters to retain.", "retain")
        if len(self.lines) > MAX_LINES:
            raise InputError(f"There are {len(self.lines)} lines; give up to {MAX_LINES}.", "lines")
        if (total_yield := sum(line_yield for _, line_yield in self.lines)) > 1.02:
            message = f"The yields sum to {total_yield:g}; one decay gives at most one alpha."
            raise InputError(message, "lines")

    def build_chain(self, half_life_s: float = math.inf) -> DecayChain:
        """Build the decay chain. `half_life_s` is that of a user-defined source."""
        lines = [(self.energy_mev, 1.0)] if self.energy_mev else self.lines
        return build_chain(
            nuclide=self.nuclide, retain=self.retain, alpha_lines=lines, half_life_s=half_life_s
        )

    def _get_emitter_fields(self) -> tuple[str, ...]:
        return "energy_mev", "nuclide", "lines"


@dataclass(frozen=True, kw_only=True)
class CellSizeFields(ValidatedRecord):
    """Cell and source: the size of a cell, whose nucleus is concentric with it.

    Attributes
    ----------
    nucleus_radius_um, cell_radius_um
        The radii of a round cell.
    nucleus_axes_um, cell_axes_um
        In place of the radii: three semi-axes each.
    """

    nucleus_radius_um: Annotated[float, source_regions.NUCLEUS_RADIUS] | None = None
    cell_radius_um: Annotated[float, source_regions.CELL_RADIUS] | None = None
    nucleus_axes_um: tuple[NucleusAxis, NucleusAxis, NucleusAxis] | None = None
    cell_axes_um: tuple[CellAxis, CellAxis, CellAxis] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_field(self, "nucleus_radius_um", "nucleus_axes_um")
        require_one_field(self, "cell_radius_um", "cell_axes_um")

    @property
    def semi_axes_um(self) -> tuple[Axes, Axes]:
        """The semi-axes of the nucleus and of the cell."""
        nucleus_um, cell_um = self.nucleus_radius_um or 0.0, self.cell_radius_um or 0.0
        return (
            self.nucleus_axes_um or (nucleus_um, nucleus_um, nucleus_um),
            self.cell_axes_um or (cell_um, cell_um, cell_um),
        )

    def _check_radii(self, source: Source, range_um: float) -> None:
        """Reject a cell that cannot hold its nucleus or `source`, or is too wide for `range_um`."""
        nucleus_um, cell_um = self.semi_axes_um
        gaps_um = np.subtract(cell_um, nucleus_um)
        # The cytoplasm has volume if any gap is open; the other limits concern the narrowest gap.
        uses_widest_gap = source == "cytoplasm" and gaps_um.min() >= 0
        axis = int(gaps_um.argmax() if uses_widest_gap else gaps_um.argmin())
        columns = np.array([[nucleus_um[axis]], [cell_um[axis]], [range_um]])
        for message in source_regions.find_radius_errors(source, *columns).values():
            if self.cell_axes_um:
                raise InputError(message.replace("radius", "semi-axis"), f"cell_axes_um.{axis}")
            raise InputError(message, "cell_radius_um")


@dataclass(frozen=True, kw_only=True)
class ExposedCase(CellSizeFields, Emitter):
    """Cell and source: an emitter in a cell, and its exposure.

    Attributes
    ----------
    source
        The region in which the activity is uniform.
    mixture
        In place of `source`: the relative decays of each source. The value for `medium` counts
        the decays in a volume of medium equal to the cell's.
    size_spread
        The SD of the logarithm of a factor that scales cell and nucleus alike, with median 1.
    lattice
        The lattice of a cluster or a spheroid.
    medium
        Whether the medium surrounds the cell, or lies above a dish on which the cell rests.
    exposure
        The amounts and times. Without them, results are for one decay per cell.
    """

    source: Source | None = None
    mixture: dict[str, SourceWeight] = field(default_factory=dict)
    size_spread: Annotated[float, Quantity("Size spread", "", 0, 0.3)] = 0.0
    lattice: Lattice = "simple-cubic"
    medium: Medium = "all-round"
    exposure: Exposure = field(default_factory=Exposure)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_one_field(self, "source", "mixture")
        self._check_sources()
        if self.exposure.half_life_h and self.nuclide:
            raise InputError(f"{self.nuclide} has its own half-life.", "exposure.half_life_h")
        sources = list(self.source_fractions)
        for source in [*sources, "medium"] if self.exposure.medium_kbq_per_ml else sources:
            self._check_radii(source, self._get_required_range_um(source))

    @property
    def source_fractions(self) -> dict[Source, float]:
        """Each source's fraction of the decays."""
        if self.source:
            return {self.source: 1.0}
        total = sum(self.mixture.values())
        return {name: self.mixture[name] / total for name in SOURCES if self.mixture.get(name)}

    def build_cell(self) -> Cell:
        is_round = not (self.nucleus_axes_um or self.cell_axes_um)
        return Cell(*self.semi_axes_um, self.lattice, self.medium == "above", is_round)

    def _get_required_range_um(self, source: Source) -> float:
        """Return the range within which `source` must lie from the nucleus: the longest alpha's."""
        chain = self.build_chain()
        chain = chain.retain_daughters() if source == "medium" else chain
        return alpha.compute_max_range_um(chain.require_alphas())

    def _check_sources(self) -> None:
        for name in self.mixture.keys() - set(SOURCES):
            message = f"{name!r} is not a source; it must be one of {', '.join(SOURCES)}."
            raise InputError(message, "mixture")
        if not self.source_fractions:
            raise InputError("Every value is 0; at least one must be positive.", "mixture")
        is_cluster = [name in CLUSTERS for name in self.source_fractions]
        if any(is_cluster) != all(is_cluster):
            message = "A cell is either isolated or in a cluster; mix sources of one kind."
            raise InputError(message, "mixture")
        if any(is_cluster) and (self.size_spread or not self.build_cell().is_round):
            raise InputError(
                "A cluster has round cells of one size; semi-axes and a size spread require the "
                "source nucleus, surface, cytoplasm or medium.",
                "source" if self.source else "mixture",
            )
        if any(is_cluster) and self.exposure.medium_kbq_per_ml:
            message = "A cluster has no medium; choose a source of an isolated cell."
            raise InputError(message, "exposure.medium_kbq_per_ml")


def distribute_exposure(
    request: ExposedCase, chain: DecayChain, course: TimeCourse | None
) -> Scenario:
    """Return the scenario of isolated cells in which `chain` decays over `course`."""
    exposure, cell = request.exposure, request.build_cell()
    scenario = distribute_decays(
        chain, cell, request.source_fractions, course, exposure.untimed_decays_per_cell
    )
    amounts = scenario.amounts._replace(
        activity_bq_per_cell=exposure.activity_bq_per_cell,
        medium_kbq_per_ml=exposure.medium_kbq_per_ml,
    )
    return replace(scenario, size_spread=request.size_spread, amounts=amounts)


def build_scenario(request: ExposedCase) -> Scenario:
    """Convert a request to the scenario of isolated cells, for results that count alphas alone."""
    chain = request.build_chain(request.exposure.half_life_s)
    scenario = distribute_exposure(request, chain, request.exposure.build_time_course(chain))
    return replace(scenario, warnings=(*scenario.warnings, *describe_recoil(scenario)))
