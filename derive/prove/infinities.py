"""Comparisons between values that may be ±∞, said in finite terms."""

from functools import lru_cache, reduce
from itertools import product
from typing import NamedTuple

from sympy import Add, Basic, Expr, Mul, S

from derive.algebra.evaluate import SIGNS, can_be_infinite
from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Exists, Implies, Indicator, Total
from derive.prove.setting import Unsupported

_NEVER = AnyOf()


class Extended(NamedTuple):
    value: Expr  # where it is finite
    above: Condition = _NEVER  # where it is +∞
    below: Condition = _NEVER

    @property
    def finite(self) -> Condition:
        return AllOf(*(_denied(side) for side in (self.above, self.below) if side != _NEVER))


def _denied(condition: Condition) -> Condition:
    if isinstance(condition, Implies) and condition.args[1] == _NEVER:
        return condition.args[0]
    return AllOf(*map(_denied, condition.args)) if isinstance(condition, AnyOf) else Implies(condition, _NEVER)


def _any(*conditions: Condition) -> Condition:
    parts = [condition for condition in conditions if condition != _NEVER]
    return parts[0] if len(parts) == 1 else AnyOf(*parts)


def _where(weight: Expr, sign: str, condition: Condition) -> Condition:
    if condition == _NEVER or weight.is_Number:
        return condition if condition == _NEVER or (weight > 0) == (sign == ">") else _NEVER
    return AllOf(Compare(weight, sign, 0), condition)


def extended(expr: Expr) -> Extended:
    if not can_be_infinite(expr):
        return Extended(expr)
    if expr.is_Number:
        return Extended(S.Zero, above=AllOf()) if expr > 0 else Extended(S.Zero, below=AllOf())
    if isinstance(expr, Indicator):
        return Extended(S.Zero, _denied(expr.args[0]))
    if expr.is_Add:
        values, above, below = zip(*map(extended, expr.args), strict=True)
        return Extended(Add(*values), _any(*above), _any(*below))
    if isinstance(expr, Total):
        value, *sides = extended(expr.body)
        where = (side if side == _NEVER else reduce(Exists, expr.indices, side) for side in sides)
        return Extended(Total(value, *expr.indices), *where)
    infinite = [factor for factor in expr.args if can_be_infinite(factor)]
    if not expr.is_Mul or len(infinite) > 1:
        raise Unsupported("a function of what may be infinite")
    weight, (value, above, below) = Mul(*(f for f in expr.args if f not in infinite)), extended(infinite[0])
    return Extended(
        weight * value,
        _any(_where(weight, ">", above), _where(weight, "<", below)),
        _any(_where(weight, ">", below), _where(weight, "<", above)),
    )


def is_extended(node: Basic) -> bool:
    return isinstance(node, Compare) and (can_be_infinite(node.left) or can_be_infinite(node.right))


@lru_cache(maxsize=4096)
def in_finite_terms(node: Basic) -> Basic:
    """Wherever the node has a value, the result has the same."""
    return node.replace(is_extended, _by_cases) if node.has(Indicator, S.Infinity, S.NegativeInfinity) else node


def _by_cases(comparison: Compare) -> Condition:
    left, right = extended(comparison.left), extended(comparison.right)
    clauses = [Implies(AllOf(left.finite, right.finite), Compare(left.value, comparison.sign, right.value))]
    ranked = (enumerate((side.below, side.finite, side.above), -1) for side in (left, right))
    for (rank, ours), (other, theirs) in product(*ranked):
        order = (rank > other) - (rank < other)
        if (rank or other) and order not in SIGNS[comparison.sign] and _NEVER not in (ours, theirs):
            clauses.append(Implies(ours, _denied(theirs)) if rank == 0 else Implies(theirs, _denied(ours)))
    return AllOf(*clauses)
