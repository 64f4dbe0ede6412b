"""Hypotheses from a course on convex duality, each with claims that are proved, only true, and false."""

from fractions import Fraction
from typing import NamedTuple

from sympy import S, exp, log, oo

from derive.algebra.build import any_norm, applied, conjugate, in_cone, indicator
from derive.algebra.derivative import chain_rule
from derive.algebra.expr import AllOf, AnyOf, Compare, Entry, ForAll, Holds, Implies, Index, Maximum, Total
from derive.algebra.quantity import Bound
from derive.prove import Setting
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
    psd,
    summed,
    trace,
)


class Case(NamedTuple):
    setting: Setting
    proved: list
    true: list
    false: list


def case(hypotheses=(), variables="", multipliers="", proved=(), true=(), false=(), **facts):
    quantities = declared([*hypotheses, *proved, *true, *false], variables, multipliers, **facts)
    return Case(Setting(quantities, tuple(hypotheses)), list(proved), list(true), list(false))


def eq(left, right=0):
    return holds(left, "=", right)


def ge(left, right=0):
    return holds(left, ">=", right)


def gradient(expr, name, axis):
    return Tensor((axis,), lambda index: chain_rule(expr, Entry(name, index)))


i, j, k, h = Index("i", m), Index("j", m), Index("k", n), Index("l", n)
A, b, c, x, z = named("A", m, n), named("b", m), named("c", n), named("x", n), named("z", n)
y, nu, lam = named("y", m), named("nu", m), named("lambda", m)
B, M, X, Z, C, W = (named(name, n, n) for name in "BMXZCW")
rho, s, t, u, a = (Entry(name) for name in ("rho", "s", "t", "u", "a"))
positive, symmetric = {"low": POSITIVE}, {"symmetric": True}
ridge, kernel = inv(A.T @ A + eye(n) * rho), inv(A @ A.T + eye(m) * rho)

P, q, r, Ps, qs, rs = named("P", n, n), named("q", n), Entry("r"), named("Q", m, n, n), named("v", m, n), named("w", m)
P_of, q_of = P + summed(Ps[j] * lam[j], j), q + summed(qs[j] * lam[j], j)
quadric = x @ Ps[i] @ x / 2 + qs[i] @ x + rs[i]
qcqp_lagrangian = x @ P @ x / 2 + q @ x + r + Total(lam[i] * quadric, i)

As = named("A", m, n, n)
lifted = summed(As[j] * y[j], j)
scatter = summed(outer(A[j], A[j]) * lam[j], j)
f, K = Entry("f"), Entry("K")
plan, cost = named("P", m, n), named("D", m, n)
x1, x2, p1, p2, income = (Entry(name) for name in ("x_1", "x_2", "p_1", "p_2", "I"))
feasible_lp = ForAll(Compare((A.T @ y + c)[k], "=", 0), k)
G = named("G", m, m)
triangle = Total(Holds(Compare(j, "<", i)) * y[i] * y[j], i, j)
Us, cs = named("U", m, n), named("e", m, n)
inside, radius = As[i] @ x + qs[i], cs[i] @ x + b[i]

