r"""`\if ... \else ... \fi` and the tests that take their branches as arguments."""

import operator
import re
from collections.abc import Callable

from derive.read.macros.definitions import is_for_solutions
from derive.read.macros.standard import commands
from derive.read.macros.table import Macros
from derive.read.macros.tokens import SPACES, Stream, Token, Unexpandable, spell

NO_VALUE = "-NoValue-"
TRUE, FALSE = "\\BooleanTrue", "\\BooleanFalse"

# These start with "if" but have no \fi.
_WITHOUT_FI = commands(
    """iff ifthenelse iftoggle ifbool ifboolexpr ifdef ifundef ifcsdef ifcsundef ifdefempty ifdefstring ifstrempty
    ifstrequal ifblank ifnumcomp ifnumequal ifnumgreater ifnumless iflanguage"""
)
_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_EMPTY_TEST = re.compile(r"\\isempty\{(.*)\}|\\equal\{(.*)\}\{(.*)\}", re.S)


def opens_conditional(name: str) -> bool:
    return name.startswith("\\if") and name not in _WITHOUT_FI


class Conditionals:
    """Skips the branches that TeX would skip. Where a test cannot be settled, the first branch is read."""

    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream = stream
        self._macros = macros
        self._open = 0

    def handle(self, name: str, in_math: bool) -> bool:
        """Acts on the command if it is part of a conditional."""
        if name in _CHOICES:
            self._stream.push(_CHOICES[name](self._stream))
        elif name == "\\fi":
            self._open = max(self._open - 1, 0)
        elif name == "\\else":
            if self._open:
                self._skip_branch()
        elif opens_conditional(name):
            self._open += 1
            if not self._holds(name, in_math):
                self._skip_branch()
        else:
            return False
        return True

    def _holds(self, name: str, in_math: bool) -> bool:
        stream = self._stream
        match name:
            case "\\iffalse":
                return False
            case "\\ifmmode":
                return in_math
            case "\\if":
                return self._value(stream.next_visible()) == self._value(stream.next())
            case "\\ifx":
                return self._meaning(stream.next_visible()) == self._meaning(stream.next_visible())
            case "\\ifdefined":
                token = stream.next_visible()
                return token is not None and (self._macros.get(token.text) is not None or is_for_solutions(token.text))
            case "\\ifnum":
                left, sign, right = (self._value(stream.next_visible()) for _ in range(3))
                if left.isdecimal() and right.isdecimal() and sign in _COMPARISONS and len(left + right) < 20:
                    return bool(_COMPARISONS[sign](int(left), int(right)))
        return True

    def _value(self, token: Token | None) -> str:
        if token is None:
            return ""
        if token.text == "\\detokenize":
            return spell(self._stream.argument()) or self._value(self._stream.next())
        macro = self._macros.get(token.text)
        return spell(each for each in macro.body if isinstance(each, Token)) if macro else token.text

    def _meaning(self, token: Token | None) -> str | None:
        if token is None or token.text in ("\\empty", "\\@empty"):
            return ""
        if token.text.startswith("\\") and token.text != "\\relax" and self._macros.get(token.text) is None:
            return None
        return self._value(token)

    def _skip_branch(self) -> None:
        stream, depth = self._stream, 0
        start, comments = stream.position, len(stream.comments)
        while token := stream.next():
            if token.text == "\\newif":
                stream.next_visible()
            elif opens_conditional(self._value(token) if token.text.startswith("\\if") else ""):
                depth += 1
            elif token.text == "\\else" and depth == 0:
                break
            elif token.text == "\\fi":
                if depth == 0:
                    self._open -= 1
                    break
                depth -= 1
        else:
            self._open -= 1
            stream.budget.spend(stream.position - start)
            raise Unexpandable("a closing \\fi is missing")
        del stream.comments[comments:]


_Choice = Callable[[Stream], list[Token]]


def _choice(test: Callable[[Stream], bool], branches: str = "TF") -> _Choice:
    def choose(stream: Stream) -> list[Token]:
        wanted = "T" if test(stream) else "F"
        return {branch: stream.argument() for branch in branches}.get(wanted, [])

    return choose


def _ifthen(stream: Stream) -> bool:
    match = _EMPTY_TEST.fullmatch(spell(token for token in stream.argument() if token.text not in SPACES))
    return match is None or (match[1] == "" if match[1] is not None else match[2] == match[3])


def _next_character(stream: Stream) -> list[Token]:
    wanted, first, second = spell(stream.argument()), stream.argument(), stream.argument()
    return first if stream.peek() == wanted else second


def _star(stream: Stream) -> list[Token]:
    first, second = stream.argument(), stream.argument()
    return first if stream.take("*") else second


def _each(stream: Stream) -> list[Token]:
    command, items = stream.argument(), stream.argument()
    return [each for item in items if item.text.isalpha() for each in (*command, item)]


_XPARSE_TESTS: dict[str, Callable[[Stream], bool]] = {
    "Value": lambda stream: spell(stream.argument()) != NO_VALUE,
    "NoValue": lambda stream: spell(stream.argument()) == NO_VALUE,
    "Boolean": lambda stream: spell(stream.argument()) == TRUE,
}
_CHOICES: dict[str, _Choice] = {
    **{f"\\If{name}{ends}": _choice(test, ends) for name, test in _XPARSE_TESTS.items() for ends in ("T", "F", "TF")},
    "\\ifstrempty": _choice(lambda stream: not stream.argument()),
    "\\ifblank": _choice(lambda stream: not spell(stream.argument())),
    "\\ifthenelse": _choice(_ifthen),
    "\\@ifstar": _star,
    "\\@ifnextchar": _next_character,
    "\\dualcheck@each": _each,
}
