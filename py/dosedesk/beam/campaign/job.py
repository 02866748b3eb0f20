"""One job of a campaign, and the base of each code's writer of inputs."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from dosedesk.beam.campaign.document import Document, find_placeholders
from dosedesk.beam.campaign.source import KNOWN_COLUMNS, SourceColumns
from dosedesk.checks import InputError
from dosedesk.files import File

_FIELD_PLACEHOLDERS = ("field_mm", "field_cm", "half_field_mm", "half_field_cm")
MAX_JOBS = 10_000


@dataclass(frozen=True)
class CampaignSettings:
    """What all jobs share. `command` and `output` may hold placeholders, and may be empty."""

    code: str
    templates: tuple[File, ...]
    field_mm: tuple[float, ...]
    ssd_mm: float
    jobs_per_run: int
    seed: int
    command: str
    output: str


@dataclass(frozen=True)
class Job:
    """`index` counts the campaign's jobs from 0. `cells` is its row of the plan, as text."""

    name: str
    index: int
    values: Mapping[str, float]
    cells: Mapping[str, str]
    field_mm: float
    settings: CampaignSettings

    @property
    def seed(self) -> int:
        """Distinct for each job, below 2³¹, and odd, as MCNP requires."""
        return 2 * ((self.settings.seed * 100_003 + self.index) % 2**30) + 1

    @cached_property
    def placeholders(self) -> dict[str, str]:
        sizes = (self.field_mm / divisor for divisor in (1, 10, 2, 20))
        return {
            **self.cells,
            **{key: f"{size:.10g}" for key, size in zip(_FIELD_PLACEHOLDERS, sizes, strict=True)},
            "ssd_mm": f"{self.settings.ssd_mm:.10g}",
            "seed": str(self.seed),
            "name": self.name,
        }

    def open_template(self, template: File) -> Document:
        document = Document(template)
        document.fill_placeholders(self.placeholders)
        return document

    def split_histories(self, history_count: float) -> int:
        return math.ceil(history_count / self.settings.jobs_per_run)


@dataclass(frozen=True)
class JobFiles:
    """A job's inputs by file name, its output's name, and the shell command that runs it."""

    inputs: Mapping[str, Document | bytes]
    output: str
    command: str = ""


class JobWriter(ABC):
    """Writes the inputs of one Monte Carlo code. `keys` are the plan's numeric columns."""

    # The code's name, for a library's metadata; empty if it is not known.
    title = ""
    # What to give as its templates.
    template_prompt = ""
    # Whether the user types the values in, so that a campaign needs no template and no command.
    is_interactive = False
    # How the code takes each quantity of `SourceColumns`; empty if it has only placeholders.
    source_settings: Mapping[str, str] = {}
    # Shell functions that its commands call.
    shell_functions = ""
    # The text of an input that has no effect.
    comment_pattern = ""

    def __init__(self, settings: CampaignSettings, keys: Sequence[str]) -> None:
        self.settings, self.keys = settings, keys
        self.source_columns = SourceColumns(keys if self.source_settings else ())
        self.warnings: dict[str, None] = {}

    @abstractmethod
    def write_job(self, job: Job) -> JobFiles:
        """Return the job's inputs, or raise `InputError` for a template that cannot be used."""

    def write_shared_files(self, jobs: Sequence[Job]) -> Mapping[str, bytes]:
        """Return the files that belong to no single job."""
        return {}

    def format_job_name(self, stem: str, values: Mapping[str, float]) -> str:
        """Return the name of a job, from its unique `stem` and its run's `values`."""
        return stem

    @cached_property
    def placeholders(self) -> set[str]:
        """Those that the command uses, and the templates outside their comments."""
        texts = ("\n".join(Document(template).lines) for template in self.settings.templates)
        code = [re.sub(self.comment_pattern, "", text) for text in texts]
        return find_placeholders("\n".join([self.settings.command, *code]))

    def define_parameters(self) -> dict[str, str]:
        """Return each column's definition. Raises `InputError` for one that changes no input."""
        definitions = self.source_columns.define_columns(self.source_settings)
        for key in self.keys:
            if key not in definitions and key not in self.placeholders:
                known = f", or use a name such as {KNOWN_COLUMNS}" if self.source_settings else ""
                raise InputError(
                    f"The plan's column {key} would change no input. Write {{{key}}} in the "
                    f"template where its value belongs{known}.",
                    "plan",
                )
        return {
            key: definitions.get(key, f"The value of {{{key}}} in the inputs.") for key in self.keys
        }

    def add_warning(self, message: str) -> None:
        self.warnings[message] = None

    def require_field_placeholder(self, reason: str) -> None:
        """Refuse several field sizes if no placeholder sets the field."""
        if self.placeholders.intersection(_FIELD_PLACEHOLDERS):
            return
        if len(self.settings.field_mm) > 1:
            raise InputError(
                f"{reason}, so every field size would get the same input. Write {{field_mm}} or "
                "{half_field_mm} where the size belongs, or give only the template's own size.",
                "field_mm",
            )
        self.add_warning(
            f"{reason}. Its own field is listed as {self.settings.field_mm[0]:g} mm; check that."
        )
