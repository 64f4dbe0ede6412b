"""The steps of SMO follow from the author's dual, restricted to two multipliers."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "one round": r"""
        Fix $C > 0$, and labels $y_i \in \{-1, 1\}$.
        $$\min_{w,b,s} \frac12 \|w\|^2 + C \sum_i s_i
        \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1 - s_i, \; s_i \ge 0$$
        The dual problem is
        $$\max_a \sum_i a_i - \frac12 \sum_{i,j} a_i a_j y_i y_j x_i^T x_j
        \quad \text{s.t.} \quad 0 \le a_i \le C, \quad \sum_i a_i y_i = 0$$

        We move two multipliers at a time. Write $K_{ij} = x_i^T x_j$ and $E_i = w^T x_i + b - y_i$. The curvature is
        $$\eta = K_{11} + K_{22} - 2 K_{12}$$
        Note that
        $$\eta = \|x_1 «- → +» x_2\|^2$$
        The best step along the line is
        $$a_2^{raw} = a_2^{old} «+ → -» \frac{y_2 (E_1 - E_2)}{\eta}$$
        If $y_1 \ne y_2$, the ends are
        $$L = \max(0, «a_2^{old} - a_1^{old} → a_2^{old} + a_1^{old}»)$$
        $$H = \min(C, C «+ → -» a_2^{old} - a_1^{old})$$
        Clipping gives
        $$a_2^{new} = «\min → \max»(H, \max(L, a_2^{raw}))$$
        The partner follows:
        $$a_1^{new} = a_1^{old} + y_1 y_2 («a_2^{old} - a_2^{new} → a_2^{new} - a_2^{old}»)$$
        If $0 < a_1^{new} < C$, the intercept becomes
        $$b^{new} = b^{old} «- → +» E_1 - y_1 K_{11} (a_1^{new} - a_1^{old}) - y_2 K_{12} (a_2^{new} - a_2^{old})$$
    """,
    "equal labels, in letters": r"""
        Fix $C > 0$, and labels $y_i \in \{-1, 1\}$.
        $$\min_{w,b,s} \frac12 \|w\|^2 + C \sum_i s_i
        \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1 - s_i, \; s_i \ge 0$$
        The dual problem is
        $$\max_\beta \sum_i \beta_i - \frac12 \sum_{i,j} \beta_i \beta_j y_i y_j x_i^T x_j
        \quad \text{s.t.} \quad 0 \le \beta_i \le C, \quad \sum_i \beta_i y_i = 0$$

        We move $\beta_j$ first. If $y_i = y_j$, it stays between
        $$L = \max(0, \beta_i + \beta_j «- → +» C)$$
        $$H = \min(C, \beta_i «+ → -» \beta_j)$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
