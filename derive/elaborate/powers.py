"""What a superscript does to a value: a power, an inverse or a transpose."""

from sympy import Rational

from derive.algebra.expr import Total
from derive.elaborate.arrays import inverse, square
from derive.elaborate.scope import Context, Env
from derive.elaborate.symbols import inner
from derive.elaborate.tensor import Tensor, Unlowerable, mapped, scalar, transposed
from derive.notation import names
from derive.read import tree

_LARGEST_POWER = 12


def _ends_in_t(ctx: Context, node: tree.Transpose) -> bool:
    return ctx.statement.math.text[slice(*node.span)].replace("{", "").rstrip("} ").endswith("^t")


def turned(ctx: Context, base: Tensor, node: tree.Transpose) -> Tensor:
    if not base.rank and "t" in names.keys(ctx.statement.node) and _ends_in_t(ctx, node):
        return mapped(lambda a, b: a**b, base, ctx.value(tree.Name("t"), Env()))
    if not base.rank:
        ctx.slip("scalar", node, 3)
    return transposed(base)


def raised(ctx: Context, base: Tensor, node: tree.Power, env: Env) -> Tensor:
    exponent = names.number(node.exponent)
    if exponent is not None and abs(exponent) > _LARGEST_POWER:
        raise Unlowerable(f"it holds a power above {_LARGEST_POWER}", node)
    if base.rank == 1 and exponent == 2:
        ctx.slip("scalar", node, 0.8)
        return inner(ctx, base, base)
    if base.rank == 2 and exponent == -1:
        return inverse(ctx, base, node)
    if base.rank == 2 and exponent == 2:
        k = ctx.hidden(square(base, node).dims[0])
        return Tensor(base.dims, lambda i, j: Total(base.at(i, k.index) * base.at(k.index, j), k.index))
    power = ctx.value(node.exponent, env) if exponent is None else scalar(Rational(exponent))
    if base.rank or power.rank or (exponent is None and base.constant and power.constant and _is_tower(node)):
        raise Unlowerable("it holds a power that is not known", node)
    return mapped(lambda a, b: a**b, base, power)


def _is_tower(node: tree.Power) -> bool:
    return any(isinstance(part, tree.Power) or (names.number(part) or 0) > 99 for part in tree.walk(node.exponent))
