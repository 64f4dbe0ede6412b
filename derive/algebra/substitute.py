"""Renaming and substitution that never capture an index."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from sympy import Basic, Expr, sympify

from derive.algebra.expr import Entry, Index, Opaque, Total, bound_by, free_indices


@lru_cache(1 << 15)
def _free(node: Basic) -> frozenset[Index]:
    if isinstance(node, Index):
        return frozenset((node,))
    return frozenset().union(*map(_free, node.args)).difference(bound_by(node))


def _rebuilt(node: Basic, change: Callable[[Basic], Basic]) -> Basic:
    args = tuple(map(change, node.args))
    if args == node.args:
        return node
    return args[0] if isinstance(node, Total) and args[0] == 0 else node.func(*args)


def rebound(binder: Basic, avoid: frozenset[Index]) -> Basic:
    """The same node, binding none of the indices to avoid. New names depend on the node alone."""
    clashes = [index for index in bound_by(binder) if index in avoid]
    if not clashes:
        return binder
    taken = {index.name for index in binder.atoms(Index) | avoid}
    names = {}
    for index in clashes:
        name = f"#{index.name.lstrip('#')}'"
        while name in taken:
            name += "'"
        taken.add(name)
        names[index] = Index(name, index.size)
    return _rebuilt(binder, lambda part: rename(part, names))


def rename(node: Basic, names: Mapping[Index, Index]) -> Basic:
    """Replace free indices, all at once."""
    if isinstance(node, Index):
        return names.get(node, node)
    free = _free(node)
    relevant = {old: new for old, new in names.items() if old in free and old != new}
    if not relevant:
        return node
    return _rebuilt(rebound(node, frozenset(relevant.values())), lambda part: rename(part, relevant))


def substitute(node: Basic, entry: Entry, value: Expr) -> Basic:
    """Replace every entry of an array, given its value at the distinct indices of `entry`.

    An Opaque function of the array stays as it is, and so does the array's Inverse.
    """
    value = sympify(value, strict=True)
    outside = frozenset(free_indices(value)).difference(entry.indices)

    def visit(part: Basic) -> Basic:
        if isinstance(part, Entry):
            same = type(part) is type(entry) and part.name == entry.name and len(part.args) == len(entry.args)
            return rename(value, dict(zip(entry.indices, part.indices, strict=True))) if same else part
        if isinstance(part, Opaque) or not part.args:
            return part
        return _rebuilt(rebound(part, outside), visit)

    return visit(node)
