"""The range under a sum is part of the claim."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a term taken out": r"""
        Taking out the first term,
        $$\sum_{i=1}^n t_i = t_1 + \sum_{i=«2 → 1»}^n t_i$$
    """,
    "two terms taken out": r"""
        Taking out two terms,
        $$\sum_{i=1}^n c_i t_i = c_1 t_1 + c_2 t_2 + \sum_{i=«3 → 2»}^n c_i t_i$$
    """,
    "all but one": r"""
        We have
        $$\sum_{j=1}^n t_j = t_k + \sum_{«j \ne k → j»} t_j$$
    """,
    "off the diagonal": r"""
        Squaring gives
        $$\left(\sum_{i=1}^n t_i\right)^2 = \sum_{i=1}^n t_i^2 + « → 2» \sum_{i \ne j} t_i t_j$$
    """,
    "below the diagonal": r"""
        Squaring gives
        $$\left(\sum_{i=1}^n t_i\right)^2 = \sum_{i=1}^n t_i^2 + 2 \sum_{i=1}^n \sum_{j «< → \le» i} t_i t_j$$
    """,
    "the two classes": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \alpha) = \frac12 \|w\|^2 - \sum_i \alpha_i (y_i (w^T x_i + b) - 1)$$
        Stationarity gives
        $$\sum_{i : y_i = 1} \alpha_i = « → -» \sum_{i : y_i = -1} \alpha_i$$
        Let $P = \{i : y_i = 1\}$ and $N = \{i : y_i = -1\}$. Then
        $$w = \sum_{i \in P} \alpha_i x_i «- → +» \sum_{i \in N} \alpha_i x_i$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
