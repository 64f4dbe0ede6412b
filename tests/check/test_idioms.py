"""The habits of particular schools and textbooks, each with a right and a wrong instance."""

import pytest

from tests.check.notes import (
    ABSTRACT_L,
    BALANCE,
    HARD_STATIONARY,
    MATRICES,
    NORM,
    PAIRS,
    SAMPLES,
    SIGN,
    SOFT_STATIONARY,
    STATIONARITY,
    alarms,
    dual,
    findings,
    notes,
    problem,
    said,
)

DUAL, OPTIMUM, FALSE = "proved dual-constraint, proved dual-function", "proved optimum", "wrong false-claim"


@pytest.mark.parametrize(("sense", "is_right"), [("min", True), ("max", False)])
def test_a_negated_dual_with_its_sense_after_an_arrow(sense, is_right):
    negated = rf"$$-L(\alpha) = -\sum_i \alpha_i + \frac12 {PAIRS} \to \{sense}_\alpha, \quad {SIGN}, \quad {BALANCE}$$"
    assert any("the other sense" in f.message for f in findings(notes(HARD_STATIONARY, negated))) != is_right
    assert not is_right or alarms(notes(HARD_STATIONARY, negated)) == []


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("We get", "unchecked undecided"),
        ("By the minimax inequality", FALSE),
        ("弱对偶性:", FALSE),
        ("By Slater's condition also", "proved theorem"),
    ],
)
def test_the_reverse_of_weak_duality_needs_a_reason(words, expected):
    low, high = r"\min_x", r"\max_{\lambda, \nu}"
    claim = rf"$${high} {low} L(x, \lambda, \nu) \ge {low} {high} L(x, \lambda, \nu)$$"
    assert said(ABSTRACT_L, f"{words} {claim}") == expected


ENTROPY = problem(r"\min_p \sum_i p_i \log p_i", r"\sum_i p_i = 1", r"\sum_i a_i p_i = m")
ENTROPY_TERMS = r"\sum_i p_i \log p_i + \theta (\sum_i p_i - 1) + \lambda (\sum_i a_i p_i - m)"
ENTROPY_L = notes(ENTROPY, rf"The Lagrangian is $$L(p, \theta, \lambda) = {ENTROPY_TERMS}$$")


@pytest.mark.parametrize("head", ["L", r"L(p, \theta, \lambda)"])
def test_any_letter_before_a_constraint_is_its_multiplier(head):
    assert said(ENTROPY, f"The Lagrangian is $${head} = {ENTROPY_TERMS}$$") == "proved lagrangian"


@pytest.mark.parametrize(("sign", "expected"), [("-", "proved dual-function"), ("+", "wrong dual-mismatch")])
def test_a_multiplier_maximised_away(sign, expected):
    assert (
        said(ENTROPY_L, rf"The dual is $$\max_\lambda -\lambda m {sign} \log \sum_i e^{{-\lambda a_i}}$$") == expected
    )


PRIMED = notes(SAMPLES, problem(r"\min_{\beta, \beta_0} \frac12 \beta'\beta", r"y_i (x_i'\beta + \beta_0) \ge 1"))


@pytest.mark.parametrize(("factor", "codes"), [(r"\frac12", []), ("", ["dual-mismatch"])])
def test_a_prime_is_a_transpose_between_vectors(factor, codes):
    objective = rf"\max_\alpha \sum_i \alpha_i - {factor} \sum_i \sum_j \alpha_i \alpha_j y_i y_j x_i' x_j"
    assert [code for _, code in alarms(notes(PRIMED, dual(objective, SIGN, BALANCE)))] == codes


def test_a_prime_on_a_whole_side_follows_the_others():
    text = problem(r"\min_x c'x", "Ax = b", r"x \ge 0")
    assert said(text, dual(r"\max_p p'b", r"p'A \le c'")) == DUAL
    assert not alarms(text)


def test_a_prime_on_a_multiplier_makes_a_second_one():
    bounds = problem(r"\min_x \frac12 \sum_i x_i^2", r"x_i \ge a_i", r"x_i \le c_i")
    terms = r"\frac12 \sum_i x_i^2 + \sum_i \alpha_i (a_i - x_i) + \sum_i \alpha_i' (x_i - c_i)"
    assert said(bounds, f"The Lagrangian is $$L = {terms}$$") == "proved lagrangian"


