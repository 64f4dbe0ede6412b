"""The exact value of an expression or a condition at one point.

This is the judge of every counterexample, so it reads the tree as it stands and shares nothing with the normal form.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product
from typing import Any

import sympy
from sympy import Basic, Symbol

from derive.algebra import expr as nodes
from derive.algebra.evaluate_numbers import Irrational, Number, Undefined, Unsettled, exp, log, power, sign
from derive.algebra.expr import Entry, Index, Opaque, free_indices

__all__ = ["SIGNS", "Irrational", "Number", "Undefined", "Unsettled", "array_of", "evaluate", "extent", "inverse"]

# The signs of left - right that each comparison allows.
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


@dataclass(slots=True)
class _Point:
    sizes: Mapping[str, int]
    values: Mapping[str, Any]
    at: dict[tuple[str, str], int]
    known: dict[Any, Any]  # sums and inverses that were computed already


_Code = Callable[[_Point], Any]


def evaluate(
    node: Basic, sizes: Mapping[str, int], values: Mapping[str, Any], at: Mapping[Index, int] | None = None
) -> Any:
    """A Fraction or an Irrational for an expression, and a bool for a condition.

    `at` counts from 0. A condition must hold at every value of the free indices that `at` leaves out.
    Raises Undefined where there is no value. A product with a false Holds is 0 whatever its other factors are, and
    a condition is undefined only if its defined parts do not settle it.
    """
    at = at or {}
    if isinstance(node, nodes.Condition):
        node = reduce(nodes.ForAll, (index for index in _free(node) if index not in at), node)
    value = _compile(node)(_Point(sizes, values, {_slot(index): place for index, place in at.items()}, {}))
    return Fraction(value) if type(value) is int else value


def extent(size: Symbol, sizes: Mapping[str, int]) -> int:
    return int(size.name) if size.name.isdigit() else sizes[size.name]


def array_of(node: Entry | Opaque) -> tuple[str, tuple[Index, ...]]:
    """The key in `values` and the indices. An unspecified function, and each derivative of it, is an array too."""
    if isinstance(node, Entry):
        return node.name, node.indices
    head, of, by = node.args
    name = f"{head.name}({', '.join(variable.name for variable in of)})"
    by = sorted(by, key=lambda entry: entry.name)
    if by:
        name = f"∂{name}/" + "".join(f"∂{entry.name}" for entry in by)
    return name, (*head.indices, *(index for entry in by for index in entry.indices))


def inverse(matrix: Sequence[Sequence[Number]]) -> list[list[Number]]:
    order = len(matrix)
    rows = [[*row, *(int(i == j) for j in range(order))] for i, row in enumerate(matrix)]
    for column in range(order):
        found = next((i for i in range(column, order) if sign(rows[i][column])), None)
        if found is None:
            raise Undefined("the inverse of a singular matrix")
        rows[column], rows[found] = rows[found], rows[column]
        scale = power(rows[column][column], -1)
        pivot = [value * scale for value in rows[column]]
        rows = [[value - row[column] * other for value, other in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[order:] for row in rows]


_free = lru_cache(maxsize=8192)(free_indices)


def _slot(index: Index) -> tuple[str, str]:
    return index.name, index.size.name


def _larger(first: Number, second: Number) -> Number:
    return first if sign(first - second) >= 0 else second


_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda first, *rest: sum(rest, first),
    sympy.Pow: power,
    sympy.log: log,
    sympy.exp: exp,
    sympy.tanh: lambda value: 1 - 2 * power(exp(2 * value) + 1, -1),
    sympy.sign: sign,
    sympy.Abs: lambda value: value * sign(value),
    type(sympy.E): lambda: exp(1),
    nodes.Absolute: lambda value: value * sign(value),
    nodes.Maximum: lambda *values: reduce(_larger, values),
    nodes.Delta: lambda first, second: int(first == second),
    nodes.Holds: int,
}


@lru_cache(maxsize=8192)
def _compile(node: Basic) -> _Code:
    if node.is_Rational:
        number = node.p if node.q == 1 else Fraction(node.p, node.q)
        return lambda point: number
    if isinstance(node, Index):
        slot = _slot(node)
        return lambda point: point.at[slot] + 1
    if isinstance(node, Symbol):
        return lambda point: extent(node, point.sizes)
    if isinstance(node, Entry | Opaque):
        return _entry(node)
    if isinstance(node, nodes.Condition):
        return _condition(node)
    if isinstance(node, nodes.Total | nodes.Greatest):
        return _remembered(node, _total(node) if isinstance(node, nodes.Total) else _greatest(node))
    if node.is_Mul:
        return _product(node)
    if type(node) not in _FUNCTIONS:
        raise Undefined(f"{node} is not a real number that can be computed")
    function, parts = _FUNCTIONS[type(node)], [_compile(part) for part in node.args]
    return lambda point: function(*[part(point) for part in parts])


def _entry(node: Entry | Opaque) -> _Code:
    name, indices = array_of(node)
    slots = [_slot(index) for index in indices]
    inverted = isinstance(node, nodes.Inverse)

    def code(point: _Point) -> Number:
        value = point.values[name]
        if inverted:
            value = point.known.get(name) or point.known.setdefault(name, inverse(value))
        for slot in slots:
            value = value[point.at[slot]]
        # Whole numbers are many times faster as ints.
        return value.numerator if type(value) is Fraction and value.denominator == 1 else value

    return code


def _product(node: Basic) -> _Code:
    guards = [_compile(factor) for factor in node.args if isinstance(factor, nodes.Holds)]
    # A rational coefficient comes first in SymPy's order, and is cheapest last.
    factors = [_compile(factor) for factor in reversed(node.args) if not isinstance(factor, nodes.Holds)]

    def code(point: _Point) -> Number:
        if guards and _settles(False, guards, lambda guard: guard(point)):
            return 0
        value = 1
        for factor in factors:
            value = value * factor(point)
        return value

    return code


def _remembered(node: Basic, compute: _Code) -> _Code:
    slots = [_slot(index) for index in _free(node)]

    def code(point: _Point) -> Number:
        key = (compute, *[point.at[slot] for slot in slots])
        if key not in point.known:
            point.known[key] = compute(point)
        return point.known[key]

    return code


def _over(indices: Sequence[Index], point: _Point) -> Iterable[_Point]:
    """The point at each value of the indices. One object is reused, so each must be consumed in turn."""
    inner = _Point(point.sizes, point.values, dict(point.at), point.known)
    slots = [_slot(index) for index in indices]
    for places in product(*[range(extent(index.size, point.sizes)) for index in indices]):
        inner.at.update(zip(slots, places, strict=True))
        yield inner


def _total(node: nodes.Total) -> _Code:
    body, indices = _compile(node.body), node.indices
    return lambda point: sum(map(body, _over(indices, point)))


def _greatest(node: nodes.Greatest) -> _Code:
    body, condition = _compile(node.args[0]), _compile(node.args[1])

    def code(point: _Point) -> Number:
        candidates = [body(inner) for inner in _over(node.args[2:], point) if condition(inner)]
        if not candidates:
            raise Undefined("the greatest of no numbers")
        return reduce(_larger, candidates)

    return code


def _settles(outcome: bool, cases: Iterable[Any], test: Callable[[Any], Any]) -> bool:
    """Whether some case has this outcome. An undefined case matters only if none has."""
    trouble = None
    for case in cases:
        try:
            if test(case) == outcome:
                return True
        except Undefined as error:
            trouble = error
    if trouble:
        raise trouble
    return False


def _condition(node: nodes.Condition) -> _Code:
    if isinstance(node, nodes.Compare):
        left, right, allowed = _compile(node.left), _compile(node.right), SIGNS[node.sign]
        return lambda point: sign(left(point) - right(point)) in allowed
    decisive = not isinstance(node, nodes.AllOf | nodes.ForAll)
    if isinstance(node, nodes.Exists | nodes.ForAll):
        body = _compile(node.args[0])
        return lambda point: _settles(decisive, _over(node.args[1:], point), body) == decisive
    parts = [_compile(part) for part in node.args]
    if isinstance(node, nodes.Implies):
        premise = parts[0]
        parts[0] = lambda point: not premise(point)
    return lambda point: _settles(decisive, parts, lambda part: part(point)) == decisive
