"""Primals from outside the catalogue, in other letters and notations, read from text and solved through their duals."""

import cvxpy as cp
import numpy as np
import pytest

from derive.duality.dualise import dualise
from derive.numeric.run import solve_dual
from tests.catalogue.notes import problem_from

generator = np.random.default_rng(5)
M, K = 9, 3
POINTS = generator.normal(size=(M, K)).round(2)
SIGNS = np.array([1, -1, 1, 1, -1, -1, 1, -1, 1])
REALS = generator.normal(size=M).round(2)
WEIGHTS = generator.uniform(0.5, 2, M).round(2)
SHORT = np.array([0.5, -1.0, 2.0])
DEFINITE = np.array([[2, 0.5, 0], [0.5, 1, -0.3], [0, -0.3, 1.5]])
WIDE = POINTS.T
USAGE = np.abs(WIDE) + 0.25
SUMS = (WIDE @ WEIGHTS).round(4)

u, v, t, s, grid = cp.Variable(K), cp.Variable(M), cp.Variable(), cp.Variable(), cp.Variable((K, M))
scores = POINTS @ u + t
low, high = cp.Minimize, cp.Maximize

# The notes, the data, and the same problem for CVXPY.
PRIMALS = {
    "superscripts and a bias theta_0": (
        r"""We have examples $x^{(k)} \in \mathbb{R}^p$ with $t^{(k)} \in \{+1, -1\}$, $k = 1, \ldots, m$. Fix $c > 0$.
        $$\underset{\theta, \theta_0, \zeta}{\text{minimize}} \;\; \tfrac12 \theta^\top\theta
        + \frac{c}{m}\sum_{k=1}^m \zeta_k
        \quad \text{subject to} \quad t^{(k)}(\theta^\top x^{(k)} + \theta_0) + \zeta_k \ge 1, \;\; \zeta_k \ge 0$$""",
        {"x": POINTS, "t": SIGNS, "c": 7},
        low(cp.sum_squares(u) / 2 + 7 / M * cp.sum(cp.pos(1 - cp.multiply(SIGNS, scores)))),
    ),
    "bold vectors, a subtracted bias and a margin of its own": (
        r"""Let $\mathbf{z}_n \in \mathbb{R}^D$, $t_n \in \{-1, +1\}$ and $\Delta_n > 0$ for $n = 1, \dots, N$.
        $$\min_{\mathbf{v}, \tau} \; \lVert \mathbf{v} \rVert^2
        + \sum_{n=1}^N \left[ \Delta_n - t_n (\langle \mathbf{v}, \mathbf{z}_n \rangle - \tau) \right]_+$$""",
        {"z": POINTS, "t": SIGNS, "Delta": WEIGHTS},
        low(cp.sum_squares(u) + cp.sum(cp.pos(WEIGHTS - cp.multiply(SIGNS, scores)))),
    ),
    "a penalised bias": (
        r"""Data: $a_j \in \mathbb{R}^q$, $s_j \in \{\pm 1\}$, $j = 1, \dots, \ell$, and $\kappa > 0$.
        \begin{align*}
        \min_{u, \gamma, e} \ & \frac{1}{2}(u \cdot u + \gamma^2) + \kappa \sum_{j=1}^{\ell} e_j \\
        \mathrm{s.t.} \ & s_j (u \cdot a_j - \gamma) \geqslant 1 - e_j, & j = 1, \dots, \ell, \\
        & e_j \geqslant 0, & j = 1, \dots, \ell.
        \end{align*}""",
        {"a": POINTS, "s": SIGNS, "kappa": 1.5},
        low((cp.sum_squares(u) + t**2) / 2 + 1.5 * cp.sum(cp.pos(1 - cp.multiply(SIGNS, scores)))),
    ),
    "an SVM in matrix form": (
        r"""Let $X \in \mathbb{R}^{N \times D}$, $y \in \{-1, 1\}^N$ and $C > 0$.
        $$\min_{w, b, \xi} \frac12 w^T w + C \mathbf{1}^T \xi \quad \text{s.t.} \quad
        \operatorname{diag}(y)(X w + b \mathbf{1}) \succeq \mathbf{1} - \xi, \quad \xi \succeq 0$$""",
        {"X": POINTS, "y": SIGNS, "C": 2},
        low(cp.sum_squares(u) / 2 + 2 * cp.sum(cp.pos(1 - cp.multiply(SIGNS, scores)))),
    ),
    "a portfolio": (
        r"""Returns have mean $\mu \in \mathbb{R}^k$ and covariance $\Sigma \in \mathbb{S}^k_{++}$; let $\gamma > 0$.
        $$\begin{array}{ll} \text{maximize} & \mu^T h - \gamma h^T \Sigma h \\
        \text{subject to} & \mathbf{1}^T h = 1, \quad h \succeq 0 \end{array}$$""",
        {"mu": SHORT, "Sigma": DEFINITE, "gamma": 0.8},
        high(SHORT @ u - 0.8 * cp.quad_form(u, DEFINITE)),
        cp.sum(u) == 1,
        u >= 0,
    ),
    "least absolute deviations": (
        r"""For $H \in \mathbb{R}^{r \times c}$ and $g \in \mathbb{R}^r$, solve $\min_z \|Hz - g\|_1$.""",
        {"H": POINTS, "g": REALS},
        low(cp.norm1(POINTS @ u - REALS)),
    ),
    "a Chebyshev fit with chained bounds": (
        r"""Given $a_i \in \mathbb{R}^n$ and $b_i \in \mathbb{R}$, $i = 1, \dots, m$:
        $$\min_{x, t} \; t \quad \text{such that} \quad -t \le a_i^T x - b_i \le t \quad \forall i$$""",
        {"a": POINTS, "b": REALS},
        low(cp.norm_inf(POINTS @ u - REALS)),
    ),
    "the elastic net": (
        r"""Let $\Phi \in \mathbb{R}^{N \times M}$, $\mathbf{t} \in \mathbb{R}^N$ and $\lambda_1, \lambda_2 > 0$.
        $$\min_{\mathbf{w}} \; \|\Phi \mathbf{w} - \mathbf{t}\|_2^2 + \lambda_1 \|\mathbf{w}\|_1
        + \frac{\lambda_2}{2} \|\mathbf{w}\|_2^2$$""",
        {"Phi": POINTS, "t": REALS, "lambda_1": 0.7, "lambda_2": 2},
        low(cp.sum_squares(POINTS @ u - REALS) + 0.7 * cp.norm1(u) + cp.sum_squares(u)),
    ),
    "quantile regression": (
        r"""Let $x_i \in \mathbb{R}^d$, $y_i \in \mathbb{R}$ for $i = 1, \dots, n$, and $\tau \in (0, 1)$.
        $$\begin{aligned} \min_{\beta, u^+, u^-} \quad & \sum_{i=1}^n \left( \tau u_i^+ + (1 - \tau) u_i^- \right) \\
        \text{s.t.} \quad & y_i - x_i^\top \beta = u_i^+ - u_i^-, \quad u_i^+, u_i^- \ge 0 \end{aligned}$$""",
        {"x": POINTS, "y": REALS, "tau": 0.25},
        low(cp.sum(0.25 * cp.pos(REALS - POINTS @ u) + 0.75 * cp.neg(REALS - POINTS @ u))),
    ),
    "an insensitive loss written out": (
        r"""Let $z_k \in \mathbb{R}^p$ and $r_k \in \mathbb{R}$ for $k = 1, \dots, K$, $\epsilon > 0$ and $\lambda > 0$.
        $$\min_{\beta, \beta_0} \sum_{k=1}^K \max\{0, |r_k - \beta^T z_k - \beta_0| - \epsilon\}
        + \frac{\lambda}{2} \|\beta\|^2$$""",
        {"z": POINTS, "r": REALS, "epsilon": 0.1, "lambda": 0.5},
        low(cp.sum(cp.pos(cp.abs(REALS - scores) - 0.1)) + cp.sum_squares(u) / 4),
    ),
    "proportional fairness": (
        r"""Flows have weights $\omega_s > 0$, $s = 1, \dots, S$.
        Let $R \in \mathbb{R}^{L \times S}$, $c \in \mathbb{R}^L$.
        $$\max_{f} \sum_{s=1}^S \omega_s \ln f_s \quad \text{s.t.} \quad R f \le c$$""",
        {"omega": WEIGHTS, "R": USAGE, "c": [3, 4, 5]},
        high(WEIGHTS @ cp.log(v)),
        USAGE @ v <= [3, 4, 5],
    ),
    "relative entropy": (
        r"""Let $q_j > 0$ and $f_j \in \mathbb{R}$ for $j = 1, \dots, J$, and $\bar{f} \in \mathbb{R}$.
        $$\min_{\pi} \sum_{j=1}^J \pi_j \log \frac{\pi_j}{q_j} \quad \text{s.t.} \quad
        \sum_{j=1}^J \pi_j f_j \ge \bar{f}, \quad \sum_{j=1}^J \pi_j = 1$$""",
        {"q": WEIGHTS, "f": REALS, "f_bar": -0.3},
        low(cp.sum(cp.rel_entr(v, WEIGHTS))),
        REALS @ v >= -0.3,
        cp.sum(v) == 1,
    ),
    "entropic transport": (
        r"""Let $C \in \mathbb{R}^{p \times q}$, $r \in \mathbb{R}^p$, $s \in \mathbb{R}^q$ and $\varepsilon > 0$.
        $$\min_{\Gamma} \sum_{k,l} C_{kl} \Gamma_{kl} + \varepsilon \sum_{k,l} \Gamma_{kl} (\log \Gamma_{kl} - 1)
        \quad \text{s.t.} \quad \Gamma \mathbf{1} = r, \quad \Gamma^\top \mathbf{1} = s$$""",
        {"C": USAGE, "r": [2, 3, 4], "s": [1] * M, "varepsilon": 0.5},
        low(cp.sum(cp.multiply(USAGE, grid)) - 0.5 * cp.sum(cp.entr(grid) + grid)),
        cp.sum(grid, axis=1) == [2, 3, 4],
        cp.sum(grid, axis=0) == 1,
    ),
    "the exponential loss": (
        r"""Let $h_i \in \mathbb{R}^T$ and $y_i \in \{-1, 1\}$ for $i \in \{1, \dots, m\}$, and $\rho > 0$.
        $$\min_a \; \frac{1}{m} \sum_{i=1}^m e^{-y_i a^\top h_i} + \rho \, a^\top a$$""",
        {"h": POINTS, "y": SIGNS, "rho": 0.2},
        low(cp.sum(cp.exp(-cp.multiply(SIGNS, POINTS @ u))) / M + 0.2 * cp.sum_squares(u)),
    ),
    "logistic regression with targets 0 and 1": (
        r"""Let $\phi_n \in \mathbb{R}^M$, $t_n \in [0, 1]$ for $n = 1, \dots, N$, and $\alpha > 0$.
        $$\min_w \sum_{n=1}^N \left( \ln(1 + e^{w^T \phi_n}) - t_n w^T \phi_n \right) + \frac{\alpha}{2} w^T w$$""",
        {"phi": POINTS, "t": (SIGNS + 1) // 2, "alpha": 0.5},
        low(cp.sum(cp.logistic(POINTS @ u)) - (SIGNS + 1) / 2 @ POINTS @ u + cp.sum_squares(u) / 4),
    ),
    "a production plan": (
        r"""A factory has $G \in \mathbb{R}^{r \times k}$, stocks $h \in \mathbb{R}^r$ and prices $p \in \mathbb{R}^k$.
        It maximises $p^T q$ over $q$, subject to $G q \le h$ and $0 \le q \le 1$.""",
        {"G": USAGE, "h": [3, 4, 5], "p": WEIGHTS},
        high(WEIGHTS @ v),
        USAGE @ v <= [3, 4, 5],
        v >= 0,
        v <= 1,
    ),
    "economic dispatch": (
        r"""Generator $g = 1, \dots, G$ has $a_g > 0$, $b_g \in \mathbb{R}$ and a limit $U_g > 0$. Demand is $D > 0$.
        $$\min_{P} \sum_{g=1}^{G} \left(a_g P_g^2 + b_g P_g\right) \quad \text{s.t.} \quad \sum_{g=1}^{G} P_g = D,
        \quad 0 \le P_g \le U_g$$""",
        {"a": WEIGHTS, "b": REALS, "U": WEIGHTS[::-1], "D": 7},
        low(WEIGHTS @ cp.square(v) + REALS @ v),
        cp.sum(v) == 7,
        v >= 0,
        v <= WEIGHTS[::-1],
    ),
    "nonnegative least squares": (
        r"""With $B \in \mathbb{R}^{m \times k}$ and $d \in \mathbb{R}^m$:
        $$\min_{s \ge 0} \; \tfrac{1}{2} \|B s - d\|^2$$""",
        {"B": POINTS, "d": REALS},
        low(cp.sum_squares(POINTS @ u - REALS) / 2),
        u >= 0,
    ),
    "a linear cost over a ball": (
        r"""Let $g \in \mathbb{R}^n$ and $\delta > 0$.
        $$\min_{p} \; g^T p \quad \text{s.t.} \quad \|p\|_2^2 \le \delta^2$$""",
        {"g": SHORT, "delta": 1.5},
        low(SHORT @ u),
        cp.sum_squares(u) <= 2.25,
    ),
    "a projection in Unicode": (
        r"""Let $M ∈ ℝ^{k×n}$, $z ∈ ℝ^n$, $r ∈ ℝ^k$. $$\min_u ½ ‖u − z‖² \quad \text{s.t.} \quad M u = r$$""",
        {"M": WIDE, "z": REALS, "r": SUMS},
        low(cp.sum_squares(v - REALS) / 2),
        WIDE @ v == SUMS,
    ),
    "a rate in bits": (
        r"""Let $g_k > 0$, $k = 1, \dots, K$, and $P > 0$.
        $$\max_p \sum_k \log_2(1 + g_k p_k) \quad \text{s.t.} \quad \sum_k p_k \le P, \quad p_k \ge 0$$""",
        {"g": WEIGHTS, "P": 2},
        high(cp.sum(cp.log(1 + cp.multiply(WEIGHTS, v))) / np.log(2)),
        cp.sum(v) <= 2,
        v >= 0,
    ),
    "a radius and an undeclared centre": (
        r"""Let $x_1, \dots, x_n \in \mathbb{R}^d$ and $C > 0$.
        $$\min_{R, c, \xi} R^2 + C \sum_i \xi_i \text{ s.t. } \|x_i - c\|^2 \le R^2 + \xi_i, \xi_i \ge 0$$""",
        {"x": POINTS, "C": 0.4},
        low(t + 0.4 * sum(cp.pos(cp.sum_squares(point - u) - t) for point in POINTS)),
    ),
    "two named scalars": (
        r"""Minimise $2x^2 + xy + y^2 - 3y$ subject to $x + 2y \le 1$ and $x \ge -1$.""",
        {},
        low(cp.quad_form(cp.hstack([t, s]), np.array([[2, 0.5], [0.5, 1]])) - 3 * s),
        t + 2 * s <= 1,
        t >= -1,
    ),
    "numbered variables": (
        r"""$$\begin{aligned} \max \quad & 3x_1 + 5x_2 \\ \text{s.t.} \quad & x_1 \le 4 \\ & 2x_2 \le 12 \\
        & 3x_1 + 2x_2 \le 18 \\ & x_1, x_2 \ge 0 \end{aligned}$$""",
        {},
        high(3 * t + 5 * s),
        t <= 4,
        2 * s <= 12,
        3 * t + 2 * s <= 18,
        t >= 0,
        s >= 0,
    ),
}


@pytest.mark.parametrize("name", PRIMALS)
def test_the_optimum_is_cvxpys(name):
    notes, data, objective, *constraints = PRIMALS[name]
    problem = problem_from("\n".join(line.strip() for line in notes.splitlines()))
    result = solve_dual(dualise(problem), data)
    expected = cp.Problem(objective, constraints).solve(cp.CLARABEL)
    assert result.status == "optimal"
    assert (result.primal_value, result.dual_value) == pytest.approx((expected, expected), rel=1e-6, abs=1e-7)
