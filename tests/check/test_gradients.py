"""A derivative must be right everywhere; what is got by setting it to zero, wherever L is stationary."""

import pytest

from tests.check.notes import (
    ABSTRACT_L,
    BALANCE,
    HARD_L,
    LEAST_NORM_L,
    MATRICES,
    SCALAR_L,
    SOFT_L,
    alarms,
    notes,
    problem,
    said,
)

RIGHT, WRONG, STATIONARY = "proved gradient", "wrong gradient-mismatch", "proved stationarity"
CASES = {
    "vector": (HARD_L, r"\nabla_w L = w - \sum_i \alpha_i y_i x_i", RIGHT),
    "vector, label dropped": (HARD_L, r"\nabla_w L = w - \sum_i \alpha_i x_i", WRONG),
    "scalar": (HARD_L, r"\frac{\partial L}{\partial b} = -\sum_i \alpha_i y_i", RIGHT),
    "right only where it vanishes": (HARD_L, r"\frac{\partial L}{\partial b} = \sum_i \alpha_i y_i", WRONG),
    "set to zero": (HARD_L, r"\nabla_w L = 0", STATIONARY),
    "either sign past the zero": (HARD_L, r"\frac{\partial L}{\partial b} = 0 = \sum_i \alpha_i y_i", STATIONARY),
    "then set to zero": (HARD_L, r"\nabla_b L = -\sum_i \alpha_i y_i = 0", f"{RIGHT}, {STATIONARY}"),
    "with its consequence": (HARD_L, r"\nabla_w L = 0 \implies w = \sum_i \alpha_i y_i x_i", STATIONARY),
    "with a false consequence": (
        HARD_L,
        r"\nabla_w L = 0 \implies w = -\sum_i \alpha_i y_i x_i",
        f"{STATIONARY}, wrong false-claim",
    ),
    "as a label": (HARD_L, rf"\frac{{\partial L}}{{\partial b}}: {BALANCE}", STATIONARY),
    "by a multiplier": (HARD_L, r"\frac{\partial L}{\partial \alpha_i} = 1 - y_i (w^T x_i + b)", RIGHT),
    "a number for a vector": (HARD_L, r"\nabla_w L = \sum_i \alpha_i y_i", "unchecked doubtful"),
    "one entry": (SOFT_L, r"\frac{\partial L}{\partial \xi_i} = C - \alpha_i - \mu_i", RIGHT),
    "one entry, index left out": (SOFT_L, r"\frac{\partial L}{\partial \xi} = C - \alpha_i - \mu_i", RIGHT),
    "one entry, wrong sign": (SOFT_L, r"\frac{\partial L}{\partial \xi_i} = C - \alpha_i + \mu_i", WRONG),
    "bare nabla": (LEAST_NORM_L, r"\nabla L = x + A^T \nu", RIGHT),
    "transpose lost": (LEAST_NORM_L, r"\nabla_x L = x + A \nu", "wrong shape-mismatch"),
    "of a formula": (LEAST_NORM_L, r"\nabla_x (\nu^T A x) = A^T \nu", RIGHT),
    "unspecified functions": (
        ABSTRACT_L,
        r"\nabla_x L = \nabla f(x) + \sum_i \lambda_i \nabla g_i(x) + \sum_j \nu_j \nabla h_j(x)",
        RIGHT,
    ),
    "unspecified functions, term lost": (
        ABSTRACT_L,
        r"\nabla_x L = \nabla f(x) + \sum_i \lambda_i \nabla g_i(x)",
        WRONG,
    ),
    "stacked": (
        HARD_L,
        r"\begin{pmatrix} \nabla_w L \\ \nabla_b L \end{pmatrix} = "
        r"\begin{pmatrix} w - \sum_i \alpha_i y_i x_i \\ -\sum_i \alpha_i y_i \end{pmatrix}",
        RIGHT,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_derivative_is_judged(case):
    before, formula, expected = CASES[case]
    assert said(before, f"Differentiate: $${formula}$$") == expected


@pytest.mark.parametrize(("slope", "expected"), [(r"1 - \lambda / 2", RIGHT), (r"1 - \lambda", WRONG)])
def test_the_dual_function_can_be_differentiated(slope, expected):
    before = notes(SCALAR_L, r"The dual function is $$g(\lambda) = \lambda - \lambda^2 / 4$$")
    assert said(before, rf"Its slope is $$\frac{{\partial g}}{{\partial \lambda}} = {slope}$$") == expected


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (r"\mu_i < C - \alpha_i", "unchecked doubtful"),
        (r"\mu_i = C - y_i", "wrong false-claim"),
        (r"\mu_i = C + \alpha_i", "wrong false-claim"),
    ],
)
def test_a_false_row_under_stationarity_is_no_mere_condition(row, expected):
    rows = rf"Setting the derivatives to zero gives $$\begin{{aligned}} {BALANCE} \\ {row} \end{{aligned}}$$"
    assert said(SOFT_L, rows) == f"{STATIONARY}, {expected}"


def test_a_multiplier_called_w_is_known_after_its_lagrangian():
    before = notes(MATRICES, problem(r"\min_z \frac12 z^T z + c^T z", r"Az \le b"))
    before = notes(
        before, r"With multipliers $w \ge 0$ the Lagrangian is $$L(z, w) = \frac12 z^T z + c^T z + w^T (Az - b)$$"
    )
    assert said(before, "Hence $$z = -c - A^T w$$") == STATIONARY
    assert said(before, "Hence $$z = -A^T w$$") == "wrong false-claim"


def test_setting_the_slope_of_the_dual_to_zero_is_no_error():
    before = notes(SCALAR_L, r"The dual function is $$g(\lambda) = \lambda - \lambda^2 / 4$$")
    assert alarms(notes(before, r"Now set $$\frac{\partial g}{\partial \lambda} = 0$$")) == []
