"""PRIMO: a worksheet of the values to type. A user's own macro may be a template as well."""

from collections.abc import Mapping, Sequence

import numpy as np

from dosedesk.beam.campaign.codes.generic import GenericWriter
from dosedesk.beam.campaign.document import fill_placeholders
from dosedesk.beam.campaign.job import Job
from dosedesk.beam.campaign.source import FWHM_PER_SIGMA, SourceColumns
from dosedesk.tables.csv_writer import format_csv

_TITLES = {
    "energy_mev": "Initial energy (MeV)",
    "energy_fwhm_mev": "Energy FWHM (MeV)",
    "spot_fwhm_cm": "Focal spot FWHM (cm)",
    "divergence_deg": "Beam divergence (deg)",
}
_MAX_SEED = 2_147_483_398  # Of PENELOPE's generator.


class PrimoWriter(GenericWriter):
    title = "PRIMO"
    template_prompt = "a macro with placeholders, if you have one; you get a worksheet in any case"
    is_interactive = True
    default_suffix = ".txt"

    def define_parameters(self) -> dict[str, str]:
        if self.settings.templates:
            super().define_parameters()
        return {
            key: f"PRIMO's {_TITLES[key]}." if key in _TITLES else "As on the worksheet."
            for key in self.keys
        }

    def write_shared_files(self, jobs: Sequence[Job]) -> Mapping[str, bytes]:
        rows = [self._create_row(job) for job in jobs]
        columns = [[row[title] for row in rows] for title in rows[0]]
        name = f"worksheet-from-job-{jobs[0].index + 1}.csv" if jobs[0].index else "worksheet.csv"
        return {name: format_csv(list(rows[0]), columns).encode()}

    def _create_row(self, job: Job) -> dict[str, str]:
        row = {"Job": job.name}
        for key in self.keys:
            title, value = _convert_column(key, job.values)
            row[title] = np.format_float_positional(round(value, 6), trim="-")
        return row | {
            "Field side (cm)": f"{job.field_mm / 10:g}",
            "SSD (cm)": f"{self.settings.ssd_mm / 10:g}",
            "Seed 1": str(job.seed % _MAX_SEED + 1),
            "Seed 2": str(48_271 * job.seed % _MAX_SEED + 1),
            "Export the 3-D dose as": fill_placeholders(self._output_pattern, job.placeholders),
        }


def _convert_column(key: str, values: Mapping[str, float]) -> tuple[str, float]:
    """Return PRIMO's title and value for a column, or the column as it is if PRIMO has none."""
    source = SourceColumns([key]).create_source(values)
    energy_mev = SourceColumns(values).create_source(values).energy_mev
    if source.energy_mev is not None:
        return _TITLES["energy_mev"], source.energy_mev
    if source.energy_sd is not None and (energy_mev or not source.is_energy_sd_relative):
        sd_mev = source.compute_energy_sd_mev(energy_mev or 0.0)
        return _TITLES["energy_fwhm_mev"], FWHM_PER_SIGMA * sd_mev
    if source.spot_x_sd_cm is not None and source.spot_y_sd_cm is not None:
        return _TITLES["spot_fwhm_cm"], FWHM_PER_SIGMA * source.spot_x_sd_cm
    return _TITLES.get(key, key), values[key]
