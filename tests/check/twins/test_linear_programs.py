"""Linear programs as they are taught: the dual is stated with no Lagrangian, for every pattern of signs."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a diet": r"""
        Take $N \in \mathbb{R}^{m \times n}$, $r \in \mathbb{R}^m$ and $p \in \mathbb{R}^n$.
        $$\min_x p^T x \quad \text{s.t.} \quad N x \ge r, \quad x \ge 0$$
        Its dual is
        $$«\max → \min»_u r^T u \quad \text{s.t.} \quad N^T u «\le → \ge» p, \quad u «\ge ⇢ \le» 0$$
    """,
    "free variables": r"""
        Take $N \in \mathbb{R}^{m \times n}$, $r \in \mathbb{R}^m$ and $p \in \mathbb{R}^n$.
        $$\max_x p^T x \quad \text{s.t.} \quad N x \le r$$
        Its dual is
        $$\min_u r^T u \quad \text{s.t.} \quad N^T u «= → \ge» p, \quad u \ge 0$$
    """,
    "equalities": r"""
        Take $N \in \mathbb{R}^{m \times n}$, $r \in \mathbb{R}^m$ and $p \in \mathbb{R}^n$.
        $$\min_x p^T x \quad \text{s.t.} \quad N x = r, \quad x \ge 0$$
        Its dual is
        $$\max_u r^T u \quad \text{s.t.} \quad N^T u \le p« → , \quad u \ge 0»$$
    """,
    "every sign at once": r"""
        $$\begin{aligned}
        \max \quad & 2x_1 + 5x_2 + 7x_3 \\
        \text{s.t.} \quad & x_1 + 2x_2 + 3x_3 \le 10 \\
        & 5x_1 - x_2 + x_3 \ge 2 \\
        & x_1 + x_2 + 2x_3 = 6 \\
        & x_1 \ge 0, \; x_2 \le 0
        \end{aligned}$$
        The dual is
        $$\begin{aligned}
        \min \quad & 10y_1 + 2y_2 + «6 → 8»y_3 \\
        \text{s.t.} \quad & y_1 + «5 → 3»y_2 + y_3 \ge 2 \\
        & 2y_1 - y_2 + y_3 «\le → \ge» 5 \\
        & 3y_1 + y_2 + 2y_3 = «7 → 4» \\
        & y_1 \ge 0, \; y_2 \le 0
        \end{aligned}$$
    """,
    "an augmented Lagrangian": r"""
        Take $N \in \mathbb{R}^{m \times n}$, $r \in \mathbb{R}^m$, $p \in \mathbb{R}^n$ and $\rho > 0$.
        $$\min_x p^T x \quad \text{s.t.} \quad N x = r$$
        The augmented Lagrangian is
        $$L_\rho(x, u) = p^T x + u^T (N x - r) + \frac{\rho}{2} \|N x «- ↛ +» r\|^2$$
        Its gradient is
        $$\nabla_x L_\rho = p + N^T u + «\rho → 2 \rho» N^T (N x - r)$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
