from dataclasses import replace

import pytest
from sympy import Rational, S, exp, log, sqrt, tanh

from derive.algebra.expr import Absolute, Compare, Entry, Inverse, Maximum, Opaque, Total
from derive.algebra.normal import normal, vanishes
from derive.algebra.printing import text
from derive.algebra.quantity import Quantity
from derive.duality.dualise import dualise
from derive.duality.problem import Constraint
from tests.duality import primals
from tests.duality.primals import (
    CONVEX,
    A,
    C,
    M,
    P,
    R,
    alpha,
    b,
    beta,
    c,
    d,
    e,
    eps,
    eq,
    ge,
    h,
    i,
    j,
    k,
    le,
    n,
    problem,
    q,
    s,
    t,
    u,
    w,
    x,
    xi,
    y,
)


def gram(weight):
    return Total(weight(i) * weight(j) * x(i, k) * x(j, k), i, j, k)


def pull(index=k):
    return Total(A(i, index) * alpha(i), i)


def box(cap, multiplier=alpha):
    return [ge(multiplier(i), 0), le(multiplier(i), cap)]


mass, squares, price = Total(alpha(i), i), Total(alpha(i) ** 2, i), Total(alpha(i) * u(i), i)
signed = gram(lambda index: alpha(index) * y(index))
svm, tilt = mass - signed / 2, Total(alpha(i) * y(i), i)
sign, balance = ge(alpha(i), 0), eq(tilt, 0)
regression = Total(e(i) * (alpha(i) - beta(i)), i) - gram(lambda index: alpha(index) - beta(index)) / 2
both, level = Total(alpha(i) + beta(i), i), eq(mass, Total(beta(i), i))
quadratic = -Total((q(k) + pull()) * Inverse("P", k, h) * (q(h) + pull(h)), k, h) / 2 - price
ball = Total(alpha(i) * x(i, k) ** 2, i, k) - gram(alpha), [*box(C), eq(mass, 1)]
entropies = alpha(i) * log(alpha(i)) + (C - alpha(i)) * log(C - alpha(i)) - C * log(C)

TEXTBOOK = {
    "hard-margin": (svm, [sign, balance]),
    "soft-margin": (svm, [*box(C), balance]),
    "weighted": (svm, [*box(c(i)), balance]),
    "no-bias": (svm, box(C)),
    "regularised-bias": (svm - tilt**2 / 2, box(C)),
    "squared-slack": (svm - squares / (2 * C), [sign, balance]),
    "squared-hinge": (svm - squares / (4 * C), [sign, balance]),
    "hinge": (mass - signed / (2 * C), [*box(1 / n), balance]),
    "ls-svm": (-mass - signed / 2 - squares / (2 * C), [balance]),
    "nu-svm": (-signed / 2, [*box(1 / n), balance, ge(mass, C)]),
    "one-class": (-gram(alpha) / 2, [*box(1 / (C * n)), eq(mass, 1)]),
    "svr": (regression - eps * both, [*box(C), *box(C, beta), level]),
    "nu-svr": (regression, [*box(C / n), *box(C / n, beta), level, le(both, C / 2)]),
    "svdd": ball,
    "svdd-radius": ball,
    "logistic": (-signed / 2 - Total(entropies, i), [*box(C), balance]),
    "lasso": (price - squares / 2, [le(pull(), C), ge(pull(), -C)]),
    "ridge": (price - squares / 4 - Total(pull() ** 2, k) / (4 * C), []),
    "least-norm": (-price - Total(pull() ** 2, k) / 4, []),
    "lp": (-price, [ge(pull() + q(k), 0)]),
    "lp-inequality": (-price, [sign, eq(pull() + q(k), 0)]),
    "qp": (quadratic, [sign]),
    "qp-equality": (quadratic, []),
    "entropy": (-price - beta() - exp(-beta() - 1) * Total(exp(-pull()), k), []),
    "centring": (Total(log(alpha(i)), i) - price + n, [eq(pull(), 0), Compare(alpha(i), ">", 0)]),
    "water-filling": (
        d - beta() + Total(log(beta() - alpha(k)) - c(k) * (beta() - alpha(k)), k),
        [ge(alpha(k), 0), Compare(beta(), ">", alpha(k))],
    ),
    "transport": (-Total(alpha(i) * e(i), i) - Total(beta(k) * q(k), k), [ge(alpha(i) + beta(k) + M(i, k), 0)]),
    "scalars": (alpha() - alpha() ** 2 / 2, [ge(alpha(), 0)]),
    "coupled": (alpha() - alpha() ** 2, [ge(alpha(), 0)]),
    "interval": (1 + 8 * alpha() - 9 * alpha() ** 2 / (1 + alpha()), [ge(alpha(), 0)]),
}


