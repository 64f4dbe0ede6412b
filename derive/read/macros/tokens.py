"""TeX's tokens, and a stream of them that expansions are pushed onto."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.read.limits import Budget

PARAGRAPH = "\n\n"
SPACES = frozenset({" ", "\n", PARAGRAPH})
# `\begin{name}` is one token, so that an environment can be defined and matched like a command.
TOKEN = re.compile(
    r"\\(?P<side>begin|end) *\{(?P<name>[^{}\\#%\n]{1,60})\}|\\[A-Za-z@]+|\\[^\n]"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?)|(?P<space>\s+)|.",
    re.S,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    trail: tuple[str, ...] = ()  # the macros whose bodies produced it
    frozen: bool = False  # keeps its standard meaning, whatever the document redefines
    doubt: str = ""  # why it may not be printed, if so


class Unexpandable(Exception):
    """A call or a definition is malformed. The message says how."""


_Pending = tuple[Token, "_Pending"] | None
Mark = tuple[int, _Pending, Token]


def token_text(match: re.Match[str]) -> str:
    """The text of a match of TOKEN, with white space and environment names in one spelling."""
    if match.lastgroup == "space":
        return (" ", "\n", PARAGRAPH)[min(match[0].count("\n"), 2)]
    if match.lastgroup == "name":
        return f"\\{match['side']}{{{match['name'].strip()}}}"
    return match[0]


def tokenise(text: str) -> list[Token]:
    return [Token(token_text(m), m.start(), m.end()) for m in TOKEN.finditer(text) if m.lastgroup != "comment"]


def doubted(tokens: Iterable[Token], cause: str) -> list[Token]:
    return [token._replace(doubt=token.doubt or cause) for token in tokens]


def spell(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens cut from `text` on demand, so that a reader can also skip verbatim text by moving `position`."""

    def __init__(self, text: str, budget: Budget, start: int = 0, end: int | None = None) -> None:
        self.text = text
        self.budget = budget
        self.position = start
        self.end = len(text) if end is None else end
        self.comments: list[tuple[int, int]] = []  # the spans of those passed over
        self.last = Token("", start, start)
        self.within_paragraph = False  # whether a blank line ends the search for a closing brace
        self._pending: _Pending = None  # a linked list, so that a mark costs nothing

    @property
    def at_source(self) -> bool:
        return self._pending is None

    def next(self) -> Token | None:
        if self._pending:
            self.last, self._pending = self._pending
            return self.last
        while match := TOKEN.match(self.text, self.position, self.end):
            self.position = match.end()
            if match.lastgroup != "comment":
                self.last = Token(token_text(match), match.start(), self.position)
                return self.last
            self.comments.append(match.span())
        return None

    def push(self, tokens: Sequence[Token]) -> None:
        self.budget.spend(len(tokens))
        for token in reversed(tokens):
            self._pending = (token, self._pending)

    def mark(self) -> Mark:
        return self.position, self._pending, self.last

    def restore(self, mark: Mark) -> None:
        self.position, self._pending, self.last = mark
        while self.comments and self.comments[-1][0] >= self.position:
            self.comments.pop()

    def next_visible(self) -> Token | None:
        while (token := self.next()) and token.text in (" ", "\n"):
            pass
        return token

    def peek(self) -> str:
        """The text of the next token that is not a space."""
        mark = self.mark()
        token = self.next_visible()
        self.restore(mark)
        return token.text if token else ""

    def take(self, text: str, *, adjacent: bool = False) -> bool:
        """Passes over the next token if it is `text`."""
        mark = self.mark()
        token = self.next() if adjacent else self.next_visible()
        if token and token.text == text:
            return True
        self.restore(mark)
        return False

    def argument(self) -> list[Token]:
        """One token, or a group without its braces."""
        mark = self.mark()
        token = self.next_visible()
        if token and token.text == "{":
            try:
                return self.until(("}",))
            except Unexpandable:
                self.restore(mark)
                raise
        if token is None or token.text in ("}", "$", PARAGRAPH) or token.text.startswith("\\end{"):
            self.restore(mark)
            raise Unexpandable("an argument is missing")
        return [token]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        mark = self.mark()
        if not self.take(opening):
            return None
        try:
            return self.until((closing,), short=True)
        except Unexpandable:
            self.restore(mark)
            return None

    def until(self, delimiter: tuple[str, ...], *, short: bool = False) -> list[Token]:
        """The tokens before `delimiter`, which is passed over. Groups hide it."""
        tokens: list[Token] = []
        depth, size, final = 0, len(delimiter), delimiter[-1]
        while token := self.next():
            tokens.append(token)
            if token.text == final and depth == 0 and tuple(t.text for t in tokens[-size:]) == delimiter:
                self.budget.spend(len(tokens) // 4)
                return tokens[:-size]
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or (token.text == PARAGRAPH and (short or self.within_paragraph)):
                break
        self.budget.spend(len(tokens))
        raise Unexpandable(f"a closing {''.join(delimiter)} is missing")
