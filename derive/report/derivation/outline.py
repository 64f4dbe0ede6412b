"""A report before it has a format. In its prose, mathematics is LaTeX between dollars."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.report.derivation.display import Display
from derive.report.plain import one_line
from derive.report.plots import Plot

TIE = "\u00a0"  # a space at which no line breaks


class Verbatim(str):
    """Words that hold no mathematics, whatever dollars they have: all that comes from a user."""


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Items:
    items: tuple[str, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


Block = Paragraph | Display | Items | Table | Plot


@dataclass(frozen=True)
class Section:
    key: str  # stable: an anchor in HTML, a name in JSON
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Outline:
    title: str
    sections: tuple[Section, ...]

    def plots(self) -> Iterator[Plot]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, Plot))


def typeset(text: str, words: Callable[[str], str], mathematics: Callable[[str], str]) -> str:
    """Prose in one format, given how that format writes words and how it writes LaTeX."""
    line = one_line(text)
    parts = [line] if isinstance(text, Verbatim) else re.split(r"\$([^$]+)\$", line)
    return "".join((mathematics if place % 2 else words)(part) for place, part in enumerate(parts))
