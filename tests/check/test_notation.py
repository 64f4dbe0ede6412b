"""Formulas that have no meaning as written are wrong; slips with one evident reading get a warning."""

import pytest

from tests.check.notes import (
    BALANCE,
    HARD,
    HARD_L,
    HARD_STATIONARY,
    NORM,
    SAMPLES,
    SLACK_CONSTRAINTS,
    SOFT,
    SOFT_L,
    STATIONARITY,
    alarms,
    last_line,
    notes,
    only,
    problem,
    said,
)

SHAPE, UNBOUND, LOOSE = "wrong shape-mismatch", "wrong unbound-index", "warning loose-notation"
STATIONARY = "proved stationarity"
STRANGER = "unchecked unknown-symbol, warning unknown-symbol"
CASES = {
    "one multiplier a feature": (HARD_L, r"Here $\alpha \in \mathbb{R}^d$.", SHAPE),
    "one multiplier a sample": (HARD_L, r"Here $\alpha \in \mathbb{R}^n$.", "given declaration"),
    "a size renamed": (HARD_L, r"Here $\alpha \in \mathbb{R}^N$.", "given declaration"),
    "a vector equals a number": (HARD_L, r"So $$w = \sum_i \alpha_i y_i$$", "wrong false-claim"),
    "a sum to the wrong size": (HARD_L, r"So $$w = \sum_{i=1}^d \alpha_i y_i x_i$$", SHAPE),
    "a sample without its index": (HARD, rf"$$L = {NORM} - \sum_i \alpha_i (y_i (w^T x + b) - 1)$$", SHAPE),
    "a sum lost": (HARD, rf"$$L = {NORM} - \alpha_i (y_i (w^T x_i + b) - 1)$$", UNBOUND),
    "a second sum lost": (
        HARD_STATIONARY,
        r"$$g(\alpha) = \sum_i \alpha_i - \frac12 \sum_i \alpha_i \alpha_j y_i y_j x_i^T x_j$$",
        UNBOUND,
    ),
    "a sum lost in the primal": (
        SAMPLES,
        problem(rf"\min_{{w,b,\xi}} {NORM} + C \xi_i", *SLACK_CONSTRAINTS),
        "unchecked undecided, warning loose-notation",
    ),
    "sums with no index": (HARD_L, r"So $$w = \sum \alpha_i y_i x_i$$", STATIONARY),
    "for all i after a sum": (HARD_L, rf"So $${BALANCE} \quad \forall i$$", STATIONARY),
    "two sums share a letter": (
        HARD_L,
        r"So $$w^T w = (\sum_i \alpha_i y_i x_i)^T (\sum_i \alpha_i y_i x_i)$$",
        STATIONARY,
    ),
    "counting from zero": (HARD_L, r"So $$w = \sum_{i=0}^{n-1} \alpha_i y_i x_i$$", STATIONARY),
    "a bracket left open": (
        HARD,
        rf"$$L = {NORM} - \sum_i \alpha_i (y_i (w^T x_i + b) - 1$$",
        "wrong unbalanced-brackets",
    ),
    "a bracket never opened": (HARD_L, r"So $$w = \sum_i \alpha_i y_i x_i)$$", "wrong unbalanced-brackets"),
    "a half-open interval": (HARD_L, r"Take $t \in [0, 1)$.", "given condition"),
    "a transpose lost": (
        HARD,
        rf"$$L = {NORM} - \sum_i \alpha_i (y_i (w x_i + b) - 1)$$",
        "proved lagrangian, warning missing-transpose",
    ),
    "a dot": (HARD, rf"$$L = {NORM} - \sum_i \alpha_i (y_i (w \cdot x_i + b) - 1)$$", "proved lagrangian"),
    "samples as rows": (
        HARD_STATIONARY,
        r"$$g(\alpha) = \sum_i \alpha_i - \frac12 \sum_{i,j} \alpha_i \alpha_j y_i y_j x_i x_j^T$$",
        "proved dual-function",
    ),
    "a for alpha": (HARD_L, r"So $$w = \sum_i a_i y_i x_i$$", f"{STATIONARY}, warning name-drift"),
    "a for alpha, and false": (HARD_L, r"So $$w = \sum_i a_i x_i$$", "warning name-drift, wrong false-claim"),
    "c for C": (SOFT_L, r"So $$\alpha_i + \mu_i = c$$", f"{STATIONARY}, warning name-drift"),
    "y* for b*": (
        HARD_STATIONARY,
        r"For a support vector, $$y^* = y_k - w^T x_k$$",
        STRANGER,
    ),
    "bold comes and goes": (HARD_L, r"So $$\mathbf{w} = \sum_i \alpha_i y_i \mathbf{x}_i$$", STATIONARY),
    "a stranger with one reading": (
        HARD_L,
        r"So $$w = \sum_i \alpha_i t_i x_i$$",
        STRANGER,
    ),
    "two strangers": (HARD_L, r"So $$w = \sum_i \alpha_i t_i s_i$$", "unchecked unknown-symbol"),
    "no upper limit": (HARD_L, r"So $$w = \sum_{i=1} \alpha_i y_i x_i$$", f"{STATIONARY}, {LOOSE}"),
    "another upper limit": (HARD_L, r"So $$w = \sum_{i=1}^m \alpha_i y_i x_i$$", f"{STATIONARY}, {LOOSE}"),
    "a label without its index": (SAMPLES, problem(rf"\min_{{w,b}} {NORM}", r"y (w^T x_i + b) \ge 1"), LOOSE),
    "an idle index": (SOFT, r"The penalty is $\sum_i \xi$.", LOOSE),
    "a list changes its letter": (SOFT, r"Collect $(\xi_1, x_2, \dots, x_n)$.", LOOSE),
    "a list keeps its letter": (SOFT, r"Collect $(\xi_1, \xi_2, \dots, \xi_n)$.", "given mention"),
    "the letter o for zero": (HARD, r"Add $\beta_0 + t$, or $\beta_o + t$.", LOOSE),
    "the range of another index": (SOFT, r"Recall $\xi_i \ge 0, \; j = 1, \dots, n$.", LOOSE),
    "outside the notation": (HARD_L, r"$$w = \frobnicate{x}{$$", "unchecked unreadable"),
}


