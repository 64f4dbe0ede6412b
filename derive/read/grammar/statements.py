"""A whole formula to its items. A statement that cannot be read does not take the others with it."""

import re

from derive.read.grammar.brackets import nest
from derive.read.grammar.enclosures import item
from derive.read.grammar.expressions import Context, Reader
from derive.read.grammar.layout import cut
from derive.read.grammar.lexer import tokenise
from derive.read.grammar.tokens import (
    ATOMS,
    MAX_DEPTH,
    MAX_LENGTH,
    NOTHING,
    SCRIPTS,
    Part,
    Rejected,
    Token,
    holds,
    is_extremum,
    merged,
    span,
)
from derive.read.tree import Item, Unreadable

_INDEX_T = re.compile(r"_\s*(?:t|\{\s*t(?![a-z]))|\^\s*\{\s*t\s*[-+]")
_LONGEST_SCRAP = 3  # signs and operands


def parse(text: str) -> tuple[Item, ...]:
    """Read one formula's LaTeX, its macros already expanded. Never raises."""
    everything = (0, len(text))
    if len(text) > MAX_LENGTH:
        return (Unreadable(f"it is longer than {MAX_LENGTH:,} characters", span=everything, fault=everything),)
    try:
        parts = cut(tokenise(text))
    except Rejected as rejection:
        return (Unreadable(rejection.reason, span=everything, fault=everything),)
    context = Context(text, t_is_index=_INDEX_T.search(text) is not None)
    return tuple(_item(part, context) for part in parts)


def _item(part: Part, context: Context) -> Item:
    try:
        return item(Reader([], context), part)
    except Rejected as rejection:
        tokens = part if isinstance(part, list) else [part]
        where = span(tokens[0], tokens[-1])
        if _is_fragment(tokens, rejection.token):
            return Unreadable(rejection.reason, fragment=True, span=where, fault=where)
        strays: list[Token] = []
        repaired = _without_strays(tokens, strays, MAX_DEPTH)
        if strays and all(stray.hint != "lone" for stray in strays) and _reads(repaired, context):
            reason = f"{Reader([], context).written(strays[0])} has no partner"
            return Unreadable(reason, True, span=where, fault=span(strays[0], strays[0]))
        culprit = next((token for token in tokens if token.kind == "bad"), rejection.token)
        reason = culprit.text if culprit.kind == "bad" else rejection.reason
        return Unreadable(reason, span=where, fault=where if culprit is NOTHING else span(culprit, culprit))


def _is_fragment(tokens: list[Token], culprit: Token) -> bool:
    """Whether they have no operand at all, or lack what stands at one end and state nothing without it."""
    if any(token.kind in ("bad", "range") or token.font == "unknown" for token in tokens):
        return False
    if not any(token.kind in ATOMS for token in tokens):
        return True
    if holds(tokens[:-1], "relation") or any(map(is_extremum, tokens)) or culprit not in (tokens[0], tokens[-1]):
        return False
    is_short = sum(token.kind not in SCRIPTS for token in tokens) <= _LONGEST_SCRAP
    return tokens[-1].kind == "relation" or (is_short and culprit.kind not in ATOMS)


def _without_strays(tokens: list[Token], strays: list[Token], depth: int) -> list[Token]:
    """The tokens without their unpaired brackets, at any level. Those are added to `strays`."""
    kept = []
    for token in tokens:
        if token.kind == "stray" and (token.text in "()[]{}" or token.hint == "close"):
            strays.append(token)
        elif token.args and depth and token.kind not in ("cases", "matrix", "range"):
            arguments = [_without_strays(nest(argument), strays, depth - 1) for argument in token.args]
            if token.kind not in SCRIPTS or arguments[0] or not token.args[0]:  # `\xi_)` has swallowed its bracket
                kept.append(merged(token.kind, token.text, token, token, *arguments))
        else:
            kept.append(token)
    return kept


def _reads(tokens: list[Token], context: Context) -> bool:
    try:
        Reader(tokens, context).whole(statement=True)
    except Rejected:
        return False
    return True
