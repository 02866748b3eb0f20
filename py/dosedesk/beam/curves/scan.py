"""One curve of dose against position, measured or simulated, with its metadata."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Annotated, Literal

import numpy as np

from dosedesk.arrays import Floats
from dosedesk.beam.curves.field_size import FieldSize, format_field_size
from dosedesk.checks import InputError, Quantity, ValidatedRecord

MIN_POINTS = 3
MAX_POINTS = 100_000

type Axis = Literal["depth", "crossplane", "inplane", "diagonal"]
type Radiation = Literal["photon", "electron", "proton", "cobalt"]
type Filter = Literal["FF", "FFF"]
type DetectorKind = Literal["chamber", "diode", "diamond"]
type RequiredMetadata = Literal["unit", "axis", "field_mm", "depth_mm"]

type Ssd = Annotated[float, Quantity("SSD", "mm", 200, 10_000)]
type Sad = Annotated[float, Quantity("Source-axis distance", "mm", 200, 10_000)]
type Depth = Annotated[float, Quantity("Depth", "mm", -100, 2000)]
type Energy = Annotated[float, Quantity("Energy", "MV or MeV", 0, 1000, low_excluded=True)]
type WedgeAngle = Annotated[float, Quantity("Wedge angle", "°", 0, 90)]
type Offset = Annotated[float, Quantity("Offset", "mm", -2000, 2000)]
type Histories = Annotated[float, Quantity("Histories", low=1)]
type Size = Annotated[float, Quantity("Size", "mm", 0, 10_000, low_excluded=True)]


@dataclass(frozen=True, eq=False)
class Scan(ValidatedRecord):
    """A depth dose or a profile. Metadata that the file does not state are `None`.

    Pairs are (crossplane, inplane), and triples add depth.

    Attributes
    ----------
    position_mm
        Strictly ascending. Depth below the surface, or distance from the beam axis.
    dose
        In the file's own scale, which need not be that of any other scan.
    field_mm
        At the isocentre.
    axis
        The direction of the scan.
    ssd_mm, sad_mm
        From the source to the surface, and to the isocentre. An unstated `sad_mm` is 1000 mm.
    depth_mm
        Of a profile; `None` for a depth dose.
    file, index
        The file's name, and the scan's index among the scans of that file, from 0.
    energy_mv
        Nominal: MV for photons, MeV for particles.
    radiation, filter
        The beam's particle, and whether it has a flattening filter.
    machine, date, detector, detector_kind, detector_radius_mm
        As the file states them.
    blocked
        Whether a block or cut-out shapes the field, so that it is not the open `field_mm`.
    ionisation
        Whether the user has marked the readings as ionisation that is not converted to dose.
    collimator_deg
        The collimator angle. `field_mm` and `axis` already allow for it.
    wedge, wedge_deg
        Whether a wedge was in the beam, and its angle.
    scan_offset_mm
        How far the scan's line passes from the beam axis.
    collimator_offset_mm
        How far the field's centre lies from the beam axis.
    simulated, voxel_mm, dose_sd
        Whether the scan is simulated, its median voxel size, and the standard deviation of each
        dose.
    voxel_widths_mm
        The width along the scan of the voxel centred on each position, where the widths differ.
    histories
        The number of primary histories, where the simulation's output states it.
    per_history_factor
        Multiplies `dose` to give dose per primary history, in the code's own unit. `None` where
        the dose is relative, so that it gives no output factor.
    unit_known
        If false, `position_mm` holds the file's bare numbers, and must not be used as lengths.
    notes
        Sentences on how the scan was read or processed, to show beside it.
    """

    position_mm: Annotated[Floats, Quantity("Position", "mm", -10_000, 10_000)] = field(repr=False)
    dose: Annotated[Floats, Quantity("Dose")] = field(repr=False)
    axis: Axis | None = None
    field_mm: FieldSize | None = None
    ssd_mm: Ssd | None = None
    depth_mm: Depth | None = None
    file: str = ""
    index: int = 0
    radiation: Radiation | None = None
    energy_mv: Energy | None = None
    filter: Filter | None = None
    wedge: bool | None = None
    wedge_deg: WedgeAngle | None = None
    machine: str | None = None
    date: str | None = None
    detector: str | None = None
    detector_kind: DetectorKind | None = None
    detector_radius_mm: Size | None = None
    scan_offset_mm: tuple[Offset, Offset] = (0.0, 0.0)
    collimator_offset_mm: tuple[Offset, Offset] = (0.0, 0.0)
    simulated: bool = False
    voxel_mm: tuple[Size, Size, Size] | None = None
    dose_sd: Annotated[Floats, Quantity("Dose SD", low=0)] | None = field(default=None, repr=False)
    unit_known: bool = True
    notes: tuple[str, ...] = ()
    sad_mm: Sad | None = None
    collimator_deg: Annotated[float, Quantity("Collimator angle", "°", -360, 360)] | None = None
    blocked: bool = False
    ionisation: bool = False
    voxel_widths_mm: Annotated[Floats, Quantity("Voxel width", "mm", low=0)] | None = field(
        default=None, repr=False
    )
    histories: Histories | None = None
    per_history_factor: Annotated[float, Quantity("Per-history factor", low=0)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        point_count = self.position_mm.size
        if self.position_mm.ndim != 1 or not MIN_POINTS <= point_count <= MAX_POINTS:
            accepted = f"from {MIN_POINTS} to {MAX_POINTS:,}"
            raise InputError(
                f"The scan has {point_count} points; it needs {accepted}.", "position_mm"
            )
        for name in ("dose", "dose_sd", "voxel_widths_mm"):
            values = getattr(self, name)
            if values is not None and values.shape != (point_count,):
                raise InputError(
                    f"There are {values.size} values for {point_count} positions.", name
                )
        if not np.all(self.position_mm[1:] > self.position_mm[:-1]):
            raise InputError("Positions must ascend, with none repeated.", "position_mm")
        if not self.dose.max() > 0:
            raise InputError("The scan holds no dose above zero.", "dose")

    @property
    def needs(self) -> tuple[RequiredMetadata, ...]:
        """The metadata that the user must still supply before a fit or a comparison."""
        is_missing: dict[RequiredMetadata, bool] = {
            "unit": not self.unit_known,
            "axis": self.axis is None,
            "field_mm": self.field_mm is None,
            "depth_mm": self.depth_mm is None and self.axis != "depth",
        }
        return tuple(name for name, missing in is_missing.items() if missing)

    @property
    def voxel_length_mm(self) -> float:
        """The member of `voxel_mm` along the scan (crossplane for a diagonal); 0 without voxels."""
        index = 2 if self.axis == "depth" else int(self.axis == "inplane")
        return self.voxel_mm[index] if self.voxel_mm else 0.0

    @property
    def label(self) -> str:
        """The geometry, such as `100 × 100 mm crossplane at 14 mm`. Repeats share it."""
        return format_curve_label(self.axis or "scan", self.field_mm, self.depth_mm)

    @property
    def full_label(self) -> str:
        """For messages: `100 × 100 mm depth dose (tank.mcc, scan 3)`."""
        return f"{self.label} ({self.file}, scan {self.index + 1})" if self.file else self.label

    @property
    def energy_label(self) -> str:
        """The beam quality, such as `6 MV FFF`, `9 MeV` or `Co-60`; empty if it is not stated."""
        if self.radiation == "cobalt":
            return "Co-60"
        unit = get_energy_unit(self.radiation)
        parts = (
            f"{self.energy_mv:g} {unit}" if self.energy_mv else None,
            "FFF" if self.filter == "FFF" else None,
            "protons" if self.radiation == "proton" else None,
            "electrons" if self.radiation == "electron" and not self.energy_mv else None,
        )
        return " ".join(filter(None, parts))

    @property
    def modifier_label(self) -> str:
        """What is in the beam, such as `30° wedge` or `blocked`; empty for an open field."""
        wedge = f"{self.wedge_deg:g}° wedge" if self.wedge_deg else "wedge"
        return ", ".join([wedge] * bool(self.wedge) + ["blocked"] * self.blocked)


def format_curve_label(
    direction: str, field_mm: tuple[float, float] | None, depth_mm: float | None
) -> str:
    """Return a label such as `100 × 100 mm crossplane at 14 mm`."""
    size = f"{format_field_size(field_mm)} " if field_mm else ""
    if direction == "depth":
        return f"{size}depth dose"
    return f"{size}{direction}" + ("" if depth_mm is None else f" at {depth_mm:g} mm")


def get_energy_unit(radiation: Radiation | None) -> Literal["MV", "MeV"]:
    """Return the unit of a nominal energy: MV for an X-ray spectrum, MeV for any other beam."""
    return "MV" if radiation in ("photon", None) else "MeV"


def make_distinct_labels(scans: Sequence[Scan]) -> list[str]:
    """Return a different label for each scan.

    Scans that share `Scan.label` get whichever of the energy, beam modifier and SSD differ among
    them. True repeats are then numbered: `100 × 100 mm depth dose, 6 MV, repeat 2`.
    """
    labels = [scan.label for scan in scans]
    qualifiers = (
        [scan.energy_label for scan in scans],
        [scan.modifier_label for scan in scans],
        [f"SSD {scan.ssd_mm:g} mm" if scan.ssd_mm else "" for scan in scans],
    )
    for values in qualifiers:
        variant_counts = Counter(label for label, _ in set(zip(labels, values, strict=True)))
        labels = [
            f"{label}, {value}" if value and variant_counts[label] > 1 else label
            for label, value in zip(labels, values, strict=True)
        ]
    counters = {label: count(1) for label, total in Counter(labels).items() if total > 1}
    return [
        f"{label}, {'curve' if scan.needs else 'repeat'} {next(counters[label])}"
        if label in counters
        else label
        for scan, label in zip(scans, labels, strict=True)
    ]
