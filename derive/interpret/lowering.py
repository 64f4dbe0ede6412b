"""Turns a formula's tree into indexed SymPy expressions, under the shapes of a Scope."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Integer, Rational

from derive.algebra.derivative import derivative
from derive.algebra.expr import Absolute, AllOf, Delta, Entry, Greatest, Maximum, Total
from derive.interpret import names
from derive.interpret.conditions import piecewise
from derive.interpret.declarations import size_name
from derive.interpret.powers import raised, turned
from derive.interpret.products import multiply, product
from derive.interpret.scope import Context, Env, Limit, Scope
from derive.interpret.statements import Statement
from derive.interpret.sums import big, free_letters, terms
from derive.interpret.symbols import ones, resolve, support_count, symbol
from derive.interpret.tensor import Dim, ShapeError, Tensor, Unlowerable, indexed, mapped, scalar
from derive.read import tree
from derive.read.tree import Name, Node

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log": sympy.log,
    "log2": lambda value: sympy.log(value) / sympy.log(2),
    "log10": lambda value: sympy.log(value) / sympy.log(10),
    "exp": sympy.exp,
    "tanh": sympy.tanh,
    "sign": sympy.sign,
    "max": Maximum,
    "min": lambda *values: -Maximum(*(-value for value in values)),
}


def context(scope: Scope, statement: Statement, ranks: Mapping[str, int] | None = None) -> Context:
    ctx = Context(scope, statement, _lower, ranks)
    ctx.outer_letters = set(free_letters(statement.node))
    return ctx


def _lower(ctx: Context, node: Node, env: Env) -> Tensor:
    rule = _RULES.get(type(node))
    if rule is None:
        raise Unlowerable("it holds something that is no number, vector or matrix", node)
    return rule(ctx, node, env)


def _number(ctx: Context, node: tree.Number, env: Env) -> Tensor:
    return ones() if node.bold and node.value == 1 else scalar(Rational(node.value))


def _name(ctx: Context, node: Name, env: Env) -> Tensor:
    key = next((k for k in (names.key(node), names.whole_key(node)) if k in ctx.scope.heads), None)
    if key and not resolve(ctx.scope, node):
        return Tensor((), lambda: ctx.scope.heads[key])
    return symbol(ctx, node, env)


def _signed(ctx: Context, node: tree.Signed, env: Env) -> Tensor:
    if node.sign == "±":
        raise Unlowerable("it holds ±", node)
    value = ctx.value(node.term, env)
    return value if node.sign == "+" else mapped(lambda entry: -entry, value)


def _quotient(ctx: Context, node: tree.Quotient, env: Env) -> Tensor:
    top, bottom = ctx.value(node.top, env), ctx.value(node.bottom, env)
    if bottom.rank and not top.rank:
        ctx.slip("spread", node, 1.5)
    if names.number(node.bottom) == 0:
        raise Unlowerable("it divides by zero", node)
    return mapped(lambda a, b: a / b, top, bottom)


def _power(ctx: Context, node: tree.Power, env: Env) -> Tensor:
    if node.base == Name("e") and names.number(node.exponent) is None and not resolve(ctx.scope, Name("e")):
        return mapped(sympy.exp, ctx.value(node.exponent, env))
    exponent = names.number(node.exponent)
    if isinstance(node.base, tree.Norm) and exponent == 2 and node.base.order not in ("1", "infinity"):
        body = ctx.value(node.base.body, env)
        return _squared_norm(ctx, body, node.base)
    return raised(ctx, ctx.value(node.base, env), node, env)


def _over_all(ctx: Context, body: Tensor, function: Callable[[Any], Any]) -> Tensor:
    slots = [ctx.hidden(dim) for dim in body.dims]
    return Tensor((), lambda: Total(function(body.at(*(s.index for s in slots))), *(s.index for s in slots)))


def _squared_norm(ctx: Context, body: Tensor, node: tree.Norm) -> Tensor:
    if node.order not in ("", "2", "F") and not (body.rank == 1 and node.order.rstrip("}")[-1:] in ("H", "K")):
        raise Unlowerable("it holds a norm that is not known", node)
    if not body.rank and not node.single:
        ctx.slip("scalar", node, 3)
    return _over_all(ctx, body, lambda entry: entry**2)


def _norm(ctx: Context, node: tree.Norm, env: Env) -> Tensor:
    is_set = isinstance(node.body, Name) and node.body.letter[0].isupper() and not resolve(ctx.scope, node.body)
    if node.single and is_set and ctx.variables is None:
        return support_count(ctx, node.body)
    body = ctx.value(node.body, env)
    if not body.rank:
        if node.order not in ("", "1", "2", "F", "infinity"):
            raise Unlowerable("it holds a norm that is not known", node)
        if not node.single or node.order:
            ctx.slip("scalar", node, 3)
        return mapped(Absolute, body)
    if node.single and not node.order:
        ctx.traits.add("bars")
    if node.order == "1":
        return _over_all(ctx, body, Absolute)
    if node.order == "infinity" and body.rank == 1:
        k = ctx.hidden(body.dims[0])
        return Tensor((), lambda: Greatest(Absolute(body.at(k.index)), AllOf(), k.index))
    return mapped(sympy.sqrt, _squared_norm(ctx, body, node))


def _inner(ctx: Context, node: tree.Inner, env: Env) -> Tensor:
    left, right = ctx.value(node.left, env), ctx.value(node.right, env)
    if left.rank != right.rank:
        raise ShapeError(f"it takes the inner product of {left.kind} and {right.kind}", node)
    if not left.rank:
        ctx.slip("scalar", node, 3)
    return _over_all(ctx, multiply(ctx, left, right, "elementwise", node), lambda entry: entry)


def _transpose(ctx: Context, node: tree.Transpose, env: Env) -> Tensor:
    value = ones() if names.number(node.base) == 1 else ctx.value(node.base, env)
    return turned(ctx, value, node)


def _subscript(ctx: Context, node: tree.Subscript, env: Env) -> Tensor:
    letters = [names.index_letter(index) for index in node.indices]
    if not all(letters):
        raise Unlowerable("it holds a subscript that is no index", node)
    return indexed(ctx.value(node.base, env), [ctx.slot(str(letter), env) for letter in letters])


def _group(ctx: Context, node: tree.Group, env: Env) -> Tensor:
    return ctx.value(node.items[0], env) if len(node.items) == 1 else _matrix(ctx, tree.Matrix((node.items,)), env)


def _matrix(ctx: Context, node: tree.Matrix, env: Env) -> Tensor:
    """Only a vector of one repeated value, such as (1, ..., 1)."""
    entries = [entry for row in node.rows for entry in row]
    values = {entry for entry in entries if not names.is_dots(entry)}
    if len(values) != 1 or len(entries) < 3 or min(len(node.rows), len(node.rows[0])) > 1:
        raise Unlowerable("it lists the entries of a vector or matrix", node)
    value = ctx.value(values.pop(), env)
    return Tensor((Dim(),), lambda i: value.at()) if not value.rank else value


def _function(ctx: Context, node: tree.Call, env: Env) -> Tensor:
    values = [ctx.value(argument, env) for argument in node.arguments]
    first = values[0]
    if node.function == "diag" and len(values) == 1 and first.rank == 1:
        return Tensor(first.dims * 2, lambda i, j: Delta(i, j) * first.at(i))
    if node.function in ("diag", "trace") and len(values) == 1 and first.rank == 2:
        first.dims[0].merge(first.dims[1])
        diagonal = Tensor(first.dims[:1], lambda i: first.at(i, i))
        return diagonal if node.function == "diag" else _over_all(ctx, diagonal, lambda entry: entry)
    if node.function not in _FUNCTIONS or (len(values) > 1) != (node.function in ("max", "min")):
        raise Unlowerable(f"it holds the function {node.function}, which has no rule", node)
    return mapped(_FUNCTIONS[node.function], *values)


def differentiated_by(scope: Scope, node: tree.Derivative) -> Name:
    by = names.bare(node.by) if node.by else None
    by = by.base if isinstance(by, tree.Transpose) else by
    variables = [q.name for q in scope.quantities.values() if q.role == "variable"]
    arguments = (names.head(names.bare(node.body)) or (None, None))[1] or ()
    if by is None and len(arguments) == 1 and resolve(scope, arguments[0]):
        return arguments[0]
    if by is None and len(variables) == 1:
        return Name(variables[0])
    if not isinstance(by, Name):
        raise Unlowerable("it does not say by which variable it differentiates", node)
    return by


def _derivative(ctx: Context, node: tree.Derivative, env: Env) -> Tensor:
    if ctx.variables is not None:
        raise Unlowerable("it holds a derivative", node)
    by = ctx.value(differentiated_by(ctx.scope, node), env)
    body = ctx.value(node.body, env)
    if body.rank:
        raise Unlowerable("it differentiates a vector", node)

    def at(*where: Any) -> Any:
        written = by.at(*where)
        entry = written.base if written.is_Pow else written
        if not isinstance(entry, Entry):
            raise Unlowerable("it differentiates by something that is no variable", node)
        chain = written.exp * entry ** (written.exp - 1) if written.is_Pow else 1
        return derivative(body.at(), entry, ctx.quantities) / chain

    return replace(by, at=at)


_RULES: dict[type, Callable[[Context, Any, Env], Tensor]] = {
    tree.Number: _number,
    Name: _name,
    tree.Signed: _signed,
    tree.Terms: terms,
    tree.Product: product,
    tree.Quotient: _quotient,
    tree.Power: _power,
    tree.Transpose: _transpose,
    tree.Subscript: _subscript,
    tree.Group: _group,
    tree.Norm: _norm,
    tree.Inner: _inner,
    tree.Call: _function,
    tree.Big: big,
    tree.Derivative: _derivative,
    tree.Cases: piecewise,
    tree.Matrix: _matrix,
}


def settle_ranges(ctx: Context, limits: Iterable[Limit] | None = None) -> None:
    """Checks the limits that the author wrote against the lengths of what the indices run over."""
    axes = {axis.name for quantity in ctx.scope.quantities.values() for axis in quantity.axes}
    for limit in ctx.limits if limits is None else limits:
        dim, last = limit.slot.dim, size_name(limit.last)
        first = Integer(1) if limit.first is None else names.number(limit.first)
        if not dim.name:
            samples = ctx.scope.samples
            dim.merge(Dim(last if last in axes or samples is None else samples.axes[0].name))
        if first == 0 and last == f"{dim.name}-1":
            continue
        if first not in (0, 1) or (last and last != dim.name and not isinstance(limit.last, Name)):
            raise Unlowerable("it runs over part of a range", limit.node)
        if last.lower() != dim.name.lower() and last in axes & ctx.scope.sizes:
            raise ShapeError(f"an index runs to {last} where there are {dim.name} entries", limit.node)
        if (last and last != dim.name and dim.name in ctx.scope.sizes) or (first == 0 and last):
            ctx.slip("range", limit.node, 0)
        note_open_range(ctx, limit)


def note_open_range(ctx: Context, limit: Limit) -> None:
    if isinstance(limit.node, tree.Big) and limit.first is not None and not limit.last and len(limit.node.below) == 1:
        ctx.slip("open range", limit.node, 0)
