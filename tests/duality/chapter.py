"""The problems of a chapter on convex duality, each with the dual that the textbooks give it."""

from typing import NamedTuple

from sympy import Rational, S, exp, log

from derive.algebra.build import any_norm, applied, conjugate, in_cone, indicator
from derive.algebra.expr import Absolute, Compare, Entry, ForAll, Holds, Index, Total
from derive.duality.problem import Constraint, Problem
from tests.algebra.matrices import (
    POSITIVE,
    Tensor,
    declared,
    det,
    diag,
    eye,
    holds,
    inv,
    length,
    m,
    n,
    named,
    ones,
    outer,
    p,
    psd,
    summed,
    trace,
)


class Textbook(NamedTuple):
    problem: Problem
    objective: object
    constraints: list


def primal(variables, objective, sense="min", facts=None, **constraints):
    """Each constraint comes under the name of its multiplier. A name that starts with _ is left to the dualiser."""
    quantities = declared([objective, *constraints.values()], variables, **facts or {})
    rows = (Constraint(c, "" if name[0] == "_" else name) for name, c in constraints.items())
    return Problem(sense, objective, tuple(rows), tuple(q for q in quantities if q.name != "K"))


def eq(left, right=0):
    return holds(left, "=", right)


def ge(left, right=0):
    return holds(left, ">=", right)


def le(left, right=0):
    return holds(left, "<=", right)


i, j, k, h, c_ = Index("i", m), Index("j", m), Index("k", n), Index("l", n), Index("c", p)
A, b, c, x = named("A", m, n), named("b", m), named("c", n), named("x", n)
nu, mu, alpha = named("nu", m), named("mu", m), named("alpha", m)
X, C, W, P, Z = (named(name, n, n) for name in "XCWPZ")
As, Qs, qs, rs = named("A", m, n, n), named("Q", m, n, n), named("v", m, n), named("w", m)
Bs, bs, cs, us = named("B", m, p, n), named("e", m, p), named("g", m, n), named("alpha", m, p)
t, r, rho, f, g, K = (Entry(name) for name in ("t", "r", "rho", "f", "g", "K"))
symmetric, positive, family, function = {"symmetric": True}, {"low": POSITIVE}, {"shown": 1}, {"role": "function"}
P_of, q_of = P + summed(Qs[j] * mu[j], j), c + summed(qs[j] * mu[j], j)
spins = named("nu", n)
w, xi, eta = named("w", p, n), named("xi", m), named("eta", m, p)
own = Tensor((m, p), lambda sample, label: Holds(Compare(Entry("y", sample), "=", label)))
other = Index("d", p)
coefficients = Tensor((m, p), lambda sample, label: rho * own[sample][label] - eta[sample][label])
plan, cost, columns = named("P", m, n), named("D", m, n), named("beta", n)
x1, x2, y1, y2, y3 = (Entry(name) for name in ("x_1", "x_2", "y_1", "y_2", "y_3"))

