"""Where results, errors and progress go."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from derive.errors import InputError
from derive.report.plain import UNPRINTABLE, one_line


def emit(result: str, destination: Path | None) -> None:
    """Write a result to the file that `-o` names, or else to standard output."""
    if result and not result.endswith("\n"):
        result += "\n"
    if destination is None:
        with _writing(None):
            sys.stdout.write(result)
    else:
        emit_bytes(result.encode(errors="backslashreplace"), destination)


def emit_bytes(result: bytes, destination: Path | None) -> None:
    with _writing(destination):
        if destination is None:
            sys.stdout.buffer.write(result)
        else:
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.write_bytes(result)


@contextmanager
def _writing(destination: Path | None) -> Iterator[None]:
    try:
        yield
        if destination is None:
            sys.stdout.flush()
    except OSError as error:
        if destination is None:  # Python would try the same write again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write {destination or 'the result'}: {error.strerror}") from error


def emit_json(fields: Mapping[str, object], destination: Path | None) -> None:
    """Write a result as JSON, under the number of its schema."""
    emit(json_text({"schema": 1, **fields}), destination)


def json_text(fields: Mapping[str, object]) -> str:
    """JSON that keeps letters readable, and escapes every character that a terminal would obey."""
    return UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], json.dumps(fields, ensure_ascii=False, indent=2))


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
