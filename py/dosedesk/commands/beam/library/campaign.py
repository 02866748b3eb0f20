"""Write every run's input from your own, with the run table and scripts to run them."""

import argparse
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from dosedesk.beam.campaign.directory import (
    find_pending_files,
    read_existing_campaign,
    write_pending_files,
)
from dosedesk.beam.campaign.registry import JOB_WRITERS
from dosedesk.beam.library.write_campaign import Campaign, WriteCampaignRequest, write_campaign
from dosedesk.commands._console import (
    add_json_flag,
    collect_arguments,
    print_json,
    print_rows,
    print_warnings,
    run_with_progress,
)
from dosedesk.files import File
from dosedesk.serialisation import deserialise_record, serialise_record

_SETTINGS = {
    "field_mm": ("30,100,300", "the sides of the square fields (default: 30,100,300)"),
    "ssd_mm": ("MM", "the SSD that the template's geometry has (default: 1000)"),
    "jobs_per_run": ("N", "parallel jobs that share each run's histories (default: 1)"),
    "seed": ("N", "from which all seeds are derived (default: 1)"),
    "command": ("TEXT", "what runs one job, with placeholders such as {input} and {name}"),
    "output": ("PATTERN", "a job's result, such as {name}.3ddose, where the code does not fix it"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN.csv", help="the output of `plan` or `refine`")
    parser.add_argument(
        "--code", required=True, help=f"the Monte Carlo code: {', '.join(JOB_WRITERS)}"
    )
    prompts = ". ".join(f"For {code}, {each.template_prompt}" for code, each in JOB_WRITERS.items())
    parser.add_argument(
        "--template", nargs="+", action="extend", default=[], metavar="FILE", help=prompts
    )
    parser.add_argument(
        "--out",
        required=True,
        metavar="DIRECTORY",
        help="where to write; a campaign there is extended",
    )
    for name, (metavar, description) in _SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=description)
    parser.add_argument("--dry-run", action="store_true", help="show the changes; write nothing")
    add_json_flag(parser)


def run_command(arguments: argparse.Namespace) -> int:
    directory = Path(arguments.out)
    request = collect_arguments(arguments, "code", *_SETTINGS) | {
        "plan": File.read(arguments.plan),
        "templates": list(map(File.read, arguments.template)),
        "existing": read_existing_campaign(directory),
    }
    request_record = deserialise_record(WriteCampaignRequest, request)
    campaign = run_with_progress(write_campaign.run_steps(request_record))
    pending = find_pending_files(directory, campaign.files, campaign.replaces)
    print_warnings(campaign.warnings)
    if not arguments.json:
        _print_preview(campaign)
    if not arguments.dry_run:
        write_pending_files(directory, pending)
    if arguments.json:
        result = serialise_record(campaign) | {"files": [file.name for file in campaign.files]}
        print_json(
            {k: v for k, v in result.items() if k not in ("archive", "shared_files", "replaces")}
        )
    else:
        print("Nothing was written." if arguments.dry_run else f"Written to {directory}.")
    return 0


def _print_preview(campaign: Campaign) -> None:
    print_rows([("Parameter", "Definition"), *campaign.definitions.items()])
    if campaign.changes:
        print(f"\nLines that change, for example in {campaign.example_job}:")
    for (template, number), changes in groupby(campaign.changes, attrgetter("template", "line")):
        print(f"{template}, {f'line {number}' if number else 'appended'}")
        for change in changes:
            for sign, text in (("-", change.before), ("+", change.after)):
                print(*(f"  {sign} {line}\n" for line in text.splitlines()), sep="", end="")
    print(f"\n{campaign.summary}")
