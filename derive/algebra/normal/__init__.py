"""The normal form: expressions that have the same one are equal wherever both are defined.

The converse holds of polynomials in indexed sums. With quotients, roots and logarithms it holds of the usual
identities only, so different forms refute nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sympy import Basic, Expr, Rational

from derive.algebra.expr import Condition, Index
from derive.algebra.normal.lower import facts_of, lower
from derive.algebra.normal.restore import flatten, prefix_for, restore, restore_condition
from derive.algebra.normal.ring import cleared
from derive.algebra.normal.terms import Sign, TooLarge, freeze, sign_of
from derive.algebra.quantity import Quantities

__all__ = ["Monomial", "TooLarge", "is_nonnegative", "is_positive", "monomials", "normal", "vanishes"]


class Monomial(NamedTuple):
    """coefficient * Total(product of factors, *bound). A factor may be a power."""

    coefficient: Rational
    bound: tuple[Index, ...]
    factors: tuple[Expr, ...]


@contextmanager
def _bounded_depth() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise TooLarge("the formula is nested too deeply") from None


def normal(node: Basic, quantities: Quantities) -> Basic:
    """The normal form of an expression or a Condition. Bound indices get names that start with "#"."""
    with _bounded_depth():
        terms = freeze(lower(node, facts_of(quantities)))
        return (restore_condition if isinstance(node, Condition) else restore)(terms, prefix_for(terms))


def monomials(expr: Expr, quantities: Quantities) -> tuple[Monomial, ...]:
    """The terms of the normal form, each with all of its sums pulled to the front."""
    with _bounded_depth():
        terms = freeze(lower(expr, facts_of(quantities)))
        prefix = prefix_for(terms)
        return tuple(Monomial(Rational(number), *flatten(product, prefix)) for product, number in terms)


def vanishes(expr: Expr, quantities: Quantities) -> bool:
    """Whether it is shown to be zero wherever it is defined. Unlike `normal`, this clears denominators too."""
    with _bounded_depth():
        return not cleared(lower(expr, facts_of(quantities)))


def is_positive(expr: Expr, quantities: Quantities) -> bool:
    """Whether the signs of its terms show it to be positive."""
    with _bounded_depth():
        return sign_of(lower(expr, facts_of(quantities)).items()) == Sign.POSITIVE


def is_nonnegative(expr: Expr, quantities: Quantities) -> bool:
    """Whether the signs of its terms show it to be at least zero."""
    with _bounded_depth():
        return sign_of(lower(expr, facts_of(quantities)).items()) >= Sign.NONNEGATIVE
