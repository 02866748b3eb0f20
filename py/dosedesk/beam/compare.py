"""The operation that compares measured scans with simulated ones, for any machine."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from dosedesk import __version__
from dosedesk.beam.analysis.acceptance import Acceptance, AcceptanceCriteria, assess_acceptance
from dosedesk.beam.analysis.beam_labels import label_beams, label_scans_within_beams
from dosedesk.beam.analysis.curve_comparison import CurveComparison, GammaSummary, compare_curves
from dosedesk.beam.analysis.curve_metrics import get_peak_voxel_mm
from dosedesk.beam.analysis.gamma import GammaCriteria
from dosedesk.beam.analysis.protocols.registry import DEFAULT_PROTOCOL, PROTOCOLS, ProtocolName
from dosedesk.beam.analysis.scan_processing import (
    NORMALISATION_DESCRIPTIONS,
    Normalisation,
    align_measurement,
    average_over_voxels,
    blur_simulation,
    compute_dose_levels,
    describe_untested_range,
)
from dosedesk.beam.curves import detectors
from dosedesk.beam.curves.matching import find_matching_scans
from dosedesk.beam.curves.polyline import Polyline
from dosedesk.beam.curves.scan import MIN_POINTS, Scan
from dosedesk.beam.curves.scan_indices import validate_scan_indices
from dosedesk.beam.forward_model.curve_lookup import UnusableError
from dosedesk.beam.selection import ScanChoice, trim_scan, validate_choices
from dosedesk.checks import InputError, Quantity, ValidatedRecord
from dosedesk.operation import Progress, ProgressGenerator, operation, scale_progress
from dosedesk.result import Result

MAX_CANDIDATE_PAIRS = 1_000_000
_SCANS_PER_PROGRESS = 10
_COMPARISON_FRACTION = 0.7  # Of the time; the rest tests the regional tolerances.


@dataclass(frozen=True)
class ScanAdjustment(ValidatedRecord):
    """Changes to one measured scan, applied in this order after its trim.

    Attributes
    ----------
    scan
        Its index in `measured`.
    mirror
        Reflect a profile about the beam axis.
    shift_mm
        Added to its positions.
    normalise_at_mm
        The position at which it and its simulation agree, in place of the request's `normalise`.
    """

    scan: Annotated[int, Quantity("Scan", low=0)]
    mirror: bool = False
    shift_mm: Annotated[float, Quantity("Shift", "mm", -1000, 1000)] | None = None
    normalise_at_mm: Annotated[float, Quantity("Normalise at", "mm", -2000, 2000)] | None = None


@dataclass(frozen=True)
class CompareRequest(ValidatedRecord):
    """Measured and simulated scans, and how to compare them.

    Attributes
    ----------
    measured, simulated
        Each measured scan is compared with its best match in each simulated file.
    criteria
        For gamma.
    normalise
        Where the two curves of a pair are made to agree.
    centre
        Shift each measured profile so that its field's centre is its simulation's.
    blur
        Blur each simulated profile as the measurement's detector does.
    detector
        For `blur`; overrides the files, and a `ScanChoice` overrides it in turn.
    choices
        The measured scans to omit or trim, as for a fit. Weights above 0 have no effect.
    adjustments
        The measured scans to mirror, shift or renormalise.
    acceptance
        The regional tolerances and the required pass rate.
    protocol
        Defines flatness and symmetry.
    """

    measured: tuple[Scan, ...]
    simulated: tuple[Scan, ...]
    criteria: GammaCriteria = field(default_factory=GammaCriteria)
    normalise: Normalisation = "maximum"
    centre: bool = False
    blur: bool = False
    detector: str | None = None
    choices: tuple[ScanChoice, ...] = ()
    adjustments: tuple[ScanAdjustment, ...] = ()
    acceptance: AcceptanceCriteria = field(default_factory=AcceptanceCriteria)
    protocol: ProtocolName = DEFAULT_PROTOCOL

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, scans in (("measured", self.measured), ("simulated", self.simulated)):
            if not scans:
                raise InputError(f"There are no {name} scans; at least one is needed.", name)
        if (pair_count := len(self.measured) * len(self.simulated)) > MAX_CANDIDATE_PAIRS:
            raise InputError(
                f"There are {pair_count:,} possible pairs; the limit is {MAX_CANDIDATE_PAIRS:,}."
            )
        validate_choices(self.choices, self.measured)
        validate_scan_indices(self.adjustments, len(self.measured), "adjustments")
        if self.detector:
            detectors.get_detector(self.detector)


@dataclass(frozen=True)
class ComparedPair:
    """One measured scan against one simulated scan. Doses are in percent.

    Attributes
    ----------
    measured, simulated
        Indices into the request's scans.
    label
        The measured scan's, distinct among them.
    shift_mm
        The total shift of the measurement.
    agreement
        The curves, gamma and metrics.
    steps
        Each change made to either curve, in order.
    notes
        How the two scans differ in their metadata or range.
    """

    measured: int
    simulated: int
    label: str
    shift_mm: float
    agreement: CurveComparison
    steps: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class UnmatchedScan:
    """A selected scan that could not be compared.

    Attributes
    ----------
    measured, label, reason
        Its index in the request, its label, and the cause.
    """

    measured: int
    label: str
    reason: str


@dataclass(frozen=True)
class ScanComparison(Result):
    """Measured scans against simulated ones.

    Attributes
    ----------
    pairs, unmatched
        Each selected scan is in one of them.
    summary
        Gamma over all pairs.
    acceptance
        The pass/fail matrix. Its `curves` are parallel to `pairs`.
    method, version
        The criteria and normalisation as text, and the software's version.
    warnings
        What limits the comparison as a whole.
    """

    pairs: tuple[ComparedPair, ...]
    unmatched: tuple[UnmatchedScan, ...]
    summary: GammaSummary
    acceptance: Acceptance
    method: str
    version: str
    warnings: tuple[str, ...]


@operation
def compare(request: CompareRequest) -> ProgressGenerator[ScanComparison]:
    """Compare measured scans with simulated ones by gamma, regional tolerances and metrics.

    Examples
    --------
    >>> settings = {"file": "run.3ddose", "field_mm": "100x120"}
    >>> result = dosedesk.compare_scans("tank.mcc", "run.3ddose", settings=settings)
    >>> round(result.summary.pass_percent)
    99
    """
    choices = {choice.scan: choice for choice in request.choices}
    adjustments = {adjustment.scan: adjustment for adjustment in request.adjustments}
    pairs, unmatched = [], []
    beams = label_beams(request.measured)
    has_several_beams = len(set(beams)) > 1
    for index, label in enumerate(label_scans_within_beams(request.measured, beams)):
        if index % _SCANS_PER_PROGRESS == _SCANS_PER_PROGRESS - 1:
            yield Progress(_COMPARISON_FRACTION * index / len(request.measured), "Comparing")
        choice = choices.get(index) or ScanChoice(index)
        if not (choice.use and choice.weight):
            continue
        adjustment = adjustments.get(index) or ScanAdjustment(index)
        try:
            scan = trim_scan(request.measured[index], choice)
            pairs += [
                _compare_pair(request, scan, label, choice, adjustment, *match)
                for match in sorted(find_matching_scans(scan, request.simulated))
            ]
        except (InputError, UnusableError) as error:
            full_label = f"{label}, {beams[index]}" if has_several_beams else label
            unmatched.append(UnmatchedScan(index, full_label, error.args[0]))
    if len({beams[pair.measured] for pair in pairs}) > 1:
        pairs = [replace(pair, label=f"{pair.label}, {beams[pair.measured]}") for pair in pairs]

    matched_count = len({pair.measured for pair in pairs})
    warnings, sources = [], None
    if unmatched:
        count = f"{len(unmatched)} of {matched_count + len(unmatched)}"
        warnings.append(f"{count} measured scans could not be compared.")
    if matched_count < len(pairs):
        warnings.append("Some scans match several simulated files; the summary pools them all.")
        sources = [request.simulated[pair.simulated].file for pair in pairs]
    entries = [(pair.measured, request.measured[pair.measured], pair.agreement) for pair in pairs]
    steps = assess_acceptance(entries, request.acceptance, sources, [pair.label for pair in pairs])
    acceptance = yield from scale_progress(steps, _COMPARISON_FRACTION, 1)
    return ScanComparison(
        pairs=tuple(pairs),
        unmatched=tuple(unmatched),
        summary=GammaSummary.from_indices(pair.agreement.gamma for pair in pairs),
        acceptance=acceptance,
        method=_describe_method(request),
        version=__version__,
        warnings=tuple(warnings),
    )


def _describe_method(request: CompareRequest) -> str:
    sentences = [f"Gamma {request.criteria}.", NORMALISATION_DESCRIPTIONS[request.normalise]]
    if request.normalise != "none":
        sentences.append("The curves do not test output factors or absolute dose.")
    return " ".join([*sentences, f"Metrics follow {PROTOCOLS[request.protocol].label}."])


def _compare_pair(
    request: CompareRequest,
    scan: Scan,
    label: str,
    choice: ScanChoice,
    adjustment: ScanAdjustment,
    simulated_index: int,
    notes: list[str],
) -> ComparedPair:
    simulation = request.simulated[simulated_index]
    calculated = Polyline(simulation.position_mm, simulation.dose)
    steps: list[str] = []
    if scan.dose.size < request.measured[choice.scan].dose.size:
        steps.append(
            "The measurement is trimmed to {:g} to {:g} mm.".format(*scan.position_mm[[0, -1]])
        )
    as_scanned, shift_mm = align_measurement(
        scan,
        calculated,
        steps,
        mirror=adjustment.mirror,
        shift_mm=adjustment.shift_mm or 0.0,
        centre=request.centre,
    )
    if request.blur and scan.axis != "depth":
        calculated = blur_simulation(calculated, scan, choice.detector or request.detector, steps)
    measured = as_scanned
    if simulation.voxel_mm and not scan.voxel_mm:
        measured, size = average_over_voxels(as_scanned, simulation)
        steps.append(f"The measurement is averaged over the simulation's {size} voxels.")
    is_shared = calculated.is_in_range(measured.position_mm)
    if is_shared.sum() < MIN_POINTS:
        raise InputError("It hardly overlaps its simulation. Check the units and the centre.")
    if untested := describe_untested_range(as_scanned, measured.position_mm[is_shared]):
        notes.append(untested)
    levels = compute_dose_levels(
        measured, calculated, scan, request.normalise, adjustment.normalise_at_mm
    )
    if adjustment.normalise_at_mm is not None:
        steps.append(f"The curves are normalised to agree at {adjustment.normalise_at_mm:g} mm.")
    agreement = compare_curves(
        measured.scale_dose(100 / levels.measured),
        calculated.scale_dose(100 / levels.calculated),
        request.criteria,
        scan=scan,
        voxel_mm=get_peak_voxel_mm(simulation),
        as_scanned=as_scanned,
        protocol=request.protocol,
        is_calculated_ionisation=simulation.ionisation,
    )
    return ComparedPair(
        choice.scan, simulated_index, label, shift_mm, agreement, tuple(steps), tuple(notes)
    )
