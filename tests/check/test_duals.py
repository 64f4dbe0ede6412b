"""A dual problem is judged as a whole: its sense, its objective and its set of constraints."""

import pytest

from tests.check.notes import (
    BALANCE,
    BOX,
    HARD,
    HARD_L,
    HARD_STATIONARY,
    LINEAR_L,
    MARGINS,
    MATRICES,
    NORM,
    OBJECTIVE,
    PAIRS,
    SAMPLES,
    SCALAR_L,
    SIGN,
    SLACK_CONSTRAINTS,
    SOFT,
    SOFT_PROBLEM,
    SOFT_STATIONARY,
    alarms,
    dual,
    findings_on,
    notes,
    only,
    problem,
    said,
    summary,
)

RIGHT = "proved dual-constraint, proved dual-function"
MISSING, EXTRA = "wrong missing-constraint", "wrong extra-constraint"
MISMATCH, SENSE = "wrong dual-mismatch", "wrong wrong-sense"
MAX = rf"\max_\alpha {OBJECTIVE}"
NEGATED = rf"\frac12 {PAIRS} - \sum_i \alpha_i"
KERNEL = r"\max_\alpha \sum_i \alpha_i - \frac12 \sum_{i,j} \alpha_i \alpha_j y_i y_j K(x_i, x_j)"
MATRIX = r"\min_\alpha \frac12 \alpha^T Q \alpha - e^T \alpha"
WITH_Q = notes(SOFT, r"Write $Q_{ij} = y_i y_j K(x_i, x_j)$.")

BALL = notes(
    r"Take $x_i \in \mathbb{R}^d$ for $i = 1, \dots, n$, and $C > 0$.",
    problem(r"\min_{R,a,\xi} R^2 + C \sum_i \xi_i", r"\|x_i - a\|^2 \le R^2 + \xi_i", r"\xi_i \ge 0"),
)
BALL_DUAL = r"\max_\alpha \sum_i \alpha_i x_i^T x_i - \sum_{i,j} \alpha_i \alpha_j x_i^T x_j"
NU = notes(
    SAMPLES + r" Fix $0 < \nu \le 1$.",
    problem(
        rf"\min_{{w,b,\xi,\rho}} {NORM} - \nu \rho + \frac1n \sum_i \xi_i",
        r"y_i (w^T x_i + b) \ge \rho - \xi_i",
        r"\xi_i \ge 0",
        r"\rho \ge 0",
    ),
)
NU_DUAL = (rf"\min_\alpha \frac12 {PAIRS}", r"0 \le \alpha_i \le 1/n", BALANCE)
TUBE = notes(
    r"Take $x_i \in \mathbb{R}^d$ and $y_i \in \mathbb{R}$ for $i = 1, \dots, n$, and $\epsilon > 0$.",
    problem(rf"\min_{{w,b}} {NORM}", r"y_i - w^T x_i - b \le \epsilon", r"w^T x_i + b - y_i \le \epsilon"),
)
LASSO = notes(
    r"Take $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $\lambda > 0$.",
    problem(r"\min_{w,z} \frac12 \|z\|^2 + \lambda \|w\|_1", "z = y - Xw"),
)
SQUARED = notes(
    SAMPLES + " Fix $C > 0$.", problem(rf"\min_{{w,b,\xi}} {NORM} + \frac{{C}}{{2}} \sum_i \xi_i^2", *SLACK_CONSTRAINTS)
)


def tube_dual(gain):
    spread = r"\frac12 \sum_{i,j} (\alpha_i - \alpha_i^*) (\alpha_j - \alpha_j^*) x_i^T x_j"
    objective = rf"\max_{{\alpha, \alpha^*}} \sum_i y_i ({gain}) - \epsilon \sum_i (\alpha_i + \alpha_i^*) - {spread}"
    return objective, r"\alpha_i, \alpha_i^* \ge 0", r"\sum_i (\alpha_i - \alpha_i^*) = 0"


