"""A minimum or maximum over variables, as the value that the dualiser works out for it; and indicator functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from sympy import Add, Expr

from derive.algebra import build
from derive.algebra.expr import AllOf, Condition, ForAll, Holds, Total, free_indices, names_in
from derive.algebra.quantity import Quantity
from derive.duality.least import least_value
from derive.elaborate.arrays import whole
from derive.elaborate.conditions import comparisons, cone_in
from derive.elaborate.scope import Context, Env, Pending
from derive.elaborate.symbols import resolve
from derive.elaborate.tensor import Beyond, ShapeError, Tensor, Unlowerable
from derive.notation import names
from derive.notation.binding import relations_under, sense_of, variables_under
from derive.notation.declarations import declared_by, is_membership
from derive.read import tree
from derive.read.tree import Name, Node

_NEAR = 60  # statements
_INDICATOR_LETTERS = ("I", "iota", "delta", "chi")


def _everywhere(condition: Condition, fixed: Sequence[object] = ()) -> Condition:
    for index in free_indices(condition):
        condition = condition if index in fixed else ForAll(condition, index)
    return condition


def _quantities(ctx: Context) -> dict[str, Quantity]:
    """With what is declared of the symbols that this reading opened."""
    found = ctx.quantities
    for key, opened in ctx.opened.items():
        declared = ctx.scope.notes.declarations(key, ctx.statement, _NEAR)
        low, definite = (next(filter(None, (getattr(d, fact) for d in declared)), None) for fact in ("low", "definite"))
        quantity = Quantity(
            key, tuple(dim.size for dim in opened.dims), "function" if opened.function else "data", low=low
        )
        found[key] = (
            replace(quantity, definite=definite, symmetric=True) if definite and len(quantity.axes) == 2 else quantity
        )
    return found


def least(ctx: Context, variables: Sequence[Tensor], objective: Callable[[], Expr], node: Node) -> Callable[[], Expr]:
    """The infimum over these arrays. It is -∞ outside a domain, which an indicator says."""
    ctx.traits.add("optimised")
    wholes = [whole(ctx, variable) for variable in variables]

    @cache  # so that it keeps its first value, in which no knob shows
    def value() -> Expr:
        body, keys = objective(), tuple(sorted(set().union(*(names_in(array()) for array in wholes))))
        if any(inside & set(keys) for inside in ctx.opaque.values()) or set(keys) & ctx.scope.meanings.keys():
            raise Unlowerable("it optimises a function that has no rule", node)
        known = {key: replace(q, low=None, high=None) if key in keys else q for key, q in _quantities(ctx).items()}
        found = least_value(body, keys, known)
        if found is None or found.partial:
            raise Unlowerable("no closed form was found for a minimum or maximum in it", node)
        return found.value - Add(*(build.indicator(_everywhere(c, free_indices(body))) for c in found.domain))

    return value


def extremum(ctx: Context, node: tree.Big, env: Env) -> Tensor:
    listed = variables_under(node.below)
    if ctx.variables is not None or not listed or node.operator not in ("min", "max", "inf", "sup"):
        raise Beyond(f"it holds an inner {node.operator}", node)
    ctx.protected |= set(map(names.key, listed))
    body = ctx.value(node.body, env)
    if body.rank:
        raise ShapeError(f"it optimises {body.kind}", node)
    written = [
        r
        for r in relations_under(node)
        if not is_membership(r)
        or not all(d.dimensions is not None and not d.low for d in declared_by(r))
        or not any(declared_by(r))
    ]
    parts = [part for relation in written for part in comparisons(ctx, relation, env)]
    sign = 1 if sense_of(node) == "min" else -1

    def objective() -> Expr:
        own = body.at()
        return sign * own + Add(*(build.indicator(_everywhere(part(), free_indices(own))) for part in parts))

    value = least(ctx, [ctx.value(name, env) for name in listed], objective, node)
    return Tensor((), lambda: sign * value())


def conjugate(ctx: Context, function: Name, parameter: Name, argument: Node, env: Env) -> Tensor:
    """f*(y) for a function that the notes define."""
    if resolve(ctx.scope, parameter):
        raise Unlowerable("the function's argument has the name of one of the problem's symbols", argument)
    ctx.protected |= {names.key(parameter)}
    body = ctx.value(tree.Product((function, tree.Group((parameter,))), ("",)), env)
    variable, slope = ctx.value(parameter, env), ctx.value(argument, env)
    if body.rank or variable.rank != slope.rank or names.key(parameter) in names.keys(argument):
        raise Unlowerable("the argument of a conjugate is not like that of its function", argument)
    slots = [ctx.hidden(dim) for dim in variable.dims]
    for slot, dim in zip(slots, slope.dims, strict=True):
        slot.dim.merge(dim)

    def objective() -> Expr:
        at = [slot.index for slot in slots]
        return body.at() - Total(slope.at(*at) * variable.at(*at), *at)

    value = least(ctx, [variable], objective, argument)
    return Tensor((), lambda: -value())


def _in_set(ctx: Context, space: Node, argument: Node, env: Env) -> list[Pending] | None:
    if isinstance(space, tree.SetOf) and isinstance(space.element, Name):
        inside = replace(env, parameters={**env.parameters, names.key(space.element): ctx.value(argument, env)})
        return [part for condition in space.conditions for part in comparisons(ctx, condition, inside)]
    if isinstance(space, tree.Group) and space.brackets == "{}" and len(space.items) == 1:
        return comparisons(ctx, tree.Relation((argument, space.items[0]), ("=",)), env)
    if isinstance(space, tree.Signed) and space.sign == "-" and cone_in(space.term):
        return _in_set(ctx, space.term, tree.Signed("-", tree.Group((argument,))), env)
    if isinstance(space, Name):
        defined = ctx.scope.definitions.of(names.key(space), None, ctx.statement)[:1]
        if defined and isinstance(defined[0].body, tree.SetOf):
            return _in_set(ctx, defined[0].body, argument, env)
        if cone_in(space) and ctx.scope.notes.is_cone(space):
            return comparisons(ctx, tree.Relation((argument, space), ("in",)), env)
    return None


def indicator(ctx: Context, name: Name, arguments: tuple[Node, ...], env: Env) -> Tensor | None:
    """I_C(x) is 0 or ∞. So is I(condition) beside a minimum; elsewhere that is 1 or 0."""
    if name.letter not in _INDICATOR_LETTERS or len(arguments) != 1 or name.marks or len(name.below) > 1:
        return None
    is_condition = isinstance(arguments[0], tree.Relation) and not name.below
    parts = (
        comparisons(ctx, arguments[0], env)
        if is_condition
        else name.below and _in_set(ctx, name.below[0], arguments[0], env)
    )
    if not parts:
        return None
    bigs = (part for part in tree.walk(ctx.statement.node) if isinstance(part, tree.Big))
    is_infinite = not is_condition or any(big.operator not in ("sum", "prod") for big in bigs)

    def value() -> Expr:
        conditions = [part() for part in parts]
        named = [index for c in conditions for index in free_indices(c) if not index.name.startswith("#k")]
        condition = AllOf(*(_everywhere(c, named) for c in conditions))
        return build.indicator(condition) if is_infinite else Holds(condition)

    return Tensor((), value)
