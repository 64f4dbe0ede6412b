"""Dual problems as wholes, stray brackets, and formulas that only their neighbours can judge."""

import pytest

from tests.repair.notes import GRADIENT, LAGRANGIAN, OBJECTIVE, PRIMAL, as_suggested, faults, lecture, mended, slipped

DUAL = rf"""
The dual problem is

$$
\begin{{aligned}}
  \max_\alpha \quad & {OBJECTIVE} \\
  \text{{s.t.}} \quad & \sum_{{i=1}}^n \alpha_i y_i = 0 \\
  & 0 \le \alpha_i \le C, \quad i = 1, \dots, n.
\end{{aligned}}
$$
"""
NOTES = lecture(GRADIENT) + DUAL


@pytest.mark.parametrize(("right", "wrong"), [(r"\max_", r"\min_"), (r"0 \le \alpha_i \le C", r"0 < \alpha_i < C")])
def test_a_slip_in_the_dual_problem(right, wrong):
    assert mended(slipped(NOTES, right, wrong)) == NOTES


def test_a_lost_constraint_is_suggested_on_a_row_of_its_own():
    suggested = as_suggested(slipped(NOTES, "\\sum_{i=1}^n \\alpha_i y_i = 0 \\\\\n  & ", ""))
    assert suggested.split() == NOTES.split()


@pytest.mark.parametrize(
    ("right", "wrong", "lacking"),
    [
        (r"\le C", r"\le 2 C", r"\alpha_i \le C"),
        (r"0 \le \alpha_i \le C", r"\alpha_i \ge 0", r"\alpha_i \le C"),
        ("y_i = 0", r"y_i \le 0", r"\sum_{i=1}^n \alpha_i y_i = 0"),
    ],
)
def test_what_a_loose_constraint_lacks_is_suggested(right, wrong, lacking):
    assert lacking in as_suggested(slipped(NOTES, right, wrong))


def test_another_bound_is_told_the_right_one_and_is_not_rewritten():
    (fault,) = faults(slipped(NOTES, r"\le C", r"\le 1"))
    assert (fault.code, fault.fix) == ("extra-constraint", None)
    assert "α_i ≤ C" in fault.message


def test_a_constraint_joins_a_problem_on_one_line():
    dual = rf"\max_\alpha {OBJECTIVE} \quad \text{{s.t.}} \quad"
    dual += r" \sum_{i=1}^n \alpha_i y_i = 0, \quad 0 \le \alpha_i \le C"
    text = f"{lecture(GRADIENT)}\nThe dual problem is $${dual}$$\n"
    assert as_suggested(slipped(text, r"\sum_{i=1}^n \alpha_i y_i = 0, \quad ", "")) == text


@pytest.mark.parametrize(("right", "wrong"), [(r"\xi_i) -", r"\xi_i -"), (r"\xi_i) -", r"\xi_) -")])
def test_a_stray_bracket_gets_the_mending_that_is_proved(right, wrong):
    assert mended(lecture(lagrangian=slipped(LAGRANGIAN, right, wrong))) == lecture()


def test_a_bracket_too_many_is_wrong():
    (fault,) = faults(lecture(lagrangian=slipped(LAGRANGIAN, "+ b)", "+ b))")))
    assert fault.code == "unbalanced-brackets"
    assert fault.fix in (None, LAGRANGIAN)


def test_a_stray_bracket_with_two_sensible_mendings_is_left_to_the_author():
    (fault,) = faults(lecture("s = u (p + q + r"))
    assert (fault.code, fault.fix) == ("unbalanced-brackets", None)


def test_the_labels_go_into_the_definition_and_not_into_the_dual():
    dual = r"\min_\alpha \frac{1}{2} \alpha^T Q \alpha - e^T \alpha"
    dual += r" \quad \text{s.t.} \quad y^T \alpha = 0, 0 \le \alpha_i \le C"
    text = f"{PRIMAL}\nIts dual is\n\n$${dual}$$\n\nwhere $Q_{{ij}} = y_i y_j x_i^T x_j$.\n"
    assert mended(slipped(text, "y_i y_j ", "")) == text


def test_a_hinge_loss_gets_back_its_margin():
    hinge = r"\min_{w, b} \frac{1}{2} \|w\|^2 + C \sum_{i=1}^n \max(0, 1 - y_i (w^T x_i + b))"
    text = f"{PRIMAL}\nAn equivalent problem is\n\n$${hinge}$$\n"
    assert mended(slipped(text, "1 - ", "")) == text


def test_a_wrong_equality_is_not_loosened():
    (equality,) = faults(slipped(NOTES, "y_i = 0", "y_i = 1"))
    assert equality.fix in (None, r"\sum_{i=1}^n \alpha_i y_i = 0")
