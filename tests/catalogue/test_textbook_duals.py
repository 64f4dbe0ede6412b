"""Each entry, read from its notes and dualised, gives the dual that textbooks print, at every size."""

import pytest
from sympy import Rational, exp, log, sqrt

from derive.algebra.expr import Entry, Index, Inverse, Total, free_indices, size
from derive.algebra.normal import normal, vanishes
from derive.algebra.printing import text
from derive.catalogue import load_problem, names
from derive.duality.dualise import dualise

n, m, d, p = map(size, "nmdp")
# An index is named after its range, so that constraints compare whatever their letters.
i, r, k, f = (Index(axis.name, axis) for axis in (n, m, d, p))
j, s = Index("j", n), Index("s", m)
HALF = Rational(1, 2)
C, NU, LAMBDA = Entry("C"), Entry("nu"), Entry("lambda")
alpha, beta, y = Entry("alpha", i), Entry("beta", i), Entry("y", i)
row = Entry("alpha", r)
pulled = Total(Entry("A", r, i) * row, r)
mixed = Total(Entry("a", r, i) * row, r)
cost = Total(Entry("b", r) * row, r)
total, squares, balance = Total(alpha, i), Total(alpha**2, i), Total(alpha * y, i)


def length(weight):
    """‖Σ weight_i x_i‖²."""
    return Total(Total(weight * Entry("x", i, k), i) ** 2, k)


def box(value, low, high):
    return [value - low, high - value]


SVM = total - HALF * length(alpha * y)
BALL = Total(alpha * Entry("x", i, k) ** 2, i, k) - length(alpha)
shifted = Entry("q", i) + pulled
price = Entry("mu") - beta

