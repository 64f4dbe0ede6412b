from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Add, Mul, Rational, S, Symbol, Tuple, exp, log, sign, sqrt, tanh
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
    ForAll,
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
from derive.algebra.normal import TooLarge, is_nonnegative, is_positive, monomials, normal, vanishes
from derive.algebra.quantity import Bound, Quantity
from derive.algebra.substitute import rename, substitute
from derive.algebra.tidy import tidy

n, d = size("n"), size("d")
SAMPLES = i, j, m = tuple(Index(name, n) for name in "ijm")
FEATURES = k, h = tuple(Index(name, d) for name in "kh")
a, c, y, x, w, P, G = (partial(Entry, name) for name in "acyxwPG")
b, t, C = Entry("b"), Entry("t"), Entry("C")
POSITIVE = Bound(Fraction(0), strict=True)
FACTS = {
    "y": Quantity("y", (n,), signs=True),
    "C": Quantity("C", low=POSITIVE),
    "c": Quantity("c", (n,), low=Bound(Fraction(0))),
    "P": Quantity("P", (d, d), definite="positive"),
}
RUNS = settings(max_examples=250, derandomize=True, deadline=None, database=None)


def expression(rng, depth, polynomial=False):
    """Few index names, so that sums shadow one another and free indices."""
    sample, feature = partial(rng.choice, SAMPLES), partial(rng.choice, FEATURES)
    part = partial(expression, rng, depth - 1, polynomial)
    leaves = [
        lambda: rng.choice([a, c, y])(sample()),
        lambda: rng.choice([a, c, y])(sample()),
        lambda: x(sample(), feature()),
        lambda: w(feature()),
        lambda: rng.choice([G, Delta])(sample(), sample()),
        lambda: rng.choice([P, partial(Inverse, "P")])(feature(), feature()),
        lambda: rng.choice([b, C, n, S.One, Rational(-3, 2), S(2)]),
    ]
    ring = [
        lambda: part() + part(),
        lambda: part() - part(),
        lambda: part() * part(),
        lambda: part() * part(),
        lambda: Total(part() * part(), sample()),
        lambda: Total(part(), *rng.sample(SAMPLES + FEATURES, 2)),
    ]

    def condition():
        sides = rng.choice([(part(), part()), (y(sample()), rng.choice([-1, 0, 1])), (sample(), sample())])
        return Compare(sides[0], rng.choice(["=", "!=", "<", ">="]), sides[1])

    others = [
        lambda: part() / part(),
        lambda: part() ** rng.choice([2, -2, S.Half, -S.Half, Rational(3, 2), n, n - 1, b, C - b]),
        lambda: rng.choice([Absolute, log, sign])(part()),
        lambda: rng.choice([exp, tanh])(rng.choice(leaves)() - rng.choice(leaves)()),
        lambda: Maximum(*(part() for _ in range(rng.choice([2, 3])))),
        lambda: Holds(condition()) * part(),
        lambda: Holds(rng.choice([AllOf, AnyOf, Implies])(condition(), condition())),
        lambda: Holds(rng.choice([Exists, ForAll])(condition(), sample())),
        lambda: Greatest(part(), rng.choice([AllOf(), condition()]), sample()),
    ]
    return rng.choice(leaves if depth == 0 or rng.random() < 0.1 else ring * 2 + ([] if polynomial else others))()


def point(rng):
    rows = rng.choice([2, 3])

    def numbers(count, low=-3):
        return [Fraction(rng.randint(low, 3), rng.choice([1, 2])) for _ in range(count)]

    values = {"a": numbers(rows), "c": numbers(rows, 0), "w": numbers(2), "b": numbers(1)[0], "C": numbers(1, 1)[0]}
    values |= {"y": [rng.choice([-1, 1]) for _ in range(rows)], "P": [[2, -1], [-1, 3]]}
    values |= {"x": [numbers(2) for _ in range(rows)], "G": [numbers(rows) for _ in range(rows)]}
    at = {index: rng.randrange(rows if index.size == n else 2) for index in SAMPLES + FEATURES}
    return {"n": rows, "d": 2}, values, at


