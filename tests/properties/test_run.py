from dataclasses import replace
from fractions import Fraction

import pytest
from sympy import Add, Rational

from derive.algebra.expr import Compare, Entry, names_in
from derive.catalogue import load_problem, names
from derive.duality.dualise import dualise
from derive.errors import InputError
from derive.properties import run
from derive.properties.run import properties_of, verify
from derive.properties.trial import Trial, Violation
from tests.catalogue.notes import problem_from

LABELLED = r"Let $x_i \in \mathbb{R}^d$ and $y_i \in \{-1, 1\}$ for $i = 1, \dots, n$. "
POINTS = {"x": [[1, 2], [2, 1], [3, 4], [4, 3], [1, 4], [0, 0]], "y": [-1, -1, 1, 1, 1, -1]}


def failures(found):
    return {outcome.name: outcome.failure for outcome in found.outcomes if outcome.failure}


def applying(problem):
    return {each.name for each in properties_of(dualise(problem))}


@pytest.fixture
def brief_shrinking(monkeypatch):
    monkeypatch.setattr(run, "SHRINKING_TRIALS", 0)


def test_a_norm_that_is_left_open_is_refused():
    with pytest.raises(InputError, match="the norm is not specified"):
        verify(load_problem("norm-minimisation"))


@pytest.mark.parametrize("name", [name for name in names() if name != "norm-minimisation"])
def test_every_catalogue_entry_passes(name):
    found = verify(load_problem(name), examples=5, seed=1)
    assert not failures(found)
    assert found.passed and found.examples == 5


@pytest.mark.parametrize(("name", "own"), [("hard-margin", "margin-width"), ("soft-margin", "soft-is-hard")])
def test_every_margin_property_is_exercised(name, own):
    found = verify(load_problem(name), examples=30)
    assert {outcome.name: outcome.verdict for outcome in found.outcomes if outcome.verdict != "passed"} == {}
    assert {own, "cases", "inseparable", "dropped-point", "rotation", "shift"} <= {o.name for o in found.outcomes}


def test_a_seed_repeats_its_run():
    problem = load_problem("linear-program")
    assert verify(problem, examples=8, seed=4) == verify(problem, examples=8, seed=4)


def test_margin_properties_follow_the_structure():
    disguised = problem_from(
        r"Let $z_k \in \mathbb{R}^p$, $t_k \in \{-1, 1\}$ for $k = 1, \dots, m$. "
        r"$$\min_{u, c} u^T u \text{ s.t. } 1 - t_k (z_k^T u - c) \le 0$$"
    )
    assert applying(disguised) == applying(load_problem("hard-margin"))
    assert verify(disguised, examples=8).passed
    assert "cases" not in applying(replace(load_problem("squared-slack"), title="Soft-margin SVM"))
    assert "shift" not in applying(load_problem("no-bias-svm"))
    assert "dropped-point" not in applying(load_problem("hinge"))


@pytest.mark.parametrize(
    "notes",
    [
        LABELLED + r"Let $A, B > 0$. $$\min_{w,b,\xi} \frac12 \|w\|^2 + A \sum_{i: y_i = 1} \xi_i "
        r"+ B \sum_{i: y_i = -1} \xi_i \text{ s.t. } y_i (w^T x_i + b) \ge 1 - \xi_i, \xi_i \ge 0$$",
        r"Let $x_i \in \mathbb{R}^d$, $i = 1, \dots, n$. $$\min_{R, a} R^2 \text{ s.t. } \|x_i - a\|^2 \le R^2$$",
        r"Let $c_i > 0$, $i = 1, \dots, n$. $$\min_{x > 0} \sum_i \frac{c_i}{x_i} \text{ s.t. } \sum_i x_i = 1$$",
        r"Let $A \in \mathbb{R}^{m \times n}$, $b \in \mathbb{R}^m$. $$\min_x \|Ax - b\|_2 + \|x\|^2$$",
        r"$$\min_x \sum_{i=1}^n x_i^2 \text{ s.t. } \sum_{i=1}^n x_i = 1$$",
        LABELLED + r"$$\max_{w, b, g} g \text{ s.t. } y_i (w^T x_i + b) \ge g, \|w\|^2 \le 1$$",
    ],
    ids=["a price for each class", "convex only in a square", "a pole", "a norm", "only a size", "an open domain"],
)
def test_a_right_derivation_raises_no_alarm(notes):
    found = verify(problem_from(notes), examples=8)
    assert not failures(found)
    assert found.passed


def test_only_weak_duality_is_claimed_without_convexity():
    found = verify(problem_from(r"Let $a \in \mathbb{R}^n$. $$\min_x a^T x \text{ s.t. } x_i^2 = 1$$"), examples=5)
    assert found.passed
    assert {outcome.name for outcome in found.outcomes} == {"gradients", "dual-function", "weak-duality"}


