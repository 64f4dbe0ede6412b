"""Claims about a solution, under the conditions that their sentence attaches."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

from tests.check.notes import (
    HARD,
    HARD_STATIONARY,
    SOFT_STATIONARY,
    alarms,
    notes,
    only,
    problem,
    said,
)

RIGHT, WRONG, CONDITION = "proved optimum", "wrong false-claim", "given condition"
MARGIN = r"y_i (w^T x_i + b)"
INTERCEPT = r"$$b = y_k - w^T x_k$$"
MIN_MAX = r"The intercept is $$b = -\frac12 \left( \max_{i: y_i = -1} w^T x_i + \min_{i: y_i = 1} w^T x_i \right)$$"
ON_THE_MARGIN = rf"If ${MARGIN} = 1$, then $\alpha_i > 0$."
ANY_SUPPORT_VECTOR = f"For any support vector $x_k$ we have {INTERCEPT}"

UNDER_HARD = {
    "slackness": (rf"At the optimum $$\alpha_i ({MARGIN} - 1) = 0$$", RIGHT),
    "slackness, wrong sign": (rf"At the optimum $$\alpha_i ({MARGIN} + 1) = 0$$", WRONG),
    "slackness without its zero": (rf"Slackness: $$\alpha_i ({MARGIN} - 1)$$", f"{RIGHT}, warning loose-notation"),
    "if, then": (rf"If $\alpha_i > 0$, then ${MARGIN} = 1$.", RIGHT),
    "arrow": (rf"$${MARGIN} > 1 \implies \alpha_i = 0$$", RIGHT),
    "trailing condition": (rf"We have ${MARGIN} = 1$ whenever $\alpha_i > 0$.", RIGHT),
    "only if": (rf"We have $\alpha_i > 0$ only if ${MARGIN} = 1$.", RIGHT),
    "equivalence for an implication": (rf"$$\alpha_i > 0 \iff {MARGIN} = 1$$", WRONG),
    "norm": (r"At the optimum $$\|w\|^2 = \sum_i \alpha_i$$", RIGHT),
    "norm, wrong factor": (r"At the optimum $$\|w\|^2 = 2 \sum_i \alpha_i$$", WRONG),
    "norm, wrong symbol": (r"At the optimum we also have $$\|w\|^2 = \sum_i y_i$$", WRONG),
    "stars": (r"So $$w^* = \sum_i \alpha_i^* y_i x_i$$", "proved stationarity"),
    "hats": (r"So $$\hat w = \sum_i \hat\alpha_i y_i x_i$$", "proved stationarity"),
    "sum skips a sample": (r"So $$w = \sum_{i=1}^{n-1} \alpha_i y_i x_i$$", WRONG),
    "support set": (
        r"Put $S = \{i : \alpha_i > 0\}$. Then $$w = \sum_{i \in S} \alpha_i y_i x_i$$",
        "proved stationarity",
    ),
    "support set never defined": (r"So $$w = \sum_{i \in SV} \alpha_i y_i x_i$$", "proved stationarity"),
    "any support vector": (ANY_SUPPORT_VECTOR, RIGHT),
    "intercept, wrong sign": (r"For any support vector $x_k$ we have $$b = y_k + w^T x_k$$", WRONG),
    "one of each class": (r"So $$b = -\frac12 w^T (x_+ + x_-)$$", RIGHT),
    "mean over the support set": (r"So $$b = \frac{1}{|S|} \sum_{i \in S} (y_i - w^T x_i)$$", RIGHT),
    "min and max": (MIN_MAX, RIGHT),
    "a case": (r"Most points have $\alpha_i = 0$.", CONDITION),
    "denied": (r"It is not true that $w = \sum_i \alpha_i x_i$.", "unchecked doubtful"),
    "about the data": (r"Some points have $y_i = 1$.", "unchecked no-problem"),
    "identity": (r"Recall that $$\|w\|^2 = w^T w$$", "proved identity"),
    "a range over the support set": (rf"So $${MARGIN} = 1 \quad \forall i \in SV$$", RIGHT),
    "a range over S": (rf"So $${MARGIN} = 1 \quad \forall i \in S$$", RIGHT),
    "a sample in the support set": (rf"So ${MARGIN} = 1$ for $x_i \in SV$.", RIGHT),
    "a class of support vectors": (r"So $$b = 1 - w^T x_k$$ where $k \in S_+$.", RIGHT),
    "the other class": (r"So $$b = 1 - w^T x_k$$ where $k \in S_-$.", WRONG),
    "two premises": (r"If $\alpha_i > 0$ and $y_i = 1$, then $w^T x_i + b = 1$.", RIGHT),
    "if without then": (rf"If $\alpha_i > 0$, we get ${MARGIN} = 1$.", RIGHT),
    "a premise that is not read": (r"If $\sin(\alpha_i) > 0$, then $\alpha_i y_i = 1$.", "unchecked doubtful"),
    "a condition under the sum": (r"So $$w = \sum_{i : \alpha_i > 0} \alpha_i y_i x_i$$", "proved stationarity"),
    "the number of support vectors": (r"So $$b = \frac{1}{N_S} \sum_{i \in S} (y_i - w^T x_i)$$", RIGHT),
    "the next display": (
        r"So $$w^T w = w^T \sum_i \alpha_i y_i x_i$$ $$= \sum_i \alpha_i y_i w^T x_i$$",
        "proved identity, proved stationarity",
    ),
}
UNDER_SOFT = {
    "slackness of the bound": (r"At the optimum $$(C - \alpha_i) \xi_i = 0$$", RIGHT),
    "at zero": (rf"$$\alpha_i = 0 \implies {MARGIN} \ge 1$$", RIGHT),
    "inside the bounds": (rf"$$0 < \alpha_i < C \implies {MARGIN} = 1$$", RIGHT),
    "at the bound": (rf"$$\alpha_i = C \implies {MARGIN} \le 1$$", RIGHT),
    "at the bound, reversed": (rf"$$\alpha_i = C \implies {MARGIN} \ge 1$$", WRONG),
    "false only far from the margin": (rf"$$\alpha_i = C \implies -{MARGIN} \le 1$$", WRONG),
    "a condition that is never met": (r"$$\alpha_i > C \implies \xi_i = 7$$", "unchecked undecided"),
    "intercept": (rf"Take any $k$ with $0 < \alpha_k < C$. Then {INTERCEPT}", RIGHT),
    "intercept, such that": (rf"So {INTERCEPT} for a $k$ such that $0 < \alpha_k < C$.", RIGHT),
    "intercept, condition in words": (
        f"For a support vector $x_k$ that lies exactly on the margin, {INTERCEPT}",
        RIGHT,
    ),
    "intercept, condition too weak": (rf"So {INTERCEPT} for any $k$ with $\alpha_k > 0$.", WRONG),
    "intercept, term lost": (r"Take any $k$ with $0 < \alpha_k < C$. Then $$b = y_k$$", WRONG),
    "slack": (rf"At the optimum $$\xi_i = \max(0, 1 - {MARGIN})$$", RIGHT),
    "slack, wrong sign": (rf"At the optimum $$\xi_i = \max(0, 1 + {MARGIN})$$", WRONG),
    "the hard margin's norm": (r"At the optimum $$\|w\|^2 = \sum_i \alpha_i$$", WRONG),
    "mean over a set never defined": (r"So $$b = \frac{1}{|S|} \sum_{i \in S} (y_i - w^T x_i)$$", RIGHT),
    "a list of cases": (rf"- $\alpha_i = 0$: ${MARGIN} \ge 1$", RIGHT),
}


@pytest.mark.parametrize("case", UNDER_HARD)
def test_claims_under_the_hard_margin(case):
    paragraph, expected = UNDER_HARD[case]
    assert said(HARD_STATIONARY, paragraph) == expected


@pytest.mark.parametrize("case", UNDER_SOFT)
def test_claims_under_the_soft_margin(case):
    paragraph, expected = UNDER_SOFT[case]
    assert said(SOFT_STATIONARY, paragraph) == expected


def test_a_proof_lists_its_condition_and_the_hypothesis_left_unsaid():
    assuming = only("proved", HARD_STATIONARY, UNDER_HARD["if, then"][0]).assuming
    assert assuming == ("α_i > 0", "the KKT conditions hold: an optimum exists")


def test_a_kkt_point_of_a_problem_that_is_not_convex_refutes_nothing():
    before = notes(problem(r"\min_x x", "x^2 = 1"), r"The Lagrangian is $$L(x, \nu) = x + \nu (x^2 - 1)$$")
    assert alarms(notes(before, r"At the optimum $$x = -2 \nu$$")) == []


def test_multipliers_are_matched_from_kkt_conditions_alone():
    stationarity = r"w = \sum_i \lambda_i y_i x_i, \quad \sum_i \lambda_i y_i = 0"
    conditions = rf"At the optimum $${stationarity}, \quad \lambda_i ({MARGIN} SIGN 1) = 0$$"
    assert said(HARD, conditions.replace("SIGN", "-")) == f"{RIGHT}, proved stationarity"
    assert said(HARD, conditions.replace("SIGN", "+")) == f"proved stationarity, {WRONG}"


def exact(value):
    return [exact(entry) for entry in value] if isinstance(value, list) else Fraction(value)


def optimum_in(finding):
    """The counterexample, once it is seen to be an optimum: feasible both ways, with no duality gap."""
    at = SimpleNamespace(**{name: exact(value) for name, value in finding.counterexample.values.items()})
    at.scores = [sum(w * x for w, x in zip(at.w, point, strict=True)) for point in at.x]
    combined = [
        sum(a * y * x for a, y, x in zip(at.alpha, at.y, axis, strict=True)) for axis in zip(*at.x, strict=True)
    ]
    assert set(at.y) == {-1, 1} and len(at.y) <= 4
    assert combined == at.w
    assert sum(a * y for a, y in zip(at.alpha, at.y, strict=True)) == 0
    assert all(0 <= a <= getattr(at, "C", a) for a in at.alpha)
    assert primal_value(at, at.b) == sum(at.alpha) - sum(w * w for w in at.w) / 2
    return at


def primal_value(at, b):
    losses = sum(max(0, 1 - y * (score + b)) for y, score in zip(at.y, at.scores, strict=True))
    assert hasattr(at, "C") or losses == 0
    return sum(w * w for w in at.w) / 2 + getattr(at, "C", 0) * losses


def test_a_point_on_the_margin_need_not_be_a_support_vector():
    at = optimum_in(only("wrong", HARD_STATIONARY, ON_THE_MARGIN))
    i = int(at.i) - 1
    assert at.y[i] * (at.scores[i] + at.b) == 1
    assert at.alpha[i] == 0


def test_not_every_support_vector_of_the_soft_margin_gives_the_intercept():
    at = optimum_in(only("wrong", SOFT_STATIONARY, ANY_SUPPORT_VECTOR))
    k = int(at.k) - 1
    assert at.alpha[k] > 0
    assert primal_value(at, at.y[k] - at.scores[k]) > primal_value(at, at.b)


def test_the_min_max_intercept_is_not_optimal_under_the_soft_margin():
    at = optimum_in(only("wrong", SOFT_STATIONARY, MIN_MAX))
    scores = {label: [score for y, score in zip(at.y, at.scores, strict=True) if y == label] for label in (-1, 1)}
    assert primal_value(at, -(max(scores[-1]) + min(scores[1])) / 2) > primal_value(at, at.b)


def test_a_premise_that_always_holds_is_not_replaced_by_a_neighbouring_case():
    cases = rf"$$\alpha_i = C \implies {MARGIN} \le 1 \\ \alpha_i \le C \implies {MARGIN} \le 1$$"
    assert "wrong false-claim" in said(SOFT_STATIONARY, cases)
