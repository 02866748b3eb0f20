"""The operation that writes the inputs, run table and scripts for the runs of a plan."""

import os
import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated

from dosedesk.beam.campaign.directory import find_pending_files, write_pending_files
from dosedesk.beam.campaign.document import LineChange, get_base_name
from dosedesk.beam.campaign.job import CampaignSettings
from dosedesk.beam.campaign.manifest import MANIFEST_NAME, Manifest, read_manifest
from dosedesk.beam.campaign.registry import JOB_WRITERS, Code
from dosedesk.beam.campaign.writer import SHARED_NAMES, create_archive, write_campaign_files
from dosedesk.beam.curves.curve_geometry import DEFAULT_SSD_MM
from dosedesk.beam.curves.field_size import FieldSide
from dosedesk.beam.curves.scan import Ssd
from dosedesk.checks import InputError, Quantity, TextFormat, ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import ProgressGenerator, operation, scale_progress
from dosedesk.result import Result

DEFAULT_SETTINGS = CampaignSettings("", (), (30.0, 100.0, 300.0), DEFAULT_SSD_MM, 1, 1, "", "")


def _split_fields(text: str) -> list[str]:
    return re.findall(r"[^\s,;/]+", text)


@dataclass(frozen=True)
class WriteCampaignRequest(ValidatedRecord):
    """A plan, and the user's own working input. An extension inherits what is left out.

    Attributes
    ----------
    plan
        A table of runs, as `plan` and `refine` return it.
    code
        The Monte Carlo code. `generic` only fills placeholders, such as `{energy_mev}`.
    templates
        For BEAMnrc, its input and DOSXYZnrc's. For TOPAS, the main file and any that it includes.
    field_mm
        The sides of the square fields. The default is 30, 100 and 300 mm.
    ssd_mm
        The SSD of the template's geometry. The default is 1000 mm.
    jobs_per_run
        The number of parallel jobs that share the histories of each run and field; by default 1.
    seed
        From which every job's seeds are derived; by default 1.
    command
        The shell command that runs one job, with placeholders.
    output
        The name of a job's result, such as `{name}.3ddose`, where the code does not fix it.
    existing
        To extend a campaign: its `campaign.json`, `runs.csv`, `run.sh` and `run.sbatch`.
    """

    plan: File
    code: Code
    templates: tuple[File, ...] = ()
    field_mm: Annotated[tuple[FieldSide, ...], TextFormat(_split_fields)] | None = None
    ssd_mm: Ssd | None = None
    jobs_per_run: Annotated[int, Quantity("Jobs per run", "", 1, 1000)] | None = None
    seed: Annotated[int, Quantity("Seed", "", 0, 2**31 - 1)] | None = None
    command: str = ""
    output: str = ""
    existing: tuple[File, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.field_mm is not None and not 0 < len(set(self.field_mm)) == len(self.field_mm):
            raise InputError("The field sizes must be one or more different numbers.", "field_mm")
        names = [get_base_name(template.name) for template in self.templates]
        if len(set(names)) < len(names):
            raise InputError("Two templates have the same name.", "templates")


@dataclass(frozen=True)
class Campaign(Result):
    """The files to put in the campaign's directory.

    Attributes
    ----------
    files
        The jobs' inputs, and last `shared_files`.
    shared_files
        The files that an extension takes as `existing`, and replaces.
    replaces
        The SHA-256 of each `existing` file that this was extended from.
    archive
        All `files` as one zip file.
    summary
        The numbers of runs, fields and jobs, as a sentence.
    example_job, changes
        The job that differs most from the templates, and its changed lines.
    definitions
        The meaning of each parameter in this code, which the library will record.
    warnings
        What to check before the jobs are run.
    """

    files: tuple[File, ...]
    shared_files: tuple[File, ...]
    replaces: dict[str, str]
    archive: File
    summary: str
    example_job: str
    changes: tuple[LineChange, ...]
    definitions: dict[str, str]
    warnings: tuple[str, ...]

    def write(self, directory: str | os.PathLike[str]) -> None:
        """Write `files` into `directory`. Raises `InputError` rather than overwrite a file."""
        path = Path(directory)
        write_pending_files(path, find_pending_files(path, self.files, self.replaces))


@operation
def write_campaign(request: WriteCampaignRequest) -> ProgressGenerator[Campaign]:
    """Write every job's input from a template, with the run table and scripts that run them.

    Examples
    --------
    >>> plan = dosedesk.plan_runs(parameters=[{"name": "energy_mev", "low": 5.6, "high": 6.4}])
    >>> campaign = dosedesk.write_campaign(plan, code="topas", templates="templates/linac.txt")
    >>> campaign.write("campaign")
    >>> "run.sbatch" in [file.name for file in campaign.files]
    True
    """
    shared = {get_base_name(file.name): file.content for file in request.existing}
    if shared and (missing := [name for name in SHARED_NAMES if name not in shared]):
        raise InputError(f"The campaign to extend lacks {', '.join(missing)}.", "existing")
    manifest = read_manifest(File(MANIFEST_NAME, shared[MANIFEST_NAME])) if shared else None
    settings = _resolve_settings(request, manifest)
    steps = write_campaign_files(request.plan, settings, manifest, shared)
    written = yield from scale_progress(steps, 0.0, 0.8)
    archive = yield from scale_progress(create_archive(written.contents), 0.8, 1.0)
    summary = (
        f"{written.new_job_count} {'more ' if manifest else ''}jobs: {written.new_run_count} runs, "
        f"fields of {', '.join(f'{size:g}' for size in settings.field_mm)} mm, "
        f"{settings.jobs_per_run} per run and field. They are listed at SSD "
        f"{settings.ssd_mm:g} mm, which the template's geometry must have."
    )
    return Campaign(
        tuple(File(name, content) for name, content in written.contents.items()),
        tuple(File(name, written.contents[name]) for name in SHARED_NAMES),
        {get_base_name(file.name): file.compute_sha256() for file in request.existing},
        File("campaign-extension.zip" if manifest else "campaign.zip", archive),
        summary,
        written.example_job,
        tuple(written.changes),
        written.manifest.definitions,
        tuple(written.warnings),
    )


def _resolve_settings(request: WriteCampaignRequest, manifest: Manifest | None) -> CampaignSettings:
    templates = (File(get_base_name(file.name), file.content) for file in request.templates)
    request = replace(request, templates=tuple(sorted(templates, key=lambda file: file.name)))
    values = {field.name: getattr(request, field.name) for field in fields(CampaignSettings)}
    stated = {name: value for name, value in values.items() if value not in (None, "", ())}
    if manifest is None:
        if not (request.templates or request.command or JOB_WRITERS[request.code].is_interactive):
            raise InputError("A template is required: an input of yours that works.", "templates")
        return replace(DEFAULT_SETTINGS, **stated)
    # A library needs the same geometry and curves in every run.
    for name in ("code", "templates", "field_mm", "ssd_mm"):
        if name in stated and stated[name] != getattr(manifest.settings, name):
            raise InputError(
                "This differs from the existing campaign's. Omit it to extend that campaign, or "
                "start a new one in another directory.",
                name,
            )
    return replace(manifest.settings, **stated)
