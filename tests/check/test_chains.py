"""Each step of a chain has its own verdict, and an error is blamed once."""

import pytest

from tests.check.notes import (
    BALANCE,
    HARD,
    HARD_L,
    HARD_STATIONARY,
    MARGINS,
    NORM,
    OBJECTIVE,
    SAMPLES,
    SCALAR,
    SCALAR_L,
    SIGN,
    STATIONARITY,
    alarms,
    doubts,
    dual,
    findings,
    findings_on,
    last_line,
    notes,
    only,
    problem,
    said,
)

BAD_LAGRANGIAN = r"The Lagrangian is $$L(x, \lambda) = x^2 + \lambda (1 + x)$$"
BAD = notes(SCALAR, BAD_LAGRANGIAN)
AT_MINIMISER = notes(SCALAR_L, r"Stationarity gives $$x = \lambda / 2$$")


def rows(*steps):
    return "$$\\begin{aligned}\n" + " \\\\\n".join(steps) + "\n\\end{aligned}$$"


def steps(before, paragraph):
    """Each verdict, with the row that it is on and the row that it follows from."""
    top = last_line(before) + 2
    found = [finding for finding in findings_on(before, paragraph) if finding.verdict != "given"]
    return [(f.place.line - top, f.verdict, f.follows_from and f.follows_from.line - top) for f in found]


def test_every_step_of_a_substitution_is_proved():
    chain = rows(
        rf"g(\alpha) &= {NORM} - w^T \sum_i \alpha_i y_i x_i - b \sum_i \alpha_i y_i + \sum_i \alpha_i",
        rf"&= \sum_i \alpha_i - {NORM}",
        f"&= {OBJECTIVE}",
    )
    assert steps(HARD_STATIONARY, chain) == [(1, "proved", None), (2, "proved", None), (3, "proved", None)]


def test_a_step_that_carries_an_error_on_points_to_it_and_a_right_one_after_it_is_right():
    chain = rows(
        r"g(\lambda) &= \lambda^2 / 4 + \lambda (1 - \lambda / 2)",
        r"&= \lambda^2 / 4 + \lambda + \lambda^2 / 2",
        r"&= \lambda + 3 \lambda^2 / 4",
        r"&= \lambda - \lambda^2 / 4",
    )
    assert steps(AT_MINIMISER, chain) == [(1, "proved", None), (2, "wrong", None), (3, "wrong", 2), (4, "proved", None)]


def test_a_false_step_is_not_rewritten_into_the_line_above():
    chain = rows(r"g(\lambda) &= \lambda + \lambda^2 / 4", r"&= 2 \lambda - \lambda^2 / 4")
    assert only("wrong", AT_MINIMISER, chain).fix is None


def test_a_sound_step_after_a_false_one_is_proved():
    chain = rows(r"2x &= \lambda", r"&= 3 \lambda - \lambda", r"&= 2 \lambda")
    assert steps(AT_MINIMISER, chain) == [(1, "proved", None), (2, "wrong", None), (3, "proved", None)]


def test_a_chain_goes_on_in_the_next_display():
    before = notes(AT_MINIMISER, r"$$g(\lambda) = \lambda^2 / 4 + \lambda (1 - \lambda / 2)$$")
    assert said(before, r"$$= \lambda - \lambda^2 / 4$$") == "proved dual-function"
    assert said(before, r"$$= \lambda - \lambda^2 / 2$$") == "wrong dual-mismatch"


def test_a_row_that_starts_with_a_sign_continues_the_one_above():
    chain = rows(r"L(x, \lambda) &= x^2", r"&+ \lambda (1 - x)")
    assert said(SCALAR, chain) == "proved lagrangian"


def test_a_signed_row_with_a_relation_of_its_own_stands_alone():
    chain = rows(r"& x = \lambda / 2", r"& -x = \lambda / 2")
    assert steps(SCALAR_L, chain) == [(1, "proved", None), (2, "wrong", None)]


def test_a_step_is_shown_with_the_side_before_it():
    found = findings_on(SCALAR_L, r"$$\nabla_x L = 2x - \lambda = 0$$")
    assert [finding.read_as.count("=") for finding in found] == [1, 1]


@pytest.mark.parametrize(
    "later",
    [
        r"Once more, $$L(x, \lambda) = x^2 + \lambda + \lambda x$$",
        r"Differentiate: $$\nabla_x L = 2x + \lambda$$",
        r"Hence $$x = -\lambda / 2$$",
    ],
)
def test_what_follows_from_a_wrong_lagrangian_points_to_it(later):
    assert only("wrong", BAD, later).follows_from.line == last_line(BAD)


