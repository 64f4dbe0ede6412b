"""Exact real numbers: fractions, and closed forms in roots, logarithms and exponentials.

A closed form is zero only if its terms cancel, and has a sign only if an interval around it excludes zero.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import floor
from typing import Any, TypeAlias

from mpmath.ctx_iv import MPIntervalContext
from sympy import Add, Expr, Mul, Rational, factorint, functions

from derive.algebra.effort import spend

_intervals = MPIntervalContext()
_intervals.prec = 256
_MOST_BITS = 100_000
_MOST_TERMS = 2_000
_MOST_NESTED = 400  # terms inside the atoms of one value. Each division by a sum multiplies them.


class Undefined(ArithmeticError):
    """The expression has no value at this point."""


class Unsettled(Undefined):
    """Two closed forms agree to some seventy digits, yet their terms do not cancel."""


# ("base", t), ("log", t) or ("exp", t), raised to a rational power.
Atom: TypeAlias = "tuple[str, Number]"
Product: TypeAlias = "frozenset[tuple[Atom, Fraction]]"
_ONE: Product = frozenset()


class Irrational:
    """A rational combination of products of atoms. Arithmetic gives a Fraction wherever the atoms cancel."""

    __slots__ = ("nested", "terms")

    def __init__(self, terms: dict[Product, Fraction]) -> None:
        self.terms = terms
        inner = (part for product in terms for (_, part), _ in product if isinstance(part, Irrational))
        self.nested: int = sum(part.nested + len(part.terms) for part in inner)
        if self.nested > _MOST_NESTED:
            raise Undefined("a value is too long to work with")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Irrational) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: "Number") -> "Number":
        return _collect([*self.terms.items(), *_terms(other)])

    def __mul__(self, other: "Number") -> "Number":
        if len(self.terms) * len(_terms(other)) > _MOST_TERMS:
            raise Undefined("a value is too long to work with")
        products = (_product(a * b, [*p, *q]) for p, a in self.terms.items() for q, b in _terms(other))
        return _collect(term for product in products for term in _terms(product))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Number":
        return self * -1

    def __sub__(self, other: "Number") -> "Number":
        return self + -other

    def __rsub__(self, other: "Number") -> "Number":
        return -self + other

    def __float__(self) -> float:
        return float(_interval(self).mid)

    def __repr__(self) -> str:
        terms = sorted((not product, _spell(product, factor)) for product, factor in self.terms.items())
        return " + ".join(text for _, text in terms).replace("+ -", "- ")


Number: TypeAlias = int | Fraction | Irrational


def sign(value: Number) -> int:
    if not isinstance(value, Irrational):
        return (value.numerator > 0) - (value.numerator < 0)
    interval = _interval(value)
    if interval.a > 0 or interval.b < 0:
        return 1 if interval.a > 0 else -1
    below = [atom for product in value.terms for atom, exponent in product if atom[0] == "base" and exponent < 0]
    if not below:
        raise Unsettled(f"{value} is too near zero to tell")
    atom = min(below, key=repr)
    cleared = sum(_product(factor, [*product, (atom, Fraction(1))]) for product, factor in value.terms.items())
    return sign(cleared) * sign(atom[1])


def power(base: Number, exponent: Number) -> Number:
    if isinstance(exponent, Irrational):
        return exp(exponent * log(base))
    whole = exponent.denominator == 1
    if whole and not isinstance(base, Irrational):
        return _rational_power(base, exponent.numerator)
    if whole and 0 <= exponent <= 64:
        result: Number = 1
        for _ in range(exponent.numerator):
            result = result * base
        return result
    direction = sign(base)
    if direction == 0:
        return _rational_power(0, sign(exponent))
    if direction < 0 and not whole:
        raise Undefined("a root of a negative number")
    factors = _factors(base * direction)
    return _product(Fraction(1 if exponent % 2 == 0 else direction), [(a, e * exponent) for a, e in factors])


def log(value: Number) -> Number:
    if sign(value) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    total: Number = 0
    for (kind, inner), exponent in _factors(value):
        if kind == "exp":
            total = total + exponent * inner
        else:
            total = total + exponent * _atom("log", inner if kind == "base" else _atom(kind, inner))
    return total


def exp(value: Number) -> Number:
    if abs(_interval(value)).b > _MOST_BITS:
        raise Undefined("a value is too large to work with")
    factors: list[tuple[Atom, Fraction]] = []
    for product, factor in _terms(value):
        atom, exponent = next(iter(product)) if len(product) == 1 else (("", 0), 0)
        if atom[0] == "log" and exponent == 1:
            factors.append((("base", atom[1]), factor))
        else:
            factors.append((("exp", _collect([(product, Fraction(1))])), factor))
    return _product(Fraction(1), factors)


def as_expression(value: Number) -> Expr:
    if not isinstance(value, Irrational):
        return Rational(value.numerator, value.denominator)

    def factor(atom: Atom, exponent: Fraction) -> Expr:
        inner = as_expression(atom[1])
        return (inner if atom[0] == "base" else getattr(functions, atom[0])(inner)) ** as_expression(exponent)

    terms = value.terms.items()
    return Add(*(Mul(as_expression(number), *(factor(*pair) for pair in product)) for product, number in terms))


def _rational_power(base: int | Fraction, exponent: int) -> int | Fraction:
    if exponent < 0 and not base:
        raise Undefined("a division by zero")
    if abs(exponent) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > _MOST_BITS:
        raise Undefined("a value is too large to work with")
    return base**exponent if exponent >= 0 else Fraction(base) ** exponent


def _atom(kind: str, inner: Number) -> Irrational:
    return Irrational({frozenset({((kind, inner), Fraction(1))}): Fraction(1)})


def _terms(value: Number) -> list[tuple[Product, Fraction]]:
    return list(value.terms.items()) if isinstance(value, Irrational) else [(_ONE, Fraction(value))]


def _collect(terms: Iterable[tuple[Product, Fraction]]) -> Number:
    total: dict[Product, Fraction] = {}
    for product, factor in terms:
        total[product] = total.get(product, 0) + factor
    spend(3 * len(total))
    total = {product: factor for product, factor in total.items() if factor}
    return Irrational(total) if any(total) else total.get(_ONE, Fraction(0))


def _product(factor: Fraction, factors: Iterable[tuple[Atom, Fraction]]) -> Number:
    """Merge powers, and multiply out the whole part of the power of each plain base."""
    merged: dict[Atom, Fraction] = {}
    for atom, exponent in factors:
        merged[atom] = merged.get(atom, 0) + exponent
    outside: Number = factor
    for (kind, inner), exponent in merged.items():
        if kind == "base" and (exponent >= 1 or not isinstance(inner, Irrational)):
            if isinstance(inner, Irrational) and exponent > 64:
                raise Undefined("a value is too long to work with")
            outside = outside * power(inner, floor(exponent))
            merged[kind, inner] = exponent % 1
    rest = frozenset(pair for pair in merged.items() if pair[1])
    if isinstance(outside, Irrational):
        return outside * _collect([(rest, Fraction(1))])
    return _collect([(rest, Fraction(outside))])


def _factors(value: Number) -> list[tuple[Atom, Fraction]]:
    """A positive number as a product of powers of positive atoms."""
    (product, factor), *others = _terms(value)
    if others or any(kind != "exp" and sign(_atom(kind, inner)) < 0 for (kind, inner), _ in product):
        return [(("base", value), Fraction(1))]
    factors = list(product)
    for whole, direction in ((factor.numerator, 1), (factor.denominator, -1)):
        primes = factorint(whole, limit=1000, use_rho=False, use_pm1=False) if whole < 10**40 else {whole: 1}
        factors += [(("base", int(prime)), Fraction(direction * int(count))) for prime, count in primes.items()]
    return factors


def _interval(value: Number) -> Any:
    if not isinstance(value, Irrational):
        return _intervals.mpf(value.numerator) / value.denominator
    total = _intervals.mpf(0)
    for product, factor in value.terms.items():
        term = _interval(factor)
        for (kind, inner), exponent in product:
            base = _interval(inner) if kind == "base" else getattr(_intervals, kind)(_interval(inner))
            term *= base ** (exponent.numerator if exponent.denominator == 1 else _interval(exponent))
        total += term
    return total


def _spell(product: Product, factor: Fraction) -> str:
    words = []
    for (kind, inner), exponent in product:
        if kind == "exp":
            words.append(f"exp({inner * exponent})")
        elif kind == "base" and exponent == Fraction(1, 2):
            words.append(f"sqrt({inner})")
        else:
            base = f"log({inner})" if kind == "log" else f"({inner})" if isinstance(inner, Irrational) else f"{inner}"
            words.append(base if exponent == 1 else f"{base}^({exponent})")
    if not words:
        return str(factor)
    return ("" if factor == 1 else "-" if factor == -1 else f"{factor}*") + "*".join(sorted(words))
