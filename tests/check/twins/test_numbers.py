"""Final answers and worked examples are held to the exact solution."""

from tests.check.twins.twins import each_right, each_slip

NOTES = {
    "final answers": r"""
        $$\min_{s, t} s^2 + 2 t^2 \quad \text{s.t.} \quad s + t \ge 3$$
        The Lagrangian is
        $$L(s, t, \lambda) = s^2 + 2 t^2 + \lambda (3 - s - t)$$
        The solution is
        $$s^* = «2 → 1», \quad t^* = 1, \quad \lambda^* = «4 → 2»$$
        and the optimal value is
        $$p^* = «6 → 9»$$
    """,
    "answers within a sentence": r"""
        Minimise $s^2 + t^2$ subject to $s + 2t = 5$.

        The answer is $s^* = «1 ⇢ 3»$ and $t^* = 2$, and $p^* = «5 ⇢ 4»$.
    """,
    "a tuple": r"""
        $$\min_{s, t} (s - 1)^2 + (t - 4)^2 \quad \text{s.t.} \quad s + t \le 3$$
        The optimum is at
        $$(s^*, t^*) = «(0, 3) → (3, 0)»$$
    """,
    "a rounded decimal": r"""
        $$\min_t t^2 \quad \text{s.t.} \quad 3t \ge 2$$
        The solution is
        $$t^* \approx «0.667 ⇢ 0.677»$$
        and the optimal value is
        $$p^* = «0.44 ⇢ 0.46»$$
    """,
    "a linear program": r"""
        $$\max_{x_1, x_2} 2x_1 + 3x_2 \quad \text{s.t.} \quad x_1 + x_2 \le 5, \quad x_2 \le 2, \quad x_1, x_2 \ge 0$$
        The optimal solution is
        $$x_1^* = 3, \quad x_2^* = «2 → 1»$$
        and the optimal value is
        $$p^* = «12 → 13»$$
    """,
    "entry by entry": r"""
        Multiplying out, we get
        $$\begin{pmatrix} 1 & 2 \\ 0 & 3 \end{pmatrix} \begin{pmatrix} 4 \\ 1 \end{pmatrix}
        = \begin{pmatrix} 6 \\ 3 \end{pmatrix}$$
        and so
        $$\begin{pmatrix} 6 & 3 \end{pmatrix} \begin{pmatrix} 1 \\ 2 \end{pmatrix} = «12 → 15»$$
    """,
    "listed points": r"""
        $$\min_{w,b} \frac12 \|w\|^2 \quad \text{s.t.} \quad y_i (w^T x_i + b) \ge 1$$
        The Lagrangian is
        $$L(w, b, \alpha) = \frac12 \|w\|^2 - \sum_i \alpha_i (y_i (w^T x_i + b) - 1)$$
        Take the points $x_1 = (1, 0)$ with $y_1 = -1$ and $x_2 = (3, 0)$ with $y_2 = 1$. The solution is
        $$\alpha_1 = \alpha_2 = «\frac12 → \frac14»$$
        which gives
        $$w = «(1, 0) → (2, 0)»$$
        and
        $$b = «-2 → 2»$$
    """,
}


@each_right(NOTES)
def test_the_right_notes_hold(twins):
    twins.assert_right()


@each_slip(NOTES)
def test_the_slip_is_caught(twins, slip):
    twins.assert_caught(slip)
