"""Claims with known answers: each is a name, a goal and a way to make its setting."""

from functools import partial

from sympy import exp, log, sign, sqrt

from derive.algebra.expr import Absolute, AllOf, AnyOf, Compare, Entry, Exists, Greatest, Maximum, Total
from tests.duality.primals import (
    C,
    a,
    alpha,
    b,
    beta,
    c,
    distance,
    e,
    eps,
    eq,
    ge,
    hinge,
    i,
    j,
    k,
    le,
    margin,
    n,
    rho,
    ridge,
    score,
    t,
    w,
    x,
    xi,
    y,
    zeta,
)
from tests.prove.settings import derived, gt, lt, optimum, setting, stationary, when, where

hard, soft = partial(optimum, "hard-margin"), partial(optimum, "soft-margin")
hard_dual, soft_dual = partial(stationary, "hard-margin"), partial(stationary, "soft-margin")
hard_anywhere = partial(setting, "hard-margin")

new = Entry("new", k)
gram = Total(x(i, k) * x(j, k), k)
other_score = Total(w(k) * x(j, k), k)
dual_value = Total(alpha(i), i) - Total(alpha(i) * alpha(j) * y(i) * y(j) * gram, i, j) / 2
lagrangian = ridge - Total(alpha(i) * (margin - 1), i)
support, free = gt(alpha(i), 0), AllOf(gt(alpha(i), 0), lt(alpha(i), C))
decision = Total(w(k) * new, k) + b
support_decision = Total(where(support) * alpha(i) * y(i) * Total(x(i, k) * new, k), i) + b
support_score = Total(where(gt(alpha(j), 0)) * alpha(j) * y(j) * gram, j)
midpoint = -(-Greatest(-score, eq(y(i), 1), i) + Greatest(score, eq(y(i), -1), i)) / 2
pair = support, eq(y(i), 1), gt(alpha(j), 0), eq(y(j), -1)


def mean(term, among):
    return Total(where(among) * term, i) / Total(where(among), i)


def on_own(name, make=optimum):
    return partial(make, name)


TRUE = {
    "expansion": (eq(lagrangian, ridge - Total(alpha(j) * y(j) * (other_score + b) - alpha(j), j)), hard_anywhere),
    "substitution": (eq(lagrangian, dual_value), hard_dual),
    "soft substitution": (eq(derived("soft-margin").lagrangian, dual_value), soft_dual),
    "box": (AllOf(ge(alpha(i), 0), le(alpha(i), C)), soft_dual),
    "balance": (eq(Total(where(eq(y(i), 1)) * alpha(i), i), Total(where(eq(y(i), -1)) * alpha(i), i)), hard_dual),
    "slackness": (eq(alpha(i) * (1 - margin), 0), hard),
    "support lies on the margin": (when(support, eq(margin, 1)), hard),
    "beyond the margin": (when(gt(margin, 1), eq(alpha(i), 0)), hard),
    "bias": (when(support, eq(b, y(i) - score)), hard),
    "bias by division": (when(support, eq(b, 1 / y(i) - score)), hard),
    "bias from a pair": (when(*pair, eq(b, -(score + other_score) / 2)), hard),
    "bias as a midpoint": (eq(b, midpoint), hard),
    "bias as a mean": (eq(b, mean(y(i) - score, support)), hard),
    "mean over a union": (eq(b, mean(y(i) - score, AnyOf(support, eq(margin, 1)))), hard),
    "norm": (eq(2 * ridge, Total(alpha(i), i)), hard),
    "no gap": (eq(ridge, dual_value), hard),
    "width": (eq(1 / sqrt(2 * ridge), 1 / sqrt(Total(alpha(i), i))), hard),
    "weights over the support": (eq(w(k), Total(where(support) * alpha(i) * y(i) * x(i, k), i)), hard),
    "decision": (eq(decision, support_decision), hard),
    "predicted label": (eq(sign(decision), sign(support_decision)), soft),
    "training labels": (eq(sign(score + b), y(i)), hard),
    "a support vector exists": (Exists(support, i), hard),
    "least margin": (eq(-Greatest(-margin, AllOf(), i), 1), hard),
    "weights are not zero": (gt(ridge, 0), hard),
    "soft zero": (when(eq(alpha(i), 0), ge(margin, 1)), soft),
    "soft bound": (when(eq(alpha(i), C), le(margin, 1)), soft),
    "soft free": (when(free, eq(margin, 1)), soft),
    "soft bias": (when(free, eq(b, y(i) - support_score)), soft),
    "soft bias as a mean": (eq(b, mean(y(i) - support_score, free)), soft),
    "soft slack": (eq(xi(i), hinge), soft),
    "soft slackness": (eq((C - alpha(i)) * xi(i), 0), soft),
    "soft no gap": (eq(ridge + C * Total(xi(i), i), dual_value), soft),
    "hinge no gap": (eq(ridge + C * Total(hinge, i), dual_value), soft),
    "slack counts errors": (ge(Total(xi(i), i), Total(where(le(margin, 0)), i)), soft),
    "soft norm": (le(2 * ridge, Total(alpha(i), i)), soft),
    "lagrangian below objective": (le(lagrangian, ridge), partial(setting, "hard-margin", "primal", "dual")),
    "svr one side": (eq(alpha(i) * beta(i), 0), on_own("svr")),
    "svr inside the tube": (when(lt(Absolute(e(i) - score - b), eps), eq(alpha(i) + beta(i), 0)), on_own("svr")),
    "svr bias": (when(free, eq(b, e(i) - score - eps)), on_own("svr")),
    "svr slacks": (eq(xi(i) * zeta(i), 0), on_own("svr")),
    "svdd centre": (eq(a(k), Total(alpha(i) * x(i, k), i)), on_own("svdd", stationary)),
    "svdd radius": (when(free, eq(t, distance)), on_own("svdd")),
    "svdd share": (le(alpha(i), 1), on_own("svdd", stationary)),
    "nu bounds errors": (when(gt(rho, 0), le(Total(where(gt(xi(i), 0)), i) / n, C)), on_own("nu-svm")),
    "nu bounds support": (ge(Total(where(support), i) / n, C), on_own("nu-svm")),
    "water level": (eq(w(k), Maximum(0 * C, 1 / Entry("beta") - c(k))), on_own("water-filling")),
    "tangent": (ge(exp(b), 1 + b), hard_anywhere),
    "logarithms": (eq(log(C * exp(b)), log(C) + b), on_own("soft-margin", setting)),
    "cauchy-schwarz": (le(score**2, 2 * ridge * Total(x(i, k) ** 2, k)), hard_anywhere),
}

