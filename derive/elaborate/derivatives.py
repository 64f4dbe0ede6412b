"""Derivatives of any formula: by a number, a vector or a matrix, and written with primes."""

from typing import Any

from sympy import Expr

from derive.algebra.derivative import chain_rule, depends_on
from derive.algebra.expr import Entry
from derive.algebra.substitute import substitute
from derive.elaborate.scope import Context, Env, Scope
from derive.elaborate.symbols import members_of, resolve
from derive.elaborate.tensor import Beyond, Tensor, Unlowerable, listed, position
from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node


def differentiated_by(ctx: Context, node: tree.Derivative) -> Node:
    by = names.bare(node.by) if node.by else None
    if by is not None:
        return by.base if isinstance(by, tree.Transpose) else by
    if isinstance(node.body, tree.Derivative):
        return differentiated_by(ctx, node.body)
    head, arguments = names.head(names.bare(node.body)) or (None, None)
    if arguments is None and head:
        arguments = next((d.parameters for d in ctx.scope.definitions.named(names.key(head), ctx.statement)), None)
    variables = _variables(ctx.scope)
    if arguments and len(arguments) == 1:
        return arguments[0]
    if arguments and not variables:
        return tree.Group(arguments)
    if len(variables) == 1:
        return variables[0]
    if variables and not any(ctx.scope.quantities[names.key(name)].axes for name in variables):
        return tree.Group(tuple(variables))
    raise Unlowerable("it does not say by which variable it differentiates", node)


def _variables(scope: Scope) -> list[Name]:
    keys = [q.name for q in scope.quantities.values() if q.role == "variable"]
    stem = Name(keys[0].partition("_")[0]) if keys else None
    return (
        [stem]
        if stem and not resolve(scope, stem) and len(members_of(scope, stem)) == len(keys)
        else [*map(Name, keys)]
    )


def _partial(ctx: Context, body: Expr, written: Expr, node: Node) -> Expr:
    entries = written.atoms(Entry)
    unknowns = {
        e for e in entries if e.name in ctx.scope.meanings
    } or entries  # the author's λ may be a multiple of ours
    entry = unknowns.pop() if len(unknowns) == 1 else None
    if entry is None or written.is_Add:
        raise Unlowerable("it differentiates by something that is no variable", node)
    if any(entry.name in inside and depends_on(body, key) for key, inside in ctx.opaque.items()):
        raise Unlowerable("it differentiates a function that has no rule", node)
    return chain_rule(body, entry) / chain_rule(written, entry)


def derivative(ctx: Context, node: tree.Derivative, env: Env) -> Tensor:
    if ctx.variables is not None:
        raise Beyond("it holds a derivative", node)
    by, body = ctx.value(differentiated_by(ctx, node), env), ctx.value(node.body, env)
    head = names.head(names.bare(node.body))
    if head and any(opened.name.letter == head[0].letter and not opened.function for opened in ctx.opened.values()):
        raise Beyond(f"nothing says how {names.spelling(head[0])} depends on it", node)
    if body.rank + by.rank > 2:
        raise Unlowerable("it differentiates a matrix", node)
    if body.rank and by.rank and not isinstance(node.body, tree.Derivative):
        ctx.assume("a Jacobian has one row for each component", "guess")

    def at(*where: Any) -> Expr:
        value = body.at(*where[: body.rank])
        if by.rank and all(dim.length for dim in by.dims):

            def entry(*place: int) -> Expr:
                return _partial(
                    ctx, value, by.at(*(position(k + 1, d) for k, d in zip(place, by.dims, strict=True))), node
                )

            return listed(by.dims, entry).at(*where[body.rank :])
        return _partial(ctx, value, by.at(*where[body.rank :]), node)

    return Tensor(body.dims + by.dims, at)


def by_prime(
    ctx: Context, function: Name, parameter: Name, argument: Node | None, order: int, env: Env
) -> Tensor | None:
    """f'(a), for a function of one number."""
    variable = ctx.value(parameter, env)
    body = ctx.value(tree.Product((function, tree.Group((parameter,))), ("",)), env)
    point = ctx.value(argument, env) if argument else variable
    if body.rank or point.rank or variable.rank:
        return None

    def at() -> Expr:
        value = body.at()
        if not isinstance(variable.at(), Entry):
            raise Unlowerable("it differentiates by a name that stands for a formula", parameter)
        for _ in range(order):
            value = _partial(ctx, value, variable.at(), function)
        return substitute(value, variable.at(), point.at()) if point.at() != variable.at() else value

    return Tensor((), at)
