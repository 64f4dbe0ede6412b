"""The prime as a transpose, as statisticians and economists write it: x'β, λ'(Ax - b), XX'."""

from dataclasses import replace

from derive.notation import names
from derive.notation.letters import FUNCTION_LETTERS
from derive.read import tree
from derive.read.tree import Name, Node

_VECTOR_FAMILIES = ("x", "z", "a", "X", "A")  # α_i' and ξ_i' are second families of numbers


def _is_primed(node: Node) -> bool:
    return isinstance(node, Name) and node.marks.count("prime") == 1


def _turned(node: Node) -> Node:
    assert isinstance(node, Name)
    return tree.Transpose(replace(node, marks=tuple(m for m in node.marks if m != "prime")), span=node.span)


def _multiplies(name: Node, following: Node) -> bool:
    """Whether a primed name stands where only a row vector or a matrix would."""
    if not isinstance(name, Name) or not _is_primed(name) or name.letter == "C":
        return False
    following = following.base if isinstance(following, tree.Power) else following
    if names.indices(name):
        other = isinstance(following, Name) and (not names.indices(following) or following.letter == name.letter)
        return (other or (isinstance(following, tree.Group) and name.letter != "a")) and name.letter in _VECTOR_FAMILIES
    if isinstance(following, tree.Group):
        is_call = len(following.items) == 1 and isinstance(following.items[0], Name)
        return name.letter not in FUNCTION_LETTERS and not is_call  # f'(x + h) and P'(Q) are derivatives
    return isinstance(following, Name) or names.number(following) == 1


def _in_products(node: Node) -> Node:
    if not isinstance(node, tree.Product):
        return node
    factors = list(node.factors)
    for k, factor in enumerate(node.factors):
        leads = k < len(node.joints) and not node.joints[k] and _multiplies(factor, node.factors[k + 1])
        before = node.factors[k - 1] if k and not node.joints[k - 1] else None
        closes = isinstance(before, Name) and _is_primed(factor) and _turned(factor) == tree.Transpose(before)
        if leads or (closes and isinstance(before, Name) and before.letter.isupper()):
            factors[k] = _turned(factor)
    return replace(node, factors=tuple(factors)) if tuple(factors) != node.factors else node


def _in_sums(node: Node) -> Node:
    """The c' of p'A ≤ c' and of c' - p'A."""
    if isinstance(node, tree.Relation):
        return replace(node, sides=tuple(_turned(s) if s and _is_primed(s) else s for s in node.sides))
    if isinstance(node, tree.Terms):
        return replace(node, terms=tuple(_turned(term) if _is_primed(term) else term for term in node.terms))
    return replace(node, term=_turned(node.term)) if isinstance(node, tree.Signed) and _is_primed(node.term) else node


def with_transposes(node: Node) -> Node:
    """A formula that has another sign for the transpose or the inner product keeps its primes as marks."""
    parts = tree.walk(node)
    if not any(map(_is_primed, parts)) or all(_in_products(part) is part for part in parts):
        return node
    if any(isinstance(p, tree.Inner) or (isinstance(p, tree.Transpose) and isinstance(p.base, Name)) for p in parts):
        return node
    node = names.rebuilt(node, _in_products)
    return names.rebuilt(node, _in_sums)
