"""exp(u)."""

from sympy import Expr, Mul, exp, log

from derive.algebra.expr import Compare
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

EXP = Function(
    "exponential",
    lambda u, _: exp(u),
    lambda m, w, _: Minimum(m - m * log(m / w), (Compare(m, ">=", 0),), log(m / w)),
    slope=1,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    factors = Mul.make_args(core)
    if all(isinstance(factor, exp) for factor in factors):
        return Applied(EXP, sum(factor.args[0] for factor in factors))
    return None
