"""Sums of terms, sums over indices, and the least or greatest over an index."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add

from derive.algebra.expr import AllOf, Greatest, Holds, Index, Total
from derive.interpret import names
from derive.interpret.conditions import Pending, comparisons, in_set, restrictions
from derive.interpret.definitions import runs_over_index
from derive.interpret.scope import Context, Env, Limit
from derive.interpret.tensor import ShapeError, Slot, Tensor, Unlowerable, mapped
from derive.read import tree
from derive.read.tree import Name, Node

FIRST, LAST = "#first", "#last"


def written_letters(big: tree.Big) -> list[str]:
    letters: list[str | None] = []
    for item in big.below:
        if isinstance(item, tree.Range):
            letters += map(names.index_letter, item.indices)
            continue
        subject = item.sides[0] if isinstance(item, tree.Relation) else item
        if isinstance(item, tree.Relation) and names.number(subject) is not None:
            subject = item.sides[1]
        parts = subject.factors if isinstance(subject, tree.Product) else names.listed(subject) if subject else ()
        for part in parts:
            own = names.index_letter(part)
            letters += [own] if own else names.indices(part) if isinstance(part, Name) and not letters else ()
    return list(dict.fromkeys(filter(None, letters)))


def free_letters(node: Node, bare_sums_bind: bool = True) -> Iterator[str]:
    """The index letters that no sum within the node binds."""
    if isinstance(node, Name):
        yield from names.indices(node)
    elif isinstance(node, tree.Big):
        bound = written_letters(node)
        if bound or not bare_sums_bind or node.operator != "sum":
            yield from (letter for letter in free_letters(node.body, bare_sums_bind) if letter not in bound)
    elif isinstance(node, tree.Subscript):
        yield from free_letters(node.base, bare_sums_bind)
        yield from filter(None, map(names.index_letter, node.indices))
    elif not isinstance(node, tree.Range):
        for child in tree.children(node):
            yield from free_letters(child, bare_sums_bind)


def _letters(ctx: Context, big: tree.Big, env: Env) -> list[str]:
    if written := written_letters(big):
        return written
    loose = [letter for letter in dict.fromkeys(free_letters(big.body, False)) if letter not in env.slots]
    loose = [letter for letter in loose if letter not in ctx.outer_letters] or loose
    nested = any(isinstance(part, tree.Big) and not part.below for part in tree.walk(big.body))
    if not loose:
        raise Unlowerable("a sum has no index", big)
    return loose[:1] if nested else loose


def _binding(ctx: Context, big: tree.Big, env: Env) -> tuple[list[Slot], Env, list[Pending]]:
    """The indices that the sign binds, and the conditions under it."""
    letters = _letters(ctx, big, env)
    # Inside a definition the author's letters could capture those of the arguments.
    slots = [ctx.hidden() if env.expanding or letter in env.slots else Slot(letter) for letter in letters]
    inside = env.binding(dict(zip(letters, slots, strict=True)))
    conditions: list[Pending] = []
    first = None
    for item in big.below:
        if isinstance(item, tree.Range):
            conditions += restrictions(ctx, item, inside)
        elif isinstance(item, tree.Relation) and item.signs[0] == "=" and not _has_values(item):
            first = item.sides[1]
        elif isinstance(item, tree.Relation) and item.signs[0] == ":":
            conditions += comparisons(ctx, tree.Relation(item.sides[1:], item.signs[1:]), inside)
        elif isinstance(item, tree.Relation):
            conditions += comparisons(ctx, item, inside)
        elif not written_letters(replace(big, below=(item,))):
            conditions.append(in_set(ctx, slots[0], Name("SV") if isinstance(item, tree.Words) else item, inside))
    ctx.limits += [Limit(slot, first, big.above, big) for slot in slots]
    return slots, inside, conditions


def _has_values(relation: tree.Relation) -> bool:
    return any(names.indices(name) for name in names.symbols(relation))


def _end_left_out(ctx: Context, slots: list[Slot]) -> str:
    """Σ from 2, or to n - 1, lacks one term. No sample is special, so that term stands at a free index."""
    limit = ctx.limits[-1]
    last = limit.last.terms if isinstance(limit.last, tree.Terms) else (limit.last,)
    from_second = names.number(limit.first) == 2 and len(last) == 1
    to_last_but_one = names.number(limit.first) == 1 and len(last) == 2 and names.number(last[1]) == -1
    end = FIRST if from_second else LAST if to_last_but_one else ""
    if not end or len(slots) > 1 or ctx.traits & {FIRST, LAST} - {end}:
        return ""
    ctx.traits.add(end)
    ctx.limits[-1] = replace(limit, first=None, last=last[0])
    return end


def big(ctx: Context, node: tree.Big, env: Env) -> Tensor:
    if node.operator not in ("sum", "min", "max") or (node.operator != "sum" and not runs_over_index(node)):
        what = "a product over an index" if node.operator == "prod" else f"an inner {node.operator}"
        raise Unlowerable(f"it holds {what}", node)
    if node.operator != "sum" and isinstance(node.body, tree.Terms):
        # In "min_j a_j + b" the b may as well stand outside.
        last = node.body.terms[-1]
        if not set(free_letters(last)) & set(written_letters(node)) and len(node.body.terms) == 2:
            return terms(ctx, tree.Terms((replace(node, body=node.body.terms[0]), last)), env)
    slots, inside, conditions = _binding(ctx, node, env)
    end = _end_left_out(ctx, slots) if node.operator == "sum" and ctx.variables is None else ""
    body = ctx.value(node.body, inside)

    def at(*where: object) -> object:
        condition = AllOf(*(part() for part in conditions))
        if node.operator == "sum":
            term = body.at(*where) * (Holds(condition) if conditions else 1)
            total = Total(term, *(slot.index for slot in slots))
            return total - term.xreplace({slots[0].index: Index(end, slots[0].dim.size)}) if end else total
        sign = 1 if node.operator == "max" else -1
        return sign * Greatest(sign * body.at(*where), condition, slots[0].index)

    if node.operator != "sum" and len(slots) > 1:
        raise Unlowerable("it takes an extremum over two indices", node)
    return Tensor(body.dims, at, body.row)


def _closing_sum(term: Node) -> tree.Big | None:
    if isinstance(term, tree.Signed):
        return _closing_sum(term.term)
    if isinstance(term, tree.Product):
        return _closing_sum(term.factors[-1])
    return term if isinstance(term, tree.Big) and term.operator == "sum" else None


def _absorbing(term: Node, extra: Node) -> Node:
    """The term with `extra` moved under its closing sum."""
    if isinstance(term, tree.Signed):
        return replace(term, term=_absorbing(term.term, extra))
    if isinstance(term, tree.Product):
        return replace(term, factors=(*term.factors[:-1], _absorbing(term.factors[-1], extra)))
    assert isinstance(term, tree.Big)
    body = term.body.terms if isinstance(term.body, tree.Terms) else (term.body,)
    return replace(term, body=tree.Terms((*body, extra), span=(term.body.span[0], extra.span[1])))


def with_sums_extended(ctx: Context, node: tree.Terms, env: Env) -> list[Node]:
    """A sum ends at the next sign, unless the terms after it go on using its index."""
    found: list[Node] = []
    for term in node.terms:
        before = _closing_sum(found[-1]) if found else None
        letters = set(written_letters(before)) - set(env.slots) if before else set()
        elsewhere = {letter for earlier in found for letter in free_letters(earlier)} | set(ctx.free)
        if (letters - elsewhere) & set(free_letters(term)):
            found[-1] = _absorbing(found[-1], term)
        else:
            found.append(term)
    return found


def terms(ctx: Context, node: tree.Terms, env: Env) -> Tensor:
    values = [ctx.value(term, env) for term in with_sums_extended(ctx, node, env)]
    rank = max(value.rank for value in values)
    if any(value.rank < rank and not value.constant for value in values):
        ctx.slip("spread", node, 1.5)
    try:
        return mapped(Add, *values)
    except ShapeError as error:
        raise ShapeError(str(error), node) from error
