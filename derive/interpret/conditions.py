"""Relations, sets and piecewise values as Conditions. Each is built only when called, once sizes are known."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import product

from sympy import Add, Expr, Integer

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Holds, Index
from derive.interpret import names
from derive.interpret.cues import says
from derive.interpret.declarations import is_membership, membership
from derive.interpret.scope import Context, Env, Limit
from derive.interpret.tensor import Dim, ShapeError, Slot, Tensor, Unlowerable, mapped, scalar
from derive.read import tree
from derive.read.tree import Name, Node

Pending = Callable[[], Condition]
_SIGNS = {":=": "=", "=:": "=", "succ": ">", "prec": "<"} | {s: s for s in ("=", "!=", "<", "<=", ">", ">=")}
_INDEX_SETS = ("I", "J", "K", "T")
_MATRIX_ORDER = re.compile(r"\\(succ|prec)|[⪰⪯≻≺≽≼]")


def components(tensor: Tensor) -> tuple[Index, ...]:
    """The free indices at which a vector formula is stated."""
    return tuple(Index(f"#k{k}", dim.size) for k, dim in enumerate(tensor.dims))


def compare(ctx: Context, left: Tensor, sign: str, right: Tensor, node: Node) -> Pending:
    if sign not in _SIGNS:
        raise Unlowerable("it is no equation or inequality", node)
    if left.rank != right.rank and not (left.constant or right.constant):
        ctx.slip("spread", node, 1.5)
    try:
        shape = mapped(lambda *_: Integer(0), left, right)
    except ShapeError as error:
        raise ShapeError(str(error), node) from error
    if shape.rank == 2 and sign != "=" and _MATRIX_ORDER.search(ctx.source[slice(*node.span)]):
        ctx.traits.add("semidefinite")  # between matrices ⪰ is no comparison of entries

    def build() -> Condition:
        if "semidefinite" in ctx.traits:
            raise Unlowerable("it has a semidefinite constraint", node)
        where = components(shape)
        return Compare(left.at(*where[: left.rank]), _SIGNS[sign], right.at(*where[: right.rank]))

    return build


def comparisons(ctx: Context, node: Node, env: Env) -> list[Pending]:
    """The simple conditions that make up a relation."""
    if isinstance(node, tree.Range):
        return restrictions(ctx, node, env)
    if not isinstance(node, tree.Relation) or None in node.sides:
        raise Unlowerable("it is no relation", node)
    if len(node.signs) > 1 and node.signs[0] == ":" and names.index_letter(node.sides[0] or node):
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])  # i: 0 < α_i < C
    sides = [names.listed(side) for side in node.sides if side is not None]
    found = []
    for k, sign in enumerate(node.signs):
        for left, right in product(sides[k], sides[k + 1]):
            if sign == "in":
                found += _member(ctx, left, right, env)
            elif not names.is_dots(left) and not names.is_dots(right):
                for one in _family(ctx, left):
                    found.append(compare(ctx, ctx.value(one, env), sign, ctx.value(right, env), node))
    return found


def _family(ctx: Context, node: Node) -> list[Node]:
    """x in "x ≥ 0" stands for x_1, x_2, ... where only those are known."""
    known = {*ctx.scope.quantities, *ctx.ranks}
    if isinstance(node, Name) and names.key(node) not in known:
        prefix = names.key(node) + "_"
        numbers = sorted(int(key[len(prefix) :]) for key in known if key.removeprefix(prefix).isdigit())
        if numbers:
            return [Name(node.letter, below=(tree.Number(Fraction(k)),)) for k in numbers]
    return [node]


def _member(ctx: Context, element: Node, space: Node, env: Env) -> list[Pending]:
    letter = names.index_letter(element)
    if isinstance(element, Name) and names.indices(element) and isinstance(space, Name) and space.font != "bb":
        return [in_set(ctx, ctx.slot(names.indices(element)[0], env), space, env)]
    if letter and isinstance(space, Name) and space.letter != "R":
        return [in_set(ctx, ctx.slot(letter, env), space, env)]
    interval = space.base if isinstance(space, tree.Power) else space
    if isinstance(interval, tree.Group) and len(interval.items) == 2 and interval.brackets != "{}":
        value, found = ctx.value(element, env), []
        for end, bracket, sign in zip(interval.items, interval.brackets, "><", strict=True):
            if not any(isinstance(part, tree.Special) for part in tree.walk(end)):
                found.append(compare(ctx, value, sign + "=" * (bracket in "[]"), ctx.value(end, env), space))
        return found
    declared = membership(element, space) if isinstance(element, Name) else None
    if declared is None:
        raise Unlowerable("it names a set that is not known", space)
    if declared.low is None:
        return []
    sign = ">" if declared.low.strict else ">="
    return [compare(ctx, ctx.value(one, env), sign, scalar(Integer(0)), space) for one in _family(ctx, element)]


def in_set(ctx: Context, slot: Slot, space: Node, env: Env) -> Pending:
    """That an index lies in a set. A set that the notes never define is taken to be the support vectors."""
    if isinstance(space, tree.SetOf):
        element, conditions = space.element, list(space.conditions)
        if isinstance(element, tree.Relation) and element.sides[0]:
            element, conditions = element.sides[0], [element, *conditions]
        letters = [names.index_letter(element)] if names.index_letter(element) else []
        letters = letters or [letter for name in names.symbols(element) for letter in names.indices(name)]
        if not letters:
            raise Unlowerable("it names a set that is not known", space)
        inside = env.binding({str(letters[0]): slot})
        parts = [part for c in conditions if not _is_plain_range(c) for part in comparisons(ctx, c, inside)]
        return lambda: AllOf(*(part() for part in parts))
    if isinstance(space, Name):
        for definition in ctx.scope.definitions.of(names.key(space), None, ctx.statement):
            if isinstance(definition.body, tree.SetOf) and definition not in env.expanding:
                return in_set(ctx, slot, definition.body, Env(expanding=(*env.expanding, definition)))
    if isinstance(space, Name) and _is_whole_range(ctx, space):
        slot.dim.merge(Dim(names.whole_key(space)))
        return AllOf
    support, labels = ctx.scope.support, ctx.scope.labels
    if support is None or not isinstance(space, Name | tree.Product):
        raise Unlowerable("it names a set that is not known", space)
    letter = names.set_letter(space)
    ctx.sets.add(letter)
    marks = space.marks if isinstance(space, Name) else ()
    if labels and marks in (("plus",), ("minus",)):
        label = 1 if marks == ("plus",) else -1
        return lambda: AllOf(support(slot.index, letter), Compare(Entry(labels.name, slot.index), "=", label))
    return lambda: support(slot.index, letter)


def _is_whole_range(ctx: Context, space: Name) -> bool:
    """In a primal, the I of i ∈ I names an axis. Two such sets on one axis then fail to merge."""
    if ctx.variables is not None:
        return space.letter in _INDEX_SETS and not space.marks and not space.below
    return any(axis.name == names.whole_key(space) for q in ctx.scope.quantities.values() for axis in q.axes)


def _is_plain_range(node: Node) -> bool:
    return isinstance(node, tree.Range) and node.within is None


def restrictions(ctx: Context, span: tree.Range, env: Env) -> list[Pending]:
    """Records how far a range's indices run, and gives the set that it confines them to."""
    slots = [ctx.slot(names.index_letter(index) or "", env) for index in span.indices]
    ctx.limits += [Limit(slot, span.first, span.last, span) for slot in slots]
    return [in_set(ctx, slot, span.within, env) for slot in slots] if span.within else []


