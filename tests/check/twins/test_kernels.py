"""Feature maps, kernels and the geometry of the margin."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "a feature map": r"""
        For $u, v \in \mathbb{R}^2$ let $\phi(u) = (u_1^2, \sqrt{2} u_1 u_2, u_2^2)$. Then
        $$\phi(u)^T \phi(v) = (u^T v)^«2 ↛ 3»$$
    """,
    "the polynomial kernel": r"""
        Let $u, v \in \mathbb{R}^d$. Multiplying out,
        $$(u^T v + r)^2 = \sum_{i=1}^d \sum_{j=1}^d u_i u_j v_i v_j + «2 → » r \sum_{i=1}^d u_i v_i + r^2$$
    """,
    "the Gaussian kernel": r"""
        Let $u, v \in \mathbb{R}^d$. The kernel factors as
        $$\exp(-\gamma \|u - v\|^2) = \exp(-\gamma \|u\|^2) \exp(«2 → » \gamma u^T v) \exp(-\gamma \|v\|^2)$$
    """,
    "a distance in feature space": r"""
        Let $K(u, v) = \phi(u)^T \phi(v)$. Then
        $$\|\phi(u) - \phi(v)\|^2 = K(u, u) «- → +» 2 K(u, v) + K(v, v)$$
    """,
    "the distance to a hyperplane": r"""
        Let $w, z \in \mathbb{R}^d$. The foot of the perpendicular from $z$ is
        $$p = z - \frac{w^T z + b}{\|w\|^2} w$$
        Hence
        $$w^T p «+ → -» b = 0$$
        and the distance is
        $$\|z - p\| = \frac{|w^T z + b|}{«\|w\| ↛ \|w\|^2»}$$
    """,
    "the width of the margin": r"""
        Let $w, u, v \in \mathbb{R}^d$. Suppose that $w^T u + b = 1$ and $w^T v + b = -1$. Then
        $$\frac{w^T (u - v)}{\|w\|} = \frac{«2 → 1»}{\|w\|}$$
    """,
    "the hinge": r"""
        Fix $C > 0$.
        $$\min_{w,b,s} \frac12 \|w\|^2 + C \sum_i s_i
        \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1 - s_i, \; s_i \ge 0$$
        At the optimum
        $$s_i = «\max → \min»(0, 1 - y_i (w^T x_i + b))$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
