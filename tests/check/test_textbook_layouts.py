"""Derivations laid out as well-known treatments have them."""

import pytest

from tests.check.notes import (
    BALANCE,
    BOX,
    HARD,
    HARD_L,
    HARD_STATIONARY,
    MATRICES,
    NORM,
    OBJECTIVE,
    SAMPLES,
    SCALAR_L,
    SIGN,
    SLACK_CONSTRAINTS,
    SOFT_LAGRANGIAN,
    SOFT_STATIONARY,
    STATIONARITY,
    alarms,
    dual,
    notes,
    problem,
    said,
)

LAGRANGIAN = "proved lagrangian"
MULTIPLIED_OUT = notes(
    r"Suppose $$y_i (w^T x_i + b) - 1 \ge 0$$",
    rf"The Lagrangian is $$L_P = {NORM} - \sum_i \alpha_i y_i (w^T x_i + b) + \sum_i \alpha_i$$",
)


def test_a_lagrangian_that_is_multiplied_out_finds_its_constraint():
    assert said(MULTIPLIED_OUT, STATIONARITY) == "proved stationarity"
    assert said(MULTIPLIED_OUT, rf"So $$L_D = {OBJECTIVE}$$") == "proved dual-function"


def test_a_dual_before_the_lagrangian_of_a_problem_that_is_never_stated():
    assert not alarms(notes(MULTIPLIED_OUT, STATIONARITY, dual(rf"\max {OBJECTIVE}", BOX, BALANCE), SOFT_LAGRANGIAN))


def test_general_theory_in_the_letters_of_a_later_example():
    theory = problem(r"\min_w f(w)", r"g_i(w) \le 0")
    later = r"For the margin, $g_i(w) = 1 - y_i (w^T x_i + b)$, and $\partial L / \partial b = 0$."
    assert (
        said(theory, r"The Lagrangian is $$L(w, \alpha) = f(w) + \sum_i \alpha_i g_i(w)$$", "$a$ " * 9 + later)
        == LAGRANGIAN
    )


@pytest.mark.parametrize(
    ("factor", "expected"), [(r"2n\lambda", LAGRANGIAN), (r"n\lambda", "wrong lagrangian-mismatch")]
)
def test_an_objective_rescaled_on_the_way_to_the_lagrangian(factor, expected):
    primal = notes(SAMPLES, problem(r"\min_{w,b,\xi} \frac1n \sum_i \xi_i + \lambda \|w\|^2", *SLACK_CONSTRAINTS))
    assert said(primal, SOFT_LAGRANGIAN.replace("+ C", rf"+ \frac{{1}}{{{factor}}}")) == expected


def test_constraints_aligned_inside_a_brace():
    rows = r"y_i - w^T x_i &\le \epsilon \\ w^T x_i - y_i &\le \epsilon"
    primal = rf"$$\min_w {NORM} \quad \text{{s.t.}} \quad \begin{{cases}} {rows} \end{{cases}}$$"
    terms = r"\sum_i \alpha_i (y_i - w^T x_i - \epsilon) + \sum_i \beta_i (w^T x_i + y_i - \epsilon)"
    assert said(primal, f"The Lagrangian is $$L = {NORM} + {terms}$$") == "wrong lagrangian-mismatch"


def test_a_long_objective_inside_a_brace():
    objective = OBJECTIVE.replace(" - ", r" \\ - ")
    stated = dual(rf"\max_\alpha \begin{{cases}} {objective} \end{{cases}}", SIGN, BALANCE)
    assert said(HARD, stated) == "proved dual-constraint, proved dual-function"


def test_a_multiplier_that_is_said_to_exist():
    assert not alarms(notes(HARD_STATIONARY, rf"If ${SIGN}$, then there is an index with $\alpha_j > 0$."))


@pytest.mark.parametrize(("second", "expected"), [("j", "proved dual-function"), ("i", "wrong dual-mismatch")])
def test_basis_functions_as_a_feature_map(second, expected):
    objective = OBJECTIVE.replace("x_i^T x_j", rf"\langle h(x_i), h(x_{second}) \rangle")
    assert said(HARD_STATIONARY, f"Then $$L_D = {objective}$$") == expected


def test_a_kernel_of_samples_whose_images_have_their_own_letter():
    before = HARD_STATIONARY.replace("x_i", "z_i")
    assert said(before, rf"Then $$L_D = {OBJECTIVE}$$".replace("x_i^T x_j", "K(x_i, x_j)")) == "proved dual-function"


