from dataclasses import replace

import pytest
from sympy import log, sqrt, tanh

from derive.algebra.build import applied, conjugate, indicator
from derive.algebra.expr import AllOf, Compare, Entry, Total
from derive.algebra.normal import vanishes
from derive.algebra.printing import text
from derive.duality.dualise import dualise
from derive.errors import InputError
from derive.numeric.computable import computable
from derive.numeric.run import solve_dual
from derive.prove import Refuted, Setting, decide, domain_of, plausible, prove, satisfiable
from derive.report.derivation import render
from tests.algebra.matrices import POSITIVE, det, holds, inv, length, psd, trace
from tests.duality.chapter import CHAPTER, A, C, P, X, b, c, eq, f, ge, le, mu, primal, r, t, x, x1, x2
from tests.duality.primals import CONVEX


def within(derivation, *hypotheses):
    return Setting(derivation.standard.quantities, hypotheses)


@pytest.mark.parametrize("name", CHAPTER)
def test_the_dual_is_the_textbooks(name):
    problem, objective, constraints = CHAPTER[name]
    derivation = dualise(problem)
    dual = derivation.dual
    assert prove(eq(dual.objective, objective), within(derivation, *dual.constraints))
    assert prove(AllOf(*constraints), within(derivation, *dual.constraints))
    assert prove(AllOf(*dual.constraints), within(derivation, *constraints))
    assert not derivation.assuming or name == "analytic centre"


@pytest.mark.parametrize("name", CHAPTER)
def test_the_function_bounds_the_lagrangian_and_the_optimum_closes_the_gap(name):
    derivation = dualise(CHAPTER[name].problem)
    function, kkt = derivation.function, derivation.kkt
    finite = within(derivation, *function.constraints)
    assert satisfiable(finite)
    assert plausible(ge(derivation.lagrangian, function.objective), finite)
    conditions = (*kkt.primal, *kkt.dual, *kkt.slackness, *kkt.stationarity, *function.constraints)
    optimum = within(derivation, *conditions, *domain_of(derivation.standard.objective))
    assert plausible(eq(derivation.standard.objective, function.objective), optimum)
    assert not plausible(eq(derivation.standard.objective, function.objective + 1), optimum)


@pytest.mark.parametrize("name", [name for name in CHAPTER if name not in ("Frobenius norm", "3-norm")])
def test_the_report_is_written(name):
    assert "The dual problem is" in render(dualise(CHAPTER[name].problem))


def test_only_convex_problems_claim_strong_duality():
    weak = {name for name in CHAPTER if dualise(CHAPTER[name].problem).strength.kind == "weak"}
    assert weak == {"partitioning", "principal component", "trust region", "conjugate", "Fenchel", "sum of losses"}
    assert not dualise(CHAPTER["semidefinite"].problem).strength.qualified


def test_a_boundary_that_the_formula_leaves_out_is_owned_up_to():
    assert dualise(CHAPTER["trust region"].problem).function.partial
    assert not dualise(CHAPTER["partitioning"].problem).function.partial
    assert not dualise(CHAPTER["qcqp"].problem).function.partial


def test_definiteness_that_is_not_shown_is_assumed():
    derivation = dualise(primal("x", x @ P @ x / 2, mu=le(A @ x, b), facts={"P": {"symmetric": True}}))
    assert [text(condition, derivation.standard.symbols) for condition in derivation.assuming] == ["P ≻ 0"]
    assert "we assume that P ≻ 0" in render(derivation)
    data = {"A": [[1, 0], [-1, 0], [0, 1], [0, -1]], "b": [2, -1, 1, 1]}
    assert solve_dual(derivation, data | {"P": [[1, 0], [0, 1]]}).derivation.dual is not None
    with pytest.raises(InputError, match="assumes P ≻ 0"):
        solve_dual(derivation, data | {"P": [[1, 0], [0, 0]]})


def test_a_matrix_that_is_not_declared_symmetric_counts_by_its_symmetric_part():
    derivation = dualise(primal("X", trace(C @ X), t=eq(trace(X), 1), _=psd(X)))
    assert text(derivation.dual.constraints[0], derivation.standard.symbols) == "C + Cᵀ + 2 t I ⪰ 0"


