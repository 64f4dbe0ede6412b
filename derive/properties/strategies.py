"""Hypothesis strategies for data sets. Each draws a dict from symbols to nested lists, as a JSON data file holds.

Every number is a short decimal, so ties and duplicates are exact, and a failure can be checked by hand.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import floor, prod
from typing import Any

import numpy as np
from hypothesis import strategies as st
from sympy import Symbol

from derive.algebra.expr import Compare, names_in
from derive.algebra.normal import normal
from derive.algebra.quantity import Quantity
from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.kernels import decision_function
from derive.duality.problem import Problem
from derive.errors import InputError
from derive.numeric.implied import block_orders, class_rows, picking
from derive.properties.planting import plant
from derive.properties.trial import Trial, in_fractions

__all__ = ["instances", "non_separable", "separable"]

Data = dict[str, Any]
_Sample = tuple[list[int], int]

MOST_POINTS = 12
MOST_FEATURES = 4
LONGEST_AXIS = 5
_ATTEMPTS = 4
_MAGNITUDES = tuple(map(Fraction, ("1", "2", "0.5", "5", "10", "1.5", "0.25", "100", "0.1")))
_SHARES = tuple(map(Fraction, ("0.5", "0.25", "0.75", "0.1", "0.4", "0.9")))


def _vectors(length: int, reach: int = 4) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(-reach, reach), min_size=length, max_size=length)


def _labels(most: int) -> st.SearchStrategy[list[int]]:
    """Up to `most` labels, evenly mixed or all of one class."""
    classes = st.sampled_from([(1, -1), (1,), (-1,)])
    return classes.flatmap(lambda pool: st.lists(st.sampled_from(pool), max_size=most))


@st.composite
def separable(draw: st.DrawFn, max_points: int = MOST_POINTS, max_features: int = MOST_FEATURES) -> Data:
    """Samples `x` with labels `y` of both signs, strictly separated by a hyperplane.

    They include duplicates, ties on the margin, collinear points, and one point against all the rest.
    """
    features = draw(st.integers(1, max_features))
    labels = [1, -1, *draw(_labels(max_points - 2))]
    layout = draw(st.sampled_from(["scattered", "tied", "collinear"]))
    normal = [1, *draw(_vectors(features - 1, 1 if layout == "tied" else 2))]
    # Two points at ±normal make this hyperplane the best one, so others at their height tie with them.
    least = sum(t * t for t in normal) if layout == "tied" else 1
    samples: list[_Sample] = []
    for number, label in enumerate(labels):
        if layout == "collinear":
            distance = draw(st.integers(1, 4))
            point = [label * distance * t for t in normal]
        elif layout == "tied" and number < 2:
            point = [label * t for t in normal]
        else:
            height = least + draw(st.integers(0, 1 if layout == "tied" else 5))
            rest = draw(_vectors(features - 1))
            point = [label * height - sum(a * b for a, b in zip(normal[1:], rest, strict=True)), *rest]
        samples.append((point, label))
    return draw(_dressed(samples, max_points))


@st.composite
def non_separable(draw: st.DrawFn, max_points: int = MOST_POINTS, max_features: int = MOST_FEATURES) -> Data:
    """Samples `x` with labels `y` that no hyperplane separates: some points of each class have the same mean."""
    features = draw(st.integers(1, max_features))
    direction = draw(st.none() | _vectors(features, 2))
    points = _vectors(features) if direction is None else st.integers(-3, 3).map(lambda s: [s * t for t in direction])
    samples: list[_Sample] = []
    for label in (1, -1):
        group = draw(st.lists(points, max_size=min(2, max_points // 2 - 1)))
        group.append([-sum(point[k] for point in group) for k in range(features)])
        samples += [(point, label) for point in group]
    samples += [(draw(points), label) for label in draw(_labels(max_points - len(samples)))]
    return draw(_dressed(samples, max_points))


@st.composite
def _dressed(draw: st.DrawFn, samples: list[_Sample], max_points: int) -> Data:
    """The samples with some repeated, then shuffled, moved and scaled, none of which affects separability."""
    repeats = draw(st.lists(st.sampled_from(samples), max_size=min(2, max_points - len(samples))))
    points, labels = zip(*draw(st.permutations(samples + repeats)), strict=True)
    moved = np.array(points) + draw(_vectors(len(points[0]), 3))
    return {"x": (moved / draw(st.sampled_from([1, 2, 5]))).tolist(), "y": list(labels)}


def instances(problem: Problem, fixed: Mapping[str, Fraction] | None = None) -> st.SearchStrategy[Data]:
    """Data that meet the problem's declarations, most with an optimum. Scalars in `fixed` keep their values."""
    derivation = dualise(problem)

    @st.composite
    def drawn(draw: st.DrawFn) -> Data:
        # One instance in six is left as it falls, so that some have no optimum.
        if draw(st.integers(0, 5)) == 5:
            return draw(_declared(derivation, fixed or {}, planted=False))
        for _ in range(_ATTEMPTS):
            data = draw(_declared(derivation, fixed or {}, planted=True))
            trial = Trial(derivation, data)
            with suppress(InputError):
                if not (trial.primal_point and (trial.dual_point or trial.formulas.dual is None)):
                    continue
            break
        return data

    return drawn()


_decision_function = lru_cache(maxsize=8)(decision_function)


