"""Symbols' names, and the small questions about trees that every stage asks."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

from derive.read import tree
from derive.read.grammar import unparse
from derive.read.tree import Name, Node

OPTIMUM_MARKS = ("star", "hat", "bar", "tilde")
_OPTIMUM_WORDS = {"opt", "o", "min", "best", "star"}
_ACCENTS = {"hat": r"\hat", "bar": r"\bar", "tilde": r"\tilde"}
_RAISED = {"star": "*", "plus": "+", "minus": "-", "prime": r"\prime"}


def index_letter(node: Node) -> str | None:
    """The index that the node spells, such as "i" or "n'"."""
    if not isinstance(node, Name) or node.below or node.above or node.font == "text":
        return None
    if not (node.letter == "ell" or (len(node.letter) == 1 and node.letter.islower())) or node.letter == "o":
        return None
    return node.letter + "'" * len(node.marks) if set(node.marks) <= {"prime"} else None


def _suffix(node: Node) -> str:
    if isinstance(node, tree.Number):
        return str(node.value)
    if node == Name("o"):
        return "0"  # typed for a zero
    return key(node) if isinstance(node, Name) else f"({''.join(unparse(node).split())})"


@tree.remembered
def indices(name: Name) -> tuple[str, ...]:
    return tuple(letter for node in name.above + name.below if (letter := index_letter(node)))


@tree.remembered
def key(name: Name) -> str:
    """The symbol's name without its running indices: "xi_star", "theta_0"."""
    fixed = [_suffix(node) for node in name.above + name.below if not index_letter(node)]
    return "_".join([name.letter, *fixed, *name.marks])


@tree.remembered
def whole_key(name: Name) -> str:
    """The name where its subscripts are no indices, as in N_s."""
    return "_".join([name.letter, *map(_suffix, name.above + name.below), *name.marks])


def is_computed(name: Name) -> bool:
    """Whether it has a subscript such as i + 1."""
    return not all(isinstance(node, Name | tree.Number) for node in name.above + name.below)


def _position(node: Node) -> int:
    return int(node.value) if isinstance(node, tree.Number) and node.value.denominator == 1 else 0


@tree.remembered
def stem(name: Name) -> Name:
    """The array of which x_1 or K_{12} could be an entry. Entries count from 1, so x_0 is its own stem."""
    above, below = (tuple(node for node in side if not _position(node)) for side in (name.above, name.below))
    return name if (above, below) == (name.above, name.below) else replace(name, above=above, below=below)


def places(name: Name) -> tuple[str, ...]:
    """Its running indices and its fixed positions, in order."""
    found = (index_letter(node) or str(_position(node)) for node in name.above + name.below)
    return tuple(place for place in found if place != "0")


def is_marked(name: Name) -> bool:
    return next(unmarked(name), None) is not None


def unmarked(name: Name) -> Iterator[Name]:
    """The symbols of which this one could be the optimal value."""
    for mark in OPTIMUM_MARKS:
        if mark in name.marks:
            marks = list(name.marks)
            marks.remove(mark)
            yield replace(name, marks=tuple(marks))
    for side in ("below", "above"):
        nodes = getattr(name, side)
        kept = tuple(n for n in nodes if not (isinstance(n, Name) and n.letter in _OPTIMUM_WORDS))
        if kept != nodes:
            yield replace(name, below=kept) if side == "below" else replace(name, above=kept)


