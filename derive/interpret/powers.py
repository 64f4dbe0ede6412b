"""What a superscript does to a value: a power, an inverse or a transpose."""

from derive.algebra.expr import Inverse
from derive.interpret import names
from derive.interpret.scope import Context, Env
from derive.interpret.symbols import inner, resolve
from derive.interpret.tensor import Tensor, Unlowerable, mapped, transposed
from derive.read import tree
from derive.read.tree import Name

_LARGEST_POWER = 12


def turned(ctx: Context, base: Tensor, node: tree.Transpose) -> Tensor:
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
        return _inverse(ctx, base, node)
    power = ctx.value(node.exponent, env)
    if base.rank or power.rank or (exponent is None and base.constant and power.constant and _is_tower(node)):
        raise Unlowerable("it holds a power that is not known", node)
    return mapped(lambda a, b: a**b, base, power)


def _is_tower(node: tree.Power) -> bool:
    return any(isinstance(part, tree.Power) or (names.number(part) or 0) > 99 for part in tree.walk(node.exponent))


def _inverse(ctx: Context, base: Tensor, node: tree.Power) -> Tensor:
    written = names.bare(node.base)
    if isinstance(written, Name) and ctx.variables is not None and names.key(written) not in ctx.variables:
        base.dims[0].merge(base.dims[1])
        return Tensor(base.dims, lambda i, j: Inverse(names.key(written), i, j))
    quantity = ctx.quantities.get(resolve(ctx.scope, written) or "") if isinstance(written, Name) else None
    if quantity is None or quantity.definite != "positive":
        raise Unlowerable("it inverts a matrix that is not declared definite", node)
    return Tensor(base.dims, lambda i, j: Inverse(quantity.name, i, j))
