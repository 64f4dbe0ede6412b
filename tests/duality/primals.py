"""Primal problems built from the nodes directly, so that the dualiser is tested apart from the reader."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from sympy import S, Tuple, exp, log, sqrt
from sympy.core.symbol import Str

from derive.algebra.expr import Absolute, AllOf, Compare, Entry, Greatest, Index, Maximum, Opaque, Total, size
from derive.algebra.quantity import Bound, Quantity
from derive.duality.problem import Constraint, Problem

n, d = size("n"), size("d")
i, j, k, h = Index("i", n), Index("j", n), Index("k", d), Index("l", d)
x, y, w, xi, zeta, c, q, p, e, a, u, A, P, M, T = (
    partial(Entry, name) for name in ["x", "y", "w", "xi", "xi_star", "c", "q", "p", "e", "a", "u", "A", "P", "M", "T"]
)
alpha, beta, mu, nu = (partial(Entry, name) for name in ("alpha", "beta", "mu", "nu"))
b, C, rho, R, eps, s, t = (Entry(name) for name in ("b", "C", "rho", "R", "varepsilon", "s", "t"))
POSITIVE = Bound(Fraction(0), strict=True)
FACTS = {
    "y": {"signs": True},
    "C": {"low": POSITIVE},
    "c": {"low": POSITIVE},
    "varepsilon": {"low": POSITIVE},
    "P": {"definite": "positive"},
}
HALF = S.Half


def ge(left, right):
    return Compare(left, ">=", right)


def le(left, right):
    return Compare(left, "<=", right)


def eq(left, right):
    return Compare(left, "=", right)


def problem(variables, objective, *relations, sense="min", facts=FACTS):
    """Shapes come from use. Samples show their first index; A, P and vectors over features show none."""
    entries = {entry.name: entry for node in (objective, *relations) for entry in sorted(node.atoms(Entry), key=str)}
    names = [*variables.split(), *(name for name in entries if name not in variables.split())]
    quantities = []
    for name in names:
        axes = tuple(index.size for index in entries[name].indices)
        shown = 2 if name in "MT" else int(axes[:1] == (n,) and name not in "Au")
        if name in variables.split():
            quantities.append(Quantity(name, axes, "variable", shown=shown))
        else:
            quantities.append(Quantity(name, axes, shown=shown, **facts.get(name, {})))
    return Problem(sense, objective, tuple(map(Constraint, relations)), tuple(quantities))


def norm2(body):
    return Total(body**2, k)


score = Total(w(k) * x(i, k), k)
margin = y(i) * (score + b)
ridge = norm2(w(k)) / 2
image = Total(A(i, k) * w(k), k)
misfit = u(i) - image
hinge = Maximum(S.Zero, 1 - margin)
slack = ge(margin, 1 - xi(i)), ge(xi(i), 0)
linear = Total(q(k) * w(k), k)
form = Total(w(k) * P(k, h) * w(h), k, h) / 2
one_norm = Total(Absolute(w(k)), k)
simplex = ge(w(k), 0), eq(Total(w(k), k), 1)
tube = le(e(i) - score - b, eps + xi(i)), le(score + b - e(i), eps + zeta(i)), ge(xi(i), 0), ge(zeta(i), 0)
distance = norm2(x(i, k) - a(k))


def _abstract():
    def of(name, *indices):
        return Opaque(Entry(name, *indices), Tuple(Str("w")))

    functions = Quantity("f_0", (), "function"), Quantity("f", (n,), "function", shown=1)
    return Problem("min", of("f_0"), (Constraint(le(of("f", i), 0)),), (Quantity("w", (d,), "variable"), *functions))


abstract = _abstract()

CONVEX: dict[str, Callable[[], Problem]] = {
    "hard-margin": lambda: problem("w b", ridge, ge(margin, 1)),
    "soft-margin": lambda: problem("w b xi", ridge + C * Total(xi(i), i), *slack),
    "weighted": lambda: problem("w b xi", ridge + Total(c(i) * xi(i), i), *slack),
    "no-bias": lambda: problem("w xi", ridge + C * Total(xi(i), i), ge(y(i) * score, 1 - xi(i)), slack[1]),
    "regularised-bias": lambda: problem("w b xi", ridge + b**2 / 2 + C * Total(xi(i), i), *slack),
    "squared-slack": lambda: problem("w b xi", ridge + C * Total(xi(i) ** 2, i) / 2, *slack),
    "hinge": lambda: problem("w b", C * ridge + Total(hinge, i) / n),
    "squared-hinge": lambda: problem("w b", ridge + C * Total(hinge**2, i)),
    "l1-svm": lambda: problem("w b xi", one_norm + C * Total(xi(i), i), *slack),
    "ls-svm": lambda: problem("w b e", ridge + C * Total(e(i) ** 2, i) / 2, eq(margin, 1 - e(i))),
    "nu-svm": lambda: problem(
        "w b xi rho", ridge - C * rho + Total(xi(i), i) / n, ge(margin, rho - xi(i)), slack[1], ge(rho, 0)
    ),
    "one-class": lambda: problem("w xi rho", ridge + Total(xi(i), i) / (C * n) - rho, ge(score, rho - xi(i)), slack[1]),
    "svr": lambda: problem("w b xi xi_star", ridge + C * Total(xi(i) + zeta(i), i), *tube),
    "nu-svr": lambda: problem(
        "w b xi xi_star varepsilon", ridge + C * (eps / 2 + Total(xi(i) + zeta(i), i) / n), *tube, ge(eps, 0)
    ),
    "insensitive": lambda: problem("w b", ridge + C * Total(Maximum(S.Zero, Absolute(e(i) - score - b) - eps), i)),
    "hard-tube": lambda: problem("w b", ridge, le(Absolute(e(i) - score - b), 9 * eps)),
    "svdd": lambda: problem("a t xi", t + C * Total(xi(i), i), le(distance, t + xi(i)), slack[1]),
    "svdd-radius": lambda: problem("a R xi", R**2 + C * Total(xi(i), i), le(distance, R**2 + xi(i)), slack[1]),
    "logistic": lambda: problem("w b", ridge + C * Total(log(1 + exp(-margin)), i)),
    "exp-loss": lambda: problem("w b", ridge + C * Total(exp(-margin), i)),
    "lasso": lambda: problem("w", Total(misfit**2, i) / 2 + C * one_norm),
    "elastic-net": lambda: problem("w", Total(misfit**2, i) / 2 + C * one_norm + eps * ridge),
    "ridge": lambda: problem("w", Total(misfit**2, i) + C * norm2(w(k))),
    "huber": lambda: problem("w e", Total(e(i) ** 2 / 2 + C * Absolute(misfit - e(i)), i)),
    "chebyshev": lambda: problem("w", Greatest(Absolute(misfit), AllOf(), i)),
    "two-norm": lambda: problem("w", sqrt(Total(misfit**2, i)) + C * ridge),
    "log-sum-exp": lambda: problem("w", log(Total(exp(misfit), i)) + ridge),
    "least-norm": lambda: problem("w", norm2(w(k)), eq(image, u(i))),
    "basis-pursuit": lambda: problem("w", one_norm, eq(image, u(i))),
    "lp": lambda: problem("w", linear, eq(image, u(i)), ge(w(k), 0)),
    "lp-inequality": lambda: problem("w", linear, le(image, u(i))),
    "qp": lambda: problem("w", form + linear, le(image, u(i))),
    "qp-equality": lambda: problem("w", form + linear, eq(image, u(i))),
    "ball": lambda: problem("w", linear, le(norm2(w(k)), C)),
    "ellipsoid": lambda: problem("w", linear, le(form, 1)),
    "entropy": lambda: problem("w", -Total(w(k) * log(w(k)), k), eq(image, u(i)), simplex[1], sense="max"),
    "relative-entropy": lambda: problem("w", Total(w(k) * log(w(k) / c(k)), k), eq(image, u(i)), simplex[1]),
    "centring": lambda: problem("w", -Total(log(misfit), i)),
    "water-filling": lambda: problem("w", -Total(log(c(k) + w(k)), k), *simplex),
    "bits": lambda: problem("w", Total(log(1 + c(k) * w(k)) / log(2), k), *simplex, sense="max"),
    "reciprocal": lambda: problem("w", Total(c(k) / w(k), k), *simplex),
    "utility": lambda: problem("w", Total(c(k) * sqrt(w(k)), k), le(Total(w(k), k), 1), sense="max"),
    "quartic": lambda: problem("w", Total(w(k) ** 4, k), eq(image, u(i))),
    "simplex": lambda: problem("w", norm2(w(k) - q(k)) / 2, *simplex),
    "transport": lambda: problem(
        "T", Total(M(i, k) * T(i, k), i, k), eq(Total(T(i, k), k), e(i)), eq(Total(T(i, k), i), q(k)), ge(T(i, k), 0)
    ),
    "scalars": lambda: problem("s t", s**2 + t**2, ge(s + t, 1)),
    "coupled": lambda: problem("s t", s**2 + s * t + t**2, ge(s + 2 * t, 1)),
    "interval": lambda: problem("s", s**2 + 1, le((s - 2) * (s - 4), 0)),
    "disc": lambda: problem("s t", s + t, le(s**2 + t**2, 2)),
    "small-lp": lambda: problem("s t", 2 * s + 3 * t, ge(s + t, 1), ge(s, 0), ge(t, 0)),
    "norm-bound": lambda: problem("w", linear, le(sqrt(norm2(w(k))), C)),
    "residual-bound": lambda: problem("w", one_norm, le(Total(misfit**2, i), C / 9)),
    "exp-bound": lambda: problem("w", -Total(c(k) * w(k), k), le(Total(exp(w(k)), k), C)),
    "exp-square": lambda: problem("s", exp(s**2) - 3 * s),
    "two-functions": lambda: problem("s", s**2 + exp(s) + exp(-2 * s)),
    "binary-entropy": lambda: problem("w", Total(w(k) * (log(w(k)) + q(k)) + (1 - w(k)) * log(1 - w(k)), k)),
    "squared-one-norm": lambda: problem("w", one_norm**2 + linear),
    "nearest-pair": lambda: problem("w a", norm2(w(k) - a(k)), le(linear, -1), ge(Total(q(k) * a(k), k), 1)),
    "flat-valley": lambda: problem("s t", (s + t) ** 2 + s, ge(s, 1)),
    "line-fit": lambda: problem("s t", Total((u(i) - s * e(i) - t) ** 2, i), ge(s, 1)),
    "pinball": lambda: problem(
        "w",
        ridge + Total(C * Maximum(S.Zero, misfit) + (1 - C) * Maximum(S.Zero, -misfit), i),
        facts={"C": {"low": POSITIVE, "high": Bound(Fraction(1), strict=True)}},
    ),
    "widest-margin": lambda: problem("w b t", t, ge(margin, t), le(sqrt(norm2(w(k))), 1), sense="max"),
    "form-and-square": lambda: problem("w", form + C * ridge + linear, le(image, u(i))),
    "form-of-residual": lambda: problem(
        "s t", Total((s * q(k) + t - c(k)) * Total(P(k, h) * (s * q(h) + t - c(h)), h), k) + s**2 + t**2
    ),
    "concave-utility": lambda: problem("s t", log(s) + 2 * log(t), le(s + 3 * t, 2), sense="max"),
}
