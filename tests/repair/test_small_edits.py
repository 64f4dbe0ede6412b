"""A slip is undone by the edit that made it, and by nothing more."""

import pytest

from derive.check.run import check_document
from derive.read.load import from_text
from tests.repair.notes import GRADIENT, LAGRANGIAN, OBJECTIVE, as_suggested, faults, lecture, mended, slipped


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("- 1 +", "+ 1 +"),
        (r"- \sum_{i=1}^n \mu_i", r"+ \sum_{i=1}^n \mu_i"),
        (r"\frac{1}{2} \|w\|^2", r"\|w\|^2"),
        (r"\|w\|^2", r"\|w\|"),
        (r"C \sum", r"\sum"),
        ("y_i (w^T x_i + b)", "y_i w^T x_i + b"),
        ("(y_i (w", "((w"),
        (r"\mu_i \xi_i", r"\mu_i \xi_j"),
        (r"+ b) - 1", r"- b) + 1"),
    ],
)
def test_a_slip_in_the_lagrangian(right, wrong):
    assert mended(lecture(lagrangian=slipped(LAGRANGIAN, right, wrong))) == lecture()


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        (r"\frac{\partial L}{\partial b} = -\sum_{i=1}^n \alpha_i y_i", "-", ""),
        (r"\frac{\partial L}{\partial \xi_i} = C - \alpha_i - \mu_i", "C", "1"),
        (r"w = \sum_{i=1}^n \alpha_i y_i x_i", " y_i", ""),
        (r"w = \sum_{i=1}^n \alpha_i y_i x_i", r"\alpha", r"\mu"),
        (r"w = \sum_{i=1}^n \alpha_i y_i x_i", "i=1", "i=2"),
        (r"\sum_{i=1}^n \alpha_i y_i = 0", "0", "1"),
        (rf"g(\alpha) = {OBJECTIVE}", r"\frac{1}{2} ", ""),
        (rf"g(\alpha) = {OBJECTIVE}", r"\frac{1}{2}", r"\frac{1}{4}"),
        (rf"g(\alpha) = {OBJECTIVE}", "y_j", "y_i"),
        (rf"g(\alpha) = {OBJECTIVE}", " y_i y_j", ""),
        (rf"g(\alpha) = {OBJECTIVE}", r"\sum_{j=1}^n ", ""),
        (r"\alpha_i = 0 \implies y_i (w^T x_i + b) \ge 1", r"\ge", r"\le"),
        (r"\alpha \in \mathbb{R}^n", "n", "d"),
    ],
)
def test_a_slip_in_what_follows(formula, right, wrong):
    assert mended(lecture(GRADIENT, slipped(formula, right, wrong))) == lecture(GRADIENT, formula)


def test_a_constant_outside_the_sum_goes_inside_it():
    wrong = slipped(LAGRANGIAN, r"y_i (w^T x_i + b) - 1 + \xi_i)", r"\xi_i + y_i w^T x_i + b) + 1")
    assert r"(\xi_i + y_i (w^T x_i + b) - 1)" in mended(lecture(lagrangian=wrong))


def test_a_lagrangian_that_must_be_typed_anew_is_only_suggested():
    assert r"\alpha_i \xi_i" in as_suggested(lecture(lagrangian=slipped(LAGRANGIAN, r"- 1 + \xi_i)", "- 1)")))


def test_another_number_is_only_suggested():
    claim = r"\alpha_i = 0 \implies y_i (w^T x_i + b) \ge 1"
    assert as_suggested(lecture(GRADIENT, slipped(claim, r"\ge 1", r"\ge 2"))) == lecture(GRADIENT, claim)


@pytest.mark.parametrize("claim", [r"\alpha_i = C \implies \mu_j = 0", r"\alpha_i (y_i (w^T x_i + b) - 1) = 0"])
def test_a_claim_with_several_mendings_is_left_to_the_author(claim):
    (fault,) = faults(lecture(GRADIENT, claim))
    assert (fault.code, fault.fix) == ("false-claim", None)


def test_a_wrong_constant_is_changed_and_not_made_up_for():
    text = r"""$$\max_{x, y} x y \quad \text{s.t.} \quad x + 3 y = 24$$
    The Lagrangian is $$L(x, y, \lambda) = x y - \lambda (x + 3 y - 24)$$"""
    (fault,) = faults(slipped(text, "24", "25"))
    assert (fault.fix or fault.suggestion).endswith("(x + 3 y - 24)")


def test_a_repeated_slip_is_mended_each_time():
    wrong = slipped(GRADIENT, "-", "+")
    assert mended(lecture(wrong, wrong, f"  {wrong}")) == lecture(GRADIENT, GRADIENT, f"  {GRADIENT}")


def test_a_sign_is_turned_rather_than_a_minus_put_in_front():
    formula = r"w - \sum_{i=1}^n \alpha_i y_i x_i = 0"
    assert mended(lecture(GRADIENT, slipped(formula, "-", "+"))) == lecture(GRADIENT, formula)


def test_a_false_claim_is_not_emptied():
    (fault,) = faults(lecture(GRADIENT, r"b = \sum_{i=1}^n \alpha_i"))
    assert fault.fix is None or ("b" in fault.fix and "b - b" not in fault.fix and fault.fix != "b = b")


def test_the_fix_is_also_given_without_macros():
    text = "$\\newcommand{\\al}{\\alpha}$\n" + lecture(GRADIENT, r"w = \sum_{i=1}^n \al_i x_i")
    (fault,) = faults(text)
    assert (fault.fix, fault.fix_latex) == (r"w = \sum_{i=1}^n \al_i y_i x_i", r"w = \sum_{i=1}^n \alpha_i y_i x_i")


def test_two_brackets_move_rather_than_a_term_being_dropped():
    start = r"g(\alpha) = \min_{w, b, \xi} L(w, b, \xi, \alpha, \mu) = \frac{1}{2} \|w\|^2 - \sum_{j=1}^n \alpha_j"
    start = start.replace(r"\|w\|", r"\|\sum_{i=1}^n \alpha_i y_i x_i\|")
    text = lecture(GRADIENT, start + r" (y_j (\sum_{i=1}^n \alpha_i y_i x_i)^T x_j + b) + 1")
    (edit,) = filter(None, (f.fix or f.suggestion for f in check_document(from_text(text)).findings))
    assert edit.endswith(r" (y_j \left( (\sum_{i=1}^n \alpha_i y_i x_i)^T x_j + b \right) - 1)")
