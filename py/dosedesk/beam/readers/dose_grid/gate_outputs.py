"""The names of the images that GATE's dose actor writes, in MetaImage or as text."""

import re

from dosedesk.beam.readers.companions import split_extension
from dosedesk.beam.readers.text_source import Source
from dosedesk.files import File

# GATE 9, then two generations of opengate.
_UNCERTAINTY_SUFFIXES = ("-Uncertainty", "_uncertainty", "-uncertainty")
_AUXILIARY_SUFFIX = re.compile(r"(?i)[-_](uncertainty|squared|nbofhits|counts|density)$")


def reject_auxiliary_image(source: Source) -> None:
    """Only its name distinguishes such an image from a dose."""
    if suffix := _AUXILIARY_SUFFIX.search(split_extension(source.file.name)[0]):
        raise source.create_error(
            f"By its name, it is GATE's {suffix[1].lower()} image, not a dose. Add the dose image."
        )


def find_uncertainty_file(source: Source) -> File | None:
    """Return the image of relative errors that belongs to the dose in `source`, if present."""
    stem, extension = split_extension(source.file.name)
    return source.companions.find_file(
        *(stem + suffix + extension for suffix in _UNCERTAINTY_SUFFIXES)
    )
