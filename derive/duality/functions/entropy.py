"""u log u."""

from sympy import Expr, exp, log

from derive.algebra.normal import normal
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

ENTROPY = Function(
    "entropy",
    lambda u, _: u * log(u),
    lambda m, w, _: Minimum(-w * exp(m / w - 1), (), exp(m / w - 1)),
    restricted=True,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    """t log(t/q) is q times the entropy of t/q."""
    for factor in core.args if core.is_Mul else ():
        for side in (1, -1) if isinstance(factor, log) else ():
            argument = factor.args[0] ** side
            ratio = normal(core / factor / argument, scope.quantities)
            if not scope.varies(ratio):
                return Applied(ENTROPY, argument, side * ratio)
    return None
