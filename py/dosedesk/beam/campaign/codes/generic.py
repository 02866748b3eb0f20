"""Any code: its inputs are the templates with their placeholders filled."""

import re
from collections.abc import Sequence
from functools import cached_property

from dosedesk.beam.campaign.document import Document, fill_placeholders
from dosedesk.beam.campaign.job import CampaignSettings, Job, JobFiles, JobWriter
from dosedesk.checks import InputError

_JOB_FILE = re.compile(r"(?<![\w./${}-])(?:\./)?([\w./-]{0,200}\{name\}[\w.-]*\.\w+)")
_RESULT_SUFFIXES = (".3ddose", ".mhd", ".msht", ".dcm", ".binheader", ".csv", ".dat", ".txt")


class GenericWriter(JobWriter):
    template_prompt = "your input, with placeholders such as {energy_mev}, {field_mm} and {seed}"
    default_suffix = ".csv"

    def __init__(self, settings: CampaignSettings, keys: Sequence[str]) -> None:
        super().__init__(settings, keys)
        if settings.templates or settings.command:
            self._validate_placeholders()

    def write_job(self, job: Job) -> JobFiles:
        inputs = {
            job.name + suffix: job.open_template(template)
            for suffix, template in zip(self._input_suffixes, self.settings.templates, strict=True)
        }
        return JobFiles(inputs, fill_placeholders(self._output_pattern, job.placeholders))

    def _validate_placeholders(self) -> None:
        self.require_field_placeholder("The template has no placeholder for the field")
        if "seed" not in self.placeholders:
            message = "The template has no {seed}, so all jobs may use the same random numbers."
            if self.settings.jobs_per_run > 1:
                raise InputError(f"{message} Parallel jobs need it.", "templates")
            self.add_warning(message)

    @cached_property
    def _input_suffixes(self) -> list[str]:
        """Each template's extension, after its name if another template has the same one."""
        documents = list(map(Document, self.settings.templates))
        suffixes = [document.suffix.casefold() for document in documents]
        return [
            d.suffix if suffixes.count(d.suffix.casefold()) == 1 else f"_{d.name}"
            for d in documents
        ]

    @cached_property
    def _output_pattern(self) -> str:
        """The stated output, or else the one result file that the inputs or the command name."""
        if self.settings.output:
            return self.settings.output
        lines = [line for template in self.settings.templates for line in Document(template).lines]
        inputs = {"{name}" + suffix for suffix in self._input_suffixes}
        named: set[str] = (
            set(_JOB_FILE.findall("\n".join([self.settings.command, *lines]))) - inputs
        )
        results = sorted(name for name in named if name.lower().endswith(_RESULT_SUFFIXES))
        if len(results) > 1:
            raise InputError(
                f"A job's result may be {' or '.join(results)}; state which.", "output"
            )
        if results:
            return results[0]
        pattern = "{name}" + self.default_suffix
        pattern = "{name}_dose" + self.default_suffix if pattern in inputs else pattern
        self.add_warning(f"No output file is stated, so each job's result is listed as {pattern}.")
        return pattern
