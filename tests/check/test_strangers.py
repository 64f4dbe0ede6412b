"""Right notes in habits that are easily misread, and false ones that are easily proved."""

import pytest

from tests.check.notes import (
    HARD_STATIONARY,
    LINEAR_L,
    MATRICES,
    SCALAR_L,
    SOFT_L,
    alarms,
    dual,
    findings,
    notes,
    only,
    problem,
    said,
)

PLAN = problem(r"\max 3x_1 + 5x_2", r"x_1 \le 4", r"2x_2 \le 12", r"3x_1 + 2x_2 \le 18", r"x_1, x_2 \ge 0")
WATER = notes(
    problem(r"\max_P \sum_k \log(1 + P_k / N_k)", r"\sum_k P_k = T", r"P_k \ge 0"),
    r"$$L = -\sum_k \log(1 + P_k / N_k) - \sum_k \lambda_k P_k + \nu (\sum_k P_k - T)$$",
)

RIGHT = {
    "a slack that only fills an equation": notes(
        problem(r"\min c^T x", "G x + s = h", r"s \ge 0"), dual(r"\max -h^T z", "G^T z + c = 0", r"z \ge 0")
    ),
    "a conjugate after a Lagrangian": notes(
        problem(r"\min_{x_1, x_2} f(x_1) + g(x_2)", "x_1 = x_2"),
        r"The Lagrangian is $$L(x_1, x_2, u) = f(x_1) + g(x_2) + u^T (x_1 - x_2)$$",
        r"Recall that $$f^*(u) = \sup_x x^T u - f(x)$$",
    ),
    "a price that depends on a quantity": notes("$$P(Q) = a - b Q$$", r"$$\frac{d}{dQ} (P(Q) Q) = P(Q) + P'(Q) Q$$"),
    "a name for a Jacobian": r"$$J(q) := \frac{\partial e}{\partial q}$$",
    "values at the ends": "$$u(-1) = u(1) = 0$$",
    "a letter that is given another meaning": r"Let $\eta = X \beta$. With an offset, $\eta = X \beta + o$ is used.",
    "a contradiction that ends a case": notes(SCALAR_L, r"Then $x = 0$ would make it $0 \ge 1$, whence $1 \le 0$."),
    "a point after a dual": notes(
        PLAN,
        r"The dual is $\min 4y_1 + 12y_2 + 18y_3$ subject to $y_1 + 3y_3 \ge 3$, $2y_2 + 2y_3 \ge 5$, "
        r"$y_1, \dots, y_3 \ge 0$. For $y = (3, 3, 0)$ it is feasible.",
    ),
    "an example in numbers after a problem in letters": notes(
        MATRICES,
        problem(r"\max c^T x", "A x = b", r"x \ge 0"),
        dual(r"\min b^T y", r"A^T y \ge c"),
        r"So we need $$y_1 + 2 y_2 \ge 2$$",
    ),
    "a power t": notes(r"$$\log(p^t (1 - p)^{1 - t}) = t \log p + (1 - t) \log(1 - p)$$"),
    "a determinant": notes(r"For $W \in \mathbb{R}^{n \times n}$,", r"$$\nabla_W \log |W| = (W^{-1})^T$$"),
    "a cross product": r"$$c_i \times c_j = c_k$$",
    "a sum over a class": r"$$s = \sum_{c=1}^2 \sum_{i \in C_c} a_i$$",
    "noise that is positive": notes(WATER, r"Hence $$P_k = \max(0, 1 / \nu - N_k)$$"),
    "a certificate": notes(HARD_STATIONARY, r"A certificate has $$\sum_i \alpha_i y_i x_i = 0, \quad w^T w = -b^4$$"),
    "a loss under the condition before": notes(
        SOFT_L,
        r"The loss is $$\ell(t) = \max(0, 1 - t)$$ where $t = y_i (w^T x_i + b)$.",
        r"If $y_i = 1$ and the point is far on its own side, all is well. Therefore $\ell(t) = 0$.",
    ),
    "the dual of another exercise": notes(
        PLAN,
        dual(r"\min 4y_1 + 12y_2 + 18y_3", r"y_1 + 3y_3 \ge 3", r"2y_2 + 2y_3 \ge 5", r"y \ge 0"),
        dual(r"\min 4y_1 + 12y_2 + 20y_3", r"y_1 + 3y_3 \ge 3", r"2y_2 + 2y_3 \ge 5", r"y \ge 0"),
    ),
    "what somebody claims": notes(SCALAR_L, "A student claims that the optimum is $x^* = 3$."),
}