@pytest.mark.parametrize("case", CASES)
def test_notation(case):
    before, paragraph, expected = CASES[case]
    assert said(before, paragraph) == expected


def test_a_stranger_with_one_reading_gets_it_as_a_suggestion():
    finding = only("warning", *CASES["a stranger with one reading"][:2])
    assert (finding.fix, finding.suggestion) == (None, r"w = \sum_i \alpha_i y_i x_i")


def test_drift_is_reported_once_for_each_pair_of_symbols():
    text = notes(HARD_L, r"So $$w = \sum_i a_i y_i x_i$$", r"And $$\sum_i a_i y_i = 0$$")
    assert alarms(text) == [(last_line(HARD_L) + 3, "name-drift")]


def test_a_habit_is_reported_twice_at_most():
    text = notes(HARD_L, *[r"So $$\sum_{i=1} \alpha_i y_i = 0$$"] * 4)
    assert [code for _, code in alarms(text)] == ["loose-notation"] * 2


def test_an_unreadable_formula_leaves_the_next_one_checked():
    assert said(notes(HARD_L, CASES["outside the notation"][1]), STATIONARITY) == STATIONARY


def test_a_formula_that_drops_the_feature_map_is_not_proved():
    before = HARD_L.replace("w^T x_i", r"w^T \phi(x_i)")
    assert said(before, r"So $$w = \sum_i \alpha_i y_i \phi(x_i)$$") == STATIONARY
    assert said(before, r"So $$w = \sum_i \alpha_i y_i x_i$$") == "unchecked undecided"
