"""BEAMnrc's source and energy records."""

import math
from collections.abc import Callable
from itertools import pairwise

from dosedesk.beam.campaign.codes.egs_record import Record
from dosedesk.beam.campaign.document import format_decimal
from dosedesk.beam.campaign.source import FWHM_PER_SIGMA, ElectronSource

_GAUSSIAN_SOURCE = 19
_PARALLEL_CIRCULAR_SOURCE = 0
# The sources that are defined by one record, which the energy's records follow.
_SINGLE_RECORD_SOURCES = (0, 1, 3, 5, 6, 7, 8, 10, 13, 19)
_RBEAM, _SPREAD, _RBEAMY = 2, 6, 7
# RBEAMY = 0 means "as in x", so an elliptical spot cannot have a width of exactly zero.
_MIN_FWHM_CM = 1e-6
_SPECTRUM_BINS, _SPECTRUM_SIGMAS = 101, 4.5


def set_source_geometry(
    record: Record, source: ElectronSource, warn: Callable[[str], None]
) -> None:
    """Write the spot and the angular spread, as source 19."""
    if record[0] != -1:
        message = f"IQIN is {record[0]:g}; a linac's primary beam is electrons, -1."
        raise record.document.create_error(record.index, message)
    if record[1] not in _SINGLE_RECORD_SOURCES:
        message = f"ISOURC is {record[1]:g}, which has no primary beam to vary; use source 19."
        raise record.document.create_error(record.index, message)
    if not source.has_spot and source.divergence_sd_deg is None:
        return
    if record[1] != _GAUSSIAN_SOURCE:
        _convert_source(record, source, warn)
    if source.has_spot:
        fwhm_x_cm = _compute_fwhm_cm(source.spot_x_sd_cm, record[_RBEAM])
        fwhm_y_cm = _compute_fwhm_cm(source.spot_y_sd_cm, record[_RBEAMY] or record[_RBEAM])
        if fwhm_x_cm != fwhm_y_cm:
            fwhm_x_cm, fwhm_y_cm = max(fwhm_x_cm, _MIN_FWHM_CM), max(fwhm_y_cm, _MIN_FWHM_CM)
        record[_RBEAM] = -fwhm_x_cm
        if record[_RBEAMY] or fwhm_x_cm != fwhm_y_cm:
            record[_RBEAMY] = -fwhm_y_cm
    if source.divergence_sd_deg is not None:
        record[_SPREAD] = source.divergence_sd_deg


def set_source_energy(
    mode: Record, source: ElectronSource, spectrum_path: str, warn: Callable[[str], None]
) -> bytes | None:
    """Write the records from MONOEN on. Return the spectrum that they refer to, if any."""
    document, index = mode.document, mode.index
    if mode[0] not in (0, 1):
        raise document.create_error(index, f"MONOEN is {mode[0]:g}; it must be 0 or 1.")
    has_spectrum = mode[0] == 1
    value = Record(document, index + 1 + has_spectrum, 1, "IOUTSP" if has_spectrum else "an energy")
    if source.energy_mev is None and source.energy_sd is None:
        return None
    if has_spectrum and source.energy_mev is None:
        message = "the spectrum's mean energy is not known; add energy_mev to the plan."
        raise document.create_error(index + 1, message)
    if has_spectrum and source.energy_sd is None:
        warn(f"{document.name} has a spectrum; without energy_fwhm_mev, runs are monoenergetic.")
    energy_mev = source.energy_mev or value[0]
    if not (sd_mev := source.compute_energy_sd_mev(energy_mev)):
        if has_spectrum:
            document.lines[index : index + 2] = ["0, MONOENERGETIC", format_decimal(energy_mev)]
            document.delete_line(index + 2)
        else:
            value[0] = energy_mev
        return None
    if energy_mev <= _SPECTRUM_SIGMAS * sd_mev:
        message = f"a Gaussian of SD {sd_mev:.3g} MeV at {energy_mev:g} MeV reaches below zero."
        raise document.create_error(index + 1, message)
    if has_spectrum:
        document.lines[index + 1] = spectrum_path
    else:
        document.lines[index : index + 2] = ["1, SPECTRUM", f"{spectrum_path}\n0"]
    return _format_spectrum(energy_mev, sd_mev)


def _convert_source(record: Record, source: ElectronSource, warn: Callable[[str], None]) -> None:
    """Replace another source's record, whose fields have other meanings, by that of source 19."""
    document, kind = record.document, int(record[1])
    sd_cm, direction = 0.0, "0.0, 0.0, 1.0"
    if kind == _PARALLEL_CIRCULAR_SOURCE:
        sd_cm = abs(record[_RBEAM]) / 2  # A uniform disc has this standard deviation per axis.
        if record[3] or record[4]:
            direction = ", ".join(format_decimal(record[position]) for position in (3, 4, 5))
    elif None in (source.spot_x_sd_cm, source.spot_y_sd_cm):
        message = f"source {kind} has no Gaussian spot; use source 19, or plan spot_fwhm_cm."
        raise document.create_error(record.index, message)
    fields = f"-1, 19, {format_decimal(sd_cm)}, {direction}, 0.0, 0.0, 0.0, 0.0"
    document.lines[record.index] = f"{fields},  IQIN, ISOURCE + OPTIONS"
    spot = "" if source.has_spot else f", with the same RMS radius (an SD of {sd_cm:g} cm per axis)"
    warn(f"{document.name}: source {kind} is replaced by the Gaussian source 19{spot}.")


def _compute_fwhm_cm(planned_sd_cm: float | None, radius_field: float) -> float:
    """A positive RBEAM is a standard deviation, and a negative one an FWHM."""
    if planned_sd_cm is not None:
        return FWHM_PER_SIGMA * planned_sd_cm
    return FWHM_PER_SIGMA * radius_field if radius_field > 0 else -radius_field


def _format_spectrum(mean_mev: float, sd_mev: float) -> bytes:
    """A title; bin count, lowest edge and mode 0; then each bin's upper edge and probability."""
    scores = [
        _SPECTRUM_SIGMAS * (2 * edge / _SPECTRUM_BINS - 1) for edge in range(_SPECTRUM_BINS + 1)
    ]
    lines = [
        f"Gaussian spectrum, mean {mean_mev:g} MeV, FWHM {FWHM_PER_SIGMA * sd_mev:g} MeV",
        f"{_SPECTRUM_BINS}, {mean_mev + sd_mev * scores[0]:.7f}, 0",
    ]
    for low, high in pairwise(scores):
        probability = (math.erf(high / math.sqrt(2)) - math.erf(low / math.sqrt(2))) / 2
        lines.append(f"{mean_mev + sd_mev * high:.7f}, {probability:.9f}")
    return "\n".join([*lines, ""]).encode()