def test_the_order_of_matrices_is_no_comparison_of_entries():
    before = notes(problem(r"\min_x x^T W x", "x_i^2 = 1"), r"$$L(x, \nu) = x^T W x + \sum_i \nu_i (x_i^2 - 1)$$")
    cases = r"\begin{cases} -\sum_i \nu_i & W + \mathrm{diag}(\nu) \succeq 0 \\ -\infty & \text{else} \end{cases}"
    assert said(before, rf"So $$g(\nu) = {cases}$$") == "proved dual-constraint, proved dual-function"
    assert "wrong extra-constraint" in said(before, rf"So $$g(\nu) = {cases}$$".replace(r"\succeq", r"\ge"))


def test_the_slope_of_the_dual_function_is_not_the_dual_function():
    text = notes(SCALAR_L, r"So $$g(\lambda) = \lambda - \lambda^2 / 4$$", r"Then $g'(\lambda) = 1 - \lambda / 2$.")
    assert not alarms(text)


def test_a_lagrangian_with_another_variable_is_of_another_problem():
    before = problem(r"\min_{x,y} (x - 3)^2 + y^2", r"x + 2y \le 2", r"y \ge 0")
    assert not alarms(notes(before, r"Next, $L = x^2 + y^2 + z^2 + \nu (x + 2y + 2z - 9)$."))


def test_the_infimum_of_the_terms_that_hold_the_variable():
    before = notes(MATRICES, problem(r"\min_x c^T x", "Ax = b"), r"$$L(x, \nu) = c^T x + \nu^T (b - Ax)$$")
    cases = r"\begin{cases} 0 & A^T \nu = c \\ -\infty & \text{else} \end{cases}"
    assert not alarms(notes(before, rf"Now $$\inf_x (c - A^T \nu)^T x = {cases}$$"))


@pytest.mark.parametrize(("sign", "codes"), [("-", []), ("+", ["lagrangian-mismatch"])])
def test_a_lagrangian_that_appears_only_under_the_infimum(sign, codes):
    before = notes(MATRICES, problem(r"\min_x c^T x", r"Ax - b \ge 0"))
    text = notes(before, rf"We have $$q(\lambda) = \inf_x [c^T x - \lambda^T (Ax {sign} b)]$$")
    assert [code for _, code in alarms(text)] == codes


@pytest.mark.parametrize(("gap", "codes"), [("v_j - u_i", []), ("v_j + u_i", ["extra-constraint"])])
def test_index_sets_as_ranges(gap, codes):
    primal = problem(
        r"\min \sum_{i \in I} \sum_{j \in J} c_{ij} x_{ij}",
        r"\sum_{j \in J} x_{ij} \le s_i",
        r"\sum_{i \in I} x_{ij} \ge d_j",
        r"x_{ij} \ge 0",
    )
    stated = dual(r"\max \sum_{j \in J} d_j v_j - \sum_{i \in I} s_i u_i", rf"{gap} \le c_{{ij}}", r"u_i, v_j \ge 0")
    assert [code for _, code in alarms(notes(primal, stated))] == codes
    assert "proved dual-function" in said(primal, stated)


def test_two_index_sets_on_one_axis_are_not_taken_for_one():
    primal = problem(r"\min_x \sum_{i \in I} x_i^2", r"\sum_{i \in J} x_i \ge 1")
    confused = r"The Lagrangian is $$L(x, \lambda) = \sum_{i \in I} x_i^2 + \lambda (1 - \sum_{i \in I} x_i)$$"
    assert said(primal, confused) == "unchecked no-problem"


@pytest.mark.parametrize("keyword", [r"st \ \ ", r"s.a. \ ", r"u.d.N. \quad "])
def test_subject_to_in_bare_letters(keyword):
    assert said(HARD, rf"The dual is $$\max {OBJECTIVE}$$ $${keyword} {SIGN}$$").endswith("wrong missing-constraint")


def test_stars_for_inner_products_and_a_bullet_for_each_constraint():
    before = notes(
        "- Objective: $\\min \\frac12 w*w + C \\sum_i s_i$\n"
        "- Constraint 1: $y_i (w*x_i + b) \\ge 1 - s_i$\n- Constraint 2: $s_i \\ge 0$"
    )
    stated = dual(rf"\max_\alpha {OBJECTIVE}".replace("x_i^T x_j", "K_{ij}"), BOX, BALANCE)
    assert said(before, stated) == "proved dual-constraint, proved dual-function"
    assert not alarms(before)