def test_a_problem_that_never_has_an_optimum_is_not_verified():
    found = verify(problem_from(r"$$\min_x x^2 \text{ s.t. } x \ge 1, x \le 0$$"))
    assert (found.passed, found.statuses, failures(found)) == (False, {"infeasible": 1}, {})


def with_term_scaled(derivation, position, factor):
    terms = sorted(Add.make_args(derivation.dual.objective), key=lambda term: sorted(names_in(term)))
    objective = derivation.dual.objective + (factor - 1) * terms[position]
    return replace(derivation, dual=replace(derivation.dual, objective=objective))


def with_constraints(derivation, change):
    constraints = tuple(filter(None, map(change, derivation.dual.constraints)))
    return replace(derivation, dual=replace(derivation.dual, constraints=constraints))


@pytest.mark.parametrize("name", ["hard-margin", "svr", "lasso", "water-filling", "maximum-entropy"])
@pytest.mark.parametrize(("position", "factor"), [(0, -1), (-1, Rational(101, 100))])
def test_a_planted_sign_or_factor_is_caught(name, position, factor, brief_shrinking):
    found = verify(with_term_scaled(dualise(load_problem(name)), position, factor), examples=20)
    assert "dual-function" in failures(found)
    assert not found.passed


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c.xreplace({Entry("C"): 2 * Entry("C")}),
        lambda c: c.xreplace({Entry("C"): Entry("C") / 2}),
        lambda c: None if c.sign == "=" else c,
        lambda c: Compare(c.left, "<=", c.right) if c.sign == "=" else c,
    ],
    ids=["a wide box", "a narrow box", "no equality", "an inequality for it"],
)
def test_a_planted_constraint_is_caught(change, brief_shrinking):
    assert failures(verify(with_constraints(dualise(load_problem("soft-margin")), change), examples=30))


def test_a_planted_gradient_is_caught(brief_shrinking):
    derivation = dualise(load_problem("hard-margin"))
    gradients = tuple(replace(g, expression=-g.expression) if g.entry.name == "b" else g for g in derivation.gradients)
    assert "gradients" in failures(verify(replace(derivation, gradients=gradients), examples=10))


def test_a_failure_is_shrunk_and_repeats_from_its_data():
    wrong = with_term_scaled(dualise(load_problem("least-norm")), 0, 2)
    failure = failures(verify(wrong, examples=20, seed=3))["dual-function"]
    assert [len(row) for row in failure.data["A"]] == [1]
    (check,) = (each.check for each in properties_of(wrong) if each.name == "dual-function")
    with pytest.raises(Violation) as repeated:
        check(Trial(wrong, failure.data))
    assert str(repeated.value) == failure.message


@pytest.mark.parametrize(
    ("name", "array", "spoil", "broken"),
    [
        ("hard-margin", "b", lambda b: b + 0.01, {"bias", "margin-width", "cases", "recovery", "case-table", "shift"}),
        ("hard-margin", "w", lambda w: 1.01 * w, {"weight-sum", "stationarity", "rotation", "dropped-point"}),
        ("soft-margin", "xi", lambda xi: xi - 1, {"training-errors", "primal-feasibility", "slackness", "label-flip"}),
    ],
)
def test_the_properties_notice_a_wrong_optimum(name, array, spoil, broken):
    derivation = dualise(load_problem(name))
    trial = Trial(derivation, POINTS | ({"C": Fraction(1, 4)} if name == "soft-margin" else {}))
    variables = trial.result.variables
    vars(trial)["result"] = replace(trial.result, variables=variables | {array: spoil(variables[array])})
    checks = {each.name: each.check for each in properties_of(derivation)}
    for each in sorted(broken):
        with pytest.raises(Violation):
            checks[each](trial)


@pytest.mark.parametrize(
    ("name", "kernel", "settings"),
    [
        ("soft-margin", "poly", {"degree": 2, "coef0": 1}),
        ("hard-margin", "rbf", {}),
        ("svdd", "rbf", {}),
        ("svr", r"\exp(-\|x - z\|_1)", {}),
    ],
)
def test_kernel_forms_pass(name, kernel, settings):
    found = verify(load_problem(name), examples=6, kernel=kernel, settings=settings)
    passed = {outcome.name for outcome in found.outcomes if outcome.verdict == "passed"}
    assert found.passed
    assert {"mercer", "prediction", "strong-duality", "dual-function"} <= passed
    assert ("feature-map" in passed) == (kernel == "poly")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"examples": 0}, "number of examples"),
        ({"settings": {"D": 1}}, "D is neither"),
        ({"settings": {"C": -1}}, "C"),
        ({"settings": {"C": "big"}}, "big"),
    ],
)
def test_unusable_calls(options, cause):
    with pytest.raises(InputError, match=cause):
        verify(load_problem("soft-margin"), **options)
