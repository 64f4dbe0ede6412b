r"""Environments and sized brackets, which together make matrices, cases and systems of rows."""

import re
from typing import TYPE_CHECKING

from derive.read.grammar.grids import flatten
from derive.read.grammar.tokens import MAX_DEPTH, TOO_DEEP, Rejected, Token, at, holds, merged, visible

if TYPE_CHECKING:
    from derive.read.grammar.lexer import Lexer

_OPTION = re.compile(r"\[[^\[\]]{0,80}\]")
_NULL = re.compile(r"\s*\.")
_NAME = re.compile(r"\s*\{([a-zA-Z]*)\*?\}")
_SUBSCRIPT = re.compile(r"\s*_")
_CLOSING_BAR = re.compile(r"\s*\\right\s*(?:\\?\||\\r?[vV]ert)")
_PLACEMENT = re.compile(r"\s*\[[tcblr]\]")
_CLOSING = re.compile(r"\s*(?:\\right|\\[bB]igg?r?)?\s*[)\]]")
_BARS = {"vmatrix": "|", "Vmatrix": "||"}
_MATRICES = (*_BARS, "pmatrix", "bmatrix", "Bmatrix", "psmallmatrix", "bsmallmatrix")
_TABLES = ("array", "matrix", "smallmatrix", "tabular", "subarray")
_WITH_ARGUMENT = ("array", "tabular", "subarray", "alignat", "alignedat", "IEEEeqnarray", "empheq")


def sized(lexer: "Lexer", command: str, start: int) -> None:
    side = "left" if command.endswith("left") else "right" if command.endswith("right") else ""
    bracket = None
    if not lexer.take(_NULL):
        count = len(lexer.tokens)
        with lexer.scoped(start) as scope:
            lexer.inside()
        if len(lexer.tokens) > count:
            bracket = lexer.tokens[-1]
            bracket.start, bracket.end, bracket.scope = start, scope.end, lexer.scope
            bracket.hint = side or {"l": "opens", "r": "closes"}.get(command[-1], bracket.hint)
            if bracket.is_a("relation", "<", ">"):
                bracket.kind = "open" if bracket.text == "<" else "close"
    if side == "left":
        if len(lexer.lefts) > MAX_DEPTH:
            raise Rejected(TOO_DEEP)
        lexer.lefts.append((lexer.tokens, len(lexer.tokens), bracket))
    elif side == "right" and lexer.lefts:
        run, count, opener = lexer.lefts.pop()
        if run is lexer.tokens:
            _close_left(lexer, count, opener, bracket)


def _close_left(lexer: "Lexer", count: int, opener: Token | None, closer: Token | None) -> None:
    r"""A brace with `\right.`, or around rows of statements, holds cases. It is not a bracket."""
    if not opener and closer and closer.is_a("bar", "|") and lexer.sees(_SUBSCRIPT):
        if len(body := visible(lexer.tokens[count:-1])) > 1:  # all of it is evaluated
            lexer.tokens[count:-1] = [merged("brace", "", body[0], body[-1], body)]
        return
    if opener and closer and not (opener.is_a("open", "{") and at(lexer.tokens, count).kind == "row"):
        return
    body = lexer.tokens[count : -1 if closer else None]
    has_rows = holds(body, "row") or holds(body, "newline")
    if opener and opener.text == "{" and has_rows and at(lexer.tokens, count - 1) is opener:
        del lexer.tokens[count - 1 :]
        lexer.emit("cases", "", opener.start, flatten(body, paired=False)).scope = lexer.scope
    elif closer and not opener and closer.text == "}" and has_rows:
        lexer.tokens.pop()
    elif lone := opener or closer:
        lone.hint = "lone"


def _takes_partner(lexer: "Lexer", opener: Token) -> bool:
    if opener.kind == "bar" and opener.hint == "left":
        return lexer.take(_CLOSING_BAR) is not None
    return opener.is_a("open", "(", "[") and lexer.take(_CLOSING) is not None


def plain_tex(lexer: "Lexer", command: str, start: int) -> None:
    lexer.emit("cases" if command == r"\cases" else "matrix", "", start, lexer.argument())


def environment(lexer: "Lexer", command: str, start: int) -> None:
    found = lexer.take(_NAME)
    if command == r"\end" or not found:
        lexer.emit("row", "", start)
        return
    name = found[1]
    stop, end = lexer.partners.get(start, (lexer.stop, lexer.stop))
    stop, end = min(stop, lexer.stop), min(end, lexer.stop)
    lexer.take(_OPTION if name == "empheq" else _PLACEMENT)
    if name in _WITH_ARGUMENT and lexer.braces():
        lexer.skip_argument()
    is_block = lexer.in_matrix and name in _TABLES
    with lexer.apart() as tokens:
        lexer.scope.start = start
        outer, lexer.in_matrix = lexer.in_matrix, name in _MATRICES
        lexer.run(stop)
        lexer.in_matrix = outer
        lexer.position = max(end, lexer.position)
    body = flatten(tokens, paired=name not in _TABLES and "cases" not in name and "matrix" not in name)
    opener = at(lexer.tokens, len(lexer.tokens) - 1)
    if "cases" in name:
        lexer.emit("cases", "", start, body)
    elif name.startswith(("mini", "maxi", "tikz")):
        lexer.emit("bad", f"unknown environment {name}", start)
    elif name in _MATRICES or is_block:
        lexer.emit("matrix", _BARS.get(name, ""), start, body)
    elif name in _TABLES and _takes_partner(lexer, opener):
        lexer.tokens.pop()
        if opener.hint == "left" and lexer.lefts:
            lexer.lefts.pop()
        lexer.emit("matrix", opener.text if opener.kind == "bar" else "", opener.start, body)
    else:
        lexer.emit("row", "", start)
        lexer.tokens += body
        lexer.emit("row", "", lexer.position)
