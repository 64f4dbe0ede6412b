"""Norms, whose conjugates are balls of their duals: 1, p, ∞, Frobenius, and one that is not specified."""

from dataclasses import replace
from functools import reduce

from sympy import Expr, Mul, S

from derive.algebra.build import any_norm
from derive.algebra.expr import Absolute, AllOf, Array, Compare, DualNorm, Greatest, Norm, Total
from derive.duality.functions import power
from derive.duality.functions.record import Applied, Formula, Function, Minimum, Over
from derive.duality.scope import Scope


def _norm(name: str, of: Formula, dual: Formula) -> Function:
    def least(m: Expr, w: Expr, over: Over) -> Minimum:
        return Minimum(S.Zero, (Compare(dual(m, over), "<=", w),))

    return Function(name, of, least, even=True, homogeneous=True, dual_norm=dual)


def _sum_of_powers(p: Expr) -> Formula:
    return lambda u, over: Total(power.magnitude(u, p), *over) ** (1 / p)


def _largest(u: Expr, over: Over) -> Expr:
    return reduce(lambda body, index: Greatest(body, AllOf(), index), over, Absolute(u))


def _unspecified(dual: bool) -> Formula:
    return lambda u, over: any_norm(Array(u, *over), dual)


def p_norm(p: Expr) -> Function:
    return _norm(f"{p}-norm", _sum_of_powers(p), _sum_of_powers(p / (p - 1)))


def squared(norm: Function, dual: Formula) -> Function:
    return Function(
        f"square of the {norm.name}",
        lambda u, over: norm.of(u, over) ** 2,
        lambda m, w, over: Minimum(-(dual(m, over) ** 2) / (4 * w)),
    )


EUCLIDEAN = p_norm(S(2))
ONE_NORM = _norm("1-norm", _sum_of_powers(S.One), _largest)
MAX_NORM = _norm("∞-norm", _largest, _sum_of_powers(S.One))
# Such a norm need not grow with each entry.
UNSPECIFIED = {
    kind: replace(_norm(kind.__name__, _unspecified(dual), _unspecified(not dual)), even=False)
    for kind, dual in ((Norm, False), (DualNorm, True))
}


def _summed(node: Expr) -> tuple[Expr, Over]:
    if not isinstance(node, Total):
        return node, ()
    body, inner = _summed(node.body)
    return body, node.indices + inner


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if isinstance(core, Norm | DualNorm) and not core.by:
        return Applied(UNSPECIFIED[type(core)], core.arguments[0].body, over=core.arguments[0].indices)
    if isinstance(core, Greatest) and isinstance(core.args[0], Absolute) and core.args[1] == AllOf():
        return Applied(MAX_NORM, core.args[0].args[0], over=core.args[2:])
    base, root = core.args if core.is_Pow else (core, S.One)
    body, over = _summed(base)
    if not over or len(set(over)) < len(over) or scope.varies(root):
        return None
    if root == 1:
        return Applied(ONE_NORM, body.args[0], over=over) if isinstance(body, Absolute) else None
    weight, varying = scope.factored(body)
    inner = power.recognise(Mul(*varying), scope)
    if inner and inner.function == power.even_power(1 / root) and scope.sign(weight) > 0:
        return Applied(p_norm(1 / root), weight**root * inner.argument, over=over)
    return None
