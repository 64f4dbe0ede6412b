"""log(1 + exp(u))."""

from sympy import Expr, exp, log

from derive.algebra.expr import Compare
from derive.duality.functions import exponential
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

LOGISTIC = Function(
    "logistic loss",
    lambda u, _: log(1 + exp(u)),
    lambda m, w, _: Minimum(
        -m * log(m / w) - (w - m) * log((w - m) / w), (Compare(m, ">=", 0), Compare(m, "<=", w)), log(m / (w - m))
    ),
    slope=1,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    inner = exponential.recognise(core.args[0] - 1, scope) if isinstance(core, log) and core.args[0].is_Add else None
    return inner and Applied(LOGISTIC, inner.argument)
