"""The operation that validates a trained model's file."""

from dataclasses import dataclass

from dosedesk.beam.deepbeam.file_format import read_model
from dosedesk.beam.deepbeam.model import PaperMethod
from dosedesk.checks import ValidatedRecord
from dosedesk.files import File
from dosedesk.operation import operation
from dosedesk.result import Result


@dataclass(frozen=True)
class OpenModelRequest(ValidatedRecord):
    """A trained model to validate.

    Attributes
    ----------
    model
        A file written by `dosedesk beam train`.
    """

    model: File


@dataclass(frozen=True)
class ModelDescription(Result):
    """What a trained model holds.

    Attributes
    ----------
    name, heading
        Its name, and the code, machine and energy that it is for.
    methods
        The fit methods that it serves.
    profiles
        The label and range of each curve that a fit must supply.
    sha256
        Of its file.
    """

    name: str
    heading: str
    methods: tuple[PaperMethod, ...]
    profiles: tuple[str, ...]
    sha256: str


@operation
def open_model(request: OpenModelRequest) -> ModelDescription:
    """Validate a trained model's file, and describe the model.

    Examples
    --------
    >>> from importlib.resources import files
    >>> dosedesk.open_model(files("dosedesk.models") / "beam_setup3.npz").methods
    ('svr', 'refined', 'cnn')
    """
    model = read_model(request.model)
    profiles = tuple(f"{profile.label}, {profile.extent}" for profile in model.profiles)
    return ModelDescription(
        model.name, model.about.heading, model.methods, profiles, request.model.compute_sha256()
    )
