"""The decision function in terms of the multipliers."""

import pytest

from tests.check.notes import (
    HARD_STATIONARY,
    SOFT_STATIONARY,
    only,
    said,
)

RIGHT, WRONG = "proved decision-function", "wrong decision-mismatch"
CASES = {
    "plain": (r"f(x) = \sum_i \alpha_i y_i x_i^T x + b", RIGHT),
    "under a sign": (r"h(z) = \operatorname{sign}(\sum_i \alpha_i y_i \langle x_i, z \rangle + b)", RIGHT),
    "with a kernel": (r"f(x) = \sum_i \alpha_i y_i K(x_i, x) + b", RIGHT),
    "over the support vectors": (r"f(x) = \sum_{i \in SV} \alpha_i y_i K(x_i, x) + b", RIGHT),
    "called y": (r"y(x) = \sum_i \alpha_i y_i x_i^T x + b", RIGHT),
    "labels lost": (r"f(x) = \sum_i \alpha_i x_i^T x + b", WRONG),
    "intercept subtracted": (r"f(x) = \sum_i \alpha_i y_i x_i^T x - b", WRONG),
    "intercept lost": (r"f(x) = \sum_i \alpha_i y_i x_i^T x", WRONG),
    "slacks for multipliers": (r"f(x) = \operatorname{sign}(\sum_i \xi_i y_i x_i^T x + b)", WRONG),
    "another index": (r"f(x) = \sum_i \alpha_i y_j x_i^T x + b", "wrong unbound-index"),
    "the model itself": (r"f(x) = w^T x + b", "given definition"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_decision_function_is_judged(case):
    formula, expected = CASES[case]
    assert said(SOFT_STATIONARY, f"The decision function is $${formula}$$") == expected


def test_a_weighted_sum_may_be_named_before_the_intercept_is_added():
    finding = only("proved", SOFT_STATIONARY, r"For short, put $$s(x) = \sum_i \alpha_i y_i x_i^T x$$")
    assert "it is the weighted sum before the intercept is added" in finding.assuming


def test_an_expansion_at_a_new_point_is_a_claim():
    assert said(HARD_STATIONARY, r"So $$w^T x + b = \sum_i \alpha_i y_i x_i^T x + b$$") == "proved stationarity"
    assert said(HARD_STATIONARY, r"So $$w^T x + b = \sum_i \alpha_i x_i^T x + b$$") == "wrong false-claim"
