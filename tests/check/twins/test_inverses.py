"""Inverses of sums and products, and families of matrices."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "ridge": r"""
        Take $X \in \mathbb{R}^{n \times d}$, $t \in \mathbb{R}^n$ and $\rho > 0$.
        $$\min_\theta \|X \theta - t\|^2 + \rho \|\theta\|^2$$
        The solution is
        $$\theta^* = (X^T X «+ → -» \rho I)^{-1} X^T t$$
    """,
    "pushed through": r"""
        Take $X \in \mathbb{R}^{n \times d}$ and $\rho > 0$. Then
        $$(X^T X + \rho I)^{-1} X^T = X^T (X X^T + «\rho → 2 \rho» I)^{-1}$$
    """,
    "a product": r"""
        Let $P, Q \in \mathbb{R}^{n \times n}$ be invertible. Then
        $$(P Q)^{-1} = «Q^{-1} P^{-1} → P^{-1} Q^{-1}»$$
    """,
    "the least norm": r"""
        Take $M \in \mathbb{R}^{m \times n}$ of full row rank, and $r \in \mathbb{R}^m$.
        $$\min_x x^T x \quad \text{s.t.} \quad M x = r$$
        The Lagrangian is
        $$L(x, \nu) = x^T x + \nu^T (M x - r)$$
        At the optimum
        $$\nu = «-2 → 2» (M M^T)^{-1} r$$
        and so
        $$x = « → 2» M^T (M M^T)^{-1} r$$
    """,
    "a quadratic constraint": r"""
        Let $S \succ 0$, $T \succ 0$ and $c \in \mathbb{R}^n$.
        $$\min_x \frac12 x^T S x + c^T x \quad \text{s.t.} \quad \frac12 x^T T x \le 1$$
        The Lagrangian is
        $$L(x, \lambda) = \frac12 x^T S x + c^T x + \lambda (\frac12 x^T T x - 1)$$
        The dual function is
        $$g(\lambda) = -«\frac12 → » c^T (S + \lambda T)^{-1} c «- → +» \lambda$$
    """,
    "columns": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $v \in \mathbb{R}^n$, and let $m_j$ be the $j$th column of $M$. Then
        $$M v = \sum_{j=1}^n «v_j → v_j^2» m_j$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
