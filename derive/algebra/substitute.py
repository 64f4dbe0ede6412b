"""Renaming and substitution that never capture an index."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from sympy import Basic, Expr, Tuple, sympify
from sympy.core.symbol import Str

from derive.algebra.build import differentiated, inverse_entry
from derive.algebra.expr import (
    Apply,
    Array,
    Entry,
    Index,
    Inverse,
    Opaque,
    Total,
    Within,
    bound_by,
    free_indices,
    names_in,
)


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
    names = dict(zip(clashes, apart(clashes, Tuple(binder, *avoid)), strict=True))
    return _rebuilt(binder, lambda part: rename(part, names))


def apart(indices: Iterable[Index], node: Basic) -> tuple[Index, ...]:
    """Indices of the same sizes that occur nowhere in the node."""
    taken, made = {index.name for index in node.atoms(Index)}, []
    for index in indices:
        name = f"#{index.name.lstrip('#')}'"
        while name in taken:
            name += "'"
        taken.add(name)
        made.append(Index(name, index.size))
    return tuple(made)


def entry_of(array: Array, *indices: Index) -> Expr:
    return rename(array.body, dict(zip(array.indices, indices, strict=True)))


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
    """Replace every entry of an array, given its value at the distinct indices of `entry`."""
    value = sympify(value, strict=True)
    outside = frozenset(free_indices(value)).difference(entry.indices)
    whole = Array(value, *entry.indices) if entry.indices else value

    def visit(part: Basic) -> Basic:
        if entry.name not in names_in(part):
            return part
        if isinstance(part, Entry):
            if type(part) is type(entry) and len(part.args) == len(entry.args):
                return rename(value, dict(zip(entry.indices, part.indices, strict=True)))
            inverts = isinstance(part, Inverse) and len(entry.indices) == 2
            return inverse_entry(whole, *part.indices) if inverts else part
        if isinstance(part, Opaque | Apply):
            call = part.as_apply() if isinstance(part, Opaque) else part
            arguments = Tuple(*map(visit, call.arguments))
            if type(call) is Apply:
                return differentiated(call.head, arguments, call.by)
            return call.func(call.head, arguments, call.by)
        if isinstance(part, Within):
            return Within(visit(part.array), part.cone)
        if isinstance(part, Str):
            return whole if type(entry) is Entry else part
        return _rebuilt(rebound(part, outside), visit)

    return visit(node)
