"""Edits of a formula's expanded text, and the same edits made in the author's source."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.read.document import Math
from derive.read.tree import Node

Span = tuple[int, int]

_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")


@dataclass(frozen=True)
class Splice:
    """`text` in place of the stretch from `start` to `end`."""

    start: int
    end: int
    text: str
    trails: bool = False  # an insertion that belongs to what precedes it
    printed: bool = False  # a formula in our spelling, to be put into the author's


@dataclass(frozen=True)
class Edit:
    cost: float  # low for the slips that authors often make
    splices: tuple[Splice, ...]

    def __add__(self, other: "Edit") -> "Edit":
        return Edit(self.cost + other.cost, self.splices + other.splices)

    @property
    def clashes(self) -> bool:
        return any(first.end > second.start for first, second in pairwise(in_order(self.splices)))

    def lies_in(self, span: Span) -> bool:
        return all(span[0] <= splice.start and splice.end <= span[1] for splice in self.splices)

    def touches(self, span: Span) -> bool:
        return min(splice.start for splice in self.splices) <= span[1] and span[0] <= max(s.end for s in self.splices)

    def moved(self, by: int) -> "Edit":
        return Edit(self.cost, tuple(replace(s, start=s.start + by, end=s.end + by) for s in self.splices))


def edit(cost: float, *splices: Splice) -> Edit:
    return Edit(cost, splices)


def before(node: Node, text: str, printed: bool = False) -> Splice:
    return Splice(node.span[0], node.span[0], text, printed=printed)


def after(node: Node, text: str, printed: bool = False) -> Splice:
    return Splice(node.span[1], node.span[1], text, trails=True, printed=printed)


def instead(node: Node, text: str, printed: bool = False) -> Splice:
    return Splice(*node.span, text, printed=printed)


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    return sorted(splices, key=lambda splice: (splice.start, splice.end, not splice.trails))


def spliced(text: str, splices: Iterable[Splice], span: Span) -> str:
    """The stretch of the text with the splices made. A command is kept apart from a letter after it."""
    pieces, position = [], span[0]
    for splice in in_order(splices):
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    result = ""
    for piece in (*pieces, text[position : span[1]]):
        result += " " * bool(piece[:1].isalpha() and _ENDS_IN_COMMAND.search(result[-30:])) + piece
    return result


def _with_whole_macros(math: Math, start: int, end: int) -> Span:
    """The least stretch around this one that holds all or nothing of what each macro call produced."""
    while True:
        first, last = math.source_span(start, end)
        inside = [k for k, (a, b) in enumerate(math.origins) if first <= a and b <= last]
        wider = min(start, *inside), max(end, inside[-1] + 1)
        if wider == (start, end):
            return wider
        start, end = wider


def _reach(math: Math, splice: Splice) -> Span:
    """The stretch of expanded text whose source has to be rewritten for the splice."""
    if splice.start < splice.end:
        return _with_whole_macros(math, splice.start, splice.end)
    at = splice.start - splice.trails
    beyond = math.origins[at + 1 :] if splice.trails else math.origins[:at]
    return _with_whole_macros(math, at, at + 1) if math.origins[at] in beyond else (splice.start, splice.end)


def in_source(math: Math, splices: Iterable[Splice], respell: Callable[[str], str] = str) -> list[Splice]:
    """The splices at their places in the file. A macro call is spelt out only if the edit falls within its body."""
    groups: list[tuple[Span, list[Splice]]] = []
    reaches = [(_reach(math, splice), splice) for splice in in_order(splices)]
    for reach, splice in sorted(reaches, key=lambda pair: pair[0]):
        own = replace(splice, text=respell(splice.text)) if splice.printed else splice
        if groups and reach[0] < groups[-1][0][1]:
            (start, end), members = groups.pop()
            groups.append(((start, max(end, reach[1])), [*members, own]))
        else:
            groups.append((reach, [own]))
    found = []
    for (start, end), members in groups:
        trails = start == end and members[0].trails
        place = math.source_span(start, end) if start < end else (math.origins[start - trails][trails],) * 2
        found.append(Splice(place[0], place[1], spliced(math.text, members, (start, end)), trails))
    return found


def source_of(math: Math, span: Span, splices: Sequence[Splice] = ()) -> str:
    """How the author writes this stretch, after the splices."""
    if _with_whole_macros(math, *span) != span:
        return spliced(math.text, splices, span)
    return spliced(math.part.text, in_source(math, splices), math.source_span(*span))


def rewritten(math: Math, splices: Iterable[Splice], respell: Callable[[str], str] = str) -> Math | None:
    """The formula read again from its edited source. None where the edit would break the LaTeX."""
    changes = in_order(in_source(math, splices, respell))
    if Edit(0, tuple(changes)).clashes:
        return None
    source = math.part.text
    # One character either side shows whether a command would run into a letter.
    start, end = changes[0].start, changes[-1].end
    command = _ENDS_IN_COMMAND.search(source, max(0, start - 30), start)
    start = command.start() if command else start
    end += source[end : end + 1].isalpha() and end < math.end
    text = spliced(source, changes, (start, end))
    if _nesting(text) != _nesting(source[start:end]):
        return None
    edited = math.edited(start, end, text)
    return None if edited.fault or _unpaired(edited.text) > _unpaired(math.text) else edited


def _nesting(text: str) -> int:
    plain = re.sub(r"\\.", "", text)
    return plain.count("{") - plain.count("}")


def _unpaired(text: str) -> int:
    r"""How many `\left` and `\right` have no partner within their braces and their cell, as TeX demands."""
    waiting, faults = [0], 0
    for token in re.findall(r"\\[A-Za-z]+|\\.|[{}&]", text):
        if token in ("{", r"\begin"):
            waiting.append(0)
        elif token in ("}", r"\end") and len(waiting) > 1:
            faults += waiting.pop()
        elif token in ("&", "\\\\"):
            faults, waiting[-1] = faults + waiting[-1], 0
        elif token == r"\left":
            waiting[-1] += 1
        elif token == r"\right":
            faults, waiting[-1] = faults + (not waiting[-1]), max(0, waiting[-1] - 1)
    return faults + sum(waiting)
