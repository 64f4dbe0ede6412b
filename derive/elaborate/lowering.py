"""Turns a formula's tree into indexed SymPy expressions, under the shapes of a Scope."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy
from sympy import Rational

from derive.algebra import build
from derive.algebra.expr import AnyOf, Holds, Maximum, Total
from derive.discourse.statements import Statement
from derive.elaborate import arrays
from derive.elaborate.calls import head_of, opaque
from derive.elaborate.conditions import in_set, piecewise
from derive.elaborate.derivatives import derivative
from derive.elaborate.powers import raised, turned
from derive.elaborate.products import multiply, product
from derive.elaborate.scope import Context, Env, Scope
from derive.elaborate.sums import big, terms
from derive.elaborate.symbols import ones, resolve, symbol
from derive.elaborate.tensor import Beyond, ShapeError, Tensor, Unlowerable, indexed, mapped, scalar
from derive.notation import names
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
_NO_NUMBERS = (
    "max",
    "min",
    "diag",
    "otimes",
    "oplus",
    "oslash",
    "ker",
    "dagger",
    "perp",
    "polar",
    "span",
    "dom",
    "conv",
)


def context(scope: Scope, statement: Statement, ranks: Mapping[str, int] | None = None) -> Context:
    return Context(scope, statement, _lower, ranks)


def _lower(ctx: Context, node: Node, env: Env) -> Tensor:
    rule = _RULES.get(type(node))
    if rule is None:
        raise Beyond("it holds something that is no number, vector or matrix", node)
    return rule(ctx, node, env)


def _number(ctx: Context, node: tree.Number, env: Env) -> Tensor:
    if node.bold and node.value == 1:
        return ones(ctx)
    return ctx.knob(scalar(Rational(node.value)), env) if node.value > 1 else scalar(Rational(node.value))


def _infinity(ctx: Context, node: tree.Special, env: Env) -> Tensor:
    if node.kind != "infinity" or ctx.variables is not None:
        raise Beyond("it holds something that is no number, vector or matrix", node)
    return Tensor((), lambda: build.indicator(AnyOf()))


def _name(ctx: Context, node: Name, env: Env) -> Tensor:
    head = head_of(ctx, node)
    if node.font == "unknown":
        ctx.assume(f"the unknown command \\{node.letter} is a symbol", "unknown command")
    return Tensor((), lambda: head.value) if head else symbol(ctx, node, env)


def _signed(ctx: Context, node: tree.Signed, env: Env) -> Tensor:
    if node.sign == "±":
        raise Beyond("it holds ±", node)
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
    if node.base == Name("e") and node.exponent != tree.Number(Rational(2)) and not resolve(ctx.scope, Name("e")):
        return mapped(sympy.exp, ctx.value(node.exponent, env))
    if isinstance(node.base, tree.Norm) and names.number(node.exponent) == 2 and not _is_count(ctx, node.base):
        return arrays.norm(ctx, node.base, env, squared=True)
    return raised(ctx, ctx.value(node.base, env), node, env)


def _is_count(ctx: Context, node: tree.Norm) -> bool:
    is_set = isinstance(node.body, Name) and node.body.letter[0].isupper() and not resolve(ctx.scope, node.body)
    return node.single and is_set and ctx.variables is None


def count_of(ctx: Context, space: Node) -> Tensor:
    slot = ctx.hidden()
    is_member = in_set(ctx, slot, space, Env())
    if samples := ctx.scope.samples:
        slot.dim.merge(ctx.dim(samples.axes[0].name))
    return Tensor((), lambda: Total(Holds(is_member()), slot.index))


def _norm(ctx: Context, node: tree.Norm, env: Env) -> Tensor:
    if _is_count(ctx, node):
        return count_of(ctx, node.body)
    value = arrays.norm(ctx, node, env)
    return ctx.knob(value, env, lambda: value.at() ** 2)


def _inner(ctx: Context, node: tree.Inner, env: Env) -> Tensor:
    left, right = ctx.value(node.left, env), ctx.value(node.right, env)
    if left.rank != right.rank:
        raise ShapeError(f"it takes the inner product of {left.kind} and {right.kind}", node)
    if not left.rank:
        ctx.slip("scalar", node, 3)
    return arrays.over_all(ctx, multiply(ctx, left, right, "elementwise", node), lambda entry: entry)


def _transpose(ctx: Context, node: tree.Transpose, env: Env) -> Tensor:
    base = names.bare(node.base)
    if isinstance(base, tree.Group) and base.brackets != "{}":
        return ctx.value(base, env)  # a tuple is a column already
    return turned(ctx, ones(ctx) if names.number(node.base) == 1 else ctx.value(node.base, env), node)


def _subscript(ctx: Context, node: tree.Subscript, env: Env) -> Tensor:
    places = names.places(Name("", below=node.indices))
    if len(places) < len(node.indices):
        raise Beyond("it holds a subscript that is no index", node)
    return indexed(ctx.value(node.base, env), [ctx.slot(place, env) for place in places])


def _group(ctx: Context, node: tree.Group, env: Env) -> Tensor:
    if len(node.items) == 1:
        return ctx.value(node.items[0], env)
    if node.brackets not in ("()", "[]"):
        raise Beyond("it holds a set where a value is needed", node)
    return arrays.entries(ctx, tree.Matrix((node.items,)), env)


def _function(ctx: Context, node: tree.Call, env: Env) -> Tensor:
    if node.function in ("diag", "trace", "det") and len(node.arguments) == 1:
        return arrays.of_matrix(ctx, node.function, ctx.value(node.arguments[0], env), node)
    if node.function not in _FUNCTIONS or (len(node.arguments) > 1) != (node.function in ("max", "min")):
        if ctx.variables is None and node.function not in _NO_NUMBERS:
            return opaque(ctx, node, env)
        raise Beyond(f"it holds the function {node.function}, which has no rule", node)
    return mapped(_FUNCTIONS[node.function], *(ctx.knob(ctx.value(argument, env), env) for argument in node.arguments))


_RULES: dict[type, Callable[[Context, Any, Env], Tensor]] = {
    tree.Number: _number,
    tree.Special: _infinity,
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
    tree.Derivative: derivative,
    tree.Cases: piecewise,
    tree.Matrix: arrays.entries,
}