def test_the_point_that_is_projected_is_data():
    before = notes(
        problem(r"\min \frac12 \|x - z\|^2", "Ax = b"),
        r"The Lagrangian is $$L(x, \nu) = \frac12 \|x - z\|^2 + \nu^T (Ax - b)$$",
    )
    assert said(before, r"So $$g(\nu) = -\frac12 \nu^T A A^T \nu + \nu^T (Az - b)$$") == "proved dual-function"


def test_another_form_of_a_linear_program_is_no_slip():
    first = notes(MATRICES, problem(r"\min_x c^T x", "Ax = b", r"x \ge 0"), dual(r"\max_y b^T y", r"A^T y \le c"))
    text = notes(first, "Another form:", problem(r"\min_x c^T x", r"Ax \ge b", r"x \ge 0"))
    assert not alarms(text)
    assert said(text, dual(r"\max_y b^T y", r"A^T y \le c", r"y \ge 0")) == DUAL


@pytest.mark.parametrize(("entry", "is_right"), [(3, True), (2, False)])
def test_a_numeric_dual_that_lists_no_variables(entry, is_right):
    primal = problem(r"\max 3x_1 + 5x_2", r"x_1 + 2x_2 \le 4", r"3x_1 + x_2 \le 6", r"x_1, x_2 \ge 0")
    stated = dual(r"\min 4y_1 + 6y_2", rf"y_1 + {entry}y_2 \ge 3", r"2y_1 + y_2 \ge 5", r"y_1, y_2 \ge 0")
    assert said(primal, stated) == DUAL + ", wrong extra-constraint" * (not is_right)


@pytest.mark.parametrize(("sign", "expected"), [("-", OPTIMUM), ("+", FALSE)])
def test_the_bias_averaged_over_one_set_and_summed_over_another(sign, expected):
    bias = rf"$$b = \frac{{1}}{{N_M}} \sum_{{i \in M}} (y_i {sign} \sum_{{j \in S}} \alpha_j y_j x_j^T x_i)$$"
    assert said(SOFT_STATIONARY, bias) == expected


@pytest.mark.parametrize("point", ["x", "x_i"])
@pytest.mark.parametrize(("sign", "expected"), [(r"\ge", OPTIMUM), (r"\le", FALSE)])
def test_a_kernel_expansion_taken_at_a_sample(point, sign, expected):
    before = notes(SOFT_STATIONARY, rf"Let $$g({point}) = \sum_j \alpha_j y_j K(x_j, {point}) + b$$")
    assert said(before, rf"Then $$\alpha_k = 0 \Rightarrow y_k g(x_k) {sign} 1$$") == expected


@pytest.mark.parametrize(("sign", "expected"), [(r"\ge", OPTIMUM), (r"\le", FALSE)])
def test_points_with_a_condition_have_a_property(sign, expected):
    assert said(SOFT_STATIONARY, rf"Points with $\alpha_i = 0$ have $y_i (w^T x_i + b) {sign} 1$.") == expected


@pytest.mark.parametrize(
    "introduction",
    ["", r"Let $Y = \mathrm{diag}(y)$.", r"Let $Y = \mathrm{diag}(y_1, \dots, y_n)$.", "Here $Y$ is diagonal."],
)
@pytest.mark.parametrize(("gram", "codes"), [("X X^T", []), ("X^T X", ["shape-mismatch"])])
def test_a_matrix_of_labels(introduction, gram, codes):
    primal = problem(r"\min_{w,b} \frac12 w^T w", r"Y(Xw + b\mathbf{1}) \ge \mathbf{1}")
    objective = rf"\max_\alpha \mathbf{{1}}^T \alpha - \frac12 \alpha^T Y {gram} Y \alpha"
    text = notes(introduction, primal, dual(objective, r"\alpha \ge 0", r"y^T \alpha = 0"))
    assert [code for _, code in alarms(text)] == codes
    assert said(text, r"So $$w = X^T Y \alpha$$") == "proved stationarity"


@pytest.mark.parametrize(
    ("introduction", "output"),
    [("Let $f_i = w^T x_i + b$.", "f_i"), ("The model is $h(x) = w^T x + b$. Write $h_i = h(x_i)$.", "h_i")],
)
def test_a_letter_for_the_output_at_a_sample(introduction, output):
    before = notes(
        introduction,
        problem(rf"\min_{{w,b}} {NORM}", rf"y_i {output} \ge 1"),
        rf"The Lagrangian is $$L = {NORM} - \sum_i \alpha_i (y_i {output} - 1)$$",
    )
    assert said(before, STATIONARITY) == "proved stationarity"


