"""Commands that take arguments: what each leaves in the run of tokens."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.read.grammar import environments, words
from derive.read.grammar.tokens import (
    GAP_SPACE,
    OPERATORS,
    PREFIXES,
    WORD_SPACE,
    Token,
    after_scripts,
    at,
    last_base,
    merged,
    visible,
)
from derive.read.grammar.vocabulary import ACCENTS, DELIMITED, FONT_SWITCHES, FONTS, SILENT, WRAPPERS

if TYPE_CHECKING:
    from derive.read.grammar.lexer import Lexer

_STAR = re.compile(r"\*?")
_OPTION = re.compile(r"\*?(?:<[\d+,.\- ]+>)?(?:\[[^\[\]]{0,80}\])?")
_OVERLAY = re.compile(r"<[\d+,.\- ]+>")
_SIZE = re.compile(r"\\(?:left|right|middle|mleft|mright|[bB]igg?[lrm]?)")
_ANNOTATION = re.compile(r"\s*(?:\\limits\s*)?\\?[_^]")
_LENGTH = re.compile(r"\s*(-?)\s*(\d{0,6}\.?\d{0,6})\s*(pt|em|ex|mm|cm|in|mu|px)")
_POINTS = {"pt": 1, "px": 1, "em": 10, "ex": 4.3, "mm": 2.8, "cm": 28, "in": 72, "mu": 0.55}
_EMBEDDED = re.compile(r"\$([^$]*)\$|\\\((.*?)\\\)", re.DOTALL)
_DEGREE = re.compile(r"\s*\[([^\[\]{}]{1,20})\]")
_DEFINING = re.compile(r"(?i:def[a-z.]*)|\\(?:Delta|triangle|vartriangle|bigtriangleup)|[△Δ]")
_ACCENTS_ABOVE = {r"\sim": "tilde", r"\wedge": "hat", r"\to": "bold", r"\rightarrow": "bold", "*": "star", "-": "bar"}
_ACCENTS_ABOVE[r"\rightharpoonup"] = "bold"


def read(lexer: "Lexer", command: str, start: int) -> bool:
    """Read the command's arguments, or return False if it is not one that takes any."""
    if command in _HANDLERS:
        _HANDLERS[command](lexer, command, start)
    elif command in FONTS:
        _font(lexer, command, start)
    elif command in FONT_SWITCHES:
        lexer.font, lexer.scope.styled = FONT_SWITCHES[command], True
    elif command in ACCENTS:
        accent(lexer, start, ACCENTS[command])
    elif command in SILENT:
        lexer.take(_OPTION if SILENT[command] else _OVERLAY)
        for _ in range(SILENT[command]):
            lexer.skip_argument()
    elif command in WRAPPERS:
        lexer.take(_OPTION)
        for _ in range(WRAPPERS[command]):
            lexer.skip_argument()
        with lexer.scoped(start):
            lexer.inside()
    elif command in DELIMITED:
        _delimited(lexer, command, start)
    elif _SIZE.fullmatch(command):
        environments.sized(lexer, command, start)
    else:
        return False
    return True


def put_accent(token: Token, mark: str) -> None:
    if mark == "bold":
        token.font = "unknown" if token.font == "unknown" else "bold"
    else:
        token.marks = (*token.marks, mark)


def accent(lexer: "Lexer", start: int, mark: str) -> None:
    count = len(lexer.tokens)
    with lexer.scoped(start) as scope:
        scope.styled = True
        lexer.inside()
        under = visible(lexer.tokens[count:])
        first = at(under, 0)
        if after_scripts(under, 1) == len(under) and (
            first.kind == "letter" or (first.kind, mark) == ("number", "bold")
        ):
            put_accent(first, mark)
        elif mark == "bar" and first.kind == "number" and len(under) > 2:  # the range 1, n under a bar
            under[0].hint = "overlined"
        elif not lexer.text.startswith(r"\under", start) and first.kind != "words":
            lexer.emit("bad", "an accent covers more than one symbol", start)


def _font(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_STAR)
    font, braces = FONTS[command], lexer.braces()
    text_mode = command.startswith(r"\text") or command.endswith(("box", "emph"))
    source = lexer.text[braces[0] : braces[1]] if braces else ""
    if braces and (text_mode or not font) and words.is_wordy(source, text_mode=text_mode, bold=bool(font)):
        _text(lexer, start, *braces, operator=command.startswith(r"\operator"))
        return
    if text_mode and braces and source[:1].isspace():
        lexer.space += WORD_SPACE
    with lexer.scoped(start, font or lexer.font) as scope:
        scope.styled = True
        lexer.inside()


