"""Relations, sets and piecewise values as Conditions. Each is built only when called, once sizes are known."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, product

from sympy import Add, Expr, Integer

from derive.algebra import build
from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Holds, Index
from derive.discourse.features import row_kind
from derive.elaborate.arrays import lister, minor, square, whole
from derive.elaborate.blocks import of_blocks
from derive.elaborate.scope import Context, Env, Limit, Pending
from derive.elaborate.tensor import Beyond, Dim, ShapeError, Slot, Tensor, Unlowerable, mapped, position, scalar
from derive.notation import names
from derive.notation.declarations import is_membership, membership
from derive.read import tree
from derive.read.tree import Name, Node

SIGNS = {":=": "=", "=:": "=", "succ": ">", "prec": "<"} | {s: s for s in ("=", "!=", "<", "<=", ">", ">=")}
_INDEX_SETS = ("I", "J", "K", "T")
_CONE_LETTERS = ("K", "C", "V", "Q")
_MOST_LISTED = 30


def components(tensor: Tensor) -> tuple[Index, ...]:
    """The free indices at which a vector formula is stated."""
    return tuple(Index(f"#k{k}", dim.size) for k, dim in enumerate(tensor.dims))


def _of_entries(ctx: Context, matrix: Tensor, node: Node) -> Tensor:
    """A matrix that is written entry by entry, with each entry as a block."""
    places = [position(k + 1, matrix.dims[0]) for k in range(matrix.dims[0].length)]
    return of_blocks(ctx, [[Tensor((), partial(matrix.at, i, j)) for j in places] for i in places], node)


def _semidefinite(ctx: Context, matrix: Tensor, strictly: bool, node: Node) -> Pending:
    dim = square(matrix, node).dims[0]
    if ctx.literal and dim.length:
        matrix = _of_entries(ctx, matrix, node)
    array, listing = whole(ctx, matrix), lister(ctx, matrix)

    def condition() -> Condition:
        if (entries := listing()) is None:
            return build.semidefinite(array())
        if ctx.variables is not None:
            raise Unlowerable("it has a semidefinite constraint that is written entry by entry", node)
        rows = [list(c) for count in range(entries.rows) for c in combinations(range(entries.rows), count + 1)]
        return AllOf(*(Compare(minor(entries, r, r), ">" if strictly else ">=", 0) for r in rows))

    return condition


def compare(ctx: Context, left: Tensor, sign: str, right: Tensor, node: Node) -> Pending:
    if sign not in SIGNS:
        raise Beyond("it is no equation or inequality", node)
    if left.rank != right.rank and not (left.constant or right.constant):
        ctx.slip("spread", node, 1.5)
    if left.rank == right.rank == 1 and left.row != right.row:
        ctx.slip("row", node, 0.5)
    try:
        shape = mapped(lambda a, b: b - a if SIGNS[sign][0] == "<" else a - b, left, right)
    except ShapeError as error:
        raise ShapeError(str(error), node) from error
    if shape.rank == 2 and SIGNS[sign][0] in "<>" and (getattr(node, "curly", False) or sign in ("succ", "prec")):
        return _semidefinite(ctx, shape, sign in ("succ", "prec"), node)

    def condition() -> Condition:
        where = components(shape)
        return Compare(left.at(*where[: left.rank]), SIGNS[sign], right.at(*where[: right.rank]))

    return condition


def comparisons(ctx: Context, node: Node, env: Env) -> list[Pending]:
    """The simple conditions that make up a relation."""
    if isinstance(node, tree.Range):
        return restrictions(ctx, node, env)
    if not isinstance(node, tree.Relation) or None in node.sides:
        raise Beyond("it is no relation", node)
    if len(node.signs) > 1 and node.signs[0] == ":" and names.index_letter(node.sides[0] or node):
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])  # i: 0 < α_i < C
    found = []
    for k, sign in enumerate(node.signs):
        sides = [_each(side, other) for side, other in (node.sides[k : k + 2], node.sides[k : k + 2][::-1]) if side]
        for left, right in product(*sides):
            if sign == "in":
                found += _member(ctx, left, right, env)
            elif sign == "=" and isinstance(right, tree.Signed) and right.sign == "±":
                signed = [comparisons(ctx, tree.Relation((left, replace(right, sign=s)), ("=",)), env) for s in "+-"]
                found.append(partial(_any_of, [part for parts in signed for part in parts]))
            elif sign == "perp":
                found.append(compare(ctx, ctx.value(tree.Inner(left, right), env), "=", scalar(Integer(0)), node))
            else:
                for one in _numbered(ctx, left) if names.number(right) is not None else (left,):
                    found.append(compare(ctx, ctx.value(one, env), sign, ctx.knob(ctx.value(right, env), env), node))
    return found


def _any_of(parts: list[Pending]) -> Condition:
    return AnyOf(*(part() for part in parts))


def _each(side: Node, other: Node | None) -> list[Node]:
    """The things of which one side speaks: `x, y ≥ 0`, `(x, y) ≥ 0` and `x_1, ..., x_n ≥ 0`."""
    is_tuple = isinstance(side, tree.Group) and side.brackets == "()" and names.number(other) == 0
    items = list(side.items if isinstance(side, tree.Group) and is_tuple else names.listed(side))
    if any(map(names.is_dots, items)) and isinstance(items[-1], Name) and names.indices(items[-1]):
        return [names.family(items[-1])]
    ends = [item for item in items if not names.is_dots(item)]
    return [*ends, *_left_out(*ends[-2:])] if 1 < len(ends) < len(items) else ends


def _left_out(first: Node, last: Node) -> list[Node]:
    """The members that the dots of y_1, ..., y_5 stand for."""
    if not (isinstance(first, Name) and isinstance(last, Name) and first.below and last.below):
        return []
    low, high = names.number(first.below[0]), names.number(last.below[0])
    between = range(int(low) + 1, int(high)) if low is not None and high is not None else range(0)
    return [replace(last, below=(tree.Number(Fraction(k)),)) for k in between[:_MOST_LISTED]]


def _numbered(ctx: Context, node: Node) -> list[Node]:
    """x in "x ≥ 0" stands for x_1, x_2, ... where only those are known."""
    known = {*ctx.scope.quantities, *(ctx.ranks if ctx.variables is not None else ())}
    if isinstance(node, Name) and names.key(node) not in known:
        prefix = names.key(node) + "_"
        numbers = sorted(int(key[len(prefix) :]) for key in known if key.removeprefix(prefix).isdigit())
        if numbers:
            return [Name(node.letter, below=(tree.Number(Fraction(k)),)) for k in numbers]
    return [node]


def cone_in(space: Node | None) -> Name | None:
    """K, K* or C_i, where it may be a cone that the notes leave unspecified."""
    return space if isinstance(space, Name) and space.letter in _CONE_LETTERS and space.font != "bb" else None


def _in_cone(ctx: Context, element: Node, cone: Name, env: Env) -> Pending:
    value = ctx.value(element, env)
    if value.rank != 1:
        error = (
            Beyond
            if any(isinstance(part, tree.Transpose) for part in tree.walk(element)) and not value.rank
            else ShapeError
        )
        raise error(f"{value.kind} stands where a cone holds vectors", element)
    array, slots = whole(ctx, value), [ctx.slot(letter, env) for letter in names.indices(cone)]
    key = names.key(replace(cone, marks=()))
    return lambda: build.in_cone(array(), Entry(key, *(slot.index for slot in slots)), "star" in cone.marks)


def _member(ctx: Context, element: Node, space: Node, env: Env) -> list[Pending]:
    letter = names.index_letter(element) or ""
    is_index = letter in env.slots or letter in ctx.outer_letters or letter in ctx.free
    if not is_index and (cone := cone_in(space)) and ctx.scope.notes.is_cone(cone):
        return [_in_cone(ctx, element, cone, env)]
    if isinstance(element, Name) and names.indices(element) and isinstance(space, Name) and space.font != "bb":
        return [in_set(ctx, ctx.slot(names.indices(element)[0], env), space, env)]
    if letter and isinstance(space, Name | tree.Product) and getattr(space, "letter", "") != "R":
        return [in_set(ctx, ctx.slot(letter, env), space, env)]
    interval = space.base if isinstance(space, tree.Power) else space
    if isinstance(interval, tree.Group) and interval.brackets == "{}" and ctx.variables is None:
        options = [comparisons(ctx, tree.Relation((element, item), ("=",)), env) for item in interval.items]
        return [partial(_any_of, [part for option in options for part in option])]
    if isinstance(interval, tree.Group) and len(interval.items) == 2 and interval.brackets != "{}":
        value, found = ctx.value(element, env), []
        for end, bracket, sign in zip(interval.items, interval.brackets, "><", strict=True):
            if not any(isinstance(part, tree.Special) for part in tree.walk(end)):
                found.append(compare(ctx, value, sign + "=" * (bracket in "[]"), ctx.value(end, env), space))
        return found
    declared = membership(element, space) if isinstance(element, Name) else None
    if declared is None or declared.discrete:
        raise Beyond("it names a set that is not known", space)
    if declared.definite == "semi":
        return [_semidefinite(ctx, ctx.value(element, env), False, space)]
    if declared.low is None:
        return []
    sign = ">" if declared.low.strict else ">="
    return [compare(ctx, ctx.value(one, env), sign, scalar(Integer(0)), space) for one in _numbered(ctx, element)]


def in_set(ctx: Context, slot: Slot, space: Node, env: Env) -> Pending:
    """That an index lies in a set."""
    if isinstance(space, tree.SetOf):
        element, conditions = space.element, list(space.conditions)
        if isinstance(element, tree.Relation) and element.sides[0]:
            element, conditions = element.sides[0], [element, *conditions]
        letters = [names.index_letter(element)] if names.index_letter(element) else []
        letters = letters or [letter for name in names.symbols(element) for letter in names.indices(name)]
        if not letters:
            raise Beyond("it names a set that is not known", space)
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
    if found := ctx.scope.members and ctx.scope.members(ctx, slot, space):
        return found
    raise Beyond("it names a set that is not known", space)


def _is_whole_range(ctx: Context, space: Name) -> bool:
    """With no problem to say otherwise, the I of i ∈ I names an axis. Two such sets on one axis fail to merge."""
    if ctx.variables is not None or not ctx.scope.quantities:
        return (space.letter in _INDEX_SETS or ctx.variables is None) and not space.marks and not space.below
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
    if not relations and (row_kind(words) == "otherwise" or not words.strip()):
        return None
    if not relations or row_kind(words):
        raise Beyond("one of its cases is put in words", items[0])
    return relations


def piecewise(ctx: Context, node: tree.Cases, env: Env) -> Tensor:
    rows = []
    for value, items in zip(node.values, node.conditions, strict=True):
        parts = [part for relation in case_conditions(items) or () for part in comparisons(ctx, relation, env)]
        rows.append((ctx.value(value, env), parts))
    if all(parts for _, parts in rows):
        ctx.guards.append(lambda: AnyOf(*(AllOf(*(part() for part in parts)) for _, parts in rows)))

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
