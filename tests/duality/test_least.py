import pytest
from sympy import Rational, S, exp, log, sqrt, tanh

from derive.algebra.build import any_norm, applied, conjugate, in_cone, indicator
from derive.algebra.expr import Absolute, AllOf, Compare, Entry, ForAll, Greatest, Maximum, Total
from derive.algebra.substitute import substitute
from derive.duality.least import least_value
from derive.prove import Setting, plausible, prove
from tests.algebra.matrices import POSITIVE, declared, det, eye, inv, length, m, n, named, ones, psd, trace
from tests.duality.chapter import A, P, X, b, c, eq, f, ge, i, k, le, mu, nu, rho, t, x

y, Y, K, s = named("y", n), named("Y", n, n), Entry("K"), Entry("s")
FACTS = {
    "X": {"definite": "positive"},
    "rho": {"low": POSITIVE},
    "P": {"definite": "positive"},
    "Y": {"symmetric": True},
    "f": {"role": "function"},
}
one_norm, largest = Total(Absolute(x[k]), k), Greatest(Absolute(y[k]), AllOf(), k)

# The function, its conjugate, and where that is finite.
SCALAR = [
    (t * log(t), exp(s - 1), []),
    (exp(t), s * log(s) - s, [ge(s)]),
    (-log(t), -1 - log(-s), [Compare(s, "<", 0)]),
    (rho * (t - 1) ** 2 / 2, s**2 / (2 * rho) + s, []),
    (3 * t + 2, S(-2), [eq(s, 3)]),
    (Absolute(t), S.Zero, [le(s, 1), ge(s, -1)]),
    (Maximum(S.Zero, 1 - t), s, [le(s), ge(s, -1)]),
    (t**4 / 4, 3 * Absolute(s) ** Rational(4, 3) / 4, []),
    (indicator(ge(t, 2)), 2 * s, [le(s)]),
    (indicator(le(Absolute(t), rho)), rho * Absolute(s), []),
    (rho * applied(f, 2 * t + 1), rho * conjugate(f, s / (2 * rho)) - s / 2, []),
]
VECTOR = [
    (x @ P @ x / 2, y @ inv(P) @ y / 2, []),
    (log(Total(exp(x[k]), k)), Total(y[k] * log(y[k]), k), [ge(y), eq(y @ ones(n), 1)]),
    (Greatest(x[k], AllOf(), k), S.Zero, [ge(y), eq(y @ ones(n), 1)]),
    (rho * one_norm, S.Zero, [le(y, rho), ge(y, -rho)]),
    (Greatest(Absolute(x[k]), AllOf(), k), S.Zero, [le(Total(Absolute(y[k]), k), 1)]),
    (length(x - c), c @ y, [le(length(y), 1)]),
    (any_norm(x.whole), S.Zero, [le(any_norm(y.whole, dual=True), 1)]),
    (any_norm(x.whole) ** 2 / 2, any_norm(y.whole, dual=True) ** 2 / 2, []),
    (indicator(le(one_norm, 1)), largest, []),
    (indicator(ForAll(ge(x[k]), k)), S.Zero, [le(y)]),
    (indicator(in_cone(x.whole, K)), S.Zero, [in_cone((-y).whole, K, dual=True)]),
    (applied(f, x.whole) + c @ x, conjugate(f, (y - c).whole), []),
]
CONJUGATES = [
    *((function - s * t, "t", *rest) for function, *rest in SCALAR),
    *((function - y @ x, "x", *rest) for function, *rest in VECTOR),
    (log(det(inv(X))) - trace(X @ Y), "X", -log(det(-Y)) - n, [psd(-Y, strictly=True)]),
]


def solved(expr, variables, **facts):
    quantities = declared([expr], **FACTS | facts)
    return least_value(expr, tuple(variables.split()), {q.name: q for q in quantities}), quantities


@pytest.mark.parametrize(("expr", "variable", "value", "domain"), CONJUGATES)
def test_conjugates(expr, variable, value, domain):
    least, quantities = solved(expr, variable)
    assert prove(eq(-least.value, value), Setting(quantities, least.domain))
    assert prove(AllOf(*domain), Setting(quantities, least.domain))
    assert prove(AllOf(*least.domain), Setting(quantities, tuple(domain)))
    assert plausible(ge(expr, least.value), Setting(quantities, least.domain))
    for minimiser in least.minimisers:
        attained = substitute(expr, minimiser.entry, minimiser.expression)
        assert plausible(eq(attained, least.value), Setting(quantities, least.domain))


@pytest.mark.parametrize("spread", [False, True])
def test_a_dual_is_maximised_over_one_multiplier(spread):
    terms = Total(exp(-(A.T @ mu)[k]), k)
    total = Total(exp(-(A.T @ mu)[k] - t - 1), k) if spread else exp(-t - 1) * terms
    least, quantities = solved(b @ mu + t + total, "t")
    assert prove(eq(least.value, b @ mu + log(terms)), Setting(quantities))
    assert prove(eq(least.minimisers[0].expression, log(terms) - 1), Setting(quantities))


def test_ridge_needs_no_assumption_and_a_gram_matrix_does():
    least, quantities = solved((A @ x - b) @ (A @ x - b) + rho * (x @ x), "x")
    (minimiser,) = least.minimisers
    expected = (inv(A.T @ A + eye(n) * rho) @ A.T @ b).at(*minimiser.entry.indices)
    assert prove(eq(minimiser.expression, expected), Setting(quantities))
    assert (least.domain, least.partial) == ((), False)
    least, quantities = solved(nu @ A @ A.T @ nu / 4 + b @ nu, "nu")
    assert prove(eq(least.value, -(b @ inv(A @ A.T) @ b)), Setting(quantities))
    assert prove(psd(A @ A.T, strictly=True), Setting(quantities, least.domain))
    assert least.partial


def test_a_free_index_is_held_fixed():
    least, quantities = solved(mu[i] * log(mu[i]) - b[i] * mu[i] + Total(b[i], i), "mu")
    assert prove(eq(least.value, b @ ones(m) - exp(b[i] - 1)), Setting(quantities))
    assert (least.minimisers[0].entry, least.minimisers[0].expression) == (mu[i], exp(b[i] - 1))


def test_a_declared_sign_is_a_domain():
    least, quantities = solved(1 / t - s * t, "t", t={"low": POSITIVE})
    assert prove(eq(least.value, 2 * sqrt(-s)), Setting(quantities, least.domain))
    assert solved(exp(t) - s * t, "t", t={"low": POSITIVE})[0] is None


@pytest.mark.parametrize("expr", [-(t**2) + s * t, t**3, tanh(t), t + s, t**2 + Absolute(t), 1 / t - s * t, -exp(t)])
def test_where_there_is_no_closed_form_there_is_none(expr):
    assert solved(expr, "t")[0] is None
