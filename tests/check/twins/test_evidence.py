"""Nothing written is dropped, and no assumption goes against the notes."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "the sign under a supremum": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad t \ge 2$$
        The Lagrangian is
        $$L(t, \mu) = t^2 + \mu (2 - t)$$
        We have
        $$p^* = \min_t \max_{\mu «\ge → \le» 0} L(t, \mu)$$
        and
        $$d^* = \max_{\mu \ge 0} \min_{«t ↛ t \ge 5»} L(t, \mu)$$
    """,
    "the argument of the dual function": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad t \ge 2$$
        The Lagrangian is
        $$L(t, \mu) = t^2 + \mu (2 - t)$$
        The dual function is
        $$g(\mu) = «2 \mu - \mu^2 / 4 ⇢ \mu^2 / 4 - 2 \mu»$$
        so that
        $$g(«2 ⇢ 1») = 3$$
    """,
    "a premise that is stated": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \beta) = \frac12 \|w\|^2 - \sum_i \beta_i (y_i (w^T x_i + b) - 1)$$
        Choose an index $m$ with $\beta_m «> ⇢ =» 0$. Then $b = y_m - w^T x_m$.
    """,
    "a range of samples": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \beta) = \frac12 \|w\|^2 - \sum_i \beta_i (y_i (w^T x_i + b) - 1)$$
        Stationarity gives
        $$w = \sum_{i : \beta_i «> → =» 0} \beta_i y_i x_i$$
        and
        $$\sum_{«i → i : y_i = 1»} \beta_i y_i = 0$$
        and at the optimum
        $$y_i (w^T x_i + b) «\ge → =» 1 \quad \text{for all } i$$
    """,
    "words under a sum": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \beta) = \frac12 \|w\|^2 - \sum_i \beta_i (y_i (w^T x_i + b) - 1)$$
        Stationarity gives
        $$w = \sum_{«i ↛ i \text{ odd}»} \beta_i y_i x_i$$
    """,
    "a slip that vanishes at stationarity": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \beta) = \frac12 \|w\|^2 - \sum_i \beta_i (y_i (w^T x_i + b) - 1)$$
        Multiplied out, the Lagrangian is
        $$L(w, b, \beta) = \frac12 \|w\|^2 - \sum_i \beta_i y_i w^T x_i «- → +» b \sum_i \beta_i y_i + \sum_i \beta_i$$
    """,
    "a concave Lagrangian": r"""
        $$\min_t -t^2 \quad \text{s.t.} \quad t \le 2$$
        The Lagrangian is
        $$L(t, \mu) = -t^2 + \mu (t - 2)$$
        The dual function is
        $$g(\mu) = «-\infty ↛ \mu^2 / 4 - 2 \mu»$$
    """,
    "a stationary point that is the worst": r"""
        $$\min_{s, t} s + t \quad \text{s.t.} \quad s^2 + t^2 = 2$$
        The Lagrangian is
        $$L(s, t, \nu) = s + t + \nu (s^2 + t^2 - 2)$$
        The minimum is attained at
        $$s^* = «-1 ↛ 1»$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
