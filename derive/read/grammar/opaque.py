"""What has no algebraic rule: integrals, limits, expectations, divergences. Each is a Call that holds all it shows."""

from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar import bounds, scripts
from derive.read.grammar.tokens import (
    OPERAND_STARTS,
    SCRIPTS,
    Token,
    after_scripts,
    at,
    holds,
    merged,
    split,
    visible,
)
from derive.read.tree import Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader

INTEGRALS = frozenset({"int", "iint", "iiint", "oint"})
OPERATORS = INTEGRALS | {"lim", "liminf", "limsup", "bigcup", "bigcap", "bigotimes", "bigoplus"}
_AVERAGES = {"E": "expectation", "P": "probability", "Pr": "probability"}
_LONGEST_INTEGRAND = 200  # tokens searched for a differential


def _call(name: str, body: Node, limits: bounds.Limits, where: tuple[int, int]) -> Node:
    below, above = limits
    if above is None:
        return tree.Call(name, (body, *below), span=where)
    return tree.Call(name + "_to", (body, *below, above), span=where)


def operator(reader: "Reader") -> Node:
    start, name = reader.position, reader.take().text
    limits = bounds.take(reader)
    body = _integrand(reader) if name in INTEGRALS else reader.signed()
    return _call(name, body, limits, reader.since(start))


def _integrand(reader: "Reader") -> Node:
    """All the terms up to the differential, or one term if there is none."""
    start = reader.position
    differential = _mark_differentials(reader.tokens, start)
    terms = [reader.signed()]
    while reader.position <= differential and reader.peek().kind == "sign":
        terms.append(reader.signed())
    return terms[0] if len(terms) == 1 else tree.Terms(tuple(terms), span=reader.since(start))


def _mark_differentials(tokens: list[Token], start: int) -> int:
    """Makes a function of each `d` in the first term that has one, and gives the place of the last; else -1."""
    found, has_sign = -1, False
    for place in range(start, min(len(tokens), start + _LONGEST_INTEGRAND)):
        token = tokens[place]
        has_sign |= token.kind == "sign"
        if token.kind in ("relation", "comma") or (has_sign and (found >= 0 or token.text in INTEGRALS)):
            break
        if token.is_a("letter", "d") and at(tokens, place + 1).kind == "letter":
            tokens[place], found, has_sign = merged("function", "differential", token), place, False
    return found


def is_average(reader: "Reader") -> bool:
    r"""`\mathbb{E}` before anything, `\mathbb{P}` before brackets, and any E or P with a law under it."""
    token = reader.peek()
    if token.text not in _AVERAGES or token.marks or token.font == "unknown":
        return False
    end = after_scripts(reader.tokens, reader.position + 1)
    following = at(reader.tokens, end)
    if following.kind not in OPERAND_STARTS or (token.text == "P" and following.kind != "group"):
        return False
    written = (other for script in reader.tokens[reader.position + 1 : end] for other in script.args[0])
    return token.font == "bb" or token.text == "Pr" or any(other.is_a("relation", "sim") for other in written)


def average(reader: "Reader") -> Node:
    start, name = reader.position, _AVERAGES[reader.take().text]
    limits = bounds.take(reader)
    group, following = reader.peek(), reader.peek(1)
    # In `E (x - m)^2` and `E (x - m)(y - n)` the round brackets are only a factor.
    is_factor = name == "expectation" and group.text == "()" and following.kind in SCRIPTS | {"group"}
    if is_factor or not group.is_a("group", "()", "[]", "{}"):
        body = reader.signed()
        return _call(name, body, limits, reader.since(start))
    body = reader.read(reader.take().args[0])
    return scripts.attach(reader, _call(name, body, limits, reader.since(start)), start)


def _spells_kl(tokens: list[Token]) -> bool:
    return "".join(token.text for token in tokens) == "KL"


def divergence_length(reader: "Reader") -> int:
    """How many tokens spell KL or D_{KL} before two arguments; 0 if none do."""
    token, following = reader.peek(), reader.peek(1)
    if token.text == "KL":
        length = 1
    elif token.text == "D" and not token.marks and following.kind == "sub" and _spells_kl(following.args[0]):
        length = 2
    else:
        return 0
    group = reader.peek(length)
    return length if group.is_a("group", "()", "[]") and holds(group.args[0], "comma") else 0


def divergence(reader: "Reader") -> Node:
    start = reader.position
    reader.position += divergence_length(reader)
    arguments = tuple(map(reader.read, split(visible(reader.take().args[0]), {"comma"})))
    return scripts.attach(reader, tree.Call("KL", arguments, span=reader.since(start)), start)


def evaluated(reader: "Reader", body: Node, start: int) -> Node:
    """The body, which starts at token `start`, with the bar that follows it: `f|_{x=0}`."""
    reader.take()
    limits = bounds.take(reader)
    return _call("at", body, limits, reader.since(start))
