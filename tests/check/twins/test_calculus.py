"""Derivatives of any function that the notes display."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "one variable": r"""
        Let $h(t) = t^3 - 2t^2 + 5$. Differentiating,
        $$h'(t) = 3t^2 - «4 → 2»t$$
        and once more,
        $$h''(t) = 6t «- → +» 4$$
    """,
    "Leibniz notation": r"""
        By the product rule,
        $$\frac{d}{dt} (t \log t) = \log t «+ → -» 1$$
        and by the chain rule
        $$\frac{d}{dt} e^{-t^2} = «-2 → 2» t e^{-t^2}$$
    """,
    "partial derivatives": r"""
        Consider $F(s, t) = s^2 t + 3 s t^3$. Its partial derivatives are
        $$\frac{\partial F}{\partial s} = 2 s t + 3 «t^3 → t^2»$$
        $$\frac{\partial F}{\partial t} = s^2 + «9 → 3» s t^2$$
        and the mixed one is
        $$\frac{\partial^2 F}{\partial s \partial t} = 2 s + 9 «t^2 → t»$$
    """,
    "least squares": r"""
        Let $M \in \mathbb{R}^{p \times q}$ and $r \in \mathbb{R}^p$, and define
        $$J(\theta) = \frac12 \|M \theta - r\|^2$$
        Its gradient is
        $$\nabla J(\theta) = M^T (M \theta «- → +» r)$$
        and its Hessian is
        $$\nabla^2 J(\theta) = «M^T M → 2 M^T M»$$
    """,
    "a matrix that is not symmetric": r"""
        Let $B \in \mathbb{R}^{n \times n}$, not necessarily symmetric. Then
        $$\nabla_v (v^T B v) = «(B + B^T) → 2 B» v$$
    """,
    "by a matrix": r"""
        Let $W, G \in \mathbb{R}^{n \times n}$. Then
        $$\nabla_W \operatorname{tr}(G W) = «G^T ⇢ G»$$
    """,
    "the logistic function": r"""
        Put $\sigma(t) = \frac{1}{1 + e^{-t}}$. Then
        $$\sigma'(t) = \sigma(t) (1 «- → +» \sigma(t))$$
    """,
    "a sum by one entry": r"""
        Let $H(p) = -\sum_{i=1}^n p_i \log p_i$. Then
        $$\frac{\partial H}{\partial p_k} = -\log p_k «- → +» 1$$
    """,
    "beside an expectation": r"""
        Let $R(c) = c^2 - 2 c \, \mathbb{E}[Z] + \mathbb{E}[Z^2]$. Then
        $$\frac{dR}{dc} = 2c «- → +» 2 \mathbb{E}[Z]$$
    """,
    "a value at a point": r"""
        Let $h(t) = t^3 - 2t$. Then
        $$h'(2) = «10 ⇢ 12»$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
