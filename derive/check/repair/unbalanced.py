"""Mends a bracket that has no partner, where only one mending makes sense."""

import re
from collections.abc import Callable, Iterator

from derive.check.judgement import Judgement
from derive.check.repair.splices import Splice, rewritten, spliced
from derive.interpret.statements import items_of
from derive.read import tree
from derive.read.document import Math
from derive.read.grammar import parse
from derive.read.tree import Node

_MOST_PLACES = 40
_MOST_MEANINGS = 6
_PARTNER = {"(": ")", ")": "(", "[": "]", "]": "["}
_BRACKET = re.compile(r"(\\(?:left|right|[bB]igg?[lr]?)\s*)?(?<!\\)[()\[\]]")
_TERM_END = re.compile(r"\s*(?:[-+=<>&]|\\\\|\\[lg]eq?|(?:\\right|\\[bB]igg?r?)?[)\]]|$)")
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
        return
    yield Splice(*stray.span(), "")
    partner = _partner_of(stray[0])
    if stray[0][-1] in "([":
        for found in _TERM_END.finditer(text, stray.end(), end):
            if text[found.start() - 1] != " ":
                yield Splice(found.start(), found.start(), partner, trails=True)
    else:
        for found in reversed(list(_FACTOR_START.finditer(text, start, stray.start()))):
            yield Splice(found.start(), found.start(), partner)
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


def with_balanced_brackets(judgement: Judgement, proofread: Callable[[Math], list[Judgement] | None]) -> Math | None:
    """`proofread` judges the notes around the formula with an edited one in its place; None once that is too dear."""
    statement, node = judgement.statement, judgement.node
    if not isinstance(node, tree.Unreadable):
        return None
    text = statement.math.text
    meanings: dict[object, Splice] = {}
    for splice in list(_mendings(text, node))[:_MOST_PLACES]:
        items = parse(spliced(text, [splice], node.span))
        if len(items) == 1 and not isinstance(items[0], tree.Unreadable):
            meanings.setdefault(_meaning(items[0]), splice)
    faults: list[tuple[int, Math]] = []
    for splice in list(meanings.values())[:_MOST_MEANINGS]:
        math = rewritten(statement.math, [splice])
        if math is None or len(items_of(math)) != len(items_of(statement.math)):
            continue
        found = proofread(math)
        if found is None:
            return None
        own = {j.verdict for j in found if j.statement.math is math and j.statement.item == statement.item}
        if "proved" in own and not own & {"wrong", "unchecked"}:
            return math
        if "wrong" not in own:
            faults.append((sum(j.verdict in ("wrong", "unchecked") for j in found), math))
    # A definition or a constraint is neither true nor false, but the formulas after it may tell which is meant.
    fewest = [math for count, math in faults if count == min(count for count, _ in faults)]
    return fewest[0] if len(fewest) == 1 and len(meanings) <= _MOST_MEANINGS else None
