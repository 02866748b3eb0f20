"""The Monte Carlo codes that a campaign can be written for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from dosedesk.beam.campaign.codes.beamnrc import BeamnrcWriter
from dosedesk.beam.campaign.codes.generic import GenericWriter
from dosedesk.beam.campaign.codes.primo import PrimoWriter
from dosedesk.beam.campaign.codes.topas import TopasWriter
from dosedesk.beam.campaign.job import JobWriter

JOB_WRITERS: Mapping[str, type[JobWriter]] = {
    "beamnrc": BeamnrcWriter,
    "topas": TopasWriter,
    "primo": PrimoWriter,
    "generic": GenericWriter,
}


# What the page shows for each code.
CODE_DESCRIPTIONS = {
    code: {
        "label": writer.title or "Other code",
        "template_prompt": writer.template_prompt,
        "is_interactive": writer.is_interactive,
    }
    for code, writer in JOB_WRITERS.items()
}

# A type checker cannot follow a computed `Literal`; requests and generated types use it.
if TYPE_CHECKING:
    type Code = str
else:
    type Code = Literal[*JOB_WRITERS]
