"""Formula templates and their exact values. Nothing here shares code with the checker."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

COMPARISONS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


class ShapeError(Exception):
    """The formula has no value, since its shapes disagree."""


class Node:
    """`value(point)` is a Fraction or an array of them. A point maps symbols, sizes and indices to their values."""

    def __add__(self, other):
        return Terms((*_terms(self), *_terms(lift(other))))

    def __sub__(self, other):
        return Terms((*_terms(self), Minus(lift(other))))

    def __rsub__(self, other):
        return lift(other) - self

    def __neg__(self):
        return Terms((Minus(self),))

    def __mul__(self, other):
        return Product((*_factors(self), *_factors(lift(other))))

    def __matmul__(self, other):
        return Apply(self, other)


def lift(value):
    return value if isinstance(value, Node) else Number(Fraction(value))


def _terms(node):
    return node.terms if isinstance(node, Terms) else (node,)


def _factors(node):
    return node.factors if isinstance(node, Product) else (node,)


def _alike(left, right):
    if np.shape(left) != np.shape(right):
        raise ShapeError


@dataclass(frozen=True)
class Number(Node):
    number: Fraction

    def value(self, point):
        return self.number


@dataclass(frozen=True)
class Symbol(Node):
    name: str
    rank: int = 0  # after the index is applied
    index: str | None = None

    def __getitem__(self, index):
        return replace(self, index=index)

    def value(self, point):
        return point[self.name] if self.index is None else point[self.name][point[self.index]]


@dataclass(frozen=True)
class Minus(Node):
    """A term that is subtracted. It stands only in `Terms`."""

    body: Node

    def value(self, point):
        return -self.body.value(point)


@dataclass(frozen=True)
class Terms(Node):
    terms: tuple[Node, ...]

    def value(self, point):
        first, *others = (term.value(point) for term in self.terms)
        for other in others:
            _alike(first, other)
        return sum(others, first)


@dataclass(frozen=True)
class Product(Node):
    """Scalars, times at most one vector."""

    factors: tuple[Node, ...]

    def value(self, point):
        result = Fraction(1)
        for factor in self.factors:
            result = result * factor.value(point)
        return result


@dataclass(frozen=True)
class Dot(Node):
    left: Node
    right: Node

    def value(self, point):
        left, right = self.left.value(point), self.right.value(point)
        _alike(left, right)
        return left @ right


@dataclass(frozen=True)
class SquaredNorm(Node):
    body: Node

    def value(self, point):
        return sum(self.body.value(point) ** 2)


@dataclass(frozen=True)
class Transpose(Node):
    matrix: Symbol

    def value(self, point):
        return self.matrix.value(point).T


@dataclass(frozen=True)
class Inverse(Node):
    """Of a positive definite matrix, so that elimination needs no pivoting."""

    matrix: Symbol

    def value(self, point):
        matrix = self.matrix.value(point)
        size = len(matrix)
        _alike(matrix, matrix.T)
        rows = np.hstack([matrix, np.eye(size, dtype=int).astype(object)])
        for k in range(size):
            rows[k] = rows[k] / rows[k, k]
            for other in set(range(size)) - {k}:
                rows[other] = rows[other] - rows[other, k] * rows[k]
        return rows[:, size:]


@dataclass(frozen=True)
class Apply(Node):
    matrix: Node
    vector: Node

    def value(self, point):
        matrix, vector = self.matrix.value(point), self.vector.value(point)
        _alike(matrix[0], vector)
        return matrix @ vector


@dataclass(frozen=True)
class Component(Node):
    vector: Node
    index: str

    def value(self, point):
        vector = self.vector.value(point)
        if len(vector) != point["count"]:
            raise ShapeError
        return vector[point[self.index]]


@dataclass(frozen=True)
class Sum(Node):
    """Over all the samples, but for `skip_first` and `skip_last`."""

    index: str
    body: Node
    skip_first: bool = False
    skip_last: bool = False

    def value(self, point):
        span = range(self.skip_first, point["count"] - self.skip_last)
        return sum(self.body.value({**point, self.index: k}) for k in span)


@dataclass(frozen=True)
class Sign(Node):
    body: Node

    def value(self, point):
        body = self.body.value(point)
        return Fraction((body > 0) - (body < 0))


@dataclass(frozen=True)
class Partial(Node):
    """A derivative by central differences, which are exact for the quadratics that occur here."""

    function: Node
    variable: Symbol

    def value(self, point):
        name, index = self.variable.name, self.variable.index

        def slope(step):
            ahead, behind = ({**point, name: point[name] + way * step} for way in (1, -1))
            return (self.function.value(ahead) - self.function.value(behind)) / 2

        if np.ndim(point[name]) == 0:
            return slope(1)
        steps = np.eye(len(point[name]), dtype=int).astype(object)
        return slope(steps[point[index]]) if index else np.array([slope(step) for step in steps])


@dataclass(frozen=True)
class Relation(Node):
    """A chain of comparisons, entry by entry. A number may stand for a vector of that number."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]

    def value(self, point):
        results = []
        for sign, pair in zip(self.signs, pairwise(self.sides), strict=True):
            left, right = (side.value(point) for side in pair)
            if not any(isinstance(side, Number) for side in pair):
                _alike(left, right)
            results.append(np.all(COMPARISONS[sign](left, right)))
        return all(results)


def relation(*parts):
    return Relation(tuple(map(lift, parts[::2])), parts[1::2])


def children(node) -> Iterator[Node]:
    for field in fields(node):
        held = getattr(node, field.name)
        yield from (child for child in (held if isinstance(held, tuple) else [held]) if isinstance(child, Node))


def symbols(node) -> set[Symbol]:
    return {node} if isinstance(node, Symbol) else set().union(*map(symbols, children(node)))


def free_indices(node) -> set[str]:
    inner = set().union(*map(free_indices, children(node)))
    own = {getattr(node, "index", None)} - {None}
    return inner - own if isinstance(node, Sum) else inner | own


def instances(point, *nodes) -> Iterator[dict]:
    """The point, with every choice of the indices that are free in the nodes."""
    free = sorted(set().union(*map(free_indices, nodes)))
    for choice in product(range(point["count"]), repeat=len(free)):
        yield {**point, **dict(zip(free, choice, strict=True))}
