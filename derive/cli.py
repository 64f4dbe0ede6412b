"""The `dualcheck` command: parse the call, run one command, turn what stops it into an exit status."""

import atexit
import gc
import io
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
    # Formulas make millions of small objects and hardly a cycle, so collecting often only costs time.
    gc.set_threshold(1_000_000, 50)
    atexit.register(gc.freeze)
    try:
        options = parse_arguments(arguments)
        return import_module(f"derive.commands.{options.module}").run(options)
    except InputError as error:
        complain(str(error))
        return UNUSABLE
    except KeyboardInterrupt:
        print("dualcheck: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