def derived(name):
    return dualise(CONVEX[name]())


def shown(node, derivation):
    return text(node, derivation.standard.symbols)


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_dual_is_the_textbooks(name):
    derivation, (objective, constraints) = derived(name), TEXTBOOK[name]
    facts = derivation.standard.symbols
    assert vanishes(derivation.dual.objective - objective, facts)
    assert {normal(c, facts) for c in derivation.dual.constraints} == {normal(c, facts) for c in constraints}


@pytest.mark.parametrize("name", CONVEX)
def test_a_convex_problem_gets_a_whole_derivation(name):
    derivation = derived(name)
    curved = {
        "widest-margin",
        "svdd",
        "svdd-radius",
        "ball",
        "ellipsoid",
        "interval",
        "disc",
        "norm-bound",
        "residual-bound",
        "exp-bound",
    }
    assert derivation.strength.kind == ("slater" if name in curved else "affine")
    assert derivation.steps[0].expression == derivation.lagrangian
    assert derivation.steps[-1].expression == derivation.function.objective
    assert sorted(rule.entry.name for rule in derivation.recovery) == sorted(
        v.name for v in derivation.standard.variables
    )


def test_the_soft_margin_has_three_cases_and_a_bias():
    derivation = derived("soft-margin")
    (table,) = derivation.cases
    assert [case.premises[-1] for case in table.cases] == [eq(alpha(i), 0), Compare(alpha(i), "<", C), eq(alpha(i), C)]
    assert [case.consequences for case in table.cases] == [
        (ge(primals.margin, 1), eq(xi(i), 0)),
        (eq(primals.margin, 1), eq(xi(i), 0)),
        (le(primals.margin, 1), ge(xi(i), 0)),
    ]
    bias = next(rule for rule in derivation.recovery if rule.entry == b)
    assert vanishes(bias.expression - y(i) + primals.score, derivation.standard.symbols)
    assert bias.condition.args == table.cases[1].premises


def test_squares_stay_factored():
    derivation = derived("svr")
    assert "(α_i - β_i) (α_j - β_j)" in shown(derivation.dual.objective, derivation)


def test_the_authors_multipliers_are_kept():
    plain = CONVEX["soft-margin"]()
    first, second = plain.constraints
    spelt = Quantity("alpha", role="multiplier", latex="a", shown=1)
    named = replace(
        plain, constraints=(first, Constraint(second.relation, "alpha")), quantities=(*plain.quantities, spelt)
    )
    standard = dualise(named).standard
    assert [constraint.multiplier for constraint in standard.constraints] == ["beta", "alpha"]
    assert standard.symbols["alpha"] == replace(spelt, axes=(n,))


def test_a_multiplier_shows_the_indices_that_its_constraint_shows():
    assert derived("hard-margin").standard.symbols["alpha"].shown == 1
    assert derived("lp").standard.symbols["alpha"].shown == 0


def test_lifting_is_recorded():
    (lift,) = derived("hinge").lifts
    assert (lift.entry, lift.term) == (xi(i), primals.hinge)
    assert lift.constraints == (ge(xi(i), 1 - primals.margin), ge(xi(i), 0))


def test_a_squared_radius_is_assumed_not_to_be_zero():
    assert derived("svdd-radius").assuming == (Compare(R, "!=", 0),)


