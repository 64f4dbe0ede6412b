r"""`\if ... \else ... \fi` and the tests that take their branches as arguments."""

import re
from collections.abc import Callable

from derive.read.macros.names import commands
from derive.read.macros.predicates import CHOICES, PRIMITIVE_TESTS, switch
from derive.read.macros.table import Macros
from derive.read.macros.tokens import Stream, Token, Unexpandable, doubted, spell

# Tests of etoolbox, xstring and LaTeX itself that take their branches as arguments.
_WITHOUT_FI = re.compile(
    r"\\(?:if(?:boolexpr?|language|inlist\w*|(?:def|cs)(?!ined|name)[a-z]+|(?:num|dim)[a-z]+)|If[A-Z]\w+|@if[a-z@]+)"
)
_STEERING = commands("else fi unless")


def is_conditional(name: str) -> bool:
    """Whether the command is a test, or a part of a conditional."""
    return _needs_fi(name) or name in _STEERING or name in CHOICES or bool(_WITHOUT_FI.fullmatch(name))


def _needs_fi(name: str) -> bool:
    return name.startswith("\\if") and name != "\\iff" and name not in CHOICES and not _WITHOUT_FI.fullmatch(name)


class Conditionals:
    """Skips the branches that TeX would skip. Where a test cannot be settled, every branch is read, in doubt."""

    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream = stream
        self._macros = macros
        self._open = 0
        self._unclosed: set[str] = set()  # unknown tests whose `\fi` was sought in vain

    def handle(self, name: str, in_math: bool) -> bool:
        """Acts on the command if it is part of a conditional."""
        stream = self._stream
        if name in _LOOKING_AHEAD:
            stream.push(_LOOKING_AHEAD[name](stream))
        elif not is_conditional(name):
            return False
        elif name == "\\fi":
            self._open = max(self._open - 1, 0)
        elif name == "\\else":
            if self._open:
                self._skip_branch()
        elif name == "\\unless":
            self._branch(spell(stream.argument()), in_math, wanted=False)
        elif name in CHOICES:
            self._choose(name)
        elif _needs_fi(name) and name not in self._unclosed:
            self._branch(name, in_math, wanted=True)
        else:
            self._doubt_arguments(name)
        return True

    def _choose(self, name: str) -> None:
        test, ends = CHOICES[name]
        holds = test(self._stream, self._macros)
        branches = {end: self._stream.argument() for end in ends}
        if holds is None:
            self._stream.push(doubted([token for branch in branches.values() for token in branch], _cause(name)))
        else:
            self._stream.push(branches.get("T" if holds else "F", []))

    def _branch(self, name: str, in_math: bool, *, wanted: bool) -> None:
        if name in PRIMITIVE_TESTS:
            holds = PRIMITIVE_TESTS[name](self._stream, self._macros)
        else:
            holds = in_math if name == "\\ifmmode" else switch(name, self._macros)
        if holds is None:
            self._doubt_branches(name)
            return
        self._open += 1
        if holds != wanted:
            self._skip_branch()

    def _doubt_branches(self, name: str) -> None:
        mark = self._stream.mark()
        tokens: list[Token] = []
        closing = ""
        try:
            while closing != "\\fi":
                branch, closing = self._read_branch()
                tokens += branch
        except Unexpandable:
            self._stream.restore(mark)
            self._unclosed.add(name)
            self._doubt_arguments(name)
        else:
            self._stream.push(doubted(tokens, _cause(name)))

    def _doubt_arguments(self, name: str) -> None:
        if self._stream.peek() != "{" and not self._stream.peek().startswith("\\"):
            raise Unexpandable("it is an unknown test")
        tokens = self._stream.argument()
        while self._stream.peek() == "{":
            tokens += self._stream.argument()
        self._stream.push(doubted(tokens, _cause(name)))

    def _skip_branch(self) -> None:
        comments = len(self._stream.comments)
        self._open -= 1
        self._open += self._read_branch()[1] == "\\else"
        del self._stream.comments[comments:]

    def _read_branch(self) -> tuple[list[Token], str]:
        r"""The tokens before this conditional's next `\else` or `\fi`, and which of them it is."""
        tokens: list[Token] = []
        depth = 0
        while token := self._stream.next():
            if token.text in ("\\else", "\\fi") and depth == 0:
                return tokens, token.text
            if token.text == "\\fi":
                depth -= 1
            elif token.text.startswith("\\if") and not (tokens and tokens[-1].text == "\\newif"):
                macro = self._macros.get(token.text)
                depth += _needs_fi(token.text) if macro is None else macro.is_switch
            tokens.append(token)
        self._stream.budget.spend(len(tokens))
        raise Unexpandable("a closing \\fi is missing")


def _cause(name: str) -> str:
    return f"what is printed depends on {name}, which only TeX can settle"


def _next_character(stream: Stream) -> list[Token]:
    wanted, first, second = spell(stream.argument()), stream.argument(), stream.argument()
    return first if stream.peek() == wanted else second


def _star(stream: Stream) -> list[Token]:
    first, second = stream.argument(), stream.argument()
    return first if stream.take("*") else second


def _each(stream: Stream) -> list[Token]:
    command, items = stream.argument(), stream.argument()
    return [each for item in items if item.text.isalpha() for each in (*command, item)]


_LOOKING_AHEAD: dict[str, Callable[[Stream], list[Token]]] = {
    "\\@ifstar": _star,
    "\\@ifnextchar": _next_character,
    "\\dualcheck@each": _each,
}
