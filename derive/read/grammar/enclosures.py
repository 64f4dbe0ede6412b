"""What brackets and environments hold: groups, norms, inner products, sets, matrices, cases and ranges."""

from typing import TYPE_CHECKING

from derive.read import tree
from derive.read.grammar import matrices
from derive.read.grammar.braces import piecewise_rows
from derive.read.grammar.layout import cut
from derive.read.grammar.tokens import Part, Rejected, Token, holds, span, split, visible
from derive.read.tree import Node

if TYPE_CHECKING:
    from derive.read.grammar.expressions import Reader


def read(reader: "Reader", token: Token) -> Node:
    where, inner = span(token, token), token.args[0]
    if token.kind == "matrix":
        return matrices.read(reader, token)
    if token.kind == "cases":
        rows = piecewise_rows(inner)
        values = tuple(reader.read(value) for value, _ in rows)
        return tree.Cases(values, tuple(_items(reader, condition) for _, condition in rows), span=where)
    if token.text in ("|", "||"):
        return tree.Norm(reader.read(inner), single=token.text == "|", span=where)
    if token.text in ("floor", "ceil"):
        return tree.Call(token.text, (reader.read(inner),), span=where)
    if token.text == "<>":
        return _inner_product(reader, token)
    if token.text == "{}":
        bars = [place for place, sign in enumerate(inner) if sign.kind == "mid"]
        colons = [place for place, sign in enumerate(inner) if sign.text in (":", "s.t.")]
        if bars or colons:
            place = (bars or colons)[0]
            conditions = tuple(item for item in _items(reader, inner[place + 1 :]) if not _is_comma(item))
            return tree.SetOf(reader.read(inner[:place]), conditions, span=where)
    if cells := matrices.spaced_cells(reader, token):
        return tree.Matrix((tuple(map(reader.read, cells)),), span=where)
    subject, *clauses = split(inner, {"mid"})
    items = _arguments(reader, subject)
    for clause in clauses:
        given = _arguments(reader, clause)
        items += (tree.Call("given", given, span=(given[0].span[0], given[-1].span[1])),)
    return tree.Group(items, token.text, span=where)


def _arguments(reader: "Reader", tokens: list[Token]) -> tuple[Node, ...]:
    return tuple(item for part in split(tokens, {"comma"}) for item in _listed(reader, part))


def _listed(reader: "Reader", tokens: list[Token]) -> list[Node]:
    """One item of a list, or several where dots stand in for the commas: `x_1 ... x_n`."""
    tokens = visible(tokens)
    if len(tokens) == 1 and tokens[0].is_a("relation", ":"):  # `X[i, :]`
        return [tree.Special("placeholder", span=span(tokens[0], tokens[0]))]
    dots = [place for place, token in enumerate(tokens) if token.kind == "dots"]
    if len(dots) != 1 or any(token.kind in ("sign", "joint", "relation") for token in tokens):
        return [reader.read(tokens)]
    place = dots[0]
    return [reader.read(part) for part in (tokens[:place], [tokens[place]], tokens[place + 1 :]) if part]


def _is_comma(item: Node) -> bool:
    return isinstance(item, tree.Link) and item.kind in ("comma", "gap", "row")


def _inner_product(reader: "Reader", token: Token) -> Node:
    parts = split(token.args[0], {"comma", "mid"})
    if len(parts) == 2:
        return tree.Inner(reader.read(parts[0]), reader.read(parts[1]), span=span(token, token))
    if len(parts) > 2 and not holds(token.args[0], "mid"):
        return tree.Group(_arguments(reader, token.args[0]), span=span(token, token))
    if len(parts) == 1:
        halves = split(parts[0], {"joint", "stop"})
        if len(halves) == 2 and not any(other.kind == "sign" for other in parts[0]):
            return tree.Inner(reader.read(halves[0]), reader.read(halves[1]), span=span(token, token))
    raise Rejected("angle brackets do not hold two things", token)


def _items(reader: "Reader", tokens: list[Token]) -> tuple[Node, ...]:
    return tuple(item(reader, part) for part in cut(tokens))


def item(reader: "Reader", part: Part) -> Node:
    if isinstance(part, list):
        return reader.child(part).whole(statement=True)
    if part.kind == "range":
        return index_range(reader, part)
    kind = tree.Words if part.kind == "words" else tree.Link
    return kind(part.text, span=span(part, part))


def index_range(reader: "Reader", token: Token) -> Node:
    names = [reader.read(part) for part in split(token.args[0], {"comma"})]
    indices = tuple(name for name in names if isinstance(name, tree.Name))
    if len(indices) < len(names):
        raise Rejected("a quantifier binds something other than names", token)
    first, last, within = (reader.read(part) if part else None for part in token.args[1:])
    return tree.Range(indices, first, last, within, span=span(token, token))
