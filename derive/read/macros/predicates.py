"""The tests of conditionals. Each reads its operands and gives True, False, or None where only TeX could tell."""

import operator
import re
from collections.abc import Callable, Sequence

from derive.read.macros.definitions import TOGGLE, settled
from derive.read.macros.names import MATH_COMMANDS, in_copy_with_solutions
from derive.read.macros.table import Macros
from derive.read.macros.tokens import SPACES, Stream, Token, spell

NO_VALUE = "-NoValue-"
TRUE, FALSE = "\\BooleanTrue", "\\BooleanFalse"
Test = Callable[[Stream, Macros], bool | None]

_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_COMPARISON = re.compile(r"(-?\d{1,10}) ?([=<>]) ?(-?\d{1,10})")
_START_OF_COMPARISON = re.compile(r"-?(?:\d{1,10} ?(?:[=<>] ?-?\d{0,10})?)?")


def negated(test: Test) -> Test:
    return lambda stream, macros: None if (holds := test(stream, macros)) is None else not holds


def switch(name: str, macros: Macros) -> bool | None:
    r"""The state of `\ifname`. One that a class or a package declares is unknown."""
    macro = macros.get(name)
    if macro is None or macro.doubt:
        return in_copy_with_solutions(name)
    return {"\\iftrue": True, "\\iffalse": False}.get(macro.text)


def _is_defined(name: str, macros: Macros) -> bool:
    return macros.get(name) is not None or name in MATH_COMMANDS or bool(in_copy_with_solutions(name))


def _characters(tokens: Sequence[Token], macros: Macros) -> str | None:
    """The text that the tokens expand to, unless a command is left in it."""
    expanded = settled(tokens, macros)
    return None if any(token.text[0] == "\\" for token in expanded) else spell(expanded)


def _first_character(stream: Stream, macros: Macros) -> str | None:
    while token := stream.next_visible():
        macro = macros.get(token.text)
        if token.text == "\\detokenize":
            if text := spell(stream.argument()):
                return text[0]
        elif macro is None:
            return "\\" if token.text == "\\relax" or token.text in MATH_COMMANDS else _characters([token], macros)
        elif macro.body:
            return (_characters([token], macros) or "")[:1] or None
    return None


def _same_character(stream: Stream, macros: Macros) -> bool | None:
    first, second = _first_character(stream, macros), _first_character(stream, macros)
    return None if first is None or second is None else first == second


def _meaning(token: Token | None, macros: Macros) -> str | None:
    if token is None or token.text in ("\\empty", "\\@empty"):
        return ""
    if macro := macros.get(token.text):
        return None if macro.doubt else macro.text
    is_known = token.text[0] != "\\" or token.text == "\\relax" or _is_defined(token.text, macros)
    return token.text if is_known else "\\undefined"


def _same_meaning(stream: Stream, macros: Macros) -> bool | None:
    if stream.take("\\csname"):  # after `\expandafter`, which makes an undefined name `\relax`
        defined = _name_is_defined(stream, macros)
        return not defined if stream.take("\\relax") and defined is not None else None
    first, second = _meaning(stream.next_visible(), macros), _meaning(stream.next_visible(), macros)
    return None if first is None or second is None else first == second


def _name_is_defined(stream: Stream, macros: Macros) -> bool | None:
    name = _characters(stream.until(("\\endcsname",), short=True), macros)
    return None if name is None else _is_defined("\\" + name, macros)


def _compared(text: str | None) -> bool | None:
    match = _COMPARISON.fullmatch(text or "")
    return bool(_COMPARISONS[match[2]](int(match[1]), int(match[3]))) if match else None


def _numbers(stream: Stream, macros: Macros) -> bool | None:
    text = ""
    while True:
        mark, token = stream.mark(), stream.next()
        more = token and (" " if token.text in SPACES else _characters([token], macros))
        if not more or not _START_OF_COMPARISON.fullmatch((text + more).lstrip()):
            stream.restore(mark)
            return _compared(text.strip())
        text += more


def _ifthen(stream: Stream, macros: Macros) -> bool | None:
    tokens = [token for token in stream.argument() if token.text not in SPACES]
    if tokens and tokens[0].text in ("\\not", "\\NOT"):
        return None if (holds := _proposition(tokens[1:], macros)) is None else not holds
    return _proposition(tokens, macros)


def _proposition(tokens: list[Token], macros: Macros) -> bool | None:
    operands = Stream("", macros.budget)
    operands.push(tokens[1:])
    test = _PROPOSITIONS.get(tokens[0].text) if tokens else None
    if test is None:
        return _compared(_characters(tokens, macros))
    holds = test(operands, macros)
    return None if operands.peek() else holds


def _equal(stream: Stream, macros: Macros) -> bool | None:
    first, second = settled(stream.argument(), macros), settled(stream.argument(), macros)
    if spell(first) == spell(second):
        return True
    # A command that is left could expand to anything, though hardly to nothing.
    is_open = any(token.text[0] == "\\" and token.text not in MATH_COMMANDS for token in (*first, *second))
    return None if is_open and first and second else False


def _is_blank(stream: Stream, macros: Macros) -> bool:
    return not spell(stream.argument())


def _named_switch(prefix: str) -> Test:
    return lambda stream, macros: switch(prefix + spell(stream.argument()), macros)


def _defined(prefix: str) -> Test:
    return lambda stream, macros: _is_defined(prefix + spell(stream.argument()), macros)


_PROPOSITIONS: dict[str, Test] = {
    "\\equal": _equal,
    "\\isempty": _is_blank,
    "\\boolean": _named_switch("\\if"),
    "\\isundefined": negated(_defined("")),
}
# Those that `\else` and `\fi` follow.
PRIMITIVE_TESTS: dict[str, Test] = {
    "\\iftrue": lambda stream, macros: True,
    "\\iffalse": lambda stream, macros: False,
    "\\if": _same_character,
    "\\ifx": _same_meaning,
    "\\ifnum": _numbers,
    "\\ifdefined": _defined(""),
    "\\ifcsname": _name_is_defined,
}
_XPARSE_TESTS: dict[str, Test] = {
    "Value": lambda stream, macros: spell(stream.argument()) != NO_VALUE,
    "NoValue": lambda stream, macros: spell(stream.argument()) == NO_VALUE,
    "Boolean": lambda stream, macros: spell(stream.argument()) == TRUE,
    "Blank": _is_blank,
}
# Those that take their branches as arguments, with the branches that each takes.
CHOICES: dict[str, tuple[Test, str]] = {
    **{f"\\If{name}{ends}": (test, ends) for name, test in _XPARSE_TESTS.items() for ends in ("T", "F", "TF")},
    "\\ifstrempty": (lambda stream, macros: not stream.argument(), "TF"),
    "\\ifstrequal": (lambda stream, macros: spell(stream.argument()) == spell(stream.argument()), "TF"),
    "\\ifblank": (_is_blank, "TF"),
    "\\notblank": (_is_blank, "FT"),
    "\\ifthenelse": (_ifthen, "TF"),
    "\\iftoggle": (_named_switch(TOGGLE), "TF"),
    "\\nottoggle": (_named_switch(TOGGLE), "FT"),
    "\\ifbool": (_named_switch("\\if"), "TF"),
    "\\notbool": (_named_switch("\\if"), "FT"),
    "\\ifdef": (_defined(""), "TF"),
    "\\ifundef": (_defined(""), "FT"),
    "\\ifcsdef": (_defined("\\"), "TF"),
    "\\ifcsundef": (_defined("\\"), "FT"),
    "\\@ifundefined": (_defined("\\"), "FT"),
}
