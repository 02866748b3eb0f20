"""The `dosedesk` command.

`dosedesk beam library plan` is the module `dosedesk.commands.beam.library.plan`. Such a module has
a docstring for its help, `add_arguments(parser)`, and `run_command(arguments)`, which returns the
exit status. Only the command that is asked for is imported.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import NoReturn
lazy from pkgutil import iter_modules

from dosedesk import __version__, commands
from dosedesk.checks import InputError

BAD_INPUT = 2
_HELP_WIDTH = 80


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows pipes have no ⟨z1⟩ by default, and an argument may not be valid Unicode.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _dispatch_command(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        print(f"dosedesk: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _discard_output()  # The reader, such as `head`, has closed the pipe.
        return 141
    except OSError as error:
        _discard_output()
        target = error.filename or "standard output"
        print(f"dosedesk: error: {target}: {error.strerror or error}.", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("dosedesk: error: out of memory. Split the job.", file=sys.stderr)
        return BAD_INPUT
    return status


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch_command(argv: list[str]) -> int:
    module: ModuleType = commands
    program = "dosedesk"
    while argv and (child := _import_subcommand(module, argv[0])):
        module, program = child, f"{program} {argv.pop(0)}"
    # Without a width, argparse imports shutil to find one, which slows every command.
    formatter = partial(argparse.HelpFormatter, width=_HELP_WIDTH)
    parser = _Parser(program, None, module.__doc__, formatter_class=formatter, allow_abbrev=False)
    if _is_group(module):
        _list_commands(parser, module)
        parser.parse_args(argv)
        parser.error("a command is required")
    module.add_arguments(parser)
    status: int = module.run_command(parser.parse_args(argv))
    return status


def _is_group(module: ModuleType) -> bool:
    return hasattr(module, "__path__")


def _import_subcommand(group: ModuleType, word: str) -> ModuleType | None:
    name = f"{group.__name__}.{word.replace('-', '_')}"
    is_valid_name = word[:1].isalpha() and word.replace("-", "").isalnum()
    return import_module(name) if is_valid_name and _is_group(group) and find_spec(name) else None


def _list_commands(parser: argparse.ArgumentParser, group: ModuleType) -> None:
    parser.add_argument("--version", action="version", version=f"dosedesk {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for entry in iter_modules(group.__path__):
        word = entry.name.replace("_", "-")
        if child := _import_subcommand(group, word):
            choices.add_parser(word, help=str(child.__doc__).splitlines()[0].replace("%", "%%"))
