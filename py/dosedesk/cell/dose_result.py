"""The result of `cell.compute_dose`."""

from dataclasses import dataclass

from dosedesk.arrays import Floats
from dosedesk.cell.geometries.registry import GeometryName
from dosedesk.cell.positions_summary import PositionsSummary
from dosedesk.cell.time_course_summary import TimeCourseSummary
from dosedesk.dosimetry.cell_results import DoseMap, RadialProfile
from dosedesk.dosimetry.scenario import Amounts
from dosedesk.result import Result


@dataclass(frozen=True)
class DoseCurve:
    """The same experiment at other multiples of its exposure.

    Attributes
    ----------
    scale
        The multiple of the exposure that was given.
    dose_gy, survival, tcp, amounts
        The mean dose, the surviving fraction, tumour control, and the exposure that gives them.
    """

    scale: Floats
    dose_gy: Floats
    survival: Floats | None
    tcp: Floats | None
    amounts: Amounts


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The exposure that reaches the target.

    Attributes
    ----------
    is_reachable
        If false, there is no exposure, and `survival` and `tcp` are the best attainable.
    scale
        The multiple of the exposure that was given. Cells and medium scale together.
    decays_per_cell, activity_bq_per_cell, medium_kbq_per_ml
        The amounts at that scale. The activity of a measured time course is its peak.
    dose_gy, survival, tcp
        The outcome at that scale.
    """

    is_reachable: bool
    scale: float | None
    decays_per_cell: float | None
    activity_bq_per_cell: float | None
    medium_kbq_per_ml: float | None
    dose_gy: float | None
    survival: float | None
    tcp: float | None


@dataclass(frozen=True, kw_only=True)
class CellDose(Result):
    """Doses to the nucleus and their effect: means over all cells, and over random labellings.

    Attributes
    ----------
    geometry, cells, cell_spacing_um, well_diameter_mm, medium_depth_mm
        The arrangement that was computed; absent where a value does not apply.
    alpha_range_um
        The longest range of the alphas, if there are any.
    decays_per_cell, decays_per_ml
        Parent decays in a cell, on the request's `activity_basis`, and in the medium.
    dose_gy
        The dose from alphas and electrons. Photons and recoil nuclei are not included.
    self_dose_gy, cross_dose_gy, medium_dose_gy
        Its parts from the cell itself, from other cells and from the medium.
    alpha_dose_gy, electron_dose_gy
        Its parts by particle.
    recoil_dose_gy
        The dose from recoil nuclei of alpha decays inside the nucleus.
    is_electron_dose_counted
        Whether `survival` includes the electrons, which requires α or β.
    lea_catcheside_factor
        G of the mean electron dose rate, if β is given.
    unhit_fraction
        The fraction of cells that no alpha hits; absent without alphas.
    survival, tcp
        The surviving fraction, and the probability that no cell survives. They are absent if the
        response parameters do not cover the radiation, and `tcp` also without a cell count.
    survival_se, tcp_se, tcp_sd
        If labellings were sampled: the standard errors, and the SD of `tcp` between them.
    solution
        The exposure that reaches the target, if one was given.
    curve, profile, dose_map
        The results against exposure, against radius, and against position.
    cell_table_csv
        The results for each cell, if requested.
    time_course, positions
        The curves that were integrated, and what was read from the table of positions.
    seed, version
        The seed of the sampled labellings, and the software version.
    warnings
        Assumptions and limits that affect this result.
    """

    geometry: GeometryName
    cells: float | None
    cell_spacing_um: float | None
    well_diameter_mm: float | None
    medium_depth_mm: float | None
    alpha_range_um: float | None
    decays_per_cell: float | None
    decays_per_ml: float | None
    dose_gy: float
    self_dose_gy: float
    cross_dose_gy: float
    medium_dose_gy: float
    alpha_dose_gy: float
    electron_dose_gy: float
    recoil_dose_gy: float
    is_electron_dose_counted: bool
    lea_catcheside_factor: float | None
    unhit_fraction: float | None
    survival: float | None
    survival_se: float | None
    tcp: float | None
    tcp_se: float | None
    tcp_sd: float | None
    solution: Solution | None
    curve: DoseCurve | None
    profile: RadialProfile | None
    dose_map: DoseMap | None
    cell_table_csv: str | None
    time_course: TimeCourseSummary | None
    positions: PositionsSummary | None
    seed: int
    version: str
    warnings: tuple[str, ...]
