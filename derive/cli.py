"""The `dualcheck` command: parse the call, run one command, turn what stops it into an exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from derive.commands import UNUSABLE
from derive.commands.arguments import parse_arguments
from derive.commands.output import complain
from derive.errors import InputError

# What a shell reports for a process that these signals end.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        # Formulas are Unicode, whatever the locale; a file's name may not even be that.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = parse_arguments(arguments)
        status: int = import_module(f"derive.commands.{options.module}").run(options)
        sys.stdout.flush()
    except InputError as error:
        complain(str(error))
        return UNUSABLE
    except KeyboardInterrupt:
        print("dualcheck: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status