CASES = {
    "inverses": case(
        proved=[
            eq(M @ inv(M), eye(n)),
            eq(inv(M + B) @ (M + B), eye(n)),
            eq(inv(M @ B), inv(B) @ inv(M)),
            eq(inv(M.T), inv(M).T),
            eq(inv(inv(M + B)), M + B),
            eq(inv(M / rho + eye(n)), inv(M + eye(n) * rho) * rho),
            eq(ridge @ A.T, A.T @ kernel),
            eq(x @ ridge @ A.T @ b, x @ A.T @ kernel @ b),
            eq(inv(M) - inv(B), inv(M) @ (B - M) @ inv(B)),
            eq(inv(M + outer(x, z)), inv(M) - outer(inv(M) @ x, z @ inv(M)) / (1 + z @ inv(M) @ x)),
            eq(ridge, (eye(n) - A.T @ kernel @ A) / rho),
            eq(det(M @ B.T), det(B) * det(M)),
            eq(log(det(inv(M))), -log(det(M))),
            eq(log(det(M * rho)), n * log(rho) + log(det(M))),
            psd(A.T @ A + eye(n) * rho, strictly=True),
            psd(ridge),
        ],
        true=[eq(det(eye(n) + outer(x, z)), 1 + x @ z)],
        false=[
            eq(inv(M @ B), inv(M) @ inv(B)),
            eq(inv(M), inv(M).T),
            eq(inv(M + B), inv(M) + inv(B)),
            eq(det(M * 2), 2 * det(M)),
            psd(A.T @ A, strictly=True),
            psd(A.T @ A - eye(n) * rho),
        ],
        rho=positive,
    ),
    "ridge": case(
        [eq(A.T @ (A @ x - b) + x * rho)],
        "x",
        proved=[eq(x, ridge @ A.T @ b)],
        true=[eq(x, A.T @ kernel @ b)],
        false=[eq(x, ridge @ A.T @ b * rho), eq(x, inv(A.T @ A - eye(n) * rho) @ A.T @ b)],
        rho=positive,
    ),
    "least norm": case(
        [eq(x * 2 + A.T @ nu), eq(A @ x, b)],
        "x",
        "nu",
        proved=[eq(nu, inv(A @ A.T) @ b * -2), eq(x, A.T @ inv(A @ A.T) @ b)],
        false=[eq(nu, -inv(A @ A.T) @ b)],
    ),
    "qcqp": case(
        [eq(P_of @ x + q_of), ge(lam), ge(-quadric), eq(lam[i] * quadric)],
        "x",
        "lambda",
        proved=[
            eq(x, -inv(P_of) @ q_of),
            eq(qcqp_lagrangian, -(q_of @ inv(P_of) @ q_of) / 2 + r + lam @ rs),
            psd(P_of, strictly=True),
        ],
        false=[eq(qcqp_lagrangian, -(q_of @ P_of @ q_of) / 2 + r + lam @ rs), eq(x, -inv(P) @ q_of)],
        P={"definite": "positive"},
        Q={"definite": "semi"},
    ),
    "linear program": case(
        [holds(A @ x, "<=", b), ge(x), ge(A.T @ y, c), ge(y)],
        "x",
        "y",
        proved=[ge(b @ y, c @ x), ge(y @ (b - A @ x))],
        false=[ge(c @ x, b @ y)],
    ),
    "semidefinite program": case(
        [psd(X), psd(Z), eq(C - lifted, Z), eq(trace(As[i] @ X), b[i]), eq(trace(Z @ X))],
        "X",
        "y Z",
        proved=[psd(C - lifted), eq(trace(C @ X), b @ y)],
        false=[psd(lifted - C), eq(trace(C @ X), -(b @ y)), eq(Z), eq(X)],
        **dict.fromkeys("XZCA", symmetric),
    ),
    "semidefinite bound": case(
        [psd(X), psd(C - lifted), eq(trace(As[i] @ X), b[i])],
        "X",
        "y",
        proved=[ge(trace(C @ X), b @ y), ge(x @ X @ x)],
        false=[eq(trace(C @ X), b @ y), ge(X), eq(X @ (C - lifted), (C - lifted) @ X)],
        **dict.fromkeys("XCA", symmetric),
    ),
    "partitioning": case(
        [psd(W + diag(z))], "", "z", proved=[psd(W * 2 + diag(z * 2))], false=[psd(W - diag(z)), psd(W)], W=symmetric
    ),
    "cone program": case(
        [in_cone((A @ x - b).whole, K), in_cone(y.whole, K, dual=True), eq(A.T @ y, c)],
        "x",
        "y",
        proved=[ge(y @ (A @ x - b)), ge(c @ x, b @ y)],
        false=[in_cone(y.whole, K), ge(y), eq(c @ x, b @ y)],
    ),
    "optimum of a cone program": case(
        [in_cone((A @ x - b).whole, K), in_cone(y.whole, K, dual=True), eq(A.T @ y, c), eq(y @ (A @ x - b))],
        "x",
        "y",
        proved=[eq(c @ x, b @ y)],
        false=[eq(c @ x, -(b @ y)), eq(y[i] * (A @ x - b)[i])],
    ),
    "second-order cone program": case(
        [
            ge(radius, length(inside)),
            ge(lam[i], length(Us[i])),
            eq(c + summed(As[j].T @ Us[j] - cs[j] * lam[j], j)),
            eq(Us[i] @ inside, lam[i] * radius),
        ],
        "x",
        "U lambda",
        proved=[eq(c @ x, Total(qs[i] @ Us[i] - b[i] * lam[i], i))],
        false=[eq(c @ x, Total(qs[i] @ Us[i] + b[i] * lam[i], i))],
    ),
    "covering ellipsoid": case(
        [eq(inv(X), scatter), ge(lam), ge(1 - A[i] @ X @ A[i]), eq(lam[i] * (A[i] @ X @ A[i] - 1))],
        "X",
        "lambda",
        true=[eq(X, inv(scatter)), eq(lam @ ones(m), n), eq(-log(det(X)), log(det(scatter)) - lam @ ones(m) + n)],
        false=[eq(X, scatter), eq(-log(det(X)), log(det(scatter)) - lam @ ones(m) - n), eq(lam @ ones(m), 1)],
        X={"definite": "positive"},
    ),
    "entropic transport": case(
        [
            eq(cost[i][k] + rho * log(plan[i][k]) - y[i] - z[k]),
            eq(plan @ ones(n), b),
            eq(plan.T @ ones(m), c),
        ],
        "P",
        "y z",
        proved=[eq(plan[i][k], exp((y[i] + z[k] - cost[i][k]) / rho))],
        false=[eq(plan[i][k], exp((y[i] + z[k] + cost[i][k]) / rho)), eq(plan[i][k], exp(y[i] + z[k] - cost[i][k]))],
        rho=positive,
    ),
    "water-filling": case(
        [ge(x), eq(x @ ones(n), 1), ge(z), eq(z[k] * x[k]), eq(1 / (x[k] + c[k]) + z[k], t)],
        "x",
        "z t",
        proved=[eq(x[k], Maximum(S.Zero, 1 / t - c[k]))],
        false=[eq(x[k], Maximum(S.Zero, 1 / t + c[k])), eq(x[k], 1 / t - c[k])],
        c=positive,
    ),
    "Cobb-Douglas": case(
        [
            eq(a * x1 ** (a - 1) * x2 ** (1 - a), t * p1),
            eq((1 - a) * x1**a * x2**-a, t * p2),
            eq(p1 * x1 + p2 * x2, income),
        ],
        "x_1 x_2",
        "t",
        proved=[eq(a / (1 - a) * x2 / x1, p1 / p2), eq(x1, a * income / p1), eq(x2, (1 - a) * income / p2)],
        true=[eq(t, (a / p1) ** a * ((1 - a) / p2) ** (1 - a))],
        false=[eq(a / (1 - a) * x1 / x2, p1 / p2), eq(x1, a * income / p2), eq(x1, (1 - a) * income / p1)],
        a={"low": POSITIVE, "high": Bound(Fraction(1), strict=True)},
        **dict.fromkeys(("p_1", "p_2", "I"), positive),
    ),
    "box": case(
        [eq(t * u, a), eq(s * u, 2 * a), eq(s * t, 3 * a), eq(s + 2 * t + 3 * u, 18)]
        + [holds(side, ">") for side in (s, t, u)],
        "s t u",
        "a",
        proved=[AllOf(eq(s, 6), eq(t, 3), eq(u, 2))],
        false=[eq(u, 3)],
    ),
    "circle": case(
        [eq(2 * a * s, 3), eq(2 * a * t, 4), eq(s**2 + t**2, 1)],
        "s t",
        "a",
        proved=[AnyOf(eq(a, S(5) / 2), eq(a, -S(5) / 2))],
        false=[eq(a, S(5) / 2), eq(a, -S(5) / 2)],
    ),
    "irrational optimum": case(
        [eq(2 * a * s, 1), eq(2 * a * t, 1), eq(s**2 + t**2, 1), ge(a)],
        "s t",
        "a",
        proved=[eq(s, 1 / S(2) ** S.Half)],
        false=[eq(s, S.Half)],
    ),
    "unspecified functions": case(
        proved=[
            eq(gradient(applied(f, (B @ x + c).whole), "x", n), B.T @ gradient(applied(f, (B @ x + c).whole), "c", n)),
            eq(applied(f, (x * 2 - x).whole), applied(f, x.whole)),
            ge(applied(f, x.whole) + conjugate(f, z.whole), x @ z),
            Implies(ForAll(eq(x[k], z[k]), k), eq(applied(f, x.whole), applied(f, z.whole))),
        ],
        true=[
            eq(
                conjugate(f, gradient(applied(f, x.whole), "x", n).whole),
                x @ gradient(applied(f, x.whole), "x", n) - applied(f, x.whole),
            )
        ],
        false=[
            eq(conjugate(f, z.whole), conjugate(f, (-z).whole)),
            eq(applied(f, (B @ x).whole), applied(f, x.whole)),
            eq(applied(f, x.whole) + conjugate(f, z.whole), x @ z),
        ],
        f={"role": "function"},
    ),
    "Fenchel": case(
        [eq(gradient(applied(f, x.whole), "x", n) + A.T @ lam), ge(lam), ge(b, A @ x), eq(lam[i] * (A @ x - b)[i])],
        "x",
        "lambda",
        true=[eq(applied(f, x.whole), -conjugate(f, (-A.T @ lam).whole) - b @ lam)],
        false=[eq(applied(f, x.whole), -conjugate(f, (A.T @ lam).whole) - b @ lam)],
        f={"role": "function"},
    ),
    "norms": case(
        [holds(any_norm((A.T @ nu).whole, dual=True), "<=", 1), eq(A @ x, b)],
        "x",
        "nu",
        proved=[
            ge(1, any_norm((-A.T @ nu).whole, dual=True)),
            eq(any_norm((x * -2).whole), 2 * any_norm(x.whole)),
            ge(any_norm(x.whole), b @ nu),
        ],
        true=[ge(any_norm(x.whole) + any_norm(z.whole), any_norm((x + z).whole))],
        false=[ge(1, any_norm((A.T @ nu).whole)), eq(any_norm(x.whole), length(x))],
    ),
    "indicators": case(
        proved=[
            eq(b @ y - indicator(feasible_lp), b @ y - (A.T @ y + c) @ x - 2 * indicator(feasible_lp)),
            eq(indicator(AllOf(ge(s), ge(t))), indicator(ge(s)) + indicator(ge(t))),
            ge(indicator(ge(s)), -s),
            Implies(holds(s, "<"), eq(log(s) + indicator(holds(s, ">")), oo)),
        ],
        false=[
            eq(indicator(ge(s)), indicator(ge(-s))),
            eq(indicator(ge(s)), 0),
            eq(b @ y - indicator(feasible_lp), -(b @ y) - indicator(feasible_lp)),
        ],
    ),
    "ranges": case(
        proved=[
            eq(Total(Holds(Compare(i, "!=", j)) * G[i][j], i, j), Total(G[i][j], i, j) - trace(G)),
            eq(2 * triangle + y @ y, (y @ ones(m)) ** 2),
            eq(Total(Holds(Compare(j, "<=", i)) * y[i] * y[j], i, j), triangle + y @ y),
            eq(Total(Holds(Compare(i, ">=", 3)) * y[i], i), y @ ones(m) - Total(Holds(Compare(i, "<", 3)) * y[i], i)),
            eq(Holds(Compare(i, ">", 2)), Holds(Compare(i, ">=", 3))),
            Implies(Compare(j, "<", i), Compare(i, ">=", 2)),
        ],
        false=[
            eq(2 * Total(Holds(Compare(j, "<", i)) * G[i][j], i, j) + trace(G), Total(G[i][j], i, j)),
            eq(Total(Holds(Compare(i, ">=", 3)) * y[i], i), Total(Holds(Compare(i, ">=", 2)) * y[i], i)),
        ],
    ),
}
