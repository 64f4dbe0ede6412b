"""Products of numbers, vectors and matrices."""

from itertools import pairwise
from operator import mul

from sympy import Mul

from derive.algebra.expr import Total
from derive.elaborate.calls import call
from derive.elaborate.scope import Context, Env
from derive.elaborate.symbols import inner, ones, resolve
from derive.elaborate.tensor import Beyond, ShapeError, Tensor, mapped
from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node

_DOTS = ("dot", "bullet")


def multiply(ctx: Context, left: Tensor, right: Tensor, joint: str, node: Node) -> Tensor:
    if not left.rank or not right.rank or joint == "elementwise":
        return mapped(mul, left, right)
    if left.rank > 2 or right.rank > 2:
        raise ShapeError("it multiplies an array of three axes", node)
    if left.rank == right.rank == 1:
        if not left.row and right.row and joint not in _DOTS and not ctx.scope.other_way_round:
            ctx.traits.add("outer")
            return Tensor(left.dims + right.dims, lambda i, j: left.at(i) * right.at(j))
        if left.row == right.row and joint not in (*_DOTS, "star"):
            ctx.slip("transpose", node, 0.7)
        return inner(ctx, left, right)
    if (left.rank == 1 and not left.row and joint not in _DOTS) or (right.rank == 1 and right.row):
        ctx.slip("transpose", node, 2)
    left.dims[-1].merge(right.dims[0])
    k, split = ctx.hidden(right.dims[0]), left.rank - 1
    return Tensor(
        left.dims[:-1] + right.dims[1:],
        lambda *at: Total(left.at(*at[:split], k.index) * right.at(k.index, *at[split:]), k.index),
        row=left.rank == 1,
    )


def _is_differential(ctx: Context, node: tree.Product) -> bool:
    """dx, in a formula that has a derivative or another such product."""

    def count(product: Node) -> int:
        pairs = pairwise(product.factors) if isinstance(product, tree.Product) else ()
        return sum(
            first == Name("d") and first.span[1] >= second.span[0] and isinstance(second, Name)
            for first, second in pairs
        )

    if not count(node) or resolve(ctx.scope, Name("d")):
        return False
    parts = list(tree.walk(ctx.statement.node))
    return sum(map(count, parts)) > 1 or any(isinstance(part, tree.Derivative) for part in parts)


def product(ctx: Context, node: tree.Product, env: Env) -> Tensor:
    if _is_differential(ctx, node):
        raise Beyond("it holds a differential", node)
    pending = list(zip(("", *node.joints), node.factors, strict=True))
    numbers: list[Tensor] = []  # kept apart, so that they end up in front of the sums
    result: Tensor | None = None
    carried = ""  # a dot applies to the next vector, past any numbers
    while pending:
        joint, factor = pending.pop(0)
        value = None
        if isinstance(factor, Name) and pending and not pending[0][0]:
            value = call(ctx, factor, pending[0][1], env)
            if value:
                pending.pop(0)
        if value is None:
            after_matrix = result is not None and (result.rank == 2 or result.row)
            value = ones(ctx) if names.number(factor) == 1 and after_matrix else ctx.value(factor, env)
        carried = joint or carried
        if joint in _DOTS and not (result and value.rank):
            ctx.slip("scalar", node, 0.6 if ctx.variables is not None else 0.1)
        if value.rank:
            try:
                value = multiply(ctx, result, value, carried, node) if result else value
            except ShapeError as error:
                raise ShapeError(str(error), error.node or node) from error
            result, carried = value if value.rank else None, ""
        if not value.rank:
            numbers.append(value)
    return mapped(Mul, *numbers, *([result] if result else []))
