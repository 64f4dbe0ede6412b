"""log Σ exp(u)."""

from sympy import Expr, exp, log

from derive.algebra.expr import Compare, Total
from derive.duality.functions import exponential
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

LOG_SUM_EXP = Function(
    "log-sum-exp",
    lambda u, over: log(Total(exp(u), *over)),
    lambda m, w, over: Minimum(-Total(m * log(m / w), *over), (Compare(m, ">=", 0), Compare(Total(m, *over), "=", w))),
    slope=1,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if not (isinstance(core, log) and isinstance(total := core.args[0], Total)):
        return None
    inner = exponential.recognise(total.body, scope)
    return inner and Applied(LOG_SUM_EXP, inner.argument, over=total.indices)