def spelling(name: Name) -> str:
    """LaTeX for the symbol without its running indices."""
    text = name.letter
    if len(text) > 1:
        text = rf"\mathrm{{{text}}}" if name.font == "text" else "\\" + text
    for mark in name.marks:
        if mark in _ACCENTS:
            text = f"{_ACCENTS[mark]}{{{text}}}"
    fixed = [spelling(n) if isinstance(n, Name) else _suffix(n) for n in name.below if not index_letter(n)]
    raised = "".join(_RAISED.get(mark, "") for mark in name.marks)
    for sign, script in (("_", "".join(fixed)), ("^", raised)):
        if script:
            text += sign + (script if len(script) == 1 else f"{{{script}}}")
    return text


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with `change` applied to every node, leaves first."""

    def visit(value: Any) -> Any:
        if isinstance(value, Node):
            return rebuilt(value, change)
        return tuple(map(visit, value)) if isinstance(value, tuple) else value

    if not tree.children(node):
        return change(node)
    parts = {f.name: visit(getattr(node, f.name)) for f in fields(node) if f.name != "span"}
    return change(replace(node, **parts))


def _raised_index(node: Node) -> Node:
    """x^i as an indexed x."""
    if isinstance(node, tree.Power) and isinstance(node.base, Name) and node.base.letter != "e":
        raised = index_letter(node.exponent) in ("i", "j") and node.base.font != "bb"
        if raised and not node.base.above:
            return replace(node.base, above=(node.exponent,), span=node.span)
    return node


def _bound_as_word(node: Node) -> Node:
    """The two letters of `ub` or `lb`, for a vector of bounds, as one symbol."""
    if not isinstance(node, tree.Product):
        return node
    for k, (first, second) in enumerate(pairwise(node.factors)):
        base = second.base if isinstance(second, tree.Transpose) else second
        touches_b = base == Name("b") and first.span[1] == base.span[0]
        if isinstance(first, Name) and first in (Name("u"), Name("l")) and touches_b:
            word: Node = Name(f"{first.letter}b", "text", span=(first.span[0], base.span[1]))
            word = word if base is second else tree.Transpose(word, span=(first.span[0], second.span[1]))
            factors = (*node.factors[:k], word, *node.factors[k + 2 :])
            joints = node.joints[:k] + node.joints[k + 1 :]
            return replace(node, factors=factors, joints=joints) if joints else word
    return node


def _basis_as_feature_map(node: Node) -> Node:
    """h(x_i) in an inner product is what others call φ(x_i)."""
    parts = tree.walk(node)
    called = [(name, group) for name, group in applications(node) if name == Name("h") and len(group.items) == 1]
    at_samples = {id(group) for _, group in called if any(map(indices, symbols(group)))}
    turned = {id(part.base) for part in parts if isinstance(part, tree.Transpose)}
    inner = {id(below) for part in parts if isinstance(part, tree.Inner) for below in tree.walk(part)}
    if not at_samples & (turned | inner):
        return node
    return rebuilt(node, lambda part: Name("phi", span=part.span) if part == Name("h") else part)


def as_symbols(node: Node) -> Node:
    """Joins what the grammar, which knows no meanings, leaves as a power or a product but is one symbol."""
    for change in (_raised_index, _bound_as_word):
        if any(change(part) is not part for part in tree.walk(node)):
            node = rebuilt(node, change)
    return _basis_as_feature_map(node)


@tree.remembered
def symbols(node: Node) -> tuple[Name, ...]:
    """The Names that stand for values: not indices, the limits of sums, or sets."""
    if isinstance(node, Name):
        return () if node.font == "bb" else (node,)
    if isinstance(node, tree.Big | tree.Subscript):
        return symbols(node.body if isinstance(node, tree.Big) else node.base)
    parts = () if isinstance(node, tree.Range) else tree.children(node)
    return tuple(name for part in parts for name in symbols(part))


def bare(node: Node) -> Node:
    """The node without the round or square brackets around it."""
    while isinstance(node, tree.Group) and len(node.items) == 1 and node.brackets in ("()", "[]"):
        node = node.items[0]
    return node


def listed(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, tree.Listing) else (node,)


def is_dots(node: Node | None) -> bool:
    return isinstance(node, tree.Special) and node.kind == "dots"


def number(node: Node | None) -> Any:
    """The value of a plain, perhaps signed, number; otherwise None."""
    if isinstance(node, tree.Signed) and node.sign != "±" and isinstance(node.term, tree.Number):
        return -node.term.value if node.sign == "-" else node.term.value
    return node.value if isinstance(node, tree.Number) else None


def head(node: Node | None) -> tuple[Name, tuple[Name, ...] | None] | None:
    """A name and its arguments, for `L`, `L(w, b)` and the like; None for anything else."""
    if isinstance(node, Name):
        return node, None
    if isinstance(node, tree.Product) and len(node.factors) == 2 and node.joints == ("",):
        name, group = node.factors
        if isinstance(name, Name) and isinstance(group, tree.Group) and group.brackets == "()":
            items = [_argument(item) for item in group.items if not is_dots(item)]
            if all(isinstance(item, Name) for item in items):
                return name, tuple(item for item in items if isinstance(item, Name))
    return None


def _argument(node: Node) -> Node:
    """The name behind w*(α) or {α_i} in a list of arguments."""
    if isinstance(node, tree.Group) and node.brackets == "{}" and len(node.items) == 1:
        return node.items[0]
    inner = head(node)
    return inner[0] if inner and inner[0].marks else node


def applications(node: Node) -> Iterator[tuple[Name, tree.Group]]:
    """Each name that stands directly before a bracket, with that bracket."""
    for part in tree.walk(node):
        if isinstance(part, tree.Product):
            for name, group in zip(part.factors, part.factors[1:], strict=False):
                while isinstance(group, tree.Transpose | tree.Power):
                    group = group.base
                if isinstance(name, Name) and isinstance(group, tree.Group):
                    yield name, group


@tree.remembered
def calls(node: Node) -> tuple[tuple[Name, int], ...]:
    return tuple((name, len(group.items)) for name, group in applications(node))


@tree.remembered
def keys(node: Node) -> frozenset[str]:
    return frozenset(map(key, symbols(node)))


def set_letter(node: Node) -> str:
    """What a set and its count have in common: the S of SV, |S| and N_s."""
    return next((name.letter[0].upper() for name in symbols(node)), "")


def family(last: Name) -> Name:
    """x_i, for the last member of `x_1, ..., x_N`."""
    running = (Name("i"),)
    return replace(last, above=running) if last.above else replace(last, below=(*last.below[:-1], *running))
