r"""Reads `\newcommand` and its kin. Each reader starts after the defining command and gives names with macros."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from derive.read.limits import MACRO_DEPTH
from derive.read.macros.names import MATH_COMMANDS, in_copy_with_solutions
from derive.read.macros.table import Macro, Macros, Parameter
from derive.read.macros.tokens import SPACES, Stream, Token, Unexpandable, spell, tokenise

Definitions = Iterator[tuple[str, Macro]]
PLAIN = Parameter("plain")
STAR = Parameter("flag", ("*",))
BRACKETS = ("[", "]")
TOGGLE = "\\iftoggle@"  # before the name of one of etoolbox's toggles, to keep it as a switch
_STYLED_SYMBOL = re.compile(r"\\(?:math(?:bb|cal|bf|ds|scr)|bm|boldsymbol)[ {]+(?:\w|\\[A-Za-z]+)\}?")


def make_macro(parameters: Sequence[Parameter], tokens: Sequence[Token], skipped: int = 0) -> Macro:
    """`skipped` parameters come before the one that the body calls #1."""
    count = sum(parameter.kind != "literal" for parameter in parameters) - skipped
    numbers = {str(k + 1): k + skipped for k in range(count)}
    body: list[Token | int] = []
    rest = iter(tokens)
    for token in rest:
        following = next(rest, None) if token.text == "#" else None
        if following is None:
            body.append(token)
        elif following.text in numbers:
            body.append(numbers[following.text])
        else:
            body.extend([token] if following.text == "#" else [token, following])
    return Macro(tuple(parameters), tuple(body), any(token.text in DEFINERS for token in tokens))


def settled(tokens: Sequence[Token], macros: Macros) -> list[Token]:
    """The tokens with each macro that takes no arguments replaced by its meaning, unless that is in doubt."""
    result = []
    pending = [(token, 0) for token in reversed(tokens)]
    while pending:
        token, depth = pending.pop()
        macro = None if token.frozen else macros.get(token.text)
        if macro is None or macro.parameters or macro.doubt or depth > MACRO_DEPTH:
            result.append(token)
        else:
            macros.budget.spend(len(macro.body))
            pending += [(each, depth + 1) for each in reversed(macro.body) if isinstance(each, Token)]
    return result


def _name(stream: Stream) -> str:
    stream.take("*")
    if stream.take("\\csname"):
        return "\\" + spell(stream.until(("\\endcsname",), short=True))
    name = spell(stream.argument())
    if not name.startswith("\\"):
        raise Unexpandable("the name of a macro must start with a backslash")
    return name


def _latex_parameters(stream: Stream) -> list[Parameter]:
    count = spell(stream.optional() or ()) or "0"
    if len(count) != 1 or count not in "0123456789":
        raise Unexpandable("a macro takes 0 to 9 arguments")
    parameters = [PLAIN] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("optional", BRACKETS, tuple(default))
    return parameters


def _xparse_parameters(stream: Stream) -> list[Parameter]:
    letters = Stream("", stream.budget)
    letters.push([token for token in stream.argument() if token.text not in SPACES and token.text not in "+!"])
    parameters = []
    while token := letters.next():
        kind = token.text.lower()
        if kind in ("m", "s"):
            parameters.append(PLAIN if kind == "m" else STAR)
        elif kind == "t":
            parameters.append(Parameter("flag", (spell(letters.argument()),)))
        elif kind in ("o", "g", "d", "r"):
            pair = BRACKETS if kind in "og" else (spell(letters.argument()), spell(letters.argument()))
            default = tuple(letters.argument()) if token.text.isupper() else None
            parameters.append(Parameter("group" if kind == "g" else "optional", pair, default))
        else:
            raise Unexpandable(f"arguments of type {token.text} are not read")
    return parameters


def _command(stream: Stream, macros: Macros) -> Definitions:
    stream.optional("<", ">")
    yield _name(stream), make_macro(_latex_parameters(stream), stream.argument())


def _provided(stream: Stream, macros: Macros) -> Definitions:
    for name, macro in _command(stream, macros):
        if macros.get(name) is None and name not in MATH_COMMANDS:
            yield name, macro


def _document_command(stream: Stream, macros: Macros) -> Definitions:
    yield _name(stream), make_macro(_xparse_parameters(stream), stream.argument())


def _def(stream: Stream, macros: Macros, *, expanded: bool = False) -> Definitions:
    name = _name(stream)
    pattern = [token.text for token in stream.until(("{",), short=True) if token.text not in SPACES]
    runs = [tuple(run) for is_hash, run in groupby(pattern, lambda text: text == "#") if not is_hash]
    parameters = [Parameter("literal", runs.pop(0))] if pattern and pattern[0] != "#" else []
    parameters += [Parameter("until", run[1:]) if run[1:] else PLAIN for run in runs]
    body = stream.until(("}",))
    yield name, make_macro(parameters, settled(body, macros) if expanded else body)


def _let(stream: Stream, macros: Macros) -> Definitions:
    name = _name(stream)
    stream.take("=")
    if token := stream.next_visible():
        yield name, macros.get(token.text) or Macro((), (token._replace(frozen=True),))


def _copy(stream: Stream, macros: Macros) -> Definitions:
    name, original = _name(stream), _name(stream)
    yield name, macros.get(original) or Macro((), (Token(original, 0, 0, frozen=True),))


