"""A file of notes as prose and formulas, each tied to its place in the file."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

HeadingKind = Literal["section", "slide", "exercise", "box"]


@dataclass(frozen=True)
class Part:
    """A stretch of text with its own line numbers: a whole file, or one cell of a notebook."""

    text: str
    cell: int | None = None

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        """The inverse of `position`."""
        return self._line_starts[line - 1] + column - 1

    @cached_property
    def plain(self) -> str:
        """The text with LF line ends and the same offsets: CRLF becomes a space and LF."""
        return self.text.replace("\r\n", " \n").replace("\r", "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.plain))]


@dataclass(frozen=True)
class Prose:
    """Words between formulas, without markup. A blank line in `text` ends a paragraph, list item or slide."""

    part: Part
    start: int
    text: str
    heading: bool = False


@dataclass(frozen=True)
class Math:
    """One formula: LaTeX without its dollars, with macros expanded and comments and quote marks gone.

    `origins[k]` is the span of `part.text` that produced `text[k]`. What a macro's body produced points to
    the whole call; what its arguments produced points to the arguments.
    """

    part: Part
    start: int
    end: int
    text: str
    origins: tuple[tuple[int, int], ...]
    display: bool
    # Reads the formula again with `part.text[start:end]` replaced, under the same macros: how a fix is rechecked.
    edited: "Callable[[int, int, str], Math]" = field(compare=False, repr=False)
    fault: str = ""  # why it could not be expanded, if so

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The span of `part.text` behind `text[start:end]`."""
        spans = self.origins[start:end]
        if not spans:
            return self.start, self.end
        return min(first for first, _ in spans), max(last for _, last in spans)


@dataclass(frozen=True)
class Directive:
    """A `dualcheck:` comment, such as `assume $C > 0$`: its first word, the rest, and the formulas in the rest."""

    part: Part
    start: int
    verb: str
    text: str
    formulas: tuple[Math, ...] = ()


@dataclass(frozen=True)
class Heading:
    """Where a section, a slide, an exercise or example, or a titled box begins.

    A smaller `level` encloses a larger one. Sections count from 1 to 7, slides are 8, and what stands on a slide is 9.
    """

    part: Part
    start: int
    level: int
    text: str  # with its formulas between dollars; empty if it has no title
    kind: HeadingKind = "section"
    piece: int = 0  # how many of the document's pieces come before it


@dataclass(frozen=True)
class Document:
    path: str
    pieces: tuple[Prose | Math | Directive, ...]
    notices: tuple[str, ...] = ()  # what was skipped and why: an `\input` cycle, say
    headings: tuple[Heading, ...] = ()
