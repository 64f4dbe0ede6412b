"""The places where a bracket that has no partner could be mended."""

import re
from collections.abc import Iterator

from derive.discourse.statements import Statement
from derive.read import tree
from derive.read.grammar import parse
from derive.read.tree import Node
from derive.repair.splices import Splice, spliced

_MOST_PLACES = 40
_MOST_MEANINGS = 4
_PARTNER = {"(": ")", ")": "(", "[": "]", "]": "["}
_BRACKET = re.compile(r"(\\(?:left|right|[bB]igg?[lr]?)\s*)?(?<!\\)[()\[\]]")
_TERM_END = re.compile(r"\s*(?:[-+=<>&]|\\\\|\\[lg]eq?|(?:\\right|\\[bB]igg?r?)?[)\]]|$)")
_RELATION = re.compile(r"[=<>≤≥]|\\[lg]eq?(?:slant)?(?![A-Za-z])")
_SUBSCRIPT = re.compile(r"_(?=[^_]*$)")
_FACTOR_END = re.compile(r" |\^")
_FACTOR_START = re.compile(r"(?<![\^_\\A-Za-z{])(?:\\[A-Za-z]+|[A-Za-z0-9(\[])")


def _partner_of(bracket: str) -> str:
    sizing = re.sub(
        r"left|right|(?<=g)[lr]", lambda m: {"left": "right", "right": "left", "l": "r", "r": "l"}[m[0]], bracket[:-1]
    )
    return sizing + _PARTNER[bracket[-1]]


def _mendings(text: str, node: tree.Unreadable) -> Iterator[Splice]:
    """The stray bracket taken out, its partner put in, or another of its kind taken out."""
    start, end = node.span
    stray = _BRACKET.search(text, *node.fault)
    if stray is None:
        bar = text[slice(*node.fault)]
        starts = _FACTOR_START.finditer(text, start, node.fault[0]) if "|" in bar else ()
        yield from [Splice(found.start(), found.start(), bar) for found in starts][::-1]
        return
    if swallowed := re.compile(r"_(?=\s*[)\]])").search(text, start, end):
        letters = dict.fromkeys(re.findall(r"_\{?([a-z])(?![a-z])", text[start:end]))
        yield from (Splice(swallowed.end(), swallowed.end(), letter, trails=True) for letter in letters)
        return
    yield Splice(*stray.span(), "")
    partner = _partner_of(stray[0])
    # The partner is on the same side of the relation, and likeliest far off. Limits and indices are passed over.
    level = re.sub(r"[_^]\{[^{}]*\}", lambda script: script[0][0] + "~" * (len(script[0]) - 1), text)
    relations = [found.start() for found in _RELATION.finditer(level, start, end)]
    if stray[0][-1] in "([":
        last = min((at for at in relations if at >= stray.end()), default=end)
        for pattern in (_SUBSCRIPT, _TERM_END, _FACTOR_END):
            places = [found.start() for found in pattern.finditer(level, stray.end(), last)]
            # An index goes on a bracket only where nothing in it has one.
            places = [at for at in places[::-1] if pattern is not _SUBSCRIPT or "_" not in level[stray.end() : at]]
            yield from (Splice(at, at, partner, trails=True) for at in places if text[at - 1] not in " &+-")
    else:
        first = max((at + 1 for at in relations if at < stray.start()), default=start)
        places = [found.start() for found in _FACTOR_START.finditer(level, first, stray.start())]
        yield from (Splice(at, at, partner) for at in places)
    for other in _BRACKET.finditer(text, start, end):
        if other[0][-1] == stray[0][-1] and other.span() != stray.span():
            yield Splice(*other.span(), "")


def _meaning(node: Node | None) -> object:
    """Equal for trees that differ only in idle brackets."""
    if isinstance(node, tree.Group) and len(node.items) == 1:
        return _meaning(node.items[0])
    if isinstance(node, tree.Signed) and node.sign == "+":
        return _meaning(node.term)
    if node is None or isinstance(node, tree.Name | tree.Number):
        return node
    kind = type(node).__name__, getattr(node, "sign", ""), getattr(node, "signs", ())
    flat: list[object] = []
    for child in map(_meaning, tree.children(node)):
        merges = isinstance(node, tree.Product | tree.Terms) and isinstance(child, tuple) and child[0] == kind
        flat += child[1:] if isinstance(child, tuple) and merges else [child]
    return kind, *flat


def balancings(statement: Statement) -> list[Splice]:
    """One mending for each meaning that the formula could have."""
    node, text = statement.node, statement.math.text
    meanings: dict[object, Splice] = {}
    for splice in list(_mendings(text, node))[:_MOST_PLACES] if isinstance(node, tree.Unreadable) else ():
        items = parse(spliced(text, [splice], node.span))
        if len(items) == 1 and not isinstance(items[0], tree.Unreadable):
            meaning = _meaning(items[0])
            if meaning not in meanings or (meanings[meaning].text and not splice.text):
                meanings[meaning] = splice
    found = list(meanings.values())
    # Taking a bracket out is the neater edit, but a lost partner is the likelier slip.
    return [*reversed(found[:2]), *found[2:_MOST_MEANINGS]]