def test_an_optimum_at_the_kink_of_a_norm_meets_the_conditions():
    derivation = dualise(primal("x", length(x) + c @ x))
    assert isinstance(decide(Compare(x @ x, ">", 0), within(derivation, *derivation.kkt.stationarity)), Refuted)


@pytest.mark.parametrize(
    "problem",
    [
        primal("x_1 x_2", x1 * x2, mu=eq(x1 + x2, 1)),
        primal("x_1 x_2", x1**2 - x2**2, mu=eq(x1 + x2, 1)),
        primal("x_1 x_2", x1**2 - 3 * x1 * x2 + 2 * x2**2, mu=eq(x1 + x2, 1)),
        primal("x_1 x_2 t", x1 * x2 * t, "max", mu=eq(x1 + 2 * x2 + 3 * t, 18)),
        primal("x", x @ P @ x, "max", mu=le(A @ x, b), facts={"P": {"definite": "positive"}}),
        primal("x", (A @ x) @ (A @ x) + x @ x, "max", mu=le(x, c)),
        primal("X", log(det(X)), t=le(trace(X), 1)),
    ],
)
def test_a_concave_lagrangian_or_a_saddle_has_no_dual_function(problem):
    derivation = dualise(problem)
    assert derivation.function is None
    assert "unbounded below" in derivation.obstacle


def test_a_concave_root_is_not_called_unbounded():
    assert "unbounded" not in dualise(primal("t", sqrt(t), mu=le(t, 1))).obstacle


@pytest.mark.parametrize(
    ("objective", "named"),
    [
        (tanh(t), "tanh"),
        (conjugate(f, t), "f*"),
        (trace(inv(X)) + t**2, "X⁻¹"),
        (det(X) + t**2, "det"),
        (t**2 + indicator(Compare(t, "!=", 1)), "indicator"),
        (applied(f, t, r), "not specified"),
    ],
)
def test_a_function_without_a_rule_is_named(objective, named):
    problem = primal("t X", objective + t, facts={"f": {"role": "function"}})
    assert named in dualise(problem).obstacle


def test_a_declared_bound_of_a_variable_is_its_domain():
    open_domain = dualise(primal("t", r * t, mu=le(t, 1), facts={"t": {"low": POSITIVE}}))
    assert prove(ge(r + Entry("mu")), within(open_domain, *open_domain.function.constraints))
    assert not plausible(eq(r + Entry("mu")), within(open_domain, *open_domain.function.constraints))
    assert "domain" in dualise(primal("t", t**2 + r * t, facts={"t": {"low": POSITIVE}})).obstacle
    closed = dualise(primal("t", t**2 + r * t, facts={"t": {"low": replace(POSITIVE, strict=False)}}))
    assert closed.kkt.primal == (ge(t),)


@pytest.mark.parametrize(
    ("name", "named"), [("any norm", "the norm"), ("cone program", "the cone K"), ("conjugate", "the function f")]
)
def test_what_cannot_be_solved_in_numbers_is_refused_by_name(name, named):
    with pytest.raises(InputError, match=named):
        computable(dualise(CHAPTER[name].problem))


@pytest.mark.parametrize("sign", [">=", "<=", None])
@pytest.mark.parametrize("row", [">=", "<=", "="])
def test_a_linear_program_with_each_pattern_of_signs(row, sign):
    bound = {"_": holds(x, sign)} if sign else {}
    derivation = dualise(primal("x", c @ x, mu=holds(A @ x, row, b), **bound))
    y = mu if row == ">=" else -mu
    textbook = [holds(c, sign or "=", A.T @ y), *([] if row == "=" else [ge(mu)])]
    assert derivation.dual.multipliers == ("mu",)
    assert vanishes(derivation.dual.objective - b @ y, {})
    assert prove(AllOf(*textbook), within(derivation, *derivation.dual.constraints))
    assert prove(AllOf(*derivation.dual.constraints), within(derivation, *textbook))


def test_the_function_of_a_squared_radius_is_the_true_infimum():
    derivation = dualise(CONVEX["svdd-radius"]())
    mass = Total(
        Entry("alpha", *derivation.standard.constraints[0].indices), *derivation.standard.constraints[0].indices
    )
    assert not plausible(eq(mass, 1), within(derivation, *derivation.function.constraints))
    assert prove(eq(mass, 1), within(derivation, *derivation.dual.constraints))
    assert prove(eq(derivation.function.objective, derivation.dual.objective), within(derivation, eq(mass, 1)))
