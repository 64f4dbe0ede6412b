"""A stated Lagrangian is a claim about the author's own primal, under the author's own conventions."""

from fractions import Fraction

import pytest

from tests.check.notes import (
    ABSTRACT,
    ABSTRACT_TERMS,
    HARD,
    LEAST_NORM,
    LINEAR,
    MARGINS,
    MATRICES,
    NORM,
    SAMPLES,
    SCALAR,
    SOFT,
    SOFT_TERMS,
    STATIONARITY,
    notes,
    only,
    problem,
    said,
)

RIGHT, WRONG = "proved lagrangian", "wrong lagrangian-mismatch"
BUDGET = notes(r"Fix $P > 0$.", problem(r"\max_p \sum_{i=1}^n \log p_i", r"\sum_{i=1}^n p_i \le P", r"p_i \ge 0"))
PROFIT = notes(MATRICES, problem(r"\max_x c^T x", r"Ax \le b"))


def lagrangian(formula):
    return f"The Lagrangian is $${formula}$$"


CASES = {
    "as in the books": (HARD, rf"L(w, b, \alpha) = {NORM} - {MARGINS}", RIGHT),
    "no arguments": (HARD, rf"\mathcal{{L}} = {NORM} - {MARGINS}", RIGHT),
    "another letter": (HARD, rf"J(w, b, \alpha) = {NORM} - {MARGINS}", RIGHT),
    "called a definition": (HARD, rf"L(w, b, \alpha) := {NORM} + {MARGINS}", WRONG),
    "another multiplier": (HARD, rf"L = {NORM} + \sum_j u_j (1 - y_j (\langle w, x_j \rangle + b))", RIGHT),
    "multiplied out": (HARD, rf"L = {NORM} - \sum_i a_i y_i w^T x_i - b \sum_i a_i y_i + \sum_i a_i", RIGHT),
    "sum goes on past a sign": (HARD, rf"L = {NORM} + \sum_i \alpha_i - \alpha_i y_i (w^T x_i + b)", RIGHT),
    "scaled multipliers": (HARD, rf"L = {NORM} - \frac1n {MARGINS}", RIGHT),
    "sign of the constant": (HARD, rf"L = {NORM} - \sum_i \alpha_i (y_i (w^T x_i + b) + 1)", WRONG),
    "label dropped": (HARD, rf"L = {NORM} - \sum_i \alpha_i (w^T x_i + b - 1)", WRONG),
    "half dropped": (HARD, rf"L = \|w\|^2 - {MARGINS}", WRONG),
    "sum skips a sample": (HARD, rf"L = {NORM} - \sum_{{i=2}}^n \alpha_i (y_i (w^T x_i + b) - 1)", WRONG),
    "slack multiplier": (SOFT, rf"L = {SOFT_TERMS} - \sum_i r_i \xi_i", RIGHT),
    "multipliers in another order": (SOFT, rf"L = -\sum_i \beta_i \xi_i + {SOFT_TERMS}", RIGHT),
    "sign of the slack term": (SOFT, rf"L = {SOFT_TERMS} + \sum_i \mu_i \xi_i", WRONG),
    "bounds left out": (SOFT, rf"L(w, b, \xi, \alpha) = {SOFT_TERMS}", RIGHT),
    "equality added": (LEAST_NORM, r"L(x, \nu) = \frac12 x^T x + \nu^T (Ax - b)", RIGHT),
    "equality subtracted": (LEAST_NORM, r"L(x, \nu) = \frac12 x^T x - \nu^T (Ax - b)", RIGHT),
    "equality misquoted": (LEAST_NORM, r"L(x, \nu) = \frac12 x^T x + \nu^T (Ax + b)", WRONG),
    "inequality subtracted": (LINEAR, r"L(x, \lambda) = c^T x - \lambda^T (Ax - b)", WRONG),
    "w is a multiplier": (LINEAR, r"L(x, w) = c^T x + w^T (Ax - b)", RIGHT),
    "maximum keeps its sign": (PROFIT, r"L(x, \lambda) = c^T x + \lambda^T (b - Ax)", RIGHT),
    "maximum in standard form": (PROFIT, r"L(x, \lambda) = -c^T x + \lambda^T (Ax - b)", RIGHT),
    "maximum with the signs of a minimum": (PROFIT, r"L(x, \lambda) = c^T x + \lambda^T (Ax - b)", WRONG),
    "bound under a logarithm": (BUDGET, r"L(p, \lambda) = \sum_i \log p_i - \lambda (\sum_i p_i - P)", RIGHT),
    "unspecified functions": (ABSTRACT, rf"L(x, \lambda, \nu) = {ABSTRACT_TERMS}", RIGHT),
    "unspecified functions, wrong sign": (
        ABSTRACT,
        r"L(x, \lambda, \nu) = f(x) - \sum_i \lambda_i g_i(x) + \sum_j \nu_j h_j(x)",
        WRONG,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_lagrangian_is_judged_against_the_primal(case):
    primal, formula, expected = CASES[case]
    assert said(primal, lagrangian(formula)) == expected


@pytest.mark.parametrize("objective", [r"\min_{w,b} \|w\|", r"\max_{w,b} \frac{2}{\|w\|}", r"\min_{w,b} \|w\|^2"])
def test_a_margin_may_become_half_the_squared_norm_and_the_proof_says_so(objective):
    primal = notes(SAMPLES, problem(objective, r"y_i (w^T x_i + b) \ge 1"))
    finding = only("proved", primal, lagrangian(f"L = {NORM} - {MARGINS}"))
    assert finding.code == "lagrangian"
    assert any("objective" in assumption for assumption in finding.assuming)


def test_bounds_that_are_left_out_are_listed_as_an_assumption():
    primal, formula, _ = CASES["bounds left out"]
    assert only("proved", primal, lagrangian(formula)).assuming == (
        "the constraints left out of the Lagrangian are kept as its domain",
    )


def test_a_wrong_lagrangian_names_its_problem_and_shows_both_values():
    finding = only("wrong", SCALAR, lagrangian(r"L(x, \lambda) = x^2 + \lambda (1 + x)"))
    x, weight = (Fraction(finding.counterexample.values[name]) for name in ("x", "lambda"))
    assert "line 1" in finding.message
    assert Fraction(finding.counterexample.written) == x**2 + weight * (1 + x)
    assert Fraction(finding.counterexample.correct) == x**2 + weight * (1 - x)
    assert weight * x != 0


def test_the_sign_chosen_for_an_equality_binds_what_follows():
    before = notes(LEAST_NORM, lagrangian(CASES["equality subtracted"][1]))
    assert said(before, r"Hence $$x = A^T \nu$$") == "proved stationarity"
    assert said(before, r"Hence $$x = -A^T \nu$$") == "wrong false-claim"


def test_a_multiplier_that_is_listed_and_not_used_is_reported():
    assert "warning unused-multiplier" in said(SOFT, lagrangian(rf"L(w, b, \xi, \alpha, \mu) = {SOFT_TERMS}"))


def test_with_no_primal_a_well_known_lagrangian_is_proved_of_the_catalogue_problem_and_judges_what_follows():
    written = lagrangian(rf"L(w, b, \alpha) = {NORM} - {MARGINS}")
    assert only("proved", SAMPLES, written).assuming == ("the problem is the catalogue's hard-margin",)
    assert said(notes(SAMPLES, written), STATIONARITY) == "proved stationarity"
    assert said(notes(SAMPLES, written), r"Hence $$w = \sum_i \alpha_i x_i$$") == "wrong false-claim"


def test_constraints_scattered_in_the_text_make_a_primal():
    before = notes(SAMPLES, r"Each point obeys $$y_i (w^T x_i + b) \ge 1$$", "A wide street is a good thing.")
    assert said(before, lagrangian(rf"L(w, b, \alpha) = {NORM} - {MARGINS}")) == RIGHT


def test_a_lagrangian_may_call_functions_that_the_primal_defines():
    primal = problem(r"\min_x f(x)", r"g(x) \le 0") + " where $f(x) = x^2$ and $g(x) = 1 - x$."
    assert said(primal, lagrangian(r"L(x, \lambda) = f(x) + \lambda g(x) = x^2 + \lambda - \lambda x")) == RIGHT


def test_half_a_linear_objective_is_no_convention():
    primal = problem(r"\min_x c^T x", r"A x = b")
    assert said(primal, r"$$L(x, \nu) = \frac12 c^T x + \nu^T (A x - b)$$") == "wrong lagrangian-mismatch"


def test_an_argument_of_the_lagrangian_is_a_multiplier_whatever_is_said_of_it_next():
    primal = problem(r"\min_x c^T x", r"x \ge 0")
    stated = r"The Lagrangian is $L(x, w) = c^T x - w^T x$. So $w = c$."
    assert said(primal, stated) == "proved lagrangian, proved stationarity"
