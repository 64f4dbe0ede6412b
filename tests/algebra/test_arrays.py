"""The rules for whole arrays, held against the evaluator on random formulas."""

from contextlib import suppress
from fractions import Fraction
from math import inf
from random import Random

import pytest
import sympy
from sympy import S, log, oo

from derive.algebra.build import any_norm, applied, conjugate, in_cone, indicator
from derive.algebra.definite import definiteness
from derive.algebra.derivative import chain_rule, derivative
from derive.algebra.evaluate import Undefined, evaluate
from derive.algebra.expr import Compare, Entry, Holds, Index, Opaque, Total
from derive.algebra.normal import TooLarge, normal, vanishes
from derive.algebra.printing import text
from derive.algebra.quantity import Quantity
from derive.algebra.stock import to_sympy
from derive.algebra.substitute import substitute
from derive.prove.points import VARIED, arrays_in, draw
from tests.algebra.matrices import POSITIVE, Tensor, det, diag, eye, inv, m, n, named, outer, psd, summed, trace

i, k, h = Index("i", m), Index("k", n), Index("l", n)
M, B, P, W = (named(name, n, n) for name in "MBPW")
A, Q, x, z, c = named("A", m, n), named("Q", m, n, n), named("x", n), named("z", n), named("c", m)
rho, t, f, g, K = Entry("rho"), Entry("t"), Entry("f"), Entry("g"), Entry("K")
FACTS = {
    quantity.name: quantity
    for quantity in (
        Quantity("P", (n, n), definite="positive"),
        Quantity("W", (n, n), symmetric=True),
        Quantity("Q", (m, n, n), shown=1, definite="semi"),
        Quantity("c", (m,), low=POSITIVE),
        Quantity("rho", low=POSITIVE),
        Quantity("x", (n,)),
        Quantity("z", (n,)),
        Quantity("M", (n, n)),
        Quantity("A", (m, n)),
    )
}
SIZES = {"m": 2, "n": 2}


def matrix(rng, depth):
    if depth == 0:
        return rng.choice([M, M, B, P, W, eye(n), Q[i], A.T @ A, diag(x), outer(x, z), summed(Q[i] * c[i], i)])
    first, second = matrix(rng, depth - 1), matrix(rng, rng.randrange(depth))
    both = first + second * rng.choice([1, -2, rho, t])
    options = [both, first @ second, first.T, first * rng.choice([-1, 2, 1 / rho, t]), inv(first), inv(both)]
    return rng.choice([*options, first @ inv(both), inv(both) @ second, both @ inv(both).T, first.T @ second @ first])


def scalar(rng, depth, smooth=False):
    square = matrix(rng, depth)
    vector = rng.choice([x, square @ x, square @ z - x, x * -rho])
    options = [square[k][h], x @ square @ z, trace(square), det(square), Total(square[k][k] * c[i], i)]
    options += [applied(f, vector.whole), conjugate(f, vector.whole), applied(Entry("g", i), x.whole, trace(square))]
    kinked = [any_norm(vector.whole), any_norm(vector.whole, dual=True), log(det(square * rho))]
    kinked += [Holds(psd(square + square.T)), Holds(in_cone(vector.whole, K, dual=rng.random() < 0.5))]
    return rng.choice(options if smooth else options + kinked)


def point(rng, *nodes):
    arrays = FACTS | arrays_in(sympy.Tuple(*nodes), FACTS)
    values = {name: draw(quantity, SIZES, VARIED, rng) for name, quantity in arrays.items()}
    return values, {index: rng.randrange(2) for index in (i, k, h)}


@pytest.mark.parametrize("seed", range(12))
def test_the_normal_form_keeps_the_value(seed):
    rng, compared = Random(seed), 0
    for _ in range(12):
        expr = scalar(rng, 2)
        with suppress(TooLarge, Undefined):
            form = normal(expr, FACTS)
            values, at = point(rng, expr, form)
            assert evaluate(form, SIZES, values, at) == evaluate(expr, SIZES, values, at), expr
            compared += 1
        assert text(expr, FACTS)
    assert compared


@pytest.mark.parametrize("seed", range(8))
def test_first_and_second_derivatives_agree_with_difference_quotients(seed):
    rng, compared, step = Random(seed), 0, Fraction(1, 10**12)
    for _ in range(6):
        expr = scalar(rng, 1, smooth=True)
        for entry in (x[k], rng.choice([x[h], M[h][k], t])):
            slope = derivative(expr, entry, FACTS)
            values, at = point(rng, expr, entry)
            with suppress(Undefined):
                ahead = evaluate(expr, SIZES, values | {entry.name: _moved(values, entry, at, step)}, at)
                quotient = (ahead - evaluate(expr, SIZES, values, at)) / step
                assert float(evaluate(slope, SIZES, values, at)) == pytest.approx(float(quotient), rel=1e-5, abs=1e-5)
                compared += 1
            expr = slope
    assert compared


def _moved(values, entry, at, step):
    def shifted(part, indices):
        if not indices:
            return part + step
        return [shifted(row, indices[1:]) if place == at[indices[0]] else row for place, row in enumerate(part)]

    return shifted(values[entry.name], entry.indices)


