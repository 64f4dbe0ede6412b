"""The convex functions that have a rule, and how each is recognised. A new function is one entry of PATTERNS."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy
from sympy import Expr, Mul, Rational, S, exp, log, sqrt

from derive.algebra.expr import Absolute, Compare, Index, Maximum, Total
from derive.algebra.normal import is_nonnegative, normal, vanishes
from derive.duality.scope import Scope

Over = tuple[Index, ...]


class Least(NamedTuple):
    """The infimum of W φ(u) - m u over u, for W > 0: its value, where it is finite, and the u that gives it."""

    value: Expr
    domain: tuple[Compare, ...] = ()
    minimiser: Expr | None = None


@dataclass(frozen=True)
class Function:
    """A convex φ of a scalar u, or of a vector u whose indices are `over`."""

    name: str
    of: Callable[[Expr, Over], Expr] = field(compare=False)
    least: Callable[[Expr, Expr, Over], Least] = field(compare=False)  # of m, W and over
    slope: int = 0  # 1 if it increases, -1 if it decreases
    even: bool = False  # it grows with |u|
    restricted: bool = False  # its domain is not the whole line


class Applied(NamedTuple):
    """factor * φ(argument)."""

    function: Function
    argument: Expr
    factor: Expr = S.One
    over: Over = ()

    def at(self, argument: Expr) -> Expr:
        return self.factor * self.function.of(argument, self.over)


EXP = Function(
    "exponential",
    lambda u, _: exp(u),
    lambda m, w, _: Least(m - m * log(m / w), (Compare(m, ">=", 0),), log(m / w)),
    slope=1,
)
MINUS_LOG = Function(
    "logarithm",
    lambda u, _: -log(u),
    lambda m, w, _: Least(w + w * log(-m / w), (Compare(-m, ">", 0),), w / (-m)),
    slope=-1,
    restricted=True,
)
ENTROPY = Function(
    "entropy",
    lambda u, _: u * log(u),
    lambda m, w, _: Least(-w * exp(m / w - 1), (), exp(m / w - 1)),
    restricted=True,
)
LOGISTIC = Function(
    "logistic loss",
    lambda u, _: log(1 + exp(u)),
    lambda m, w, _: Least(
        -m * log(m / w) - (w - m) * log((w - m) / w), (Compare(m, ">=", 0), Compare(m, "<=", w)), log(m / (w - m))
    ),
    slope=1,
)
LOG_SUM_EXP = Function(
    "log-sum-exp",
    lambda u, over: log(Total(exp(u), *over)),
    lambda m, w, over: Least(-Total(m * log(m / w), *over), (Compare(m, ">=", 0), Compare(Total(m, *over), "=", w))),
    slope=1,
)
NORM = Function(
    "norm",
    lambda u, over: sqrt(Total(u**2, *over)),
    lambda m, w, over: Least(S.Zero, (Compare(Total(m**2, *over), "<=", w**2),)),
    even=True,
)


def even_power(p: Rational) -> Function:
    """|u|^p for p > 1."""

    def least(m: Expr, w: Expr, _: Over) -> Least:
        size = Absolute(m) / (p * w)
        return Least((1 - p) * w * size ** (p / (p - 1)), (), sympy.sign(m) * size ** (1 / (p - 1)))

    return Function(f"power {p}", lambda u, _: (u if p.is_even else Absolute(u)) ** p, least, even=True)


def half_line_power(p: Rational) -> Function:
    """u^p for u > 0, negated where that is concave."""
    side = -1 if 0 < p < 1 else 1

    def least(m: Expr, w: Expr, _: Over) -> Least:
        size = (Maximum(S.Zero, m) if p > 1 else side * m) / (p * w)
        domain = () if p > 1 else (Compare(-m, ">=" if p < 0 else ">", 0),)
        return Least((1 - p) * side * w * size ** (p / (p - 1)), domain, size ** (1 / (p - 1)))

    return Function(f"power {p} of a positive number", lambda u, _: side * u**p, least, -bool(p < 1), restricted=True)


SQUARE = even_power(S(2))


def _square(core: Expr, scope: Scope) -> Applied | None:
    if core.is_Mul and len(core.args) == 2 and vanishes(core.args[0] - core.args[1], scope.quantities):
        return Applied(SQUARE, core.args[0])
    return None


def _norm(core: Expr, scope: Scope) -> Applied | None:
    if not (core.is_Pow and core.exp == S.Half and isinstance(core.base, Total)):
        return None
    weight, varying = scope.factored(core.base.body)
    square = recognise(Mul(*varying), scope)
    if square and square.function == SQUARE and scope.sign(weight) > 0:
        return Applied(NORM, sqrt(weight) * square.argument, over=core.base.indices)
    return None


def _power(core: Expr, scope: Scope) -> Applied | None:
    if not (core.is_Pow and core.exp.is_Rational):
        return None
    base, p = core.args
    if isinstance(base, Absolute | sympy.Abs) and p > 1:
        return Applied(even_power(p), base.args[0])
    if p.is_even and p > 0:
        return Applied(even_power(p), base)
    # A whole power is defined of negative numbers too, and is not convex there.
    if not p.is_Integer or (p < 0 and scope.is_affine(base) and is_nonnegative(base, scope.feasible)):
        return Applied(half_line_power(p), base, S(-1 if 0 < p < 1 else 1))
    return None


def _exponential(core: Expr, scope: Scope) -> Applied | None:
    factors = Mul.make_args(core)
    if all(isinstance(factor, exp) for factor in factors):
        return Applied(EXP, sum(factor.args[0] for factor in factors))
    return None


def _logarithm(core: Expr, scope: Scope) -> Applied | None:
    if not isinstance(core, log):
        return None
    (argument,) = core.args
    if argument.is_Pow and argument.exp == -1:
        inner = _logarithm(log(argument.base), scope)
        return inner and inner._replace(factor=-inner.factor)
    if argument.is_Add and (inner := _exponential(argument - 1, scope)):
        return Applied(LOGISTIC, inner.argument)
    if isinstance(argument, Total) and (inner := _exponential(argument.body, scope)):
        return Applied(LOG_SUM_EXP, inner.argument, over=argument.indices)
    return Applied(MINUS_LOG, argument, S.NegativeOne)


def _entropy(core: Expr, scope: Scope) -> Applied | None:
    """t log(t/q) is q times the entropy of t/q."""
    for factor in core.args if core.is_Mul else ():
        for side in (1, -1) if isinstance(factor, log) else ():
            argument = factor.args[0] ** side
            ratio = normal(core / factor / argument, scope.quantities)
            if not scope.varies(ratio):
                return Applied(ENTROPY, argument, side * ratio)
    return None


PATTERNS = (_square, _norm, _power, _exponential, _logarithm, _entropy)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    return next((found for pattern in PATTERNS if (found := pattern(core, scope))), None)


def slope_of(applied: Applied, scope: Scope) -> int:
    """1 where φ increases over the values that its argument takes, -1 where it decreases, else 0."""
    grows = applied.function.even and _never_negative(applied.argument, scope)
    return 1 if grows else applied.function.slope


def _never_negative(expr: Expr, scope: Scope) -> bool:
    def holds(core: Expr) -> bool:
        if isinstance(core, Maximum | sympy.Max):
            return any(_never_negative(choice, scope) for choice in core.args)
        return (core.is_Pow and bool(core.exp.is_even)) or scope.sign(core) > 0

    return all(scope.sign(term.weight) > 0 and holds(term.core) for term in scope.terms(expr))
