"""Polynomial conditions on finitely many real unknowns: the language of both solvers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from derive.algebra.effort import spend
from derive.algebra.evaluate import SIGNS
from derive.algebra.evaluate_numbers import Number, sign
from derive.prove.setting import Unsupported

MOST_TERMS = 3000
MOST_UNKNOWNS = 1500

# A term is the sorted numbers of its unknowns, each repeated as often as its power.
Polynomial: TypeAlias = dict[tuple[int, ...], Number]


class Relation(NamedTuple):
    polynomial: Polynomial
    sign: str  # how it compares with zero


class Junction(NamedTuple):
    every: bool
    parts: "list[Formula]"


Formula: TypeAlias = bool | Relation | Junction


class Exponential(NamedTuple):
    """value = exp(exponent), wherever the value is positive."""

    value: Polynomial
    exponent: Polynomial


@dataclass
class System:
    unknowns: dict[Hashable, int] = field(default_factory=dict)
    signs: set[int] = field(default_factory=set)  # the unknowns that are -1 or +1
    formulas: list[Formula] = field(default_factory=list)
    exponentials: list[Exponential] = field(default_factory=list)

    def unknown(self, key: Hashable) -> Polynomial:
        if len(self.unknowns) > MOST_UNKNOWNS:
            raise Unsupported("there are too many unknowns")
        return {(self.unknowns.setdefault(key, len(self.unknowns)),): 1}


def constant(number: Number) -> Polynomial:
    return {(): number} if number else {}


def value_of(polynomial: Polynomial) -> Number | None:
    return None if any(polynomial) else polynomial.get((), 0)


def _collect(terms: Iterable[tuple[tuple[int, ...], Number]]) -> Polynomial:
    total: Polynomial = {}
    for term, number in terms:
        total[term] = total[term] + number if term in total else number
    spend(len(total) + 1)
    return {term: number for term, number in total.items() if number}


def add(*polynomials: Polynomial) -> Polynomial:
    return _collect(pair for polynomial in polynomials for pair in polynomial.items())


def subtract(left: Polynomial, right: Polynomial) -> Polynomial:
    return add(left, {term: -number for term, number in right.items()})


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MOST_TERMS:
        raise Unsupported("a product has too many terms")
    spend(len(left) * len(right))
    return _collect(
        (tuple(sorted(p + q)) if p and q else p or q, a * b) for p, a in left.items() for q, b in right.items()
    )


def replace(polynomial: Polynomial, unknown: int, value: Polynomial) -> Polynomial:
    if not any(unknown in term for term in polynomial):
        return polynomial
    pieces = []
    for term, number in polynomial.items():
        piece: Polynomial = {tuple(other for other in term if other != unknown): number}
        for _ in range(term.count(unknown)):
            piece = multiply(piece, value)
        pieces.append(piece)
    return add(*pieces)


def relation(polynomial: Polynomial, comparison: str) -> Formula:
    """A product that vanishes becomes a choice of factors, which keeps complementary slackness linear."""
    number = value_of(polynomial)
    if number is not None:
        return sign(number) in SIGNS[comparison]
    if comparison in ("=", "!=") and () not in polynomial and any(len(term) > 1 for term in polynomial):
        for unknown in next(iter(polynomial)):
            if all(unknown in term for term in polynomial):
                rest = {_without(term, unknown): number for term, number in polynomial.items()}
                return junction(comparison == "!=", [Relation({(unknown,): 1}, comparison), relation(rest, comparison)])
    return Relation(polynomial, comparison)


def _without(term: tuple[int, ...], unknown: int) -> tuple[int, ...]:
    place = term.index(unknown)
    return term[:place] + term[place + 1 :]


def compare(left: Polynomial, comparison: str, right: Polynomial) -> Formula:
    return relation(subtract(left, right), comparison)


def junction(every: bool, formulas: Iterable[Formula]) -> Formula:
    parts: list[Formula] = []
    for formula in formulas:
        if isinstance(formula, bool):
            if formula != every:
                return formula
        else:
            parts += formula.parts if isinstance(formula, Junction) and formula.every == every else [formula]
    return Junction(every, parts) if len(parts) > 1 else parts[0] if parts else every


def both(*formulas: Formula) -> Formula:
    return junction(True, formulas)


def either(*formulas: Formula) -> Formula:
    return junction(False, formulas)
