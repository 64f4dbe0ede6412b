"""The comments declare, assume, primal and ignore, and facts assumed for every file."""

import pytest

from derive.check.run import check_document
from derive.read.load import from_text
from tests.check.notes import (
    SCALAR,
    SCALAR_L,
    findings,
    notes,
    only,
    problem,
    said,
    summary,
)

SLIP = r"Hence $$x = \lambda$$"
SHIFTED = notes(problem(r"\min_x x^2", r"x \ge s"), r"The Lagrangian is $$L(x, \lambda) = x^2 + \lambda (s - x)$$")
# True only where s > 0, which makes the constraint active.
ACTIVE = r"At the optimum $$\lambda = 2s$$"


def comment(text):
    return f"<!-- dualcheck: {text} -->"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ignore", "given ignored"),
        ("ignore false-claim", "given ignored"),
        ("ignore name-drift, false-claim", "given ignored"),
        ("ignore name-drift", "wrong false-claim"),
    ],
)
def test_ignore_sets_aside_the_codes_that_it_names(text, expected):
    assert said(notes(SCALAR_L, comment(text)), SLIP) == expected


def test_ignore_reaches_one_formula_and_keeps_its_proofs():
    right = r"Hence $$x = \lambda / 2$$"
    assert said(notes(SCALAR_L, comment("ignore")), right, SLIP) == "proved stationarity"
    assert said(notes(SCALAR_L, comment("ignore"), right), SLIP) == "wrong false-claim"


def test_a_comment_is_written_in_the_syntax_of_its_file():
    assert summary(findings(notes(SCALAR_L, "% dualcheck: ignore", SLIP), ".tex")[-1:]) == "given ignored"


def test_assume_supplies_a_fact():
    assert said(SHIFTED, ACTIVE) == "wrong false-claim"
    assert said(notes(comment("assume $s > 0$"), SHIFTED), ACTIVE) == "proved optimum"


def test_a_fact_assumed_for_every_file_is_used_and_listed():
    finding = findings(notes(SHIFTED, ACTIVE), assume=("s > 0",))[-1]
    assert finding.verdict == "proved"
    assert "s > 0" in finding.assuming


def test_a_weight_that_is_taken_to_be_positive_is_listed():
    before = notes(
        problem(r"\min_x \frac{c}{2} x^2", r"x \ge 1"),
        r"The Lagrangian is $$L(x, \lambda) = \frac{c}{2} x^2 + \lambda (1 - x)$$",
    )
    assert (
        "c > 0"
        in only("proved", before, r"The dual function is $$g(\lambda) = \lambda - \frac{\lambda^2}{2c}$$").assuming
    )


def test_declare_gives_a_symbol_its_shape():
    before = notes(problem(r"\min_x \|x\|^2", r"x \ge s"), r"The Lagrangian is $$L = \|x\|^2 + \lambda^T (s - x)$$")
    declared = notes(comment(r"declare $x, s \in \mathbb{R}^n$"), before)
    assert (
        said(declared, r"The dual function is $$g(\lambda) = s^T \lambda - \frac14 \|\lambda\|^2$$")
        == "proved dual-function"
    )


@pytest.mark.parametrize(("value", "expected"), [("1/2", "proved stationarity"), ("1/3", "wrong false-claim")])
def test_the_definition_that_a_message_asks_for_settles_it(value, expected):
    paragraph = r"Hence $$x = t \lambda$$"
    assert "a definition of it would settle this" in only("unchecked", SCALAR_L, paragraph).message
    assert said(notes(SCALAR_L, f"Let $t = {value}$."), paragraph) == expected


def test_primal_marks_a_problem_that_would_pass_for_a_dual():
    stated = problem(r"\max_\lambda \lambda - \lambda^2 / 4", r"\lambda \ge 0")
    assert said(SCALAR_L, stated) == "proved dual-constraint, proved dual-function"
    assert said(notes(SCALAR_L, comment("primal")), stated) == "given primal"


def test_an_unknown_comment_gets_a_notice():
    (notice,) = check_document(from_text(notes(comment("skip"), SCALAR))).notices
    assert "skip" in notice and "ignore" in notice