ACCEPTED = {
    "hard margin": (HARD_STATIONARY, MAX, SIGN, BALANCE),
    "soft margin": (SOFT_STATIONARY, MAX, BOX, BALANCE),
    "bounds as an interval": (SOFT_STATIONARY, MAX, r"\alpha_i \in [0, C]", BALANCE),
    "a redundant constraint": (SOFT_STATIONARY, MAX, BOX, BALANCE, SIGN),
    "a kept multiplier": (SOFT_STATIONARY, MAX, SIGN, r"\mu_i \ge 0", r"\alpha_i + \mu_i = C", BALANCE),
    "negated": (HARD_STATIONARY, rf"\min_\alpha {NEGATED}", SIGN, BALANCE),
    "rescaled": (HARD_STATIONARY, rf"\max_\alpha 2 \sum_i \alpha_i - {PAIRS}", SIGN, BALANCE),
    "up to a constant": (SOFT_STATIONARY, MAX + " + C", BOX, BALANCE),
    "kernelised": (SOFT_STATIONARY, KERNEL, BOX, BALANCE),
    "with the variables kept": (
        HARD_L,
        rf"\max_{{w,b,\alpha}} {NORM} - {MARGINS}",
        SIGN,
        r"w = \sum_i \alpha_i y_i x_i",
        BALANCE,
    ),
    "no Lagrangian": (SOFT, MAX, BOX, BALANCE),
    "matrix form": (WITH_Q, MATRIX, BOX, r"y^T \alpha = 0"),
    "labels and Gram matrix by convention": (
        HARD,
        r"\max_\alpha 1^T \alpha - \frac12 \alpha^T Y K Y \alpha",
        r"\alpha \ge 0",
        r"y^T \alpha = 0",
    ),
    "multipliers scaled by C": (
        SOFT,
        rf"\max_\alpha C \sum_i \alpha_i - \frac{{C^2}}{{2}} {PAIRS}",
        r"0 \le \alpha_i \le 1",
        BALANCE,
    ),
    "labels absorbed": (
        HARD,
        r"\max_\beta \sum_i y_i \beta_i - \frac12 \sum_{i,j} \beta_i \beta_j x_i^T x_j",
        r"y_i \beta_i \ge 0",
        r"\sum_i \beta_i = 0",
    ),
    "linear program": (LINEAR_L, r"\max_\lambda -b^T \lambda", r"A^T \lambda + c = 0", r"\lambda \ge 0"),
    "ball, in the squared radius": (BALL, BALL_DUAL, BOX, r"\sum_i \alpha_i = 1"),
    "nu": (NU, *NU_DUAL, r"\sum_i \alpha_i \ge \nu"),
    "nu, sum tightened": (NU, *NU_DUAL, r"\sum_i \alpha_i = \nu"),
    "tube": (TUBE, *tube_dual(r"\alpha_i - \alpha_i^*")),
    "tube, multipliers swapped": (TUBE, *tube_dual(r"\alpha_i^* - \alpha_i")),
    "two multipliers eliminated together": (
        LASSO,
        r"\max_u y^T u - \frac12 \|u\|^2",
        r"-\lambda \mathbf{1} \le X^T u \le \lambda \mathbf{1}",
    ),
    "an idle multiplier at zero": (SQUARED, MAX + r" - \frac{1}{2C} \sum_i \alpha_i^2", SIGN, BALANCE),
    "a feature map": (HARD, MAX.replace("x_i^T x_j", r"\phi(x_i)^T \phi(x_j)"), SIGN, BALANCE),
    "a matrix with dots": (
        notes(
            HARD_L,
            r"Put $$Q = \begin{pmatrix} y_1 y_1 x_1^T x_1 & \dots & y_1 y_n x_1^T x_n \\ "
            r"\vdots & \ddots & \vdots \\ "
            r"y_n y_1 x_n^T x_1 & \dots & y_n y_n x_n^T x_n \end{pmatrix}$$",
        ),
        MATRIX,
        SIGN,
        BALANCE,
    ),
}
REJECTED = {
    "no balance": (MISSING, HARD_STATIONARY, MAX, SIGN),
    "no signs": (MISSING, HARD_STATIONARY, MAX, BALANCE),
    "no upper bound": (MISSING, SOFT_STATIONARY, MAX, SIGN, BALANCE),
    "no balance and no Lagrangian": (MISSING, SOFT, MAX, BOX),
    "a bound that is not there": (EXTRA, HARD_STATIONARY, MAX, r"0 \le \alpha_i \le 1", BALANCE),
    "labels sum to one": (EXTRA, WITH_Q, MATRIX, BOX, r"y^T \alpha = 1"),
    "the bound of another primal": (EXTRA, SOFT_STATIONARY, MAX, r"0 \le \alpha_i \le C/n", BALANCE),
    "minimised": (SENSE, HARD_STATIONARY, rf"\min_\alpha {OBJECTIVE}", SIGN, BALANCE),
    "negated and still maximised": (SENSE, HARD_STATIONARY, rf"\max_\alpha {NEGATED}", SIGN, BALANCE),
    "half lost": (MISMATCH, HARD_STATIONARY, rf"\max_\alpha \sum_i \alpha_i - {PAIRS}", SIGN, BALANCE),
    "half lost and no Lagrangian": (MISMATCH, SOFT, rf"\max_\alpha \sum_i \alpha_i - {PAIRS}", BOX, BALANCE),
    "linear program, sign lost": (
        SENSE,
        LINEAR_L,
        r"\max_\lambda b^T \lambda",
        r"A^T \lambda + c = 0",
        r"\lambda \ge 0",
    ),
    "linear program, no multiplier in the objective": (
        "wrong shape-mismatch",
        LINEAR_L,
        r"\max_\lambda -b^T c",
        r"A^T \lambda + c = 0",
        r"\lambda \ge 0",
    ),
    "ball, weights sum to zero": (EXTRA, BALL, BALL_DUAL, BOX, r"\sum_i \alpha_i = 0"),
    "nu, no bound on the sum": (MISSING, NU, *NU_DUAL),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_an_equivalent_dual_is_proved(case):
    before, *parts = ACCEPTED[case]
    assert {finding.verdict for finding in findings_on(before, dual(*parts))} == {"proved"}


@pytest.mark.parametrize("case", REJECTED)
def test_a_faulty_dual_has_one_wrong_finding(case):
    expected, before, *parts = REJECTED[case]
    assert summary([only("wrong", before, dual(*parts))]) == expected


def test_a_missing_constraint_is_named_and_spans_the_problem():
    finding = only("wrong", SOFT_STATIONARY, dual(MAX, SIGN, BALANCE))
    assert "≤ C" in finding.message
    assert finding.source.startswith(r"\max") and finding.source.endswith(BALANCE)


def test_a_constraint_may_come_in_the_next_sentence():
    assert said(HARD_STATIONARY, dual(MAX, SIGN), f"We must also keep ${BALANCE}$.") == RIGHT


def test_the_sense_may_be_given_in_words():
    rest = rf" $$W(\alpha) = {OBJECTIVE}$$ subject to ${SIGN}$ and ${BALANCE}$."
    assert said(HARD_STATIONARY, "In the dual we maximise" + rest) == RIGHT
    assert SENSE in said(HARD_STATIONARY, "In the dual we minimise" + rest)


def test_a_dual_may_come_before_its_primal():
    assert said(SAMPLES, dual(MAX, BOX, BALANCE), "It comes from " + SOFT_PROBLEM) == RIGHT


def test_a_well_known_dual_with_no_primal_is_proved_of_the_catalogue_problem():
    found = findings_on(SAMPLES, dual(MAX, BOX, BALANCE))
    assert summary(found) == RIGHT
    assert "soft-margin" in " ".join(found[0].assuming)


def test_any_other_dual_with_no_primal_is_unchecked():
    assert said("", dual(r"\max_\lambda \lambda - \lambda^2", r"\lambda \ge 0")) == "unchecked no-problem"


def test_the_domain_of_a_dual_function_needs_no_signs():
    function = rf"The dual is $$g(\alpha, \mu) = {OBJECTIVE}$$ provided that ${BALANCE}$ and $\alpha_i + \mu_i = C$."
    assert {finding.verdict for finding in findings_on(SOFT_STATIONARY, function)} == {"proved"}


@pytest.mark.parametrize(
    ("value", "condition", "elsewhere", "wrong"),
    [
        (r"-b^T \lambda", r"A^T \lambda + c = 0", r"-\infty", []),
        (r"b^T \lambda", r"A^T \lambda + c = 0", r"-\infty", ["dual-mismatch"]),
        (r"-b^T \lambda", r"A^T \lambda = c", r"-\infty", ["extra-constraint"]),
        (r"-b^T \lambda", r"A^T \lambda + c = 0", r"\infty", ["wrong-sense"]),
    ],
)
def test_a_piecewise_dual_function(value, condition, elsewhere, wrong):
    cases = rf"$$g(\lambda) = \begin{{cases}} {value} & {condition} \\ {elsewhere} & \text{{otherwise}} \end{{cases}}$$"
    assert [finding.code for finding in findings_on(LINEAR_L, cases) if finding.verdict != "proved"] == wrong


@pytest.mark.parametrize("sign", [">", r"\ge"])
def test_an_open_domain_may_be_written_open_or_closed(sign):
    before = notes(r"Take $c \in \mathbb{R}^n$.", problem(r"\min_x c^T x", r"x^T x \le 1"))
    before = notes(before, r"The Lagrangian is $$L(x, \alpha) = c^T x + \alpha (x^T x - 1)$$")
    assert said(before, dual(r"\max_\alpha -\frac{c^T c}{4 \alpha} - \alpha", rf"\alpha {sign} 0")) == RIGHT


def test_a_dual_with_a_root():
    before = notes(
        problem(r"\min_x \frac{1}{x}", r"x \le 1", "x > 0"),
        r"The Lagrangian is $$L(x, \alpha) = \frac{1}{x} + \alpha (x - 1)$$",
    )
    assert alarms(notes(before, dual(r"\max_\alpha 2 \sqrt{\alpha} - \alpha", r"\alpha \ge 0"))) == []


@pytest.mark.parametrize(("weight", "expected"), [("C", "proved identity"), ("2C", "wrong primal-mismatch")])
def test_the_hinge_form_is_compared_with_the_slack_form(weight, expected):
    hinge = rf"This is equivalent to $$\min_{{w,b}} {NORM} + {weight} \sum_i \max(0, 1 - y_i (w^T x_i + b))$$"
    assert said(SOFT, hinge) == expected


def test_a_dual_with_an_inverse():
    before = notes(MATRICES + r" Take $P \succ 0$.", problem(r"\min_x \frac12 x^T P x", r"Ax \le b"))
    objective = r"\max_\lambda -\frac12 \lambda^T A P^{-1} A^T \lambda - b^T \lambda"
    assert said(before, dual(objective, r"\lambda \ge 0")) == RIGHT


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        (r"\sin(\lambda) \ge 0", "proved dual-function, unchecked undecided"),
        (r"\lambda \ge \frac{1}", "proved dual-function, unchecked unreadable"),
    ],
)
def test_a_constraint_that_is_not_read_is_not_called_missing(constraint, expected):
    assert said(SCALAR_L, dual(r"\max_\lambda \lambda - \lambda^2 / 4", constraint)) == expected