def test_a_new_error_after_a_wrong_lagrangian_is_its_own():
    assert only("wrong", BAD, r"Differentiate: $$\nabla_x L = x - \lambda$$").follows_from is None


def test_a_right_dual_after_a_wrong_lagrangian_is_right():
    assert said(BAD, r"The dual function is $$g(\lambda) = \lambda - \lambda^2 / 4$$") == "proved dual-function"


def test_a_consequence_of_a_wrong_gradient_points_to_it():
    before = notes(SCALAR_L, r"Differentiate: $$\nabla_x L = x - \lambda$$")
    assert only("wrong", before, r"Hence $$x = \lambda$$").follows_from.line == last_line(before)


def test_a_value_that_holds_only_at_the_optimum_is_not_the_dual_function():
    assert (
        said(HARD_STATIONARY, r"The dual function is $$g(\alpha) = \frac12 \sum_i \alpha_i$$") == "wrong dual-mismatch"
    )


def test_a_definition_of_q_without_the_labels_takes_the_blame():
    stated = dual(r"\max_\alpha \sum_i \alpha_i - \frac12 \alpha^T Q \alpha", SIGN, BALANCE)
    definition = r"Write $Q_{ij} = x_i^T x_j$."
    assert "wrong definition-mismatch" in said(HARD_STATIONARY, definition, stated)
    before = notes(HARD_STATIONARY, definition)
    assert only("wrong", before, stated).follows_from.line == last_line(before)
    assert alarms(notes(HARD_STATIONARY, r"Write $Q_{ij} = y_i y_j x_i^T x_j$.", stated)) == []


def test_a_lagrangian_that_the_notes_go_on_from_is_blamed_once_and_not_rewritten():
    primal = problem(r"\min_x x^2", r"x \le 1")
    rest = notes(
        r"The Lagrangian is $$L(x, \lambda) = x^2 + \lambda (1 - x)$$",
        r"Stationarity gives $$x = \lambda / 2$$",
        dual(r"\max_\lambda \lambda - \lambda^2 / 4", r"\lambda \ge 0"),
    )
    wrong = [finding for finding in findings(notes(primal, rest)) if finding.verdict == "wrong"]
    assert [(f.place.line, f.code) for f in wrong if f.follows_from is None] == [(4, "lagrangian-mismatch")]
    assert {finding.fix for finding in wrong} == {None}


def test_a_margin_constraint_with_the_wrong_sign_is_named_in_the_doubt_about_the_usual_lagrangian():
    primal = notes(SAMPLES, problem(rf"\min_{{w,b}} {NORM}", r"y_i (w^T x_i + b) \ge -1"))
    text = notes(primal, rf"The Lagrangian is $$L(w, b, \alpha) = {NORM} - {MARGINS}$$", STATIONARITY)
    (doubt,) = doubts(text)
    assert "the primal may be at fault" in doubt.message
    assert alarms(text) == []


@pytest.mark.parametrize(("sign", "expected"), [("+", "proved optimum"), ("-", "unchecked doubtful")])
def test_a_constraint_written_out_again_is_held_to_the_primal(sign, expected):
    assert said(HARD, rf"Recall that $$y_i (w^T x_i {sign} b) \ge 1, \quad i = 1, \dots, n$$") == expected


@pytest.mark.parametrize(("bound", "expected"), [("1", set()), ("-1", {"primal-mismatch", "doubtful"})])
def test_a_primal_written_out_again_is_held_to_the_first(bound, expected):
    again = "Once more: " + problem(rf"\min_{{w,b}} {NORM}", rf"y_i (w^T x_i + b) \ge {bound}")
    codes = {f.code for f in findings(notes(HARD_L, again)) if f.verdict in ("wrong", "unchecked")}
    assert codes <= expected
    assert bool(codes) == bool(expected)


def test_a_repeated_gradient_points_to_the_first():
    slip = r"Differentiate: $$\nabla_x L = x - \lambda$$"
    assert only("wrong", notes(SCALAR_L, slip), slip).follows_from.line == last_line(notes(SCALAR_L, slip))


def test_a_sum_of_separate_minima_is_the_minimum_of_the_sum():
    assert [f.verdict for f in findings_on(SCALAR_L, r"$$g(\lambda) = \lambda + \min_x (x^2 - \lambda x)$$")] == [
        "proved"
    ]