@pytest.mark.parametrize("text", RIGHT.values(), ids=RIGHT)
def test_no_alarm_is_raised(text):
    assert alarms(text) == []


def test_a_t_above_a_number_is_a_power():
    assert said("", r"For $p \in \mathbb{R}$ with $p > 0$, $$\log(p^t) = t \log p$$") == "proved identity"


def test_a_coefficient_is_mended_in_one_piece():
    slipped = dual(r"\min 4y_1 + 12y_2 + 20y_3", r"y_1 + 3y_3 \ge 3", r"2y_2 + 2y_3 \ge 5", r"y \ge 0")
    finding = only("wrong", PLAN, slipped)
    assert (finding.fix or finding.suggestion) == r"\min 4y_1 + 12y_2 + 18y_3"


@pytest.mark.parametrize(
    "claim", [r"\alpha_i \ge 0 \implies y_i (w^T x_i + b) = 1 - \xi_i", r"\xi_i \xi_i = 0", r"C \xi_i = 0"]
)
def test_a_false_slackness_is_not_saved_by_supposing_a_support_vector(claim):
    assert "proved" not in said(SOFT_L, f"At the optimum $${claim}$$")


def test_a_finite_formula_for_an_infinite_dual_function_is_wrong():
    before = notes(problem(r"\min_{s, t} s t", "s + t = 4"), r"$$L(s, t, \mu) = s t + \mu (s + t - 4)$$")
    assert said(before, r"The dual function is $$g(\mu) = -\mu^2 - 4 \mu$$") == "wrong dual-mismatch"


def test_a_dual_that_has_none_of_its_constraints_is_wrong():
    assert "wrong missing-constraint" in said(LINEAR_L, r"The dual is $$\max_\lambda -b^T \lambda$$")


def test_a_solution_found_later_does_not_complete_a_dual():
    looser = dual(r"\min 4y_1 + 12y_2 + 18y_3", r"y_1 + 3y_3 \ge 3", r"2y_2 + 3y_3 \ge 5", r"y \ge 0")
    solution = "Slackness gives $y_1 = 0$, $y_2 = 3/2$ and $y_3 = 1$."
    assert "wrong missing-constraint" in said(PLAN, looser, solution)


def test_nothing_is_proved_from_a_problem_that_needs_special_data():
    assert said(r"$$\min_{x, y} p x + q y$$", r"At the optimum $$p x^* + q y^* = \sqrt{p q}$$").startswith("unchecked")


def test_one_row_of_a_table_lends_no_premise_to_the_next():
    free = r"For a free point, $0 < \alpha_i < C$ gives $y_i (w^T x_i + b) = 1$; "
    bound = r"$\alpha_i = C$ gives $y_i (w^T x_i + b) \ge 1$."
    (finding,) = [f for f in findings(notes(SOFT_L, free + bound)) if f.source == r"y_i (w^T x_i + b) \ge 1"]
    assert "false at an optimum" in finding.message


def test_an_equation_is_never_fixed_by_loosening_it():
    text = notes(SOFT_L, r"At the optimum, for all $i$, $$y_i (w^T x_i + b) = 1 - \xi_i$$")
    assert [finding.verdict for finding in findings(text) if finding.verdict == "wrong" or finding.fix] == ["wrong"]
    assert not any(finding.fix for finding in findings(text))


def test_a_constraint_is_found_after_any_short_word():
    stated = r"On minimise $x^2 + y^2$ sous $x + y \ge 2$."
    assert said(stated, r"$$L = x^2 + y^2 + \lambda (2 - x - y)$$") == "proved lagrangian"


def test_a_lagrangian_under_any_letter_is_no_constraint():
    stated = problem(r"\max_v v^T A v", "v^T v = 1")
    assert said(stated, r"$$J = v^T A v - \lambda (v^T v - 1)$$") != "given primal"


def test_a_stray_term_is_dropped():
    finding = only("wrong", SCALAR_L, r"So $$\nabla_x L = 2x - \lambda + x^3$$")
    assert (finding.fix or finding.suggestion) == r"\nabla_x L = 2x - \lambda"