def test_a_bound_that_nothing_introduces_is_neither_proved_nor_called_missing():
    assert said(SOFT_STATIONARY, dual(MAX, r"0 \le \alpha_i \le U", BALANCE)) == f"{RIGHT}, unchecked undecided"


def test_a_negated_dual_function_may_have_a_name_of_its_own():
    before = notes(HARD_STATIONARY, rf"Put $$D(\alpha) = {NEGATED}$$")
    assert said(before, problem(r"\min_\alpha D(\alpha)", SIGN, BALANCE)) == RIGHT


def test_a_wrong_objective_does_not_turn_the_sign_of_an_equality_multiplier():
    primal = problem(r"\min_{w,b,e} \frac12 w^T w + \frac12 \sum_i e_i^2", r"y_i (w^T x_i + b) = 1 - e_i")
    objective = (
        r"\max_\alpha \sum_i \alpha_i - \frac12 \sum_{i,j} \alpha_i \alpha_j y_i y_j x_i^T x_j - \sum_i \alpha_i^2"
    )
    before = notes(primal, dual(objective, r"\sum_i \alpha_i y_i = 0"))
    assert said(before, r"The residuals are $e_i = \alpha_i$.") == "proved stationarity"


@pytest.mark.parametrize(("quarter", "expected"), [("4", "proved dual-function"), ("3", "wrong dual-mismatch")])
def test_a_dual_function_is_judged_with_no_lagrangian_before_it(quarter, expected):
    function = rf"The dual function is $$g(\lambda) = \lambda - \lambda^2 / {quarter}$$"
    assert said(problem(r"\min_x x^2", r"x \ge 1"), function) == expected


def test_a_lagrangian_that_fits_no_problem_is_no_mere_definition():
    assert said(HARD, r"Then $$L(z, \lambda) = \det z$$") == "unchecked no-problem"