@pytest.mark.parametrize("seed", range(6))
def test_substitution_reaches_into_inverses_and_functions(seed):
    rng, compared = Random(seed), 0
    for _ in range(8):
        expr = scalar(rng, 1)
        new = substitute(substitute(expr, x[k], (B @ z)[k]), M[k][h], (B @ P)[k][h])
        values, at = point(rng, expr, new, B.whole)
        image = [evaluate((B @ z)[k], SIZES, values, {k: row}) for row in range(2)]
        product = [[evaluate((B @ P)[k][h], SIZES, values, {k: r, h: s}) for s in range(2)] for r in range(2)]
        with suppress(Undefined):
            assert evaluate(new, SIZES, values, at) == evaluate(expr, SIZES, values | {"x": image, "M": product}, at)
            compared += 1
    assert compared


def test_what_is_shown_definite_is_so():
    rng, shown = Random(0), 0
    for _ in range(150):
        square = matrix(rng, rng.randrange(3))
        if kind := definiteness(square.whole, FACTS):
            values, at = point(rng, square.whole)
            with suppress(Undefined):
                assert evaluate(psd(square, kind == "positive"), SIZES, values, at), square.whole
                shown += 1
    assert shown > 20


@pytest.mark.parametrize(
    ("square", "kind"),
    [
        (A.T @ A, "semi"),
        (A.T @ A + eye(n) * rho, "positive"),
        (P + summed(Q[i] * c[i], i), "positive"),
        (M.T @ P @ M, "semi"),
        (A.T @ diag(c) @ A, "semi"),
        (outer(x, x) + inv(P), "positive"),
        (A.T @ A + eye(n) * t, ""),
        (outer(x, z), ""),
        (M @ M, ""),
        (M.T @ W @ M, ""),
        (P @ Q[i], ""),
    ],
)
def test_definiteness(square, kind):
    assert definiteness(square.whole, FACTS) == kind


def test_a_gradient_by_a_symmetric_matrix_is_symmetric():
    assert vanishes(derivative(trace(M @ W), W[k][h], FACTS) - (M + M.T)[k][h] / 2, FACTS)
    assert vanishes(derivative(log(det(P)), P[k][h], FACTS) - inv(P)[k][h], FACTS)


def test_sympy_can_differentiate_the_nodes():
    expr = log(det(M)) + applied(f, (M @ x).whole) ** 2
    assert vanishes(sympy.diff(expr, M[k][h]) - chain_rule(expr, M[k][h]), FACTS)


def test_a_function_of_whole_arrays_has_one_spelling():
    assert isinstance(applied(f, x.whole, t), Opaque)
    assert normal(applied(f, (x * 2 - x).whole, t), FACTS) == applied(f, x.whole, t)
    assert substitute(applied(f, x.whole, t), x[k], z[k]) == applied(f, z.whole, t)


def test_the_instances_are_true_duals():
    rng, slope = Random(1), Tensor((n,), lambda at: chain_rule(applied(f, x.whole), x[at]))
    gap = applied(f, x.whole) + conjugate(f, slope.whole) - x @ slope
    subgradient = Tensor((n,), lambda at: chain_rule(any_norm(x.whole), x[at]))
    for _ in range(20):
        values, _ = point(rng, gap, any_norm(x.whole), in_cone(x.whole, K))
        assert evaluate(gap, SIZES, values) == 0
        assert evaluate(any_norm(subgradient.whole, dual=True), SIZES, values) == any(values["x"])
        paired = Holds(in_cone(x.whole, K)) * Holds(in_cone(z.whole, K, dual=True)) * (x @ z)
        assert evaluate(paired, SIZES, values) >= 0


def test_infinite_values():
    outside, values = indicator(Compare(t, ">", 0)), {"t": Fraction(-1)}
    assert evaluate(log(t) + outside, {}, values) == inf
    assert evaluate(t * outside, {}, values) == -inf
    assert evaluate(Compare(outside + 1, "=", oo), {}, values)
    for undefined in ((t + 1) * outside, outside + t * outside):
        with pytest.raises(Undefined):
            evaluate(undefined, {}, values)


def test_the_evaluator_counts_its_steps():
    at = [Index(f"i{place}", n) for place in range(8)]
    values = {"M": [[1] * 6] * 6}
    assert evaluate(Total(sympy.Mul(*map(M.at, at, at[1:])), *at), {"n": 6}, values) == 6**8
    with pytest.raises(Undefined, match="steps"):
        evaluate(Total(sympy.Mul(*(M[p][q] for p in at for q in at)), *at), {"n": 6}, values)


@pytest.mark.parametrize(
    ("node", "printed"),
    [
        (x @ inv(A.T @ A + eye(n) * rho) @ x, "xᵀ(AᵀA + ρ I)⁻¹ x"),
        (trace(P @ W), "tr(P W)"),
        (trace(A.T @ A), "‖A‖_F²"),
        (log(det(P)), "log det(P)"),
        (psd(W + diag(x)), "W + diag(x) ⪰ 0"),
        (in_cone((A @ x).whole, K, dual=True), "A x ∈ K*"),
        (conjugate(f, (-A.T @ c).whole), "f*(-Aᵀc)"),
        (any_norm(x.whole, dual=True), "‖x‖_*"),
        (derivative(applied(f, (A @ x).whole), x[k], FACTS), "Aᵀ∇f(A x)"),
        (derivative(applied(g, t**2), t, FACTS), "2 t g'(t²)"),
    ],
)
def test_printing(node, printed):
    assert text(node, FACTS) == printed


def test_stock_sympy_gets_matrices():
    stock = to_sympy(det(M * 2) + S.One).xreplace({n: 2})
    assert stock.atoms(sympy.Determinant).pop().arg.as_explicit()[0, 1] == 2 * sympy.IndexedBase("M", real=True)[1, 2]
