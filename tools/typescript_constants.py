"""The rules and limits that the page needs before Python starts, by their TypeScript names."""

from dosedesk import __version__
from dosedesk.alpha.assay_units import AMOUNT_LABELS
from dosedesk.alpha.population_fields import ACTIVITY_BASIS_LABELS
from dosedesk.alpha.request_fields import MEDIUM_LABELS
from dosedesk.alpha.verify import AGREEMENT_STANDARD_ERRORS
from dosedesk.beam.analysis.metric_definition import BEAM_TYPE_LABELS
from dosedesk.beam.analysis.protocols.registry import PROTOCOLS
from dosedesk.beam.analysis.tolerances import TOLERANCE_PROTOCOL_LABELS
from dosedesk.beam.campaign.manifest import MANIFEST_NAME, RUN_TABLE_NAME
from dosedesk.beam.campaign.registry import CODE_DESCRIPTIONS
from dosedesk.beam.campaign.writer import SHARED_NAMES
from dosedesk.beam.curves.detectors import DETECTORS
from dosedesk.beam.forward_model.parameters import MAX_PARAMETERS
from dosedesk.beam.library.write_campaign import DEFAULT_SETTINGS
from dosedesk.beam.selection import METHOD_LABELS as FIT_METHOD_LABELS
from dosedesk.cell.assay_fields import ASSAY_MODEL_LABELS
from dosedesk.cell.assay_result import ASSAY_VERDICT_LABELS
from dosedesk.cell.build_example import CELL_EXAMPLE_LABELS
from dosedesk.cell.compute_s_values import EMISSION_KIND_LABELS, REGION_LABELS
from dosedesk.cell.geometries.registry import GEOMETRIES
from dosedesk.cell.input_ranges import RANGE_FACTOR_LABELS
from dosedesk.dosimetry.geometry.source_regions import (
    CELL_BOUND,
    CLUSTERS,
    LATTICE_LABELS,
    SHELL_START,
    SOURCE_LABELS,
)
from dosedesk.dosimetry.nuclear.decay_chain import LONG_LIVED_S
from dosedesk.dosimetry.solvers.dispatch import METHOD_LABELS
from dosedesk.files import MAX_FILE_BYTES

CONSTANTS: dict[str, object] = {
    "VERSION": __version__,
    "MAX_FILE_BYTES": MAX_FILE_BYTES,
    "CELL_BOUND_SOURCES": CELL_BOUND,
    "SOURCE_LABELS": SOURCE_LABELS,
    "CLUSTER_SOURCES": CLUSTERS,
    "GEOMETRY_LABELS": {name: geometry.label for name, geometry in GEOMETRIES.items()},
    "LATTICE_LABELS": LATTICE_LABELS,
    "MEDIUM_LABELS": MEDIUM_LABELS,
    "ACTIVITY_BASIS_LABELS": ACTIVITY_BASIS_LABELS,
    "REGION_LABELS": REGION_LABELS,
    "EMISSION_KIND_LABELS": EMISSION_KIND_LABELS,
    "AMOUNT_LABELS": AMOUNT_LABELS,
    "ASSAY_MODEL_LABELS": ASSAY_MODEL_LABELS,
    "ASSAY_VERDICT_LABELS": ASSAY_VERDICT_LABELS,
    "CELL_EXAMPLE_LABELS": CELL_EXAMPLE_LABELS,
    "AGREEMENT_STANDARD_ERRORS": AGREEMENT_STANDARD_ERRORS,
    "SHELL_START": SHELL_START,
    "LONG_LIVED_DAYS": LONG_LIVED_S // 86400,
    "METHOD_LABELS": METHOD_LABELS,
    "RANGE_FACTOR_LABELS": RANGE_FACTOR_LABELS,
    "MAX_PARAMETERS": MAX_PARAMETERS,
    "CAMPAIGN_CODES": CODE_DESCRIPTIONS,
    "CAMPAIGN_DEFAULTS": vars(DEFAULT_SETTINGS),
    "CAMPAIGN_MANIFEST_NAME": MANIFEST_NAME,
    "CAMPAIGN_RUN_TABLE_NAME": RUN_TABLE_NAME,
    "CAMPAIGN_SHARED_NAMES": SHARED_NAMES,
    "FIT_METHOD_LABELS": FIT_METHOD_LABELS,
    "DETECTOR_LABELS": {detector.name: detector.label for detector in DETECTORS},
    "BEAM_TYPE_LABELS": BEAM_TYPE_LABELS,
    "PROTOCOL_LABELS": {name: protocol.label for name, protocol in PROTOCOLS.items()},
    "TOLERANCE_PROTOCOL_LABELS": TOLERANCE_PROTOCOL_LABELS,
}
