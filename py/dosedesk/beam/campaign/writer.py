"""All files of a campaign, or of its extension."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from zipfile import ZipFile, ZipInfo

from dosedesk.beam.campaign import scripts
from dosedesk.beam.campaign.document import Document, LineChange, fill_placeholders
from dosedesk.beam.campaign.job import MAX_JOBS, CampaignSettings, Job, JobFiles, JobWriter
from dosedesk.beam.campaign.manifest import MANIFEST_NAME, RUN_TABLE_NAME, Manifest, write_manifest
from dosedesk.beam.campaign.plan_table import PlannedRun, read_plan, write_run_table
from dosedesk.beam.campaign.registry import JOB_WRITERS
from dosedesk.checks import InputError
from dosedesk.files import File
from dosedesk.operation import Progress, ProgressGenerator

# The files that an extension updates. All others are written once.
SHARED_NAMES = (RUN_TABLE_NAME, scripts.SCRIPT_NAME, scripts.BATCH_SCRIPT_NAME, MANIFEST_NAME)
_MAX_CAMPAIGN_BYTES = 64 * 2**20


@dataclass(frozen=True)
class CampaignFiles:
    """`changes` are those of `example_job`, the job that differs most from the templates."""

    contents: dict[str, bytes]
    manifest: Manifest
    new_run_count: int
    new_job_count: int
    example_job: str
    changes: Sequence[LineChange]
    warnings: Sequence[str]


def write_campaign_files(
    plan: File, settings: CampaignSettings, manifest: Manifest | None, shared: Mapping[str, bytes]
) -> ProgressGenerator[CampaignFiles]:
    """Write the jobs of `plan`. To extend a campaign, give its `manifest` and `shared` files."""
    runs, warnings = read_plan(plan, manifest)
    writer = JOB_WRITERS[settings.code](settings, list(runs[0].values))
    definitions = writer.define_parameters()
    jobs = _list_jobs(writer, runs, manifest)
    contents: dict[str, bytes] = {}
    script = [
        shared.get(scripts.SCRIPT_NAME) or scripts.create_script(writer.shell_functions),
        b"\n",
    ]
    rows, example_job, changes, byte_count = [], jobs[0].name, list[LineChange](), 0
    for done_count, job in enumerate(jobs):
        yield Progress(done_count / len(jobs), "Writing the inputs")
        files = writer.write_job(job)
        output, command = _resolve_command(writer, job, files)
        script.append(scripts.format_job_line(job.index, job.name, output, command))
        geometry = {key: job.placeholders[key] for key in ("field_mm", "ssd_mm")}
        rows.append({**job.cells, **geometry, "file": output})
        documents = [item for item in files.inputs.values() if isinstance(item, Document)]
        if sum(document.count_changes() for document in documents) > len(changes):
            example_job = job.name
            changes = [change for document in documents for change in document.list_changes()]
        for name, item in files.inputs.items():
            contents[name] = item if isinstance(item, bytes) else item.encode_content()
            byte_count += len(contents[name])
        if byte_count / (done_count + 1) * len(jobs) > _MAX_CAMPAIGN_BYTES:
            raise InputError(
                f"The inputs would exceed {_MAX_CAMPAIGN_BYTES // 2**20} MB.", "templates"
            )
    for name, content in writer.write_shared_files(jobs).items():
        if name in (*SHARED_NAMES, *contents):
            raise InputError(f"{name} is the name of one of the campaign's own files.", "templates")
        contents[name] = content
    all_runs = (*(manifest.runs if manifest else ()), *(tuple(r.values.values()) for r in runs))
    manifest = Manifest(settings, writer.title, definitions, all_runs, jobs[-1].index + 1)
    table = File(RUN_TABLE_NAME, shared[RUN_TABLE_NAME]) if shared else None
    contents |= {
        RUN_TABLE_NAME: write_run_table(rows, table),
        scripts.SCRIPT_NAME: b"".join(script),
        scripts.BATCH_SCRIPT_NAME: scripts.write_batch_script(
            manifest.job_count, shared.get(scripts.BATCH_SCRIPT_NAME)
        ),
        MANIFEST_NAME: write_manifest(manifest),
    }
    return CampaignFiles(
        contents,
        manifest,
        len(runs),
        len(jobs),
        example_job,
        changes,
        [*warnings, *writer.warnings],
    )


def create_archive(contents: Mapping[str, bytes]) -> ProgressGenerator[bytes]:
    """Return a zip file. It is not compressed, so its bytes are the same on every platform."""
    stream = io.BytesIO()
    with ZipFile(stream, "w") as archive:
        for index, (name, content) in enumerate(contents.items()):
            yield Progress(index / len(contents), "Writing the zip file")
            member = ZipInfo(name)
            member.create_system = 3  # Unix, whose permissions follow.
            member.external_attr = (0o100755 if is_executable(name) else 0o100644) << 16
            archive.writestr(member, content)
    return stream.getvalue()


def is_executable(name: str) -> bool:
    return name in (scripts.SCRIPT_NAME, scripts.BATCH_SCRIPT_NAME)


def _list_jobs(
    writer: JobWriter, runs: Sequence[PlannedRun], manifest: Manifest | None
) -> list[Job]:
    settings = writer.settings
    first_run, first_job = (len(manifest.runs), manifest.job_count) if manifest else (0, 0)
    job_count = first_job + len(runs) * len(settings.field_mm) * settings.jobs_per_run
    if job_count > MAX_JOBS:
        message = f"The campaign would have {job_count:,} jobs; the limit is {MAX_JOBS:,}."
        raise InputError(message, "jobs_per_run")
    jobs = []
    parts = product(enumerate(runs, first_run + 1), settings.field_mm, range(settings.jobs_per_run))
    for index, ((number, run), field_mm, part) in enumerate(parts, first_job):
        stem = f"run{number:03}_f{field_mm:.10g}".replace(".", "p")
        stem += f"_j{part + 1}" if settings.jobs_per_run > 1 else ""
        name = writer.format_job_name(stem, run.values)
        jobs.append(Job(name, index, run.values, run.cells, field_mm, settings))
    return jobs


def _resolve_command(writer: JobWriter, job: Job, files: JobFiles) -> tuple[str, str]:
    """Return the job's output and command: the user's if given, or else the code's own."""
    settings, values, field = job.settings, job.placeholders, "output"
    try:
        output = fill_placeholders(settings.output, values) or files.output
        if output in files.inputs or job.name not in output:
            raise InputError("The output must contain {name}, and differ from the job's inputs.")
        values = values | {"input": next(iter(files.inputs), ""), "file": output}
        field = "command"
        command = fill_placeholders(settings.command, values, scripts.quote_for_shell)
    except InputError as error:
        raise error.prefix_field_path(field) from None
    if not (command or files.command) and not writer.is_interactive:
        writer.add_warning("No command is given or known, so the scripts stop with a message.")
    return output, command or files.command
