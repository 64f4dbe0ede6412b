"""The value of a kernel's formula: on blocks of floats, in fractions, or as a guaranteed interval.

A formula is an expression in the entries of two points, `first(k)` and `second(k)`, with its parameters filled in.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from derive.algebra.expr import Absolute, Entry, Index, Maximum, Real, Total, size
from derive.numeric.data.sparse import Sparse

FEATURES = size("d")


class Multiplied(Real):
    """Multiplied(body, index): the product of the body over all features."""


def first(index: Index) -> Entry:
    return Entry("u", index)


def second(index: Index) -> Entry:
    return Entry("v", index)


def is_inner_product(node: Expr) -> bool:
    return isinstance(node, Total) and node.body == first(node.indices[0]) * second(node.indices[0])


def is_squared_distance(node: Expr) -> bool:
    if not isinstance(node, Total):
        return False
    gap = first(node.indices[0]) - second(node.indices[0])
    return node.body in (gap**2, (-gap) ** 2)


@dataclass(frozen=True)
class _Numbers:
    """A number system: how it takes in a fraction, and the functions that it has."""

    number: Callable[[Fraction], Any]
    functions: Mapping[Any, Callable[..., Any]]
    shortcut: Callable[[Expr], Any] = lambda node: None


def _value(formula: Expr, points: Mapping[str, Sequence[Any]], numbers: _Numbers) -> Any:
    def at(node: Expr, place: Mapping[Index, int]) -> Any:
        if node.is_Rational:
            return numbers.number(Fraction(node.p, node.q))
        if isinstance(node, Entry):
            return points[node.name][place[node.indices[0]]]
        if isinstance(node, Total | Multiplied):
            if (quick := numbers.shortcut(node)) is not None:
                return quick
            body, index = node.args
            terms = (at(body, {**place, index: k}) for k in range(len(points["u"])))
            return reduce(add if isinstance(node, Total) else mul, terms)
        if node.is_Pow and node.exp.is_Integer:
            return at(node.base, place) ** int(node.exp)
        parts = [at(part, place) for part in node.args]
        if node.is_Add or node.is_Mul:
            return reduce(add if node.is_Add else mul, parts)
        return numbers.functions[type(node)](*parts)

    return at(formula, {})


# Functions that NumPy and Arb both know by SymPy's name.
SMOOTH = (sympy.exp, sympy.log, sympy.tanh, sympy.sinh, sympy.cosh, sympy.sin, sympy.cos)

_FLOAT_FUNCTIONS = {
    **{function: getattr(np, function.__name__) for function in SMOOTH},
    type(sympy.E): lambda: math.e,
    type(sympy.pi): lambda: math.pi,
    sympy.Pow: np.power,
    Absolute: np.abs,
    Maximum: lambda *parts: reduce(np.maximum, parts),
}


def on_blocks(formula: Expr, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The values at every row of `left` against every row of `right`; NaN where the formula is undefined."""

    def shortcut(node: Expr) -> np.ndarray | None:
        if is_inner_product(node):
            return np.asarray(left @ right.T)
        if is_squared_distance(node) and (isinstance(left, Sparse) or isinstance(right, Sparse)):
            return np.maximum(_lengths(left)[:, None] + _lengths(right) - 2 * np.asarray(left @ right.T), 0)
        if is_squared_distance(node):
            from scipy.spatial.distance import cdist

            return cdist(left, right, "sqeuclidean")
        return None

    points: dict[str, Any] = {}
    if _needs_entries(formula):
        points = {"u": np.asarray(left).T[:, :, None], "v": np.asarray(right).T[:, None, :]}
    return _on_floats(formula, points, _Numbers(np.float64, _FLOAT_FUNCTIONS, shortcut), (len(left), len(right)))


def on_diagonal(formula: Expr, samples: np.ndarray) -> np.ndarray:
    def shortcut(node: Expr) -> Any:
        return _lengths(samples) if is_inner_product(node) else np.float64(0) if is_squared_distance(node) else None

    points: dict[str, Any] = dict.fromkeys("uv", np.asarray(samples).T) if _needs_entries(formula) else {}
    return _on_floats(formula, points, _Numbers(np.float64, _FLOAT_FUNCTIONS, shortcut), (len(samples),))


def _needs_entries(formula: Expr) -> bool:
    """Whether it is more than a function of the inner product and the distance, which sparse samples give cheaply."""
    return not all(is_inner_product(node) or is_squared_distance(node) for node in formula.atoms(Total, Multiplied))


def _lengths(points: np.ndarray) -> np.ndarray:
    """Squared, one for each row."""
    return (points**2).sum((1,))


def _on_floats(formula: Expr, points: Mapping[str, Any], numbers: _Numbers, shape: tuple[int, ...]) -> np.ndarray:
    with np.errstate(all="ignore"):
        values = _value(formula, points, numbers)
    return values if np.shape(values) == shape else np.full(shape, values)


def is_rational(formula: Expr) -> bool:
    """Whether the formula takes rational points to rational values."""
    return not formula.has(*SMOOTH, sympy.E, sympy.pi) and all(p.exp.is_Integer for p in formula.atoms(sympy.Pow))


def in_fractions(formula: Expr, left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    return _value(formula, {"u": left, "v": right}, _Numbers(Fraction, {Absolute: abs, Maximum: max}))


def ball(value: Fraction) -> Any:
    from flint import arb, fmpq

    return arb(fmpq(value.numerator, value.denominator))


def enclosed(formula: Expr, left: Sequence[Fraction], right: Sequence[Fraction]) -> Any:
    """An Arb ball that is certain to hold the value."""
    from flint import arb

    functions = {
        **{function: getattr(arb, function.__name__) for function in SMOOTH},
        type(sympy.E): arb.const_e,
        type(sympy.pi): arb.pi,
        sympy.Pow: pow,
        Absolute: abs,
        Maximum: lambda *parts: reduce(arb.max, parts),
    }
    points = {"u": [ball(t) for t in left], "v": [ball(t) for t in right]}

    def shortcut(node: Expr) -> Any:
        # Exact, so that the distance from a point to itself is zero and has a square root.
        return ball(in_fractions(node, left, right)) if is_squared_distance(node) else None

    return _value(formula, points, _Numbers(ball, functions, shortcut))