LASSO_L = notes(
    r"Take $X \in \mathbb{R}^{n \times p}$. The lasso is $$\min_\beta \frac12 \|y - X\beta\|^2 + \lambda \|\beta\|_1$$",
    problem(r"\min_{\beta, z} \frac12 \|y - z\|^2 + \lambda \|\beta\|_1", r"z = X\beta"),
    r"With $u \in \mathbb{R}^n$ the Lagrangian is $$L = \frac12 \|y - z\|^2 + \lambda \|\beta\|_1 + u^T (z - X\beta)$$",
    r"Its gradient vanishes at $$z = y - u$$",
)


@pytest.mark.parametrize(("sign", "expected"), [("-", OPTIMUM), ("+", FALSE)])
def test_an_earlier_form_of_the_problem_does_not_excuse_a_sign(sign, expected):
    assert said(LASSO_L, rf"The fit is $$X \hat\beta = y {sign} \hat u$$") == expected


def test_one_block_of_the_lagrangian_is_not_the_dual_function():
    cases = r"\begin{cases} 0 & \|X^T u\|_\infty \le \lambda \\ -\infty & \text{else} \end{cases}"
    assert said(LASSO_L, rf"Also $$\min_\beta \lambda \|\beta\|_1 - u^T X \beta = {cases}$$") == "proved identity"


def test_a_new_problem_in_logarithms_is_not_the_dual_of_the_last():
    ridge = notes(
        problem(r"\min_{\beta, r} \frac12 r^T r + \frac{k}{2} \beta^T \beta", r"r = y - X\beta"),
        r"The Lagrangian is $$L = \frac12 r^T r + \frac{k}{2} \beta^T \beta + a^T (y - X\beta - r)$$",
    )
    entropy = problem(r"\min_w \sum_i w_i \log w_i", r"\sum_i w_i z_i = m", r"\sum_i w_i = 1")
    assert said(ridge, entropy) == "given primal"


def test_a_case_earlier_in_the_sentence_is_a_premise():
    bounded = notes(
        problem(r"\min_{x, t} x^2 + c t", r"x + t \ge 1", r"t \ge 0"),
        r"The Lagrangian is $$L = x^2 + c t + \lambda (1 - x - t) - \mu t$$",
    )
    assert said(bounded, r"Suppose that $\mu = 0$, whence $2x = c + 3\mu$.") == "proved stationarity"


@pytest.mark.parametrize(("size", "codes"), [("n", []), ("d", ["shape-mismatch"])])
def test_the_size_of_a_matrix_that_is_defined_by_its_entries(size, codes):
    sentence = rf"Let $Q_{{ij}} = y_i y_j x_i^T x_j$, so that $Q \in \mathbb{{R}}^{{{size} \times {size}}}$."
    assert [code for _, code in alarms(notes(HARD_STATIONARY, sentence))] == codes


@pytest.mark.parametrize(
    "example",
    [
        r"With both multipliers equal, $$L = 2\alpha - 4\alpha^2$$",
        r"Here $$f(x) = \sum_i \alpha_i y_i x_i^T x + b = 2x^2 - 1$$",
        r"At the optimum $$b = -2$$",
    ],
)
def test_a_worked_example_need_not_hold_for_all_data(example):
    assert not alarms(notes(HARD_STATIONARY, example))


def test_a_solvers_template_does_not_hide_the_problem():
    template = problem(r"\min_x \frac12 x^T P x + q^T x", r"Gx \le h")
    assert said(notes(HARD_STATIONARY, template), r"Then $$w = \sum_i \alpha_i y_i x_i$$") == "proved stationarity"


def test_a_lagrangian_alone_with_two_multipliers_under_one_sum():
    terms = r"\sum_i (\alpha_i (y_i (w^T x_i + b) - 1 + \xi_i) + \mu_i \xi_i)"
    before = rf"The Lagrangian is $$L(w, b, \xi, \alpha, \mu) = {NORM} + C \sum_i \xi_i - {terms}$$"
    assert said(before, r"At the optimum $$(C - \alpha_i) \xi_i = 0$$") == OPTIMUM


def test_samples_are_data_in_a_problem_with_dots_and_no_list_of_variables():
    before = notes(
        problem(r"\min \frac12 w \cdot w", r"y_i (w \cdot x_i - b) \ge 1"),
        r"The Lagrangian is $$L = \frac12 w \cdot w - \sum_i \alpha_i (y_i (w \cdot x_i - b) - 1)$$",
    )
    assert said(before, r"For $\alpha_s > 0$ we get $$b = y_s - w \cdot x_s$$") == FALSE
