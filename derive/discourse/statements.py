"""A document as a list of statements, each with the features of the words around it."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from derive.discourse.cues import only_joins
from derive.discourse.features import MENTION, Features, Words
from derive.notation import names
from derive.notation.declarations import listed_range
from derive.notation.dots import with_sums
from derive.notation.labels import Usage, usage_in, with_labels
from derive.notation.primes import with_transposes
from derive.read import tree
from derive.read.document import Directive, Document, Math, Prose
from derive.read.grammar import parse

_ABBREVIATION = re.compile(r"\b(s\. ?t|i\. ?e|e\. ?g|w\.r\.t|supp|subj|resp|opt|eqs?|cf|vs|no|fig|\d+)\.|\.\.+", re.I)
_FULL_STOP = re.compile(r"[.!?](?:\s|$)|[。！？]|\n\s*\n\W*(?=[A-ZА-Я])")
_BLANK_LINE = re.compile(r"\n\s*\n")
_CLOSING_STOP = re.compile(r"(?<![.t])\.(\s|\\[,;!]|\\\\|[}&]|\\end\s*\{[a-zA-Z*]+\})*$")
_LINK_STRENGTH = ("", "gap", "comma", "row", "exists", "or", "implies", "iff")


@dataclass(frozen=True, eq=False)
class Statement:
    number: int
    node: tree.Node
    math: Math
    item: int  # its place among the formula's items
    link: str  # "implies", "iff", "or", "exists", "row", "comma", "gap" or "": how it joins the statement before it
    sentence: int
    paragraph: int
    section: int
    row: int
    features: Features
    ranges: tuple[tree.Range, ...] = ()  # those of its sentence, the nearest first
    range_follows: bool = False  # the first of them stands right after it, in the same row

    @property
    def is_mention(self) -> bool:
        return _is_mention(self.node)

    @cached_property
    def stands_out(self) -> bool:
        """Whether it is displayed, or is set between double dollars at the end of a line."""
        text, start, end = self.math.part.text, self.math.start, self.math.end
        is_doubled = "$$" in text[max(0, start - 2) : start + 2]
        return self.math.display or (is_doubled and not text[end:].lstrip("$ .,\t\r")[:1].strip())

    @cached_property
    def line(self) -> int:
        return self.math.part.position(self.math.source_span(*self.node.span)[0])[0]


def _is_mention(node: tree.Node) -> bool:
    if isinstance(node, tree.Group | tree.Listing):
        return all(map(_is_mention, node.items))
    return isinstance(node, tree.Name | tree.Number | tree.Special) or getattr(node, "fragment", False)


@lru_cache(maxsize=4096)
def _items(text: str) -> tuple[tree.Item, ...]:
    return tuple(with_sums(with_transposes(names.as_symbols(item))) for item in parse(text))


def items_of(math: Math) -> tuple[tree.Item, ...]:
    return (tree.Unreadable(math.fault, span=(0, len(math.text))),) if math.fault else _items(math.text)


@dataclass
class _Draft:
    statement: Statement
    ranges: list[tree.Range] = field(default_factory=list)
    range_follows: bool = False


class Flow:
    """The statements, ranges and directives of one document, in reading order."""

    def __init__(self, document: Document) -> None:
        self.ranges: list[tuple[int, tree.Range]] = []  # each with the number of the next statement
        self.directives: list[tuple[int, Directive]] = []
        self.wordless: list[Math] = []  # formulas with no statement in them
        self._drafts: list[_Draft] = []
        self._lead = self._clause = self._link = self._heading = self._earlier = ""
        self._whole: list[str] = []
        self._sentence = self._paragraph = self._section = self._row = 0
        self._last: _Draft | None = None
        self._waiting: list[tree.Range] = []
        self._after_display = False
        headings = {heading.piece: heading for heading in document.headings}
        for number, piece in enumerate(document.pieces):
            if number in headings:
                self._section += 1
                self._heading = headings[number].text
            if isinstance(piece, Prose):
                self._prose(piece)
            elif isinstance(piece, Math):
                self._formula(piece)
            else:
                self.directives.append((len(self._drafts), piece))
        sections = defaultdict(list)
        for draft in self._drafts:
            sections[draft.statement.section].append(draft.statement.node)
        self.usage: dict[int, Usage] = {section: usage_in(nodes) for section, nodes in sections.items()}
        self.statements = [self._finished(draft) for draft in self._drafts]
        self.formulas = [statement for statement in self.statements if not statement.is_mention]

    def _finished(self, draft: _Draft) -> Statement:
        node = with_labels(draft.statement.node, self.usage[draft.statement.section])
        return replace(draft.statement, node=node, ranges=tuple(draft.ranges), range_follows=draft.range_follows)

    def edited(self, statement: Statement, math: Math, item: int) -> Statement:
        """The statement as it stands in an edited formula."""
        node = with_labels(items_of(math)[item], self.usage[statement.section])
        return replace(statement, node=node, math=math, item=item)

    def _words(self, text: str) -> None:
        self._lead, self._clause = (self._lead + text)[-600:], (self._clause + text)[-600:]
        self._whole.append(text)
        if self._drafts and self._drafts[-1].statement.sentence == self._sentence and text != MENTION:
            words = self._drafts[-1].statement.features.words
            words.after = (words.after + text)[:200]
        if self._last and len((words := self._last.statement.features.words).tail) < 200:
            words.tail += text[:200]

    def _full_stop(self) -> None:
        self._sentence += 1
        self._earlier = "".join(self._whole[-40:])
        self._clause, self._whole, self._waiting = "", [], []

    def _prose(self, prose: Prose) -> None:
        text = f".\n\n{prose.text}.\n\n" if prose.heading else prose.text
        self._paragraph += bool(_BLANK_LINE.search(text))
        if self._after_display and re.match(r"\W*[A-ZА-Я]", text):
            self._full_stop()
        self._after_display &= not text.strip()
        start = 0
        for stop in _FULL_STOP.finditer(_ABBREVIATION.sub(lambda m: "x" * len(m[0]), text)):
            self._words(text[start : stop.end()])
            self._full_stop()
            start = stop.end()
        self._words(text[start:])

    def _formula(self, math: Math) -> None:
        self._row += 1
        if not math.display and self._last and _BLANK_LINE.search(self._lead) and not any(map(str.isalpha, self._lead)):
            self._full_stop()
        count = len(self._drafts)
        for position, item in enumerate(items_of(math)):
            if isinstance(item, tree.Words):
                self._words(f" {item.text} ")
            elif isinstance(item, tree.Link):
                self._row += item.kind == "row"
                self._link = max(self._link, item.kind, key=_LINK_STRENGTH.index)
            elif isinstance(item, tree.Range):
                self._range(item)
            else:
                self._statement(item, math, position)
        if len(self._drafts) == count:
            self.wordless.append(math)
        self._after_display = math.display
        if _CLOSING_STOP.search(math.text[-80:]):
            self._words(". ")
            self._full_stop()

    def _range(self, span: tree.Range) -> None:
        self.ranges.append((len(self._drafts), span))
        self._waiting = [*self._waiting[-7:], span]
        for draft in reversed(self._drafts[-8:]):
            if draft is self._last and draft.statement.row == self._row and not draft.range_follows:
                draft.ranges.insert(0, span)
                draft.range_follows = True
            elif draft.statement.sentence == self._sentence:
                draft.ranges.append(span)

    def _statement(self, node: tree.Node, math: Math, item: int) -> None:
        before = self._last.statement if self._last else None
        is_listed = before and (before.math is math or (before.sentence == self._sentence and only_joins(self._lead)))
        opening = before.features.words.opening or before.features.words if before and is_listed else None
        is_inside = before is not None and before.math is math
        goes_on = bool(before and is_inside and before.row == self._row and "side condition" in before.features)
        words = Words(self._lead, self._clause, opening, is_inside, goes_on, self._heading, whole=self._whole)
        words.sentence_so_far = "".join(self._whole[-40:])
        words.earlier = "" if _BLANK_LINE.search(self._earlier[-4:] + words.sentence_so_far[:4]) else self._earlier
        place = (self._sentence, self._paragraph, self._section, self._row)
        statement = Statement(len(self._drafts), node, math, item, self._link, *place, Features(words))
        self._drafts.append(_Draft(statement, self._waiting[::-1]))
        self.ranges += [(statement.number, span) for span in map(listed_range, tree.walk(node)) if span]
        if statement.is_mention:
            self._words(MENTION)
        else:
            self._lead = self._clause = self._link = ""
            self._last = self._drafts[-1]

    def before(self, statement: Statement, count: int) -> list[Statement]:
        """The nearest statements above it that are more than a lone symbol, in reading order."""
        place = self._place(statement)
        return self.formulas[max(0, place - count) : place]

    def after(self, statement: Statement, count: int) -> list[Statement]:
        place = self._place(statement) + (not statement.is_mention)
        return self.formulas[place : place + count]

    def around(self, statement: Statement, before: int, after: int) -> list[Statement]:
        return [*self.before(statement, before), statement, *self.after(statement, after)]

    def _place(self, statement: Statement) -> int:
        return bisect_left(self.formulas, statement.number, key=lambda other: other.number)
