"""A norm in the primal becomes a ball of the dual norm."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "the sum of magnitudes": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $r \in \mathbb{R}^m$.
        $$\min_x \|x\|_1 \quad \text{s.t.} \quad M x = r$$
        The dual problem is
        $$\max_u r^T u \quad \text{s.t.} \quad \|M^T u\|_«\infty → 1» \le «1 → 2»$$
    """,
    "the largest magnitude": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $r \in \mathbb{R}^m$.
        $$\min_{x, z} \|z\|_\infty \quad \text{s.t.} \quad M x - r = z$$
        The dual problem is
        $$\max_u r^T u \quad \text{s.t.} \quad M^T u = 0, \quad \|u\|_1 «\le ⇢ \ge» 1$$
    """,
    "any norm": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $r \in \mathbb{R}^m$.
        Let $\|\cdot\|$ be any norm, with dual norm $\|\cdot\|_*$.
        $$\min_x \|x\| \quad \text{s.t.} \quad M x = r$$
        The Lagrangian is
        $$L(x, u) = \|x\| + u^T (r - M x)$$
        The dual problem is
        $$\max_u r^T u \quad \text{s.t.} \quad \|M^T u\|«_* → » \le 1$$
    """,
    "conjugate exponents": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $r \in \mathbb{R}^m$.
        $$\min_x \|x\|_3 \quad \text{s.t.} \quad M x = r$$
        The dual problem is
        $$\max_u r^T u \quad \text{s.t.} \quad \|M^T u\|_{«3/2 ↛ 3»} \le 1$$
    """,
    "log-sum-exp": r"""
        Take $M \in \mathbb{R}^{m \times n}$ and $r \in \mathbb{R}^m$.
        $$\min_{x, z} \log \sum_{i=1}^m e^{z_i} \quad \text{s.t.} \quad M x + r = z$$
        The dual problem is
        $$\max_u r^T u «- → +» \sum_{i=1}^m u_i \log u_i
        \quad \text{s.t.} \quad M^T u = 0, \; \sum_{i=1}^m u_i = 1, \; u \ge 0$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
