"""Sums of terms, sums over indices, and the least or greatest over an index."""

from dataclasses import replace
from typing import Any

from sympy import Add, Expr, Integer

from derive.algebra.expr import AllOf, Compare, Condition, Greatest, Holds, Total
from derive.elaborate.calls import opaque
from derive.elaborate.conditions import comparisons, in_set, restrictions
from derive.elaborate.extrema import extremum
from derive.elaborate.scope import Context, Env, Limit, Pending
from derive.elaborate.tensor import Beyond, ShapeError, Slot, Tensor, Unlowerable, mapped
from derive.notation import names
from derive.notation.binding import free_letters, runs_over_index, with_sums_extended, written_letters
from derive.read import tree
from derive.read.tree import Name, Node


def _letters(ctx: Context, big: tree.Big, env: Env) -> list[str]:
    if written := written_letters(big):
        return list(written)
    loose = [letter for letter in dict.fromkeys(free_letters(big.body, False)) if letter not in env.slots]
    loose = [letter for letter in loose if letter not in ctx.outer_letters] or loose
    nested = any(isinstance(part, tree.Big) and not part.below for part in tree.walk(big.body))
    if not loose:
        raise Beyond("a sum has no index", big)
    return loose[:1] if nested else loose


def _end(ctx: Context, slot: Slot, end: Node, env: Env) -> tuple[Node | None, Any]:
    """The size that one end of a range names, if it does, and a way to build that end as a number."""
    first, *rest = end.terms if isinstance(end, tree.Terms) else (end,)
    offsets = [names.number(term) for term in rest]
    if None in offsets or not (isinstance(first, Name) or names.number(first) is not None):
        raise Beyond("it runs over part of a range", end)
    letter = names.index_letter(first) or ""
    if letter in env.slots or (letter in ctx.outer_letters and letter in "ijk"):
        other = ctx.slot(letter, env)
        slot.dim.merge(other.dim)
        return None, lambda: other.index + sum(offsets)
    if isinstance(first, Name):
        return first, lambda: slot.dim.size + sum(offsets)
    return first, lambda: Integer(names.number(first) + sum(offsets))


def bounded(ctx: Context, slot: Slot, first: Node | None, last: Node | None, node: Node, env: Env) -> list[Pending]:
    """Records how far an index runs, and gives the conditions under which it covers only a part of its axis."""
    from_start = first is None or names.number(first) == 1
    to_end = last is None or (isinstance(last, Name) and _end(ctx, slot, last, env)[0] is not None)
    if ctx.variables is not None or names.number(first) == 0 or (from_start and to_end):
        ctx.limits.append(Limit(slot, first, last, node))
        return []
    conditions: list[Pending] = []
    if first is not None and names.number(first) != 1:
        low = _end(ctx, slot, first, env)[1]
        conditions.append(lambda: Compare(slot.index, ">=", low()))
    if last is None:
        ctx.limits.append(Limit(slot, None, None, node))
        return conditions
    named, high = _end(ctx, slot, last, env)
    ctx.limits.append(Limit(slot, None, named, node))

    def below_last() -> Condition:
        is_whole = high() in (slot.dim.size, slot.dim.length)
        return AllOf() if is_whole else Compare(slot.index, "<=", high())

    return [*conditions, below_last]


def _binding(ctx: Context, big: tree.Big, env: Env) -> tuple[list[Slot], Env, list[Pending]]:
    """The indices that the sign binds, and the conditions under it."""
    letters = _letters(ctx, big, env)
    # Inside a definition the author's letters could capture those of the arguments.
    slots = [ctx.hidden() if env.expanding or letter in env.slots else Slot(letter) for letter in letters]
    ctx.dims += [slot.dim for slot in slots]
    inside = env.binding(dict(zip(letters, slots, strict=True)))
    conditions: list[Pending] = []
    first = None
    for item in big.below:
        if isinstance(item, tree.Range):
            conditions += restrictions(ctx, item, inside)
        elif isinstance(item, tree.Relation) and item.signs[0] == "=" and not _has_values(item):
            first = item.sides[1]
        elif isinstance(item, tree.Relation):
            conditions += comparisons(ctx, item, inside)
        elif not written_letters(replace(big, below=(item,))):
            conditions.append(in_set(ctx, slots[0], item, inside))
    for slot in slots:
        conditions += bounded(ctx, slot, first, big.above, big, env)
    return slots, inside, conditions


def _has_values(relation: tree.Relation) -> bool:
    return any(names.indices(name) for name in names.symbols(relation))


def big(ctx: Context, node: tree.Big, env: Env) -> Tensor:
    if node.operator == "prod" and ctx.variables is None:
        return opaque(ctx, node, env)
    if node.operator == "prod":
        raise Beyond("it holds a product over an index", node)
    if node.operator not in ("sum", "min", "max") or (node.operator != "sum" and not runs_over_index(node)):
        return extremum(ctx, node, env)
    if node.operator != "sum" and isinstance(node.body, tree.Terms):
        # In "min_j a_j + b" the b may as well stand outside.
        last = node.body.terms[-1]
        if not set(free_letters(last)) & set(written_letters(node)) and len(node.body.terms) == 2:
            return terms(ctx, tree.Terms((replace(node, body=node.body.terms[0]), last)), env)
    slots, inside, conditions = _binding(ctx, node, env)
    body = ctx.value(node.body, inside)

    def at(*where: object) -> Expr:
        parts = [condition for part in conditions if (condition := part()) != AllOf()]
        if node.operator == "sum":
            return Total(body.at(*where) * (Holds(AllOf(*parts)) if parts else 1), *(slot.index for slot in slots))
        sign = 1 if node.operator == "max" else -1
        return sign * Greatest(sign * body.at(*where), AllOf(*parts), slots[0].index)

    if node.operator != "sum" and len(slots) > 1:
        raise Unlowerable("it takes an extremum over two indices", node)
    return Tensor(body.dims, at, body.row)


def terms(ctx: Context, node: tree.Terms, env: Env) -> Tensor:
    values = [ctx.knob(ctx.value(term, env), env) for term in with_sums_extended(node, {*env.slots, *ctx.free})]
    rank = max(value.rank for value in values)
    if any(value.rank < rank and not value.constant for value in values):
        # In a primal, the b of Xw + b is one intercept for all samples.
        ctx.slip("spread", node, 1.0 if names.keys(node.terms[-1]) == {"b"} <= (ctx.variables or set()) else 1.5)
    if len({value.row for value in values if value.rank == 1}) > 1:
        ctx.slip("row", node, 0.5)
    try:
        return mapped(Add, *values)
    except ShapeError as error:
        raise ShapeError(str(error), node) from error
