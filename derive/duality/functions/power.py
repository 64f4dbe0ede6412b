"""Powers of a number."""

import sympy
from sympy import Expr, Rational, S

from derive.algebra.expr import Absolute, Compare, Maximum
from derive.algebra.normal import is_nonnegative, vanishes
from derive.duality.functions.record import Applied, Function, Minimum, Over
from derive.duality.scope import Scope

IS_LAST_RESORT = True


def magnitude(u: Expr, p: Expr) -> Expr:
    """|u|^p."""
    return (u if p.is_even else Absolute(u)) ** p


def even_power(p: Expr) -> Function:
    """|u|^p for p > 1."""

    def least(m: Expr, w: Expr, _: Over) -> Minimum:
        size = Absolute(m) / (p * w)
        return Minimum((1 - p) * w * size ** (p / (p - 1)), (), sympy.sign(m) * size ** (1 / (p - 1)))

    return Function(f"power {p}", lambda u, _: magnitude(u, p), least, even=True)


def half_line_power(p: Rational) -> Function:
    """u^p for u > 0, negated where that is concave."""
    side = -1 if 0 < p < 1 else 1

    def least(m: Expr, w: Expr, _: Over) -> Minimum:
        size = (Maximum(S.Zero, m) if p > 1 else side * m) / (p * w)
        domain = () if p > 1 else (Compare(-m, ">=" if p < 0 else ">", 0),)
        return Minimum((1 - p) * side * w * size ** (p / (p - 1)), domain, size ** (1 / (p - 1)))

    name = f"power {p} of a positive number"
    return Function(name, lambda u, _: side * u**p, least, -bool(p < 1), restricted=True, outgrows_lines=side > 0)


SQUARE = even_power(S(2))


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if core.is_Mul and len(core.args) == 2 and vanishes(core.args[0] - core.args[1], scope.quantities):
        return Applied(SQUARE, core.args[0])
    if not core.is_Pow or scope.varies(core.exp):
        return None
    base, p = core.args
    if isinstance(base, Absolute | sympy.Abs) and scope.is_positive(p - 1):
        return Applied(even_power(p), base.args[0])
    if not p.is_Rational:
        return None
    if p.is_even and p > 0:
        return Applied(even_power(p), base)
    # A whole power is defined of negative numbers too, and is not convex there.
    if not p.is_Integer or (p < 0 and scope.is_affine(base) and is_nonnegative(base, scope.feasible)):
        return Applied(half_line_power(p), base, S(-1 if 0 < p < 1 else 1))
    return None