def _operator(stream: Stream, macros: Macros) -> Definitions:
    name, body = _name(stream), stream.argument()
    is_symbol = _STYLED_SYMBOL.fullmatch(spell(body))  # a common way to name a set or a vector
    yield name, make_macro((), body if is_symbol else [*tokenise("\\operatorname{"), *body, *tokenise("}")])


def _paired(stream: Stream, macros: Macros) -> Definitions:
    yield _name(stream), _delimited(1, stream.argument(), stream.argument(), tokenise("#1"))


def _paired_with_body(stream: Stream, macros: Macros) -> Definitions:
    name, count = _name(stream), len(_latex_parameters(stream))
    yield name, _delimited(count, stream.argument(), stream.argument(), stream.argument())


def _paired_with_affixes(stream: Stream, macros: Macros) -> Definitions:
    name, count = _name(stream), len(_latex_parameters(stream))
    before, left, right, after, body = (stream.argument() for _ in range(5))
    yield name, _delimited(count, left, right, body, before, after)


def _delimited(
    count: int,
    left: list[Token],
    right: list[Token],
    body: list[Token],
    before: Sequence[Token] = (),
    after: Sequence[Token] = (),
) -> Macro:
    tokens = [*before, *tokenise("\\left"), *left, *body, *tokenise("\\right"), *right, *after]
    return make_macro([STAR, Parameter("optional", BRACKETS), *[PLAIN] * count], tokens, skipped=2)


def _environment_with(parameters_of: Callable[[Stream], list[Parameter]]) -> Callable[[Stream, Macros], Definitions]:
    def read(stream: Stream, macros: Macros) -> Definitions:
        stream.take("*")
        stream.optional("<", ">")
        name, parameters = spell(stream.argument()), parameters_of(stream)
        opening, closing = stream.argument(), stream.argument()
        yield f"\\begin{{{name}}}", make_macro(parameters, opening)
        yield f"\\end{{{name}}}", make_macro((), closing)

    return read


def _environment_with_body(stream: Stream, macros: Macros) -> Definitions:
    name = spell(stream.argument())
    parameters = [*_latex_parameters(stream), Parameter("until", (f"\\end{{{name}}}",))]
    body = tokenise(f"#{len(parameters)}")
    tokens = [each for token in stream.argument() for each in (body if token.text == "\\BODY" else [token])]
    yield f"\\begin{{{name}}}", make_macro(parameters, tokens)


def _hidden_environment(stream: Stream, macros: Macros) -> Definitions:
    name = spell(stream.argument())
    if not in_copy_with_solutions(name):
        yield f"\\begin{{{name}}}", Macro((Parameter("until", (f"\\end{{{name}}}",)),), ())


def _state(name: str, state: bool) -> Token:
    with_solutions = in_copy_with_solutions(name)
    return Token("\\iftrue" if (state if with_solutions is None else with_solutions) else "\\iffalse", 0, 0)


def _switch(name: str) -> Definitions:
    for suffix, state in (("true", True), ("false", False)):
        yield f"\\{name[3:]}{suffix}", make_macro((), [Token("\\let", 0, 0), Token(name, 0, 0), _state(name, state)])
    yield name, Macro((), (_state(name, False),))


def _setting(prefix: str, state: bool | None) -> Callable[[Stream, Macros], Definitions]:
    """Sets a switch that is named in braces. With no `state`, a second argument spells it."""

    def read(stream: Stream, macros: Macros) -> Definitions:
        name = prefix + spell(stream.argument())
        value = spell(settled(stream.argument(), macros)).lower() if state is None else str(state).lower()
        doubt = "" if value in ("true", "false") else f"it is set to {value}"
        yield name, Macro((), (_state(name, value == "true"),), doubt=doubt)

    return read


_READERS: tuple[tuple[str, Callable[[Stream, Macros], Definitions]], ...] = (
    ("newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd", _command),
    ("providecommand", _provided),
    ("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand", _document_command),
    ("def gdef", _def),
    ("edef xdef", partial(_def, expanded=True)),
    ("let", _let),
    ("NewCommandCopy LetLtxMacro", _copy),
    ("DeclareMathOperator", _operator),
    ("DeclarePairedDelimiter", _paired),
    ("DeclarePairedDelimiterX", _paired_with_body),
    ("DeclarePairedDelimiterXPP", _paired_with_affixes),
    ("newenvironment renewenvironment", _environment_with(_latex_parameters)),
    ("NewDocumentEnvironment RenewDocumentEnvironment", _environment_with(_xparse_parameters)),
    ("NewEnviron RenewEnviron", _environment_with_body),
    ("excludecomment", _hidden_environment),
    ("newif", lambda stream, macros: _switch(_name(stream))),
    ("newbool newboolean", lambda stream, macros: _switch("\\if" + spell(stream.argument()))),
    ("booltrue", _setting("\\if", True)),
    ("boolfalse", _setting("\\if", False)),
    ("setbool setboolean", _setting("\\if", None)),
    ("toggletrue", _setting(TOGGLE, True)),
    ("newtoggle togglefalse", _setting(TOGGLE, False)),
    ("settoggle", _setting(TOGGLE, None)),
)
DEFINERS = {f"\\{name}": reader for names, reader in _READERS for name in names.split()}