def test_a_lagrangian_at_odds_with_a_usual_constraint_that_stands_apart_is_doubted():
    before = r"We need $$y_i (w^T x_i + b) \ge 1$$ for every sample. So much for the geometry."
    slipped = rf"The Lagrangian is $$L = {NORM} - \sum_i \alpha_i (y_i w^T x_i + b - 1)$$"
    assert said(before, slipped) == "unchecked doubtful"


@pytest.mark.parametrize(
    "digression",
    [
        r"Boosting takes $$\alpha_t = \frac12 \ln \frac{1 - \xi_t}{\xi_t}$$",
        r"For logistic regression $\nabla_w L = \sum_i (\alpha_i - y_i) x_i$.",
        r"With the penalty $\frac{C}{2} \sum_i \xi_i^2$ we get $$\xi_i = \alpha_i / C$$",
    ],
)
def test_another_model_in_the_same_letters(digression):
    assert not alarms(notes(SOFT_STATIONARY, dual(rf"\max_\alpha {OBJECTIVE}", BOX, BALANCE), "## More", digression))


@pytest.mark.parametrize("joint", [r"\vee", r"\text{ or }"])
def test_one_of_two_alternatives_is_no_claim(joint):
    margin = "y_i (w^T x_i + b)"
    assert not alarms(
        notes(HARD_STATIONARY, rf"$$\alpha_i ({margin} - 1) = 0 \implies \alpha_i = 0 {joint} {margin} = 1$$")
    )


def test_an_infinite_supremum_is_no_dual_problem():
    cases = "- 若某个 $D_i > 0$，则 $\\max_\\alpha L = +\\infty$\n- 若所有 $D_i \\le 0$，则有限"
    assert not alarms(notes(HARD_L, "记 $D_i = 1 - y_i (w^T x_i + b)$：", cases))


@pytest.mark.parametrize(("shift", "codes"), [(r"\frac1C", []), ("C", ["dual-mismatch"])])
def test_the_kronecker_delta(shift, codes):
    primal = problem(rf"\min_{{w,b,\xi}} {NORM} + \frac{{C}}{{2}} \sum_i \xi_i^2", SLACK_CONSTRAINTS[0])
    objective = OBJECTIVE.replace("x_i^T x_j", rf"(K(x_i, x_j) + {shift} \delta_{{ij}})")
    text = notes(SAMPLES, primal, dual(rf"\max_\alpha {objective}", SIGN, BALANCE))
    assert [code for _, code in alarms(text)] == codes


def test_extremes_over_a_class_with_no_index_named():
    bias = r"$$b = -\frac12 (\max_{y_i = -1} w^T x_i + \min_{y_i = 1} w^T x_i)$$"
    assert said(HARD_STATIONARY, bias) == "proved optimum"


def test_a_condition_after_its_index_and_a_colon():
    assert said(SOFT_STATIONARY, r"$$b = w^T x_i - y_i \text{ for any } i: 0 < \alpha_i < C$$") == "wrong false-claim"


def test_the_supremum_of_the_penalty_terms_alone():
    cases = r"\begin{cases} 0 & y_i (w^T x_i + b) \ge 1 \\ \infty & \text{else} \end{cases}"
    penalty = rf"$$g(w) = \max_{{\alpha \ge 0}} \sum_i \alpha_i (1 - y_i (w^T x_i + b)) = {cases}$$"
    assert not alarms(notes(HARD_L, penalty))


def test_a_letter_is_no_multiplier_just_because_others_are():
    assert not alarms(notes(HARD, r"The margin is $\gamma = 1 / \|w\|$.", STATIONARITY))


def test_a_model_keeps_its_weights_after_it_has_been_expanded():
    model = r"The model is $f(x) = w^T x + b$."
    expanded = r"So $$f(x) = \sum_i \alpha_i y_i K(x_i, x) + b$$"
    soft = problem(rf"\min_{{w,b,\xi}} {NORM} + C \sum_i \xi_i", *SLACK_CONSTRAINTS)
    before = notes(model, HARD_STATIONARY, expanded, soft)
    assert said(before, SOFT_LAGRANGIAN.replace("(w^T x_i + b)", "f(x_i)")) == LAGRANGIAN
