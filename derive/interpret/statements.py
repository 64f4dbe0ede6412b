"""A document as a list of statements, each with the words around it."""

import re
from dataclasses import dataclass, field

from derive.interpret import names
from derive.interpret.declarations import listed_range
from derive.interpret.primes import with_transposes
from derive.read import tree
from derive.read.document import Directive, Document, Math, Prose
from derive.read.grammar import parse

_ABBREVIATION = re.compile(r"\b(s\. ?t|i\. ?e|e\. ?g|w\.r\.t|supp|subj|resp|opt|eqs?|cf|vs|no|fig|\d+)\.|\.\.+", re.I)
_FULL_STOP = re.compile(r"[.!?](?:\s|$)|[。！？]|\n\s*\n\W*(?=[A-ZА-Я])")
_BLANK_LINE = re.compile(r"\n\s*\n")
_CLOSING_STOP = re.compile(r"(?<![.t])\.(\s|\\[,;!]|\\\\|[}&]|\\end\s*\{[a-zA-Z*]+\})*$")
MENTION = "§"  # stands in the text for a lone symbol


@dataclass(eq=False)
class Statement:
    number: int
    node: tree.Node
    math: Math
    item: int  # its place among the formula's items
    lead: str  # the words since the last statement that is more than a lone symbol
    link: str  # "implies", "iff", "or", "exists", "row", "comma" or "": how it joins that statement
    sentence: int
    paragraph: int
    section: int
    row: int
    tail: str = ""  # the words up to the next such statement
    after: str = ""  # the words up to the next statement of any kind, within its sentence
    ranges: list[tree.Range] = field(default_factory=list)  # those of its sentence, the nearest first
    range_follows: bool = False  # the first of them stands right after it, in the same row

    def __eq__(self, other: object) -> bool:
        """An edited statement still is the statement that it was."""
        return isinstance(other, Statement) and other.number == self.number

    def __hash__(self) -> int:
        return self.number

    @property
    def is_mention(self) -> bool:
        return _is_mention(self.node)

    @property
    def clause(self) -> str:
        """The part of `lead` that lies in this statement's own sentence."""
        return _FULL_STOP.split(_ABBREVIATION.sub(lambda m: m[0].replace(".", "․"), self.lead))[-1].replace("․", ".")


def _is_mention(node: tree.Node) -> bool:
    if isinstance(node, tree.Group | tree.Listing):
        return all(map(_is_mention, node.items))
    return isinstance(node, tree.Name | tree.Number | tree.Special)


def items_of(math: Math) -> tuple[tree.Item, ...]:
    if math.fault:
        return (tree.Unreadable(math.fault, span=(0, len(math.text))),)
    return tuple(with_transposes(names.as_symbols(item)) for item in parse(math.text))


_LINK_STRENGTH = ("", "gap", "comma", "row", "exists", "or", "implies", "iff")


class Flow:
    """The statements, ranges and directives of one document, in reading order."""

    def __init__(self, document: Document) -> None:
        self.statements: list[Statement] = []
        self.ranges: list[tuple[int, tree.Range]] = []  # each with the number of the next statement
        self.directives: list[tuple[int, Directive]] = []
        self.wordless: list[Math] = []  # formulas with no statement in them
        self.sentences: dict[int, str] = {}
        self.headings: dict[int, str] = {}
        self._lead = self._link = ""
        self._sentence = self._paragraph = self._section = self._row = 0
        self._last: Statement | None = None
        self._waiting: list[tuple[int, tree.Range]] = []
        self._after_display = False
        for piece in document.pieces:
            if isinstance(piece, Prose):
                self._prose(piece)
            elif isinstance(piece, Math):
                self._formula(piece)
            else:
                self.directives.append((len(self.statements), piece))

    def _words(self, text: str) -> None:
        self._lead = (self._lead + text)[-600:]
        self.sentences[self._sentence] = (self.sentences.get(self._sentence, "") + text)[-1200:]
        if self.statements and self.statements[-1].sentence == self._sentence and text != MENTION:
            self.statements[-1].after = (self.statements[-1].after + text)[:200]
        if self._last and len(self._last.tail) < 200:
            self._last.tail += text[:200]

    def _prose(self, prose: Prose) -> None:
        text = f".\n\n{prose.text}.\n\n" if prose.heading else prose.text
        if prose.heading:
            self._section += 1
            self.headings[self._section] = prose.text
        self._paragraph += bool(_BLANK_LINE.search(text))
        if self._after_display and re.match(r"\W*[A-ZА-Я]", text):
            self._sentence += 1
        self._after_display &= not text.strip()
        start = 0
        for stop in _FULL_STOP.finditer(_ABBREVIATION.sub(lambda m: "x" * len(m[0]), text)):
            end = stop.end()
            self._words(text[start:end])
            self._sentence += 1
            start = end
        self._words(text[start:])

    def _formula(self, math: Math) -> None:
        self._row += 1
        count = len(self.statements)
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
        if len(self.statements) == count:
            self.wordless.append(math)
        self._after_display = math.display
        if _CLOSING_STOP.search(math.text[-80:]):
            self._words(". ")
            self._sentence += 1

    def _range(self, span: tree.Range) -> None:
        self.ranges.append((len(self.statements), span))
        self._waiting.append((self._sentence, span))
        for statement in reversed(self.statements[-8:]):
            if statement is self._last and statement.row == self._row and not statement.range_follows:
                statement.ranges.insert(0, span)
                statement.range_follows = True
            elif statement.sentence == self._sentence:
                statement.ranges.append(span)

    def _statement(self, node: tree.Node, math: Math, item: int) -> None:
        self._waiting = [pair for pair in self._waiting[-8:] if pair[0] == self._sentence]
        statement = Statement(
            len(self.statements),
            node,
            math,
            item,
            self._lead,
            self._link,
            self._sentence,
            self._paragraph,
            self._section,
            self._row,
            ranges=[span for _, span in reversed(self._waiting)],
        )
        self.statements.append(statement)
        self.ranges += [(statement.number, span) for span in map(listed_range, tree.walk(node)) if span]
        if statement.is_mention:
            self._words(MENTION)
        else:
            self._lead, self._link, self._last = "", "", statement

    def around(self, statement: Statement, before: int, after: int) -> list[Statement]:
        """The nearest statements that are more than a lone symbol, this one among them."""
        reach = self.statements[max(0, statement.number - 4 * before) : statement.number + 4 * after + 1]
        earlier = [s for s in reach if s.number < statement.number and not s.is_mention]
        later = [s for s in reach if s.number > statement.number and not s.is_mention]
        return [*earlier[len(earlier) - min(before, len(earlier)) :], statement, *later[:after]]

    def previous(self, statement: Statement) -> Statement | None:
        first = self.around(statement, 3, 0)
        return first[-2] if len(first) > 1 else None
