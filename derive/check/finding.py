"""What the checker says of one formula. Every output format is made from these."""

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["proved", "tested", "wrong", "warning", "given", "unchecked"]


@dataclass(frozen=True)
class Place:
    """Lines, columns and cells count from 1. `end_column` is just past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None


@dataclass(frozen=True)
class Counterexample:
    values: dict[str, Any]  # sizes as integers; arrays as nested lists of exact numbers in strings, such as "1/2"
    written: str
    correct: str


@dataclass(frozen=True)
class Finding:
    place: Place
    verdict: Verdict
    code: str
    message: str
    source: str  # the text at `place`
    read_as: str = ""  # LaTeX
    assuming: tuple[str, ...] = ()
    follows_from: Place | None = None
    counterexample: Counterexample | None = None
    fix: str | None = None  # replaces `source`; only what `--fix` writes
    suggestion: str | None = None  # an edit that is not sure enough to be written
    problem: str = ""  # the problem that it was held to, in words
    lines: str = ""  # the whole lines around `place`, for display
    # `source` and `fix` with the author's macros expanded, for typesetting.
    written_latex: str = ""
    fix_latex: str = ""


@dataclass(frozen=True)
class FileReport:
    path: str
    findings: tuple[Finding, ...] = ()
    error: str | None = None  # why the file could not be checked
    notices: tuple[str, ...] = field(default=())
