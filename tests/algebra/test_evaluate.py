from fractions import Fraction

import pytest
from sympy import Rational, Tuple, exp, log, sign, sqrt, tanh
from sympy.core.symbol import Str

from derive.algebra.evaluate import Undefined, Unsettled, evaluate
from derive.algebra.expr import (
    Absolute,
    AllOf,
    AnyOf,
    Compare,
    Delta,
    Entry,
    Exists,
    Greatest,
    Holds,
    Implies,
    Index,
    Inverse,
    Maximum,
    Opaque,
    Total,
    size,
)

n = size("n")
i, j = Index("i", n), Index("j", n)
a, t, u = Entry("a", i), Entry("t"), Entry("u")
VALUES = {
    "a": [Fraction(0), Fraction(-2), Fraction(1, 2)],
    "t": Fraction(2),
    "u": Fraction(6),
    "P": [[0, 1, 0], [2, 0, 0], [0, 0, 4]],
    # f_i(u) = constant + slope u + u².
    "f: constant": [1, 2, 3],
    "f: slope": [0, -1, 4],
    "f: curvature": [1, 1, 1],
    "f: coupling": [1, -1, 1],
}


def value(node, at=None):
    return evaluate(node, {"n": 3}, VALUES, at)


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (Total(a, i) / n, Fraction(-1, 2)),
        (Total(a * Total(a, i) + a, i), Fraction(3, 4)),
        (Total(Delta(i, j) * a * Entry("a", j), i, j), Fraction(17, 4)),
        (Total(t, Index("k", size("2"))), 4),
        (Total(Absolute(a) + Maximum(Rational(0), a) + sign(a), i), 3),
        (Total(Holds(Compare(a, "!=", 0)) / a, i), Fraction(3, 2)),
        (Greatest(a, Compare(a, "<=", 0), i), 0),
        (Total(Inverse("P", i, j), i, j), Fraction(7, 4)),
        (Total(Opaque(Entry("f", i), Tuple(Str("t"))), i), 24),
        (Total(Opaque(Entry("f", i), Tuple(Str("t")), Tuple(t)), i), 15),
        (sqrt(t) * sqrt(u) / sqrt(u / t), 2),
        (exp(log(t) + Total(log(u), i)), 432),
        (log(u) - log(t) - log(u / t), 0),
        (t**u, 64),
    ],
)
def test_values_are_exact(node, expected):
    assert value(node) == expected
    assert isinstance(value(node), Fraction)


def test_positions_count_from_zero():
    assert value(a, {i: 1}) == -2


def test_free_indices_of_a_condition_mean_for_all():
    assert not value(Compare(a, "<=", 0))
    assert value(Compare(a, "<=", 0), {i: 1})
    assert value(Exists(Compare(a, ">", 0), i))


@pytest.mark.parametrize(
    "node", [Total(1 / a, i), log(-t), sqrt(t - u), Greatest(a, Compare(a, ">", 1), i), Compare(1 / a, "!=", 0)]
)
def test_undefined_values_raise(node):
    with pytest.raises(Undefined):
        value(node)


def test_defined_parts_settle_a_condition():
    undefined = Compare(log(-t), "=", 0)
    assert value(AnyOf(undefined, Compare(t, ">", 0)))
    assert not value(AllOf(undefined, Compare(t, "<", 0)))
    assert value(Implies(Compare(a, ">", 0), Compare(1 / a, "=", 2)))


def test_irrational_values_are_compared_rigorously():
    assert value(Compare(sqrt(t), ">", Rational(14142135623730950488, 10**19)))
    assert value(Compare(1 / (1 + exp(t)) + 1 / (1 + exp(-t)), "=", 1))
    assert value(Compare(tanh(t), "<", 1))
    assert str(value(log(u) - 1)) == "log(2) + log(3) - 1"
    with pytest.raises(Unsettled):
        value(Compare(sqrt(3 + 2 * sqrt(t)), "=", 1 + sqrt(t)))


def test_a_huge_power_is_refused():
    with pytest.raises(Undefined):
        value(u ** (u ** (u**u)))
