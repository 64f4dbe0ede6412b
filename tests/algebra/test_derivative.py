from fractions import Fraction
from random import Random

import pytest
from sympy import S, Tuple, exp, log, sqrt, tanh
from sympy.core.symbol import Str

from derive.algebra.derivative import derivative
from derive.algebra.evaluate import evaluate
from derive.algebra.expr import Absolute, AllOf, Entry, Greatest, Maximum, Opaque, Total
from tests.algebra.test_normal import FACTS, C, G, a, b, expression, i, j, k, point, w, x, y

STEP = Fraction(1, 10**6)
margin = y(i) * (Total(w(k) * x(i, k), k) + a(i) / 7 + S(1) / 11)
SMOOTH_HERE = [
    Total(log(1 + exp(-margin)), i),
    Total(Maximum(S.Zero, 1 - margin) ** 2, i),
    Total(Absolute(margin), i),
    sqrt(1 + Total(a(i) * G(i, j) ** 2 * a(j), i, j) ** 2),
    C ** a(i) * tanh(a(j)) / (1 + Total(a(i) ** 2, i)),
    Greatest(margin + i / 13, AllOf(), i),
]


@pytest.mark.parametrize("expr", SMOOTH_HERE + [expression(Random(seed), 3, polynomial=True) for seed in range(40)])
def test_it_agrees_with_a_difference_quotient(expr):
    sizes, values, at = point(Random(5))

    def moved(step):
        shifted = [value + step * (row == at[i]) for row, value in enumerate(values["a"])]
        return float(evaluate(expr, sizes, {**values, "a": shifted}, at))

    slope = evaluate(derivative(expr, a(i), FACTS), sizes, values, at)
    assert float(slope) == pytest.approx((moved(STEP) - moved(-STEP)) / (2 * STEP), abs=1e-5)


def test_a_bound_index_is_not_the_free_one():
    assert derivative(Total(a(i), i), a(i), FACTS) == 1


def test_an_unspecified_function_records_its_derivative():
    function = Opaque(Entry("f", i), Tuple(Str("w")))
    assert derivative(a(i) * function, w(k), FACTS) == a(i) * Opaque(*function.args[:2], Tuple(w(k)))
    assert derivative(function, b, FACTS) == 0
