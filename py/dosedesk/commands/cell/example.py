"""Write the tables of a synthetic experiment, and print the commands that analyse it."""

import argparse
import shlex
from pathlib import Path

from dosedesk.checks import InputError
from dosedesk.commands import _console
from dosedesk.commands._output import write_output
from dosedesk.commands.alpha._flags import format_flag


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="dish, spheroid or image")
    parser.add_argument("--out", metavar="DIRECTORY", default=".", help="where to write its tables")


def run_command(arguments: argparse.Namespace) -> int:
    example = _console.run_operation("cell.build_example", {"name": arguments.name})
    paths = {role: Path(arguments.out, file["name"]) for role, file in example["files"].items()}
    contents = {paths[role]: file["content"] for role, file in example["files"].items()}
    for path, content in contents.items():
        if path.is_file() and path.read_bytes() != content:
            raise InputError(f"{path} exists with other content; choose another --out.")
    Path(arguments.out).mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        write_output(path, content)

    assay_path = paths.pop("assay", None)
    values = example["values"] | paths
    print(f"# {example['description']}")
    print(_format_command(["dose"], values))
    if assay_path:
        # The fit finds z0, and has no target.
        names = [name for name in values if not name.startswith(("z0", "target"))]
        print(_format_command(["fit", str(assay_path)], {name: values[name] for name in names}))
    return 0


def _format_command(arguments: list[str], values: dict[str, object]) -> str:
    for name, value in values.items():
        arguments += [format_flag(name), str(value)]
    return shlex.join(["dosedesk", "cell", *arguments])