def assert_same_value(first, second, rng):
    for where in (point(rng), point(rng)):
        with suppress(Undefined, Unsettled):
            values = [float(evaluate(expr, *where)) for expr in (first, second)]
            assert values[0] == pytest.approx(values[1], rel=1e-9, abs=1e-9), (first, second, where)


seeds = st.integers(0, 2**32).map(Random)


@RUNS
@given(seeds)
def test_the_normal_form_keeps_the_value(rng):
    with suppress(TooLarge):
        expr = expression(rng, 3)
        assert_same_value(expr, normal(expr, FACTS), rng)


@RUNS
@given(seeds)
def test_polynomials_have_one_form_however_they_are_written(rng):
    expr = expression(rng, 3, polynomial=True)
    form = normal(expr, FACTS)
    flat = Add(*(number * Total(Mul(*factors), *bound) for number, bound, factors in monomials(expr, FACTS)))
    swap = {i: j, j: m, m: i, k: h, h: k}
    assert normal(flat, FACTS) == normal(form, FACTS) == normal(tidy(expr, FACTS, "ac"), FACTS) == form
    assert normal(Total(expr, *swap), FACTS) == normal(Total(rename(expr, swap), *reversed(swap)), FACTS)
    assert evaluate(expr, *(where := point(rng))) == evaluate(flat, *where)


@settings(RUNS, max_examples=100)
@given(seeds)
def test_substitution_is_evaluation_at_the_new_values(rng):
    expr, value = expression(rng, 3, polynomial=True), expression(rng, 2, polynomial=True)
    sizes, values, at = point(rng)
    new = [evaluate(value, sizes, values, {**at, i: row}) for row in range(sizes["n"])]
    assert evaluate(substitute(expr, a(i), value), sizes, values, at) == evaluate(expr, sizes, {**values, "a": new}, at)


