"""A line follows from the equations above it and the case in force, in convex problems and others."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a multiplier eliminated": r"""
        A fence of fixed length should enclose the most land:
        $$\max_{s, t} s t \quad \text{s.t.} \quad 2s + t = 40$$
        The Lagrangian is
        $$L(s, t, \lambda) = s t - \lambda (2s + t - 40)$$
        The first-order conditions are
        $$t - «2 → » \lambda = 0$$
        $$s - \lambda = 0$$
        Eliminating the multiplier gives
        $$t = «2 → 3» s$$
    """,
    "demand": r"""
        A household with prices $p > 0$, $q > 0$ and income $m > 0$ solves
        $$\max_{u, v} a \log u + (1 - a) \log v \quad \text{s.t.} \quad p u + q v = m$$
        with $0 < a < 1$. The Lagrangian is
        $$L = a \log u + (1 - a) \log v + \lambda (m - p u - q v)$$
        The first-order conditions are
        $$\frac{a}{u} = \lambda p, \quad \frac{1 - a}{v} = \lambda q$$
        Dividing one by the other,
        $$\frac{a v}{(1 - a) u} = «\frac{p}{q} → \frac{q}{p}»$$
        Hence the demand is
        $$u = \frac{«a → (1 - a)» m}{p}$$
    """,
    "a softmax": r"""
        $$\min_p \sum_{i=1}^n p_i \log p_i - \sum_{i=1}^n s_i p_i \quad \text{s.t.} \quad \sum_{i=1}^n p_i = 1$$
        The Lagrangian is
        $$L(p, \nu) = \sum_i p_i \log p_i - \sum_i s_i p_i + \nu (\sum_i p_i - 1)$$
        Setting the derivative to zero gives
        $$p_i = e^{s_i «- → +» \nu - 1}$$
        and so
        $$p_i = \frac{e^{«s_i → -s_i»}}{\sum_j e^{s_j}}$$
    """,
    "a principal component": r"""
        Let $S \in \mathbb{R}^{d \times d}$ be symmetric.
        $$\max_v v^T S v \quad \text{s.t.} \quad v^T v = 1$$
        The Lagrangian is
        $$L(v, \lambda) = v^T S v - \lambda (v^T v - 1)$$
        Stationarity gives
        $$S v = «\lambda → 2 \lambda» v$$
        and therefore
        $$v^T S v = «\lambda → -\lambda»$$
    """,
    "cases": r"""
        $$\min_t (t - 5)^2 \quad \text{s.t.} \quad t \le 3$$
        The Lagrangian is
        $$L(t, \mu) = (t - 5)^2 + \mu (t - 3)$$

        Case 1: $\mu = 0$. Then stationarity gives
        $$t = «5 ⇢ -5»$$
        which is infeasible.

        Case 2: $\mu > 0$. Then $t = 3$, and
        $$\mu = «4 → 2»$$
    """,
    "a problem in words": r"""
        Find the maximum of $f(x, y) = 3x + 4y$ on the circle $x^2 + y^2 = 25$.
        The Lagrangian is
        $$L(x, y, \lambda) = 3x + 4y - \lambda (x^2 + y^2 «- → +» 25)$$
        Stationarity gives
        $$x = \frac{3}{«2 → » \lambda}$$
    """,
    "a closed form": r"""
        Let $a \in \mathbb{R}^n$ with $a \ne 0$, and $z \in \mathbb{R}^n$.
        $$\min_x \frac12 \|x - z\|^2 \quad \text{s.t.} \quad a^T x = c$$
        The Lagrangian is
        $$L(x, \nu) = \frac12 \|x - z\|^2 + \nu (a^T x - c)$$
        Stationarity gives $x = z - \nu a$. Putting this into the constraint,
        $$\nu = \frac{a^T z «- → +» c}{a^T a}$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
