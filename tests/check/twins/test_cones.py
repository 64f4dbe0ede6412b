"""A constraint lies in a cone, and its multiplier in the dual cone."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "semidefinite, in standard form": r"""
        Let $C$ and $A_i$ be symmetric matrices.
        $$\min_X \operatorname{tr}(C X)
        \quad \text{s.t.} \quad \operatorname{tr}(A_i X) = b_i, \; i = 1, \dots, m, \quad X \succeq 0$$
        The dual problem is
        $$\max_y b^T y \quad \text{s.t.} \quad C «- → +» \sum_{i=1}^m y_i A_i «\succeq → \preceq» 0$$
    """,
    "a matrix inequality": r"""
        Let $G$ and $F_i$ be symmetric matrices.
        $$\min_x c^T x \quad \text{s.t.} \quad \sum_{i=1}^n x_i F_i + G \preceq 0$$
        The Lagrangian is
        $$L(x, Z) = c^T x «+ → -» \operatorname{tr}(Z (\sum_{i=1}^n x_i F_i + G))$$
        The dual problem is
        $$\max_Z \operatorname{tr}(G Z)
        \quad \text{s.t.} \quad \operatorname{tr}(F_i Z) «+ → -» c_i = 0, \quad Z \succeq 0$$
    """,
    "an unspecified cone": r"""
        Let $K$ be a proper cone with dual cone $K^*$. Take $M \in \mathbb{R}^{m \times n}$.
        $$\min_x c^T x \quad \text{s.t.} \quad M x = r, \quad x \in K$$
        The dual problem is
        $$\max_u r^T u \quad \text{s.t.} \quad c - M^T u \in «K^* → K»$$
    """,
    "a trust region": r"""
        Let $H$ be symmetric and indefinite.
        $$\min_v v^T H v \quad \text{s.t.} \quad v^T v = 1$$
        The Lagrangian is
        $$L(v, \nu) = v^T H v + \nu (v^T v - 1)$$
        The dual problem is
        $$\max_\nu -\nu \quad \text{s.t.} \quad H «+ → -» \nu I \succeq 0$$
    """,
    "log det": r"""
        Let $S \succ 0$ and define $F(X) = \operatorname{tr}(S X) - \log \det X$ for $X \succ 0$. Then
        $$\nabla F(X) = S «- → +» X^{-1}$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
