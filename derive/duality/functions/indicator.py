"""The indicator of a half-line, a point, a norm ball or a cone. Its conjugate is the support function of the set."""

from sympy import Expr, S

from derive.algebra.build import dual_cone, indicator
from derive.algebra.expr import Absolute, Array, Compare, Entry, Indicator, Within
from derive.duality.functions import norm
from derive.duality.functions.record import Applied, Formula, Function, Minimum, Over
from derive.duality.scope import Scope

HALF_LINE = Function(
    "indicator of a half-line",
    lambda u, _: indicator(Compare(u, ">=", 0)),
    lambda m, w, _: Minimum(S.Zero, (Compare(-m, ">=", 0),)),
)
POINT = Function(
    "indicator of a point", lambda u, _: indicator(Compare(u, "=", 0)), lambda m, w, _: Minimum(S.Zero, (), S.Zero)
)


def _of_cone(cone: Entry) -> Function:
    return Function(
        f"indicator of {cone}",
        lambda u, over: indicator(Within(Array(u, *over), cone)),
        lambda m, w, over: Minimum(S.Zero, (Within(Array(-m, *over), dual_cone(cone)),)),
    )


def _of_ball(name: str, of: Formula, dual: Formula, radius: Expr) -> Function:
    return Function(
        f"indicator of the ball of radius {radius} in the {name}",
        lambda u, over: indicator(Compare(of(u, over), "<=", radius)),
        lambda m, w, over: Minimum(-radius * dual(m, over)),
    )


def _absolute(u: Expr, over: Over) -> Expr:
    return Absolute(u)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    condition = core.args[0] if isinstance(core, Indicator) else None
    if isinstance(condition, Within) and not condition.is_matrix_inequality:
        return Applied(_of_cone(condition.cone), condition.array.body, over=condition.array.indices)
    if not isinstance(condition, Compare) or condition.sign == "!=":
        return None
    small, large = (condition.right, condition.left) if ">" in condition.sign else (condition.left, condition.right)
    if scope.is_affine(large - small):
        return Applied(POINT if condition.sign == "=" else HALF_LINE, large - small)
    if condition.sign == "=" or scope.varies(large) or not scope.is_positive(large):
        return None
    if isinstance(small, Absolute):
        return Applied(_of_ball("line", _absolute, _absolute, large), small.args[0])
    inner = norm.recognise(small, scope)
    if not inner or not (dual := inner.function.dual_norm):
        return None
    return inner._replace(function=_of_ball(inner.function.name, inner.function.of, dual, large))