EQUAL = [
    (Total(a(i) * y(i), i) ** 2, Total(a(j) * a(m) * y(m) * y(j), m, j)),
    (Total(Total(a(i), i), i), n * Total(a(j), j)),
    (Total(a(i), i, i), n * Total(a(j), j)),
    (Total(S.One, Index("i", size("3"))), 3),
    (Total(Delta(i, j) * a(j), j), a(i)),
    (Delta(i, j) * a(i), Delta(j, i) ** 2 * a(j)),
    (1 / y(i), y(i) ** 3),
    (P(k, h), P(h, k)),
    (Total(P(k, h) * Inverse("P", h, Index("g", d)) * w(k), k, h), w(Index("g", d))),
    (1 / (1 + C) + C / (1 + C), 1),
    (1 / (b + b**2), 1 / b - 1 / (1 + b)),
    (1 / (1 + exp(b)) + 1 / (1 + exp(-b)), 1),
    (log(1 + exp(b)) - log(1 + exp(-b)), b),
    (log(6 * b / C), log(b) + log(2) + log(3) - log(C)),
    (log(1 - b / C), log(C - b) - log(C)),
    (exp(2 * log(b) + t), b**2 * exp(t)),
    (sqrt(4 * Total(w(k) ** 2, k) / C), 2 * sqrt(Total(w(h) ** 2, h)) / sqrt(C)),
    (sqrt(b**2), Absolute(-b)),
    (Absolute(y(i) * C * (b - t)), C * Absolute(t - b)),
    (Absolute(b - t) ** 2, (b - t) ** 2),
    (Maximum(S.Zero, b) - Maximum(-b, S.Zero), b),
    (Maximum(b, Maximum(t, C), S.Zero), Maximum(Maximum(C, b), t)),
    ((6 * C * b) ** t, 2**t * (3 * C) ** t * b**t),
    ((C / (1 - b)) ** t, C**t * (1 - b) ** -t),
    (log(C**t), t * log(C)),
    ((1 + b) ** (n + 1), (1 + b) * (b + 1) ** n),
    (Holds(Compare(b, "<", t)) ** 2, Holds(Compare(2 * t, ">", 2 * b))),
    (Total((Holds(Compare(y(i), "=", 1)) - Holds(Compare(y(i), "<", 0))) * a(i), i), Total(a(j) * y(j), j)),
    (Total(Holds(Compare(i, "!=", j)) * a(j), j), Total(a(j), j) - a(i)),
    (Greatest(2 * a(i) + b, Compare(y(i), "=", 1), i), b + 2 * Greatest(a(j), Compare(1, "=", y(j)), j)),
    (Total(Absolute(a(i) - a(j)) * (a(i) - a(j)), i, j), 0),
    (Exists(Compare(a(i), ">", b), i), Exists(Compare(b - a(j), "<", 0), j)),
    (AllOf(Compare(1, "<", 2), Compare(b, "=", b)), AllOf()),
]
DIFFERENT = [
    (sqrt(b**2), b),
    (sqrt(b * t), sqrt(b) * sqrt(t)),
    (log(b * t), log(b) + log(t)),
    (log(b**2), 2 * log(b)),
    (sqrt(b ** (2 * n)), b**n),
    ((b * t) ** C, b**C * t**C),
    ((b**2) ** t, b ** (2 * t)),
    (G(i, j), G(j, i)),
    (Total(G(i, j) * G(i, j), i, j), Total(G(i, j) * G(j, i), i, j)),
    (a(i) * Total(c(i), i), Total(a(i) * c(i), i)),
    (Greatest(-a(i), AllOf(), i), -Greatest(a(i), AllOf(), i)),
    (Total(Holds(Compare(y(i), "=", 1)) / (1 + y(i)), i), n / 2),
    (Opaque(Entry("f"), Tuple(Str("w"))), Opaque(Entry("f"), Tuple(Str("w")), Tuple(w(k)))),
]


@pytest.mark.parametrize(("left", "right"), EQUAL)
def test_laws(left, right):
    assert normal(left, FACTS) == normal(S(right), FACTS)


@pytest.mark.parametrize(("left", "right"), DIFFERENT)
def test_false_laws(left, right):
    assert not vanishes(left - right, FACTS)


def test_facts_are_used_only_where_they_are_declared():
    assert normal(y(i) ** 2, FACTS) == 1
    assert normal(y(i) ** 2, {}) == y(i) ** 2


def test_vanishing_clears_denominators():
    assert vanishes(1 / (1 + b) - 1 / (2 + b) - 1 / (b**2 + 3 * b + 2), FACTS)
    assert not vanishes(1 / (1 + b) - 1 / (2 + b), FACTS)


def test_signs():
    assert is_positive(C / n + Total(c(i) * a(i) ** 2, i), FACTS)
    assert is_nonnegative(Total(c(i), i), FACTS)
    assert not is_positive(Total(c(i), i), FACTS)
    assert not is_nonnegative(C - c(i), FACTS)


def test_a_long_chain_needs_no_search_for_its_labelling():
    links = [Index(f"i{position}", n) for position in range(10)]
    chain = Mul(*map(G, links, links[1:]))
    assert normal(Total(chain, *links), {}) == normal(
        Total(rename(chain, dict(zip(links, links[::-1], strict=True))), *links), {}
    )


def test_work_is_bounded():
    clique = [Index(f"i{position}", n) for position in range(8)]
    huge = [
        Add(*(Entry(f"v{position}") for position in range(30))) ** 12,
        (1 + b) ** 10**6,
        Total(Mul(*(G(*pair) for pair in permutations(clique, 2))), *clique),
        Symbol("foreign"),
    ]
    for expr in huge:
        with pytest.raises(TooLarge):
            normal(expr, FACTS)