FALSE = {
    "sign in the lagrangian": (eq(lagrangian, ridge - Total(alpha(i) * (margin + 1), i)), hard_anywhere),
    "substitution without stationarity": (eq(lagrangian, dual_value), hard_anywhere),
    "half the multipliers": (eq(dual_value, Total(alpha(i), i) / 2), hard_dual),
    "true for two samples": (eq(Total(alpha(i) ** 2, i), Total(alpha(i), i) ** 2 / 2), hard_dual),
    "open box": (lt(alpha(i), C), soft_dual),
    "on the margin means support": (when(eq(margin, 1), support), hard),
    "zero means strictly beyond": (when(eq(alpha(i), 0), gt(margin, 1)), hard),
    "bias of any support vector": (when(support, eq(b, y(i) - score)), soft),
    "soft midpoint": (eq(b, midpoint), soft),
    "soft pair": (when(*pair, eq(b, -(score + other_score) / 2)), soft),
    "soft mean over the support": (eq(b, mean(y(i) - score, support)), soft),
    "soft norm": (eq(2 * ridge, Total(alpha(i), i)), soft),
    "bias with a wrong sign": (when(support, eq(b, y(i) + score)), hard),
    "bound reversed": (when(eq(alpha(i), C), ge(margin, 1)), soft),
    "bound is strict": (when(eq(alpha(i), C), lt(margin, 1)), soft),
    "a free vector exists": (Exists(free, i), soft),
    "free vectors are enough": (eq(w(k), Total(where(free) * alpha(i) * y(i) * x(i, k), i)), soft),
    "either extreme": (AnyOf(eq(alpha(i), 0), eq(alpha(i), C)), soft),
    "svr bias with a wrong sign": (when(free, eq(b, e(i) - score + eps)), on_own("svr")),
    "svr tube around twice the target": (when(lt(Absolute(2 * e(i) - score - b), eps), eq(alpha(i), 0)), on_own("svr")),
    "svdd outside": (when(support, eq(t, distance)), on_own("svdd")),
    "water without its floor": (eq(w(k), 1 / Entry("beta") - c(k)), on_own("water-filling")),
    "logarithm of a sum": (eq(log(C + 1), log(C)), on_own("soft-margin", setting)),
    "never on the boundary": (Compare(decision, "!=", 17), hard),
}
