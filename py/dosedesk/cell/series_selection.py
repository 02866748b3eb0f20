"""Which series of an assay are fitted, which is the reference, and the radiation of each."""

import re
from contextlib import suppress
from dataclasses import replace

from dosedesk.alpha.assay_parser import AssaySeries
from dosedesk.alpha.assay_reader import Assay, read_assay, select_series
from dosedesk.cell.assay_fields import AssayRequest
from dosedesk.checks import InputError
from dosedesk.dosimetry.nuclear.nuclides import find_nuclide
from dosedesk.tables.column_mapping import TableFields

_EXTERNAL_SERIES = (
    r"(?i)x.?rays?\b|\b(?:gamma|photons?|ebrt|external)\b|γ|co.?60|60.?co|cs.?137|137.?cs"
)
_NUCLIDE_CANDIDATES = (r"[A-Za-z]+[- ]?\d{2,3}m?", r"[\d⁰¹²³⁴⁵⁶⁷⁸⁹]{2,3}m?[- ]?[A-Z][a-z]?")


def read_reference(table: TableFields) -> Assay:
    """Read the assay of an external beam: one series against dose."""
    try:
        assay = read_assay(table)
        if assay.amount != "dose_gy" or len(assay.series) > 1:
            raise InputError(
                f"{table.file.name} must have one series against dose, as a reference."
            )
    except InputError as error:
        raise error.prefix_field_path("reference") from None
    (series,) = assay.series
    return replace(assay, series=(replace(series, name=series.name or "X-rays"),))


def select_fitted_series(
    request: AssayRequest, assay: Assay, reference_assay: Assay | None
) -> tuple[list[AssaySeries], AssaySeries | None]:
    """Return the series to fit, and which of them is the reference."""
    selected = (
        [select_series(assay, request.series, "series")] if request.series else [*assay.series]
    )
    reference = reference_assay.series[0] if reference_assay else None
    if request.reference_series:
        reference = select_series(assay, request.reference_series, "reference_series")
    elif not (reference or request.reference_alpha_per_gy or request.reference_beta_per_gy2):
        beams = [series for series in assay.series if is_external_series(series, assay)]
        reference = beams[0] if len(beams) == 1 < len(assay.series) else None
    if reference and not any(series is reference for series in selected):
        selected.append(reference)
    return selected, reference


def is_external_series(series: AssaySeries, assay: Assay) -> bool:
    """Return whether the name is that of an external beam, which must be against dose."""
    is_external = bool(re.search(_EXTERNAL_SERIES, series.name))
    if is_external and assay.amount != "dose_gy":
        raise InputError(
            f"{assay.layout.file}: the series {series.name} is an external beam, but the table is "
            "against activity. Give that series as a separate reference table, against dose."
        )
    return is_external


def find_series_nuclide(series_name: str) -> str | None:
    """Return the nuclide in a name such as `[177Lu]Lu-PSMA`, if there is one."""
    for pattern in _NUCLIDE_CANDIDATES:
        for text in re.findall(pattern, series_name):
            with suppress(InputError):
                return find_nuclide(text).name
    return None


def apply_series_nuclide(request: AssayRequest, series_name: str) -> AssayRequest:
    """Return `request` for the nuclide in `series_name`, if that names another one."""
    nuclide = find_series_nuclide(series_name)
    if not nuclide or (request.nuclide and nuclide == find_nuclide(request.nuclide).name):
        return request
    exposure = replace(request.exposure, half_life_h=None)
    return replace(
        request,
        nuclide=nuclide,
        energy_mev=None,
        electron_kev=None,
        lines=(),
        retain={},
        exposure=exposure,
    )