# The objective, what is at least zero, and what is zero. An equality "left = right" enters as left - right.
TEXTBOOK = {
    "hard-margin": (SVM, [alpha], [balance]),
    "soft-margin": (SVM, box(alpha, 0, C), [balance]),
    "weighted-svm": (SVM, box(alpha, 0, Entry("c", i)), [balance]),
    "no-bias-svm": (SVM, box(alpha, 0, C), []),
    "squared-slack": (SVM - squares / (2 * C), [alpha], [balance]),
    "squared-hinge": (SVM - squares / (4 * C), [alpha], [balance]),
    "hinge": (total - length(alpha * y) / (2 * LAMBDA), box(alpha, 0, 1 / n), [balance]),
    "l1-svm": (total, box(alpha, 0, C) + box(Total(alpha * y * Entry("x", i, k), i), -1, 1), [balance]),
    "least-squares-svm": (-total - HALF * length(alpha * y) - squares / (2 * Entry("gamma")), [], [balance]),
    "nu-svm": (-HALF * length(alpha * y), [*box(alpha, 0, 1 / n), total - NU], [balance]),
    "logistic": (
        -HALF * length(alpha * y) - Total(alpha * log(alpha / C) + (C - alpha) * log((C - alpha) / C), i),
        box(alpha, 0, C),
        [balance],
    ),
    "one-class": (-HALF * length(alpha), box(alpha, 0, 1 / (NU * n)), [total - 1]),
    "svdd": (BALL, box(alpha, 0, C), [total - 1]),
    "enclosing-ball": (BALL, [alpha], [total - 1]),
    "svr": (
        -HALF * length(alpha - beta) + Total(y * (alpha - beta) - Entry("varepsilon") * (alpha + beta), i),
        box(alpha, 0, C) + box(beta, 0, C),
        [Total(alpha - beta, i)],
    ),
    "ridge": (-balance - squares / 4 - length(alpha) / (4 * LAMBDA), [], []),
    "lasso": (balance - HALF * squares, box(Total(Entry("X", i, f) * alpha, i), -LAMBDA, LAMBDA), []),
    "least-norm": (-Total(pulled**2, i) / 4 - cost, [], []),
    "basis-pursuit": (-cost, box(pulled, -1, 1), []),
    "linear-program": (-cost, [pulled + Entry("c", i)], []),
    "quadratic-program": (
        -HALF * Total(shifted * Inverse("P", i, j) * shifted.xreplace({i: j, r: s}), i, j) - cost,
        [row],
        [],
    ),
    "maximum-entropy": (-cost - Entry("beta") - Total(exp(-1 - Entry("beta") - pulled), i), [], []),
    "transport": (
        -Total(Entry("a", r) * row, r) - Total(Entry("b", i) * beta, i),
        [Entry("M", r, i) + row + beta],
        [],
    ),
    "water-filling": (n - Entry("mu") + Total(log(price) - price * alpha, i), [beta, price], []),
    "simplex-projection": (
        Total(Entry("v", i) ** 2 - (Entry("v", i) + alpha - Entry("beta")) ** 2, i) / 2 - Entry("beta"),
        [alpha],
        [],
    ),
    "inequality-lp": (-cost, [row], [pulled + Entry("c", i)]),
    "chebyshev-approximation": (
        -Total(Entry("b", r) * (row - Entry("beta", r)), r),
        [row, Entry("beta", r)],
        [Total(Entry("A", r, i) * (row - Entry("beta", r)), r), Total(row + Entry("beta", r), r) - 1],
    ),
    "chebyshev-centre": (-cost, [row], [mixed, Total(row * sqrt(Total(Entry("a", r, i) ** 2, i)), r) - 1]),
    "log-sum-exp": (cost - Total(row * log(row), r), [row], [mixed, Total(row, r) - 1]),
    "norm-approximation": (-cost, [1 - sqrt(Total(row**2, r))], [pulled]),
}
# Where a dual holds matrices or cones, as textbooks print it.
PRINTED = {
    "covering-ellipsoid": ("n + log det(Σ_i α_i a_i a_iᵀ) - Σ_i α_i", "α_i ≥ 0", "Σ_i α_i a_i a_iᵀ ≻ 0"),
    "d-optimal-design": ("n - β + log det(Z)", "β - v_iᵀZ v_i ≥ 0", "Z ≻ 0"),
    "inequality-sdp": ("tr(G Z)", "Z ⪰ 0", "tr(F_i Z) = -c_i"),
    "multiclass-svm": (
        "Σ_i Σ_j α_ji - ½ Σ_i ‖Σ_j α_ji x_j - Σ_j Σ_l α_jl y_ji x_j‖² - Σ_i Σ_j α_ji y_ji",
        "α_ik ≥ 0",
        "Σ_l α_il = C",
    ),
    "norm-minimisation": ("-bᵀα", "‖-Aᵀα‖_* ≤ 1"),
    "partition-bound": ("-𝟏ᵀα", "W + diag(α) ⪰ 0"),
    "partitioning": ("-Σ_i α_i", "W + diag(α) ⪰ 0"),
    "qcqp": ("Σ_i α_i r_i - ½ (q_0 + Σ_i α_i q_i)ᵀ(P_0 + Σ_i α_i P_i)⁻¹ (q_0 + Σ_i α_i q_i)", "α_i ≥ 0"),
    "sdp": ("-Σ_i α_i b_i", "C + Σ_i α_i A_i ⪰ 0"),
    "socp": ("Σ_i β_iᵀb_i - Σ_i α_i d_i", "α_i ≥ 0", "Σ_i A_iᵀβ_i - Σ_i α_i c_i = -f", "‖β_i‖ ≤ α_i"),
}


def test_every_concrete_entry_is_listed():
    assert {*TEXTBOOK, *PRINTED} == set(names()) - {"abstract"}


@pytest.mark.parametrize("name", PRINTED)
def test_the_dual_is_printed_as_in_the_textbooks(name):
    derivation = dualise(load_problem(name))
    parts = (derivation.dual.objective, *derivation.dual.constraints)
    assert tuple(text(part, derivation.standard.symbols) for part in parts) == PRINTED[name]


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_dual_is_the_textbook_one(name):
    derivation = dualise(load_problem(name))
    symbols = derivation.standard.symbols
    objective, nonnegative, zero = TEXTBOOK[name]
    assert vanishes(derivation.dual.objective - objective, symbols)

    inequalities, equalities = set(), set()
    for relation in derivation.dual.constraints:
        letters = {index: Index(index.size.name, index.size) for index in free_indices(relation)}
        gap = (relation.left - relation.right).xreplace(letters)
        if relation.sign == "=":
            equalities.add(frozenset({normal(gap, symbols), normal(-gap, symbols)}))
        else:
            inequalities.add(normal(gap if relation.sign.startswith(">") else -gap, symbols))
    assert inequalities == {normal(gap, symbols) for gap in nonnegative}
    assert equalities == {frozenset({normal(gap, symbols), normal(-gap, symbols)}) for gap in zero}