def _text(lexer: "Lexer", start: int, first: int, last: int, *, operator: bool = False) -> None:
    count = len(lexer.tokens)
    with lexer.scoped(start) as scope:
        scope.styled = True
        for found in _EMBEDDED.finditer(lexer.text, first, last):
            lexer.position = found.start()
            if before := words.plain_text(lexer.text[first : found.start()]).strip():
                lexer.say(before + " ", first)
            lexer.position, stop = found.span(1 if found[1] is not None else 2)
            lexer.run(stop)
            first = found.end()
        lexer.position = last
        if (rest := words.plain_text(lexer.text[first:last])).strip():
            lexer.say(rest, first)
        lexer.position = last + 1
    token = at(lexer.tokens, len(lexer.tokens) - 1)
    if operator and len(lexer.tokens) > count and token.kind == "words" and not words.is_cue(token.text):
        token.kind, token.font = "letter", "text"


def _intertext(lexer: "Lexer", command: str, start: int) -> None:
    if braces := lexer.braces():
        lexer.position = braces[1] + 1
        lexer.emit("newline", "", start)
        text = " ".join(words.plain_text(lexer.text[braces[0] : braces[1]]).split())
        lexer.emit("words", "s.t." if words.classify(text) == [("words", "s.t.")] else text, start).hint = "aside"
        lexer.emit("newline", "", start)


def _reference(lexer: "Lexer", command: str, start: int) -> None:
    lexer.skip_argument()
    lexer.emit("words", "(reference)", start)


def _circled(lexer: "Lexer", command: str, start: int) -> None:
    lexer.skip_argument()
    lexer.emit("gap", "label", start)


def _quad_text(lexer: "Lexer", command: str, start: int) -> None:
    if braces := lexer.braces():
        lexer.space += GAP_SPACE
        _text(lexer, start, *braces)


def _space(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_STAR)
    length = _LENGTH.match(lexer.skip_argument()) if lexer.braces() else lexer.take(_LENGTH)
    if not length or not length[2].strip("."):
        lexer.space += WORD_SPACE if command.endswith("phantom") else GAP_SPACE
    elif not length[1]:
        lexer.space += round(1.8 * float(length[2]) * _POINTS[length[3]])


def _fraction(lexer: "Lexer", command: str, start: int) -> None:
    lexer.emit("binomial" if "binom" in command else "fraction", "", start, lexer.argument(), lexer.argument())


def _root(lexer: "Lexer", command: str, start: int) -> None:
    with lexer.apart() as degree:
        if found := lexer.take(_DEGREE):
            lexer.position = found.start(1)
            lexer.run(found.end(1))
            lexer.position = found.end()
    lexer.emit("root", "", start, lexer.argument(), degree)


def _derivative(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_STAR)
    first = lexer.argument()
    top, bottom = (first, lexer.argument()) if lexer.braces() else ([], first)
    sign = Token("partial", "", start, lexer.position, lexer.scope)
    lexer.emit("fraction", "", start, [sign, *top], [sign, *bottom])


def _delimited(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_OPTION)
    if command == r"\abs" and not lexer.braces():
        lexer.emit("function", "abs", start)
        return
    opening, opener, closing, closer = DELIMITED[command]
    with lexer.scoped(start) as scope:
        scope.styled = True
        lexer.emit(opening, opener, start).hint = "left"
        lexer.inside()
        if command == r"\braket" and lexer.braces():
            lexer.emit("comma", ",", lexer.position)
            lexer.inside()
        lexer.emit(closing, closer, lexer.position).hint = "right"


def _underbrace(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_OPTION)
    if command == r"\cancelto":
        lexer.skip_argument()
    count = len(lexer.tokens)
    with lexer.scoped(start) as scope:
        lexer.inside()
        if "cancel" not in command and lexer.take(_ANNOTATION):
            note = lexer.argument(font="")
            if [token.kind for token in lexer.tokens[count:] if token.kind != "gap"] == ["big"]:
                lexer.emit("sub", "", start, note)  # a brace under min holds its limits
    under = visible(lexer.tokens[count:])
    if len(under) > 1 and _is_operand(under):
        token = Token("brace", "", start, scope.end, lexer.scope)
        token.args, token.space = [under], under[0].space
        lexer.tokens[lexer.tokens.index(under[0], count) :] = [token]