def case_conditions(items: tuple[tree.Item, ...]) -> list[Node] | None:
    """The relations under which one row of a piecewise value applies; None for "otherwise"."""
    words = " ".join(item.text for item in items if isinstance(item, tree.Words))
    relations = [i for i in items if not isinstance(i, tree.Words | tree.Link | tree.Range) and not is_membership(i)]
    if not relations and (says(words, "otherwise") or not words.strip()):
        return None
    if not relations or says(words, "either"):
        raise Unlowerable("one of its cases is put in words", items[0])
    return relations


def piecewise(ctx: Context, node: tree.Cases, env: Env) -> Tensor:
    rows = []
    for value, items in zip(node.values, node.conditions, strict=True):
        parts = [part for relation in case_conditions(items) or () for part in comparisons(ctx, relation, env)]
        rows.append((ctx.value(value, env), parts))

    def combine(*values: Expr) -> Expr:
        terms: list[Expr] = []
        earlier: list[Condition] = []
        for value, (_, parts) in zip(values, rows, strict=True):
            own = AllOf(*(part() for part in parts))
            rest = 1 - Holds(AnyOf(*earlier)) if earlier else 1
            terms.append(value * rest * (Holds(own) if parts else 1))
            earlier.append(own)
        return Add(*terms)

    return mapped(combine, *(value for value, _ in rows))