def test_an_abstract_problem_stops_at_the_infimum():
    derivation = dualise(primals.abstract)
    assert derivation.dual is None
    assert "infimum" in derivation.obstacle
    assert {part.args[2].args for part in derivation.gradients[0].expression.atoms(Opaque)} == {
        (derivation.gradients[0].entry,)
    }
    assert len(derivation.kkt.slackness) == 1


@pytest.mark.parametrize(
    ("primal", "words"),
    [
        (problem("s", tanh(s), ge(s, 1)), "tanh"),
        (problem("s", s**3, ge(s, 1)), "unbounded below"),
        (problem("s", 1 / s, le(s, 1)), "no rule"),
        (problem("s t", s * t, eq(s + t, 1)), "not convex"),
        (problem("s", -(s**2), le(s, 1), ge(s, 0)), "unbounded below"),
        (problem("s", -Absolute(s), le(s, 1)), "concave"),
        (problem("s", b * s**2, ge(s, 1)), "weight b, which is not declared positive"),
        (problem("s", s**2 + b * Maximum(S.Zero, s)), "weight b, which is not declared"),
        (problem("s", log(s), ge(s, 1)), "concave"),
    ],
)
def test_an_obstacle_is_named_and_the_rest_is_given(primal, words):
    derivation = dualise(primal)
    assert words in derivation.obstacle
    assert derivation.dual is None
    assert derivation.strength.kind == "weak"
    assert len(derivation.kkt.stationarity) == len(derivation.standard.variables)


def test_an_unbounded_problem_has_no_dual():
    assert "unbounded below along t" in dualise(problem("s t", s**2 + t, ge(s, 1))).obstacle


def test_a_huge_expansion_is_an_obstacle():
    many = sum(Entry(f"v{position}") for position in range(30))
    assert "out of reach" in dualise(problem("s", (s + many**8) ** 2)).obstacle


@pytest.mark.parametrize(
    "primal",
    [
        problem("s t", s + t, eq(s**2 + t**2, 2)),
        problem("s", s**2, ge(s**2, 1)),
        problem("s t", s**2 + 3 * s * t + t**2, le(s**2 + t**2, 1)),
        problem("s", (s**2 - 1) ** 2),
        problem("s", (Absolute(s) - 1) ** 2),
        problem("s", sqrt(Absolute(s))),
        problem("s", exp(-(s**2))),
        problem("w", primals.ridge, le(w(k), 1), sense="max"),
        problem("w", Total(q(k) * w(k) ** 2, k)),
        problem("w", Total(w(k) * log(w(k) / q(k)), k)),
        problem("w", Total(w(k) * q(k) * c(h) * w(h), k, h)),
    ],
)
def test_no_strong_duality_is_claimed_without_convexity(primal):
    assert dualise(primal).strength.kind == "weak"


def test_a_problem_that_is_not_convex_may_still_have_a_dual():
    dual = dualise(problem("s t", s + t, eq(s**2 + t**2, 2))).dual
    assert vanishes(dual.objective + 2 * alpha() + 1 / (2 * alpha()), {})
    assert dual.constraints == (Compare(alpha(), ">", 0),)


@pytest.mark.parametrize(
    "primal",
    [
        problem("e", gram(lambda index: e(index) * y(index)) - Total(e(i), i), ge(e(i), 0)),
        problem("w", Total(w(k) * P(k, h) * w(h), k, h), facts={"P": {"definite": "semi"}}),
        problem("s t", s**2 - 2 * s * t + t**2 + Rational(1, 3) * s),
    ],
)
def test_semidefinite_forms_are_convex(primal):
    assert dualise(primal).strength.kind == "affine"


def test_an_equality_that_sums_to_zero_does_not_erase_a_curvature():
    derivation = dualise(problem("w b t", t, ge(primals.margin, t), le(primals.ridge, 1), sense="max"))
    assert vanishes(derivation.dual.objective + signed / (2 * beta()) + beta(), derivation.standard.symbols)


def test_an_epigraph_that_is_written_out_has_the_same_dual():
    lasso = dualise(CONVEX["lasso"]())
    assert dualise(lasso.standard).dual.multipliers == lasso.dual.multipliers == ("alpha",)
