"""Conjugates of the atoms, of what the usual rules build from them, and of a function left unspecified."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a square": r"""
        Let $f(x) = 2 x^2$. Its conjugate is
        $$f^*(y) = \frac{y^2}{«8 → 4»}$$
    """,
    "the exponential": r"""
        Let $f(x) = e^x$. For $y > 0$ its conjugate is
        $$f^*(y) = y \log y «- → +» y$$
    """,
    "a logarithm": r"""
        Let $f(x) = -\log x$. For $y < 0$ its conjugate is
        $$f^*(y) = «-1 → 1» - \log(-y)$$
    """,
    "entropy": r"""
        Let $f(x) = \sum_{i=1}^n x_i \log x_i$. Its conjugate is
        $$f^*(y) = \sum_{i=1}^n e^{y_i «- → +» 1}$$
    """,
    "a quadratic form": r"""
        Let $S \succ 0$ and $f(x) = \frac12 x^T S x$. Its conjugate is
        $$f^*(y) = \frac12 y^T «S^{-1} → S» y$$
    """,
    "an absolute value": r"""
        Let $f(x) = 3 |x|$. Its conjugate is
        $$f^*(y) = \begin{cases} 0 & |y| \le «3 → 1» \\ \infty & \text{otherwise} \end{cases}$$
    """,
    "an unspecified function": r"""
        Let $f$ be convex, with conjugate $f^*$. Take $G \in \mathbb{R}^{m \times n}$ and $h \in \mathbb{R}^m$.
        $$\min_x f(x) \quad \text{s.t.} \quad G x \le h$$
        The Lagrangian is
        $$L(x, \lambda) = f(x) + \lambda^T (G x - h)$$
        The dual function is
        $$g(\lambda) = «- → »h^T \lambda - f^*(«- → »G^T \lambda)$$
    """,
    "a Fenchel dual": r"""
        Let $f$ and $h$ be convex, with conjugates $f^*$ and $h^*$. Take $M \in \mathbb{R}^{m \times n}$.
        $$\min_{x, z} f(x) + h(z) \quad \text{s.t.} \quad M x = z$$
        The Lagrangian is
        $$L(x, z, u) = f(x) + h(z) + u^T (M x - z)$$
        The dual problem is
        $$\max_u -f^*(-M^T u) «- → +» h^*(u)$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