def _is_operand(tokens: list[Token]) -> bool:
    kinds = [token.kind for token in tokens]
    return (
        kinds[0] not in OPERATORS
        and last_base(tokens).kind not in OPERATORS | PREFIXES
        and kinds.count("open") == kinds.count("close")
        and kinds.count("bar") % 2 == 0
        and not any(token.kind == "relation" and token.text not in "<>" for token in tokens)
        and not {"amp", "newline", "words", "link"}.intersection(kinds)
    )


def _stacked(lexer: "Lexer", command: str, start: int) -> None:
    script = "sub" if command == r"\underset" else "sup"
    with lexer.scoped(start) as scope:
        scope.styled = True
        note_start = lexer.position
        note = lexer.argument(font="")
        written = lexer.text[note_start : lexer.position].strip("{} ")
        if [token.kind for token in note] == ["big"]:  # the sign stacked on its limits
            lexer.tokens.append(merged("big", note[0].text, Token("big", "", start, lexer.position, scope)))
            lexer.emit("sub", "", start, lexer.argument(font=""))
            return
        count = len(lexer.tokens)
        lexer.inside()
        base = last_base(lexer.tokens[max(0, count - 1) :])
        if base.kind in ("big", "arg", "nabla", "forall", "function") or (script == "sub" and _takes_limits(base)):
            lexer.emit(script, "", start, note)
        elif base.is_a("relation", "=") and _is_defining(written):
            base.text = ":="
        elif base.kind == "relation" and written == "?":
            base.text = "?" + base.text
        elif base.kind == "letter" and script == "sup" and written in _ACCENTS_ABOVE:
            put_accent(base, _ACCENTS_ABOVE[written])


def _takes_limits(token: Token) -> bool:
    """Whether what is set under the token belongs to it. Under other letters it only gives their size or name."""
    is_operator = token.font in ("text", "unknown") or token.text in ("Pr", "Sigma", "Pi")
    return token.kind == "letter" and (is_operator or token.text == "E" or (token.text, token.font) == ("P", "bb"))


def _is_defining(note: str) -> bool:
    return any(_DEFINING.fullmatch(text) for text in (note, words.plain_text(note).strip()))


def _long_arrow(lexer: "Lexer", command: str, start: int) -> None:
    lexer.take(_OPTION)
    lexer.skip_argument()
    if command == r"\xlongequal":
        lexer.emit("relation", "=", start)
    elif command == r"\xrightarrow":
        lexer.emit("relation", "to", start)
    else:
        lexer.emit("link", "iff" if "left" in command.lower() else "implies", start)


def _negated(lexer: "Lexer", command: str, start: int) -> None:
    sign = at(lexer.argument(), 0)
    if sign.kind == "relation":
        lexer.emit("relation", "!=" if sign.text == "=" else "not" + sign.text, start)
    else:
        lexer.emit("bad", r"\not stands before something other than a relation", start)


_HANDLERS: dict[str, Callable[["Lexer", str, int], None]] = {
    command: handler
    for handler, commands in (
        (_fraction, r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac \binom \dbinom \tbinom"),
        (_root, r"\sqrt"),
        (_derivative, r"\pdv \dv"),
        (environments.environment, r"\begin \end"),
        (environments.plain_tex, r"\pmatrix \cases"),
        (_underbrace, r"\underbrace \overbrace \underbracket \overbracket \cancel \bcancel \xcancel \cancelto"),
        (_stacked, r"\underset \overset \stackrel"),
        (_long_arrow, r"\xrightarrow \xRightarrow \xLeftrightarrow \xleftrightarrow \xlongequal"),
        (_negated, r"\not"),
        (_space, r"\hspace \mspace \kern \mkern \hskip \mskip \phantom \hphantom"),
        (_intertext, r"\intertext \shortintertext"),
        (_reference, r"\ref \eqref \cref \Cref \autoref"),
        (_circled, r"\textcircled \circled"),
        (_quad_text, r"\qq \qqtext"),
    )
    for command in commands.split()
}
