"""Request fields that hold no file, but that a script may fill from one path."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dosedesk.serialisation import deserialise_record

type Arguments = dict[str, Any]


class PathField(NamedTuple):
    """`read_path` returns the arguments that the path supplies, and the reader's warnings.

    `optional_names` are required by the request, but default to what the path supplies.
    """

    name: str
    description: str
    read_path: Callable[[Arguments], tuple[Arguments, tuple[str, ...]]]
    optional_names: tuple[str, ...] = ()


def _read_run_table(arguments: Arguments) -> tuple[Arguments, tuple[str, ...]]:
    from dosedesk.beam.forward_model.library import LibraryMetadata
    from dosedesk.beam.library.run_files import read_run_files

    run_files = read_run_files(arguments["runs"])
    about = deserialise_record(LibraryMetadata, arguments.get("about", {}))
    request = run_files.create_build_request(about)
    parameters = arguments.get("parameters") or request.parameters
    supplied = {"runs": request.runs, "about": request.about, "parameters": parameters}
    return supplied, tuple(run_files.warnings)


def _read_campaign(arguments: Arguments) -> tuple[Arguments, tuple[str, ...]]:
    from dosedesk.beam.campaign.directory import read_existing_campaign

    return {"existing": read_existing_campaign(arguments["existing"])}, ()


PATH_FIELDS = {
    "beam.library.build": PathField(
        "runs", "path of a run table", _read_run_table, optional_names=("parameters",)
    ),
    "beam.library.write_campaign": PathField("existing", "path of a campaign", _read_campaign),
}


def find_path_field(operation_name: str, field_name: str) -> PathField | None:
    path_field = PATH_FIELDS.get(operation_name)
    return path_field if path_field and path_field.name == field_name else None
