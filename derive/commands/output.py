"""Where results, errors and progress go."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from derive.errors import InputError
from derive.report.plain import one_line


def emit(result: str, destination: Path | None) -> None:
    """Write a result to the file that `-o` names, or else to standard output."""
    if result and not result.endswith("\n"):
        result += "\n"
    if destination is None:
        sys.stdout.write(result)
        return
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_text(result, encoding="utf-8", errors="backslashreplace", newline="\n")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {destination}: {error.strerror}") from error


def emit_json(fields: dict[str, object], destination: Path | None) -> None:
    """Write a result as JSON, under the number of its schema."""
    emit(json.dumps({"schema": 1, **fields}, ensure_ascii=False, indent=2), destination)


def complain(message: str) -> None:
    """Say in one line, on standard error, why something could not be done."""
    print(f"dualcheck: error: {one_line(message)}", file=sys.stderr)


def remark(message: str) -> None:
    """Say in one line, on standard error, something that is no part of the result."""
    print(f"dualcheck: {one_line(message)}", file=sys.stderr)


def wants_colour(destination: Path | None) -> bool:
    """Whether a result goes to a terminal whose user has not refused colour."""
    if destination is not None or os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or _is_terminal(sys.stdout.isatty())


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows one line of status on a terminal. The line is wiped at the end."""
    if not _is_terminal(sys.stderr.isatty()):
        yield lambda status: None
        return

    def show(status: str) -> None:
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(f"\r\x1b[K{one_line(status)[: columns - 1]}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")


def _is_terminal(is_tty: bool) -> bool:
    return is_tty and os.environ.get("TERM") != "dumb"
