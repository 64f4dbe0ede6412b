"""Problems with a family of matrices or weight vectors, and with blocks."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "quadratic constraints": r"""
        Let $P_0 \succ 0$ and $P_i \succeq 0$ for $i = 1, \dots, m$.
        $$\min_x \frac12 x^T P_0 x + q^T x \quad \text{s.t.} \quad \frac12 x^T P_i x \le r_i, \; i = 1, \dots, m$$
        The Lagrangian is
        $$L(x, \lambda) = \frac12 x^T P_0 x + q^T x + \sum_{i=1}^m \lambda_i (\frac12 x^T P_i x - r_i)$$
        Stationarity gives
        $$x = «- → »(P_0 + \sum_{i=1}^m \lambda_i P_i)^{-1} q$$
        The dual function is
        $$g(\lambda) = -\frac12 q^T (P_0 «+ → -» \sum_{i=1}^m \lambda_i P_i)^{-1} q - \sum_{i=1}^m \lambda_i r_i$$
    """,
    "the KKT system in blocks": r"""
        Let $S \succ 0$ and $M \in \mathbb{R}^{m \times n}$.
        $$\min_x \frac12 x^T S x + c^T x \quad \text{s.t.} \quad M x = r$$
        The Lagrangian is
        $$L(x, \nu) = \frac12 x^T S x + c^T x + \nu^T (M x - r)$$
        The KKT conditions are
        $$\begin{pmatrix} S & M^T \\ M & 0 \end{pmatrix} \begin{pmatrix} x \\ \nu \end{pmatrix}
        = \begin{pmatrix} «-c → c» \\ r \end{pmatrix}$$
    """,
    "several classes": r"""
        Take $x_i \in \mathbb{R}^d$ and classes $y_i \in \{1, \dots, K\}$, with one
        $w_k \in \mathbb{R}^d$ for each class.
        $$\min_{w, s} \frac12 \sum_{k=1}^K \|w_k\|^2 + C \sum_{i=1}^n s_i
        \quad \text{s.t.} \quad w_{y_i}^T x_i - w_k^T x_i \ge 1 - \delta_{y_i k} - s_i$$
        The Lagrangian is
        $$L = \frac12 \sum_k \|w_k\|^2 + C \sum_i s_i
        - \sum_{i,k} a_{ik} (w_{y_i}^T x_i - w_k^T x_i - 1 + \delta_{y_i k} + s_i)$$
        Stationarity gives
        $$\sum_k a_{ik} = «C → 1»$$
        and
        $$w_k = \sum_i (C \delta_{y_i k} «- → +» a_{ik}) x_i$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