CHAPTER = {
    "semidefinite": Textbook(
        primal("X", trace(C @ X), nu=eq(b[i], trace(As[i] @ X)), _=psd(X), facts=dict.fromkeys("CA", symmetric)),
        b @ nu,
        [psd(C - summed(As[j] * nu[j], j))],
    ),
    "matrix inequality": Textbook(
        primal(
            "x", b @ named("x", m), Z=psd(C - summed(As[j] * Entry("x", j), j)), facts=dict.fromkeys("CA", symmetric)
        ),
        -trace(C @ Z),
        [psd(Z), eq(trace(As[i] @ Z) + b[i])],
    ),
    "largest eigenvalue": Textbook(
        primal("t", t, Z=psd(eye(n) * t - W), facts={"W": symmetric}), trace(W @ Z), [psd(Z), eq(trace(Z), 1)]
    ),
    "partitioning": Textbook(
        primal("x", x @ W @ x, nu=eq(x[k] ** 2, 1), facts={"W": symmetric}), -(spins @ ones(n)), [psd(W + diag(spins))]
    ),
    "relaxed partitioning": Textbook(
        primal("X", trace(W @ X), nu=eq(X[k][k], 1), facts={"W": symmetric, "X": {"definite": "semi"}}),
        -(spins @ ones(n)),
        [psd(W + diag(spins))],
    ),
    "principal component": Textbook(
        primal("x", x @ W @ x, "max", t=eq(x @ x, 1), facts={"W": symmetric}), -t, [psd(eye(n) * t - W)]
    ),
    "nearest semidefinite matrix": Textbook(
        primal("X", Total((X - W)[k][h] ** 2, k, h) / 2, Z=psd(X), facts={"W": symmetric}),
        -trace(Z @ Z) / 2 - trace(Z @ W),
        [psd(Z)],
    ),
    "second-order cone": Textbook(
        primal("x", c @ x, mu=le(length(Bs[i] @ x + bs[i]), cs[i] @ x + b[i]), facts=dict.fromkeys("eg", family)),
        Total(bs[i] @ us[i] - b[i] * mu[i], i),
        [ge(mu), eq(summed(Bs[j].T @ us[j] - cs[j] * mu[j], j) + c), le(length(us[i]), mu[i])],
    ),
    "robust linear program": Textbook(
        primal("x", c @ x, mu=le(A[i] @ x + rho * length(x), b[i]), facts={"rho": positive}),
        -(b @ mu),
        [ge(mu), le(length(c + A.T @ mu), rho * (mu @ ones(m)))],
    ),
    "qcqp": Textbook(
        primal(
            "x",
            x @ P @ x / 2 + c @ x + r,
            mu=le(x @ Qs[i] @ x / 2 + qs[i] @ x + rs[i]),
            facts={"P": {"definite": "positive"}, "Q": {"definite": "semi"}, "v": family, "w": family},
        ),
        -(q_of @ inv(P_of) @ q_of) / 2 + r + rs @ mu,
        [ge(mu)],
    ),
    "trust region": Textbook(
        primal("x", x @ W @ x + 2 * (c @ x), t=le(x @ x, 1), facts={"W": symmetric}),
        -(c @ inv(W + eye(n) * t) @ c) - t,
        [ge(t), psd(W + eye(n) * t, strictly=True)],
    ),
    "any norm": Textbook(
        primal("x", any_norm(x.whole), nu=eq(b, A @ x)), b @ nu, [le(any_norm((A.T @ nu).whole, dual=True), 1)]
    ),
    "norm approximation": Textbook(
        primal("x", any_norm((A @ x - b).whole)),
        -(b @ alpha),
        [eq(A.T @ alpha), le(any_norm(alpha.whole, dual=True), 1)],
    ),
    "3-norm": Textbook(
        primal("x", Total(Absolute(x[k]) ** 3, k) ** Rational(1, 3), nu=eq(b, A @ x)),
        b @ nu,
        [le(Total(Absolute((A.T @ nu)[k]) ** Rational(3, 2), k) ** Rational(2, 3), 1)],
    ),
    "Frobenius norm": Textbook(
        primal("X", Total(X[k][h] ** 2, k, h) ** S.Half, t=eq(1, trace(C @ X))),
        t,
        [le(Total((t * C[k][h]) ** 2, k, h) ** S.Half, 1)],
    ),
    "covering ellipsoid": Textbook(
        primal("X", log(det(inv(X))), mu=le(A[i] @ X @ A[i], 1), facts={"X": {"definite": "positive"}, "A": family}),
        log(det(summed(outer(A[j], A[j]) * mu[j], j))) - mu @ ones(m) + n,
        [ge(mu), psd(summed(outer(A[j], A[j]) * mu[j], j), strictly=True)],
    ),
    "analytic centre": Textbook(
        primal("x", -log(det(C - summed(As[j] * Entry("x", j), j))), facts=dict.fromkeys("CA", symmetric)),
        log(det(Z)) + n - trace(C @ Z),
        [psd(Z, strictly=True), eq(trace(As[i] @ Z))],
    ),
    "conjugate": Textbook(
        primal("x", applied(f, x.whole), mu=le(A @ x, b), facts={"f": function}),
        -conjugate(f, (-A.T @ mu).whole) - b @ mu,
        [ge(mu)],
    ),
    "Fenchel": Textbook(
        primal("x", applied(f, x.whole) + applied(g, (A @ x).whole), facts=dict.fromkeys("fg", function)),
        -conjugate(f, (-A.T @ alpha).whole) - conjugate(g, alpha.whole),
        [],
    ),
    "sum of losses": Textbook(
        primal("x", Total(applied(Entry("f", i), A[i] @ x), i) + x @ x / 2, facts={"f": function | family}),
        -Total(conjugate(Entry("f", i), alpha[i]), i) - (A.T @ alpha) @ (A.T @ alpha) / 2,
        [],
    ),
    "indicator": Textbook(
        primal("x", c @ x + indicator(ForAll(ge(x[k]), k)), nu=eq(b, A @ x)), b @ nu, [le(A.T @ nu, c)]
    ),
    "cone program": Textbook(
        primal("x", c @ x, nu=eq(b, A @ x), _=in_cone(x.whole, K)),
        b @ nu,
        [in_cone((c - A.T @ nu).whole, K, dual=True)],
    ),
    "family of cones": Textbook(
        primal("x", c @ x, alpha=in_cone((Bs[i] @ x + bs[i]).whole, Entry("K", i)), facts={"e": family}),
        -Total(bs[i] @ us[i], i),
        [in_cone(us[i].whole, Entry("K", i), dual=True), eq(summed(Bs[j].T @ us[j], j), c)],
    ),
    "multiclass": Textbook(
        primal(
            "w xi",
            Total(w[c_] @ w[c_], c_) / 2 + rho * Total(xi[i], i),
            eta=ge(Total(own[i][other] * (w[other] @ A[i]), other) - w[c_] @ A[i], 1 - own[i][c_] - xi[i]),
            facts={"rho": positive} | dict.fromkeys(("w", "xi", "A", "y"), family),
        ),
        Total(eta[i][c_] * (1 - own[i][c_]), i, c_) - trace(coefficients.T @ A @ A.T @ coefficients) / 2,
        [ge(eta[i][c_]), eq(Total(eta[i][c_], c_), rho)],
    ),
    "entropic transport": Textbook(
        primal(
            "P",
            Total(cost[i][k] * plan[i][k] + rho * plan[i][k] * (log(plan[i][k]) - 1), i, k),
            nu=eq(b, plan @ ones(n)),
            beta=eq(c, plan.T @ ones(m)),
            facts={"rho": positive},
        ),
        b @ nu + c @ columns - rho * Total(exp((nu[i] + columns[k] - cost[i][k]) / rho), i, k),
        [],
    ),
    "linear program in numbers": Textbook(
        primal(
            "x_1 x_2",
            3 * x1 + 5 * x2,
            "max",
            y_1=le(x1, 4),
            y_2=le(2 * x2, 12),
            y_3=le(3 * x1 + 2 * x2, 18),
            _1=ge(x1),
            _2=ge(x2),
        ),
        -(4 * y1 + 12 * y2 + 18 * y3),
        [ge(y1 + 3 * y3, 3), ge(2 * y2 + 2 * y3, 5), ge(y1), ge(y2), ge(y3)],
    ),
    "linear program with mixed signs": Textbook(
        primal("x t", c @ x + r * t, mu=ge(A @ x + rs * t, b), _=le(x)),
        b @ mu,
        [ge(mu), ge(A.T @ mu, c), eq(rs @ mu, r)],
    ),
}
