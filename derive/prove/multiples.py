"""Multiples of the hypotheses that share terms with an expression, and row reduction by them.

A multiple is built by multiplying a hypothesis out, so a poor match can cost a proof but never make a false one.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from sympy import Add, Expr, Mul, Tuple

from derive.algebra.effort import spend
from derive.algebra.evaluate import SIGNS
from derive.algebra.expr import Array, Compare, Entry, Index, Total, free_indices
from derive.algebra.normal import is_nonnegative, is_positive, monomials, vanishes
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import rename
from derive.prove.logic import is_guarded
from derive.prove.theory import Theory, is_label

ROUNDS = 3
MOST_ROWS = 120
MOST_MATCHES = 24


class Term(NamedTuple):
    bound: tuple[Index, ...]
    factors: tuple[Expr, ...]


Row = dict[Term, Fraction]
Powers = dict[Expr, Expr]


def row_of(expr: Expr, quantities: Quantities) -> Row:
    return {Term(bound, factors): Fraction(c.p, c.q) for c, bound, factors in monomials(expr, quantities)}


def cleared(expr: Expr, quantities: Quantities) -> Expr:
    """The expression times its denominators, as far as they lie outside the sums."""
    terms = monomials(expr, quantities)
    scale: Powers = {}
    for term in terms:
        for base, exponent in (factor.as_base_exp() for factor in term.factors):
            if exponent.is_Integer and exponent < 0 and not set(free_indices(base)) & set(term.bound):
                scale[base] = max(scale.get(base, 0), -exponent)
    scale = {base: exponent for base, exponent in scale.items() if not (base.is_Symbol or isinstance(base, Entry))}
    if not scale:
        return expr
    factors = [base**exponent for base, exponent in scale.items()]
    return Add(*(term.coefficient * Total(Mul(*term.factors, *factors), *term.bound) for term in terms))


def reduces_to_zero(expr: Expr, theory: Theory) -> bool:
    """Whether the expression is a combination of multiples of the equations among the facts."""
    target = row_of(expr, theory.quantities)
    basis: list[tuple[Term, Row]] = []
    for _, row in multiples(expr, theory, ("=",), ROUNDS):
        for pivot, earlier in basis:
            row = _eliminated(row, pivot, earlier)
        if row:
            basis.append((next(iter(row)), row))
            target = _eliminated(target, *basis[-1])
            if not target:
                break
    return not target


def _eliminated(row: Row, pivot: Term, by: Row) -> Row:
    if pivot not in row:
        return row
    ratio = row[pivot] / by[pivot]
    return {term: number for term in row | by if (number := row.get(term, 0) - ratio * by.get(term, 0))}


def multiples(expr: Expr, theory: Theory, signs: tuple[str, ...], rounds: int) -> Iterator[tuple[Compare, Row]]:
    """True comparisons with zero, nearest first. They hold wherever the expression's own terms are defined."""
    frontier = list(row_of(expr, theory.quantities))
    seen, found = set(frontier), set()
    for _ in range(rounds):
        terms, frontier = frontier, []
        for comparison, row in (pair for term in terms for sign in signs for pair in _through(term, theory, sign)):
            if (key := (comparison.sign, frozenset(row.items()))) in found:
                continue
            found.add(key)
            yield comparison, row
            if len(found) >= MOST_ROWS:
                return
            frontier += [term for term in row if term not in seen]
            seen.update(row)


@lru_cache(maxsize=256)
def _sides(theory: Theory, sign: str) -> list[tuple[Expr, Row]]:
    """The expressions that the facts say are zero ("=") or nonnegative (">=")."""
    facts = [fact for fact in theory.facts if isinstance(fact, Compare) and fact.sign != "!=" and not is_guarded(fact)]
    sides = [(f.left - f.right) * (sum(SIGNS[f.sign]) or 1) for f in facts if (f.sign == "=") == (sign == "=")]
    return [(side, row_of(side, theory.quantities)) for side in sides]


@lru_cache(maxsize=4096)
def _through(term: Term, theory: Theory, sign: str) -> list[tuple[Compare, Row]]:
    """The multiples of one fact each in which this term occurs."""
    found = {}
    for side, patterns in _sides(theory, sign):
        for pattern in patterns:
            for names, quotient, bound in _divisions(term, pattern, theory):
                if set(free_indices(side)) <= names.keys() and (
                    sign == "=" or is_nonnegative(quotient, theory.quantities)
                ):
                    spend(100 * len(patterns))
                    multiple = Total(quotient * rename(side, names), *bound)
                    found[Compare(multiple, sign, 0)] = row_of(multiple, theory.quantities)
    return [(comparison, row) for comparison, row in found.items() if row]


def _divisions(term: Term, pattern: Term, theory: Theory) -> Iterator[tuple[dict[Index, Index], Expr, list[Index]]]:
    """The ways to write the term as a sum of (quotient times the pattern at other indices)."""
    needed: list[Expr] = []
    units: list[Expr] = []  # factors that can be divided by
    for factor in pattern.factors:
        indices = free_indices(factor)
        label = is_label(factor, theory.quantities) and not set(indices) & set(pattern.bound)
        (units if label or (not indices and is_positive(factor, theory.quantities)) else needed).append(factor)
    if not needed or len(pattern.bound) > len(term.bound):
        return
    powers = dict(factor.as_base_exp() for factor in term.factors)
    for _, (names, rest) in zip(range(MOST_MATCHES), _matches(needed, powers, {}, theory), strict=False):
        inner = [names.get(index) for index in pattern.bound]
        outer = {old: new for old, new in names.items() if old not in pattern.bound}
        quotient = Mul(*(base**exponent for base, exponent in rest.items()))
        if (
            len(set(inner).intersection(term.bound)) == len(inner)
            and not set(inner) & {*free_indices(quotient), *outer.values()}
            and set(free_indices(Tuple(*units))) <= outer.keys()
        ):
            yield outer, quotient / rename(Mul(*units), outer), [index for index in term.bound if index not in inner]


def _matches(
    needed: list[Expr], powers: Powers, names: dict[Index, Index], theory: Theory
) -> Iterator[tuple[dict[Index, Index], Powers]]:
    if not needed:
        yield names, powers
        return
    wanted, times = needed[0].as_base_exp()
    for base, exponent in powers.items():
        if type(base) is type(wanted) and (
            exponent == times or (exponent.is_Integer and times.is_Integer and exponent > times > 0)
        ):
            for pairs in _alignments(wanted, base, theory):
                extended = dict(names)
                if all(old.size == new.size and extended.setdefault(old, new) == new for old, new in pairs):
                    yield from _matches(needed[1:], powers | {base: exponent - times}, extended, theory)


def _alignments(pattern: Expr, node: Expr, theory: Theory) -> Iterator[list[tuple[Index, Index]]]:
    if isinstance(pattern, Entry):
        old, new = pattern.indices, node.indices
        if pattern.name == node.name and len(old) == len(new):
            yield list(zip(old, new, strict=True))
            if node.name in theory.quantities and theory.quantities[node.name].is_symmetric:
                yield list(zip(old, (*new[:-2], *new[:-3:-1]), strict=True))
        return
    old, new = free_indices(pattern), free_indices(node)
    for order in permutations(new) if len(old) == len(new) <= 3 else ():
        if any(first.size != second.size for first, second in zip(old, order, strict=True)):
            continue
        renamed = rename(pattern, dict(zip(old, order, strict=True)))
        if renamed == node or (node.has(Array) and vanishes(renamed - node, theory.quantities)):
            yield list(zip(old, order, strict=True))
