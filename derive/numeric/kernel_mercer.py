"""Mercer's condition: is every Gram matrix of a kernel symmetric and positive semidefinite?

Closure rules prove it. Floating point only proposes a counterexample, which interval arithmetic must confirm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Literal

import numpy as np
import sympy
from numpy.typing import ArrayLike
from sympy import Expr

from derive.algebra.expr import Absolute, Entry, Index, Total, names_in
from derive.errors import InputError
from derive.numeric.data.sparse import as_floats
from derive.numeric.kernel_values import Multiplied, ball, enclosed, first, is_squared_distance, on_blocks, second
from derive.numeric.kernels import Kernel

_MOST_SAMPLES = 200
_ROUNDING = 1e-11
_BITS = 256


@dataclass(frozen=True)
class GramWitness:
    """Points whose Gram matrix K has vᵀKv = `value` < 0 at `vector`. With no vector, K is not symmetric."""

    points: tuple[tuple[Fraction, ...], ...]
    gram: tuple[tuple[float, ...], ...]
    vector: tuple[int, ...] | None = None
    value: float | None = None


@dataclass(frozen=True)
class Mercer:
    verdict: Literal["proved", "tested", "wrong"]
    reason: str
    matrices: int = 0  # how many Gram matrices were tried
    witness: GramWitness | None = None


def mercer(kernel: Kernel, samples: ArrayLike | None = None) -> Mercer:
    """Prove or refute the condition. Given samples, look for a counterexample among them only."""
    if _is_kernel(kernel.formula):
        return Mercer("proved", "it is built from known kernels by rules that keep Gram matrices semidefinite")
    tried = 0
    for points in _small_sets() if samples is None else _subsets(as_floats(samples)):
        gram = on_blocks(kernel.formula, points, points)
        if not np.isfinite(gram).all():
            continue
        tried += 1
        if witness := _refutation(kernel.formula, points, gram):
            return Mercer("wrong", _describe(witness), tried, witness)
    if not tried:
        raise InputError("the kernel overflows or is undefined on every set of points tried")
    return Mercer("tested", f"none of {tried} Gram matrices was asymmetric or had a negative eigenvalue", tried)


def _is_kernel(node: Expr) -> bool:
    if node.is_number:
        return bool(node.is_nonnegative)
    if _is_outer_square(node):
        return True
    if node.is_Add:
        return all(map(_is_kernel, node.args))
    if node.is_Mul:
        one_sided = [factor for factor in node.args if len(names_in(factor)) == 1]
        rest = [factor for factor in node.args if factor not in one_sided]
        return _is_outer_square(sympy.Mul(*one_sided)) and all(map(_is_kernel, rest))
    if isinstance(node, Total | Multiplied):
        return _is_kernel(node.args[0])
    if isinstance(node, sympy.exp):
        return all(_is_kernel(term) or _is_distance(-term) for term in sympy.Add.make_args(node.args[0]))
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        return _is_kernel(node.base)
    if node.is_Pow and node.exp.is_number and node.exp.is_negative:
        # (c + D)^-β is a mixture of the kernels exp(-tD).
        constant, rest = node.base.as_coeff_Add()
        return bool(constant > 0) and all(map(_is_distance, sympy.Add.make_args(rest)))
    return False


def _is_outer_square(node: Expr) -> bool:
    """Whether it is f(u) f(v) for a real f."""
    factors = sympy.Mul.make_args(node)
    left = sympy.Mul(*(factor for factor in factors if names_in(factor) == {"u"}))
    right = sympy.Mul(*(factor for factor in factors if names_in(factor) == {"v"}))
    mirrored = left.xreplace({entry: second(*entry.indices) for entry in left.atoms(Entry)})
    return left * right == node and _alike(mirrored) == _alike(right)


def _alike(node: Expr, depth: int = 0) -> Expr:
    """The same formula with each bound index named by its depth."""
    if isinstance(node, Total | Multiplied):
        body, index = node.args
        label = Index(f"@{depth}", index.size)
        return node.func(_alike(body.xreplace({index: label}), depth + 1), label)
    return node if node.is_Atom or isinstance(node, Entry) else node.func(*(_alike(a, depth) for a in node.args))


def _is_distance(node: Expr) -> bool:
    """Whether it is a positive multiple of ‖u - v‖₁ or ‖u - v‖², or of a root of one: exp(-D) is then a kernel."""
    factor, rest = node.as_coeff_Mul()
    base, exponent = rest.as_base_exp()
    if not (factor > 0 and exponent.is_Rational and 0 < exponent <= 1 and isinstance(base, Total)):
        return False
    gap = first(*base.indices) - second(*base.indices)
    return is_squared_distance(base) or base.body in (Absolute(gap), Absolute(-gap))


def _small_sets() -> Iterator[np.ndarray]:
    """Sets of points, the easiest to check by hand first."""
    line = (0, 1, -1, 2, -2, 3)
    yield from (np.array([[a]], dtype=float) for a in line)
    yield from (np.array([[a], [b]], dtype=float) for a, b in product(line, line) if a < b)
    generator = np.random.default_rng(0)
    for count, features, scale, _ in product((2, 3, 4, 6, 12, 40), (1, 2, 3, 8), (1, 1 / 8, 8, 1 / 128, 128), range(2)):
        reach = max(3, count // 2)
        yield generator.integers(-reach, reach + 1, (count, features)) * float(scale)
        yield generator.integers(1, reach + 1, (count, features)) * float(scale)


def _subsets(samples: np.ndarray) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(0)
    for count, repeats in ((1, 10), (2, 20), (3, 10), (6, 5), (20, 2), (_MOST_SAMPLES, 1)):
        for _ in range(repeats if count < len(samples) else 1):
            yield samples[np.sort(generator.permutation(len(samples))[:count])]
        if count >= len(samples):
            return


def _refutation(formula: Expr, points: np.ndarray, gram: np.ndarray) -> GramWitness | None:
    from flint import ctx

    noise = _ROUNDING * len(gram) * np.abs(gram).max()
    skew = np.abs(gram - gram.T)
    with ctx.workprec(_BITS):
        if skew.max() > noise:
            pair = list(np.unravel_index(skew.argmax(), skew.shape))
            a, b = _rational(points[np.array(pair)])
            if abs(enclosed(formula, a, b) - enclosed(formula, b, a)) > 0:
                return GramWitness((a, b), _rows(gram[np.ix_(pair, pair)]))
        values, vectors = np.linalg.eigh(gram / 2 + gram.T / 2)
        if values[0] >= -noise:
            return None
        direction = vectors[:, 0] / vectors[np.abs(vectors[:, 0]).argmax(), 0]
        for scale in (1, 2, 3, 5, 10, 100, 10**4, 10**8):
            whole = np.rint(scale * direction)
            if whole @ gram @ whole < -noise * (whole @ whole):
                used = np.flatnonzero(whole)
                kept, vector = _rational(points[used]), tuple(int(t) for t in whole[used])
                terms = product(zip(vector, kept, strict=True), repeat=2)
                value = sum((s * t * enclosed(formula, a, b) for (s, a), (t, b) in terms), ball(Fraction(0)))
                if value < 0:
                    return GramWitness(kept, _rows(gram[np.ix_(used, used)]), vector, float(value))
    return None


def _rational(points: np.ndarray) -> tuple[tuple[Fraction, ...], ...]:
    return tuple(tuple(Fraction(repr(t)) for t in point) for point in np.asarray(points).tolist())


def _rows(matrix: np.ndarray) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, matrix.tolist()))


def _describe(witness: GramWitness) -> str:
    if len(witness.points) > 4 or len(witness.points[0]) > 4:
        where = f"on {len(witness.points)} point(s) the Gram matrix K"
    else:
        points = ", ".join(f"({', '.join(f'{float(t):g}' for t in point)})" for point in witness.points)
        matrix = ", ".join(f"[{', '.join(f'{t:.4g}' for t in row)}]" for row in witness.gram)
        where = f"at {points} the Gram matrix K = [{matrix}]"
    if witness.vector is None:
        return f"{where} is not symmetric"
    vector = f"v = ({', '.join(map(str, witness.vector))})" if len(witness.vector) <= 4 else "some v"
    return f"{where} has vᵀKv = {witness.value:.4g} < 0 for {vector}"
