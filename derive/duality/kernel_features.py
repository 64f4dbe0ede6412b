"""The feature map of the polynomial kernel (γ x·x' + c)^degree, with the proof that it is one."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import sympy
from sympy import QQ, Expr, Rational, Symbol

from derive.errors import InputError

MOST_FEATURES = 5000
MOST_COORDINATES = 100
LARGEST_DEGREE = 100


@dataclass(frozen=True)
class FeatureMap:
    """Feature m is √weights[m] times the monomial with exponents[m].

    The monomials are distinct and the weights positive, so no map into fewer dimensions gives the same kernel.
    """

    coordinates: tuple[Symbol, ...]
    exponents: tuple[tuple[int, ...], ...]
    weights: tuple[Fraction, ...]
    formula: str  # the binomial coefficient that the dimension equals, such as "C(4, 2)"
    proved: bool  # Φ(x)·Φ(x') - K(x, x') expands to zero, and the dimension is as the formula says

    @property
    def dimension(self) -> int:
        return len(self.weights)

    @property
    def features(self) -> tuple[Expr, ...]:
        return tuple(
            sympy.sqrt(Rational(weight)) * sympy.Mul(*map(pow, self.coordinates, powers))
            for weight, powers in zip(self.weights, self.exponents, strict=True)
        )


def feature_map(dimension: int, degree: int, constant: float | Fraction = 1, gamma: float | Fraction = 1) -> FeatureMap:
    """The map Φ with Φ(x)·Φ(x') = (gamma x·x' + constant)^degree for points with `dimension` coordinates."""
    c, scale = _exact("constant", constant), _exact("gamma", gamma)
    for name, count, most in (("dimension", dimension, MOST_COORDINATES), ("degree", degree, LARGEST_DEGREE)):
        if count not in range(1, most + 1):
            raise InputError(f"the {name} must be a whole number from 1 to {most}, and is {count}")
    dimension, degree = int(dimension), int(degree)
    if c < 0 or scale <= 0:
        raise InputError("a feature map needs gamma > 0 and a constant of at least 0: otherwise a weight is negative")
    top = dimension + degree - (c == 0)
    if comb(top, degree) > MOST_FEATURES:
        raise InputError(f"the map has C({top}, {degree}) features, and at most {MOST_FEATURES} are written out")

    exponents, weights = [], []
    for order in range(0 if c else degree, degree + 1):
        for chosen in combinations_with_replacement(range(dimension), order):
            counts = Counter(chosen)
            ways = factorial(degree) // (factorial(degree - order) * prod(map(factorial, counts.values())))
            exponents.append(tuple(counts[k] for k in range(dimension)))
            weights.append(ways * scale**order * c ** (degree - order))

    # The proof shares nothing with the counting above: it multiplies the kernel out, one factor at a time.
    ring, *letters = sympy.ring([f"t{k}" for k in range(2 * dimension)], QQ)
    inner = sum(a * b for a, b in zip(letters[:dimension], letters[dimension:], strict=True))
    kernel = prod([QQ.convert(Rational(scale)) * inner + QQ.convert(Rational(c))] * degree)
    claimed = ring({powers * 2: Rational(weight) for powers, weight in zip(exponents, weights, strict=True)})
    proved = claimed == kernel and len(set(exponents)) == len(exponents) == comb(top, degree)
    coordinates = tuple(Symbol(f"x_{k + 1}", real=True) for k in range(dimension))
    return FeatureMap(coordinates, tuple(exponents), tuple(weights), f"C({top}, {degree})", proved)


def _exact(name: str, value: float | Fraction) -> Fraction:
    try:
        return Fraction(str(value))
    except ValueError:
        raise InputError(f"{name} must be a finite number, and is {value}") from None
