"""Identities and chains need no primal: they are judged by the definitions alone."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a square multiplied out": r"""
        Let $u, v \in \mathbb{R}^n$. Expanding,
        $$\|u - v\|^2 = u^T u «- → +» 2 u^T v + v^T v$$
        and the parallelogram law follows:
        $$\|u + v\|^2 + \|u - v\|^2 = 2 \|u\|^2 + «2 → 4» \|v\|^2$$
    """,
    "a residual": r"""
        Let $M \in \mathbb{R}^{p \times q}$, $t \in \mathbb{R}^q$ and $r \in \mathbb{R}^p$. We have
        $$\begin{aligned}
        \|Mt - r\|^2 &= (Mt - r)^T (Mt - r) \\
        &= t^T M^T M t - r^T M t - t^T M^T r + r^T r \\
        &= t^T M^T M t - «2 → » r^T M t + r^T r
        \end{aligned}$$
    """,
    "transposes": r"""
        For square matrices $P, Q \in \mathbb{R}^{n \times n}$ we have
        $$(PQ)^T = «Q^T P^T → P^T Q^T»$$
    """,
    "traces": r"""
        Let $P, Q \in \mathbb{R}^{n \times n}$ and $v \in \mathbb{R}^n$. Then
        $$v^T P v = \operatorname{tr}(P v v^T)« → + \operatorname{tr}(P)»$$
        and therefore
        $$\|P - Q\|_F^2 = \operatorname{tr}(P^T P) - 2 \operatorname{tr}(«P^T → P» Q) + \operatorname{tr}(Q^T Q)$$
    """,
    "a variance": r"""
        Let $m = \frac{1}{n} \sum_{i=1}^n t_i$. Then
        $$\sum_{i=1}^n (t_i - m)^2 = \sum_{i=1}^n t_i^2 - «n → » m^2$$
    """,
    "logarithms": r"""
        For $s > 0$ and $t > 0$ we have
        $$\log(s^2 t) = 2 \log s «+ → -» \log t$$
        and also
        $$\log \frac{e^s}{1 + e^s} = s «- → +» \log(1 + e^s)$$
    """,
    "symbolic exponents": r"""
        Let $t > 0$. Then
        $$\frac{t^{a} t^{b}}{t} = t^{a + b «- → +» 1}$$
    """,
    "a completed square": r"""
        Let $a > 0$. Completing the square gives
        $$a t^2 + b t = a \left(t + \frac{b}{2a}\right)^2 - \frac{b^2}{«4 → 2»a}$$
    """,
    "a definition put in": r"""
        Define $q(t) = t^2 - 3t$. Then
        $$q(t + 1) = t^2 «- → +» t - 2$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
