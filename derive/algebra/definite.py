"""Matrices whose form shows them to be semidefinite, as XᵀX does, or definite, as XᵀX + λI does for λ > 0."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations
from typing import Literal, TypeVar

from sympy import Expr, Mul, Tuple

from derive.algebra.expr import Array, Delta, Entry, Index, Inverted, Total, free_indices
from derive.algebra.normal import Monomial, is_nonnegative, is_positive, monomials, vanishes
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rename

Definiteness = Literal["", "positive", "semi"]
MOST_CUTS = 6  # indices and inner matrices of one term, of which every subset is tried
_Item = TypeVar("_Item")


def definiteness(matrix: Array, quantities: Quantities) -> Definiteness:
    row, column = matrix.indices
    return form_definiteness(matrix.body, {row: column}, quantities)


def form_definiteness(body: Expr, mirror: Mapping[Index, Index], quantities: Quantities) -> Definiteness:
    """The same where a row has any number of indices. `mirror` maps them to those of a column."""
    kinds = [_of_term(term, dict(mirror), quantities) for term in monomials(body, quantities)]
    return "" if "" in kinds else "positive" if "positive" in kinds else "semi"


def _subsets(items: Sequence[_Item]) -> Iterator[tuple[_Item, ...]]:
    return chain.from_iterable(combinations(items, length) for length in range(len(items) + 1))


def _of_factor(factor: Expr, quantities: Quantities) -> Definiteness:
    if isinstance(factor, Inverted):
        return "positive" if definiteness(factor.matrix, quantities) else ""
    return quantities[factor.name].definite if isinstance(factor, Entry) and factor.name in quantities else ""


def _of_term(term: Monomial, mirror: dict[Index, Index], quantities: Quantities) -> Definiteness:
    """A term is a Gram matrix if cutting it at some indices and semidefinite factors leaves mirror images."""
    factors = list(term.factors)
    for row, column in list(mirror.items()):
        if identity := next((f for f in factors if isinstance(f, Delta) and set(f.args) == {row, column}), None):
            factors = [rename(factor, {column: row}) for factor in factors if factor != identity]
            del mirror[row]
    kinds = {factor: kind for factor in factors if (kind := _of_factor(factor, quantities))}
    if len(kinds) + len(term.bound) > MOST_CUTS:
        return ""
    for links in _subsets(list(kinds)):
        rest = [factor for factor in factors if factor not in links]
        for shared in _subsets(term.bound):
            inner = set(term.bound) - set(shared)
            weight = _weight(rest, links, mirror, inner, quantities)
            if weight is not None and is_nonnegative(term.coefficient * weight, quantities):
                direct = {frozenset(link.args[-2:]) for link in links if kinds[link] == "positive"}
                is_full = direct == set(map(frozenset, mirror.items())) and len(direct) == len(links)
                is_full = is_full and weight == Mul(*rest) and is_positive(term.coefficient * weight, quantities)
                return "positive" if is_full else "semi"
    return ""


def _side(factors: list[Expr], start: set[Index], through: set[Index]) -> tuple[list[Expr], set[Index]]:
    own = [factor for factor in factors if start.intersection(free_indices(factor))]
    wider = start | through.intersection(free_indices(Tuple(*own)))
    return (own, start) if wider == start else _side(factors, wider, through)


def _weight(
    factors: list[Expr], links: Sequence[Expr], mirror: dict[Index, Index], inner: set[Index], quantities: Quantities
) -> Expr | None:
    """The factors that belong to neither side, if the sides are mirror images that only the links join."""
    (left, near), (right, far) = (_side(factors, set(ends), inner) for ends in (mirror, mirror.values()))
    names = dict(mirror)
    for link in links:
        first, second = link.args[-2:] if link.args[-2] in near else link.args[:-3:-1]
        family = set(free_indices(Tuple(*link.args[:-2])))
        if first not in near or second not in far or names.setdefault(first, second) != second or family & (near | far):
            return None
    if near & far or set(left) & set(right) or inner - near - far or len(set(names.values())) < len(names):
        return None
    sides = (
        Total(Mul(*side), *sorted(own - set(ends), key=str))
        for side, own, ends in ((left, near, names), (right, far, names.values()))
    )
    if not vanishes(rename(next(sides), names) - next(sides), quantities):
        return None
    return Mul(*(factor for factor in factors if factor not in left + right))
