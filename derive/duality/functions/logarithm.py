"""-log(u)."""

from sympy import Expr, S, log

from derive.algebra.expr import Compare
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

IS_LAST_RESORT = True
MINUS_LOG = Function(
    "logarithm",
    lambda u, _: -log(u),
    lambda m, w, _: Minimum(w + w * log(-m / w), (Compare(-m, ">", 0),), w / (-m)),
    slope=-1,
    restricted=True,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    return Applied(MINUS_LOG, core.args[0], S.NegativeOne) if isinstance(core, log) else None
