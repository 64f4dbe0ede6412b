"""Each problem keeps to its own passage, with the facts and the names that the passage states."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "one letter, two shapes": r"""
        # A number

        $$\min_x 3 x^2 \quad \text{s.t.} \quad x \ge 2$$
        The Lagrangian is
        $$L(x, \lambda) = 3 x^2 + \lambda (2 - x)$$
        Stationarity gives
        $$x = \lambda / «6 → 3»$$

        # A vector

        $$\min_x \frac12 x^T x \quad \text{s.t.} \quad A x \ge b$$
        The Lagrangian is
        $$L(x, \lambda) = \frac12 x^T x + \lambda^T (b - A x)$$
        Stationarity gives
        $$x = « → -» A^T \lambda$$
    """,
    "an earlier problem excuses nothing": r"""
        # First

        $$\min_x x^2 \quad \text{s.t.} \quad x \ge 1$$
        The Lagrangian is
        $$L(x, \lambda) = x^2 + \lambda (1 - x)$$
        Stationarity gives
        $$x = \lambda / 2$$

        # Second

        $$\min_x 2 x^2 \quad \text{s.t.} \quad x \ge 1$$
        The Lagrangian is
        $$L(x, \lambda) = 2 x^2 + \lambda (1 - x)$$
        Stationarity gives
        $$x = \lambda / «4 → 2»$$
        The dual function is
        $$g(\lambda) = \lambda - \lambda^2 / «8 → 4»$$
    """,
    "after a problem that is not read": r"""
        # A curve

        $$\min_u \int_0^1 u(t)^2 \, dt \quad \text{s.t.} \quad \int_0^1 u(t) \, dt = 1$$
        Stationarity gives
        $$2 u(t) = \lambda$$

        # A number

        $$\min_u u^2 \quad \text{s.t.} \quad 3 u = 1$$
        The Lagrangian is
        $$L(u, \lambda) = u^2 + \lambda (1 - 3 u)$$
        Stationarity gives
        $$2 u = «3 → » \lambda$$
    """,
    "a bridge is no ridge": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad t \ge 2$$
        The Lagrangian is
        $$L(t, \mu) = t^2 + \mu (2 - t)$$
        Stationarity is our bridge to the dual:
        $$t = \mu / «2 → 3»$$
        Without loss of generality,
        $$g(\mu) = 2 \mu «- → +» \mu^2 / 4$$
    """,
    "a stated weight": r"""
        Throughout, $C = 1$.
        $$\min_{w,b,s} \frac12 \|w\|^2 + C \sum_i s_i
        \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1 - s_i, \; s_i \ge 0$$
        The dual problem is
        $$\max_a \sum_i a_i - \frac12 \sum_{i,j} a_i a_j y_i y_j x_i^T x_j
        \quad \text{s.t.} \quad 0 \le a_i \le «1 → 1/2», \quad \sum_i a_i y_i = 0$$
    """,
    "orthonormal rows": r"""
        Let $U \in \mathbb{R}^{m \times n}$ satisfy $U U^T = I$.
        $$\min_x \frac12 x^T x \quad \text{s.t.} \quad U x = r$$
        The Lagrangian is
        $$L(x, \nu) = \frac12 x^T x + \nu^T (r - U x)$$
        The dual function is
        $$g(\nu) = r^T \nu - «\frac12 → » \nu^T \nu$$
        and the solution is
        $$x^* = « → -» U^T r$$
    """,
    "a unit vector": r"""
        Let $v \in \mathbb{R}^n$ with $\|v\| = 1$.
        $$\min_x \frac12 \|x\|^2 \quad \text{s.t.} \quad v^T x = c$$
        The Lagrangian is
        $$L(x, \nu) = \frac12 \|x\|^2 + \nu (c - v^T x)$$
        At the optimum
        $$\nu = « → 2» c$$
    """,
    "multipliers that the prose assigns": r"""
        $$\min_t (t - 9)^2 \quad \text{s.t.} \quad t \ge 1, \quad t \le 4$$
        Let $\alpha$ be the multiplier for $t \le 4$, and $\beta$ for $t \ge 1$. Stationarity gives
        $$2 (t - 9) «+ \alpha - \beta ⇢ - \alpha + \beta» = 0$$
    """,
    "a premise in the sentence before": r"""
        Fix $C > 0$.
        $$\min_{w,b,s} \frac12 \|w\|^2 + C \sum_i s_i
        \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1 - s_i, \; s_i \ge 0$$
        The Lagrangian is
        $$L = \frac12 \|w\|^2 + C \sum_i s_i - \sum_i a_i (y_i (w^T x_i + b) - 1 + s_i) - \sum_i r_i s_i$$
        Suppose that $s_k > 0$. Then slackness gives
        $$a_k = «C → 0»$$
    """,
    "a primal that a comment marks": r"""
        <!-- dualcheck: primal -->
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 2$$
        The Lagrangian is
        $$L(w, b, \alpha) = \frac12 \|w\|^2 - \sum_i \alpha_i (y_i (w^T x_i + b) - «2 → 1»)$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
