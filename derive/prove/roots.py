"""The real roots of a polynomial in one unknown that have a closed form."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.algebra.evaluate_numbers import Irrational, Number, power, sign


def real_roots(coefficients: Sequence[Number]) -> list[Number]:
    """The coefficients start with the constant. Each factor must be a quadratic or a pure power."""
    rational = [Fraction(number) for number in coefficients if not isinstance(number, Irrational)]
    if len(coefficients) <= 3 or len(rational) < len(coefficients):
        return list(_of_factor(coefficients))
    from flint import fmpq, fmpq_poly

    _, factors = fmpq_poly([fmpq(number.numerator, number.denominator) for number in rational]).factor()
    parts = ([Fraction(int(number.p), int(number.q)) for number in factor.coeffs()] for factor, _ in factors)
    return [root for part in parts for root in _of_factor(part)]


def _of_factor(coefficients: Sequence[Number]) -> Iterator[Number]:
    degree, scale = len(coefficients) - 1, power(coefficients[-1], -1)
    centre: Number = 0
    target = -coefficients[0] * scale
    if degree == 2:
        centre = -coefficients[1] * scale * Fraction(1, 2)
        target = target + centre * centre
    elif any(coefficients[1:-1]):
        return
    side = sign(target)
    for direction in (side,) if degree % 2 or not side else (1, -1) if side > 0 else ():
        yield centre + direction * power(target * side, Fraction(1, degree))