@st.composite
def _declared(draw: st.DrawFn, derivation: Derivation, fixed: Mapping[str, Fraction], *, planted: bool) -> Data:
    problem, decision = derivation.problem, _decision_function(derivation)
    data = [_as_assumed(q, derivation) for q in problem.quantities if q.role == "data" and not q.picks]
    axes = sorted({axis for quantity in problem.quantities for axis in quantity.axes}, key=str)
    values = {name: np.array(value, dtype=object) for name, value in fixed.items()}
    sizes = {axis: int(axis.name) for axis in axes if axis.name.isdigit()}
    if decision and decision.labels and not sizes.keys() & set(problem.symbols[decision.samples].axes):
        sample = draw(separable() | non_separable() if planted else non_separable())
        values |= {decision.samples: in_fractions(sample["x"]), decision.labels: in_fractions(sample["y"])}
        sizes |= dict(zip(problem.symbols[decision.samples].axes, np.shape(sample["x"]), strict=True))
    sizes |= {axis: draw(st.integers(1, LONGEST_AXIS)) for axis in axes if axis not in sizes}
    sizes |= (orders := block_orders(problem.quantities, sizes))
    values |= {q.name: in_fractions(picking(q, sizes)) for q in problem.quantities if q.picks}
    labels = {}
    for quantity in (quantity for quantity in data if quantity.classes_of):
        count, most = (sizes[axis] for axis in quantity.axes)
        labels[quantity.classes_of] = draw(st.lists(st.integers(1, most), min_size=count, max_size=count))
        rows, classes = class_rows(quantity.classes_of, np.array(labels[quantity.classes_of]))
        values[quantity.name], sizes[quantity.axes[1]] = rows.exact, len(classes)
    free = [quantity for quantity in data if quantity.name not in values]
    values |= {quantity.name: draw(_array(quantity, sizes)) for quantity in free}

    def positive(quantity: Quantity) -> np.ndarray:
        shares = draw(_filled(st.sampled_from(_SHARES), tuple(sizes[axis] for axis in quantity.axes)))
        return _definite(shares) / 50 if quantity.is_symmetric else shares

    if planted:
        primal = tuple(constraint.relation for constraint in problem.constraints)
        values = plant(primal, derivation.standard.symbols, free, sizes, values, positive)
        if derivation.dual:
            costs = [q for q in free if not any(q.name in names_in(relation) for relation in primal)]
            values = plant(derivation.dual.constraints, derivation.standard.symbols, costs, sizes, values, positive)
    written = {quantity.name: _written(values[quantity.name].tolist()) for quantity in data if not quantity.classes_of}
    unseen = [axis for axis in axes if not axis.name.isdigit() and all(axis not in q.axes for q in data)]
    return written | labels | {axis.name: sizes[axis] for axis in unseen if axis not in orders}


def _as_assumed(quantity: Quantity, derivation: Derivation) -> Quantity:
    """A square matrix is drawn symmetric if the derivation takes that for granted."""
    is_square = len(quantity.axes) > 1 and quantity.axes[-1] == quantity.axes[-2]
    for condition in derivation.assuming if is_square else ():
        if isinstance(condition, Compare) and condition.sign == "=":
            unbalanced = normal(condition.left - condition.right, derivation.standard.symbols)
            quantity = replace(quantity, symmetric=quantity.symmetric or quantity.name in names_in(unbalanced))
    return quantity


def _definite(root: np.ndarray) -> np.ndarray:
    return root @ root.swapaxes(-1, -2) + np.eye(root.shape[-1], dtype=int)


def _filled(entries: st.SearchStrategy[Fraction], shape: tuple[int, ...]) -> st.SearchStrategy[np.ndarray]:
    flat = st.lists(entries, min_size=prod(shape), max_size=prod(shape))
    return flat.map(lambda items: np.array(items, dtype=object).reshape(shape))


def _array(quantity: Quantity, sizes: Mapping[Symbol, int]) -> st.SearchStrategy[np.ndarray]:
    shape = tuple(sizes[axis] for axis in quantity.axes)
    arrays = _filled(_entries(quantity), shape)
    if len(shape) > 1 and not (quantity.signs or quantity.low or quantity.high):
        # Tables of costs or of usage are often meant to be positive, though nothing says so.
        positive = _filled(st.integers(1, 6).map(lambda t: Fraction(t, 2)), shape)
        # Rows that add up to zero keep a polyhedron bounded.
        arrays |= positive | arrays.map(lambda a: np.concatenate([a[:-1], a[-1:] - a.sum(axis=0)]))
    if quantity.definite:
        return arrays.map(_definite if quantity.definite == "positive" else lambda root: root @ root.swapaxes(-1, -2))
    if quantity.symmetric:
        return arrays.map(lambda a: np.where(np.tri(shape[-1], dtype=bool), a, a.swapaxes(-1, -2))) | arrays.map(
            _definite
        )
    if (
        len(shape) > 1
        and quantity.axes[-1] == quantity.axes[-2]
        and not (quantity.signs or quantity.low or quantity.high)
    ):
        arrays |= arrays.map(lambda a: a - 8 * np.eye(shape[-1], dtype=int))  # stable, as Lyapunov's inequality needs
    return arrays


def _entries(quantity: Quantity) -> st.SearchStrategy[Fraction]:
    low, high = quantity.low, quantity.high
    if quantity.signs:
        return st.sampled_from([Fraction(1), Fraction(-1)])
    if low and high:
        inside = [low.value + share * (high.value - low.value) for share in _SHARES]
    elif low:
        inside = [low.value + magnitude for magnitude in _MAGNITUDES]
    elif high:
        inside = [high.value - magnitude for magnitude in _MAGNITUDES]
    else:
        return st.integers(-6, 6).map(lambda t: Fraction(t, 2))
    return st.sampled_from(inside + [bound.value for bound in (low, high) if bound and not bound.strict])


def _written(value: Any) -> Any:
    if isinstance(value, list):
        return [_written(item) for item in value]
    if value == floor(value):
        return int(value)
    return float(value) if Fraction(str(float(value))) == value else str(value)
