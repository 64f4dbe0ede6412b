"""|u|, max(0, u) and the largest entry. A problem gets an epigraph for each; a bare infimum takes these rules."""

from sympy import Expr, S

from derive.algebra.expr import Absolute, AllOf, Compare, Greatest, Maximum, Total
from derive.duality.functions.record import Applied, Function, Minimum
from derive.duality.scope import Scope

IS_LAST_RESORT = True
ABSOLUTE = Function(
    "absolute value",
    lambda u, _: Absolute(u),
    lambda m, w, _: Minimum(S.Zero, (Compare(m, ">=", -w), Compare(m, "<=", w))),
    homogeneous=True,
)
HINGE = Function(
    "hinge",
    lambda u, _: Maximum(S.Zero, u),
    lambda m, w, _: Minimum(S.Zero, (Compare(m, ">=", 0), Compare(m, "<=", w))),
    homogeneous=True,
)
LARGEST = Function(
    "largest entry",
    lambda u, over: Greatest(u, AllOf(), *over),
    lambda m, w, over: Minimum(S.Zero, (Compare(m, ">=", 0), Compare(Total(m, *over), "=", w))),
    homogeneous=True,
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if isinstance(core, Absolute):
        return Applied(ABSOLUTE, core.args[0])
    if isinstance(core, Maximum) and len(core.args) == 2 and 0 in core.args:
        return Applied(HINGE, sum(core.args))
    if isinstance(core, Greatest) and core.args[1] == AllOf():
        return Applied(LARGEST, core.args[0], over=core.args[2:])
    return None
