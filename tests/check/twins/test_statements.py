"""Problems stated in words, in other layouts or with other conventions, and what is said of their solutions."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a maximum in words": r"""
        A firm wants to maximise $P(k, l) = 4 k l$ subject to the budget $2 k + l = 20$.
        Its Lagrangian is
        $$\mathcal{L} = 4 k l + \lambda (20 - 2 k «- → +» l)$$
        Differentiating,
        $$\frac{\partial \mathcal{L}}{\partial k} = 4 l - «2 → » \lambda$$
    """,
    "a production function": r"""
        Let $0 < a < 1$, $r > 0$ and $s > 0$.
        $$\max_{k, l} k^a l^{1 - a} \quad \text{s.t.} \quad r k + s l = m$$
        The Lagrangian is
        $$L = k^a l^{1 - a} - \lambda (r k + s l - m)$$
        Its derivatives are
        $$\frac{\partial L}{\partial k} = a k^{«a - 1 → a»} l^{1 - a} - \lambda r$$
        $$\frac{\partial L}{\partial l} = «(1 - a) → a» k^a l^{-a} - \lambda s$$
    """,
    "a maximum and its dual": r"""
        $$\max_t 6 t - t^2 \quad \text{s.t.} \quad t \le 1$$
        The Lagrangian is
        $$L(t, \mu) = 6 t - t^2 «- → +» \mu (t - 1)$$
        The dual function is
        $$g(\mu) = \frac{(6 - \mu)^2}{4} «+ → -» \mu$$
        and the optimal value is
        $$d^* = «5 → 9»$$
    """,
    "a constraint that is slack": r"""
        $$\min_t (t - 1)^2 \quad \text{s.t.} \quad t \le 4$$
        The Lagrangian is
        $$L(t, \mu) = (t - 1)^2 + \mu (t - 4)$$
        The solution is
        $$t^* = «1 → 4», \quad \mu^* = «0 → -6»$$
    """,
    "water filling": r"""
        Let $a_i > 0$.
        $$\min_x -\sum_{i=1}^n \log(a_i + x_i) \quad \text{s.t.} \quad x_i \ge 0, \quad \sum_{i=1}^n x_i = 1$$
        The Lagrangian is
        $$L = -\sum_i \log(a_i + x_i) - \sum_i \lambda_i x_i + \nu (\sum_i x_i - 1)$$
        Stationarity gives
        $$\frac{1}{a_i + x_i} = \nu «- → +» \lambda_i$$
        At the optimum
        $$x_i = \max(0, 1 / \nu «- → +» a_i)$$
    """,
    "a portfolio": r"""
        Let $V \succ 0$ be the covariance matrix.
        $$\min_h \frac12 h^T V h \quad \text{s.t.} \quad \mathbf{1}^T h = 1$$
        The Lagrangian is
        $$L(h, \gamma) = \frac12 h^T V h - \gamma (\mathbf{1}^T h - 1)$$
        Stationarity gives
        $$h = \gamma «V^{-1} → V» \mathbf{1}$$
        and at the optimum
        $$h^T V h = «\gamma → 2 \gamma»$$
    """,
    "a step that only rearranges": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad t \ge 2$$
        The Lagrangian is
        $$\begin{aligned}
        L(t, \mu) &= t^2 + \mu (2 - t) \\
        &= (t - \mu / 2)^2 + 2 \mu «- → +» \mu^2 / 4
        \end{aligned}$$
    """,
    "a square that vanishes at stationarity": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad t \ge 2$$
        The Lagrangian is
        $$\begin{aligned}
        L(t, \mu) &= t^2 + \mu (2 - t) \\
        &= « → 3» (t - \mu / 2)^2 + 2 \mu - \mu^2 / 4
        \end{aligned}$$
    """,
    "a dual function with a domain": r"""
        Take $c \in \mathbb{R}^n$.
        $$\min_x c^T x \quad \text{s.t.} \quad x \ge 0, \quad \mathbf{1}^T x = 1$$
        The Lagrangian is
        $$L(x, \lambda, \nu) = c^T x - \lambda^T x + \nu (1 - \mathbf{1}^T x)$$
        The dual problem is
        $$\max_\nu \nu \quad \text{s.t.} \quad \nu «\le → \ge» c_i$$
        and the optimal value is
        $$p^* = «\min ⇢ \max»_i c_i$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
